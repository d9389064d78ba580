/* Takes records the short way: by stencil, and in batches. */
#include "stream/reader.h"

#include "assemble/batch.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 16 };

/* The calls that may be batched, by the slots of their stencils; NULL for any other target. */
static void find_calls(aw_reader *reader, aw_call **calls)
{
    for (size_t slot = 0; slot < reader->stencils.count; slot++) {
        aw_call *call =
            aw_sink_find(&reader->sink, reader->stencils.slots[slot].target, AW_PART_CALL);
        calls[slot] = call && call->parser && aw_batch_is_allowed(&reader->sink) ? call : NULL;
    }
}

/* Returns whether to go on to the next record. */
static AW_NOINLINE bool append(aw_reader *reader, aw_item target, aw_call *call, aw_token *payload,
                               const aw_position *position)
{
    aw_sink *sink = &reader->sink;

    if (call && aw_batch_add(call, aw_token_raw(payload), *position))
        return true;
    if (sink->batch_count)
        aw_batch_flush(sink);
    reader->queue.position = *position;
    aw_sink_append(sink, target, payload);
    return reader->queue.count < (aw_batch_is_allowed(sink) ? MOST_WAITING : 1);
}

void aw_reader_take_cached(aw_reader *reader)
{
    aw_stencils *stencils = &reader->stencils;
    aw_framer *framer = &reader->framer;
    const char *const start = framer->input.window.data;
    const char *const end = aw_str_end(framer->input.window);
    const char *at = start;
    uint64_t line = framer->line;
    size_t slot = stencils->latest;
    size_t misses = 0;
    aw_call *calls[AW_STENCIL_SLOTS] = {0};

    find_calls(reader, calls);
    for (bool going = at < end; going;) {
        const aw_stencil *stencil = &stencils->slots[slot];
        aw_stencil_hit hit = {0};
        const char *next = aw_stencil_match(stencil, at, end, &hit);
        if (AW_UNLIKELY(!next)) {
            slot = slot + 1 == stencils->count ? 0 : slot + 1;
            going = ++misses < stencils->count;
            continue;
        }
        if (AW_UNLIKELY((size_t)(next - at) > framer->max_record))
            break;

        aw_position position = {framer->input.offset + (uint64_t)(at - start) +
                                    stencil->text_start.offset,
                                line + stencil->text_start.line, stencil->text_start.column};
        if (hit.id.data) {
            if (!aw_cursor_advance(&reader->heap, &reader->cursor, hit.id, stencil->sequenced))
                break;
            position.offset += stencil->id_leads ? hit.id.len : 0;
        } else if (!aw_cursor_pass(&reader->cursor)) {
            break;
        }
        if (!calls[slot] || hit.short_payload.len == AW_VEC_SIZE ||
            !aw_batch_add_short(&reader->sink, calls[slot], hit.payload, hit.short_payload,
                                position)) {
            aw_token payload = {hit.payload, (uint32_t)(hit.payload_end - hit.payload),
                                (uint16_t)hit.payload_flags, AW_TOKEN_STRING, false};
            going = append(reader, stencil->target, calls[slot], &payload,
                           &(aw_position){position.offset, position.line, position.column});
        }
        at = next;
        line += stencil->line_count;
        misses = 0;
        reader->cached_count++;
    }
    if (at == start)
        return;
    aw_framer_pass_lines(framer, (size_t)(at - start), (size_t)(line - framer->line));
    stencils->latest = slot;
    stencils->idle = 0;
    if (reader->sink.batch_count)
        aw_batch_flush(&reader->sink);
}
