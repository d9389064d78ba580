/* The sink's life, and what it does alike for messages and calls. */
#include "assemble/call.h"

#include "assemble/message.h"
#include "json/tape.h"

aw_sink *aw_sink_new(aw_heap *heap, aw_queue *queue, const aw_sink_settings *settings)
{
    aw_sink *sink = aw_alloc(heap, sizeof *sink);

    if (sink)
        *sink = (aw_sink){heap, queue, *settings, .outcome = AW_OUTCOME_TRUNCATED};
    return sink;
}

void aw_sink_remember_calls(aw_sink *sink)
{
    sink->remembers_calls = true;
}

void aw_sink_recycle(aw_sink *sink)
{
    while (sink->parts.retired) {
        aw_part *part = sink->parts.retired;
        sink->parts.retired = part->later;
        if (part->kind == AW_PART_CALL)
            aw_call_release((aw_call *)part);
        aw_parts_recycle(sink->heap, &sink->parts, part);
    }
}

void aw_sink_trim(aw_sink *sink)
{
    aw_part *part = sink->parts.last;

    /* Only the newest, so that this takes no time with many open. */
    for (int left = AW_FEW_PARTS; part && left; part = part->earlier, left--)
        if (part->kind == AW_PART_CALL && ((aw_call *)part)->parser)
            aw_tokenizer_trim(&((aw_call *)part)->parser->stream.tokenizer);
    /* Of these only the result is needed, unless one is the answer. */
    for (size_t i = 0; i < AW_CORRECTABLE_CALLS; i++)
        if (sink->correctable[i] && sink->correctable[i]->part.references == 1)
            aw_buf_free(sink->heap, &sink->correctable[i]->part.text);
    aw_parts_trim(sink->heap, &sink->parts);
    aw_sink_free_parsers(sink);
    aw_sink_forget_compiled(sink);
    aw_output_free(sink->heap, &sink->spare_output);
    aw_buf_free(sink->heap, &sink->scratch);
}

bool aw_sink_has_outgrown_trim(const aw_sink *sink)
{
    return sink->parts.has_outlived_trim && sink->parts.live_count <= AW_FEW_PARTS;
}

static void drop_stream(aw_sink *sink)
{
    aw_answer_free(sink);
    for (size_t i = 0; i < AW_CORRECTABLE_CALLS; i++) {
        aw_parts_let_go(&sink->parts, (aw_part *)sink->correctable[i]);
        sink->correctable[i] = NULL;
    }
    while (sink->parts.first)
        aw_parts_leave(&sink->parts, sink->parts.first);
    aw_sink_recycle(sink);
    aw_sink_withdraw_tools(sink);
    aw_sink_forget_request(sink);
    aw_map_clear(sink->heap, &sink->waiting);
    aw_recent_free(sink->heap, &sink->history);
}

void aw_sink_reset(aw_sink *sink)
{
    drop_stream(sink);
    aw_arena_reset(sink->heap, &sink->run_arena);
    memset(&sink->remembers_calls, 0, sizeof *sink - offsetof(aw_sink, remembers_calls));
    sink->outcome = AW_OUTCOME_TRUNCATED;
    sink->is_reused = true;
}

void aw_sink_free(aw_sink *sink)
{
    if (!sink)
        return;
    drop_stream(sink);
    aw_sink_trim(sink);
    aw_map_free(sink->heap, &sink->waiting);
    aw_arena_free(sink->heap, &sink->run_arena);
    aw_free(sink->heap, sink);
}

void aw_sink_stop(aw_sink *sink, bool lacks_memory)
{
    for (aw_part *part = sink->parts.first; part && lacks_memory && !sink->heap->failure;
         part = part->later)
        if (part->kind == AW_PART_CALL)
            aw_call_abandon((aw_call *)part);
        else if (part->kind == AW_PART_MESSAGE)
            aw_message_abandon((aw_open_message *)part);
    if (!sink->heap->failure)
        aw_sink_run_end(sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    sink->outcome = AW_OUTCOME_TRUNCATED;
}

bool aw_sink_is_in_call(const aw_sink *sink)
{
    return sink->unfinished_count;
}

bool aw_sink_has_too_many_open(const aw_sink *sink)
{
    return sink->too_many_open;
}

void aw_sink_discard_arguments(aw_sink *sink, const aw_call *call)
{
    aw_call *open = aw_sink_find(sink, call->part.item, AW_PART_CALL);

    if (open && open->parser)
        open->discarding = true;
}

void aw_sink_append(aw_sink *sink, aw_item item, aw_token *string)
{
    aw_part *part = aw_parts_find(&sink->parts, item);

    if (!part || !aw_tape_is(string, AW_TOKEN_STRING))
        return;
    sink->effects.appended = string;
    sink->effects.appended_to = item;
    if (part->kind == AW_PART_MESSAGE)
        aw_message_append(sink, (aw_open_message *)part, string);
    else if (part->kind == AW_PART_CALL)
        aw_call_append((aw_call *)part, string);
}

void aw_sink_append_text(aw_sink *sink, aw_item item, aw_str text)
{
    aw_part *part = aw_parts_find(&sink->parts, item);

    if (part && part->kind == AW_PART_MESSAGE)
        aw_message_append_text(sink, (aw_open_message *)part, text);
    else if (part && part->kind == AW_PART_CALL)
        aw_call_append_text((aw_call *)part, text);
}

bool aw_sink_restate(aw_sink *sink, aw_item item, aw_str text)
{
    aw_part *part = aw_parts_find(&sink->parts, item);

    if (part && part->kind == AW_PART_MESSAGE)
        return aw_message_restate(sink, (aw_open_message *)part, text);
    return part && part->kind == AW_PART_CALL && aw_call_restate((aw_call *)part, text);
}

aw_str aw_sink_text(aw_sink *sink, aw_item item)
{
    aw_part *part = aw_parts_find(&sink->parts, item);

    if (!part)
        return AW_NO_STR;
    return part->kind == AW_PART_CALL ? aw_call_text((aw_call *)part) : aw_buf_view(&part->text);
}

void aw_sink_signature(aw_sink *sink, aw_item item, aw_str signature)
{
    aw_part *part = aw_parts_find(&sink->parts, item);
    aw_event *event = aw_queue_add_timed(sink->queue, AW_EVENT_SIGNATURE);

    if (!event)
        return;
    event->text = aw_queue_copy(sink->queue, signature);
    if (part && part->kind == AW_PART_MESSAGE)
        event->message = &((aw_open_message *)part)->about;
    else if (part && part->kind == AW_PART_CALL)
        event->call = (aw_call *)part;
}

void aw_sink_usage(aw_sink *sink, const aw_usage *usage)
{
    aw_queue *queue = sink->queue;
    aw_usage copy = *usage;

    if (!aw_queue_wants(queue, AW_EVENT_USAGE))
        return;
    /* A repair may add a diagnostic, which would move the event. */
    copy.id = aw_queue_repair(queue, usage->id);
    copy.model = usage->model.len ? aw_queue_repair(queue, usage->model) : sink->run.model;
    aw_event *event = aw_queue_add_timed(queue, AW_EVENT_USAGE);
    if (!event)
        return;
    copy.id = aw_queue_copy(queue, copy.id);
    copy.model = aw_queue_copy(queue, copy.model);
    if (!copy.date_us)
        copy.date_us = aw_queue_stated_time(queue).us;
    if (!copy.date_us)
        copy.date_us = sink->run_date.us;
    event->usage = aw_queue_copy_object(queue, &copy, sizeof copy);
}

void aw_sink_time(aw_sink *sink, aw_time time)
{
    sink->queue->stated_time = time;
    sink->queue->has_sought_time = true;
}

void aw_sink_other(aw_sink *sink, aw_str type, aw_token *value)
{
    aw_event *event = aw_queue_add_timed(sink->queue, AW_EVENT_OTHER);

    if (!event)
        return;
    event->text = aw_tape_json(value);
    event->name = aw_queue_copy(sink->queue, type);
}
