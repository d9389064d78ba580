#include "http/message.h"

#include "base/base64.h"
#include "base/error.h"
#include "json/value.h"

#include <curl/curl.h>
#include <stdio.h>

enum {
    SHORTEST_SECRET = 5, /* Hiding less, such as the 1 of ?page=1, would garble the message. */
    TELLING_RUN = 8, /* This much of a secret is hidden even where the rest is cut or escaped. */
    LONGEST_QUOTE = 2 * sizeof(aw_error), /* Longer than is shown, so that no cut parts a secret. */
    DEEPEST_BODY = 32,
};

/* Secrets may overlap, so each is looked for in the text as it came. */
typedef struct {
    aw_str original;
    char *shown;
} quote;

static aw_str message_in(const aw_value *reply, aw_str body)
{
    static const char *const places[] = {"/error/message", "/0/error/message",   "/message",
                                         "/detail",        "/error_description", "/error"};

    for (size_t i = 0; i < AW_COUNT(places); i++) {
        const aw_value *found = aw_value_find(reply, aw_str_from(places[i]));
        if (aw_value_type(found) == AW_TYPE_STRING)
            return aw_value_text(found);
    }
    return body;
}

/* Stars out every `len` bytes that also stand in `secret`. */
static void hide_runs(const quote *text, aw_str secret, size_t len)
{
    for (size_t at = 0; len >= SHORTEST_SECRET && at + len <= text->original.len; at++)
        if (memmem(secret.data, secret.len, text->original.data + at, len))
            memset(text->shown + at, '*', len);
}

/* Hides `secret`, and each value in it: a server may echo the B of "a=B; c=D" alone. */
static void hide(const quote *text, const char *secret)
{
    hide_runs(text, aw_str_from(secret), strlen(secret));
    while (*secret) {
        size_t len = strcspn(secret, " \t&;=,:\"'");
        bool is_name = secret[len] == '=' && !strchr("=&;, ", secret[len + 1]);
        if (!is_name)
            hide_runs(text, (aw_str){secret, len}, aw_least(len, TELLING_RUN));
        secret += len + (secret[len] != '\0');
    }
}

/* The scheme, such as "Bearer", is no secret, and messages often name it. */
static const char *secret_of_header(const char *line)
{
    const char *value = strchr(line, ' ') + 1;
    aw_str words = aw_str_trim(aw_str_from(value));
    const char *gap = memchr(words.data, ' ', words.len);

    return gap && aw_header_is(line, "Authorization") ? gap + 1 : value;
}

/* libcurl sends a URL's credentials as Basic authorization. */
static void hide_basic(aw_heap *heap, const quote *text, CURLU *url)
{
    char *user = NULL;
    char *password = NULL;
    aw_buf pair = {0};
    aw_buf encoded = {0};

    curl_url_get(url, CURLUPART_USER, &user, CURLU_URLDECODE);
    curl_url_get(url, CURLUPART_PASSWORD, &password, CURLU_URLDECODE);
    if ((user || password) &&
        aw_buf_printf(heap, &pair, "%s:%s", user ? user : "", password ? password : "") &&
        aw_base64_encode(heap, &encoded, aw_buf_view(&pair)))
        hide(text, aw_buf_cstring(&encoded));
    aw_buf_free(heap, &encoded);
    aw_buf_free(heap, &pair);
    curl_free(password);
    curl_free(user);
}

static void hide_url(aw_heap *heap, const quote *text, const char *address)
{
    static const CURLUPart parts[] = {CURLUPART_QUERY, CURLUPART_PASSWORD, CURLUPART_USER};
    CURLU *url = curl_url();

    /* It was parsed before it was sent, so only memory can be lacking. */
    if (!url || curl_url_set(url, CURLUPART_URL, address, 0) != CURLUE_OK)
        heap->failure = AW_ERR_NOMEM;
    for (size_t i = 0; i < 2 * AW_COUNT(parts); i++) {
        char *part = NULL;
        if (curl_url_get(url, parts[i / 2], &part, i % 2 ? CURLU_URLDECODE : 0) == CURLUE_OK)
            hide(text, part);
        curl_free(part);
    }
    hide_basic(heap, text, url);
    curl_url_cleanup(url);
}

void aw_hide_secrets(aw_heap *heap, const aw_request *request, char *message)
{
    char original[LONGEST_QUOTE];

    snprintf(original, sizeof original, "%s", message);
    quote text = {aw_str_from(original), message};
    for (const char *line = NULL; (line = aw_request_next_header(request, line));)
        if (!aw_header_is_public(line))
            hide(&text, secret_of_header(line));
    hide_url(heap, &text, request->url.data);
    message[heap->failure ? 0 : text.original.len] = '\0';
}

aw_status aw_fail_refused(aw_heap *heap, const aw_request *request, int status, aw_str body,
                          aw_error *error)
{
    char message[LONGEST_QUOTE];
    aw_value *reply = NULL;

    aw_value_build(heap, body, DEEPEST_BODY, &reply, NULL);
    aw_str said = aw_str_trim(message_in(reply, body));
    snprintf(message, sizeof message, "%.*s", (int)said.len, said.data);
    aw_free(heap, reply);
    if (request)
        aw_hide_secrets(heap, request, message);
    if (heap->failure)
        return aw_fail_with(error, heap->failure);
    return aw_fail(error, AW_ERR_IO, "HTTP %d%s%s", status, *message ? ": " : "", message);
}
