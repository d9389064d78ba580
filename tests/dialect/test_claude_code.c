/* Claude Code's stream and its saved sessions. */
#include "support/stream_cases.h"

/* clang-format off */
#define LIVE(type, fields) "{'session_id':'s'" fields ",'type':'" type "'}\n"
#define INIT LIVE("system", ",'subtype':'init','model':'m'")
#define SAYS_IN(id, block, fields) LIVE("assistant", ",'message':{'id':'" id "','content':[" block "]}" fields)
#define SAYS(block) SAYS_IN("m1", block, "")
#define GIVES(block, fields) LIVE("user", ",'message':{'content':[" block "]}" fields)
#define RESULT(fields) LIVE("result", ",'subtype':'success'" fields)
#define END RESULT("")
#define BY(call) ",'parent_tool_use_id':'" call "'"

#define TEXT(text) "{'type':'text','text':'" text "'}"
#define USE(id, input) "{'type':'tool_use','id':'" id "','name':'f','input':" input "}"
#define OUTPUT(id, content) "{'type':'tool_result','tool_use_id':'" id "','content':" content "}"
#define ANSWER(id) GIVES(OUTPUT(id, "'ok'"), "")

#define EVENT(type, fields) LIVE("stream_event", ",'event':{'type':'" type "'" fields "}")
#define BEGIN(id) EVENT("message_start", ",'message':{'id':'" id "'}")
#define OPEN(index, block) EVENT("content_block_start", ",'index':" #index ",'content_block':" block)
#define DELTA(index, type, key, text) \
    EVENT("content_block_delta", ",'index':" #index ",'delta':{'type':'" type "','" key "':'" text "'}")
#define MORE(index, text) DELTA(index, "input_json_delta", "partial_json", text)
#define WORDS(index, text) DELTA(index, "text_delta", "text", text)
#define CLOSE(index) EVENT("content_block_stop", ",'index':" #index)
#define STOP EVENT("message_delta", ",'delta':{}") EVENT("message_stop", "")
#define STREAMING INIT BEGIN("m1") OPEN(0, USE("a", "{}"))

#define SAVED(type, fields) "{'parentUuid':null,'type':'" type "'" fields "}\n"
#define PROMPT(text) SAVED("user", ",'message':{'content':'" text "'}")
#define REPLY(id, block, fields) SAVED("assistant", ",'message':{'id':'" id "','content':[" block "]" fields "}")
#define BACK(id) SAVED("user", ",'message':{'content':[" OUTPUT(id, "'ok'") "]}")
#define USAGE(output) ",'usage':{'input_tokens':1,'cache_read_input_tokens':9,'output_tokens':" #output "}"
#define MODEL(name, input, output) "'" name "':{'inputTokens':" #input ",'outputTokens':" #output "}"
#define TOTALS(models) RESULT(",'modelUsage':{" models "}")

#define A_DONE(arguments) "call_done #0 a f unchecked " arguments " result=ok\n"
#define SUCCESS "run_end stop\n"

static const stream_case lines_hold_whole_blocks[] = {
    /* A result between two calls of one message; text blocks joined, an image left out. */
    {INIT SAYS(USE("a", "{'x':1}")) ANSWER("a") SAYS(USE("b", "{}"))
     GIVES(OUTPUT("b", "[" TEXT("1") ",{'type':'image'}," TEXT("2") "]"), "") END,
     A_DONE("{'x':1}") "call_done #1 b f unchecked {} result=12\n" SUCCESS, 0},
    /* What restates a call is no call. */
    {INIT SAYS(USE("a", "{}")) "{'type':'control_request','request':{'input':{}}}\n"
     LIVE("progress", ",'message':{'content':[" USE("z", "{}") "]}") ANSWER("a") END,
     A_DONE("{}") SUCCESS, 0},
    /* A line twice, by its uuid and without one. */
    {INIT SAYS_IN("m1", USE("a", "{}"), ",'uuid':'u'") ANSWER("a") SAYS_IN("m1", USE("a", "{}"), ",'uuid':'u'")
     SAYS(USE("a", "{}")) END,
     A_DONE("{}") "warning call/repeated\n" SUCCESS, 0},
    /* One uuid for all lines loses no call. */
    {INIT SAYS_IN("m1", USE("a", "{}"), ",'uuid':'u'") SAYS_IN("m1", USE("b", "{}"), ",'uuid':'u'") END,
     "call_done #0 a f unchecked {}\ncall_done #1 b f unchecked {}\n" SUCCESS, 0},
    /* Two inputs for one call. */
    {INIT SAYS(USE("a", "{'x':1}")) SAYS(USE("a", "{'x':2}")) END,
     "error stream/contradicted-call\nerror call/malformed\ncall_done #0 a f malformed {'x':1} correction\n" SUCCESS, 0},
    {INIT SAYS("{'type':'tool_use','id':'a','name':'f'}") ANSWER("a") END,
     "error shape/unreadable-field\nerror call/malformed\ncall_done #0 a f malformed  result=ok\n" SUCCESS, 0},
    {INIT SAYS_IN("m1", USE("a", "{}"), ",'uuid':'u'") SAYS_IN("m2", TEXT("no"), ",'supersedes':['u']") END,
     "error call/malformed\ncall_done #0 a f malformed {} correction\n" SUCCESS, 0},
    /* A result may lack its call only at the start. */
    {ANSWER("z") SAYS(TEXT("so")) END, SUCCESS, 0},
    {INIT SAYS(TEXT("so")) ANSWER("z") END, "error stream/lost-call\n" SUCCESS, 0},
    /* A damaged line costs that line. */
    {INIT SAYS(USE("a", "{}")) "{'type':'assist\n" ANSWER("a") END,
     "error json/syntax\n" A_DONE("{}") SUCCESS, 0},
    /* Unknown types pass, unless they may be calls. */
    {INIT LIVE("novelty", "") END, SUCCESS, 0},
    {INIT LIVE("tool_call", "") END, "error stream/unknown-call\n" SUCCESS, 0},
    {INIT LIVE("Assistant", "") END, "error shape/misspelt-type\n" SUCCESS, 0},
};

static const stream_case partial_messages_count_once[] = {
    /* The line comes before the block's stop, and the result before the message's. */
    {STREAMING MORE(0, "{\\'x\\': ") MORE(0, "1}") SAYS(USE("a", "{'x':1}")) CLOSE(0) ANSWER("a") STOP END,
     A_DONE("{'x': 1}") SUCCESS, 0},
    {STREAMING MORE(0, "") CLOSE(0) STOP SAYS(USE("a", "{}")) ANSWER("a") END, A_DONE("{}") SUCCESS, 0},
    /* The input was amended, or a delta is lost or late. */
    {STREAMING MORE(0, "{\\'x\\':1}") SAYS(USE("a", "{'x':1,'y':2}")) MORE(0, "3") CLOSE(0) ANSWER("a") END,
     "warning call/corrected\n" A_DONE("{'x':1,'y':2}") SUCCESS, 0},
    {STREAMING "{'ev\n" MORE(0, "{\\'x\\':1}") SAYS(USE("a", "{'x':1}")) CLOSE(0) ANSWER("a") END,
     "error json/syntax\n" A_DONE("{'x':1}") SUCCESS, 0},
    /* No line, or one with the {} that stands for what could not be parsed. */
    {STREAMING MORE(0, "{}") CLOSE(0) STOP END,
     "error call/truncated\ncall_done #0 a f truncated {}\n" SUCCESS, 0},
    {STREAMING MORE(0, "{\\'x") SAYS(USE("a", "{}")) ANSWER("a") END,
     "error call/truncated\ncall_done #0 a f truncated {'x result=ok\n" SUCCESS, 0},
    /* One block is streamed, and the next is not. */
    {INIT BEGIN("m1") OPEN(0, TEXT("")) WORDS(0, "a") SAYS(TEXT("ab")) CLOSE(0) SAYS(TEXT("c")) STOP END,
     "text a\ntext b\ntext c\n" SUCCESS, AW_WANT(AW_EVENT_TEXT)},
    /* Lines that come late. */
    {INIT BEGIN("m1") OPEN(0, TEXT("")) WORDS(0, "a") CLOSE(0) OPEN(1, TEXT("")) WORDS(1, "b") CLOSE(1) STOP
     SAYS(TEXT("a") "," TEXT("b")) END,
     "text a\ntext b\n" SUCCESS, AW_WANT(AW_EVENT_TEXT)},
    {INIT BEGIN("m1") OPEN(0, TEXT("")) WORDS(0, "b") SAYS(TEXT("ab")) CLOSE(0) STOP END,
     "text b\nwarning order/text-corrected\ntext ab\n" SUCCESS, AW_WANT(AW_EVENT_TEXT)},
    /* The stream starts inside a message. */
    {MORE(0, "1}") SAYS(USE("a", "{'x':1}")) CLOSE(0) STOP ANSWER("a") END, A_DONE("{'x':1}") SUCCESS, 0},
};

static const stream_case results_end_runs[] = {
    {INIT SAYS(TEXT("so")), "error stream/truncated\nrun_end truncated\n", 0},
    {INIT END LIVE("system", ",'subtype':'status'") GIVES(TEXT("<local-command-stdout>"), ""), SUCCESS, 0},
    {LIVE("result", ",'subtype':'error_max_turns','errors':['many']"),
     "error stream/failed\nrun_end failed many\n", 0},
    {INIT SAYS_IN("m1", TEXT("no"), ",'error':'unknown'") RESULT(",'is_error':true,'result':'no'"),
     "error stream/failed\nrun_end failed no\n", AW_WANT(AW_EVENT_TEXT)},
    {INIT LIVE("result", ",'subtype':'error_during_execution','terminal_reason':'aborted_tools'"),
     "run_end cancelled\n", 0},
    {INIT "{'type':'error','error':{'message':'no'}}\n", "error stream/failed\nrun_end failed no\n", 0},
    {INIT RESULT(",'stop_reason':'max_tokens'"), "warning stream/cut-short\nrun_end length\n", 0},
    {INIT "{'type':'system','subtype':'init','session_id':'t'}\n" END,
     "error stream/truncated\nrun_end truncated\n" SUCCESS, 0},
    /* A background sub-agent goes on between turns, and across the end of one. */
    {INIT END SAYS_IN("m2", USE("a", "{}"), BY("z")) GIVES(OUTPUT("a", "'ok'"), BY("z")),
     SUCCESS A_DONE("{}") "run_end stop\n", 0},
    {INIT SAYS_IN("m2", USE("a", "{}"), BY("z")) END GIVES(OUTPUT("a", "'ok'"), BY("z")) INIT END,
     A_DONE("{}") SUCCESS SUCCESS, 0},
};

static const stream_case saved_sessions_have_no_end[] = {
    {"{'type':'summary','leafUuid':'u'}\n", "", 0},
    {PROMPT("a") REPLY("m1", USE("a", "{}"), "") "{'parentUuid':'",
     "call_done #0 a f unchecked {}\nrun_end stop\nwarning stream/cut-log\n", 0},
    /* Only a person's prompt starts a run. */
    {PROMPT("a") PROMPT("\\u003ccommand-name>") SAVED("user", ",'isMeta':true,'message':{'content':'b'}")
     PROMPT("[Request interrupted by user]") PROMPT("c") SAVED("system", ",'subtype':'turn_duration'"),
     "text a\nrun_end cancelled\ntext c\nrun_end stop\n", AW_WANT(AW_EVENT_TEXT)},
    /* A prompt that was typed while a tool ran. */
    {PROMPT("a") REPLY("m1", USE("a", "{}"), "") PROMPT("b") BACK("a") REPLY("m2", TEXT("so"), ""),
     A_DONE("{}") "run_end stop\nrun_end stop\n", 0},
    {PROMPT("a") SAVED("assistant", ",'isApiErrorMessage':true,'message':{'content':[" TEXT("no") "]}"),
     "text a\nerror stream/failed\nrun_end failed no\n", AW_WANT(AW_EVENT_TEXT)},
    {PROMPT("a") "{'choices':[]}\n{'choices':[]}\n",
     "run_end stop\nwarning shape/no-type\nerror stream/other-dialect\n", 0},
};

static const stream_case tokens_count_once[] = {
    /* The lines of two requests, mixed. */
    {REPLY("m1", TEXT("a"), USAGE(1)) REPLY("m2", TEXT("b"), USAGE(2)) REPLY("m1", TEXT("c"), USAGE(1))
     REPLY("m1", TEXT("d"), USAGE(8)),
     "usage 10 1 0 9 0\nusage 10 2 0 9 0\nusage 0 7 0 0 0\nrun_end stop\n", WANT_USAGE},
    /* A running total, which starts again. */
    {TOTALS(MODEL("m", 10, 2)) TOTALS(MODEL("m", 15, 3) "," MODEL("n", 4, 1)) TOTALS(MODEL("m", 7, 1)),
     "usage 10 2 0 0 0\n" SUCCESS "usage 5 1 0 0 0\nusage 4 1 0 0 0\n" SUCCESS "usage 7 1 0 0 0\n" SUCCESS, WANT_USAGE},
    {RESULT(USAGE(2)) RESULT(USAGE(3)), "usage 10 2 0 9 0\n" SUCCESS "usage 10 3 0 9 0\n" SUCCESS, WANT_USAGE},
    /* Without a result, the requests' own counts must do. */
    {INIT BEGIN("m1") EVENT("message_delta", USAGE(5)),
     "usage 10 5 0 9 0\nerror stream/truncated\nrun_end truncated\n", WANT_USAGE},
};
/* clang-format on */

STREAM_TEST(lines_hold_whole_blocks)
STREAM_TEST(partial_messages_count_once)
STREAM_TEST(results_end_runs)
STREAM_TEST(saved_sessions_have_no_end)
STREAM_TEST(tokens_count_once)

void add_tests(TCase *tests)
{
    ADD_STREAM_TEST(tests, lines_hold_whole_blocks);
    ADD_STREAM_TEST(tests, partial_messages_count_once);
    ADD_STREAM_TEST(tests, results_end_runs);
    ADD_STREAM_TEST(tests, saved_sessions_have_no_end);
    ADD_STREAM_TEST(tests, tokens_count_once);
}
