/* Takes records the short way: by stencil, and in batches. */
#include "stream/reader.h"

#include "assemble/batch.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 16 };

/* Tries the stencil that fitted last, then the others. Returns where the record ends, or NULL. */
AW_INLINE const char *match_any(aw_stencils *stencils, aw_str window, aw_stencil_hit *hit)
{
    size_t slot = stencils->latest;

    for (size_t tries = stencils->count; tries > 0; tries--) {
        hit->id = AW_NO_STR;
        const char *end =
            aw_stencil_match(&stencils->slots[slot], window.data, aw_str_end(window), hit);
        if (AW_LIKELY(end)) {
            stencils->latest = slot;
            return end;
        }
        slot = slot + 1 == stencils->count ? 0 : slot + 1;
    }
    return NULL;
}

void aw_reader_take_cached(aw_reader *reader)
{
    aw_framer *framer = &reader->framer;
    aw_sink *sink = &reader->sink;
    bool batching = aw_batch_is_allowed(sink);
    aw_stencil_hit hit;

    while (framer->input.window.len && reader->queue.count < (batching ? MOST_WAITING : 1)) {
        const char *end = match_any(&reader->stencils, framer->input.window, &hit);
        if (!end)
            break;
        const aw_stencil *stencil = &reader->stencils.slots[reader->stencils.latest];
        size_t len = (size_t)(end - framer->input.window.data);
        if (len > framer->max_record ||
            !(hit.id.data
                  ? aw_cursor_advance(&reader->heap, &reader->cursor, hit.id, stencil->sequenced)
                  : aw_cursor_pass(&reader->cursor)))
            break;

        aw_position position = stencil->text_start;
        position.offset += framer->input.offset + (stencil->id_leads ? hit.id.len : 0);
        position.line += framer->line;
        aw_part *part = aw_parts_find(&sink->parts, stencil->target);
        if (!batching || !part || part->kind != AW_PART_CALL ||
            !aw_batch_add(sink, (aw_call *)part, &hit.payload, position)) {
            if (sink->batch_count)
                aw_batch_flush(sink);
            reader->queue.position = position;
            aw_sink_append(sink, stencil->target, &hit.payload);
        }
        aw_framer_pass_lines(framer, len, stencil->line_count);
        reader->cached_count++;
        reader->stencils.idle = 0;
    }
    if (sink->batch_count)
        aw_batch_flush(sink);
}
