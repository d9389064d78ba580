#include "support/stream_trace.h"

#define START                                             \
    "{'type':'RUN_STARTED','threadId':'t','runId':'r'}\n" \
    "{'type':'TOOL_CALL_START','toolCallId':'c','toolCallName':'f'}\n"
#define ARGS(delta) "{'type':'TOOL_CALL_ARGS','toolCallId':'c','delta':'" delta "'}\n"
#define END "{'type':'TOOL_CALL_END','toolCallId':'c'}\n"

static const struct {
    const char *stream;
    const char *trace;
} cases[] = {
    /* Pointers escape their keys, and count items at each level. */
    {START ARGS("{\\'a/~\\':[[],null,{\\'\\':true}]}") END, "field_start #0 \n"
                                                            "field_start #0 /a~1~0 a/~\n"
                                                            "field_start #0 /a~1~0/0\n"
                                                            "field_end #0 /a~1~0/0\n"
                                                            "field_start #0 /a~1~0/1\n"
                                                            "field_end #0 /a~1~0/1 null\n"
                                                            "field_start #0 /a~1~0/2\n"
                                                            "field_start #0 /a~1~0/2/ \n"
                                                            "field_end #0 /a~1~0/2/ true\n"
                                                            "field_end #0 /a~1~0/2\n"
                                                            "field_end #0 /a~1~0\n"
                                                            "field_end #0 \n"},
    /* A string grows by whole characters, wherever its escapes are cut. */
    {START ARGS("[\\'a\\\\ud8") ARGS("3d") ARGS("\\\\ude00b") ARGS("\\',\\'\\']") END,
     "field_start #0 \n"
     "field_start #0 /0\n"
     "field_text #0 /0 a\n"
     "field_text #0 /0 \U0001F600b\n"
     "field_end #0 /0 a\U0001F600b\n"
     "field_start #0 /1\n"
     "field_end #0 /1 \n"
     "field_end #0 \n"},
    /* A number is final only once nothing can follow, and keeps its text. */
    {START ARGS("1") ARGS("2.50") END, "field_start #0 \nfield_end #0  12.50\n"},
    /* What is cut off never ends. */
    {START ARGS("{\\'k") ARGS("ey\\':12"), "field_start #0 \nfield_start #0 /key key\n"},
    {START ARGS("12"), "field_start #0 \n"},
    {START ARGS("[1,x,2]") END, "field_start #0 \nfield_start #0 /0\nfield_end #0 /0 1\n"},
    /* Parallel calls keep their own places. */
    {START ARGS("[1,") "{'type':'TOOL_CALL_CHUNK','toolCallId':'d','toolCallName':'f','delta':'["
                       "'}\n" ARGS("2]") END,
     "field_start #0 \nfield_start #0 /0\nfield_end #0 /0 1\nfield_start #1 \n"
     "field_start #0 /1\nfield_end #0 /1 2\nfield_end #0 \n"},
    /* A call whose name comes late gives its fields then, from the start. */
    {"data: {'choices':[{'delta':{'tool_calls':[{'index':0,'id':'c','function':{'arguments':'[1,'}"
     "}]}}]}\n\ndata: {'choices':[{'delta':{'tool_calls':[{'index':0,'function':{'name':'f',"
     "'arguments':'2]'}}]},'finish_reason':'tool_calls'}]}\n\n",
     "field_start #0 \nfield_start #0 /0\nfield_end #0 /0 1\n"
     "field_start #0 /1\nfield_end #0 /1 2\nfield_end #0 \n"},
};

START_TEST(fields_are_told)
{
    assert_trace(quoted(cases[_i].stream), NULL, AW_WANT_FIELDS, quoted(cases[_i].trace));
}
END_TEST

START_TEST(discarded_string_comes_whole_in_pieces_and_not_at_its_end)
{
    enum { PIECES = 20000 };
    aw_options *options = aw_options_new(NULL);
    const aw_event *event;
    uint64_t len = 0;
    int ends = 0;

    aw_options_set_events(options, AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL));
    aw_options_set_limit(options, AW_LIMIT_ARGUMENTS, 1000);
    aw_reader *reader = aw_reader_new(options);
    for (int i = 0; i <= PIECES + 1; i++) {
        const char *part = quoted(!i            ? START ARGS("\\'")
                                  : i <= PIECES ? ARGS("abcde")
                                                : ARGS("\\'") END);
        aw_reader_feed(reader, part, strlen(part));
        while (aw_reader_next(reader, &event) == AW_OK) {
            if (event->kind == AW_EVENT_FIELD_START) {
                aw_reader_discard_arguments(reader, event->call);
            } else if (event->kind == AW_EVENT_FIELD_TEXT) {
                ck_assert_uint_eq(event->keep, len);
                len += event->text.len;
            } else {
                ck_assert_ptr_null(event->text.data);
                ck_assert(event->kind != AW_EVENT_CALL ||
                          aw_call_get_status(event->call) == AW_CALL_UNCHECKED);
                ends++;
            }
        }
    }
    ck_assert_uint_eq(len, 5 * PIECES);
    ck_assert_int_eq(ends, 2);
    aw_reader_free(reader);
    aw_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, fields_are_told, cases);
    tcase_add_test(tests, discarded_string_comes_whole_in_pieces_and_not_at_its_end);
}
