#include "support/stream_trace.h"

#include <inttypes.h>
#include <stdlib.h>

aw_reader *reader_wanting(aw_event_set events)
{
    aw_options *options = aw_options_new(NULL);

    aw_options_set_events(options, events);
    aw_reader *reader = aw_reader_new(options);
    aw_options_free(options);
    return reader;
}

aw_reader *reader_of(aw_str stream, aw_event_set events)
{
    aw_reader *reader = reader_wanting(events);

    aw_reader_lend(reader, stream.data, stream.len);
    aw_reader_finish(reader);
    return reader;
}

static void add(aw_heap *heap, aw_buf *trace, const char *label, aw_str text)
{
    if (!text.data)
        return;
    aw_buf_append(heap, trace, aw_str_from(label));
    aw_buf_append(heap, trace, text);
}

static void add_verdict(aw_heap *heap, aw_buf *trace, const aw_call *call, bool done, bool detailed)
{
    static const char *const flags[] = {" server",    " repeat", " snapshot", " correction",
                                        " free-text", "",        " failed"};
    const aw_violation *violations;

    add(heap, trace, " ", aw_call_id(call));
    add(heap, trace, " ", aw_call_name(call));
    add(heap, trace, " ", aw_str_from(aw_call_status_name(aw_call_get_status(call))));
    add(heap, trace, " ", aw_call_text(call));
    for (unsigned bit = 0; bit < AW_COUNT(flags); bit++)
        if (aw_call_has(call, (aw_call_flag)(1U << bit)))
            add(heap, trace, "", aw_str_from(flags[bit]));
    for (size_t i = 0; detailed && i < aw_call_violations(call, &violations); i++) {
        aw_buf_printf(heap, trace, " @%" PRIu64, violations[i].offset);
        add(heap, trace, " ", violations[i].message);
    }
    if (done) {
        add(heap, trace, " output=", aw_call_output(call));
        add(heap, trace, " result=", aw_call_result(call));
    }
}

static void add_particulars(aw_heap *heap, aw_buf *trace, const aw_event *event, bool detailed)
{
    if (event->kind == AW_EVENT_DIAGNOSTIC) {
        add(heap, trace, " ", aw_str_from(event->diagnostic->rule));
        add(heap, trace, " ", aw_str_from(detailed ? event->diagnostic->message : NULL));
        add(heap, trace, " in ", aw_str_from(detailed ? event->diagnostic->excerpt : NULL));
    } else if (event->kind == AW_EVENT_RUN_START) {
        add(heap, trace, " ", event->run->id);
    } else if (event->kind == AW_EVENT_RUN_END) {
        add(heap, trace, " ", aw_str_from(aw_finish_name(event->run->finish)));
        add(heap, trace, " ", event->run->error);
    } else if (event->kind == AW_EVENT_MESSAGE_START) {
        add(heap, trace, " ", event->message->role);
    } else if (event->kind == AW_EVENT_CALL_START) {
        add(heap, trace, " ", aw_call_name(event->call));
    } else if (event->kind == AW_EVENT_CALL || event->kind == AW_EVENT_CALL_DONE) {
        add_verdict(heap, trace, event->call, event->kind == AW_EVENT_CALL_DONE, detailed);
    } else if (event->kind == AW_EVENT_CALL_VIOLATION) {
        aw_buf_printf(heap, trace, " %s @%" PRIu64, event->violation->instance_location.data,
                      event->violation->offset);
        add(heap, trace, " ", detailed ? event->violation->message : AW_NO_STR);
    } else if (event->kind == AW_EVENT_USAGE) {
        const aw_usage *usage = event->usage;
        aw_buf_printf(heap, trace, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64,
                      usage->input_tokens, usage->output_tokens, usage->reasoning_tokens,
                      usage->cache_read_tokens, usage->cache_write_tokens);
    } else if (event->kind == AW_EVENT_RECORD) {
        add(heap, trace, " ", event->record->text);
    }
}

void trace_event(aw_heap *heap, aw_buf *trace, const aw_event *event, bool detailed)
{
    const aw_position *at = &event->position;

    if (detailed)
        aw_buf_printf(heap, trace, "%" PRIu64 ":%" PRIu64 "(%" PRIu64 ") +%" PRIu64 " ", at->line,
                      at->column, at->offset, event->keep);
    add(heap, trace, "",
        aw_str_from(event->kind == AW_EVENT_DIAGNOSTIC
                        ? aw_severity_name(event->diagnostic->severity)
                        : aw_event_kind_name(event->kind)));
    if (event->call)
        aw_buf_printf(heap, trace, " #%" PRIu64, aw_call_index(event->call));
    add_particulars(heap, trace, event, detailed);
    if (event->rewrites)
        aw_buf_printf(heap, trace, " keep=%" PRIu64, event->keep);
    add(heap, trace, " ", event->name);
    add(heap, trace, " ", event->text);
    aw_buf_push(heap, trace, '\n');
}

static aw_status take_events(aw_heap *heap, aw_reader *reader, aw_buf *trace, bool detailed)
{
    const aw_event *event;
    aw_status status;

    while ((status = aw_reader_next(reader, &event)) == AW_OK)
        trace_event(heap, trace, event, detailed);
    return status;
}

static size_t record_len(aw_str stream)
{
    size_t len = 1;

    while (len < stream.len && !(stream.data[len - 1] == '}' && aw_is_space(stream.data[len]) &&
                                 stream.data[len] != ' '))
        len++;
    while (len < stream.len && (stream.data[len] == '\n' || stream.data[len] == '\r'))
        len++;
    return len;
}

aw_status trace_reader(aw_heap *heap, aw_reader *reader, aw_str stream, size_t step, aw_buf *trace,
                       bool detailed)
{
    aw_status status = AW_MORE;

    while (stream.len && status == AW_MORE) {
        size_t len = step == BY_RECORD ? record_len(stream) : aw_least(step, stream.len);
        /* A block of its own, so that a sanitizer sees any use past its end or its loan. */
        char *piece = malloc(len);
        if (!piece)
            abort();
        aw_reader_lend(reader, memcpy(piece, stream.data, len), len);
        status = take_events(heap, reader, trace, detailed);
        free(piece);
        stream = aw_str_skip(stream, len);
    }
    aw_reader_finish(reader);
    return take_events(heap, reader, trace, detailed);
}

void trace_whole_state(aw_heap *heap, aw_reader *reader, aw_str stream, size_t step, aw_buf *trace)
{
    aw_status status = trace_reader(heap, reader, stream, step, trace, true);
    const aw_call *answer;
    uint64_t delay = 0;

    aw_reader_retry_delay(reader, &delay);
    aw_buf_printf(heap, trace,
                  "status %d outcome %d broken %d answer %d records %" PRIu64
                  " resume %d after %" PRIu64 " ",
                  status, aw_reader_outcome(reader), aw_reader_is_broken(reader),
                  aw_reader_answer(reader, &answer), aw_reader_record_count(reader),
                  aw_reader_can_resume(reader), delay);
    aw_buf_append(heap, trace, aw_reader_last_event_id(reader));
}

void trace_meaning(aw_heap *heap, aw_str stream, aw_buf *trace)
{
    aw_reader *reader = reader_of(stream, AW_WANT_DEFAULT);
    const aw_event *event;

    while (aw_reader_next(reader, &event) == AW_OK) {
        aw_event_kind kind = event->kind;
        if (kind == AW_EVENT_TEXT || kind == AW_EVENT_REASONING)
            aw_buf_append(heap, trace, event->text);
        else if (kind == AW_EVENT_RUN_END) /* Its error may quote the record as written. */
            aw_buf_printf(heap, trace, "run_end %s\n", aw_finish_name(event->run->finish));
        else if (kind == AW_EVENT_CALL || kind == AW_EVENT_CALL_DONE ||
                 kind == AW_EVENT_MESSAGE_START || kind == AW_EVENT_USAGE)
            trace_event(heap, trace, event, false);
    }
    aw_buf_printf(heap, trace, "outcome %d\n", aw_reader_outcome(reader));
    aw_reader_free(reader);
}

static void trace_with(const aw_options *options, aw_str stream, size_t step, aw_buf *trace,
                       bool detailed)
{
    aw_reader *reader = aw_reader_new(options);

    trace->len = 0;
    trace_reader(test_heap(), reader, stream, step, trace, detailed);
    aw_reader_free(reader);
    /* The comparison takes a C string. */
    for (size_t i = 0; i < trace->len; i++)
        if (!trace->data[i])
            trace->data[i] = '~';
}

static void compare_cuts(aw_str stream, aw_options *options, aw_event_set events,
                         size_t every_size_to)
{
    aw_buf expected = {0};
    aw_buf trace = {0};

    aw_options_set_events(options, events);
    aw_options_set_caching(options, false);
    trace_with(options, stream, SIZE_MAX, &expected, true);
    trace_with(options, stream, 1, &trace, true);
    assert_text(aw_buf_view(&trace), aw_buf_cstring(&expected));
    aw_options_set_caching(options, true);
    for (size_t step = BY_RECORD; step < 2 * stream.len;
         step += step < every_size_to ? 1 : step / 2 + 1) {
        trace_with(options, stream, step, &trace, true);
        assert_text(aw_buf_view(&trace), aw_buf_cstring(&expected));
    }
    aw_buf_free(test_heap(), &expected);
    aw_buf_free(test_heap(), &trace);
}

void assert_cuts_do_not_matter(aw_str stream, aw_options *options)
{
    aw_options *used = options ? options : aw_options_new(NULL);

    compare_cuts(stream, used, AW_WANT_DEFAULT,
                 stream.len < 2000    ? stream.len
                 : stream.len < 20000 ? 64
                                      : 4);
    compare_cuts(stream, used,
                 (AW_WANT_ALL & ~AW_WANT(AW_EVENT_RECORD)) | AW_WANT_NON_DELTA_RECORDS, 1);
    compare_cuts(stream, used, AW_WANT_DEFAULT & ~AW_WANT(AW_EVENT_CALL_VIOLATION), 1);
    compare_cuts(stream, used, AW_WANT_DEFAULT | AW_WANT(AW_EVENT_CALL_DELTA), 1);
    compare_cuts(stream, used, AW_WANT_ALL, 1);
    if (!options)
        aw_options_free(used);
}

void assert_trace(const char *stream, aw_options *options, aw_event_set events,
                  const char *expected)
{
    aw_options *used = options ? options : aw_options_new(NULL);
    aw_buf trace = {0};

    aw_options_set_events(used, events);
    trace_with(used, aw_str_from(stream), SIZE_MAX, &trace, false);
    assert_text(aw_buf_view(&trace), expected);
    aw_buf_free(test_heap(), &trace);
    assert_cuts_do_not_matter(aw_str_from(stream), used);
    if (!options)
        aw_options_free(used);
}
