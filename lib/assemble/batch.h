/* Appends several deltas before tokenizing them, where the caller has not asked to see each.
 *
 * The events are those that reading delta by delta would give. */
#ifndef AW_ASSEMBLE_BATCH_H
#define AW_ASSEMBLE_BATCH_H

#include "assemble/call.h"

enum { AW_LONGEST_BATCH = 512 };

static inline bool aw_batch_is_allowed(const aw_sink *sink)
{
    return !(sink->queue->wanted & (AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_DELTA)));
}

AW_INLINE void aw_batch_note(aw_sink *sink, aw_call *call, size_t text_end, aw_position position)
{
    call->parser->stream.text.len = text_end;
    sink->batch[sink->batch_count++] = (aw_batched_delta){call, text_end, position};
}

/* Appends a delta from the record at `position` to a call that is not closed.
 * False if aw_sink_append() must take it. */
bool aw_batch_add(aw_call *call, aw_str raw, aw_position position);

/* The same, quickly, for a call that aw_batch_add() has made room in. False if it has not. */
AW_INLINE bool aw_batch_add_short(aw_sink *sink, aw_call *call, const char *raw,
                                  aw_short_string string, aw_position position)
{
    aw_buf *text = &call->parser->stream.text;
    size_t len = text->len;

    if (AW_UNLIKELY(len >= call->parser->batch_end || sink->batch_count == sink->batch_capacity))
        return false;
    aw_batch_note(sink, call, len + aw_short_string_decode(raw, string, text->data + len),
                  position);
    return true;
}

/* Reads what was appended. Nothing else may be done to the sink before this. */
void aw_batch_flush(aw_sink *sink);

#endif
