/* The output items of a response: messages, reasoning and calls. */
#ifndef AW_DIALECT_OPENAI_RESPONSES_ITEMS_H
#define AW_DIALECT_OPENAI_RESPONSES_ITEMS_H

#include "dialect/reply.h"

typedef struct aw_responses {
    aw_reply reply;
    bool resumed; /* The stream starts in the middle of the response. */
    bool has_tools;
    bool has_text;
    bool has_reasoning;
    bool has_refusal;
} aw_responses;

typedef enum aw_item_kind {
    AW_ITEM_OTHER,
    AW_ITEM_MESSAGE,
    AW_ITEM_REASONING,
    AW_ITEM_CALL,      /* Its input is JSON text. */
    AW_ITEM_FREE_CALL, /* Its input is any text. */
    AW_ITEM_RESULT,
} aw_item_kind;

typedef struct aw_item_type {
    aw_str name;
    aw_item_kind kind;
    const char *input;
    const char *output; /* Only the calls that the server runs have one. */
    const char *tool;   /* For an item with no name of its own. */
} aw_item_type;

typedef struct aw_output_item {
    aw_slot slot;
    aw_item_kind kind;
    size_t part_start; /* In a message's text. */
    bool headless;     /* Its start was not seen, so its deltas may lack their beginning. */
    bool is_late;      /* Only the final output has it. */
    bool stated;       /* An event has given a call's whole input. */
} aw_output_item;

static inline bool aw_item_is_call(aw_item_kind kind)
{
    return kind == AW_ITEM_CALL || kind == AW_ITEM_FREE_CALL;
}

/* Whether the deltas `said` are the end of `whole`, whose start came before the stream's. */
static inline bool aw_item_missed_start(const aw_output_item *item, aw_str said, aw_str whole)
{
    return item->headless && aw_str_ends_with(whole, said);
}

const aw_item_type *aw_item_type_of(aw_token *object);

/* The item that an event is about, open or not; NULL if there is none. */
aw_output_item *aw_item_find(aw_reply *reply, aw_token *event, aw_item_kind kind);

/* The item of the call `object`, by its id; NULL if there is none. */
aw_output_item *aw_item_find_call(aw_reply *reply, const aw_item_type *type, aw_token *object);

/* `event`, which may be NULL, gives the index. NULL on failure. */
aw_output_item *aw_item_new(aw_reply *reply, aw_token *event, aw_item_kind kind);

void aw_item_open_call(aw_reply *reply, aw_output_item *item, aw_str id, aw_str name,
                       bool is_server);

/* A new item, with its call if it is one. */
aw_output_item *aw_item_open(aw_reply *reply, aw_token *event, const aw_item_type *type,
                             aw_token *object);

/* A message opens with its first part, since many items have none. */
aw_item aw_item_message(aw_responses *state, aw_output_item *item);

/* Takes a call's whole input, which may be NULL, over its deltas. */
void aw_item_state_input(aw_reply *reply, aw_output_item *item, aw_token *input, bool is_built_in);

void aw_item_close(aw_reply *reply, aw_output_item *item, aw_closing closing);

/* Starts a part of the reasoning, as they have no breaks of their own. */
void aw_item_break_paragraph(aw_responses *state, aw_output_item *item);

/* Closes an item with its final form. */
void aw_item_finish(aw_responses *state, aw_output_item *item, const aw_item_type *type,
                    aw_token *object);

#endif
