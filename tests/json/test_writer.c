#include "support/test.h"
#include "json/writer.h"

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

void add_tests(TCase *tests)
{
    tcase_add_test(tests, strings_and_raw_values_are_written_as_yajl_writes_them);
    tcase_add_test(tests, a_key_and_its_value_are_both_repaired);
}
