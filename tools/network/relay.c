/* Passes an upstream's reply on to the client, and makes a tape of it. */
#include "proxy.h"
#include "transfer.h"

#include "base/message.h"
#include "base/system.h"
#include "common/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    SEND_SIZE = 4096,
    /* Many a client hangs up on reading the last event, just before the upstream closes. */
    GRACE_MS = 50,
};

typedef struct relay {
    visit *guest;
    transfer upstream;
    char label[256]; /* The URL, as messages give it. */
    char *location;
    int client;
    uint64_t start_us;
    size_t sent;           /* Of the body that the transfer holds, all of which is on the tape. */
    aw_store_draft *draft; /* NULL once it is settled, or if it could not be written. */
    showing *shown;

    aw_secrets *secrets; /* Of one that was left early: they outlast its draft. */
    struct relay *next;
} relay;

static reviewed reply_of(const relay *job)
{
    return (reviewed){job->guest->way.target, job->upstream.status,
                      reply_header(&job->upstream, "Content-Type")};
}

/* Judging a reply */

enum { FAILED_MIDWAY = 1 };

typedef struct {
    int failure;   /* 0, FAILED_MIDWAY, or a status that is no success. */
    bool is_whole; /* It is a known stream, and has come to its last event. */
} condition;

/* Closes `fd`, which may be -1. */
static condition examine(int fd)
{
    stream_watch watch = start_watch();
    aw_unpacker *unpacker = need(aw_unpacker_new(NULL));
    aw_timed_bytes piece;

    while (fd >= 0 && aw_unpacker_read(unpacker, fd, &piece, NULL) == AW_OK)
        watch_bytes(&watch, piece.bytes);
    watch_bytes(&watch, aw_str_from(NULL));
    const aw_origin *origin = aw_unpacker_origin(unpacker);
    aw_outcome outcome = watch.dialect ? aw_reader_outcome(watch.reader) : AW_OUTCOME_OK;
    condition found = {.is_whole = watch.dialect && outcome != AW_OUTCOME_TRUNCATED};

    if (origin && origin->exchange && origin->exchange->status >= MHD_HTTP_BAD_REQUEST)
        found.failure = origin->exchange->status;
    else if (outcome != AW_OUTCOME_OK || aw_unpacker_ending(unpacker)->kind != AW_ENDING_CLOSED)
        found.failure = FAILED_MIDWAY;
    if (fd >= 0)
        close(fd);
    aw_unpacker_free(unpacker);
    aw_reader_free(watch.reader);
    return found;
}

static condition examine_file(const char *file)
{
    return examine(open(file, O_RDONLY | O_CLOEXEC));
}

static condition examine_draft(const relay *job)
{
    return examine(reopen_fixture(&(fixture){.fd = aw_store_draft_descriptor(job->draft)}));
}

/* The tape */

static void discard(relay *job)
{
    proxy *host = job->guest->host;

    pthread_mutex_lock(&host->lock);
    aw_store_discard(job->draft);
    pthread_mutex_unlock(&host->lock);
    job->draft = NULL;
}

/* The client gets its reply all the same. */
static void check_writing(relay *job, aw_status status)
{
    if (status == AW_OK)
        return;
    report(job->guest, FAULT_TROUBLE, "cannot write the tape of %s: %s", job->label,
           status == AW_ERR_IO ? strerror(errno) : aw_status_text(status));
    discard(job);
}

static void begin_tape(relay *job)
{
    const visit *guest = job->guest;
    proxy *host = guest->host;
    aw_exchange_info exchange = {guest->request, job->upstream.status, job->upstream.headers,
                                 .header_count = job->upstream.header_count};
    aw_origin origin = {.content_type = reply_of(job).content_type, .exchange = &exchange};
    aw_error error;

    pthread_mutex_lock(&host->lock);
    aw_status status = aw_store_begin(host->store, &origin, guest->secrets,
                                      host->mode == MODE_RECORD, &job->draft, &error);
    pthread_mutex_unlock(&host->lock);
    if (status == AW_OK)
        job->shown = show_draft(host->review, reply_of(job), aw_store_draft_descriptor(job->draft));
    else
        report(guest, FAULT_TROUBLE, "cannot write a tape: %s", error.message);
}

static void add_to_tape(relay *job)
{
    aw_timed_bytes piece = {buffer_text(&job->upstream.body), now_us() - job->start_us};

    if (job->draft && piece.bytes.len)
        check_writing(job, aw_recorder_add(aw_store_draft_recorder(job->draft), piece));
}

/* `cause` is NULL after a clean close. */
static void end_tape(relay *job, const char *cause)
{
    aw_ending ending = {cause ? AW_ENDING_BROKEN : AW_ENDING_CLOSED, now_us() - job->start_us,
                        .error = cause};

    if (job->draft)
        check_writing(job, aw_recorder_end(aw_store_draft_recorder(job->draft), &ending));
}

/* Under the lock. */
static void note_taping(proxy *host, taping tape)
{
    host->tapings =
        with_room(host->tapings, &host->taping_capacity, host->taping_count + 1, sizeof tape);
    host->tapings[host->taping_count++] = tape;
    host->recorded += !tape.is_spared;
}

/* Gives the tape's file, or NULL. */
static const char *commit(proxy *host, aw_store_draft *draft, int status)
{
    const char *file = NULL;
    aw_error error;

    pthread_mutex_lock(&host->lock);
    if (aw_store_commit(draft, &file, &error) == AW_OK) {
        note_taping(host, (taping){file, .status = status});
    } else {
        complain("cannot write a tape: %s", error.message);
        host->had_trouble = true;
    }
    pthread_mutex_unlock(&host->lock);
    return file;
}

/* A wrong key or an outage must cost no tape, so a failure replaces only the same failure. */
static void spare_old_tape(relay *job)
{
    proxy *host = job->guest->host;

    pthread_mutex_lock(&host->lock);
    const char *old = aw_store_draft_replaced(job->draft);
    pthread_mutex_unlock(&host->lock);
    int failure = old ? examine_draft(job).failure : 0;
    if (!failure || failure == examine_file(old).failure)
        return;
    if (failure == FAILED_MIDWAY)
        report(job->guest, NO_FAULT, "%s is kept, since the new reply failed midway", old);
    else
        report(job->guest, NO_FAULT, "%s is kept, since the new reply has status %d", old, failure);
    pthread_mutex_lock(&host->lock);
    note_taping(host, (taping){old, .is_spared = true});
    pthread_mutex_unlock(&host->lock);
    discard(job);
}

/* It comes before the client sees the end, so that a test that is over has its tapes. */
static void keep_tape(relay *job, const char *cause)
{
    const visit *guest = job->guest;

    end_tape(job, cause);
    if (job->draft)
        spare_old_tape(job);
    const char *file = job->draft ? commit(guest->host, job->draft, job->upstream.status) : NULL;
    job->draft = NULL;
    if (!file)
        return;
    if (cause)
        report(guest, NO_FAULT, "%s: warning: the reply broke off: %s", file, cause);
    lint_tape(guest->host->review, reply_of(job), file);
}

/* The client has hung up */

static void take_last_bytes(relay *job)
{
    uint64_t due = now_us() + GRACE_MS * MILLISECOND;

    for (job->upstream.body.len = 0;
         !job->upstream.has_ended && advance_transfer(&job->upstream, -1, due);
         job->upstream.body.len = 0)
        add_to_tape(job);
}

/* Returns whether the tape is put off until the run ends. */
static bool settle_hang_up(relay *job)
{
    take_last_bytes(job);
    bool has_closed = job->upstream.has_ended && !job->upstream.failure;
    stop_transfer(&job->upstream);
    /* An ending of no kind only writes what the recorder still holds. */
    if (job->draft)
        check_writing(job, aw_recorder_end(aw_store_draft_recorder(job->draft), &(aw_ending){0}));
    if (job->draft && (has_closed || examine_draft(job).is_whole))
        keep_tape(job, NULL);
    end_tape(job, CLIENT_LEFT);
    return job->draft != NULL;
}

void finish_relay(visit *guest)
{
    relay *job = guest->relay;
    proxy *host = guest->host;
    bool is_put_off = job->draft && settle_hang_up(job);

    end_showing(job->shown);
    free_transfer(&job->upstream);
    free(job->location);
    if (!is_put_off) {
        free(job);
        return;
    }
    job->secrets = guest->secrets;
    guest->secrets = NULL;
    pthread_mutex_lock(&host->lock);
    job->next = host->left_early;
    host->left_early = job;
    pthread_mutex_unlock(&host->lock);
}

/* The end of the run */

static void settle_left_early(proxy *host, bool keeps)
{
    size_t dropped = 0;

    for (relay *job; (job = host->left_early); free(job)) {
        host->left_early = job->next;
        if (keeps)
            commit(host, job->draft, job->upstream.status);
        else
            aw_store_discard(job->draft);
        dropped += !keeps;
        aw_secrets_free(job->secrets);
    }
    if (dropped)
        complain("replies not recorded, since their clients hung up: %zu", dropped);
}

/* Without a test to judge by, only a refusal of the key is doubted: matching cannot see a key. */
static bool is_doubtful(const taping *tape, verdict tests)
{
    if (tests == NO_COMMAND)
        return tape->status == MHD_HTTP_UNAUTHORIZED || tape->status == MHD_HTTP_FORBIDDEN;
    return tests == COMMAND_FAILED && examine_file(tape->file).failure;
}

static bool was_replaced_later(const proxy *host, const taping *tape)
{
    for (const taping *later = tape + 1; later < host->tapings + host->taping_count; later++)
        if (later->file == tape->file)
            return true;
    return false;
}

void settle_tapes(proxy *host, verdict tests)
{
    aw_error error;

    for (size_t i = 0; i < host->taping_count; i++) {
        const taping *tape = &host->tapings[i];
        if (tape->is_spared) {
            host->spared += !was_replaced_later(host, tape);
        } else if (is_doubtful(tape, tests) && access(tape->file, F_OK) == 0 &&
                   aw_store_make_provisional(host->store, tape->file, &error) != AW_OK) {
            complain("%s", error.message);
            host->had_trouble = true;
        }
    }
    settle_left_early(host, tests == COMMAND_PASSED && !host->spared);
    free(host->tapings);
}

/* The response */

static void take_bytes(relay *job)
{
    add_to_tape(job);
    if (job->upstream.has_ended)
        keep_tape(job, job->upstream.failure);
}

/* The server asks for more only when the client has room, and so the upstream is held back. */
static ssize_t send_more(void *context, uint64_t position, char *room, size_t size)
{
    relay *job = context;
    buffer *body = &job->upstream.body;

    (void)position;
    if (job->sent == body->len && !job->upstream.has_ended) {
        job->sent = body->len = 0;
        if (!advance_transfer(&job->upstream, job->client, UINT64_MAX))
            return MHD_CONTENT_READER_END_WITH_ERROR;
        take_bytes(job);
    }
    size_t len = body->len - job->sent < size ? body->len - job->sent : size;
    if (!len)
        return job->upstream.failure ? MHD_CONTENT_READER_END_WITH_ERROR
                                     : MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(room, body->data + job->sent, len);
    job->sent += len;
    return (ssize_t)len;
}

/* A client that follows it then stays with the proxy. */
static void redirect_to_proxy(relay *job, const char *url)
{
    aw_header *header = job->upstream.headers;
    aw_header *end = header + job->upstream.header_count;
    CURLU *place = need(curl_url());
    char *location = NULL;

    while (header < end && strcasecmp(header->name, "Location") != 0)
        header++;
    if (header < end && !curl_url_set(place, CURLUPART_URL, url, 0) &&
        !curl_url_set(place, CURLUPART_URL, header->value, 0))
        curl_url_get(place, CURLUPART_URL, &location, 0);
    job->location = location ? target_for(job->guest->way, location) : NULL;
    if (job->location)
        header->value = job->location;
    else if (location && job->upstream.status / 100 == 3)
        report(job->guest, NO_FAULT,
               "warning: %s is redirected away from its upstream, where nothing is recorded",
               job->label);
    curl_free(location);
    curl_url_cleanup(place);
}

static struct MHD_Response *response_of(relay *job)
{
    const transfer *upstream = &job->upstream;
    struct MHD_Response *response =
        upstream->has_ended && !upstream->failure
            ? MHD_create_response_from_buffer(upstream->body.len, upstream->body.data,
                                              MHD_RESPMEM_PERSISTENT)
            : MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, SEND_SIZE, send_more, job, NULL);

    need(response);
    for (const aw_header *header = upstream->headers;
         header < upstream->headers + upstream->header_count; header++)
        if (!is_hop_by_hop(header->name) && strcasecmp(header->name, "Content-Encoding") != 0)
            MHD_add_response_header(response, header->name, header->value);
    return response;
}

struct MHD_Response *start_relay(visit *guest, served_request *served)
{
    relay *job = guest->relay = need(calloc(1, sizeof *job));
    transfer *upstream = &job->upstream;
    char *url = upstream_url(guest->way, &upstream->avoids_proxy);

    if (!url)
        return refusal(guest, served, MHD_HTTP_BAD_GATEWAY, FAULT_TROUBLE,
                       "%s is not an http or https URL", guest->way.provider->url_variable);
    job->guest = guest;
    job->client = socket_of(served->connection);
    job->start_us = now_us();
    aw_url_label(url, job->label, sizeof job->label);
    upstream->ca_file = guest->host->ca_file;
    start_transfer(upstream, served, url);
    bool is_wanted = advance_transfer(upstream, job->client, UINT64_MAX);
    if (upstream->status)
        redirect_to_proxy(job, url);
    free(url);
    if (!is_wanted)
        return NULL;
    if (!upstream->status) {
        struct MHD_Response *old = play_provisional(guest, served);
        return old ? old
                   : refusal(guest, served, MHD_HTTP_BAD_GATEWAY, FAULT_MISS,
                             "cannot record from %s: %s", job->label, upstream->failure);
    }
    begin_tape(job);
    drop_sent_body(upstream);
    if (!has_body(served->method, upstream->status))
        stop_transfer(upstream);
    take_bytes(job);
    served->status = (unsigned)upstream->status;
    return response_of(job);
}
