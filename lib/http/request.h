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
    aw_retry_hook on_retry;
    void *retry_context;
    aw_close_hook on_close;
    void *close_context;

    aw_response response;
    aw_buf response_type;
    aw_buf response_body;
};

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
