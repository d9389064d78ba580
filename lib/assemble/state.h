/* The sink's state, and what the files of this folder ask of one another.
 *
 * Calls go one way. Each file calls only those before it in this order: edit, part, open, carried;
 * arguments, verdict; answer, doubt, history, repeats, output; call, message; result, listing,
 * snapshot, run; sink. */
#ifndef AW_ASSEMBLE_STATE_H
#define AW_ASSEMBLE_STATE_H

#include "assemble/assembler.h"
#include "assemble/part.h"
#include "base/map.h"
#include "base/recent.h"

enum { AW_CORRECTABLE_CALLS = 8 };

/* The answer that the caller expects, and what has been seen of it. */
typedef struct aw_answer_state {
    bool expected;
    bool in_message; /* Rather than in a call of `tool`. */
    aw_buf tool;
    const aw_schema *schema;
    aw_call *latest;
    aw_call *last_valid;
    uint64_t run;    /* The one that `latest` belongs to. */
    bool run_failed; /* That run did. */
    bool doubtful;   /* Something was lost since it began. */
    bool is_stated;  /* `message` is the run's own statement of its answer. */
    aw_buf message;  /* The last message, which a later one with its id may still extend. */
    aw_buf message_id;
} aw_answer_state;

/* Orders calls. One that was streamed is anchored at its own index. One that a snapshot brought is
 * anchored at the lowest index from there to the snapshot's end, and has its position in that. */
typedef struct aw_rank {
    uint64_t anchor;
    size_t position;
} aw_rank;

#define AW_RANK_STREAMED SIZE_MAX

/* A call of the snapshot that is being read. */
typedef struct aw_listed {
    aw_call_info info;
    uint64_t index;
    aw_rank rank;
    aw_call *delivered;    /* If it is new, or a correction. */
    aw_str confirmed_text; /* If it is known, and has the same arguments here. */
} aw_listed;

typedef struct aw_listing {
    aw_listed *items;
    size_t count;
    size_t capacity;
} aw_listing;

/* A place where the raw text of the last snapshot and the output are known to line up. */
typedef struct aw_output_mark {
    size_t raw;
    size_t decoded;
} aw_output_mark;

/* What a tool has printed, as its snapshots give it. */
typedef struct aw_output {
    aw_buf text;     /* Valid UTF-8; no `data` until a snapshot has come. */
    bool ends_short; /* The last snapshot ended inside a character, which is left out. */
    bool had_bad_utf8;
    aw_output_mark *marks;
    size_t mark_count;
    size_t mark_capacity;
} aw_output;

/* The strings that a record gave to messages and calls. */
typedef struct aw_sink_effects {
    aw_token *appended;
    aw_item appended_to;
    aw_token *snapshot; /* Of a tool's output. */
    aw_item snapshot_of;
} aw_sink_effects;

struct aw_sink {
    aw_heap *heap;
    aw_queue *queue;

    aw_sink_settings settings;
    bool is_reused;
    aw_arena run_arena;
    aw_parts parts;
    aw_map waiting;  /* By id, the newest call that is not done. */
    aw_map carried;  /* By tool name, the schemas that the stream carries. */
    aw_map compiled; /* By the hash of their text, those that any stream has needed. */
    struct aw_parser *spare_parsers;
    size_t spare_parser_count;
    aw_output spare_output;
    aw_buf scratch;

    /* A reset zeroes all from here on. */
    bool remembers_calls;
    bool is_log;
    aw_sink_effects effects;
    bool too_many_open;

    aw_run run;
    aw_time run_date; /* As stated at its start. */
    bool in_run;
    bool failing; /* The run is being ended by its own error. */
    uint64_t run_count;
    aw_outcome outcome;

    size_t open_count;
    size_t unfinished_count; /* Calls that are open or suspended. */
    uint64_t message_count;
    uint64_t call_count;
    uint64_t revoked_count; /* The calls so far, when all were last revoked. */
    uint64_t lost_count;    /* Records lost so far. */
    uint64_t stray_count;   /* Pieces of text so far that have found no call of their own. */
    aw_map requested;       /* As `carried`, for the request. An empty name stands for a toolset. */
    bool request_is_whole;  /* It offers no other tool. */
    aw_recent history;      /* Closed calls. */
    /* The last calls that were done without real arguments, whose results a correction keeps. */
    aw_call *correctable[AW_CORRECTABLE_CALLS];
    size_t correctable_count;

    aw_answer_state answer;
    aw_listing listing;
    aw_edit edit;
    aw_position edit_at; /* Of its record; zero before the first. */
};

/* Whether the caller is shown each delta of a call. */
static inline bool aw_sink_shows_deltas(const aw_sink *sink)
{
    return sink->queue->wanted & (AW_WANT_FIELDS | AW_WANT(AW_EVENT_CALL_DELTA));
}

/* The live part of this kind; NULL if there is none, or memory has run out. */
static inline void *aw_sink_find(const aw_sink *sink, aw_item item, aw_part_kind kind)
{
    aw_part *part = aw_parts_find(&sink->parts, item);

    return part && part->kind == kind && !sink->heap->failure ? part : NULL;
}

/* open.c */

/* Starts a run. None may be active. */
void aw_sink_open_run(aw_sink *sink, const aw_run *run);
void aw_sink_announce_run(aw_sink *sink, aw_event_kind kind);

/* A repaired copy that lasts as long as the run. */
aw_str aw_run_keep(aw_sink *sink, aw_str text);

/* A new live part that counts as open; NULL on failure, or past the limit. */
void *aw_sink_open_part(aw_sink *sink, aw_part_kind kind, size_t size);

/* These follow the START and END events of a message or step. If memory ran out, the event was not
 * given, and so the part does not start, or stays to be ended. Returns its item, or 0. */
aw_item aw_sink_confirm_start(aw_sink *sink, aw_part *part);
void aw_sink_confirm_end(aw_sink *sink, aw_part *part);

/* A repaired copy that lasts as long as the part. */
aw_str aw_part_keep(aw_sink *sink, aw_part *part, aw_str text);

/* Warns if the part's deltas held half of a surrogate pair. */
void aw_part_report_surrogates(aw_sink *sink, aw_part *part);

/* tools.c, beyond its public functions. Each accepts NULL. */

bool aw_tools_are_closed(const aw_tools *tools);

/* Whether a list offers the tool without describing it: by its type, or as part of a toolset. */
bool aw_tools_imply(const aw_tools *tools, aw_str name_space, aw_str name);

/* carried.c */

typedef struct aw_carried aw_carried;

void aw_sink_forget_request(aw_sink *sink);
void aw_sink_forget_compiled(aw_sink *sink);

/* What the catalogue and the stream say of a tool. */
typedef struct aw_tool_match {
    const aw_schema *schema; /* NULL if none is known. */
    aw_carried *carried;     /* What holds the schema, if the stream does. Let it go after use. */
    /* The status of every whole call, unless this is AW_CALL_OPEN: invalid if no such tool is
     * offered, and undecided if its schema cannot be used. The reason lasts as long as the record.
     */
    aw_call_status refusal;
    aw_str reason;
} aw_tool_match;

/* `name_space` may be absent. */
aw_tool_match aw_sink_match_tool(aw_sink *sink, aw_str name_space, aw_str name);
void aw_carried_let_go(aw_heap *heap, aw_carried *carried);

/* listing.c */

/* Notes the snapshot's next call. One that it delivers must not be closed yet. */
void aw_listing_add(aw_sink *sink, aw_listed listed);

/* answer.c */

bool aw_answer_is_in(const aw_answer_state *answer, aw_str tool);
bool aw_answer_wants_message(const aw_answer_state *answer, const aw_message *message);
void aw_answer_take_call(aw_sink *sink, aw_call *call);
void aw_answer_take_if_valid(aw_sink *sink, aw_call *call);
void aw_answer_take_message(aw_sink *sink, const aw_message *message, aw_str text);
void aw_answer_end_run(aw_sink *sink);
void aw_answer_free(aw_sink *sink);

#endif
