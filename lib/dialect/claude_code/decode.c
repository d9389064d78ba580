/* Claude Code: the records of `--output-format stream-json`, and of a saved session. */
#include "dialect/claude_code/claude_code.h"

static void read_member(aw_claude_line *line, aw_str name, aw_token *member)
{
    aw_token *value = member->kind == AW_TOKEN_NULL ? NULL : member;
    bool is_true = member->kind == AW_TOKEN_TRUE;

#define IS(key) aw_str_equal(name, AW_STR(key))
    if (IS("type")) {
        line->type = value;
    } else if (IS("uuid")) {
        line->uuid = value;
    } else if (IS("message")) {
        line->message = value;
    } else if (IS("parentUuid")) {
        line->parent_uuid = value;
        line->has_parent = true;
    } else if (IS("sessionId") || IS("session_id")) {
        line->session = value;
        line->has_stream_session |= IS("session_id");
    } else if (IS("isSidechain")) {
        line->is_sidechain = is_true;
    } else if (IS("event")) {
        line->event = value;
    } else if (IS("parent_tool_use_id")) {
        member->used = true;
        line->starter = value;
    } else if (IS("agentId")) {
        line->agent_id = value;
    } else if (IS("isMeta") || IS("isCompactSummary") || IS("isSynthetic")) {
        line->is_synthetic |= is_true;
    } else if (IS("isApiErrorMessage")) {
        line->is_api_error = is_true;
    } else if (IS("error")) {
        line->error = aw_is_error(value) ? value : NULL;
    } else if (IS("aborted")) {
        line->is_aborted = is_true;
    } else if (IS("supersedes")) {
        line->supersedes = value;
    }
#undef IS
}

static aw_claude_line line_of(aw_token *record)
{
    aw_claude_line line = {.record = record};
    aw_word room;

    for (aw_token *key = aw_tape_first_key(record); key; key = aw_tape_next_key(key))
        read_member(&line, aw_tape_word(key, &room), key + 1);
    return line;
}

/* An old sidechain has no id. Its first line has the prompt of the call that started it. */
static aw_str sidechain_of(aw_claude *state, aw_claude_line *line)
{
    aw_token *content = aw_tape_get(line->message, "content");
    aw_token *first = aw_tape_first_item(content);
    uint64_t key = line->parent_uuid ? aw_claude_key(state, AW_SEEN_LINE, line->parent_uuid)
                                     : aw_claude_key(state, AW_SEEN_PROMPT,
                                                     first ? aw_tape_get(first, "text") : content);
    const aw_recent_entry *origin = aw_claude_recall(state, key);
    aw_decoder *decoder = aw_claude_decoder(state);
    const aw_call *starter = origin ? aw_sink_call(decoder->sink, origin->value) : NULL;

    if (!starter || !aw_call_id(starter).len)
        return AW_STR("sidechain");
    line->noted = origin->value;
    return aw_arena_copy(decoder->heap, &decoder->queue->arena, aw_call_id(starter));
}

static aw_str agent_of(aw_claude *state, aw_claude_line *line)
{
    aw_reply *reply = &state->lines.reply;

    if (!line->is_sidechain)
        return aw_reply_word(reply, line->starter);
    return aw_has_text(line->agent_id) ? aw_reply_word(reply, line->agent_id)
                                       : sidechain_of(state, line);
}

/* The run */

static void take_init(aw_claude *state, aw_claude_line *line)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_str session = aw_text_of(decoder, line->session);

    /* Within one session, the end of a background task can bring it before the last `result`. */
    if (session.len && state->session.len && !aw_str_equal(session, aw_buf_view(&state->session))) {
        aw_claude_close_partial(state);
        aw_ending_deliver(decoder, &state->ending);
        aw_sink_run_end(decoder->sink, state->needs_result ? AW_FINISH_TRUNCATED : AW_FINISH_STOP,
                        AW_NO_STR);
        state->has_replied = false;
    }
    aw_claude_go_on(state, line, aw_text_field(decoder, line->record, "model"));
}

static void take_system(aw_claude *state, aw_claude_line *line)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_token *subtype = aw_tape_get(line->record, "subtype");

    if (aw_tape_equals(subtype, "init") && !line->agent.data)
        take_init(state, line);
    aw_log_pass_on(decoder, line->record);
    if (aw_tape_equals(subtype, "turn_duration") && state->is_saved && !line->agent.data)
        aw_claude_end_turn(state);
    else if (aw_tape_equals(subtype, "api_error") || aw_tape_equals(subtype, "api_retry"))
        aw_report(decoder->queue, AW_RULE_RETRIED, NULL, "a failed request is retried");
    else if (aw_tape_equals(subtype, "model_refusal_fallback"))
        aw_claude_retract(state, aw_tape_get(line->record, "retracted_message_uuids"));
}

static void take_answer(aw_claude *state, aw_token *result)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_token *structured = aw_tape_get(result, "structured_output");

    if (!aw_sink_expects_answer(decoder->sink))
        return;
    aw_str text = aw_text_field(decoder, result, "result");
    if (structured)
        aw_sink_state_answer(decoder->sink, aw_tape_json(structured));
    else if (state->last_message)
        aw_sink_confirm_answer(decoder->sink, AW_NO_STR, text);
    else if (text.len) /* `--output-format json` prints this record alone. */
        aw_sink_state_answer(decoder->sink, text);
}

static void take_result(aw_claude *state, aw_claude_line *line)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_token *result = line->record;
    aw_str subtype = aw_text_field(decoder, result, "subtype");
    aw_str terminal = aw_text_field(decoder, result, "terminal_reason");
    bool is_success = !subtype.data || aw_str_is(subtype, "success");
    const char *limit = aw_claude_limit_named(aw_tape_get(result, "stop_reason"));

    aw_claude_close_partial(state);
    aw_claude_go_on(state, line, AW_NO_STR);
    aw_claude_count_totals(state, result);
    take_answer(state, result);
    aw_log_pass_on(decoder, result);
    if (aw_str_starts_with(terminal, AW_STR("aborted"))) {
        aw_claude_end_run(state, AW_FINISH_CANCELLED, terminal, AW_NO_STR);
    } else if (!is_success || aw_tape_get_kind(result, "is_error", AW_TOKEN_TRUE)) {
        aw_token *error = aw_tape_first_item(aw_tape_get(result, "errors"));
        aw_claude_end_run(state, AW_FINISH_FAILED,
                          !is_success                        ? subtype
                          : aw_str_is(terminal, "completed") ? AW_NO_STR
                                                             : terminal,
                          aw_text_or_json(decoder, error ? error : aw_tape_get(result, "result")));
    } else if (limit) {
        aw_claude_end_run(state, aw_finish_named(aw_str_from(limit)), aw_str_from(limit),
                          AW_NO_STR);
    } else if (aw_str_is(terminal, "tool_deferred")) {
        aw_claude_end_run(state, AW_FINISH_INTERRUPTED, terminal, AW_NO_STR);
    } else {
        aw_claude_end_run(state, AW_FINISH_STOP, subtype, AW_NO_STR);
    }
}

/* Claude Code writes none, but a program around it may, as a copy does where it has lost a line. */
static void take_error(aw_claude *state, aw_claude_line *line)
{
    aw_claude_join_run(state, line, AW_NO_STR);
    aw_claude_end_run(
        state, AW_FINISH_FAILED, AW_NO_STR,
        aw_error_message(aw_claude_decoder(state), line->error ? line->error : line->record));
}

static void take_reset(aw_claude *state, aw_claude_line *line)
{
    state->totals.count = 0;
    aw_log_pass_on(aw_claude_decoder(state), line->record);
}

/* The records */

typedef enum record_form {
    OF_STREAM,   /* It has a `session_id` there, and in a saved session a `parentUuid`. */
    CONTROL,     /* Traffic with the host program. */
    BOOKKEEPING, /* Of a saved session. */
} record_form;

typedef struct record_type {
    aw_str name;
    aw_claude_handler *take; /* NULL to pass it on. */
    record_form form;
} record_type;

static const record_type record_types[] = {
    {AW_TYPE_NAME("stream_event"), aw_claude_take_event, OF_STREAM},
    {AW_TYPE_NAME("assistant"), aw_claude_take_assistant, OF_STREAM},
    {AW_TYPE_NAME("user"), aw_claude_take_user, OF_STREAM},
    {AW_TYPE_NAME("system"), take_system, OF_STREAM},
    {AW_TYPE_NAME("result"), take_result, OF_STREAM},
    {AW_TYPE_NAME("attachment"), NULL, OF_STREAM},
    {AW_TYPE_NAME("progress"), NULL, OF_STREAM},
    {AW_TYPE_NAME("conversation_reset"), take_reset, OF_STREAM},
    {AW_TYPE_NAME("error"), take_error, OF_STREAM},
    {AW_TYPE_NAME("rate_limit_event"), NULL, OF_STREAM},
    {AW_TYPE_NAME("tool_progress"), NULL, OF_STREAM},
    {AW_TYPE_NAME("tool_use_summary"), NULL, OF_STREAM},
    {AW_TYPE_NAME("auth_status"), NULL, OF_STREAM},
    {AW_TYPE_NAME("prompt_suggestion"), NULL, OF_STREAM},
    {AW_TYPE_NAME("active_goal"), NULL, OF_STREAM},
    {AW_TYPE_NAME("keep_alive"), NULL, OF_STREAM},
    {AW_TYPE_NAME("control_request"), NULL, CONTROL},
    {AW_TYPE_NAME("control_response"), NULL, CONTROL},
    {AW_TYPE_NAME("control_cancel_request"), NULL, CONTROL},
    {AW_TYPE_NAME("file-history-snapshot"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("queue-operation"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("permission-mode"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("last-prompt"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("summary"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("mode"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("ai-title"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("custom-title"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("agent-name"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("agent-color"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("agent-setting"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("atis-latch"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("bridge-session"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("pr-link"), NULL, BOOKKEEPING},
    {AW_TYPE_NAME("worktree-state"), NULL, BOOKKEEPING},
};

static bool recognises(aw_token *record)
{
    if (!AW_FIND_TYPE(aw_tape_get(record, "type"), record_types) &&
        !aw_tape_member(record, "parentUuid"))
        return false;
    aw_claude_line line = line_of(record);
    const record_type *type = AW_FIND_TYPE(line.type, record_types);

    if (!type)
        return line.type && line.has_parent;
    if (type->take == take_error)
        return false;
    if (type->form == BOOKKEEPING) /* Those without a hyphen are everyday words. */
        return line.session || aw_tape_get(record, "leafUuid") ||
               memchr(type->name.data, '-', type->name.len);
    if (type->take == aw_claude_take_assistant || type->take == aw_claude_take_user)
        return aw_tape_get(line.message, "content") || line.has_parent;
    if (type->take == take_system && aw_tape_equals(aw_tape_get(record, "subtype"), "init"))
        return true;
    return type->form == CONTROL || line.has_stream_session || line.has_parent;
}

/* People who publish a log may give all its lines one uuid, so a call's id is compared too. */
static uint32_t mark_of(aw_claude *state, const aw_claude_line *line)
{
    aw_token *block = aw_tape_first_item(aw_tape_get(line->message, "content"));
    aw_token *id = aw_tape_get(block, "id");

    return (uint32_t)aw_claude_key(state, AW_SEEN_CALL,
                                   id ? id : aw_tape_get(block, "tool_use_id"));
}

static void take_once(aw_claude *state, const record_type *type, aw_claude_line *line)
{
    uint64_t key = aw_claude_key(state, AW_SEEN_LINE, line->uuid);
    uint32_t mark = mark_of(state, line) ^ (uint32_t)(type - record_types);
    const aw_recent_entry *earlier = aw_claude_recall(state, key);

    if (earlier && earlier->first_tag == mark)
        return;
    type->take(state, line);
    aw_claude_remember(state, (aw_recent_entry){key, line->noted, .first_tag = mark});
}

static void note_form(aw_claude *state, const record_type *type, const aw_claude_line *line)
{
    state->is_live |= line->has_stream_session || (type && type->form == CONTROL);
    state->is_saved =
        line->has_parent || (!state->is_live && type &&
                             (type->form == BOOKKEEPING || line->session ||
                              (line->message && aw_tape_get(line->record, "timestamp"))));
    if (state->is_saved)
        aw_sink_mark_log(aw_claude_decoder(state)->sink);
}

static void take_unknown(aw_claude *state, const aw_claude_line *line)
{
    const aw_str *meant = AW_FIND_RESEMBLING_TYPE(line->type, record_types);

    /* The reader looks for another dialect only between runs. */
    if (state->is_saved && !line->session && aw_dialect_of_foreign(line->record))
        aw_claude_end_turn(state);
    aw_log_take_unknown(aw_claude_decoder(state), line->record,
                        meant && ((const record_type *)meant)->take ? meant : NULL);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_claude *state = (aw_claude *)decoder;
    aw_claude_line line = line_of(record);
    const record_type *type = AW_FIND_TYPE(line.type, record_types);

    if (!state->is_saved)
        note_form(state, type, &line);
    if (!type) {
        take_unknown(state, &line);
        return AW_DECODED_ANY;
    }
    if (!type->take) {
        aw_log_pass_on(decoder, record);
        return AW_DECODED_ASIDE;
    }
    line.agent = agent_of(state, &line);
    if (type->take == aw_claude_take_event) {
        state->partial.reply.effects = 0;
        aw_claude_take_event(state, &line);
        return aw_reply_decoded(&state->partial.reply);
    }
    if (type->take == take_system && !state->is_saved &&
        !aw_tape_equals(aw_tape_get(record, "subtype"), "init")) {
        take_system(state, &line);
        return AW_DECODED_ASIDE;
    }
    state->has_main_agent |= line.message && !line.agent.data;
    take_once(state, type, &line);
    return AW_DECODED_ANY;
}

static void finish(aw_decoder *decoder)
{
    aw_claude *state = (aw_claude *)decoder;

    aw_claude_count_rest(state);
    if (state->is_saved || !state->needs_result)
        aw_claude_end_turn(state);
    aw_ending_deliver(decoder, &state->ending);
}

static void release(aw_decoder *decoder)
{
    aw_claude *state = (aw_claude *)decoder;

    state->partial.reply.decoder.heap = decoder->heap;
    aw_reply_release(&state->partial.reply.decoder);
    aw_reply_release(decoder);
    aw_recent_free(decoder->heap, &state->seen);
    aw_ending_free(decoder->heap, &state->ending);
    aw_buf_free(decoder->heap, &state->session);
}

const aw_dialect aw_claude_code_dialect = {
    .info = {.name = "claude-code", .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(aw_claude),
    .markers =
        AW_KEYS("\"tool_use", "\"parentUuid\"", "\"session_id\"", "\"sessionId\"", "\"uuid\""),
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = release,
    .time_key = "timestamp",
    .lint = &aw_log_lint,
    .mutation =
        {
            .envelopes = AW_KEYS("event", "message", "content", "content_block", "delta", "usage"),
            .payloads = AW_KEYS("partial_json", "text", "thinking"),
            .verbatim = AW_KEYS("input"),
            .one_offs = AW_KEYS("message", "content_block"),
            .error_record = {.text = "{\"type\":\"result\",\"subtype\":\"error_during_execution\","
                                     "\"is_error\":true,\"errors\":[\"Overloaded\"]}"},
        },
};
