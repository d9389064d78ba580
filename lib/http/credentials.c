/* Finds what is secret in a request. */
#include "http/request.h"

#include "base/authorization.h"
#include "base/base64.h"

#include <curl/curl.h>

typedef struct {
    aw_heap *heap;
    aw_secrets *secrets;
    bool takes_all; /* Every header and query value, and not only the credentials. */
} search;

static void note(const search *job, aw_status status)
{
    if (status != AW_OK)
        job->heap->failure = AW_ERR_NOMEM;
}

/* `name` is that of the header as which the value is judged. */
static void add(const search *job, const char *name, aw_str value)
{
    note(job, job->takes_all ? aw_secrets_add(job->secrets, value)
                             : aw_secrets_add_header(job->secrets, aw_str_from(name), value));
}

/* A server may echo it as it was sent, or decoded. */
static void add_encoded(const search *job, const char *name, aw_str value)
{
    if (!value.len)
        return;
    char *decoded = curl_easy_unescape(NULL, value.data, (int)aw_least(value.len, INT32_MAX), NULL);

    note(job, decoded ? AW_OK : AW_ERR_NOMEM);
    add(job, name, value);
    if (decoded && !aw_str_is(value, decoded))
        add(job, name, aw_str_from(decoded));
    curl_free(decoded);
}

static void search_query(const search *job, aw_str query)
{
    note(job, aw_secrets_add_query(job->secrets, query));
    while (job->takes_all && query.len) {
        const char *end = memchr(query.data, '&', query.len);
        aw_str field = aw_str_between(query.data, end ? end : aw_str_end(query));
        const char *sign = memchr(field.data, '=', field.len);

        add_encoded(job, "", sign ? aw_str_between(sign + 1, aw_str_end(field)) : field);
        query = aw_str_skip(query, field.len + (end != NULL));
    }
}

/* libcurl sends a URL's credentials as Basic authorization. */
static void search_basic(const search *job, CURLU *url)
{
    char *user = NULL;
    char *password = NULL;
    aw_buf pair = {0};
    aw_buf encoded = {0};

    curl_url_get(url, CURLUPART_USER, &user, CURLU_URLDECODE);
    curl_url_get(url, CURLUPART_PASSWORD, &password, CURLU_URLDECODE);
    if ((user || password) &&
        aw_buf_printf(job->heap, &pair, "%s:%s", user ? user : "", password ? password : "") &&
        aw_base64_encode(job->heap, &encoded, aw_buf_view(&pair)))
        add(job, "key", aw_buf_view(&encoded));
    aw_buf_free(job->heap, &encoded);
    aw_buf_free(job->heap, &pair);
    curl_free(password);
    curl_free(user);
}

static void search_url(const search *job, const char *address)
{
    static const CURLUPart kinds[] = {CURLUPART_QUERY, CURLUPART_PASSWORD, CURLUPART_USER};
    char *parts[AW_COUNT(kinds)] = {0};
    CURLU *url = curl_url();
    CURLUcode code = url ? curl_url_set(url, CURLUPART_URL, address, 0) : CURLUE_OUT_OF_MEMORY;

    /* One that cannot be parsed is never sent. */
    note(job, code == CURLUE_OUT_OF_MEMORY ? AW_ERR_NOMEM : AW_OK);
    for (size_t i = 0; i < AW_COUNT(kinds); i++)
        curl_url_get(url, kinds[i], &parts[i], 0);
    aw_str password = aw_str_from(parts[1]);
    search_query(job, aw_str_from(parts[0]));
    add_encoded(job, "key", password);
    add_encoded(job, password.len ? "" : "key", aw_str_from(parts[2]));
    search_basic(job, url);
    for (size_t i = 0; i < AW_COUNT(kinds); i++)
        curl_free(parts[i]);
    curl_url_cleanup(url);
}

static void search_request(const search *job, const aw_request *request)
{
    for (const char *line = NULL; (line = aw_request_next_header(request, line));) {
        aw_str name = {line, strcspn(line, ":")};
        aw_str value = aw_str_from(line + name.len + 1);

        if (!aw_header_is_public(line))
            note(job, job->takes_all ? aw_secrets_add(job->secrets, aw_without_scheme(name, value))
                                     : aw_secrets_add_header(job->secrets, name, value));
    }
    if (request->signing.secret.data) {
        add(job, "key", aw_buf_view(&request->signing.key_id));
        add(job, "key", aw_buf_view(&request->signing.secret));
    }
    search_url(job, request->url.data);
    note(job, aw_secrets_add_body(job->secrets, aw_buf_view(&request->body)));
}

aw_status aw_request_list_credentials(const aw_request *request, aw_secrets *secrets)
{
    aw_heap heap = request->heap;

    search_request(&(search){&heap, secrets, false}, request);
    return heap.failure;
}

void aw_hide_secrets(aw_heap *heap, const aw_request *request, char *message)
{
    search job = {heap, aw_secrets_new(&heap->allocator), true};

    if (job.secrets)
        search_request(&job, request);
    if (!job.secrets || heap->failure || !aw_secrets_hide(job.secrets, message, strlen(message))) {
        heap->failure = AW_ERR_NOMEM;
        *message = '\0';
    }
    aw_secrets_free(job.secrets);
}
