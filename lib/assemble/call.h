/* A call's state, from its first delta to its result. */
#ifndef AW_ASSEMBLE_CALL_H
#define AW_ASSEMBLE_CALL_H

#include "assemble/deferred_parse.h"
#include "assemble/fields.h"
#include "assemble/state.h"
#include "schema/evaluator.h"
#include "json/fingerprint.h"
#include "json/stream.h"

/* What reads a call's arguments. A call has one only until it is closed. */
typedef struct aw_parser {
    aw_json_stream stream;
    const aw_schema *schema;
    aw_carried *carried;
    aw_evaluator *evaluator;
    aw_fingerprint fingerprint;
    aw_fields fields;
    bool begun;          /* A token has come. */
    bool told_violation; /* These two are told once. */
    bool told_depth;
    aw_deferred_parse deferral;
    struct aw_parser *next_spare;
} aw_parser;

typedef enum aw_call_phase {
    AW_PHASE_OPEN,
    AW_PHASE_SUSPENDED,
    AW_PHASE_CLOSED,
} aw_call_phase;

struct aw_call {
    aw_part part; /* Its text is with the parser while there is one. */
    aw_sink *sink;
    aw_parser *parser;
    aw_call_phase phase;
    aw_closing closing; /* How a suspended call was closed. */
    aw_call_status status;
    unsigned flags;
    uint64_t index;
    aw_rank rank;
    aw_str id, name, name_space, message_id, agent;
    aw_time opened_at, duration;

    bool announced;   /* Its events are being given. */
    bool told_status; /* Its AW_EVENT_CALL was given. */
    bool hidden;      /* It gives none, as it only stands for a message. */
    bool discarding;  /* Its text is not kept. */
    bool awaits_rank; /* The snapshot that brought it has not ended. */
    bool is_new;      /* See aw_call_info. */
    bool waives_schema;
    bool too_large;
    bool vouched; /* A snapshot has stated its whole text. */
    bool empty;   /* It was closed with no text, which stands for {}. */
    const char *spoilt;
    aw_call_status refusal; /* Unless AW_CALL_OPEN: its status, even if its text is whole. */
    aw_str refusal_reason;
    uint64_t lost_before;   /* The sink's count of lost records when its text was last sound. */
    uint64_t strays_before; /* And its count of strays when the call was opened. */
    uint64_t fingerprint;   /* Of its value, or 0 if that has not been needed. */

    aw_violation *violations;
    size_t violation_count;
    aw_value *value;
    aw_str result;
    aw_buf own_result; /* Unless it lies in the arena, or over the output. */
    aw_output output;

    /* A ring of the calls with its id that are not done. */
    aw_call *older_twin;
    aw_call *newer_twin;
};

static inline bool aw_call_is_whole(const aw_call *call)
{
    return call->status >= AW_CALL_VALID && call->status <= AW_CALL_UNDECIDED;
}

/* Whether it has arguments that were really sent. */
static inline bool aw_call_has_substance(const aw_call *call)
{
    return aw_call_is_whole(call) && !call->empty;
}

/* Whether arguments are hashed as they stream. A caller who watches them may discard their text. */
static inline bool aw_sink_fingerprints_text(const aw_sink *sink)
{
    return sink->remembers_calls || aw_sink_shows_deltas(sink);
}

/* Adds an event about the call. NULL if it is not wanted, or the call gives none yet. */
static inline aw_event *aw_call_event(aw_call *call, aw_event_kind kind)
{
    aw_queue *queue = call->sink->queue;
    bool is_timed =
        kind == AW_EVENT_CALL_START || kind == AW_EVENT_CALL || kind == AW_EVENT_CALL_DONE;
    aw_event *event = !call->announced ? NULL
                      : is_timed       ? aw_queue_add_timed(queue, kind)
                                       : aw_queue_add(queue, kind);

    if (event)
        event->call = call;
    return event;
}

/* carried.c */

/* The output schema of the call's tool; NULL if it has none that can be used. It lasts until the
 * next declaration. */
const aw_schema *aw_call_output_schema(const aw_call *call);

/* call.c */

/* Keeps all but the id and the flags. */
void aw_call_describe(aw_call *call, const aw_call_info *info);

/* Opens a call under `index` without announcing it. NULL on failure. */
aw_call *aw_call_open(aw_sink *sink, const aw_call_info *info, uint64_t index);
void aw_call_announce(aw_call *call);
void aw_call_close(aw_call *call, aw_closing closing);
void aw_call_end_with_run(aw_call *call, aw_finish finish);

/* After memory has run out: cuts the call if it is unfinished, and gives the events it missed. */
void aw_call_abandon(aw_call *call);

/* Makes a closed call done. */
void aw_call_finish(aw_call *call);

/* Takes the call out of the tables, with no event. */
void aw_call_withdraw(aw_call *call);

/* The newest call with this id that is not done; NULL if there is none. */
aw_call *aw_sink_newest_call(const aw_sink *sink, aw_str id);

/* Frees what a retired call holds. */
void aw_call_release(aw_call *call);

/* arguments.c */

bool aw_call_take_parser(aw_call *call);
void aw_call_return_parser(aw_call *call);
void aw_sink_free_parsers(aw_sink *sink);

/* Reads the text from its start, against `schema`. */
void aw_call_reread(aw_call *call, const aw_schema *schema);

/* Reads what has been appended. `last` says that no more will be. */
void aw_call_read(aw_call *call, bool last);

/* The same, but what the caller should be told at once is not told. Returns whether there is any.
 */
bool aw_call_read_silently(aw_call *call, bool last);

void aw_call_append(aw_call *call, const aw_token *string);
void aw_call_append_text(aw_call *call, aw_str text);
bool aw_call_restate(aw_call *call, aw_str text);
aw_progress aw_call_progress(aw_call *call);

/* verdict.c */

/* A closed call with this text that is in no table and has given no event. NULL on failure. */
aw_call *aw_call_of_text(aw_sink *sink, aw_str text, const aw_schema *schema, aw_closing closing);

/* Reads to the end, and sets the status and violations. */
void aw_call_judge(aw_call *call, aw_closing closing);
void aw_call_report_status(aw_call *call);

/* Makes a call malformed that was judged already. */
void aw_call_overrule(aw_call *call, const char *why);

/* repeats.c */

/* Holds a call that was just closed against those of its id that still wait for their results. */
void aw_call_compare_with_twins(aw_call *call);

/* history.c */

/* Remembers a call that was just closed, and marks it if it is a repeat. */
void aw_call_remember(aw_call *call);

/* Returns whether the same call has had another result before. */
bool aw_call_remember_result(aw_call *call);

/* Keeps a call that is done, in case a snapshot brings the arguments that it lacks. */
void aw_call_keep_correctable(aw_call *call);

/* output.c */

/* `text` as valid UTF-8. A call draws one warning for that. */
aw_str aw_output_repair(aw_call *call, aw_str text);

/* The last mark inside what a snapshot or a result shares with the snapshot before. */
aw_output_mark aw_output_resume_point(aw_call *call, const aw_token *string);

void aw_call_finish_output(aw_call *call);
void aw_call_release_output(aw_call *call);
void aw_output_free(aw_heap *heap, aw_output *output);

#endif
