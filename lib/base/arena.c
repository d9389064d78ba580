#include "base/arena.h"

enum { FIRST_BLOCK = 512, LARGEST_KEPT = 256 * 1024 };

typedef aw_arena_block block;

bool aw_arena_grow(aw_heap *heap, aw_arena *arena, size_t needed)
{
    size_t size = arena->newest ? aw_least(arena->newest->size * 2, LARGEST_KEPT) : FIRST_BLOCK;

    if (size < needed)
        size = aw_arena_round(aw_least(needed, SIZE_MAX / 2));
    block *added = aw_realloc(heap, NULL, sizeof *added + size + AW_PAD);
    if (!added)
        return false;
    added->older = arena->newest;
    added->size = size;
    *arena = (aw_arena){added, 0};
    return true;
}

void *aw_arena_alloc(aw_heap *heap, aw_arena *arena, size_t size)
{
    void *memory = aw_arena_take(heap, arena, size);

    return memory ? memset(memory, 0, size) : NULL;
}

aw_str aw_arena_copy(aw_heap *heap, aw_arena *arena, aw_str text)
{
    char *copy = text.data ? aw_arena_take(heap, arena, text.len + 1) : NULL;

    if (!copy)
        return AW_NO_STR;
    memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    return (aw_str){copy, text.len};
}

static void free_blocks(aw_heap *heap, block *newest)
{
    while (newest) {
        block *older = newest->older;
        aw_free(heap, newest);
        newest = older;
    }
}

void aw_arena_reset(aw_heap *heap, aw_arena *arena)
{
    if (!arena->newest || arena->newest->size > LARGEST_KEPT) {
        aw_arena_free(heap, arena);
        return;
    }
    free_blocks(heap, arena->newest->older);
    arena->newest->older = NULL;
    arena->used = 0;
}

void aw_arena_free(aw_heap *heap, aw_arena *arena)
{
    free_blocks(heap, arena->newest);
    *arena = (aw_arena){0};
}
