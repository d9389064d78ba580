/* agentwire calls */
#include "call_line.h"
#include "input.h"
#include "output.h"
#include "reading.h"

#include <stdlib.h>
#include <string.h>

/* A line that waits for the calls before it. */
typedef struct {
    bool ready;
    char *text;
    size_t len;
} held_line;

typedef struct {
    aw_json *json;
    const char *tool;
    const char *file; /* NULL unless there are several. */
    bool raw;
    bool eager;
    uint64_t next_index;
    held_line *held; /* A ring, by index. */
    size_t held_capacity;
    unusable_calls unusable;
} printer;

/* Empty for a call of another tool. */
static aw_str line_of(printer *p, const aw_call *call)
{
    aw_json_clear(p->json);
    if (p->tool && !aw_str_is(aw_call_name(call), p->tool))
        return aw_str_from("");
    note_call_status(&p->unusable, call);
    aw_json_begin_object(p->json, NULL);
    write_call_members(p->json, call, p->raw);
    if (p->file)
        aw_json_cstring(p->json, "file", p->file);
    aw_json_end_object(p->json);
    return finish_json_line(p->json);
}

static void hold(printer *p, uint64_t index, aw_str line)
{
    if (index - p->next_index >= p->held_capacity) {
        size_t capacity = 2 * (size_t)(index - p->next_index) + 2;
        held_line *larger = need(calloc(capacity, sizeof *larger));
        for (uint64_t i = p->next_index; i < p->next_index + p->held_capacity; i++)
            larger[i % capacity] = p->held[i % p->held_capacity];
        free(p->held);
        p->held = larger;
        p->held_capacity = capacity;
    }
    held_line *place = &p->held[index % p->held_capacity];
    free(place->text);
    *place = (held_line){true, memcpy(need(malloc(line.len + 1)), line.data, line.len), line.len};
}

/* Prints the next line if it is there, or in any case moves past it if `force`. */
static bool release_next(printer *p, bool force)
{
    held_line *next = p->held_capacity ? &p->held[p->next_index % p->held_capacity] : NULL;

    if (!next || (!next->ready && !force))
        return false;
    print_bytes((aw_str){next->text, next->len});
    free(next->text);
    *next = (held_line){0};
    p->next_index++;
    return true;
}

static void take_event(void *context, const aw_event *event)
{
    printer *p = context;

    if (event->kind != (p->eager ? AW_EVENT_CALL : AW_EVENT_CALL_DONE))
        return;
    uint64_t index = aw_call_index(event->call);
    aw_str line = line_of(p, event->call);
    if (p->eager || index < p->next_index) {
        print_bytes(line);
        return;
    }
    if (index == p->next_index && !p->held_capacity) {
        print_bytes(line);
        p->next_index++;
        return;
    }
    hold(p, index, line);
    while (release_next(p, false))
        continue;
}

static int print_calls(const reading *setup, const char *path)
{
    const arguments *args = setup->args;
    aw_reader *reader = need(aw_reader_new(setup->options));
    printer p = {.json = need(aw_json_new(NULL)),
                 .tool = option_value(args, "tool"),
                 .file = args->operand_count > 1 ? input_name(path) : NULL,
                 .raw = has_option(args, "raw"),
                 .eager = has_option(args, "eager")};
    int status = read_stream(setup, reader, path, take_event, &p);

    for (size_t i = 0; i < p.held_capacity; i++)
        release_next(&p, true);
    free(p.held);
    aw_json_free(p.json);
    aw_reader_free(reader);
    return worse_status(status, settle_calls(&p.unusable));
}

static int run(const arguments *args)
{
    return read_each_input(
        args, AW_WANT(has_option(args, "eager") ? AW_EVENT_CALL : AW_EVENT_CALL_DONE), print_calls);
}

static const option_spec options[] = {
    {"tool", 0, "NAME", "Print only the calls of this tool"},
    {"raw", 0, NULL, "Add the joined text of the arguments to every line"},
    {"eager", 0, NULL, "Print a call as soon as its arguments close"},
    {0},
};

const command calls_command = {
    .name = "calls",
    .operands = "[FILE...]",
    .summary = "Print each tool call as a JSON line, with its status and result",
    .example = "agentwire calls --tools tools.json run.sse",
    .options = {options, job_options, reading_options},
    .run = run,
};
