/* A request as it is matched with a tape's. */
#ifndef AW_REPLAY_MATCH_H
#define AW_REPLAY_MATCH_H

#include "base/buf.h"

#include <agentwire/recording.h>
#include <agentwire/value.h>

/* A zeroed one is empty. */
typedef struct aw_match_key {
    aw_buf line;    /* The method, a space, the path and the sorted query. */
    aw_value *json; /* What is left out has the type AW_TYPE_ABSENT. NULL for any other body. */
    aw_buf bytes;   /* Any other body. */
    uint64_t id;    /* Equal for equal requests, in every run: a tape's name holds it. */
} aw_match_key;

/* Whether `item` can be one of `ignored`, as aw_store_open() describes them. */
bool aw_match_can_ignore(const char *item);

void aw_match_key_make(aw_heap *heap, const aw_request_info *request, const char *const *ignored,
                       aw_match_key *key);
void aw_match_key_free(aw_heap *heap, aw_match_key *key);

/* Equal for requests that differ only in their strings and numbers. */
uint64_t aw_match_shape(const aw_match_key *key);

/* The same for those of one method and path, whatever their queries. */
uint64_t aw_match_route(const aw_match_key *key);

/* Appends words for a file's name: from the path, and the start of the prompt. */
void aw_match_describe(aw_heap *heap, const aw_match_key *key, aw_buf *name);

/* A zeroed one is none. */
typedef struct aw_distance {
    uint64_t places;
    uint64_t bytes;
} aw_distance;

/* If the tape `is_scrubbed`, what was hidden in it stands for any word. `first` may be NULL; it
 * gets the first place that differs, in words that follow "differs". */
aw_distance aw_match_compare(aw_heap *heap, const aw_match_key *taped, bool is_scrubbed,
                             const aw_match_key *asked, aw_buf *first);

#endif
