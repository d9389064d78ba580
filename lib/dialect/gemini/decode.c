/* Gemini: chunks with no types, whose response ends only with the input or at the next one. */
#include "dialect/gemini/gemini.h"

typedef struct gemini_chunk {
    aw_token *record;
    aw_token *body; /* The record, or what it wraps. */
    aw_token *candidates;
    aw_token *usage;
    aw_token *feedback;
    aw_token *id;
    aw_token *error;
} gemini_chunk;

static gemini_chunk read_body(aw_token *record, aw_token *body)
{
    gemini_chunk found = {.record = record, .body = body};

    for (aw_token *key = aw_tape_first_key(body); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "candidates", &found.candidates);
        aw_gemini_pick(key, "usageMetadata", "usage_metadata", &found.usage);
        aw_gemini_pick(key, "promptFeedback", "prompt_feedback", &found.feedback);
        aw_gemini_pick(key, "responseId", "response_id", &found.id);
        aw_pick(key, "error", &found.error);
    }
    return found;
}

static gemini_chunk read_chunk(aw_token *record)
{
    gemini_chunk outer = read_body(record, record);
    aw_token *body = outer.candidates ? record : aw_gemini_unwrap(record);

    if (body == record)
        return outer;
    gemini_chunk inner = read_body(record, body);
    inner.error = outer.error ? outer.error : inner.error;
    return inner;
}

static bool recognises(aw_token *record)
{
    gemini_chunk chunk = read_chunk(record);

    return aw_tape_is(chunk.candidates, AW_TOKEN_ARRAY) || chunk.usage || chunk.feedback;
}

static void end_response(aw_gemini *state)
{
    aw_reply *reply = &state->reply;

    aw_gemini_settle_usage(reply);
    aw_partial_close(reply, &state->partial, AW_CLOSE_WITHDRAWN);
    if (!reply->active || !reply->finish)
        aw_reply_settle(reply);
    else if (reply->finish == AW_FINISH_FAILED && state->finish_message.len)
        aw_reply_fail(reply, aw_buf_view(&reply->reason), aw_buf_view(&state->finish_message));
    else
        aw_reply_end(reply);
}

/* Whether any part has more than empty text and a signature. */
static bool says_something(aw_token *parts)
{
    for (aw_token *part = aw_tape_first_item(parts); part; part = aw_tape_next_item(part))
        if (!aw_tape_equals(aw_tape_get(part, "text"), ""))
            return true;
    return false;
}

static bool starts_response(aw_gemini *state, const gemini_chunk *chunk, aw_token *parts)
{
    aw_reply *reply = &state->reply;

    if (!reply->active)
        return true;
    if (aw_reply_id_differs(reply, chunk->id)) {
        if (reply->finish || reply->id.len)
            return true;
        /* A gateway's first chunks may lack it. */
        aw_buf_set(reply->decoder.heap, &reply->id, aw_reply_word(reply, chunk->id));
    }
    if (aw_has_text(chunk->id) && !state->steady_id) {
        aw_reply_mark_uncacheable(reply);
        state->steady_id = true;
    }
    /* Without ids, only server-side tools explain why content follows a finish reason. */
    return reply->finish && !state->steady_id && !state->server_call && says_something(parts);
}

static void start_response(aw_gemini *state, const gemini_chunk *chunk)
{
    end_response(state);
    aw_reply_start_dated(&state->reply, chunk->id,
                         aw_gemini_get(chunk->body, "modelVersion", "model_version"),
                         aw_gemini_get(chunk->body, "createTime", "create_time"));
    state->server_call = 0;
    state->steady_id = false;
    state->last_calls = state->signed_calls = 0;
    state->first_call = (aw_first_call){0};
}

static void take_candidate(aw_gemini *state, aw_token *candidate, aw_token *parts)
{
    aw_reply *reply = &state->reply;
    aw_token *content = aw_tape_get(candidate, "content");
    aw_str reason = aw_reply_word(reply, aw_gemini_get(candidate, "finishReason", "finish_reason"));
    bool ends = reason.len && !aw_str_is(reason, "FINISH_REASON_UNSPECIFIED");
    /* Closing the brackets of what a limit has cut would be a repair. */
    bool cut = ends && aw_finish_named(reason) != AW_FINISH_STOP;

    if (candidate->kind != AW_TOKEN_OBJECT || (content && content->kind != AW_TOKEN_OBJECT))
        aw_reply_lose_field(reply, candidate, "content", "an object");
    if (parts && parts->kind != AW_TOKEN_ARRAY)
        aw_reply_lose_field(reply, content, "parts", "an array");
    if (reply->finish == AW_FINISH_STOP && says_something(parts)) {
        aw_reply_mark_uncacheable(reply);
        reply->finish = AW_FINISH_NONE;
    }
    for (aw_token *part = aw_tape_first_item(parts); part; part = aw_tape_next_item(part))
        aw_gemini_take_part(state, part, cut ? AW_CLOSE_CUT : AW_CLOSE_NORMAL);
    if (!ends)
        return;
    aw_reply_set_finish(reply, reason);
    aw_buf_set(reply->decoder.heap, &state->finish_message,
               aw_reply_word(reply, aw_gemini_get(candidate, "finishMessage", "finish_message")));
}

/* Returns whether the token counts were left unread. */
static bool take_chunk(aw_gemini *state, const gemini_chunk *chunk)
{
    aw_reply *reply = &state->reply;
    aw_token *chosen = NULL;

    for (aw_token *item = aw_tape_first_item(chunk->candidates); item;
         item = aw_tape_next_item(item))
        if (aw_reply_is_chosen(reply, aw_tape_get(item, "index")) && !chosen)
            chosen = item;
    aw_token *parts = aw_tape_get(aw_tape_get(chosen, "content"), "parts");

    if (starts_response(state, chunk, parts))
        start_response(state, chunk);
    if (chunk->candidates && chunk->candidates->kind != AW_TOKEN_ARRAY)
        aw_reply_lose_field(reply, chunk->body, "candidates", "an array");
    if (chosen && !aw_gemini_repeats_calls(state, parts, chunk->usage))
        take_candidate(state, chosen, parts);
    bool leaves_counts = aw_gemini_take_usage(reply, chunk->record, chunk->usage);

    aw_str blocked =
        aw_reply_word(reply, aw_gemini_get(chunk->feedback, "blockReason", "block_reason"));
    if (blocked.len) {
        aw_reply_set_finish(reply, blocked);
        reply->finish = AW_FINISH_FILTERED;
    }
    if (aw_reply_wants_native(reply))
        aw_reply_note_extras(reply, chosen, AW_KEYS("content", "safetyRatings"));
    aw_reply_offer_chunk(reply, chunk->body);
    return leaves_counts;
}

static void check_last_line(aw_queue *queue)
{
    if (queue->frame->lacks_blank_line && queue->frame->at_end)
        aw_report(queue, AW_RULE_MISSING_BLANK_LINE, NULL,
                  "the official SDK throws on a last event with no blank line after it");
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_gemini *state = (aw_gemini *)decoder;
    gemini_chunk chunk = read_chunk(record);
    bool has_content = chunk.candidates || chunk.usage || chunk.feedback;

    aw_reply_catch_up(&state->reply);
    if (AW_UNLIKELY(decoder->queue->linting))
        check_last_line(decoder->queue);
    bool leaves_counts = has_content && take_chunk(state, &chunk);
    if (!has_content && state->reply.finish && !chunk.error && aw_dialect_of_foreign(record))
        end_response(state); /* Nothing else says that no more of it will come. */
    if (aw_is_error(chunk.error) || !(has_content || chunk.id)) {
        aw_gemini_settle_usage(&state->reply);
        aw_reply_refuse_record(&state->reply, aw_tape_get(record, "error") ? record : chunk.body,
                               "\"candidates\"");
    }
    aw_decoded decoded = aw_reply_decoded(&state->reply);
    return decoded == AW_DECODED_DELTA && leaves_counts ? AW_DECODED_LAST_MATTERS : decoded;
}

static void finish(aw_decoder *decoder)
{
    end_response((aw_gemini *)decoder);
}

static void release(aw_decoder *decoder)
{
    aw_gemini *state = (aw_gemini *)decoder;

    aw_partial_free(decoder->heap, &state->partial);
    aw_buf_free(decoder->heap, &state->finish_message);
    aw_reply_release(decoder);
}

const aw_dialect aw_gemini_dialect = {
    .info = {.name = "gemini", .can_write = true, .replies_in_one_chunk = true},
    .state_size = sizeof(aw_gemini),
    .markers = AW_KEYS("\"candidates\"", "\"functionCall\"", "\"jsonPath\"", "\"usageMetadata\""),
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = release,
    .mutation =
        {
            .envelopes = AW_KEYS("response", "candidates", "content", "parts", "functionCall",
                                 "function_call", "partialArgs", "partial_args", "usageMetadata",
                                 "usage_metadata"),
            .payloads = AW_KEYS("text", "stringValue"),
            .verbatim = AW_KEYS("stringValue", "string_value", "args"),
            .one_offs =
                AW_KEYS("finishReason", "finish_reason", "thoughtSignature", "thought_signature",
                        "name", "groundingMetadata", "citationMetadata"),
            .continued = AW_KEYS("stringValue"),
            .continues = AW_KEYS("willContinue", "will_continue"),
            .path = "jsonPath",
            .error_record = {.text = "{\"error\":{\"code\":503,\"status\":\"UNAVAILABLE\","
                                     "\"message\":\"Overloaded\"}}"},
        },
};
