#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "input/input.h"
#include "input/reading.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    aw_turn *turn;
    const aw_block **calls; /* The client's, which the stream has not answered. */
    const aw_block **by_id; /* The same, for a file of results. */
    size_t count;
    size_t capacity;
} answering;

static void take_event(void *turn, const aw_event *event)
{
    aw_turn_take(turn, event);
}

/* The caller frees its data. */
static buffer read_file(const char *path)
{
    gathered text = {.most = SIZE_MAX};

    if (read_text_input(NULL, path, gather, &text) != EXIT_FINE)
        exit(EXIT_TROUBLE);
    return text.bytes;
}

static void list_calls(answering *a)
{
    const aw_block *block;

    for (size_t i = 0; (block = aw_turn_block(a->turn, i)); i++) {
        if (block->kind != AW_BLOCK_CALL || !block->name.len ||
            block->flags & (AW_CALL_SERVER | AW_CALL_REPEAT | AW_CALL_ANSWERED))
            continue;
        a->calls = with_room((void *)a->calls, &a->capacity, a->count + 1, sizeof(aw_block *));
        a->calls[a->count++] = block;
    }
}

static bool can_run(const aw_block *call)
{
    return call->status == AW_CALL_VALID || call->status == AW_CALL_UNCHECKED;
}

/* There is a --result for every call, or only for those that can be run. */
static void answer_in_order(const answering *a, const arguments *args)
{
    size_t given = 0;
    size_t runnable = 0;

    for (size_t cursor = 0; next_option_value(args, "result", &cursor);)
        given++;
    for (size_t i = 0; i < a->count; i++)
        runnable += can_run(a->calls[i]);
    if (given > a->count)
        die("a result answers no call: %zu given, and the reply has %zu to answer", given,
            a->count);
    if (given > runnable && given < a->count)
        die("%zu of the %zu calls can be run; give a --result for those, or for all", runnable,
            a->count);
    for (size_t i = 0, cursor = 0; i < a->count; i++) {
        const char *text = given == a->count || can_run(a->calls[i])
                               ? next_option_value(args, "result", &cursor)
                               : NULL;
        if (text)
            need_ok(aw_turn_answer(a->turn, a->calls[i], aw_str_from(text), false));
    }
}

static int compare_indexes(const void *a, const void *b)
{
    uint64_t first = (*(const aw_block *const *)a)->index;
    uint64_t second = (*(const aw_block *const *)b)->index;

    return (first > second) - (first < second);
}

static int compare_texts(aw_str a, aw_str b)
{
    if (a.len != b.len)
        return a.len < b.len ? -1 : 1;
    return a.len ? memcmp(a.data, b.data, a.len) : 0;
}

static int compare_ids(const void *a, const void *b)
{
    int order = compare_texts((*(const aw_block *const *)a)->id, (*(const aw_block *const *)b)->id);

    return order ? order : compare_indexes(a, b);
}

/* The place of the first of `calls` that does not come before `wanted`. */
static size_t place_of(const aw_block *wanted, const aw_block **calls, size_t count,
                       int (*compare)(const void *, const void *))
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((void *)&calls[middle], (void *)&wanted) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Calls that share an id are answered in their order. */
static const aw_block *call_for(const answering *a, const aw_value *line)
{
    int64_t index = 0;
    bool has_index = aw_value_int(aw_value_get(line, "index"), &index);
    aw_block wanted = {.index = (uint64_t)index, .id = aw_value_text(aw_value_get(line, "id"))};
    const aw_block **calls = has_index ? a->calls : a->by_id;

    for (size_t i = place_of(&wanted, calls, a->count, has_index ? compare_indexes : compare_ids);
         i < a->count; i++) {
        if ((has_index && calls[i]->index != wanted.index) ||
            (wanted.id.len ? compare_texts(calls[i]->id, wanted.id) != 0 : !has_index))
            break;
        if (!(calls[i]->flags & AW_CALL_ANSWERED))
            return calls[i];
    }
    return NULL;
}

/* Returns what is wrong with it, or NULL. */
static const char *take_result(const answering *a, const aw_value *line)
{
    const aw_value *output = aw_value_get(line, "output");
    const aw_value *is_error = aw_value_get(line, "is_error");

    if (!output || !(aw_value_get(line, "id") || aw_value_get(line, "index")))
        return "a result needs \"output\", and \"id\" or \"index\"";
    if (aw_value_type(is_error) > AW_TYPE_BOOLEAN)
        return "\"is_error\" must be true or false";
    const aw_block *call = call_for(a, line);
    if (!call)
        return "this result answers no call, or one that has a result already";
    need_ok(aw_turn_answer(a->turn, call,
                           aw_value_type(output) == AW_TYPE_STRING ? aw_value_text(output)
                                                                   : aw_value_json(output),
                           aw_value_is_true(is_error)));
    return NULL;
}

static void sort_calls(answering *a)
{
    size_t size = sizeof(aw_block *);

    if (!a->count)
        return;
    a->by_id = memcpy(need(malloc(a->count * size)), (void *)a->calls, a->count * size);
    qsort((void *)a->by_id, a->count, size, compare_ids);
    qsort((void *)a->calls, a->count, size, compare_indexes);
}

static void answer_from_file(answering *a, const char *path)
{
    buffer text = read_file(path);
    size_t number = 1;

    sort_calls(a);
    buffer_add(&text, (aw_str){"\n", 2});
    for (char *line = text.data, *end; (end = strchr(line, '\n')); line = end + 1, number++) {
        aw_value *result;
        aw_error error;
        if (line + strspn(line, " \t\r") == end)
            continue;
        if (aw_value_parse(NULL, (aw_str){line, (size_t)(end - line)}, &result, &error) != AW_OK)
            die("%s:%zu: each line must be one JSON object (%s)", input_name(path), number,
                error.message);
        const char *fault = take_result(a, result);
        if (fault)
            die("%s:%zu: %s", input_name(path), number, fault);
        aw_value_free(result);
    }
    free(text.data);
}

static aw_chat *load_request(const arguments *args, const aw_options *options)
{
    const char *path = required_option(args, "request");
    aw_chat *chat = need(aw_chat_new(options));
    buffer text = read_file(path);
    aw_error error;

    if (aw_chat_set(chat, buffer_text(&text), &error) != AW_OK)
        die("%s: %s", input_name(path), error.message);
    aw_chat_omit_reasoning(chat, has_option(args, "no-reasoning"));
    free(text.data);
    return chat;
}

static void print_next(const arguments *args, aw_chat *chat, aw_turn *turn)
{
    answering a = {.turn = turn};
    aw_error error;
    aw_str body;

    if (aw_turn_check(turn, &error) == AW_ERR_USAGE)
        die("%s", error.message);
    list_calls(&a);
    if (has_option(args, "results"))
        answer_from_file(&a, option_value(args, "results"));
    else if (aw_turn_finish(turn))
        answer_in_order(&a, args);
    free((void *)a.calls);
    free((void *)a.by_id);
    if (aw_chat_continue(chat, turn, aw_str_from(option_value(args, "say")), &error) != AW_OK)
        die("%s", error.message);
    need_ok(aw_chat_body(chat, &body));
    print_bytes(body);
    print_bytes(aw_str_from("\n"));
}

static void check_usage(const arguments *args, const char *path)
{
    const char *results = option_value(args, "results");

    if (is_url(path))
        usage_error(args, "next reads a reply that was saved or is piped in, not a URL");
    if (results && has_option(args, "result"))
        usage_error(args, "give either --result or --results");
    if (!strcmp(path, "-") + !strcmp(required_option(args, "request"), "-") +
            (results && !strcmp(results, "-")) >
        1)
        usage_error(args, "only one of the stream, --request and --results can be stdin");
}

static int run(const arguments *args)
{
    const char *path = only_operand(args);

    check_usage(args, path);
    reading setup = start_reading(args, 0);
    aw_chat *chat = load_request(args, setup.options);
    aw_reader *reader = need(aw_chat_new_reader(chat));
    aw_turn *turn = need(aw_turn_new(reader, chat));
    int status = read_stream(&setup, reader, path, take_event, turn);

    /* A refusal or a stream that never began leaves nothing to add. */
    if (status == EXIT_FINE || aw_turn_block(turn, 0) || aw_turn_check(turn, NULL) == AW_ERR_USAGE)
        print_next(args, chat, turn);
    aw_turn_free(turn);
    aw_reader_free(reader);
    aw_chat_free(chat);
    end_reading(&setup);
    return status;
}

static const option_spec options[] = {
    {"request", 0, "FILE", "The body of the request that the stream answers"},
    {"result", 0, "TEXT", "The result of the client's next call; give one for each"},
    {"results", 0, "FILE", "The same as JSON lines of {id or index, output, is_error}"},
    {"say", 0, "TEXT", "What the user says next"},
    {"no-reasoning", 0, NULL, "Leave the model's reasoning out, for a server that refuses it"},
    {0},
};

const command next_command = {
    .name = "next",
    .operands = "[FILE]",
    .summary = "Print the next request: the last one, its reply, and the calls' results",
    .example = "agentwire next --request request.json --result '12 C, rain' reply.sse",
    .options = {options, file_reading_options},
    .run = run,
};
