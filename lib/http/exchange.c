/* Sends a request once, and follows its redirects. */
#include "base/error.h"
#include "http/receiver.h"
#include "http/signing.h"

#include <strings.h>
#include <time.h>

enum { MOST_REDIRECTS = 10, RECEIVE_SIZE = 128 * 1024, LONGEST_POLL_MS = 1000 };

/* Redirects are followed here, because libcurl would take custom headers to any host. */
typedef struct {
    aw_exchange *exchange;
    aw_request *request;
    CURLU *url;
    bool at_home; /* Every redirect so far has kept the scheme, host and port. */
    bool as_get;  /* After 303. */
    aw_buf location;
    uint64_t idle_deadline;
    char detail[CURL_ERROR_SIZE];
    aw_receiver receiver;
} route;

uint64_t aw_now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

uint64_t aw_deadline(const aw_request *request, aw_timeout timeout)
{
    return request->timeouts[timeout] ? aw_now_ms() + request->timeouts[timeout] : UINT64_MAX;
}

static bool append_header(struct curl_slist **list, const char *line)
{
    struct curl_slist *longer = curl_slist_append(*list, line);

    if (longer)
        *list = longer;
    return longer != NULL;
}

static bool append_default(aw_heap *heap, struct curl_slist **list, const char *name, aw_str value)
{
    aw_buf line = {0};

    for (const struct curl_slist *given = *list; given; given = given->next)
        if (aw_header_is(given->data, name))
            return true;
    bool added = aw_buf_printf(heap, &line, "%s: %.*s", name, (int)value.len, value.data) &&
                 append_header(list, aw_buf_cstring(&line));
    aw_buf_free(heap, &line);
    return added;
}

static bool sends_body(const route *way)
{
    return way->request->body.data && !way->as_get;
}

static bool is_signed(const route *way)
{
    return way->at_home && way->request->signing.scope.data;
}

/* libcurl sends no header that is empty, but some versions sign it all the same. */
static void drop_empty_headers(struct curl_slist **list)
{
    while (*list) {
        struct curl_slist *header = *list;
        const char *value = strchr(header->data, ':') + 1;
        if (value[strspn(value, " \t")]) {
            list = &header->next;
            continue;
        }
        *list = header->next;
        header->next = NULL;
        curl_slist_free_all(header);
    }
}

static bool list_headers(const route *way, struct curl_slist **list)
{
    aw_heap *heap = &way->request->heap;
    aw_str id = aw_buf_view(&way->exchange->last_event_id);
    aw_str body = aw_str_trim(aw_buf_view(&way->request->body));
    bool is_json = sends_body(way) && body.len && (*body.data == '{' || *body.data == '[');

    for (const char *line = NULL; (line = aw_request_next_header(way->request, line));) {
        bool wanted = (way->at_home || aw_header_is_public(line)) &&
                      !(id.len && aw_header_is(line, "Last-Event-ID"));
        if (wanted && !append_header(list, line))
            return false;
    }
    bool is_listed =
        append_default(heap, list, "Accept", aw_str_from(way->exchange->accept)) &&
        append_default(heap, list, "Expect", AW_STR("")) &&
        (!is_json || append_default(heap, list, "Content-Type", AW_STR("application/json"))) &&
        (!id.len || append_default(heap, list, "Last-Event-ID", id));
    if (is_signed(way))
        drop_empty_headers(list);
    return is_listed;
}

static void note_response(route *way)
{
    aw_request *request = way->request;
    const char *type = NULL;
    curl_off_t seconds = 0;

    curl_easy_getinfo(way->receiver.easy, CURLINFO_CONTENT_TYPE, &type);
    curl_easy_getinfo(way->receiver.easy, CURLINFO_RETRY_AFTER, &seconds);
    request->response.status = aw_reply_status(way->receiver.easy);
    if (seconds > 0)
        request->response.retry_after_ms = aw_least((uint64_t)seconds, INT32_MAX) * 1000;
    if (type && aw_buf_set(&request->heap, &request->response_type, aw_str_from(type)))
        request->response.content_type = aw_buf_view(&request->response_type);
}

static size_t take_header(char *line, size_t size, size_t count, void *context)
{
    route *way = context;

    (void)line;
    way->idle_deadline = aw_deadline(way->request, AW_TIMEOUT_IDLE);
    return size * count;
}

static bool take_body(void *context, aw_str bytes)
{
    route *way = context;

    if (!way->request->response.status)
        note_response(way);
    way->exchange->has_begun = true;
    bool goes_on = way->exchange->handle(way->exchange->context, bytes);
    /* Set afterwards: a slow handler is not a silent server. */
    way->idle_deadline = aw_deadline(way->request, AW_TIMEOUT_IDLE);
    return goes_on;
}

/* Setting a string allocates; setting anything else cannot fail. */
static bool configure(route *way, struct curl_slist *headers)
{
    const aw_request *request = way->request;
    const char *method = way->as_get ? "GET" : aw_request_method(request);
    uint64_t connect_ms = request->timeouts[AW_TIMEOUT_CONNECT];
    CURL *easy = way->receiver.easy;

    aw_receiver_attach(&way->receiver);
    curl_easy_setopt(easy, CURLOPT_CURLU, way->url);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, way);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, way->detail);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)RECEIVE_SIZE);
    /* To libcurl, 0 means 300 s. */
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, connect_ms ? (long)connect_ms : INT32_MAX);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)!strcmp(method, "HEAD"));
    if (sends_body(way) || !strcmp(method, "POST")) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, aw_buf_view(&request->body).data);
    }
    /* Compression makes servers hold events back, but what comes compressed is still decoded. */
    return !curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "identity") &&
           (!request->avoids_proxy || !curl_easy_setopt(easy, CURLOPT_PROXY, "")) &&
           !curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, method) &&
           !curl_easy_setopt(easy, CURLOPT_USERAGENT, "agentwire/" AW_VERSION) &&
           (!request->ca_file.data ||
            !curl_easy_setopt(easy, CURLOPT_CAINFO, request->ca_file.data));
}

static CURLcode time_out(route *way, aw_timeout timeout)
{
    snprintf(way->detail, sizeof way->detail, "timed out: %s %g s",
             timeout == AW_TIMEOUT_IDLE ? "the server sent nothing for" : "not finished within",
             (double)way->request->timeouts[timeout] / 1000);
    return CURLE_OPERATION_TIMEDOUT;
}

/* curl_easy_perform() has no idle timeout, only an average speed over several seconds. */
static CURLcode perform(route *way, CURLM *multi)
{
    uint64_t deadline = way->exchange->deadline;
    int count;

    way->idle_deadline = aw_deadline(way->request, AW_TIMEOUT_IDLE);
    while (curl_multi_perform(multi, &count) == CURLM_OK) {
        const CURLMsg *done = curl_multi_info_read(multi, &count);
        uint64_t limit = aw_least(deadline, way->idle_deadline);
        uint64_t now = aw_now_ms();

        if (done)
            return done->data.result;
        if (now >= limit)
            return time_out(way, now >= deadline ? AW_TIMEOUT_TOTAL : AW_TIMEOUT_IDLE);
        int wait_ms = (int)aw_least(limit - now, LONGEST_POLL_MS);
        if (curl_multi_poll(multi, NULL, 0, wait_ms, NULL) != CURLM_OK)
            break;
    }
    return CURLE_OUT_OF_MEMORY;
}

static aw_status conclude(route *way, CURLcode code, aw_error *error)
{
    const char *location = NULL;

    note_response(way);
    way->request->response.timed_out = code == CURLE_OPERATION_TIMEDOUT;
    curl_easy_getinfo(way->receiver.easy, CURLINFO_REDIRECT_URL, &location);
    if (location)
        aw_buf_set(&way->request->heap, &way->location, aw_str_from(location));
    return aw_receiver_result(&way->receiver, way->request, code, way->detail, error);
}

/* Each has a new connection: libcurl sends even a POST again if a reused one turns out dead. */
static aw_status send_once(route *way, aw_error *error)
{
    aw_request *request = way->request;
    CURLM *multi = curl_multi_init();
    CURL *easy = curl_easy_init();
    struct curl_slist *headers = NULL;
    CURLU *signed_url = NULL;
    aw_status status;

    request->response = (aw_response){0};
    request->response_body.len = way->location.len = 0;
    way->detail[0] = '\0';
    way->receiver =
        (aw_receiver){&request->heap, easy, take_body, way, &request->response_body, false};
    if (multi && easy && list_headers(way, &headers) && configure(way, headers) &&
        (!is_signed(way) || aw_sign(request, easy, way->url, &signed_url)) &&
        curl_multi_add_handle(multi, easy) == CURLM_OK) {
        status = conclude(way, perform(way, multi), error);
        curl_multi_remove_handle(multi, easy);
    } else {
        status = aw_fail_with(error, AW_ERR_NOMEM);
    }
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
    curl_slist_free_all(headers);
    curl_url_cleanup(signed_url);
    return status;
}

static bool part_is(CURLU *url, CURLUPart part, const char *expected)
{
    char *text = NULL;
    bool same = expected && curl_url_get(url, part, &text, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                !strcasecmp(text, expected);

    curl_free(text);
    return same;
}

static bool is_same_origin(CURLU *a, CURLU *b)
{
    static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    bool same = true;

    for (size_t i = 0; same && i < AW_COUNT(parts); i++) {
        char *text = NULL;
        curl_url_get(a, parts[i], &text, CURLU_DEFAULT_PORT);
        same = part_is(b, parts[i], text);
        curl_free(text);
    }
    return same;
}

/* Returns why `text` cannot be used, or NULL. The caller frees `*url` either way. */
static const char *parse_url(const char *text, CURLU **url)
{
    *url = curl_url();
    CURLUcode code = curl_url_set(*url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME);
    if (code != CURLUE_OK)
        return curl_url_strerror(code);
    if (!part_is(*url, CURLUPART_SCHEME, "http") && !part_is(*url, CURLUPART_SCHEME, "https"))
        return "only http and https are allowed";
    return NULL;
}

/* Returns why the redirect to `next` is not followed, or NULL after turning the route to it. */
static const char *turn(route *way, CURLU *next)
{
    int status = way->request->response.status;

    way->at_home = way->at_home && is_same_origin(way->url, next);
    way->as_get |= status == 303;
    if (part_is(way->url, CURLUPART_SCHEME, "https") && !part_is(next, CURLUPART_SCHEME, "https"))
        return "it would leave TLS";
    if (way->as_get || (aw_request_is_safe(way->request) && !sends_body(way)))
        return NULL;
    if (way->request->may_resend && way->at_home && (status == 307 || status == 308))
        return NULL;
    return "the request would be sent twice";
}

static aw_status follow_redirects(route *way, aw_error *error)
{
    for (int redirects = 0;; redirects++) {
        aw_status status = send_once(way, error);
        char label[256];
        CURLU *next;

        if (status != AW_ERR_IO || !way->location.len)
            return status;
        const char *objection = parse_url(way->location.data, &next);
        if (!objection)
            objection = redirects < MOST_REDIRECTS ? turn(way, next) : "there are too many";
        curl_url_cleanup(way->url);
        way->url = next;
        if (objection) {
            aw_url_label(way->location.data, label, sizeof label);
            aw_hide_secrets(&way->request->heap, way->request, label);
            return aw_fail(error, AW_ERR_IO, "HTTP %d: the redirect to %s is not followed: %s",
                           way->request->response.status, label, objection);
        }
    }
}

aw_status aw_exchange_run(aw_exchange *exchange, aw_error *error)
{
    aw_request *request = exchange->request;
    route way = {.exchange = exchange, .request = request, .at_home = true};

    request->response = (aw_response){.body = AW_STR("")};
    if (request->heap.failure)
        return aw_fail_with(error, request->heap.failure);
    if (request->misuse)
        return aw_fail(error, AW_ERR_USAGE, "%s", request->misuse);
    const char *objection = parse_url(request->url.data, &way.url);
    aw_status status = objection ? aw_fail(error, AW_ERR_USAGE, "bad URL: %s", objection)
                                 : follow_redirects(&way, error);
    request->response.body =
        (aw_str){aw_buf_cstring(&request->response_body), request->response_body.len};
    curl_url_cleanup(way.url);
    aw_buf_free(&request->heap, &way.location);
    return status;
}
