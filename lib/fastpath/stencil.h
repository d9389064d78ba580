/* The stencil cache: it takes a record that looks like an earlier one without parsing it.
 *
 * A stencil is a record's bytes, framing included, with holes for its payload and for the values
 * that were seen to change and that its decoder did not use. It knows no protocol. */
#ifndef AW_FASTPATH_STENCIL_H
#define AW_FASTPATH_STENCIL_H

#include "base/wide.h"
#include "event/frame.h"

enum { AW_STENCIL_SEGMENTS = 8, AW_STENCIL_SLOTS = 8, AW_STENCIL_BLOCK = 2 * AW_WIDE_SIZE };

typedef enum aw_hole {
    AW_HOLE_NONE, /* The record ends. */
    AW_HOLE_PAYLOAD,
    AW_HOLE_STRING,
    AW_HOLE_NUMBER,
    AW_HOLE_DIGITS,
    AW_HOLE_SPACES,
    AW_HOLE_ID,
} aw_hole;

/* Bytes that are each from `low` to `low + span`. That covers literal bytes, the digits of a number
 * that keeps its shape, and whatever follows the end of a segment. */
typedef struct aw_stencil_block {
    uint8_t low[AW_STENCIL_BLOCK];
    uint8_t span[AW_STENCIL_BLOCK];
} aw_stencil_block;

/* A run of fixed length, then a hole. */
typedef struct aw_stencil_segment {
    uint32_t len;
    uint8_t hole;
} aw_stencil_segment;

typedef struct aw_stencil {
    uint64_t target;           /* What the payload is appended to. */
    bool id_leads;             /* The hole for the id stands before the record's text. */
    bool is_remembered;        /* The decoder wants a copy of the last record that fits. */
    uint16_t id_start, id_len; /* Of an id whose digits need no hole. */
    uint16_t line_count;
    uint32_t shortest;        /* The length of its record with empty holes. */
    uint32_t likely_shortest; /* The same, where its strings are about as long as they were. */
    uint32_t earliest_break;  /* Where the line that ends its text would then end. */
    aw_position text_start;   /* Counted from the frame's start, and without the id. */
    aw_stencil_segment segments[AW_STENCIL_SEGMENTS];
    aw_stencil_block *blocks; /* Each segment starts a new one. */
    size_t block_capacity;
    /* A last block for aw_stencil_match_whole(), or NULL if that will not do. Its first half has
     * the last 32 bytes before the payload, or the first 32 if there are fewer; its second, the
     * frame's last. */
    const aw_stencil_block *ends;
} aw_stencil;

/* What the SSE ids of a record are. The stencils are all of one kind. */
typedef enum aw_id_kind { AW_NO_IDS, AW_PLAIN_IDS, AW_SEQUENCED_IDS } aw_id_kind;

/* Chooses without a branch among interleaved stencils that have the same segments and holes, by one
 * byte in which they all differ. */
typedef struct aw_stencil_selector {
    const aw_stencil_segment *segment; /* Of the first stencil. They all agree before this one. */
    size_t first_block;                /* Of that segment. */
    size_t offset;
    size_t from_end; /* Of the record, if the byte is in the last segment; otherwise 0. */
    uint8_t slots[128];
} aw_stencil_selector;

/* A zeroed cache is empty. */
typedef struct aw_stencils {
    aw_stencil slots[AW_STENCIL_SLOTS];
    size_t count;
    size_t latest; /* The slot that is tried first. */
    aw_id_kind ids;
    enum { AW_SELECTOR_UNSOUGHT, AW_NO_SELECTOR, AW_HAS_SELECTOR } selection;
    aw_stencil_selector selector;
    unsigned idle; /* Stencils made since the last hit. */
    unsigned rest; /* Records to let pass before the next is made. */
    struct aw_stencil_value *values;
    size_t value_count;
    size_t value_capacity;
} aw_stencils;

static inline size_t aw_stencil_block_count(size_t segment_len)
{
    return segment_len ? (segment_len + AW_STENCIL_BLOCK - 1) / AW_STENCIL_BLOCK : 1;
}

/* Makes a stencil of a delta, unless they have not been paying. */
void aw_stencils_learn(aw_heap *heap, aw_stencils *stencils, const aw_frame *frame,
                       const aw_token *payload, uint64_t target, aw_id_kind ids,
                       bool is_remembered);

static inline void aw_stencils_drop(aw_stencils *stencils)
{
    stencils->count = 0;
    stencils->latest = 0;
    stencils->selection = AW_SELECTOR_UNSOUGHT;
}

void aw_stencils_remove(aw_stencils *stencils, size_t slot);

/* The selector of two or more stencils; NULL if there is no such byte. */
const aw_stencil_selector *aw_stencils_selector(aw_stencils *stencils);

/* The slot that is likeliest to fit `text`. */
AW_INLINE size_t aw_stencils_guess(const aw_stencils *stencils, aw_str text)
{
    const aw_stencil_selector *selector = &stencils->selector;

    if (stencils->selection != AW_HAS_SELECTOR)
        return stencils->latest;
    size_t at = selector->from_end ? text.len - selector->from_end : selector->offset;
    return at < text.len && (selector->from_end || !selector->first_block)
               ? selector->slots[text.data[at] & 0x7F]
               : stencils->latest;
}

/* Frees what the slots that are not in use hold. */
void aw_stencils_trim(aw_heap *heap, aw_stencils *stencils);

void aw_stencils_free(aw_heap *heap, aw_stencils *stencils);

#endif
