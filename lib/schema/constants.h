/* The values of an enum or a const. */
#ifndef AW_SCHEMA_CONSTANTS_H
#define AW_SCHEMA_CONSTANTS_H

#include "base/arena.h"
#include "base/vector.h"
#include "json/token.h"

#include <agentwire/value.h>

typedef struct aw_constant {
    aw_str key; /* Padded: a string's text, or the canonical spelling of a number or container. */
    const aw_value *source;
    aw_token_kind kind;
    uint32_t branch; /* Of the union that it came from. */
} aw_constant;

typedef struct aw_constants {
    aw_constant *listed;
    aw_constant *sorted; /* By kind, then key. */
    uint32_t count;
    uint32_t start[AW_TOKEN_OBJECT + 2]; /* Of each kind in `sorted`. */
    uint32_t slot_mask;
    uint32_t *slots; /* A hash table of positions in `sorted`, plus one. */
    uint64_t seed;
    unsigned kinds;
    size_t longest; /* Key. */
    bool ambiguous; /* Two branches have the same value. */
} aw_constants;

/* Equality for text that is padded. */
AW_INLINE bool aw_padded_equal(aw_str a, aw_str b)
{
    if (a.len != b.len)
        return false;
    if (AW_UNLIKELY(a.len > AW_VEC_SIZE))
        return !memcmp(a.data, b.data, a.len);
    return aw_first_bit(~aw_vec_mask(aw_vec_equal(aw_vec_load(a.data), aw_vec_load(b.data)))) >=
           a.len;
}

/* Returns false for a value that holds a number with a saturated exponent. */
bool aw_constant_from(aw_heap *heap, aw_arena *arena, const aw_value *value, aw_constant *constant);

/* Keeps `listed`. NULL on failure. */
const aw_constants *aw_constants_new(aw_heap *heap, aw_arena *arena, aw_constant *listed,
                                     size_t count);

/* NULL if there is none with this padded key. */
const aw_constant *aw_constants_find(const aw_constants *constants, aw_token_kind kind, aw_str key);

/* Strings in `sorted` that all start with the same bytes. */
typedef struct aw_candidates {
    uint32_t first;
    uint32_t end;
} aw_candidates;

/* Keeps those that go on with `text` after their first `matched` bytes. Returns how much of `text`
 * the best of them matched. */
size_t aw_constants_narrow(const aw_constants *constants, aw_candidates *candidates, size_t matched,
                           aw_str text);

#endif
