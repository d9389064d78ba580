/* The events of `codex exec --json`. Each has a whole snapshot of its item. */
#include "dialect/codex/codex.h"

#include "json/fingerprint.h"

/* Turns */

static void join_turn(aw_codex *state)
{
    aw_sink *sink = aw_codex_decoder(state)->sink;

    if (!aw_sink_in_run(sink))
        aw_sink_run_start(sink, &(aw_run){.thread_id = aw_codex_word(&state->thread)});
}

void aw_codex_start_thread(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    aw_sink_run_end(decoder->sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    aw_buf_set(decoder->heap, &state->thread, aw_text_field(decoder, record, "thread_id"));
    state->is_bounded = false;
    state->turn_count++;
    join_turn(state);
}

void aw_codex_start_turn(aw_codex *state, aw_token *record)
{
    (void)record;
    if (state->is_bounded)
        aw_sink_run_end(aw_codex_decoder(state)->sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    state->is_bounded = true;
    state->turn_count++;
    join_turn(state);
}

void aw_codex_complete_turn(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_usage total = aw_codex_usage(aw_tape_get(record, "usage"));

    if (!state->turn_count)
        join_turn(state);
    total.id = aw_codex_word(&state->thread);
    total.is_running_total = true;
    if (total.input_tokens || total.output_tokens)
        aw_tally_report(decoder,
                        aw_tally_of(&state->totals, aw_hash(decoder->heap->seed, total.id)), total);
    aw_sink_run_end(decoder->sink, AW_FINISH_STOP, AW_STR("turn.completed"));
    state->is_bounded = false;
}

void aw_codex_fail_turn(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    aw_sink_run_fail(decoder->sink, AW_STR("turn.failed"),
                     aw_error_message(decoder, aw_tape_get(record, "error")));
    state->is_bounded = false;
}

/* It ends nothing by itself, but says why a stream stops if nothing follows it. */
void aw_codex_take_error(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str message = aw_error_message(decoder, record);

    /* This shape is not Codex's own. A copy has it where it has lost a line. */
    if (aw_is_error(aw_tape_get(record, "error")))
        aw_codex_fail_turn(state, record);
    else if (aw_str_starts_with(message, AW_STR("Reconnecting")))
        aw_report(decoder->queue, AW_RULE_RETRIED, NULL, "a failed request is retried: %.*s",
                  AW_QUOTED(message));
    else
        aw_ending_hold(decoder, &state->ending, AW_FINISH_FAILED, AW_NO_STR, message);
    aw_log_pass_on(decoder, record);
}

/* Items */

typedef enum item_kind { MESSAGE, REASONING, NOTICE, CALL, MCP_CALL, SEARCH } item_kind;

typedef struct item_type {
    aw_str name;
    const char *arguments[3]; /* The members that make them up, of which the first is needed. */
    item_kind kind;
    bool is_steady; /* They stay the same while it runs. */
} item_type;

static const item_type item_types[] = {
    {AW_TYPE_NAME("command_execution"), .kind = CALL, .arguments = {"command"}, .is_steady = true},
    {AW_TYPE_NAME("agent_message"), .kind = MESSAGE},
    {AW_TYPE_NAME("reasoning"), .kind = REASONING},
    {AW_TYPE_NAME("file_change"), .kind = CALL, .arguments = {"changes"}},
    {AW_TYPE_NAME("mcp_tool_call"), .kind = MCP_CALL, .is_steady = true},
    {AW_TYPE_NAME("web_search"), .kind = SEARCH, .arguments = {"query", "action"}},
    {AW_TYPE_NAME("collab_tool_call"), .kind = CALL,
     .arguments = {"tool", "prompt", "receiver_thread_ids"}},
    {AW_TYPE_NAME("todo_list"), .kind = NOTICE},
    {AW_TYPE_NAME("error"), .kind = NOTICE},
};

typedef enum item_stage { STARTED, UPDATED, COMPLETED } item_stage;

/* It lasts until `scratch` is next used. */
static aw_str arguments_of(aw_codex *state, const item_type *type, aw_token *item)
{
    aw_heap *heap = aw_codex_decoder(state)->heap;
    aw_buf *text = &state->scratch;
    aw_token *own = type->kind == MCP_CALL ? aw_tape_get(item, "arguments") : NULL;

    if (own)
        return aw_tape_json(own);
    aw_buf_set(heap, text, AW_STR("{"));
    for (size_t i = 0; i < AW_COUNT(type->arguments) && type->arguments[i]; i++) {
        aw_token *value = aw_tape_member(item, type->arguments[i]);
        if (!value)
            continue;
        aw_buf_printf(heap, text, "%s\"%s\":", text->len > 1 ? "," : "", type->arguments[i]);
        aw_buf_append(heap, text, aw_tape_json(value));
    }
    aw_buf_push(heap, text, '}');
    return aw_buf_view(text);
}

/* Absent if the item does not say. It lasts until `scratch` is next used. */
static aw_str name_of(aw_codex *state, const item_type *type, aw_token *item)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (type->kind != MCP_CALL)
        return type->name;
    aw_str server = aw_need_text(decoder, item, "server");
    aw_str tool = aw_need_text(decoder, item, "tool");
    aw_buf_set(decoder->heap, &state->scratch, AW_STR("mcp__"));
    aw_buf_append(decoder->heap, &state->scratch, server);
    aw_buf_append(decoder->heap, &state->scratch, AW_STR("__"));
    aw_buf_append(decoder->heap, &state->scratch, tool);
    return server.data && tool.data ? aw_buf_view(&state->scratch) : AW_NO_STR;
}

static void close_call(aw_codex *state, aw_item call, const item_type *type, aw_token *item)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (type->arguments[0] && !aw_tape_get(item, type->arguments[0])) {
        aw_report_unreadable(decoder, item, type->arguments[0], "given");
        aw_sink_call_revoke(decoder->sink, call, "its item lacks the arguments");
    }
    aw_sink_restate(decoder->sink, call, arguments_of(state, type, item));
    aw_sink_call_close(decoder->sink, call, AW_CLOSE_FINAL);
}

static void check_unchanged(aw_codex *state, aw_item call, const item_type *type, aw_token *item)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (!aw_str_equal(aw_call_name(aw_sink_call(decoder->sink, call)),
                      aw_queue_repair(decoder->queue, name_of(state, type, item)))) {
        aw_report_contradiction(decoder, call, item, "name");
        return;
    }
    aw_str held = aw_sink_text(decoder->sink, call);
    aw_str stated = arguments_of(state, type, item);
    if (type->is_steady && held.len && !aw_str_equal(held, stated) &&
        aw_fingerprint_of_text(decoder->heap, held, false) !=
            aw_fingerprint_of_text(decoder->heap, stated, false))
        aw_report_contradiction(decoder, call, item, "arguments");
}

static void take_result(aw_codex *state, aw_item call, aw_str id, aw_token *item)
{
    aw_token *status = aw_tape_get(item, "status");
    aw_token *output = aw_tape_get(aw_tape_get(item, "error"), "message");

    output = output ? output : aw_tape_get(item, "aggregated_output");
    aw_log_answer(aw_codex_decoder(state), call, id,
                  output ? output : aw_tape_get(aw_tape_get(item, "result"), "content"),
                  status && !aw_tape_equals(status, "completed"));
}

static void take_call(aw_codex *state, const item_type *type, aw_token *item, item_stage stage)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str id = aw_need_text(decoder, item, "id");
    aw_item call = id.data ? aw_sink_call_waiting(decoder->sink, id) : 0;
    const aw_call *known = aw_sink_call(decoder->sink, call);

    if (!id.data) {
        aw_sink_lose_call(decoder->sink);
        return;
    }
    if (!known)
        call = aw_sink_call_open(decoder->sink,
                                 &(aw_call_info){.id = id, .name = name_of(state, type, item)});
    /* A search learns its query only at its end. */
    if (known && aw_call_get_status(known) != AW_CALL_OPEN)
        check_unchanged(state, call, type, item);
    else if (type->kind != SEARCH || stage == COMPLETED)
        close_call(state, call, type, item);

    if (stage == COMPLETED)
        take_result(state, call, id, item);
    else if (aw_has_text(aw_tape_get(item, "aggregated_output")))
        aw_sink_output_snapshot(decoder->sink, call, aw_tape_get(item, "aggregated_output"));
}

/* An item's start or end, word for word as it has come before in this turn. */
static bool is_repeat(aw_codex *state, aw_token *item, item_stage stage)
{
    if (stage == UPDATED || !aw_tape_get(item, "id") ||
        !aw_codex_has_seen(state, state->turn_count * (COMPLETED + 1) + stage, aw_tape_json(item)))
        return false;
    aw_report(aw_codex_decoder(state)->queue, AW_RULE_EVENT_REPEATED, item,
              "this event has come before, and is skipped");
    return true;
}

static void take_item(aw_codex *state, aw_token *record, item_stage stage)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *item = aw_tape_get_kind(record, "item", AW_TOKEN_OBJECT);
    aw_token *name = item ? aw_need_string(decoder, item, "type") : NULL;
    const item_type *type = AW_FIND_TYPE(name, item_types);

    if (!item)
        aw_report_unreadable(decoder, record, "item", "an object");
    if (!name) {
        aw_sink_lose_call(decoder->sink);
    } else if (!type) {
        aw_log_take_unknown(decoder, item, AW_FIND_RESEMBLING_TYPE(name, item_types));
    } else if (type->kind == NOTICE || (type->kind < CALL && stage != COMPLETED)) {
        aw_log_pass_on(decoder, record);
    } else if (!is_repeat(state, item, stage)) {
        join_turn(state);
        if (type->kind >= CALL)
            take_call(state, type, item, stage);
        else if (aw_has_text(aw_need_string(decoder, item, "text")))
            aw_log_say(decoder,
                       &(aw_message){.kind = type->kind == MESSAGE ? AW_MESSAGE_TEXT
                                                                   : AW_MESSAGE_REASONING},
                       aw_tape_get(item, "text"));
    }
}

void aw_codex_start_item(aw_codex *state, aw_token *record)
{
    take_item(state, record, STARTED);
}

void aw_codex_update_item(aw_codex *state, aw_token *record)
{
    take_item(state, record, UPDATED);
}

void aw_codex_complete_item(aw_codex *state, aw_token *record)
{
    take_item(state, record, COMPLETED);
}
