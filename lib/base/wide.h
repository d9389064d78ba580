/* The little that is done to 32 bytes at a time: in one AVX2 register, or as two vectors. */
#ifndef AW_BASE_WIDE_H
#define AW_BASE_WIDE_H

#include "base/vector.h"

#include <stdbool.h>

enum { AW_WIDE_SIZE = 2 * AW_VEC_SIZE };

#if defined(__AVX2__) && !defined(AW_PORTABLE)
#include <immintrin.h>

typedef __m256i aw_wide;
#define aw_wide_load(from) _mm256_loadu_si256((const void *)(from))
#define aw_wide_or _mm256_or_si256

/* Lanes that are all 0 if each byte at `at` is from its `low` to that plus its `span`. */
AW_INLINE aw_wide aw_wide_excess(const char *at, const uint8_t *low, const uint8_t *span)
{
    return _mm256_subs_epu8(_mm256_sub_epi8(aw_wide_load(at), aw_wide_load(low)),
                            aw_wide_load(span));
}

AW_INLINE bool aw_wide_is_zero(aw_wide lanes)
{
    return _mm256_testz_si256(lanes, lanes);
}

/* A bit for each place of `byte`. */
AW_INLINE uint32_t aw_wide_find(const char *at, char byte)
{
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_cmpeq_epi8(aw_wide_load(at), _mm256_set1_epi8(byte)));
}

#else

typedef aw_vec aw_wide;
#define aw_wide_or aw_vec_or

AW_INLINE aw_wide aw_wide_excess(const char *at, const uint8_t *low, const uint8_t *span)
{
    aw_vec first = aw_vec_subtract(aw_vec_load(at), aw_vec_load(low));
    aw_vec second = aw_vec_subtract(aw_vec_load(at + AW_VEC_SIZE), aw_vec_load(low + AW_VEC_SIZE));

    return aw_vec_or(aw_vec_excess(first, aw_vec_load(span)),
                     aw_vec_excess(second, aw_vec_load(span + AW_VEC_SIZE)));
}

AW_INLINE bool aw_wide_is_zero(aw_wide lanes)
{
    return aw_vec_mask(aw_vec_is(lanes, 0)) == AW_VEC_ALL;
}

AW_INLINE uint32_t aw_wide_find(const char *at, char byte)
{
    return aw_vec_mask(aw_vec_is(aw_vec_load(at), byte)) |
           aw_vec_mask(aw_vec_is(aw_vec_load(at + AW_VEC_SIZE), byte)) << AW_VEC_SIZE;
}

#endif

#endif
