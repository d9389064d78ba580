#include "http/introspection.h"

#include "base/error.h"
#include "json/value.h"

#include <curl/curl.h>
#include <strings.h>

enum { DEEPEST_REPLY = 512 };

void aw_session_set_path(aw_session *session, const char *pattern, ...)
{
    va_list values;

    session->path.len = 0;
    va_start(values, pattern);
    for (; *pattern; pattern++) {
        char *escaped =
            *pattern == '*' ? curl_easy_escape(NULL, va_arg(values, const char *), 0) : NULL;
        if (*pattern == '*' && !escaped)
            session->heap->failure = AW_ERR_NOMEM;
        aw_buf_append(session->heap, &session->path,
                      escaped ? aw_str_from(escaped) : (aw_str){pattern, 1});
        curl_free(escaped);
    }
    va_end(values);
}

/* Says which request failed, since an ask makes several. */
static aw_status fetch(aw_session *session, aw_request *request, aw_error *error)
{
    char url[256];
    aw_error cause;

    aw_free(session->heap, session->reply);
    session->reply = NULL;
    if (!request || session->heap->failure)
        return aw_fail_with(error, AW_ERR_NOMEM);
    aw_request_allow_resending(request);
    aw_status status = aw_http_fetch(request, &cause);
    if (status == AW_OK)
        status = aw_value_build(session->heap, request->response.body, DEEPEST_REPLY,
                                &session->reply, NULL);
    if (status == AW_ERR_INVALID)
        status = aw_fail(&cause, AW_ERR_IO, "the reply is not JSON");
    if (status == AW_OK || status == AW_ERR_NOMEM)
        return status ? aw_fail_with(error, status) : AW_OK;
    aw_url_label(request->url.data, url, sizeof url);
    return aw_fail(error, status, "%s: %s", url, cause.message);
}

aw_status aw_session_take(aw_session *session, const char *pointer, aw_buf *to, aw_error *error)
{
    const char *text = aw_value_string(aw_value_find(session->reply, aw_str_from(pointer)));

    if (!text || !*text)
        return aw_fail(error, AW_ERR_IO, "the server's reply has no %s", pointer);
    return aw_buf_set(session->heap, to, aw_str_from(text)) ? AW_OK
                                                            : aw_fail_with(error, AW_ERR_NOMEM);
}

/* `body` may be NULL. */
static aw_status call_control(aw_session *session, const char *body, aw_error *error)
{
    aw_request *request = aw_request_derive(session->control, NULL, aw_buf_cstring(&session->path));

    if (request && body)
        aw_request_set_body(request, aw_str_from(body));
    aw_status status = fetch(session, request, error);
    aw_request_free(request);
    return status;
}

static aw_status find_runtime(aw_session *session, aw_error *error)
{
    aw_session_set_path(session,
                        session->project ? "/v1/runtimes?runtime=*&limit=1&project=*"
                                         : "/v1/runtimes?runtime=*&limit=1",
                        session->runtime, session->project);
    aw_status status = call_control(session, NULL, error);
    const aw_value *records = aw_value_get(session->reply, "records");

    if (status != AW_OK)
        return status;
    if (records && !aw_value_count(records))
        return aw_fail(error, AW_ERR_IO, "there is no runtime \"%s\"", session->runtime);
    return aw_session_take(session, "/records/0/id", &session->runtime_id, error);
}

static bool is_secure(const aw_buf *url)
{
    return !strncasecmp(url->data, "https://", strlen("https://"));
}

static aw_status take_session(aw_session *session, aw_error *error)
{
    aw_buf token = {0};
    aw_status status = aw_session_take(session, "/deployment/endpoint", &session->endpoint, error);

    if (status == AW_OK && is_secure(&session->control->url) && !is_secure(&session->endpoint))
        return aw_fail(error, AW_ERR_IO, "the deployment is not on https, so it gets no token");
    if (status == AW_OK)
        status = aw_session_take(session, "/session_token", &token, error);
    session->authorization.len = 0;
    aw_buf_printf(session->heap, &session->authorization, "Bearer %s", aw_buf_cstring(&token));
    aw_buf_free(session->heap, &token);
    return status;
}

aw_status aw_session_open(aw_session *session, aw_error *error)
{
    aw_buf next_path = session->path;

    session->path = (aw_buf){0};
    aw_status status = session->runtime_id.len ? AW_OK : find_runtime(session, error);
    if (status == AW_OK) {
        aw_session_set_path(session, "/v1/runtimes/*/run", session->runtime_id.data);
        status = call_control(session, "{}", error);
    }
    aw_buf_free(session->heap, &session->path);
    session->path = next_path;
    return status == AW_OK ? take_session(session, error) : status;
}

void aw_session_close(aw_session *session)
{
    aw_buf_free(session->heap, &session->runtime_id);
    aw_buf_free(session->heap, &session->endpoint);
    aw_buf_free(session->heap, &session->authorization);
    aw_buf_free(session->heap, &session->path);
    aw_free(session->heap, session->reply);
}

aw_request *aw_session_request(aw_session *session)
{
    if (session->heap->failure)
        return NULL;
    aw_request *request =
        aw_request_derive(session->control, session->endpoint.data, aw_buf_cstring(&session->path));
    if (request)
        aw_request_add_header(request, "Authorization", aw_buf_cstring(&session->authorization));
    return request;
}

bool aw_session_has_expired(const aw_request *request)
{
    return request && request->response.status == 401 &&
           aw_str_contains(request->response.body, AW_STR("\"runner_expired\""));
}

static aw_status call_once(aw_session *session, const aw_json *body, bool *expired, aw_error *error)
{
    aw_request *request = aw_session_request(session);

    if (request && body)
        aw_request_set_json(request, body);
    aw_status status = fetch(session, request, error);
    *expired = aw_session_has_expired(request);
    aw_request_free(request);
    return status;
}

aw_status aw_session_call(aw_session *session, const aw_json *body, aw_error *error)
{
    bool expired;
    aw_status status = call_once(session, body, &expired, error);

    if (expired && (status = aw_session_open(session, error)) == AW_OK)
        status = call_once(session, body, &expired, error);
    return status;
}
