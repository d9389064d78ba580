/* JSON Patch (RFC 6902), all or nothing. */
#ifndef AW_JSON_PATCH_H
#define AW_JSON_PATCH_H

#include "json/node.h"

typedef struct aw_patch_rules {
    uint64_t max_size; /* Of the document's compact text, after any operation. */
    size_t max_depth;
    bool skips_unknown_operations;
} aw_patch_rules;

/* Replaces `*document` with the patched one. `patch` is on a whole tape, and may be NULL.
 *
 * Returns AW_OK. Otherwise the document is as it was, and `error` says why: AW_ERR_INVALID if the
 * patch does not apply, AW_ERR_LIMIT, or the heap's failure. */
aw_status aw_patch_apply(aw_nodes *nodes, aw_node **document, aw_token *patch,
                         const aw_patch_rules *rules, aw_error *error);

#endif
