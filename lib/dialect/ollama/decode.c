/* Ollama's /api/chat and /api/generate: a line a token, whole calls, and a last line with `done`.
 */
#include "base/hash.h"
#include "dialect/provider.h"

typedef struct ollama_state {
    aw_reply reply;
    aw_first_call first_call;
    int64_t last_index; /* Of a call; -1 before the first. */
    uint64_t last_line; /* The hash of the last that had a call, with its time. */
} ollama_state;

static bool is_boolean(const aw_token *value)
{
    return aw_tape_is(value, AW_TOKEN_TRUE) || aw_tape_is(value, AW_TOKEN_FALSE);
}

static bool recognises(aw_token *record)
{
    return is_boolean(aw_tape_get(record, "done")) &&
           (aw_tape_get(record, "message") || aw_tape_get(record, "response") ||
            aw_tape_get(record, "created_at"));
}

static aw_token *index_field(aw_token *entry)
{
    return aw_tape_get(aw_tape_get(entry, "function"), "index");
}

/* Older versions leave out an index of 0. */
static int64_t index_of(aw_token *entry)
{
    int64_t index = 0;

    return aw_tape_int(index_field(entry), &index) ? index : 0;
}

static bool has_known_id(aw_reply *reply, aw_token *entry)
{
    aw_str id = aw_reply_field(reply, entry, "id");

    return id.len && aw_sink_call_waiting(reply->decoder.sink, id);
}

/* Takes a call that is no repeat. Some models' calls all have the index 0, but come in one line. */
static void check_index(ollama_state *state, aw_token *entry, aw_str name)
{
    aw_decoder *decoder = &state->reply.decoder;
    bool recurs = aw_first_call_recurs(decoder, &state->first_call, name);
    bool is_later = state->first_call.record != decoder->queue->position.offset;
    int64_t index = index_of(entry);

    if (index > 0 && index - 1 > state->last_index)
        AW_REPORT_LOST_CALL(decoder, index_field(entry), "the calls' indexes skip %lld",
                            (long long)index - 1);
    else if (index <= state->last_index && (recurs || (index_field(entry) && is_later)))
        aw_reply_suspect_retry(&state->reply, entry, "a call's index is an earlier one's");
    state->last_index = index;
}

static void take_call(ollama_state *state, aw_token *entry)
{
    aw_reply *reply = &state->reply;
    aw_token *function = aw_tape_get(entry, "function");
    aw_token *name = aw_tape_get_kind(function, "name", AW_TOKEN_STRING);

    if (!name) {
        aw_reply_lose_field(reply, function ? function : entry, "name", "a string");
        return;
    }
    aw_item call = aw_reply_open_call(reply, aw_reply_field(reply, entry, "id"),
                                      aw_reply_word(reply, name), 0);
    aw_reply_native(reply, AW_NATIVE_BLOCK, 0, call, entry);
    aw_reply_add_arguments(reply, call, aw_tape_get(function, "arguments"), AW_TOKEN_OBJECT);
    aw_sink_call_close(reply->decoder.sink, call, AW_CLOSE_NORMAL);
    const aw_call *closed = aw_sink_call(reply->decoder.sink, call);
    if (closed && !aw_call_has(closed, AW_CALL_REPEAT))
        check_index(state, entry, aw_text_of(&reply->decoder, name));
}

/* Takes a line's first call. With an id or an index, a copy of the line would show by that. */
static void check_for_copy(ollama_state *state, aw_token *entry)
{
    aw_decoder *decoder = &state->reply.decoder;
    uint64_t last = state->last_line;

    state->last_line = aw_tape_get(entry, "id") || index_field(entry)
                           ? 0
                           : aw_hash(decoder->heap->seed, decoder->queue->frame->record.text);
    if (last && last == state->last_line)
        aw_reply_suspect_retry(&state->reply, entry, "a line with a call comes twice");
}

/* /api/generate has no message, and keeps the same fields in the line itself. */
AW_INLINE void take_content(ollama_state *state, aw_token *holder, const char *text_key)
{
    aw_reply *reply = &state->reply;
    aw_token *text = aw_tape_get(holder, text_key);
    aw_token *calls = aw_tape_get(holder, "tool_calls");

    aw_reply_say(reply, AW_MESSAGE_REASONING, aw_tape_get(holder, "thinking"));
    aw_reply_say(reply, AW_MESSAGE_TEXT, text);
    if (text && text->kind != AW_TOKEN_STRING)
        aw_reply_lose_field(reply, holder, text_key, "a string");
    if (calls && calls->kind != AW_TOKEN_ARRAY)
        aw_reply_lose_field(reply, holder, "tool_calls", "an array");
    if (aw_tape_first_item(calls))
        check_for_copy(state, aw_tape_first_item(calls));
    for (aw_token *entry = aw_tape_first_item(calls); entry; entry = aw_tape_next_item(entry))
        take_call(state, entry);
}

/* Lines have no id. Only calls that are numbered anew show that a response was cut and retried. */
static bool counts_anew(ollama_state *state, aw_token *holder)
{
    aw_token *entry =
        state->last_index > 0 ? aw_tape_first_item(aw_tape_get(holder, "tool_calls")) : NULL;

    return entry && !index_of(entry) && !has_known_id(&state->reply, entry);
}

static void take_line(ollama_state *state, aw_token *record, aw_token *message, aw_token *done)
{
    aw_reply *reply = &state->reply;

    if (!reply->active || counts_anew(state, message ? message : record)) {
        aw_reply_start(reply, NULL, aw_tape_get(record, "model"));
        *state = (ollama_state){.reply = *reply, .last_index = -1};
    }
    if (!message)
        take_content(state, record, "response");
    else if (message->kind == AW_TOKEN_OBJECT)
        take_content(state, message, "content");
    else
        aw_reply_lose_field(reply, record, "message", "an object");

    if (aw_reply_wants_native(reply)) {
        aw_reply_note_extras(reply, record, AW_KEYS("message"));
        aw_reply_note_extras(reply, message, AW_KEYS("tool_calls"));
    }
    if (!aw_tape_is(done, AW_TOKEN_TRUE)) {
        aw_reply_offer_chunk(reply, record);
        return;
    }
    aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, record);
    reply->usage.input_tokens = aw_count_field(record, "prompt_eval_count");
    reply->usage.output_tokens = aw_count_field(record, "eval_count");
    aw_reply_set_finish(reply, aw_text_field(&reply->decoder, record, "done_reason"));
    aw_reply_end(reply);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_reply *reply = (aw_reply *)decoder;
    aw_token *message = NULL;
    aw_token *done = NULL;
    aw_token *error = NULL;

    aw_reply_catch_up(reply);
    for (aw_token *key = aw_tape_first_key(record); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "message", &message);
        aw_pick(key, "done", &done);
        aw_pick(key, "error", &error);
    }
    if (aw_is_error(error) || !(is_boolean(done) || aw_tape_is(message, AW_TOKEN_OBJECT)))
        aw_reply_refuse_record(reply, record, "\"message\" or \"done\"");
    else
        take_line((ollama_state *)decoder, record, message, done);
    return aw_reply_decoded(reply);
}

const aw_dialect aw_ollama_dialect = {
    .info = {.name = "ollama",
             .can_write = true,
             .replies_in_one_chunk = true,
             .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(ollama_state),
    .markers = AW_KEYS("\"created_at\"", "\"tool_calls\"", "\"done\""),
    .recognises = recognises,
    .decode = decode,
    .finish = aw_reply_abandon,
    .release = aw_reply_release,
    .time_key = "created_at",
    .mutation =
        {
            .envelopes = AW_KEYS("message", "tool_calls", "function"),
            .payloads = AW_KEYS("content", "thinking", "response"),
            .verbatim = AW_KEYS("arguments"),
            .one_offs = AW_KEYS("tool_calls", "logprobs"),
            .error_record = {.text = "{\"error\":\"Overloaded\"}"},
        },
};
