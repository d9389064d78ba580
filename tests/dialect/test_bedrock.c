/* Bedrock's Converse records. tests/cli/test_binary.py has its framings. */
#include "support/stream_cases.h"

/* clang-format off */
#define START "{'messageStart':{'role':'assistant'}}\n"
#define OPEN(index, start) "{'contentBlockStart':{'contentBlockIndex':" #index ",'start':{" start "}}}\n"
#define DELTA(index, delta) "{'contentBlockDelta':{'contentBlockIndex':" #index ",'delta':{" delta "}}}\n"
#define CLOSE(index) "{'contentBlockStop':{'contentBlockIndex':" #index "}}\n"
#define STOP(reason) "{'messageStop':{'stopReason':'" reason "'}}\n"
#define USAGE(counts) "{'metadata':{'usage':{" counts "}}}\n"
#define TEXT(index, text) DELTA(index, "'text':'" text "'")
#define CALL(index, id) OPEN(index, "'toolUse':{'toolUseId':'" id "','name':'f'}")
#define INPUT(index, text) DELTA(index, "'toolUse':{'input':'" text "'}")
#define WHOLE_CALL(index, id) CALL(index, id) INPUT(index, "{}") CLOSE(index)
#define REPLY(blocks, reason) "{'output':{'message':{'role':'assistant','content':[" blocks "]}},'stopReason':'" reason "'}\n"

static const stream_case messages_are_read[] = {
    /* The usage comes after the stop, and leaves out what the cache gave or took. */
    {START DELTA(0, "'reasoningContent':{'text':'t'}") DELTA(0, "'reasoningContent':{'signature':'s'}") CLOSE(0)
     TEXT(1, "a") CLOSE(1) CALL(2, "a") INPUT(2, "") INPUT(2, "{\\'x\\':") INPUT(2, "1}") CLOSE(2) STOP("tool_use")
     USAGE("'inputTokens':6,'outputTokens':3,'cacheReadInputTokens':20,'cacheReadInputTokenCount':20,'cacheWriteInputTokenCount':100"),
     "message_start assistant\n"
     "reasoning t\n"
     "signature s\n"
     "message_start assistant\n"
     "text a\n"
     "usage 126 3 0 20 100\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", WANT_WORDS | WANT_USAGE},
    /* The usage before the stop, and a text with an empty start; then a message with no usage. */
    {START OPEN(0, "") TEXT(0, "a") CLOSE(0) USAGE("'inputTokens':1") STOP("end_turn") START STOP("end_turn"),
     "usage 1 0 0 0 0\n"
     "run_end stop\n"
     "run_end stop\n", WANT_USAGE},
    /* Redacted reasoning, on the wire and as JavaScript logs it. */
    {START DELTA(0, "'reasoningContent':{'redactedContent':'AQI='}")
     DELTA(1, "'reasoningContent':{'redactedContent':{'0':1,'1':2}}") STOP("end_turn"),
     "signature AQI=\n"
     "signature AQI=\n"
     "run_end stop\n", WANT_WORDS},
    /* Nova gives each token a block, and passes over indexes. */
    {START TEXT(0, "a") CLOSE(0) TEXT(1, "b") CLOSE(1) WHOLE_CALL(3, "a") STOP("tool_use"),
     "message_start assistant\n"
     "text a\n"
     "text b\n"
     "call_done #0 a f unchecked {}\n"
     "run_end stop\n", WANT_WORDS},
    /* A call that the server runs. */
    {START OPEN(0, "'toolUse':{'toolUseId':'a','name':'f','type':'server_tool_use'}") INPUT(0, "{}") CLOSE(0)
     OPEN(1, "'toolResult':{'toolUseId':'a','status':'error'}") DELTA(1, "'toolResult':[{'text':'no '},{'json':[1]}]")
     CLOSE(1) STOP("end_turn"),
     "result #0 a no [1]\n"
     "call_done #0 a f unchecked {} server failed result=no [1]\n"
     "run_end stop\n", AW_WANT(AW_EVENT_RESULT)},
    /* A union in full. */
    {"{'messageStart':{'role':'assistant'},'metadata':null}\n{'messageStart':null,'messageStop':{'stopReason':'end_turn'}}",
     "run_end stop\n", 0},
    /* Not streamed. */
    {REPLY("{'text':'a'},{'toolUse':{'toolUseId':'a','name':'f','input':{'x':1}}}", "tool_use"),
     "message_start assistant\n"
     "text a\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", WANT_WORDS},
    /* Mistral. */
    {"{'outputs':[{'text':'a','stop_reason':null}]}\n{'outputs':[{'text':'b','stop_reason':'length'}],"
     "'amazon-bedrock-invocationMetrics':{'inputTokenCount':4,'outputTokenCount':2}}",
     "message_start assistant\n"
     "text a\n"
     "text b\n"
     "usage 4 2 0 0 0\n"
     "warning stream/cut-short\n"
     "run_end length\n", WANT_WORDS | WANT_USAGE},
    /* Titan and Llama. */
    {"{'outputText':'a','completionReason':null}\n{'outputText':'b','completionReason':'FINISH',"
     "'amazon-bedrock-invocationMetrics':{'inputTokenCount':4,'outputTokenCount':2}}\n"
     "{'generation':'c','stop_reason':'stop'}",
     "message_start assistant\n"
     "text a\n"
     "text b\n"
     "usage 4 2 0 0 0\n"
     "run_end stop\n"
     "message_start assistant\n"
     "text c\n"
     "run_end stop\n", WANT_WORDS | WANT_USAGE},
};

static const stream_case doubt_fails_closed[] = {
    /* No text is {} only once the message has ended well. */
    {START CALL(0, "a") INPUT(0, "") CLOSE(0) STOP("tool_use"),
     "call_done #0 a f unchecked \n"
     "run_end stop\n", 0},
    {START CALL(0, "a") INPUT(0, "") CLOSE(0) STOP("max_tokens"),
     "error call/truncated\n"
     "call_done #0 a f truncated \n"
     "warning stream/cut-short\n"
     "run_end length\n", 0},
    {START CALL(0, "a") INPUT(0, "") CLOSE(0),
     "error call/truncated\n"
     "call_done #0 a f truncated \n"
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    {REPLY("{'toolUse':{'toolUseId':'a','name':'f','input':{}}}", "max_tokens"),
     "error call/truncated\n"
     "call_done #0 a f truncated {}\n"
     "warning stream/cut-short\n"
     "run_end length\n", 0},
    /* An exception inside a call. */
    {START CALL(0, "a") INPUT(0, "{") "{'throttlingException':{'message':'slow'}}",
     "error call/truncated\n"
     "call_done #0 a f truncated {\n"
     "error stream/failed\n"
     "run_end failed slow\n", 0},
    /* The provider disowns a call that looks whole. */
    {START WHOLE_CALL(0, "a") STOP("malformed_tool_use"),
     "error call/malformed\n"
     "call_done #0 a f malformed {} correction\n"
     "error stream/failed\n"
     "run_end failed the model could not finish its response\n", 0},
    /* A whole block is missing; a start; the only call. */
    {START WHOLE_CALL(0, "a") WHOLE_CALL(2, "b") STOP("tool_use"),
     "error stream/lost-call\n"
     "call_done #0 a f unchecked {}\n"
     "call_done #1 b f unchecked {}\n"
     "run_end stop\n", 0},
    {START WHOLE_CALL(0, "a") INPUT(1, "{}") CLOSE(1) STOP("tool_use"),
     "error order/not-open\n"
     "call_done #0 a f unchecked {}\n"
     "run_end stop\n", 0},
    {START TEXT(0, "a") CLOSE(0) STOP("tool_use"),
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    /* A block is missing beside a call, whatever the reason; and before a result. */
    {START WHOLE_CALL(1, "b") STOP("end_turn"),
     "error stream/lost-call\n"
     "call_done #0 b f unchecked {}\n"
     "run_end stop\n", 0},
    {START OPEN(1, "'toolResult':{'toolUseId':'a'}") CLOSE(1) STOP("end_turn"),
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    /* An event has lost its payload. */
    {START CALL(0, "a") "{'contentBlockDelta':null}\n" CLOSE(0) STOP("tool_use"),
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a f malformed \n"
     "run_end stop\n", 0},
    /* A start comes twice. */
    {START CALL(0, "a") CALL(0, "b") INPUT(0, "{}") CLOSE(0) STOP("tool_use"),
     "error order/already-open\n"
     "error call/truncated\n"
     "error call/malformed\n"
     "call_done #0 a f truncated \n"
     "call_done #1 b f malformed {}\n"
     "run_end stop\n", 0},
    /* The arguments go where they are not looked for. */
    {START CALL(0, "a") TEXT(0, "{}") CLOSE(0) STOP("tool_use"),
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a f malformed \n"
     "run_end stop\n", 0},
    {START CALL(0, "a") "{'content_block_delta':{}}\n" CLOSE(0) STOP("tool_use"),
     "error shape/misspelt-type\n"
     "error call/malformed\n"
     "call_done #0 a f malformed \n"
     "run_end stop\n", 0},
    {START CALL(0, "a") "{'metadata':{},'contentBlockDelta':{}}\n" CLOSE(0) STOP("tool_use"),
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a f malformed \n"
     "run_end stop\n", 0},
    /* The stream starts again. */
    {START CALL(0, "a") INPUT(0, "{") START WHOLE_CALL(0, "b") STOP("tool_use"),
     "error order/run-in-run\n"
     "error call/truncated\n"
     "call_done #0 a f truncated {\n"
     "error stream/truncated\n"
     "run_end truncated\n"
     "call_done #1 b f unchecked {}\n"
     "run_end stop\n", 0},
};
/* clang-format on */

STREAM_TEST(messages_are_read)
STREAM_TEST(doubt_fails_closed)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, messages_are_read);
    ADD_STREAM_TEST(tests, doubt_fails_closed);
}
