/* Writes records as they were read. What was wrong between them is kept too, or the copy would
 * read better than its source. */
#include "write/writer.h"

#define UNREADABLE AW_STR("{\"unreadable record\"}")

/* NULL if it is no JSON, or on failure. The caller frees it. */
static aw_value *parse(aw_writer *writer, aw_str text)
{
    aw_value *value = NULL;

    if (aw_value_parse(&writer->heap.allocator, text, &value, NULL) == AW_ERR_NOMEM)
        writer->heap.failure = AW_ERR_NOMEM;
    return value;
}

static bool writes_events(const aw_writer *writer)
{
    return aw_framing_at(writer->encoder->framing)->has_events;
}

static bool is_error_in_itself(aw_writer *writer, aw_str text)
{
    const char *own_type = writer->dialect->error_type;
    aw_value *value = parse(writer, text);
    bool is_error =
        aw_str_is(aw_value_text(aw_value_get(value, "type")), own_type ? own_type : "error") ||
        (!own_type && aw_value_get(value, "error"));

    aw_value_free(value);
    return is_error;
}

static void write_record(aw_writer *writer, aw_record record)
{
    aw_encoder *encoder = writer->encoder;
    aw_value *value = NULL;

    if (encoder->names_events && !record.event.data && writes_events(writer)) {
        value = parse(writer, record.text);
        record.event = aw_value_text(aw_value_get(value, "type"));
    }
    aw_encoder_frame(encoder, &record);
    aw_value_free(value);
}

static void release_held(aw_writer *writer)
{
    aw_buf *held = &writer->copier.held;

    if (held->len)
        write_record(writer, (aw_record){.text = aw_buf_view(held)});
    held->len = 0;
}

static void mark_loss(aw_writer *writer)
{
    release_held(writer);
    aw_encoder_frame(writer->encoder, &(aw_record){.text = UNREADABLE});
}

static void settle_done(aw_writer *writer)
{
    if (writer->copier.done_is_due)
        aw_encoder_done(writer->encoder);
    writer->copier.done_is_due = false;
}

/* Only the events of a record tell that it starts another response, and they follow it. */
static void take_record(aw_writer *writer, const aw_event *event)
{
    const aw_record *record = event->record;
    aw_copier *copier = &writer->copier;

    release_held(writer);
    copier->last_offset = event->position.offset;
    copier->lacks_done = writer->dialect->info.ends_with_done && writes_events(writer) &&
                         !aw_framing_at(record->framing)->has_events;
    copier->drops_error = aw_str_is(record->event, "error") && !writes_events(writer) &&
                          !is_error_in_itself(writer, record->text);
    copier->at_done = aw_str_is(aw_str_trim(record->text), "[DONE]");
    if (copier->at_done) {
        copier->lacks_done = copier->done_is_due = false;
        aw_encoder_done(writer->encoder);
    } else if (copier->lacks_done) {
        aw_buf_set(&writer->heap, &copier->held, record->text);
    } else {
        write_record(writer, *record);
    }
    if (copier->has_early_error) {
        copier->has_early_error = false;
        aw_writer_lose(writer, AW_LOSS_RECORD);
        mark_loss(writer);
    }
}

/* An event named "error" fails a run, even if it holds no record or none that says so. */
static void write_error(aw_writer *writer, aw_str message)
{
    aw_encoder *encoder = writer->encoder;
    const char *own_type = writer->dialect->error_type;

    release_held(writer);
    if (writes_events(writer)) {
        aw_encoder_frame(encoder, &(aw_record){.text = message.len ? message : AW_STR("error"),
                                               .event = AW_STR("error")});
        return;
    }
    aw_json *json = aw_encoder_begin(encoder, own_type ? own_type : "error");
    if (!own_type)
        aw_json_begin_object(json, "error");
    aw_json_string(json, "message", message);
    if (!own_type)
        aw_json_end_object(json);
    aw_encoder_end(encoder);
}

/* Whether the next reader will find the fault in the records themselves. It might not find one
 * that lay between them, such as an SSE id that was skipped, nor a wrong shape that a framing with
 * a schema has put right. */
static bool is_copied(const aw_writer *writer, const aw_diagnostic *diagnostic)
{
    aw_str rule = aw_str_from(diagnostic->rule);

    return (aw_str_starts_with(rule, AW_STR("shape/")) &&
            !aw_framings[writer->encoder->framing]->fit) ||
           aw_str_starts_with(rule, AW_STR("order/")) ||
           aw_str_starts_with(rule, AW_STR("limit/arguments"));
}

static void take_diagnostic(aw_writer *writer, const aw_diagnostic *diagnostic)
{
    writer->copier.ends_inside_record |= !strcmp(diagnostic->rule, aw_rules[AW_RULE_CUT_TAIL].id);
    if (aw_writer_takes_as_broken(writer, diagnostic) && !is_copied(writer, diagnostic))
        mark_loss(writer);
}

static void take_run_end(aw_writer *writer, const aw_event *event)
{
    aw_copier *copier = &writer->copier;
    const aw_run *run = event->run;

    copier->done_is_due = copier->lacks_done && run->finish != AW_FINISH_TRUNCATED;
    bool is_unwritten =
        event->position.offset == copier->last_offset ? copier->drops_error : !run->reason.data;
    if (run->finish == AW_FINISH_FAILED && is_unwritten)
        write_error(writer, run->error);
    /* Other framings go without [DONE], unless nothing else ends the response. */
    if (run->finish == AW_FINISH_STOP && !run->reason.data && copier->at_done &&
        !writes_events(writer))
        aw_encoder_frame(writer->encoder, &(aw_record){.text = AW_STR("[DONE]")});
}

void aw_writer_copy(aw_writer *writer, const aw_event *event)
{
    switch (event->kind) {
    case AW_EVENT_RECORD:
        take_record(writer, event);
        break;
    case AW_EVENT_DIAGNOSTIC:
        take_diagnostic(writer, event->diagnostic);
        break;
    case AW_EVENT_RUN_START:
        settle_done(writer);
        release_held(writer);
        break;
    case AW_EVENT_RUN_END:
        take_run_end(writer, event);
        break;
    case AW_EVENT_TEXT:
    case AW_EVENT_REASONING:
    case AW_EVENT_CALL_DELTA:
        release_held(writer);
        break;
    default:
        break;
    }
}

void aw_writer_end_copy(aw_writer *writer)
{
    aw_buf *output = &writer->encoder->output;

    release_held(writer);
    settle_done(writer);
    if (!writer->copier.ends_inside_record)
        return;
    size_t start = output->len;
    aw_span text = aw_framings[writer->encoder->framing]->wrap(&writer->heap, output,
                                                               &(aw_record){.text = UNREADABLE});
    output->len = writer->heap.failure ? start : text.start + AW_STR("{\"").len;
}
