/* The loops that take one record after another by stencil.
 *
 * They are compiled twice: in cached.c for any processor, and in sweep_avx2.c. */
#ifndef AW_STREAM_SWEEP_H
#define AW_STREAM_SWEEP_H

#include "stream/reader.h"

#include "assemble/batch.h"
#include "assemble/message.h"

/* What a stencil's payload goes to, where there is a short way there. */
typedef struct aw_sweep_target {
    aw_call *call;
    aw_parser *parser;
    aw_open_message *message;
} aw_sweep_target;

/* The start of a record in the window. */
typedef struct aw_sweep_place {
    const char *at;
    uint64_t line;
} aw_sweep_place;

typedef struct aw_sweep {
    aw_reader *reader;
    aw_sweep_place next;
    const char *end;
    bool going; /* Until `most_waiting` events wait. */
    size_t most_waiting;
    aw_sweep_place batch_start;
    aw_str last_ids[2]; /* Of plain ids, only these matter to the cursor. */
    size_t target_count;
    aw_sweep_target targets[AW_STENCIL_SLOTS];
} aw_sweep;

/* In place of a slot: whichever the stencils' selector chooses. */
#define AW_ANY_SLOT SIZE_MAX

/* Appends the payload of a record that fits the stencil in `slot`, where no short way will do. */
void aw_sweep_append(aw_sweep *sweep, size_t slot, aw_sweep_place record);

/* aw_sweep_records(), for a processor with AVX2, BMI and BMI2. */
void aw_sweep_records_avx2(aw_sweep *sweep, size_t slot);

AW_INLINE aw_position aw_sweep_position(const aw_reader *reader, const aw_stencil *stencil,
                                        aw_sweep_place record, size_t id_len)
{
    const aw_input *input = &reader->framer.input;
    aw_position position = stencil->text_start;

    position.offset += input->offset + (uint64_t)(record.at - input->window.data) +
                       (stencil->id_leads ? id_len : 0);
    position.line += record.line;
    return position;
}

/* Whether the record with this id is new. */
AW_INLINE bool aw_sweep_take_id(aw_sweep *sweep, aw_str id)
{
    aw_reader *reader = sweep->reader;

    if (reader->stencils.ids == AW_SEQUENCED_IDS)
        return aw_cursor_advance(&reader->heap, &reader->cursor, id, true);
    sweep->last_ids[0] = sweep->last_ids[1];
    sweep->last_ids[1] = id;
    return true;
}

/* Takes the record if it fits, as aw_stencil_match() has it. Returns whether to try the next.
 * Without a selector, `parser` and `message` are the slot's target. */
AW_INLINE bool aw_sweep_record(aw_sweep *sweep, size_t slot, const aw_stencil_selector *selector,
                               aw_parser *parser, aw_open_message *message, aw_sweep_place *record)
{
    aw_reader *reader = sweep->reader;
    aw_stencil_hit hit;
    const char *next =
        aw_stencil_match(&reader->stencils, slot, selector, record->at, sweep->end, &hit);
    const aw_stencil *stencil = &reader->stencils.slots[hit.slot];
    bool going = true;

    if (!next || (reader->stencils.ids && !aw_sweep_take_id(sweep, hit.id)))
        return false;
    if (selector) {
        parser = sweep->targets[hit.slot].parser;
        message = sweep->targets[hit.slot].message;
    }
    if (AW_UNLIKELY(!parser || hit.short_payload.len == AW_VEC_SIZE ||
                    !aw_batch_add_short(parser, hit.payload, hit.short_payload))) {
        if (AW_LIKELY(message && !(hit.payload_flags & AW_TOKEN_ESCAPED) &&
                      !reader->sink.batched_calls && aw_message_holds_nothing(message))) {

            aw_message_deliver(&reader->sink, message, message->len,
                               aw_str_between(hit.payload, hit.payload_end),
                               aw_sweep_position(reader, stencil, *record, hit.id.len));
        } else {
            aw_sweep_append(sweep, hit.slot, *record);
        }
        going = sweep->going = reader->queue.count < sweep->most_waiting;
    }
    *record = (aw_sweep_place){next, record->line + stencil->line_count};
    reader->cached_count++;
    return going;
}

/* Takes records for as long as they fit the stencil in `slot`. Each kind of target has a loop of
 * its own, from which the compiler drops the other's tests. */
AW_INLINE void aw_sweep_records(aw_sweep *sweep, size_t slot)
{
    const aw_sweep_target *targets = sweep->targets;
    aw_sweep_place record = sweep->next;

    if (slot == AW_ANY_SLOT) {
        aw_stencil_selector selector;
        if (aw_stencils_find_selector(&sweep->reader->stencils, &selector))
            while (aw_sweep_record(sweep, 0, &selector, NULL, NULL, &record))
                continue;
    } else if (targets[slot].parser) {
        for (aw_parser *parser = targets[slot].parser;
             aw_sweep_record(sweep, slot, NULL, parser, NULL, &record);)
            continue;
    } else {
        while (aw_sweep_record(sweep, slot, NULL, NULL, targets[slot].message, &record))
            continue;
    }
    sweep->next = record;
}

#endif
