/* The start and end of runs. */
#include "dialect/ag_ui/ag_ui.h"

#include "base/hash.h"

static void forget_open(ag_ui *ag)
{
    for (ag_set set = 0; set < AG_SETS; set++)
        aw_map_clear(ag->base.heap, &ag->open[set]);
    aw_map_clear(ag->base.heap, &ag->step_depths);
    aw_map_clear(ag->base.heap, &ag->missed_calls);
}

static void begin(ag_ui *ag, ag_phase phase, const aw_run *run)
{
    aw_ag_close_lanes(ag);
    if (ag->phase == AG_IN_STRAY_RUN)
        aw_sink_run_end(ag->base.sink, AW_FINISH_STOP, AW_NO_STR);
    forget_open(ag);
    aw_sink_run_start(ag->base.sink, run);
    ag->phase = phase;
    ag->run_number++;
    ag->run_key = aw_hash(ag->base.heap->seed, run->id);
    ag->thread_key = aw_hash(ag->base.heap->seed, run->thread_id);
    ag->has_ids = run->id.data && run->thread_id.data;
    ag->detached = false;
    ag->recovered = false;
    ag->spoke_in_run = ag->called_in_run = false;
}

void aw_ag_check_in_run(ag_ui *ag, const ag_event *event, bool needs_run)
{
    bool early = ag->phase == AG_BEFORE_RUN;

    if (ag->phase == AG_IN_STRAY_RUN)
        return;
    aw_report(ag->base.queue, needs_run ? AW_RULE_NO_RUN : AW_RULE_OUTSIDE_RUN, NULL, "%s comes %s",
              event->type.data, early ? "before RUN_STARTED" : "after the run has ended");
    /* When linting, so that the events after it are not all reported too. */
    if (needs_run || aw_ag_is_linting(ag))
        begin(ag, early ? AG_IN_RUN : AG_IN_STRAY_RUN, &(aw_run){0});
}

static void take_input(ag_ui *ag, aw_token *input)
{
    aw_token *tools = aw_tape_member(input, "tools");

    for (aw_token *tool = aw_tape_first_item(tools); tool; tool = aw_tape_next_item(tool))
        aw_sink_declare_tool(ag->base.sink, AW_NO_STR, aw_text_field(&ag->base, tool, "name"),
                             aw_tape_get(tool, "parameters"));
    aw_ag_try_edit(ag, &(aw_edit){AW_EDIT_STATE, .value = aw_tape_get(input, "state")});
    aw_ag_take_owners(ag, aw_tape_member(input, "messages"), false);
}

void aw_ag_run_started(ag_ui *ag, ag_event *event)
{
    aw_run run = {.id = aw_text_field(&ag->base, event->record, "runId"),
                  .thread_id = aw_text_field(&ag->base, event->record, "threadId")};
    /* The reader itself fails a run at an SSE error event that is not JSON. */
    bool active = ag->phase == AG_IN_RUN && aw_sink_in_run(ag->base.sink);
    bool same_run = active && ag->run_key == aw_hash(ag->base.heap->seed, run.id);
    bool reattached = same_run && ag->introspection && !aw_ag_is_linting(ag);

    if (active && !reattached && !ag->detached)
        aw_report(ag->base.queue, AW_RULE_RUN_IN_RUN, NULL,
                  "RUN_STARTED comes while a run is active");
    if (!same_run)
        begin(ag, AG_IN_RUN, &run);
    ag->detached = false;
    if (aw_ag_is_linting(ag))
        aw_ag_advise_on_start(ag, event->record);
    take_input(ag, aw_tape_member(event->record, "input"));
}

static void take_usage(ag_ui *ag, aw_token *record)
{
    aw_token *list = aw_tape_member(record, "usage");

    for (aw_token *usage = aw_tape_first_item(list); usage; usage = aw_tape_next_item(usage)) {
        if (aw_ag_is_linting(ag))
            aw_ag_advise_on_usage(ag, usage);
        aw_sink_usage(ag->base.sink,
                      &(aw_usage){
                          .input_tokens = aw_count_field(usage, "inputTokens"),
                          .output_tokens = aw_count_field(usage, "outputTokens"),
                          .reasoning_tokens = aw_count_field(usage, "reasoningTokens"),
                          .cache_read_tokens = aw_count_field(usage, "cachedInputTokens"),
                          .cache_write_tokens = aw_count_field(usage, "cacheWriteInputTokens"),
                          .model = aw_text_field(&ag->base, usage, "model"),
                      });
    }
}

static void report_left_open(ag_ui *ag, ag_set set)
{
    aw_str least = AW_NO_STR;
    aw_str id;
    size_t cursor = 0;

    /* A map has no order of its own, so name the least id. */
    for (const aw_map_value *item; (item = aw_map_next(&ag->open[set], &cursor, &id));)
        if (item->number != AG_NEVER_STARTED &&
            (!least.data || id.len < least.len ||
             (id.len == least.len && memcmp(id.data, least.data, id.len) < 0)))
            least = id;
    if (least.data)
        aw_report(ag->base.queue, set == AG_CALL ? AW_RULE_LEFT_OPEN : AW_RULE_UNPAIRED, NULL,
                  "RUN_FINISHED comes while the %s \"%.*s\" is open", aw_ag_set_name(set),
                  AW_QUOTED(set == AG_STEP ? aw_str_skip(least, sizeof(uint64_t)) : least));
}

/* Drafts of the protocol had the outcome as a word alone. */
static aw_token *type_of_outcome(aw_token *outcome)
{
    return aw_tape_is(outcome, AW_TOKEN_STRING) ? outcome : aw_tape_member(outcome, "type");
}

static aw_finish finish_of(aw_token *outcome)
{
    aw_token *type = type_of_outcome(outcome);

    if (!outcome || aw_tape_equals(type, "success"))
        return AW_FINISH_STOP;
    if (aw_tape_equals(type, "interrupt"))
        return AW_FINISH_INTERRUPTED;
    return aw_tape_equals(type, "cancelled") ? AW_FINISH_CANCELLED : AW_FINISH_FAILED;
}

void aw_ag_run_finished(ag_ui *ag, ag_event *event)
{
    aw_token *result = aw_tape_get(event->record, "result");
    aw_token *outcome = aw_tape_get(event->record, "outcome");
    aw_finish finish = finish_of(outcome);

    /* To the official client, and so to lint, that is the run's end like any other. */
    if (aw_tape_equals(aw_tape_member(result, "reason"), "stream_close") && !aw_ag_is_linting(ag)) {
        ag->detached = true;
        return;
    }
    if (ag->phase != AG_IN_RUN)
        aw_ag_check_in_run(ag, event, ag->phase == AG_BEFORE_RUN);
    if (!aw_sink_in_run(ag->base.sink))
        return;
    aw_ag_close_lanes(ag);
    for (ag_set set = 0; set < AG_SETS && !ag->recovered; set++)
        report_left_open(ag, set);
    aw_ag_report_missed_calls(ag, aw_tape_get(outcome, "pendingToolCallIds"));
    if (aw_ag_is_linting(ag))
        aw_ag_advise_on_finish(ag, event->record);
    forget_open(ag);
    take_usage(ag, event->record);
    if (result || finish == AW_FINISH_INTERRUPTED)
        aw_sink_other(ag->base.sink, event->type, event->record);
    aw_str reason = aw_text_of(&ag->base, type_of_outcome(outcome));
    if (finish == AW_FINISH_FAILED)
        aw_sink_run_fail(ag->base.sink, reason, AW_STR("the outcome is not one that is known"));
    else
        aw_sink_run_end(ag->base.sink, finish, reason);
    ag->phase = AG_FINISHED;
}

static void fail(ag_ui *ag, aw_token *error, aw_str message)
{
    aw_ag_close_lanes(ag);
    forget_open(ag);
    take_usage(ag, error);
    aw_sink_run_fail(ag->base.sink, aw_text_field(&ag->base, error, "code"), message);
    ag->phase = AG_FAILED;
}

void aw_ag_run_error(ag_ui *ag, ag_event *event)
{
    if (ag->phase == AG_FAILED)
        aw_ag_check_in_run(ag, event, false);
    fail(ag, event->record, aw_text_field(&ag->base, event->record, "message"));
}

void aw_ag_server_error(ag_ui *ag, aw_token *record)
{
    aw_token *error = aw_error_of(&ag->base, record);

    fail(ag, error, aw_error_message(&ag->base, error));
}

void aw_ag_finish(aw_decoder *decoder)
{
    if (((ag_ui *)decoder)->phase == AG_IN_STRAY_RUN)
        aw_sink_run_end(decoder->sink, AW_FINISH_STOP, AW_NO_STR);
}
