/* The pull loop. */
#include "read/reader.h"

enum { SNIFFED_BYTES = 4 };

/* Makes what belongs to one stream. On failure, the heap has failed. */
static void begin_stream(aw_reader *reader)
{
    const aw_options *options = &reader->options;

    reader->heap.limit = AW_NO_HEAP_LIMIT;
    reader->queue.wanted = options->events;
    reader->queue.position = (aw_position){0, 1, 1};
    if (options->inspector)
        reader->linter = options->inspector->start(&reader->queue);
    if (options->dialect && !reader->heap.failure)
        aw_reader_use_dialect(reader, options->dialect);
    reader->heap.limit = aw_least(options->limits[AW_LIMIT_MEMORY], AW_NO_HEAP_LIMIT);
}

static void drop_stream(aw_reader *reader)
{
    aw_heap *heap = &reader->heap;

    if (reader->dialect && reader->dialect->release)
        reader->dialect->release(reader->decoder);
    if (reader->decoder)
        aw_buf_free(heap, &reader->decoder->last_cached_record);
    aw_free(heap, reader->decoder);
    if (reader->linter)
        reader->options.inspector->release(reader->linter);
    aw_cursor_free(heap, &reader->cursor);
    aw_buf_free(heap, &reader->preamble.refusal);
    aw_buf_free(heap, &reader->preamble.first_line);
    aw_buf_free(heap, &reader->feedback);
}

aw_reader *aw_reader_new(const aw_options *options)
{
    aw_reader *reader = aw_heap_new_owner(options ? &options->allocator : NULL, sizeof *reader);

    if (!reader)
        return NULL;
    options = options ? options : &aw_default_options;
    const size_t *limits = options->limits;
    reader->options = *options;
    reader->queue.heap = &reader->heap;
    aw_framer_init(&reader->framer, &reader->heap, limits[AW_LIMIT_RECORD], limits[AW_LIMIT_DEPTH]);
    reader->sink =
        aw_sink_new(&reader->heap, &reader->queue,
                    &(aw_sink_settings){options->tools, !options->ignores_formats, options->caching,
                                        limits[AW_LIMIT_ARGUMENTS], limits[AW_LIMIT_DEPTH],
                                        limits[AW_LIMIT_OPEN], options->omits_result_text});
    aw_fastpath_init(&reader->fast,
                     &(aw_fastpath_parts){&reader->heap, &reader->queue, &reader->framer,
                                          &reader->cursor, reader->sink});
    begin_stream(reader);
    if (!reader->heap.failure)
        return reader;
    aw_reader_free(reader);
    return NULL;
}

void aw_reader_reset(aw_reader *reader)
{
    /* What a failure has interrupted is only good for freeing. */
    bool has_failed = reader->heap.failure || reader->final_status == AW_ERR_LIMIT;

    drop_stream(reader);
    memset(&reader->cursor, 0, sizeof *reader - offsetof(aw_reader, cursor));
    aw_sink_reset(reader->sink);
    aw_fastpath_reset(&reader->fast);
    aw_framer_reset(&reader->framer);
    aw_queue_restart(&reader->queue);
    aw_reader_keep_spares(reader, !has_failed);
    reader->heap.failure = AW_OK;
    begin_stream(reader);
}

void aw_reader_free(aw_reader *reader)
{
    if (!reader)
        return;
    drop_stream(reader);
    aw_sink_free(reader->sink);
    aw_fastpath_free(&reader->fast);
    aw_framer_free(&reader->framer);
    aw_queue_free(&reader->queue);
    aw_heap_free_owner(&reader->heap);
}

static aw_status take_bytes(aw_reader *reader, aw_str bytes, void (*take)(aw_input *, aw_str))
{
    if (reader->framer.input.finished)
        return AW_ERR_USAGE;
    if (reader->stage == AW_ENDED)
        return reader->final_status == AW_END ? AW_OK : reader->final_status;
    take(&reader->framer.input, bytes);
    return reader->heap.failure;
}

aw_status aw_reader_feed(aw_reader *reader, const void *bytes, size_t len)
{
    return take_bytes(reader, (aw_str){bytes, len}, aw_input_copy);
}

aw_status aw_reader_lend(aw_reader *reader, const void *bytes, size_t len)
{
    return take_bytes(reader, (aw_str){bytes, len}, aw_input_lend);
}

void aw_reader_set_time(aw_reader *reader, uint64_t us)
{
    reader->queue.arrival = (aw_time){us, true};
}

void aw_reader_set_request(aw_reader *reader, aw_str body)
{
    aw_sink_set_request(reader->sink, body);
}

void aw_reader_finish(aw_reader *reader)
{
    reader->framer.input.finished = true;
}

static void end_with(aw_reader *reader, aw_status status)
{
    if (reader->linter && !reader->heap.failure)
        reader->options.inspector->finish(reader->linter);
    reader->stage = AW_ENDED;
    reader->final_status = status;
}

static void report_short_input(aw_reader *reader)
{
    if (aw_sink_in_run(reader->sink) || reader->cut)
        aw_sink_truncate(reader->sink, AW_RULE_CUT_TAIL, "the input ends inside a record");
    else if (reader->framer.json.array == AW_IN_ARRAY && aw_sink_has_had_run(reader->sink))
        aw_sink_truncate(reader->sink, AW_RULE_CUT_TAIL,
                         "the input ends inside its array of records");
    if (!aw_sink_has_had_run(reader->sink) && !reader->cut)
        aw_reader_report_nothing(reader);
}

static void end_input(aw_reader *reader)
{
    reader->queue.position = aw_framer_position(&reader->framer);
    if (reader->dialect && reader->dialect->finish)
        reader->dialect->finish(reader->decoder);
    if (!aw_sink_end_log(reader->sink, reader->cut))
        report_short_input(reader);
    end_with(reader, AW_END);
}

/* Delivers what was read before a limit stopped the reading. */
static void end_at_limit(aw_reader *reader, bool lacks_memory)
{
    aw_sink_stop(reader->sink, lacks_memory);
    end_with(reader, AW_ERR_LIMIT);
}

static void fail_for_memory(aw_reader *reader)
{
    aw_heap *heap = &reader->heap;
    aw_queue *queue = &reader->queue;
    size_t limit = heap->limit;

    if (heap->failure == AW_ERR_LIMIT && limit < AW_NO_HEAP_LIMIT) {
        queue->frame = NULL;
        heap->failure = AW_OK;
        heap->limit = AW_NO_HEAP_LIMIT;
        aw_report(queue, AW_RULE_LIMIT_MEMORY, NULL, "reading needs more than %zu bytes", limit);
        end_at_limit(reader, true);
    }
    if (heap->failure) {
        queue->count = queue->taken;
        aw_sink_stop(reader->sink, true);
        end_with(reader, AW_ERR_NOMEM);
    }
}

static bool sniff(aw_reader *reader)
{
    aw_input *input = &reader->framer.input;

    if ((input->window.len < SNIFFED_BYTES && !aw_input_at_end(input)) ||
        !aw_framer_sniff(&reader->framer))
        return aw_input_extend(input);
    reader->stage = AW_READING;
    if (reader->framer.state != AW_IN_BINARY && aw_reader_refuse_encoding(reader, input->window))
        end_with(reader, AW_END);
    return true;
}

/* Takes one step, which may give events. False if there is no input for it. */
static bool advance(aw_reader *reader)
{
    aw_framer *framer = &reader->framer;
    aw_frame frame;

    if (AW_UNLIKELY(reader->stage == AW_SNIFFING))
        return sniff(reader);
    if (aw_fastpath_is_ready(&reader->fast)) {
        bool has_input = aw_fastpath_take(&reader->fast);
        if (reader->queue.count || reader->heap.failure)
            return true;
        if (!has_input)
            return false;
    }
    aw_framed framed = aw_framer_next(framer, &frame);
    if (reader->heap.failure)
        return true;
    if (framed == AW_FRAMED) {
        aw_reader_take_frame(reader, &frame);
        if (AW_UNLIKELY(aw_sink_has_too_many_open(reader->sink)))
            end_at_limit(reader, false);
    } else if (framed == AW_FRAMER_STARVED &&
               !aw_framer_extend(framer, aw_fastpath_is_ready(&reader->fast))) {
        if (!framer->input.finished)
            return false;
        if (!reader->heap.failure)
            end_input(reader);
    }
    return true;
}

static AW_NOINLINE aw_status fill_queue(aw_reader *reader)
{
    aw_queue *queue = &reader->queue;

    aw_fastpath_set_waiting(&reader->fast, false);
    while (queue->taken == queue->count) {
        bool starved = false;
        if (queue->count || queue->arena.used)
            aw_queue_reset(queue);
        aw_sink_recycle(reader->sink);
        if (reader->stage != AW_ENDED && !reader->heap.failure)
            starved = !advance(reader);
        else if (!reader->heap.failure || reader->final_status == AW_ERR_NOMEM)
            return reader->final_status == AW_END && !reader->framer.input.finished
                       ? AW_MORE
                       : reader->final_status;
        if (AW_UNLIKELY(reader->heap.failure)) {
            fail_for_memory(reader);
        } else if (starved) {
            aw_reader_shrink(reader);
            aw_fastpath_set_waiting(&reader->fast, reader->stage == AW_READING);
            return AW_MORE;
        }
    }
    return AW_OK;
}

aw_status aw_reader_next(aw_reader *reader, const aw_event **event)
{
    aw_queue *queue = &reader->queue;

    if (queue->taken == queue->count) {
        aw_status status = !aw_fastpath_keep_up(&reader->fast, &reader->framer.input, queue)
                               ? fill_queue(reader)
                           : queue->count ? AW_OK
                                          : AW_MORE;
        if (status != AW_OK)
            return status;
    }
    *event = &queue->events[queue->taken++];
    return AW_OK;
}

void aw_reader_skip_events(aw_reader *reader, aw_event_set events)
{
    reader->queue.wanted &= ~events;
}

void aw_reader_discard_arguments(aw_reader *reader, const aw_call *call)
{
    aw_sink_discard_arguments(reader->sink, call);
}

aw_outcome aw_reader_outcome(const aw_reader *reader)
{
    return aw_sink_outcome(reader->sink);
}

bool aw_reader_is_broken(const aw_reader *reader)
{
    return reader->queue.broken;
}

const char *aw_reader_dialect(const aw_reader *reader)
{
    return reader->dialect ? reader->dialect->info.name : NULL;
}

bool aw_reader_is_whole_reply(const aw_reader *reader)
{
    return reader->is_whole_reply;
}

uint64_t aw_reader_record_count(const aw_reader *reader)
{
    return reader->record_count + aw_fastpath_record_count(&reader->fast);
}

uint64_t aw_reader_cached_count(const aw_reader *reader)
{
    return aw_fastpath_record_count(&reader->fast);
}

aw_str aw_reader_last_event_id(const aw_reader *reader)
{
    return reader->cursor.latest.text.len ? reader->cursor.latest.text : AW_NO_STR;
}

bool aw_reader_can_resume(const aw_reader *reader)
{
    return !reader->cursor.overtaken;
}

bool aw_reader_retry_delay(const aw_reader *reader, uint64_t *milliseconds)
{
    if (reader->framer.has_retry)
        *milliseconds = reader->framer.retry;
    return reader->framer.has_retry;
}

void aw_reader_reconnect(aw_reader *reader)
{
    aw_fastpath_forget(&reader->fast);
    aw_framer_restart(&reader->framer);
    aw_cursor_resume(&reader->cursor);
    if (reader->stage == AW_READING && reader->framer.state != AW_IN_BINARY)
        reader->stage = AW_SNIFFING;
}
