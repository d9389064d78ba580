/* One request to Ollama's /api/chat, on behalf of a task. */
#include "base/error.h"
#include "http/task.h"
#include "read/options.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <curl/mprintf.h>
#include <stdio.h>
#include <strings.h>

enum { LONGEST_REPLY = 512 * 1024 };

typedef struct {
    aw_task *task;
    aw_validator *validator;
    bool will_fail;
    size_t pieces_left; /* Of text, before the server is taken to ignore the token limit. */
    uint64_t tokens;    /* Of the prompt and the reply, as the server counted them. */
    aw_finish finish;
    aw_error fault; /* The first that the stream showed; empty if none. */
} listener;

/* A file of variables often leaves its quotes in the value, and Ollama itself takes them off. */
static aw_str unquoted(aw_str text)
{
    while (text.len && strchr("\"'", text.data[0]))
        text = aw_str_skip(text, 1);
    while (text.len && strchr("\"'", text.data[text.len - 1]))
        text.len--;
    return text;
}

/* How getting the port ends, with the address between `before` and `after`. */
static CURLUcode find_port(const char *before, aw_str address, const char *after)
{
    CURLU *url = curl_url();
    char *text = curl_maprintf("http://%s%.*s%s", before, (int)address.len, address.data, after);
    char *port = NULL;
    CURLUcode code = url && text ? curl_url_set(url, CURLUPART_URL, text, 0) : CURLUE_OUT_OF_MEMORY;

    code = code ? code : curl_url_get(url, CURLUPART_PORT, &port, 0);
    curl_free(port);
    curl_free(text);
    curl_url_cleanup(url);
    return code;
}

size_t aw_ollama_url(const char *host, char *url, size_t size)
{
    aw_str given = unquoted(aw_str_trim(aw_str_from(host ? host : "")));
    aw_str address = {given.data, aw_least(strcspn(given.data, "/"), given.len)};
    aw_str path = aw_str_skip(given, address.len);

    if (aw_str_contains(given, AW_STR("://")))
        return (size_t)snprintf(url, size, "%.*s", (int)given.len, given.data);
    bool bare_ipv6 = find_port("[", address, "]") == CURLUE_NO_PORT;
    const char *before = bare_ipv6 ? "[" : !address.len || *address.data == ':' ? "127.0.0.1" : "";
    const char *after = bare_ipv6 ? "]" : "";
    return (size_t)snprintf(url, size, "http://%s%.*s%s%s%.*s", before, (int)address.len,
                            address.data, after, find_port(before, address, after) ? ":11434" : "",
                            (int)path.len, path.data);
}

static bool is_on_this_machine(const char *text)
{
    CURLU *url = curl_url();
    char *host = NULL;
    struct in_addr address;
    bool local = url && !curl_url_set(url, CURLUPART_URL, text, 0) &&
                 !curl_url_get(url, CURLUPART_HOST, &host, 0);

    if (local && inet_pton(AF_INET, host, &address) == 1)
        local = !address.s_addr || ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    else if (local)
        local = !strcasecmp(host, "localhost") || !strcmp(host, "[::1]") || !strcmp(host, "[::]");
    curl_free(host);
    curl_url_cleanup(url);
    return local;
}

static void write_body(aw_json *json, const aw_task *task, const aw_chat *chat)
{
    static const char *const roles[AW_MOST_TURNS] = {"system", "user", "assistant", "user"};

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "model", chat->model);
    aw_json_begin_array(json, "messages");
    for (size_t i = 0; i < AW_MOST_TURNS; i++) {
        if (!chat->turns[i].data)
            continue;
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "role", roles[i]);
        aw_json_string(json, "content", chat->turns[i]);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
    aw_json_bool(json, "stream", true);
    aw_json_bool(json, "think", false);
    /* Left on, these two drop what does not fit the window, and the reply does not say so. */
    aw_json_bool(json, "truncate", false);
    aw_json_bool(json, "shift", false);
    if (chat->format.data) /* Ollama takes no boolean schema. */
        aw_json_raw(json, "format", *chat->format.data == '{' ? chat->format : AW_STR("\"json\""));
    aw_json_begin_object(json, "options");
    aw_json_int(json, "temperature", 0);
    aw_json_int(json, "num_ctx", (int64_t)task->context_tokens);
    aw_json_int(json, "num_predict", (int64_t)chat->most_tokens);
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static aw_request *make_request(const aw_task *task, const aw_chat *chat)
{
    aw_json *json = aw_json_new(&task->heap.allocator);
    aw_request *request = json ? aw_request_derive(chat->server, NULL, "/api/chat") : NULL;

    if (request) {
        write_body(json, task, chat);
        aw_request_set_json(request, json);
        aw_request_add_header(request, "Accept", "application/x-ndjson");
        aw_request_allow_resending(request);
        request->avoids_proxy = is_on_this_machine(request->url.data);
    }
    aw_json_free(json);
    return request;
}

static aw_reader *make_reader(const aw_task *task)
{
    aw_options options = aw_default_options;

    options.allocator = task->heap.allocator;
    options.events = AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_USAGE) | AW_WANT(AW_EVENT_RUN_END) |
                     AW_WANT(AW_EVENT_DIAGNOSTIC);
    aw_options_set_dialect(&options, "ollama");
    return aw_reader_new(&options);
}

/* Prose can start as a bare value does ("no", "1. "), so that is let run until it shows which. */
static bool next_fails(const listener *ear)
{
    aw_verdict verdict = aw_validator_verdict(ear->validator);

    if (verdict != AW_VERDICT_INVALID)
        return verdict == AW_VERDICT_MALFORMED;
    return strchr("{[\"", *aw_str_trim(aw_buf_view(&ear->task->reply)).data);
}

static void keep_text(listener *ear, aw_str text)
{
    aw_task *task = ear->task;

    if (task->reply.len + text.len > LONGEST_REPLY)
        aw_task_fail(task, AW_TASK_RESOURCE_LIMIT, "the reply is longer than 512 KiB");
    else if (!aw_buf_append(&task->heap, &task->reply, text) || !ear->validator)
        return;
    else if (aw_validator_feed(ear->validator, text) != AW_OK)
        aw_task_fail(task, AW_TASK_INTERNAL_ERROR, "%s", aw_status_text(AW_ERR_NOMEM));
    else
        ear->will_fail = next_fails(ear);
}

/* A reply that is of no use is still read to its end: a hang-up between two tokens can leave
 * Ollama 0.24 unable to serve that model until it is restarted. */
static bool take_text(listener *ear, aw_str text)
{
    if (ear->will_fail || aw_task_has_failed(ear->task))
        return --ear->pieces_left > 0;
    keep_text(ear, text);
    return true;
}

static bool take_event(void *context, const aw_event *event)
{
    listener *ear = context;
    aw_task_result *result = &ear->task->result;
    bool is_first_fault = !ear->fault.message[0];

    if (event->kind == AW_EVENT_TEXT)
        return take_text(ear, event->text);
    if (event->kind == AW_EVENT_USAGE) {
        ear->tokens += event->usage->input_tokens + event->usage->output_tokens;
        result->prompt_tokens += event->usage->input_tokens;
        result->output_tokens += event->usage->output_tokens;
    } else if (event->kind == AW_EVENT_RUN_END) {
        ear->finish = event->run->finish;
        if (is_first_fault && ear->finish == AW_FINISH_STOP && event->run->reason.len &&
            !aw_str_is(event->run->reason, "stop"))
            aw_fail(&ear->fault, AW_ERR_INVALID, "the reply ended with the reason \"%.*s\"",
                    AW_QUOTED(event->run->reason));
    } else if (is_first_fault && event->diagnostic->severity == AW_ERROR) {
        aw_fail(&ear->fault, AW_ERR_INVALID, "%s", event->diagnostic->message);
    }
    return true;
}

/* Ollama has no code for this, and its wording differs between versions and runners. */
static bool says_too_long(const char *message)
{
    return strstr(message, "context length") || strstr(message, "context size") ||
           strstr(message, "context window");
}

static aw_chat_end judge(const listener *ear, const aw_request *request, aw_status status,
                         const aw_error *error)
{
    aw_task *task = ear->task;
    const char *cause = status < 0 ? error->message : ear->fault.message;
    char url[256];

    if (aw_task_has_failed(task))
        return AW_CHAT_FAILED;
    if (ear->will_fail && status >= 0)
        return AW_CHAT_DOOMED;
    /* A server that ignores "truncate" and "shift" has dropped something to go past the window. */
    if (!*cause && ear->finish == AW_FINISH_STOP)
        return ear->tokens > task->context_tokens ? AW_CHAT_TOO_LONG : AW_CHAT_WHOLE;
    if (!*cause && ear->finish == AW_FINISH_LENGTH)
        return AW_CHAT_CUT;
    if (says_too_long(cause))
        return AW_CHAT_TOO_LONG;

    int replied = request->response.status;
    bool is_busy = replied == 429 || replied == 503;
    bool is_away = (status == AW_ERR_IO && replied < 300) || replied == 502 || replied == 504;
    aw_task_code code = is_busy || is_away       ? AW_TASK_BACKEND_UNAVAILABLE
                        : status == AW_ERR_NOMEM ? AW_TASK_INTERNAL_ERROR
                        : status == AW_ERR_USAGE ? AW_TASK_INVALID_ARGUMENT
                                                 : AW_TASK_BACKEND_REFUSED;
    aw_url_label(request->url.data, url, sizeof url);
    aw_task_fail(task, code, "%s%s: %s", url, is_busy ? " is busy" : "",
                 *cause ? cause : "the reply was not finished");
    if (is_busy)
        task->result.recovery = "Ollama is busy. Wait, and try again.";
    return AW_CHAT_FAILED;
}

aw_chat_end aw_ollama_chat(aw_task *task, const aw_chat *chat)
{
    if (task->is_cancelled)
        aw_task_fail(task, AW_TASK_CANCELLED, "the task was cancelled");
    if (aw_task_has_failed(task))
        return AW_CHAT_FAILED;

    aw_request *request = make_request(task, chat);
    aw_reader *reader = make_reader(task);
    listener ear = {
        .task = task, .validator = chat->validator, .pieces_left = 2 * chat->most_tokens};
    aw_chat_end end = AW_CHAT_FAILED;
    aw_error error;

    task->reply.len = 0;
    if (request && reader)
        end =
            judge(&ear, request, aw_http_stream(request, reader, take_event, &ear, &error), &error);
    else
        task->heap.failure = AW_ERR_NOMEM;
    aw_reader_free(reader);
    aw_request_free(request);
    return end;
}
