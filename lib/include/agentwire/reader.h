/* Reads one stream: feed it bytes, take events until AW_MORE, and finish.
 *
 * The events are the same however the bytes are cut. One thread at a time may use a reader. */
#ifndef AGENTWIRE_READER_H
#define AGENTWIRE_READER_H

#include <agentwire/options.h>

AW_BEGIN_DECLS

typedef struct aw_reader aw_reader;

/* `options` may be NULL. */
AW_API aw_reader *aw_reader_new(const aw_options *options);

AW_API void aw_reader_free(aw_reader *reader);

/* Makes ready for another stream, of any dialect, at any point of the last and after any failure.
 *
 * The reader then gives the events that a new one with its options would, so what was skipped or
 * expected, the request and the time are forgotten. It keeps up to 2 MB of buffers, and of the keys
 * and schemas that it has met, which makes short streams much faster to read.
 *
 * If memory runs out, aw_reader_next() says so. */
AW_API void aw_reader_reset(aw_reader *reader);

/* Copies the next bytes of the stream in.
 *
 * Returns AW_OK; AW_ERR_USAGE after aw_reader_finish(); or what aw_reader_next() fails with. */
AW_API aw_status aw_reader_feed(aw_reader *reader, const void *bytes, size_t len);

/* The same without the copy: the bytes must stay as they are until aw_reader_next() returns
 * something other than AW_OK. */
AW_API aw_status aw_reader_lend(aw_reader *reader, const void *bytes, size_t len);

/* Says when the bytes that are fed next arrived, on any clock. Events and calls then have these
 * times, unless the stream's first record states its own. Call it at the start, or after AW_MORE.
 */
AW_API void aw_reader_set_time(aw_reader *reader, uint64_t us);

/* Gives the body of the request that the stream answers, before the first byte. Its tools then
 * validate the calls, after those of the options. A provider's request lists them all, so a call of
 * any other is invalid. A body that lists no tools changes nothing. It is not kept. */
AW_API void aw_reader_set_request(aw_reader *reader, aw_str body);

/* Says that no more bytes will come. */
AW_API void aw_reader_finish(aw_reader *reader);

/* Takes the next event from the bytes fed so far.
 *
 * `*event`, and all that it points to, belongs to the reader and lasts until the next event is
 * asked for. A bad record is not a failure: it arrives as an AW_EVENT_DIAGNOSTIC.
 *
 * Returns AW_OK; AW_MORE (feed or finish first); AW_END; or one of two failures that every later
 * call repeats: AW_ERR_NOMEM, and AW_ERR_LIMIT after the diagnostic of a limit that stops reading.
 */
AW_API aw_status aw_reader_next(aw_reader *reader, const aw_event **event);

/* aw_reader_next(), reading from the descriptor `fd` and finishing as needed. Returns AW_MORE only
 * if `fd` does not block and has nothing to give, and AW_ERR_IO with errno set if a read fails. */
AW_API aw_status aw_reader_read(aw_reader *reader, int fd, const aw_event **event);

/* Reads `fd` to its end and drops the events. Returns AW_OK, or as aw_reader_read() does. */
AW_API aw_status aw_reader_drain(aw_reader *reader, int fd);

/* Stops giving these kinds of event, from the next record on. They then cost nothing. */
AW_API void aw_reader_skip_events(aw_reader *reader, aw_event_set events);

/* Stops keeping the text of an open call, which then takes no memory and has no size limit. It is
 * still validated, and still gives field events; a long string's AW_EVENT_FIELD_END has no text. */
AW_API void aw_reader_discard_arguments(aw_reader *reader, const aw_call *call);

typedef enum aw_outcome {
    AW_OUTCOME_OK,
    AW_OUTCOME_FAILED,    /* The run reported an error. */
    AW_OUTCOME_TRUNCATED, /* The stream stopped short, or has not ended yet. */
} aw_outcome;

/* How the stream's last run ended. */
AW_API aw_outcome aw_reader_outcome(const aw_reader *reader);

/* Whether the stream has broken its protocol, passed a limit, or is no known stream. */
AW_API bool aw_reader_is_broken(const aw_reader *reader);

/* The dialect's name, in static storage; NULL until it is known. */
AW_API const char *aw_reader_dialect(const aw_reader *reader);

/* Whether the first record is a reply that was not streamed, and that no stream of its dialect
 * could hold; see also `replies_in_one_chunk`. It is known from that record's first event on. */
AW_API bool aw_reader_is_whole_reply(const aw_reader *reader);

/* How many records were read, and how many of them the stencil cache answered. */
AW_API uint64_t aw_reader_record_count(const aw_reader *reader);
AW_API uint64_t aw_reader_cached_count(const aw_reader *reader);

/* The SSE id to resume from; absent if the stream gave none. It lasts until the next event. */
AW_API aw_str aw_reader_last_event_id(const aw_reader *reader);

/* False if the last event had no id of its own: a server could then send it again, or skip the
 * ones after it, and nothing would show. */
AW_API bool aw_reader_can_resume(const aw_reader *reader);

/* How long the stream's last SSE `retry` field asks to wait before that. False if it had none. */
AW_API bool aw_reader_retry_delay(const aw_reader *reader, uint64_t *milliseconds);

/* Says, after AW_MORE, that the next bytes come from a new connection that resumes the stream.
 * The unfinished record is dropped, and so are those that the server sends again: by their numeric
 * ids, or, with other ids, if it starts at the first or the last that was seen. */
AW_API void aw_reader_reconnect(aw_reader *reader);

AW_END_DECLS

#endif
