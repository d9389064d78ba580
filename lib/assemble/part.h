/* The steps, messages and calls of a run, and the table that finds them by their aw_item. */
#ifndef AW_ASSEMBLE_PART_H
#define AW_ASSEMBLE_PART_H

#include "base/arena.h"
#include "event/sink.h"
#include "json/string.h"

typedef enum aw_part_kind { AW_PART_STEP, AW_PART_MESSAGE, AW_PART_CALL } aw_part_kind;

/* What has held more text than the largest is not reused, or a small successor would keep it. */
enum { AW_FEW_PARTS = 4, AW_LARGEST_REUSED = 32 * 1024 };

/* The first member of each. */
typedef struct aw_part {
    aw_item item; /* 0 once it has ended. */
    aw_part_kind kind;
    unsigned references;
    uint32_t trim_count; /* The table's, when the part was made. */
    aw_unescaper unescaper;
    struct aw_part *earlier;
    struct aw_part *later; /* Once it is let go, the next on its list. */
    aw_arena arena;        /* For its names and the like. */
    aw_buf text;
} aw_part;

/* A zeroed table is empty. */
typedef struct aw_parts {
    struct aw_part_slot {
        aw_part *part;
        uint32_t next_free; /* One more than its index; 0 ends the list. */
    } * slots;
    size_t live_count;
    size_t slot_count;
    size_t slot_capacity;
    uint32_t first_free;
    uint32_t generation; /* Tells a slot's item from its earlier ones. */
    aw_part *first;      /* In order of appearance. */
    aw_part *last;
    aw_part *retired; /* Let go, but events that wait may still point to them. */
    aw_part *spare[AW_PART_CALL + 1];
    size_t spare_count;
    uint32_t trim_count;
    bool has_outlived_trim; /* A part that the last trim had to leave has ended since. */
} aw_parts;

static inline aw_part *aw_parts_find(const aw_parts *parts, aw_item item)
{
    size_t index = (uint32_t)item;
    aw_part *part = index < parts->slot_count ? parts->slots[index].part : NULL;

    return part && part->item == item ? part : NULL;
}

/* A zeroed part of `size` bytes, with one reference and no item yet. NULL on failure. */
aw_part *aw_parts_make(aw_heap *heap, aw_parts *parts, aw_part_kind kind, size_t size);

/* Gives the part an item, and the table its reference. On failure, lets it go. */
bool aw_parts_enter(aw_heap *heap, aw_parts *parts, aw_part *part);

/* Takes the item and the table's reference away. */
void aw_parts_leave(aw_parts *parts, aw_part *part);

/* Accepts NULL. */
void aw_parts_let_go(aw_parts *parts, aw_part *part);

/* Takes a retired part that holds nothing but its arena and text. */
void aw_parts_recycle(aw_heap *heap, aw_parts *parts, aw_part *part);

/* Frees what is kept for reuse: everything, if no part is live or retired. */
void aw_parts_trim(aw_heap *heap, aw_parts *parts);

#endif
