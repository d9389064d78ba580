#include "base/hash.h"

static uint64_t take_block(uint64_t seed, uint64_t state, const char *block)
{
    return aw_hash_last(seed, state, block, AW_HASH_BLOCK);
}

uint64_t aw_hash(uint64_t seed, aw_str text)
{
    uint64_t state = seed;
    char last[AW_HASH_BLOCK] = {0};

    for (; text.len > AW_HASH_BLOCK; text = aw_str_skip(text, AW_HASH_BLOCK))
        state = take_block(seed, state, text.data);
    if (text.len)
        memcpy(last, text.data, text.len);
    return aw_hash_last(seed, state, last, text.len);
}

void aw_hasher_add(aw_hasher *hasher, aw_str text)
{
    while (text.len) {
        if (hasher->held == AW_HASH_BLOCK) {
            hasher->state = take_block(hasher->seed, hasher->state, hasher->block);
            hasher->held = 0;
            for (; text.len > AW_HASH_BLOCK; text = aw_str_skip(text, AW_HASH_BLOCK))
                hasher->state = take_block(hasher->seed, hasher->state, text.data);
        }
        size_t room = AW_HASH_BLOCK - hasher->held;
        size_t count = text.len < room ? text.len : room;
        memcpy(hasher->block + hasher->held, text.data, count);
        hasher->held += count;
        text = aw_str_skip(text, count);
    }
}
