/* The HTTP server, and the parts from which its services are made. */
#ifndef TOOLS_NETWORK_SERVER_H
#define TOOLS_NETWORK_SERVER_H

#include "base/buffer.h"
#include "usage/command.h"

#include <microhttpd.h>
#include <stdio.h>

/* Listens on "[HOST:]PORT", where no host means loopback. Exits if it cannot. */
int open_listener(const char *address);

/* Its URL, such as http://127.0.0.1:8000. The caller frees it. */
char *listener_url(int listener);

/* Prints that on stdout, at once. */
void print_listener_url(int listener);

typedef struct {
    struct MHD_Connection *connection;
    const char *method;
    const char *target; /* As it was sent, with its query. */
    const char *path;   /* Decoded, and without the query. */
    const char *version;
    buffer body; /* Until it is answered. */
    bool shares_thread;

    /* The service sets these. */
    unsigned status;
    const char *file;     /* NULL if none answered. */
    const char *provider; /* Whose errors the client expects, if the path does not tell; or NULL. */
    void *state;
} served_request;

/* What answers requests. As a rule, each connection calls it on a thread of its own, so it may
 * block. */
typedef struct {
    /* Sets the status, and gives the response away. NULL drops the connection. */
    struct MHD_Response *(*answer)(void *context, served_request *request);
    /* For a request that has a state, once it is over, however it ended. */
    void (*finish)(void *context, served_request *request);
    /* In place of `answer`, for a body past AW_LONGEST_REQUEST. */
    void (*note_refusal)(void *context, const served_request *request);
    void *context;
    bool cors; /* Pages of any origin may read the replies. */
    /* It waits only by pause_connection(), so one thread serves all, which is much faster. One such
     * server may run in a process. */
    bool never_blocks;
} http_service;

/* Serves until stop_server(), which closes `listener`. `service` must last that long. */
struct MHD_Daemon *start_server(int listener, const http_service *service);

void stop_server(struct MHD_Daemon *daemon);

/* For the reader of a response that `shares_thread`: it returns 0 after this, and is called again
 * at `due`. False if the server is stopping. */
bool pause_connection(struct MHD_Connection *connection, uint64_t due);

/* Prints the URL, and serves until SIGINT or SIGTERM. */
void serve_until_signal(int listener, const http_service *service);

/* NULL if the request has none of that name. */
const char *request_header(const served_request *request, const char *name);

int socket_of(struct MHD_Connection *connection);

#define ERROR_BODY(message) "{\"error\":{\"message\":\"" message "\"}}\n"

/* Sets the status too. `body` is JSON, or empty; it is copied. */
struct MHD_Response *plain_reply(served_request *request, unsigned status, const char *body);

/* The same for an error, in the shape of the provider that the request's path names. */
struct MHD_Response *error_reply(served_request *request, unsigned status, const char *message);

/* Whether HTTP lets such a reply have a body. libmicrohttpd would send the end of one regardless.
 */
bool has_body(const char *method, int status);

/* Whether a header is about one connection, and so is never passed on. */
bool is_hop_by_hop(const char *name);

typedef struct {
    uint64_t left;
    unsigned status;
    char retry_after[24]; /* Empty if none is sent. */
} planned_failures;

/* From FAILURE_OPTIONS. Exits if one is wrong. */
planned_failures failures_from_options(const arguments *args);

/* The next of them, or NULL if none is left. */
struct MHD_Response *planned_failure(planned_failures *failures, served_request *request);

/* A file that the server answers with. */
typedef struct fixture {
    const char *name;
    int fd;
    char content_type[256];
    aw_replay_plan plan;
    const aw_dialect_info *dialect; /* NULL if it is no known stream. */
    unsigned status;                /* 0 stands for 200. */
    bool is_recording;
    bool is_tape;           /* It is the reply to this very request, and so is never resumed. */
    struct fixture *as_sse; /* For a request that says alt=sse; NULL if that makes no difference. */
} fixture;

/* Reads the input through, to learn how to serve it. Exits if it cannot be played. What the
 * fixture holds lasts until the exit. */
fixture load_fixture(const char *path, aw_replay_plan plan);

/* A new descriptor at the start of the file; -1 on failure. */
int reopen_fixture(const fixture *file);

/* One fixture being played to one client. */
typedef struct playback playback;

/* Plays from the request's Last-Event-ID, if the file has it. Returns NULL, after saying why, if
 * the file cannot be opened. */
playback *start_playback(const fixture *file, const served_request *request);

/* Accepts NULL. */
void free_playback(playback *playing);

/* NULL if the file is no recording. */
const aw_origin *playback_origin(const playback *playing);

bool playback_resumed(const playback *playing);

/* Whether the end of the file was reached, with no cut. Any thread may ask. */
bool playback_finished(const playback *playing);

/* A response that sends it. `playing` must outlast the request. */
struct MHD_Response *playback_response(playback *playing);

/* Opens `path` to append to it; "-" is stdout. Exits if it cannot. */
FILE *open_request_log(const char *path);

/* Adds a JSON line for the request, without its secrets. */
void log_request(FILE *log, const served_request *request);

#endif
