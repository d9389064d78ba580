/* What needs libcurl or libmicrohttpd.
 *
 * Loading those takes several times as long as reading a small file, so the command is two
 * programs made of the same sources. agentwire-net has network/; agentwire has handover.c in its
 * place, and turns into agentwire-net when it is needed. A function declared here is defined in
 * both. */
#ifndef TOOLS_INPUT_NETWORK_H
#define TOOLS_INPUT_NETWORK_H

#include "usage/command.h"

/* clang-format off */
#define URL_OPTIONS \
    {"data", 'd', "BODY", "POST this body, or that of @FILE"}, \
    {"request", 'X', "METHOD", "Use this method"}, \
    CONNECTION_OPTIONS

#define CONNECTION_OPTIONS \
    {"header", 'H', "HEADER", "Send 'Name: value' to a URL, or each line of @FILE"}, \
    {"header-env", 0, "NAME=VAR", "Send a header whose value is in the environment"}, \
    {"bearer-env", 0, "VAR", "Send the bearer token that is in the environment"}, \
    {"aws-sigv4", 0, "SCOPE", "Sign as aws:amz:REGION:SERVICE, with the environment's AWS keys"}, \
    {"cacert", 0, "FILE", "Trust these certificates"}, \
    {"connect-timeout", 0, "SECS", "Limit the time to connect (30)"}, \
    {"idle-timeout", 0, "SECS", "Limit the time without a byte (300)"}, \
    {"max-time", 'm', "SECS", "Limit the whole transfer"}, \
    {"reconnects", 0, "N", "Limit reconnects in a row; 0 never tries again (5)"}
/* clang-format on */

/* Starts the command again as agentwire-net, unless this is it or the build has none. Call it
 * before anything is read or written. */
void enter_network(const arguments *args);

typedef struct {
    const arguments *args; /* For URL_OPTIONS; may be NULL. */
    aw_reader *reader;     /* As for aw_http_stream_bytes(). */
    aw_bytes_handler handle;
    void *context;

    struct aw_request *request; /* While the transfer lasts. */
    bool accepted;              /* A 2xx reply came. */
    char content_type[256];     /* Set before the first bytes; empty if there is none. */
    aw_error error;
} download;

/* Returns false, with the cause in `job->error`, if the transfer failed. */
bool download_url(download *job, const char *url);

/* `replay --listen`. Returns the exit status. */
int serve_replays(const arguments *args);

/* `task`, `ask` and `proxy`, likewise. */
int run_task(const arguments *args);
int run_ask(const arguments *args);
int run_proxy(const arguments *args);

#endif
