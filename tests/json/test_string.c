/* The string kernel's short cuts agree with its plain ways. */
#include "support/test.h"

#include "base/utf8.h"
#include "json/string.h"

START_TEST(compressing_drops_just_the_chosen_bytes)
{
    const char *letters = "abcdefghijklmnop";

    for (unsigned dropped = 0; dropped <= AW_VEC_ALL; dropped++) {
        char out[AW_VEC_SIZE], kept[AW_VEC_SIZE];
        size_t len = 0;
        for (size_t i = 0; i < AW_VEC_SIZE; i++)
            if (!(dropped >> i & 1))
                kept[len++] = letters[i];
        aw_compress(out, letters, dropped);
        if (memcmp(out, kept, len) != 0)
            ck_abort_msg("with the mask %x", dropped);
    }
}
END_TEST

/* The first few are sound. */
static const char *const pieces[] = {
    "a",
    "plain text ",
    "\\n",
    "\\\\",
    "\\\"",
    "\\u00e9",
    "\\u0434 ",
    "\xC2\x80",
    "\xDF\xBF",
    "\xE0\xA0\x80",
    "\xE1\x80\x80",
    "\xED\x9F\xBF",
    "\xEF\xBF\xBF",
    "\xF0\x90\x80\x80",
    "\xF4\x8F\xBF\xBF",
    "\x80",
    "\xC1\xBF",
    "\xC3",
    "\xE0\x9F\xBF",
    "\xE4\xB8",
    "\xED\xA0\x80",
    "\xF0\x8F\xBF\xBF",
    "\xF4\x90\x80\x80",
    "\xFF",
};
enum { SOUND_PIECES = 15 };

static bool is_valid_by_characters(aw_str text)
{
    for (const char *at = text.data; at < aw_str_end(text);) {
        int len = *at & 0x80 ? aw_utf8_measure(at, aw_str_end(text)) : 1;

        if (len <= 0)
            return false;
        at += len;
    }
    return true;
}

START_TEST(long_strings_get_the_flags_of_their_bytes_wherever_they_are_cut)
{
    uint64_t seed = 1;
    aw_buf text = {0};

    for (int round = 0; round < 20000; round++) {
        size_t kinds = 1 + draw(&seed, SOUND_PIECES);
        size_t count = draw(&seed, 100);
        size_t odd = draw(&seed, 2 * count + 1);
        text.len = 0;
        for (size_t i = 0; i < count; i++)
            repeat(&text, pieces[draw(&seed, i == odd ? AW_COUNT(pieces) : kinds)], 1);
        aw_str inside = {NULL, text.len};
        aw_buf_push(test_heap(), &text, '"');
        inside.data = text.data;

        unsigned expected = is_valid_by_characters(inside) ? 0 : AW_TOKEN_BAD_UTF8;
        for (size_t i = 0; i < inside.len; i++)
            expected |= text.data[i] == '\\'  ? AW_TOKEN_ESCAPED
                        : text.data[i] & 0x80 ? AW_TOKEN_WIDE
                                              : 0U;
        ck_assert(aw_utf8_is_valid(inside) == !(expected & AW_TOKEN_BAD_UTF8));
        aw_string_scan first = aw_string_scan_from(text.data, text.data + draw(&seed, text.len));
        aw_string_scan rest = aw_string_scan_from(first.at, text.data + text.len);
        ck_assert(first.stop == AW_STRING_CUT && rest.stop == AW_STRING_CLOSED &&
                  rest.at == aw_str_end(inside) && (first.flags | rest.flags) == expected);
    }
    aw_buf_free(test_heap(), &text);
}
END_TEST

static const struct {
    const char *text;
    aw_string_stop stop;
    unsigned flags;
} units[] = {
    {"\\uAbF9", AW_STRING_CLOSED, 0},
    {"\\ud7ff", AW_STRING_CLOSED, 0},
    {"\\uD83D\\ude00", AW_STRING_CLOSED, 0},
    {"\\uDC00", AW_STRING_CLOSED, AW_TOKEN_LONE_SURROGATE},
    {"\\ud800", AW_STRING_CLOSED, AW_TOKEN_LONE_SURROGATE},
    {"\\ug000", AW_STRING_BAD_ESCAPE, 0},
    {"\\u0:00", AW_STRING_BAD_ESCAPE, 0},
    {"\\u00\x10"
     "0",
     AW_STRING_BAD_ESCAPE, 0},
    {"\\u000\"", AW_STRING_BAD_ESCAPE, 0},
    {"\\U0000", AW_STRING_BAD_ESCAPE, 0},
};

START_TEST(a_unit_escape_is_judged_alike_anywhere_in_a_block)
{
    aw_buf text = {0};

    for (size_t place = 0; place < 140; place++) {
        aw_buf_set(test_heap(), &text, AW_STR("\\u0041"));
        repeat(&text, "x", place);
        size_t start = text.len;
        repeat(&text, units[_i].text, 1);
        repeat(&text, "x", 140);
        repeat(&text, "\"", 1);
        aw_string_scan scan = aw_string_scan_from(text.data, text.data + text.len);
        ck_assert(scan.stop == units[_i].stop &&
                  scan.flags == (units[_i].flags | AW_TOKEN_ESCAPED));
        ck_assert(scan.at == text.data + (scan.stop == AW_STRING_CLOSED ? text.len - 1 : start));
    }
    aw_buf_free(test_heap(), &text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, compressing_drops_just_the_chosen_bytes);
    tcase_add_test(tests, long_strings_get_the_flags_of_their_bytes_wherever_they_are_cut);
    ADD_TABLE_TEST(tests, a_unit_escape_is_judged_alike_anywhere_in_a_block, units);
}
