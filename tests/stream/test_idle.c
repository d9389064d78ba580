/* What a reader costs while it waits, and once its buffers have grown. */
#include "support/made_stream.h"

#include <fcntl.h>
#include <unistd.h>

enum { READERS = 10000, IDLE_BYTES = 16000 };

#define OPEN_CALL AG_START("o", "submit_result") AG_ARGS("o", "{\\'priority\\':1,\\'summary\\':\\'")
#define TALK AG_ARGS("o", "some") AG_ARGS("o", " more") AG_ARGS("o", " words")
#define END_CALL AG_ARGS("o", "\\',\\'category\\':\\'bug\\'}") AG_END("o")

static const struct {
    const char *before; /* A pattern that ends where the reader waits. */
    size_t count;
    const char *after; /* What must then give one usable call. */
} waits[] = {
    {AG_RUN OPEN_CALL TALK, 1, END_CALL},
    {AG_RUN OPEN_CALL END_CALL AG_RESULT("o", "ok"), 1, OPEN_CALL END_CALL},
    {AG_RUN "{'type':'RAW','event':[<{'k#':'text'},>1]}\n", 20000, OPEN_CALL END_CALL},
    {AG_RUN "data: {'type':'RAW',\n<data:\n>data: 'event':1}\n\n", 20000, OPEN_CALL END_CALL},
    {AG_RUN AG_CALL("c", "f", "[<#,>1]") AG_RESULT("c", "<text>"), 50000, OPEN_CALL END_CALL},
    {AG_RUN AG_CALL("c", "f", "{<\\'k#\\':1,>\\'z\\':1}") AG_RESULT("c", "") OPEN_CALL, 5000,
     END_CALL},
    {AG_RUN AG_START("c", "f") "<" AG_ARGS("c", "        ") ">" AG_END("c") AG_RESULT("c", "")
         OPEN_CALL TALK,
     20000, END_CALL},
    {AG_RUN
     "{'type':'TOOL_CALL_RESULT','toolCallId':'c','content':[{'type':'text','text':'<ab>'}]}\n",
     50000, OPEN_CALL END_CALL},
    {NIMINAL_RUN NIMINAL_CALL("c", "bash", "{}") NIMINAL_OUTPUT("c", "<line\\n>")
         NIMINAL_OUTPUT("c", "<line\\n>more") NIMINAL_RESULT("c", "<line\\n>more."),
     20000, NIMINAL_CALL("d", "bash", "{}")},
    {NIMINAL_RUN "<" NIMINAL_CALL("c#", "f", "{}") "><" NIMINAL_RESULT("c#", "") ">", 2000,
     NIMINAL_CALL("d", "bash", "{}")},
};

static aw_tools *tools;
static aw_options *options;
static faulty_memory memory;
static aw_buf stream;

static void set_up(void)
{
    tools = aw_tools_new(NULL);
    ck_assert(!aw_tools_load(tools, source_path("docs/examples/tools.json"), NULL, NULL));
    options = counted_options(&memory, tools);
}

static void tear_down(void)
{
    aw_buf_free(test_heap(), &stream);
    aw_options_free(options);
    aw_tools_free(tools);
    ck_assert_uint_eq(memory.live_blocks, 0);
}

/* It lasts until the next. */
static aw_str made(const char *pattern, size_t count)
{
    stream.len = 0;
    append_pattern(&stream, pattern, count);
    return aw_buf_view(&stream);
}

static size_t pass_by_lines(aw_reader *reader, aw_str text)
{
    size_t usable = 0;

    while (text.len) {
        const char *end = memchr(text.data, '\n', text.len);
        aw_str line = aw_str_between(text.data, end + 1);
        usable += pass_through(reader, line, SIZE_MAX);
        text = aw_str_skip(text, line.len);
    }
    return usable;
}

START_TEST(ten_thousand_readers_wait_in_little_memory)
{
    static aw_reader *readers[READERS];
    aw_str text = made(waits[_i].before, 1);
    size_t usable = 0;

    for (size_t i = 0; i < READERS; i++)
        pass_by_lines(readers[i] = aw_reader_new(options), text);
    ck_assert_uint_lt(memory.live_bytes / READERS, IDLE_BYTES);
    text = made(waits[_i].after, 1);
    for (size_t i = 0; i < READERS; i++) {
        usable += pass_by_lines(readers[i], text);
        aw_reader_free(readers[i]);
    }
    ck_assert_uint_eq(usable, READERS);
}
END_TEST

START_TEST(what_has_passed_is_given_back)
{
    static const size_t steps[] = {0, 1000, SIZE_MAX};
    aw_str text = made(waits[_i].before, waits[_i].count);
    aw_buf after = {0};

    append_pattern(&after, waits[_i].after, 1);
    for (size_t i = 0; i < AW_COUNT(steps); i++) {
        aw_reader *reader = aw_reader_new(options);
        if (steps[i])
            pass_through(reader, text, steps[i]);
        else
            pass_by_lines(reader, text);
        ck_assert_msg(memory.live_bytes < IDLE_BYTES, "%zu bytes at step %zu", memory.live_bytes,
                      steps[i]);
        ck_assert_uint_eq(pass_by_lines(reader, aw_buf_view(&after)), 1);
        aw_reader_free(reader);
    }
    aw_buf_free(test_heap(), &after);
}
END_TEST

START_TEST(a_reader_of_a_socket_waits_in_little_memory)
{
    aw_str text = made(AG_RUN "{'type':'RAW','event':'<text>'}\n" OPEN_CALL, 100000);
    aw_reader *reader = aw_reader_new(options);
    const aw_event *event;
    int ends[2];

    ck_assert(!pipe2(ends, O_NONBLOCK));
    while (text.len) {
        text = aw_str_skip(text, (size_t)write(ends[1], text.data, text.len));
        while (aw_reader_read(reader, ends[0], &event) == AW_OK)
            continue;
    }
    ck_assert_uint_lt(memory.live_bytes, IDLE_BYTES);
    ck_assert_uint_eq(pass_by_lines(reader, made(END_CALL, 1)), 1);
    close(ends[0]);
    close(ends[1]);
    aw_reader_free(reader);
}
END_TEST

static const char *const steady[][2] = {
    {AG_RUN, "<{'type':'TEXT_MESSAGE_CHUNK','messageId':'m','timestamp':#,'delta':'a\\n'}\n>"},
    {AG_RUN,
     "<{'type':'STEP_STARTED','stepName':'s#'}\n{'type':'STEP_FINISHED','stepName':'s#'}\n>"},
    {AG_RUN, "<" OPEN_CALL TALK END_CALL AG_RESULT("o", "ok") ">"},
    {NIMINAL_RUN,
     "<" NIMINAL_CALL("c#", "submit_result", "{'category':'bug','priority':1,'summary':'#'}")
         NIMINAL_OUTPUT("c#", "line") NIMINAL_RESULT("c#", "line.") ">"},
    {"", "<data: {'id':'r#','choices':[{'index':0,'delta':{'tool_calls':[{'index':0,'id':'c#',"
         "'function':{'name':'f','arguments':'{}'}}]},'finish_reason':'stop'}]}\n\n"
         "data: [DONE]\n\n>"},
};

START_TEST(grown_buffers_need_no_more_allocation)
{
    aw_reader *reader = aw_reader_new(options);

    pass_by_lines(reader, made(steady[_i][0], 1));
    aw_str text = made(steady[_i][1], 200);
    pass_by_lines(reader, text);
    pass_by_lines(reader, text);
    size_t requests = memory.requests;
    uint64_t records = aw_reader_record_count(reader);
    pass_by_lines(reader, text);
    ck_assert_uint_eq(memory.requests, requests);
    ck_assert_uint_ge(aw_reader_record_count(reader), records + 200);
    aw_reader_free(reader);
}
END_TEST

START_TEST(a_growing_call_allocates_ever_more_rarely)
{
    aw_reader *reader = aw_reader_new(options);

    pass_by_lines(reader, made(AG_RUN AG_START("c", "f") AG_ARGS("c", "["), 1));
    pass_by_lines(reader, made("<" AG_ARGS("c", "#,") ">", 100000));
    ck_assert_uint_lt(memory.requests, 500);
    aw_reader_free(reader);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, ten_thousand_readers_wait_in_little_memory, 0, 2);
    ADD_TABLE_TEST(tests, what_has_passed_is_given_back, waits);
    tcase_add_test(tests, a_reader_of_a_socket_waits_in_little_memory);
    ADD_TABLE_TEST(tests, grown_buffers_need_no_more_allocation, steady);
    tcase_add_test(tests, a_growing_call_allocates_ever_more_rarely);
}
