/* OpenAI Responses: the types of its events, and the start and end of a response. */
#include "dialect/openai_responses/responses.h"

/* Deltas are left out, since a number that was read would bar them from a stencil. The count of
 * records stands in for them. */
static void follow_sequence(aw_responses *state, aw_token *event, bool is_of_item)
{
    aw_sequence *sequence = &state->sequence;
    int64_t number = 0;

    if (!aw_tape_int(aw_tape_get(event, "sequence_number"), &number)) {
        sequence->lead--;
        return;
    }
    uint64_t lead = (uint64_t)number - state->reply.decoder.record_number;
    int64_t lost = (int64_t)(lead - sequence->lead);

    if (lost > 0 || (lost < 0 && sequence->counts))
        aw_responses_doubt(state, AW_RULE_GAP);
    if (lost > 0 && !is_of_item)
        sequence->lost_last += (uint64_t)lost;
    sequence->has_gap |= lost > 0;
    sequence->counts |= !lost;
    sequence->lead = lead;
}

/* `first_number` is the sequence number that the record should have. */
static void start_response(aw_responses *state, aw_token *response, uint64_t first_number)
{
    aw_reply *reply = &state->reply;

    aw_reply_start_dated(reply, aw_tape_get(response, "id"), aw_tape_get(response, "model"),
                         aw_tape_get(response, "created_at"));
    aw_slots_clear(reply->decoder.heap, &state->checked);
    *state = (aw_responses){*reply, state->checked,
                            .sequence.lead = first_number - reply->decoder.record_number};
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
    aw_update_cost(&reply->usage, usage);
}

/* `status` is the event's, or absent; that of the response counts if it is worse. */
static void take_finish(aw_reply *reply, aw_token *response, aw_str status)
{
    aw_str own = aw_reply_field(reply, response, "status");
    aw_str why = aw_reply_field(reply, aw_tape_get(response, "incomplete_details"), "reason");

    if (own.len && (!status.len || aw_str_is(status, "completed")))
        status = own;
    aw_reply_set_finish(reply, why.len ? why : status.len ? status : AW_STR("no_status"));
    if (aw_is_error(aw_tape_get(response, "error")) || aw_str_is(status, "failed"))
        reply->finish = AW_FINISH_FAILED;
    else if (reply->finish == AW_FINISH_STOP && !aw_str_is(status, "completed"))
        reply->finish = aw_str_is(status, "incomplete") ? AW_FINISH_LENGTH : AW_FINISH_FAILED;
}

static void end_response(aw_responses *state, aw_token *response, aw_str status)
{
    aw_reply *reply = &state->reply;
    aw_token *error = aw_tape_get(response, "error");
    aw_token *id = aw_tape_get(response, "id");

    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, response);
    take_finish(reply, response, status);
    /* On servers that change ids, this is the one that a repeat of the event has. */
    if (aw_reply_id_differs(reply, id))
        aw_buf_set(reply->decoder.heap, &reply->id, aw_reply_word(reply, id));
    if (state->resumed)
        aw_sink_run_model(reply->decoder.sink, aw_text_field(&reply->decoder, response, "model"));
    aw_responses_take_tools(state, response);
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
        start_response(state, response, 0);
    if (!aw_str_is(status, "in_progress") && !aw_str_is(status, "queued"))
        end_response(state, response, AW_STR("completed"));
}

static void take_refusal(aw_responses *state, aw_token *event, const event_type *type)
{
    aw_reply_say(&state->reply, AW_MESSAGE_REFUSAL, aw_tape_get(event, type->key));
    state->has_refusal |= state->reply.messages[AW_MESSAGE_REFUSAL] != 0;
}

static void end_refusal(aw_responses *state, aw_token *event, const event_type *type)
{
    if (!state->has_refusal)
        take_refusal(state, event, type);
}

#define EVENT(name, ...)                            \
    {                                               \
        AW_TYPE_NAME("response." name), __VA_ARGS__ \
    }
/* A text that comes in deltas, and then whole under `key`. */
#define STREAMED(name, row, key)                                                              \
    EVENT(name ".delta", EVENT_DELTA, &aw_item_types[row], aw_responses_take_delta, "delta"), \
        EVENT(name ".done", EVENT_ITEM, &aw_item_types[row], aw_responses_take_whole, key)

static const event_type event_types[] = {
    STREAMED("function_call_arguments", AW_FUNCTION_CALL_ITEM, "arguments"),
    STREAMED("output_text", AW_MESSAGE_ITEM, "text"),
    STREAMED("reasoning_summary_text", AW_REASONING_ITEM, "text"),
    STREAMED("reasoning_text", AW_REASONING_ITEM, "text"),
    EVENT("output_item.added", EVENT_ITEM, NULL, aw_responses_add_item, "item"),
    EVENT("output_item.done", EVENT_ITEM, NULL, aw_responses_end_item, "item"),
    EVENT("content_part.added", EVENT_ITEM, &aw_item_types[AW_MESSAGE_ITEM],
          aw_responses_start_part, "part"),
    EVENT("content_part.done", .role = EVENT_IGNORED),
    EVENT("reasoning_summary_part.added", EVENT_ITEM, &aw_item_types[AW_REASONING_ITEM],
          aw_responses_start_part, "part"),
    EVENT("reasoning_summary_part.done", .role = EVENT_IGNORED),
    EVENT("created", .role = EVENT_CREATED),
    EVENT("queued", .role = EVENT_PROGRESS),
    EVENT("in_progress", .role = EVENT_PROGRESS),
    EVENT("completed", .role = EVENT_TERMINAL, .key = "completed"),
    EVENT("incomplete", .role = EVENT_TERMINAL, .key = "incomplete"),
    EVENT("failed", .role = EVENT_TERMINAL, .key = "failed"),
    EVENT("cancelled", .role = EVENT_TERMINAL, .key = "cancelled"),
    EVENT("done", .role = EVENT_TERMINAL, .key = ""),
    STREAMED("custom_tool_call_input", AW_CUSTOM_CALL_ITEM, "input"),
    STREAMED("mcp_call_arguments", AW_MCP_CALL_ITEM, "arguments"),
    STREAMED("code_interpreter_call_code", AW_CODE_CALL_ITEM, "code"),
    EVENT("refusal.delta", EVENT_DELTA, &aw_item_types[AW_MESSAGE_ITEM], take_refusal, "delta"),
    EVENT("refusal.done", EVENT_ITEM, &aw_item_types[AW_MESSAGE_ITEM], end_refusal, "refusal"),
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

static void take_created(aw_responses *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *response = aw_tape_get(event, "response");
    bool repeats = reply->active && reply->id.len && !reply->slots.count &&
                   !aw_reply_id_differs(reply, aw_tape_get(response, "id"));

    if (reply->active && !repeats)
        AW_REPLY_REPORT(reply, AW_RULE_RUN_IN_RUN, event, "a response starts inside another");
    if (!repeats)
        start_response(state, response, aw_count_field(event, "sequence_number"));
    state->was_created = true;
}

static void take_lifecycle(aw_responses *state, const event_type *type, aw_token *event)
{
    aw_token *response = aw_tape_get(event, "response");

    if (type->role == EVENT_CREATED) {
        take_created(state, event);
    } else if (!state->reply.active) {
        /* One that is resumed has a later number. */
        if (state->reply.decoder.queue->linting && !aw_count_field(event, "sequence_number"))
            AW_REPLY_REPORT(&state->reply, AW_RULE_OUTSIDE_RUN, event,
                            "the response has no response.created, so the official SDK throws");
        start_response(state, response, 0);
        follow_sequence(state, event, false);
    }
    if (type->role == EVENT_TERMINAL)
        end_response(state, response, aw_str_from(type->key));
    else
        aw_responses_take_tools(state, response);
}

/* Whether a terminal event is for the response that has just ended, as after an `error`. */
static bool ends_again(aw_responses *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *id = aw_tape_get(aw_tape_get(event, "response"), "id");

    if (reply->active)
        return false;
    if (!reply->id.len)
        return reply->failed || (state->was_created && !aw_has_text(id));
    return !aw_reply_id_differs(reply, id);
}

static void take_event(aw_responses *state, const event_type *type, aw_token *event)
{
    aw_reply *reply = &state->reply;

    if (type->role != EVENT_DELTA)
        aw_reply_mark_uncacheable(reply);
    if (type->role == EVENT_IGNORED)
        return;
    if (type->role == EVENT_TERMINAL && ends_again(state, event)) {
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
        start_response(state, NULL, 0);
        follow_sequence(state, event, true);
        state->resumed = true;
    }
    type->take(state, event, type);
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
    /* The list is open, and a tool's error fails no run. */
    else if (has_response_type(record) || aw_str_starts_with(type, AW_STR("content_part_buffer.")))
        aw_reply_pass_on(&state->reply, type, record);
    else if (error)
        aw_reply_fail_with(&state->reply, error);
    else
        AW_REPORT_TYPE(decoder, record, event_types);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_responses *state = (aw_responses *)decoder;
    const event_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), event_types);

    aw_reply_catch_up(&state->reply);
    if (state->reply.active && (!type || type->role != EVENT_DELTA))
        follow_sequence(state, record, aw_tape_get(record, "output_index"));
    if (type)
        take_event(state, type, record);
    else
        take_unlisted(state, record);
    if (decoder->queue->linting && state->was_created)
        aw_responses_check_officially(state, record, type ? type->item : NULL);
    return aw_reply_decoded(&state->reply);
}

static void release(aw_decoder *decoder)
{
    aw_slots_free(decoder->heap, &((aw_responses *)decoder)->checked);
    aw_reply_release(decoder);
}

extern const aw_lint_profile aw_openai_responses_lint;

const aw_dialect aw_openai_responses_dialect = {
    .info = {.name = "openai-responses", .can_write = true, .names_events = true},
    .state_size = sizeof(aw_responses),
    .markers = AW_KEYS("\"response.", "\"output_index\"", "\"sequence_number\""),
    .recognises = recognises,
    .decode = decode,
    .finish = aw_reply_abandon,
    .release = release,
    .is_whole_reply = is_whole_response,
    .lint = &aw_openai_responses_lint,
    .mutation =
        {
            .envelopes = AW_KEYS("response", "item", "part", "usage"),
            .payloads = AW_KEYS("delta"),
            .verbatim = AW_KEYS("input", "code", "revised_prompt", "action", "actions", "operation",
                                "queries"),
            .one_offs = AW_KEYS("logprobs"),
            .owner = AW_KEYS("output_index"),
            .counter = "sequence_number",
            .quirks = AW_QUIRK(INDEX_REUSED) | AW_QUIRK(ID_CHANGES) | AW_QUIRK(ARGUMENTS_EARLY) |
                      AW_QUIRK(NO_DELTAS),
            .call_index = {NULL, "output_index"},
            .call_id = {NULL, "item_id"},
            .error_record = {"{\"type\":\"error\",\"code\":\"server_error\","
                             "\"message\":\"Overloaded\"}",
                             "error"},
        },
};
