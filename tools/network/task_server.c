/* `task --mcp`: JSON-RPC on stdin and stdout, a message a line.
 *
 * The main thread reads, and answers all but the calls of the tool. Those wait in a queue, of which
 * the first runs in a thread of its own. One lock guards the queue and the replies. */
#include "base/output.h"
#include "base/system.h"
#include "input/input.h"
#include "task.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 16 * 1024 * 1024, MOST_CALLS = 64 };

enum error_code {
    PARSE_ERROR = -32700,
    INVALID_REQUEST = -32600,
    METHOD_NOT_FOUND = -32601,
    INVALID_PARAMS = -32602,
    UNSUPPORTED_VERSION = -32022,
};

/* The first has no handshake: each request names it. The second is the newest that has one. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};

/* A line that was read. It lasts until all of its requests are answered or cancelled. */
typedef struct {
    aw_value *value; /* A message, or a batch of them; NULL if it is not JSON. */
    buffer replies;
    size_t references;
} line;

typedef struct {
    line *line;
    const aw_value *id; /* NULL if it is not known. */
    const aw_value *params;
    bool is_stateless; /* Of the version that has no handshake. */
} request;

typedef struct server server;

typedef struct job {
    server *server;
    request request; /* Without its line, once it is cancelled. */
    task_call call;
    uint64_t arrival_us;
    int64_t progress;
    bool is_running;
    struct job *next;
} job;

struct server {
    const task_settings *settings;
    pthread_mutex_t lock;
    pthread_cond_t job_ended;
    /* Each thread joins the one that ended before it, so that none outlives the TLS library. */
    pthread_t last_ended;
    bool has_ended_one;
    aw_json *json;
    buffer unfinished_line;
    bool skips_line;
    job *queue;
    size_t thread_count;
};

/* Replies */

static bool is_batch(const line *read)
{
    return aw_value_type(read->value) == AW_TYPE_ARRAY && aw_value_count(read->value);
}

/* The main thread flushes stdout whenever it waits for input, and does so without our lock. */
static void send_line(aw_str text)
{
    flockfile(stdout);
    print_bytes(text);
    flush_output();
    funlockfile(stdout);
}

static void release_line(line *read)
{
    if (--read->references)
        return;
    if (read->replies.len) {
        buffer_add(&read->replies, aw_str_from(is_batch(read) ? "]\n" : "\n"));
        send_line(buffer_text(&read->replies));
    }
    aw_value_free(read->value);
    free(read->replies.data);
    free(read);
}

static aw_json *begin_reply(server *s, const request *asked, const char *key)
{
    aw_json_begin_object(s->json, NULL);
    aw_json_cstring(s->json, "jsonrpc", "2.0");
    aw_json_raw(s->json, "id", asked->id ? aw_value_json(asked->id) : aw_str_from("null"));
    aw_json_begin_object(s->json, key);
    return s->json;
}

static void end_reply(server *s, const request *asked)
{
    buffer *replies = &asked->line->replies;

    aw_json_end_object(s->json);
    aw_json_end_object(s->json);
    aw_json_separator(s->json, "");
    if (is_batch(asked->line))
        buffer_add(replies, aw_str_from(replies->len ? "," : "["));
    buffer_add(replies, json_output(s->json));
    aw_json_clear(s->json);
}

static aw_json *begin_error(server *s, const request *asked, enum error_code code, const char *why)
{
    aw_json *json = begin_reply(s, asked, "error");

    aw_json_int(json, "code", code);
    aw_json_cstring(json, "message", why);
    return json;
}

static void refuse(server *s, const request *asked, enum error_code code, const char *why)
{
    begin_error(s, asked, code, why);
    end_reply(s, asked);
}

static void add_identity(aw_json *json, const char *key)
{
    aw_json_begin_object(json, key);
    aw_json_cstring(json, "name", "agentwire");
    aw_json_cstring(json, "version", aw_version());
    aw_json_end_object(json);
}

static aw_json *begin_result(server *s, const request *asked)
{
    aw_json *json = begin_reply(s, asked, "result");

    if (!asked->is_stateless)
        return json;
    aw_json_cstring(json, "resultType", "complete");
    aw_json_begin_object(json, "_meta");
    add_identity(json, "io.modelcontextprotocol/serverInfo");
    aw_json_end_object(json);
    return json;
}

/* Calls of the tool */

static void answer_call(job *done, const aw_task_result *result)
{
    aw_json *text = need(aw_json_new(NULL));

    aw_json_begin_object(text, NULL);
    add_task_result(text, done->call.kind, result);
    if (!result->code)
        aw_json_int(text, "durationMs", (int64_t)((now_us() - done->arrival_us) / MILLISECOND));
    aw_json_end_object(text);

    aw_json *json = begin_result(done->server, &done->request);
    aw_json_begin_array(json, "content");
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", "text");
    aw_json_string(json, "text", json_output(text));
    aw_json_end_object(json);
    aw_json_end_array(json);
    if (result->code)
        aw_json_bool(json, "isError", true);
    end_reply(done->server, &done->request);
    aw_json_free(text);
}

static void free_job(job *done)
{
    free_task_call(&done->call);
    free(done);
}

static bool is_id(const aw_value *value)
{
    return aw_value_type(value) == AW_TYPE_STRING || aw_value_type(value) == AW_TYPE_NUMBER;
}

static void report_progress(void *context, const char *step)
{
    job *running = context;
    server *s = running->server;

    pthread_mutex_lock(&s->lock);
    const aw_value *token =
        aw_value_get(aw_value_get(running->request.params, "_meta"), "progressToken");
    if (is_id(token)) {
        aw_json_begin_object(s->json, NULL);
        aw_json_cstring(s->json, "jsonrpc", "2.0");
        aw_json_cstring(s->json, "method", "notifications/progress");
        aw_json_begin_object(s->json, "params");
        aw_json_raw(s->json, "progressToken", aw_value_json(token));
        aw_json_int(s->json, "progress", ++running->progress);
        aw_json_cstring(s->json, "message", step);
        aw_json_end_object(s->json);
        aw_json_end_object(s->json);
        send_line(finish_json_line(s->json));
        aw_json_clear(s->json);
    }
    pthread_mutex_unlock(&s->lock);
}

static void *run_job(void *context);

static void start_first_job(server *s)
{
    pthread_t thread;

    if (!s->queue || s->queue->is_running)
        return;
    s->queue->is_running = true;
    s->thread_count++;
    int cause = pthread_create(&thread, NULL, run_job, s->queue);
    if (cause)
        die("cannot start a thread: %s", strerror(cause));
}

static void leave_queue(job **place)
{
    job *leaving = *place;

    *place = leaving->next;
    release_line(leaving->request.line);
    leaving->request = (request){0};
    start_first_job(leaving->server);
}

static void *run_job(void *context)
{
    job *running = context;
    server *s = running->server;

    aw_task_on_progress(running->call.task, report_progress, running);
    const aw_task_result *result =
        aw_task_run(running->call.task, s->settings->server, s->settings->model);
    pthread_mutex_lock(&s->lock);
    if (running->request.line) {
        answer_call(running, result);
        leave_queue(&s->queue);
    }
    free_job(running);
    s->thread_count--;
    if (s->has_ended_one)
        pthread_join(s->last_ended, NULL);
    s->last_ended = pthread_self();
    s->has_ended_one = true;
    pthread_cond_signal(&s->job_ended);
    pthread_mutex_unlock(&s->lock);
    return NULL;
}

/* A fault in the arguments is a result, so that the model that made the call gets to see it. */
static void call_tool(server *s, const request *asked)
{
    const aw_value *given = aw_value_get(asked->params, "arguments");
    job **place = &s->queue;
    size_t count = 0;

    if (!aw_str_is(aw_value_text(aw_value_get(asked->params, "name")), TASK_TOOL)) {
        refuse(s, asked, INVALID_PARAMS, "Unknown tool: the only one is " TASK_TOOL);
        return;
    }
    for (; *place; place = &(*place)->next)
        count++;
    job *new = need(malloc(sizeof *new));
    *new = (job){.server = s, .request = *asked, .arrival_us = now_us()};
    aw_task_result refusal = {.code = AW_TASK_RESOURCE_LIMIT,
                              .message = "too many calls are waiting",
                              .recovery = "Wait for their results, and try again."};
    if (count < MOST_CALLS) {
        prepare_task_call(&new->call, s->settings,
                          given ? aw_value_json(given) : aw_str_from("{}"));
        refusal = (aw_task_result){.code = AW_TASK_INVALID_ARGUMENT,
                                   .message = new->call.fault.message,
                                   .recovery = "Correct the argument and try again."};
    }
    if (!new->call.task) {
        answer_call(new, &refusal);
        free_job(new);
        return;
    }
    asked->line->references++;
    *place = new;
    start_first_job(s);
}

static bool is_same_id(const aw_value *a, const aw_value *b)
{
    aw_str first = aw_value_text(a);
    aw_str second = aw_value_text(b);

    return aw_value_type(a) == aw_value_type(b) && first.len == second.len &&
           !memcmp(first.data, second.data, first.len);
}

/* A job that runs goes on to the end of the model's reply, but holds up no other. */
static void cancel_call(server *s, const aw_value *id)
{
    job **place = &s->queue;

    while (*place && !is_same_id((*place)->request.id, id))
        place = &(*place)->next;
    job *cancelled = *place;
    if (!cancelled)
        return;
    aw_task_cancel(cancelled->call.task);
    leave_queue(place);
    if (!cancelled->is_running)
        free_job(cancelled);
}

/* The other methods */

/* NULL if it is none of those from `first` on. */
static const char *find_version(const aw_value *wanted, size_t first)
{
    while (versions[first] && !aw_str_is(aw_value_text(wanted), versions[first]))
        first++;
    return versions[first];
}

static void add_versions(aw_json *json, const char *key)
{
    aw_json_begin_array(json, key);
    for (size_t i = 0; versions[i]; i++)
        aw_json_cstring(json, NULL, versions[i]);
    aw_json_end_array(json);
}

static void refuse_version(server *s, const request *asked, const aw_value *wanted)
{
    aw_json *json = begin_error(s, asked, UNSUPPORTED_VERSION, "Unsupported protocol version");

    aw_json_begin_object(json, "data");
    add_versions(json, "supported");
    aw_json_raw(json, "requested", aw_value_json(wanted));
    aw_json_end_object(json);
    end_reply(s, asked);
}

static void add_capabilities(aw_json *json)
{
    aw_json_raw(json, "capabilities", aw_str_from("{\"tools\":{}}"));
}

static void add_caching(aw_json *json)
{
    aw_json_int(json, "ttlMs", 0);
    aw_json_cstring(json, "cacheScope", "private");
}

static void initialize(server *s, const request *asked)
{
    const aw_value *wanted = aw_value_get(asked->params, "protocolVersion");
    const char *known = find_version(wanted, 1);

    if (aw_value_type(wanted) != AW_TYPE_STRING) {
        refuse(s, asked, INVALID_PARAMS, "Invalid params: protocolVersion must be a string");
        return;
    }
    aw_json *json = begin_result(s, asked);
    aw_json_cstring(json, "protocolVersion", known ? known : versions[1]);
    add_capabilities(json);
    add_identity(json, "serverInfo");
    end_reply(s, asked);
}

static void discover(server *s, const request *asked)
{
    aw_json *json = begin_result(s, asked);

    add_versions(json, "supportedVersions");
    add_capabilities(json);
    add_caching(json);
    end_reply(s, asked);
}

static void ping(server *s, const request *asked)
{
    begin_result(s, asked);
    end_reply(s, asked);
}

static void list_tools(server *s, const request *asked)
{
    aw_json *json = begin_result(s, asked);

    aw_json_begin_array(json, "tools");
    write_task_tool(json);
    aw_json_end_array(json);
    if (asked->is_stateless)
        add_caching(json);
    end_reply(s, asked);
}

/* Messages */

static void take_request(server *s, request *asked, aw_str method)
{
    static const struct {
        const char *name;
        void (*answer)(server *s, const request *asked);
    } methods[] = {
        {"initialize", initialize}, {"server/discover", discover}, {"ping", ping},
        {"tools/list", list_tools}, {"tools/call", call_tool},     {0},
    };
    const aw_value *version = aw_value_get(aw_value_get(asked->params, "_meta"),
                                           "io.modelcontextprotocol/protocolVersion");
    size_t i = 0;

    while (methods[i].name && !aw_str_is(method, methods[i].name))
        i++;
    asked->is_stateless = find_version(version, 0) == versions[0];
    if (version && !find_version(version, 0))
        refuse_version(s, asked, version);
    else if (methods[i].name)
        methods[i].answer(s, asked);
    else
        refuse(s, asked, METHOD_NOT_FOUND, "Method not found");
}

static void take_message(server *s, line *read, const aw_value *message)
{
    const aw_value *id = aw_value_get(message, "id");
    const aw_value *method = aw_value_get(message, "method");
    request asked = {read, is_id(id) ? id : NULL, .params = aw_value_get(message, "params")};

    /* We ask nothing, and to answer an answer could go on for ever. */
    if (!method && (aw_value_get(message, "result") || aw_value_get(message, "error")))
        return;
    if (!aw_str_is(aw_value_json(aw_value_get(message, "jsonrpc")), "\"2.0\"") ||
        aw_value_type(method) != AW_TYPE_STRING || id != asked.id)
        refuse(s, &asked, INVALID_REQUEST, "Invalid Request");
    else if (id)
        take_request(s, &asked, aw_value_text(method));
    else if (aw_str_is(aw_value_text(method), "notifications/cancelled"))
        cancel_call(s, aw_value_get(asked.params, "requestId"));
}

static bool is_blank(aw_str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] != ' ' && text.data[i] != '\t' && text.data[i] != '\r')
            return false;
    return true;
}

static void take_line(server *s)
{
    aw_str text = buffer_text(&s->unfinished_line);
    aw_error error = {.message = "the message is longer than 16 MiB"};

    s->unfinished_line.len = 0;
    if (is_blank(text))
        return;
    line *read = need(calloc(1, sizeof *read));
    read->references = 1;
    pthread_mutex_lock(&s->lock);
    if (text.len > LONGEST_LINE || aw_value_parse(NULL, text, &read->value, &error) != AW_OK)
        refuse(s, &(request){.line = read}, PARSE_ERROR, error.message);
    else if (!is_batch(read))
        take_message(s, read, read->value);
    for (size_t i = 0; is_batch(read) && i < aw_value_count(read->value); i++)
        take_message(s, read, aw_value_at(read->value, i));
    release_line(read);
    pthread_mutex_unlock(&s->lock);
}

static bool take_bytes(void *context, aw_str bytes)
{
    server *s = context;

    while (bytes.len) {
        const char *end = memchr(bytes.data, '\n', bytes.len);
        size_t len = end ? (size_t)(end - bytes.data) : bytes.len;
        if (!s->skips_line)
            buffer_add(&s->unfinished_line, (aw_str){bytes.data, len});
        s->skips_line = !end && (s->skips_line || s->unfinished_line.len > LONGEST_LINE);
        if (end || s->skips_line)
            take_line(s);
        len += end != NULL;
        bytes = (aw_str){bytes.data + len, bytes.len - len};
    }
    return true;
}

int serve_tasks(const task_settings *settings)
{
    server s = {settings, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                .json = need(aw_json_new(NULL))};
    int cause = read_descriptor(STDIN_FILENO, take_bytes, &s);

    if (cause)
        die("cannot read stdin: %s", strerror(cause));
    take_line(&s);
    pthread_mutex_lock(&s.lock);
    while (s.queue)
        pthread_cond_wait(&s.job_ended, &s.lock);
    /* Nobody waits for a cancelled job, and exit() would take the libraries from under it. */
    if (s.thread_count)
        _exit(finish_output(EXIT_FINE));
    pthread_mutex_unlock(&s.lock);
    if (s.has_ended_one)
        pthread_join(s.last_ended, NULL);
    aw_json_free(s.json);
    free(s.unfinished_line.data);
    return EXIT_FINE;
}
