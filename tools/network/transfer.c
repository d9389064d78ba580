#include "transfer.h"

#include "base/message.h"
#include "base/system.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Several buffers of each stream, the scrubber's among them, grow with the size of one read. */
enum {
    READ_SIZE = 2048,
    MOST_UNSENT = 1024,
    MOST_HEADERS = 1000,
    LONGEST_POLL_MS = 200,
    CONNECT_SECONDS = 30
};

/* The request */

static void add_line(transfer *job, const char *line)
{
    job->sent_headers = need(curl_slist_append(job->sent_headers, line));
}

static enum MHD_Result forward_header(void *job, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    char *line;

    (void)kind;
    if (is_hop_by_hop(name) || !strcasecmp(name, "Host") || !strcasecmp(name, "Expect") ||
        !strcasecmp(name, "Accept-Encoding"))
        return MHD_YES;
    /* With a semicolon, libcurl sends an empty header instead of leaving it out. */
    if (asprintf(&line, "%s%s%s", name, *value ? ": " : ";", value) < 0)
        die("out of memory");
    add_line(job, line);
    free(line);
    return MHD_YES;
}

static void list_headers(transfer *job, const served_request *served)
{
    MHD_get_connection_values(served->connection, MHD_HEADER_KIND, forward_header, job);
    /* libcurl would make these up. */
    add_line(job, "Expect:");
    if (!request_header(served, "Accept"))
        add_line(job, "Accept:");
    if (!request_header(served, "Content-Type"))
        add_line(job, "Content-Type:");
}

/* The reply */

static void drop_headers(transfer *job)
{
    while (job->header_count)
        free((char *)job->headers[--job->header_count].name);
}

static void add_header(transfer *job, const char *line, size_t len)
{
    char *name = need(strndup(line, len));
    char *colon = strchr(name, ':');

    if (!colon || colon == name || strcspn(name, " \t\r") < (size_t)(colon - name)) {
        free(name);
        return;
    }
    *colon = '\0';
    char *value = colon + 1 + strspn(colon + 1, " \t");
    value[strcspn(value, "\r\n")] = '\0';
    job->headers =
        with_room(job->headers, &job->header_capacity, job->header_count + 1, sizeof(aw_header));
    job->headers[job->header_count++] = (aw_header){name, value};
}

/* Interim heads, such as that of 103, come before the one that counts, and trailers after it. */
static size_t take_header(char *line, size_t size, size_t len, void *context)
{
    transfer *job = context;
    long status = 0;

    (void)size;
    if (job->status)
        return len;
    if (*line != '\r' && *line != '\n') {
        add_header(job, line, len);
        return job->header_count <= MOST_HEADERS ? len : 0;
    }
    curl_easy_getinfo(job->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status >= MHD_HTTP_OK)
        job->status = (int)status;
    else
        drop_headers(job);
    return len;
}

static size_t take_body(char *bytes, size_t size, size_t len, void *context)
{
    transfer *job = context;

    (void)size;
    job->is_paused = job->body.len >= MOST_UNSENT;
    if (job->is_paused)
        return CURL_WRITEFUNC_PAUSE;
    buffer_add(&job->body, (aw_str){bytes, len});
    return len;
}

const char *reply_header(const transfer *job, const char *name)
{
    for (size_t i = 0; i < job->header_count; i++)
        if (!strcasecmp(job->headers[i].name, name))
            return job->headers[i].value;
    return NULL;
}

/* The transfer */

static void end_with(transfer *job, CURLcode code)
{
    job->has_ended = true;
    if (code != CURLE_OK)
        job->failure = *job->detail ? job->detail : curl_easy_strerror(code);
    else if (!job->status)
        job->failure = "its reply has no end to its head";
}

/* Each has a new connection: libcurl sends even a POST again if a reused one turns out dead. */
void start_transfer(transfer *job, served_request *served, const char *url)
{
    CURL *easy = job->easy = curl_easy_init();

    if (!(job->multi = curl_multi_init()) || !easy) {
        end_with(job, CURLE_FAILED_INIT);
        return;
    }
    list_headers(job, served);
    job->sent_body = served->body;
    served->body = (buffer){0};
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, job->sent_headers);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, job);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, job);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, job->detail);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)READ_SIZE);
    curl_easy_setopt(easy, CURLOPT_UPLOAD_BUFFERSIZE, (long)CURL_MAX_WRITE_SIZE);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    /* With HTTP/2, libcurl would hold up to 32 MiB for a client that does not read. */
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)!strcmp(served->method, "HEAD"));
    if (job->sent_body.len || request_header(served, "Content-Length")) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)job->sent_body.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, buffer_text(&job->sent_body).data);
    }
    /* Compression makes servers hold events back, but what comes compressed is still decoded. */
    if (curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity") ||
        curl_easy_setopt(easy, CURLOPT_URL, url) ||
        curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, served->method) ||
        (job->avoids_proxy && curl_easy_setopt(easy, CURLOPT_PROXY, "")) ||
        (job->ca_file && curl_easy_setopt(easy, CURLOPT_CAINFO, job->ca_file)) ||
        curl_multi_add_handle(job->multi, easy))
        end_with(job, CURLE_OUT_OF_MEMORY);
}

static void take_what_came(transfer *job)
{
    CURLcode code = CURLE_OK;
    int count;

    if (job->is_paused) {
        job->is_paused = false;
        code = curl_easy_pause(job->easy, CURLPAUSE_CONT);
    }
    if (code == CURLE_OK && !job->is_paused && curl_multi_perform(job->multi, &count) != CURLM_OK)
        code = CURLE_OUT_OF_MEMORY;
    const CURLMsg *done = curl_multi_info_read(job->multi, &count);
    if (done || code != CURLE_OK)
        end_with(job, done ? done->data.result : code);
}

bool advance_transfer(transfer *job, int client, uint64_t due)
{
    struct curl_waitfd watch = {client, CURL_WAIT_POLLIN, 0};
    unsigned watch_count = client >= 0;
    bool had_head = job->status != 0;

    for (bool is_first = true;
         !job->has_ended && !(had_head ? job->body.len > 0 : job->status != 0); is_first = false) {
        uint64_t now = now_us();
        if (now >= due)
            return false;
        if (!is_first) {
            uint64_t left_ms = (due - now) / MILLISECOND + 1;
            curl_multi_poll(job->multi, &watch, watch_count,
                            left_ms < LONGEST_POLL_MS ? (int)left_ms : LONGEST_POLL_MS, NULL);
            if ((watch.revents || !watch_count) &&
                poll(&(struct pollfd){client, POLLRDHUP, 0}, 1, 0) > 0)
                return false;
            /* It has sent its next request already, and would wake us without end. */
            watch_count &= !watch.revents;
        }
        take_what_came(job);
    }
    return true;
}

void drop_sent_body(transfer *job)
{
    curl_off_t count = 0;

    curl_easy_getinfo(job->easy, CURLINFO_SIZE_UPLOAD_T, &count);
    if (count == (curl_off_t)job->sent_body.len) {
        free(job->sent_body.data);
        job->sent_body = (buffer){0};
    }
}

void stop_transfer(transfer *job)
{
    if (job->multi && job->easy)
        curl_multi_remove_handle(job->multi, job->easy);
    curl_easy_cleanup(job->easy);
    curl_multi_cleanup(job->multi);
    job->easy = job->multi = NULL;
    job->has_ended = true;
}

void free_transfer(transfer *job)
{
    stop_transfer(job);
    drop_headers(job);
    curl_slist_free_all(job->sent_headers);
    free(job->headers);
    free(job->body.data);
    free(job->sent_body.data);
}
