#include "json/key_tree.h"

enum { FILLS_BEFORE_GROWING = 3, MOST_IN_ONE_PLACE = 8, HIGHEST_RANK = 32 /* At most AW_KEYS_SEARCHED. */ };

aw_known_key *aw_key_tree_add(aw_heap *heap, aw_key_tree *tree, aw_known_key **place,
                              aw_known_key *previous, aw_str text, uint64_t hash)
{
    size_t key_start = 1U + (text.data[0] == ' ');
    unsigned rank = previous ? previous->rank + 1U : 1;

    if (aw_key_tree_is_full(tree) || rank > HIGHEST_RANK ||
        text.len > sizeof tree->unknown.text || text.data[key_start - 1] != '"')
        return NULL;
    for (int others = 1; *place; place = &(*place)->other)
        if (++others > MOST_IN_ONE_PLACE)
            return NULL;
    aw_known_key *added = aw_arena_take(heap, &tree->arena, sizeof *added);
    if (!added)
        return NULL;
    *added = (aw_known_key){
        .text = {aw_vec_load(text.data), aw_vec_load(text.data + AW_VEC_SIZE)},
        .mask = (uint32_t)((1ULL << text.len) - 1),
        .len = (uint8_t)text.len,
        .key_start = (uint8_t)key_start,
        .key_len = (uint8_t)(text.len - key_start - 2),
        .rank = (uint8_t)rank,
        .previous = previous,
        .hash = hash,
    };
    tree->count++;
    return *place = added;
}

void aw_key_tree_make_room(aw_heap *heap, aw_key_tree *tree)
{
    if (tree->fill_count < FILLS_BEFORE_GROWING) {
        tree->fill_count++;
    } else if (tree->count < AW_MOST_KEY_ROOM) {
        tree->extra_room += tree->count;
        return;
    }
    aw_arena_reset(heap, &tree->arena);
    tree->unknown.inner = NULL;
    tree->count = 0;
}
