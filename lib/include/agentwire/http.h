/* Live streams and plain requests over libcurl. Link libagentwire-http as well as libagentwire.
 *
 * Only http and https are spoken, and TLS is always verified. The caller's headers do not follow a
 * redirect to another scheme, host or port. No message holds a header, credentials or a query. */
#ifndef AGENTWIRE_HTTP_H
#define AGENTWIRE_HTTP_H

#include <agentwire/chat.h>
#include <agentwire/recording.h>

AW_BEGIN_DECLS

/* One thread at a time may use a request. It may be sent any number of times. */
typedef struct aw_request aw_request;

/* A GET of `url`. */
AW_API aw_request *aw_request_new(const aw_allocator *allocator, const char *url);

AW_API void aw_request_free(aw_request *request);

/* These copy what they are given. They return AW_OK, AW_ERR_NOMEM, or AW_ERR_USAGE for text that
 * HTTP does not allow. A failure sticks and fails the sending, so single calls need no check. */
AW_API aw_status aw_request_set_method(aw_request *request, const char *method);

/* An empty value takes away a header that would be sent otherwise, such as Accept. */
AW_API aw_status aw_request_add_header(aw_request *request, const char *name, const char *value);

/* Makes the method POST unless one is set. A body that starts with { or [ goes as application/json
 * and any other as a form, unless a Content-Type is added. */
AW_API aw_status aw_request_set_body(aw_request *request, aw_str body);

/* A PEM file of the certificates to trust, in place of the system's bundle. */
AW_API aw_status aw_request_set_ca_file(aw_request *request, const char *path);

/* Signs the request with AWS's Signature Version 4. `scope` is "aws:amz:REGION:SERVICE", as in
 * libcurl's CURLOPT_AWS_SIGV4. Temporary keys also need the header X-Amz-Security-Token. */
AW_API aw_status aw_request_set_aws_sigv4(aw_request *request, const char *scope,
                                          const char *key_id, const char *secret);

/* Adds the credentials in the request's headers, URL and body to `secrets`, for a caller that shows
 * or records what the reply says. Returns AW_OK or AW_ERR_NOMEM. */
AW_API aw_status aw_request_list_credentials(const aw_request *request, aw_secrets *secrets);

/* 0 means no limit. */
typedef enum aw_timeout {
    AW_TIMEOUT_CONNECT, /* To connect: 30 s. */
    AW_TIMEOUT_IDLE,    /* Without a byte from the server: 300 s. */
    AW_TIMEOUT_TOTAL,   /* For the whole call, with all its attempts: none. */
    AW_TIMEOUT_RETRY,   /* For new attempts, since the start or the last new SSE id: 300 s. */
} aw_timeout;

AW_API void aw_request_set_timeout(aw_request *request, aw_timeout timeout, uint64_t ms);

/* Allows `count` reconnects in a row that bring no new SSE id: 5 unless set. With 0 nothing is ever
 * tried again. Attempt N waits for Retry-After or the stream's "retry:", whichever is longer, and
 * then for a random time of up to `backoff_ms` (500 unless set) times 2^N, at most 10 s. */
AW_API void aw_request_set_reconnects(aw_request *request, unsigned count);
AW_API void aw_request_set_backoff(aw_request *request, uint64_t backoff_ms);

/* A request other than GET or HEAD is sent once. This allows it again where the server says that it
 * did nothing: after 429, twice, and after 307 or 308 to the same scheme, host and port. */
AW_API void aw_request_allow_resending(aw_request *request);

/* Called before each wait for a new attempt, with the cause. False gives up instead. */
typedef bool (*aw_retry_hook)(void *context, const char *cause, uint64_t wait_ms);
AW_API void aw_request_on_retry(aw_request *request, aw_retry_hook hook, void *context);

/* Called when the server closes a GET stream cleanly before its run has ended. It may ask for the
 * run's status, with another request. True reconnects; false leaves the stream truncated.
 * With a hook, a stream may also reconnect before its first id, if aw_reader_can_resume(). */
typedef bool (*aw_close_hook)(void *context);
AW_API void aw_request_on_close(aw_request *request, aw_close_hook hook, void *context);

/* The struct may gain members at its end. */
typedef struct aw_response {
    int status;          /* 0 if no reply came. */
    aw_str content_type; /* May be absent. */
    aw_str body;         /* Followed by a NUL. Of a stream, only that of a reply other than 2xx. */
    uint64_t retry_after_ms;
    bool timed_out;
} aw_response;

/* The latest reply, also from inside a handler. It lasts until `request` is sent again or freed. */
AW_API const aw_response *aw_request_response(const aw_request *request);

/* Sends the request and keeps the whole reply, of up to 64 MiB. A GET is tried twice more after
 * 408, 429, 500, 502, 503, 504 or 529.
 *
 * Returns AW_OK for 2xx. Otherwise `error` has the cause: AW_ERR_IO for the network, or for another
 * status, with the server's message; AW_ERR_LIMIT; AW_ERR_USAGE; or AW_ERR_NOMEM. */
AW_API aw_status aw_http_fetch(aw_request *request, aw_error *error);

/* Takes an event, which lasts until it returns. False stops the transfer. */
typedef bool (*aw_event_handler)(void *context, const aw_event *event);

/* Takes a few words for a person on how long work is going. They last until it returns. */
typedef void (*aw_progress_hook)(void *context, const char *step);

/* Reads the reply into `reader`, and gives each event to `handle`, which may be NULL. A GET waits
 * out 429, and resumes by Last-Event-ID if it is cut. Unless the handler stopped it or no byte came
 * before a failure, the reader is finished: aw_reader_outcome() says whether the stream was whole.
 * The request's credentials are starred out in the messages of diagnostics, and nowhere else.
 *
 * Returns AW_OK; AW_MORE if the handler stopped it; what aw_reader_next() fails with; or fails as
 * aw_http_fetch() does. */
AW_API aw_status aw_http_stream(aw_request *request, aw_reader *reader, aw_event_handler handle,
                                void *context, aw_error *error);

/* The same for a caller that wants the bytes. To be resumed, it feeds them to `reader`, and takes
 * events until AW_MORE, before the handler returns; it also finishes the reader itself.
 * If `reader` is NULL, the bytes are those of one connection. */
AW_API aw_status aw_http_stream_bytes(aw_request *request, aw_reader *reader,
                                      aw_bytes_handler handle, void *context, aw_error *error);

/* Posts the request of `chat`, and gathers the reply. `server` gives the address, as aw_chat_url()
 * takes it, and headers and timeouts; it is not itself sent. `handle` may be NULL. It gets the
 * events that the chat's options want, and those that the turn needs.
 *
 * Returns AW_OK, after which the caller frees `*turn`; AW_ERR_INVALID as aw_turn_check() does; or
 * as aw_http_stream() does. */
AW_API aw_status aw_http_turn(const aw_request *server, aw_chat *chat, aw_event_handler handle,
                              void *context, aw_turn **turn, aw_error *error);

/* A reader attached to the caller's own transfer. */
typedef struct aw_attachment aw_attachment;

/* Sets the write callback of `easy`, a CURL handle, and nothing else. Run the transfer with
 * curl_easy_perform() or in a multi handle. Returns NULL if memory ran out. */
AW_API aw_attachment *aw_http_attach(const aw_allocator *allocator, void *easy, aw_reader *reader,
                                     aw_event_handler handle, void *context);

/* Ends the stream and frees `attachment`, given the transfer's CURLcode. Call it before `easy` is
 * cleaned up or used again. Returns as aw_http_stream() does. */
AW_API aw_status aw_http_detach(aw_attachment *attachment, int curl_code, aw_error *error);

AW_END_DECLS

#endif
