/* Peels a text down to its passages. It may be prose, or JSON, as a call's arguments are, whose
 * strings may again be either. It may come in pieces that part anything. */
#ifndef AW_REPLAY_LAYERS_H
#define AW_REPLAY_LAYERS_H

#include "replay/censor.h"

/* A zeroed one is empty. */
typedef struct aw_layer {
    aw_passage passage; /* All of prose; of JSON, what lies between strings. */
    aw_text_role role;
    unsigned level;

    /* Of the string that this text stands in. */
    unsigned escape_len;
    int32_t unit;
    int32_t high_half;

    enum { AW_UNDECIDED, AW_PROSE, AW_JSON, AW_JSON_STRING } state;
    size_t depth;
    uint64_t objects; /* A bit for each open container, the innermost lowest. */
    bool expects_key;
    aw_text_role member_role;
    uint64_t member_key;
    struct aw_layer *inner;
} aw_layer;

/* The role of a string that is the value of this member. */
aw_text_role aw_role_under(aw_str key);

/* Says what the text is, before its first piece. `key` is 0 outside JSON. */
void aw_layer_start(aw_layer *layer, aw_text_role role, uint64_t key);

/* Adds a piece that is held from `offset` on: as it is, or as it stands between quotes. */
void aw_layer_add(aw_censor *censor, aw_layer *layer, aw_str text, uint64_t offset);
void aw_layer_add_escaped(aw_censor *censor, aw_layer *layer, aw_str text, uint64_t offset);

/* Ends a text that turns out to be a snapshot, and starts the next one. */
void aw_layer_restate(aw_censor *censor, aw_layer *layer);

/* These do as a passage's do. */
void aw_layer_search(aw_censor *censor, aw_layer *layer, bool is_all);
uint64_t aw_layer_first_open(const aw_layer *layer);
void aw_layer_free(aw_heap *heap, aw_layer *layer);

#endif
