/* Anthropic Messages: the events around a message's blocks, and a message that is not streamed. */
#include "dialect/anthropic/anthropic.h"

static void take_usage(aw_anthropic *state, aw_token *holder)
{
    state->reply.usage = aw_anthropic_count(&state->usage, aw_tape_get(holder, "usage"));
}

static void take_stop_reason(aw_reply *reply, aw_token *holder)
{
    aw_str reason = aw_reply_field(reply, holder, "stop_reason");

    if (reason.len)
        aw_reply_set_finish(reply, reason);
}

static void start_message(aw_anthropic *state, aw_token *message)
{
    aw_reply *reply = &state->reply;

    if (reply->active)
        AW_REPLY_REPORT(reply, AW_RULE_RUN_IN_RUN, NULL,
                        "a message starts before the last one's message_stop");
    aw_reply_start(reply, aw_tape_get(message, "id"), aw_tape_get(message, "model"));
    *state = (aw_anthropic){.reply = *reply};
    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, message);
    take_usage(state, message);
    take_stop_reason(reply, message);
    aw_anthropic_take_content(state, message);
}

static void on_message_start(aw_anthropic *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *message = aw_tape_get(event, "message");

    if (reply->active && !state->next_index && !reply->finish &&
        !aw_reply_id_differs(reply, aw_tape_get(message, "id")) &&
        !aw_tape_first_item(aw_tape_get(message, "content")))
        AW_REPLY_REPORT(reply, AW_RULE_UNPAIRED, event, "message_start is sent again");
    else
        start_message(state, message);
}

static void on_message_delta(aw_anthropic *state, aw_token *event)
{
    aw_reply_native(&state->reply, AW_NATIVE_REPLY, 0, 0, event);
    take_usage(state, event);
    take_stop_reason(&state->reply, aw_tape_get(event, "delta"));
    if (state->reply.finish)
        aw_anthropic_close_blocks(state);
}

static void on_message_stop(aw_anthropic *state, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (!reply->active) {
        if (!reply->failed)
            AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "message_stop ends no message");
        return;
    }
    if (!reply->finish)
        AW_REPLY_REPORT(reply, AW_RULE_NO_FINISH, event, "the message has no stop reason");
    aw_anthropic_close_blocks(state);
    if (aw_str_is(aw_buf_view(&reply->reason), "schema_enforcement_failed"))
        aw_sink_revoke_calls(reply->decoder.sink, "the provider says that it broke its schema");
    aw_reply_end(reply);
}

static void on_message(aw_anthropic *state, aw_token *message)
{
    start_message(state, message);
    on_message_stop(state, message);
}

static void on_error(aw_anthropic *state, aw_token *event)
{
    aw_reply_fail_with(&state->reply, aw_error_of(&state->reply.decoder, event));
}

typedef struct event_type {
    aw_str name;
    void (*take)(aw_anthropic *state, aw_token *event);
    bool needs_message;
} event_type;

static const event_type event_types[] = {
    {AW_TYPE_NAME("content_block_delta"), aw_anthropic_take_delta, true},
    {AW_TYPE_NAME("content_block_start"), aw_anthropic_start_block, true},
    {AW_TYPE_NAME("content_block_stop"), aw_anthropic_stop_block, true},
    {AW_TYPE_NAME("message_start"), on_message_start, false},
    {AW_TYPE_NAME("message_delta"), on_message_delta, true},
    {AW_TYPE_NAME("message_stop"), on_message_stop, false},
    {AW_TYPE_NAME("ping"), NULL, false},
    {AW_TYPE_NAME("message"), on_message, false},
    {AW_TYPE_NAME("error"), on_error, false},
};

static bool recognises(aw_token *record)
{
    aw_token *type = aw_tape_get_kind(record, "type", AW_TOKEN_STRING);

    /* Other dialects have these three names too. */
    if (aw_tape_equals(type, "message"))
        return aw_tape_get_kind(record, "content", AW_TOKEN_ARRAY) &&
               aw_tape_member(record, "stop_reason");
    if (aw_tape_equals(type, "message_delta"))
        return aw_tape_get_kind(record, "delta", AW_TOKEN_OBJECT);
    if (aw_tape_equals(type, "error"))
        return aw_tape_get_kind(record, "error", AW_TOKEN_OBJECT);
    return type && AW_FIND_TYPE(type, event_types);
}

static void check_event_name(aw_reply *reply, const event_type *type)
{
    const aw_record *record = &reply->decoder.queue->frame->record;

    if (record->framing == AW_FRAMING_SSE && !aw_str_equal(record->event, type->name))
        AW_REPLY_REPORT(reply, AW_RULE_UNNAMED_EVENT, NULL,
                        "this event has no event line that names its type");
}

static void take_event(aw_anthropic *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (AW_UNLIKELY(reply->decoder.queue->linting) && type->take)
        check_event_name(reply, type);
    if (type->needs_message && !reply->active) {
        if (reply->failed) /* Gateways wind the message up after its error. */
            return;
        AW_REPLY_REPORT(reply, AW_RULE_NO_RUN, event, "%s comes outside a message",
                        type->name.data);
        start_message(state, NULL);
        aw_sink_lose_call(reply->decoder.sink);
    }
    if (type->take != aw_anthropic_take_delta)
        aw_reply_mark_uncacheable(reply);
    if (type->take)
        type->take(state, event);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_anthropic *state = (aw_anthropic *)decoder;
    const event_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), event_types);

    aw_reply_catch_up(&state->reply);
    if (type)
        take_event(state, type, record);
    else if (aw_error_of(decoder, record))
        on_error(state, record);
    else
        AW_REPORT_TYPE(decoder, record, event_types);
    return aw_reply_decoded(&state->reply);
}

static bool is_whole_reply(aw_token *record)
{
    return aw_tape_equals(aw_tape_get(record, "type"), "message");
}

const aw_dialect aw_anthropic_dialect = {
    .info = {.name = "anthropic", .can_write = true, .names_events = true},
    .state_size = sizeof(aw_anthropic),
    .markers = AW_KEYS("content_block", "\"partial_json\"", "_delta\"", "\"message_st"),
    .recognises = recognises,
    .decode = decode,
    .finish = aw_reply_abandon,
    .release = aw_reply_release,
    .is_whole_reply = is_whole_reply,
    .mutation =
        {
            .envelopes = AW_KEYS("message", "content_block", "delta", "usage"),
            .payloads = AW_KEYS("partial_json", "text", "thinking"),
            .verbatim = AW_KEYS("input"),
            .one_offs = AW_KEYS("message", "content_block"),
            .quirks = AW_QUIRK(ARGUMENTS_LATE) | AW_QUIRK(START_TWICE) | AW_QUIRK(NO_EVENT_NAMES) |
                      AW_QUIRK(EMPTY_EVENT),
            .finish = {"delta", "stop_reason"},
            .limit_reason = "\"max_tokens\"",
            .empty_record = {"{\"type\":\"ping\"}", "ping"},
            .error_record = {"{\"type\":\"error\",\"error\":{\"type\":\"overloaded_error\","
                             "\"message\":\"Overloaded\"}}",
                             "error"},
        },
};
