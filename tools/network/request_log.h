/* The replay server's log: a JSON line for each request, without its secrets. */
#ifndef TOOLS_NETWORK_REQUEST_LOG_H
#define TOOLS_NETWORK_REQUEST_LOG_H

#include <agentwire.h>

#include <microhttpd.h>
#include <stdio.h>

typedef struct {
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    aw_str body;
    unsigned status;
    const char *file; /* NULL if none answered. */
} served_request;

/* Opens `path` to append to it; "-" is stdout. Exits if it cannot. */
FILE *open_request_log(const char *path);

void log_request(FILE *log, const served_request *request);

#endif
