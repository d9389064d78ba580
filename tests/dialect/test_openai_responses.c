/* OpenAI Responses. */
#include "support/stream_cases.h"

/* clang-format off */
#define EVENT(type, fields) "{'type':'response." type "'," fields "}\n"
#define AT(index, type, fields) EVENT(type, "'output_index':" #index "," fields)
#define CREATED(fields) EVENT("created", "'response':{'id':'r'" fields "}")
#define START CREATED("")
#define ENDED(type, fields) EVENT(type, "'response':{'id':'r'" fields "}")
#define END ENDED("completed", "")
#define ADDED(index, item) AT(index, "output_item.added", "'item':{" item "}")
#define DONE(index, item) AT(index, "output_item.done", "'item':{" item "}")
#define CALL(id, text) "'type':'function_call','call_id':'" id "','name':'f','arguments':'" text "'"
#define MORE(index, text) AT(index, "function_call_arguments.delta", "'delta':'" text "'")
#define MESSAGE(text) "'type':'message','content':[{'text':'" text "'}]"
#define THINK(text) AT(0, "reasoning_summary_text.delta", "'delta':'" text "'")
#define TOOL "{'type':'function','name':'f','parameters':{'required':['y']}}"
#define Y "{\\'y\\':2}"
#define X_START "{\\'x\\':"
#define X X_START "1}"

static const stream_case calls_close[] = {
    /* Items overlap. */
    {START ADDED(0, CALL("a", "")) ADDED(1, CALL("b", "")) MORE(0, X_START) MORE(1, Y)
     MORE(0, "1") DONE(1, CALL("b", Y)) DONE(0, CALL("a", X)) END,
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 b f unchecked {'y':2}\n"
     "run_end stop\n", 0},
    /* No deltas. */
    {START ADDED(0, CALL("a", "")) AT(0, "function_call_arguments.done", "'arguments':'" X "'")
     DONE(0, CALL("a", "")) END,
     "warning call/no-deltas\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    /* The done text contradicts the deltas. */
    {START ADDED(0, CALL("a", "")) MORE(0, Y) DONE(0, CALL("a", X)) END,
     "warning call/corrected\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    /* Cut. */
    {START ADDED(0, CALL("a", "")) DONE(0, CALL("a", X_START) ",'status':'incomplete'")
     ENDED("incomplete", ",'incomplete_details':{'reason':'max_output_tokens'}"),
     "error call/truncated\n"
     "call_done #0 a f truncated {'x':\n"
     "warning stream/cut-short\n"
     "run_end length\n", 0},
    /* Done only, with no index, and twice. */
    {START EVENT("output_item.done", "'item':{" CALL("a", X) "}")
     EVENT("output_item.done", "'item':{" CALL("a", X) "}") END,
     "warning order/unannounced\n"
     "warning order/stray-end\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    /* The final output has moved one call, and adds another. */
    {START ADDED(1, CALL("a", "")) DONE(1, CALL("a", X))
     ENDED("completed", ",'output':[{" CALL("a", X) "},{" CALL("b", Y) "}]"),
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 b f unchecked {'y':2}\n"
     "run_end stop\n", 0},
    /* Two calls with one id: in the final output alone, in done events alone, and never done. */
    {START ENDED("completed", ",'output':[{" CALL("a", X) "},{" CALL("a", Y) "}]"),
     "warning call/duplicate-id\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 a f unchecked {'y':2}\n"
     "run_end stop\n", 0},
    {START DONE(0, CALL("a", X)) DONE(1, CALL("a", Y))
     ENDED("completed", ",'output':[{" CALL("a", X) "},{" CALL("a", Y) "}]"),
     "warning order/unannounced\n"
     "warning call/duplicate-id\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 a f unchecked {'y':2}\n"
     "run_end stop\n", 0},
    {START ADDED(0, CALL("a", "")) ADDED(1, CALL("a", ""))
     ENDED("completed", ",'output':[{" CALL("a", X) "},{" CALL("a", Y) "}]"),
     "warning order/unclosed\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "call_done #1 a f unchecked {'y':2}\n"
     "run_end stop\n", 0},
    /* No name. */
    {START ENDED("completed", ",'output':[{'type':'function_call','call_id':'a','arguments':'" X "'}]"),
     "error call/malformed\n"
     "call_done #0 a malformed {'x':1}\n"
     "run_end stop\n", 0},
    /* Never done. */
    {START ADDED(0, CALL("a", "")) MORE(0, X) END,
     "warning order/unclosed\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    /* Resumed inside a call. */
    {MORE(3, "1}") DONE(3, CALL("a", X)) END,
     "warning order/resumed\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
    /* Resumed, and never told the whole. */
    {MORE(3, X) END,
     "warning order/resumed\n"
     "warning order/unclosed\n"
     "error call/malformed\n"
     "call_done #0 malformed {'x':1}\n"
     "run_end stop\n", 0},
    /* A custom tool takes text. */
    {START ADDED(0, "'type':'custom_tool_call','call_id':'a','name':'f'")
     AT(0, "custom_tool_call_input.delta", "'delta':'l'")
     DONE(0, "'type':'custom_tool_call','input':'ls'") END,
     "call_done #0 a f unchecked 'ls' free-text\n"
     "run_end stop\n", 0},
    /* A server-side call, and its result. */
    {START ADDED(0, "'type':'mcp_call','id':'a','name':'f'")
     DONE(0, "'type':'mcp_call','id':'a','arguments':'" X "','output':'ok'") END,
     "call_done #0 a f unchecked {'x':1} server result=ok\n"
     "run_end stop\n", 0},
    /* A built-in tool of the client. */
    {START ADDED(0, "'type':'shell_call'") DONE(0, "'type':'shell_call'") END,
     "warning call/built-in\n"
     "other shell_call {'type':'shell_call'}\n"
     "run_end stop\n", WANT_OTHER},
    /* The stream's own schema. */
    {CREATED(",'tools':[" TOOL "]") ADDED(0, CALL("a", "")) DONE(0, CALL("a", X)) END,
     "error call/invalid\n"
     "call_done #0 a f invalid {'x':1}\n"
     "run_end stop\n", 0},
    /* Namesakes in two namespaces have none. */
    {CREATED(",'tools':[{'type':'namespace','tools':[" TOOL "]}," TOOL "]")
     ADDED(0, CALL("a", "")) DONE(0, CALL("a", X)) END,
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", 0},
};

static const stream_case responses_are_read[] = {
    /* Text that the done item extends, and reasoning that only it has. */
    {START ADDED(0, "'type':'reasoning'")
     DONE(0, "'type':'reasoning','summary':[{'text':'t'}],'encrypted_content':'s'")
     ADDED(1, MESSAGE("")) AT(1, "output_text.delta", "'delta':'a'") DONE(1, MESSAGE("ab"))
     ENDED("completed", ",'output':[{" MESSAGE("ab") "}]"),
     "message_start assistant\n"
     "reasoning t\n"
     "signature s\n"
     "message_start assistant\n"
     "text a\n"
     "text b\n"
     "run_end stop\n", WANT_WORDS},
    /* Text that the done item contradicts. */
    {START ADDED(0, MESSAGE("")) AT(0, "output_text.delta", "'delta':'b'") DONE(0, MESSAGE("ab")) END,
     "message_start assistant\n"
     "text b\n"
     "warning order/text-corrected\n"
     "message_start assistant\n"
     "text ab\n"
     "run_end stop\n", WANT_WORDS},
    /* Resumed inside the text, which is provisional. */
    {AT(0, "output_text.delta", "'delta':'b'") DONE(0, MESSAGE("ab")) END,
     "warning order/resumed\n"
     "message_start assistant\n"
     "text b\n"
     "text keep=0 ab\n"
     "run_end stop\n", WANT_WORDS},
    /* Resumed inside the second part of the reasoning. */
    {THINK("c") DONE(0, "'type':'reasoning','summary':[{'text':'a'},{'text':'bc'}]") END,
     "warning order/resumed\n"
     "message_start assistant\n"
     "reasoning c\n"
     "reasoning keep=0 a\n\nbc\n"
     "run_end stop\n", WANT_WORDS},
    /* Only the part's own done event has the whole. */
    {THINK("c") AT(0, "reasoning_summary_text.done", "'text':'bc'") DONE(0, "'type':'reasoning'") END,
     "warning order/resumed\n"
     "message_start assistant\n"
     "reasoning c\n"
     "reasoning keep=0 bc\n"
     "run_end stop\n", WANT_WORDS},
    /* The done item extends the summary, and has the reasoning too. */
    {START ADDED(0, "'type':'reasoning'") THINK("a")
     DONE(0, "'type':'reasoning','content':[{'text':'t'}],'summary':[{'text':'ab'}]") END,
     "message_start assistant\n"
     "reasoning a\n"
     "reasoning b\n"
     "run_end stop\n", WANT_WORDS},
    /* A summary does not replace the reasoning. */
    {AT(0, "reasoning_text.delta", "'delta':'t'") DONE(0, "'type':'reasoning','summary':[{'text':'a'}]") END,
     "warning order/resumed\n"
     "message_start assistant\n"
     "reasoning t\n"
     "run_end stop\n", WANT_WORDS},
    /* A refusal counts once. */
    {START ADDED(0, MESSAGE("")) AT(0, "refusal.delta", "'delta':'no'")
     AT(0, "refusal.done", "'refusal':'no'")
     DONE(0, "'type':'message','content':[{'refusal':'no'}]") END,
     "message_start assistant\n"
     "text no\n"
     "run_end stop\n", WANT_WORDS},
    /* Not streamed. */
    {"{'object':'response','status':'completed','output':[{" MESSAGE("hi") "},{" CALL("a", X) "}],"
     "'usage':{'input_tokens':5,'output_tokens':3,'output_tokens_details':{'reasoning_tokens':2}}}",
     "message_start assistant\n"
     "text hi\n"
     "usage 5 3 2 0 0\n"
     "call_done #0 a f unchecked {'x':1}\n"
     "run_end stop\n", WANT_WORDS | WANT_USAGE},
    /* An error, and then the failure. */
    {START "{'type':'error','message':'no'}\n" ENDED("failed", ",'error':{'message':'no'}"),
     "error stream/failed\n"
     "run_end failed no\n", 0},
    /* The failure alone, and then another response. */
    {START ENDED("failed", ",'error':{'message':'no'}") START END,
     "error stream/failed\n"
     "run_end failed no\n"
     "run_end stop\n", 0},
    /* An error under a gateway's own type. */
    {START EVENT("error", "'error':{'message':'no'}"),
     "error stream/failed\n"
     "run_end failed no\n", 0},
    /* Dropped. */
    {START ADDED(0, CALL("a", "")) MORE(0, X),
     "error call/truncated\n"
     "call_done #0 a f truncated {'x':1}\n"
     "error stream/truncated\n"
     "run_end truncated\n", 0},
};
/* clang-format on */

STREAM_TEST(calls_close)
STREAM_TEST(responses_are_read)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, calls_close);
    ADD_STREAM_TEST(tests, responses_are_read);
}
