/* The proxy in replay mode, with an interceptor that replaces one reply. */
#include "input/stand_in.h"

#include "base/message.h"
#include "base/path.h"
#include "base/system.h"
#include "proxy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct stand_in_state {
    proxy host;
    http_service service;
    struct MHD_Daemon *daemon;
    size_t capacity;
    int substitute; /* The last reply that was made for a request with no tape; or -1. */
    char path[32];
};

/* Without its credentials. */
struct kept_request {
    char *method, *path, *content_type;
    const char *provider;
    buffer body;
};

static const char *path_of(int fd, char path[32])
{
    snprintf(path, 32, "/proc/self/fd/%d", fd);
    return path;
}

static char *copy_of(const char *text)
{
    return text ? need(strdup(text)) : NULL;
}

static void load(const char *path, const buffer *read, gathered *stream,
                 char content_type[CONTENT_TYPE_SIZE])
{
    FILE *copy = read ? need(fdopen(open_temporary(), "w")) : NULL;
    char copy_path[32];
    aw_error error;

    if (copy && (!copy_to_file(copy, buffer_text(read)) || fflush(copy) != 0))
        die("cannot write a temporary file: %s", strerror(errno));
    fixture file =
        load_fixture(copy ? path_of(fileno(copy), copy_path) : path, (aw_replay_plan){0});
    if (copy)
        fclose(copy);
    if (aw_replay_file(path_of(file.fd, (char[32]){0}), &file.plan, gather, stream, &error) < 0)
        die("%s: %s", input_name(path), error.message);
    snprintf(content_type, CONTENT_TYPE_SIZE, "%s", file.content_type);
    close(file.fd);
}

/* Copying a reply */

typedef struct {
    const char *path;
    int fd;
    aw_player *player;
    aw_timed_bytes piece;
    aw_status status;
} reply_source;

static void play_on(reply_source *source)
{
    aw_error error;

    if ((source->status = aw_player_next(source->player, &source->piece, &error)) < 0)
        die("%s: %s", source->path, error.message);
}

/* Gives its header. At `speed` 0 the reply loses its pauses. */
static aw_origin open_reply(reply_source *source, const char *path, double speed)
{
    aw_error error;

    *source = (reply_source){path, .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (source->fd < 0 || aw_player_open(NULL, source->fd, &(aw_replay_plan){.speed = speed},
                                         &source->player, &error))
        die("%s: %s", path, source->fd < 0 ? strerror(errno) : error.message);
    play_on(source);
    const aw_origin *origin = aw_unpacker_origin(aw_player_source(source->player));
    if (!origin)
        die("%s: it is no longer a tape", path);
    return *origin;
}

/* Closes `source`. */
static void copy_reply(reply_source *source, aw_recorder *to)
{
    for (; source->status == AW_OK; play_on(source))
        need_ok(aw_recorder_add(to, source->piece));
    aw_ending ending = *aw_unpacker_ending(aw_player_source(source->player));
    ending.us = source->piece.us;
    need_ok(aw_recorder_end(to, &ending));
    aw_player_free(source->player);
    close(source->fd);
}

/* Answering */

static struct kept_request *keep_request(const lookup *found)
{
    const aw_request_info *request = &found->request;
    struct kept_request *kept = need(calloc(1, sizeof *kept));
    aw_secrets *secrets = need(aw_secrets_new(NULL));
    aw_str shown;

    need_ok(aw_secrets_include(secrets, found->secrets));
    need_ok(aw_secrets_redact(secrets, aw_str_from(request->path), AW_REDACT_TARGET, &shown));
    kept->path = need(strndup(shown.data, shown.len));
    need_ok(aw_secrets_redact(secrets, request->body, AW_REDACT_BODY, &shown));
    buffer_add(&kept->body, shown);
    kept->method = copy_of(request->method);
    kept->content_type = copy_of(request->content_type);
    kept->provider = request->provider;
    aw_secrets_free(secrets);
    return kept;
}

static bool has_answered(const stand_in *server, const char *tape)
{
    for (size_t i = 0; i < server->exchange_count; i++)
        if (aw_str_is(aw_str_from(server->exchanges[i].tape), tape))
            return true;
    return false;
}

/* A copy of `tape` with no pauses; or, if that is NULL, a refusal. */
static const char *make_substitute(struct stand_in_state *state, const char *tape)
{
    aw_exchange_info refused = {{"POST", .path = "/"}, .status = MHD_HTTP_NOT_FOUND};
    aw_origin origin = {.content_type = "application/json", .exchange = &refused};
    aw_timed_bytes body = {.bytes = aw_str_from(ERROR_BODY("agentwire: no tape has this request"))};
    reply_source source;
    aw_recorder *recorder;

    if (state->substitute >= 0)
        close(state->substitute);
    state->substitute = open_temporary();
    if (tape)
        origin = open_reply(&source, tape, 0);
    need_ok(aw_recorder_start(NULL, state->substitute, &origin, &recorder));
    if (tape) {
        copy_reply(&source, recorder);
    } else {
        need_ok(aw_recorder_add(recorder, body));
        need_ok(aw_recorder_end(recorder, &(aw_ending){.kind = AW_ENDING_CLOSED}));
    }
    aw_recorder_free(recorder);
    return path_of(state->substitute, state->path);
}

/* What a program makes of a variant may change its next request. So that it can go on, it gets the
 * nearest of the replies that it usually gets, or else the next. None comes twice in this way, or
 * the program might never end. */
static const char *choose_fallback(const stand_in *server, const char *nearest)
{
    const stand_in *usual = server->usual;

    if (usual && nearest && has_answered(usual, nearest) && !has_answered(server, nearest))
        return nearest;
    for (size_t i = 0; usual && i < usual->exchange_count; i++)
        if (!has_answered(server, usual->exchanges[i].tape))
            return usual->exchanges[i].tape;
    return NULL;
}

static const char *intercept(void *context, const lookup *found)
{
    stand_in *server = context;
    struct stand_in_state *state = server->state;
    const char *miss = server->tapes ? found->miss : NULL;
    const char *tape = miss ? choose_fallback(server, found->tape) : found->tape;
    bool is_replaced =
        !server->tapes || (tape && server->replaced && !strcmp(tape, server->replaced));

    server->exchanges = with_room(server->exchanges, &state->capacity, server->exchange_count + 1,
                                  sizeof *server->exchanges);
    server->exchanges[server->exchange_count++] =
        (served_exchange){copy_of(tape), copy_of(miss), is_replaced, keep_request(found)};
    if (is_replaced)
        return path_of(server->reply, state->path);
    return miss ? make_substitute(state, tape) : NULL;
}

static aw_store *open_store(const stand_in *server, const char *folder)
{
    aw_store *store;
    aw_error error;

    if (aw_store_open(NULL, folder, server->ignored, &store, &error) != AW_OK)
        die("%s", error.message);
    return store;
}

static void start(stand_in *server)
{
    struct stand_in_state *state = server->state = need(malloc(sizeof *state));
    int listener = open_listener("0");
    char *url = listener_url(listener);

    *state = (struct stand_in_state){
        .host = {PTHREAD_MUTEX_INITIALIZER, MODE_REPLAY,
                 server->tapes ? open_store(server, server->tapes) : NULL, .intercept = intercept,
                 .intercept_context = server},
        .service = proxy_service(&state->host),
        .substitute = -1,
    };
    point_environment_at(url, true);
    free(url);
    state->daemon = start_server(listener, &state->service);
}

static void stop(stand_in *server)
{
    struct stand_in_state *state = server->state;

    stop_server(state->daemon);
    aw_store_free(state->host.store);
    if (state->substitute >= 0)
        close(state->substitute);
    if (state->host.had_trouble) /* It has said why. */
        exit(EXIT_TROUBLE);
}

/* Saving */

static void save_exchange(aw_store *store, const served_exchange *served, const char *reply)
{
    const struct kept_request *kept = served->request;
    reply_source source;
    aw_origin origin = open_reply(&source, reply, 1);
    aw_exchange_info exchange =
        origin.exchange ? *origin.exchange : (aw_exchange_info){.status = MHD_HTTP_OK};
    aw_store_draft *draft;
    const char *file;
    aw_error error;

    exchange.request = (aw_request_info){kept->method, kept->path, buffer_text(&kept->body),
                                         kept->content_type, .provider = kept->provider};
    exchange.is_paced |= served->was_replaced;
    origin.exchange = &exchange;
    if (aw_store_begin(store, &origin, NULL, false, &draft, &error) != AW_OK)
        die("%s", error.message);
    copy_reply(&source, aw_store_draft_recorder(draft));
    if (aw_store_commit(draft, &file, &error) != AW_OK)
        die("%s", error.message);
}

static bool was_asked_for(const stand_in *server, const char *tape)
{
    for (size_t i = 0; i < server->exchange_count; i++)
        if (!server->exchanges[i].miss && aw_str_is(aw_str_from(server->exchanges[i].tape), tape))
            return true;
    return false;
}

static void save(const stand_in *server, const char *folder)
{
    aw_store *store = open_store(server, folder);

    for (size_t i = 0; i < server->exchange_count; i++) {
        const served_exchange *served = &server->exchanges[i];
        if (served->was_replaced)
            save_exchange(store, served, path_of(server->reply, server->state->path));
        else if (served->tape)
            save_exchange(store, served, served->tape);
    }
    /* Once the program is put right, it will ask for these too. */
    for (size_t i = 0; server->tapes && i < server->usual->exchange_count; i++) {
        const served_exchange *usual = &server->usual->exchanges[i];
        if (!was_asked_for(server, usual->tape))
            save_exchange(store, usual, usual->tape);
    }
    aw_store_free(store);
}

static void clear(stand_in *server)
{
    for (size_t i = 0; i < server->exchange_count; i++) {
        served_exchange *served = &server->exchanges[i];
        free(served->request->method);
        free(served->request->path);
        free(served->request->content_type);
        free(served->request->body.data);
        free(served->request);
        free(served->tape);
        free(served->miss);
    }
    if (server->state && server->reply >= 0)
        close(server->reply);
    free(server->exchanges);
    free(server->state);
    *server = (stand_in){0};
}

const stand_in_methods *find_stand_in(const arguments *args)
{
    static const stand_in_methods methods = {load, start, stop, save, clear};

    (void)args;
    return &methods;
}
