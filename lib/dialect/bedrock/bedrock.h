/* The Bedrock decoder's state, and what its files ask of one another. */
#ifndef AW_DIALECT_BEDROCK_BEDROCK_H
#define AW_DIALECT_BEDROCK_BEDROCK_H

#include "dialect/provider.h"

/* The result of a call that the server ran, while its block is open. */
typedef struct aw_bedrock_result {
    bool is_open;
    bool is_error;
    int64_t index;
    aw_buf id;
    aw_buf text;
} aw_bedrock_result;

typedef struct aw_bedrock {
    aw_reply reply; /* Only calls have a slot. */
    aw_bedrock_result result;
    struct {
        bool has_stopped; /* It waits only for its metadata. */
        bool has_metadata;
        bool has_client_call;
        int64_t next_index;
        bool lacks_block;   /* An index was passed over, or its block had only a stop. */
        bool last_was_text; /* The block before `next_index`. */
        bool skips_indexes; /* As Nova does, when it gives each token a block. */
    } message;
} aw_bedrock;

/* decode.c */

/* Of a record's keys, the one that names its event or exception; NULL if none is known. */
aw_token *aw_bedrock_event_key(aw_token *record);

static inline bool aw_bedrock_is_exception(aw_str name)
{
    return aw_str_ends_with(name, AW_STR("Exception"));
}

/* blocks.c: the first three take their event. */

void aw_bedrock_start_block(aw_bedrock *state, aw_token *event);
void aw_bedrock_take_delta(aw_bedrock *state, aw_token *event);
void aw_bedrock_stop_block(aw_bedrock *state, aw_token *event);

/* Takes the blocks of a reply that was not streamed. */
void aw_bedrock_take_content(aw_bedrock *state, aw_token *content);

/* Closes the blocks that have not stopped. */
void aw_bedrock_close_blocks(aw_bedrock *state);

/* completion.c: the models that only continue a text. */

bool aw_bedrock_is_completion(aw_token *record);
void aw_bedrock_take_completion(aw_reply *reply, aw_token *record);

/* bytes.c */

/* Replaces the contents of `out` with a binary member, however it was logged. False if `value`,
 * which may be NULL, is none. */
bool aw_bedrock_read_bytes(aw_heap *heap, aw_buf *out, aw_token *value);

#endif
