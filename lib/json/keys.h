/* Notices a key that its object already has.
 *
 * Keys are known by a keyed 64-bit hash alone, since streamed text need not be kept. */
#ifndef AW_JSON_KEYS_H
#define AW_JSON_KEYS_H

#include "base/hash.h"
#include "base/map.h"

/* The keys of every open object, outermost first. A zeroed stack is empty. */
typedef struct aw_key_stack {
    uint64_t *hashes;
    size_t count;
    size_t capacity;
    aw_map large; /* The keys of objects too large to search, by object and hash. */
} aw_key_stack;

/* One open object. */
typedef struct aw_key_set {
    uint64_t filter; /* One bit of 64 for each key, so that most need no search. */
    size_t first;    /* Where its keys start on the stack. */
} aw_key_set;

enum { AW_KEYS_SEARCHED = 32 };

bool aw_keys_add_slowly(aw_heap *heap, aw_key_stack *stack, aw_key_set set, uint64_t hash);
void aw_keys_forget_large(aw_heap *heap, aw_key_stack *stack, aw_key_set set);

/* Adds a key to the innermost object. Returns whether it was there already. */
AW_INLINE bool aw_keys_add(aw_heap *heap, aw_key_stack *stack, aw_key_set *set, uint64_t hash)
{
    uint64_t bit = 1ULL << (hash >> 58);
    size_t count = stack->count;

    if (AW_UNLIKELY(count - set->first >= AW_KEYS_SEARCHED || count == stack->capacity)) {
        set->filter |= bit;
        return aw_keys_add_slowly(heap, stack, *set, hash);
    }
    if (AW_UNLIKELY(set->filter & bit))
        for (size_t i = set->first; i < count; i++)
            if (stack->hashes[i] == hash)
                return true;
    set->filter |= bit;
    stack->hashes[count] = hash;
    stack->count = count + 1;
    return false;
}

AW_INLINE void aw_keys_close(aw_heap *heap, aw_key_stack *stack, aw_key_set set)
{
    if (AW_UNLIKELY(stack->count - set.first > AW_KEYS_SEARCHED))
        aw_keys_forget_large(heap, stack, set);
    stack->count = set.first;
}

void aw_keys_free(aw_heap *heap, aw_key_stack *stack);

#endif
