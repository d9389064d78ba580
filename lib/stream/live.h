/* Takes a delta that is alone in the window, as most are on a live connection. There is
 * nothing to batch it with, so it is spared the setting up of a sweep.
 *
 * Like sweep.h, this is compiled twice. */
#ifndef AW_STREAM_LIVE_H
#define AW_STREAM_LIVE_H

#include "stream/reader.h"

#include "assemble/batch.h"
#include "assemble/message.h"
#include "stream/loops.h"

AW_INLINE aw_position aw_live_position(const aw_reader *reader, const aw_stencil *stencil,
                                       aw_str id)
{
    return aw_stencil_position(stencil, reader->framer.input.offset, reader->framer.line, id);
}

AW_INLINE bool aw_live_add_to_message(aw_reader *reader, aw_open_message *message,
                                      const aw_stencil *stencil, const aw_stencil_hit *hit,
                                      aw_str id)
{
    if (AW_UNLIKELY(hit->short_payload.escapes || !hit->payload.len ||
                    !aw_message_can_run(&reader->sink, message)))
        return false;
    aw_message_run run = aw_message_run_start(&reader->sink, message, 1);
    aw_message_run_add(&run, hit->payload, aw_live_position(reader, stencil, id));
    aw_message_run_end(&reader->sink, &run);
    return true;
}

AW_INLINE bool aw_live_add_to_call(aw_reader *reader, aw_call *call, const aw_stencil *stencil,
                                   const aw_stencil_hit *hit, aw_str id)
{
    aw_parser *parser = call->parser;

    if (AW_UNLIKELY(!parser || !aw_batch_is_allowed(&reader->sink) ||
                    !aw_call_takes_plainly(call, AW_VEC_SIZE) ||
                    parser->stream.text.capacity - parser->stream.text.len <= AW_VEC_SIZE))
        return false;
    aw_batch_add_short(parser, hit->payload.data, hit->short_payload);
    if (!aw_lull_lasts(&parser->lull, hit->payload, parser->stream.text.len)) {
        reader->queue.position = aw_live_position(reader, stencil, id);
        aw_call_read(call, false);
    }
    return true;
}

/* Whether the record is new, by its id. */
AW_INLINE bool aw_live_take_id(aw_reader *reader, const aw_stencil *stencil, aw_str id)
{
    return AW_LIKELY(!reader->stencils.ids) ||
           aw_cursor_advance(&reader->heap, &reader->cursor,
                             aw_stencil_id(stencil, reader->framer.input.window.data, id),
                             reader->stencils.ids == AW_SEQUENCED_IDS);
}

AW_INLINE void aw_live_pass(aw_reader *reader, const aw_stencil *stencil, const char *end)
{
    aw_framer_pass_lines(&reader->framer, (size_t)(end - reader->framer.input.window.data),
                         stencil->line_count);
    reader->cached_count++;
    reader->stencils.idle = 0;
}

AW_INLINE void aw_live_append(aw_reader *reader, const aw_stencil *stencil, aw_token payload,
                              aw_str id)
{
    reader->queue.position = aw_live_position(reader, stencil, id);
    aw_sink_append(&reader->sink, stencil->target, &payload);
}

static AW_NOINLINE bool aw_live_take_long(aw_reader *reader, const aw_stencil *stencil)
{
    aw_stencil_hit hit;
    aw_str id = AW_NO_STR;
    const char *end = reader->sweep_loops->match(stencil, reader->framer.input.window, &hit, &id);

    if (!end || !aw_live_take_id(reader, stencil, id))
        return false;
    aw_live_append(reader, stencil, aw_stencil_payload(&hit), id);
    aw_live_pass(reader, stencil, end);
    return true;
}

/* Returns whether it took the window's first record. */
static bool aw_live_take(aw_reader *reader)
{
    aw_stencils *stencils = &reader->stencils;
    const aw_stencil *stencil;
    const char *end;
    aw_stencil_hit hit;
    aw_str id = AW_NO_STR;
    size_t slot = aw_stencils_guess(stencils, reader->framer.input.window);

    for (size_t untried = stencils->count;;) {
        stencil = &stencils->slots[slot];
        if (AW_LIKELY(end = aw_stencil_match(stencil, NULL, reader->framer.input.window, true, &hit,
                                             &id)))
            break;
        if (hit.may_fit)
            return aw_live_take_long(reader, stencil);
        if (!--untried)
            return false;
        aw_stencils_selector(stencils); /* For the next guess. */
        stencils->latest = slot = slot + 1 == stencils->count ? 0 : slot + 1;
    }
    if (!aw_live_take_id(reader, stencil, id))
        return false;

    aw_part *part = aw_parts_find(&reader->sink.parts, stencil->target);
    bool added = part && (part->kind == AW_PART_CALL
                              ? aw_live_add_to_call(reader, (aw_call *)part, stencil, &hit, id)
                              : part->kind == AW_PART_MESSAGE &&
                                    aw_live_add_to_message(reader, (aw_open_message *)part, stencil,
                                                           &hit, id));
    if (AW_UNLIKELY(!added))
        aw_live_append(reader, stencil, aw_stencil_payload(&hit), id);
    aw_live_pass(reader, stencil, end);
    return true;
}

#endif
