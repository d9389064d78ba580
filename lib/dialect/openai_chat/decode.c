/* OpenAI Chat Completions and the servers that imitate it: what each chunk says. */
#include "dialect/openai_chat/chunk.h"

static bool recognises(aw_token *record)
{
    return aw_tape_get_kind(record, "choices", AW_TOKEN_ARRAY) ||
           aw_tape_equals(aw_tape_get(record, "object"), "chat.completion.chunk");
}

static chat_choice read_choice(aw_token *object)
{
    chat_choice found = {.object = object};

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "index", &found.index);
        aw_pick(key, "delta", &found.delta);
        aw_pick(key, "finish_reason", &found.finish);
        aw_pick(key, "message", &found.message);
        aw_pick(key, "error", &found.error);
    }
    aw_token *body = found.delta ? found.delta : found.message;
    for (aw_token *key = aw_tape_first_key(body); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "content", &found.content);
        aw_pick(key, "tool_calls", &found.calls);
        aw_pick(key, "role", &found.role);
        aw_pick(key, "refusal", &found.refusal);
        aw_pick(key, "reasoning_content", &found.reasoning[0]);
        aw_pick(key, "reasoning", &found.reasoning[1]);
        aw_pick(key, "reasoning_details", &found.details);
        aw_pick(key, "thinking_blocks", &found.details);
        aw_pick(key, "function_call", &found.function);
        aw_pick(key, "executed_tools", &found.executed);
        aw_pick(key, "audio", &found.audio);
    }
    if (found.finish && aw_tape_equals(found.finish, "null")) /* Some servers spell it so. */
        found.finish = NULL;
    if (!body) /* The older /v1/completions. */
        found.content = aw_tape_get(object, "text");
    return found;
}

/* Text */

static void take_parts(aw_reply *reply, aw_message_kind kind, aw_token *content)
{
    aw_reply_say(reply, kind, content);
    for (aw_token *part = aw_tape_first_item(content); part; part = aw_tape_next_item(part)) {
        if (kind == AW_MESSAGE_TEXT)
            take_parts(reply, AW_MESSAGE_REASONING, aw_tape_get(part, "thinking"));
        aw_reply_say(reply, kind, aw_tape_get(part, "text"));
        aw_reply_say(reply, AW_MESSAGE_REFUSAL, aw_tape_get(part, "refusal"));
    }
}

/* Servers repeat the text under several keys. The copies stay unread, so that they may vary. */
static aw_token *reasoning_of(chat_state *chat, const chat_choice *choice)
{
    unsigned known = chat->response.reasoning_key;

    if (known && aw_tape_is(choice->reasoning[known - 1], AW_TOKEN_STRING))
        return choice->reasoning[known - 1];
    for (unsigned i = 0; i < REASONING_KEYS; i++) {
        if (aw_has_text(choice->reasoning[i])) {
            aw_reply_mark_uncacheable(&chat->reply);
            chat->response.reasoning_key = i + 1;
            return choice->reasoning[i];
        }
    }
    return NULL;
}

static void take_reasoning(chat_state *chat, const chat_choice *choice)
{
    aw_reply *reply = &chat->reply;
    aw_token *text = reasoning_of(chat, choice);

    aw_reply_say(reply, AW_MESSAGE_REASONING, text);
    for (aw_token *detail = aw_tape_first_item(choice->details); detail;
         detail = aw_tape_next_item(detail)) {
        if (!text) {
            aw_reply_say(reply, AW_MESSAGE_REASONING, aw_tape_get(detail, "text"));
            aw_reply_say(reply, AW_MESSAGE_REASONING, aw_tape_get(detail, "summary"));
        }
        aw_token *signature = aw_tape_get(detail, "signature");
        /* With no reasoning before it, it signs an empty one, which is not redacted. */
        if (aw_has_text(signature) && !chat->response.reasoning_key)
            aw_reply_open_message(reply, AW_MESSAGE_REASONING);
        aw_reply_sign(reply, reply->messages[AW_MESSAGE_REASONING], signature);
        aw_reply_sign(reply, reply->messages[AW_MESSAGE_REASONING], aw_tape_get(detail, "data"));
    }
}

static void take_body(chat_state *chat, const chat_choice *choice)
{
    aw_reply *reply = &chat->reply;
    aw_token *body = choice->delta ? choice->delta : choice->message;

    if (choice->object->kind != AW_TOKEN_OBJECT || (body && body->kind != AW_TOKEN_OBJECT))
        aw_reply_lose_field(reply, choice->object, "delta", "an object");
    if (aw_reply_wants_native(reply)) {
        aw_reply_note_extras(reply, choice->object, AW_KEYS("delta", "content_filter_results"));
        aw_reply_note_extras(reply, body, AW_KEYS("content", "tool_calls", "function_call"));
    }
    take_reasoning(chat, choice);
    if (choice->executed)
        aw_chat_take_executed(reply, &chat->executed, choice->executed);
    if (aw_tape_is(choice->content, AW_TOKEN_STRING) || aw_tape_is(choice->content, AW_TOKEN_ARRAY))
        take_parts(reply, AW_MESSAGE_TEXT, choice->content);
    else if (choice->content)
        aw_reply_lose_field(reply, body ? body : choice->object, "content", "a string");
    if (choice->audio && !aw_has_text(choice->content))
        aw_reply_say(reply, AW_MESSAGE_TEXT, aw_tape_get(choice->audio, "transcript"));
    aw_reply_say(reply, AW_MESSAGE_REFUSAL, choice->refusal);

    if (choice->calls && choice->calls->kind != AW_TOKEN_ARRAY)
        aw_reply_lose_field(reply, body, "tool_calls", "an array");
    aw_token *entry = aw_tape_first_item(choice->calls);
    /* A gateway that sends both forms means one call. */
    if (!entry && aw_tape_is(choice->function, AW_TOKEN_OBJECT))
        aw_chat_take_function(reply, choice->function);
    else if (!entry && choice->function)
        aw_reply_lose_field(reply, body, "function_call", "an object");
    for (; entry; entry = aw_tape_next_item(entry))
        aw_chat_take_entry(reply, entry, !choice->delta);
}

/* The end of a response */

static void take_finish(aw_reply *reply, const chat_choice *choice)
{
    aw_str reason = aw_text_of(&reply->decoder, choice->finish);
    aw_str native = aw_text_field(&reply->decoder, choice->object, "native_finish_reason");

    if (reply->finish) {
        AW_REPLY_REPORT(reply, AW_RULE_FINISH_REPEATED, choice->finish,
                        "the finish reason is sent again");
        if (aw_finish_named(reason) == AW_FINISH_STOP)
            return;
    }
    /* OpenRouter says "tool_calls" even when a limit cut them. */
    bool hides_fault = native.len && aw_finish_named(reason) == AW_FINISH_STOP &&
                       aw_known_finish(native) > AW_FINISH_STOP;
    aw_reply_set_finish(reply, hides_fault ? native : reason);

    if (aw_chat_close_calls(reply, aw_reply_closing(reply)) && aw_str_is(reason, "stop"))
        AW_REPLY_REPORT(reply, AW_RULE_FINISH_STOP, choice->finish,
                        "the finish reason is \"stop\", although calls were made");
}

static void take_usage(chat_state *chat, aw_token *usage)
{
    aw_token *input = aw_tape_get(usage, "prompt_tokens_details");
    aw_usage *totals = &chat->reply.usage;

    aw_reply_mark_uncacheable(&chat->reply);
    if (!chat->reply.finish && ++chat->response.usages == 2)
        AW_REPLY_REPORT(&chat->reply, AW_RULE_USAGE_REPEATED, usage,
                        "usage comes with several chunks; the last one stands");
    aw_update_count(&totals->input_tokens, usage, "prompt_tokens");
    aw_update_count(&totals->output_tokens, usage, "completion_tokens");
    aw_update_count(&totals->cache_read_tokens, usage, "prompt_cache_hit_tokens");
    aw_update_count(&totals->cache_read_tokens, input, "cached_tokens");
    aw_update_count(&totals->cache_write_tokens, input, "cache_write_tokens");
    aw_update_count(&totals->reasoning_tokens, usage, "reasoning_tokens");
    aw_update_count(&totals->reasoning_tokens, aw_tape_get(usage, "completion_tokens_details"),
                    "reasoning_tokens");
    aw_update_cost(totals, usage);
    /* The total shows whether a server counts reasoning apart from the completion. */
    if (aw_count_field(usage, "total_tokens") ==
        totals->input_tokens + totals->output_tokens + totals->reasoning_tokens)
        totals->output_tokens += totals->reasoning_tokens;
}

static void fail(aw_reply *reply, aw_token *error)
{
    aw_chat_close_calls(reply, AW_CLOSE_CUT);
    aw_reply_fail_with(reply, error);
}

static void end_response(chat_state *chat)
{
    aw_reply *reply = &chat->reply;

    if (chat->response.has_deltas && !chat->response.has_role)
        AW_REPLY_REPORT(reply, AW_RULE_SDK_FIELD, NULL, "no chunk of the response has a role");
    aw_chat_close_calls(reply, reply->finish == AW_FINISH_STOP ? AW_CLOSE_NORMAL : AW_CLOSE_CUT);
    aw_reply_end(reply);
}

static void end_without_done(chat_state *chat)
{
    if (chat->response.is_sse && chat->response.went_on)
        return; /* Its finish reasons have proved to be no end. */
    if (chat->response.is_sse)
        AW_REPLY_REPORT(&chat->reply, AW_RULE_NO_DONE, NULL, "the response ends without [DONE]");
    end_response(chat);
}

/* Chunks */

static void start_response(chat_state *chat, const chat_chunk *chunk)
{
    aw_reply *reply = &chat->reply;

    if (reply->active && reply->finish)
        end_without_done(chat);
    aw_reply_start_dated(reply, chunk->id, aw_tape_get(chunk->record, "model"),
                         aw_tape_get(chunk->record, "created"));
    aw_slots_clear(reply->decoder.heap, &chat->executed);
    chat->started = true;
    memset(&chat->response, 0, sizeof chat->response);
    chat->response.is_sse = reply->decoder.queue->frame->record.framing == AW_FRAMING_SSE;
}

/* Returns whether the choice is a whole response, which has not been streamed. */
static bool take_choice(chat_state *chat, const chat_chunk *chunk, const chat_choice *choice)
{
    aw_reply *reply = &chat->reply;

    if (aw_chat_starts_response(chat, chunk, choice)) {
        start_response(chat, chunk);
        chat->response.first_spoke = aw_chat_says_something(choice);
    }
    if (!reply->active)
        return false;
    if (choice->delta && !chat->response.has_deltas) {
        aw_reply_mark_uncacheable(reply);
        chat->response.has_deltas = true;
    }
    if (choice->role && !chat->response.has_role) {
        aw_reply_mark_uncacheable(reply);
        chat->response.has_role = true;
    }
    bool restates = choice->message && chat->response.has_deltas;
    if (restates && !chat->response.reported_message) {
        AW_REPLY_REPORT(reply, AW_RULE_MESSAGE_BESIDE_DELTA, choice->message,
                        "a chunk restates the whole message");
        chat->response.reported_message = true;
    }
    if (choice->delta || !restates) {
        if (reply->finish && aw_chat_says_something(choice)) {
            AW_REPLY_REPORT(reply, AW_RULE_AFTER_FINISH, choice->object,
                            "the response goes on after its finish reason");
            reply->finish = AW_FINISH_NONE;
            chat->response.went_on = true;
        }
        take_body(chat, choice);
    }
    if (restates && (reply->finish || aw_has_text(choice->finish))) {
        aw_chat_confirm_calls(reply, aw_tape_get(choice->message, "tool_calls"));
        aw_reply_confirm_answer(reply, aw_tape_get(choice->message, "content"));
    }
    if (aw_has_text(choice->finish))
        take_finish(reply, choice);
    return choice->message && !restates;
}

static void take_chunk(chat_state *chat, const chat_chunk *chunk)
{
    aw_reply *reply = &chat->reply;
    aw_token *error =
        aw_is_error(chunk->error) ? aw_error_of(&reply->decoder, chunk->record) : NULL;
    bool whole = false;

    for (aw_token *item = aw_tape_first_item(chunk->choices); item;
         item = aw_tape_next_item(item)) {
        chat_choice choice = read_choice(item);
        if (!aw_reply_is_chosen(reply, choice.index))
            continue;
        if (aw_is_error(choice.error))
            error = choice.error;
        if (error) /* Whatever the reason says, it must not close calls as if all were well. */
            choice.finish = NULL;
        whole = take_choice(chat, chunk, &choice);
    }
    if (reply->active && aw_tape_first_key(chunk->usage))
        take_usage(chat, chunk->usage);
    else if (reply->finish && reply->active)
        aw_reply_take_metrics(reply, chunk->record);
    if (reply->active || !chat->started) /* Azure says what it filtered before it starts. */
        aw_reply_offer_chunk(reply, chunk->record);
    if (error)
        fail(reply, error);
    else if (whole)
        end_response(chat);
}

static void take_choiceless(chat_state *chat, const chat_chunk *chunk)
{
    aw_reply *reply = &chat->reply;
    aw_token *error = aw_error_of(&reply->decoder, chunk->record);

    if (error) {
        fail(reply, error);
    } else if (chunk->usage || chunk->id) {
        AW_REPLY_REPORT(reply, AW_RULE_NO_CHOICES, chunk->record, "a chunk has no \"choices\"");
        take_chunk(chat, chunk);
    } else {
        aw_reply_refuse_record(reply, chunk->record, "\"choices\"");
    }
}

static void finish(aw_decoder *decoder)
{
    aw_reply *reply = (aw_reply *)decoder;

    aw_reply_catch_up(reply);
    if (reply->active && reply->finish)
        end_without_done((chat_state *)decoder);
    aw_reply_settle(reply);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    chat_state *chat = (chat_state *)decoder;
    chat_chunk chunk = {.record = record};

    aw_reply_catch_up(&chat->reply);
    for (aw_token *key = aw_tape_first_key(record); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "id", &chunk.id);
        aw_pick(key, "choices", &chunk.choices);
        aw_pick(key, "usage", &chunk.usage);
        aw_pick(key, "error", &chunk.error);
    }
    if (!chunk.choices && !chunk.error && chat->reply.finish && !recognises(record) &&
        aw_dialect_of_foreign(record))
        finish(decoder); /* No [DONE] will come. */
    if (!chunk.choices)
        take_choiceless(chat, &chunk);
    else if (chunk.choices->kind == AW_TOKEN_ARRAY)
        take_chunk(chat, &chunk);
    else
        aw_reply_lose_field(&chat->reply, record, "choices", "an array");
    return aw_reply_decoded(&chat->reply);
}

static void decode_done(aw_decoder *decoder)
{
    aw_reply *reply = (aw_reply *)decoder;

    aw_reply_catch_up(reply);
    if (!reply->active)
        return;
    if (!reply->finish)
        AW_REPLY_REPORT(reply, AW_RULE_NO_FINISH, NULL, "[DONE] comes without a finish reason");
    end_response((chat_state *)decoder);
}

static void release(aw_decoder *decoder)
{
    aw_slots_free(decoder->heap, &((chat_state *)decoder)->executed);
    aw_reply_release(decoder);
}

static bool is_whole_reply(aw_token *record)
{
    aw_token *choice = aw_tape_first_item(aw_tape_get(record, "choices"));

    return aw_tape_get(choice, "message") && !aw_tape_get(choice, "delta");
}

const aw_dialect aw_openai_chat_dialect = {
    .info = {.name = "openai-chat", .can_write = true, .ends_with_done = true},
    .state_size = sizeof(chat_state),
    .markers = AW_KEYS("\"choices\"", "\"tool_calls\"", "\"arguments\"", "\"finish_reason\"",
                       "chat.completion"),
    .recognises = recognises,
    .decode = decode,
    .decode_done = decode_done,
    .finish = finish,
    .release = release,
    .is_whole_reply = is_whole_reply,
    .mutation =
        {
            .envelopes = AW_KEYS("choices", "delta", "message", "tool_calls", "function",
                                 "function_call", "usage"),
            .payloads =
                AW_KEYS("arguments", "content", "reasoning_content", "reasoning", "refusal"),
            .openers = AW_KEYS("id", "type", "name", "role"),
            .one_offs = AW_KEYS("finish_reason", "usage", "message", "logprobs", "extra_content",
                                "reasoning_details", "annotations"),
            .owner = AW_KEYS("index"),
            .summaries = AW_KEYS("message", "finish_reason"),
            .quirks = AW_QUIRK(INDEX_REUSED) | AW_QUIRK(INDEX_MISSING) | AW_QUIRK(INDEX_FROM_ONE) |
                      AW_QUIRK(ID_SHARED) | AW_QUIRK(ID_CHANGES) | AW_QUIRK(HEADER_REPEATED) |
                      AW_QUIRK(NAME_IN_PIECES) | AW_QUIRK(ARGUMENTS_LATE) |
                      AW_QUIRK(ARGUMENTS_PLACEHOLDER) | AW_QUIRK(ARGUMENTS_RESENT) |
                      AW_QUIRK(ARGUMENTS_CUMULATIVE) | AW_QUIRK(ARGUMENTS_OBJECT) |
                      AW_QUIRK(FINISH_EARLY) | AW_QUIRK(FINISH_STOP) | AW_QUIRK(NO_FINISH) |
                      AW_QUIRK(NO_DONE) | AW_QUIRK(EMPTY_EVENT),
            .call_index = {"tool_calls", "index"},
            .call_id = {"tool_calls", "id"},
            .call_name = {"function", "name"},
            .finish = {"choices", "finish_reason"},
            .stop_reason = "\"stop\"",
            .limit_reason = "\"length\"",
            .empty_record = {.text = "{\"id\":\"\",\"object\":\"\",\"created\":0,\"model\":\"\","
                                     "\"choices\":[]}"},
            .error_record = {.text = "{\"error\":{\"type\":\"server_error\","
                                     "\"message\":\"Overloaded\"}}"},
        },
};
