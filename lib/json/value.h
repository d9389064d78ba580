/* The tree behind aw_value: decoded, immutable, and all in one block. */
#ifndef AW_JSON_VALUE_H
#define AW_JSON_VALUE_H

#include "base/heap.h"
#include "json/token.h"

#include <agentwire/value.h>

struct aw_value {
    const char *json;
    const char *key;
    union {
        const char *text;
        const aw_value *children;
    };
    uint32_t json_len;
    uint32_t key_len;
    uint32_t len; /* Of `text` or `children`. */
    aw_type type;
};

/* The type of the value that `token` starts. */
static inline aw_type aw_type_of_token(const aw_token *token)
{
    static const aw_type types[] = {AW_TYPE_NULL,   AW_TYPE_BOOLEAN, AW_TYPE_BOOLEAN,
                                    AW_TYPE_NUMBER, AW_TYPE_STRING,  AW_TYPE_ARRAY,
                                    AW_TYPE_OBJECT};

    return types[token->kind];
}

/* aw_value_parse() on a heap that exists already. Free the result with aw_free(). */
aw_status aw_value_build(aw_heap *heap, aw_str text, size_t max_depth, aw_value **value,
                         aw_error *error);

#endif
