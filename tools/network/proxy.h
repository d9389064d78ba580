/* The proxy: a service that answers each request from a tape, or records one. */
#ifndef TOOLS_NETWORK_PROXY_H
#define TOOLS_NETWORK_PROXY_H

#include "review.h"
#include "routes.h"
#include "server.h"

#include <pthread.h>

typedef enum { MODE_AUTO, MODE_RECORD, MODE_REPLAY } proxy_mode;

/* A request, and what the store made of it. */
typedef struct {
    aw_request_info request;
    const aw_secrets *secrets; /* Those of its headers, for aw_store_begin(). */
    const char *tape;          /* That matched, or else the nearest; NULL if there is none. */
    const char *miss;          /* Why none matched; NULL if one did. */
} lookup;

/* Gives a recording to play in place of the answer, with its pauses, or NULL. It is called under
 * the proxy's lock, and the file is opened at once. */
typedef const char *(*interceptor)(void *context, const lookup *found);

/* A tape that the run has written, or would have replaced if its reply had not been a failure. */
typedef struct {
    const char *file;
    int status;
    bool is_spared;
} taping;

/* Set the lock and the mode, and whatever else is wanted. */
typedef struct {
    pthread_mutex_t lock; /* For the store, the failures and the outcome. */
    proxy_mode mode;
    aw_store *store; /* Without one, no request has a tape. */
    bool once;
    aw_replay_plan plan;
    bool has_speed; /* It outranks a tape's own pace. */
    planned_failures failures;
    const aw_secrets *scrubbed;
    upstreams upstreams;
    const char *ca_file;
    review *review;
    interceptor intercept;
    void *intercept_context;

    /* The outcome */
    taping *tapings;
    size_t taping_count;
    size_t taping_capacity;
    size_t recorded;
    size_t spared;
    size_t missed;
    bool had_trouble;
    struct relay *left_early; /* See settle_tapes(). */
} proxy;

/* `host` must outlast the server. */
http_service proxy_service(proxy *host);

/* What the proxy holds for a request until it is over. */
typedef struct {
    proxy *host;
    route way;
    aw_request_info request; /* Its body lasts only until it is answered. */
    buffer decoded;          /* That body, if it came compressed. */
    aw_secrets *secrets;
    fixture tape;
    playback *playing;
    struct relay *relay;
} visit;

/* A tape's cause of breaking, where it was the client that stopped. */
#define CLIENT_LEFT "the client hung up"

typedef enum { NO_FAULT, FAULT_MISS, FAULT_TROUBLE } run_fault;

/* Says it on stderr, without the request's secrets, and counts the fault against the run. */
__attribute__((format(printf, 3, 4))) void report(const visit *guest, run_fault fault,
                                                  const char *format, ...);

/* The same, and gives it as an error that the request's client reads and does not retry. */
__attribute__((format(printf, 5, 6))) struct MHD_Response *refusal(const visit *guest,
                                                                   served_request *served,
                                                                   unsigned status, run_fault fault,
                                                                   const char *format, ...);

/* For a request that could not be recorded again: the provisional tape that it has, or NULL. */
struct MHD_Response *play_provisional(visit *guest, served_request *served);

/* relay.c */

/* Sends the request upstream, and gives a response that records the reply as it passes. NULL if the
 * client hung up first. */
struct MHD_Response *start_relay(visit *guest, served_request *served);

/* Ends the upstream request if it still runs. It may take over `guest->secrets`. */
void finish_relay(visit *guest);

typedef enum { NO_COMMAND, COMMAND_PASSED, COMMAND_FAILED } verdict;

/* A reply that failed, or that its client left early, is worth a lasting tape only if the test
 * meant it, which shows when the run ends. Call this once the server has stopped. */
void settle_tapes(proxy *host, verdict tests);

#endif
