/* The keys that have followed one another in earlier objects, as a tree.
 *
 * Most objects have the keys of an earlier one. A key that is foreseen takes one comparison, and
 * needs no scan, no hash and no search for a repeat: no path through the tree has a key twice. */
#ifndef AW_JSON_KEY_TREE_H
#define AW_JSON_KEY_TREE_H

#include "base/arena.h"
#include "base/vector.h"

/* A tree starts with little room, and gets more if it keeps filling up, as it does on a log. */
enum { AW_FIRST_KEY_ROOM = 80, AW_MOST_KEY_ROOM = 2560 };

typedef struct aw_known_key {
    aw_vec text[2]; /* The key with its quotes and colon, after a space if it had one. */
    uint32_t mask;  /* A bit for each byte of the text. */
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
    /* Stands for any key that is not known. Nothing follows it, and its inner keys are the roots.
     */
    aw_known_key unknown;
    aw_arena arena;
    size_t count;
    size_t extra_room;
    unsigned fill_count;
} aw_key_tree;

/* Of `known` and the others in its place, the one that the padded text at `at` starts with. */
AW_INLINE aw_known_key *aw_known_key_at(aw_known_key *known, const char *at)
{
    for (; known; known = known->other) {
        uint32_t same = aw_vec_mask(aw_vec_equal(aw_vec_load(at), known->text[0]));
        if (AW_UNLIKELY(known->len > AW_VEC_SIZE))
            same |= aw_vec_mask(aw_vec_equal(aw_vec_load(at + AW_VEC_SIZE), known->text[1]))
                    << AW_VEC_SIZE;
        if (AW_LIKELY(!(known->mask & ~same)))
            break;
    }
    return known;
}

/* Adds `text`, which is padded and ends at a colon, to the keys at `*place`, which follow
 * `previous` or, if that is NULL, start an object. Returns NULL if it is not plain enough, or has
 * no room. */
aw_known_key *aw_key_tree_add(aw_heap *heap, aw_key_tree *tree, aw_known_key **place,
                              aw_known_key *previous, aw_str text, uint64_t hash);

static inline bool aw_key_tree_is_full(const aw_key_tree *tree)
{
    return tree->count == AW_FIRST_KEY_ROOM + tree->extra_room;
}

/* Enlarges or empties a full tree. This must not be done inside a text. */
void aw_key_tree_make_room(aw_heap *heap, aw_key_tree *tree);

#endif
