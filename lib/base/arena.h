/* Memory that never moves and is freed all at once. A zeroed arena is empty. */
#ifndef AW_BASE_ARENA_H
#define AW_BASE_ARENA_H

#include "base/buf.h"

typedef struct aw_arena {
    struct aw_arena_block *newest;
    size_t used; /* Of the newest block. */
} aw_arena;

/* Padded, aligned for any type, and not zeroed. NULL on failure. */
void *aw_arena_take(aw_heap *heap, aw_arena *arena, size_t size);

/* The same, zeroed. */
void *aw_arena_alloc(aw_heap *heap, aw_arena *arena, size_t size);

/* A copy followed by a NUL. Absent if `text` is, or on failure. */
aw_str aw_arena_copy(aw_heap *heap, aw_arena *arena, aw_str text);

/* Frees everything, but keeps a block of moderate size for reuse. */
void aw_arena_reset(aw_heap *heap, aw_arena *arena);

void aw_arena_free(aw_heap *heap, aw_arena *arena);

#endif
