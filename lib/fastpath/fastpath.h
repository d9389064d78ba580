/* The reader's shortcuts. They take records that are like earlier ones without framing, parsing or
 * decoding them, and never change an event. This is all that the reader knows of them. */
#ifndef AW_FASTPATH_FASTPATH_H
#define AW_FASTPATH_FASTPATH_H

#include "dialect/dialect.h"
#include "fastpath/echo.h"
#include "fastpath/stencil.h"
#include "frame/cursor.h"
#include "frame/framer.h"

typedef struct aw_fastpath aw_fastpath;

/* What it works on. */
typedef struct aw_fastpath_parts {
    aw_heap *heap;
    aw_queue *queue;
    aw_framer *framer;
    aw_cursor *cursor;
    aw_sink *sink;
} aw_fastpath_parts;

struct aw_fastpath {
    aw_fastpath_parts parts;
    bool is_live; /* All that was fed has been read, and the next record may fit a stencil. */
    bool (*take_live)(aw_fastpath *fast);
    const struct aw_sweep_loops *loops;
    aw_buf *last_record;
    size_t longest_record;
    uint64_t record_count;
    aw_stencils stencils;
    aw_echo echo;
};

/* Readies a zeroed one. Until it has been taught, it takes nothing. */
void aw_fastpath_init(aw_fastpath *fast, const aw_fastpath_parts *parts);
void aw_fastpath_free(aw_fastpath *fast);

/* Makes ready for another stream. It still knows which values vary. */
void aw_fastpath_reset(aw_fastpath *fast);

/* Follows the choice of a dialect. A record of more than `longest_record` bytes is never taken. */
void aw_fastpath_serve(aw_fastpath *fast, aw_decoder *decoder, size_t longest_record);

/* Precedes the decoding of a record. */
void aw_fastpath_watch(aw_fastpath *fast);

/* The delta that the record just decoded has appended, or NULL. */
const aw_token *aw_fastpath_payload(const aw_fastpath *fast);

/* Learns from the record just decoded. `sequenced` is as in aw_sse_event. */
void aw_fastpath_learn(aw_fastpath *fast, const aw_frame *frame, aw_decoded decoded,
                       bool sequenced);

/* Follows a frame that is no record, or a new connection. */
void aw_fastpath_forget(aw_fastpath *fast);

/* Whether it has learned anything, so that a frame that a read has cut deserves another try. */
static inline bool aw_fastpath_is_ready(const aw_fastpath *fast)
{
    return fast->stencils.count || fast->echo.len;
}

/* Takes what it can before the framer's next frame. False if it needs more input. */
bool aw_fastpath_take(aw_fastpath *fast);

/* Says that the reader has run out of input, or that it has gone the full way since. */
static inline void aw_fastpath_set_waiting(aw_fastpath *fast, bool waiting)
{
    fast->is_live = waiting && fast->stencils.count && !fast->echo.following &&
                    aw_framer_at_rest(fast->parts.framer) && aw_framer_is_empty(fast->parts.framer);
}

/* A live connection as a rule brings one short delta at a time. Takes such a feed, or finds that
 * there is none, and returns whether that was all there was to do. No event may be waiting. */
AW_INLINE bool aw_fastpath_keep_up(aw_fastpath *fast, aw_input *input, aw_queue *queue)
{
    if (!fast->is_live || queue->heap->failure || input->finished)
        return false;
    if (input->backlog.len && (input->source.len || !aw_input_refill(input)))
        return false;
    queue->count = queue->taken = 0;
    if (input->source.len)
        fast->is_live = fast->take_live(fast) && !queue->arena.used && !queue->heap->failure;
    return fast->is_live;
}

static inline uint64_t aw_fastpath_record_count(const aw_fastpath *fast)
{
    return fast->record_count;
}

/* Frees what is spare, and returns true, unless a running tool's next output will need it. */
bool aw_fastpath_trim(aw_fastpath *fast);

#endif
