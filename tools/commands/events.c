#include "base/message.h"
#include "base/output.h"
#include "common/calls.h"
#include "input/input.h"
#include "input/jobs.h"
#include "input/reading.h"

enum { MOST_GATHERED = 32 * 1024 };

typedef struct {
    aw_json *json;
    const char *file; /* NULL unless there are several. */
    unusable_calls unusable;
} printer;

static bool end_piece(void *context, aw_str bytes)
{
    const printer *p = context;

    (void)bytes;
    print_json(p->json);
    return true;
}

static void take_event(void *context, const aw_event *event)
{
    printer *p = context;
    bool is_urgent = event->kind == AW_EVENT_DIAGNOSTIC || event->kind == AW_EVENT_RUN_END;

    if (event->kind == AW_EVENT_CALL)
        note_call_status(&p->unusable, event->call);
    aw_event_write(p->json, event, p->file);
    /* Lines go out together, but never wait for more input, or behind a message on stderr. */
    if (is_urgent || json_output(p->json).len >= MOST_GATHERED)
        print_json(p->json);
}

static int print_events(const reading *setup, aw_reader *reader, const char *path)
{
    printer p = {.json = need(aw_json_new(NULL)), .file = file_member(setup->args, path)};
    reading tapped = *setup;

    tapped.tap = end_piece;
    int status = read_stream(&tapped, reader, path, take_event, &p);
    print_json(p.json);
    aw_json_free(p.json);
    return worse_status(status, settle_calls(&p.unusable));
}

static int run(const arguments *args)
{
    return read_each_input(args,
                           AW_WANT_DEFAULT | AW_WANT(AW_EVENT_CALL_DELTA) |
                               (has_option(args, "fields") ? AW_WANT_FIELDS : 0),
                           print_events);
}

static const option_spec options[] = {
    {"fields", 0, NULL, "Add the start, growth and end of each value in a call's arguments"},
    {0},
};

const command events_command = {
    .name = "events",
    .operands = "[FILE...]",
    .summary = "Print the events of any dialect as the same JSON lines",
    .example = "agentwire events --fields run.sse",
    .options = {options, job_options, reading_options},
    .run = run,
};
