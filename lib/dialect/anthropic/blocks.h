/* The content blocks of an Anthropic message. */
#ifndef AW_DIALECT_ANTHROPIC_BLOCKS_H
#define AW_DIALECT_ANTHROPIC_BLOCKS_H

#include "dialect/reply.h"

typedef struct aw_anthropic {
    aw_reply reply;
    /* A stopped call whose text is not whole. What follows tells whether a limit cut it. */
    aw_item doubtful;
    uint64_t uncached_tokens;
} aw_anthropic;

/* Each takes its event. */
void aw_anthropic_start_block(aw_anthropic *state, aw_token *event);
void aw_anthropic_take_delta(aw_anthropic *state, aw_token *event);
void aw_anthropic_stop_block(aw_anthropic *state, aw_token *event);

/* Takes the `content` of a message, whose blocks are whole. */
void aw_anthropic_take_content(aw_anthropic *state, aw_token *content);

/* Closes every call as the stop reason demands. */
void aw_anthropic_close_blocks(aw_anthropic *state);

#endif
