/* Gemini's keys are in camel case on the wire, and in snake case when its Python SDK saves them. */
#ifndef AW_DIALECT_GEMINI_KEYS_H
#define AW_DIALECT_GEMINI_KEYS_H

#include "dialect/provider.h"

/* If an object has both, the one in camel case stands, whichever comes first. */
AW_INLINE void aw_gemini_pick(aw_token *key, const char *camel, const char *snake, aw_token **value)
{
    aw_str wire_name = {camel, strlen(camel)};

    if (key[1].kind != AW_TOKEN_NULL &&
        (aw_tape_spells(key, wire_name) || (aw_tape_spells(key, (aw_str){snake, strlen(snake)}) &&
                                            !(*value && aw_tape_spells(*value - 1, wire_name)))))
        *value = key + 1;
}

AW_INLINE aw_token *aw_gemini_get(aw_token *object, const char *camel, const char *snake)
{
    aw_token *value = NULL;

    if (AW_LIKELY(!aw_tape_may_repeat(object))) {
        value = aw_tape_get(object, camel);
        return value ? value : aw_tape_get(object, snake);
    }
    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key))
        aw_gemini_pick(key, camel, snake, &value);
    return value;
}

/* Code Assist wraps each chunk. */
static inline aw_token *aw_gemini_unwrap(aw_token *record)
{
    aw_token *inner = aw_tape_get_kind(record, "response", AW_TOKEN_OBJECT);

    return inner && !aw_tape_get(record, "candidates") ? inner : record;
}

static inline bool aw_gemini_continues(aw_token *object)
{
    return aw_tape_is(aw_gemini_get(object, "willContinue", "will_continue"), AW_TOKEN_TRUE);
}

#endif
