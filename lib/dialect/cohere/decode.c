/* Cohere's version 2 chat: a stream of events, or a reply that was not streamed. */
#include "dialect/provider.h"

typedef struct cohere_state {
    aw_reply reply;
    int64_t next_index; /* Of a call. */
} cohere_state;

/* The JavaScript client's logs have the keys in camel case. */
AW_INLINE aw_token *either(aw_token *object, const char *key, const char *camel_key)
{
    aw_token *value = aw_tape_get(object, key);

    return value ? value : aw_tape_get(object, camel_key);
}

static aw_token *message_of(aw_token *event)
{
    return aw_tape_get(aw_tape_get(event, "delta"), "message");
}

static aw_token *calls_in(aw_token *message)
{
    return either(message, "tool_calls", "toolCalls");
}

static aw_token *arguments_of(aw_token *entry)
{
    return aw_tape_get(aw_tape_get(entry, "function"), "arguments");
}

/* Returns whether the block is of a kind that is known. */
static bool take_block(aw_reply *reply, aw_token *block)
{
    aw_token *thinking = aw_tape_get_kind(block, "thinking", AW_TOKEN_STRING);
    aw_token *text = aw_tape_get_kind(block, "text", AW_TOKEN_STRING);

    aw_reply_say(reply, AW_MESSAGE_REASONING, thinking);
    aw_reply_say(reply, AW_MESSAGE_TEXT, text);
    return thinking || text;
}

static aw_slot *open_call(cohere_state *state, aw_token *entry, int64_t index)
{
    aw_reply *reply = &state->reply;
    aw_token *function = aw_tape_get(entry, "function");
    aw_token *name = aw_need_string(&reply->decoder, function ? function : entry, "name");
    aw_call_info info = {.id = aw_reply_field(reply, entry, "id"),
                         .name = aw_reply_word(reply, name)};
    aw_slot *slot = aw_reply_open_call_at(reply, index, entry, &info);

    if (index >= state->next_index)
        state->next_index = index + (index < INT64_MAX);
    if (slot)
        aw_reply_add_arguments(reply, slot->item, arguments_of(entry), AW_TOKEN_STRING);
    return slot;
}

/* Only a turn tells a plan from thinking, by the piece with which its block starts. */
static void take_plan(aw_reply *reply, aw_token *message)
{
    aw_token *plan = either(message, "tool_plan", "toolPlan");

    if (aw_reply_wants_native(reply) && !reply->messages[AW_MESSAGE_REASONING] && aw_has_text(plan))
        aw_reply_native(reply, AW_NATIVE_BLOCK, 0, 0, plan);
    aw_reply_say(reply, AW_MESSAGE_REASONING, plan);
}

/* `message` is empty in a stream, and otherwise holds everything. */
static void start_reply(cohere_state *state, aw_token *record, aw_token *message)
{
    aw_reply *reply = &state->reply;

    if (reply->active)
        AW_REPLY_REPORT(reply, AW_RULE_RUN_IN_RUN, NULL,
                        "a message starts before the last one's message-end");
    aw_reply_start(reply, aw_tape_get(record, "id"), NULL);
    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, record);
    state->next_index = 0;
    take_plan(reply, message);
    aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    for (aw_token *block = aw_tape_first_item(aw_tape_get(message, "content")); block;
         block = aw_tape_next_item(block))
        if (!take_block(reply, block))
            aw_reply_pass_on(reply, AW_STR("content"), block);
    for (aw_token *entry = aw_tape_first_item(calls_in(message)); entry;
         entry = aw_tape_next_item(entry)) {
        aw_slot *slot = open_call(state, entry, state->next_index);
        if (slot)
            aw_reply_close_call(reply, slot, AW_CLOSE_PAUSE);
    }
    if (aw_tape_first_item(aw_tape_get(message, "citations")))
        aw_reply_pass_on(reply, AW_STR("citations"), aw_tape_get(message, "citations"));
}

/* "tokens" is what the model processed. "billed_units" leaves out the prompt's template. */
static aw_usage usage_of(aw_token *usage)
{
    aw_token *tokens = aw_tape_get(usage, "tokens");
    aw_token *counts = tokens ? tokens : either(usage, "billed_units", "billedUnits");

    return (aw_usage){.input_tokens = aw_count_of(either(counts, "input_tokens", "inputTokens")),
                      .output_tokens = aw_count_of(either(counts, "output_tokens", "outputTokens")),
                      .reasoning_tokens =
                          aw_count_of(either(counts, "reasoning_tokens", "reasoningTokens")),
                      .cache_read_tokens =
                          tokens ? aw_count_of(either(usage, "cached_tokens", "cachedTokens")) : 0};
}

static void end_reply(aw_reply *reply, aw_token *holder)
{
    aw_str reason = aw_reply_word(reply, either(holder, "finish_reason", "finishReason"));
    aw_str error = aw_reply_field(reply, holder, "error");
    aw_str code = aw_reply_word(reply, either(holder, "error_type", "errorType"));

    reply->usage = usage_of(aw_tape_get(holder, "usage"));
    if (reason.len || error.len)
        aw_reply_set_finish(reply, error.len ? AW_STR("ERROR") : reason);
    else
        AW_REPLY_REPORT(reply, AW_RULE_NO_FINISH, holder, "the message has no finish reason");
    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_slot *slot = aw_slots_at(&reply->slots, i);
        if (!slot->open)
            continue;
        aw_reply_report_unclosed(reply, "tool-call-end");
        aw_reply_close_call(reply, slot, aw_reply_closing(reply));
    }
    if (!error.len) {
        aw_reply_end(reply);
        return;
    }
    aw_reply_judge_calls(reply);
    aw_reply_fail(reply, code.len ? code : reason, error);
}

static void on_message_start(cohere_state *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *id = aw_tape_get(event, "id");

    if (reply->active && !reply->has_calls && !reply->messages[AW_MESSAGE_TEXT] &&
        !reply->messages[AW_MESSAGE_REASONING] && !aw_reply_id_differs(reply, id))
        AW_REPLY_REPORT(reply, AW_RULE_UNPAIRED, event, "message-start is sent again");
    else
        start_reply(state, event, message_of(event));
}

static void on_message_end(cohere_state *state, aw_token *event)
{
    if (state->reply.active)
        end_reply(&state->reply, aw_tape_get(event, "delta"));
    else if (aw_tape_get(aw_tape_get(event, "delta"), "error"))
        aw_reply_fail_with(&state->reply, aw_tape_get(aw_tape_get(event, "delta"), "error"));
    else if (!state->reply.failed)
        AW_REPLY_REPORT(&state->reply, AW_RULE_STRAY_END, event, "message-end ends no message");
}

static void on_content(cohere_state *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *message = message_of(event);
    aw_token *block = aw_tape_get_kind(message, "content", AW_TOKEN_OBJECT);

    if (!block || aw_tape_get(block, "text") != aw_tape_get_kind(block, "text", AW_TOKEN_STRING))
        aw_reply_lose_field(reply,
                            block     ? block
                            : message ? message
                                      : event,
                            block ? "text" : "content", block ? "a string" : "an object");
    else if (!take_block(reply, block))
        aw_reply_pass_on(reply, AW_STR("content"), block);
}

/* Text stays open, so that an answer of several blocks is one message. */
static void on_content_end(cohere_state *state, aw_token *event)
{
    (void)event;
    aw_reply_close_message(&state->reply, AW_MESSAGE_REASONING);
}

static void on_plan(cohere_state *state, aw_token *event)
{
    take_plan(&state->reply, message_of(event));
}

static void on_call_start(cohere_state *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *entry = calls_in(message_of(event));
    int64_t index = state->next_index;

    aw_tape_int(aw_tape_get(event, "index"), &index);
    if (index > state->next_index)
        AW_REPORT_LOST_CALL(&reply->decoder, event, "call %lld never started",
                            (long long)state->next_index);
    open_call(state, entry ? entry : event, index);
}

/* The call that a delta or an end is about; NULL if it never started. */
static aw_slot *find_call(aw_reply *reply, aw_token *event)
{
    aw_token *given = aw_tape_get(event, "index");
    int64_t index = 0;

    if (aw_tape_int(given, &index))
        return aw_slots_find(reply->decoder.heap, &reply->slots, index);
    if (given)
        return NULL;
    /* The index is optional, but only calls that follow one another can do without. */
    size_t count = reply->slots.count;
    if (count > 1 && ((aw_slot *)aw_slots_at(&reply->slots, count - 2))->open)
        return NULL;
    return aw_slots_last(&reply->slots);
}

static void on_call_delta(cohere_state *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_slot *slot = find_call(reply, event);
    aw_token *entry = calls_in(message_of(event));
    aw_token *function = aw_tape_get(entry, "function");

    if (!slot)
        aw_reply_lose_fragment(reply, event);
    else if (slot->open)
        aw_reply_add_fragment(reply, slot, function ? function : event, "arguments");
    else
        aw_reply_add_late_arguments(reply, slot, arguments_of(entry));
}

/* A call whose text is not whole waits for the finish reason, which tells if a limit cut it. */
static void on_call_end(cohere_state *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_slot *slot = find_call(reply, event);

    if (!slot)
        AW_REPORT_LOST_CALL(&reply->decoder, event, "a call ends that never started");
    else if (!slot->open)
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "a call ends twice");
    else
        aw_reply_close_call(reply, slot, AW_CLOSE_PAUSE);
}

static void pass_on(cohere_state *state, aw_token *event)
{
    aw_reply_pass_on(&state->reply, aw_text_field(&state->reply.decoder, event, "type"), event);
}

typedef struct event_type {
    aw_str name;
    void (*take)(cohere_state *state, aw_token *event);
    enum { DELTA, IN_MESSAGE, ANYWHERE } place;
} event_type;

static const event_type event_types[] = {
    {AW_TYPE_NAME("content-delta"), on_content, DELTA},
    {AW_TYPE_NAME("tool-call-delta"), on_call_delta, DELTA},
    {AW_TYPE_NAME("tool-plan-delta"), on_plan, DELTA},
    {AW_TYPE_NAME("tool-call-start"), on_call_start, IN_MESSAGE},
    {AW_TYPE_NAME("tool-call-end"), on_call_end, IN_MESSAGE},
    {AW_TYPE_NAME("content-start"), on_content, IN_MESSAGE},
    {AW_TYPE_NAME("content-end"), on_content_end, IN_MESSAGE},
    {AW_TYPE_NAME("citation-start"), pass_on, IN_MESSAGE},
    {AW_TYPE_NAME("citation-end"), NULL, IN_MESSAGE},
    {AW_TYPE_NAME("message-start"), on_message_start, ANYWHERE},
    {AW_TYPE_NAME("message-end"), on_message_end, ANYWHERE},
    {AW_TYPE_NAME("debug"), pass_on, ANYWHERE},
};

static bool is_whole_reply(aw_token *record)
{
    return aw_tape_is(either(record, "finish_reason", "finishReason"), AW_TOKEN_STRING) &&
           aw_tape_get(record, "id") && aw_tape_get(aw_tape_get(record, "message"), "role");
}

static bool recognises(aw_token *record)
{
    aw_token *type = aw_tape_get(record, "type");

    if (!type)
        return is_whole_reply(record);
    /* Other protocols have some of these names, but not these members. */
    return AW_FIND_TYPE(type, event_types) &&
           (aw_tape_get_kind(record, "delta", AW_TOKEN_OBJECT) || aw_tape_get(record, "index") ||
            (aw_tape_equals(type, "message-start") && aw_tape_get(record, "id")));
}

static void take_event(cohere_state *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (type->place != ANYWHERE && !reply->active) {
        AW_REPLY_REPORT(reply, AW_RULE_NO_RUN, event, "%s comes outside a message",
                        type->name.data);
        start_reply(state, NULL, NULL);
        aw_sink_lose_call(reply->decoder.sink);
    }
    if (type->place != DELTA)
        aw_reply_mark_uncacheable(reply);
    if (aw_reply_wants_native(reply) && reply->active && type->take != on_message_start &&
        (type->place != DELTA || aw_tape_get(event, "logprobs")))
        aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, event);
    if (type->take)
        type->take(state, event);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    cohere_state *state = (cohere_state *)decoder;
    aw_reply *reply = &state->reply;
    const event_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), event_types);

    aw_reply_catch_up(reply);
    if (type) {
        take_event(state, type, record);
    } else if (is_whole_reply(record)) {
        start_reply(state, record, aw_tape_get(record, "message"));
        end_reply(reply, record);
    } else if (aw_error_of(decoder, record)) {
        aw_reply_fail_with(reply, aw_error_of(decoder, record));
    } else if (calls_in(message_of(record))) {
        aw_reply_lose_field(reply, record, "type", "that of a call's record");
    } else {
        AW_REPORT_TYPE(decoder, record, event_types);
        if (aw_tape_get_kind(record, "type", AW_TOKEN_STRING))
            pass_on(state, record);
    }
    return aw_reply_decoded(reply);
}

/* It adds nothing to message-end, and does not make up for a missing one. */
static void decode_done(aw_decoder *decoder)
{
    (void)decoder;
}

const aw_dialect aw_cohere_dialect = {
    .info = {.name = "cohere", .names_events = true, .ends_with_done = true},
    .state_size = sizeof(cohere_state),
    .markers = AW_KEYS("\"tool-call-", "\"tool_calls\"", "-delta\"", "\"message-"),
    .recognises = recognises,
    .decode = decode,
    .decode_done = decode_done,
    .finish = aw_reply_abandon,
    .release = aw_reply_release,
    .is_whole_reply = is_whole_reply,
    .mutation =
        {
            .envelopes = AW_KEYS("delta", "message", "content", "tool_calls", "toolCalls",
                                 "function", "usage"),
            .payloads = AW_KEYS("arguments", "text", "thinking", "tool_plan", "toolPlan"),
            .one_offs = AW_KEYS("id", "role", "logprobs"),
            .finish = {"delta", "finish_reason"},
            .limit_reason = "\"MAX_TOKENS\"",
            .error_record = {"{\"type\":\"message-end\",\"delta\":{\"finish_reason\":\"ERROR\","
                             "\"usage\":{},\"error\":\"No valid response generated\"}}",
                             "message-end"},
        },
};
