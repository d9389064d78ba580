#include "support/stream_trace.h"

#define A "{'type':'RUN_STARTED','threadId':'t','runId':'r'}"
#define B "{'type':'TOOL_CALL_START','toolCallId':'a','toolCallName':'f'}"
#define C "{'type':'TOOL_CALL_ARGS','toolCallId':'a','delta':'[1]'}"
#define D "{'type':'TOOL_CALL_END','toolCallId':'a'}"
#define E "{'type':'RUN_FINISHED','threadId':'t','runId':'r'}"
#define EACH(before, after) \
    before A after before B after before C after before D after before E after
#define BETWEEN(text) A text B text C text D text E
#define CLEAN "call_done #0 a f unchecked [1]\nrun_end stop\n"
#define SPOILT "error call/malformed\ncall_done #0 a f malformed [1]\nrun_end stop\n"
#define REST "; the rest of the line is lost with it\n"
#define HEADERS "HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\ncontent-type: text/event-stream\r\n\r\n"
#define BOM "\xEF\xBB\xBF"

static const struct {
    const char *stream;
    const char *trace;
} examples[] = {
    {EACH("data: ", "\n\n"), CLEAN},
    {EACH("data:", "\r\n\r\n"), CLEAN},
    {EACH("data: ", "\r\r"), CLEAN},
    {EACH(": ping\n\nevent: message\nretry: 5\n: note\ndata: ", "\nid: x\n\n\n"), CLEAN},
    {BOM "data: " BETWEEN("\n\ndata: "), CLEAN},
    {EACH("data:\ndata: ", "\ndata: \n\n"), CLEAN},
    {"data: {'type':\ndata: 'RUN_STARTED'}\n\n" B C D E, CLEAN},
    {EACH("data: ", "\n"), "warning frame/missing-blank-line\n" CLEAN},
    {EACH("event: e\ndata: ", "\n"), "warning frame/missing-blank-line\n" CLEAN},
    {EACH("data: ", "\n\n") "data: [DONE]\n\n", CLEAN "warning frame/stray-data\n"},
    {EACH("", "\n"), CLEAN},
    {EACH(BOM "  ", " \r\n\r\n"), CLEAN},
    {EACH("\x1E", "\r"), CLEAN},
    {BETWEEN(""), CLEAN},
    {"[" BETWEEN(",") "]", CLEAN},
    {"[\n  " BETWEEN(",\n  ") "\n]\n", CLEAN},
    {"{\n  'type': 'RUN_STARTED',\n  'x': [\n{}\n]\n}\n" B C D E, CLEAN},
    {HEADERS EACH("data: ", "\n\n"), CLEAN},
    {EACH("[INFO] done {'status':200}\n{main} up\nerror: retrying\n", "\n"),
     "warning frame/noise\n" CLEAN},
    {EACH("data: ", "\nlog line\n\n"), "warning frame/noise\n" CLEAN},
    {"[{'level':'info'}," BETWEEN(",") "]", "warning shape/no-type\n" CLEAN},
    {EACH("{'level':'info','message':'up'}\n", "\n"), "warning shape/no-type\n" CLEAN},

    /* A damaged record takes no other with it. */
    {A "\n" B "\n{'type':'X','a':\n" C "\n" D "\n" E, "error json/syntax\n" SPOILT},
    {A "\n" B "\n{'a':[\n{'a':[\n" C "\n" D "\n" E,
     "error json/syntax\nerror json/syntax\n" SPOILT},
    {A "\n" B "\n{\n  'a': nul,\n  'b': [\n    {'type': 'RUN_ERROR'}\n  ]\n}\n" C D E,
     "error json/syntax\n" SPOILT},
    {A "\n" B "\nId':'a','delta':'2'}\n" C D E, "error frame/damaged\n" SPOILT},
    {A "\n" B "\n12:00 INFO " C "\n" C D E, "error frame/damaged\n" SPOILT},
    {A B "\ndata: {'type':'TOOL\n\n" C D E, "error json/syntax\n" SPOILT},

    /* On one line it takes the rest, where an object may be a record or only part of one. */
    {"[" A "," B "," C "," D ",{'a':[x,{'type':'RUN_ERROR'}]}," E "]",
     "error json/syntax\ncall_done #0 a f unchecked [1]\nerror stream/truncated\nrun_end "
     "truncated\n"},

    /* No finished call is lost to a damaged tail. */
    {A B C D "{'type':'RUN_FIN",
     "call_done #0 a f unchecked [1]\nerror stream/truncated\nrun_end truncated\n"},
    {EACH("data: ", "\n\n") "data: {'ty", CLEAN "error stream/cut-tail\n"},
    {"[" BETWEEN(","), CLEAN "error stream/cut-tail\n"},

    {"", "error stream/empty\n"},
    {"hello\n", "warning frame/noise\nerror stream/unrecognised\n"},
    {"\x1F\x8B\x08", "error stream/encoding\n"},
    {"\xFF\xFE{", "error stream/encoding\n"},
    {"{'detail':'Not authenticated'}", "warning shape/no-type\nerror stream/http-error\n"},
    {"HTTP/1.1 502 Bad Gateway\r\nServer: x\r\n\r\n<html>", "error stream/http-error\n"},
};

START_TEST(input_is_read_as_people_have_it)
{
    assert_trace(quoted(examples[_i].stream), NULL, WANT_VERDICTS, examples[_i].trace);
}
END_TEST

static const struct {
    const char *stream;
    const char *diagnostic;
} places[] = {
    {A "\r\n\r\n{'type' 1}\n",
     "3:9(61) +0 error json/syntax a record is not JSON: expected ':'" REST},
    {"[" A ",{'a':NaN}," E "]",
     "1:57(56) +0 error json/syntax a record is not JSON: expected a value" REST},
    {"[" A ",{a:1},{'b':2}]",
     "error frame/damaged this looks like a damaged record: {a:1},{\"b\":2}]" REST},
    {"[" A ",x,{'b':2}]",
     "error frame/damaged this looks like a damaged record: x,{\"b\":2}]" REST},
    {"data: {'type' 1}\n\n", "expected ':'\n"},
    {A "\n{\n 'a': 1,\n 'b': x}\n", "4:7(67) +0 error json/syntax"},
    {A "\nevent: e\ndata: {'a':\ndata:  ]}\n\n", "4:8(78) +0 error json/syntax"},
    {A "\n{'type':'TOOL_CALL_END','tool_call_id':'a'}",
     "2:25(74) +0 error shape/unreadable-field \"tool_call_id\" is no field of this record; did "
     "you mean \"toolCallId\"?\n"},
    {"\x1B[31mred\n", "skipped: ?[31mred\n"},
};

static const char *const marked_streams[] = {
    BOM "{'a'}\n " B "\n" A "\n",
    BOM "," B "\n" A "\n",
};

START_TEST(a_byte_order_mark_does_not_indent_a_damaged_record)
{
    const char *stream = marked_streams[_i];
    aw_buf marked = {0}, clean = {0};

    trace_meaning(test_heap(), json_text(stream), &marked);
    trace_meaning(test_heap(), json_text(stream + strlen(BOM)), &clean);
    assert_text(aw_buf_view(&marked), aw_buf_cstring(&clean));
    aw_buf_free(test_heap(), &marked);
    aw_buf_free(test_heap(), &clean);
}
END_TEST

START_TEST(a_diagnostic_says_where_and_what)
{
    aw_reader *reader = aw_reader_new(NULL);
    aw_buf trace = {0};

    trace_reader(test_heap(), reader, json_text(places[_i].stream), 7, &trace, true);
    ck_assert_msg(strstr(aw_buf_cstring(&trace), places[_i].diagnostic), "%s", trace.data);
    aw_reader_free(reader);
    aw_buf_free(test_heap(), &trace);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_byte_order_mark_does_not_indent_a_damaged_record, marked_streams);
    ADD_TABLE_TEST(tests, input_is_read_as_people_have_it, examples);
    ADD_TABLE_TEST(tests, a_diagnostic_says_where_and_what, places);
}
