/* Codex's `exec --json` and its rollout files. */
#include "support/stream_cases.h"

/* clang-format off */
#define THREAD(id) "{'type':'thread.started','thread_id':'" id "'}\n{'type':'turn.started'}\n"
#define START THREAD("t")
#define END "{'type':'turn.completed'}\n"
#define COUNTS(input, output) "{'input_tokens':" #input ",'output_tokens':" #output "}"
#define SPENT(input, output) "{'type':'turn.completed','usage':" COUNTS(input, output) "}\n"
#define ITEM(stage, type, fields) "{'type':'item." stage "','item':{'id':'a','type':'" type "'" fields "}}\n"
#define COMMAND(stage, command, output, status) \
    ITEM(stage, "command_execution", ",'command':'" command "','aggregated_output':'" output "','status':'" status "'")
#define RUNNING COMMAND("started", "ls", "", "in_progress")
#define RAN COMMAND("completed", "ls", "ok", "completed")
#define MCP(fields) ITEM("completed", "mcp_tool_call", ",'server':'s','tool':'t'" fields)
#define ERROR(message) "{'type':'error','message':'" message "'}\n"
#define LS_DONE(index) "call_done #" #index " a command_execution unchecked {'command':'ls'} result=ok\n"
#define COMPLETED "run_end stop\n"

#define LINE(type, payload) "{'type':'" type "','payload':{" payload "}}\n"
#define META LINE("session_meta", "'id':'t'")
#define EVENT(type, fields) LINE("event_msg", "'type':'" type "'" fields)
#define TURN(id) EVENT("task_started", ",'turn_id':'" id "'")
#define DONE EVENT("task_complete", "")
#define SAVED(type, fields) LINE("response_item", "'type':'" type "'" fields)
#define CALL(arguments) SAVED("function_call", ",'call_id':'a','name':'f','arguments':'" arguments "'")
#define OUTPUT(output) SAVED("function_call_output", ",'call_id':'a','output':" output)
#define SAYS(role, text) SAVED("message", ",'role':'" role "','content':[{'text':'" text "'}]")
#define TOTAL(input, output) EVENT("token_count", ",'info':{'total_token_usage':" COUNTS(input, output) "}")
#define NUMBERED(ordinal) "{'ordinal':" #ordinal ",'type':'response_item','payload':" \
    "{'type':'message','role':'assistant','content':[{'text':'" #ordinal "'}]}}\n"
#define RECORDED(id) LINE("token_usage_record", "'response_id':'" id "','usage':" COUNTS(5, 1))
#define F_DONE(result) "call_done #0 a f unchecked {} " result "\n"

static const stream_case items_are_calls[] = {
    {START RUNNING COMMAND("updated", "ls", "o", "in_progress") RAN END,
     "call_done #0 a command_execution unchecked {'command':'ls'} output=o result=ok\n" COMPLETED, 0},
    {START MCP(",'arguments':null,'error':{'message':'no'},'status':'failed'") END,
     "call_done #0 a mcp__s__t unchecked {} failed result=no\n" COMPLETED, 0},
    {START MCP(",'arguments':{'x':1},'error':null,'result':{'content':[{'text':'a'},{'text':'b'}]}") END,
     "call_done #0 a mcp__s__t unchecked {'x':1} result=ab\n" COMPLETED, 0},
    /* A search has two ids, and no query at first. */
    {START ITEM("started", "web_search", ",'id':'w','query':''")
     ITEM("completed", "web_search", ",'id':'w','query':'q','action':{}") END,
     "call_done #0 w web_search unchecked {'query':'q','action':{}} result=\n" COMPLETED, 0},
    /* An event twice; and the same ids in the next process. */
    {START RUNNING RAN RAN END START RAN END,
     LS_DONE(0) "warning stream/repeated-event\n" COMPLETED LS_DONE(1) COMPLETED, 0},
    {START COMMAND("started", "rm", "", "in_progress") RAN END,
     "error stream/contradicted-call\nerror call/malformed\n"
     "call_done #0 a command_execution malformed {'command':'rm'} correction result=ok\n" COMPLETED, 0},
    {START ITEM("completed", "file_change", "") END,
     "error shape/unreadable-field\nerror call/malformed\n"
     "call_done #0 a file_change malformed {} result=\n" COMPLETED, 0},
    {START ITEM("completed", "todo_list", "") ITEM("completed", "plan", "") END, COMPLETED, 0},
    {START ITEM("completed", "other_tool_call", "") END, "error stream/unknown-call\n" COMPLETED, 0},
};

static const stream_case turns_end[] = {
    {START, "error stream/truncated\nrun_end truncated\n", 0},
    {START START END, "error stream/truncated\nrun_end truncated\n" COMPLETED, 0},
    {START ERROR("Reconnecting... 1/5") ERROR("no") END, "warning stream/retried\n" COMPLETED, 0},
    {START ERROR("no"), "error stream/failed\nrun_end failed no\n", 0},
    {START ERROR("no") "{'type':'turn.failed','error':{'message':'no'}}\n",
     "error stream/failed\nrun_end failed no\n", 0},
    /* The counts are each thread's running total. */
    {START SPENT(10, 2) THREAD("u") SPENT(20, 3) START SPENT(15, 3),
     "usage 10 2 0 0 0\n" COMPLETED "usage 20 3 0 0 0\n" COMPLETED "usage 5 1 0 0 0\n" COMPLETED, WANT_USAGE},
};

static const stream_case rollouts_have_responses_items[] = {
    {META, "", 0},
    {META TURN("1") CALL("") "{'type':'res", "call_done #0 a f unchecked \nrun_end stop\nwarning stream/cut-log\n", 0},
    {META TURN("1") SAVED("custom_tool_call", ",'call_id':'a','name':'f','input':'x\\n'")
     OUTPUT("[{'text':'o'},{'image_url':''},{'text':'k'}]") DONE,
     "call_done #0 a f unchecked 'x\\n' free-text result=ok\n" COMPLETED, 0},
    {META CALL("{"), "error call/malformed\ncall_done #0 a f malformed {\nrun_end stop\n", 0},
    {META SAVED("function_call", ",'call_id':'a','name':'f'"),
     "error shape/unreadable-field\nerror call/malformed\ncall_done #0 a f malformed  correction\nrun_end stop\n", 0},
    {META CALL("{}") SAVED("function_call_output", ",'call_id':'z','output':''"),
     "error stream/lost-call\ncall_done #0 a f unchecked {}\nrun_end stop\n", 0},
    /* Twins, context and a compaction's history say nothing. */
    {META TURN("1") SAYS("developer", "d") SAYS("user", "<environment_context>") SAYS("user", "a")
     EVENT("user_message", ",'message':'a'") EVENT("agent_message", ",'message':'b'") SAYS("assistant", "b")
     LINE("compacted", "'replacement_history':[{'type':'function_call'}]") DONE,
     "text a\ntext b\n" COMPLETED, AW_WANT(AW_EVENT_TEXT)},
    /* Before turns had bounds, and before items had envelopes. */
    {META SAYS("user", "a") EVENT("user_message", "") SAYS("assistant", "b") SAYS("user", "c") EVENT("user_message", ""),
     "run_end stop\nrun_end stop\n", 0},
    {"{'id':'t','timestamp':'','instructions':null}\n{'record_type':'state'}\n"
     "{'type':'function_call','call_id':'a','name':'f','arguments':'{}'}\n"
     "{'type':'function_call_output','call_id':'a','output':'ok'}\n",
     F_DONE("result=ok") "run_end stop\n", 0},
    /* The result follows the abort; a turn is never finished; one fails. */
    {META TURN("1") CALL("{}") EVENT("turn_aborted", "") OUTPUT("'ok'") TURN("2") TURN("3")
     EVENT("task_complete", ",'error':{'message':'no'}"),
     F_DONE("result=ok") "run_end cancelled\nrun_end cancelled\n"
     "error stream/failed\nrun_end failed no\n", 0},
    {NUMBERED(1) NUMBERED(1) NUMBERED(3),
     "text 1\nwarning stream/repeated-event\nerror stream/gap\ntext 3\nrun_end stop\n", AW_WANT(AW_EVENT_TEXT)},
    /* A total that stands still, one that starts again, and records beside it or alone. */
    {META TURN("1") RECORDED("r") TOTAL(10, 2) TOTAL(10, 2) TOTAL(15, 3) META TOTAL(4, 1) DONE,
     "usage 10 2 0 0 0\nusage 5 1 0 0 0\nusage 4 1 0 0 0\n" COMPLETED, WANT_USAGE},
    {META TURN("1") RECORDED("r") RECORDED("r") RECORDED("s") DONE, "usage 10 2 0 0 0\n" COMPLETED, WANT_USAGE},
};

#define TOLD(output, result) {META CALL("{}") OUTPUT("'" output "'"), F_DONE(result) "run_end stop\n", 0}

static const stream_case only_the_text_tells_of_failure[] = {
    TOLD("Exit code: 0", "result=Exit code: 0"),
    TOLD("Exit code: 127", "failed result=Exit code: 127"),
    TOLD("Chunk ID: 1\\nProcess exited with code 2", "failed result=Chunk ID: 1\nProcess exited with code 2"),
    TOLD("Chunk ID: 1\\nOutput:\\nProcess exited with code 2", "result=Chunk ID: 1\nOutput:\nProcess exited with code 2"),
    TOLD("{\\'output\\':1,\\'metadata\\':{\\'exit_code\\':1}}", "failed result={'output':1,'metadata':{'exit_code':1}}"),
    TOLD("Script failed", "failed result=Script failed"),
};
/* clang-format on */

STREAM_TEST(items_are_calls)
STREAM_TEST(turns_end)
STREAM_TEST(rollouts_have_responses_items)
STREAM_TEST(only_the_text_tells_of_failure)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, items_are_calls);
    ADD_STREAM_TEST(tests, turns_end);
    ADD_STREAM_TEST(tests, rollouts_have_responses_items);
    ADD_STREAM_TEST(tests, only_the_text_tells_of_failure);
}
