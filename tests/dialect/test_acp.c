/* The Agent Client Protocol. */
#include "support/stream_cases.h"

/* clang-format off */
#define MESSAGE(members) "{'jsonrpc':'2.0'," members "}\n"
#define REQUEST(id, method, session, params) MESSAGE("'id':" #id ",'method':'" method "','params':{'sessionId':'" session "'" params "}")
#define RESULT(id, result) MESSAGE("'id':" #id ",'result':{" result "}")
#define ERROR(id) MESSAGE("'id':" #id ",'error':{'code':-1,'message':'no'}")
#define HELLO(version) RESULT(0, "'protocolVersion':" #version)
#define PROMPT(id, session) REQUEST(id, "session/prompt", session, ",'prompt':[{'type':'text','text':'q'}]")
#define END(id, reason) RESULT(id, "'stopReason':'" reason "'")
#define DONE(id) END(id, "end_turn")
#define UPDATE(session, kind, members) MESSAGE("'method':'session/update','params':{'sessionId':'" session "','update':{'sessionUpdate':'" kind "'" members "}}")
#define CHUNK(session, kind, text, members) UPDATE(session, kind "_chunk", ",'content':{'type':'text','text':'" text "'}" members)
#define SAY(session, text) CHUNK(session, "agent_message", text, "")
#define CALL(session, id, members) UPDATE(session, "tool_call", ",'toolCallId':'" id "','title':'t'" members)
#define CHANGE(session, id, members) UPDATE(session, "tool_call_update", ",'toolCallId':'" id "'" members)
#define COMPLETED ",'status':'completed'"
#define ITEM(text) "{'type':'content','content':{'type':'text','text':'" text "'}}"
#define STATE(state, members) UPDATE("s", "state_update", ",'state':'" state "'" members)
#define WHOLE(id, text) UPDATE("s", "agent_message", ",'messageId':'" id "','content':[{'type':'text','text':'" text "'}]")
#define USAGE(counts) RESULT(1, "'stopReason':'end_turn','usage':{'inputTokens':100,'outputTokens':20," counts "}")

static const stream_case text_is_read[] = {
    /* The prompt is said back, and a new id starts a new message. */
    {PROMPT(1, "s") CHUNK("s", "user_message", "q", "") CHUNK("s", "agent_thought", "t", "") SAY("s", "") SAY("s", "a") SAY("s", "b") SAY("s", "c")
     CHUNK("s", "agent_message", "d", ",'messageId':'m'") CHUNK("s", "agent_message", "e", ",'messageId':'m'")
     CHUNK("s", "agent_message", "f", ",'messageId':'n'") DONE(1),
     "message_start user\ntext q\n"
     "message_start assistant\nreasoning t\n"
     "message_start assistant\ntext a\ntext b\ntext c\n"
     "message_start assistant\ntext d\ntext e\n"
     "message_start assistant\ntext f\n"
     "run_end stop\n", WANT_WORDS},
    /* Sessions that interleave keep their own messages. */
    {SAY("s", "a") SAY("s", "b") SAY("t", "c") SAY("s", "d") SAY("t", "e") DONE(1) SAY("t", "f") DONE(2),
     "message_start assistant\ntext a\ntext b\n"
     "message_start assistant\ntext c\ntext d\ntext e\ntext f\n"
     "run_end stop\n", WANT_WORDS},
    /* Version 2: whole messages, and an idle state that is repeated. */
    {STATE("running", "") CHUNK("s", "agent_message", "a", ",'messageId':'m'") WHOLE("m", "ab") WHOLE("n", "c") WHOLE("m", "ab") WHOLE("n", "d")
     STATE("idle", ",'stopReason':'end_turn'") STATE("idle", ",'stopReason':'cancelled'"),
     "message_start assistant\ntext a\ntext b\n"
     "message_start assistant\ntext c\ntext keep=0 d\n"
     "run_end stop\n", WANT_WORDS},
    /* What is about the session opens no run, and a request with secrets is not passed on. */
    {REQUEST(1, "session/load", "s", ",'mcpServers':[{'env':[]}]") UPDATE("s", "new_kind", ""),
     "other new_kind {'sessionUpdate':'new_kind'}\n", WANT_OTHER | AW_WANT(AW_EVENT_RUN_START)},
    /* Only the parameters were kept. */
    {"{'sessionId':'s','update':{'sessionUpdate':'agent_message_chunk','content':{'type':'text','text':'a'}}}\n" DONE(1),
     "message_start assistant\ntext a\n"
     "run_end stop\n", WANT_WORDS},
};

static const stream_case calls_are_read[] = {
    /* Each key replaces the last, but null does not. A permission request is an update too. */
    {CALL("s", "a", ",'kind':'other','rawInput':{},'content':[" ITEM("x") "]")
     REQUEST(0, "session/request_permission", "s", ",'toolCall':{'toolCallId':'a','kind':'edit','rawInput':{'x':1}}")
     CHANGE("s", "a", COMPLETED ",'rawInput':null,'content':[" ITEM("y") ",{'type':'diff'}," ITEM("z") "]") DONE(1),
     "call_done #0 a edit unchecked {'x':1} result=yz\n"
     "run_end stop\n", 0},
    /* Which name and which output stand. */
    {CALL("s", "a", COMPLETED ",'name':'f','kind':'read','_meta':{'claudeCode':{'toolName':'g'}},'rawOutput':'','content':[" ITEM("x") "]")
     CALL("s", "b", ",'status':'failed','kind':'read','_meta':{'claudeCode':{'toolName':'g'}},'rawOutput':{'formatted_output':'y'}")
     CHANGE("s", "c", COMPLETED ",'rawOutput':{'ok':true}") DONE(1),
     "call_done #0 a f unchecked  result=\n"
     "call_done #1 b g unchecked  failed result=y\n"
     "call_done #2 c other unchecked  result={'ok':true}\n"
     "run_end stop\n", 0},
    /* A refusal may get its reason later, under a new announcement, or never. */
    {REQUEST(0, "session/request_permission", "s", ",'toolCall':{'toolCallId':'a'}") CHANGE("s", "a", ",'status':'failed'")
     REQUEST(1, "session/request_permission", "s", ",'toolCall':{'toolCallId':'b'}") CHANGE("s", "b", ",'status':'failed'")
     CALL("s", "a", ",'status':'pending'") CHANGE("s", "a", ",'status':'failed','rawOutput':'no'") DONE(2),
     "call_done #0 a other unchecked  failed result=no\n"
     "call_done #1 b other unchecked  failed result=\n"
     "run_end stop\n", 0},
    /* One that has its tool's name and arguments is announced while it runs, and must keep the name. */
    {CALL("s", "a", ",'name':'f','rawInput':{'x':1}") SAY("s", "t") CHANGE("s", "a", COMPLETED ",'rawInput':{'x':2}") DONE(1),
     "call_start #0 f\ntext t\ncall_done #0 a f unchecked {'x':2} result=\nrun_end stop\n",
     AW_WANT(AW_EVENT_CALL_START) | AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_CALL_DONE)},
    {CALL("s", "a", ",'name':'f','rawInput':{'x':1}") CHANGE("s", "a", COMPLETED ",'name':'g'") DONE(1),
     "error stream/contradicted-call\nerror call/malformed\ncall_done #0 a f malformed {'x':1} result=\nrun_end stop\n", 0},
    /* One that never ends, and updates that trail the turn. */
    {PROMPT(1, "s") CALL("s", "a", ",'rawInput':{'x':1}") END(1, "cancelled") CHANGE("s", "a", ",'status':'failed','rawInput':{ 'x': 1 }"),
     "call_done #0 a other unchecked {'x':1}\n"
     "run_end cancelled\n", 0},
    {CALL("s", "a", COMPLETED ",'rawInput':{'x':1}") CHANGE("s", "a", ",'rawInput':{'x':2}") DONE(1),
     "call_done #0 a other unchecked {'x':1} result=\n"
     "error stream/contradicted-call\n"
     "run_end stop\n", 0},
    /* Two sessions have one id, and the end of one's turn leaves the other's call open. */
    {PROMPT(1, "s") PROMPT(2, "t") CALL("s", "a", "") CALL("t", "a", "") END(2, "cancelled") CHANGE("s", "a", COMPLETED) DONE(1),
     "call_done #1 a other unchecked \n"
     "call_done #0 a other unchecked  result=\n"
     "run_end cancelled\n", 0},
    /* A loaded session's history is a run, and its calls are repeats. */
    {PROMPT(1, "s") CALL("s", "a", COMPLETED) DONE(1) HELLO(1) REQUEST(1, "session/load", "s", "") CALL("s", "a", COMPLETED) MESSAGE("'id':1,'result':null"),
     "call_done #0 a other unchecked  result=\n"
     "run_end stop\n"
     "warning call/repeated\n"
     "call_done #1 a other unchecked  repeat result=\n"
     "run_end stop\n", 0},
    /* A damaged line may have had the arguments, unless they come after it. */
    {CALL("s", "a", "") CALL("s", "b", "") "{'jsonrpc':'2.0','meth\n" CHANGE("s", "a", COMPLETED) CHANGE("s", "b", COMPLETED ",'rawInput':[]") DONE(1),
     "error json/syntax\n"
     "error call/malformed\n"
     "call_done #0 a other malformed  result=\n"
     "call_done #1 b other unchecked [] result=\n"
     "run_end stop\n", 0},
    {CALL("s", "a", "") UPDATE("s", "toolCallUpdate", "") UPDATE("s", "tool_call_update", "") DONE(1),
     "error shape/misspelt-type\n"
     "error shape/unreadable-field\n"
     "error call/malformed\n"
     "call_done #0 a other malformed \n"
     "run_end stop\n", 0},
    /* Version 2: null clears, and content comes in chunks. */
    {HELLO(2) PROMPT(1, "s") RESULT(1, "'messageId':'m'") CHANGE("s", "a", ",'name':'f','rawOutput':'x','content':[" ITEM("y") "]")
     REQUEST(0, "session/request_permission", "s", ",'subject':{'toolCall':{'toolCallId':'a','rawInput':[]}}")
     UPDATE("s", "tool_call_content_chunk", ",'toolCallId':'a','content':" ITEM("z")) CHANGE("s", "a", COMPLETED ",'rawOutput':null")
     CHANGE("s", "b", ",'status':'cancelled'") STATE("idle", ",'stopReason':'error','error':{'code':-1,'message':'no'}"),
     "call_done #0 a f unchecked [] result=yz\n"
     "call_done #1 b other unchecked \n"
     "error stream/failed\n"
     "run_end failed no\n", 0},
};

static const stream_case turns_end[] = {
    {PROMPT(1, "s") END(1, "max_turn_requests") PROMPT(2, "s") END(2, "refusal") PROMPT(3, "s") END(3, "tired"),
     "warning stream/cut-short\nrun_end length\n"
     "run_end filtered\n"
     "error stream/failed\nrun_end failed the stop reason is not one that is known to be normal\n", 0},
    /* The agent's request has the prompt's id, and gets the first error. */
    {PROMPT(1, "s") REQUEST(1, "fs/read_text_file", "s", "") ERROR(1) SAY("s", "a") ERROR(1),
     "text q\ntext a\n"
     "error stream/failed\nrun_end failed no\n", AW_WANT(AW_EVENT_TEXT)},
    /* The agent's side alone. */
    {HELLO(1) ERROR(1) SAY("s", "a") ERROR(2),
     "error stream/failed\nrun_end failed no\n", 0},
    /* Queued prompts, a response that comes twice, and words that nobody asked for. */
    {PROMPT(1, "s") PROMPT(2, "s") DONE(1) DONE(2) DONE(2) SAY("s", "a"),
     "run_end stop\n"
     "warning order/stray-end\n"
     "run_end stop\n", 0},
    /* A prompt has no response before the next connection, or the end. */
    {PROMPT(1, "s") CALL("s", "a", "") HELLO(1) PROMPT(1, "t"),
     "call_done #0 a other unchecked \n"
     "error stream/truncated\nrun_end truncated\n"
     "error stream/truncated\nrun_end truncated\n", 0},
    /* A sub-agent's session has no turn of its own. */
    {SAY("s", "a") UPDATE("s", "subagent_update", ",'sessionId':'t'") CALL("t", "a", "") DONE(1),
     "call_done #0 a other unchecked \n"
     "run_end stop\n", 0},
    /* The total shows what the counts include. */
    {USAGE("'thoughtTokens':5,'cachedReadTokens':30,'totalTokens':155") USAGE("'thoughtTokens':5,'cachedReadTokens':30,'totalTokens':120")
     USAGE("'thoughtTokens':5,'cachedReadTokens':30,'cachedWriteTokens':7,'totalTokens':157") USAGE("'thoughtTokens':5,'totalTokens':120"),
     "usage 130 25 5 30 0\nrun_end stop\n"
     "usage 100 25 5 30 0\nrun_end stop\n"
     "usage 137 20 5 30 7\nrun_end stop\n"
     "usage 100 20 5 0 0\nrun_end stop\n", WANT_USAGE},
};
/* clang-format on */

STREAM_TEST(text_is_read)
STREAM_TEST(calls_are_read)
STREAM_TEST(turns_end)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, text_is_read);
    ADD_STREAM_TEST(tests, calls_are_read);
    ADD_STREAM_TEST(tests, turns_end);
}
