/* Keys that stand for what streams say, and a table of them. */
#ifndef TOOLS_COMMON_TOTALS_KEYS_H
#define TOOLS_COMMON_TOTALS_KEYS_H

#include <agentwire.h>

/* Makes the keys unforeseeable. Call it before any job is started, so that all share them. */
void seed_keys(void);

/* The key of `key` followed by one more thing. */
uint64_t key_with(uint64_t key, uint64_t number);
uint64_t key_with_text(uint64_t key, aw_str text);

/* Whether an id looks drawn at random, unlike a counter or a placeholder, so that no unrelated
 * stream will have it. */
bool looks_unique(aw_str id);

/* Numbers the keys in the order in which they first come. A zeroed one is empty. */
typedef struct {
    uint64_t *keys;
    size_t count;
    size_t capacity;
    uint32_t *slots; /* A key's number plus one, or 0. */
    size_t slot_count;
} key_table;

/* The key's number. It is the table's count before the call if the key is new. */
size_t number_key(key_table *table, uint64_t key);

void free_key_table(key_table *table);

#endif
