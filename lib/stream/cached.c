/* Takes records the short way: by stencil, and in batches. */
#include "stream/sweep.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 32 };

static void find_targets(aw_sweep *sweep)
{
    aw_sink *sink = &sweep->reader->sink;
    const aw_stencils *stencils = &sweep->reader->stencils;
    bool batching = aw_batch_is_allowed(sink);

    sweep->most_waiting = batching ? MOST_WAITING : 1;
    sweep->targets[0] = (aw_sweep_target){0};
    sweep->target_count = stencils->count;
    for (size_t slot = 0; slot < sweep->target_count; slot++) {
        aw_item item = stencils->slots[slot].target;
        aw_open_message *message = aw_sink_find(sink, item, AW_PART_MESSAGE);
        aw_call *call = batching && !message ? aw_sink_find(sink, item, AW_PART_CALL) : NULL;
        aw_parser *parser = call ? call->parser : NULL;
        sweep->targets[slot] = (aw_sweep_target){parser ? call : NULL, parser, message};
        if (parser && slot == stencils->latest)
            aw_batch_enter(call, 0);
    }
}

static AW_NOINLINE const char *match(const aw_sweep *sweep, size_t slot, aw_sweep_place record,
                                     aw_stencil_hit *hit)
{
    return aw_stencil_match(&sweep->reader->stencils, slot, NULL, record.at, sweep->end, hit);
}

static void append_alone(aw_reader *reader, size_t slot, aw_sweep_place record,
                         const aw_stencil_hit *hit)
{
    const aw_stencil *stencil = &reader->stencils.slots[slot];
    aw_token payload = {hit->payload, (uint32_t)(hit->payload_end - hit->payload),
                        (uint16_t)hit->payload_flags, AW_TOKEN_STRING, false};

    reader->queue.position = aw_sweep_position(reader, stencil, record, hit->id.len);
    aw_sink_append(&reader->sink, stencil->target, &payload);
}

/* Goes through the batch's records again, for the calls that have taken it back. */
static void repeat_batch(aw_sweep *sweep, const char *end)
{
    const aw_stencils *stencils = &sweep->reader->stencils;
    size_t slot = 0;

    for (aw_sweep_place record = sweep->batch_start; record.at < end;
         slot = slot + 1 < sweep->target_count ? slot + 1 : 0) {
        aw_stencil_hit hit;
        const char *next = match(sweep, slot, record, &hit);
        if (!next)
            continue;
        if (sweep->targets[slot].parser && sweep->targets[slot].parser->taken_back)
            append_alone(sweep->reader, slot, record, &hit);
        record = (aw_sweep_place){next, record.line + stencils->slots[slot].line_count};
    }
    for (slot = 0; slot < sweep->target_count; slot++)
        if (sweep->targets[slot].parser)
            sweep->targets[slot].parser->taken_back = false;
}

static void flush(aw_sweep *sweep, const char *end)
{
    if (sweep->reader->sink.batched_calls && aw_batch_flush(&sweep->reader->sink))
        repeat_batch(sweep, end);
}

void aw_sweep_append(aw_sweep *sweep, size_t slot, aw_sweep_place record)
{
    aw_call *call = sweep->targets[slot].call;
    aw_stencil_hit hit;

    if (!match(sweep, slot, record, &hit))
        return;
    if (!sweep->reader->sink.batched_calls)
        sweep->batch_start = record;
    if (call && aw_batch_add(call, aw_str_between(hit.payload, hit.payload_end)))
        return;
    flush(sweep, record.at);
    append_alone(sweep->reader, slot, record, &hit);
}

static AW_NOINLINE void sweep_anywhere(aw_sweep *sweep, size_t slot)
{
    aw_sweep_records(sweep, slot);
}

/* Returns whether any record was taken. */
static bool sweep_with(aw_sweep *sweep, size_t slot)
{
    const char *start = sweep->next.at;

#ifdef AW_DISPATCH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        aw_sweep_records_avx2(sweep, slot);
    else
#endif
        sweep_anywhere(sweep, slot);
    return sweep->next.at != start;
}

void aw_reader_take_cached(aw_reader *reader)
{
    aw_stencils *stencils = &reader->stencils;
    aw_framer *framer = &reader->framer;
    aw_str window = framer->input.window;
    unsigned runs = 0;
    aw_sweep sweep;

    sweep.reader = reader;
    sweep.next = (aw_sweep_place){window.data, framer->line};
    /* No record that fits before this is too large. */
    sweep.end = window.data + (window.len < framer->max_record ? window.len : framer->max_record);
    sweep.going = true;
    sweep.last_ids[0] = sweep.last_ids[1] = AW_NO_STR;
    sweep.batch_start = sweep.next;
    find_targets(&sweep);
    for (size_t slot = stencils->latest, untried = stencils->count;
         sweep.going && untried && sweep.next.at < sweep.end;) {
        untried--;
        if (sweep_with(&sweep, slot)) {
            stencils->latest = slot;
            untried = stencils->count - 1;
            /* Where the stencil has changed once, it will again, and unforeseeably. */
            if (++runs == 2 && sweep.going && sweep_with(&sweep, AW_ANY_SLOT))
                untried++;
        }
        slot = slot + 1 == stencils->count ? 0 : slot + 1;
    }
    flush(&sweep, sweep.next.at);
    if (!runs)
        return;
    for (size_t i = 0; i < AW_COUNT(sweep.last_ids); i++)
        if (sweep.last_ids[i].data)
            aw_cursor_advance(&reader->heap, &reader->cursor, sweep.last_ids[i], false);
    aw_framer_pass_lines(framer, (size_t)(sweep.next.at - window.data),
                         (size_t)(sweep.next.line - framer->line));
    stencils->idle = 0;
}
