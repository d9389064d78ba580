#include "json/string_skim.h"

#ifdef AW_DISPATCH_AVX2
#include <immintrin.h>

#define FOR_AVX2 __attribute__((target("avx2,bmi")))
#define FOR_AVX512 __attribute__((target("avx512bw,bmi")))

enum { BLOCK = AW_SKIM_BLOCK };

/* A bit for each byte of a block. */
typedef struct block_masks {
    uint64_t quotes;
    uint64_t slashes;
    uint64_t letters; /* Those of the common escapes. */
    uint64_t others;  /* Controls, and bytes past ASCII. */
} block_masks;

FOR_AVX2 AW_INLINE uint64_t mask_of(__m256i lanes)
{
    return (uint32_t)_mm256_movemask_epi8(lanes);
}

FOR_AVX2 AW_INLINE uint64_t mask_within(__m256i bytes, char low, char high)
{
    return mask_of(_mm256_cmpgt_epi8(_mm256_set1_epi8((char)(0x80 + high - low + 1)),
                                     _mm256_add_epi8(bytes, _mm256_set1_epi8((char)(0x80 - low)))));
}

/* Each u of a block that four hexadecimal digits follow there, unless they may be half a pair. */
FOR_AVX2 AW_INLINE uint64_t unit_letters(const char *at)
{
    uint64_t letters = 0, digits = 0, halves = 0;

    for (int i = 0; i < BLOCK; i += BLOCK / 2) {
        __m256i bytes = _mm256_loadu_si256((const void *)(at + i));
        __m256i lower = _mm256_or_si256(bytes, _mm256_set1_epi8(0x20));
        letters |= mask_of(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('u'))) << i;
        digits |= (mask_within(bytes, '0', '9') | mask_within(lower, 'a', 'f')) << i;
        halves |= mask_of(_mm256_cmpeq_epi8(lower, _mm256_set1_epi8('d'))) << i;
    }
    return letters & (digits & ~halves) >> 1 & digits >> 2 & digits >> 3 & digits >> 4;
}

/* The next block's address does not wait for this one's masks, so several are under way at once. */
FOR_AVX2 AW_INLINE aw_string_scan skim(const char *at, const char *end,
                                       block_masks masks_at(const char *),
                                       uint64_t wide_at(const char *))
{
    uint64_t carry = 0; /* The last block ended with the backslash of an escape. */
    uint64_t all_escaped = 0;
    uint64_t all_wide = 0;
    aw_string_stop why = AW_STRING_CUT;

    for (; end - at >= BLOCK; at += BLOCK) {
        block_masks is = masks_at(at);
        uint64_t starts = aw_escape_starts(is.slashes & ~carry);
        uint64_t escaped = starts << 1 | carry;
        uint64_t closers = is.quotes & ~escaped;
        uint64_t rare = escaped & ~(is.quotes | is.slashes | is.letters);
        if (rare & (closers - 1) & ~closers)
            rare &= ~unit_letters(at);
        uint64_t stops = closers | rare;
        uint64_t wide = is.others & (stops - 1) & ~stops ? wide_at(at) : 0;
        stops |= is.others & ~wide;
        if (stops) {
            uint64_t first = stops & -stops;
            all_escaped |= escaped & (first - 1);
            all_wide |= wide & (first - 1);
            carry = (escaped & first) != 0;
            why = closers & first ? AW_STRING_CLOSED : AW_STRING_CUT;
            at += aw_first_bit(stops);
            break;
        }
        all_escaped |= escaped;
        all_wide |= wide;
        carry = starts >> (BLOCK - 1);
    }
    return (aw_string_scan){
        at - carry, (all_escaped ? AW_TOKEN_ESCAPED : 0U) | (all_wide ? AW_TOKEN_WIDE : 0U), why};
}

FOR_AVX2 AW_INLINE block_masks masks_by_avx2(const char *at)
{
    block_masks is = {0};

    for (int i = 0; i < BLOCK; i += BLOCK / 2) {
        __m256i bytes = _mm256_loadu_si256((const void *)(at + i));
        is.quotes |= mask_of(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('"'))) << i;
        is.slashes |= mask_of(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('\\'))) << i;
        is.letters |= mask_of(_mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('n')),
                                              _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8('t'))))
                      << i;
        is.others |= mask_of(_mm256_cmpgt_epi8(_mm256_set1_epi8(' '), bytes)) << i;
    }
    return is;
}

FOR_AVX2 AW_INLINE uint64_t wide_by_avx2(const char *at)
{
    return aw_utf8_common_bytes(at, BLOCK, UINT64_MAX);
}

FOR_AVX2 aw_string_scan aw_string_skim_avx2(const char *at, const char *end)
{
    return skim(at, end, masks_by_avx2, wide_by_avx2);
}

FOR_AVX512 AW_INLINE block_masks masks_by_avx512(const char *at)
{
    __m512i bytes = _mm512_loadu_si512(at);

    return (block_masks){_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('"')),
                         _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\\')),
                         _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('n')) |
                             _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('t')),
                         _mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8(' '))};
}

FOR_AVX512 AW_INLINE uint64_t bytes_below(__m512i bytes, int bound)
{
    return _mm512_cmplt_epu8_mask(bytes, _mm512_set1_epi8((char)bound));
}

/* As aw_utf8_common_bytes(). */
FOR_AVX512 AW_INLINE uint64_t wide_by_avx512(const char *at)
{
    __m512i bytes = _mm512_loadu_si512(at);
    uint64_t followers = bytes_below(bytes, 0xC0) & _mm512_movepi8_mask(bytes);
    uint64_t is_low_next = bytes_below(bytes, 0xA0) >> 1;
    uint64_t barred = (_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8((char)0xE0)) & is_low_next) |
                      (_mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8((char)0xED)) & ~is_low_next);
    uint64_t twos = bytes_below(bytes, 0xE0) & ~bytes_below(bytes, 0xC2);
    uint64_t threes =
        bytes_below(bytes, 0xF0) & ~bytes_below(bytes, 0xE0) & ~barred & followers >> 2;
    uint64_t leads = (twos | threes) & followers >> 1;

    return leads | leads << 1 | (leads & threes) << 2;
}

FOR_AVX512 aw_string_scan aw_string_skim_avx512(const char *at, const char *end)
{
    return skim(at, end, masks_by_avx512, wide_by_avx512);
}

#endif
