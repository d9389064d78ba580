#include "base/buffer.h"
#include "base/output.h"
#include "base/path.h"
#include "common/calls.h"
#include "input/reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SHOWN = 200, SHOWN_BEFORE = 40 };

/* Texts by the index of their call or message. An empty one is left out. */
typedef struct {
    buffer *items;
    size_t count;
    size_t capacity;
} text_list;

typedef struct {
    aw_json *json;
    text_list calls; /* Each as the JSON that is compared. */
    text_list messages;
} side;

static buffer *text_at(text_list *list, uint64_t index)
{
    list->items = with_room(list->items, &list->capacity, (size_t)index + 1, sizeof *list->items);
    while (list->count <= index)
        list->items[list->count++] = (buffer){0};
    return &list->items[index];
}

/* A correction comes under the index of the call that it replaces. */
static void take_call(side *input, const aw_call *call)
{
    buffer *kept = text_at(&input->calls, aw_call_index(call));
    aw_json *json = input->json;

    aw_json_begin_object(json, NULL);
    aw_json_string(json, "name", aw_call_name(call));
    aw_json_optional(json, "namespace", aw_call_namespace(call));
    aw_json_cstring(json, "status",
                    is_usable(call) ? "usable" : aw_call_status_name(aw_call_get_status(call)));
    if (aw_call_json(call).data)
        aw_json_raw(json, "arguments", aw_call_json(call));
    else
        aw_json_string(json, "arguments_text", aw_call_text(call));
    if (aw_call_has(call, AW_CALL_SERVER))
        aw_json_bool(json, "server", true);
    aw_json_end_object(json);
    kept->len = 0;
    buffer_add(kept, finish_json_line(json));
    aw_json_clear(json);
}

static void take_event(void *context, const aw_event *event)
{
    side *input = context;
    const aw_message *message = event->message;

    if (event->kind == AW_EVENT_CALL_DONE && !aw_call_has(event->call, AW_CALL_REPEAT))
        take_call(input, event->call);
    else if (event->kind == AW_EVENT_TEXT && !message->agent.data &&
             aw_str_is(message->role, "assistant"))
        buffer_follow(text_at(&input->messages, message->index), event);
    else if (event->kind == AW_EVENT_MESSAGE_END && message->withdrawn)
        text_at(&input->messages, message->index)->len = 0;
}

/* Frees the list. */
static buffer join(text_list *list, const char *joint)
{
    buffer all = {0};

    for (size_t i = 0; i < list->count; i++) {
        if (all.len && list->items[i].len)
            buffer_add(&all, aw_str_from(joint));
        buffer_add(&all, buffer_text(&list->items[i]));
        free(list->items[i].data);
    }
    free(list->items);
    return all;
}

/* Dialects part a reply into messages in their own ways, so the texts are joined. */
static aw_value *summary_of(side *input, const char *path, bool with_text)
{
    buffer calls = join(&input->calls, ",");
    buffer text = join(&input->messages, "");
    buffer all = {0};
    aw_value *summary;
    aw_error error;

    aw_json_string(input->json, NULL, with_text ? buffer_text(&text) : aw_str_from(""));
    buffer_add(&all, aw_str_from("{\"calls\":["));
    buffer_add(&all, buffer_text(&calls));
    buffer_add(&all, aw_str_from("],\"text\":"));
    buffer_add(&all, json_output(input->json));
    buffer_add(&all, aw_str_from("}"));
    if (aw_value_parse(NULL, buffer_text(&all), &summary, &error) != AW_OK)
        die("%s: its calls cannot be compared: %s", input_name(path), error.message);
    free(calls.data);
    free(text.data);
    free(all.data);
    return summary;
}

static int read_side(const reading *setup, const char *path, aw_value **summary)
{
    side input = {.json = need(aw_json_new(NULL))};
    aw_reader *reader = need(aw_reader_new(setup->options));
    int status = read_stream(setup, reader, path, take_event, &input);

    if (status == EXIT_WRONG)
        complain("%s is broken, cut or failed, and so equals nothing", input_name(path));
    *summary = summary_of(&input, path, has_option(setup->args, "text"));
    aw_reader_free(reader);
    aw_json_free(input.json);
    return status;
}

static size_t character_start(aw_str text, size_t at)
{
    while (at && at < text.len && (text.data[at] & 0xC0) == 0x80)
        at--;
    return at;
}

/* Of a long value, only the part from `from` on is shown. */
static void print_value(const aw_value *value, size_t from)
{
    aw_str text = value ? aw_value_json(value) : aw_str_from("nothing");
    size_t start = text.len > LONGEST_SHOWN ? character_start(text, from) : 0;
    size_t end =
        text.len - start > LONGEST_SHOWN ? character_start(text, start + LONGEST_SHOWN) : text.len;

    print_bytes(aw_str_from(start ? "..." : ""));
    print_bytes((aw_str){text.data + start, end - start});
    print_bytes(aw_str_from(end < text.len ? "..." : ""));
}

/* A key may hold anything, and is printed as a JSON string if it would spoil the line. */
static void print_pointer(aw_str pointer)
{
    aw_json *json = need(aw_json_new(NULL));

    aw_json_string(json, NULL, pointer);
    print_bytes(json_output(json).len == pointer.len + 2 ? pointer : json_output(json));
    aw_json_free(json);
}

static void print_difference(void *context, aw_str pointer, const aw_value *a, const aw_value *b)
{
    aw_str first = aw_value_json(a);
    aw_str second = aw_value_json(b);
    size_t shared = 0;

    *(bool *)context = true;
    while (shared < first.len && shared < second.len && first.data[shared] == second.data[shared])
        shared++;
    size_t from = shared > LONGEST_SHOWN - SHOWN_BEFORE ? shared - SHOWN_BEFORE : 0;
    print_pointer(pointer);
    print_bytes(aw_str_from(": "));
    print_value(a, from);
    print_bytes(aw_str_from(" != "));
    print_value(b, from);
    print_bytes(aw_str_from("\n"));
}

static int run(const arguments *args)
{
    aw_event_set text = AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_MESSAGE_END);
    aw_value *a;
    aw_value *b;
    bool differs = false;

    if (args->operand_count != 2)
        usage_error(args, "diff takes two inputs");
    if (!strcmp(args->operands[0], "-") && !strcmp(args->operands[1], "-"))
        usage_error(args, "only one of the inputs can be stdin");
    reading setup =
        start_reading(args, AW_WANT(AW_EVENT_CALL_DONE) | (has_option(args, "text") ? text : 0));
    int status = read_side(&setup, args->operands[0], &a);
    status = worse_status(status, read_side(&setup, args->operands[1], &b));
    if (status != EXIT_TROUBLE)
        need_ok(aw_value_diff(NULL, a, b, print_difference, &differs));
    aw_value_free(a);
    aw_value_free(b);
    end_reading(&setup);
    return worse_status(status, differs ? EXIT_WRONG : EXIT_FINE);
}

static const option_spec options[] = {
    {"text", 0, NULL, "Compare the assistant's text too"},
    {0},
};

const command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "Compare the calls of two inputs by name, arguments and order",
    .example = "agentwire diff expected.jsonl run.sse",
    .options = {options, reading_options},
    .run = run,
};
