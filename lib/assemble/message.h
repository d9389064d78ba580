/* An open message. Its text is passed on, and kept only where it is needed. */
#ifndef AW_ASSEMBLE_MESSAGE_H
#define AW_ASSEMBLE_MESSAGE_H

#include "assemble/assembler.h"

typedef struct aw_open_message {
    aw_part part;
    aw_message about;
    aw_event_kind delta_kind;
    bool keeps_text;
    uint64_t len;
    char tail[3]; /* The start of a character that the next delta may finish. */
    size_t tail_len;
} aw_open_message;

/* Whether a delta that needs no decoding can go straight to aw_message_deliver(). */
static inline bool aw_message_holds_nothing(const aw_open_message *open)
{
    return !open->tail_len && !open->part.unescaper.high;
}

/* Makes the text its first `keep` bytes and `text`, which is valid UTF-8 and lasts as long as the
 * event. */
AW_INLINE void aw_message_deliver(aw_sink *sink, aw_open_message *open, uint64_t keep, aw_str text,
                                  aw_position position)
{
    aw_event *event = text.len || keep < open->len
                          ? aw_queue_add_at(sink->queue, open->delta_kind, position)
                          : NULL;

    if (event) {
        event->message = &open->about;
        event->text = text;
        event->keep = keep;
        event->rewrites = keep < open->len;
    }
    open->len = keep + text.len;
    if (open->keeps_text && !sink->heap->failure) {
        open->part.text.len = (size_t)keep;
        aw_buf_append(sink->heap, &open->part.text, text);
    }
}

void aw_message_append(aw_sink *sink, aw_open_message *open, const aw_token *string);
void aw_message_append_text(aw_sink *sink, aw_open_message *open, aw_str text);
bool aw_message_restate(aw_sink *sink, aw_open_message *open, aw_str text);

/* After memory has run out: drops the text that is held, since part of it may be missing. */
void aw_message_abandon(aw_open_message *open);

#endif
