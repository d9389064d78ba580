/* What a protocol supplies about its requests: where they go, how they are written, and how a reply
 * goes back in the next. table.def lists those that do. turn/ does all that their clients have in
 * common, and endpoint.c all that their servers have. */
#ifndef AW_DIALECT_API_H
#define AW_DIALECT_API_H

#include "base/error.h"
#include "dialect/mutation_rules.h"
#include "event/native.h"
#include "json/object.h"

#include <agentwire/chat.h>

/* A block as a turn keeps it. */
typedef struct aw_kept_block {
    aw_block view;
    aw_object form;       /* The provider's own. It is empty if the block had no piece. */
    aw_object restated;   /* A later one, if the provider gives two that differ. */
    uint64_t rank;        /* Blocks are sorted by it, and then stay in their order. */
    bool is_cut;          /* The provider has said that it is incomplete. */
    bool is_withdrawn;    /* Given up by the producer, or a repeat of a call. */
    bool takes_one_delta; /* Any more text starts another block. */
    bool is_sealed;       /* It takes no text at all. */

    /* Of a call. */
    aw_str sent_id; /* Its own id, or another if that is missing or taken. */
    aw_str result;  /* Absent if it has none, and needs none. Not empty if it is an error. */
    bool is_error;

    /* The rest are turn/'s own. */
    size_t position;
    uint64_t owner; /* Its message's or call's index plus one, or 0. */
    bool is_pinned; /* All text of its message goes to it. */
    aw_buf text;
} aw_kept_block;

/* A reply as a turn keeps it. */
typedef struct aw_gathered {
    aw_heap *heap;
    aw_kept_block **blocks;
    size_t count;
    aw_object form; /* Of the reply itself. */
    aw_finish finish;
    unsigned choice; /* The one that is read. */
    uint64_t notes;  /* For the dialect's own use. */
} aw_gathered;

/* What a first request is made from. */
typedef struct aw_opening {
    aw_heap *heap;
    aw_json *json;
    const char *model;
    const aw_tools *tools;
    aw_error *error;
    aw_status status; /* Set by what refuses to write it. */
} aw_opening;

/* What a later one is made from. */
typedef struct aw_sequel {
    const aw_gathered *reply;
    aw_json *json; /* Inside the array of what is added to the history. */
    aw_heap *heap; /* The request's. */
    aw_object *request;
    aw_str said;
    const aw_value *messages; /* For an API that `folds`: the whole conversation. */
    bool omits_reasoning;
    aw_error *error;

    /* Set by write_turn. */
    size_t result_count;
    bool replaces_history;
} aw_sequel;

/* What a provider's APIs share. */
typedef struct aw_provider {
    aw_provider_info info;
    const char *key_header; /* NULL for a bearer token. */
    aw_header header;       /* Another that it wants. */
    /* Writes the members of a refusal's outermost object. */
    void (*write_error)(aw_json *json, unsigned status, aw_str message);
} aw_provider;

typedef struct aw_api {
    aw_api_info info;

    /* An agent has none of these, since each has a path of its own. Only `path` is required. */
    const char *version;    /* The start of a path, where the provider's variable leaves it out. */
    const char *model_path; /* What comes next, if the model's name follows it. */
    const char *path;       /* The end of one that asks for a stream. */
    const char *other_path; /* Of another, which chats do not use. */
    const char *whole_path; /* Of one that does not. Without it, the body's "stream" says which. */
    const char *query;      /* Without it, a stream is a JSON array. */
    bool streams_unasked;   /* If the body has no "stream". */
    aw_key_list asides;     /* Whole parts of the paths that ask for no reply. */

    /* Only an agent has these. */
    bool (*knows_body)(const aw_value *body);
    aw_key_list (*invented_ids)(const aw_value *body); /* See aw_invented_ids(); NULL if none. */

    /* The rest are for chats, and an API that is only served has none of them. */
    const char *history_key;
    const char *choices_key; /* Of the alternatives in a reply, if it can have several. */
    /* A member that only the tools of other APIs have. */
    const char *foreign_tool_key;
    /* The reply's events are folded into the request's history and "state", as by conversation.h.
     */
    bool folds;

    /* Writes the members of a first request, apart from its history. */
    void (*write_settings)(aw_opening *opening);
    /* Writes an item of the history. */
    void (*write_user_text)(aw_heap *heap, aw_json *json, aw_str text);
    /* Takes a piece that has a value. `block` is NULL for AW_NATIVE_REPLY. A new one is an
     * AW_BLOCK_OTHER, unless the piece ties it to a message or a call. */
    void (*gather)(aw_gathered *reply, aw_kept_block *block, const aw_native *piece);
    /* Writes the items that stand for the reply and the results. If it takes `said` among them, it
     * makes that absent. */
    aw_status (*write_turn)(aw_sequel *sequel);

    /* The rest may be NULL. */
    /* Changes the request's other members, once the history has grown. */
    void (*update_request)(aw_sequel *sequel);
    /* Writes the members of the reply as it is without streaming. */
    void (*write_whole)(const aw_gathered *reply, aw_json *json);
} aw_api;

/* NULL follows the last. */
extern const aw_api *const aw_apis[];

/* NULL if chats have none of that name, or `name` is NULL. */
const aw_api *aw_api_named(const char *name);

/* NULL for an agent's API. */
static inline const aw_provider *aw_provider_of(const aw_api *api)
{
    return (const aw_provider *)api->info.provider;
}

/* For servers (endpoint.c) */

/* The places in a request's body where its client puts ids that are new in every run, as JSON
 * Pointers in which a step * stands for any. */
aw_key_list aw_invented_ids(const aw_value *body);

/* The `write_error` of a provider whose errors are only a "message". */
void aw_write_bare_error(aw_json *json, unsigned status, aw_str message);

/* A list of these ends with the status 0, which stands for any other from 500 on. Its first row
 * stands for any other below that. */
typedef struct aw_status_word {
    unsigned status;
    const char *word;
} aw_status_word;

const char *aw_word_for_status(const aw_status_word *words, unsigned status);

/* For writing a first request */

/* The schema to offer for a tool. If there can be none, this fails the opening, and gives {}. */
aw_str aw_offered_schema(aw_opening *opening, const aw_tool *tool);

/* Writes it as the schema of an object. */
void aw_write_tool_schema(aw_opening *opening, const aw_tool *tool, const char *key);

/* Writes a tool's name, its description, and its schema under `schema_key`, into an open object. */
void aw_write_tool(aw_opening *opening, const aw_tool *tool, const char *schema_key);

/* Writes "model", "stream" and any "tools", as [{"type":"function","function":{...}}]. */
void aw_write_chat_settings(aw_opening *opening);

/* Writes {"role":"user","content":TEXT}. */
void aw_write_user_message(aw_heap *heap, aw_json *json, aw_str text);

/* For writing a turn */

/* Opens {"role":ROLE,KEY:[ and closes it. */
void aw_begin_message(aw_json *json, const char *role, const char *key);
void aw_end_message(aw_json *json);

/* For an API whose turn is a message of blocks, and whose results are the blocks of the next. */
typedef struct aw_block_writers {
    bool (*goes_back)(const aw_sequel *sequel, const aw_kept_block *block); /* Not a call. */
    void (*block)(const aw_gathered *reply, const aw_kept_block *block, bool whole, aw_json *json);
    void (*result)(const aw_kept_block *call, aw_json *json);
    void (*text)(aw_json *json, aw_str text);
} aw_block_writers;

void aw_write_turn_of_blocks(aw_sequel *sequel, const aw_block_writers *writers);

/* Adds `item`, unless it is NULL, to the array under `key`. */
void aw_add_to_list(aw_heap *heap, aw_object *object, const char *key, aw_token *item);

/* What is between the quotes of a JSON string, with its escapes. Absent for any other value. */
static inline aw_str aw_unquoted(aw_str json)
{
    return json.len > 1 && *json.data == '"' ? (aw_str){json.data + 1, json.len - 2} : AW_NO_STR;
}

#define AW_EACH_BLOCK(reply, block)                                                        \
    for (aw_kept_block *const *each_ = (reply)->blocks, *(block) = NULL;                   \
         (reply)->count && each_ < (reply)->blocks + (reply)->count && ((block) = *each_); \
         each_++)

static inline aw_str aw_block_member(const aw_gathered *reply, const aw_kept_block *block,
                                     const char *key)
{
    return aw_object_get(reply->heap, &block->form, key);
}

/* Whether it is a call that can go back: one that has a name, and stands. */
static inline bool aw_block_is_call(const aw_kept_block *block)
{
    return block->view.kind == AW_BLOCK_CALL && block->view.name.len && !block->is_withdrawn;
}

static inline bool aw_block_is_clients_call(const aw_kept_block *block)
{
    return aw_block_is_call(block) && !(block->view.flags & AW_CALL_SERVER);
}

static inline bool aw_block_has_object(const aw_kept_block *block)
{
    return aw_value_type(block->view.args) == AW_TYPE_OBJECT;
}

/* A call's arguments if they are an object, and otherwise {}, which every server takes. */
static inline aw_str aw_block_object(const aw_kept_block *block)
{
    return aw_block_has_object(block) ? aw_value_json(block->view.args) : AW_STR("{}");
}

/* Whether any block of that kind has text. */
bool aw_has_text_of(const aw_gathered *reply, aw_block_kind kind);

/* Writes the text of all such blocks as one string. */
void aw_write_text_of(const aw_gathered *reply, aw_block_kind kind, aw_json *json, const char *key);

/* Writes a call's input as text. One that is not whole stays as it is only in a `whole` reply. */
void aw_write_input_text(const aw_kept_block *call, bool whole, aw_json *json, const char *key);

/* Writes a call's result for an API in which only its text can say that it failed. */
void aw_write_result_text(const aw_gathered *reply, const aw_kept_block *call, aw_json *json,
                          const char *key);

/* NULL if `json` is absent or not JSON. Free the result with aw_free(). */
aw_value *aw_parse_member(aw_heap *heap, aw_str json);

#endif
