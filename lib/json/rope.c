#include "json/rope.h"

#include "base/hash.h"
#include "json/node.h"

enum { BEFORE, AFTER };

static aw_rope *add_up(aw_rope *rope)
{
    rope->count = 1;
    rope->depth = rope->value->depth;
    rope->size = rope->value->size + 1 + (rope->key ? rope->key->len + strlen("\"\":") : 0);
    for (int i = BEFORE; i <= AFTER; i++) {
        const aw_rope *side = rope->sides[i];
        if (!side)
            continue;
        rope->count += side->count;
        rope->size += side->size;
        if (side->depth > rope->depth)
            rope->depth = side->depth;
    }
    return rope;
}

aw_rope *aw_rope_new(aw_heap *heap, aw_str key, aw_node *value, uint64_t serial)
{
    aw_rope_key *kept = key.data ? aw_alloc(heap, sizeof *kept + key.len) : NULL;
    aw_rope *entry = value ? aw_alloc(heap, sizeof *entry) : NULL;

    if (!entry) {
        aw_free(heap, kept);
        aw_node_release(heap, value);
        return NULL;
    }
    if (kept) {
        kept->references = 1;
        kept->len = key.len;
        memcpy(kept->text, key.data, key.len);
    }
    *entry = (aw_rope){.references = 1, .key = kept, .value = value, .serial = serial};
    entry->priority = (uint32_t)aw_hash(heap->seed, (aw_str){(char *)&serial, sizeof serial});
    return add_up(entry);
}

aw_rope *aw_rope_hold(aw_rope *rope)
{
    if (rope)
        rope->references++;
    return rope;
}

void aw_rope_release(aw_heap *heap, aw_rope *rope)
{
    if (!rope || --rope->references)
        return;
    aw_rope_release(heap, rope->sides[BEFORE]);
    aw_rope_release(heap, rope->sides[AFTER]);
    aw_node_release(heap, rope->value);
    if (rope->key && !--rope->key->references)
        aw_free(heap, rope->key);
    aw_free(heap, rope);
}

/* The same tree, with a root that nobody else sees. */
static aw_rope *own(aw_heap *heap, aw_rope *rope)
{
    if (!rope || rope->references == 1)
        return rope;
    aw_rope *copy = aw_realloc(heap, NULL, sizeof *copy);
    rope->references--;
    if (!copy)
        return NULL;
    *copy = *rope;
    copy->references = 1;
    aw_rope_hold(copy->sides[BEFORE]);
    aw_rope_hold(copy->sides[AFTER]);
    aw_node_hold(copy->value);
    if (copy->key)
        copy->key->references++;
    return copy;
}

/* The side that holds `*index`, which becomes an index into that side. */
static int descend(const aw_rope *rope, size_t *index)
{
    size_t before = aw_rope_count(rope->sides[BEFORE]);

    if (*index <= before)
        return BEFORE;
    *index -= before + 1;
    return AFTER;
}

static void split(aw_heap *heap, aw_rope *rope, size_t index, aw_rope *halves[2])
{
    rope = own(heap, rope);
    if (!rope) {
        halves[BEFORE] = halves[AFTER] = NULL;
        return;
    }
    int side = descend(rope, &index);
    split(heap, rope->sides[side], index, halves);
    rope->sides[side] = halves[!side];
    halves[!side] = add_up(rope);
}

static aw_rope *join(aw_heap *heap, aw_rope *first, aw_rope *second)
{
    if (!first || !second)
        return first ? first : second;
    bool first_leads = first->priority > second->priority;
    aw_rope *root = own(heap, first_leads ? first : second);
    if (!root)
        return first_leads ? second : first;
    if (first_leads)
        root->sides[AFTER] = join(heap, root->sides[AFTER], second);
    else
        root->sides[BEFORE] = join(heap, first, root->sides[BEFORE]);
    return add_up(root);
}

aw_rope *aw_rope_insert(aw_heap *heap, aw_rope *rope, size_t index, aw_rope *entry)
{
    if (!entry)
        return rope;
    if (!rope || entry->priority > rope->priority) {
        split(heap, rope, index, entry->sides);
        return add_up(entry);
    }
    rope = own(heap, rope);
    if (!rope)
        return entry;
    int side = descend(rope, &index);
    rope->sides[side] = aw_rope_insert(heap, rope->sides[side], index, entry);
    return add_up(rope);
}

aw_rope *aw_rope_replace(aw_heap *heap, aw_rope *rope, size_t index, aw_node *value)
{
    rope = own(heap, rope);
    if (!rope) {
        aw_node_release(heap, value);
        return NULL;
    }
    if (index != aw_rope_count(rope->sides[BEFORE])) {
        int side = descend(rope, &index);
        rope->sides[side] = aw_rope_replace(heap, rope->sides[side], index, value);
        return add_up(rope);
    }
    if (value) {
        aw_node_release(heap, rope->value);
        rope->value = value;
        return add_up(rope);
    }
    aw_rope *rest = join(heap, rope->sides[BEFORE], rope->sides[AFTER]);
    rope->sides[BEFORE] = rope->sides[AFTER] = NULL;
    aw_rope_release(heap, rope);
    return rest;
}

const aw_rope *aw_rope_at(const aw_rope *rope, size_t index)
{
    while (rope && index != aw_rope_count(rope->sides[BEFORE]))
        rope = rope->sides[descend(rope, &index)];
    return rope;
}

const aw_rope *aw_rope_find(const aw_rope *rope, aw_str key, size_t *index)
{
    *index = 0;
    while (rope) {
        int order = key.len == rope->key->len ? memcmp(key.data, rope->key->text, key.len)
                                              : (key.len > rope->key->len) * 2 - 1;
        if (order >= 0)
            *index += aw_rope_count(rope->sides[BEFORE]) + (order > 0);
        if (!order)
            break;
        rope = rope->sides[order > 0];
    }
    return rope;
}
