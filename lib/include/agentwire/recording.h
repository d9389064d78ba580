/* Recordings: the bytes of a stream as they arrived, with their times, as JSON lines. */
#ifndef AGENTWIRE_RECORDING_H
#define AGENTWIRE_RECORDING_H

#include <agentwire/reader.h>
#include <agentwire/secrets.h>

AW_BEGIN_DECLS

/* Takes the next bytes of a stream, which last until it returns. False stops the stream. */
typedef bool (*aw_bytes_handler)(void *context, aw_str bytes);

/* A piece of a stream, and its time in microseconds since the start. It will not gain members. */
typedef struct aw_timed_bytes {
    aw_str bytes;
    uint64_t us;
} aw_timed_bytes;

/* The longest body of a request that a tape can hold, in bytes. */
#define AW_LONGEST_REQUEST ((size_t)64 * 1024 * 1024)

/* An HTTP request. Only the method and the path are needed. */
typedef struct aw_request_info {
    const char *method;
    const char *path; /* With its query, as it was sent. */
    aw_str body;      /* JSON is stored without its white space, and anything else as it is. */
    const char *content_type;
    const char *provider; /* Tells apart equal requests to two servers. */
    uint64_t reserved[4]; /* Must be zero; later members take their room from here. */
} aw_request_info;

/* It will not gain members. */
typedef struct aw_header {
    const char *name;
    const char *value;
} aw_header;

/* What a tape holds beyond a recording: the request, and the head of its reply. */
typedef struct aw_exchange_info {
    aw_request_info request;
    int status;
    const aw_header *headers; /* Of the reply, but for its content type. */
    size_t header_count;
    uint32_t order;       /* Its place among the requests of the run that made it; or 0. */
    bool is_scrubbed;     /* Stars in the request stand for a secret. */
    bool is_paced;        /* The reply keeps its pauses, unless a speed is asked for. */
    bool is_provisional;  /* See aw_store_make_provisional(). */
    uint64_t reserved[4]; /* Must be zero; later members take their room from here. */
} aw_exchange_info;

/* Where a stream came from. Any member may be NULL. */
typedef struct aw_origin {
    const char *url; /* Stored as aw_url_label() gives it. */
    const char *content_type;
    const char *program;
    union {
        const aw_exchange_info *exchange; /* With this, the recording is a tape. */
        uint64_t reserved[4];             /* Must be zero past the members above. */
    };
} aw_origin;

typedef enum aw_ending_kind {
    AW_ENDING_UNKNOWN, /* Not yet reached, or the recorder was killed. */
    AW_ENDING_CLOSED,
    AW_ENDING_BROKEN, /* The connection or a read failed. */
} aw_ending_kind;

typedef struct aw_ending {
    aw_ending_kind kind;
    uint64_t us;
    int exit_status;      /* A program's, as a shell gives it: 128 + N after signal N. */
    const char *error;    /* Why it broke, or NULL. */
    uint64_t reserved[4]; /* Must be zero; later members take their room from here. */
} aw_ending;

/* Writes `url` without its credentials, query and fragment, cut to fit `size` bytes with a NUL. */
AW_API void aw_url_label(const char *url, char *label, size_t size);

/* Writes a recording. Each line goes out at once, so the file is usable at any moment. */
typedef struct aw_recorder aw_recorder;

/* Writes the header to `fd`, which stays the caller's. `origin` may be NULL.
 *
 * Returns AW_OK, after which the caller frees `*recorder`; AW_ERR_IO with errno set; AW_ERR_USAGE
 * if `reserved` is not zero, or the exchange is not one of HTTP; AW_ERR_LIMIT for a request past
 * AW_LONGEST_REQUEST; or AW_ERR_NOMEM. */
AW_API aw_status aw_recorder_start(const aw_allocator *allocator, int fd, const aw_origin *origin,
                                   aw_recorder **recorder);

/* Has the pieces pass through a scrubber, which may hold some back: see scrubber.h.
 * Call it before the first piece. `secrets` may be NULL, and must last unchanged until the end. */
AW_API void aw_recorder_hide(aw_recorder *recorder, const aw_secrets *secrets);

/* How often one of them has been starred out. */
AW_API uint64_t aw_recorder_hidden_count(const aw_recorder *recorder);

/* These return as aw_recorder_start() does, or fail as aw_scrubber_next() does. A failure sticks.
 */
AW_API aw_status aw_recorder_add(aw_recorder *recorder, aw_timed_bytes piece);
AW_API aw_status aw_recorder_end(aw_recorder *recorder, const aw_ending *ending);

AW_API void aw_recorder_free(aw_recorder *recorder);

/* Takes the stream out of a recording, a line at a time. Any other input passes through as it is,
 * so it can stand in front of every reader. */
typedef struct aw_unpacker aw_unpacker;

AW_API aw_unpacker *aw_unpacker_new(const aw_allocator *allocator);

AW_API void aw_unpacker_free(aw_unpacker *unpacker);

/* Gives the next bytes of the file, at the start or after AW_MORE. They must stay as they are until
 * aw_unpacker_next() returns something other than AW_OK. */
AW_API void aw_unpacker_lend(aw_unpacker *unpacker, const void *bytes, size_t len);

/* Says that no more bytes will come. */
AW_API void aw_unpacker_finish(aw_unpacker *unpacker);

/* Takes the next piece, which is never empty and lasts until the next call.
 *
 * Returns AW_OK; AW_MORE (lend or finish first); AW_END; or, with the cause in `error`, a failure
 * that every later call repeats: AW_ERR_INVALID for a damaged line or a newer version, AW_ERR_LIMIT
 * for a line of over 16 MiB (a header may have 130), or AW_ERR_NOMEM. */
AW_API aw_status aw_unpacker_next(aw_unpacker *unpacker, aw_timed_bytes *piece, aw_error *error);

/* aw_unpacker_next(), reading from the descriptor `fd` and finishing as needed. Returns AW_MORE
 * only if `fd` does not block and has nothing to give, and AW_ERR_IO if a read fails. */
AW_API aw_status aw_unpacker_read(aw_unpacker *unpacker, int fd, aw_timed_bytes *piece,
                                  aw_error *error);

/* Does aw_reader_set_request() with a tape's request, the first time that there is one. Call it
 * before you feed a piece to `reader`. */
AW_API void aw_unpacker_give_request(aw_unpacker *unpacker, aw_reader *reader);

/* aw_reader_read() for a descriptor that may hold a recording, or a tape whose request then
 * validates the calls. Also fails as aw_unpacker_read() does. */
AW_API aw_status aw_unpacker_read_event(aw_unpacker *unpacker, int fd, aw_reader *reader,
                                        const aw_event **event, aw_error *error);

/* What the header says, from the first piece on; NULL if the input is no recording. */
AW_API const aw_origin *aw_unpacker_origin(const aw_unpacker *unpacker);

/* How the stream ended, after AW_END. Input that is no recording counts as closed. */
AW_API const aw_ending *aw_unpacker_ending(const aw_unpacker *unpacker);

AW_END_DECLS

#endif
