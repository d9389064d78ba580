#include "assemble/batch.h"

bool aw_batch_add(aw_call *call, aw_str raw, aw_position position)
{
    aw_sink *sink = call->sink;
    aw_parser *parser = call->parser;
    aw_buf *text = &parser->stream.text;
    size_t room = raw.len + AW_UNESCAPE_SLACK + AW_VEC_SIZE;

    if (call->too_large || call->discarding || text->len + room > sink->max_arguments ||
        sink->batch_count >= AW_LONGEST_BATCH || !aw_buf_reserve(sink->heap, text, room) ||
        !AW_RESERVE(sink->heap, sink->batch, sink->batch_capacity, sink->batch_count + 1))
        return false;
    if (!parser->batched) {
        parser->batched = true;
        parser->next_batched = sink->batched_calls;
        sink->batched_calls = call;
        call->vouched = false;
    }
    size_t len = aw_unescape(&call->part.unescaper, raw, text->data + text->len);
    aw_batch_note(sink, call, text->len + len, position);

    size_t end = text->capacity < sink->max_arguments ? text->capacity : sink->max_arguments;
    parser->batch_end = call->part.unescaper.high ? 0 : end - AW_VEC_SIZE;
    return true;
}

/* News belongs to the very delta that brought it, so a call that has any is read once more, a
 * delta at a time. That happens at most twice to a call. */
static void replay(aw_sink *sink)
{
    aw_position position = sink->queue->position;

    for (size_t i = 0; i < sink->batch_count; i++) {
        aw_call *call = sink->batch[i].call;
        if (!call->parser->replaying)
            continue;
        call->parser->stream.text.len = sink->batch[i].text_end;
        sink->queue->position = sink->batch[i].position;
        aw_call_read(call, false);
    }
    for (size_t i = 0; i < sink->batch_count; i++)
        sink->batch[i].call->parser->replaying = false;
    sink->queue->position = position;
}

void aw_batch_flush(aw_sink *sink)
{
    bool has_news = false;

    for (aw_call *call = sink->batched_calls; call; call = call->parser->next_batched) {
        aw_call_read(call, false);
        call->parser->batched = false;
        call->parser->batch_end = 0;
        if (aw_call_has_news(call)) {
            call->parser->stream.text.len = 0;
            aw_call_reread(call, call->parser->schema);
            has_news = call->parser->replaying = true;
        }
    }
    if (has_news)
        replay(sink);
    sink->batch_count = 0;
    sink->batched_calls = NULL;
}
