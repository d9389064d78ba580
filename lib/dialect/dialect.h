/* What a protocol must supply. table.def lists the protocols. */
#ifndef AW_DIALECT_DIALECT_H
#define AW_DIALECT_DIALECT_H

#include "dialect/mutation_rules.h"
#include "event/queue.h"
#include "event/sink.h"

#include <agentwire/dialect.h>

/* The first member of every dialect's state, the rest of which starts as zeros. */
typedef struct aw_decoder {
    aw_heap *heap;
    aw_queue *queue; /* For diagnostics; its arena lasts as long as the record. */
    aw_sink *sink;
    unsigned choice;
    uint64_t record_number; /* Of the one being decoded, counting those that a cache took. */
    /* See AW_DECODED_LAST_MATTERS. Whatever framing follows the record's text is in it too. */
    aw_buf last_cached_record;
} aw_decoder;

/* What a record has done, and so what the fast path may do without the decoder. */
typedef enum aw_decoded {
    AW_DECODED_ANY,   /* Anything. What was cached no longer holds. */
    AW_DECODED_ASIDE, /* Nothing that bears on earlier deltas, unless it closed their item. */
    /* One aw_sink_append() and no more. Until a record does anything else, so would any record that
     * differs only in that string, and in values that were not marked as used: see json/tape.h. */
    AW_DECODED_DELTA,
    /* The same for a message, but of the unread values the last ones matter. Each record that the
     * fast path takes in this one's place is therefore left in `last_cached_record`. */
    AW_DECODED_LAST_MATTERS,
} aw_decoded;

/* What an SSE event is to its transport. */
typedef enum aw_frame_role {
    AW_ROLE_CONTENT,
    AW_ROLE_SEQUENCED, /* Content whose numeric ids rise, so that any other is a duplicate. */
    AW_ROLE_RECOVERY,  /* The same, and it stands for events that the ids around it skip. */
    AW_ROLE_LIFECYCLE, /* Content whose id is no place to resume from. */
    AW_ROLE_HEARTBEAT, /* To be skipped, whatever its data. */
} aw_frame_role;

typedef struct aw_dialect {
    aw_dialect_info info;
    size_t state_size;
    /* Words that tell a damaged record from log noise. NULL ends the list. */
    const char *const *markers;
    /* Whether calls can come again, in a replay or a snapshot, so that closed ones are remembered.
     */
    bool restates_calls;
    bool has_batches;    /* A record may be an array, for `recognises` and `decode` alike. */
    bool carries_others; /* Its binary frames may hold the records of another dialect. */
    bool has_no_ends; /* No record ends a run, so another dialect's stream may start inside one. */
    bool signs_last;  /* Reasoning is signed only after all the text and calls of its turn. */

    /* Whether a stream with this object near its start is of this dialect. */
    bool (*recognises)(aw_token *record);

    /* Decodes one JSON object. */
    aw_decoded (*decode)(aw_decoder *decoder, aw_token *record);

    /* The rest may be NULL. */
    aw_frame_role (*role_of)(aw_decoder *decoder, const aw_frame *frame);
    void (*decode_done)(aw_decoder *decoder); /* Without it, [DONE] is stray. */
    /* At the end of the input. A run that this leaves active is truncated. */
    void (*finish)(aw_decoder *decoder);
    void (*release)(aw_decoder *decoder);
    /* Whether the record is a reply that was not streamed, and that no stream could hold. */
    bool (*is_whole_reply)(aw_token *record);

    const char *time_key; /* Of the time at which a record was sent, which its events get. */
    /* The type of the record that fails a run with its "message". Without it, that is the usual
     * {"type":"error","error":{"message":...}}. */
    const char *error_type;
    const aw_lint_profile *lint;
    aw_mutation_rules mutation;
} aw_dialect;

/* In the order in which they are asked to recognise a record. NULL ends the table. */
extern const aw_dialect *const aw_dialects[];

/* NULL if there is none. */
const aw_dialect *aw_dialect_named(const char *name);
const aw_dialect *aw_dialect_detect(aw_token *record);

/* The same for a record that the stream's own dialect does not recognise. Any server may ping. */
const aw_dialect *aw_dialect_of_foreign(aw_token *record);

#endif
