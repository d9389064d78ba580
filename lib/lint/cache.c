#include "lint/cache.h"

#include "base/map.h"
#include "schema/schema.h"

struct aw_lint_cache {
    aw_heap heap;
    aw_map schemas; /* By dialect. */
};

aw_lint_cache *aw_lint_cache_new(const aw_allocator *allocator)
{
    return aw_heap_new_owner(allocator, sizeof(aw_lint_cache));
}

void aw_lint_cache_free(aw_lint_cache *cache)
{
    size_t cursor = 0;

    if (!cache)
        return;
    for (const aw_map_value *entry; (entry = aw_map_next(&cache->schemas, &cursor, NULL));)
        aw_schema_free(entry->pointer);
    aw_map_free(&cache->heap, &cache->schemas);
    aw_heap_free_owner(&cache->heap);
}

const aw_schema *aw_lint_cache_schema(aw_lint_cache *cache, const char *dialect)
{
    aw_map_value *entry = aw_map_put(&cache->heap, &cache->schemas, aw_str_from(dialect));

    if (entry && !entry->pointer) {
        aw_schema *compiled;
        aw_schema_compile_on(&cache->heap, aw_builtin_schema(dialect), &compiled, NULL);
        entry->pointer = compiled;
    }
    return entry ? entry->pointer : NULL;
}
