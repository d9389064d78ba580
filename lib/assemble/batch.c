#include "assemble/batch.h"

enum { LONGEST_WAIT = 1024 };

bool aw_batch_add(aw_call *call, aw_str raw)
{
    aw_buf *text = &call->parser->stream.text;

    if (!aw_batch_enter(call, raw.len))
        return false;
    text->len += aw_string_decode(raw, text->data + text->len);
    return true;
}

/* Text that only goes on with a key or a string can bring no news until a bound is near, so it can
 * wait for a later batch. On a live connection, that is every other delta. */
static bool can_wait(const aw_parser *parser)
{
    const aw_json_stream *stream = &parser->stream;
    size_t added = stream->text.len - parser->batch_start;
    size_t unread = stream->text.len - stream->tokenizer.position;

    if (added >= AW_VEC_SIZE || unread > LONGEST_WAIT ||
        !aw_tokenizer_is_in_quotes(&stream->tokenizer))
        return false;
    unsigned quotes =
        aw_vec_mask(aw_vec_is(aw_vec_load(stream->text.data + parser->batch_start), '"'));
    return !(quotes & ((1U << added) - 1)) &&
           (!parser->schema || unread <= aw_evaluator_string_slack(parser->evaluator));
}

bool aw_batch_flush(aw_sink *sink)
{
    bool has_news = false;

    for (aw_call *call = sink->batched_calls; call; call = call->parser->next_batched) {
        aw_parser *parser = call->parser;
        bool waits = parser->stream.text.len == parser->batch_start || can_wait(parser);
        if (!waits)
            aw_call_read(call, false);
        parser->batched = false;
        parser->batch_end = 0;
        if (!waits && AW_UNLIKELY(aw_call_has_news(call))) {
            parser->stream.text.len = parser->batch_start;
            aw_call_reread(call, parser->schema);
            has_news = parser->taken_back = true;
        }
    }
    sink->batched_calls = NULL;
    return has_news;
}
