/* The little that is done to 32 bytes at a time: in one AVX2 register, or as two vectors. */
#ifndef AW_BASE_WIDE_H
#define AW_BASE_WIDE_H

#include "base/vector.h"

#include <stdbool.h>

enum { AW_WIDE_SIZE = 2 * AW_VEC_SIZE };

/* Whether the files that are built for AVX2 may be called. */
AW_INLINE bool aw_has_avx2(void)
{
#ifdef AW_DISPATCH_AVX2
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2");
#else
    return false;
#endif
}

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

/* A bit for each byte that is the same in both. */
AW_INLINE uint32_t aw_wide_same(const char *a, const char *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(aw_wide_load(a), aw_wide_load(b)));
}

/* A bit for each place of `byte`, of a control, and of a byte past ASCII. */
AW_INLINE uint32_t aw_wide_find_or_unprintable(const char *at, char byte)
{
    aw_wide bytes = aw_wide_load(at);

    return (uint32_t)_mm256_movemask_epi8(
        aw_wide_or(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte)),
                   _mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes)));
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

AW_INLINE uint32_t aw_wide_same(const char *a, const char *b)
{
    return aw_vec_mask(aw_vec_equal(aw_vec_load(a), aw_vec_load(b))) |
           aw_vec_mask(aw_vec_equal(aw_vec_load(a + AW_VEC_SIZE), aw_vec_load(b + AW_VEC_SIZE)))
               << AW_VEC_SIZE;
}

AW_INLINE uint32_t aw_wide_find_or_unprintable(const char *at, char byte)
{
    uint32_t found = 0;

    for (int i = 0; i < AW_WIDE_SIZE; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(at + i);
        found |= aw_vec_mask(aw_vec_or(aw_vec_is(bytes, byte),
                                       aw_vec_less_signed(bytes, aw_vec_splat(' '))))
                 << i;
    }
    return found;
}

#endif

#endif
