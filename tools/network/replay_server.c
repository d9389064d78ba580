/* The replay server: decides what answers each request. */
#include "script.h"

#include "base/message.h"
#include "common/playing.h"
#include "input/input.h"
#include "input/network.h"
#include "input/streams.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What answers one request: a file, or one reply of a script. */
typedef struct {
    fixture file;
    scripted_reply reply; /* Empty unless the file is a script. */
} turn;

typedef struct {
    turn *turns;
    size_t turn_count;
    size_t turn_capacity;
    bool once;
    bool is_strict;
    FILE *log;

    pthread_mutex_t lock; /* For what follows, and the log. */
    planned_failures failures;
    size_t turns_begun;
    uint64_t reply_count;
    bool had_too_many;
    size_t playing_count;
    /* The latest playback of the latest turn, while it lasts; then whether it stopped short. */
    const playback *latest;
    bool latest_was_short;
} server;

typedef struct {
    playback *playing;
    fixture *performance; /* NULL unless a script answers. */
} visit;

static const turn *next_turn(const server *host)
{
    return &host->turns[host->turns_begun - (host->turns_begun == host->turn_count)];
}

static struct MHD_Response *play(server *host, served_request *request, const fixture *file,
                                 visit guest)
{
    request->file = file->name;
    if (!guest.playing) {
        free_performance(guest.performance);
        return error_reply(request, MHD_HTTP_INTERNAL_SERVER_ERROR, "the file cannot be played");
    }
    request->state = memcpy(need(malloc(sizeof guest)), &guest, sizeof guest);
    host->latest = guest.playing;
    host->playing_count++;
    /* It resumed at the very end. This status tells an EventSource to stop reconnecting. */
    if (playback_resumed(guest.playing) && playback_finished(guest.playing))
        return plain_reply(request, MHD_HTTP_NO_CONTENT, "");
    request->status = file->status ? file->status : MHD_HTTP_OK;
    return has_body(request->method, (int)request->status)
               ? playback_response(guest.playing)
               : plain_reply(request, request->status, "");
}

/* A client that was cut off gets the rest of its file. NULL for any other. */
static struct MHD_Response *resume(server *host, served_request *request)
{
    bool was_short = host->latest ? !playback_finished(host->latest) : host->latest_was_short;
    const fixture *same = was_short ? &host->turns[host->turns_begun - 1].file : NULL;
    playback *playing = same && !is_script(same) ? start_playback(same, request) : NULL;

    if (playing && playback_resumed(playing))
        return play(host, request, same, (visit){.playing = playing});
    free_playback(playing);
    return NULL;
}

static struct MHD_Response *refuse(served_request *request, const char *why)
{
    complain("%s %s: %s", request->method, request->path, why);
    return error_reply(request, MHD_HTTP_NOT_FOUND, why);
}

static struct MHD_Response *take_turn(server *host, served_request *request, const aw_value *body)
{
    const turn *next = next_turn(host);
    const fixture *file = &next->file;
    const aw_dialect_info *asked = aw_endpoint_dialect(aw_str_from(request->target), body);
    visit guest = {0};

    if (is_script(file) && (strcmp(request->method, "POST") != 0 || !asked || !asked->can_write))
        return refuse(request, "a script answers only a POST that names a dialect that can be "
                               "written, as one to /v1/chat/completions does; to serve the file as "
                               "it is, make a recording of it with agentwire record");
    if (host->is_strict && host->turns_begun == host->turn_count) {
        host->had_too_many = true;
        return refuse(request, "a request too many: every reply has been given");
    }
    host->turns_begun += host->turns_begun < host->turn_count;
    if (is_script(file))
        file = guest.performance =
            perform_script(file, &next->reply, request, body, ++host->reply_count);
    guest.playing = start_playback(file, request);
    return play(host, request, file, guest);
}

/* What a browser, a health check or an SDK asks on the side uses up no turn. NULL for any other. */
static struct MHD_Response *answer_aside(const server *host, served_request *request)
{
    if (!strcmp(request->method, "OPTIONS"))
        return plain_reply(request, MHD_HTTP_NO_CONTENT, "");
    if (!strcmp(request->method, "HEAD"))
        return plain_reply(request, MHD_HTTP_OK, "");
    if (!strcmp(request->path, "/favicon.ico"))
        return plain_reply(request, MHD_HTTP_NOT_FOUND, "");
    /* A file that is no known stream may be the very answer. */
    if (!next_turn(host)->file.dialect || !aw_endpoint_is_aside(aw_str_from(request->path)))
        return NULL;
    if (strcmp(request->method, "GET") != 0)
        return refuse(request, "only a model's replies are served");
    return plain_reply(request, MHD_HTTP_OK,
                       "{\"object\":\"list\",\"data\":[],\"models\":[],\"has_more\":false}\n");
}

static struct MHD_Response *choose_reply(server *host, served_request *request)
{
    struct MHD_Response *response;
    aw_value *body = NULL;

    if ((response = answer_aside(host, request)) ||
        (response = planned_failure(&host->failures, request)) ||
        (response = resume(host, request)))
        return response;
    if (is_script(&next_turn(host)->file))
        aw_value_parse(NULL, buffer_text(&request->body), &body, NULL);
    response = take_turn(host, request, body);
    aw_value_free(body);
    return response;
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
    visit *guest = request->state;
    playback *playing = guest->playing;

    pthread_mutex_lock(&host->lock);
    if (host->latest == playing) {
        host->latest_was_short = !playback_finished(playing);
        host->latest = NULL;
    }
    if (--host->playing_count == 0 && host->once && host->turns_begun == host->turn_count)
        kill(getpid(), SIGTERM);
    pthread_mutex_unlock(&host->lock);
    free_playback(playing);
    free_performance(guest->performance);
    free(guest);
}

static void add_turn(void *context, const fixture *file, const scripted_reply *reply)
{
    server *host = context;

    host->turns = with_room(host->turns, &host->turn_capacity, host->turn_count + 1, sizeof(turn));
    host->turns[host->turn_count++] = (turn){*file, *reply};
}

typedef struct {
    server *host;
    aw_replay_plan plan;
} loading;

static int load_turns(void *context, const char *path)
{
    const loading *job = context;
    server *host = job->host;
    /* The fixture keeps the name until the exit. */
    fixture file = load_fixture(opened_as(path) ? need(strdup(path)) : path, job->plan);

    if (is_script(&file))
        split_script(&file, add_turn, host);
    else
        add_turn(host, &file, &(scripted_reply){0});
    return EXIT_FINE;
}

static int exit_status_of(const server *host)
{
    size_t unused = host->is_strict ? host->turn_count - host->turns_begun : 0;

    if (unused)
        complain("replies that no request asked for: %zu, from %s on", unused,
                 next_turn(host)->file.name);
    return unused || host->had_too_many ? EXIT_WRONG : EXIT_FINE;
}

int serve_replays(const arguments *args)
{
    static server host = {.lock = PTHREAD_MUTEX_INITIALIZER}; /* It lasts until the exit. */

    host.is_strict = has_option(args, "strict");
    host.once = has_option(args, "once");
    host.failures = failures_from_options(args);
    if (visit_to_reopen(args, load_turns, &(loading){&host, plan_from_options(args)}) != EXIT_FINE)
        return EXIT_TROUBLE;
    if (has_option(args, "log"))
        host.log = open_request_log(option_value(args, "log"));
    serve_until_signal(open_listener(option_value(args, "listen")),
                       &(http_service){answer, end_playback, note_request, &host,
                                       .cors = has_option(args, "cors")});
    return exit_status_of(&host);
}
