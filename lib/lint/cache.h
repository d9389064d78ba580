/* The dialects' schemas, compiled once for many readers. */
#ifndef AW_LINT_CACHE_H
#define AW_LINT_CACHE_H

#include <agentwire/lint.h>

/* It belongs to the cache. NULL if the dialect has none, or on failure. */
const aw_schema *aw_lint_cache_schema(aw_lint_cache *cache, const char *dialect);

#endif
