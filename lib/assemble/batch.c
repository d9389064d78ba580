#include "assemble/batch.h"

bool aw_batch_add(aw_call *call, aw_str raw)
{
    aw_sink *sink = call->sink;
    aw_parser *parser = call->parser;
    aw_buf *text = &parser->stream.text;
    size_t room = raw.len + AW_UNESCAPE_SLACK + AW_VEC_SIZE;

    if (call->too_large || call->discarding || call->part.unescaper.high ||
        text->len + room > sink->max_arguments || !aw_buf_reserve(sink->heap, text, room))
        return false;
    if (!parser->batched) {
        parser->batched = true;
        parser->batch_start = text->len;
        parser->next_batched = sink->batched_calls;
        sink->batched_calls = call;
        call->vouched = false;
    }
    text->len += aw_string_decode(raw, text->data + text->len);
    parser->batch_end =
        (text->capacity < sink->max_arguments ? text->capacity : sink->max_arguments) - AW_VEC_SIZE;
    return true;
}

bool aw_batch_flush(aw_sink *sink)
{
    bool has_news = false;

    for (aw_call *call = sink->batched_calls; call; call = call->parser->next_batched) {
        aw_parser *parser = call->parser;
        aw_call_read(call, false);
        parser->batched = false;
        parser->batch_end = 0;
        if (AW_UNLIKELY(aw_call_has_news(call))) {
            parser->stream.text.len = parser->batch_start;
            aw_call_reread(call, parser->schema);
            has_news = parser->taken_back = true;
        }
    }
    sink->batched_calls = NULL;
    return has_news;
}
