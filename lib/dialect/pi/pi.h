/* What the parts of the Pi dialect share. */
#ifndef AW_DIALECT_PI_PI_H
#define AW_DIALECT_PI_PI_H

#include "dialect/provider.h"

/* How the output held relates to the true one. Zeroed until the first window. */
typedef struct aw_pi_window {
    bool sliding;
    /* After a gap nothing tells whether a window's final LF was dropped, so `skipped` may be off
     * by one. */
    bool after_gap;
    int64_t skipped; /* A byte's true offset, less its offset in what is held. */
    int64_t breaks;  /* The LFs of the true output, up to the end of what is held. */
} aw_pi_window;

/* A content block of the last assistant message, or a call that a tool has made. */
typedef struct aw_pi_block {
    aw_slot slot;
    bool is_call;
    bool has_deltas;
    bool ended;     /* By toolcall_end. It stays open while only the stop reason can judge it. */
    bool shares_id; /* Execution events cannot tell it from another call. */
    bool answered;
    uint64_t
        mark; /* Where a text starts in its message; or the hash of an ended call's arguments. */
    aw_pi_window window;
} aw_pi_block;

typedef struct aw_pi {
    aw_reply reply; /* Its finish is that of the last assistant message. */
    aw_buf session;
    aw_buf error;
    aw_item turn;
    aw_time stamp;   /* Of the last message. Its updates have none of their own. */
    bool in_message; /* Of the assistant. */
    bool ended;      /* By agent_end, which a retry may follow. */
    bool retrying;
    bool settles;          /* This version of Pi ends a run with agent_settled. */
    uint64_t last_message; /* The hash of the assistant's. */
    size_t result_count;   /* Of the run. */
    size_t next_result;    /* The block to look at for the next toolResult message. */
} aw_pi;

/* Each takes its event. */
typedef void aw_pi_event(aw_pi *pi, aw_token *event);

/* message.c */
aw_pi_event aw_pi_start_message;
aw_pi_event aw_pi_update_message;
aw_pi_event aw_pi_end_message;

/* execution.c */
aw_pi_event aw_pi_start_execution;
aw_pi_event aw_pi_update_execution;
aw_pi_event aw_pi_end_execution;
void aw_pi_take_result_message(aw_pi *pi, aw_token *message);

/* Lets execution events find a call by its id. */
void aw_pi_expect_execution(aw_pi *pi, aw_pi_block *call);

/* window.c */
/* Adds the window `text` to the call's output. Returns false if `truncation` does not place it. */
bool aw_pi_place_window(aw_decoder *decoder, aw_item call, aw_pi_window *state, aw_str text,
                        aw_token *truncation);

#endif
