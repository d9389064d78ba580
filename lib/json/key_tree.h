/* The keys that have followed one another in earlier objects, as a tree.
 *
 * Most objects have the keys of an earlier one. A key that is foreseen takes one comparison, and
 * needs no scan, no hash and no search for a repeat: no path through the tree has a key twice. */
#ifndef AW_JSON_KEY_TREE_H
#define AW_JSON_KEY_TREE_H

#include "base/arena.h"
#include "base/wide.h"
#include "json/token.h"

/* A tree starts with little room, and gets more if it keeps filling up, as it does on a log. */
enum { AW_FIRST_KEY_ROOM = 256, AW_MOST_KEY_ROOM = 4096, AW_REFUSALS_PER_KEY = 16 };

typedef struct aw_known_key {
    char text[AW_WIDE_SIZE +
              AW_VEC_SIZE]; /* From the end of the value or brace before it, to its colon. */
    uint32_t mask;          /* A bit for each of the text's first 32 bytes. */
    uint32_t classes;       /* Of this key and those before it: see aw_key_class(). */
    uint8_t len;
    uint8_t key_start;
    uint8_t key_len;
    uint8_t rank;               /* Counts the keys of its object from 1. */
    struct aw_known_key *next;  /* A key that has followed it in its object. */
    struct aw_known_key *inner; /* A first key of an object in its value. */
    struct aw_known_key *other; /* Another key that has stood in its place. */
    struct aw_known_key *previous;
    uint64_t hash;
} aw_known_key;

/* A zeroed tree is empty. */
typedef struct aw_key_tree {
    aw_known_key unknown; /* Stands for any key that is not known. Nothing follows it. */
    aw_known_key *roots;  /* The first keys of outermost objects. */
    aw_arena arena;
    size_t count;
    size_t refusals; /* Of keys whose place had too many. */
    size_t extra_room;
    unsigned fill_count;
} aw_key_tree;

/* Of `known` and the others in its place, the one that the padded text at `at` starts with. */
AW_INLINE aw_known_key *aw_known_key_at(aw_known_key *known, const char *at)
{
    for (; known; known = known->other) {
        if (AW_LIKELY(!(known->mask & ~aw_wide_same(at, known->text))) &&
            (AW_LIKELY(known->len <= AW_WIDE_SIZE) ||
             aw_wide_same(at + known->len - AW_WIDE_SIZE,
                          known->text + known->len - AW_WIDE_SIZE) == UINT32_MAX))
            break;
    }
    return known;
}

/* Adds `key`, with the padded text from `gap` to its colon, to the keys at `*place`. They follow
 * `previous` or, if that is unknown, start an object. Returns NULL if it is not plain enough, or
 * has no room. */
aw_known_key *aw_key_tree_add(aw_heap *heap, aw_key_tree *tree, aw_known_key **place,
                              aw_known_key *previous, const char *gap, aw_str key, uint64_t hash);

/* Also if it refuses so many keys that those it has may be out of date. */
static inline bool aw_key_tree_is_full(const aw_key_tree *tree)
{
    return tree->count + tree->refusals / AW_REFUSALS_PER_KEY >=
           AW_FIRST_KEY_ROOM + tree->extra_room;
}

/* Enlarges or empties a full tree. This must not be done inside a text. */
void aw_key_tree_make_room(aw_heap *heap, aw_key_tree *tree);

#endif
