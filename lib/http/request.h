/* What a request holds, and what the files that send it share. */
#ifndef AW_HTTP_REQUEST_H
#define AW_HTTP_REQUEST_H

#include "base/buf.h"

#include <agentwire/http.h>

struct aw_request {
    aw_heap heap;
    aw_buf url;
    aw_buf method;
    aw_buf headers; /* Each is "Name: value" and a NUL. */
    aw_buf body;
    aw_buf ca_file;
    struct {
        aw_buf scope; /* Its data is NULL unless the request is signed. */
        aw_buf key_id, secret;
    } signing;
    const char *misuse;

    uint64_t timeouts[AW_TIMEOUT_RETRY + 1];
    unsigned reconnects;
    uint64_t backoff_ms;
    bool may_resend;
    bool avoids_proxy;
    aw_retry_hook on_retry;
    void *retry_context;
    aw_close_hook on_close;
    void *close_context;

    aw_response response;
    aw_buf response_type;
    aw_buf response_body;
};

/* Who is told how an ask or a task is going. */
typedef struct aw_announcer {
    aw_progress_hook hook; /* May be NULL. */
    void *context;
} aw_announcer;

AW_PRINTF(2, 3) void aw_announce(const aw_announcer *progress, const char *format, ...);

/* A GET with the settings of `base`, and without its close hook. With no `origin` it goes to the
 * URL of `base`, with its headers; otherwise to `origin`, with none. `path` may be empty, and may
 * end in a query. Returns NULL if memory ran out. */
aw_request *aw_request_derive(const aw_request *base, const char *origin, const char *path);

/* Gives it the output of `json` as its body. A failure sticks. */
void aw_request_set_json(aw_request *request, const aw_json *json);

const char *aw_request_method(const aw_request *request);

/* Whether sending it twice does no more than sending it once. */
bool aw_request_is_safe(const aw_request *request);

/* The header line after `line`, or the first if that is NULL; NULL past the last. */
const char *aw_request_next_header(const aw_request *request, const char *line);

bool aw_header_is(const char *line, const char *name);

/* Whether the header only describes the content, and so can be no secret. */
bool aw_header_is_public(const char *line);

/* Whether `value` can stand in a header without ending it. */
bool aw_is_header_value(aw_str value);

/* turn.c */

/* aw_http_turn(), with the caller's own reader and its turn. That is NULL if memory ran out. */
aw_status aw_http_gather(const aw_request *server, aw_chat *chat, aw_reader *reader, aw_turn *turn,
                         aw_event_handler handle, void *context, aw_error *error);

/* credentials.c */

/* Stars out whatever a server's `message` echoes of the headers, credentials and query of
 * `request`. Empties it if memory runs out. */
void aw_hide_secrets(aw_heap *heap, const aw_request *request, char *message);

/* exchange.c */

/* One attempt at a request, through its redirects. */
typedef struct aw_exchange {
    aw_request *request;
    const char *accept;
    aw_bytes_handler handle;
    void *context;
    aw_buf last_event_id; /* Empty if there is none. */
    uint64_t deadline;    /* By aw_now_ms(). */
    bool has_begun;       /* Some attempt has brought bytes. */
} aw_exchange;

uint64_t aw_now_ms(void);

/* When one of the request's timeouts runs out, if it starts now; UINT64_MAX for never. */
uint64_t aw_deadline(const aw_request *request, aw_timeout timeout);

/* Fills the request's response. Returns AW_OK, AW_MORE if the handler stopped it, or a failure. */
aw_status aw_exchange_run(aw_exchange *exchange, aw_error *error);

#endif
