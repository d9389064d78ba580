#include "json/key_tree.h"

#include "json/keys.h"

enum { FILLS_BEFORE_GROWING = 1, MOST_IN_ONE_PLACE = 12 };

aw_known_key *aw_key_tree_add(aw_heap *heap, aw_key_tree *tree, aw_known_key **place,
                              aw_known_key *previous, const char *gap, aw_str key, uint64_t hash)
{
    size_t key_start = (size_t)(key.data - gap);
    size_t len = key_start + key.len + 2;
    size_t commas = previous->rank > 0;

    /* One space may come before the quote. A line break must be seen, as it is counted. */
    if (key_start != commas + 1 + (gap[commas] == ' ') || (commas && gap[0] != ',') ||
        len > sizeof previous->text || previous->rank == AW_KEYS_SEARCHED ||
        aw_key_tree_is_full(tree))
        return NULL;
    for (int others = 1; *place; place = &(*place)->other) {
        if (++others > MOST_IN_ONE_PLACE) {
            tree->refusals++;
            return NULL;
        }
    }
    aw_known_key *added = aw_arena_take(heap, &tree->arena, sizeof *added);
    if (!added)
        return NULL;
    memcpy(added->text, gap, sizeof added->text);
    added->mask = (uint32_t)((1ULL << len) - 1);
    added->classes = previous->classes | aw_key_class(key);
    added->len = (uint8_t)len;
    added->key_start = (uint8_t)key_start;
    added->key_len = (uint8_t)key.len;
    added->rank = (uint8_t)(previous->rank + 1);
    added->next = added->inner = added->other = NULL;
    added->previous = previous;
    added->hash = hash;
    tree->count++;
    return *place = added;
}

void aw_key_tree_make_room(aw_heap *heap, aw_key_tree *tree)
{
    size_t room = AW_FIRST_KEY_ROOM + tree->extra_room;

    if (tree->fill_count < FILLS_BEFORE_GROWING) {
        tree->fill_count++;
    } else if (room < AW_MOST_KEY_ROOM) {
        tree->extra_room += room;
        return;
    }
    aw_arena_reset(heap, &tree->arena);
    tree->unknown.inner = tree->roots = NULL;
    tree->count = tree->refusals = 0;
}
