/* Cohere's version 2 chat. */
#include "support/stream_cases.h"

/* clang-format off */
#define EVENT(type, index, message) "data: {'type':'" type "','index':" #index ",'delta':{'message':{" message "}}}\n\n"
#define START "data: {'id':'r','type':'message-start','delta':{'message':{'role':'assistant','content':[],'tool_plan':'','tool_calls':[]}}}\n\n"
#define CONTENT(key, text) EVENT("content-delta", 0, "'content':{'" key "':'" text "'}")
#define PLAN(text) "data: {'type':'tool-plan-delta','delta':{'message':{'tool_plan':'" text "'}}}\n\n"
#define OPEN(index, id) EVENT("tool-call-start", index, "'tool_calls':{'id':'" id "','function':{'name':'f','arguments':''}}")
#define ARGS(index, text) EVENT("tool-call-delta", index, "'tool_calls':{'function':{'arguments':'" text "'}}")
#define CLOSE(index) "data: {'type':'tool-call-end','index':" #index "}\n\n"
#define END(reason, more) "data: {'type':'message-end','delta':{'finish_reason':'" reason "'" more "}}\n\ndata: [DONE]\n\n"
#define CALLED END("TOOL_CALL", "")

static const stream_case responses_are_read[] = {
    /* Thinking and the first call both have the index 0. */
    {START CONTENT("thinking", "t") OPEN(0, "a") ARGS(0, "[1") ARGS(0, ",2") ARGS(0, "]") CLOSE(0) OPEN(1, "b") CLOSE(1)
     END("TOOL_CALL", ",'usage':{'billed_units':{'input_tokens':1},'tokens':{'input_tokens':9,'output_tokens':4.0,'reasoning_tokens':2},'cached_tokens':3}"),
     "message_start assistant\n"
     "reasoning t\n"
     "usage 9 4 2 3 0\n"
     "call_done #0 a f unchecked [1,2]\n"
     "call_done #1 b f unchecked \n"
     "run_end stop\n", WANT_WORDS | WANT_USAGE},
    /* A plan is reasoning, and a citation does not part the text. */
    {START PLAN("p") PLAN("q") CONTENT("text", "a") "data: {'type':'citation-start','index':0}\n\n" CONTENT("text", "b") END("COMPLETE", ""),
     "message_start assistant\n"
     "reasoning p\n"
     "reasoning q\n"
     "message_start assistant\n"
     "text a\n"
     "other citation-start {'type':'citation-start','index':0}\n"
     "text b\n"
     "run_end stop\n", WANT_WORDS | WANT_OTHER},
    /* The JavaScript client's log. */
    {"{'type':'message-start','id':'r'}\n"
     "{'type':'tool-call-start','index':0,'delta':{'message':{'toolCalls':{'id':'a','function':{'name':'f','arguments':'['}}}}}\n"
     "{'type':'tool-call-delta','index':0,'delta':{'message':{'toolCalls':{'function':{'arguments':']'}}}}}\n"
     "{'type':'tool-call-end','index':0}\n"
     "{'type':'message-end','delta':{'finishReason':'TOOL_CALL','usage':{'billedUnits':{'inputTokens':2,'outputTokens':1}}}}\n",
     "usage 2 1 0 0 0\n"
     "call_done #0 a f unchecked []\n"
     "run_end stop\n", WANT_USAGE},
    /* Not streamed. */
    {"{'id':'r','finish_reason':'TOOL_CALL','message':{'role':'assistant','tool_plan':'p','content':[{'type':'text','text':'a'}],"
     "'tool_calls':[{'id':'a','function':{'name':'f','arguments':'[]'}}]}}",
     "message_start assistant\n"
     "reasoning p\n"
     "message_start assistant\n"
     "text a\n"
     "call_done #0 a f unchecked []\n"
     "run_end stop\n", WANT_WORDS},
    /* An error leaves a whole call standing, but not an empty one. */
    {START OPEN(0, "a") ARGS(0, "[]") CLOSE(0) OPEN(1, "b") CLOSE(1) END("ERROR", ",'usage':{},'error':'no'"),
     "error call/truncated\n"
     "call_done #0 a f unchecked []\n"
     "call_done #1 b f truncated \n"
     "error stream/failed\n"
     "run_end failed no\n", 0},
    {START END("TIMEOUT", ""),
     "error stream/failed\n"
     "run_end failed the finish reason is not one that is known to be normal\n", 0},
    /* A limit cuts a call, with its end and without. */
    {START OPEN(0, "a") ARGS(0, "[") CLOSE(0) OPEN(1, "b") ARGS(1, "[") END("MAX_TOKENS", ""),
     "error call/truncated\n"
     "error call/truncated\n"
     "call_done #0 a f truncated [\n"
     "call_done #1 b f truncated [\n"
     "warning stream/cut-short\n"
     "run_end length\n", 0},
    /* [DONE] is no message-end. */
    {START OPEN(0, "a") CLOSE(0) "data: [DONE]\n\n",
     "error call/truncated\n"
     "call_done #0 a f truncated \n"
     "error stream/truncated\n"
     "run_end truncated\n", 0},
    /* Cut and retried. */
    {START OPEN(0, "a") ARGS(0, "[") START OPEN(0, "b") ARGS(0, "[]") CLOSE(0) CALLED,
     "error order/run-in-run\n"
     "error call/truncated\n"
     "call_done #0 a f truncated [\n"
     "error stream/truncated\n"
     "run_end truncated\n"
     "call_done #1 b f unchecked []\n"
     "run_end stop\n", 0},
    /* What is lost: a whole call, the only call, a start, an end. */
    {START OPEN(1, "b") ARGS(1, "[]") CLOSE(1) CALLED,
     "error stream/lost-call\n"
     "call_done #0 b f unchecked []\n"
     "run_end stop\n", 0},
    {START CALLED,
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    {START ARGS(0, "[]") CLOSE(0) END("COMPLETE", ""),
     "error order/not-open\n"
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    {START OPEN(0, "a") ARGS(0, "[]") CALLED,
     "warning order/unclosed\n"
     "call_done #0 a f unchecked []\n"
     "run_end stop\n", 0},
    /* Arguments in a record of another type. */
    {START OPEN(0, "a") ARGS(0, "[") EVENT("x", 0, "'tool_calls':{'function':{'arguments':'1'}}") ARGS(0, "]") CLOSE(0) CALLED,
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a f malformed []\n"
     "run_end stop\n", 0},
    /* Two calls under one index. */
    {START OPEN(0, "a") OPEN(0, "b") ARGS(0, "[]") CLOSE(0) CALLED,
     "error order/already-open\n"
     "error call/truncated\n"
     "error call/malformed\n"
     "call_done #0 a f truncated \n"
     "call_done #1 b f malformed []\n"
     "run_end stop\n", 0},
    /* More arguments after a whole call's end. */
    {START OPEN(0, "a") ARGS(0, "[]") CLOSE(0) ARGS(0, "1") CALLED,
     "error order/not-open\n"
     "error call/malformed\n"
     "call_done #0 a f malformed [] correction\n"
     "run_end stop\n", 0},
};
/* clang-format on */

STREAM_TEST(responses_are_read)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, responses_are_read);
}
