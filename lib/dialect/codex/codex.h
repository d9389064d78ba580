/* The Codex decoder's state, and what its files ask of one another. */
#ifndef AW_DIALECT_CODEX_CODEX_H
#define AW_DIALECT_CODEX_CODEX_H

#include "base/hash.h"
#include "base/recent.h"
#include "dialect/agent_log.h"
#include "dialect/openai_responses/responses.h"

typedef struct aw_codex {
    aw_responses items; /* Takes a rollout's items. */
    aw_recent seen;     /* The ids of items, calls and responses. */
    aw_ending ending;
    aw_buf thread;
    aw_buf scratch;
    bool is_bounded; /* A record has started the turn, so one should end it. */

    /* The stream */
    uint64_t turn_count; /* The ids of items start again with each. */
    aw_tallies totals;   /* By thread. */

    /* A rollout */
    bool is_rollout;
    bool is_bare; /* An early one, whose items have no envelope. */
    bool is_fork;
    bool has_reply; /* The turn has. */
    bool has_calls; /* The file has. */
    bool has_total;
    bool has_ordinal;
    int64_t ordinal; /* These two are of the last line. */
    size_t line_len;
    uint64_t lineage; /* Counts the threads that are no forks, in logs that were joined. */
    aw_buf root;      /* The thread that it descends from, or its own. */
    aw_buf turn;
    aw_buf model;
    aw_usage counted;
    aw_usage recorded; /* By the turn's usage records, for a file with no running total. */
} aw_codex;

static inline aw_decoder *aw_codex_decoder(aw_codex *state)
{
    return &state->items.reply.decoder;
}

/* Absent if it is empty. */
static inline aw_str aw_codex_word(const aw_buf *text)
{
    return text->len ? aw_buf_view(text) : AW_NO_STR;
}

/* Notes `text` under `scope`, and returns whether it had been noted before. */
static inline bool aw_codex_has_seen(aw_codex *state, uint64_t scope, aw_str text)
{
    aw_heap *heap = aw_codex_decoder(state)->heap;
    uint64_t key = aw_hash(heap->seed + scope, text);
    bool has_seen = aw_recent_find(&state->seen, key);

    if (!has_seen)
        aw_recent_put(heap, &state->seen, (aw_recent_entry){.key = key});
    return has_seen;
}

/* Codex's counts, which both forms spell alike. */
static inline aw_usage aw_codex_usage(aw_token *usage)
{
    return (aw_usage){.input_tokens = aw_count_field(usage, "input_tokens"),
                      .output_tokens = aw_count_field(usage, "output_tokens"),
                      .reasoning_tokens = aw_count_field(usage, "reasoning_output_tokens"),
                      .cache_read_tokens = aw_count_field(usage, "cached_input_tokens"),
                      .cache_write_tokens = aw_count_field(usage, "cache_write_input_tokens")};
}

typedef void aw_codex_handler(aw_codex *state, aw_token *record);

/* exec.c: each takes an event of the stream. */

aw_codex_handler aw_codex_start_thread;
aw_codex_handler aw_codex_start_turn;
aw_codex_handler aw_codex_complete_turn;
aw_codex_handler aw_codex_fail_turn;
aw_codex_handler aw_codex_take_error;
aw_codex_handler aw_codex_start_item;
aw_codex_handler aw_codex_update_item;
aw_codex_handler aw_codex_complete_item;

/* failure.c */

/* Whether the `output` of a rollout's result says that the tool failed. */
bool aw_codex_tells_of_failure(aw_decoder *decoder, aw_token *output);

/* rollout.c: each takes a payload. */

aw_codex_handler aw_codex_take_session;
aw_codex_handler aw_codex_take_context;
aw_codex_handler aw_codex_take_item;
aw_codex_handler aw_codex_take_event;
aw_codex_handler aw_codex_take_usage_record;

/* Ends the turn at once, as is held or else normally. */
void aw_codex_leave_turn(aw_codex *state);

#endif
