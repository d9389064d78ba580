/* The HTTP server: takes each request whole, and has a service answer it. */
#include "server.h"

#include "base/message.h"
#include "base/output.h"
#include "base/system.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

enum {
    MOST_CONNECTIONS = 16 * 1024,
    CONNECTION_MEMORY = 20 * 1024, /* It fits the 16 KiB of headers that Node allows. */
};

const char *request_header(const served_request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

struct MHD_Response *error_reply(served_request *request, unsigned status, const char *message)
{
    const aw_dialect_info *dialect = aw_endpoint_dialect(aw_str_from(request->path), NULL);
    aw_json *json = need(aw_json_new(NULL));

    aw_endpoint_write_error(dialect ? dialect->name : request->provider, status,
                            aw_str_from(message), json);
    aw_str text = finish_json_line(json);
    char *body = need(strndup(text.data, text.len));
    struct MHD_Response *response = plain_reply(request, status, body);
    free(body);
    aw_json_free(json);
    return response;
}

bool has_body(const char *method, int status)
{
    return strcmp(method, "HEAD") != 0 && status != MHD_HTTP_NO_CONTENT &&
           status != MHD_HTTP_NOT_MODIFIED;
}

bool is_hop_by_hop(const char *name)
{
    static const char *const names[] = {"Connection", "Content-Length",    "Keep-Alive", "TE",
                                        "Trailer",    "Transfer-Encoding", "Upgrade"};

    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcasecmp(name, names[i]))
            return true;
    return !strncasecmp(name, "Proxy-", strlen("Proxy-"));
}

int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

struct MHD_Response *plain_reply(served_request *request, unsigned status, const char *body)
{
    struct MHD_Response *response =
        need(MHD_create_response_from_buffer(strlen(body), (void *)body, MHD_RESPMEM_MUST_COPY));

    if (*body)
        MHD_add_response_header(response, "Content-Type", "application/json");
    request->status = status;
    return response;
}

static void allow_any_origin(const served_request *request, struct MHD_Response *response)
{
    static const char *const echoes[][2] = {
        {"Access-Control-Request-Method", "Access-Control-Allow-Methods"},
        {"Access-Control-Request-Headers", "Access-Control-Allow-Headers"},
    };

    MHD_add_response_header(response, "Access-Control-Allow-Origin", "*");
    MHD_add_response_header(response, "Access-Control-Expose-Headers", "Retry-After");
    for (size_t i = 0; i < sizeof echoes / sizeof echoes[0]; i++) {
        const char *asked = request_header(request, echoes[i][0]);
        if (asked)
            MHD_add_response_header(response, echoes[i][1], asked);
    }
}

static void drop_body(served_request *request)
{
    free(request->body.data);
    request->body = (buffer){0};
}

static enum MHD_Result answer(const http_service *service, served_request *request)
{
    struct MHD_Response *response = service->answer(service->context, request);

    drop_body(request); /* The reply may take long. */
    if (!response)
        return MHD_NO;
    if (service->cors)
        allow_any_origin(request, response);
    enum MHD_Result queued = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    return queued;
}

/* libmicrohttpd cannot answer during an upload. And it would close at once, so that a client that
 * is still sending would get a reset instead of the answer. */
static void refuse(const http_service *service, served_request *request)
{
    static const char body[] = ERROR_BODY("the body is over 64 MiB");
    int socket = socket_of(request->connection);
    char reply[256];
    int len = snprintf(reply, sizeof reply,
                       "HTTP/1.1 413 Content Too Large\r\nConnection: close\r\n"
                       "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                       strlen(body), body);

    drop_body(request);
    request->status = MHD_HTTP_CONTENT_TOO_LARGE;
    service->note_refusal(service->context, request);
    send(socket, reply, (size_t)len, MSG_NOSIGNAL);
    shutdown(socket, SHUT_WR);
}

/* This alone sees the target as it was sent. */
static void *begin_request(void *service, const char *target, struct MHD_Connection *connection)
{
    served_request *request = need(calloc(1, sizeof *request + strlen(target) + 1));

    request->connection = connection;
    request->shares_thread = ((const http_service *)service)->never_blocks;
    request->target = memcpy(request + 1, target, strlen(target) + 1);
    return request;
}

/* Called once for the headers, once for each part of the body, and once more at its end. */
static enum MHD_Result take_request(void *service, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *upload, size_t *upload_len, void **state)
{
    served_request *request = *state;
    bool is_refused = request->status != 0;

    (void)connection;
    if (!request->method) {
        const char *length = request_header(request, "Content-Length");
        request->method = method;
        request->path = path;
        request->version = version;
        if (length && strtoull(length, NULL, 10) > AW_LONGEST_REQUEST)
            refuse(service, request);
        return MHD_YES;
    }
    if (!*upload_len)
        return is_refused ? MHD_NO : answer(service, request);
    if (request->body.len + *upload_len > AW_LONGEST_REQUEST)
        refuse(service, request);
    else if (!is_refused)
        buffer_add(&request->body, (aw_str){upload, *upload_len});
    *upload_len = 0;
    return MHD_YES;
}

static void end_request(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode reason)
{
    const http_service *service = context;
    served_request *request = *state;

    (void)connection, (void)reason;
    if (!request)
        return;
    if (request->state)
        service->finish(service->context, request);
    drop_body(request);
    free(request);
    *state = NULL;
}

struct MHD_Daemon *start_server(int listener, const http_service *service)
{
    unsigned threading =
        service->never_blocks ? MHD_ALLOW_SUSPEND_RESUME : MHD_USE_THREAD_PER_CONNECTION;
    sigset_t all;
    sigset_t before;

    /* Its threads leave every signal to the caller's. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    struct MHD_Daemon *daemon = MHD_start_daemon(
        threading | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, take_request,
        (void *)service, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_URI_LOG_CALLBACK, begin_request, service, MHD_OPTION_NOTIFY_COMPLETED,
        end_request, service, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!daemon)
        die("cannot start the server");
    return daemon;
}

/* libmicrohttpd has no timer, and must not be stopped while a connection is suspended. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    size_t count;
    bool are_over;
} pauses = {PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};

typedef struct {
    struct MHD_Connection *connection;
    struct timespec due;
} paused_connection;

static void *resume_when_due(void *context)
{
    paused_connection *paused = context;

    pthread_mutex_lock(&pauses.lock);
    while (!pauses.are_over && !pthread_cond_clockwait(&pauses.has_changed, &pauses.lock,
                                                       CLOCK_MONOTONIC, &paused->due))
        continue;
    MHD_resume_connection(paused->connection);
    free(paused);
    if (!--pauses.count)
        pthread_cond_broadcast(&pauses.has_changed);
    pthread_mutex_unlock(&pauses.lock);
    return NULL;
}

bool pause_connection(struct MHD_Connection *connection, uint64_t due)
{
    paused_connection *paused = need(malloc(sizeof *paused));
    pthread_t thread;

    *paused = (paused_connection){connection, timespec_of(due)};
    pthread_mutex_lock(&pauses.lock);
    bool is_paused = !pauses.are_over && !pthread_create(&thread, NULL, resume_when_due, paused);
    if (is_paused) {
        pthread_detach(thread);
        MHD_suspend_connection(connection);
        pauses.count++;
    } else {
        free(paused);
    }
    pthread_mutex_unlock(&pauses.lock);
    return is_paused;
}

void stop_server(struct MHD_Daemon *daemon)
{
    pthread_mutex_lock(&pauses.lock);
    pauses.are_over = true;
    pthread_cond_broadcast(&pauses.has_changed);
    while (pauses.count)
        pthread_cond_wait(&pauses.has_changed, &pauses.lock);
    pthread_mutex_unlock(&pauses.lock);
    MHD_stop_daemon(daemon);
}

void serve_until_signal(int listener, const http_service *service)
{
    sigset_t stops;
    int received;

    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    /* Printed first, since the service may share stdout. Clients queue on the socket meanwhile. */
    print_listener_url(listener);
    struct MHD_Daemon *daemon = start_server(listener, service);
    sigwait(&stops, &received);
    stop_server(daemon);
}
