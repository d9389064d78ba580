/* The Agent Client Protocol, in which an editor drives a coding agent.
 *
 * A turn is one session's work on a prompt. Runs do not overlap, so turns that do share a run.
 * decode.c routes the messages to calls.c and messages.c; turns.c calls those two to end a turn,
 * and sessions.c calls none. */
#ifndef AW_DIALECT_ACP_ACP_H
#define AW_DIALECT_ACP_ACP_H

#include "base/recent.h"
#include "dialect/agent_log.h"
#include "dialect/json_rpc.h"

typedef struct aw_acp_call aw_acp_call;

typedef struct aw_acp_session {
    aw_buf id;
    uint64_t seed; /* Keys the hashes of its calls' and messages' ids. */
    aw_buf model;
    bool is_child;  /* It is a sub-agent's. */
    bool is_busy;   /* It has a turn in the run. */
    bool is_listed; /* It has had one. */
    struct aw_acp_session *next_listed;
    size_t prompts; /* Those that wait for their end. A client may queue several. */

    aw_item message; /* The open one, which the next three describe. */
    unsigned speaker;
    aw_buf message_id, message_agent;

    aw_map calls; /* The open ones, by id. */
    aw_acp_call *first_call, *last_call;
} aw_acp_session;

typedef struct aw_acp {
    aw_rpc rpc;
    bool is_version_2;
    bool has_client;      /* The log holds the client's side too. */
    bool omits_thoughts;  /* The agent is known to leave them out of its output tokens. */
    aw_map sessions;      /* By id. */
    aw_acp_session *last; /* The one that was looked up last. */
    aw_acp_session *newest;
    /* What outlasts a connection, under hashes that a session keys: the fingerprints of its closed
     * calls' arguments and messages' texts, and its cost so far. */
    aw_recent history;

    /* The run */
    aw_acp_session *listed;
    size_t busy_count;  /* Of sessions that are no sub-agents'. */
    size_t ended_count; /* Turns that have ended, in a log that does not say whose they were. */
    aw_ending ending;   /* The worst so far. */
} aw_acp;

/* sessions.c */

/* The session that `holder` names, which is added if need be. NULL on failure. */
aw_acp_session *aw_acp_session_in(aw_acp *acp, aw_token *holder);

/* Takes the model from a session's settings, if they have it. */
void aw_acp_note_model(aw_acp *acp, aw_acp_session *session, aw_token *settings);

/* Starts a turn and a run, unless they are under way. */
void aw_acp_need_turn(aw_acp *acp, aw_acp_session *session);

/* The sub-agent behind an update; absent for the main agent. */
aw_str aw_acp_agent_of(aw_acp *acp, const aw_acp_session *session, aw_token *update);

/* None may have a turn. */
void aw_acp_forget_sessions(aw_acp *acp);

/* messages.c */

typedef enum aw_acp_speaker { AW_ACP_AGENT, AW_ACP_THOUGHT, AW_ACP_USER } aw_acp_speaker;

aw_decoded aw_acp_take_chunk(aw_acp *acp, aw_acp_session *session, aw_acp_speaker speaker,
                             aw_token *update);
void aw_acp_take_whole_message(aw_acp *acp, aw_acp_session *session, aw_acp_speaker speaker,
                               aw_token *update);
void aw_acp_take_prompt(aw_acp *acp, aw_acp_session *session, aw_token *prompt);
void aw_acp_close_message(aw_acp *acp, aw_acp_session *session);

/* calls.c */

typedef enum aw_acp_occasion { AW_ACP_UPDATE, AW_ACP_TOOL_CALL, AW_ACP_PERMISSION } aw_acp_occasion;

/* Returns whether the update gave the call's result. */
bool aw_acp_update_call(aw_acp *acp, aw_acp_session *session, aw_token *update,
                        aw_acp_occasion occasion);
void aw_acp_extend_call(aw_acp *acp, aw_acp_session *session, aw_token *chunk);

/* Closes the calls that never ended. */
void aw_acp_close_calls(aw_acp *acp, aw_acp_session *session);
void aw_acp_free_calls(aw_acp *acp, aw_acp_session *session);

/* turns.c */

/* Ends a turn for the stopReason in `holder`, or with `error`. Either may be NULL, and so may
 * `session` if the log does not say whose turn it is. */
void aw_acp_end_turn(aw_acp *acp, aw_acp_session *session, aw_token *holder, aw_token *error);

/* The connection or the input ends. */
void aw_acp_abandon_turns(aw_acp *acp);

/* `session` and `counts` may be NULL. */
void aw_acp_take_usage(aw_acp *acp, const aw_acp_session *session, aw_token *counts);
void aw_acp_take_cost(aw_acp *acp, aw_acp_session *session, aw_token *cost);

#endif
