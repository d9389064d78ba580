/* Takes records the short way: by stencil, and in batches. */
#include "fastpath/sweep.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 64 };

const aw_sweep_loops *aw_choose_sweep_loops(void)
{
    static const aw_sweep_loops anywhere = AW_SWEEP_LOOPS;

    return aw_has_avx2() ? &aw_sweep_loops_avx2 : &anywhere;
}

static const char *match(aw_sweep *sweep, const aw_stencil *stencil, aw_sweep_place record,
                         aw_stencil_hit *hit)
{
    return sweep->fast->loops->match(stencil, aw_str_between(record.at, sweep->end), hit,
                                     &sweep->hole_id);
}

static void append_alone(const aw_sweep *sweep, const aw_stencil *stencil, aw_sweep_place record,
                         const aw_stencil_hit *hit, aw_str id)
{
    aw_fastpath *fast = sweep->fast;
    aw_token payload = {hit->payload.data, (uint32_t)hit->payload.len, (uint16_t)hit->flags,
                        AW_TOKEN_STRING, false};

    fast->parts.queue->position = aw_sweep_position(sweep, stencil, record, id);
    aw_sink_append(fast->parts.sink, stencil->target, &payload);
}

/* Goes through the batches' records again, for the slots whose calls have taken theirs back. */
static AW_NOINLINE void repeat_batches(aw_sweep *sweep, unsigned slots)
{
    const aw_stencils *stencils = &sweep->fast->stencils;
    size_t slot = 0;

    for (aw_sweep_place record = sweep->batch_start; record.at < sweep->next.at;
         slot = (slot + 1) % stencils->count) {
        const aw_stencil *stencil = &stencils->slots[slot];
        aw_stencil_hit hit;
        const char *next = match(sweep, stencil, record, &hit);
        if (!next)
            continue;
        if (slots & 1U << slot)
            append_alone(sweep, stencil, record, &hit, sweep->hole_id);
        record = (aw_sweep_place){next, record.line + stencil->line_count};
    }
}

AW_INLINE void read_batches(aw_sweep *sweep)
{
    unsigned taken_back = 0;

    for (; sweep->batching; sweep->batching &= sweep->batching - 1) {
        size_t slot = aw_first_bit(sweep->batching);
        taken_back |= (unsigned)!aw_batch_read(&sweep->batches[slot]) << slot;
    }
    if (AW_UNLIKELY(taken_back))
        repeat_batches(sweep, taken_back);
}

/* The batch of the stencil's call, with room for `len` bytes and a short delta. NULL if
 * aw_sink_append() must take the next delta. */
AW_INLINE aw_batch *enter_batch(aw_sweep *sweep, const aw_stencil *stencil, size_t len)
{
    size_t slot = (size_t)(stencil - sweep->fast->stencils.slots);
    size_t room = len + AW_UNESCAPE_SLACK + AW_VEC_SIZE;
    aw_batch *batch = &sweep->batches[slot];
    aw_call *call = aw_sink_quiet_call(sweep->fast->parts.sink, stencil->target);
    aw_buf *text = call ? aw_call_plain_text(call, room) : NULL;

    if (!text || !aw_buf_reserve(sweep->fast->parts.heap, text, room))
        return NULL;
    if (!sweep->batching)
        sweep->batch_start = sweep->next;
    if (!(sweep->batching & 1U << slot))
        *batch = (aw_batch){call, text, text->len, 0};
    sweep->batching |= 1U << slot;
    batch->end = aw_call_text_room(call) - AW_VEC_SIZE;
    return batch;
}

AW_INLINE bool is_going(const aw_sweep *sweep)
{
    return sweep->next.at < sweep->end && sweep->fast->parts.queue->count < sweep->most_waiting;
}

static AW_NOINLINE void remember_record(const aw_sweep *sweep, const aw_stencil *stencil,
                                        const char *end)
{
    aw_position text = aw_stencil_position(stencil, 0, 0, sweep->hole_id);

    aw_buf_set(sweep->fast->parts.heap, sweep->fast->last_record,
               aw_str_between(sweep->next.at + text.offset, end));
}

/* Takes the next record, whatever its payload and target, if it fits. */
AW_INLINE bool take_one(aw_sweep *sweep, const aw_stencil *stencil, bool *is_long)
{
    aw_stencil_hit hit;
    const char *next = match(sweep, stencil, sweep->next, &hit);

    if (!next || (sweep->fast->stencils.ids && !aw_sweep_take_id(sweep, stencil, sweep->next.at)))
        return false;
    aw_str id = sweep->hole_id;
    if (AW_UNLIKELY(stencil->is_remembered))
        remember_record(sweep, stencil, next);
    const aw_batch *batch = enter_batch(sweep, stencil, hit.payload.len);
    if (batch) {
        batch->text->len += aw_string_decode(hit.payload, batch->text->data + batch->text->len);
    } else {
        read_batches(sweep);
        append_alone(sweep, stencil, sweep->next, &hit, id);
    }
    aw_sweep_pass(sweep, stencil, next, 1);
    *is_long = hit.payload.len >= AW_VEC_SIZE || hit.flags & AW_TOKEN_ESCAPED;
    return true;
}

/* Takes a long or escaped delta. If the one before was such too, it keeps going while the next ones
 * are. Returns whether the next record may fit. */
static AW_NOINLINE bool take_long_deltas(aw_sweep *sweep, const aw_stencil *stencil)
{
    bool in_row = sweep->next.at == sweep->after_long;
    bool is_long;

    do {
        if (!take_one(sweep, stencil, &is_long))
            return false;
    } while (in_row && is_long && is_going(sweep));
    sweep->after_long = sweep->next.at;
    return true;
}

/* Returns whether the record at which it stopped may still fit. */
AW_INLINE bool take_short_deltas(aw_sweep *sweep, const aw_stencil *stencil)
{
    aw_fastpath *fast = sweep->fast;
    aw_open_message *message = aw_sink_message(fast->parts.sink, stencil->target);

    if (message)
        return sweep->batching || stencil->is_remembered ||
               !aw_message_can_burst(fast->parts.sink, message) ||
               fast->loops->message(sweep, stencil, message);
    const aw_batch *batch = enter_batch(sweep, stencil, 0);
    return !batch || fast->loops->call(sweep, stencil, batch);
}

/* Returns whether any record was taken. */
AW_INLINE bool sweep_with(aw_sweep *sweep, const aw_stencil *stencil)
{
    const char *start = sweep->next.at;

    while (take_short_deltas(sweep, stencil) && is_going(sweep) &&
           take_long_deltas(sweep, stencil) && is_going(sweep))
        continue;
    return sweep->next.at != start;
}

static bool take_one_of_any(aw_sweep *sweep)
{
    const aw_stencils *stencils = &sweep->fast->stencils;
    const char *start = sweep->next.at;

    for (size_t slot = 0; slot < stencils->count && sweep->next.at == start; slot++)
        take_long_deltas(sweep, &stencils->slots[slot]);
    return sweep->next.at != start;
}

static bool enter_all(aw_sweep *sweep)
{
    const aw_stencils *stencils = &sweep->fast->stencils;

    for (size_t slot = 0; slot < stencils->count; slot++)
        if (!enter_batch(sweep, &stencils->slots[slot], 0))
            return false;
    return true;
}

/* The same with all the stencils at once, if they are those of calls, and alike. */
static bool sweep_with_all(aw_sweep *sweep)
{
    const char *start = sweep->next.at;
    const aw_stencil_selector *selector = aw_stencils_selector(&sweep->fast->stencils);

    while (selector && is_going(sweep) && enter_all(sweep) &&
           sweep->fast->loops->calls(sweep, selector) && take_one_of_any(sweep))
        continue;
    return sweep->next.at != start;
}

/* Goes on where the latest stencil has stopped fitting. */
static AW_NOINLINE void sweep_with_others(aw_sweep *sweep, unsigned turns)
{
    aw_stencils *stencils = &sweep->fast->stencils;
    size_t slot = stencils->latest;

    for (size_t untried = stencils->count - 1; untried && is_going(sweep);) {
        slot = slot + 1 == stencils->count ? 0 : slot + 1;
        untried--;
        if (!sweep_with(sweep, &stencils->slots[slot]))
            continue;
        stencils->latest = slot;
        untried = stencils->count - 1;
        /* Where the stencil has changed once, it will again, and unforeseeably. */
        if (++turns == 2 && is_going(sweep) && sweep_with_all(sweep))
            untried++;
    }
}

void aw_sweep_window(aw_fastpath *fast)
{
    aw_stencils *stencils = &fast->stencils;
    aw_framer *framer = fast->parts.framer;
    const aw_str *window = &framer->input.window;
    uint64_t line = aw_framer_position(framer).line;
    aw_sweep sweep;

    sweep.fast = fast;
    sweep.next = sweep.batch_start = (aw_sweep_place){window->data, line};
    /* No record that fits before this is too large. */
    sweep.end = window->data + aw_least(window->len, fast->longest_record);
    sweep.most_waiting = aw_sink_shows_deltas(fast->parts.sink) ? 1 : MOST_WAITING;
    sweep.batching = 0;
    sweep.after_long = NULL;
    sweep.hole_id = AW_NO_STR;
    sweep.last_record = sweep.last_data = NULL;

    bool fitted = sweep_with(&sweep, &stencils->slots[stencils->latest]);
    if (stencils->count > 1 && is_going(&sweep))
        sweep_with_others(&sweep, fitted);
    read_batches(&sweep);
    if (sweep.next.at == window->data)
        return;
    if (AW_UNLIKELY(sweep.last_data))
        aw_cursor_keep(fast->parts.heap, fast->parts.cursor,
                       aw_str_between(sweep.last_record, sweep.next.at), sweep.last_data);
    aw_framer_pass_lines(framer, (size_t)(sweep.next.at - window->data),
                         (size_t)(sweep.next.line - line));
    stencils->idle = 0;
}
