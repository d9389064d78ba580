/* Memory that never moves and is freed all at once. A zeroed arena is empty. */
#ifndef AW_BASE_ARENA_H
#define AW_BASE_ARENA_H

#include "base/buf.h"

#include <stdalign.h>

typedef struct aw_arena_block {
    struct aw_arena_block *older;
    size_t size; /* A multiple of the alignment. */
    alignas(max_align_t) char bytes[];
} aw_arena_block;

typedef struct aw_arena {
    aw_arena_block *newest;
    size_t used; /* Of the newest block. */
} aw_arena;

bool aw_arena_grow(aw_heap *heap, aw_arena *arena, size_t needed);

static inline size_t aw_arena_round(size_t size)
{
    return (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
}

/* Padded, aligned for any type, and not zeroed. NULL on failure. */
static inline void *aw_arena_take(aw_heap *heap, aw_arena *arena, size_t size)
{
    if (AW_UNLIKELY(!arena->newest || size > arena->newest->size - arena->used) &&
        !aw_arena_grow(heap, arena, size))
        return NULL;
    char *taken = arena->newest->bytes + arena->used;
    arena->used += aw_arena_round(size);
    return taken;
}

/* The same, zeroed. */
void *aw_arena_alloc(aw_heap *heap, aw_arena *arena, size_t size);

/* A copy followed by a NUL. Absent if `text` is, or on failure. */
aw_str aw_arena_copy(aw_heap *heap, aw_arena *arena, aw_str text);

/* Frees everything, but keeps a block of moderate size for reuse. */
void aw_arena_reset(aw_heap *heap, aw_arena *arena);

void aw_arena_free(aw_heap *heap, aw_arena *arena);

#endif
