#include "support/test.h"

#include <agentwire.h>

static aw_value *parse(const char *text)
{
    aw_value *value;

    ck_assert_int_eq(aw_value_parse(NULL, aw_str_from(text), &value, NULL), AW_OK);
    return value;
}

START_TEST(getters_chain_and_keep_types_apart)
{
    aw_value *root = parse("\xEF\xBB\xBF{\"a/b\":[true, 2.5,\"x\\ny\"],\"z\":\"a\\u0000b\",\"k\":1,"
                           "\"k\":null}");
    double number;

    ck_assert_uint_eq(aw_value_count(root), 4);
    assert_text(aw_value_key(aw_value_at(root, 0)), "a/b");
    assert_text(aw_value_json(aw_value_at(root, 0)), "[true, 2.5,\"x\\ny\"]");
    ck_assert(aw_value_is_true(aw_value_find(root, AW_STR("/a~1b/0"))));
    ck_assert(aw_value_double(aw_value_find(root, AW_STR("/a~1b/1")), &number) && number == 2.5);
    ck_assert_str_eq(aw_value_string(aw_value_find(root, AW_STR("/a~1b/2"))), "x\ny");
    ck_assert_ptr_null(aw_value_find(root, AW_STR("/a~1b/01")));
    ck_assert_ptr_null(aw_value_string(aw_value_get(root, "z")));
    ck_assert_uint_eq(aw_value_text(aw_value_get(root, "z")).len, 3);
    ck_assert_int_eq(aw_value_type(aw_value_get(root, "k")), AW_TYPE_NULL);
    ck_assert_int_eq(aw_value_type(aw_value_get(aw_value_get(root, "no"), "no")), AW_TYPE_ABSENT);
    aw_value_free(root);
}
END_TEST

static const struct {
    const char *text;
    bool exact;
    int64_t value;
} integers[] = {
    {"9007199254740993", true, 9007199254740993},
    {"-9223372036854775808", true, INT64_MIN},
    {"9223372036854775808", false, 0},
    {"1.50e2", true, 150},
    {"1200e-2", true, 12},
    {"-0.0", true, 0},
    {"0e99999999999999999999", true, 0},
    {"1e999999999", false, 0},
    {"0.5", false, 0},
};

START_TEST(integers_are_exact)
{
    aw_value *value = parse(integers[_i].text);
    int64_t result = 0;

    ck_assert(aw_value_int(value, &result) == integers[_i].exact);
    ck_assert_int_eq(result, integers[_i].value);
    aw_value_free(value);
}
END_TEST

START_TEST(a_parse_error_has_its_place)
{
    aw_value *value;
    aw_error error;

    ck_assert_int_eq(aw_value_parse(NULL, AW_STR("{\n  \"a\" 1}"), &value, &error), AW_ERR_INVALID);
    ck_assert_str_eq(error.message, "line 2, column 7: expected ':'");
}
END_TEST

START_TEST(the_writer_escapes_repairs_and_compacts)
{
    aw_json *json = aw_json_new(NULL);
    aw_str output;

    aw_json_begin_object(json, NULL);
    aw_json_string(json, "s", AW_STR("a\0\x1B\"\xE2\x82"));
    aw_json_string(json, "absent", AW_NO_STR);
    aw_json_raw(json, "raw",
                AW_STR("{ \"a b\\\" c d e f g h i j k l m n o p q r s\\\\\" :\n 1.0 }"));
    aw_json_end_object(json);
    aw_json_separator(json, "\n");
    aw_json_int(json, NULL, -1);
    ck_assert_int_eq(aw_json_output(json, &output), AW_OK);
    assert_text(output, "{\"s\":\"a\\u0000\\u001B\\\"\xEF\xBF\xBD\",\"absent\":null,"
                        "\"raw\":{\"a b\\\" c d e f g h i j k l m n o p q r s\\\\\":1.0}}\n-1");
    for (int i = 0; i < 300; i++)
        aw_json_begin_array(json, NULL);
    ck_assert_int_eq(aw_json_output(json, &output), AW_ERR_USAGE);
    aw_json_free(json);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, getters_chain_and_keep_types_apart);
    ADD_TABLE_TEST(tests, integers_are_exact, integers);
    tcase_add_test(tests, a_parse_error_has_its_place);
    tcase_add_test(tests, the_writer_escapes_repairs_and_compacts);
}
