/* The writer's parts. Events and a producer's calls become entries; entries wait in one line until
 * the dialect can take them; an encoder spells them. */
#ifndef AW_WRITE_WRITER_H
#define AW_WRITE_WRITER_H

#include "base/map.h"
#include "base/recent.h"
#include "dialect/dialect.h"
#include "dialect/encoder.h"
#include "event/rule.h"
#include "frame/framing.h"

typedef enum aw_entry_stage {
    AW_ENTRY_IDLE, /* A message with nothing to write yet. */
    AW_ENTRY_WAITING,
    AW_ENTRY_WRITING,
    AW_ENTRY_WRITTEN,
    AW_ENTRY_DROPPED,
} aw_entry_stage;

/* How far a call's text can go out without becoming whole: up to its closing brace. */
typedef struct aw_brace_watch {
    size_t safe;
    size_t depth;
    bool in_string;
    bool escaped;
    bool is_object;
    bool stopped; /* At that brace, or at the start of what is no object. */
} aw_brace_watch;

/* A piece on its way out. */
typedef struct aw_entry {
    aw_piece piece;
    aw_entry_stage stage;
    uint64_t key;
    unsigned references;
    bool ended;
    bool waits_for_end;
    bool starts_turn;
    bool answered;
    bool awaits_text; /* A call that was closed with no text, which a snapshot may yet supply. */
    bool is_repeat;
    bool is_built_in;
    bool is_signed;
    bool awaits_signature; /* Reasoning whose message has ended without one. */
    uint64_t signature_hash;
    uint64_t response;     /* The one in which it was last written. */
    size_t reserved;       /* Charged while it waits, for the records that it will become. */
    uint64_t forgotten;    /* Bytes of a message that came before its `text`. */
    size_t sent;           /* Bytes of `text`. */
    size_t last_delta_len; /* Of a call. */
    aw_brace_watch watch;
    aw_buf envelope; /* The framed record of a delta, less its text, which goes at `hole`. */
    size_t hole;
    struct aw_entry *next_waiting;
    struct aw_entry *earlier, *later; /* Among the known ones. */
} aw_entry;

typedef enum aw_response_state {
    AW_RESPONSE_NONE,
    AW_RESPONSE_ACTIVE,
    AW_RESPONSE_TRUNCATED,
    AW_RESPONSE_FINISHED,
    AW_RESPONSE_FAILED,
} aw_response_state;

typedef struct aw_copier {
    aw_buf held; /* A record before which [DONE] may turn out to belong. */
    uint64_t last_offset;
    bool at_done;
    bool drops_error; /* Only the name of its event makes the last record an error. */
    bool lacks_done;
    bool done_is_due;
    bool ends_inside_record;
    bool has_early_error; /* What it was about came before the records that are copied. */
} aw_copier;

struct aw_writer {
    aw_heap heap;
    const aw_dialect *dialect;
    const aw_encoding *encoding; /* NULL if it copies. */
    aw_encoder *encoder;
    aw_reader *reader;         /* May be NULL. */
    aw_event_set added_events; /* Those that the reader gives only for the writer's sake. */
    bool is_undecided;         /* Whether to copy: the first record will tell. */
    bool has_given_framing;
    unsigned traits;
    bool eager;
    bool finished;
    aw_buf given_thread_id, given_run_id;
    aw_copier copier;

    aw_response_state state;
    aw_buf run_id;
    uint64_t response_count;
    aw_buf failure_reason; /* Why the response must fail, if it must. */
    bool fails_next_turn;
    aw_buf first_failure_reason;
    int64_t written_calls; /* Of this response. */
    bool has_withdrawn_text;
    bool has_broken_call;
    bool turn_is_over;
    bool has_calls_awaiting_text;
    aw_map steps;

    aw_map known; /* The open messages, and the calls that are not done. */
    aw_entry *first_known, *last_known;
    aw_entry *latest; /* The last that was looked up. */
    aw_entry *first_waiting, *last_waiting;
    aw_entry *current; /* What is being written, where pieces cannot overlap. */
    uint64_t call_count;
    aw_recent ids;
    aw_entry *awaiting[16]; /* The latest that await a signature, in their order. */
    size_t awaiting_count;
    bool follows_reasoning; /* Nothing has begun since the last of those ended. */
    aw_message said;        /* A producer's message. */
};

/* Calls and messages are counted apart. */
#define AW_CALL_KEY(index) ((uint64_t)(index) << 1)
#define AW_MESSAGE_KEY(index) ((uint64_t)(index) << 1 | 1)

static inline void aw_writer_lose(aw_writer *writer, aw_loss loss)
{
    writer->encoder->losses[loss]++;
}

/* writer.c */

/* Fails with AW_ERR_USAGE unless `allowed`. Returns whether the writer can go on. */
bool aw_writer_allows(aw_writer *writer, bool allowed);

/* Whether the diagnostic says that the input is broken. Counts a record that was unreadable. */
bool aw_writer_takes_as_broken(aw_writer *writer, const aw_diagnostic *diagnostic);

/* runs.c */

void aw_writer_need_run(aw_writer *writer);
void aw_writer_next_turn(aw_writer *writer);
void aw_writer_step(aw_writer *writer, aw_str name, bool starts);
void aw_writer_end_stream(aw_writer *writer, aw_outcome outcome);

/* Makes the response end as failed. The first reason stands. */
AW_PRINTF(2, 3) void aw_writer_fail_later(aw_writer *writer, const char *format, ...);

/* entries.c */

/* With one reference, which is the caller's. NULL on failure. */
aw_entry *aw_entry_new(aw_writer *writer, aw_piece_kind kind);

/* Accepts NULL. */
void aw_entry_release(aw_writer *writer, aw_entry *entry);

/* A new entry that is known under `key` until it is forgotten. NULL on failure. */
aw_entry *aw_entry_add(aw_writer *writer, aw_piece_kind kind, uint64_t key);
aw_entry *aw_entry_find(aw_writer *writer, uint64_t key);
void aw_entry_forget(aw_writer *writer, aw_entry *entry);

/* Gives the piece an id, if it has none, if the dialect forbids its own, or if the dialect's
 * clients would take that for another's. */
void aw_entry_settle_id(aw_writer *writer, aw_entry *entry);

/* Remembers the id, and returns whether an earlier call had it. */
bool aw_writer_repeats_call_id(aw_writer *writer, aw_str id);

/* line.c */

/* Puts the entry at the end of the line. */
void aw_line_join(aw_writer *writer, aw_entry *entry);

/* Writes whatever can be written now. */
void aw_line_advance(aw_writer *writer);

/* The entry's text is now its first `keep` bytes, followed by `text`. */
void aw_line_edit(aw_writer *writer, aw_entry *entry, uint64_t keep, aw_str text);
void aw_line_append(aw_writer *writer, aw_entry *entry, aw_str text);
void aw_line_end(aw_writer *writer, aw_entry *entry, aw_piece_end end);

/* Takes back all the text of a message, as far as that can be done. */
void aw_line_withdraw(aw_writer *writer, aw_entry *message);

/* Leaves out an entry that has not begun to be written. */
void aw_line_drop(aw_writer *writer, aw_entry *entry, aw_loss loss);

/* Ends and forgets every entry. An open call is cut. */
void aw_line_clear(aw_writer *writer);
void aw_line_free(aw_writer *writer);

/* text.c */

/* Finds out whether a call's text, which has grown, starts an object. */
void aw_entry_watch(aw_entry *call);

/* Writes a delta with what is safe to write, or once the piece closes, with the last of it. */
void aw_entry_send(aw_writer *writer, aw_entry *entry, bool closing);

/* signatures.c */

/* `entry` is NULL for a call that is no longer known. */
void aw_writer_sign(aw_writer *writer, aw_entry *entry, aw_str signature);

/* Takes a signature that names no message or call. */
void aw_writer_sign_closed(aw_writer *writer, aw_str signature);

/* Notes a message that has ended. Returns whether its piece must stay open for a signature, in
 * which case one of the next three ends it. */
bool aw_writer_await_signature(aw_writer *writer, aw_entry *message);

/* Another message or call begins; the model has said all; the turn is over. */
void aw_writer_pass_reasoning(aw_writer *writer);
void aw_writer_end_reasoning(aw_writer *writer);
void aw_writer_expect_no_signature(aw_writer *writer);

/* events.c */

void aw_writer_translate(aw_writer *writer, const aw_event *event);
aw_entry *aw_writer_add_call(aw_writer *writer, uint64_t index);

/* `call` is NULL if only its `id` is known. */
void aw_writer_add_result(aw_writer *writer, aw_entry *call, aw_str id, aw_str text, bool is_error);

/* copy.c */

void aw_writer_copy(aw_writer *writer, const aw_event *event);
void aw_writer_end_copy(aw_writer *writer);

#endif
