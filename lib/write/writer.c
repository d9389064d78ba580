/* A writer's life and settings, its choice between copying and translating, and its output. */
#include "write/writer.h"

#include "read/reader.h"
#include "json/writer.h"

static const aw_encoding *encoding_of(const aw_dialect *dialect)
{
#define ENCODING(name)                             \
    extern const aw_dialect aw_##name##_dialect;   \
    extern const aw_encoding aw_##name##_encoding; \
    if (dialect == &aw_##name##_dialect)           \
        return &aw_##name##_encoding;
#include "dialect/table.def"
    return NULL;
}

static void use_dialect(aw_writer *writer, const aw_dialect *dialect, aw_framing framing)
{
    writer->dialect = dialect;
    writer->encoder->names_events = dialect->info.names_events;
    if (!writer->has_given_framing)
        writer->encoder->framing =
            aw_framing_at(framing)->can_write ? framing : AW_FRAMING_JSON_LINES;
}

/* With no `dialect`, that is left for the first record to tell. */
static aw_status make(const aw_allocator *allocator, const aw_dialect *dialect,
                      const aw_encoding *encoding, aw_writer **made)
{
    aw_writer *writer = aw_heap_new_owner(allocator, sizeof *writer);

    if (!writer)
        return AW_ERR_NOMEM;
    aw_heap *heap = &writer->heap;
    heap->limit = (size_t)1 << 30;
    aw_json *json = aw_json_new_on(heap);
    writer->encoder = aw_alloc(heap, encoding ? encoding->state_size : sizeof(aw_encoder));
    if (!json || !writer->encoder) {
        aw_json_free(json);
        aw_free(heap, writer->encoder);
        aw_heap_free_owner(heap);
        return AW_ERR_NOMEM;
    }
    *writer->encoder = (aw_encoder){.heap = heap, .json = json};
    writer->encoding = encoding;
    writer->traits = encoding ? encoding->traits : 0;
    if (dialect)
        use_dialect(writer, dialect, dialect->info.usual_framing);
    *made = writer;
    return AW_OK;
}

aw_status aw_writer_new(const aw_allocator *allocator, const char *dialect, aw_writer **writer)
{
    const aw_dialect *found = dialect ? aw_dialect_named(dialect) : NULL;

    *writer = NULL;
    return encoding_of(found) ? make(allocator, found, encoding_of(found), writer) : AW_ERR_USAGE;
}

aw_status aw_writer_new_copying(const aw_allocator *allocator, const char *dialect,
                                aw_writer **writer)
{
    const aw_dialect *found = dialect ? aw_dialect_named(dialect) : NULL;

    *writer = NULL;
    return found ? make(allocator, found, NULL, writer) : AW_ERR_USAGE;
}

aw_status aw_writer_new_converting(const aw_allocator *allocator, const char *dialect,
                                   aw_reader *reader, aw_writer **writer)
{
    const aw_dialect *found = dialect ? aw_dialect_named(dialect) : NULL;

    *writer = NULL;
    aw_status status =
        found || !dialect ? make(allocator, found, encoding_of(found), writer) : AW_ERR_USAGE;
    if (status != AW_OK)
        return status;
    aw_writer_set_reader(*writer, reader);
    (*writer)->is_undecided = true;
    (*writer)->added_events = (AW_WANT_WRITTEN | AW_WANT_COPIED) & ~reader->queue.wanted;
    reader->queue.wanted |= (*writer)->added_events;
    return AW_OK;
}

static void release_encoding(aw_writer *writer)
{
    if (writer->encoding && writer->encoding->release)
        writer->encoding->release(writer->encoder);
    writer->encoding = NULL;
}

void aw_writer_free(aw_writer *writer)
{
    if (!writer)
        return;
    aw_heap *heap = &writer->heap;
    aw_encoder *encoder = writer->encoder;
    aw_buf *buffers[] = {&encoder->output,         &encoder->thread_id,
                         &encoder->response_id,    &encoder->model,
                         &writer->given_thread_id, &writer->given_run_id,
                         &writer->copier.held,     &writer->run_id,
                         &writer->failure_reason,  &writer->first_failure_reason};

    aw_line_free(writer);
    release_encoding(writer);
    for (size_t i = 0; i < AW_COUNT(buffers); i++)
        aw_buf_free(heap, buffers[i]);
    aw_map_free(heap, &writer->steps);
    aw_recent_free(heap, &writer->ids);
    aw_fitter_free(heap, &encoder->fitter);
    aw_json_free(encoder->json);
    aw_free(heap, encoder);
    aw_heap_free_owner(heap);
}

bool aw_writer_allows(aw_writer *writer, bool allowed)
{
    if ((!allowed || writer->finished) && !writer->heap.failure)
        writer->heap.failure = AW_ERR_USAGE;
    return !writer->heap.failure;
}

bool aw_writer_takes_as_broken(aw_writer *writer, const aw_diagnostic *diagnostic)
{
    aw_rule rule = 0;

    if (diagnostic->severity != AW_ERROR)
        return false;
    while (rule < AW_RULE_COUNT && strcmp(diagnostic->rule, aw_rules[rule].id) != 0)
        rule++;
    if (rule == AW_RULE_SYNTAX || rule == AW_RULE_DAMAGED_FRAME || rule == AW_RULE_LIMIT_RECORD ||
        rule == AW_RULE_LIMIT_DEPTH)
        aw_writer_lose(writer, AW_LOSS_RECORD);
    return rule == AW_RULE_COUNT || aw_rule_breaks_stream(rule);
}

/* `dialect` is NULL while it is not known. */
static bool can_hold(const aw_framing_info *framing, const aw_dialect *dialect)
{
    return !dialect || !framing->dialect || !strcmp(framing->dialect, dialect->info.name);
}

void aw_writer_set_framing(aw_writer *writer, aw_framing framing)
{
    const aw_framing_info *info = aw_framing_at(framing);

    if (!aw_writer_allows(writer, !writer->response_count && info && info->can_write &&
                                      can_hold(info, writer->dialect)))
        return;
    writer->encoder->framing = framing;
    writer->has_given_framing = true;
}

void aw_writer_set_ids(aw_writer *writer, aw_str thread_id, aw_str run_id)
{
    aw_buf_set(&writer->heap, &writer->given_thread_id, thread_id);
    aw_buf_set(&writer->heap, &writer->given_run_id, run_id);
}

void aw_writer_set_eager(aw_writer *writer, bool eager)
{
    writer->eager = eager;
}

void aw_writer_set_memory_limit(aw_writer *writer, size_t limit)
{
    aw_heap *heap = &writer->heap;

    heap->limit = limit < heap->used ? heap->used : aw_least(limit, AW_NO_HEAP_LIMIT);
}

void aw_writer_set_reader(aw_writer *writer, aw_reader *reader)
{
    if (!aw_writer_allows(writer, !writer->response_count))
        return;
    writer->reader = reader;
    writer->heap.limit = AW_NO_HEAP_LIMIT;
    aw_heap_set_payer(&writer->heap, &reader->heap);
}

/* A stream is copied to its own dialect. A reply that was not streamed must become a stream. */
static void decide(aw_writer *writer, const aw_record *first)
{
    aw_reader *reader = writer->reader;
    bool copies = !writer->dialect ||
                  (writer->dialect == reader->dialect && !aw_reader_is_whole_reply(reader));

    if (!aw_writer_allows(writer, reader->dialect && (copies || writer->encoding)))
        return;
    writer->is_undecided = false;
    aw_reader_skip_events(reader,
                          writer->added_events & ~(copies ? AW_WANT_COPIED : AW_WANT_WRITTEN));
    if (!copies)
        return;
    if (!writer->dialect)
        use_dialect(writer, reader->dialect, first->framing);
    if (writer->has_given_framing &&
        !aw_writer_allows(writer,
                          can_hold(aw_framing_at(writer->encoder->framing), writer->dialect)))
        return;
    /* Deltas only release a record that is held back in case a [DONE] is due before it. */
    if (!reader->dialect->info.ends_with_done || aw_framing_at(first->framing)->has_events)
        aw_reader_skip_events(reader, writer->added_events &
                                          (AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) |
                                           AW_WANT(AW_EVENT_CALL_DELTA)));
    /* The copy tells for itself what went wrong so far. */
    release_encoding(writer);
    memset(writer->encoder->losses, 0, sizeof writer->encoder->losses);
    writer->first_failure_reason.len = 0;
}

/* Until the first record, it translates if it can: a server's refusal may be all that comes.
 * Returns whether the event is to be written. */
static bool take_undecided(aw_writer *writer, const aw_event *event)
{
    if (event->kind == AW_EVENT_RECORD) {
        decide(writer, event->record);
        return !writer->heap.failure;
    }
    writer->copier.has_early_error |=
        event->kind == AW_EVENT_DIAGNOSTIC && event->diagnostic->severity == AW_ERROR;
    return writer->encoding;
}

void aw_writer_write(aw_writer *writer, const aw_event *event)
{
    if (!aw_writer_allows(writer, true) || (writer->is_undecided && !take_undecided(writer, event)))
        return;
    if (writer->encoding)
        aw_writer_translate(writer, event);
    else
        aw_writer_copy(writer, event);
}

void aw_writer_finish(aw_writer *writer, aw_outcome outcome)
{
    if (writer->finished || writer->heap.failure)
        return;
    if (writer->encoding)
        aw_writer_end_stream(writer, outcome);
    else
        aw_writer_end_copy(writer);
    writer->finished = true;
}

aw_status aw_writer_take(aw_writer *writer, aw_str *bytes)
{
    *bytes = aw_buf_view(&writer->encoder->output);
    writer->encoder->output.len = 0;
    return writer->heap.failure;
}

aw_str aw_writer_failure_reason(const aw_writer *writer)
{
    return writer->first_failure_reason.len ? aw_buf_view(&writer->first_failure_reason)
                                            : AW_NO_STR;
}

uint64_t aw_writer_loss_count(const aw_writer *writer, aw_loss loss)
{
    return (size_t)loss < AW_LOSS_KINDS ? writer->encoder->losses[loss] : 0;
}

const char *aw_loss_name(aw_loss loss)
{
    static const char *const names[AW_LOSS_KINDS] = {
        [AW_LOSS_PROMPT] = "messages that are not the assistant's",
        [AW_LOSS_AGENT_TEXT] = "messages of sub-agents",
        [AW_LOSS_AGENT] = "sub-agent tags on calls",
        [AW_LOSS_REFUSAL] = "refusal marks",
        [AW_LOSS_SIGNATURE] = "signatures",
        [AW_LOSS_REWRITE] = "withdrawals of written text",
        [AW_LOSS_CALL] = "calls with no name or no whole object",
        [AW_LOSS_SERVER_CALL] = "server-side calls",
        [AW_LOSS_REPEAT] = "repeated calls",
        [AW_LOSS_CALL_ID] = "reused call ids",
        [AW_LOSS_CALL_TAIL] = "last bytes of incomplete calls",
        [AW_LOSS_CALL_END] = "ends of whole calls in a truncated response",
        [AW_LOSS_CORRECTION] = "corrections of written calls",
        [AW_LOSS_OUTPUT] = "updates of tool output",
        [AW_LOSS_RESULT] = "tool results",
        [AW_LOSS_STEP] = "steps",
        [AW_LOSS_USAGE] = "token counts",
        [AW_LOSS_FINISH] = "finish reasons",
        [AW_LOSS_OTHER] = "other events",
        [AW_LOSS_RECORD] = "unreadable records",
        [AW_LOSS_TOOL] = "calls of tools that the dialect cannot name",
        [AW_LOSS_ILLEGAL_ID] = "illegal call ids",
        [AW_LOSS_FIELD] = "fields that the framing cannot hold",
    };

    return (size_t)loss < AW_LOSS_KINDS ? names[loss] : NULL;
}
