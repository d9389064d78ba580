#include "assemble/batch.h"

bool aw_batch_add(aw_call *call, aw_str raw)
{
    aw_buf *text = &call->parser->stream.text;

    if (!aw_batch_enter(call, raw.len))
        return false;
    text->len += aw_string_decode(raw, text->data + text->len);
    return true;
}

bool aw_batch_read(aw_call *call)
{
    aw_parser *parser = call->parser;

    if (AW_LIKELY(!aw_call_read_silently(call, false)))
        return false;
    parser->stream.text.len = parser->batch_start;
    aw_call_reread(call, parser->schema);
    return parser->taken_back = true;
}
