/* The replay server: decides what answers each request. */
#include "server.h"

#include "base/message.h"
#include "common/playing.h"
#include "input/network.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    fixture *files;
    size_t file_count;
    bool once;
    FILE *log;

    pthread_mutex_t lock; /* For what follows, and the log. */
    planned_failures failures;
    size_t files_begun;
    size_t playing_count;
    /* The latest playback of the latest file, while it lasts; then whether it stopped short. */
    const playback *latest;
    bool latest_was_short;
} server;

/* A client that was cut off gets the rest of its file; any other request gets the next file. */
static const fixture *choose_file(server *host, served_request *request)
{
    bool was_short = host->latest ? !playback_finished(host->latest) : host->latest_was_short;

    if (was_short && host->files_begun < host->file_count) {
        const fixture *same = &host->files[host->files_begun - 1];
        request->state = start_playback(same, request);
        if (request->state && playback_resumed(request->state))
            return same;
        free_playback(request->state);
    }
    host->files_begun += host->files_begun < host->file_count;
    const fixture *next = &host->files[host->files_begun - 1];
    request->state = start_playback(next, request);
    return next;
}

static struct MHD_Response *stream_reply(server *host, served_request *request)
{
    request->file = choose_file(host, request)->name;
    if (!request->state)
        return plain_reply(request, MHD_HTTP_INTERNAL_SERVER_ERROR,
                           ERROR_BODY("the file cannot be played"));
    host->latest = request->state;
    host->playing_count++;
    /* It resumed at the very end. This status tells an EventSource to stop reconnecting. */
    if (playback_resumed(request->state) && playback_finished(request->state))
        return plain_reply(request, MHD_HTTP_NO_CONTENT, "");
    request->status = MHD_HTTP_OK;
    return playback_response(request->state);
}

static struct MHD_Response *choose_reply(server *host, served_request *request)
{
    /* What a browser or a health check asks by itself uses up no file. */
    if (!strcmp(request->method, "OPTIONS"))
        return plain_reply(request, MHD_HTTP_NO_CONTENT, "");
    if (!strcmp(request->method, "HEAD"))
        return plain_reply(request, MHD_HTTP_OK, "");
    if (!strcmp(request->path, "/favicon.ico"))
        return plain_reply(request, MHD_HTTP_NOT_FOUND, "");
    struct MHD_Response *failure = planned_failure(&host->failures, request);
    return failure ? failure : stream_reply(host, request);
}

static void note_request(void *context, const served_request *request)
{
    const server *host = context;

    if (host->log)
        log_request(host->log, request);
}

static struct MHD_Response *answer(void *context, served_request *request)
{
    server *host = context;

    pthread_mutex_lock(&host->lock);
    struct MHD_Response *response = choose_reply(host, request);
    note_request(host, request);
    pthread_mutex_unlock(&host->lock);
    return response;
}

static void end_playback(void *context, served_request *request)
{
    server *host = context;
    playback *playing = request->state;

    pthread_mutex_lock(&host->lock);
    if (host->latest == playing) {
        host->latest_was_short = !playback_finished(playing);
        host->latest = NULL;
    }
    if (--host->playing_count == 0 && host->once && host->files_begun == host->file_count)
        kill(getpid(), SIGTERM);
    pthread_mutex_unlock(&host->lock);
    free_playback(playing);
}

int serve_replays(const arguments *args)
{
    aw_replay_plan plan = plan_from_options(args);
    static server host = {.lock = PTHREAD_MUTEX_INITIALIZER}; /* It lasts until the exit. */

    host.file_count = args->operand_count ? args->operand_count : 1;
    host.once = has_option(args, "once");
    host.failures = failures_from_options(args);
    host.files = need(calloc(host.file_count, sizeof *host.files));
    for (size_t i = 0; i < host.file_count; i++)
        host.files[i] = load_fixture(args->operand_count ? args->operands[i] : "-", plan);
    if (has_option(args, "log"))
        host.log = open_request_log(option_value(args, "log"));
    serve_until_signal(
        open_listener(option_value(args, "listen")),
        &(http_service){answer, end_playback, note_request, &host, has_option(args, "cors")});
    return EXIT_FINE;
}
