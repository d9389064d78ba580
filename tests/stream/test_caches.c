/* Stencils and batches give the events that plain reading gives, and do take the records. */
#include "dialect/dialect.h"
#include "support/random_json.h"
#include "support/stream_trace.h"

enum { CALLS = 3 };

static const char *const layouts[] = {
    "data: {\"type\":\"%s\",\"timestamp\":17%05zu,\"%s\":\"id-%d\",\"delta\":%.*s}\n\n",
    "{\"type\": \"%s\", \"timestamp\": 17600.%zu, \"%s\": \"id-%d\", \"delta\": %.*s}\r\n",
    "event: e\r\ndata: {\"type\":\"%s\",\"pad\":\"%zx\",\"%s\":\"id-%d\",\"delta\":%.*s}\r\n\r\n",
    "event: ag_ui\ndata: {\"type\":\"%s\",\"n\":%zu,\"%s\":\"id-%d\",\"delta\":%.*s}\n\n",
};

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void add_delta(aw_buf *stream, int layout, int item, aw_str text)
{
    aw_json *json = aw_json_new(NULL);
    aw_str string;

    aw_json_string(json, NULL, text);
    aw_json_output(json, &string);
    if (layout == 3)
        aw_buf_printf(test_heap(), stream, "id: %zu\n", stream->len);
    aw_buf_printf(test_heap(), stream, layouts[layout],
                  item < CALLS ? "TOOL_CALL_ARGS" : "TEXT_MESSAGE_CONTENT", stream->len,
                  item < CALLS ? "toolCallId" : "messageId", item, (int)string.len, string.data);
    aw_json_free(json);
}

static aw_str take_delta(uint64_t *seed, aw_str *text)
{
    aw_str delta = {text->data, draw(seed, draw(seed, 8) ? 9 : 40)};

    delta.len = delta.len < text->len ? delta.len : text->len;
    while (delta.len < text->len && (text->data[delta.len] & 0xC0) == 0x80)
        delta.len++;
    *text = aw_str_skip(*text, delta.len);
    return delta;
}

/* Calls and a message, interleaved. The schema fails most calls somewhere in the middle. */
static aw_buf make_stream(uint64_t *seed, int layout)
{
    aw_heap *heap = test_heap();
    aw_buf stream = {0}, texts[CALLS + 1] = {0};
    aw_str left[CALLS + 1];

    aw_buf_printf(heap, &stream, "%s\n",
                  quoted("{'type':'RUN_STARTED','input':{'tools':[{'name':'f','parameters':{'"
                         "maxItems':11,'items'"
                         ":{'maxLength':30,'maxItems':3,'maximum':1000}}}]}}\n"
                         "{'type':'TEXT_MESSAGE_START','messageId':'id-3'}"));
    for (int item = 0; item <= CALLS; item++) {
        for (int i = 0; i < 12; i++) {
            aw_buf_push(heap, &texts[item], i ? ',' : '[');
            append_random_json(seed, &texts[item], 1);
        }
        aw_buf_push(heap, &texts[item], ']');
        left[item] = aw_buf_view(&texts[item]);
        if (item < CALLS)
            aw_buf_printf(
                heap, &stream,
                quoted("{'type':'TOOL_CALL_START','toolCallId':'id-%d','toolCallName':'f'}\n"),
                item);
    }
    for (int open = CALLS + 1, item = 0; open > 0;) {
        item = draw(seed, 3) && left[item].len ? item : (int)draw(seed, CALLS + 1);
        if (!left[item].len)
            continue;
        add_delta(&stream, layout, item, take_delta(seed, &left[item]));
        open -= !left[item].len;
        if (!left[item].len && item < CALLS)
            aw_buf_printf(heap, &stream, quoted("{'type':'TOOL_CALL_END','toolCallId':'id-%d'}\n"),
                          item);
    }
    for (int item = 0; item <= CALLS; item++)
        aw_buf_free(heap, &texts[item]);
    return stream;
}

START_TEST(caches_change_nothing)
{
    uint64_t seed = (uint64_t)_i;
    aw_buf stream = make_stream(&seed, _i % (int)AW_COUNT(layouts));
    aw_reader *reader = aw_reader_new(NULL);
    aw_options *options = aw_options_new(NULL);
    aw_buf trace = {0};

    trace_reader(test_heap(), reader, aw_buf_view(&stream), SIZE_MAX, &trace, false);
    ck_assert_uint_gt(aw_reader_cached_count(reader) * 4, aw_reader_record_count(reader) * 3);
    ck_assert_ptr_nonnull(strstr(aw_buf_cstring(&trace), "call_violation"));
    assert_cuts_do_not_matter(aw_buf_view(&stream), NULL);

    for (int i = 0; i < 6; i++)
        damage_text(&seed, &stream);
    aw_options_set_limit(options, _i % 2 ? AW_LIMIT_ARGUMENTS : AW_LIMIT_RECORD,
                         _i % 2 ? 200 : 130);
    assert_cuts_do_not_matter(aw_buf_view(&stream), options);
    aw_options_free(options);
    aw_reader_free(reader);
    aw_buf_free(test_heap(), &trace);
    aw_buf_free(test_heap(), &stream);
}
END_TEST

static glob_t streams;

/* Returns how many records the caches took. */
static uint64_t trace_cached(aw_str stream, bool caching, aw_buf *trace)
{
    aw_options *options = aw_options_new(NULL);

    aw_options_set_caching(options, caching);
    aw_reader *reader = aw_reader_new(options);
    trace->len = 0;
    trace_reader(test_heap(), reader, stream, SIZE_MAX, trace, true);
    uint64_t count = aw_reader_cached_count(reader);
    aw_reader_free(reader);
    aw_options_free(options);
    return count;
}

/* Sends `record` several times, so that it can become a stencil, and changes one byte of a copy. */
static uint64_t vary_record(aw_str whole, aw_str record)
{
    aw_buf stream = {0}, plain = {0}, cached = {0};
    uint64_t count = 0;

    aw_buf_append(test_heap(), &stream, aw_str_between(whole.data, record.data));
    for (int i = 0; i < 4; i++)
        aw_buf_append(test_heap(), &stream, record);
    size_t start = stream.len;
    aw_buf_append(test_heap(), &stream, record);
    aw_buf_append(test_heap(), &stream, aw_str_between(record.data, aw_str_end(whole)));
    for (char *byte = stream.data + start; byte < stream.data + start + record.len; byte++) {
        if (!aw_is_alphanumeric(*byte))
            continue;
        *byte ^= 1;
        trace_cached(aw_buf_view(&stream), false, &plain);
        count += trace_cached(aw_buf_view(&stream), true, &cached);
        if (!aw_str_equal(aw_buf_view(&cached), aw_buf_view(&plain)))
            assert_text(aw_buf_view(&cached), aw_buf_cstring(&plain));
        *byte ^= 1;
    }
    aw_buf_free(test_heap(), &stream);
    aw_buf_free(test_heap(), &plain);
    aw_buf_free(test_heap(), &cached);
    return count;
}

/* Without the marks by which a seed has the fuzzer repeat a line. */
static aw_buf read_seed(const char *path)
{
    aw_buf file = read_file(path);
    size_t len = 0;

    for (size_t i = 0; i < file.len; i++)
        if (file.data[i] != '`')
            file.data[len++] = file.data[i];
    file.len = len;
    aw_buf_cstring(&file);
    return file;
}

static bool is_of_dialect(aw_str stream, const char *dialect)
{
    aw_reader *reader = reader_of(stream, AW_WANT_DEFAULT);
    const aw_event *event;

    while (aw_reader_next(reader, &event) == AW_OK)
        continue;
    bool is_of = aw_str_is(aw_str_from(aw_reader_dialect(reader)), dialect);
    aw_reader_free(reader);
    return is_of;
}

/* A decoder that reads a value without marking it as used would fail here. */
START_TEST(no_dialect_lets_a_cache_take_a_record_that_differs)
{
    const char *dialect = aw_dialect_name((size_t)_i);
    size_t sample_count = 0;
    uint64_t cached_count = 0;

    for (size_t i = 0; i < streams.gl_pathc; i++) {
        aw_buf file = read_seed(streams.gl_pathv[i]);
        aw_str whole = aw_buf_view(&file);
        bool is_sample = is_of_dialect(whole, dialect);
        sample_count += is_sample;
        for (const char *line = whole.data, *end; is_sample && *line; line = end) {
            end = strchrnul(line, '\n');
            end += strspn(end, "\r\n");
            cached_count += vary_record(whole, aw_str_between(line, end));
        }
        aw_buf_free(test_heap(), &file);
    }
    ck_assert_msg(sample_count, "fuzz/seeds/dialects has no stream of %s", dialect);
    bool has_deltas = aw_dialect_named(dialect)->mutation.payloads;
    ck_assert(cached_count || !has_deltas);
}
END_TEST

void add_tests(TCase *tests)
{
    int dialect_count = 0;

    while (aw_dialect_at((size_t)dialect_count))
        dialect_count++;
    streams = own_streams();
    tcase_add_loop_test(tests, no_dialect_lets_a_cache_take_a_record_that_differs, 0,
                        dialect_count);
    tcase_add_loop_test(tests, caches_change_nothing, 0, 24);
}
