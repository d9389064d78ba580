#include "dialect/agent_log.h"

bool aw_log_wants_messages(const aw_decoder *decoder)
{
    const aw_queue *queue = decoder->queue;

    return queue->wanted & (AW_WANT(AW_EVENT_MESSAGE_START) | AW_WANT(AW_EVENT_TEXT) |
                            AW_WANT(AW_EVENT_REASONING) | AW_WANT(AW_EVENT_MESSAGE_END) |
                            AW_WANT(AW_EVENT_SIGNATURE)) ||
           queue->frame->token_flags & (AW_TOKEN_BAD_UTF8 | AW_TOKEN_LONE_SURROGATE) ||
           aw_sink_expects_answer(decoder->sink);
}

aw_str aw_log_start_of(const aw_token *string, aw_word *room)
{
    if (!aw_tape_is(string, AW_TOKEN_STRING))
        return AW_STR("");
    aw_token start = *string;
    if (start.len > AW_LONGEST_WORD)
        start.len = (uint32_t)aw_string_boundary(start.text, AW_LONGEST_WORD);
    return aw_tape_word(&start, room);
}

bool aw_log_starts_with(const aw_token *string, const char *start)
{
    aw_word room;

    if (!aw_tape_is(string, AW_TOKEN_STRING) ||
        (string->text[0] != start[0] && string->text[0] != '\\'))
        return false;
    return aw_str_starts_with(aw_log_start_of(string, &room), aw_str_from(start));
}

void aw_log_say(aw_decoder *decoder, const aw_message *about, aw_token *content)
{
    if (!aw_log_wants_messages(decoder))
        return;
    aw_item message = aw_sink_message_open(decoder->sink, about);
    aw_sink_append(decoder->sink, message, content);
    for (aw_token *part = aw_tape_first_item(content); part; part = aw_tape_next_item(part)) {
        aw_token *text = aw_tape_get_kind(part, "text", AW_TOKEN_STRING);
        if (!text) {
            aw_log_pass_on(decoder, part);
            continue;
        }
        if (aw_sink_message_length(decoder->sink, message))
            aw_sink_append_text(decoder->sink, message, AW_STR("\n"));
        aw_sink_append(decoder->sink, message, text);
    }
    aw_sink_message_close(decoder->sink, message);
}

void aw_log_answer(aw_decoder *decoder, aw_item call, aw_str id, aw_token *content, bool is_error)
{
    aw_token *first = aw_tape_first_item(content);
    aw_token *only = first && !aw_tape_next_item(first) ? aw_tape_get(first, "text") : content;

    if (aw_tape_is(only, AW_TOKEN_STRING))
        aw_sink_result_string(decoder->sink, call, id, only, is_error);
    else
        aw_sink_result(decoder->sink, call, id,
                       aw_tape_is(content, AW_TOKEN_ARRAY) ? aw_joined_text(decoder, content)
                                                           : aw_tape_json(content),
                       is_error);
}

void aw_log_pass_on(aw_decoder *decoder, aw_token *object)
{
    if (!aw_queue_wants(decoder->queue, AW_EVENT_OTHER))
        return;
    aw_str type = aw_text_field(decoder, object, "type");
    aw_sink_other(decoder->sink, type.data ? aw_queue_repair(decoder->queue, type) : AW_STR(""),
                  object);
}

static bool looks_like_call(aw_token *object, aw_str type)
{
    aw_token *content = aw_tape_get(aw_tape_get(object, "message"), "content");

    for (aw_token *block = aw_tape_first_item(content); block; block = aw_tape_next_item(block))
        if (aw_tape_equals(aw_tape_get(block, "type"), "tool_use"))
            return true;
    return aw_str_ends_with(type, AW_STR("_call")) || aw_str_is(type, "tool_use") ||
           aw_tape_get(object, "arguments");
}

void aw_log_take_unknown(aw_decoder *decoder, aw_token *object, const aw_str *meant)
{
    aw_str type = aw_text_field(decoder, object, "type");
    aw_token *inner = aw_tape_get(object, "payload");

    inner = inner ? inner : aw_tape_get(object, "item");
    if (meant)
        AW_REPORT_LOSS(decoder, AW_RULE_MISSPELT_TYPE, object,
                       "there is no type \"%.*s\"; did you mean \"%s\"?", AW_QUOTED(type),
                       meant->data);
    else if (looks_like_call(object, type) ||
             looks_like_call(inner, aw_text_field(decoder, inner, "type")))
        AW_REPORT_LOSS(decoder, AW_RULE_UNKNOWN_BUILT_IN, object,
                       "the unknown type \"%.*s\" may hold a call, and is not read as one",
                       AW_QUOTED(type));
    else if (!type.data)
        aw_report(decoder->queue, AW_RULE_NO_TYPE, object, "an object has no \"type\"");
    else if (decoder->queue->linting)
        aw_report(decoder->queue, AW_RULE_UNKNOWN_TYPE, object,
                  "the type \"%.*s\" is not known, and is passed on", AW_QUOTED(type));
    aw_log_pass_on(decoder, object);
}

const aw_lint_profile aw_log_lint = {
    .overrides =
        {
            AW_OVERRIDE(UNKNOWN_TYPE, NOTE, "Nothing needs to change, unless it is misspelt."),
            AW_OVERRIDE(UNKNOWN_VARIANT, NOTE, "Nothing needs to change, unless it is misspelt."),
            AW_OVERRIDE(NO_TYPE, WARNING, NULL),
            AW_OVERRIDE(UNANNOUNCED, WARNING, NULL),
            AW_OVERRIDE(GAP, WARNING, "Keep every line of the log."),
            AW_OVERRIDE(CALL_LOST, WARNING, "Keep every line of the log."),
            AW_OVERRIDE(EVENT_REPEATED, WARNING, "Write each line once."),
        },
};

void aw_ending_hold(aw_decoder *decoder, aw_ending *ending, aw_finish finish, aw_str reason,
                    aw_str error)
{
    if (ending->finish && finish == AW_FINISH_STOP)
        return;
    ending->finish = finish;
    aw_buf_set(decoder->heap, &ending->reason, reason);
    aw_buf_set(decoder->heap, &ending->error, error);
}

void aw_ending_deliver(aw_decoder *decoder, aw_ending *ending)
{
    aw_str reason = ending->reason.len ? aw_buf_view(&ending->reason) : AW_NO_STR;

    if (ending->finish == AW_FINISH_FAILED)
        aw_sink_run_fail(decoder->sink, reason,
                         ending->error.len ? aw_buf_view(&ending->error)
                                           : AW_STR("the agent gives no reason"));
    else if (ending->finish)
        aw_sink_run_end(decoder->sink, ending->finish, reason);
    ending->finish = AW_FINISH_NONE;
}

void aw_ending_free(aw_heap *heap, aw_ending *ending)
{
    aw_buf_free(heap, &ending->reason);
    aw_buf_free(heap, &ending->error);
}

aw_usage *aw_tally_find(aw_tallies *tallies, uint64_t key)
{
    for (size_t age = 1; age <= aw_least(tallies->count, AW_TALLIES_KEPT); age++)
        if (tallies->keys[(tallies->count - age) % AW_TALLIES_KEPT] == key)
            return &tallies->counted[(tallies->count - age) % AW_TALLIES_KEPT];
    return NULL;
}

aw_usage *aw_tally_of(aw_tallies *tallies, uint64_t key)
{
    aw_usage *counted = aw_tally_find(tallies, key);

    if (counted)
        return counted;
    size_t place = tallies->count++ % AW_TALLIES_KEPT;
    tallies->keys[place] = key;
    tallies->counted[place] = (aw_usage){0};
    return &tallies->counted[place];
}

static bool rise(uint64_t *counted, uint64_t *total)
{
    *total = *total > *counted ? *total - *counted : 0;
    *counted += *total;
    return *total;
}

bool aw_tally_rise(aw_usage *counted, aw_usage *total)
{
    double cost = total->cost;

    total->cost = cost > counted->cost ? cost - counted->cost : 0;
    counted->cost = cost > counted->cost ? cost : counted->cost;
    bool has_risen = total->cost > 0;
    has_risen |= rise(&counted->input_tokens, &total->input_tokens);
    has_risen |= rise(&counted->output_tokens, &total->output_tokens);
    has_risen |= rise(&counted->reasoning_tokens, &total->reasoning_tokens);
    has_risen |= rise(&counted->cache_read_tokens, &total->cache_read_tokens);
    has_risen |= rise(&counted->cache_write_tokens, &total->cache_write_tokens);
    return has_risen;
}

void aw_tally_report(aw_decoder *decoder, aw_usage *counted, aw_usage total)
{
    if (total.input_tokens < counted->input_tokens || total.output_tokens < counted->output_tokens)
        *counted = (aw_usage){0};
    if (aw_tally_rise(counted, &total))
        aw_sink_usage(decoder->sink, &total);
}
