/* The AI SDK's UI message stream. */
#include "support/stream_cases.h"

/* clang-format off */
#define R(type, fields) "data: {'type':'" type "'" fields "}\n\n"
#define START R("start", "")
#define START_AS(id) R("start", ",'messageId':'" id "'")
#define STEP R("start-step", "")
#define STEP_END R("finish-step", "")
#define FINISH(reason) R("finish", ",'finishReason':'" reason "'")
#define DONE "data: [DONE]\n\n"
#define END STEP_END FINISH("stop") DONE
#define PART(type, fields) R(type, ",'id':'0'" fields)
#define WORDS(text) PART("text-start", "") PART("text-delta", ",'delta':'" text "'")
#define SAY(text) WORDS(text) PART("text-end", "")
#define TOOL(type, fields) R("tool-" type, ",'toolCallId':'a'" fields)
#define OPEN(fields) TOOL("input-start", ",'toolName':'f'" fields)
#define DELTA(text) TOOL("input-delta", ",'inputTextDelta':'" text "'")
#define INPUT(value) TOOL("input-available", ",'toolName':'f','input':" value)
#define REJECT(value) TOOL("input-error", ",'toolName':'f','errorText':'no','input':" value)
#define OUTPUT(value) TOOL("output-available", ",'output':" value)
#define META(members) ",'providerMetadata':{'p':{" members "}}"
#define WANT_RESULT AW_WANT(AW_EVENT_RESULT)

static const stream_case calls_are_read[] = {
    /* The model's own text stands while it has the value of the input. */
    {START STEP OPEN("") DELTA("{\\'y\\': 1.0,") DELTA("\\'x\\':2}") INPUT("{'x':2,'y':1}") END,
     "call_done #0 a f unchecked {'y': 1.0,'x':2}\n"
     "run_end stop\n", 0},
    /* The server's schema has added a default. */
    {START STEP OPEN("") DELTA("{\\'x\\':2}") INPUT("{'x':2,'y':1}") END,
     "call_done #0 a f unchecked {'x':2,'y':1}\n"
     "run_end stop\n", 0},
    /* No deltas, and no start either. */
    {START STEP OPEN("") INPUT("{}") OUTPUT("'ok'") STEP_END STEP INPUT("null") END,
     "call_done #0 a f unchecked {} result=ok\n"
     "call_done #1 a f unchecked null\n"
     "run_end stop\n", 0},
    /* The server has repaired what the model sent. */
    {START STEP OPEN("") DELTA("{\\'x\\':2") INPUT("{'x':2}") END,
     "error call/malformed\n"
     "call_done #0 a f malformed {'x':2\n"
     "run_end stop\n", 0},
    /* No input. */
    {START STEP OPEN("") DELTA("{}") TOOL("input-available", ",'toolName':'f'") END,
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a f malformed {}\n"
     "run_end stop\n", 0},
    /* Another name at the end. */
    {START STEP OPEN("") TOOL("input-available", ",'toolName':'g','input':{}") END,
     "error stream/contradicted-call\n"
     "error call/malformed\n"
     "call_done #0 a f malformed {}\n"
     "run_end stop\n", 0},
    /* Only the end says that the provider runs it. */
    {START STEP OPEN("") INPUT("{},'providerExecuted':true") END,
     "call_done #0 a f unchecked {} server\n"
     "run_end stop\n", 0},
    /* Free text. */
    {START STEP OPEN(",'inputEncoding':'text'") DELTA("ls \\'") DELTA("a\\'") INPUT("'ls \\'a\\''") END,
     "call_done #0 a f unchecked 'ls \\'a\\'' free-text\n"
     "run_end stop\n", 0},
    /* The input makes up for a lost record. */
    {START STEP OPEN("") DELTA("{\\'x\\':1") "data: {'type':'tool-inp?\n\n" DELTA("}") INPUT("{'x':10}") END,
     "error json/syntax\n"
     "call_done #0 a f unchecked {'x':10}\n"
     "run_end stop\n", 0},
    /* The same id in a later step is another call, and gets the output. */
    {START STEP INPUT("{'x':1}") STEP_END STEP INPUT("{'x':1}") OUTPUT("'ok'") END,
     "call_done #0 a f unchecked {'x':1}\n"
     "result #1 a ok\n"
     "call_done #1 a f unchecked {'x':1} result=ok\n"
     "run_end stop\n", WANT_RESULT},
    /* In one step it is a copy, or a doubt. */
    {START STEP INPUT("{'x':1}") INPUT("{'x':1}") END,
     "warning call/repeated\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 a f unchecked {'x':1} repeat\n"
     "run_end stop\n", 0},
    {START STEP INPUT("{'x':1}") INPUT("{'x':2}") END,
     "error stream/ambiguous-call\n"
     "error call/malformed\n"
     "error call/malformed\n"
     "call_done #0 a f malformed {'x':1} correction\n"
     "call_done #1 a f malformed {'x':2}\n"
     "run_end stop\n", 0},
    {START STEP INPUT("{}") OUTPUT("1") INPUT("{}") END,
     "call_done #0 a f unchecked {} result=1\n"
     "error stream/ambiguous-call\n"
     "error call/malformed\n"
     "call_done #1 a f malformed {}\n"
     "run_end stop\n", 0},
    /* A call starts again midway. */
    {START STEP OPEN("") DELTA("{") OPEN("") INPUT("{}") END,
     "error order/already-open\n"
     "error call/truncated\n"
     "call_done #0 a f truncated {\n"
     "error stream/ambiguous-call\n"
     "error call/malformed\n"
     "call_done #1 a f malformed {}\n"
     "run_end stop\n", 0},
    /* A delta with no start. */
    {START STEP DELTA("{}") END,
     "error order/not-open\n"
     "run_end stop\n", 0},
    /* A call that is never closed. */
    {START STEP OPEN("") DELTA("{}") END,
     "error order/left-open\n"
     "error call/truncated\n"
     "call_done #0 a f truncated {}\n"
     "run_end stop\n", 0},
    /* The server's own parts in place of the protocol's. */
    {START STEP TOOL("call", ",'toolName':'f','input':{}") END,
     "error stream/unknown-call\n"
     "run_end stop\n", 0},
};

static const stream_case outputs_are_read[] = {
    /* Each preliminary one replaces the last. */
    {START STEP INPUT("{}") OUTPUT("'a','preliminary':true") OUTPUT("'ab','preliminary':true")
     OUTPUT("{'n':1},'preliminary':true") STEP_END STEP OUTPUT("[1]") END,
     "call_output #0 a\n"
     "call_output #0 b\n"
     "call_output #0 keep=0 {'n':1}\n"
     "result #0 a [1]\n"
     "call_done #0 a f unchecked {} output={'n':1} result=[1]\n"
     "run_end stop\n", WANT_RESULT | AW_WANT(AW_EVENT_CALL_OUTPUT)},
    /* Input that fails the server's schema has one result, in any version. */
    {START STEP REJECT("{'x':1}") TOOL("output-error", ",'errorText':'no'") END,
     "result #0 a no\n"
     "call_done #0 a f unchecked {'x':1} failed result=no\n"
     "run_end stop\n", WANT_RESULT},
    /* Text that the server could not read is malformed, unless a limit cut it. */
    {START STEP OPEN("") DELTA("{") REJECT("'{'") END,
     "error call/malformed\n"
     "result #0 a no\n"
     "call_done #0 a f malformed { failed result=no\n"
     "run_end stop\n", WANT_RESULT},
    {START STEP OPEN("") DELTA("{") REJECT("'{'") STEP_END FINISH("length") DONE,
     "error call/truncated\n"
     "result #0 a no\n"
     "call_done #0 a f truncated { failed result=no\n"
     "warning stream/cut-short\n"
     "run_end length\n", WANT_RESULT},
    {START STEP REJECT("'{}'") STEP_END STEP REJECT("''") END,
     "error call/malformed\n"
     "call_done #0 a f malformed {} failed result=no\n"
     "error call/malformed\n"
     "call_done #1 a f malformed  failed result=no\n"
     "run_end stop\n", 0},
    /* The run waits for an approval. The next response settles the call. */
    {START_AS("m") STEP INPUT("{}") TOOL("approval-request", ",'approvalId':'p'") END
     START_AS("m") TOOL("output-denied", "") STEP SAY("a") END,
     "call_done #0 a f unchecked {}\n"
     "run_end interrupted\n"
     "result a \n"
     "run_end stop\n", WANT_RESULT},
    /* A provider's call of an earlier response. */
    {START STEP SAY("a") OUTPUT("1,'providerExecuted':true") END,
     "other tool-output-available {'type':'tool-output-available','toolCallId':'a','output':1,'providerExecuted':true}\n"
     "run_end stop\n", WANT_OTHER | WANT_RESULT},
    /* A call in a record of another type. */
    {START STEP TOOL("other", ",'toolName':'f','input':{}") END,
     "error stream/unknown-call\n"
     "run_end stop\n", 0},
    /* A finish reason that is no word. */
    {START R("finish", ",'finishReason':{'unified':'length'}") DONE,
     "error stream/failed\n"
     "run_end failed the finish reason is not one that is known to be normal\n", 0},
    /* An output, an approval or a finish reason for a call that never came. */
    {START STEP SAY("a") OUTPUT("1") END,
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    {START STEP OUTPUT("1") END,
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    {START STEP TOOL("approval-request", ",'approvalId':'p'") END,
     "error stream/lost-call\n"
     "run_end interrupted\n", 0},
    {START STEP STEP_END FINISH("tool-calls") DONE,
     "error stream/lost-call\n"
     "run_end stop\n", 0},
};

static const stream_case messages_are_read[] = {
    /* Text and reasoning have ids of their own, which come again. */
    {STEP PART("reasoning-start", META("'reasoningEncryptedContent':'part'")) WORDS("a")
     PART("reasoning-delta", ",'delta':'t'") PART("reasoning-end", META("'reasoningEncryptedContent':'S'"))
     PART("text-end", "") R("steering-message", ",'id':'u','parts':[{'type':'text','text':'hi'}]") SAY("b") END,
     "message_start assistant\n"
     "message_start assistant\n"
     "text a\n"
     "reasoning t\n"
     "signature S\n"
     "message_start user\n"
     "text hi\n"
     "message_start assistant\n"
     "text b\n"
     "run_end stop\n", WANT_WORDS},
    /* A signature that comes twice, and hidden reasoning. */
    {START STEP OPEN(META("'thoughtSignature':'S1'")) INPUT("{}" META("'thoughtSignature':'S1'"))
     PART("reasoning-start", META("'redactedData':'S2'")) PART("reasoning-end", "") END,
     "signature #0 S1\n"
     "signature S2\n"
     "call_done #0 a f unchecked {}\n"
     "run_end stop\n", AW_WANT(AW_EVENT_SIGNATURE)},
    /* Data, sources and counts. */
    {R("data-x", ",'data':1") START R("source-url", ",'sourceId':'s','url':'u'")
     R("finish", ",'messageMetadata':{'usage':{'inputTokens':9,'outputTokens':4,'cachedInputTokens':2}}") DONE,
     "other data-x {'type':'data-x','data':1}\n"
     "other source-url {'type':'source-url','sourceId':'s','url':'u'}\n"
     "usage 9 4 0 2 0\n"
     "run_end stop\n", WANT_OTHER | WANT_USAGE},
    /* A step is withdrawn. */
    {START STEP R("reset-step", "") WORDS("a") INPUT("{'x':1}") R("reset-step", "") SAY("b") INPUT("{'x':1}") END,
     "error call/malformed\n"
     "call_done #0 a f malformed {'x':1} correction\n"
     "warning stream/retried\n"
     "call_done #1 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    {START STEP SAY("a") R("reset-step", "") SAY("b") END,
     "error stream/maybe-retried\n"
     "run_end stop\n", 0},
};

static const stream_case runs_end[] = {
    /* Without [DONE]; without finish; without either. */
    {START STEP SAY("a") STEP_END FINISH("content-filter"),
     "warning stream/cut-short\n"
     "run_end filtered\n", 0},
    {SAY("a") DONE,
     "warning order/no-finish\n"
     "run_end stop\n", 0},
    {START STEP SAY("a") STEP_END,
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    /* [DONE] alone ends nothing that has begun. */
    {START DONE,
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    {WORDS("a") DONE,
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    /* The provider's stream was cut; it gave a reason that is not known. */
    {START STEP OPEN("") STEP_END FINISH("interrupted") DONE,
     "error call/truncated\n"
     "call_done #0 a f truncated \n"
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    {START FINISH("other") DONE,
     "error stream/failed\n"
     "run_end failed the model could not finish its response\n", 0},
    {START STEP OPEN("") R("abort", "") DONE,
     "error call/truncated\n"
     "call_done #0 a f truncated \n"
     "run_end cancelled\n", 0},
    /* Records follow an error; an error follows the finish. */
    {START STEP OPEN("") R("error", ",'errorText':'no'") INPUT("{}") END,
     "call_done #0 a f unchecked {}\n"
     "error stream/failed\n"
     "run_end failed no\n", 0},
    {START FINISH("stop") R("error", ",'errorText':'no'"),
     "error stream/failed\n"
     "run_end failed no\n", 0},
    /* Two merged streams, of which the first ends inside the second. */
    {START STEP START STEP OPEN("") STEP_END FINISH("stop") INPUT("{}") END,
     "call_done #0 a f unchecked {}\n"
     "run_end stop\n", 0},
    /* Another begins after a finish, and is cut. */
    {START FINISH("stop") STEP WORDS("a"),
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    /* A cut message, and then another; or perhaps its retry. */
    {START_AS("m") STEP START_AS("n") STEP END,
     "error stream/truncated\n"
     "run_end truncated\n"
     "run_end stop\n", 0},
    {START STEP SAY("a") START STEP SAY("a") END,
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    /* The message is replayed from its start. */
    {START_AS("m") STEP INPUT("{}") OUTPUT("1") STEP_END START_AS("m") STEP INPUT("{}") OUTPUT("1") END,
     "call_done #0 a f unchecked {} result=1\n"
     "error stream/maybe-retried\n"
     "error call/malformed\n"
     "call_done #1 a f malformed {} result=1\n"
     "run_end stop\n", 0},
};
/* clang-format on */

STREAM_TEST(calls_are_read)
STREAM_TEST(outputs_are_read)
STREAM_TEST(messages_are_read)
STREAM_TEST(runs_end)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, calls_are_read);
    ADD_STREAM_TEST(tests, outputs_are_read);
    ADD_STREAM_TEST(tests, messages_are_read);
    ADD_STREAM_TEST(tests, runs_end);
}
