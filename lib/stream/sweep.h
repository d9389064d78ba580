/* The loops that take one record after another by stencil.
 *
 * They are compiled twice: in cached.c for any processor, and in sweep_avx2.c. */
#ifndef AW_STREAM_SWEEP_H
#define AW_STREAM_SWEEP_H

#include "stream/reader.h"

#include "assemble/batch.h"
#include "assemble/message.h"

/* The start of a record in the window. */
typedef struct aw_sweep_place {
    const char *at;
    uint64_t line;
} aw_sweep_place;

typedef struct aw_sweep {
    aw_reader *reader;
    aw_sweep_place next;
    const char *end;     /* It moves to the start once `most_waiting` events wait. */
    size_t most_waiting; /* 1 unless deltas may be batched. */
    aw_sweep_place batch_start;
    aw_str last_ids[2]; /* Of plain ids, only these matter to the cursor. */
} aw_sweep;

/* Each takes records from `sweep->next` for as long as they fit. */
typedef struct aw_sweep_loops {
    void (*call)(aw_sweep *sweep, const aw_stencil *stencil, aw_call *call);
    void (*message)(aw_sweep *sweep, const aw_stencil *stencil, aw_open_message *message);
    /* `calls` has one for each stencil. */
    void (*calls)(aw_sweep *sweep, const aw_stencil_selector *selector, aw_call *const *calls);
} aw_sweep_loops;

extern const aw_sweep_loops aw_sweep_loops_avx2;

/* Appends the payload of the record at `sweep->next`, where no short way will do.
 * `call` is the stencil's target if that may be batched, and otherwise NULL. */
void aw_sweep_append(aw_sweep *sweep, const aw_stencil *stencil, aw_call *call,
                     const aw_stencil_hit *hit);

AW_INLINE aw_position aw_sweep_position(const aw_reader *reader, const aw_stencil *stencil,
                                        aw_sweep_place record, aw_str id)
{
    const aw_input *input = &reader->framer.input;
    aw_position position = stencil->text_start;

    position.offset += input->offset + (uint64_t)(record.at - input->window.data) +
                       (stencil->id_leads ? id.len : 0);
    position.line += record.line;
    return position;
}

/* Whether the record is new, by its id. */
AW_INLINE bool aw_sweep_take_id(aw_sweep *sweep, const aw_stencil *stencil, const char *record,
                                aw_str id)
{
    aw_reader *reader = sweep->reader;

    if (stencil->id_len)
        id = (aw_str){record + stencil->id_start, stencil->id_len};
    if (reader->stencils.ids == AW_SEQUENCED_IDS)
        return aw_cursor_advance(&reader->heap, &reader->cursor, id, true);
    sweep->last_ids[0] = sweep->last_ids[1];
    sweep->last_ids[1] = id;
    return true;
}

AW_INLINE bool aw_sweep_add_to_batch(aw_sweep *sweep, aw_call *call, const aw_stencil_hit *hit)
{
    if (AW_UNLIKELY(!aw_batch_has_room(call))) {
        if (!call->sink->batched_calls)
            sweep->batch_start = sweep->next;
        if (!aw_batch_enter(call, 0))
            return false;
    }
    aw_batch_add_short(call, hit->payload.data, hit->short_payload);
    return true;
}

AW_INLINE bool aw_sweep_add_to_message(aw_sweep *sweep, const aw_stencil *stencil,
                                       aw_open_message *message, const aw_stencil_hit *hit)
{
    aw_reader *reader = sweep->reader;

    if (AW_UNLIKELY(hit->flags & AW_TOKEN_ESCAPED || reader->sink.batched_calls ||
                    !aw_message_holds_nothing(message)))
        return false;
    aw_message_deliver(&reader->sink, message, message->len, hit->payload,
                       aw_sweep_position(reader, stencil, sweep->next, hit->id));
    return true;
}

/* The one loop. Each caller leaves out some arguments, and the compiler drops their tests. */
AW_INLINE void aw_sweep_records(aw_sweep *sweep, const aw_stencil *shape,
                                const aw_stencil_selector *selector, aw_call *const *calls,
                                aw_open_message *message)
{
    aw_reader *reader = sweep->reader;
    bool has_ids = reader->stencils.ids;
    const char *end = sweep->end;
    const char *at = sweep->next.at;
    aw_stencil_hit hit;

    do {
        const char *next = aw_stencil_match(shape, selector, at, end, &hit);
        const aw_stencil *stencil = shape + hit.slot;
        if (!next || (AW_UNLIKELY(has_ids) && !aw_sweep_take_id(sweep, stencil, at, hit.id)))
            return;

        aw_call *call = calls ? calls[hit.slot] : NULL;
        bool added = calls ? hit.is_short && aw_sweep_add_to_batch(sweep, call, &hit)
                           : message && aw_sweep_add_to_message(sweep, stencil, message, &hit);
        if (AW_UNLIKELY(!added)) {
            aw_stencil_hit copy = hit; /* So that `hit` can stay in registers. */
            aw_sweep_append(sweep, stencil, call, &copy);
        }
        if ((!calls || !added) && AW_UNLIKELY(reader->queue.count >= sweep->most_waiting))
            end = sweep->end = at;
        sweep->next.at = at = next;
        sweep->next.line += stencil->line_count;
        reader->cached_count++;
    } while (at < end);
}

static void aw_sweep_call(aw_sweep *sweep, const aw_stencil *stencil, aw_call *call)
{
    aw_sweep_records(sweep, stencil, NULL, &call, NULL);
}

static void aw_sweep_message(aw_sweep *sweep, const aw_stencil *stencil, aw_open_message *message)
{
    aw_sweep_records(sweep, stencil, NULL, NULL, message);
}

static void aw_sweep_calls(aw_sweep *sweep, const aw_stencil_selector *selector,
                           aw_call *const *calls)
{
    AW_ASSUME(selector && calls);
    aw_sweep_records(sweep, sweep->reader->stencils.slots, selector, calls, NULL);
}

#endif
