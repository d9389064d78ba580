/* OpenAI Responses: the types of its events, and the start and end of a response. */
#include "dialect/openai_responses/events.h"
#include "dialect/openai_responses/tools.h"
#include "dialect/provider.h"

static void start_response(aw_responses *state, aw_token *response)
{
    aw_reply_start(&state->reply, aw_tape_get(response, "id"), aw_tape_get(response, "model"));
    *state = (aw_responses){.reply = state->reply};
}

/* Every lifecycle event repeats the tools. */
static void take_tools(aw_responses *state, aw_token *response)
{
    aw_token *tools = state->has_tools ? NULL : aw_tape_get(response, "tools");

    if (!aw_tape_first_item(tools))
        return;
    aw_responses_declare_tools(&state->reply.decoder, tools);
    state->has_tools = true;
}

static void take_usage(aw_reply *reply, aw_token *usage)
{
    aw_token *input = aw_tape_get(usage, "input_tokens_details");

    reply->usage = (aw_usage){
        .input_tokens = aw_count_field(usage, "input_tokens"),
        .output_tokens = aw_count_field(usage, "output_tokens"),
        .reasoning_tokens =
            aw_count_field(aw_tape_get(usage, "output_tokens_details"), "reasoning_tokens"),
        .cache_read_tokens = aw_count_field(input, "cached_tokens"),
        .cache_write_tokens = aw_count_field(input, "cache_write_tokens"),
    };
}

/* `status` is the event's; that of the response counts if it is worse. */
static void end_response(aw_responses *state, aw_token *response, aw_str status)
{
    aw_reply *reply = &state->reply;
    aw_token *error = aw_tape_get(response, "error");
    aw_str own = aw_text_field(&reply->decoder, response, "status");
    aw_str why =
        aw_reply_word(reply, aw_tape_get(aw_tape_get(response, "incomplete_details"), "reason"));

    if (aw_str_is(status, "completed") && own.len)
        status = own;
    aw_reply_set_finish(reply, why.len ? why : status);
    if (aw_is_error(error) || aw_str_is(status, "failed"))
        reply->finish = AW_FINISH_FAILED;
    else if (aw_str_is(status, "incomplete") && reply->finish == AW_FINISH_STOP)
        reply->finish = AW_FINISH_LENGTH;

    if (state->resumed)
        aw_sink_run_model(reply->decoder.sink, aw_text_field(&reply->decoder, response, "model"));
    take_tools(state, response);
    aw_responses_take_output(state, aw_tape_get(response, "output"));
    take_usage(reply, aw_tape_get(response, "usage"));
    if (aw_is_error(error))
        aw_reply_fail_with(reply, error);
    else
        aw_reply_end(reply);
}

static void take_whole_response(aw_responses *state, aw_token *response)
{
    aw_str status = aw_text_field(&state->reply.decoder, response, "status");
    bool polled =
        state->reply.active && !aw_reply_id_differs(&state->reply, aw_tape_get(response, "id"));

    if (!polled)
        start_response(state, response);
    if (!aw_str_is(status, "in_progress") && !aw_str_is(status, "queued"))
        end_response(state, response, status);
}

typedef enum event_role {
    EVENT_DELTA, /* The only ones that may be repeatable. */
    EVENT_ITEM,
    EVENT_CREATED,
    EVENT_PROGRESS,
    EVENT_TERMINAL,
    EVENT_IGNORED,
} event_role;

typedef struct event_type {
    aw_str name;
    event_role role;
    aw_item_kind kind;
    aw_item_event *take;
    const char *key; /* Of a terminal event: the status that it stands for. */
} event_type;

static void take_refusal(aw_responses *state, aw_token *event, aw_item_kind kind, const char *key)
{
    (void)kind;
    aw_reply_say(&state->reply, AW_MESSAGE_REFUSAL, aw_tape_get(event, key));
    state->has_refusal |= state->reply.messages[AW_MESSAGE_REFUSAL] != 0;
}

static void end_refusal(aw_responses *state, aw_token *event, aw_item_kind kind, const char *key)
{
    if (!state->has_refusal)
        take_refusal(state, event, kind, key);
}

#define EVENT(name, ...)                            \
    {                                               \
        AW_TYPE_NAME("response." name), __VA_ARGS__ \
    }
/* A text that comes in deltas, and then whole under `key`. */
#define STREAMED(name, kind, key)                                              \
    EVENT(name ".delta", EVENT_DELTA, kind, aw_responses_take_delta, "delta"), \
        EVENT(name ".done", EVENT_ITEM, kind, aw_responses_take_whole, key)

static const event_type event_types[] = {
    STREAMED("function_call_arguments", AW_ITEM_CALL, "arguments"),
    STREAMED("output_text", AW_ITEM_MESSAGE, "text"),
    STREAMED("reasoning_summary_text", AW_ITEM_REASONING, "text"),
    STREAMED("reasoning_text", AW_ITEM_REASONING, "text"),
    EVENT("output_item.added", EVENT_ITEM, AW_ITEM_OTHER, aw_responses_add_item, "item"),
    EVENT("output_item.done", EVENT_ITEM, AW_ITEM_OTHER, aw_responses_end_item, "item"),
    EVENT("content_part.added", EVENT_ITEM, AW_ITEM_MESSAGE, aw_responses_start_part, "part"),
    EVENT("content_part.done", .role = EVENT_IGNORED),
    EVENT("reasoning_summary_part.added", EVENT_ITEM, AW_ITEM_REASONING, aw_responses_start_part,
          "part"),
    EVENT("reasoning_summary_part.done", .role = EVENT_IGNORED),
    EVENT("created", .role = EVENT_CREATED),
    EVENT("queued", .role = EVENT_PROGRESS),
    EVENT("in_progress", .role = EVENT_PROGRESS),
    EVENT("completed", .role = EVENT_TERMINAL, .key = "completed"),
    EVENT("incomplete", .role = EVENT_TERMINAL, .key = "incomplete"),
    EVENT("failed", .role = EVENT_TERMINAL, .key = "failed"),
    STREAMED("custom_tool_call_input", AW_ITEM_FREE_CALL, "input"),
    STREAMED("mcp_call_arguments", AW_ITEM_CALL, "arguments"),
    STREAMED("code_interpreter_call_code", AW_ITEM_FREE_CALL, "code"),
    EVENT("refusal.delta", EVENT_DELTA, AW_ITEM_MESSAGE, take_refusal, "delta"),
    EVENT("refusal.done", EVENT_ITEM, AW_ITEM_MESSAGE, end_refusal, "refusal"),
    {AW_TYPE_NAME("keepalive"), .role = EVENT_IGNORED},
};

static bool has_response_type(aw_token *record)
{
    aw_token *type = aw_tape_get_kind(record, "type", AW_TOKEN_STRING);
    aw_word room;

    return type && aw_str_starts_with(aw_tape_word(type, &room), AW_STR("response."));
}

static bool is_whole_response(aw_token *record)
{
    return aw_tape_equals(aw_tape_get(record, "object"), "response");
}

static bool recognises(aw_token *record)
{
    return has_response_type(record) || is_whole_response(record) ||
           (aw_tape_get(record, "sequence_number") &&
            aw_tape_equals(aw_tape_get(record, "type"), "error"));
}

static void take_lifecycle(aw_responses *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *response = aw_tape_get(event, "response");

    if (type->role == EVENT_CREATED && reply->active)
        AW_REPLY_REPORT(reply, AW_RULE_RUN_IN_RUN, event, "a response starts inside another");
    if (type->role == EVENT_CREATED || !reply->active)
        start_response(state, response);
    if (type->role == EVENT_TERMINAL)
        end_response(state, response, aw_str_from(type->key));
    else
        take_tools(state, response);
}

/* Whether a terminal event is for the response that has just ended, as after an `error`. */
static bool ends_again(aw_reply *reply, aw_token *event)
{
    aw_token *id = aw_tape_get(aw_tape_get(event, "response"), "id");

    if (reply->active)
        return false;
    if (!reply->id.len)
        return reply->failed;
    return !aw_reply_id_differs(reply, id);
}

static void take_event(aw_responses *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (type->role != EVENT_DELTA)
        aw_reply_stir(reply);
    if (type->role == EVENT_IGNORED)
        return;
    if (type->role == EVENT_TERMINAL && ends_again(reply, event)) {
        aw_token *error = aw_tape_get(aw_tape_get(event, "response"), "error");
        if (!reply->failed && aw_is_error(error))
            aw_reply_fail_with(reply, error);
        else if (!reply->failed)
            AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "the response ends twice");
        return;
    }
    if (!type->take) {
        take_lifecycle(state, type, event);
        return;
    }
    if (!reply->active) {
        if (reply->failed)
            return;
        AW_REPLY_REPORT(reply, AW_RULE_RESUMED, event,
                        "the stream starts in the middle of a response");
        start_response(state, NULL);
        state->resumed = true;
    }
    type->take(state, event, type->kind, type->key);
}

static void take_unlisted(aw_responses *state, aw_token *record)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_str type = aw_text_field(decoder, record, "type");
    aw_token *error = aw_error_of(decoder, record);

    if (is_whole_response(record))
        take_whole_response(state, record);
    else if (aw_str_is(type, "response.error"))
        aw_reply_fail_with(&state->reply, error ? error : record);
    else if (has_response_type(record)) /* The list is open, and a tool's error fails no run. */
        aw_reply_pass_on(&state->reply, type, record);
    else if (error)
        aw_reply_fail_with(&state->reply, error);
    else
        AW_REPORT_TYPE(decoder, record, event_types);
}

static bool decode(aw_decoder *decoder, aw_token *record)
{
    aw_responses *state = (aw_responses *)decoder;
    const event_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), event_types);

    aw_reply_catch_up(&state->reply);
    if (type)
        take_event(state, type, record);
    else
        take_unlisted(state, record);
    return aw_reply_repeatable(&state->reply);
}

const aw_dialect aw_openai_responses = {
    .name = "openai-responses",
    .state_size = sizeof(aw_responses),
    .markers =
        (const char *const[]){"\"response.", "\"output_index\"", "\"sequence_number\"", NULL},
    .recognises = recognises,
    .decode = decode,
    .finish = aw_reply_abandon,
    .release = aw_reply_release,
    .names_events = true,
};
