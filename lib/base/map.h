/* A hash map from byte strings, which it copies, to a number or a pointer.
 * A zeroed map is empty. A pointer into it lasts until the next put or remove. */
#ifndef AW_BASE_MAP_H
#define AW_BASE_MAP_H

#include "base/heap.h"
#include "base/str.h"

typedef union aw_map_value {
    uint64_t number;
    void *pointer;
} aw_map_value;

typedef struct aw_map {
    struct aw_map_entry *entries;
    size_t capacity; /* 0 or a power of two. */
    size_t count;
} aw_map;

/* The key for a number, such as an index. It lasts as long as the enclosing block. */
#define AW_NUMBER_KEY(number) ((aw_str){(const char *)&(int64_t){(int64_t)(number)}, 8})

/* NULL if the key is not there. */
aw_map_value *aw_map_find(const aw_heap *heap, const aw_map *map, aw_str key);

/* Finds the key, or adds it with the value 0. NULL on failure. */
aw_map_value *aw_map_put(aw_heap *heap, aw_map *map, aw_str key);

/* Whether the key was there. */
bool aw_map_remove(aw_heap *heap, aw_map *map, aw_str key);

/* Visits the entries, from `*cursor` 0 until NULL, in an order that differs from run to run.
 * `key` may be NULL. */
aw_map_value *aw_map_next(const aw_map *map, size_t *cursor, aw_str *key);

void aw_map_clear(aw_heap *heap, aw_map *map);
void aw_map_free(aw_heap *heap, aw_map *map);

#endif
