/* The types of output items, and what an item's own fields say of it. */
#ifndef AW_DIALECT_OPENAI_RESPONSES_TYPES_H
#define AW_DIALECT_OPENAI_RESPONSES_TYPES_H

#include "dialect/reply.h"

typedef enum aw_item_kind {
    AW_ITEM_OTHER,
    AW_ITEM_MESSAGE,
    AW_ITEM_REASONING,
    AW_ITEM_CALL,
    AW_ITEM_KINDS,
} aw_item_kind;

typedef struct aw_item_type {
    aw_str name;
    aw_item_kind kind;
    unsigned flags;        /* Of its calls, unless an item says who runs it. */
    const char *inputs[2]; /* The keys that may hold them. With none, all its own fields do. */
    const char *output;
    const char *tool; /* When the server runs it, for an item with no name of its own. */
} aw_item_type;

/* The rows of aw_item_types for the items that deltas fill. */
enum {
    AW_FUNCTION_CALL_ITEM,
    AW_MESSAGE_ITEM,
    AW_REASONING_ITEM,
    AW_CUSTOM_CALL_ITEM,
    AW_MCP_CALL_ITEM,
    AW_CODE_CALL_ITEM,
};

extern const aw_item_type aw_item_types[];

/* An item as a record gives it. */
typedef struct aw_item_form {
    aw_token *object;
    const aw_item_type *type;
    aw_call_info call;
    /* Hashes, each 0 if there is no such field. */
    uint64_t id;
    uint64_t call_id;
    uint64_t name;
    uint64_t name_space;
} aw_item_form;

/* 0 for absent text. */
uint64_t aw_word_hash(const aw_reply *reply, aw_str word);

/* Whether a shell tool, or a call of one, names a container of the server's. */
bool aw_is_hosted_shell(aw_reply *reply, aw_token *object);

/* `hosts_shell` is for a shell call that names no environment. */
aw_item_form aw_item_form_of(aw_reply *reply, aw_token *object, bool hosts_shell);

/* Whether the item is a call that leaves it to a later record to say who runs it. */
bool aw_item_lacks_runner(const aw_item_form *form);

/* A call's input as JSON text; free text lacks its closing quote. Empty if there is none. */
aw_str aw_item_input_text(aw_reply *reply, const aw_item_type *type, aw_token *input);
aw_str aw_item_input(aw_reply *reply, const aw_item_form *form);

/* NULL if the type is not known. */
const aw_item_type *aw_item_type_named(aw_token *type);

#endif
