#include "assemble/part.h"

enum { MOST_SPARES = 16 };

aw_part *aw_parts_make(aw_heap *heap, aw_parts *parts, aw_part_kind kind, size_t size)
{
    aw_part *part = parts->spare[kind];

    if (part) {
        parts->spare[kind] = part->later;
        parts->spare_count--;
        memset(part + 1, 0, size - sizeof *part);
    } else if (!(part = aw_alloc(heap, size))) {
        return NULL;
    }
    *part = (aw_part){.kind = kind,
                      .references = 1,
                      .trim_count = parts->trim_count,
                      .arena = part->arena,
                      .text = part->text};
    return part;
}

bool aw_parts_enter(aw_heap *heap, aw_parts *parts, aw_part *part)
{
    if (!parts->first_free) {
        if (!AW_RESERVE(heap, parts->slots, parts->slot_capacity, parts->slot_count + 1)) {
            aw_parts_let_go(parts, part);
            return false;
        }
        parts->slots[parts->slot_count++] = (struct aw_part_slot){0};
        parts->first_free = (uint32_t)parts->slot_count;
    }
    uint32_t index = parts->first_free - 1;
    struct aw_part_slot *slot = &parts->slots[index];
    parts->first_free = slot->next_free;
    slot->part = part;
    parts->generation = parts->generation % (UINT32_MAX - 1) + 1;
    part->item = (aw_item)parts->generation << 32 | index;

    part->earlier = parts->last;
    *(parts->last ? &parts->last->later : &parts->first) = part;
    parts->last = part;
    parts->live_count++;
    return true;
}

void aw_parts_leave(aw_parts *parts, aw_part *part)
{
    uint32_t index = (uint32_t)part->item;

    parts->slots[index].part = NULL;
    parts->slots[index].next_free = parts->first_free;
    parts->first_free = index + 1;
    *(part->earlier ? &part->earlier->later : &parts->first) = part->later;
    *(part->later ? &part->later->earlier : &parts->last) = part->earlier;
    parts->live_count--;
    parts->has_outlived_trim |= part->trim_count != parts->trim_count;
    part->item = 0;
    aw_parts_let_go(parts, part);
}

void aw_parts_let_go(aw_parts *parts, aw_part *part)
{
    if (!part || --part->references)
        return;
    part->later = parts->retired;
    parts->retired = part;
}

static void destroy(aw_heap *heap, aw_part *part)
{
    aw_arena_free(heap, &part->arena);
    aw_buf_free(heap, &part->text);
    aw_free(heap, part);
}

void aw_parts_recycle(aw_heap *heap, aw_parts *parts, aw_part *part)
{
    if (parts->spare_count == MOST_SPARES || part->arena.used > AW_LARGEST_REUSED) {
        destroy(heap, part);
        return;
    }
    aw_arena_reset(heap, &part->arena);
    aw_buf_recycle(heap, &part->text, AW_LARGEST_REUSED);
    part->later = parts->spare[part->kind];
    parts->spare[part->kind] = part;
    parts->spare_count++;
}

void aw_parts_trim(aw_heap *heap, aw_parts *parts)
{
    for (size_t kind = 0; kind < AW_COUNT(parts->spare); kind++) {
        while (parts->spare[kind]) {
            aw_part *part = parts->spare[kind];
            parts->spare[kind] = part->later;
            destroy(heap, part);
        }
    }
    parts->spare_count = 0;
    parts->trim_count++;
    parts->has_outlived_trim = false;
    if (parts->live_count)
        return;
    aw_free(heap, parts->slots);
    parts->slots = NULL;
    parts->slot_count = parts->slot_capacity = parts->first_free = 0;
}
