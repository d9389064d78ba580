#include "assemble/batch.h"

bool aw_batch_make_room(aw_call *call, size_t len)
{
    aw_sink *sink = call->sink;
    aw_buf *text = &call->parser->stream.text;

    len += AW_UNESCAPE_SLACK;
    if (call->too_large || call->discarding || text->len + len > sink->max_arguments ||
        sink->batch_count >= AW_LONGEST_BATCH || !aw_buf_reserve(sink->heap, text, len) ||
        !AW_RESERVE(sink->heap, sink->batch, sink->batch_capacity, sink->batch_count + 1))
        return false;
    call->vouched = false;
    call->parser->batched = true;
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
    const aw_call *previous = NULL;
    bool has_news = false;

    for (size_t i = 0; i < sink->batch_count; i++) {
        aw_call *call = sink->batch[i].call;
        if (call == previous || !call->parser->batched)
            continue;
        previous = call;
        aw_call_read(call, false);
        call->parser->batched = false;
        if (aw_call_has_news(call)) {
            call->parser->stream.text.len = 0;
            aw_call_reread(call, call->parser->schema);
            has_news = call->parser->replaying = true;
        }
    }
    if (has_news)
        replay(sink);
    sink->batch_count = 0;
}
