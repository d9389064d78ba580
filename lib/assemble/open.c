/* Opens runs, and the steps, messages and calls in them. */
#include "assemble/call.h"

aw_str aw_run_keep(aw_sink *sink, aw_str text)
{
    return aw_arena_copy(sink->heap, &sink->run_arena, aw_queue_repair(sink->queue, text));
}

void aw_sink_announce_run(aw_sink *sink, aw_event_kind kind)
{
    aw_queue *queue = sink->queue;
    aw_event *event = aw_queue_add_timed(queue, kind);
    const aw_run *run = &sink->run;

    if (!event)
        return;
    aw_run copy = {aw_queue_copy(queue, run->id),     aw_queue_copy(queue, run->thread_id),
                   aw_queue_copy(queue, run->model),  run->finish,
                   aw_queue_copy(queue, run->reason), aw_queue_copy(queue, run->error)};
    event->run = aw_queue_copy_object(queue, &copy, sizeof copy);
}

void aw_sink_open_run(aw_sink *sink, const aw_run *run)
{
    if (sink->heap->failure)
        return;
    aw_arena_reset(sink->heap, &sink->run_arena);
    sink->run = (aw_run){.id = aw_run_keep(sink, run->id)};
    sink->run.thread_id = aw_run_keep(sink, run->thread_id);
    sink->run.model = aw_run_keep(sink, run->model);
    sink->run_date = aw_queue_stated_time(sink->queue);
    sink->run_count++;
    sink->outcome = AW_OUTCOME_TRUNCATED;
    aw_sink_announce_run(sink, AW_EVENT_RUN_START);
    sink->in_run = !sink->heap->failure;
}

void *aw_sink_open_part(aw_sink *sink, aw_part_kind kind, size_t size)
{
    if (sink->too_many_open || sink->heap->failure)
        return NULL;
    if (sink->open_count == sink->settings.max_open) {
        sink->too_many_open = true;
        aw_report(sink->queue, AW_RULE_LIMIT_OPEN, NULL,
                  "more than %zu calls and messages are open", sink->settings.max_open);
        return NULL;
    }
    if (!sink->in_run)
        aw_sink_open_run(sink, &(aw_run){0});
    aw_part *part = aw_parts_make(sink->heap, &sink->parts, kind, size);
    if (part && kind == AW_PART_CALL)
        ((aw_call *)part)->sink = sink;
    if (!part || !aw_parts_enter(sink->heap, &sink->parts, part))
        return NULL;
    sink->open_count++;
    return part;
}

static void close_part(aw_sink *sink, aw_part *part)
{
    sink->open_count--;
    aw_parts_leave(&sink->parts, part);
}

aw_item aw_sink_confirm_start(aw_sink *sink, aw_part *part)
{
    if (sink->heap->failure)
        close_part(sink, part);
    return part->item;
}

void aw_sink_confirm_end(aw_sink *sink, aw_part *part)
{
    if (!sink->heap->failure)
        close_part(sink, part);
}

aw_str aw_part_keep(aw_sink *sink, aw_part *part, aw_str text)
{
    if (!text.data)
        return text;
    return aw_arena_copy(sink->heap, &part->arena, aw_queue_repair(sink->queue, text));
}

void aw_part_report_surrogates(aw_sink *sink, aw_part *part)
{
    if (AW_LIKELY(!part->unescaper.replaced))
        return;
    part->unescaper.replaced = false;
    aw_report(sink->queue, AW_RULE_LONE_SURROGATE, NULL,
              "half of a surrogate pair is read as U+FFFD");
}
