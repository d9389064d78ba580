#include "dialect/reply.h"

#include "dialect/provider.h"

void aw_reply_start_as(aw_reply *reply, const aw_run *run)
{
    aw_decoder *decoder = &reply->decoder;

    aw_reply_settle(reply);
    aw_sink_run_start(decoder->sink, run);
    aw_buf_set(decoder->heap, &reply->id, run->id);
    aw_slots_clear(decoder->heap, &reply->slots);
    reply->active = true;
    reply->failed = reply->has_calls = reply->may_be_retried = false;
    reply->finish = AW_FINISH_NONE;
    reply->reason.len = 0;
}

void aw_reply_start(aw_reply *reply, aw_token *id, aw_token *model)
{
    aw_reply_start_as(
        reply, &(aw_run){.id = aw_reply_word(reply, id), .model = aw_reply_word(reply, model)});
}

void aw_reply_start_dated(aw_reply *reply, aw_token *id, aw_token *model, const aw_token *created)
{
    aw_time date = aw_time_of(created);

    aw_reply_settle(reply);
    /* Some servers write 0 for want of a date. */
    aw_sink_time(reply->decoder.sink, date.us ? date : (aw_time){0});
    aw_reply_start(reply, id, model);
    aw_sink_time(reply->decoder.sink, (aw_time){0});
}

bool aw_reply_id_differs(aw_reply *reply, aw_token *id)
{
    aw_str text = aw_reply_word(reply, id);

    return text.len && !aw_str_equal(text, aw_buf_view(&reply->id));
}

void aw_reply_suspect_retry(aw_reply *reply, const aw_token *where, const char *sign)
{
    aw_reply_mark_uncacheable(reply);
    if (!reply->may_be_retried)
        AW_REPLY_REPORT(reply, AW_RULE_MAYBE_RETRIED, where,
                        "%s, so this may be a cut response and its retry, read as one", sign);
    reply->may_be_retried = true;
    aw_sink_revoke_calls(reply->decoder.sink, "it may belong to a response that was retried");
    aw_sink_lose_call(reply->decoder.sink);
}

void aw_reply_set_finish(aw_reply *reply, aw_str reason)
{
    aw_reply_mark_uncacheable(reply);
    if (reply->finish > AW_FINISH_STOP && aw_finish_named(reason) == AW_FINISH_STOP)
        return;
    reply->finish = aw_finish_named(reason);
    aw_buf_set(reply->decoder.heap, &reply->reason, reason);
}

void aw_reply_take_metrics(aw_reply *reply, aw_token *record)
{
    aw_token *metrics = aw_tape_get(record, "amazon-bedrock-invocationMetrics");

    if (reply->usage.input_tokens || reply->usage.output_tokens)
        return;
    reply->usage.input_tokens = aw_count_field(metrics, "inputTokenCount");
    reply->usage.output_tokens = aw_count_field(metrics, "outputTokenCount");
}

void aw_reply_settle(aw_reply *reply)
{
    aw_reply_mark_uncacheable(reply);
    aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    aw_reply_close_message(reply, AW_MESSAGE_TEXT);
    aw_reply_close_message(reply, AW_MESSAGE_REFUSAL);
    if (reply->usage.input_tokens || reply->usage.output_tokens)
        aw_sink_usage(reply->decoder.sink, &reply->usage);
    reply->usage = (aw_usage){0};
}

static bool has_empty_call(aw_reply *reply)
{
    for (size_t i = 0; i < reply->slots.count; i++) {
        const aw_slot *slot = aw_slots_at(&reply->slots, i);
        const aw_call *call = aw_sink_call(reply->decoder.sink, slot->item);
        if (call && aw_call_get_status(call) == AW_CALL_OPEN &&
            aw_reply_progress(reply, slot->item) == AW_TEXT_EMPTY)
            return true;
    }
    return false;
}

/* A guess stands only if no other call is left without arguments. */
static void check_guesses(aw_reply *reply)
{
    if (!has_empty_call(reply))
        return;
    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_slot *slot = aw_slots_at(&reply->slots, i);
        if (!slot->guessed)
            continue;
        aw_reply_refuse_call(reply, slot->item, AW_RULE_CALL_AMBIGUOUS, NULL,
                             "a call has no arguments, and another has some that may be its");
        aw_sink_lose_call(reply->decoder.sink);
    }
}

void aw_reply_judge_calls(aw_reply *reply)
{
    aw_str reason = aw_buf_view(&reply->reason);

    check_guesses(reply);
    aw_sink_end_response(reply->decoder.sink, AW_NO_STR, reply->finish == AW_FINISH_STOP);
    if (!reply->has_calls && aw_finish_promises_call(reason))
        AW_REPORT_LOST_CALL(&reply->decoder, NULL,
                            "the finish reason is \"%.*s\", but the response has no call",
                            AW_QUOTED(reason));
    reply->has_calls = true; /* It is said once. */
}

void aw_reply_end(aw_reply *reply)
{
    aw_str reason = reply->reason.len ? aw_buf_view(&reply->reason) : AW_NO_STR;

    aw_reply_judge_calls(reply);
    if (reply->finish == AW_FINISH_FAILED) {
        aw_reply_fail(reply, reason,
                      aw_known_finish(reason)
                          ? AW_STR("the model could not finish its response")
                          : AW_STR("the finish reason is not one that is known to be normal"));
        return;
    }
    aw_reply_settle(reply);
    aw_sink_run_end(reply->decoder.sink, reply->finish ? reply->finish : AW_FINISH_STOP, reason);
    reply->active = false;
}

void aw_reply_fail(aw_reply *reply, aw_str code, aw_str message)
{
    aw_reply_settle(reply);
    aw_sink_run_fail(reply->decoder.sink, code, message);
    reply->active = false;
    reply->failed = true;
}

void aw_reply_abandon(aw_decoder *decoder)
{
    aw_reply_settle((aw_reply *)decoder);
}

void aw_reply_release(aw_decoder *decoder)
{
    aw_reply *reply = (aw_reply *)decoder;

    aw_buf_free(decoder->heap, &reply->id);
    aw_buf_free(decoder->heap, &reply->reason);
    aw_slots_free(decoder->heap, &reply->slots);
}

aw_item aw_reply_open_message(aw_reply *reply, aw_message_kind kind)
{
    if (!reply->messages[kind]) {
        aw_reply_close_message(reply, AW_MESSAGE_REASONING);
        aw_reply_mark_uncacheable(reply);
        reply->messages[kind] = aw_sink_message_open(
            reply->decoder.sink, &(aw_message){.kind = kind, .agent = reply->agent});
    }
    return reply->messages[kind];
}

void aw_reply_say(aw_reply *reply, aw_message_kind kind, aw_token *string)
{
    if (aw_has_text(string))
        aw_reply_append(reply, aw_reply_open_message(reply, kind), string);
}

void aw_reply_close_message(aw_reply *reply, aw_message_kind kind)
{
    if (!reply->messages[kind])
        return;
    aw_reply_mark_uncacheable(reply);
    aw_sink_message_close(reply->decoder.sink, reply->messages[kind]);
    reply->messages[kind] = 0;
}

void aw_reply_confirm_answer(aw_reply *reply, aw_token *content)
{
    if (reply->has_calls || !aw_sink_expects_answer(reply->decoder.sink))
        return;
    aw_reply_close_message(reply, AW_MESSAGE_TEXT);
    aw_sink_confirm_answer(reply->decoder.sink, AW_NO_STR,
                           aw_joined_text(&reply->decoder, content));
}

void aw_reply_sign(aw_reply *reply, aw_item item, aw_token *signature)
{
    if (!aw_has_text(signature))
        return;
    aw_reply_mark_uncacheable(reply);
    aw_sink_signature(reply->decoder.sink, item, aw_text_of(&reply->decoder, signature));
}

void aw_reply_pass_on(aw_reply *reply, aw_str type, aw_token *value)
{
    aw_reply_mark_uncacheable(reply);
    aw_sink_other(reply->decoder.sink, type, value);
}

void aw_reply_note_extras(aw_reply *reply, aw_token *object, aw_key_list usual)
{
    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        aw_key_list name = usual;
        while (*name && !aw_tape_spells(key, aw_str_from(*name)))
            name++;
        if (!*name && (aw_tape_first_item(key + 1) || aw_tape_first_key(key + 1)))
            aw_reply_mark_uncacheable(reply);
    }
}

aw_item aw_reply_open_call_as(aw_reply *reply, const aw_call_info *info)
{
    aw_call_info own = *info;

    if (reply->agent.data)
        own.agent = reply->agent;
    aw_reply_mark_uncacheable(reply);
    aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    aw_reply_close_message(reply, AW_MESSAGE_TEXT);
    reply->has_calls = true;
    return aw_sink_call_open(reply->decoder.sink, &own);
}

aw_item aw_reply_open_call(aw_reply *reply, aw_str id, aw_str name, unsigned flags)
{
    return aw_reply_open_call_as(reply, &(aw_call_info){.id = id, .name = name, .flags = flags});
}

aw_slot *aw_reply_open_call_at(aw_reply *reply, int64_t index, const aw_token *where,
                               const aw_call_info *info)
{
    aw_slot *rival = aw_slots_find(reply->decoder.heap, &reply->slots, index);
    bool is_contested = rival && rival->open;

    if (is_contested) {
        AW_REPLY_REPORT(reply, AW_RULE_ALREADY_OPEN, where,
                        "a call starts under the index %lld, which is open", (long long)index);
        aw_reply_close_call(reply, rival, AW_CLOSE_WITHDRAWN);
    }
    aw_slot *slot = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *slot, &index);
    if (!slot)
        return NULL;
    slot->item = aw_reply_open_call_as(reply, info);
    if (is_contested)
        aw_sink_call_spoil(reply->decoder.sink, slot->item,
                           "its arguments may be those of the call whose index it took");
    return slot;
}

static void spoil_by_type(aw_reply *reply, aw_item call)
{
    aw_reply_mark_uncacheable(reply);
    aw_sink_call_spoil(reply->decoder.sink, call, "part of the arguments has the wrong type");
}

void aw_reply_add_arguments(aw_reply *reply, aw_item call, aw_token *arguments, aw_token_kind usual)
{
    bool is_text = aw_tape_is(arguments, AW_TOKEN_STRING);

    if (!arguments || (is_text && !aw_has_text(arguments)))
        return;
    if (!is_text && arguments->kind != AW_TOKEN_OBJECT) {
        AW_REPLY_REPORT(reply, AW_RULE_UNREADABLE_FIELD, arguments,
                        "the arguments are neither an object nor JSON text");
        spoil_by_type(reply, call);
        return;
    }
    if (arguments->kind != usual)
        AW_REPLY_REPORT(reply, AW_RULE_ARGUMENTS_TYPE, arguments, "the arguments are %s",
                        is_text ? "JSON text, not an object" : "an object, not JSON text");
    if (is_text) {
        aw_reply_append(reply, call, arguments);
        return;
    }
    aw_reply_mark_uncacheable(reply);
    aw_sink_call_value(reply->decoder.sink, call, arguments);
}

void aw_reply_add_fragment(aw_reply *reply, aw_slot *slot, aw_token *holder, const char *key)
{
    aw_token *fragment = aw_need_string(&reply->decoder, holder, key);

    if (!fragment)
        spoil_by_type(reply, slot->item);
    if (!aw_has_text(fragment))
        return;
    if (slot->seeded) {
        aw_reply_mark_uncacheable(reply);
        aw_sink_restate(reply->decoder.sink, slot->item, AW_STR(""));
        slot->seeded = false;
    }
    aw_reply_append(reply, slot->item, fragment);
}

void aw_reply_refuse_call(aw_reply *reply, aw_item call, aw_rule rule, const aw_token *where,
                          const char *why)
{
    AW_REPLY_REPORT(reply, rule, where, "%s", why);
    aw_sink_call_revoke(reply->decoder.sink, call, why);
}

void aw_reply_lose_field(aw_reply *reply, aw_token *object, const char *key, const char *expected)
{
    aw_reply_mark_uncacheable(reply);
    aw_report_unreadable(&reply->decoder, object, key, expected);
    aw_sink_lose_record(reply->decoder.sink);
}

void aw_reply_lose_fragment(aw_reply *reply, const aw_token *where)
{
    AW_REPLY_REPORT(reply, AW_RULE_NOT_OPEN, where, "arguments arrive for a call that is not open");
    aw_sink_lose_record(reply->decoder.sink);
}

void aw_reply_add_late_arguments(aw_reply *reply, aw_slot *slot, aw_token *arguments)
{
    aw_item call = slot->item;
    aw_sink *sink = reply->decoder.sink;
    const aw_call *state = aw_sink_call(sink, call);
    aw_str text = aw_text_or_json(&reply->decoder, arguments);
    bool is_suspended = state && aw_call_get_status(state) == AW_CALL_OPEN;

    aw_reply_mark_uncacheable(reply);
    slot->guessed |= text.len && slot != aw_slots_last(&reply->slots);
    if (is_suspended && text.len) {
        AW_REPLY_REPORT(reply, AW_RULE_CALL_REOPENED, arguments,
                        "a call's arguments go on after it was closed");
        aw_reply_add_arguments(reply, call, arguments, AW_TOKEN_STRING);
    } else if (state && text.len && aw_sink_call_agrees(sink, call, arguments)) {
        AW_REPLY_REPORT(reply, AW_RULE_ARGUMENTS_RESENT, arguments,
                        "a closed call's arguments are sent again; the copy is dropped");
    } else if (aw_str_trim(text).len) {
        aw_reply_lose_fragment(reply, arguments);
        aw_sink_call_revoke(sink, call, "more arguments came after it was closed");
    }
}

void aw_reply_report_unclosed(aw_reply *reply, const char *missing_event)
{
    if (aw_reply_closing(reply) == AW_CLOSE_NORMAL)
        AW_REPLY_REPORT(reply, AW_RULE_UNCLOSED, NULL, "the response ends without %s for a call",
                        missing_event);
}
