/* Large inputs, limits, failing memory and threads. */
#include "schema/evaluator.h"
#include "support/judge.h"
#include "json/stream.h"

#include <pthread.h>

/* Frees the document. */
static aw_verdict verdict_of(aw_str schema_text, const aw_schema_options *options, aw_buf *document)
{
    aw_schema *schema = must_compile(schema_text, options);
    aw_buf report = {0};
    aw_verdict verdict = judge(schema, aw_buf_view(document), 4096, &report);

    aw_buf_free(test_heap(), &report);
    aw_buf_free(test_heap(), document);
    aw_schema_free(schema);
    return verdict;
}

START_TEST(recursive_union_is_not_exponential)
{
    aw_buf text = {0};

    repeat(&text, "[", 200);
    repeat(&text, _i ? "1" : "", 1);
    repeat(&text, "]", 200);
    ck_assert_int_eq(verdict_of(json_text("{'anyOf':[{'type':'array','items':{'$ref':'#'}},"
                                          "{'type':'array','maxItems':9,'items':{'$ref':'#'}}]}"),
                                NULL, &text),
                     _i ? AW_VERDICT_INVALID : AW_VERDICT_VALID);
}
END_TEST

START_TEST(valid_value_under_overlapping_branches_is_not_exponential)
{
    aw_buf text = {0};

    repeat(&text, "[", 40);
    repeat(&text, "]", 40);
    ck_assert_int_eq(verdict_of(json_text("{'allOf':[{'items':{'$ref':'#'}},"
                                          "{'maxItems':9,'items':{'$ref':'#'}}]}"),
                                NULL, &text),
                     AW_VERDICT_VALID);
}
END_TEST

START_TEST(unique_items_is_not_quadratic)
{
    aw_buf text = {0};

    for (int i = 0; i < 500000; i++)
        aw_buf_printf(test_heap(), &text, "%c%d", i ? ',' : '[', i);
    repeat(&text, _i ? ",1e3]" : "]", 1);
    ck_assert_int_eq(verdict_of(json_text("{'uniqueItems':true}"), NULL, &text),
                     _i ? AW_VERDICT_INVALID : AW_VERDICT_VALID);
}
END_TEST

START_TEST(long_chain_of_references_needs_no_stack)
{
    aw_buf schema = {0};
    aw_buf text = {0};

    repeat(&schema, "{\"$ref\":\"#/$defs/0\",\"$defs\":{", 1);
    for (int i = 0; i < 50000; i++)
        aw_buf_printf(test_heap(), &schema, "\"%d\":{\"minimum\":0,\"$ref\":\"#/$defs/%d\"},", i,
                      i + 1);
    repeat(&schema, "\"50000\":{\"maximum\":1}}}", 1);
    repeat(&text, "2", 1);
    ck_assert_int_eq(verdict_of(aw_buf_view(&schema), NULL, &text), AW_VERDICT_INVALID);
    aw_buf_free(test_heap(), &schema);
}
END_TEST

START_TEST(many_unions_of_one_large_enum_are_not_quadratic)
{
    aw_buf schema = {0};
    aw_buf text = {0};

    repeat(&schema, json_text("{'$defs':{'e':{'type':'integer','enum':[1").data, 1);
    repeat(&schema, ",1", 100000);
    repeat(&schema, json_text("]}},'prefixItems':[").data, 1);
    repeat(&schema, json_text("{'anyOf':[{'$ref':'#/$defs/e'}]},").data, 50000);
    repeat(&schema, "true]}", 1);
    repeat(&text, "[1,2]", 1);
    ck_assert_int_eq(verdict_of(aw_buf_view(&schema), NULL, &text), AW_VERDICT_INVALID);
    aw_buf_free(test_heap(), &schema);
}
END_TEST

START_TEST(many_dynamic_anchors_for_many_subschemas_are_refused)
{
    aw_buf text = {0};
    aw_schema *schema;
    aw_error error;

    repeat(&text, json_text("{'$id':'http://x.test/r','$ref':'o','$defs':{").data, 1);
    for (int i = 0; i < 2000; i++)
        aw_buf_printf(test_heap(), &text, "\"%d\":{\"$dynamicAnchor\":\"a%d\"},", i, i);
    repeat(&text, json_text("'o':{'$id':'o','$dynamicAnchor':'o','$ref':'r#/$defs/all'},").data, 1);
    repeat(&text, json_text("'all':{'allOf':[").data, 1);
    repeat(&text, "{},", 2000);
    repeat(&text, "{}]}}}", 1);
    ck_assert_int_eq(aw_schema_compile(aw_buf_view(&text), NULL, &schema, &error), AW_ERR_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "steps to resolve"));
    aw_buf_free(test_heap(), &text);
}
END_TEST

static const struct {
    const char *schema;
    const char *start;
    const char *repeated;
    const char *end;
    aw_verdict verdict;
} limited[] = {
    {"{'not':{'pattern':'^(a+)+$'}}", "\"", "a", "!\"", AW_VERDICT_UNDECIDED},
    {"{'anyOf':[{'pattern':'^(a+)+$'},{'minLength':1}]}", "\"", "a", "!\"", AW_VERDICT_VALID},
    {"{'pattern':'^(a+)+$','maxLength':1}", "\"", "a", "!\"", AW_VERDICT_INVALID},
    {"{'not':{'pattern':'b'}}", "\"", "aa", "\"", AW_VERDICT_UNDECIDED},
    {"{'not':{'uniqueItems':true}}", "[[", "1,", "1],2]", AW_VERDICT_UNDECIDED},
    {"{'uniqueItems':true}", "[1e9999999999999999999,10e9999999999999999998", "", "]",
     AW_VERDICT_UNDECIDED},
    {"true", "", "[", "", AW_VERDICT_UNDECIDED},
};

START_TEST(limit_is_never_a_yes_or_a_no)
{
    aw_schema_options *options = aw_schema_options_new(NULL);
    aw_buf text = {0};

    aw_schema_options_set_limit(options, AW_SCHEMA_MAX_HELD_BYTES, 100);
    aw_schema_options_set_limit(options, AW_SCHEMA_MAX_DEPTH, 50);
    repeat(&text, limited[_i].start, 1);
    repeat(&text, limited[_i].repeated, 60);
    repeat(&text, limited[_i].end, 1);
    ck_assert_int_eq(verdict_of(json_text(limited[_i].schema), options, &text),
                     limited[_i].verdict);
    aw_schema_options_free(options);
}
END_TEST

START_TEST(pattern_with_a_group_takes_a_long_string)
{
    aw_buf text = {0};

    repeat(&text, "\"", 1);
    repeat(&text, "QUJD", 500000);
    repeat(&text, "\"", 1);
    ck_assert_int_eq(verdict_of(json_text("{'pattern':'^([A-Z]{4}|=)*$'}"), NULL, &text),
                     AW_VERDICT_VALID);
}
END_TEST

static const char *const streamed[][3] = {
    {"{'minLength':5,'maxLength':99999999}", "'", "some \\n text \xc3\xa9 "},
    {"{'items':{'anyOf':[{'required':['a']},{'required':['b']}]}}", "[", "{'b':1},"},
    {"{'anyOf':[{'items':true},{'minItems':1}],'unevaluatedItems':false}", "[", "1,"},
    {"{'items':{'type':'null'}}", "[", "1,"},
};

START_TEST(memory_follows_what_is_open)
{
    aw_schema *schema = must_compile(json_text(streamed[_i][0]), NULL);
    aw_json_stream stream;
    aw_token_span span;
    aw_heap heap;

    aw_heap_init(&heap, NULL);
    heap.limit = 64 * 1024;
    aw_evaluator *evaluator = aw_evaluator_new(&heap);
    ck_assert_uint_le(heap.used, 2048);
    aw_json_stream_init(&stream, &heap, 8);
    aw_evaluator_start(evaluator, schema);
    for (int i = 0; i < 50000; i++) {
        aw_json_stream_forget_read(&stream);
        aw_buf_append(&heap, &stream.text, json_text(streamed[_i][i ? 2 : 1]));
        while (aw_json_stream_next(&stream, false, &span))
            aw_evaluator_feed(evaluator, &span);
    }
    ck_assert(!heap.failure && !stream.fault);
    aw_json_stream_free(&stream);
    aw_evaluator_free(evaluator);
    aw_schema_free(schema);
}
END_TEST

#define EVERYTHING                                                                               \
    "{'$id':'http://x.test/a/b','$dynamicAnchor':'d','properties':{'u':{'format':'uri'},"        \
    "'r':{'format':'regex'},'l':{'uniqueItems':true,'contains':{'enum':[[1],{'a':2,'b':1},3]}}," \
    "'d':{'$dynamicRef':'../a/b#d'},'c':{'anyOf':[{'const':'x'},{'const':'y'}]}},"               \
    "'patternProperties':{'^p':{'pattern':'^(a+)+$'}},'dependentRequired':{'u':['z']},"          \
    "'oneOf':[{'properties':{'k':{'const':1}}},{'properties':{'k':{'const':2},'m':true}}],"      \
    "'unevaluatedProperties':false}"

static aw_verdict try_everything(const aw_allocator *allocator)
{
    aw_str text = json_text("{'u':'http://a/b','r':'a+','l':[{'b':1,'a':2},3,3],'m':1,'k':1,"
                            "'p':'aaaaaaaaaaaaaaaaaa!','d':{'c':'\\u0078z'}}");
    aw_schema_options *options = aw_schema_options_new(allocator);
    aw_verdict verdict = AW_VERDICT_UNDECIDED;
    aw_validator *validator = NULL;
    aw_schema *schema = NULL;
    aw_status status =
        options ? aw_schema_compile(json_text(EVERYTHING), options, &schema, NULL) : AW_ERR_NOMEM;

    ck_assert(status == AW_OK || status == AW_ERR_NOMEM);
    if (schema && (validator = aw_validator_new(schema, allocator))) {
        for (size_t i = 0; i < text.len; i += 2)
            aw_validator_feed(validator, (aw_str){text.data + i, i + 1 < text.len ? 2 : 1});
        status = aw_validator_finish(validator);
        verdict = aw_validator_verdict(validator);
        ck_assert_int_eq(verdict, status == AW_OK ? AW_VERDICT_INVALID : AW_VERDICT_UNDECIDED);
    }
    aw_validator_free(validator);
    aw_schema_free(schema);
    aw_schema_options_free(options);
    return verdict;
}

START_TEST(survives_every_failed_allocation)
{
    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        ck_assert(try_everything(&allocator) == AW_VERDICT_INVALID || has_refused(&memory));
    }
}
END_TEST

static void *validate_often(void *schema)
{
    aw_validator *validator = aw_validator_new(schema, NULL);
    bool right = true;

    for (int i = 0; i < 2000; i++) {
        aw_validator_reset(validator);
        aw_validator_feed(validator, i % 2 ? AW_STR("\"ab\"") : AW_STR("\"ba\""));
        aw_validator_finish(validator);
        right &= (aw_validator_verdict(validator) == AW_VERDICT_VALID) == i % 2;
    }
    aw_validator_free(validator);
    return right ? schema : NULL;
}

START_TEST(threads_share_a_schema)
{
    aw_schema *schema =
        must_compile(json_text("{'allOf':[{'pattern':'^a'},{'pattern':'b'}]}"), NULL);
    pthread_t threads[4];
    void *result;

    for (size_t i = 0; i < AW_COUNT(threads); i++)
        ck_assert(!pthread_create(&threads[i], NULL, validate_often, schema));
    for (size_t i = 0; i < AW_COUNT(threads); i++)
        ck_assert(!pthread_join(threads[i], &result) && result);
    aw_schema_free(schema);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, recursive_union_is_not_exponential, 0, 2);
    tcase_add_test(tests, valid_value_under_overlapping_branches_is_not_exponential);
    tcase_add_loop_test(tests, unique_items_is_not_quadratic, 0, 2);
    tcase_add_test(tests, long_chain_of_references_needs_no_stack);
    tcase_add_test(tests, many_unions_of_one_large_enum_are_not_quadratic);
    tcase_add_test(tests, many_dynamic_anchors_for_many_subschemas_are_refused);
    ADD_TABLE_TEST(tests, limit_is_never_a_yes_or_a_no, limited);
    tcase_add_test(tests, pattern_with_a_group_takes_a_long_string);
    ADD_TABLE_TEST(tests, memory_follows_what_is_open, streamed);
    tcase_add_test(tests, survives_every_failed_allocation);
    tcase_add_test(tests, threads_share_a_schema);
}
