#include "http/message.h"

#include "base/error.h"
#include "json/value.h"

#include <curl/curl.h>

/* Hiding anything shorter, such as the 1 of ?page=1, would garble the message. */
enum { SHORTEST_SECRET = 5, DEEPEST_BODY = 32 };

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

static void hide(aw_buf *message, aw_str secret)
{
    char *end = message->data + message->len;

    if (secret.len < SHORTEST_SECRET)
        return;
    for (char *at = message->data; (at = memmem(at, (size_t)(end - at), secret.data, secret.len));
         at += secret.len)
        memset(at, '*', secret.len);
}

/* Hides `text`, and each value in it: a server may echo the token of "Bearer TOKEN" alone. */
static void hide_parts(aw_buf *message, const char *text)
{
    hide(message, aw_str_from(text));
    while (*text) {
        size_t len = strcspn(text, " &;=");
        bool is_name = (text[len] == '=' && !strchr("=&", text[len + 1])) || text[len] == ' ';
        if (!is_name)
            hide(message, (aw_str){text, len});
        text += len + (text[len] != '\0');
    }
}

static void hide_url(aw_buf *message, const char *text)
{
    static const CURLUPart parts[] = {CURLUPART_QUERY, CURLUPART_PASSWORD, CURLUPART_USER};
    CURLU *url = curl_url();

    if (!url || curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK)
        message->len = 0;
    for (size_t i = 0; message->len && i < 2 * AW_COUNT(parts); i++) {
        char *part = NULL;
        if (curl_url_get(url, parts[i / 2], &part, i % 2 ? CURLU_URLDECODE : 0) == CURLUE_OK)
            hide_parts(message, part);
        curl_free(part);
    }
    curl_url_cleanup(url);
}

static void hide_secrets(aw_buf *message, const aw_request *request)
{
    for (const char *line = NULL; (line = aw_request_next_header(request, line));)
        if (!aw_header_is_public(line))
            hide_parts(message, strchr(line, ' ') + 1);
    hide_url(message, request->url.data);
}

aw_status aw_fail_refused(aw_heap *heap, const aw_request *request, int status, aw_str body,
                          aw_error *error)
{
    aw_value *reply = NULL;
    aw_buf message = {0};

    aw_value_build(heap, body, DEEPEST_BODY, &reply, NULL);
    if (aw_buf_set(heap, &message, aw_str_trim(message_in(reply, body))) && request)
        hide_secrets(&message, request);
    aw_fail(error, AW_ERR_IO, "HTTP %d%s%.*s", status, message.len ? ": " : "", (int)message.len,
            aw_buf_view(&message).data);
    aw_buf_free(heap, &message);
    aw_free(heap, reply);
    return heap->failure ? aw_fail_with(error, heap->failure) : AW_ERR_IO;
}
