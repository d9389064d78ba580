/* The transcript as lines of text, drawn while the stream arrives. */
#include "base/buffer.h"
#include "base/output.h"
#include "common/calls.h"
#include "screen.h"
#include "show.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FIELDS = 40, MOST_LINES = 12, MOST_BYTES = 1000, MOST_ERRORS = 10, LONGEST_NAME = 100 };

/* A verdict says the same. */
#define MUTED_RULES "call/"

#define VERDICT_MARGIN "  "
#define FIELD_MARGIN "    "
#define STRING_MARGIN "      "
#define OUTPUT_MARGIN "  │ "

/* How much of one long text was drawn. */
typedef struct {
    size_t bytes;
    size_t lines;
    uint64_t left_out;
} excerpt;

typedef struct {
    item item;
    block block;
    bool introduced;
    buffer text; /* Of a provisional message, or of `early`. */
    uint64_t fields;
    bool container_is_empty;
    aw_violation early; /* It waits for the end of its field, so as not to part it. */
    bool told_early;
    excerpt excerpt;
    size_t output_drawn;
} speaker;

/* Headings, and whatever else belongs to no message or call. */
static block narrator;

/* Whether the owner of the screen is a call whose arguments are streaming. */
static bool owner_is_call;

static void draw_name(block *b, style look, const char *before, aw_str name)
{
    if (!name.len)
        return;
    draw(b, DIM, aw_str_from(before));
    draw_within_line(b, look, start_of(name, LONGEST_NAME));
}

static void draw_duration(block *b, const char *before, moment from, moment to)
{
    double ms = (double)(to.us - from.us) / 1000;

    if (from.us >= 0 && ms >= 1)
        drawf(b, DIM, ms < 1000 ? "%s%.0f ms" : "%s%.1f s", before, ms < 1000 ? ms : ms / 1000);
}

static void draw_excerpt(const transcript *t, speaker *s, aw_str text)
{
    excerpt *e = &s->excerpt;
    aw_str part = t->full ? text : start_of(text, e->left_out ? 0 : MOST_BYTES - e->bytes);

    for (size_t i = 0; !t->full && i < part.len; i++)
        if (e->lines == MOST_LINES)
            part.len = i;
        else
            e->lines += part.data[i] == '\n';
    draw(&s->block, PLAIN, part);
    e->bytes += part.len;
    e->left_out += text.len - part.len;
}

static void end_excerpt(speaker *s)
{
    if (s->excerpt.left_out)
        drawf(&s->block, DIM, "… %" PRIu64 " more bytes", s->excerpt.left_out);
    finish_line(&s->block);
    s->excerpt = (excerpt){0};
}

static bool has_paragraph;

static void begin_paragraph(void)
{
    pass_screen(&narrator);
    if (has_paragraph)
        drawf(&narrator, PLAIN, "\n");
    has_paragraph = true;
}

/* Whose lines were drawn last, so that they can go on without a heading. */
static const speaker *last_speaker;

static void take_screen(speaker *s, const aw_event *event)
{
    if (screen_owner() == &s->block)
        return;
    if (last_speaker != s) {
        begin_paragraph();
        if (event->call) {
            drawf(&narrator, ACCENT, s->introduced ? "○ " : "● ");
            draw_name(&narrator, BOLD, "", aw_call_name(event->call));
            draw_name(&narrator, DIM, " of ", aw_call_namespace(event->call));
            draw_name(&narrator, DIM, "  ", aw_call_id(event->call));
            draw_name(&narrator, DIM, "  by ", aw_call_agent(event->call));
        } else {
            const char *kinds[] = {event->message->role.data, "reasoning", "refusal"};
            draw_name(&narrator, event->message->kind == AW_MESSAGE_REASONING ? DIM : BOLD, "",
                      aw_str_from(kinds[event->message->kind]));
            draw_name(&narrator, DIM, "  by ", event->message->agent);
        }
    }
    s->introduced = true;
    last_speaker = s;
    owner_is_call = event->call != NULL;
    pass_screen(&s->block);
    release_held(&s->block);
}

static void take_text(speaker *s, const aw_event *event)
{
    if (!screen_owner())
        take_screen(s, event);
    s->block.margin = VERDICT_MARGIN;
    if (event->message->provisional)
        buffer_follow(&s->text, event);
    if (event->rewrites) {
        finish_line(&s->block);
        drawf(&s->block, DOUBTFUL, "(corrected)\n");
    }
    draw(&s->block, event->kind == AW_EVENT_REASONING ? THOUGHT : PLAIN,
         event->rewrites ? buffer_text(&s->text) : event->text);
}

static void end_message(speaker *s, const aw_event *event)
{
    if (event->message->withdrawn) {
        finish_line(&s->block);
        drawf(&s->block, DOUBTFUL, "(withdrawn)\n");
    }
    if (s->block.held)
        take_screen(s, event);
}

static void start_line(speaker *s, const char *margin)
{
    finish_line(&s->block);
    s->block.margin = margin;
}

static void draw_label(speaker *s, aw_str pointer)
{
    start_line(s, FIELD_MARGIN);
    if (!pointer.len)
        return;
    draw_name(&s->block, ACCENT, "", (aw_str){pointer.data + 1, pointer.len - 1});
    draw(&s->block, DIM, aw_str_from(": "));
}

static void draw_violation(speaker *s, const aw_violation *violation)
{
    start_line(s, VERDICT_MARGIN);
    drawf(&s->block, BAD, "✗ ");
    draw_name(&s->block, BAD, "", violation->instance_location);
    if (violation->instance_location.len)
        drawf(&s->block, BAD, ": ");
    draw(&s->block, BAD, violation->message);
}

static void keep_violation(speaker *s, const aw_violation *violation)
{
    s->text.len = 0;
    buffer_add(&s->text, violation->instance_location);
    buffer_add(&s->text, violation->message);
    s->early = *violation;
    s->early.instance_location.data = buffer_text(&s->text).data;
    s->early.message.data = s->early.instance_location.data + violation->instance_location.len;
    s->told_early = false;
}

static void take_field(const transcript *t, speaker *s, const aw_event *event)
{
    bool starts = event->kind == AW_EVENT_FIELD_START;
    bool is_container = event->type >= AW_TYPE_ARRAY;
    bool is_empty = is_container && !starts && s->container_is_empty && event->name.len;

    if (starts && !event->name.len && s->fields) {
        end_excerpt(s);
        start_line(s, VERDICT_MARGIN);
        drawf(&s->block, DOUBTFUL, "(replaced)\n");
        s->fields = 0;
    }
    s->container_is_empty = starts && is_container;
    s->fields += is_empty || (starts && !is_container);
    if ((s->fields > MOST_FIELDS && !t->full) || (is_container && !is_empty))
        return;
    if (starts || is_empty) {
        draw_label(s, event->name);
        s->block.margin = STRING_MARGIN;
    }
    if (is_empty)
        drawf(&s->block, PLAIN, event->type == AW_TYPE_ARRAY ? "[]" : "{}");
    else if (event->kind == AW_EVENT_FIELD_TEXT || (!starts && event->type != AW_TYPE_STRING))
        draw_excerpt(t, s, event->text);
    if (event->kind == AW_EVENT_FIELD_END)
        end_excerpt(s);
}

static void draw_verdict(const transcript *t, speaker *s, const aw_call *call)
{
    aw_call_status status = aw_call_get_status(call);
    const aw_violation *violations;
    size_t count = aw_call_violations(call, &violations);

    end_excerpt(s);
    start_line(s, FIELD_MARGIN);
    if (s->fields > MOST_FIELDS && !t->full)
        drawf(&s->block, DIM, "… %" PRIu64 " more fields\n", s->fields - MOST_FIELDS);
    if (!s->fields || status == AW_CALL_MALFORMED) {
        draw_excerpt(t, s, aw_call_text(call));
        end_excerpt(s);
    }
    for (size_t i = 0; i < count && (i < MOST_ERRORS || t->full); i++)
        if (s->told_early && violations[i].offset == s->early.offset)
            s->told_early = false;
        else
            draw_violation(s, &violations[i]);
    start_line(s, VERDICT_MARGIN);
    if (status == AW_CALL_VALID)
        drawf(&s->block, GOOD, "✓ valid");
    else
        drawf(&s->block, is_usable(call) ? DIM : BAD, "%s %s", is_usable(call) ? "·" : "✗",
              aw_call_status_name(status));
    if (aw_call_has(call, AW_CALL_CORRECTION))
        drawf(&s->block, DOUBTFUL, ", corrected");
    if (aw_call_has(call, AW_CALL_SERVER))
        drawf(&s->block, DIM, ", run by the provider");
    draw_duration(&s->block, "  ", s->item.start, t->now);
}

/* Only whole lines are drawn, since a running tool often rewrites its last. */
static void take_output(const transcript *t, speaker *s, const aw_event *event)
{
    aw_str output = aw_call_output(event->call);
    const char *end = event->text.len ? memrchr(event->text.data, '\n', event->text.len) : NULL;
    size_t len = end ? (size_t)event->keep + (size_t)(end + 1 - event->text.data) : 0;

    if (event->keep < s->output_drawn) {
        const char *kept = memrchr(output.data, '\n', (size_t)event->keep);
        s->output_drawn = kept ? (size_t)(kept + 1 - output.data) : 0;
        s->excerpt.left_out = 0;
    }
    if (!end || len > output.len)
        return;
    if (!screen_owner() && !s->excerpt.left_out)
        take_screen(s, event);
    s->block.margin = OUTPUT_MARGIN;
    draw_excerpt(t, s, (aw_str){output.data + s->output_drawn, len - s->output_drawn});
    s->output_drawn = len;
}

/* Draws what is new in the last text of a call. */
static void end_output(const transcript *t, speaker *s, const aw_event *event, aw_str last)
{
    aw_str output = aw_call_output(event->call);
    size_t drawn = s->output_drawn;

    take_screen(s, event);
    s->block.margin = OUTPUT_MARGIN;
    if (drawn &&
        (last.len < drawn || output.len < drawn || memcmp(last.data, output.data, drawn) != 0)) {
        end_excerpt(s);
        drawn = 0;
    }
    if (last.len)
        draw_excerpt(t, s, (aw_str){last.data + drawn, last.len - drawn});
    end_excerpt(s);
    start_line(s, VERDICT_MARGIN);
    if (event->kind != AW_EVENT_RESULT)
        drawf(&s->block, DOUBTFUL, "└ no result");
    else
        drawf(&s->block, event->is_error ? BAD : DIM, event->is_error ? "└ failed" : "└ done");
    draw_duration(&s->block, "  ", s->item.closed, t->now);
}

static void take_call_event(const transcript *t, speaker *s, const aw_event *event)
{
    bool is_streaming = aw_call_get_status(event->call) == AW_CALL_OPEN;

    if (event->kind == AW_EVENT_CALL_OUTPUT) {
        take_output(t, s, event);
    } else if (event->kind == AW_EVENT_RESULT) {
        end_output(t, s, event, event->text);
    } else if (event->kind == AW_EVENT_CALL_DONE) {
        if (!aw_call_has(event->call, AW_CALL_ANSWERED) && aw_call_output(event->call).len)
            end_output(t, s, event, aw_call_output(event->call));
    } else if (event->kind == AW_EVENT_CALL) {
        take_screen(s, event);
        draw_verdict(t, s, event->call);
    } else {
        /* A message is often left open while calls are made, so it has to give way. */
        if (!screen_owner() || !owner_is_call)
            take_screen(s, event);
        is_streaming = true;
    }
    if (event->kind == AW_EVENT_CALL_VIOLATION) {
        keep_violation(s, event->violation);
    } else if (AW_WANT(event->kind) & AW_WANT_FIELDS) {
        take_field(t, s, event);
        if (event->kind == AW_EVENT_FIELD_END && s->early.message.data && !s->told_early) {
            draw_violation(s, &s->early);
            s->told_early = true;
        }
    }
    if (!is_streaming && screen_owner() == &s->block)
        pass_screen(NULL);
}

static void narrate(const transcript *t, const aw_event *event)
{
    bool ends_badly = event->kind == AW_EVENT_RUN_END && event->run->finish != AW_FINISH_STOP;

    if (!ends_badly && event->kind != AW_EVENT_RUN_START && event->kind != AW_EVENT_STEP_START &&
        event->kind != AW_EVENT_RESULT)
        return;
    begin_paragraph();
    last_speaker = NULL;
    if (event->kind == AW_EVENT_RUN_START) {
        drawf(&narrator, DIM, "── run");
        draw_name(&narrator, DIM, " ", event->run->id);
        draw_name(&narrator, DIM, " · ", event->run->model);
    } else if (event->kind == AW_EVENT_STEP_START) {
        drawf(&narrator, DIM, "── step");
        draw_name(&narrator, DIM, " ", event->name);
    } else if (ends_badly) {
        style look = event->run->finish >= AW_FINISH_FAILED ? BAD : DOUBTFUL;
        drawf(&narrator, look, "── run ended: %s", aw_finish_name(event->run->finish));
        draw_name(&narrator, look, " · ", event->run->reason);
    } else {
        speaker stray = {.block.margin = OUTPUT_MARGIN};
        drawf(&narrator, event->is_error ? BAD : ACCENT, "○ result");
        draw_name(&narrator, DIM, "  ", event->name);
        pass_screen(&stray.block);
        draw_excerpt(t, &stray, event->text);
        end_excerpt(&stray);
        pass_screen(NULL);
    }
    pass_screen(NULL);
}

static void take(const transcript *t, item *about, const aw_event *event)
{
    speaker *s = (speaker *)about;

    if (event->kind == AW_EVENT_DIAGNOSTIC &&
        strncmp(event->diagnostic->rule, MUTED_RULES, strlen(MUTED_RULES)) != 0) {
        pass_screen(NULL); /* It follows on stderr, which may be the same terminal. */
        flush_output();
    } else if (!s) {
        narrate(t, event);
    } else if (event->call) {
        take_call_event(t, s, event);
    } else if (event->kind == AW_EVENT_TEXT || event->kind == AW_EVENT_REASONING) {
        take_text(s, event);
    } else if (event->kind == AW_EVENT_MESSAGE_END) {
        end_message(s, event);
    }
    if (ferror_unlocked(stdout))
        flush_output();
}

static size_t weigh(const item *about)
{
    const speaker *s = (const speaker *)about;

    return s->text.capacity + s->block.weight;
}

static void leave(item *about)
{
    speaker *s = (speaker *)about;

    if (s->block.held) {
        pass_screen(&s->block);
        release_held(&s->block);
    }
    if (screen_owner() == &s->block)
        pass_screen(NULL);
    if (last_speaker == s)
        last_speaker = NULL;
    free(s->text.data);
}

static void draw_count(style look, uint64_t count, const char *before, const char *after)
{
    if (count)
        drawf(&narrator, look, "%s%" PRIu64 " %s", before, count, after);
}

void draw_heading(const char *name)
{
    has_paragraph = false;
    last_speaker = NULL;
    begin_paragraph();
    drawf(&narrator, BOLD, "══ ");
    draw_within_line(&narrator, BOLD, aw_str_from(name));
}

static void end(const transcript *t)
{
    begin_paragraph();
    drawf(&narrator, t->went_well ? GOOD : BAD, "── %s", t->outcome);
    draw_name(&narrator, DIM, " · ", aw_str_from(t->dialect));
    draw_count(DIM, t->calls, " · ", t->calls == 1 ? "call" : "calls");
    draw_count(BAD, t->unusable.count, ", ", "unusable");
    draw_count(BAD, t->failed_calls, ", ", "failed");
    draw_count(DIM, t->usage.input_tokens, " · ", "tokens in");
    draw_count(DIM, t->usage.cache_read_tokens, " (", "cached)");
    draw_count(DIM, t->usage.output_tokens, " · ", "tokens out");
    draw_count(DIM, t->usage.reasoning_tokens, " (", "reasoning)");
    draw_duration(&narrator, " · ", (moment){0, 0}, t->now);
    if (t->has_heading)
        begin_paragraph();
    pass_screen(NULL);
}

const view lines_view = {AW_WANT_FIELDS, MUTED_RULES, sizeof(speaker), take, weigh, leave, end};
