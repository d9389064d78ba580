/* Logs of the Model Context Protocol, and with them what json_rpc.c does. */
#include "support/stream_cases.h"

/* clang-format off */
#define MESSAGE(members) "{" members ",'jsonrpc':'2.0'}"
#define REQUEST(id, method, params) MESSAGE("'id':" id ",'method':'" method "','params':{" params "}")
#define RESULT(id, result) MESSAGE("'id':" id ",'result':{" result "}")
#define ERROR(id, message) MESSAGE("'id':" id ",'error':{'code':-1,'message':'" message "'}") "\n"
#define HELLO REQUEST("0", "initialize", "'protocolVersion':'2025-11-25'") "\n" RESULT("0", "'protocolVersion':'2025-11-25'") "\n"
#define BARE_CALL(id, arguments) REQUEST(id, "tools/call", "'name':'f','arguments':" arguments)
#define CALL(id, arguments) BARE_CALL(id, arguments) "\n"
#define SAYS(text) "'content':[{'type':'text','text':'" text "'}]"
#define ANSWER(id, text) RESULT(id, SAYS(text)) "\n"
#define CANCEL(id) MESSAGE("'method':'notifications/cancelled','params':{'requestId':" id "}") "\n"
#define LIST(name, schema) RESULT("9", "'tools':[{'name':'" name "','inputSchema':" schema "}]") "\n"

static const stream_case logs_are_read[] = {
    /* Answers out of order. The number and the string are different ids. */
    {HELLO CALL("1", "{'x':1}") REQUEST("'1'", "tools/call", "'name':'g'") "\n" CALL("2", "null")
     RESULT("1", "'content':[{'text':'a'},{'type':'image'},{'text':'b'}],'isError':true") "\n" ERROR("2", "no") ANSWER("'1'", "c"),
     "call_done #0 1 f unchecked {'x':1} failed result=ab\n"
     "call_done #2 2 f unchecked  failed result=no\n"
     "call_done #1 1 g unchecked  result=c\n"
     "run_end stop\n", 0},
    /* The server's requests have the call's id: the latest is answered, unless the shape differs. */
    {CALL("1", "{}") REQUEST("1", "roots/list", "") "\n" ERROR("1", "no")
     REQUEST("1", "sampling/createMessage", "") "\n" RESULT("1", "'role':'assistant','model':'m'," SAYS("no")) "\n"
     RESULT("1", "'action':'accept'") "\n" REQUEST("1", "ping", "") "\n" ANSWER("1", "a") RESULT("1", "") "\n",
     "call_done #0 1 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    /* Each connection is a run, and its ids start again. */
    {HELLO CALL("1", "{}") CANCEL("1") HELLO CALL("1", "{}") ANSWER("1", "a"),
     "call_done #0 1 f unchecked {}\n"
     "run_end stop\n"
     "call_done #1 1 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    /* Connections that overlap share one, and their calls are no repeats. */
    {HELLO CALL("1", "{}") HELLO CALL("1", "{}") CALL("1", "{'x':1}") ANSWER("1", "a"),
     "call_done #2 1 f unchecked {'x':1} result=a\n"
     "warning call/no-response\n"
     "call_done #0 1 f unchecked {}\n"
     "call_done #1 1 f unchecked {}\n"
     "run_end stop\n", 0},
    /* A line that comes twice. */
    {HELLO CALL("1", "{}") CALL("1", "{}") ANSWER("1", "a"),
     "warning call/duplicate-id\n"
     "call_done #1 1 f unchecked {} result=a\n"
     "warning call/no-response\n"
     "call_done #0 1 f unchecked {}\n"
     "run_end stop\n", 0},
    /* A response that is sent again, and another with its id. */
    {CALL("1", "{}") ANSWER("1", "a") ANSWER("1", "a") ANSWER("1", "b"),
     "call_done #0 1 f unchecked {} result=a\n"
     "warning call/repeated\n"
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    /* A response crosses the cancellation. */
    {CALL("1", "{}") CANCEL("1") ANSWER("1", "a"),
     "call_done #0 1 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    /* Several rounds. */
    {CALL("1", "{}") RESULT("1", "'resultType':'input_required'") "\n" CALL("2", "{}") RESULT("2", "'resultType':'complete'," SAYS("a")) "\n",
     "call_done #0 1 f unchecked {}\n"
     "call_done #1 2 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    /* A task's result is asked for, or comes with its state. */
    {CALL("1", "{}") RESULT("1", "'task':{'taskId':'t'}") "\n" REQUEST("2", "tasks/result", "'taskId':'t'") "\n" ANSWER("2", "a")
     REQUEST("3", "tasks/result", "'taskId':'t'") "\n" ANSWER("3", "a")
     CALL("4", "{}") RESULT("4", "'resultType':'task','taskId':'u'") "\n" RESULT("5", "'taskId':'u','result':{" SAYS("b") "}") "\n",
     "call_done #0 1 f unchecked {} result=a\n"
     "call_done #1 4 f unchecked {} result=b\n"
     "run_end stop\n", 0},
    /* Pages add up, and a later definition replaces an earlier one. */
    {LIST("f", "{'required':['x']}") LIST("g", "{}") CALL("1", "{}") ANSWER("1", "a") LIST("f", "{}") CALL("2", "{}") ANSWER("2", "b"),
     "error call/invalid\n"
     "call_done #0 1 f invalid {} result=a\n"
     "call_done #1 2 f valid {} result=b\n"
     "run_end stop\n", 0},
    /* Batches, on a line and in an event. */
    {"[" BARE_CALL("1", "{}") "," BARE_CALL("2", "{}") "]\n[" RESULT("2", SAYS("b")) "," RESULT("1", SAYS("a")) "]\n",
     "call_done #1 2 f unchecked {} result=b\n"
     "call_done #0 1 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    {"data: [" BARE_CALL("1", "{}") "," BARE_CALL("2", "{}") "]\n\nevent: endpoint\ndata: /messages\n\nid: a\ndata:\n\n"
     "data: [" RESULT("2", SAYS("b")) "," RESULT("1", SAYS("a")) "]\n\n",
     "call_done #1 2 f unchecked {} result=b\n"
     "call_done #0 1 f unchecked {} result=a\n"
     "run_end stop\n", 0},
    /* Recorders' wrappers. */
    {"{'dir':'in','line':" BARE_CALL("1", "{}") "}\n{'dir':'out','line':" RESULT("1", SAYS("a")) "}\n"
     "{'response':" RESULT("2", SAYS("b")) ",'status':200,'request':" BARE_CALL("2", "{}") "}\n"
     "{'a':" BARE_CALL("3", "{}") ",'b':" BARE_CALL("4", "{}") "}\n",
     "call_done #0 1 f unchecked {} result=a\n"
     "call_done #1 2 f unchecked {} result=b\n"
     "error shape/unreadable-field\n"
     "run_end stop\n", 0},
    /* The server's side alone. Its first message could be of any protocol. */
    {RESULT("0", "") "\n" REQUEST("1", "ping", "") "\n" ANSWER("1", "a"),
     "warning frame/stray-data\n"
     "warning call/no-request\n"
     "result 1 a\n"
     "run_end stop\n", AW_WANT(AW_EVENT_RESULT)},
    /* With the client's side there, a call has been lost. */
    {HELLO ANSWER("1", "a"),
     "error stream/lost-call\n"
     "run_end stop\n", 0},
    /* An unknown method is passed on, but a misspelt call is lost. */
    {CANCEL("1") MESSAGE("'method':'x/y'") "\n" REQUEST("1", "Tools/Call", "") "\n",
     "other notifications/cancelled " CANCEL("1")
     "other x/y {'method':'x/y','jsonrpc':'2.0'}\n"
     "error shape/misspelt-type\n"
     "run_end stop\n", WANT_OTHER},
    {REQUEST("1", "tools/call", "") "\n" ERROR("1", "no"),
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 1 malformed  failed result=no\n"
     "run_end stop\n", 0},
    /* A damaged line costs that line, and a cut last one is no error. */
    {CALL("1", "{}") "{'method':'notifications/mess\n" ANSWER("1", "a") "{'method':'tools/ca",
     "error json/syntax\n"
     "call_done #0 1 f unchecked {} result=a\n"
     "warning stream/cut-log\n"
     "run_end stop\n", 0},
    /* Another protocol's log follows. */
    {HELLO REQUEST("1", "session/new", "") "\n" REQUEST("2", "session/prompt", "") "\n",
     "error stream/other-dialect\n"
     "run_end stop\n", 0},
};
/* clang-format on */

STREAM_TEST(logs_are_read)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, logs_are_read);
}
