#include "task.h"
#include "base/message.h"
#include "base/output.h"
#include "input/input.h"
#include "input/network.h"
#include "input/schemas.h"
#include "request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

enum { ENOUGH_TO_REFUSE = 2 * 1024 * 1024 };

static void add_stdin(aw_task *task)
{
    gathered text = {.most = ENOUGH_TO_REFUSE - 1};
    int cause = read_descriptor(STDIN_FILENO, gather, &text);

    if (cause)
        die("cannot read stdin: %s", strerror(cause));
    aw_task_add_text(task, "stdin", buffer_text(&text.bytes));
    free(text.bytes.data);
}

static void add_input(const arguments *args, aw_task *task)
{
    size_t cursor = 0;

    for (const char *text; (text = next_option_value(args, "text", &cursor));)
        aw_task_add_text(task, NULL, aw_str_from(text));
    cursor = 0;
    for (const char *path; (path = next_option_value(args, "file", &cursor));)
        if (!strcmp(path, "-"))
            add_stdin(task);
        else
            aw_task_add_file(task, path, option_value(args, "root"));
}

static void show_progress(void *shown, const char *step)
{
    *(bool *)shown = true;
    fprintf(stderr, CLEAR_LINE "%s", step);
    fflush(stderr);
}

static int print_result(aw_task_kind kind, const aw_task_result *result)
{
    aw_json *json = need(aw_json_new(NULL));

    aw_json_begin_object(json, NULL);
    add_task_result(json, kind, result);
    aw_json_end_object(json);
    print_json_line(json);
    aw_json_free(json);
    return result->code == AW_TASK_BACKEND_UNAVAILABLE ? EXIT_TROUBLE
           : result->code                              ? EXIT_WRONG
                                                       : EXIT_FINE;
}

static int do_one_task(const task_settings *settings)
{
    const arguments *args = settings->args;
    aw_task_kind kind;
    bool shown = false;

    if (!find_task_kind(required_option(args, "kind"), &kind))
        usage_error(args,
                    "--kind takes summarize, extract, classify, transform or free; not \"%s\"",
                    option_value(args, "kind"));
    aw_task *task = new_task(settings, kind, required_option(args, "instruction"));
    aw_schema *schema = load_schema_option(args);

    aw_task_set_schema(task, schema);
    if (isatty(STDERR_FILENO))
        aw_task_on_progress(task, show_progress, &shown);
    add_input(args, task);

    const aw_task_result *result = aw_task_run(task, settings->server, settings->model);
    if (shown)
        show_progress(&shown, "");
    int status = print_result(kind, result);
    aw_task_free(task);
    aw_schema_free(schema);
    return status;
}

/* A wrong option would fail every call, and only the person who starts the server can mend it. */
static void check_for_serving(const task_settings *settings)
{
    static const char *const per_call[] = {"kind", "instruction", "text", "file", "schema", NULL};
    struct stat root;

    for (const char *const *name = per_call; *name; name++)
        if (has_option(settings->args, *name))
            usage_error(settings->args, "--mcp takes no --%s: each call brings its own", *name);
    if (stat(settings->root, &root) != 0 || !S_ISDIR(root.st_mode))
        die("%s is not a folder", settings->root);
    aw_task *trial = new_task(settings, AW_TASK_FREE, "Nothing.");
    aw_task_cancel(trial);
    const aw_task_result *result = aw_task_run(trial, settings->server, settings->model);
    if (result->code != AW_TASK_CANCELLED)
        usage_error(settings->args, "%s", result->message);
    aw_task_free(trial);
}

int run_task(const arguments *args)
{
    task_settings settings = {args, .model = required_option(args, "model"),
                              .root = has_option(args, "root") ? option_value(args, "root") : "."};
    const char *host = has_option(args, "url") ? option_value(args, "url") : getenv("OLLAMA_HOST");
    char url[2048];

    if (args->operand_count)
        usage_error(args, "task takes its input from --text and --file");
    if (aw_ollama_url(host, url, sizeof url) >= sizeof url)
        usage_error(args, "the server's URL is too long");
    aw_request *server = request_from_options(args, url);
    settings.server = server;
    if (has_option(args, "mcp"))
        check_for_serving(&settings);
    int status = has_option(args, "mcp") ? serve_tasks(&settings) : do_one_task(&settings);
    aw_request_free(server);
    return status;
}
