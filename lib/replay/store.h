/* What the files of a store share. */
#ifndef AW_REPLAY_STORE_H
#define AW_REPLAY_STORE_H

#include "base/arena.h"
#include "base/map.h"
#include "replay/match.h"

#include <agentwire/store.h>

#include <sys/stat.h>

/* The name of a tape is WORDS-ID.jsonl, and those of equal requests go on with WORDS-ID_2.jsonl. */
enum { AW_NAME_DIGITS = 12 };

static inline uint64_t aw_id_in_name(uint64_t id)
{
    return id >> (64 - 4 * AW_NAME_DIGITS);
}

/* A file in the folder. */
typedef struct aw_entry {
    const char *file;
    struct aw_entry *namesake; /* The next with the same id in its name. */
    uint32_t ordinal;          /* From its name. */
    bool is_read;              /* Its header, from which the rest comes. */
    bool are_namesakes_read;
    bool is_used;
    bool is_scrubbed;
    bool is_provisional;
    int status;
    struct aw_series *series; /* NULL if it is no tape, or is gone. */
    const char *provider;
    uint32_t order;
    uint64_t route;
    uint64_t shape;
    struct timespec changed;
    const aw_stored_reply *reply; /* Once all of the file has been read. */
} aw_entry;

/* The tapes of one request in the order recorded. */
typedef struct aw_series {
    aw_entry **entries;
    size_t count;
    size_t capacity;
    size_t first_unused; /* None before this one is. */
    uint32_t last_ordinal;
    bool is_recording;
    bool has_replaced;
    bool has_lost_draft;
    struct aw_series *next;
} aw_series;

struct aw_store {
    aw_heap heap;
    aw_arena arena;
    const char *folder;
    const char **ignored;
    struct timespec opened;
    uint64_t random;

    aw_entry **entries;
    size_t count;
    size_t capacity;
    bool is_all_read;
    bool has_scrubbed;
    aw_map named;  /* Entries, by the id in their names. */
    aw_map series; /* By the id of the request. */
    aw_series *newest_series;
    size_t held_bytes; /* Of the replies' bodies. */
    uint32_t request_count;
};

/* store_index.c */

/* Appends what the files of that request's tapes start with. */
bool aw_store_stem(aw_store *store, const aw_match_key *key, aw_buf *stem);

/* Replaces the contents of `file` with one of those files. NULL if memory ran out. */
const char *aw_store_name(aw_store *store, const aw_buf *stem, uint32_t ordinal, aw_buf *file);

/* These add one if there is none, and give NULL if memory ran out. */
aw_entry *aw_store_entry_of(aw_store *store, const char *file);
aw_series *aw_store_series(aw_store *store, uint64_t id);

/* These read the header of one file, of those that are named for `id`, and of all. They go on
 * past a damaged one, for a caller that means to replace it. */
aw_status aw_store_read(aw_store *store, aw_entry *entry, aw_error *error);
aw_status aw_store_read_named(aw_store *store, uint64_t id, aw_error *error);
aw_status aw_store_read_all(aw_store *store, aw_error *error);

/* Forgets what a file held, and reads its header. */
aw_status aw_store_read_again(aw_store *store, aw_entry *entry, aw_error *error);

/* Reads a tape's request again. The caller frees `*key` either way. */
aw_status aw_store_read_key(aw_store *store, const aw_entry *entry, aw_match_key *key,
                            aw_error *error);

/* Reads all of the file, unless that has been done. AW_MORE means that it has changed since its
 * header was read, and has been taken out of its series and filed anew. */
aw_status aw_store_read_reply(aw_store *store, aw_entry *entry, aw_error *error);

/* Whether the file is as it was when its header was read. */
bool aw_entry_is_current(const aw_entry *entry);

/* store.c */

/* A request as a tape holds it. A zeroed one is empty. */
typedef struct aw_redacted_request {
    aw_request_info request;
    aw_secrets *secrets;  /* The caller's, and the request's own. */
    aw_secrets *redactor; /* The same; it also holds the body. */
    aw_buf path;
    aw_match_key key;
} aw_redacted_request;

/* False if memory ran out. Release it either way. */
bool aw_store_redact(aw_store *store, const aw_request_info *request, const aw_secrets *secrets,
                     aw_redacted_request *redacted);
void aw_redacted_release(aw_heap *heap, aw_redacted_request *redacted);

/* `provider` may be NULL. */
bool aw_entry_serves(const aw_entry *entry, const char *provider);

/* The first unused tape that serves the provider, or NULL. */
aw_entry *aw_series_next(aw_series *series, const char *provider);

/* Whether that one is provisional, and no retry of the request got further. */
bool aw_series_is_provisional(aw_series *series, const char *provider);

#endif
