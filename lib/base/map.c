/* Open addressing with linear probing. Keys as long as a UUID need no allocation. */
#include "base/map.h"

#include "base/hash.h"

enum { INLINE_KEY = 40, FIRST_CAPACITY = 4, LARGEST_KEPT = 64 };

typedef struct aw_map_entry {
    uint64_t hash; /* 0 in a free entry. */
    size_t len;
    aw_map_value value;
    union {
        char bytes[INLINE_KEY];
        char *allocated;
    } key;
} entry;

static uint64_t hash_of(const aw_heap *heap, aw_str key)
{
    return aw_hash(heap->seed, key) | 1ULL << 63;
}

static aw_str key_of(const entry *held)
{
    return (aw_str){held->len > INLINE_KEY ? held->key.allocated : held->key.bytes, held->len};
}

static void vacate(aw_heap *heap, entry *held)
{
    if (held->hash && held->len > INLINE_KEY)
        aw_free(heap, held->key.allocated);
    held->hash = 0;
}

/* The key's entry, or the free one where it belongs. */
static entry *probe(const aw_map *map, uint64_t hash, aw_str key)
{
    for (size_t at = hash;; at++) {
        entry *candidate = &map->entries[at & (map->capacity - 1)];
        if (!candidate->hash || (candidate->hash == hash && aw_str_equal(key_of(candidate), key)))
            return candidate;
    }
}

static entry *find(const aw_heap *heap, const aw_map *map, aw_str key)
{
    entry *found = map->count ? probe(map, hash_of(heap, key), key) : NULL;

    return found && found->hash ? found : NULL;
}

static bool grow(aw_heap *heap, aw_map *map)
{
    aw_map larger = {NULL, map->capacity ? map->capacity * 2 : FIRST_CAPACITY, map->count};

    larger.entries = aw_alloc(heap, larger.capacity * sizeof(entry));
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].hash)
            *probe(&larger, map->entries[i].hash, key_of(&map->entries[i])) = map->entries[i];
    aw_free(heap, map->entries);
    *map = larger;
    return true;
}

aw_map_value *aw_map_find(const aw_heap *heap, const aw_map *map, aw_str key)
{
    entry *found = find(heap, map, key);

    return found ? &found->value : NULL;
}

aw_map_value *aw_map_put(aw_heap *heap, aw_map *map, aw_str key)
{
    uint64_t hash = hash_of(heap, key);

    if (map->count * 4 >= map->capacity * 3 && !grow(heap, map))
        return NULL;
    entry *place = probe(map, hash, key);
    if (place->hash)
        return &place->value;

    char *copy = place->key.bytes;
    if (key.len > INLINE_KEY)
        copy = place->key.allocated = aw_realloc(heap, NULL, key.len);
    if (!copy)
        return NULL;
    if (key.len)
        memcpy(copy, key.data, key.len);
    place->hash = hash;
    place->len = key.len;
    place->value.number = 0;
    map->count++;
    return &place->value;
}

bool aw_map_remove(aw_heap *heap, aw_map *map, aw_str key)
{
    entry *found = find(heap, map, key);
    size_t mask = map->capacity - 1;

    if (!found)
        return false;
    vacate(heap, found);
    if (!--map->count) {
        aw_map_clear(heap, map);
        return true;
    }

    /* Close the gap, or it would hide the entries that probed past it. */
    size_t gap = (size_t)(found - map->entries);
    for (size_t at = (gap + 1) & mask; map->entries[at].hash; at = (at + 1) & mask) {
        if (((at - map->entries[at].hash) & mask) < ((at - gap) & mask))
            continue;
        map->entries[gap] = map->entries[at];
        map->entries[at].hash = 0;
        gap = at;
    }
    return true;
}

aw_map_value *aw_map_next(const aw_map *map, size_t *cursor, aw_str *key)
{
    while (*cursor < map->capacity) {
        entry *held = &map->entries[(*cursor)++];
        if (!held->hash)
            continue;
        if (key)
            *key = key_of(held);
        return &held->value;
    }
    return NULL;
}

static void vacate_all(aw_heap *heap, aw_map *map)
{
    for (size_t i = 0; map->count && i < map->capacity; i++)
        vacate(heap, &map->entries[i]);
    map->count = 0;
}

void aw_map_clear(aw_heap *heap, aw_map *map)
{
    /* A table that once grew large would make every later clearing slow. */
    if (map->capacity > LARGEST_KEPT)
        aw_map_free(heap, map);
    vacate_all(heap, map);
}

void aw_map_free(aw_heap *heap, aw_map *map)
{
    if (!map->entries)
        return;
    vacate_all(heap, map);
    aw_free(heap, map->entries);
    *map = (aw_map){0};
}
