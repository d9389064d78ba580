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

bool aw_batch_make_room(aw_call *call, size_t len);

/* Appends a delta from the record at `position`. False if aw_sink_append() must take it. */
AW_INLINE bool aw_batch_add(aw_sink *sink, aw_call *call, const aw_token *string,
                            aw_position position)
{
    aw_parser *parser = call->parser;

    if (AW_UNLIKELY(!parser))
        return false;
    aw_buf *text = &parser->stream.text;
    size_t most = text->len + string->len + AW_UNESCAPE_SLACK;
    if (AW_UNLIKELY(!parser->batched || most >= text->capacity || most > sink->max_arguments ||
                    sink->batch_count == sink->batch_capacity) &&
        !aw_batch_make_room(call, string->len))
        return false;

    char *to = text->data + text->len;
    if (AW_LIKELY(string->len <= AW_VEC_SIZE && !(string->flags & AW_TOKEN_ESCAPED) &&
                  !call->part.unescaper.high)) {
        aw_vec_store(to, aw_vec_load(string->text));
        text->len += string->len;
    } else {
        text->len += aw_unescape(&call->part.unescaper, aw_token_raw(string), to);
    }
    sink->batch[sink->batch_count++] = (aw_batched_delta){call, text->len, position};
    return true;
}

/* Reads what was appended. Nothing else may be done to the sink before this. */
void aw_batch_flush(aw_sink *sink);

#endif
