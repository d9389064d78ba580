/* A call's life: open, perhaps suspended, closed, and done. */
#include "assemble/call.h"

static aw_call *find_open(aw_sink *sink, aw_item item)
{
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);

    return call && call->phase == AW_PHASE_OPEN ? call : NULL;
}

aw_call *aw_sink_newest_call(const aw_sink *sink, aw_str id)
{
    aw_map_value *newest =
        aw_map_find(sink->heap, &sink->waiting, aw_queue_repair(sink->queue, id));

    return newest ? newest->pointer : NULL;
}

static void take_id(aw_call *call, aw_str id)
{
    aw_sink *sink = call->sink;

    call->id = aw_part_keep(sink, &call->part, id);
    aw_map_value *entry = call->id.data ? aw_map_put(sink->heap, &sink->waiting, call->id) : NULL;
    if (!entry)
        return;
    aw_call *newest = entry->pointer ? entry->pointer : call;
    call->newer_twin = entry->pointer ? newest->newer_twin : call;
    call->older_twin = newest;
    call->newer_twin->older_twin = call;
    newest->newer_twin = call;
    entry->pointer = call;
}

static void give_up_id(aw_call *call)
{
    aw_sink *sink = call->sink;

    if (call->newer_twin == call) {
        aw_map_remove(sink->heap, &sink->waiting, call->id);
    } else if (call->newer_twin) {
        aw_map_value *newest = aw_map_find(sink->heap, &sink->waiting, call->id);
        if (newest->pointer == call)
            newest->pointer = call->older_twin;
        call->newer_twin->older_twin = call->older_twin;
        call->older_twin->newer_twin = call->newer_twin;
    }
}

void aw_call_withdraw(aw_call *call)
{
    call->sink->open_count -= call->phase == AW_PHASE_OPEN;
    give_up_id(call);
    aw_parts_leave(&call->sink->parts, &call->part);
}

void aw_call_describe(aw_call *call, const aw_call_info *info)
{
    call->name = aw_part_keep(call->sink, &call->part, info->name);
    call->name_space = aw_part_keep(call->sink, &call->part, info->name_space);
    call->message_id = aw_part_keep(call->sink, &call->part, info->message_id);
    call->agent = aw_part_keep(call->sink, &call->part, info->agent);
}

aw_call *aw_call_open(aw_sink *sink, const aw_call_info *info, uint64_t index)
{
    aw_call *call = aw_sink_open_part(sink, AW_PART_CALL, sizeof *call);

    if (!call)
        return NULL;
    call->index = index;
    call->rank = (aw_rank){index, AW_RANK_STREAMED};
    call->flags = info->flags;
    call->is_new = info->is_new;
    if (!(info->flags & AW_CALL_FROM_SNAPSHOT)) /* Those were made at some earlier time. */
        call->opened_at = aw_queue_time(sink->queue);
    call->lost_before = sink->lost_count;
    call->strays_before = sink->stray_count;
    aw_call_describe(call, info);
    take_id(call, info->id);
    if (aw_call_take_parser(call) && !sink->heap->failure)
        return call;
    aw_call_withdraw(call);
    return NULL;
}

static void tell_start(aw_call *call)
{
    call->announced = true;
    aw_call_event(call, AW_EVENT_CALL_START);
    call->announced = !call->sink->heap->failure;
}

static const aw_schema *match_tool(aw_call *call)
{
    aw_sink *sink = call->sink;
    aw_tool_match match = aw_sink_match_tool(sink, call->name_space, call->name);

    aw_carried_let_go(sink->heap, call->parser->carried); /* If memory cut the last try short. */
    call->parser->carried = match.carried;
    if (!call->refusal) {
        call->refusal = match.refusal;
        call->flags |= match.refusal == AW_CALL_UNDECIDED ? AW_CALL_BROKEN_SCHEMA : 0;
        call->refusal_reason = aw_part_keep(sink, &call->part, match.reason);
    }
    return call->flags & AW_CALL_FREE_TEXT ? NULL : match.schema;
}

void aw_call_announce(aw_call *call)
{
    aw_sink *sink = call->sink;
    const aw_schema *schema = NULL;

    if (aw_answer_is_in(&sink->answer, call->name)) {
        sink->answer.doubtful &= call->lost_before != sink->lost_count;
        schema = sink->answer.schema;
    }
    if (!schema && call->name.data && !call->waives_schema &&
        !(call->flags & (AW_CALL_BUILT_IN | AW_CALL_SERVER)))
        schema = match_tool(call);
    tell_start(call);

    aw_str early_text = aw_call_text(call);
    aw_event *delta = early_text.len ? aw_call_event(call, AW_EVENT_CALL_DELTA) : NULL;
    if (delta)
        delta->text = aw_queue_copy(sink->queue, early_text);
    aw_call_reread(call, schema);
}

aw_item aw_sink_call_open(aw_sink *sink, const aw_call_info *info)
{
    aw_call *call = aw_call_open(sink, info, sink->call_count);

    if (!call)
        return 0;
    sink->call_count++;
    if (call->name.data)
        aw_call_announce(call);
    return call->part.item;
}

void aw_sink_call_identify(aw_sink *sink, aw_item item, aw_str id, aw_str name)
{
    aw_call *call = find_open(sink, item);

    if (call && !call->id.data && id.data)
        take_id(call, id);
    if (call && !call->announced && name.data) {
        call->name = aw_part_keep(sink, &call->part, name);
        aw_call_announce(call);
    }
}

void aw_sink_call_waive_schema(aw_sink *sink, aw_item item)
{
    aw_call *call = find_open(sink, item);

    if (call)
        call->waives_schema = true;
}

void aw_sink_call_leave_to_server(aw_sink *sink, aw_item item)
{
    aw_call *call = find_open(sink, item);

    if (!call || (call->flags & AW_CALL_SERVER))
        return;
    call->flags = (call->flags & ~(unsigned)AW_CALL_BROKEN_SCHEMA) | AW_CALL_SERVER;
    /* The client's tools say nothing of it. */
    call->parser->schema = NULL;
    if (call->refusal != AW_CALL_MALFORMED)
        call->refusal = AW_CALL_OPEN;
}

void aw_call_finish(aw_call *call)
{
    aw_call_finish_output(call);
    aw_call_event(call, AW_EVENT_CALL_DONE);
    if (call->sink->heap->failure)
        return;
    aw_call_keep_correctable(call);
    aw_call_withdraw(call);
}

static void move_to(aw_call *call, aw_call_phase phase)
{
    call->sink->open_count += (size_t)(phase == AW_PHASE_OPEN);
    call->sink->open_count -= (size_t)(call->phase == AW_PHASE_OPEN);
    call->phase = phase;
}

static bool may_go_on(aw_call *call, aw_closing closing)
{
    aw_progress progress = aw_call_progress(call);

    if (call->too_large || (call->flags & AW_CALL_ANSWERED))
        return false;
    if (progress == AW_TEXT_EMPTY)
        return closing >= AW_CLOSE_NORMAL;
    return progress == AW_TEXT_UNFINISHED && closing >= AW_CLOSE_REOPENABLE;
}

void aw_call_close(aw_call *call, aw_closing closing)
{
    aw_sink *sink = call->sink;

    if (!call->announced)
        aw_call_announce(call);
    if (may_go_on(call, closing)) {
        call->closing = closing;
        move_to(call, AW_PHASE_SUSPENDED);
        return;
    }
    aw_call_judge(call, closing);
    if (sink->heap->failure)
        return;
    move_to(call, AW_PHASE_CLOSED);
    aw_call_return_parser(call);
    if (sink->remembers_calls)
        aw_call_remember(call);
    if (AW_UNLIKELY(call->older_twin != call))
        aw_call_compare_with_twins(call);
    if (aw_answer_is_in(&sink->answer, call->name))
        aw_answer_take_call(sink, call);
    aw_call_report_status(call);
    aw_call_event(call, AW_EVENT_CALL);
    call->told_status = !sink->heap->failure;
    if (call->flags & AW_CALL_ANSWERED)
        aw_call_finish(call);
}

void aw_sink_call_close(aw_sink *sink, aw_item item, aw_closing closing)
{
    aw_call *call = find_open(sink, item);

    if (call)
        aw_call_close(call, closing);
}

void aw_sink_end_response(aw_sink *sink, aw_str agent, bool ended_well)
{
    aw_part *first = NULL;
    size_t unseen = sink->unfinished_count;

    /* They are among the newest, however many others wait for results. */
    for (aw_part *part = sink->parts.last; part && unseen; part = part->earlier) {
        unseen -= part->kind == AW_PART_CALL && ((aw_call *)part)->parser;
        first = part;
    }
    for (aw_part *part = first, *later; part && !sink->heap->failure; part = later) {
        later = part->later;
        if (part->kind == AW_PART_CALL && ((aw_call *)part)->phase == AW_PHASE_SUSPENDED &&
            (!agent.data || aw_str_equal(agent, ((aw_call *)part)->agent)))
            aw_call_close((aw_call *)part, ended_well ? AW_CLOSE_FINAL : AW_CLOSE_CUT);
    }
}

void aw_sink_call_end(aw_sink *sink, aw_item item)
{
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);

    if (call && call->phase == AW_PHASE_CLOSED)
        aw_call_finish(call);
}

static aw_closing closing_at(aw_call *call, aw_finish finish)
{
    if (call->phase == AW_PHASE_OPEN)
        return call->vouched ? AW_CLOSE_CUT : AW_CLOSE_WITHDRAWN;
    if (finish == AW_FINISH_STOP || finish == AW_FINISH_INTERRUPTED)
        return AW_CLOSE_FINAL;
    return call->closing == AW_CLOSE_REOPENABLE && finish == AW_FINISH_TRUNCATED &&
                   aw_call_progress(call) != AW_TEXT_EMPTY
               ? AW_CLOSE_FINAL
               : AW_CLOSE_CUT;
}

void aw_call_end_with_run(aw_call *call, aw_finish finish)
{
    if (call->phase != AW_PHASE_CLOSED)
        aw_call_close(call, closing_at(call, finish));
    /* While the two can still be compared. */
    aw_call *twin = call->part.item ? call->newer_twin : NULL;
    if (twin && twin->phase == AW_PHASE_SUSPENDED)
        aw_call_close(twin, closing_at(twin, finish));
    if (call->part.item)
        aw_call_finish(call);
}

void aw_call_abandon(aw_call *call)
{
    if (!call->announced)
        tell_start(call);
    if (call->parser) {
        call->too_large = true;
        call->status = AW_CALL_OPEN;
        call->parser->schema = NULL;
        aw_json_stream_rewind(&call->parser->stream);
        aw_json_stream_skip_value(&call->parser->stream);
    } else if (!call->told_status) {
        aw_call_event(call, AW_EVENT_CALL);
    }
}

aw_item aw_sink_call_resume(aw_sink *sink, aw_str id)
{
    aw_call *call = aw_sink_newest_call(sink, id);

    if (!call || call->phase != AW_PHASE_SUSPENDED || sink->open_count == sink->settings.max_open)
        return 0;
    move_to(call, AW_PHASE_OPEN);
    return call->part.item;
}

size_t aw_sink_waiting_count(const aw_sink *sink)
{
    return sink->waiting.count;
}

aw_item aw_sink_call_waiting(aw_sink *sink, aw_str id)
{
    if (!id.data) {
        for (aw_part *part = sink->parts.first; part; part = part->later)
            if (part->kind == AW_PART_CALL)
                return part->item;
        return 0;
    }
    aw_call *newest = aw_sink_newest_call(sink, id);
    return newest ? newest->newer_twin->part.item : 0;
}

const aw_call *aw_sink_call(aw_sink *sink, aw_item item)
{
    return aw_sink_find(sink, item, AW_PART_CALL);
}

void aw_call_release(aw_call *call)
{
    aw_heap *heap = call->sink->heap;

    if (call->parser)
        aw_call_return_parser(call);
    aw_free(heap, call->value);
    aw_buf_free(heap, &call->own_result);
    aw_call_release_output(call);
}
