/* Runs and their steps. */
#include "assemble/call.h"

enum { LONGEST_QUOTED_ERROR = 700 };

void aw_sink_run_start(aw_sink *sink, const aw_run *run)
{
    aw_sink_run_end(sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    aw_sink_open_run(sink, run);
}

bool aw_sink_has_had_run(const aw_sink *sink)
{
    return sink->run_count;
}

aw_outcome aw_sink_outcome(const aw_sink *sink)
{
    return sink->outcome;
}

bool aw_sink_in_run(const aw_sink *sink)
{
    return sink->in_run;
}

void aw_sink_run_model(aw_sink *sink, aw_str model)
{
    if (model.len && !sink->run.model.len)
        sink->run.model = aw_run_keep(sink, model);
}

static void end_parts(aw_sink *sink, aw_finish finish)
{
    for (aw_part *part = sink->parts.first, *later; part && !sink->heap->failure; part = later) {
        later = part->later;
        if (part->kind == AW_PART_MESSAGE)
            aw_sink_message_close(sink, part->item);
        else if (part->kind == AW_PART_CALL)
            aw_call_end_with_run((aw_call *)part, finish);
    }
    while (sink->parts.last && !sink->heap->failure)
        aw_sink_step_end(sink, sink->parts.last->item);
}

static void report_finish(aw_sink *sink)
{
    const aw_run *run = &sink->run;

    if (run->finish == AW_FINISH_FAILED)
        aw_report(sink->queue, AW_RULE_FAILED, NULL, "the run failed: %.*s%s%.*s",
                  AW_QUOTED(run->reason), run->reason.len && run->error.len ? ": " : "",
                  (int)aw_least(run->error.len, LONGEST_QUOTED_ERROR),
                  run->error.len ? run->error.data : "");
    else if (run->finish == AW_FINISH_TRUNCATED)
        aw_report(sink->queue, AW_RULE_TRUNCATED, NULL, "the run stops before its end");
    else if (run->finish == AW_FINISH_LENGTH || run->finish == AW_FINISH_FILTERED)
        aw_report(sink->queue, AW_RULE_CUT_SHORT, NULL, "the run was cut short by %s",
                  run->finish == AW_FINISH_LENGTH ? "a token limit" : "a content policy");
}

static void end(aw_sink *sink, aw_finish finish, aw_str reason, aw_str error)
{
    sink->failing = finish == AW_FINISH_FAILED;
    end_parts(sink, finish);
    sink->failing = false;
    if (sink->heap->failure)
        return;
    sink->run.finish = finish;
    sink->run.reason = aw_run_keep(sink, reason);
    sink->run.error = aw_run_keep(sink, error);
    sink->outcome = finish == AW_FINISH_FAILED      ? AW_OUTCOME_FAILED
                    : finish == AW_FINISH_TRUNCATED ? AW_OUTCOME_TRUNCATED
                                                    : AW_OUTCOME_OK;
    aw_answer_end_run(sink);
    report_finish(sink);
    aw_sink_announce_run(sink, AW_EVENT_RUN_END);
    if (!sink->heap->failure)
        sink->in_run = false;
}

void aw_sink_run_end(aw_sink *sink, aw_finish finish, aw_str reason)
{
    if (sink->in_run)
        end(sink, finish, reason, AW_NO_STR);
}

void aw_sink_run_fail(aw_sink *sink, aw_str code, aw_str message)
{
    if (!sink->run_count || (!sink->in_run && sink->run.finish == AW_FINISH_FAILED))
        aw_sink_run_start(sink, &(aw_run){0});
    end(sink, AW_FINISH_FAILED, code, message);
}

void aw_sink_mark_log(aw_sink *sink)
{
    sink->is_log = true;
}

static bool has_open_call(const aw_sink *sink)
{
    for (const aw_part *part = sink->parts.first; part; part = part->later)
        if (part->kind == AW_PART_CALL && ((const aw_call *)part)->phase == AW_PHASE_OPEN)
            return true;
    return false;
}

bool aw_sink_end_log(aw_sink *sink, bool is_cut)
{
    if (!sink->is_log || has_open_call(sink))
        return false;
    if (is_cut)
        aw_report(sink->queue, AW_RULE_CUT_LOG, NULL, "the log ends inside a record");
    aw_sink_run_end(sink, AW_FINISH_STOP, AW_NO_STR);
    if (!sink->run_count)
        sink->outcome = AW_OUTCOME_OK;
    return true;
}

void aw_sink_truncate(aw_sink *sink, aw_rule rule, const char *why)
{
    if (sink->in_run) {
        aw_sink_run_end(sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    } else if (sink->outcome == AW_OUTCOME_OK || !sink->run_count) {
        sink->outcome = AW_OUTCOME_TRUNCATED;
        aw_report(sink->queue, rule, NULL, "%s", why);
    }
}

static void announce_step(aw_sink *sink, aw_event_kind kind, const aw_part *step)
{
    aw_event *event = aw_queue_add_timed(sink->queue, kind);

    if (event)
        event->name = aw_buf_view(&step->text);
}

aw_item aw_sink_step_start(aw_sink *sink, aw_str name)
{
    aw_part *step = aw_sink_open_part(sink, AW_PART_STEP, sizeof *step);

    if (!step)
        return 0;
    aw_buf_set(sink->heap, &step->text, aw_queue_repair(sink->queue, name));
    announce_step(sink, AW_EVENT_STEP_START, step);
    return aw_sink_confirm_start(sink, step);
}

void aw_sink_step_end(aw_sink *sink, aw_item item)
{
    aw_part *step = aw_sink_find(sink, item, AW_PART_STEP);

    if (!step)
        return;
    announce_step(sink, AW_EVENT_STEP_END, step);
    aw_sink_confirm_end(sink, step);
}
