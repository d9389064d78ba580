#include "support/test.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>

/* In a block of its own size, so that a sanitizer sees a read past the end. */
static aw_str unpadded(const aw_buf *text)
{
    char *copy = malloc(text->len ? text->len : 1);

    ck_assert_ptr_nonnull(copy);
    return (aw_str){memcpy(copy, aw_buf_view(text).data, text->len), text->len};
}

static void append_awkward_text(uint64_t *seed, aw_buf *text)
{
    static const char *const parts[] = {"a", " ", "\\", "\"", "/", "\x7F", "é", "😀", "plain words"};

    for (uint32_t count = draw(seed, draw(seed, 8) ? 40 : 600); count > 0; count--) {
        if (draw(seed, 6))
            repeat(text, parts[draw(seed, AW_COUNT(parts))], 1 + draw(seed, 4));
        else
            aw_buf_push(test_heap(), text, (char)draw(seed, ' '));
    }
}

static void assert_written(aw_json *json, aw_str expected)
{
    aw_str written;

    ck_assert_int_eq(aw_json_output(json, &written), AW_OK);
    ck_assert_msg(aw_str_equal(written, expected), "wrote %.*s", (int)written.len, written.data);
}

static aw_str generated(yajl_gen generator)
{
    const unsigned char *text;
    size_t len;

    yajl_gen_get_buf(generator, &text, &len);
    return (aw_str){(const char *)text, len};
}

/* Writes one list of strings in three ways: by yajl alone, as strings, and from indented JSON. */
static void check_list(uint64_t *seed)
{
    yajl_gen compact = yajl_gen_alloc(NULL), indented = yajl_gen_alloc(NULL);
    aw_json *strings = aw_json_new(NULL), *raw = aw_json_new(NULL);
    aw_buf text = {0};

    yajl_gen_config(indented, yajl_gen_beautify, 1);
    yajl_gen_config(indented, yajl_gen_indent_string, draw(seed, 2) ? "\t\r" : "     ");
    yajl_gen_array_open(compact);
    yajl_gen_array_open(indented);
    aw_json_begin_array(strings, NULL);
    for (uint32_t count = draw(seed, 6); count > 0; count--, text.len = 0) {
        append_awkward_text(seed, &text);
        aw_str item = unpadded(&text);
        yajl_gen_string(compact, (const unsigned char *)item.data, item.len);
        yajl_gen_string(indented, (const unsigned char *)item.data, item.len);
        aw_json_string(strings, NULL, item);
        free((void *)item.data);
    }
    yajl_gen_array_close(compact);
    yajl_gen_array_close(indented);
    aw_json_end_array(strings);
    assert_written(strings, generated(compact));

    repeat(&text, " ", draw(seed, 150));
    aw_buf_append(test_heap(), &text, generated(indented));
    aw_str spaced = unpadded(&text);
    aw_json_raw(raw, NULL, spaced);
    assert_written(raw, generated(compact));

    free((void *)spaced.data);
    aw_buf_free(test_heap(), &text);
    aw_json_free(strings);
    aw_json_free(raw);
    yajl_gen_free(compact);
    yajl_gen_free(indented);
}

START_TEST(strings_and_raw_values_are_written_as_yajl_writes_them)
{
    uint64_t seed = 1;

    for (int i = 0; i < 5000; i++)
        check_list(&seed);
}
END_TEST

START_TEST(a_key_and_its_value_are_both_repaired)
{
    aw_json *json = aw_json_new(NULL);

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "k\xFF", "\xC3value");
    aw_json_end_object(json);
    assert_written(json, AW_STR("{\"k\uFFFD\":\"\uFFFDvalue\"}"));
    aw_json_free(json);
}
END_TEST

static void write_sample(aw_json *json, const char *key, int64_t number, const char *text)
{
    aw_json_begin_object(json, NULL);
    aw_json_constant(json, "type", "sample");
    aw_json_int(json, "number", number);
    aw_json_begin_array(json, key);
    aw_json_cstring(json, NULL, text);
    aw_json_raw(json, NULL, AW_STR("[ 1 ]"));
    aw_json_end_array(json);
    aw_json_bool(json, "odd", number & 1);
    aw_json_end_object(json);
    aw_json_separator(json, "\n");
}

START_TEST(a_form_changes_nothing_that_is_written)
{
    static const char *const keys[] = {"a\"b", "c",
                                       "a key that is too long for the form to have room for it"};
    static const char *const texts[] = {"", NULL, "plain", "\"\n", "\xFF"};
    static const int64_t numbers[] = {0, 9, 10, -1, 99, 100, INT64_MAX, INT64_MIN};
    aw_json *plain = aw_json_new(NULL), *formed = aw_json_new(NULL);
    aw_json_form forms[AW_COUNT(keys)] = {0};
    aw_str expected;

    for (size_t i = 0; i < 200; i++) {
        size_t kind = i % AW_COUNT(keys);
        if (i % 7)
            aw_json_use_form(formed, &forms[kind]);
        write_sample(plain, keys[kind], numbers[i % AW_COUNT(numbers)], texts[i % AW_COUNT(texts)]);
        write_sample(formed, keys[kind], numbers[i % AW_COUNT(numbers)],
                     texts[i % AW_COUNT(texts)]);
    }
    ck_assert_int_eq(aw_json_output(plain, &expected), AW_OK);
    ck_assert_ptr_nonnull(memmem(expected.data, expected.len, ":-9223372036854775808,", 22));
    assert_written(formed, expected);
    aw_json_free(plain);
    aw_json_free(formed);
}
END_TEST

/* Each string has a letter for each member. The first is how the form was learnt. */
static const char *const departures[] = {"ab", "a", "abb", "ba", ""};

static aw_status write_members(aw_json *json, aw_json_form *form, const char *members)
{
    static const char *const keys[] = {"a", "b"};
    aw_str written;

    aw_json_use_form(json, form);
    aw_json_begin_object(json, NULL);
    for (; *members; members++)
        aw_json_null(json, keys[*members - 'a']);
    aw_json_end_object(json);
    aw_json_separator(json, "");
    return aw_json_output(json, &written);
}

START_TEST(a_value_that_departs_from_its_form_is_refused)
{
    aw_json *json = aw_json_new(NULL);
    aw_json_form form = {0};

    ck_assert_int_eq(write_members(json, &form, departures[0]), AW_OK);
    ck_assert_int_eq(write_members(json, &form, departures[_i]), _i ? AW_ERR_USAGE : AW_OK);
    aw_json_free(json);
}
END_TEST

START_TEST(a_form_cannot_start_inside_a_value)
{
    aw_json *json = aw_json_new(NULL);

    aw_json_begin_array(json, NULL);
    ck_assert_int_eq(write_members(json, &(aw_json_form){0}, "a"), AW_ERR_USAGE);
    aw_json_free(json);
}
END_TEST

/* Short strings have a way of their own for each range of lengths. */
START_TEST(a_quote_is_escaped_at_every_place_in_a_short_string)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    aw_json *json = aw_json_new(NULL);
    char text[sizeof plain], expected[2 * sizeof plain];

    for (int len = 0; len < (int)sizeof plain; len++) {
        for (int at = 0; at <= len; at++) {
            memcpy(text, plain, sizeof plain);
            text[at] = '"';
            snprintf(expected, sizeof expected, "\"%.*s%s%.*s\"", at, text, at < len ? "\\" : "",
                     len - at, text + at);
            aw_json_string(json, NULL, (aw_str){text, (size_t)len});
            aw_json_separator(json, "");
            assert_written(json, aw_str_from(expected));
            aw_json_clear(json);
        }
    }
    aw_json_free(json);
}
END_TEST

START_TEST(integers_are_written_as_printf_writes_them)
{
    aw_json *json = aw_json_new(NULL);
    uint64_t seed = 1;
    char expected[32];

    for (int64_t i = 0; i < 30000; i++) {
        int64_t any = (int64_t)((uint64_t)draw(&seed, 1U << 31) << 32 | draw(&seed, UINT32_MAX));
        int64_t value = i <= 10000 ? i * 10001 : (any >> draw(&seed, 63)) * (i % 2 ? 1 : -1);
        snprintf(expected, sizeof expected, "%" PRId64, value);
        aw_json_int(json, NULL, value);
        aw_json_separator(json, "");
        assert_written(json, aw_str_from(expected));
        aw_json_clear(json);
    }
    aw_json_free(json);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, integers_are_written_as_printf_writes_them);
    tcase_add_test(tests, strings_and_raw_values_are_written_as_yajl_writes_them);
    tcase_add_test(tests, a_key_and_its_value_are_both_repaired);
    tcase_add_test(tests, a_quote_is_escaped_at_every_place_in_a_short_string);
    tcase_add_test(tests, a_form_changes_nothing_that_is_written);
    tcase_add_loop_test(tests, a_value_that_departs_from_its_form_is_refused, 0,
                        AW_COUNT(departures));
    tcase_add_test(tests, a_form_cannot_start_inside_a_value);
}
