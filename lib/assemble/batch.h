/* Appends several deltas before tokenizing them, where the caller has not asked to see each. */
#ifndef AW_ASSEMBLE_BATCH_H
#define AW_ASSEMBLE_BATCH_H

#include "assemble/call.h"

static inline bool aw_batch_is_allowed(const aw_sink *sink)
{
    return !(sink->queue->wanted & (AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_DELTA)));
}

/* Whether `len` more bytes can be put at the end of the text with nothing else to do. */
static inline bool aw_call_takes_plainly(const aw_call *call, size_t len)
{
    return !call->too_large && !call->discarding && !call->vouched && !call->part.unescaper.high &&
           call->parser->stream.text.len + len <= call->sink->max_arguments;
}

/* Puts a call that is not closed in the batch, with room for `len` bytes and a short delta.
 * False if aw_sink_append() must take its next delta. */
static inline bool aw_batch_enter(aw_call *call, size_t len)
{
    aw_sink *sink = call->sink;
    aw_parser *parser = call->parser;
    aw_buf *text = &parser->stream.text;
    size_t room = len + AW_UNESCAPE_SLACK + AW_VEC_SIZE;

    if (!aw_call_takes_plainly(call, room) || !aw_buf_reserve(sink->heap, text, room))
        return false;
    if (!parser->batch_end) {
        parser->batch_start = text->len;
        parser->next_batched = sink->batched_calls;
        sink->batched_calls = call;
    }
    parser->batch_end = aw_least(text->capacity, sink->max_arguments) - AW_VEC_SIZE;
    return true;
}

/* Appends a delta to a call that is not closed. False if aw_sink_append() must take it. */
bool aw_batch_add(aw_call *call, aw_str raw);

/* Whether the call is in the batch, and has room for a short delta. */
AW_INLINE bool aw_batch_has_room(const aw_parser *parser)
{
    return parser->stream.text.len < parser->batch_end;
}

AW_INLINE void aw_batch_add_short(aw_parser *parser, const char *raw, aw_short_string string)
{
    aw_buf *text = &parser->stream.text;
    size_t len = text->len;

    text->len = len + aw_short_string_decode(raw, string, text->data + len);
}

/* Ends the batch. Nothing else may be done to the sink before this.
 *
 * News, such as a violation, belongs to the very delta that brought it. So a call that has any is
 * put back as it was before the batch, and marked as `taken_back`; its deltas must then be given to
 * aw_sink_append(). That happens at most twice to a call. Returns whether it did to any. */
bool aw_batch_flush(aw_sink *sink);

#endif
