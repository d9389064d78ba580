/* Writes a stream: the events of a reader, in any dialect, or what a producer has to say.
 *
 * A writer does no I/O. Tell it what happens, and take the bytes whenever it suits you. It adds the
 * bookends and ids that its dialect needs, and never lets a cut or malformed call look whole.
 * A response that would lack a call, or hide that its input was broken, ends in an error record.
 * A failure sticks and is reported by aw_writer_take(), so single calls need no check.
 * Text is copied. One thread at a time may use a writer.
 *
 * You may fill in an aw_event, an aw_run and what they point to yourself, with zero in the members
 * that you do not set. Those structs may grow, but from one of yours no later library will read
 * more than the members that they have here. */
#ifndef AGENTWIRE_WRITER_H
#define AGENTWIRE_WRITER_H

#include <agentwire/budget.h>

AW_BEGIN_DECLS

typedef struct aw_writer aw_writer;

/* Makes a writer of a dialect that aw_dialect_at() lists with `can_write`, in its usual framing.
 *
 * Returns AW_OK, after which the caller frees `*writer` with aw_writer_free(); AW_ERR_USAGE if
 * that dialect cannot be written; or AW_ERR_NOMEM. */
AW_API aw_status aw_writer_new(const aw_allocator *allocator, const char *dialect,
                               aw_writer **writer);

/* The same for a writer that keeps the bytes of each record, and changes at most the framing.
 * `dialect` is the one that is read, and may be any. It takes only aw_writer_write(). */
AW_API aw_status aw_writer_new_copying(const aw_allocator *allocator, const char *dialect,
                                       aw_writer **writer);

/* The same for a writer that does as `agentwire convert` does, with every event of `reader`, which
 * has not begun. It copies a stream that is in `dialect` already, and translates any other, and a
 * reply that was not streamed. With no `dialect` it copies, and keeps the framing too. If it must
 * translate to a dialect that cannot be written, it fails at the first record with AW_ERR_USAGE.
 *
 * It does aw_writer_set_reader(), and has the reader give the events that it needs besides yours.
 */
AW_API aw_status aw_writer_new_converting(const aw_allocator *allocator, const char *dialect,
                                          aw_reader *reader, aw_writer **writer);

AW_API void aw_writer_free(aw_writer *writer);

/* Settings, to be made before anything is written */

/* One that aw_framing_at() lists with `can_write`, and that can hold the dialect; any other fails
 * with AW_ERR_USAGE. */
AW_API void aw_writer_set_framing(aw_writer *writer, aw_framing framing);

/* For runs that have none; either may be absent. The ids that the writer makes up for messages and
 * calls derive from the run's, so give each request of a conversation its own. */
AW_API void aw_writer_set_ids(aw_writer *writer, aw_str thread_id, aw_str run_id);

/* Writes a provisional message as it comes. Normally it waits for its end, since text that was
 * written cannot be withdrawn. Nor does anything then wait for a late signature. */
AW_API void aw_writer_set_eager(aw_writer *writer, bool eager);

/* The bytes that the writer may hold, 1 GiB unless set. Past that it fails with AW_ERR_LIMIT. */
AW_API void aw_writer_set_memory_limit(aw_writer *writer, size_t limit);

/* From a reader */

/* A setting: names the reader whose events will come, which must outlast the writer. The writer's
 * memory is then charged to that reader, and has no limit of its own. The writer also learns from
 * it whether to wait for signatures that come late. */
AW_API void aw_writer_set_reader(aw_writer *writer, aw_reader *reader);

/* What to ask of a reader for aw_writer_new(), and for aw_writer_new_copying(). */
#define AW_WANT_WRITTEN \
    (AW_WANT_ALL & ~(AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_VIOLATION) | AW_WANT(AW_EVENT_RECORD)))
#define AW_WANT_COPIED                                                                       \
    (AW_WANT(AW_EVENT_RECORD) | AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_RUN_START) | \
     AW_WANT(AW_EVENT_RUN_END) | AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) |      \
     AW_WANT(AW_EVENT_CALL_DELTA))

/* Takes a reader's next event. A producer may also fill one in itself, if it needs no `call`. */
AW_API void aw_writer_write(aw_writer *writer, const aw_event *event);

/* From a producer. Anything that is said outside a run starts one. */

/* Takes the id, thread and model. A run that is still active is ended as truncated. */
AW_API void aw_writer_start_run(aw_writer *writer, const aw_run *run);

/* Takes the finish, and a failure's reason and error; NULL stands for a normal finish.
 * A call that is still open is cut. */
AW_API void aw_writer_end_run(aw_writer *writer, const aw_run *run);

/* Adds to the assistant's message, which lasts until a call starts or the kind changes.
 * Here and in arguments, `text` may end inside a character. */
AW_API void aw_writer_say(aw_writer *writer, aw_message_kind kind, aw_str text);

/* Starts a call, and returns the number that stands for it until its result or the run's end.
 * `id` may be absent. Several calls may be open at once. A number that stands for no open call,
 * or in aw_writer_result() for no call at all, fails with AW_ERR_USAGE. */
AW_API uint64_t aw_writer_start_call(aw_writer *writer, aw_str id, aw_str name);
AW_API void aw_writer_arguments(aw_writer *writer, uint64_t call, aw_str text);

/* Empty text stands for {}. Returns false if the text is not JSON: the call is then malformed. */
AW_API bool aw_writer_end_call(aw_writer *writer, uint64_t call);

/* Also ends the call, if it is open. */
AW_API void aw_writer_result(aw_writer *writer, uint64_t call, aw_str text, bool is_error);

/* The output */

/* Ends the stream; a run that is still active stays truncated. `outcome` is aw_reader_outcome(), or
 * AW_OUTCOME_OK for a producer. Writing after this fails with AW_ERR_USAGE. */
AW_API void aw_writer_finish(aw_writer *writer, aw_outcome outcome);

/* Gives the records written since the last time. They last until the next call on `writer`.
 *
 * Returns AW_OK, or a failure that every later call repeats: AW_ERR_NOMEM, AW_ERR_LIMIT or
 * AW_ERR_USAGE. `*bytes` then has the records from before it. */
AW_API aw_status aw_writer_take(aw_writer *writer, aw_str *bytes);

/* Why the writer first had to fail a response by itself, as when a call has no place in its
 * dialect; absent if it never had to. The text lasts until the writer is freed. */
AW_API aw_str aw_writer_failure_reason(const aw_writer *writer);

/* What a writer left out or changed, because its dialect has no place for it.
 * AW_LOSS_CALL and AW_LOSS_TOOL also fail the response. */
typedef enum aw_loss {
    AW_LOSS_PROMPT,      /* A message of the user, the system or the developer. */
    AW_LOSS_AGENT_TEXT,  /* A message of a sub-agent. */
    AW_LOSS_AGENT,       /* Which sub-agent made a call. */
    AW_LOSS_REFUSAL,     /* That a message is a refusal. It is written as text. */
    AW_LOSS_SIGNATURE,   /* Of a message or a call. */
    AW_LOSS_REWRITE,     /* That written text was withdrawn. */
    AW_LOSS_CALL,        /* A call with no name, or with arguments that must be a whole object. */
    AW_LOSS_SERVER_CALL, /* No client may run it. */
    AW_LOSS_REPEAT,      /* No client may run it again. */
    AW_LOSS_CALL_ID,     /* An id that was in use. The call has a new one. */
    AW_LOSS_CALL_TAIL,   /* The last text of a cut or malformed call, which would look whole. */
    AW_LOSS_CALL_END,    /* That a call of a truncated response was whole. */
    AW_LOSS_CORRECTION,  /* New arguments for a call that was written. */
    AW_LOSS_OUTPUT,      /* An update of what a running tool has printed. */
    AW_LOSS_RESULT,
    AW_LOSS_STEP,
    AW_LOSS_USAGE,
    AW_LOSS_FINISH, /* Why a run ended. */
    AW_LOSS_OTHER,  /* An AW_EVENT_OTHER. */
    AW_LOSS_RECORD, /* A record that could not be read. */
    AW_LOSS_TOOL,   /* A call of a tool that is built in, takes free text, or is in a namespace. */
    AW_LOSS_ILLEGAL_ID, /* A call's id that the dialect forbids. The call has a new one. */
    AW_LOSS_FIELD,      /* A record with a member or a number that the framing cannot hold. */
} aw_loss;

/* How many there were so far. */
AW_API uint64_t aw_writer_loss_count(const aw_writer *writer, aw_loss loss);

/* Such as "tool results", in static storage; NULL past the last. */
AW_API const char *aw_loss_name(aw_loss loss);

AW_END_DECLS

#endif
