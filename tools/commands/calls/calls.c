/* agentwire calls */
#include "shared/call_line.h"
#include "shared/called_tools.h"
#include "input/input.h"
#include "base/output.h"
#include "input/reading.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One call with no result makes every later line wait. Past this much, they wait in a file. */
enum { MOST_HELD_BYTES = 2 * 1024 * 1024 };

/* A line that waits for the calls before it. */
typedef struct {
    bool ready;
    char *text; /* NULL if it is in the file. */
    size_t len;
    off_t offset;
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
    size_t held_bytes;
    int spill; /* The file, or -1. */
    off_t spill_len;
    unusable_calls unusable;
    called_tools others; /* Than `tool`, until that is called. */
    bool has_printed;
} printer;

/* Empty for a call of another tool. */
static aw_str line_of(printer *p, const aw_call *call)
{
    aw_json_clear(p->json);
    if (p->tool && !aw_str_is(aw_call_name(call), p->tool)) {
        if (!p->has_printed)
            note_called_tool(&p->others, call);
        return aw_str_from("");
    }
    p->has_printed = true;
    note_call_status(&p->unusable, call);
    aw_json_begin_object(p->json, NULL);
    write_call_members(p->json, call, p->raw);
    if (p->file)
        aw_json_cstring(p->json, "file", p->file);
    aw_json_end_object(p->json);
    return finish_json_line(p->json);
}

static bool spill(printer *p, aw_str line)
{
    if (p->held_bytes + line.len <= MOST_HELD_BYTES ||
        (p->spill < 0 && (p->spill = try_temporary()) < 0))
        return false;
    if (pwrite(p->spill, line.data, line.len, p->spill_len) != (ssize_t)line.len)
        return false;
    p->spill_len += (off_t)line.len;
    return true;
}

static void forget(printer *p, held_line *line)
{
    p->held_bytes -= line->text ? line->len : 0;
    free(line->text);
    *line = (held_line){0};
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
    forget(p, place);
    *place = (held_line){true, NULL, line.len, p->spill_len};
    if (spill(p, line))
        return;
    place->text = memcpy(need(malloc(line.len + 1)), line.data, line.len);
    p->held_bytes += line.len;
}

static void print_spilt(const printer *p, const held_line *line)
{
    char *text = need(malloc(line->len));

    if (pread(p->spill, text, line->len, line->offset) != (ssize_t)line->len)
        die("cannot read a temporary file back");
    print_bytes((aw_str){text, line->len});
    free(text);
}

/* Prints the next line if it is there, or in any case moves past it if `force`. */
static bool release_next(printer *p, bool force)
{
    held_line *next = p->held_capacity ? &p->held[p->next_index % p->held_capacity] : NULL;

    if (!next || (!next->ready && !force))
        return false;
    if (next->text)
        print_bytes((aw_str){next->text, next->len});
    else if (next->len)
        print_spilt(p, next);
    forget(p, next);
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
                 .eager = has_option(args, "eager"),
                 .spill = -1};
    int status = read_stream(setup, reader, path, take_event, &p);

    for (size_t i = 0; i < p.held_capacity; i++)
        release_next(&p, true);
    const char *meant = p.tool && !p.has_printed ? nearest_called_tool(&p.others, p.tool) : NULL;
    if (meant)
        complain("%s: warning: %s is never called; did you mean %s?", input_name(path), p.tool,
                 meant);
    if (p.spill >= 0)
        close(p.spill);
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
