/* agentwire convert */
#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "input/reading.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const arguments *args;
    const char *target; /* NULL for the input's own dialect. */
    aw_reader *reader;
    aw_writer *writer;
    bool is_chosen; /* Whether to translate or to copy: the first record decides. */
    bool has_bad_call;
} converter;

static void set_up(const arguments *args, aw_writer *writer)
{
    if (has_option(args, "framing"))
        aw_writer_set_framing(writer, option_choice(args, "framing", 0) ? AW_FRAMING_JSON_LINES
                                                                        : AW_FRAMING_SSE);
    aw_writer_set_ids(writer, aw_str_from(option_value(args, "thread-id")),
                      aw_str_from(option_value(args, "run-id")));
    aw_writer_set_eager(writer, has_option(args, "eager"));
    if (has_option(args, "max-memory"))
        aw_writer_set_memory_limit(writer, option_count(args, "max-memory", 0));
}

__attribute__((noreturn)) static void refuse_target(const converter *c)
{
    usage_error(c->args,
                "--to takes ag-ui, niminal, openai-chat, anthropic or the input's own dialect; "
                "not \"%s\"",
                c->target);
}

/* NULL if the target is a dialect that can only be copied. */
static aw_writer *make_translator(const converter *c)
{
    aw_writer *writer;
    size_t i = 0;

    if (aw_writer_new(NULL, c->target ? c->target : "ag-ui", &writer) != AW_ERR_USAGE) {
        set_up(c->args, need(writer));
        return writer;
    }
    while (aw_dialect_name(i) && !aw_str_is(aw_str_from(c->target), aw_dialect_name(i)))
        i++;
    if (!aw_dialect_name(i))
        refuse_target(c);
    return NULL;
}

static void choose(converter *c, const aw_record *first)
{
    const char *source = aw_reader_dialect(c->reader);

    c->is_chosen = true;
    if (c->target && strcmp(c->target, source) != 0) {
        if (!c->writer)
            refuse_target(c);
        aw_reader_skip_events(c->reader, AW_WANT(AW_EVENT_RECORD));
        return;
    }
    aw_writer_free(c->writer);
    aw_writer_new_copying(NULL, source, &c->writer);
    need(c->writer);
    if (!c->target)
        aw_writer_set_framing(c->writer, first->framing == AW_FRAMING_SSE ? AW_FRAMING_SSE
                                                                          : AW_FRAMING_JSON_LINES);
    set_up(c->args, c->writer);
    aw_reader_skip_events(c->reader, ~AW_WANT_COPIED);
}

static void print_written(aw_writer *writer)
{
    aw_str bytes;
    aw_status status = aw_writer_take(writer, &bytes);

    print_bytes(bytes);
    if (status == AW_ERR_LIMIT) {
        complain("too much waits to be written; --max-memory raises the limit");
        exit(finish_output(EXIT_WRONG));
    }
    need_ok(status);
}

static void take_event(void *context, const aw_event *event)
{
    converter *c = context;

    if (event->kind == AW_EVENT_RECORD && !c->is_chosen)
        choose(c, event->record);
    if (event->kind == AW_EVENT_DIAGNOSTIC && event->diagnostic->severity == AW_ERROR)
        c->has_bad_call |= !strncmp(event->diagnostic->rule, "call/", strlen("call/"));
    if (!c->is_chosen && !(c->target && c->writer))
        return;
    aw_writer_write(c->writer, event);
    print_written(c->writer);
}

static void print_losses(const aw_writer *writer, const char *path)
{
    flush_output();
    for (aw_loss loss = 0; aw_loss_name(loss); loss++)
        if (aw_writer_loss_count(writer, loss))
            complain("%s: dropped %s: %" PRIu64, input_name(path), aw_loss_name(loss),
                     aw_writer_loss_count(writer, loss));
}

static int run(const arguments *args)
{
    const char *path = only_operand(args);
    converter c = {.args = args, .target = option_value(args, "to")};

    c.writer = make_translator(&c);
    reading setup = start_reading(args, AW_WANT_WRITTEN | AW_WANT_COPIED);
    c.reader = need(aw_reader_new(setup.options));
    int status = read_stream(&setup, c.reader, path, take_event, &c);
    if (c.writer) {
        aw_writer_finish(c.writer, aw_reader_outcome(c.reader));
        print_written(c.writer);
        print_losses(c.writer, path);
    }
    aw_writer_free(c.writer);
    aw_reader_free(c.reader);
    end_reading(&setup);
    return worse_status(status, c.has_bad_call ? EXIT_WRONG : EXIT_FINE);
}

static const option_spec options[] = {
    {"to", 0, "ag-ui|niminal|openai-chat|anthropic", "Write this dialect (the input's own)"},
    {"framing", 0, "sse|jsonl", "Frame the records so (as is usual for --to, or as the input)"},
    {"run-id", 0, "ID", "Give this id to a run that has none"},
    {"thread-id", 0, "ID", "Give this thread to a run that has none"},
    {"eager", 0, NULL, "Write text as it comes, even if its producer may rewrite it"},
    {0},
};

const command convert_command = {
    .name = "convert",
    .operands = "[FILE]",
    .summary = "Write a stream in another dialect or framing",
    .example = "agentwire convert --to anthropic run.sse",
    .options = {options, reading_options},
    .run = run,
};
