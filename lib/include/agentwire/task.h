/* One job for a local model, through Ollama's chat API. Part of libagentwire-http.
 *
 * An answer is given only if the model read all of the input and finished its reply, and, where
 * there is a schema, the reply passes it. One thread at a time may use a task. */
#ifndef AGENTWIRE_TASK_H
#define AGENTWIRE_TASK_H

#include <agentwire/http.h>

AW_BEGIN_DECLS

typedef struct aw_task aw_task;

/* The first two split an input that is too long for the model; the others refuse it. */
typedef enum aw_task_kind {
    AW_TASK_SUMMARIZE,
    AW_TASK_EXTRACT,
    AW_TASK_CLASSIFY,
    AW_TASK_TRANSFORM,
    AW_TASK_FREE, /* The only one that needs no input. */
} aw_task_kind;

typedef enum aw_task_code {
    AW_TASK_DONE,
    AW_TASK_INVALID_ARGUMENT,
    AW_TASK_OUTSIDE_WORKSPACE,
    AW_TASK_FILE_NOT_FOUND,
    AW_TASK_NOT_TEXT,
    AW_TASK_INPUT_TOO_LARGE,
    AW_TASK_BACKEND_UNAVAILABLE, /* No connection, a broken one, a timeout, or a busy server. */
    AW_TASK_BACKEND_REFUSED,     /* An error from the server, or a reply that it did not finish. */
    AW_TASK_UNPARSABLE_OUTPUT,   /* Twice, the last time with text that is not whole JSON. */
    AW_TASK_SCHEMA_VIOLATION,    /* Twice, the last time with JSON that fails the schema. */
    AW_TASK_RESOURCE_LIMIT,      /* Prose cut at the token limit, or a reply past 512 KiB. */
    AW_TASK_INTERNAL_ERROR,      /* Memory ran out. */
    AW_TASK_CANCELLED,
} aw_task_code;

/* The struct may gain members at its end. */
typedef struct aw_task_result {
    aw_task_code code;
    const char *message;    /* Why it failed, as one line; empty if it did not. */
    const char *recovery;   /* What to do about that; NULL if it did not fail. */
    aw_str text;            /* The answer, followed by a NUL; absent if it failed. */
    const aw_value *value;  /* The same parsed, if there is a schema; otherwise NULL. */
    size_t chunks;          /* The parts in which the input was read. */
    size_t reduce_rounds;   /* The passes over the notes on those parts; 0 if there is one part. */
    uint64_t prompt_tokens; /* As the server counted them, over all the requests. */
    uint64_t output_tokens;
} aw_task_result;

/* `instruction` is copied. */
AW_API aw_task *aw_task_new(const aw_allocator *allocator, aw_task_kind kind,
                            const char *instruction);

AW_API void aw_task_free(aw_task *task);

/* These add UTF-8 input, in order, and copy it. `name` introduces the text as a file's would, and
 * may be NULL. There may be eight named inputs, of up to 1 MiB each.
 *
 * From here on a failure sticks and is the result of aw_task_run(), so no call needs a check. */
AW_API void aw_task_add_text(aw_task *task, const char *name, aw_str text);

/* Unless `root` is NULL, a relative `path` starts there, and it must lead to a regular file under
 * it. */
AW_API void aw_task_add_file(aw_task *task, const char *path, const char *root);

/* Asks for JSON. `schema` must outlast the task, and aw_schema_json() must have its text. */
AW_API void aw_task_set_schema(aw_task *task, const aw_schema *schema);

/* The window that the model is given, in tokens: 16,384 unless set, and from 2,048 to 2^24. */
AW_API void aw_task_set_context(aw_task *task, size_t tokens);

/* Called before each request for a split input, and before a retry, with a few words for a person,
 * such as "reading part 2 of 7". */
AW_API void aw_task_on_progress(aw_task *task, aw_progress_hook hook, void *context);

/* Runs the task. `server` has Ollama's base URL and any headers and timeouts, and is not itself
 * sent. A server on this machine is never reached through a proxy.
 *
 * Never returns NULL. The result belongs to `task`. A second call only gives it again. */
AW_API const aw_task_result *aw_task_run(aw_task *task, const aw_request *server,
                                         const char *model);

/* Lets the task make no further request, so that one which needs any ends as AW_TASK_CANCELLED.
 * A reply that has begun is read to its end. Any thread may call this, also while the task runs. */
AW_API void aw_task_cancel(aw_task *task);

/* "summarize", "input_too_large" and so on, in static storage; NULL past the last. */
AW_API const char *aw_task_kind_name(aw_task_kind kind);
AW_API const char *aw_task_code_name(aw_task_code code);

/* Writes the base URL that a value of OLLAMA_HOST stands for, as snprintf() would. NULL or an empty
 * value is http://127.0.0.1:11434, and either half of HOST:PORT may be left out. */
AW_API size_t aw_ollama_url(const char *host, char *url, size_t size);

AW_END_DECLS

#endif
