/* What a request holds. */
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

#endif
