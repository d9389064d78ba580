/* Notices a key that its object already has.
 *
 * Keys are known by a keyed 64-bit hash alone, since streamed text need not be kept. */
#ifndef AW_JSON_KEYS_H
#define AW_JSON_KEYS_H

#include "base/hash.h"
#include "base/map.h"
#include "json/key_tree.h"

/* The keys of every open object, outermost first. A zeroed stack is empty. */
typedef struct aw_key_stack {
    uint64_t *hashes;
    size_t count;
    size_t capacity;
    aw_map large; /* The keys of objects too large to search, by object and hash. */
} aw_key_stack;

/* One open object. */
typedef struct aw_key_set {
    size_t first; /* Where its keys start on the stack. */
} aw_key_set;

enum { AW_KEYS_SEARCHED = 32 };

/* Adds a key to the innermost object. Returns whether it was there already. */
bool aw_keys_add(aw_heap *heap, aw_key_stack *stack, aw_key_set set, uint64_t hash);

/* Adds the known keys up to `last` that the innermost object has, and the stack still lacks. */
void aw_keys_catch_up(aw_heap *heap, aw_key_stack *stack, aw_key_set set, const aw_known_key *last);

void aw_keys_forget_large(aw_heap *heap, aw_key_stack *stack, aw_key_set set);

AW_INLINE void aw_keys_close(aw_heap *heap, aw_key_stack *stack, aw_key_set set)
{
    if (AW_UNLIKELY(stack->count - set.first > AW_KEYS_SEARCHED))
        aw_keys_forget_large(heap, stack, set);
    stack->count = set.first;
}

void aw_keys_free(aw_heap *heap, aw_key_stack *stack);

#endif
