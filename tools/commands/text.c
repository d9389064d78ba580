#include "base/buffer.h"
#include "base/output.h"
#include "base/terminal.h"
#include "input/jobs.h"
#include "input/reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t index; /* First, for compare_keys(). */
    buffer held;    /* Its text, while it waits for its turn or may still be rewritten. */
    bool provisional;
    bool ended;
} message;

/* Messages may interleave. They are printed one after another, in the order of their starts. */
typedef struct {
    message *messages;
    size_t current;
    size_t count;
    size_t capacity;
    bool line_is_open;
} printer;

static bool is_visible(const aw_message *about)
{
    return about->kind != AW_MESSAGE_REASONING && !about->agent.data &&
           aw_str_is(about->role, "assistant");
}

static void print_text(printer *p, aw_str text)
{
    if (!text.len)
        return;
    print_bytes(text);
    p->line_is_open = text.data[text.len - 1] != '\n';
}

static void end_line(printer *p)
{
    if (p->line_is_open)
        print_text(p, aw_str_from("\n"));
}

/* What a pipe was given cannot be taken back, while a person can be shown the correction. */
static bool can_stream(const message *m)
{
    return !m->provisional || is_terminal(stdout);
}

static void move_on(printer *p)
{
    while (p->current < p->count && p->messages[p->current].ended) {
        message *m = &p->messages[p->current++];
        if (!can_stream(m))
            print_text(p, buffer_text(&m->held));
        end_line(p);
        free(m->held.data);
        if (p->current < p->count && can_stream(++m))
            print_text(p, buffer_text(&m->held));
    }
    if (p->current > p->count / 2) {
        p->count -= p->current;
        memmove(p->messages, p->messages + p->current, p->count * sizeof *p->messages);
        p->current = 0;
    }
}

static void take_text(printer *p, message *m, const aw_event *event)
{
    bool live = m == &p->messages[p->current] && can_stream(m);

    if (!live || m->provisional)
        buffer_follow(&m->held, event);
    if (live && event->rewrites)
        end_line(p);
    if (live)
        print_text(p, event->rewrites ? buffer_text(&m->held) : event->text);
}

static void take_event(void *context, const aw_event *event)
{
    printer *p = context;

    if (!event->message)
        return;
    if (event->kind == AW_EVENT_MESSAGE_START && is_visible(event->message)) {
        p->messages = with_room(p->messages, &p->capacity, p->count + 1, sizeof *p->messages);
        p->messages[p->count++] =
            (message){.index = event->message->index, .provisional = event->message->provisional};
    }
    message *m = p->count ? bsearch(&event->message->index, p->messages + p->current,
                                    p->count - p->current, sizeof *m, compare_keys)
                          : NULL;
    if (m && event->kind == AW_EVENT_TEXT) {
        take_text(p, m, event);
    } else if (m && event->kind == AW_EVENT_MESSAGE_END) {
        m->ended = true;
        move_on(p);
    }
}

static int print_messages(const reading *setup, aw_reader *reader, const char *path)
{
    printer p = {0};
    int status = read_stream(setup, reader, path, take_event, &p);

    /* A limit stops the reader without ending what is open. */
    for (size_t i = p.current; i < p.count; i++)
        p.messages[i].ended = true;
    move_on(&p);
    free(p.messages);
    return status;
}

static int run(const arguments *args)
{
    return read_each_input(args,
                           AW_WANT(AW_EVENT_MESSAGE_START) | AW_WANT(AW_EVENT_TEXT) |
                               AW_WANT(AW_EVENT_MESSAGE_END),
                           print_messages);
}

const command text_command = {
    .name = "text",
    .operands = "[FILE...]",
    .summary = "Print the assistant's visible text as it streams",
    .example = "agentwire text run.sse",
    .options = {job_options, reading_options},
    .run = run,
};
