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
    if (!parser->batch_end) {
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

/* Whether the call is in the batch, and has room for a short delta. */
AW_INLINE bool aw_batch_has_room(const aw_call *call)
{
    return call->parser->stream.text.len < call->parser->batch_end;
}

AW_INLINE void aw_batch_add_short(aw_call *call, const char *raw, aw_short_string string)
{
    aw_buf *text = &call->parser->stream.text;
    size_t len = text->len;

    text->len = len + aw_short_string_decode(raw, string, text->data + len);
}

/* Whether what the batch added can be read with a later one, since it cannot hold news. */
AW_INLINE bool aw_batch_can_wait(const aw_parser *parser)
{
    const aw_buf *text = &parser->stream.text;
    size_t added = text->len - parser->batch_start;

    if (text->len > parser->quiet_end)
        return false;
    return !parser->minds_quotes ||
           (added < AW_VEC_SIZE &&
            !(aw_vec_mask(aw_vec_is(aw_vec_load(text->data + parser->batch_start), '"')) &
              ((1U << added) - 1)));
}

/* Reads a call of the batch. Returns whether it took the batch back. */
bool aw_batch_read(aw_call *call);

/* Ends the batch. Nothing else may be done to the sink before this.
 *
 * News, such as a violation, belongs to the very delta that brought it. So a call that has any is
 * put back as it was before the batch, and marked as `taken_back`; its deltas must then be given to
 * aw_sink_append(). That happens at most twice to a call. Returns whether it did to any. */
AW_INLINE bool aw_batch_flush(aw_sink *sink)
{
    bool has_news = false;

    for (aw_call *call = sink->batched_calls; call; call = call->parser->next_batched) {
        if (!aw_batch_can_wait(call->parser))
            has_news |= aw_batch_read(call);
        call->parser->batch_end = 0;
    }
    sink->batched_calls = NULL;
    return has_news;
}

#endif
