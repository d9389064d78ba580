#include "show.h"

#include "base/buffer.h"
#include "base/message.h"
#include "base/path.h"
#include "common/scrubbing.h"
#include "input/input.h"
#include "input/jobs.h"
#include "input/reading.h"

#include <search.h>
#include <stdlib.h>

/* What malloc() and tsearch() add to an item. */
enum { ITEM_OVERHEAD = 48 };

typedef struct {
    const view *view;
    transcript transcript;
    aw_reader *reader;
    /* A second reader, since a strict one would not make the same calls of a loose stream. */
    aw_reader *linter;
    void *open;   /* A tree of items. */
    item *latest; /* The last that was looked up, if it is still open. */
} showing;

aw_str start_of(aw_str text, size_t most)
{
    if (text.len <= most)
        return text;
    while (most && ((unsigned char)text.data[most] & 0xC0) == 0x80)
        most--;
    return (aw_str){text.data, most};
}

static item *item_of(showing *s, const aw_event *event)
{
    const transcript *t = &s->transcript;
    uint64_t key = event->call ? 2 * aw_call_index(event->call) + 1 : 2 * event->message->index;

    if (s->latest && s->latest->key == key)
        return s->latest;
    item wanted = {key, t->event_count, t->now, t->now, 0};
    item **place = need(tsearch(&wanted, &s->open, compare_keys));
    if (*place == &wanted) {
        *place = need(calloc(1, s->view->item_size));
        **place = wanted;
    }
    return s->latest = *place;
}

static void charge(showing *s, item *about, size_t bytes)
{
    if (bytes != about->charged)
        aw_reader_charge(s->reader, (ptrdiff_t)bytes - (ptrdiff_t)about->charged);
    about->charged = bytes;
}

static void drop_item(showing *s, item *about)
{
    charge(s, about, 0);
    s->latest = NULL;
    tdelete(about, &s->open, compare_keys);
    s->view->leave(about);
    free(about);
}

static void add_usage(aw_usage *sum, const aw_usage *more)
{
    sum->input_tokens += more->input_tokens;
    sum->output_tokens += more->output_tokens;
    sum->reasoning_tokens += more->reasoning_tokens;
    sum->cache_read_tokens += more->cache_read_tokens;
}

static void take_event(void *context, const aw_event *event)
{
    showing *s = context;
    transcript *t = &s->transcript;

    t->event_count++;
    t->now = (moment){event->position.line, input_time_us()};
    item *about = event->call || event->message ? item_of(s, event) : NULL;
    if (about && event->kind == AW_EVENT_CALL) {
        about->closed = t->now;
        t->calls += !aw_call_has(event->call, AW_CALL_CORRECTION);
        note_call_status(&t->unusable, event->call);
    } else if (event->kind == AW_EVENT_RESULT) {
        t->failed_calls += event->is_error;
    } else if (event->kind == AW_EVENT_USAGE) {
        add_usage(&t->usage, event->usage);
    }
    s->view->take(t, about, event);
    if (about && (event->kind == AW_EVENT_MESSAGE_END || event->kind == AW_EVENT_CALL_DONE))
        drop_item(s, about);
    else if (about)
        charge(s, about, ITEM_OVERHEAD + s->view->item_size + s->view->weigh(about));
}

static void take_findings(showing *s)
{
    const aw_event *event;

    while (aw_reader_next(s->linter, &event) == AW_OK)
        write_finding(event, input_time_us());
}

static bool lint_bytes(void *context, aw_str bytes)
{
    showing *s = context;

    aw_reader_lend(s->linter, bytes.data, bytes.len);
    take_findings(s);
    return true;
}

static void start_linter(showing *s, reading *setup)
{
    aw_options_set_linting(setup->options, true);
    aw_options_set_events(setup->options, AW_WANT(AW_EVENT_DIAGNOSTIC));
    s->linter = need(aw_reader_new(setup->options));
    aw_reader_charge_to(s->linter, s->reader);
    setup->tap = lint_bytes;
}

static const char *outcome_of(const aw_reader *reader, int status)
{
    if (!aw_reader_dialect(reader))
        return "no known stream";
    if (aw_reader_outcome(reader) != AW_OUTCOME_OK)
        return aw_reader_outcome(reader) == AW_OUTCOME_FAILED ? "failed" : "truncated";
    return status == EXIT_FINE ? "finished" : "finished with errors";
}

static const view *view_of(const arguments *args)
{
    return has_option(args, "html") ? &page_view : &lines_view;
}

static int show_stream(void *context, const char *path)
{
    reading setup = *(const reading *)context;
    showing s = {.view = view_of(setup.args),
                 .transcript = {.name = input_name(path),
                                .full = has_option(setup.args, "full"),
                                .now.us = -1}};
    transcript *t = &s.transcript;

    t->has_heading = s.view == &lines_view && file_member(setup.args, path);
    if (t->has_heading)
        draw_heading(t->name);
    s.reader = need(aw_reader_new(setup.options));
    if (s.view == &page_view)
        start_linter(&s, &setup);
    int status = read_stream(&setup, s.reader, path, take_event, &s);
    if (s.linter && status != EXIT_TROUBLE) {
        aw_reader_finish(s.linter);
        take_findings(&s);
    }
    while (s.open) /* A limit stops the reader without ending what is open. */
        drop_item(&s, *(item **)s.open);
    t->dialect = aw_reader_dialect(s.reader);
    t->outcome = outcome_of(s.reader, status);
    t->went_well = status == EXIT_FINE;
    if (status != EXIT_TROUBLE || t->event_count)
        s.view->end(t);
    aw_reader_free(s.linter);
    aw_reader_free(s.reader);
    return worse_status(status, settle_calls(&t->unusable));
}

static int run(const arguments *args)
{
    const view *chosen = view_of(args);
    reading setup =
        start_reading(args, chosen->events | (AW_WANT_DEFAULT & ~AW_WANT(AW_EVENT_SIGNATURE) &
                                              ~AW_WANT(AW_EVENT_OTHER)));

    if (chosen == &page_view && has_option(args, "follow"))
        usage_error(args, "a page is written once, so --html cannot --follow");
    setup.hidden = scrubbed_by_options(args, false);
    setup.muted_rules = chosen->muted_rules;
    int status = chosen == &page_view
                     ? visit_only_stream(args, only_operand(args), show_stream, &setup)
                     : for_each_input(args, &(input_task){.run = show_stream, .context = &setup});
    end_reading(&setup);
    return status;
}

static const option_spec options[] = {
    {"html", 0, NULL, "Print one self-contained page, with a timeline and lint's findings"},
    {"full", 0, NULL, "Do not shorten long arguments and outputs"},
    SCRUB_OPTIONS,
    {0},
};

const command show_command = {
    .name = "show",
    .operands = "[FILE...]",
    .summary = "Draw a transcript for a person, live or as a web page",
    .example = "agentwire show --html --tools tools.json run.sse > run.html",
    .options = {options, job_options, reading_options},
    .run = run,
};
