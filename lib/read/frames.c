/* Takes one frame the full way: through its dialect, and then to the fast path. */
#include "read/reader.h"

#include "json/tape.h"

bool aw_reader_use_dialect(aw_reader *reader, const aw_dialect *dialect)
{
    reader->decoder = aw_alloc(&reader->heap, dialect->state_size);
    if (!reader->decoder)
        return false;
    *reader->decoder =
        (aw_decoder){&reader->heap, &reader->queue, reader->sink, .choice = reader->options.choice};
    reader->dialect = dialect;
    reader->queue.time_key = aw_str_from(dialect->time_key);
    if (dialect->restates_calls)
        aw_sink_remember_calls(reader->sink);
    size_t longest =
        reader->linter ? reader->options.inspector->use_dialect(reader->linter, dialect) : SIZE_MAX;
    aw_fastpath_serve(&reader->fast, reader->decoder, aw_least(longest, reader->framer.max_record));
    return !reader->heap.failure;
}

static void announce_record(aw_reader *reader, const aw_frame *frame)
{
    aw_queue *queue = &reader->queue;
    aw_event *event = aw_queue_add(queue, AW_EVENT_RECORD);

    reader->record_count++;
    if (event)
        event->record = aw_queue_copy_object(queue, &frame->record, sizeof frame->record);
    if (frame->lacks_blank_line)
        aw_report(queue, frame->at_end ? AW_RULE_UNFINISHED_EVENT : AW_RULE_MISSING_BLANK_LINE,
                  NULL, "no blank line follows this event");
}

static void decode_record(aw_reader *reader, const aw_frame *frame, bool sequenced)
{
    uint64_t fault_count = reader->queue.fault_count;

    if (reader->linter)
        reader->options.inspector->take_record(reader->linter, frame);
    if (AW_UNLIKELY(!reader->record_count)) {
        reader->is_whole_reply =
            reader->dialect->is_whole_reply && reader->dialect->is_whole_reply(frame->root);
        reader->queue.has_own_clock = aw_queue_stated_time(&reader->queue).is_known;
    }
    announce_record(reader, frame);
    reader->decoder->record_number = aw_reader_record_count(reader);
    aw_fastpath_watch(&reader->fast);
    aw_decoded decoded = reader->dialect->decode(reader->decoder, frame->root);
    if (!reader->options.caching || reader->heap.failure)
        return;

    /* A record that draws a diagnostic must do so each time. */
    if (decoded >= AW_DECODED_DELTA && reader->queue.fault_count != fault_count)
        decoded = AW_DECODED_ANY;
    if (reader->linter && decoded != AW_DECODED_ANY &&
        !reader->options.inspector->allows_caching(
            reader->linter, frame,
            decoded >= AW_DECODED_DELTA ? aw_fastpath_payload(&reader->fast) : NULL))
        decoded = AW_DECODED_ANY;
    aw_fastpath_learn(&reader->fast, frame, decoded, sequenced);
}

/* Returns whether the event is to be read. */
static bool take_arrival(aw_reader *reader, aw_arrival arrival, aw_str id)
{
    aw_queue *queue = &reader->queue;

    if (arrival == AW_ARRIVES_REPEATED)
        aw_report(queue, AW_RULE_EVENT_REPEATED, NULL,
                  "the event with the id \"%.*s\" comes again, and is skipped", AW_QUOTED(id));
    else if (arrival == AW_ARRIVES_AFTER_GAP)
        aw_report(queue, AW_RULE_GAP, NULL, "events are missing before the id \"%.*s\"",
                  AW_QUOTED(id));
    else if (arrival == AW_ARRIVES_OUT_OF_ORDER)
        aw_report(queue, AW_RULE_EVENT_ORDER, NULL,
                  "the id \"%.*s\" is out of order, so events may be missing or doubled",
                  AW_QUOTED(id));
    if (arrival == AW_ARRIVES_AFTER_GAP || arrival == AW_ARRIVES_OUT_OF_ORDER)
        aw_sink_lose_record(reader->sink);
    return arrival != AW_ARRIVES_REPEATED && arrival != AW_ARRIVES_RESENT;
}

/* Whether the frame is to be read. One that the input's end cuts will be sent again. */
static bool advance_cursor(aw_reader *reader, const aw_frame *frame, aw_frame_role role)
{
    aw_cursor *cursor = &reader->cursor;
    aw_sse_event event = {frame->record.id, frame->record.text,
                          role == AW_ROLE_SEQUENCED || role == AW_ROLE_RECOVERY,
                          aw_sink_is_in_call(reader->sink)};

    cursor->may_skip |= role == AW_ROLE_RECOVERY;
    if (role == AW_ROLE_LIFECYCLE || role == AW_ROLE_HEARTBEAT) {
        aw_cursor_ignore(cursor, event.id);
        return role == AW_ROLE_LIFECYCLE;
    }
    if (frame->at_end && !frame->root)
        return true;
    if (!event.id.data)
        return !frame->root || aw_cursor_pass(cursor);
    cursor->in_series &= aw_sink_in_run(reader->sink);
    return take_arrival(reader, aw_cursor_advance(&reader->heap, cursor, &event), event.id);
}

/* Among JSON lines it stands alone on its line. */
static bool is_done(const aw_frame *frame)
{
    return frame->kind == AW_FRAME_DONE ||
           (frame->kind == AW_FRAME_NOISE && aw_str_is(frame->record.text, "[DONE]"));
}

static bool is_batch(const aw_dialect *dialect, aw_token *root)
{
    return dialect && dialect->has_batches && aw_tape_is(aw_tape_first_item(root), AW_TOKEN_OBJECT);
}

/* Before the first record. False on failure. */
static bool detect_dialect(aw_reader *reader, const aw_frame *frame)
{
    const aw_dialect *given = reader->dialect;

    if (!frame->root || reader->preamble.refusal.len ||
        (given && !(given->carries_others && frame->is_made)))
        return true;
    const aw_dialect *detected = aw_dialect_detect(frame->root);
    if (!detected || !(aw_tape_is(frame->root, AW_TOKEN_OBJECT) || is_batch(detected, frame->root)))
        return true;
    aw_free(&reader->heap, reader->decoder); /* It has decoded nothing, and so holds nothing. */
    reader->dialect = NULL;
    return aw_reader_use_dialect(reader, detected);
}

static void route(aw_reader *reader, const aw_frame *frame)
{
    bool is_object = aw_tape_is(frame->root, AW_TOKEN_OBJECT);

    if (AW_UNLIKELY(!reader->record_count) && !detect_dialect(reader, frame))
        return;
    const aw_dialect *dialect = reader->preamble.refusal.len ? NULL : reader->dialect;
    aw_frame_role role =
        dialect && dialect->role_of ? dialect->role_of(reader->decoder, frame) : AW_ROLE_CONTENT;
    if (reader->linter &&
        !reader->options.inspector->take_frame(reader->linter, frame, role == AW_ROLE_HEARTBEAT))
        return;
    if (!advance_cursor(reader, frame, role)) {
        if (reader->cursor.rewound) /* Events without ids are now skipped too. */
            aw_fastpath_forget(&reader->fast);
        return;
    }

    if (dialect && (is_object || is_batch(dialect, frame->root))) {
        reader->preamble.in_headers = false;
        decode_record(reader, frame, role == AW_ROLE_SEQUENCED);
        bool in_run = aw_sink_in_run(reader->sink);
        if (!in_run || dialect->has_no_ends)
            aw_reader_notice_foreign(reader, frame->root);
        reader->cursor.in_series &= in_run; /* The next run may count its events anew. */
        return;
    }
    aw_fastpath_forget(&reader->fast);
    if (dialect && dialect->decode_done && is_done(frame)) {
        announce_record(reader, frame);
        dialect->decode_done(reader->decoder);
    } else if (frame->record.text.data &&
               (dialect || !is_done(frame) || !aw_sink_has_had_run(reader->sink))) {
        aw_reader_take_stray(reader, frame);
    }
}

void aw_reader_take_frame(aw_reader *reader, const aw_frame *frame)
{
    reader->queue.frame = frame;
    reader->queue.position = frame->position;
    reader->queue.has_sought_time = false;
    route(reader, frame);
    reader->queue.frame = NULL;
}
