/* Takes records the short way: by stencil, and in batches. */
#include "stream/reader.h"

#include "assemble/batch.h"
#include "assemble/message.h"

/* Events may wait, so that the loop is left less often, but never for more input. */
enum { MOST_WAITING = 32, CACHE_LINE = 64, PREFETCH_DISTANCE = 4096 };

/* What a stencil's payload goes to, where there is a short way there. */
typedef struct {
    aw_call *call;
    aw_parser *parser;
    aw_open_message *message;
} target;

/* The start of a record in the window. */
typedef struct {
    const char *at;
    uint64_t line;
} place;

typedef struct {
    aw_reader *reader;
    target targets[AW_STENCIL_SLOTS];
    size_t most_waiting;
    place next;
    const char *end;
    bool going;
    place batch_start;
} sweep;

static void find_targets(sweep *s)
{
    aw_sink *sink = &s->reader->sink;
    const aw_stencils *stencils = &s->reader->stencils;
    bool batching = aw_batch_is_allowed(sink);

    s->most_waiting = batching ? MOST_WAITING : 1;
    for (size_t slot = 0; slot < stencils->count; slot++) {
        aw_call *call = aw_sink_find(sink, stencils->slots[slot].target, AW_PART_CALL);
        aw_parser *parser = call && batching ? call->parser : NULL;
        s->targets[slot] =
            (target){parser ? call : NULL, parser,
                     aw_sink_find(sink, stencils->slots[slot].target, AW_PART_MESSAGE)};
    }
}

AW_INLINE void set_position(aw_reader *reader, const aw_stencil *stencil, place record,
                            size_t id_len)
{
    const aw_input *input = &reader->framer.input;
    aw_position *position = &reader->queue.position;

    position->offset = input->offset + (uint64_t)(record.at - input->window.data) +
                       stencil->text_start.offset + (stencil->id_leads ? id_len : 0);
    position->line = record.line + stencil->text_start.line;
    position->column = stencil->text_start.column;
}

static void append_alone(aw_reader *reader, const aw_stencil *stencil, place record,
                         const aw_stencil_hit *hit)
{
    aw_token payload = {hit->payload, (uint32_t)(hit->payload_end - hit->payload),
                        (uint16_t)hit->payload_flags, AW_TOKEN_STRING, false};

    set_position(reader, stencil, record, hit->id.len);
    aw_sink_append(&reader->sink, stencil->target, &payload);
}

/* Goes through the batch's records again, for the calls that have taken it back. */
static void repeat_batch(sweep *s, const char *end)
{
    const aw_stencils *stencils = &s->reader->stencils;
    size_t slot = 0;

    for (place record = s->batch_start; record.at < end; slot = (slot + 1) % stencils->count) {
        const aw_stencil *stencil = &stencils->slots[slot];
        aw_stencil_hit hit;
        const char *next = aw_stencil_match(stencil, record.at, end, &hit);
        if (!next)
            continue;
        if (s->targets[slot].parser && s->targets[slot].parser->taken_back)
            append_alone(s->reader, stencil, record, &hit);
        record = (place){next, record.line + stencil->line_count};
    }
    for (slot = 0; slot < stencils->count; slot++)
        if (s->targets[slot].parser)
            s->targets[slot].parser->taken_back = false;
}

static void flush(sweep *s, const char *end)
{
    if (s->reader->sink.batched_calls && aw_batch_flush(&s->reader->sink))
        repeat_batch(s, end);
}

static AW_NOINLINE void append(sweep *s, size_t slot, place record, aw_stencil_hit hit)
{
    aw_call *call = s->targets[slot].call;

    if (!s->reader->sink.batched_calls)
        s->batch_start = record;
    if (call && aw_batch_add(call, aw_str_between(hit.payload, hit.payload_end)))
        return;
    flush(s, record.at);
    append_alone(s->reader, &s->reader->stencils.slots[slot], record, &hit);
}

/* Returns whether to go on to the next record. */
AW_INLINE bool take(sweep *s, size_t slot, const aw_stencil *stencil, place record,
                    aw_stencil_hit hit)
{
    aw_reader *reader = s->reader;
    const target *to = &s->targets[slot];

    if (to->parser) {
        if (AW_LIKELY(hit.short_payload.len < AW_VEC_SIZE &&
                      aw_batch_add_short(to->parser, hit.payload, hit.short_payload)))
            return true;
    } else if (AW_LIKELY(to->message && !(hit.payload_flags & AW_TOKEN_ESCAPED) &&
                         !reader->sink.batched_calls && aw_message_holds_nothing(to->message))) {
        set_position(reader, stencil, record, hit.id.len);
        aw_message_deliver(&reader->sink, to->message, to->message->len,
                           aw_str_between(hit.payload, hit.payload_end));
        return reader->queue.count < s->most_waiting;
    }
    append(s, slot, record, hit);
    return reader->queue.count < s->most_waiting;
}

/* Takes the record if it fits the stencil in `slot`. */
AW_INLINE bool try_slot(sweep *s, size_t slot, place *record, bool *going)
{
    aw_reader *reader = s->reader;
    const aw_stencil *stencil = &reader->stencils.slots[slot];
    aw_stencil_hit hit;
    const char *next = aw_stencil_match(stencil, record->at, s->end, &hit);

    if (!next || (hit.id.data &&
                  !aw_cursor_advance(&reader->heap, &reader->cursor, hit.id, stencil->sequenced)))
        return false;
    for (const char *ahead = record->at; ahead < next; ahead += 3 * CACHE_LINE)
        for (int i = 0; i < 3; i++)
            __builtin_prefetch(ahead + PREFETCH_DISTANCE + i * CACHE_LINE);
    *going = take(s, slot, stencil, *record, hit);
    *record = (place){next, record->line + stencil->line_count};
    reader->cached_count++;
    return true;
}

/* Takes records for as long as they fit one stencil. Returns whether there was any. */
static AW_NOINLINE bool sweep_one(sweep *s, size_t slot)
{
    place record = s->next;
    bool going = true;

    while (going && try_slot(s, slot, &record, &going))
        continue;
    bool moved = record.at != s->next.at;
    s->next = record;
    s->going = going;
    return moved;
}

/* Takes records that change their stencil too often for the processor to foresee. */
static AW_NOINLINE void sweep_mixed(sweep *s)
{
    aw_stencil_selector selector;
    place record = s->next;
    bool going = true;

    aw_stencils_find_selector(&s->reader->stencils, &selector);
    while (going && selector.offset && (size_t)(s->end - record.at) > selector.offset &&
           try_slot(s, aw_stencil_select(&selector, record.at), &record, &going))
        continue;
    s->next = record;
    s->going = going;
}

void aw_reader_take_cached(aw_reader *reader)
{
    aw_stencils *stencils = &reader->stencils;
    aw_framer *framer = &reader->framer;
    aw_str window = framer->input.window;
    unsigned runs = 0;
    sweep s;

    s.reader = reader;
    s.next = (place){window.data, framer->line};
    /* No record that fits before this is too large. */
    s.end =
        window.data + (window.len < reader->longest_cached ? window.len : reader->longest_cached);
    s.going = window.len > 0;
    find_targets(&s);
    for (size_t slot = stencils->latest, untried = stencils->count; s.going && untried;) {
        untried--;
        if (sweep_one(&s, slot)) {
            stencils->latest = slot;
            untried = stencils->count - 1;
            if (++runs == 2 && s.going) {
                sweep_mixed(&s);
                untried++;
            }
        }
        slot = slot + 1 == stencils->count ? 0 : slot + 1;
    }
    if (!runs)
        return;
    flush(&s, s.next.at);
    aw_framer_pass_lines(framer, (size_t)(s.next.at - window.data),
                         (size_t)(s.next.line - framer->line));
    stencils->idle = 0;
}
