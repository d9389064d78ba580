/* A folder of tapes, each of which answers one HTTP request. See docs/testing.md.
 *
 * A request matches a tape by its method, its path, its query in any order, and its body: as a
 * value if that is JSON, and otherwise byte for byte. Nothing here opens a socket. */
#ifndef AGENTWIRE_STORE_H
#define AGENTWIRE_STORE_H

#include <agentwire/recording.h>

AW_BEGIN_DECLS

/* One thread at a time may use a store. Any number of processes may share its folder. */
typedef struct aw_store aw_store;

/* Lists the *.jsonl files in `folder`, which need not exist yet. Those that have the names a store
 * gives are read only when they are needed.
 *
 * `ignored` may be NULL. Otherwise NULL follows its last item, and each names a part that matching
 * leaves out: a JSON Pointer into the body, in which a step * stands for any; or ?NAME in the
 * query.
 *
 * Returns AW_OK, after which the caller frees `*store`; AW_ERR_USAGE for a wrong item; or fails as
 * aw_store_find() does. */
AW_API aw_status aw_store_open(const aw_allocator *allocator, const char *folder,
                               const char *const *ignored, aw_store **store, aw_error *error);

/* Every draft must have been committed or discarded. */
AW_API void aw_store_free(aw_store *store);

/* The reply on a tape. What it points to lasts as long as the store. */
typedef struct aw_stored_reply {
    const char *file; /* For aw_replay_file(). */
    int status;
    const char *content_type; /* May be NULL. */
    const aw_header *headers;
    size_t header_count;
    aw_str body; /* Absent if it is over 1 MiB, or the store holds 64 MiB of others: play `file`. */
    uint64_t size;
    aw_ending ending;
    bool is_paced;
    bool is_repeat;       /* The tape has answered before. */
    uint64_t reserved[4]; /* Room for later members. */
} aw_stored_reply;

/* Finds the reply to `request`, and marks its tape as used. Equal requests get their tapes in the
 * order recorded, and then the last one again. `secrets` may be NULL; it has what was hidden when
 * the tape was made, beyond the credentials in the request's query and body.
 *
 * Returns AW_OK; AW_END if no tape matches, with the nearest and the first place that differs in
 * `error`, and only that one's `file` in `*reply`; or, with the file's name in `error`,
 * AW_ERR_INVALID or AW_ERR_LIMIT for a damaged tape, AW_ERR_IO, or AW_ERR_NOMEM, which sticks. */
AW_API aw_status aw_store_find(aw_store *store, const aw_request_info *request,
                               const aw_secrets *secrets, aw_stored_reply *reply, aw_error *error);

/* The same for a caller that can record. It returns AW_MORE in place of AW_END; in place of a
 * repeat, if this store has recorded the request or its last tape invites a retry; and in place of
 * a provisional tape, unless the request's last tape is not one. */
AW_API aw_status aw_store_try(aw_store *store, const aw_request_info *request,
                              const aw_secrets *secrets, aw_stored_reply *reply, aw_error *error);

/* Marks every tape as unused. */
AW_API void aw_store_rewind(aw_store *store);

/* The file of each tape that has been neither used nor recorded, from `*cursor` 0 until NULL. */
AW_API const char *aw_store_next_unused(aw_store *store, size_t *cursor);

/* A tape that is being recorded. It has no name in the folder until it is committed. */
typedef struct aw_store_draft aw_store_draft;

/* Starts a tape for `origin->exchange`, whose `order` and `is_scrubbed` are set here. Of the
 * reply's headers, only those that a client acts on are kept. `secrets`, which may be NULL and must
 * outlast the draft, are hidden throughout, and so are the credentials in the request's query and
 * body. If it `replaces`, it takes the place of the first unused tape of an equal request; a
 * provisional one is replaced in any case.
 *
 * Returns AW_OK, after which the caller commits or discards `*draft`; or fails as
 * aw_recorder_start() does, with the cause in `error`. */
AW_API aw_status aw_store_begin(aw_store *store, const aw_origin *origin, const aw_secrets *secrets,
                                bool replaces, aw_store_draft **draft, aw_error *error);

/* Takes the reply's body and its end. Its use does not count as a use of the store. */
AW_API aw_recorder *aw_store_draft_recorder(const aw_store_draft *draft);

/* What has been written so far, for pread(). The descriptor is the draft's. */
AW_API int aw_store_draft_descriptor(const aw_store_draft *draft);

/* The file of the tape that it would replace; NULL if there is none, or it is provisional. */
AW_API const char *aw_store_draft_replaced(const aw_store_draft *draft);

/* Puts the tape into the folder in one step or not at all, and frees the draft either way. `*file`
 * lasts as long as the store. Returns AW_OK, AW_ERR_IO or AW_ERR_NOMEM. */
AW_API aw_status aw_store_commit(aw_store_draft *draft, const char **file, aw_error *error);

/* Accepts NULL. */
AW_API void aw_store_discard(aw_store_draft *draft);

/* Marks a tape that this store has committed as one to record again, such as the refusal of a wrong
 * key. Until then aw_store_find() still gives it. Returns AW_OK, AW_ERR_IO or AW_ERR_NOMEM. */
AW_API aw_status aw_store_make_provisional(aw_store *store, const char *file, aw_error *error);

/* Where a request was recorded anew fewer times than before, deletes the tapes that are left over.
 * Call it once a run has ended well. Returns AW_OK or AW_ERR_IO. */
AW_API aw_status aw_store_prune(aw_store *store, aw_error *error);

AW_END_DECLS

#endif
