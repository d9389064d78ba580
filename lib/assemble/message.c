#include "assemble/message.h"

#include "base/utf8.h"

static void announce(aw_sink *sink, aw_event_kind kind, const aw_open_message *open)
{
    aw_event *event = aw_queue_add_timed(sink->queue, kind);

    if (event)
        event->message = &open->about;
}

aw_item aw_sink_message_open(aw_sink *sink, const aw_message *about)
{
    aw_open_message *open = aw_sink_open_part(sink, AW_PART_MESSAGE, sizeof *open);

    if (!open)
        return 0;
    open->about = *about;
    open->about.index = sink->message_count++;
    open->about.role =
        about->role.data ? aw_part_keep(sink, &open->part, about->role) : AW_STR("assistant");
    open->about.id = aw_part_keep(sink, &open->part, about->id);
    open->about.agent = aw_part_keep(sink, &open->part, about->agent);
    open->delta_kind = about->kind == AW_MESSAGE_REASONING ? AW_EVENT_REASONING : AW_EVENT_TEXT;
    open->keeps_text = about->provisional || aw_answer_wants_message(&sink->answer, &open->about);
    announce(sink, AW_EVENT_MESSAGE_START, open);
    return aw_sink_confirm_start(sink, &open->part);
}

/* Makes the text its first `keep` bytes and `text`, which is valid UTF-8 and lasts as long as the
 * event. */
AW_INLINE void deliver(aw_sink *sink, aw_open_message *open, uint64_t keep, aw_str text)
{
    aw_event *event =
        text.len || keep < open->len ? aw_queue_add(sink->queue, open->delta_kind) : NULL;

    if (event) {
        event->message = &open->about;
        event->text = text;
        event->keep = keep;
        event->rewrites = keep < open->len;
    }
    open->len = keep + text.len;
    if (open->keeps_text && !sink->heap->failure) {
        open->part.text.len = open->recalled + (size_t)keep;
        aw_buf_append(sink->heap, &open->part.text, text);
    }
}

/* Room in the queue's arena for the tail and `len` more bytes, with the tail in it. */
static char *start_delta(aw_sink *sink, const aw_open_message *open, size_t len)
{
    char *room =
        aw_arena_take(sink->heap, &sink->queue->arena, sizeof open->tail + AW_UNESCAPE_SLACK + len);

    return room ? memcpy(room, open->tail, sizeof open->tail) : NULL;
}

static void finish_delta(aw_sink *sink, aw_open_message *open, aw_str text, bool last)
{
    open->tail_len = last ? 0 : aw_utf8_unfinished_tail(text);
    text.len -= open->tail_len;
    memcpy(open->tail, aw_str_end(text), open->tail_len);
    aw_part_report_surrogates(sink, &open->part);
    deliver(sink, open, open->len, aw_queue_repair(sink->queue, text));
}

void aw_message_append(aw_sink *sink, aw_open_message *open, const aw_token *string)
{
    if (AW_LIKELY(!(string->flags & ~(AW_TOKEN_WIDE | AW_TOKEN_ESCAPED)) &&
                  aw_message_holds_nothing(open))) {
        deliver(sink, open, open->len, aw_string_text(sink->heap, &sink->queue->arena, string));
        return;
    }
    char *text = start_delta(sink, open, string->len);
    if (!text)
        return;
    size_t len = aw_unescape(&open->part.unescaper, aw_token_raw(string), text + open->tail_len);
    finish_delta(sink, open, (aw_str){text, open->tail_len + len}, false);
}

static void append_decoded(aw_sink *sink, aw_open_message *open, aw_str added, bool last)
{
    char *text = start_delta(sink, open, added.len);

    if (!text)
        return;
    size_t len = open->tail_len + aw_unescape_finish(&open->part.unescaper, text + open->tail_len);
    memcpy(text + len, added.data, added.len);
    finish_delta(sink, open, (aw_str){text, len + added.len}, last);
}

void aw_message_append_text(aw_sink *sink, aw_open_message *open, aw_str text)
{
    if (text.len)
        append_decoded(sink, open, text, false);
}

bool aw_message_restate(aw_sink *sink, aw_open_message *open, aw_str text)
{
    aw_str held = aw_buf_view(&open->part.text);

    if (!open->keeps_text || !text.data)
        return false;
    text = aw_queue_repair(sink->queue, text);
    bool contradicts = !aw_str_starts_with(text, held);
    size_t keep = contradicts ? 0 : held.len;
    open->tail_len = 0;
    open->part.unescaper.high = 0;
    text = aw_arena_copy(sink->heap, &sink->queue->arena, aw_str_skip(text, keep));
    deliver(sink, open, keep, text);
    return contradicts;
}

void aw_message_abandon(aw_open_message *open)
{
    open->part.text.len = open->recalled = open->tail_len = 0;
    open->part.unescaper.high = 0;
}

void aw_sink_message_keep(aw_sink *sink, aw_item item)
{
    aw_open_message *open = aw_sink_find(sink, item, AW_PART_MESSAGE);

    if (open)
        open->keeps_text = true;
}

void aw_sink_message_recall(aw_sink *sink, aw_item item, aw_token *string)
{
    aw_open_message *open = aw_sink_find(sink, item, AW_PART_MESSAGE);

    if (!open || !open->keeps_text)
        return;
    aw_string_append(sink->heap, &open->part.text, aw_token_raw(string));
    open->recalled = open->part.text.len - (size_t)open->len;
}

uint64_t aw_sink_message_length(aw_sink *sink, aw_item item)
{
    aw_open_message *open = aw_sink_find(sink, item, AW_PART_MESSAGE);

    return open ? open->len : 0;
}

void aw_sink_message_withdraw(aw_sink *sink, aw_item item)
{
    aw_open_message *open = aw_sink_find(sink, item, AW_PART_MESSAGE);

    if (open)
        open->about.withdrawn = true;
    aw_sink_message_close(sink, item);
}

void aw_sink_message_close(aw_sink *sink, aw_item item)
{
    aw_open_message *open = aw_sink_find(sink, item, AW_PART_MESSAGE);

    if (!open)
        return;
    if (open->tail_len || open->part.unescaper.high)
        append_decoded(sink, open, AW_STR(""), true);
    if (aw_answer_wants_message(&sink->answer, &open->about))
        aw_answer_take_message(sink, &open->about, aw_buf_view(&open->part.text));
    announce(sink, AW_EVENT_MESSAGE_END, open);
    aw_sink_confirm_end(sink, &open->part);
}
