/* Drops chosen bytes from 16, with no branch on which or how many. */
#ifndef AW_BASE_COMPRESS_H
#define AW_BASE_COMPRESS_H

#include "base/vector.h"

enum { AW_HALF_VEC = AW_VEC_SIZE / 2 };

/* For each mask of 8 bytes: the places of those whose bit is clear, from the lowest byte up. */
extern const uint64_t aw_kept_places[256];

#if defined(__SSSE3__) && !defined(AW_PORTABLE)
#include <tmmintrin.h>

AW_INLINE void aw_pick_bytes(char *out, const char *from, const uint64_t *places)
{
    _mm_storeu_si64(out, _mm_shuffle_epi8(_mm_loadu_si64(from), _mm_loadu_si64(places)));
}

#elif defined(__aarch64__) && !defined(AW_PORTABLE)

AW_INLINE void aw_pick_bytes(char *out, const char *from, const uint64_t *places)
{
    vst1_u8((uint8_t *)out, vtbl1_u8(vld1_u8((const uint8_t *)from), vcreate_u8(*places)));
}

#else

AW_INLINE void aw_pick_bytes(char *out, const char *from, const uint64_t *places)
{
    for (int i = 0; i < AW_HALF_VEC; i++)
        out[i] = from[(uint8_t)(*places >> 8 * i)];
}

#endif

/* Copies the 16 bytes at `from` to `out`, but for those with a bit in `dropped`. */
AW_INLINE void aw_compress(char *out, const char *from, unsigned dropped)
{
    size_t low = (uint8_t)dropped;

    aw_pick_bytes(out, from, &aw_kept_places[low]);
    aw_pick_bytes(out + AW_HALF_VEC - aw_bit_count(low), from + AW_HALF_VEC,
                  &aw_kept_places[dropped >> AW_HALF_VEC]);
}

#endif
