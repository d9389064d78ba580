/* A rollout file. Calls and text are read from its Responses items alone, since its events only
 * repeat them. The events give the bounds of turns, and the usage. */
#include "dialect/codex/codex.h"

#include <inttypes.h>

enum { SEEN_CALL, SEEN_RESPONSE, SEEN_THREAD, SEEN_TOTAL };

/* Usage */

/* A fork replays its parent's turns and counts, at other times. What names a request in both is
 * its turn, or failing that the first thread, with the total that it led to. */
static aw_str request_id(aw_codex *state, uint64_t total)
{
    aw_heap *heap = aw_codex_decoder(state)->heap;
    const aw_buf *scope = state->turn.len ? &state->turn : &state->root;

    if (!scope->len)
        return AW_NO_STR;
    aw_buf_set(heap, &state->scratch, aw_buf_view(scope));
    aw_buf_printf(heap, &state->scratch, "/%" PRIu64, total);
    return aw_buf_view(&state->scratch);
}

/* A fork that does not replay its parent still starts from the parent's total. */
static void count_inherited(aw_codex *state, aw_usage inherited)
{
    inherited.id = aw_codex_word(&state->root);
    inherited.is_inherited = true;
    aw_tally_report(aw_codex_decoder(state), &state->counted, inherited);
}

/* Each thread that is no fork counts for itself. */
static uint64_t key_of_total(aw_codex *state, aw_usage total)
{
    const uint64_t counts[] = {state->lineage, total.input_tokens, total.output_tokens};

    return aw_hash(aw_codex_decoder(state)->heap->seed + SEEN_TOTAL,
                   (aw_str){(const char *)counts, sizeof counts});
}

/* The total may go back: to a point that a fork replays or starts from, to that of another process
 * on the same session, or to zero. The last request's counts show where it went on from. */
static void find_start(aw_codex *state, aw_usage total, aw_usage last)
{
    aw_usage before = total;

    aw_tally_rise(&last, &before);
    if (state->has_total && before.input_tokens == state->counted.input_tokens)
        return;
    if (total.input_tokens < state->counted.input_tokens ||
        aw_recent_find(&state->seen, key_of_total(state, before)))
        state->counted = before;
    else if (!state->has_total && state->is_fork)
        count_inherited(state, state->has_reply ? before : total);
}

static void count_total(aw_codex *state, aw_token *info)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *stated = aw_tape_get(info, "total_token_usage");

    if (!stated || !aw_queue_wants(decoder->queue, AW_EVENT_USAGE))
        return;
    aw_usage total = aw_codex_usage(stated);
    aw_token *last = aw_tape_get(info, "last_token_usage");
    uint64_t key = key_of_total(state, total);

    total.model = aw_codex_word(&state->model);
    if (aw_recent_find(&state->seen, key))
        state->counted = total;
    else if (last)
        find_start(state, total, aw_codex_usage(last));
    aw_recent_put(decoder->heap, &state->seen, (aw_recent_entry){.key = key});
    state->has_total = true;
    if (total.input_tokens == state->counted.input_tokens &&
        total.output_tokens == state->counted.output_tokens)
        return;
    total.id = request_id(state, total.input_tokens + total.output_tokens);
    aw_tally_report(decoder, &state->counted, total);
}

void aw_codex_take_usage_record(aw_codex *state, aw_token *record)
{
    aw_str id = aw_text_field(aw_codex_decoder(state), record, "response_id");

    if (!state->has_total && !(id.len && aw_codex_has_seen(state, SEEN_RESPONSE, id)))
        state->recorded =
            aw_usage_sum(state->recorded, aw_codex_usage(aw_tape_get(record, "usage")));
}

static void count_records(aw_codex *state)
{
    aw_usage total = state->recorded;

    if (state->has_total)
        return;
    total.id = request_id(state, total.input_tokens + total.output_tokens);
    total.model = aw_codex_word(&state->model);
    aw_tally_report(aw_codex_decoder(state), &state->counted, total);
}

/* Turns */

static void end_if_answered(aw_codex *state)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (!aw_sink_waiting_count(decoder->sink))
        aw_ending_deliver(decoder, &state->ending);
}

static void end_turn(aw_codex *state, aw_finish finish, aw_str reason, aw_str error)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    count_records(state);
    if (aw_sink_in_run(decoder->sink))
        aw_ending_hold(decoder, &state->ending, finish, reason, error);
    state->is_bounded = false;
    end_if_answered(state);
}

void aw_codex_leave_turn(aw_codex *state)
{
    end_turn(state, AW_FINISH_STOP, AW_NO_STR, AW_NO_STR);
    aw_ending_deliver(aw_codex_decoder(state), &state->ending);
}

static void join_turn(aw_codex *state, aw_str id)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (aw_sink_in_run(decoder->sink))
        return;
    aw_buf_set(decoder->heap, &state->turn, id);
    state->has_reply = false;
    aw_sink_run_start(decoder->sink,
                      &(aw_run){.id = id, .thread_id = aw_codex_word(&state->thread)});
}

static void start_turn(aw_codex *state, aw_token *event)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str id = aw_text_field(decoder, event, "turn_id");

    if (state->is_bounded && id.len && aw_str_equal(id, aw_buf_view(&state->turn)))
        return;
    /* The process was stopped, and the session resumed. */
    if (state->is_bounded)
        end_turn(state, AW_FINISH_CANCELLED, AW_NO_STR, AW_NO_STR);
    if (state->has_reply || state->ending.finish)
        aw_codex_leave_turn(state);
    join_turn(state, id);
    aw_buf_set(decoder->heap, &state->turn, id);
    state->is_bounded = true;
}

/* Where no record starts a turn, its prompt does. */
static void take_prompt(aw_codex *state)
{
    if (!state->is_bounded && state->has_reply)
        end_turn(state, AW_FINISH_STOP, AW_NO_STR, AW_NO_STR);
    join_turn(state, AW_NO_STR);
}

void aw_codex_take_session(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str id = aw_text_field(decoder, record, "id");
    aw_str parent = aw_text_field(decoder, record, "forked_from_id");

    if (aw_codex_has_seen(state, SEEN_THREAD, id))
        return;
    /* Those that follow a fork's own are its ancestors'. After any turn, it is another file's. */
    if (state->has_total || state->has_reply) {
        aw_codex_leave_turn(state);
        state->has_total = state->has_reply = state->has_calls = false;
        state->counted = state->recorded = (aw_usage){0};
        state->thread.len = 0;
    }
    if (!state->thread.len) {
        aw_buf_set(decoder->heap, &state->thread, id);
        state->is_fork = parent.len;
        state->lineage += !state->is_fork;
    }
    aw_buf_set(decoder->heap, &state->root, parent.len ? parent : id);
}

void aw_codex_take_context(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str model = aw_text_field(decoder, record, "model");

    if (model.len)
        aw_buf_set(decoder->heap, &state->model, model);
}

void aw_codex_take_event(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *type = aw_tape_get(record, "type");

    if (aw_tape_equals(type, "token_count")) {
        count_total(state, aw_tape_get(record, "info"));
    } else if (aw_tape_equals(type, "task_started") || aw_tape_equals(type, "turn_started")) {
        start_turn(state, record);
    } else if (aw_tape_equals(type, "user_message")) {
        take_prompt(state);
    } else if (aw_tape_equals(type, "turn_aborted")) {
        end_turn(state, AW_FINISH_CANCELLED, aw_text_of(decoder, type), AW_NO_STR);
    } else if (aw_tape_equals(type, "task_complete") || aw_tape_equals(type, "turn_complete")) {
        aw_token *error = aw_tape_get(record, "error");
        end_turn(state, aw_is_error(error) ? AW_FINISH_FAILED : AW_FINISH_STOP,
                 aw_text_of(decoder, type), aw_error_message(decoder, error));
    } else {
        aw_log_pass_on(decoder, record);
    }
}

/* Items */

/* Codex gives the model its context as messages of the user, each a document or in a tag. */
static bool is_context(aw_token *content)
{
    for (aw_token *part = aw_tape_first_item(content); part; part = aw_tape_next_item(part)) {
        aw_token *text = aw_tape_get(part, "text");
        if (!aw_log_starts_with(text, "<") && !aw_log_starts_with(text, "# AGENTS.md"))
            return false;
    }
    return true;
}

static void take_input(aw_codex *state, aw_token *item)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *content = aw_tape_get(item, "content");

    if (!aw_tape_equals(aw_tape_get(item, "role"), "user") || is_context(content)) {
        aw_log_pass_on(decoder, item);
        return;
    }
    take_prompt(state);
    aw_log_say(decoder, &(aw_message){.role = AW_STR("user")}, content);
}

static void take_output(aw_codex *state, aw_token *item, aw_str type)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_str id = aw_text_field(decoder, item, "call_id");
    aw_item call = id.len ? aw_sink_call_waiting(decoder->sink, id) : 0;
    aw_token *output = aw_tape_get(item, "output");
    aw_token *content = aw_tape_get(output, "content");

    if (!call && id.len && state->has_calls && !aw_codex_has_seen(state, SEEN_CALL, id))
        AW_REPORT_LOST_CALL(decoder, item, "there is a result, but no call \"%.*s\"",
                            AW_QUOTED(id));
    output = content ? content : output;
    aw_responses_take_tool_item(&state->items, type, item);
    if (output)
        aw_log_answer(decoder, call, id, output, aw_codex_tells_of_failure(decoder, output));
    else
        aw_sink_result(decoder->sink, call, id, aw_tape_json(aw_tape_get(item, "tools")), false);
    end_if_answered(state);
}

static void take_reply(aw_codex *state, aw_token *item, const aw_item_form *form)
{
    aw_decoder *decoder = aw_codex_decoder(state);

    if (state->ending.finish)
        aw_codex_leave_turn(state);
    join_turn(state, AW_NO_STR);
    aw_sink_run_model(decoder->sink, aw_codex_word(&state->model));
    state->has_reply = true;
    if (form->type->kind != AW_ITEM_CALL) {
        if (aw_log_wants_messages(decoder))
            aw_responses_take_lone_item(&state->items, form);
        return;
    }
    state->has_calls = true;
    aw_codex_has_seen(state, SEEN_CALL, form->call.id);
    aw_item call = aw_responses_take_lone_item(&state->items, form);
    if (!form->type->flags || form->type == &aw_item_types[AW_CUSTOM_CALL_ITEM]) {
        const char *key = form->type->inputs[0];
        if (!aw_tape_get(item, key)) {
            aw_report_unreadable(decoder, item, key, "a string");
            aw_sink_call_revoke(decoder->sink, call, "its item lacks the arguments");
        }
    }
    if (form->call.flags & AW_CALL_SERVER && !form->call_id)
        aw_sink_call_end(decoder->sink, call);
}

void aw_codex_take_item(aw_codex *state, aw_token *record)
{
    static const aw_str passed_on[] = {
        AW_TYPE_NAME("ghost_snapshot"),     AW_TYPE_NAME("agent_message"),
        AW_TYPE_NAME("compaction"),         AW_TYPE_NAME("compaction_summary"),
        AW_TYPE_NAME("context_compaction"), AW_TYPE_NAME("other"),
    };
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *name = aw_need_string(decoder, record, "type");
    aw_str type = aw_text_of(decoder, name);

    if (!name) {
        aw_sink_lose_call(decoder->sink);
    } else if (aw_str_ends_with(type, AW_STR("_output"))) {
        take_output(state, record, type);
    } else if (aw_str_is(type, "message") &&
               !aw_tape_equals(aw_tape_get(record, "role"), "assistant")) {
        take_input(state, record);
    } else {
        aw_item_form form = aw_item_form_of(&state->items.reply, record, false);
        if (form.type->kind != AW_ITEM_OTHER)
            take_reply(state, record, &form);
        else if (AW_FIND_TYPE(name, passed_on))
            aw_log_pass_on(decoder, record);
        else
            aw_log_take_unknown(decoder, record, NULL);
    }
}
