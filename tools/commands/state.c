#include "base/message.h"
#include "base/output.h"
#include "input/input.h"
#include "input/jobs.h"
#include "input/reading.h"

#include <stdio.h>

typedef struct {
    aw_conversation *conversation;
    const aw_reader *reader;
    const char *path;
    bool past_limit;
} folder;

static void take_event(void *context, const aw_event *event)
{
    folder *f = context;
    aw_error error;
    aw_status status =
        f->past_limit ? AW_OK : aw_conversation_take(f->conversation, f->reader, event, &error);

    if (status == AW_ERR_NOMEM)
        die("out of memory");
    if (status == AW_OK)
        return;
    f->past_limit = status == AW_ERR_LIMIT;
    write_diagnostic(stderr, f->path, event->position,
                     &(aw_diagnostic){.rule = f->past_limit ? "limit/state" : "state/patch",
                                      .severity = f->past_limit ? AW_ERROR : AW_WARNING,
                                      .message = error.message,
                                      .count = 1});
}

/* The context is the input's name, until that has been printed as the object's first member. */
static bool print_part(void *context, aw_str bytes)
{
    const char **file = context;

    if (*file && bytes.len) {
        aw_json *json = need(aw_json_new(NULL));

        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "file", *file);
        print_json(json);
        print_bytes(aw_str_from(","));
        aw_json_free(json);
        bytes = (aw_str){bytes.data + 1, bytes.len - 1};
        *file = NULL;
    }
    print_bytes(bytes);
    return true;
}

static int fold_input(const reading *setup, aw_reader *reader, const char *path)
{
    folder f = {need(aw_conversation_new(setup->options, AW_FOLD_ALL)), reader, path, false};

    aw_conversation_charge_to(f.conversation, reader);
    int status = read_stream(setup, reader, path, take_event, &f);
    if (aw_reader_dialect(reader)) {
        const char *file = file_member(setup->args, path);

        need_ok(aw_conversation_print(f.conversation, print_part, &file));
        print_bytes(aw_str_from("\n"));
    }
    aw_conversation_free(f.conversation);
    return worse_status(status, f.past_limit ? EXIT_WRONG : EXIT_FINE);
}

static int run(const arguments *args)
{
    return read_each_input(args, AW_WANT_CONVERSATION, fold_input);
}

const command state_command = {
    .name = "state",
    .operands = "[FILE...]",
    .summary = "Print the messages and the state that a stream folds into",
    .example = "agentwire state run.sse | jq .state",
    .options = {job_options, reading_options},
    .run = run,
};
