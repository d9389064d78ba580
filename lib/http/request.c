#include "http/request.h"

#include "base/error.h"

#include <stdio.h>
#include <strings.h>

void aw_announce(const aw_announcer *progress, const char *format, ...)
{
    char step[256];
    va_list values;

    va_start(values, format);
    vsnprintf(step, sizeof step, format, values);
    va_end(values);
    aw_make_printable(step, strlen(step));
    if (progress->hook)
        progress->hook(progress->context, step);
}

aw_request *aw_request_new(const aw_allocator *allocator, const char *url)
{
    aw_request *request = aw_heap_new_owner(allocator, sizeof *request);

    if (!request)
        return NULL;
    request->timeouts[AW_TIMEOUT_CONNECT] = 30 * 1000;
    request->timeouts[AW_TIMEOUT_IDLE] = 300 * 1000;
    request->timeouts[AW_TIMEOUT_RETRY] = 300 * 1000;
    request->reconnects = 5;
    request->backoff_ms = 500;
    if (aw_buf_set(&request->heap, &request->url, aw_str_from(url)))
        return request;
    aw_request_free(request);
    return NULL;
}

static void append_path(aw_request *request, const char *url, const char *path)
{
    size_t len = strcspn(url, "?#");
    const char *query = url[len] == '?' ? url + len + 1 : "";
    const char *joint = !*query ? "" : strchr(path, '?') ? "&" : "?";

    while (len && url[len - 1] == '/')
        len--;
    request->url.len = 0;
    aw_buf_printf(&request->heap, &request->url, "%.*s%s%s%s", (int)len, url, path, joint, query);
    aw_buf_cstring(&request->url);
}

aw_request *aw_request_derive(const aw_request *base, const char *origin, const char *path)
{
    const char *url = origin ? origin : base->url.data;
    aw_request *request = aw_request_new(&base->heap.allocator, url);

    if (!request)
        return NULL;
    if (*path)
        append_path(request, url, path);
    if (!origin)
        aw_buf_set(&request->heap, &request->headers, aw_buf_view(&base->headers));
    if (!origin && base->signing.secret.data)
        aw_request_set_aws_sigv4(request, base->signing.scope.data, base->signing.key_id.data,
                                 base->signing.secret.data);
    if (base->ca_file.data)
        aw_request_set_ca_file(request, base->ca_file.data);
    memcpy(request->timeouts, base->timeouts, sizeof request->timeouts);
    request->reconnects = base->reconnects;
    request->backoff_ms = base->backoff_ms;
    request->may_resend = base->may_resend;
    request->misuse = base->misuse;
    aw_request_on_retry(request, base->on_retry, base->retry_context);
    if (!base->heap.failure && !request->heap.failure)
        return request;
    aw_request_free(request);
    return NULL;
}

void aw_request_free(aw_request *request)
{
    if (!request)
        return;
    aw_buf *buffers[] = {&request->url,           &request->method,        &request->headers,
                         &request->body,          &request->ca_file,       &request->response_type,
                         &request->response_body, &request->signing.scope, &request->signing.key_id,
                         &request->signing.secret};
    for (size_t i = 0; i < AW_COUNT(buffers); i++)
        aw_buf_free(&request->heap, buffers[i]);
    aw_heap_free_owner(&request->heap);
}

static bool is_token(const char *text)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                  "0123456789!#$%&'*+-.^_`|~";

    return *text && !text[strspn(text, allowed)];
}

bool aw_is_header_value(aw_str value)
{
    for (size_t i = 0; i < value.len; i++)
        if (((unsigned char)value.data[i] < ' ' && value.data[i] != '\t') || value.data[i] == 0x7F)
            return false;
    return true;
}

static aw_status refuse(aw_request *request, const char *misuse)
{
    request->misuse = misuse;
    return AW_ERR_USAGE;
}

static aw_status set_text(aw_request *request, aw_buf *member, aw_str text)
{
    aw_buf_set(&request->heap, member, text);
    return request->heap.failure;
}

aw_status aw_request_set_method(aw_request *request, const char *method)
{
    if (!is_token(method))
        return refuse(request, "the method is not one word");
    return set_text(request, &request->method, aw_str_from(method));
}

aw_status aw_request_add_header(aw_request *request, const char *name, const char *value)
{
    if (!is_token(name))
        return refuse(request, "a header's name is not one word");
    if (!aw_is_header_value(aw_str_from(value)))
        return refuse(request, "a header's value holds a line break or another control character");
    aw_buf_printf(&request->heap, &request->headers, "%s: %s", name, value);
    aw_buf_push(&request->heap, &request->headers, '\0');
    return request->heap.failure;
}

aw_status aw_request_set_body(aw_request *request, aw_str body)
{
    return set_text(request, &request->body, body);
}

void aw_request_set_json(aw_request *request, const aw_json *json)
{
    aw_str body;

    if (aw_json_output(json, &body) == AW_OK)
        aw_request_set_body(request, body);
    else
        request->heap.failure = AW_ERR_NOMEM;
}

aw_status aw_request_set_ca_file(aw_request *request, const char *path)
{
    return set_text(request, &request->ca_file, aw_str_from(path));
}

aw_status aw_request_set_aws_sigv4(aw_request *request, const char *scope, const char *key_id,
                                   const char *secret)
{
    /* The first two go into a header. */
    if (!*scope || !aw_is_header_value(aw_str_from(scope)) || !is_token(key_id))
        return refuse(request,
                      "the scope of the signature must be one line, and its key id one word");
    set_text(request, &request->signing.scope, aw_str_from(scope));
    set_text(request, &request->signing.key_id, aw_str_from(key_id));
    return set_text(request, &request->signing.secret, aw_str_from(secret));
}

void aw_request_set_timeout(aw_request *request, aw_timeout timeout, uint64_t ms)
{
    /* Some 24 days: it fits libcurl's long, and no sum with a clock overflows. */
    if ((size_t)timeout < AW_COUNT(request->timeouts))
        request->timeouts[timeout] = ms < INT32_MAX ? ms : INT32_MAX;
}

void aw_request_set_reconnects(aw_request *request, unsigned count)
{
    request->reconnects = count;
}

void aw_request_set_backoff(aw_request *request, uint64_t backoff_ms)
{
    request->backoff_ms = backoff_ms;
}

void aw_request_allow_resending(aw_request *request)
{
    request->may_resend = true;
}

void aw_request_on_retry(aw_request *request, aw_retry_hook hook, void *context)
{
    request->on_retry = hook;
    request->retry_context = context;
}

void aw_request_on_close(aw_request *request, aw_close_hook hook, void *context)
{
    request->on_close = hook;
    request->close_context = context;
}

const aw_response *aw_request_response(const aw_request *request)
{
    return &request->response;
}

const char *aw_request_method(const aw_request *request)
{
    if (request->method.data)
        return request->method.data;
    return request->body.data ? "POST" : "GET";
}

bool aw_request_is_safe(const aw_request *request)
{
    const char *method = aw_request_method(request);

    return !strcmp(method, "GET") || !strcmp(method, "HEAD");
}

const char *aw_request_next_header(const aw_request *request, const char *line)
{
    aw_str all = aw_buf_view(&request->headers);

    line = line ? line + strlen(line) + 1 : all.data;
    return line < aw_str_end(all) ? line : NULL;
}

bool aw_header_is(const char *line, const char *name)
{
    return !strncasecmp(line, name, strlen(name)) && line[strlen(name)] == ':';
}

bool aw_header_is_public(const char *line)
{
    return aw_header_is(line, "Accept") || aw_header_is(line, "Content-Type");
}
