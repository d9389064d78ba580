/* The children of a node: a sequence whose versions share all but a logarithmic part.
 *
 * It is a treap, in which each entry is also the tree of those below it. NULL is the empty one.
 * Functions take over the references that they are given, and give one back. After a failure of
 * the heap the result is incomplete, and good only for releasing. */
#ifndef AW_JSON_ROPE_H
#define AW_JSON_ROPE_H

#include "base/buf.h"

typedef struct aw_node aw_node;

typedef struct aw_rope_key {
    size_t references;
    size_t len;
    char text[];
} aw_rope_key;

typedef struct aw_rope {
    size_t references;
    struct aw_rope *sides[2];
    aw_rope_key *key; /* NULL in an array. */
    aw_node *value;
    uint64_t serial; /* Orders the members by arrival. */
    uint32_t priority;
    /* Of the whole tree: */
    uint32_t depth;
    size_t count;
    uint64_t size; /* Of the text, with a comma for each entry and without the keys' escapes. */
} aw_rope;

/* A sequence of one. `key` is absent in an array. */
aw_rope *aw_rope_new(aw_heap *heap, aw_str key, aw_node *value, uint64_t serial);

aw_rope *aw_rope_hold(aw_rope *rope);
void aw_rope_release(aw_heap *heap, aw_rope *rope);

aw_rope *aw_rope_insert(aw_heap *heap, aw_rope *rope, size_t index, aw_rope *entry);

/* Gives the entry at `index` another value, or removes it if that is NULL. */
aw_rope *aw_rope_replace(aw_heap *heap, aw_rope *rope, size_t index, aw_node *value);

static inline size_t aw_rope_count(const aw_rope *rope)
{
    return rope ? rope->count : 0;
}

static inline aw_str aw_rope_key_of(const aw_rope *entry)
{
    return entry->key ? (aw_str){entry->key->text, entry->key->len} : AW_NO_STR;
}

/* These two only look. NULL if there is no such entry. */
const aw_rope *aw_rope_at(const aw_rope *rope, size_t index);

/* In a sequence sorted by key. Stores where the key stands, or would. */
const aw_rope *aw_rope_find(const aw_rope *rope, aw_str key, size_t *index);

#endif
