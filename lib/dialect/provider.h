/* What model providers write alike: errors, finish reasons and content blocks. */
#ifndef AW_DIALECT_PROVIDER_H
#define AW_DIALECT_PROVIDER_H

#include "dialect/reply.h"

/* For one pass over an object's keys: notes the value of `key` if that is `name`. Null is absent.
 */
AW_INLINE void aw_pick(aw_token *key, const char *name, aw_token **value)
{
    if (aw_tape_spells(key, (aw_str){name, strlen(name)}))
        *value = key[1].kind == AW_TOKEN_NULL ? NULL : key + 1;
}

/* Whether the value of an "error" member, which may be NULL, reports one. */
static inline bool aw_is_error(aw_token *error)
{
    return error &&
           (aw_tape_first_key(error) || aw_has_text(error) || error->kind == AW_TOKEN_TRUE);
}

/* The error that a record reports, by a member, by its type or by its SSE event; else NULL. */
aw_token *aw_error_of(aw_decoder *decoder, aw_token *record);

/* What an error object says, or failing that the whole of it. */
aw_str aw_error_message(aw_decoder *decoder, aw_token *error);

/* Fails the run with an error object or message. */
void aw_reply_fail_with(aw_reply *reply, aw_token *error);

/* Reports a record that is neither of the dialect nor an error, or fails the run if it is one. */
void aw_reply_refuse_record(aw_reply *reply, aw_token *record, const char *expected);

/* Whether the choice or candidate with this `index`, which may be NULL, is the one to read. */
bool aw_reply_is_chosen(aw_reply *reply, aw_token *index);

/* The first call of a response whose calls come whole. A zeroed one is none. */
typedef struct aw_first_call {
    bool is_known;
    uint64_t name;   /* Its hash. */
    uint64_t record; /* Its offset. */
} aw_first_call;

/* Notes a call, and returns whether it is in a later record than the first, and has its name. */
bool aw_first_call_recurs(aw_decoder *decoder, aw_first_call *first, aw_str name);

/* Takes `object[key]` if it is there. */
AW_INLINE void aw_update_count(uint64_t *count, aw_token *object, const char *key)
{
    aw_token *value = aw_tape_get(object, key);

    if (value)
        *count = aw_count_of(value);
}

/* Takes a cost, in units of so many dollars, if `number` is one. */
void aw_take_cost(aw_usage *totals, const aw_token *number, double dollars_each);

/* Takes the cost that OpenRouter or xAI adds to a "usage", if it is there. */
void aw_update_cost(aw_usage *totals, aw_token *usage);

/* Of their counts alone. */
aw_usage aw_usage_sum(aw_usage a, aw_usage b);

/* The "text" of each block of the array `content`, joined; or `content`, if it is a string. */
aw_str aw_joined_text(aw_decoder *decoder, aw_token *content);

/* A string decoded, any other value as written, and empty text for NULL. */
aw_str aw_text_or_json(aw_decoder *decoder, aw_token *value);

/* finish.c */

/* AW_FINISH_NONE for a word that is not known. */
aw_finish aw_known_finish(aw_str reason);

/* The same, but what is not known is a failure, and no word at all is a normal end. */
aw_finish aw_finish_named(aw_str reason);

/* Whether the word says that the response has a call. */
bool aw_finish_promises_call(aw_str reason);

#endif
