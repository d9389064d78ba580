/* The stencil cache: it takes a record that looks like an earlier one without parsing it.
 *
 * A stencil is a record's bytes, framing included, with holes for its payload and for the values
 * that were seen to change and that its decoder did not use. It knows no protocol. */
#ifndef AW_FRAME_STENCIL_H
#define AW_FRAME_STENCIL_H

#include "event/frame.h"
#include "json/string.h"

enum { AW_STENCIL_SEGMENTS = 10, AW_STENCIL_SLOTS = 8 };

typedef enum aw_hole {
    AW_HOLE_NONE, /* The record ends. */
    AW_HOLE_PAYLOAD,
    AW_HOLE_STRING,
    AW_HOLE_NUMBER,
    AW_HOLE_SPACES,
    AW_HOLE_ID,
} aw_hole;

/* Sixteen bytes, each from `low` to `low + span`. That covers literal bytes, the digits of a
 * number that keeps its shape, and whatever follows the end of a segment. */
typedef struct aw_stencil_block {
    aw_vec low;
    aw_vec span;
} aw_stencil_block;

/* A run of fixed length, then a hole. */
typedef struct aw_stencil_segment {
    uint16_t len;
    uint8_t hole;
} aw_stencil_segment;

typedef struct aw_stencil {
    uint64_t target; /* What the payload is appended to. */
    bool sequenced;  /* See aw_cursor_advance(). */
    bool id_leads;   /* The id stands before the record's text. */
    uint16_t line_count;
    aw_position text_start; /* Counted from the frame's start, and without the id. */
    aw_stencil_segment segments[AW_STENCIL_SEGMENTS];
    aw_stencil_block *blocks;
    size_t block_capacity;
} aw_stencil;

/* A zeroed cache is empty. */
typedef struct aw_stencils {
    aw_stencil slots[AW_STENCIL_SLOTS];
    size_t count;
    size_t latest; /* The slot that is tried first. */
    unsigned idle; /* Stencils made since the last hit. */
    unsigned rest; /* Records to let pass before the next is made. */
    struct aw_stencil_value *values;
    size_t value_count;
    size_t value_capacity;
} aw_stencils;

typedef struct aw_stencil_hit {
    aw_token payload;
    aw_str id;
} aw_stencil_hit;

/* Makes a stencil of a repeatable record, unless they have not been paying. */
void aw_stencils_learn(aw_heap *heap, aw_stencils *stencils, const aw_frame *frame,
                       const aw_token *payload, uint64_t target, bool sequenced);

static inline void aw_stencils_drop(aw_stencils *stencils)
{
    stencils->count = 0;
    stencils->latest = 0;
}

void aw_stencils_free(aw_heap *heap, aw_stencils *stencils);

/* Returns where the hole at `at` ends, or NULL if it does not hold what it should. */
const char *aw_stencil_pass_hole(aw_hole hole, const char *at, const char *end, aw_str *id);

/* Returns where the frame at `at` ends, or NULL if it does not fit. The text is padded. */
AW_INLINE const char *aw_stencil_match(const aw_stencil *stencil, const char *at, const char *end,
                                       aw_stencil_hit *hit)
{
    const aw_stencil_block *block = stencil->blocks;

    for (const aw_stencil_segment *segment = stencil->segments;; segment++) {
        const char *stop = at + segment->len;
        aw_vec excess = aw_vec_splat(0);

        if (AW_UNLIKELY(segment->len > end - at))
            return NULL;
        for (; at < stop; at += AW_VEC_SIZE, block++) {
            aw_vec above_low = aw_vec_subtract(aw_vec_load(at), block->low);
            excess = aw_vec_or(excess, aw_vec_excess(above_low, block->span));
        }
        if (aw_vec_mask(aw_vec_is(excess, 0)) != AW_VEC_ALL)
            return NULL;
        if (segment->hole == AW_HOLE_NONE)
            return stop;
        if (segment->hole == AW_HOLE_PAYLOAD) {
            aw_string_scan scan = aw_string_scan_from(stop, end);
            if (AW_UNLIKELY(scan.stop != AW_STRING_CLOSED || scan.flags >= AW_TOKEN_BAD_UTF8))
                return NULL;
            hit->payload = (aw_token){stop, (uint32_t)(scan.at - stop), (uint16_t)scan.flags,
                                      AW_TOKEN_STRING, false};
            at = scan.at;
        } else if (!(at = aw_stencil_pass_hole(segment->hole, stop, end, &hit->id))) {
            return NULL;
        }
    }
}

#endif
