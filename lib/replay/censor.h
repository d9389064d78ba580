/* Finds secrets in decoded text, and marks the bytes of the stream that spelt them.
 *
 * A character becomes one star however it was escaped, so that two spellings of one text still
 * agree afterwards. Offsets count the bytes that were held. */
#ifndef AW_REPLAY_CENSOR_H
#define AW_REPLAY_CENSOR_H

#include "base/map.h"
#include "replay/secrets.h"

/* For one secret, so that a request can tell them from other stars. */
enum { AW_FEWEST_STARS = sizeof AW_REDACTED - 1 };

/* Set the first two members and `search.heap`, and zero the rest. */
typedef struct aw_censor {
    aw_heap *heap;
    const aw_secrets *secrets;
    aw_search search;
    uint64_t hidden_count;
    uint64_t record; /* Counts them. */
    uint64_t passage_count;

    aw_buf held;
    uint64_t held_offset; /* Of its start. */
    size_t released;      /* So much of it is spent. */
    uint16_t *marks;      /* One for each of its bytes. */
    size_t mark_capacity;

    struct aw_loose_end *ends;
    size_t end_count;
    size_t end_capacity;
    aw_map names; /* Numbers those that were hidden. */
} aw_censor;

/* What a text is to the JSON around it. */
typedef enum aw_text_role {
    AW_PLAIN,   /* The start of a secret that it ends with counts only from three bytes on. */
    AW_GROWING, /* It may be a delta or a snapshot, so any start counts. */
    AW_DELTA,   /* All its pieces come to one passage. */
    AW_NUMBER,  /* Its digits become nines. */
    AW_ID,      /* Those that differ must go on differing. */
    AW_KEY,     /* The same, and if it is a word of the protocol, no pattern applies. */
    AW_KEYWORD, /* Such as a type: no pattern applies to a word. */
    AW_SYNTAX,  /* No pattern applies. */
} aw_text_role;

/* Text, and where each of its bytes came from. A zeroed one is empty. */
typedef struct aw_passage {
    aw_text_role role;
    uint64_t key;   /* The hash of its member's name. */
    bool is_closed; /* It is a string in JSON that comes in deltas, and will grow no further. */
    bool is_data;   /* It is in a call's arguments or the like, where no word is the protocol's. */
    bool is_in_numbers; /* Each byte is spelt as a number, which becomes a 9. */

    aw_buf text;
    size_t dropped; /* Bytes that came before `text`. Places in it count them. */
    struct aw_source *sources;
    size_t source_count;
    size_t source_capacity;

    uint64_t number;    /* From its first search on. */
    size_t piece_start; /* Of what came since the last search. */
    size_t waiting;     /* Nothing before this place can still match. */
    size_t searched;    /* Its length at the last search. */
    size_t secrets_from;
    size_t *patterns_from;
} aw_passage;

/* Holds the next bytes, and returns their offset. */
uint64_t aw_censor_hold(aw_censor *censor, aw_str bytes);

/* Appends text that the bytes from `offset` on spell one for one. Empty text says that the byte
 * there is part of an escape, which the next byte of text stands for. */
void aw_passage_add(aw_censor *censor, aw_passage *passage, aw_str text, uint64_t offset);

/* Searches what has come. If that is all, the passage is empty afterwards. */
void aw_passage_search(aw_censor *censor, aw_passage *passage, bool is_all);

/* The first offset that it may still mark; UINT64_MAX if there is none. */
uint64_t aw_passage_first_open(const aw_passage *passage);

void aw_passage_free(aw_heap *heap, aw_passage *passage);

/* The same as aw_passage_first_open(), for the starts of secrets that earlier texts ended with. */
uint64_t aw_censor_first_open(const aw_censor *censor);

/* Gives up on those that have waited too long, or on all. */
void aw_censor_forget(aw_censor *censor, bool all);

/* Appends the next `len` bytes to `out`, as they are to be shown. Returns whether any changed. */
bool aw_censor_release(aw_censor *censor, size_t len, aw_buf *out);

void aw_censor_free(aw_censor *censor);

#endif
