/* Amazon Bedrock's Converse: the events around a message's blocks, and a reply that is not
 * streamed. A record's key names its event. */
#include "dialect/bedrock/bedrock.h"

#include "frame/framing.h"

static void take_usage(aw_reply *reply, aw_token *holder)
{
    aw_token *usage = aw_tape_get(holder, "usage");
    aw_usage *counts = &reply->usage;

    if (!usage)
        return;
    *counts = (aw_usage){.output_tokens = aw_count_field(usage, "outputTokens")};
    aw_update_count(&counts->cache_read_tokens, usage, "cacheReadInputTokenCount");
    aw_update_count(&counts->cache_read_tokens, usage, "cacheReadInputTokens");
    aw_update_count(&counts->cache_write_tokens, usage, "cacheWriteInputTokenCount");
    aw_update_count(&counts->cache_write_tokens, usage, "cacheWriteInputTokens");
    counts->input_tokens = aw_count_field(usage, "inputTokens") + counts->cache_read_tokens +
                           counts->cache_write_tokens;
}

/* A message that has stopped is whole, with or without its metadata. */
static void end_stopped(aw_bedrock *state)
{
    if (state->reply.active && state->message.has_stopped)
        aw_reply_end(&state->reply);
}

static void start_message(aw_bedrock *state)
{
    aw_reply *reply = &state->reply;
    aw_framing framing = reply->decoder.queue->frame->record.framing;

    end_stopped(state);
    if (reply->active)
        AW_REPLY_REPORT(reply, AW_RULE_RUN_IN_RUN, NULL,
                        "a message starts before the last one's messageStop");
    aw_reply_start(reply, NULL, NULL);
    memset(&state->message, 0, sizeof state->message);
    state->message.skips_indexes =
        framing == AW_FRAMING(invoke) || framing == AW_FRAMING(invoke_log);
    state->result.is_open = false;
}

static void on_message_start(aw_bedrock *state, aw_token *event)
{
    if (state->reply.active && !state->message.next_index && !state->message.has_stopped)
        AW_REPLY_REPORT(&state->reply, AW_RULE_UNPAIRED, event, "messageStart is sent again");
    else
        start_message(state);
}

static void take_stop_reason(aw_reply *reply, aw_token *holder)
{
    aw_str reason = aw_reply_field(reply, holder, "stopReason");

    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, holder);
    if (reason.len)
        aw_reply_set_finish(reply, reason);
    else
        AW_REPLY_REPORT(reply, AW_RULE_NO_FINISH, holder, "the message has no stop reason");
    if (aw_str_is(reason, "malformed_tool_use"))
        aw_sink_revoke_calls(reply->decoder.sink, "the provider says that a call is malformed");
}

/* The calls are judged at once, but the run waits for its usage. */
static void on_message_stop(aw_bedrock *state, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (!reply->active || state->message.has_stopped) {
        if (!reply->failed)
            AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "messageStop ends no message");
        return;
    }
    take_stop_reason(reply, event);
    aw_bedrock_close_blocks(state);
    if (state->message.lacks_block && !state->message.skips_indexes &&
        (state->message.has_client_call ||
         (reply->has_calls && aw_finish_promises_call(aw_buf_view(&reply->reason)))))
        AW_REPORT_LOST_CALL(&reply->decoder, event,
                            "a block of this message never started, and may have been a call");
    aw_reply_judge_calls(reply);
    state->message.has_stopped = true;
    if (state->message.has_metadata)
        aw_reply_end(reply);
}

static void on_metadata(aw_bedrock *state, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (!reply->active) {
        if (!reply->failed)
            AW_REPLY_REPORT(reply, AW_RULE_OUTSIDE_RUN, event, "metadata comes outside a message");
        return;
    }
    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, event);
    take_usage(reply, event);
    aw_reply_take_metrics(reply, reply->decoder.queue->frame->root);
    state->message.has_metadata = true;
    end_stopped(state);
}

typedef struct event_type {
    aw_str name;
    void (*take)(aw_bedrock *state, aw_token *event);
    bool is_content;
} event_type;

static const event_type event_types[] = {
    {AW_TYPE_NAME("contentBlockDelta"), aw_bedrock_take_delta, true},
    {AW_TYPE_NAME("contentBlockStart"), aw_bedrock_start_block, true},
    {AW_TYPE_NAME("contentBlockStop"), aw_bedrock_stop_block, true},
    {AW_TYPE_NAME("messageStart"), on_message_start, false},
    {AW_TYPE_NAME("messageStop"), on_message_stop, false},
    {AW_TYPE_NAME("metadata"), on_metadata, false},
};

static const event_type *type_named(const aw_token *key)
{
    for (size_t i = 0; i < AW_COUNT(event_types); i++)
        if (aw_tape_spells(key, event_types[i].name))
            return &event_types[i];
    return NULL;
}

/* A log may give a whole union, with null for the members that are not set. */
static aw_token *event_key_from(aw_token *key)
{
    aw_word room;

    for (; key; key = aw_tape_next_key(key))
        if (key[1].kind != AW_TOKEN_NULL &&
            (type_named(key) || aw_bedrock_is_exception(aw_tape_word(key, &room))))
            return key;
    return NULL;
}

aw_token *aw_bedrock_event_key(aw_token *record)
{
    return event_key_from(aw_tape_first_key(record));
}

static aw_token *whole_message(aw_token *record)
{
    return aw_tape_get_kind(aw_tape_get(record, "output"), "message", AW_TOKEN_OBJECT);
}

static bool is_whole_reply(aw_token *record)
{
    return whole_message(record) && aw_tape_get(record, "stopReason");
}

static aw_token *chunk_bytes(aw_token *record)
{
    return aw_tape_get(aw_tape_get(record, "chunk"), "bytes");
}

static bool recognises(aw_token *record)
{
    aw_token *key = aw_bedrock_event_key(record);

    if (!key)
        return is_whole_reply(record) || aw_bedrock_is_completion(record) || chunk_bytes(record);
    /* Many a log has these two. */
    if (aw_tape_spells(key, AW_STR("metadata")))
        return aw_tape_get(aw_tape_get(key + 1, "usage"), "inputTokens") &&
               !aw_tape_member(record, "type");
    return type_named(key)
               ? key[1].kind == AW_TOKEN_OBJECT
               : key == record + 1 && !aw_tape_next_key(key) && aw_tape_get(key + 1, "message");
}

static void start_unannounced(aw_bedrock *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;
    int64_t index = -1;

    aw_tape_int(aw_tape_get(event, "contentBlockIndex"), &index);
    if (!index && type->take == aw_bedrock_start_block && reply->decoder.record_number == 1) {
        AW_REPLY_REPORT(reply, AW_RULE_RESUMED, event, "the input starts after messageStart");
        start_message(state);
        return;
    }
    AW_REPLY_REPORT(reply, AW_RULE_NO_RUN, event, "%s comes outside a message", type->name.data);
    if (reply->active)
        aw_sink_revoke_calls(reply->decoder.sink, "its message went on after it had stopped");
    start_message(state);
    aw_sink_lose_call(reply->decoder.sink);
}

static void take_event(aw_bedrock *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (type->is_content && (!reply->active || state->message.has_stopped))
        start_unannounced(state, type, event);
    if (type->take != aw_bedrock_take_delta)
        aw_reply_mark_uncacheable(reply);
    type->take(state, event);
}

static void take_whole_reply(aw_bedrock *state, aw_token *record)
{
    aw_token *message = whole_message(record);

    start_message(state);
    take_usage(&state->reply, record);
    take_stop_reason(&state->reply, record);
    if (!aw_tape_get_kind(message, "content", AW_TOKEN_ARRAY))
        aw_reply_lose_field(&state->reply, message, "content", "an array");
    aw_bedrock_take_content(state, aw_tape_get(message, "content"));
    aw_reply_end(&state->reply);
}

static void take_unknown(aw_reply *reply, aw_token *record)
{
    aw_decoder *decoder = &reply->decoder;
    aw_token *key = aw_tape_first_key(record);

    if (key && type_named(key) && !aw_tape_next_key(key)) {
        aw_reply_lose_field(reply, record, type_named(key)->name.data, "an object");
        return;
    }
    if (!key || key[1].kind != AW_TOKEN_OBJECT || aw_error_of(decoder, record)) {
        aw_reply_refuse_record(reply, record, "key that names an event");
        return;
    }
    aw_token name = *key;
    name.kind = AW_TOKEN_STRING;
    const aw_str *meant = AW_FIND_RESEMBLING_TYPE(&name, event_types);
    if (meant)
        AW_REPLY_REPORT(reply, AW_RULE_MISSPELT_TYPE, key,
                        "there is no event \"%.*s\"; did you mean \"%s\"?",
                        AW_QUOTED(aw_token_raw(key)), meant->data);
    else if (chunk_bytes(record))
        AW_REPLY_REPORT(reply, AW_RULE_UNREADABLE_FIELD, key,
                        "chunks are read only from an input that starts with one");
    else if (aw_tape_get(key + 1, "contentBlockIndex"))
        AW_REPLY_REPORT(reply, AW_RULE_UNREADABLE_FIELD, key,
                        "\"%.*s\" is about a block, but is no known event",
                        AW_QUOTED(aw_token_raw(key)));
    else {
        AW_REPLY_REPORT(reply, AW_RULE_UNKNOWN_TYPE, key,
                        "events of the unknown type \"%.*s\" are skipped",
                        AW_QUOTED(aw_token_raw(key)));
        return;
    }
    aw_sink_lose_record(decoder->sink);
}

static void lose_crowded(aw_reply *reply, aw_token *record)
{
    AW_REPLY_REPORT(reply, AW_RULE_UNREADABLE_FIELD, record,
                    "the record names more than one event");
    aw_sink_lose_record(reply->decoder.sink);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_bedrock *state = (aw_bedrock *)decoder;
    aw_reply *reply = &state->reply;
    aw_token *key = aw_bedrock_event_key(record);
    const event_type *type = key ? type_named(key) : NULL;

    aw_reply_catch_up(reply);
    if (key && event_key_from(aw_tape_next_key(key)))
        lose_crowded(reply, record);
    else if (type)
        take_event(state, type, key + 1);
    else if (key)
        aw_reply_fail(reply, aw_text_of(decoder, key), aw_error_message(decoder, key + 1));
    else if (whole_message(record))
        take_whole_reply(state, record);
    else if (aw_bedrock_is_completion(record))
        aw_bedrock_take_completion(reply, record);
    else
        take_unknown(reply, record);
    if (!reply->active)
        state->message.has_stopped = false;
    return aw_reply_decoded(reply);
}

static void finish(aw_decoder *decoder)
{
    aw_reply_catch_up((aw_reply *)decoder);
    end_stopped((aw_bedrock *)decoder);
    aw_reply_abandon(decoder);
}

static void release(aw_decoder *decoder)
{
    aw_bedrock_result *result = &((aw_bedrock *)decoder)->result;

    aw_buf_free(decoder->heap, &result->id);
    aw_buf_free(decoder->heap, &result->text);
    aw_reply_release(decoder);
}

const aw_dialect aw_bedrock_dialect = {
    .info = {.name = "bedrock", .usual_framing = AW_FRAMING(eventstream)},
    .state_size = sizeof(aw_bedrock),
    .markers = AW_KEYS("contentBlock", "\"toolUse", "\"messageSt"),
    .carries_others = true,
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = release,
    .is_whole_reply = is_whole_reply,
    .mutation =
        {
            .envelopes = AW_KEYS("messageStart", "contentBlockStart", "contentBlockDelta",
                                 "contentBlockStop", "messageStop", "metadata", "usage", "start",
                                 "delta", "toolUse", "reasoningContent"),
            .payloads = AW_KEYS("input", "text"),
            .finish = {"messageStop", "stopReason"},
            .limit_reason = "\"max_tokens\"",
            .error_record = {.text = "{\"throttlingException\":{\"message\":\"Too many tokens\"}}"},
        },
};
