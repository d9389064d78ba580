/* A keyed 64-bit hash. It is not cryptographic: its strength is that the seed stays secret. */
#ifndef AW_BASE_HASH_H
#define AW_BASE_HASH_H

#include "base/compiler.h"
#include "base/str.h"

enum { AW_HASH_BLOCK = 16 };

/* Multiplies, and folds the two halves of the product together. */
AW_INLINE uint64_t aw_hash_fold(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;

    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t cross = (a >> 32) * (uint32_t)b + (b >> 32) * (uint32_t)a;

    return a * b ^ ((a >> 32) * (b >> 32) + (cross >> 32));
#endif
}

/* Takes two words into `state`, which starts as `seed`. */
AW_INLINE uint64_t aw_hash_step(uint64_t seed, uint64_t state, uint64_t first, uint64_t second)
{
    return aw_hash_fold(first ^ state, second ^ (seed * 0x9E3779B97F4A7C15U + 0x243F6A8885A308D3U));
}

/* Takes the `len` bytes of a last block, at most 16, which are padded. */
AW_INLINE uint64_t aw_hash_last(uint64_t seed, uint64_t state, const char *bytes, size_t len)
{
    static const uint64_t ones_then_zeros[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    uint64_t word[2];
    uint64_t mask[2];

    memcpy(word, bytes, sizeof word);
    memcpy(mask, (const char *)ones_then_zeros + AW_HASH_BLOCK - len, sizeof mask);
    return aw_hash_step(seed, state, word[0] & mask[0], word[1] & mask[1]) + len;
}

uint64_t aw_hash(uint64_t seed, aw_str text);

/* The same as aw_hash(), with no branch on the length of short text. */
AW_INLINE uint64_t aw_hash_padded(uint64_t seed, aw_str text)
{
    uint64_t state = seed;

    for (; text.len > AW_HASH_BLOCK;
         text = (aw_str){text.data + AW_HASH_BLOCK, text.len - AW_HASH_BLOCK})
        state = aw_hash_last(seed, state, text.data, AW_HASH_BLOCK);
    return aw_hash_last(seed, state, text.data, text.len);
}

/* Hashes text that comes in pieces, to the same result as aw_hash(). */
typedef struct aw_hasher {
    uint64_t seed;
    uint64_t state;
    size_t held;
    char block[AW_HASH_BLOCK];
} aw_hasher;

static inline aw_hasher aw_hasher_start(uint64_t seed)
{
    return (aw_hasher){.seed = seed, .state = seed};
}

void aw_hasher_add(aw_hasher *hasher, aw_str text);

static inline uint64_t aw_hasher_result(const aw_hasher *hasher)
{
    return aw_hash_last(hasher->seed, hasher->state, hasher->block, hasher->held);
}

#endif
