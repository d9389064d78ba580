/* Takes records the short way: by stencil, and in batches. */
#include "stream/sweep.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 32 };

const aw_sweep_loops *aw_choose_sweep_loops(void)
{
    static const aw_sweep_loops anywhere = {aw_sweep_call, aw_sweep_message, aw_sweep_calls};

#ifdef AW_DISPATCH_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return &aw_sweep_loops_avx2;
#endif
    return &anywhere;
}

static void append_alone(aw_reader *reader, const aw_stencil *stencil, aw_sweep_place record,
                         const aw_stencil_hit *hit)
{
    aw_token payload = {hit->payload.data, (uint32_t)hit->payload.len, (uint16_t)hit->flags,
                        AW_TOKEN_STRING, false};

    reader->queue.position = aw_sweep_position(reader, stencil, record, hit->id);
    aw_sink_append(&reader->sink, stencil->target, &payload);
}

/* The parser of the stencil's target, if that is a call that has one. */
static aw_parser *parser_of(aw_reader *reader, const aw_stencil *stencil)
{
    aw_call *call = aw_sink_find(&reader->sink, stencil->target, AW_PART_CALL);

    return call ? call->parser : NULL;
}

/* Goes through the batch's records again, for the calls that have taken it back. */
static AW_NOINLINE void repeat_batch(const aw_sweep *sweep)
{
    aw_reader *reader = sweep->reader;
    const aw_stencils *stencils = &reader->stencils;
    size_t slot = 0;

    for (aw_sweep_place record = sweep->batch_start; record.at < sweep->next.at;
         slot = (slot + 1) % stencils->count) {
        const aw_stencil *stencil = &stencils->slots[slot];
        aw_stencil_hit hit;
        const char *next = aw_stencil_match(stencil, NULL, record.at, sweep->next.at, &hit);
        if (!next)
            continue;
        const aw_parser *parser = parser_of(reader, stencil);
        if (parser && parser->taken_back)
            append_alone(reader, stencil, record, &hit);
        record = (aw_sweep_place){next, record.line + stencil->line_count};
    }
    for (slot = 0; slot < stencils->count; slot++) {
        aw_parser *parser = parser_of(reader, &stencils->slots[slot]);
        if (parser)
            parser->taken_back = false;
    }
}

AW_INLINE void flush(const aw_sweep *sweep)
{
    if (AW_UNLIKELY(aw_batch_flush(&sweep->reader->sink)))
        repeat_batch(sweep);
}

void aw_sweep_append(aw_sweep *sweep, const aw_stencil *stencil, aw_call *call,
                     const aw_stencil_hit *hit)
{
    if (!sweep->reader->sink.batched_calls)
        sweep->batch_start = sweep->next;
    if (call && aw_batch_add(call, hit->payload))
        return;
    flush(sweep);
    append_alone(sweep->reader, stencil, sweep->next, hit);
}

/* The stencil's target, if that is a call whose deltas may be batched. */
AW_INLINE aw_call *batched_target(const aw_sweep *sweep, const aw_stencil *stencil)
{
    aw_call *call = aw_sink_find(&sweep->reader->sink, stencil->target, AW_PART_CALL);

    return call && call->parser && sweep->most_waiting > 1 ? call : NULL;
}

/* Returns whether any record was taken. */
AW_INLINE bool sweep_with(aw_sweep *sweep, const aw_stencil *stencil)
{
    aw_reader *reader = sweep->reader;
    const char *start = sweep->next.at;
    aw_call *call = batched_target(sweep, stencil);

    if (call)
        reader->sweep_loops->call(sweep, stencil, call);
    else
        reader->sweep_loops->message(sweep, stencil,
                                     aw_sink_find(&reader->sink, stencil->target, AW_PART_MESSAGE));
    return sweep->next.at != start;
}

/* The same with all the stencils at once, if they are those of calls, and alike. */
static bool sweep_with_all(aw_sweep *sweep)
{
    const aw_stencils *stencils = &sweep->reader->stencils;
    const char *start = sweep->next.at;
    aw_call *calls[AW_STENCIL_SLOTS];
    aw_stencil_selector selector;

    for (size_t slot = 0; slot < stencils->count; slot++)
        if (!(calls[slot] = batched_target(sweep, &stencils->slots[slot])))
            return false;
    if (aw_stencils_find_selector(stencils, &selector))
        sweep->reader->sweep_loops->calls(sweep, &selector, calls);
    return sweep->next.at != start;
}

/* Goes on where the latest stencil has stopped fitting. */
static AW_NOINLINE void sweep_with_others(aw_sweep *sweep, unsigned runs)
{
    aw_stencils *stencils = &sweep->reader->stencils;
    size_t slot = stencils->latest;

    for (size_t untried = stencils->count - 1; untried && sweep->next.at < sweep->end;) {
        slot = slot + 1 == stencils->count ? 0 : slot + 1;
        untried--;
        if (!sweep_with(sweep, &stencils->slots[slot]))
            continue;
        stencils->latest = slot;
        untried = stencils->count - 1;
        /* Where the stencil has changed once, it will again, and unforeseeably. */
        if (++runs == 2 && sweep->next.at < sweep->end && sweep_with_all(sweep))
            untried++;
    }
}

void aw_reader_take_cached(aw_reader *reader)
{
    aw_stencils *stencils = &reader->stencils;
    aw_framer *framer = &reader->framer;
    const aw_str *window = &framer->input.window;
    aw_sweep sweep;

    sweep.reader = reader;
    sweep.next.at = window->data;
    sweep.next.line = framer->line;
    /* No record that fits before this is too large. */
    sweep.end =
        window->data + (window->len < framer->max_record ? window->len : framer->max_record);
    sweep.most_waiting = aw_batch_is_allowed(&reader->sink) ? MOST_WAITING : 1;
    sweep.last_ids[0].data = sweep.last_ids[1].data = NULL;

    bool fitted = sweep_with(&sweep, &stencils->slots[stencils->latest]);
    if (sweep.next.at < sweep.end && stencils->count > 1)
        sweep_with_others(&sweep, fitted);
    if (sweep.next.at == window->data)
        return;
    flush(&sweep);
    for (size_t i = 0; AW_UNLIKELY(stencils->ids) && i < AW_COUNT(sweep.last_ids); i++)
        if (sweep.last_ids[i].data)
            aw_cursor_advance(&reader->heap, &reader->cursor, sweep.last_ids[i], false);
    aw_framer_pass_lines(framer, (size_t)(sweep.next.at - window->data),
                         (size_t)(sweep.next.line - framer->line));
    stencils->idle = 0;
}
