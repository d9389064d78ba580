/* Views of bytes. */
#ifndef AW_BASE_STR_H
#define AW_BASE_STR_H

#include <agentwire/base.h>

#include <string.h>

#define AW_STR(literal) ((aw_str){"" literal, sizeof(literal) - 1})
#define AW_NO_STR ((aw_str){NULL, 0})

/* The arguments of "%.*s" for text from a stream, of which a message quotes only the start. */
#define AW_QUOTED(text) aw_str_quoted_len(text), (text).data ? (text).data : ""

static inline aw_str aw_str_between(const char *start, const char *end)
{
    return (aw_str){start, (size_t)(end - start)};
}

static inline const char *aw_str_end(aw_str text)
{
    return text.data + text.len;
}

static inline aw_str aw_str_skip(aw_str text, size_t count)
{
    return count ? (aw_str){text.data + count, text.len - count} : text;
}

static inline bool aw_str_starts_with(aw_str text, aw_str prefix)
{
    return text.len >= prefix.len && (!prefix.len || !memcmp(text.data, prefix.data, prefix.len));
}

/* Absent and empty are equal here. */
static inline bool aw_str_equal(aw_str a, aw_str b)
{
    return a.len == b.len && aw_str_starts_with(a, b);
}

static inline bool aw_is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline bool aw_is_alphanumeric(char byte)
{
    return aw_is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

static inline bool aw_utf8_continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* White space, as JSON has it. */
static inline bool aw_is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Orders them by their bytes, as strcmp() does. */
int aw_str_compare(aw_str a, aw_str b);

bool aw_str_ends_with(aw_str text, aw_str suffix);
bool aw_str_contains(aw_str text, aw_str part);
aw_str aw_str_trim(aw_str text);

/* NULL ends the `words`, and is also an empty list of them. */
bool aw_is_among(aw_str word, const char *const *words);

/* The digits that `text` starts with. */
static inline aw_str aw_str_digits(aw_str text)
{
    size_t len = 0;

    while (len < text.len && aw_is_digit(text.data[len]))
        len++;
    return (aw_str){text.data, len};
}

/* The same, and cuts them off. */
static inline aw_str aw_str_take_digits(aw_str *text)
{
    aw_str digits = aw_str_digits(*text);

    *text = aw_str_skip(*text, digits.len);
    return digits;
}

/* Cuts off `prefix`, and returns whether it was there. */
static inline bool aw_str_take(aw_str *text, const char *prefix)
{
    size_t len = strlen(prefix);

    if (!aw_str_starts_with(*text, (aw_str){prefix, len}))
        return false;
    *text = aw_str_skip(*text, len);
    return true;
}

/* Reads 1 to 18 digits and nothing else. */
bool aw_str_to_count(aw_str text, uint64_t *count);

/* How many leading bytes the two have in common. */
size_t aw_common_prefix(const char *a, const char *b, size_t len);

int aw_str_quoted_len(aw_str text);

#endif
