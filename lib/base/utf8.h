/* UTF-8, strictly: no overlong forms, no surrogates, nothing past U+10FFFF. */
#ifndef AW_BASE_UTF8_H
#define AW_BASE_UTF8_H

#include "base/buf.h"
#include "base/vector.h"

#define AW_REPLACEMENT "\xEF\xBF\xBD"
#define AW_BOM "\xEF\xBB\xBF"

/* How many UTF-16 units the character that starts with `byte` takes; 0 if none does. */
static inline size_t aw_utf16_units(char byte)
{
    return (size_t)!aw_utf8_continues(byte) + ((unsigned char)byte >= 0xF0);
}

size_t aw_utf16_len(aw_str text);

/* Measures the character at `at`, whose first byte is not ASCII. Returns its length; 0 if `end`
 * cuts it; or minus the number of bytes that one U+FFFD stands for. */
AW_INLINE int aw_utf8_measure(const char *at, const char *end)
{
    unsigned lead = (unsigned char)at[0];
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    int len = 2 + (lead >= 0xE0) + (lead >= 0xF0);

    if (lead < 0xC2 || lead > 0xF4)
        return -1;
    for (int i = 1; i < len; i++, low = 0x80, high = 0xBF) {
        if (at + i == end)
            return 0;
        if ((unsigned char)at[i] < low || (unsigned char)at[i] > high)
            return -i;
    }
    return len;
}

/* Of `size` bytes, which is 16 or 64, those that make up whole characters of two or three bytes.
 * Only the bytes with a bit in `present` count, but one more than `size` is read. */
AW_INLINE uint64_t aw_utf8_common_bytes(const char *at, int size, uint64_t present)
{
    uint64_t followers = 0, twos = 0, threes = 0;

    for (int i = 0; i < size; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(at + i);
        /* After E0, a low second byte is overlong. After ED, a high one makes a surrogate. */
        aw_vec is_low_next = aw_vec_less_signed(aw_vec_load(at + i + 1), aw_vec_splat(0xA0));
        aw_vec barred_lead =
            aw_vec_subtract(aw_vec_splat(0xED), aw_vec_and(is_low_next, aw_vec_splat(0xED - 0xE0)));
        followers |= (uint64_t)aw_vec_mask(aw_vec_less_signed(bytes, aw_vec_splat(0xC0))) << i;
        twos |= (uint64_t)aw_vec_mask(aw_vec_within(bytes, 0xC2, 0xDF)) << i;
        threes |= (uint64_t)aw_vec_mask(aw_vec_excess(aw_vec_within(bytes, 0xE0, 0xEF),
                                                      aw_vec_equal(bytes, barred_lead)))
                  << i;
    }
    followers &= present;
    threes &= followers >> 2;
    uint64_t leads = (twos | threes) & followers >> 1;
    return leads | leads << 1 | (leads & threes) << 2;
}

/* Writes up to four bytes, and returns how many. */
static inline size_t aw_utf8_encode(char *out, uint32_t code_point)
{
    char *to = out;

    if (code_point < 0x80) {
        *to = (char)code_point;
        return 1;
    }
    if (code_point < 0x800) {
        *to++ = (char)(0xC0 | code_point >> 6);
    } else if (code_point < 0x10000) {
        *to++ = (char)(0xE0 | code_point >> 12);
        *to++ = (char)(0x80 | (code_point >> 6 & 0x3F));
    } else {
        *to++ = (char)(0xF0 | code_point >> 18);
        *to++ = (char)(0x80 | (code_point >> 12 & 0x3F));
        *to++ = (char)(0x80 | (code_point >> 6 & 0x3F));
    }
    *to++ = (char)(0x80 | (code_point & 0x3F));
    return (size_t)(to - out);
}

/* The length of the valid start of `text`. */
size_t aw_utf8_valid_prefix(aw_str text);

/* Most of what is asked about is an id or a name, and ASCII. */
static inline bool aw_utf8_is_valid(aw_str text)
{
    uint64_t all = 0;
    uint64_t word;

    if (text.len < sizeof word) {
        for (size_t i = 0; i < text.len; i++)
            all |= (unsigned char)text.data[i];
    } else if (text.len <= AW_PAD) {
        memcpy(&all, aw_str_end(text) - sizeof all, sizeof all);
        for (size_t i = 0; i + sizeof word < text.len; i += sizeof word) {
            memcpy(&word, text.data + i, sizeof word);
            all |= word;
        }
    }
    return (text.len <= AW_PAD && !(all & 0x8080808080808080U)) ||
           aw_utf8_valid_prefix(text) == text.len;
}

/* How many bytes at the end of `text` begin a character that they do not finish. */
size_t aw_utf8_unfinished_tail(aw_str text);

/* Appends `text` with U+FFFD for whatever is invalid. */
bool aw_utf8_append_repaired(aw_heap *heap, aw_buf *buf, aw_str text);

/* The cause, if text that starts so is UTF-16, compressed or the like; otherwise NULL.
 * Looks at up to four bytes. */
const char *aw_foreign_encoding(aw_str start);

#endif
