/* The Anthropic decoder's state, and what its files ask of one another. */
#ifndef AW_DIALECT_ANTHROPIC_ANTHROPIC_H
#define AW_DIALECT_ANTHROPIC_ANTHROPIC_H

#include "dialect/provider.h"

/* A zeroed one has counted nothing. `input_tokens` leaves out what the cache gave or took. */
typedef struct aw_anthropic_usage {
    aw_usage stated;  /* At the top level. */
    aw_usage sampled; /* By the iterations that wrote the message, or were declined. */
    aw_usage aside;   /* By the others, such as a compaction, which the top level leaves out. */
} aw_anthropic_usage;

typedef struct aw_anthropic {
    aw_reply reply;
    aw_anthropic_usage usage;
    int64_t next_index;     /* Of a block. */
    size_t closed_count;    /* The blocks before the last stop reason. */
    bool text_was_cut;      /* The last block stopped as incomplete. Another would replace it. */
    bool leaves_calls_open; /* For a dialect around this one, which has more to say of them. */
} aw_anthropic;

/* usage.c */

/* Takes a `usage` object, which may be NULL, and returns the totals so far. */
aw_usage aw_anthropic_count(aw_anthropic_usage *counts, aw_token *usage);

/* What the top level of one such object says. */
aw_usage aw_anthropic_stated_usage(aw_token *usage);

/* blocks.c */

/* Each takes its event. */
void aw_anthropic_start_block(aw_anthropic *state, aw_token *event);
void aw_anthropic_take_delta(aw_anthropic *state, aw_token *event);
void aw_anthropic_stop_block(aw_anthropic *state, aw_token *event);

/* Takes a block that comes whole. Returns its call, if it is one. */
aw_item aw_anthropic_take_block(aw_anthropic *state, aw_token *content, bool is_cut);

/* Takes the blocks that a message holds itself: whole ones, and any that was left incomplete. */
void aw_anthropic_take_content(aw_anthropic *state, aw_token *message);

/* Closes the calls whose blocks have not stopped. */
void aw_anthropic_close_blocks(aw_anthropic *state);

#endif
