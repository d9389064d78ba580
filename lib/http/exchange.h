/* One attempt at a request, through its redirects. */
#ifndef AW_HTTP_EXCHANGE_H
#define AW_HTTP_EXCHANGE_H

#include "http/request.h"

typedef struct aw_exchange {
    aw_request *request;
    const char *accept;
    aw_str last_event_id; /* Empty if there is none. */
    uint64_t deadline;    /* By aw_now_ms(). */
    aw_bytes_handler handle;
    void *context;
} aw_exchange;

uint64_t aw_now_ms(void);

/* When one of the request's timeouts runs out, if it starts now; UINT64_MAX for never. */
uint64_t aw_deadline(const aw_request *request, aw_timeout timeout);

/* Fills the request's response. Returns AW_OK, AW_MORE if the handler stopped it, or a failure. */
aw_status aw_exchange_run(const aw_exchange *exchange, aw_error *error);

#endif
