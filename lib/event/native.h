/* A piece of a reply in its provider's own form, which a turn needs in order to send it back.
 *
 * Text and arguments are not among the pieces: a turn has those from the usual events. A decoder
 * gives pieces through aw_sink_native(), and the same dialect's `gather` takes them
 * (dialect/api.h).
 */
#ifndef AW_EVENT_NATIVE_H
#define AW_EVENT_NATIVE_H

#include "json/token.h"

typedef enum aw_native_kind {
    AW_NATIVE_REPLY,    /* Members of the reply itself. */
    AW_NATIVE_BLOCK,    /* A new block, which takes `place` over. */
    AW_NATIVE_DETAIL,   /* More about the block at `place`. */
    AW_NATIVE_DONE,     /* That block as it ends. */
    AW_NATIVE_RESTATED, /* That block again, in the reply's last record. */
} aw_native_kind;

typedef struct aw_native {
    aw_native_kind kind;
    uint64_t place;
    aw_token *value; /* It lasts as long as the record. NULL only ties a block to its item. */
} aw_native;

#endif
