/* The Responses decoder's state, and what its files ask of one another. */
#ifndef AW_DIALECT_OPENAI_RESPONSES_RESPONSES_H
#define AW_DIALECT_OPENAI_RESPONSES_RESPONSES_H

#include "dialect/openai_responses/types.h"
#include "dialect/provider.h"

/* What the events' sequence numbers have shown. */
typedef struct aw_sequence {
    uint64_t lead;      /* An event's number less its record's, while no event is lost. */
    uint64_t lost_last; /* How many were lost after the last item began, and outside any. */
    bool counts;        /* Some number was the one expected. */
    bool has_gap;
} aw_sequence;

typedef struct aw_responses {
    aw_reply reply;
    aw_slots checked; /* The items as the official SDK has them, when linting. */
    /* The rest is of one response. */
    aw_sequence sequence;
    uint64_t doubts; /* Counts what may have left any open item with wrong deltas. */
    aw_rule doubt;   /* The last of those. */
    uint64_t index_count;
    size_t latest[AW_ITEM_KINDS]; /* The position of each kind's last item, plus one. */
    size_t open_calls;
    /* Calls of unknown types that no output has answered, and the type of the last. */
    size_t unknown_calls;
    char unknown_type[48];
    bool was_created;
    bool resumed;    /* The stream starts in the middle of the response. */
    bool is_listing; /* The final output is being read. */
    bool has_tools;
    bool hosts_shell;
    bool has_text;
    bool has_reasoning;
    bool has_refusal;
} aw_responses;

typedef struct aw_output_item {
    aw_slot slot; /* A call is not opened in the sink before a record says what it is. */
    const aw_item_type *type;
    uint64_t id; /* These four are as in aw_item_form. */
    uint64_t call_id;
    uint64_t name;
    uint64_t name_space;
    uint64_t statement;   /* The hash of the whole input, once a record has given it. */
    uint64_t doubts;      /* The response's, when the item began. */
    size_t listed;        /* Its position in the final output, plus one. */
    size_t part_start;    /* In a message's text. */
    size_t confirmed_len; /* How much of it the parts' done events have confirmed. */
    unsigned flags;       /* A call's. */
    bool headless;        /* Its start was not seen, so its deltas may lack their beginning. */
    bool is_done;         /* A call may stay open after that, for the final output to settle. */
    bool streamed;        /* A delta has had text. */
    bool disputed;        /* Its input stands only if another record gives it again. */
    bool guessed;         /* A delta had an id that no item has, and went by its index. */
    bool is_signed;
    bool shares_index; /* With an item that was open at the same time. */
    bool shares_id;    /* And its id too. */
} aw_output_item;

/* Whether two hashes are both given, and differ. */
static inline bool aw_hashes_differ(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

static inline bool aw_item_is_clients_call(const aw_output_item *item)
{
    return item->type->kind == AW_ITEM_CALL && !(item->flags & AW_CALL_SERVER);
}

/* Notes that the deltas of any open item may be wrong, for the reason that `rule` gives. */
static inline void aw_responses_doubt(aw_responses *state, aw_rule rule)
{
    aw_reply_mark_uncacheable(&state->reply);
    state->doubts++;
    state->doubt = rule;
}

/* items.c */

enum { AW_NO_INDEX = -1 };

/* An event's `output_index`, or AW_NO_INDEX. */
int64_t aw_item_index(aw_token *event);

/* The last item of a kind at an index, or at any if there is none. NULL if there is none. */
aw_output_item *aw_item_at(aw_responses *state, int64_t index, aw_item_kind kind);

typedef enum aw_routing {
    AW_BY_ID,
    AW_BY_INDEX, /* The event has no id, or needs none. */
    AW_BY_GUESS, /* No item has its id, as on servers that change ids with every event. */
    AW_UNCLEAR,  /* It may as well be for another call. */
} aw_routing;

/* The item that a delta or the like is for, open or not; NULL if there is none. */
aw_output_item *aw_item_route(aw_responses *state, aw_token *event, aw_item_kind kind,
                              aw_routing *routing);

/* The item that has an id of `form`; NULL if there is none. `index` chooses among several.
 * Unless `listed` is 0, one that has another place in the final output is passed over. */
aw_output_item *aw_item_named_by(aw_responses *state, const aw_item_form *form, int64_t index,
                                 size_t listed);

/* `id` is a hash, or 0. NULL on failure. */
aw_output_item *aw_item_new(aw_responses *state, const aw_item_type *type, int64_t index,
                            uint64_t id);

/* Lets the item be found by the ids of `form`. */
void aw_item_take_ids(aw_responses *state, aw_output_item *item, const aw_item_form *form);

void aw_item_mark_done(aw_responses *state, aw_output_item *item);

/* Gives a turn the item in a final form, or if `object` is NULL, its message or call. */
void aw_item_give_native(aw_responses *state, const aw_output_item *item, aw_token *object);

/* calls.c */

/* Takes the item as it is added. */
void aw_call_item_start(aw_responses *state, aw_output_item *item, const aw_item_form *form);

void aw_call_item_take_delta(aw_responses *state, aw_output_item *item, aw_token *event);

/* Takes a whole input, which may be empty, also for a call that is closed. */
void aw_call_item_take_input(aw_responses *state, aw_output_item *item, aw_str input,
                             const aw_token *where);

/* Whether `input` is empty, or has the value of the call's. */
bool aw_call_item_has_input(aw_responses *state, const aw_output_item *item, aw_str input);

/* Whether `form` has the call's name and input, whatever its ids. */
bool aw_call_item_is_like(aw_responses *state, const aw_output_item *item,
                          const aw_item_form *form);

/* Takes the item in its final form, also for a call that is closed. The call stays open if a later
 * record could still settle its input. */
void aw_call_item_finish(aw_responses *state, aw_output_item *item, const aw_item_form *form);

void aw_call_item_close(aw_responses *state, aw_output_item *item, aw_closing closing);

/* Gives `call`, which may be 0, the result in `object[key]`, if there is one. */
void aw_call_item_take_result(aw_reply *reply, aw_item call, const aw_item_form *form,
                              const char *key);

/* messages.c */

/* A message opens with its first part, since many items have none. */
aw_item aw_text_item_message(aw_responses *state, aw_output_item *item);

void aw_text_item_start_part(aw_responses *state, aw_output_item *item);

/* Takes the whole text of a part. */
void aw_text_item_end_part(aw_responses *state, aw_output_item *item, aw_token *whole);

/* Closes the item with its final form, which may be NULL. */
void aw_text_item_close(aw_responses *state, aw_output_item *item, aw_token *object);

/* Passes on the signature of reasoning, which may come only in the final output. */
void aw_text_item_sign(aw_responses *state, aw_output_item *item, aw_token *object);

/* tools.c */

/* Takes the tools of a response, which every lifecycle event repeats. */
void aw_responses_take_tools(aw_responses *state, aw_token *response);

/* Takes what an item of that type does to the tools, if anything. */
void aw_responses_take_tool_item(aw_responses *state, aw_str type, aw_token *item);

/* events.c */

typedef enum event_role {
    EVENT_DELTA, /* The only ones that a stencil may take. */
    EVENT_ITEM,
    EVENT_CREATED,
    EVENT_PROGRESS,
    EVENT_TERMINAL,
    EVENT_IGNORED,
} event_role;

typedef struct event_type event_type;
typedef void aw_item_event(aw_responses *state, aw_token *event, const event_type *type);

struct event_type {
    aw_str name;
    event_role role;
    const aw_item_type *item;
    aw_item_event *take;
    const char *key; /* Of what it carries. Of a terminal event: the status that it stands for. */
};

aw_item_event aw_responses_add_item;
aw_item_event aw_responses_end_item;
aw_item_event aw_responses_take_delta;
aw_item_event aw_responses_take_whole;
aw_item_event aw_responses_start_part;

/* Takes an item in its final form. `item` is NULL if no event has told of it. Returns the item,
 * or NULL on failure. */
aw_output_item *aw_responses_finish_item(aw_responses *state, aw_output_item *item,
                                         const aw_item_form *form, int64_t index);

/* Takes a whole item that stands alone, as in a log. Returns its call, if it is one. */
aw_item aw_responses_take_lone_item(aw_responses *state, const aw_item_form *form);

/* output.c */

/* Takes from `output`, which may be NULL, what no event has told, and closes what is left open. */
void aw_responses_take_output(aw_responses *state, aw_token *output);

/* official.c */

/* `type` is that of the item which the event fills, or NULL. */
void aw_responses_check_officially(aw_responses *state, aw_token *event, const aw_item_type *type);

#endif
