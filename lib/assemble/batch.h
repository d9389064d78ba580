/* Appends several deltas before tokenizing them, where the caller has not asked to see each. */
#ifndef AW_ASSEMBLE_BATCH_H
#define AW_ASSEMBLE_BATCH_H

#include "assemble/call.h"

static inline bool aw_batch_is_allowed(const aw_sink *sink)
{
    return !(sink->queue->wanted & (AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_DELTA)));
}

/* Puts a call that is not closed in the batch, with room for `len` bytes and a short delta.
 * False if aw_sink_append() must take its next delta. */
static inline bool aw_batch_enter(aw_call *call, size_t len)
{
    aw_sink *sink = call->sink;
    aw_parser *parser = call->parser;
    aw_buf *text = &parser->stream.text;
    size_t room = len + AW_UNESCAPE_SLACK + AW_VEC_SIZE;

    if (call->too_large || call->discarding || call->vouched || call->part.unescaper.high ||
        text->len + room > sink->max_arguments || !aw_buf_reserve(sink->heap, text, room))
        return false;
    if (!parser->batched) {
        parser->batched = true;
        parser->batch_start = text->len;
        parser->next_batched = sink->batched_calls;
        sink->batched_calls = call;
    }
    parser->batch_end =
        (text->capacity < sink->max_arguments ? text->capacity : sink->max_arguments) - AW_VEC_SIZE;
    return true;
}

/* Appends a delta to a call that is not closed. False if aw_sink_append() must take it. */
bool aw_batch_add(aw_call *call, aw_str raw);

/* The same, quickly, where aw_batch_enter() has made room. False if it has not. */
AW_INLINE bool aw_batch_add_short(aw_parser *parser, const char *raw, aw_short_string string)
{
    aw_buf *text = &parser->stream.text;
    size_t len = text->len;

    if (AW_UNLIKELY(len >= parser->batch_end))
        return false;
    text->len = len + aw_short_string_decode(raw, string, text->data + len);
    return true;
}

/* Reads what was appended. Nothing else may be done to the sink before this.
 *
 * News, such as a violation, belongs to the very delta that brought it. So a call that has any is
 * put back as it was before the batch, and marked as `taken_back`; its deltas must then be given to
 * aw_sink_append(). That happens at most twice to a call. Returns whether it did to any. */
bool aw_batch_flush(aw_sink *sink);

#endif
