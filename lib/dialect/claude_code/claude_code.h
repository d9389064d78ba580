/* The Claude Code decoder's state, and what its files ask of one another. */
#ifndef AW_DIALECT_CLAUDE_CODE_CLAUDE_CODE_H
#define AW_DIALECT_CLAUDE_CODE_CLAUDE_CODE_H

#include "base/hash.h"
#include "base/recent.h"
#include "dialect/agent_log.h"
#include "dialect/anthropic/anthropic.h"

typedef struct aw_claude {
    aw_anthropic lines; /* Takes the blocks of `assistant` lines. */
    aw_recent seen;     /* See aw_claude_key. */
    bool is_saved;      /* A saved session, rather than the live stream. */
    bool is_live;
    bool has_main_agent;
    bool has_replied; /* The main agent has, so the input holds the call of each later result. */

    /* The run */
    aw_ending ending;
    aw_buf session;
    uint64_t last_message; /* The key of the main agent's. */
    const char *limit;     /* Its stop reason, if that cut it short. */
    size_t background;     /* The calls of sub-agents that wait for results. */
    bool needs_result;     /* The main agent has a part in the run, so `result` must end it. */

    /* The main agent's partial message */
    aw_anthropic partial;
    size_t unstated[AW_MESSAGE_REASONING + 1]; /* Its blocks of each kind that lack their lines. */
    bool is_in_block;
    bool has_stopped;

    /* Usage */
    aw_tallies requests;
    aw_tallies totals;
    aw_usage before_result; /* What the requests say, for a stream that never gives its totals. */
    uint64_t first_input;   /* Of the first request. */
    bool has_totals;
} aw_claude;

/* The members of a record that most kinds of record need. Any may be NULL. */
typedef struct aw_claude_line {
    aw_token *record;
    aw_token *type;
    aw_token *uuid;
    aw_token *parent_uuid;
    aw_token *session;
    aw_token *message;
    aw_token *event;
    aw_token *error;
    aw_token *supersedes;
    aw_token *agent_id;
    aw_token *starter; /* The id of the call that started the sub-agent. */
    bool has_parent;   /* Even a null one. */
    bool has_stream_session;
    bool is_sidechain;
    bool is_synthetic;
    bool is_api_error;
    bool is_aborted;
    aw_str agent;  /* Absent for the main agent. */
    aw_item noted; /* What is remembered with its uuid. */
} aw_claude_line;

/* What `seen` remembers, and with what value. */
typedef enum aw_claude_memory {
    AW_SEEN_LINE,    /* By uuid: the call that it made, or that started its sidechain. */
    AW_SEEN_CALL,    /* By id: the key of its message. */
    AW_SEEN_PROMPT,  /* By a sub-agent's prompt: the call that gave it. */
    AW_SEEN_REQUEST, /* By message id. */
} aw_claude_memory;

static inline aw_decoder *aw_claude_decoder(aw_claude *state)
{
    return &state->lines.reply.decoder;
}

/* 0 if `string` is none, or is empty. */
static inline uint64_t aw_claude_key(aw_claude *state, aw_claude_memory memory, aw_token *string)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_str text = aw_text_of(decoder, string);

    return text.len ? aw_hash_padded(decoder->heap->seed + memory, text) | 1 : 0;
}

/* NULL if there is none, or `key` is 0. */
static inline const aw_recent_entry *aw_claude_recall(const aw_claude *state, uint64_t key)
{
    return key ? aw_recent_find(&state->seen, key) : NULL;
}

static inline void aw_claude_remember(aw_claude *state, aw_recent_entry entry)
{
    if (entry.key)
        aw_recent_put(aw_claude_decoder(state)->heap, &state->seen, entry);
}

typedef void aw_claude_handler(aw_claude *state, aw_claude_line *line);

/* usage.c */

/* Takes the usage of one request, as far as it is known. `id` and `model` may be absent. */
void aw_claude_count_request(aw_claude *state, aw_str id, aw_str model, aw_token *usage);

/* Takes the totals of a `result`. */
void aw_claude_count_totals(aw_claude *state, aw_token *result);

/* At the end of a stream that has had no `result`. */
void aw_claude_count_rest(aw_claude *state);

/* runs.c */

/* A stop reason that cuts a message short, in static storage; NULL for any other. */
const char *aw_claude_limit_named(aw_token *stop_reason);

/* Sees that a run is active for the line. `model` may be absent. */
void aw_claude_join_run(aw_claude *state, const aw_claude_line *line, aw_str model);

/* The same for the start of a prompt's turn, or of the main agent's next request. */
void aw_claude_go_on(aw_claude *state, const aw_claude_line *line, aw_str model);

/* Ends the run as soon as no result is due. */
void aw_claude_end_run(aw_claude *state, aw_finish finish, aw_str reason, aw_str error);

/* Ends a saved turn as its last message did. */
void aw_claude_end_turn(aw_claude *state);

/* Follows a result, which may have been the last one due. */
void aw_claude_end_if_answered(aw_claude *state);

/* partial.c */

aw_claude_handler aw_claude_take_event;

/* Precedes a line of the main agent. Gives up the partial message, unless the line is of it. */
void aw_claude_expect_message(aw_claude *state, aw_str id);

/* Takes a block of that message. Returns false if it was not streamed itself. */
bool aw_claude_restate_block(aw_claude *state, aw_token *block, bool is_cut);

/* Closes what is left of the partial message. A call that no line has stated is cut. */
void aw_claude_close_partial(aw_claude *state);

/* messages.c */

aw_claude_handler aw_claude_take_assistant;
aw_claude_handler aw_claude_take_user;

/* Revokes the calls of the lines whose uuids are in `list`. */
void aw_claude_retract(aw_claude *state, aw_token *list);

#endif
