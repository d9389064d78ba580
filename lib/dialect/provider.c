#include "dialect/provider.h"

#include "json/number.h"

#include "base/hash.h"

aw_token *aw_error_of(aw_decoder *decoder, aw_token *record)
{
    const aw_frame *frame = decoder->queue->frame;
    aw_token *error = aw_tape_get(record, "error");

    if (aw_is_error(error))
        return error->kind == AW_TOKEN_TRUE ? record : error;
    if (aw_tape_equals(aw_tape_get(record, "type"), "error") ||
        aw_tape_equals(aw_tape_get(record, "object"), "error") ||
        (frame && aw_str_is(frame->record.event, "error")))
        return record;
    return NULL;
}

/* A word says more than an HTTP status. */
static aw_token *code_of(aw_token *error)
{
    static const char *const keys[] = {"code", "status", "type"};

    for (size_t i = 0; i < AW_COUNT(keys); i++) {
        aw_token *code = aw_tape_get(error, keys[i]);
        if (aw_has_text(code) && !aw_tape_equals(code, "error"))
            return code;
    }
    return aw_tape_get_kind(error, "code", AW_TOKEN_NUMBER);
}

aw_str aw_error_message(aw_decoder *decoder, aw_token *error)
{
    aw_token *message = aw_tape_get(error, "message");

    return aw_text_or_json(decoder, message ? message : error);
}

void aw_reply_fail_with(aw_reply *reply, aw_token *error)
{
    aw_decoder *decoder = &reply->decoder;
    aw_token *code = code_of(error);

    aw_reply_fail(reply, code ? aw_text_or_json(decoder, code) : AW_NO_STR,
                  aw_error_message(decoder, error));
}

void aw_reply_refuse_record(aw_reply *reply, aw_token *record, const char *expected)
{
    aw_token *error = aw_error_of(&reply->decoder, record);

    if (error)
        aw_reply_fail_with(reply, error);
    else
        AW_REPLY_REPORT(reply, AW_RULE_NO_TYPE, record, "the record has no %s", expected);
}

bool aw_reply_is_chosen(aw_reply *reply, aw_token *index)
{
    int64_t number = 0;

    aw_tape_int(index, &number);
    if (number == reply->decoder.choice)
        return true;
    if (aw_reply_wants_native(reply)) /* A whole reply has them all. */
        aw_reply_mark_uncacheable(reply);
    if (aw_queue_minds(reply->decoder.queue, AW_RULE_OTHER_CHOICE))
        AW_REPLY_REPORT(reply, AW_RULE_OTHER_CHOICE, index,
                        "alternative %lld is skipped; only alternative %u is read",
                        (long long)number, reply->decoder.choice);
    return false;
}

bool aw_first_call_recurs(aw_decoder *decoder, aw_first_call *first, aw_str name)
{
    aw_first_call call = {true, aw_hash(decoder->heap->seed, name),
                          decoder->queue->position.offset};

    if (!first->is_known)
        *first = call;
    return call.record != first->record && call.name == first->name;
}

void aw_take_cost(aw_usage *totals, const aw_token *number, double dollars_each)
{
    double units;

    if (!aw_tape_is(number, AW_TOKEN_NUMBER) || !aw_number_to_double(number->text, &units))
        return;
    totals->cost = units * dollars_each;
    totals->has_cost = true;
}

void aw_update_cost(aw_usage *totals, aw_token *usage)
{
    aw_take_cost(totals, aw_tape_get(usage, "cost_in_usd_ticks"), 1e-10);
    aw_take_cost(totals, aw_tape_get(usage, "cost"), 1);
}

aw_usage aw_usage_sum(aw_usage a, aw_usage b)
{
    return (aw_usage){.input_tokens = a.input_tokens + b.input_tokens,
                      .output_tokens = a.output_tokens + b.output_tokens,
                      .reasoning_tokens = a.reasoning_tokens + b.reasoning_tokens,
                      .cache_read_tokens = a.cache_read_tokens + b.cache_read_tokens,
                      .cache_write_tokens = a.cache_write_tokens + b.cache_write_tokens};
}

aw_str aw_joined_text(aw_decoder *decoder, aw_token *content)
{
    aw_token *first = aw_tape_first_item(content);

    if (!first || !aw_tape_next_item(first)) {
        aw_str only = aw_text_of(decoder, first ? aw_tape_get(first, "text") : content);
        return only.data ? only : AW_STR("");
    }
    char *text = aw_arena_take(decoder->heap, &decoder->queue->arena, aw_tape_json(content).len);
    if (!text)
        return AW_STR("");
    size_t len = 0;
    for (aw_token *block = first; block; block = aw_tape_next_item(block)) {
        aw_token *piece = aw_tape_get_kind(block, "text", AW_TOKEN_STRING);
        if (piece)
            len += aw_string_decode(aw_token_raw(piece), text + len);
    }
    return (aw_str){text, len};
}

aw_str aw_text_or_json(aw_decoder *decoder, aw_token *value)
{
    if (!value)
        return AW_STR("");
    return value->kind == AW_TOKEN_STRING ? aw_text_of(decoder, value) : aw_tape_json(value);
}
