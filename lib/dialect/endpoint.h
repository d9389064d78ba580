/* What a protocol supplies about its requests and refusals. endpoints.def lists those that do. */
#ifndef AW_DIALECT_ENDPOINT_H
#define AW_DIALECT_ENDPOINT_H

#include "base/str.h"
#include "dialect/mutation_rules.h"

#include <agentwire/endpoint.h>

/* Any member but the first may be NULL. */
typedef struct aw_endpoint {
    const char *dialect;
    aw_key_list paths;                        /* The ends of those that ask for a reply. */
    aw_key_list asides;                       /* Whole parts of those that do not. */
    bool (*knows_body)(const aw_value *body); /* At any path. */

    /* Without it, every request does. It may change `*framing` from the dialect's usual one. */
    bool (*streams)(aw_str target, const aw_value *body, aw_framing *framing);
    /* Writes the members of the outermost object. */
    void (*write_error)(aw_json *json, unsigned status, aw_str message);
} aw_endpoint;

/* The `streams` of an API whose requests say "stream":true. */
bool aw_asks_for_stream(aw_str target, const aw_value *body, aw_framing *framing);

/* The `write_error` of an API whose errors are only a "message". */
void aw_write_bare_error(aw_json *json, unsigned status, aw_str message);

/* A list of these ends with the status 0, which stands for any other from 500 on. Its first row
 * stands for any other below that. */
typedef struct aw_status_word {
    unsigned status;
    const char *word;
} aw_status_word;

const char *aw_word_for_status(const aw_status_word *words, unsigned status);

#endif
