#include "assemble/batch.h"

bool aw_batch_add(aw_call *call, aw_str raw)
{
    aw_buf *text = &call->parser->stream.text;

    if (!aw_batch_enter(call, raw.len))
        return false;
    text->len += aw_string_decode(raw, text->data + text->len);
    return true;
}

/* Returns whether the call took the batch back. */
static bool read_batch(aw_call *call)
{
    aw_parser *parser = call->parser;
    aw_str text = aw_buf_view(&parser->stream.text);

    if (aw_lull_lasts(&parser->lull, aw_str_skip(text, parser->batch_start), 0, text.len) ||
        AW_LIKELY(!aw_call_read_silently(call, false)))
        return false;
    parser->stream.text.len = parser->batch_start;
    aw_call_reread(call, parser->schema);
    return parser->taken_back = true;
}

bool aw_batch_flush(aw_sink *sink)
{
    bool has_news = false;

    for (aw_call *call = sink->batched_calls; call; call = call->parser->next_batched) {
        if (call->parser->stream.text.len > call->parser->batch_start)
            has_news |= read_batch(call);
        call->parser->batch_end = 0;
    }
    sink->batched_calls = NULL;
    return has_news;
}
