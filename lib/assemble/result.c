/* A tool's result. */
#include "assemble/call.h"

#include "json/tape.h"

void aw_sink_call_duration(aw_sink *sink, aw_item item, int64_t milliseconds)
{
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);

    if (call && milliseconds >= 0 && milliseconds <= INT64_MAX / 1000)
        call->duration = (aw_time){(uint64_t)milliseconds * 1000, true};
}

static void measure(aw_call *call)
{
    if (call->duration.is_known || !call->opened_at.is_known)
        return;
    aw_time now = aw_queue_time(call->sink->queue);
    if (now.is_known && now.us >= call->opened_at.us)
        call->duration = (aw_time){now.us - call->opened_at.us, true};
}

/* `text` lasts as long as `call`, or if that is NULL, as the event. */
static void take_result(aw_sink *sink, aw_call *call, aw_str id, aw_str text, bool is_error)
{
    if (!call) {
        aw_report(sink->queue, AW_RULE_UNKNOWN_CALL, NULL, "no call \"%.*s\" waits for this result",
                  AW_QUOTED(id));
    } else {
        call->result = text;
        measure(call);
        call->flags &= ~(unsigned)AW_CALL_FAILED;
        /* A second result shows that the tool did run twice, unless it may be a replay. */
        if (!sink->remembers_calls || (call->id.data && aw_call_remember_result(call)))
            call->flags &= ~(unsigned)AW_CALL_REPEAT;
        call->flags |= AW_CALL_ANSWERED | (is_error ? AW_CALL_FAILED : 0);
        if (call->phase == AW_PHASE_OPEN)
            aw_report(sink->queue, AW_RULE_EARLY_RESULT, NULL,
                      "the call \"%.*s\" has a result before it is closed", AW_QUOTED(id));
    }

    aw_event *event = aw_queue_add_timed(sink->queue, AW_EVENT_RESULT);
    if (event) {
        event->call = call;
        event->name = call ? call->id : aw_queue_copy(sink->queue, id);
        event->text = text;
        event->is_error = is_error;
    }
    if (call && call->phase == AW_PHASE_CLOSED)
        aw_call_finish(call);
}

void aw_sink_check_output(aw_sink *sink, aw_item item, aw_token *value, aw_rule rule)
{
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);
    const aw_schema *schema =
        call && aw_queue_minds(sink->queue, rule) ? aw_call_output_schema(call) : NULL;

    if (schema && !value)
        aw_report(sink->queue, rule, NULL,
                  "%.*s (%.*s): the tool has an output schema, but this result has no structured "
                  "value",
                  AW_QUOTED(call->name), AW_QUOTED(call->id));
    aw_call *judged =
        schema && value ? aw_call_of_text(sink, aw_tape_json(value), schema, AW_CLOSE_FINAL) : NULL;
    if (!judged)
        return;
    for (size_t i = 0; i < judged->violation_count; i++) {
        const aw_violation *violation = &judged->violations[i];
        aw_report(sink->queue, rule, value, "%.*s (%.*s): output%s%.*s: %s", AW_QUOTED(call->name),
                  AW_QUOTED(call->id), violation->instance_location.len ? " " : "",
                  AW_QUOTED(violation->instance_location), violation->message.data);
    }
    aw_parts_let_go(&sink->parts, &judged->part);
}

/* Where calls can come again, their results tell a replay from a second run. */
static bool omits_text(const aw_sink *sink)
{
    return sink->settings.omits_result_text && !sink->remembers_calls;
}

void aw_sink_result(aw_sink *sink, aw_item item, aw_str id, aw_str text, bool is_error)
{
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);

    text = text.data && !omits_text(sink) ? text : AW_STR("");
    if (call && call->phase == AW_PHASE_SUSPENDED)
        aw_call_close(call, AW_CLOSE_FINAL);
    text = call
               ? aw_arena_copy(sink->heap, &call->part.arena, aw_output_repair(call, text))
               : aw_arena_copy(sink->heap, &sink->queue->arena, aw_queue_repair(sink->queue, text));
    if (text.data)
        take_result(sink, call, id, text, is_error);
}

void aw_sink_result_string(aw_sink *sink, aw_item item, aw_str id, aw_token *string, bool is_error)
{
    if (omits_text(sink)) {
        aw_sink_result(sink, item, id, AW_NO_STR, is_error);
        return;
    }
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);
    aw_output_mark start = call && call->phase == AW_PHASE_CLOSED
                               ? aw_output_resume_point(call, string)
                               : (aw_output_mark){0};

    if (!start.raw) {
        aw_sink_result(sink, item, id, aw_tape_text(sink->heap, &sink->queue->arena, string),
                       is_error);
        return;
    }
    aw_buf *held = &call->output.text;
    size_t held_len = held->len;
    sink->scratch.len = 0;
    aw_string_append(sink->heap, &sink->scratch, aw_str_skip(aw_token_raw(string), start.raw));
    aw_str rest = aw_output_repair(call, aw_buf_view(&sink->scratch));

    /* As a rule the result is the output and a last line, so the two can share their bytes. */
    aw_buf *result = aw_str_starts_with(rest, aw_str_skip(aw_buf_view(held), start.decoded))
                         ? held
                         : &call->own_result;
    if (result != held)
        aw_buf_append(sink->heap, result, (aw_str){held->data, start.decoded});
    if (sink->heap->failure)
        return;
    result->len = start.decoded;
    aw_buf_append(sink->heap, result, rest);
    aw_str text = aw_buf_view(result);
    held->len = held_len;
    if (!sink->heap->failure)
        take_result(sink, call, id, text, is_error);
}
