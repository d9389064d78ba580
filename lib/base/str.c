#include "base/str.h"

#include "base/vector.h"

enum {
    LONGEST_QUOTE = 200,
    STRIDE = 512,
    CACHE_LINE = 64,
    PREFETCH_DISTANCE = 16384,
    LIKELY_GAP = 2048
};

aw_str aw_str_from(const char *text)
{
    return (aw_str){text, text ? strlen(text) : 0};
}

bool aw_str_is(aw_str text, const char *other)
{
    return text.data && aw_str_equal(text, aw_str_from(other));
}

int aw_str_compare(aw_str a, aw_str b)
{
    int order = a.len && b.len ? memcmp(a.data, b.data, aw_least(a.len, b.len)) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool aw_str_ends_with(aw_str text, aw_str suffix)
{
    return text.len >= suffix.len && aw_str_equal(aw_str_skip(text, text.len - suffix.len), suffix);
}

bool aw_str_contains(aw_str text, aw_str part)
{
    return text.len >= part.len && (!part.len || memmem(text.data, text.len, part.data, part.len));
}

bool aw_is_among(aw_str word, const char *const *words)
{
    while (words && *words && !aw_str_is(word, *words))
        words++;
    return words && *words;
}

aw_str aw_str_trim(aw_str text)
{
    while (text.len && aw_is_space(text.data[0]))
        text = aw_str_skip(text, 1);
    while (text.len && aw_is_space(text.data[text.len - 1]))
        text.len--;
    return text;
}

bool aw_str_to_count(aw_str text, uint64_t *count)
{
    uint64_t sum = 0;

    if (text.len == 0 || text.len > 18)
        return false;
    for (size_t i = 0; i < text.len; i++) {
        if (!aw_is_digit(text.data[i]))
            return false;
        sum = sum * 10 + (uint64_t)(text.data[i] - '0');
    }
    *count = sum;
    return true;
}

size_t aw_common_prefix(const char *a, const char *b, size_t len)
{
    size_t at = 0;

    /* The C library compares with the widest vectors that the machine has. Memory is the bound, so
     * `a`, which is the colder, is asked for well ahead. */
    for (; len - at >= STRIDE; at += STRIDE) {
        for (size_t line = 0; line < STRIDE; line += CACHE_LINE)
            __builtin_prefetch(a + at + PREFETCH_DISTANCE + line);
        if (memcmp(a + at, b + at, STRIDE) != 0)
            break;
    }
    /* The next comparison as a rule starts a little past this one's end. */
    for (size_t line = 0; at && line < LIKELY_GAP; line += CACHE_LINE)
        __builtin_prefetch(a + at + PREFETCH_DISTANCE + line);
    for (; len - at >= AW_VEC_SIZE; at += AW_VEC_SIZE) {
        unsigned same = aw_vec_mask(aw_vec_equal(aw_vec_load(a + at), aw_vec_load(b + at)));
        if (same != AW_VEC_ALL)
            return at + aw_first_bit(~same);
    }
    while (at < len && a[at] == b[at])
        at++;
    return at;
}

int aw_str_quoted_len(aw_str text)
{
    size_t len = LONGEST_QUOTE;

    if (text.len <= len)
        return (int)text.len;
    while (len && aw_utf8_continues(text.data[len]))
        len--;
    return (int)len;
}
