/* Decides what answers each request to the proxy, and plays the tapes. */
#include "proxy.h"

#include "base/message.h"
#include "base/system.h"
#include "coding.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 1024 };

/* Messages */

__attribute__((format(printf, 4, 0))) static void
say(const visit *guest, run_fault fault, char *message, const char *format, va_list values)
{
    proxy *host = guest->host;

    vsnprintf(message, LONGEST_MESSAGE, format, values);
    aw_secrets_hide(guest->secrets, message, strlen(message));
    pthread_mutex_lock(&host->lock);
    complain("%s", message);
    host->missed += fault == FAULT_MISS;
    host->had_trouble |= fault == FAULT_TROUBLE;
    pthread_mutex_unlock(&host->lock);
}

void report(const visit *guest, run_fault fault, const char *format, ...)
{
    char message[LONGEST_MESSAGE];
    va_list values;

    va_start(values, format);
    say(guest, fault, message, format, values);
    va_end(values);
}

struct MHD_Response *refusal(const visit *guest, served_request *served, unsigned status,
                             run_fault fault, const char *format, ...)
{
    char message[sizeof "agentwire: " + LONGEST_MESSAGE] = "agentwire: ";
    va_list values;

    va_start(values, format);
    say(guest, fault, message + strlen(message), format, values);
    va_end(values);
    struct MHD_Response *response = error_reply(served, status, message);
    MHD_add_response_header(response, "X-Should-Retry", "false");
    return response;
}

/* Playing */

static struct MHD_Response *with_head(struct MHD_Response *response, const aw_header *headers,
                                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_hop_by_hop(headers[i].name))
            MHD_add_response_header(response, headers[i].name, headers[i].value);
    return response;
}

static struct MHD_Response *play_file(visit *guest, served_request *served, const char *file,
                                      aw_replay_plan plan)
{
    fixture *tape = &guest->tape;

    *tape = (fixture){need(strdup(file)), open(file, O_RDONLY | O_CLOEXEC), .plan = plan,
                      .is_recording = true, .is_tape = true};
    if (tape->fd < 0)
        complain("%s: %s", file, strerror(errno));
    else
        guest->playing = start_playback(tape, served);
    const aw_origin *origin = guest->playing ? playback_origin(guest->playing) : NULL;
    if (!origin)
        return NULL;
    const aw_exchange_info *exchange =
        origin->exchange ? origin->exchange : &(aw_exchange_info){.status = MHD_HTTP_OK};
    snprintf(tape->content_type, sizeof tape->content_type, "%s",
             origin->content_type ? origin->content_type : "");
    served->status = (unsigned)exchange->status;
    return with_head(playback_response(guest->playing), exchange->headers, exchange->header_count);
}

static bool was_left(const aw_stored_reply *reply)
{
    return aw_str_is(aw_str_from(reply->ending.error), CLIENT_LEFT);
}

static struct MHD_Response *play_tape(visit *guest, served_request *served,
                                      const aw_stored_reply *reply)
{
    aw_replay_plan plan = guest->host->plan;

    if (reply->is_paced && !guest->host->has_speed)
        plan.speed = 1;
    /* The client gets the time to hang up as it did then, before the connection drops. */
    if (was_left(reply) && !plan.stall.kind) {
        plan.stall = (aw_place){AW_AFTER_BYTES, reply->size};
        plan.stall_us = reply->ending.us + SECOND;
    }
    if (has_body(served->method, reply->status) &&
        (plan.speed > 0 || plan.chunk || plan.cut.kind || plan.stall.kind || !reply->body.data ||
         reply->ending.kind != AW_ENDING_CLOSED))
        return play_file(guest, served, reply->file, plan);

    struct MHD_Response *response = need(MHD_create_response_from_buffer(
        reply->body.len, (void *)reply->body.data, MHD_RESPMEM_PERSISTENT));
    if (reply->content_type)
        MHD_add_response_header(response, "Content-Type", reply->content_type);
    served->status = (unsigned)reply->status;
    return with_head(response, reply->headers, reply->header_count);
}

struct MHD_Response *play_provisional(visit *guest, served_request *served)
{
    proxy *host = guest->host;
    aw_stored_reply reply;

    pthread_mutex_lock(&host->lock);
    bool has_one =
        host->mode == MODE_AUTO &&
        aw_store_find(host->store, &guest->request, guest->secrets, &reply, NULL) == AW_OK &&
        !reply.is_repeat;
    pthread_mutex_unlock(&host->lock);
    return has_one ? play_tape(guest, served, &reply) : NULL;
}

/* Deciding */

static enum MHD_Result note_header(void *secrets, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    need_ok(aw_secrets_add_header(secrets, aw_str_from(name), aw_str_from(value)));
    return MHD_YES;
}

static visit *start_visit(proxy *host, served_request *served)
{
    visit *guest = served->state = need(calloc(1, sizeof *guest));
    const char *coding = request_header(served, "Content-Encoding");

    guest->host = host;
    guest->way = route_of(&host->upstreams, served->target);
    guest->request =
        (aw_request_info){served->method, guest->way.target, buffer_text(&served->body),
                          request_header(served, "Content-Type"),
                          .provider = guest->way.provider ? guest->way.provider->name : NULL};
    if (coding && strcasecmp(coding, "identity") != 0 && served->body.len) {
        decode_body(guest->request.body, &guest->decoded);
        guest->request.body = buffer_text(&guest->decoded);
    }
    served->provider = guest->request.provider;
    guest->secrets = need(aw_secrets_new(NULL));
    need_ok(aw_secrets_include(guest->secrets, host->scrubbed));
    MHD_get_connection_values(served->connection, MHD_HEADER_KIND, note_header, guest->secrets);
    return guest;
}

/* Returns as aw_store_try() does. */
static aw_status look_up(const visit *guest, aw_stored_reply *reply, aw_error *error)
{
    const proxy *host = guest->host;
    bool can_record = host->mode != MODE_REPLAY && guest->way.upstream;

    if (!host->store || host->mode == MODE_RECORD) {
        *error = (aw_error){"no tape is played in this mode"};
        return can_record ? AW_MORE : AW_END;
    }
    aw_status status = (can_record ? aw_store_try : aw_store_find)(host->store, &guest->request,
                                                                   guest->secrets, reply, error);
    if (status != AW_OK || !reply->is_repeat || !host->once)
        return status;
    snprintf(error->message, sizeof error->message, "a request too many: %s has answered already",
             reply->file);
    return can_record ? AW_MORE : AW_END;
}

static struct MHD_Response *answer(void *context, served_request *served)
{
    proxy *host = context;
    visit *guest = start_visit(host, served);
    aw_stored_reply reply = {0};
    const char *other = NULL;
    aw_status status = AW_OK;
    aw_error error;

    if (*guest->way.target != '/' || leaves_its_root(served->path))
        return refusal(guest, served, MHD_HTTP_BAD_REQUEST, FAULT_MISS,
                       "a request's target must be a path, with no .. in it");
    pthread_mutex_lock(&host->lock);
    struct MHD_Response *response = planned_failure(&host->failures, served);
    if (!response)
        status = look_up(guest, &reply, &error);
    if (!response && host->intercept && status >= 0) {
        lookup found = {guest->request, guest->secrets, reply.file,
                        status == AW_END ? error.message : NULL};
        other = host->intercept(host->intercept_context, &found);
        response = other ? play_file(guest, served, other, (aw_replay_plan){.speed = 1}) : NULL;
    }
    pthread_mutex_unlock(&host->lock);

    if (response || other)
        return response;
    if (status == AW_MORE)
        return start_relay(guest, served);
    if (status == AW_END)
        return refusal(guest, served, MHD_HTTP_NOT_FOUND, FAULT_MISS, "%s%s", error.message,
                       host->mode == MODE_REPLAY ? "" : "; to record it, give --upstream");
    if (status < 0)
        return refusal(guest, served, MHD_HTTP_INTERNAL_SERVER_ERROR, FAULT_TROUBLE, "%s",
                       error.message);
    if (!(response = play_tape(guest, served, &reply)))
        return refusal(guest, served, MHD_HTTP_INTERNAL_SERVER_ERROR, FAULT_TROUBLE,
                       "%s cannot be played", reply.file);
    reviewed about = {guest->way.target, reply.status, reply.content_type};
    show_tape(host->review, about, reply.file);
    if (!reply.is_repeat && !was_left(&reply))
        lint_tape(host->review, about, reply.file);
    return response;
}

static void finish(void *context, served_request *served)
{
    visit *guest = served->state;

    (void)context;
    if (guest->relay)
        finish_relay(guest);
    free_playback(guest->playing);
    if (guest->tape.name && guest->tape.fd >= 0)
        close(guest->tape.fd);
    free((char *)guest->tape.name);
    aw_secrets_free(guest->secrets);
    free(guest->decoded.data);
    free(guest);
}

static void note_refusal(void *context, const served_request *served)
{
    proxy *host = context;

    (void)served;
    pthread_mutex_lock(&host->lock);
    complain("a request was refused, since its body is over 64 MiB");
    host->missed++;
    pthread_mutex_unlock(&host->lock);
}

http_service proxy_service(proxy *host)
{
    return (http_service){answer, finish, note_refusal, .context = host};
}
