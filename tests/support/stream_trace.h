/* A stream's events as text, a line each, for tests to compare. */
#ifndef TESTS_SUPPORT_STREAM_TRACE_H
#define TESTS_SUPPORT_STREAM_TRACE_H

#include "support/test.h"

#include <agentwire.h>

/* The events that say what became of a stream's calls. */
#define WANT_VERDICTS \
    (AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_CALL_DONE) | AW_WANT(AW_EVENT_RUN_END))

/* A reader that gives `events`; and one that has also been lent the whole of `stream`. */
aw_reader *reader_wanting(aw_event_set events);
aw_reader *reader_of(aw_str stream, aw_event_set events);

/* Appends one event. `detailed` adds its position, and the wording of its messages. */
void trace_event(aw_heap *heap, aw_buf *trace, const aw_event *event, bool detailed);

/* In place of a step: up to the end of each line that ends in a brace, and of blank lines after it.
 */
enum { BY_RECORD = 0 };

/* Reads `stream`, lending `step` bytes at a time, and appends every event. Returns the status that
 * ended it. */
aw_status trace_reader(aw_heap *heap, aw_reader *reader, aw_str stream, size_t step, aw_buf *trace,
                       bool detailed);

/* That in detail, and then all that the reader says of the stream. */
void trace_whole_state(aw_heap *heap, aw_reader *reader, aw_str stream, size_t step, aw_buf *trace);

/* Appends what no legal variant of `stream` may change: its calls with their text and results, the
 * text of its messages, and how its runs end. */
void trace_meaning(aw_heap *heap, aw_str stream, aw_buf *trace);

/* Asserts that every detail of the events is the same at many read sizes from 1 byte up, by record,
 * and with caching on and off, for the default events and for all. `options` may be NULL; its
 * events and caching are overwritten. */
void assert_cuts_do_not_matter(aw_str stream, aw_options *options);

/* That, and that the stream gives the `expected` lines for the kinds in `events`. */
void assert_trace(const char *stream, aw_options *options, aw_event_set events,
                  const char *expected);

#endif
