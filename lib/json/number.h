/* JSON numbers: scanning them, and reading them exactly. */
#ifndef AW_JSON_NUMBER_H
#define AW_JSON_NUMBER_H

#include "base/str.h"
#include "base/vector.h"

#include <endian.h>

/* What the scanner has just passed. A number may end after the last four. */
typedef enum aw_number_state {
    AW_NUMBER_START,
    AW_NUMBER_MINUS,
    AW_NUMBER_POINT,
    AW_NUMBER_E,
    AW_NUMBER_EXPONENT_SIGN,
    AW_NUMBER_ZERO,
    AW_NUMBER_INTEGER,
    AW_NUMBER_FRACTION,
    AW_NUMBER_EXPONENT,
} aw_number_state;

/* How many digits start the 16 bytes at `at`. */
AW_INLINE size_t aw_leading_digits(const char *at)
{
    return aw_first_bit(~aw_vec_mask(aw_vec_within(aw_vec_load(at), '0', '9')));
}

/* Where the digits at `at` end, in padded text. */
AW_INLINE const char *aw_pass_digits(const char *at, const char *end)
{
    for (size_t len = AW_VEC_SIZE; len == AW_VEC_SIZE && at < end; at += len)
        len = aw_leading_digits(at);
    return at < end ? at : end;
}

/* Goes on from `*state` to the first byte of padded text that cannot continue the number, or to
 * `end`. */
const char *aw_number_scan(const char *at, const char *end, aw_number_state *state);

/* Where the number at `at` ends; NULL if there is none. */
const char *aw_number_pass(const char *at, const char *end);

/* The length of the number in padded text at `at`, if it is short, only digits, and followed by a
 * comma or a brace before `end`; otherwise 0. */
AW_INLINE size_t aw_number_scan_count(const char *at, const char *end)
{
    size_t len = aw_leading_digits(at);

    return at + len < end && (at[len] == ',' || at[len] == '}') && (*at != '0') | (len == 1) ? len
                                                                                             : 0;
}

/* The value of one to eight digits, after which eight bytes may be read. */
AW_INLINE uint64_t aw_short_number(aw_str digits)
{
    uint64_t lanes;

    memcpy(&lanes, digits.data, sizeof lanes);
    lanes = (le64toh(lanes) << (64 - 8 * digits.len)) & 0x0F0F0F0F0F0F0F0FU;
    lanes = (lanes * 10 + (lanes >> 8)) & 0x00FF00FF00FF00FFU;
    lanes = (lanes * 100 + (lanes >> 16)) & 0x0000FFFF0000FFFFU;
    return (lanes * 10000 + (lanes >> 32)) & UINT32_MAX;
}

/* The length of the number in padded text at `at`, if it is short, has no exponent and ends
 * before `end`; otherwise 0. Its shape costs no branch, as that cannot be predicted. */
AW_INLINE size_t aw_number_scan_short(const char *at, const char *end, bool *fraction)
{
    aw_vec bytes = aw_vec_load(at);
    unsigned others = aw_vec_mask(aw_vec_outside(bytes, '-', '9')) | 1U << AW_VEC_SIZE;
    size_t len = aw_first_bit(others);
    unsigned run = (others - 1) & ~others;
    unsigned minus = *at == '-';
    unsigned digits = aw_vec_mask(aw_vec_less_signed(aw_vec_splat('/'), bytes)) & run;
    unsigned zeros = aw_vec_mask(aw_vec_is(bytes, '0'));
    unsigned points = aw_vec_mask(aw_vec_is(bytes, '.')) & run;
    unsigned first = minus + 1;

    /* A digit first and after the one point, no stray sign, and no digit after a leading 0. */
    unsigned faults = ((first | points << 1) & ~digits) | (points & (points - 1)) |
                      (run ^ digits ^ points ^ minus) | ((first & zeros) << 1 & digits);
    if (AW_UNLIKELY(faults || len == AW_VEC_SIZE || at + len >= end || (at[len] | 0x20) == 'e'))
        return 0;
    *fraction = points != 0;
    return len;
}

/* A number as its significant digits, read as an integer, times ten to `exponent`. The digits are
 * `head` then `tail`, and neither start nor end with 0; zero has none. */
typedef struct aw_decimal {
    aw_str head;
    aw_str tail;
    int64_t exponent;
    bool negative;  /* Never for zero. */
    bool saturated; /* The exponent was beyond 10^18 or so, and only its sign is right. */
} aw_decimal;

static inline size_t aw_decimal_digits(const aw_decimal *number)
{
    return number->head.len + number->tail.len;
}

/* Zeros follow the significant digits. */
static inline int aw_decimal_digit(const aw_decimal *number, size_t index)
{
    if (index < number->head.len)
        return number->head.data[index] - '0';
    index -= number->head.len;
    return index < number->tail.len ? number->tail.data[index] - '0' : 0;
}

/* `text` is a JSON number. */
aw_decimal aw_decimal_from(aw_str text);

/* Whether the JSON number `text` is exactly an int64_t. */
bool aw_number_to_int(aw_str text, int64_t *result);

/* The nearest double to the JSON number `text`; false if it is too large. */
bool aw_number_to_double(const char *text, double *result);

#endif
