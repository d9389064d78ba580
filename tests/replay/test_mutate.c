#include "support/stream_trace.h"

#include "mutate/mutate.h"

enum { SEEDS = 150, LEGAL = AW_CHANGE_BIT(AW_CHANGE_DROP) - 1 };

#define BIT(change) AW_CHANGE_BIT(AW_CHANGE_##change)
#define ONLY(change) (~BIT(change))

/* What every stream of these can take; and one in SSE. */
enum {
    ANY = BIT(RECUT) | BIT(MERGE) | BIT(KEY_ORDER) | BIT(ESCAPES) | BIT(SPACES) | BIT(UNKNOWN_KEYS),
    SSE = BIT(COMMENTS) | BIT(MULTI_LINE) | BIT(BOM),
};

static const char two_calls[] =
    "data: {'type':'RUN_STARTED','threadId':'t','runId':'r'}\n\n"
    "data: {'type':'TOOL_CALL_START','toolCallId':'a','toolCallName':'f'}\n\n"
    "data: {'type':'TOOL_CALL_ARGS','toolCallId':'a','delta':'[\\'\xF0\x9F\x98\x80'}\n\n"
    "data: {'type':'TOOL_CALL_ARGS','toolCallId':'a','delta':'\\\\n\\']'}\n\n"
    "data: {'type':'TOOL_CALL_END','toolCallId':'a'}\n\n"
    "data: {'type':'TOOL_CALL_START','toolCallId':'b','toolCallName':'f'}\n\n"
    "data: {'type':'TOOL_CALL_ARGS','toolCallId':'b','delta':'[1,2]'}\n\n"
    "data: {'type':'TOOL_CALL_END','toolCallId':'b'}\n\n"
    "data: {'type':'RUN_FINISHED','threadId':'t','runId':'r'}\n\n";

/* clang-format off */
static const struct {
    const char *stream;
    aw_change_set possible;
} samples[] = {
    {two_calls, ANY | SSE | BIT(INTERLEAVE)},
    {"{'version':1,'type':'run_start'}\n"
     "{'version':1,'type':'message_delta','delta':'one '}\n"
     "{'version':1,'type':'message_delta','delta':'two'}\n"
     "{'version':1,'type':'tool_call','tool_id':'c','tool_name':'f','input':{'b': '\\u00e9','a':1}}\n"
     "{'version':1,'type':'tool_call','tool_id':'d','tool_name':'f','input':'\\u00e9/'}\n"
     "{'version':1,'type':'run_end'}",
     ANY | BIT(LINE_ENDS)},
    {"{'type':'agent_start'}\n"
     "{'type':'message_start','message':{'role':'assistant','content':[]}}\n"
#define UPDATE(type, rest) \
    "{'type':'message_update','assistantMessageEvent':{'type':'toolcall_" type "'," rest "}}\n"
     UPDATE("start", "'contentIndex':0,'id':'a','toolName':'f'")
     UPDATE("delta", "'contentIndex':0,'delta':'[1,'")
     UPDATE("delta", "'contentIndex':0,'delta':'2]'")
     UPDATE("start", "'contentIndex':1,'id':'b','toolName':'f'")
     UPDATE("delta", "'contentIndex':1,'delta':'[3]'")
     "{'type':'agent_end'}\n",
     ANY | BIT(LINE_ENDS) | BIT(INTERLEAVE)},
    {"{'message':{'content':'one '},'done':false}\n"
     "{'message':{'content':'two'},'done':false}\n"
     "{'message':{'tool_calls':[{'function':{'name':'f','arguments':{'b':1,'a':2}}}]},'done':true}\n",
     ANY | BIT(LINE_ENDS)},
#define CHUNK(rest) "data: {'choices':[{'index':0,'delta':{'tool_calls':[{" rest "}]}}]}\n\n"
    {CHUNK("'index':0,'id':'a','type':'function','function':{'name':'f','arguments':'[1,'}")
     CHUNK("'index':0,'function':{'arguments':'2]'}")
     CHUNK("'index':1,'id':'b','type':'function','function':{'name':'f','arguments':'[3]'}")
     "data: {'choices':[{'index':0,'delta':{},'finish_reason':'tool_calls'}]}\n\ndata: [DONE]\n\n",
     ANY | SSE | BIT(LINE_ENDS) | BIT(INTERLEAVE)},
#define EVENT(type, rest) "event: response." type "\ndata: {'type':'response." type "'," rest "}\n\n"
    {EVENT("created", "'response':{'id':'r'}")
     EVENT("output_item.added", "'output_index':0,'item':{'type':'custom_tool_call','call_id':'a','name':'f'}")
     EVENT("custom_tool_call_input.delta", "'output_index':0,'delta':'a/\\u00e9'")
     EVENT("custom_tool_call_input.delta", "'output_index':0,'delta':'\xF0\x9F\x98\x80'")
     EVENT("output_item.added", "'output_index':1,'item':{'type':'function_call','call_id':'b','name':'g'}")
     EVENT("function_call_arguments.delta", "'output_index':1,'delta':'[1]'")
     EVENT("completed", "'response':{'id':'r'}"),
     ANY | SSE | BIT(LINE_ENDS) | BIT(INTERLEAVE)},
    {"data: {'type':'message_start','message':{}}\r\n\r\n"
     "data: {'type':'content_block_start','index':0,\r\n"
     "data: 'content_block':{'type':'tool_use','id':'a','name':'f','input':{}}}\r\n\r\n"
     "data: {'type':'content_block_delta','index':0,'delta':{'type':'input_json_delta','partial_json':'[1,'}}\r\n\r\n"
     "data: {'type':'content_block_delta','index':0,'delta':{'type':'input_json_delta','partial_json':'2]'}}\r\n\r\n"
     "data: {'type':'content_block_stop','index':0}\r\n\r\n",
     ANY | SSE | BIT(LINE_ENDS)},
#define CALL(rest) "{'candidates':[{'content':{'parts':[{'functionCall':{" rest "}}]}}]}\n,"
#define PIECE(rest) CALL("'partialArgs':[{'jsonPath':'$.a'," rest "}],'willContinue':true")
    {"[" CALL("'name':'f','willContinue':true")
     PIECE("'stringValue':'a/','willContinue':true")
     PIECE("'stringValue':'\\u00e9','willContinue':true")
     PIECE("'stringValue':'end'")
     CALL("") "{'candidates':[{'finishReason':'STOP'}]}]",
     ANY | BIT(LINE_ENDS)},
};

static const char chat[] =
    CHUNK("'index':0,'id':'a','type':'function','function':{'name':'f','arguments':'[1,'}")
    CHUNK("'index':0,'function':{'arguments':'2]'}")
    "data: {'choices':[{'index':0,'delta':{},'finish_reason':'tool_calls'}]}\n\n";

static const char restating[] =
    CHUNK("'index':0,'id':'a','type':'function','function':{'name':'f','arguments':'{\\'a'}")
    CHUNK("'index':0,'function':{'arguments':'{\\'a\\':1'}")
    CHUNK("'index':0,'function':{'arguments':'{\\'a\\':12}'}")
    "data: {'choices':[{'index':0,'delta':{},'finish_reason':'tool_calls'}]}\n\n";
/* clang-format on */

static aw_mutator *mutator_of(const char *stream)
{
    aw_mutator *mutator;

    ck_assert_int_eq(aw_mutator_new(NULL, json_text(stream), NULL, &mutator, NULL), AW_OK);
    return mutator;
}

static aw_variant vary(aw_mutator *mutator, uint64_t seed, bool legal, aw_change_set skipped)
{
    aw_variant variant;

    ck_assert_int_eq(
        aw_mutator_vary(mutator, &(aw_mutation_plan){seed, legal, .skipped = skipped}, &variant),
        AW_OK);
    return variant;
}

static void assert_same_meaning(const aw_variant *variant)
{
    aw_buf before = {0};
    aw_buf after = {0};

    trace_meaning(test_heap(), variant->original, &before);
    trace_meaning(test_heap(), variant->bytes, &after);
    assert_text(aw_buf_view(&after), aw_buf_cstring(&before));
    aw_buf_free(test_heap(), &before);
    aw_buf_free(test_heap(), &after);
}

START_TEST(legal_variants_keep_the_meaning_and_make_every_change_that_the_protocol_allows)
{
    aw_mutator *mutator = mutator_of(samples[_i].stream);
    aw_change_set seen = 0;

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        aw_variant variant = vary(mutator, seed, true, 0);
        ck_assert(variant.legal && !aw_str_equal(variant.bytes, variant.original));
        assert_same_meaning(&variant);
        seen |= variant.changes;
    }
    ck_assert_uint_eq(seen, samples[_i].possible);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(most_other_variants_have_a_fault)
{
    aw_mutator *mutator = mutator_of(samples[_i].stream);
    int faulty = 0;

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        aw_variant variant = vary(mutator, seed, false, 0);
        ck_assert(variant.description.len && !aw_str_equal(variant.bytes, variant.original));
        if (variant.legal)
            assert_same_meaning(&variant);
        faulty += !variant.legal;
    }
    ck_assert(faulty > SEEDS * 2 / 3 && faulty < SEEDS);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(each_change_can_be_made_alone)
{
    aw_mutator *mutator = mutator_of(_i == AW_CHANGE_TOKEN_LIMIT ? chat : two_calls);
    aw_change_set one = AW_CHANGE_BIT(_i);
    aw_mutation_plan plan = {.seed = 1, .skipped = ~one, .over_http = true};
    aw_variant variant;

    ck_assert_int_eq(aw_mutator_vary(mutator, &plan, &variant), AW_OK);
    ck_assert_uint_eq(variant.changes, one);
    ck_assert(variant.legal == (one & (LEGAL | BIT(PIECES)) && _i != AW_CHANGE_LINE_ENDS));
    ck_assert(aw_str_starts_with(variant.description, aw_str_from(aw_change_name((aw_change)_i))));
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(breaks_rise_and_fall_inside_characters_and_line_ends)
{
    aw_mutator *mutator = mutator_of(two_calls);
    bool in_character = false;
    bool in_line_end = false;
    aw_variant variant;

    for (aw_mutation_plan plan = {.over_http = true}; plan.seed < 1000; plan.seed++) {
        ck_assert_int_eq(aw_mutator_vary(mutator, &plan, &variant), AW_OK);
        ck_assert(!variant.break_count == !(variant.changes & BIT(PIECES)));
        for (size_t i = 0; i < variant.break_count; i++) {
            size_t at = variant.breaks[i];
            ck_assert(at > (i ? variant.breaks[i - 1] : 0) && at < variant.bytes.len);
            in_character |= variant.bytes.data[at] == '\x98';
            in_line_end |= !memcmp(variant.bytes.data + at - 1, "\r\n", 2);
        }
        ck_assert(!(vary(mutator, plan.seed, false, 0).changes & (BIT(PIECES) | BIT(RESET))));
    }
    ck_assert(in_character && in_line_end);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(withholding_a_change_leaves_the_others)
{
    aw_mutator *mutator = mutator_of(two_calls);
    aw_mutation_plan plan = {.skipped = ONLY(BOM) & ONLY(DROP)};
    aw_variant variant;
    aw_buf both = {0};

    while ((variant = vary(mutator, plan.seed, false, plan.skipped)).changes != ~plan.skipped)
        plan.seed++;
    aw_buf_set(test_heap(), &both, variant.bytes);
    plan.withheld = BIT(BOM);
    ck_assert_int_eq(aw_mutator_vary(mutator, &plan, &variant), AW_OK);
    assert_text(variant.bytes, aw_buf_cstring(&both) + 3);
    aw_buf_free(test_heap(), &both);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(cuts_fall_inside_escapes_and_between_surrogates)
{
    aw_mutator *mutator = mutator_of(two_calls);
    bool in_pair = false;
    bool in_escape = false;

    for (uint64_t seed = 0; seed < 20; seed++) {
        aw_str bytes = vary(mutator, seed, true, ONLY(RECUT)).bytes;
        in_pair |= aw_str_contains(bytes, AW_STR("\\ud83d\"}"));
        in_escape |= aw_str_contains(bytes, AW_STR("\\\\\"}"));
    }
    ck_assert(in_pair && in_escape);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(deltas_that_restate_the_text_so_far_are_left_alone)
{
    aw_mutator *mutator = mutator_of(restating);

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        aw_variant variant = vary(mutator, seed, true, 0);
        assert_same_meaning(&variant);
    }
    aw_mutator_free(mutator);
}
END_TEST

/* clang-format off */
static const char *const awkward_streams[] = {
    /* A merge must not lose a count of tokens. */
#define SAID(rest) \
    "data: {'candidates':[{'content':{'parts':[{'text':'ab'}]}}],'responseId':'r'" rest "}\n\n"
    SAID("") SAID(",'usageMetadata':{'candidatesTokenCount':3}"),
#define COUNTED(count) \
    "data: {'candidates':[{'content':{'parts':[{'text':'ab'}]}}]," \
    "'usageMetadata':{'candidatesTokenCount':" #count "}}\n\n"
    COUNTED(1) COUNTED(2) COUNTED(3),

    /* The first data line is a bare field name. */
    "data\ndata: {'type':'TOOL_CALL_CHUNK','toolCallId':'a','toolCallName':'f'}\n\n"
    "data: {'type':'RUN_FINISHED'}\n\n",

    /* One record lies inside another. */
    CHUNK("'index':0,'id':'a','type':'function','function':{'name':'f','arguments':'[1]'}")
    "data: {'choices':[]}\n[DONE]\n\n",

    /* A call that is never named still has its place in the order. */
    EVENT("output_item.added", "'output_index':1")
    EVENT("function_call_arguments.delta", "'output_index':1,'delta':'[1]'")
    EVENT("output_item.done", "'output_index':0,'item':{'type':'function_call','name':'f','arguments':'[]'}")
    EVENT("in_progress", "'response':{'id':'r'}"),
};
/* clang-format on */

START_TEST(awkward_streams_keep_their_meaning)
{
    aw_mutator *mutator = mutator_of(awkward_streams[_i]);

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        aw_variant variant = vary(mutator, seed, true, 0);
        assert_same_meaning(&variant);
    }
    aw_mutator_free(mutator);
}
END_TEST

static aw_trial fail_on_text(void *text, const aw_variant *candidate)
{
    return aw_str_contains(candidate->bytes, aw_str_from(text)) ? AW_TRIAL_FAILS : AW_TRIAL_PASSES;
}

static aw_variant shrunk_around(aw_mutator *mutator, char *text, bool legal)
{
    aw_mutation_plan plan = {.legal = legal};
    aw_variant variant;

    while (!aw_str_contains(vary(mutator, plan.seed, legal, 0).bytes, aw_str_from(text)))
        plan.seed++;
    ck_assert_int_eq(aw_mutator_shrink(mutator, &plan, fail_on_text, text, &variant), AW_OK);
    return variant;
}

START_TEST(a_faulty_variant_shrinks_to_one_fault_of_a_sound_stream)
{
    aw_mutator *mutator = mutator_of(two_calls);
    aw_variant variant = shrunk_around(mutator, "\"no-such-id\",\"delta\":\"[1,2]", false);

    ck_assert(variant.changes == BIT(UNKNOWN_ID));
    assert_text(variant.original,
                json_text("data: {'type':'RUN_STARTED','threadId':'t','runId':'r'}\n\n"
                          "data: {'type':'TOOL_CALL_START','toolCallId':'b','toolCallName':'f'}\n\n"
                          "data: {'type':'TOOL_CALL_ARGS','toolCallId':'b','delta':'[1,2]'}\n\n"
                          "data: {'type':'TOOL_CALL_END','toolCallId':'b'}\n\n"
                          "data: {'type':'RUN_FINISHED','threadId':'t','runId':'r'}\n\n")
                    .data);
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(a_legal_variant_shrinks_to_one_change_of_a_sound_stream)
{
    aw_mutator *mutator = mutator_of(two_calls);
    aw_variant variant = shrunk_around(mutator, "\\ud83d\"}", true);

    ck_assert(variant.legal && variant.changes == BIT(RECUT));
    assert_same_meaning(&variant);
    ck_assert(aw_str_contains(variant.original, AW_STR("RUN_FINISHED")));
    ck_assert(!aw_str_contains(variant.original, AW_STR("\"b\"")));
    /* The mutator has its whole stream again. */
    ck_assert(aw_str_contains(vary(mutator, 1, true, ONLY(BOM)).bytes, AW_STR("[1,2]")));
    aw_mutator_free(mutator);
}
END_TEST

START_TEST(in_place_it_keeps_within_the_room_given)
{
    aw_str stream = json_text(two_calls);
    uint8_t data[sizeof two_calls + 3];

    memcpy(data, stream.data, stream.len);
    aw_mutation_plan plan = {.skipped = ONLY(BOM)};
    ck_assert_uint_eq(aw_mutate_in_place(data, stream.len, stream.len + 2, &plan), 0);
    ck_assert_mem_eq(data, stream.data, stream.len);
    ck_assert_uint_eq(aw_mutate_in_place(data, stream.len, stream.len + 3, &plan), stream.len + 3);
    ck_assert_mem_eq(data + 3, stream.data, stream.len);
    ck_assert_uint_eq(aw_mutate_in_place(data, 9, sizeof data, &plan), 0);
}
END_TEST

START_TEST(memory_is_a_small_multiple_of_the_stream)
{
    aw_str record = json_text(CHUNK("'index':0,'id':'a','function':{'name':'f','arguments':' '}"));
    aw_buf stream = {0};
    aw_mutator *mutator;

    for (int i = 0; i < 10000; i++)
        aw_buf_append(test_heap(), &stream, record);
    ck_assert_int_eq(aw_mutator_new(NULL, aw_buf_view(&stream), NULL, &mutator, NULL), AW_OK);
    vary(mutator, 1, true, ONLY(SPACES));
    ck_assert_uint_lt(mutator->heap.used, 5 * stream.len);
    aw_mutator_free(mutator);
    aw_buf_free(test_heap(), &stream);
}
END_TEST

static aw_status use_once(const aw_allocator *allocator, bool legal)
{
    aw_mutation_plan plan = {.seed = 3, .legal = legal};
    aw_mutator *mutator;
    aw_variant variant;
    aw_status status = aw_mutator_new(allocator, json_text(two_calls), NULL, &mutator, NULL);

    if (status == AW_OK)
        status = aw_mutator_shrink(mutator, &plan, fail_on_text, "[1,", &variant);
    aw_mutator_free(mutator);
    return status;
}

START_TEST(every_allocation_may_fail)
{
    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        aw_status status = use_once(&allocator, _i);
        ck_assert_int_eq(status, has_refused(&memory) ? AW_ERR_NOMEM : AW_OK);
    }
}
END_TEST

START_TEST(a_plan_from_a_later_version_is_refused)
{
    aw_mutation_plan plan = {.reserved[0] = 1};
    aw_mutator *mutator;
    aw_variant variant;

    aw_mutator_new(NULL, AW_STR("{\"type\":\"RUN_STARTED\"}"), NULL, &mutator, NULL);
    ck_assert_int_eq(aw_mutator_vary(mutator, &plan, &variant), AW_ERR_USAGE);
    ck_assert_int_eq(aw_mutator_shrink(mutator, &plan, NULL, NULL, &variant), AW_ERR_USAGE);
    aw_mutator_free(mutator);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_plan_from_a_later_version_is_refused);
    ADD_TABLE_TEST(tests,
                   legal_variants_keep_the_meaning_and_make_every_change_that_the_protocol_allows,
                   samples);
    ADD_TABLE_TEST(tests, most_other_variants_have_a_fault, samples);
    /* tests/cli/test_binary.py has the faults of binary frames. */
    tcase_add_loop_test(tests, each_change_can_be_made_alone, 0, AW_CHANGE_BAD_LENGTH);
    tcase_add_test(tests, breaks_rise_and_fall_inside_characters_and_line_ends);
    tcase_add_test(tests, withholding_a_change_leaves_the_others);
    tcase_add_test(tests, cuts_fall_inside_escapes_and_between_surrogates);
    tcase_add_test(tests, deltas_that_restate_the_text_so_far_are_left_alone);
    ADD_TABLE_TEST(tests, awkward_streams_keep_their_meaning, awkward_streams);
    tcase_add_test(tests, a_faulty_variant_shrinks_to_one_fault_of_a_sound_stream);
    tcase_add_test(tests, a_legal_variant_shrinks_to_one_change_of_a_sound_stream);
    tcase_add_test(tests, in_place_it_keeps_within_the_room_given);
    tcase_add_test(tests, memory_is_a_small_multiple_of_the_stream);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, 2);
}
