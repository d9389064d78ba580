/* What a turn and a chat hold. */
#ifndef AW_TURN_TURN_H
#define AW_TURN_TURN_H

#include "dialect/api.h"
#include "read/options.h"

#include <agentwire/conversation.h>

struct aw_turn {
    aw_heap heap;
    aw_reader *reader;
    const aw_chat *chat;
    const char *dialect; /* NULL until it is known. */
    const aw_api *api;   /* NULL also if the dialect has none. */
    aw_conversation *conversation;
    aw_json *json;
    size_t run_count;
    bool is_broken;
    bool is_cut;
    aw_error breach; /* The first error that the reader reported. */

    /* The rest is of one response. */
    aw_gathered reply;
    size_t capacity;
    aw_arena arena;
    aw_map by_place;
    aw_map by_message;
    aw_map by_call;
    aw_kept_block *described; /* By the last piece, if that is of the record being taken. */
    uint64_t described_at;
    size_t first_pending;
    aw_turn **others; /* By choice; NULL if there are none. */
    aw_str failure;   /* The message of a failed run. */
    aw_buf verbatim;  /* A reply that was not streamed. */
};

struct aw_chat {
    aw_heap heap;
    aw_options options;
    const aw_api *api; /* NULL for a request that was given whole. */
    aw_object request;
    aw_json *json;
    aw_buf model;
    aw_buf key; /* As its header has it. */
    aw_buf url;
    bool omits_reasoning;
};

/* blocks.c */

void aw_turn_take_native(aw_turn *turn, const aw_event *event);
void aw_turn_take_text(aw_turn *turn, const aw_event *event);
void aw_turn_take_signature(aw_turn *turn, const aw_event *event);
void aw_turn_take_call(aw_turn *turn, const aw_event *event);
void aw_turn_end_message(aw_turn *turn, const aw_message *message);

/* Puts the blocks in order, and gives each call an id of its own. */
void aw_turn_settle_blocks(aw_turn *turn);

void aw_turn_drop_blocks(aw_turn *turn);

/* choices.c */

/* Passes a chunk on to the turns of the other choices that it speaks of. */
void aw_turn_feed_others(aw_turn *turn, aw_token *chunk);

/* Ends and gives each of those turns, from `*cursor` 0 until NULL. */
aw_turn *aw_turn_end_other(aw_turn *turn, size_t *cursor);

void aw_turn_drop_others(aw_turn *turn);

/* turn.c */

/* Whether it is a call of the client's that has no result yet. */
static inline bool aw_block_waits(const aw_kept_block *block)
{
    return aw_block_is_clients_call(block) && !(block->view.flags & AW_CALL_ANSWERED);
}

static inline bool aw_block_can_run(const aw_kept_block *block)
{
    return block->view.status == AW_CALL_VALID || block->view.status == AW_CALL_UNCHECKED;
}

/* Whether the turn has a reply that has ended, however badly, in a dialect that has an API. */
aw_status aw_turn_check_ended(const aw_turn *turn, aw_error *error);

/* Makes `*json` a writer with nothing in it. False on failure. */
bool aw_renew_json(aw_heap *heap, aw_json **json);

/* Gives what was written; absent on failure. */
aw_str aw_take_json(aw_heap *heap, const aw_json *json);

/* Writes `object` with a renewed `*json`, and gives that. */
aw_str aw_print_object(aw_heap *heap, aw_json **json, const aw_object *object);

#endif
