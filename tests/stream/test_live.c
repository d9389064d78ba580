/* Deltas that come one at a time: no news is late, and no byte of a record goes unchecked. */
#include "support/random_json.h"
#include "support/stream_trace.h"

static const char tools[] =
    "[{'name':'f','parameters':{'required':['id'],'additionalProperties':false,'properties':{"
    "'id':{'type':'integer','maximum':500},'free':{'type':'string'},'short':{'maxLength':24},"
    "'some':{'minLength':1},'long':{'minLength':9},'kind':{'enum':['alpha','beta']},"
    "'code':{'pattern':'^[a-z }]*$'},'flag':{'type':['boolean','null']},"
    "'tags':{'items':{'type':'string'},'maxItems':2},"
    "'inner':{'maxProperties':2,'required':['b'],'properties':{'a':{'type':'string'}}}}}}]";

/* Each has a spelling that passes, and one that does not. */
static const char *const members[][2] = {
    {"'id': 12", "'id': 1234"},
    {"'free': 'a } b \\' c \xC3\xA9 }} and so on'", "'free': 12"},
    {"'short':'twenty-four characters \\n'", "'short':'twenty-five characters \\n, and more'"},
    {"'some': 'x'", "'some': ''"},
    {"'long': 'nine long'", "'long': '\\u00e9ight lo'"},
    {"'kind' : 'beta'", "'kind' : 'bet'"},
    {"'code': 'lower } case'", "'code': 'Upper } case'"},
    {"'flag': false", "'flags': false"},
    {"'tags': ['a', 'b']", "'tags': ['a', 'b', 'c']"},
    {"'inner': {'b': [], 'a': 'last'}", "'inner': {'a': 'alone'}"},
};

static const char opening[] = "{'type':'RUN_STARTED'}\n"
                              "{'type':'TOOL_CALL_START','toolCallId':'a','toolCallName':'f'}\n"
                              "{'type':'TOOL_CALL_START','toolCallId':'b','toolCallName':'f'}\n";

static const char *const layouts[] = {
    "data: {'type':'TOOL_CALL_ARGS','timestamp':17%05zu,'toolCallId':'%c','delta':%.*s}\n\n",
    "{'type': 'TOOL_CALL_ARGS', 'timestamp': 17.%zu, 'toolCallId': '%c', 'delta': %.*s}\n",
    "data: "
    "{'type':'TOOL_CALL_ARGS','timestamp':1760000000000.%zu,'toolCallId':'%c','delta':%.*s,'z':1}"
    "\n\n",
    "{'_': 0, "
    "'delta':%4$.*3$s,'timestamp':17%1$05zu,'toolCallId':'%2$c','type':'TOOL_CALL_ARGS'}\n",
    "id: %zu\r\ndata: {'type':'TOOL_CALL_ARGS','toolCallId':'%c','delta':%.*s}\r\n\r\n",
};

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* The members in a random order, of which the one at `faulty` does not pass. */
static aw_buf make_arguments(uint64_t *seed, size_t faulty)
{
    size_t first = draw(seed, AW_COUNT(members));
    aw_buf text = {0};

    for (size_t i = 0; i < AW_COUNT(members); i++) {
        size_t member = (first + 3 * i) % AW_COUNT(members);
        aw_buf_printf(test_heap(), &text, "%s%s", i ? ", " : "{",
                      quoted(members[member][member == faulty]));
    }
    aw_buf_push(test_heap(), &text, '}');
    return text;
}

static void add_delta(aw_buf *stream, const char *layout, char id, aw_str text)
{
    aw_json *json = aw_json_new(NULL);
    aw_str string;

    aw_json_string(json, NULL, text);
    aw_json_output(json, &string);
    aw_buf_printf(test_heap(), stream, quoted(layout), stream->len, id, (int)string.len,
                  string.data);
    aw_json_free(json);
}

/* Two calls, interleaved. */
static aw_buf make_stream(uint64_t *seed, aw_str texts[2])
{
    const char *layout = layouts[draw(seed, AW_COUNT(layouts))];
    size_t longest = 1 + draw(seed, 14);
    aw_buf stream = {0};

    repeat(&stream, quoted(opening), 1);
    while (texts[0].len || texts[1].len) {
        size_t call = draw(seed, 2);
        aw_str delta = {texts[call].data, aw_least(1 + draw(seed, longest), texts[call].len)};
        delta.len += delta.len < texts[call].len && aw_utf8_continues(delta.data[delta.len]);
        texts[call] = aw_str_skip(texts[call], delta.len);
        add_delta(&stream, layout, (char)('a' + call), delta);
    }
    return stream;
}

static aw_buf trace_of(aw_str stream, const aw_options *options, size_t step)
{
    aw_reader *reader = aw_reader_new(options);
    aw_buf trace = {0};

    trace_reader(test_heap(), reader, stream, step, &trace, true);
    aw_reader_free(reader);
    return trace;
}

/* Without the caches every delta is read at once. Returns whether the events hold `news`. */
static bool assert_as_uncached(aw_buf stream, aw_options *options, const char *news)
{
    static const size_t steps[] = {BY_RECORD, 200, SIZE_MAX};

    aw_options_set_caching(options, false);
    aw_buf expected = trace_of(aw_buf_view(&stream), options, SIZE_MAX);
    aw_options_set_caching(options, true);
    for (size_t i = 0; i < AW_COUNT(steps); i++) {
        aw_buf trace = trace_of(aw_buf_view(&stream), options, steps[i]);
        assert_text(aw_buf_view(&trace), aw_buf_cstring(&expected));
        aw_buf_free(test_heap(), &trace);
    }
    bool has_news = aw_str_contains(aw_buf_view(&expected), aw_str_from(news));
    aw_buf_free(test_heap(), &expected);
    return has_news;
}

static bool assert_nothing_is_late(uint64_t *seed, aw_buf texts[2], aw_options *options,
                                   const char *news)
{
    aw_buf stream = make_stream(seed, (aw_str[]){aw_buf_view(texts), aw_buf_view(texts + 1)});
    bool has_news = assert_as_uncached(stream, options, news);

    aw_buf_free(test_heap(), &stream);
    aw_buf_free(test_heap(), &texts[0]);
    aw_buf_free(test_heap(), &texts[1]);
    return has_news;
}

START_TEST(a_violation_comes_with_its_delta)
{
    aw_options *options = aw_options_new(NULL);
    aw_tools *catalogue = aw_tools_new(NULL);
    uint64_t seed = (uint64_t)_i;

    ck_assert_int_eq(aw_tools_add(catalogue, json_text(tools), NULL, NULL), AW_OK);
    aw_options_set_tools(options, catalogue);
    for (int round = 0; round < 150; round++) {
        aw_buf texts[] = {make_arguments(&seed, (size_t)_i), make_arguments(&seed, SIZE_MAX)};
        bool damaged = round % 3 == 0;
        aw_options_set_events(options,
                              AW_WANT_DEFAULT | (round % 4 ? 0 : AW_WANT(AW_EVENT_CALL_DELTA)));
        if (damaged)
            damage_text(&seed, &texts[1]);
        bool told = assert_nothing_is_late(&seed, texts, options, "call_violation");
        ck_assert(damaged || told == (_i < (int)AW_COUNT(members)));
    }
    aw_options_free(options);
    aw_tools_free(catalogue);
}
END_TEST

START_TEST(too_deep_a_nesting_is_told_with_its_delta)
{
    aw_options *options = aw_options_new(NULL);
    uint64_t seed = 1;

    for (size_t limit = 2; limit < 80; limit++) {
        aw_buf texts[2] = {0};
        repeat(&texts[0], "[", 100);
        repeat(&texts[1], quoted("{'a':"), 100);
        aw_options_set_limit(options, AW_LIMIT_DEPTH, limit);
        ck_assert(assert_nothing_is_late(&seed, texts, options, "limit/arguments-depth"));
    }
    aw_options_free(options);
}
END_TEST

START_TEST(a_change_to_any_byte_of_a_record_is_noticed)
{
    aw_options *options = aw_options_new(NULL);
    aw_buf stream = {0};
    size_t last = 0;

    repeat(&stream, quoted(opening), 1);
    for (int i = 0; i < 6; i++) {
        last = stream.len;
        add_delta(&stream, layouts[_i], 'a', i ? AW_STR("12, ") : AW_STR("["));
    }
    size_t end = stream.len;
    add_delta(&stream, layouts[_i], 'a', AW_STR("3]"));
    repeat(&stream, quoted("{'type':'TOOL_CALL_END','toolCallId':'a'}\n"), 1);
    ck_assert(assert_as_uncached(stream, options, "[12, 12, 12, 12, 12, 3]"));
    for (size_t at = last; at < end; at++) {
        char sound = stream.data[at];
        for (const char *other = "05x\"\\\n\xC3"; *other; other++) {
            stream.data[at] = *other;
            assert_as_uncached(stream, options, "");
        }
        stream.data[at] = sound;
    }
    aw_buf_free(test_heap(), &stream);
    aw_options_free(options);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_violation_comes_with_its_delta, 0, (int)AW_COUNT(members) + 1);
    ADD_TABLE_TEST(tests, a_change_to_any_byte_of_a_record_is_noticed, layouts);
    tcase_add_test(tests, too_deep_a_nesting_is_told_with_its_delta);
}
