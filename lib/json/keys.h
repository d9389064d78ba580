/* Notices a key that its object already has.
 *
 * Keys are known by a keyed 64-bit hash alone, since streamed text need not be kept. */
#ifndef AW_JSON_KEYS_H
#define AW_JSON_KEYS_H

#include "base/hash.h"
#include "base/map.h"
#include "json/key_tree.h"

/* The keys of every open object, outermost first. A zeroed stack is empty. An object is known by
 * `first`, which is where its keys start. */
typedef struct aw_key_stack {
    uint64_t *hashes;
    size_t count;
    size_t capacity;
    aw_map large; /* The keys of objects too large to search, by object and hash. */
} aw_key_stack;

enum { AW_KEYS_SEARCHED = 48 };

/* Adds a key to the innermost object. Returns whether it was there already. */
bool aw_keys_add(aw_heap *heap, aw_key_stack *stack, size_t first, uint64_t hash);

/* Adds the known keys up to `last` that the innermost object has, and the stack still lacks. */
void aw_keys_catch_up(aw_heap *heap, aw_key_stack *stack, size_t first, const aw_known_key *last);

void aw_keys_forget_large(aw_heap *heap, aw_key_stack *stack, size_t first);

AW_INLINE void aw_keys_close(aw_heap *heap, aw_key_stack *stack, size_t first)
{
    if (AW_UNLIKELY(stack->count - first > AW_KEYS_SEARCHED))
        aw_keys_forget_large(heap, stack, first);
    stack->count = first;
}

void aw_keys_free(aw_heap *heap, aw_key_stack *stack);

#endif
