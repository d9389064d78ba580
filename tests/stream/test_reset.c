/* A reader that was reset gives what a new one gives, whatever it read before. */
#include "support/stream_trace.h"

#include <stdio.h>

static glob_t streams;

static aw_options *options_for(int variety)
{
    aw_options *options = aw_options_new(NULL);

    aw_options_set_linting(options, variety == 1);
    if (variety == 2)
        aw_options_set_events(options, AW_WANT_ALL);
    return options;
}

/* Leaves the reader in the middle of everything: with events that wait, and bytes that do. */
static void read_part(aw_reader *reader, aw_str stream, uint64_t *dice)
{
    const aw_event *event;

    aw_reader_feed(reader, stream.data, draw(dice, 2) ? stream.len : draw(dice, stream.len + 1));
    if (draw(dice, 2))
        aw_reader_finish(reader);
    for (size_t left = draw(dice, 2) ? SIZE_MAX : draw(dice, 30); left; left--)
        if (aw_reader_next(reader, &event) != AW_OK)
            break;
}

/* Resets the reader, and compares it with a new one. */
static void assert_as_new(aw_reader *reused, const aw_options *options, aw_str stream, size_t step)
{
    aw_reader *fresh = aw_reader_new(options);
    aw_buf expected = {0}, actual = {0};

    aw_reader_reset(reused);
    trace_whole_state(test_heap(), fresh, stream, SIZE_MAX, &expected);
    trace_whole_state(test_heap(), reused, stream, step, &actual);
    ck_assert_msg(aw_str_equal(aw_buf_view(&actual), aw_buf_view(&expected)),
                  "%.1500s\nis not\n%.1500s", aw_buf_cstring(&actual), aw_buf_cstring(&expected));
    aw_buf_free(test_heap(), &expected);
    aw_buf_free(test_heap(), &actual);
    aw_reader_free(fresh);
}

START_TEST(nothing_of_one_stream_shows_in_the_next)
{
    static const size_t steps[] = {SIZE_MAX, BY_RECORD, 61};
    aw_options *options = options_for(_i);
    aw_reader *reader = aw_reader_new(options);
    uint64_t dice = (uint64_t)_i;

    for (size_t i = 0; i < streams.gl_pathc; i++) {
        aw_buf next = read_file(streams.gl_pathv[i]);
        aw_buf other = read_file(streams.gl_pathv[draw(&dice, streams.gl_pathc)]);
        for (int turn = 0; turn < 2; turn++) {
            aw_reader_reset(reader);
            read_part(reader, aw_buf_view(turn ? &other : &next), &dice);
            assert_as_new(reader, options, aw_buf_view(&next), steps[draw(&dice, AW_COUNT(steps))]);
        }
        aw_buf_free(test_heap(), &next);
        aw_buf_free(test_heap(), &other);
    }
    aw_reader_free(reader);
    aw_options_free(options);
}
END_TEST

/* A response that offers the tool f with this schema, and calls it with {"a":1}. */
static aw_str response_with(const char *schema)
{
    static char text[400];

    snprintf(text, sizeof text,
             "{'object':'response','id':'r','status':'completed','tools':[{'type':'function',"
             "'name':'f','parameters':%s}],'output':[{'type':'function_call','call_id':'c',"
             "'name':'f','arguments':'{\\'a\\':1}'}]}\n",
             schema);
    return json_text(text);
}

START_TEST(a_kept_schema_serves_only_its_own_text)
{
    static const char *const schemas[] = {"{'required':['a']}", "{'required':['b']}", "{'type':7}",
                                          "null"};
    aw_reader *reader = aw_reader_new(NULL);

    for (size_t i = 0; i < 3 * AW_COUNT(schemas); i++)
        assert_as_new(reader, NULL, response_with(schemas[i % AW_COUNT(schemas)]), SIZE_MAX);
    for (int i = 0; i < 300; i++) { /* More than are kept. */
        char schema[40];
        snprintf(schema, sizeof schema, "{'minProperties':%d}", i % 150);
        assert_as_new(reader, NULL, response_with(schema), SIZE_MAX);
    }
    aw_reader_free(reader);
}
END_TEST

START_TEST(what_the_caller_set_is_forgotten)
{
    aw_reader *reader = aw_reader_new(NULL);

    aw_reader_skip_events(reader, AW_WANT_ALL);
    aw_reader_set_time(reader, 5);
    aw_reader_set_request(
        reader,
        json_text(
            "{'model':'m','input':'','tools':[{'type':'function','name':'g','parameters':{}}]}"));
    ck_assert(aw_reader_expect(reader, "f", NULL) == AW_OK);
    assert_as_new(reader, NULL, response_with("null"), SIZE_MAX);
    aw_reader_free(reader);
}
END_TEST

START_TEST(a_reader_recovers_from_any_lack_of_memory)
{
    aw_str stream = response_with("{'required':['b']}");

    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        aw_options *options = aw_options_new(&allocator);
        if (options) {
            aw_options_set_dialect(options, "openai-responses");
            aw_reader *reader = aw_reader_new(options);
            for (int turn = 0; reader && turn < 3 && !has_refused(&memory); turn++) {
                aw_reader_reset(reader);
                aw_reader_feed(reader, stream.data, stream.len);
                for (const aw_event *event; aw_reader_next(reader, &event) == AW_OK;)
                    continue;
            }
            if (reader && has_refused(&memory))
                assert_as_new(reader, options, stream, SIZE_MAX);
            aw_reader_free(reader);
        }
        aw_options_free(options);
    }
}
END_TEST

START_TEST(a_large_stream_leaves_no_large_buffers)
{
    faulty_memory memory = {0};
    aw_allocator allocator = faulty_allocator(&memory);
    aw_options *options = aw_options_new(&allocator);
    aw_reader *reader = aw_reader_new(options);
    aw_buf stream = {0};
    const aw_event *event;

    repeat(&stream, "{\"a\":[", 1);
    repeat(&stream, "1,", 2000000);
    aw_reader_feed(reader, stream.data, stream.len);
    ck_assert(aw_reader_next(reader, &event) == AW_MORE);
    aw_reader_reset(reader);
    ck_assert_uint_lt(memory.live_bytes, 16 * 1024);
    aw_buf_free(test_heap(), &stream);
    aw_reader_free(reader);
    aw_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    streams = own_streams();
    add_public_streams(&streams);
    tcase_add_loop_test(tests, nothing_of_one_stream_shows_in_the_next, 0, 3);
    tcase_add_test(tests, a_kept_schema_serves_only_its_own_text);
    tcase_add_test(tests, what_the_caller_set_is_forgotten);
    tcase_add_test(tests, a_reader_recovers_from_any_lack_of_memory);
    tcase_add_test(tests, a_large_stream_leaves_no_large_buffers);
}
