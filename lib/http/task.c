/* A task's arguments, input and result. */
#include "http/task.h"

#include "base/error.h"
#include "base/utf8.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    LARGEST_FILE = 1024 * 1024,
    LEAST_CONTEXT = 2048,
    USUAL_CONTEXT = 16384,
    MOST_CONTEXT = 1 << 24,
};

static const struct {
    const char *name;
    const char *recovery;
} codes[] = {
    [AW_TASK_DONE] = {"done", NULL},
    [AW_TASK_INVALID_ARGUMENT] = {"invalid_argument", "Correct the argument and try again."},
    [AW_TASK_OUTSIDE_WORKSPACE] = {"outside_workspace", "Name a file under the root folder."},
    [AW_TASK_FILE_NOT_FOUND] = {"file_not_found", "Check the path and its permissions."},
    [AW_TASK_NOT_TEXT] = {"not_text", "Save the input as UTF-8 text."},
    [AW_TASK_INPUT_TOO_LARGE] = {"input_too_large",
                                 "Give less input or a larger context. Only summarize and extract "
                                 "split a long input."},
    [AW_TASK_BACKEND_UNAVAILABLE] = {"backend_unavailable",
                                     "Check that Ollama is running at that address."},
    [AW_TASK_BACKEND_REFUSED] = {"backend_refused",
                                 "Check that 'ollama list' has the model, and see Ollama's log."},
    [AW_TASK_UNPARSABLE_OUTPUT] = {"unparsable_output",
                                   "Try a flatter schema with fewer fields, or another model."},
    [AW_TASK_SCHEMA_VIOLATION] = {"schema_violation",
                                  "State the constraint in the instruction, loosen the schema, or "
                                  "try another model."},
    [AW_TASK_RESOURCE_LIMIT] = {"resource_limit",
                                "Ask for a shorter answer, or give a larger context."},
    [AW_TASK_INTERNAL_ERROR] = {"internal_error", "Free some memory and try again."},
    [AW_TASK_CANCELLED] = {"cancelled", "Start another task."},
};

const char *aw_task_code_name(aw_task_code code)
{
    return (size_t)code < AW_COUNT(codes) ? codes[code].name : NULL;
}

const char *aw_task_kind_name(aw_task_kind kind)
{
    static const char *const names[] = {"summarize", "extract", "classify", "transform", "free"};

    return (size_t)kind < AW_COUNT(names) ? names[kind] : NULL;
}

bool aw_task_fail(aw_task *task, aw_task_code code, const char *format, ...)
{
    char message[sizeof task->error.message];
    va_list values;

    if (aw_task_has_failed(task))
        return false;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    aw_fail(&task->error, AW_ERR_INVALID, "%s", message);
    task->result.code = code;
    return false;
}

aw_task *aw_task_new(const aw_allocator *allocator, aw_task_kind kind, const char *instruction)
{
    aw_task *task = aw_heap_new_owner(allocator, sizeof *task);

    if (!task)
        return NULL;
    task->kind = kind;
    task->context_tokens = USUAL_CONTEXT;
    aw_buf_set(&task->heap, &task->instruction, aw_str_from(instruction));
    if (!aw_task_kind_name(kind))
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "there is no such kind of task");
    if (!aw_str_trim(aw_buf_view(&task->instruction)).len)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "the instruction is empty");
    if (!aw_utf8_is_valid(aw_buf_view(&task->instruction)))
        aw_task_fail(task, AW_TASK_NOT_TEXT, "the instruction is not UTF-8");
    return task;
}

void aw_task_free(aw_task *task)
{
    if (!task)
        return;
    aw_value_free(task->value);
    aw_buf_free(&task->heap, &task->instruction);
    aw_buf_free(&task->heap, &task->input);
    aw_buf_free(&task->heap, &task->reply);
    aw_heap_free_owner(&task->heap);
}

static bool is_text(aw_task *task, const char *label, aw_str text)
{
    size_t valid = aw_utf8_valid_prefix(text);
    const char *nul = valid ? memchr(text.data, '\0', valid) : NULL;

    if (valid == text.len && !nul)
        return true;
    if (aw_foreign_encoding(text))
        return aw_task_fail(task, AW_TASK_NOT_TEXT, "%s: %s", label, aw_foreign_encoding(text));
    return aw_task_fail(task, AW_TASK_NOT_TEXT, "%s has %s at byte %zu", label,
                        nul ? "a NUL" : "invalid UTF-8", nul ? (size_t)(nul - text.data) : valid);
}

/* The model gets the same text however an editor saved it. */
static void append_clean(aw_task *task, aw_str text)
{
    aw_buf *input = &task->input;

    if (aw_str_starts_with(text, AW_STR(AW_BOM)))
        text = aw_str_skip(text, AW_STR(AW_BOM).len);
    task->has_input |= aw_str_trim(text).len > 0;
    if (!aw_buf_reserve(&task->heap, input, text.len))
        return;
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] != '\r' || i + 1 == text.len || text.data[i + 1] != '\n')
            input->data[input->len++] = text.data[i];
}

void aw_task_add_text(aw_task *task, const char *name, aw_str text)
{
    aw_buf *input = &task->input;

    if (name && task->file_count == AW_TASK_MOST_FILES)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "a task takes at most %d files",
                     AW_TASK_MOST_FILES);
    if (name && text.len > LARGEST_FILE)
        aw_task_fail(task, AW_TASK_INPUT_TOO_LARGE, "%s is larger than 1 MiB", name);
    if (aw_task_has_failed(task) || (!name && !text.len) ||
        !is_text(task, name ? name : "the text", text))
        return;

    if (input->len)
        aw_buf_append(&task->heap, input, AW_STR("\n\n"));
    aw_task_file file = {.start = input->len};
    if (name)
        aw_buf_printf(&task->heap, input, "--- %s ---\n", name);
    file.heading_len = input->len - file.start;
    append_clean(task, text);
    file.end = input->len;
    if (name)
        task->files[task->file_count++] = file;
}

static bool fail_to_read(aw_task *task, const char *path)
{
    return aw_task_fail(task, AW_TASK_FILE_NOT_FOUND, "%s: %s", path, strerror(errno));
}

/* Stores where `path` leads, links followed, if that is a file under `root`. */
static bool confine(aw_task *task, const char *path, const char *root, char real[PATH_MAX])
{
    char real_root[PATH_MAX];
    char joined[2 * PATH_MAX];
    struct stat about;
    int cause = 0;

    if (!realpath(root, real_root))
        return fail_to_read(task, root);
    snprintf(joined, sizeof joined, "/%s/%s", *path == '/' ? "" : real_root, path);
    /* What is missing is judged by the folder above it, or the error would tell which files exist
     * outside the root. */
    while (!realpath(*joined ? joined : "/", real)) {
        if (!*joined)
            return fail_to_read(task, path);
        cause = cause ? cause : errno;
        *strrchr(joined, '/') = '\0';
    }
    size_t len = strlen(real_root);
    if (strncmp(real, real_root, len) != 0 || (len > 1 && real[len] && real[len] != '/'))
        return aw_task_fail(task, AW_TASK_OUTSIDE_WORKSPACE, "%s is not under the root folder",
                            path);
    if (!cause && stat(real, &about) == 0 && S_ISREG(about.st_mode))
        return true;
    return aw_task_fail(task, AW_TASK_FILE_NOT_FOUND, "%s: %s", path,
                        cause ? strerror(cause) : "not a regular file");
}

void aw_task_add_file(aw_task *task, const char *path, const char *root)
{
    char real[PATH_MAX];
    aw_buf text = {0};

    if (aw_task_has_failed(task) || (root && !confine(task, path, root, real)))
        return;
    FILE *file = fopen(root ? real : path, "rbe");
    /* One byte more than is allowed shows that there is too much, however much there is. */
    if (file && aw_buf_reserve(&task->heap, &text, LARGEST_FILE + 1))
        text.len = fread(text.data, 1, LARGEST_FILE + 1, file);
    if (!file || ferror(file))
        fail_to_read(task, path);
    if (file)
        fclose(file);
    aw_task_add_text(task, path, aw_buf_view(&text));
    aw_buf_free(&task->heap, &text);
}

void aw_task_set_schema(aw_task *task, const aw_schema *schema)
{
    task->schema = schema;
    if (schema && !aw_schema_json(schema).data)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT,
                     "the schema refers to what lies outside it, which the model cannot see; "
                     "move that into its $defs");
}

void aw_task_set_context(aw_task *task, size_t tokens)
{
    task->context_tokens = tokens;
    if (tokens < LEAST_CONTEXT || tokens > MOST_CONTEXT)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "the context must be from %d to %d tokens",
                     LEAST_CONTEXT, MOST_CONTEXT);
}

void aw_task_on_progress(aw_task *task, aw_progress_hook hook, void *context)
{
    task->progress = (aw_announcer){hook, context};
}

void aw_task_cancel(aw_task *task)
{
    task->is_cancelled = true;
}

static void settle_result(aw_task *task)
{
    aw_task_result *result = &task->result;

    if (task->schema && !aw_task_has_failed(task))
        task->heap.failure =
            aw_value_parse(&task->heap.allocator, aw_buf_view(&task->reply), &task->value, NULL);
    if (task->heap.failure && !result->code) {
        result->code = AW_TASK_INTERNAL_ERROR;
        aw_fail_with(&task->error, task->heap.failure);
    }
    result->message = task->error.message;
    if (!result->recovery)
        result->recovery = codes[result->code].recovery;
    result->value = task->value;
    if (!result->code)
        result->text = (aw_str){aw_buf_cstring(&task->reply), task->reply.len};
}

const aw_task_result *aw_task_run(aw_task *task, const aw_request *server, const char *model)
{
    if (task->has_run)
        return &task->result;
    task->has_run = true;
    if (!model || !*model)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "no model is named");
    if (!task->has_input && task->kind != AW_TASK_FREE)
        aw_task_fail(task, AW_TASK_INVALID_ARGUMENT, "there is no text to %s",
                     aw_task_kind_name(task->kind));
    if (!aw_task_has_failed(task))
        aw_task_carry_out(task, server, model);
    settle_result(task);
    return &task->result;
}
