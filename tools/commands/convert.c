#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "common/scrubbing.h"
#include "common/whole.h"
#include "input/reading.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const arguments *args;
    const char *target; /* NULL for the input's own dialect. */
    aw_reader *reader;
    aw_writer *writer;
    aw_scrubber *scrubber; /* NULL if there is nothing to hide. */
    /* With --whole: the input's replies, or those of its translation. Otherwise they have no turn.
     */
    whole_replies as_read;
    whole_replies translated;
    bool has_bad_call;
} converter;

__attribute__((noreturn)) static void refuse_target(const converter *c)
{
    if (aw_str_is(aw_str_from(aw_reader_dialect(c->reader)), c->target))
        usage_error(c->args, "this reply was not streamed, and no stream of %s can be written",
                    c->target);
    if (!has_option(c->args, "to"))
        usage_error(c->args, "--framing %s holds only %s, which the input is not",
                    option_value(c->args, "framing"), c->target);
    usage_error(c->args, "--to takes %s or the input's own dialect; not \"%s\"",
                choices_of("TARGET", ", "), c->target);
}

/* A framing that holds only one dialect names the target too. */
static aw_framing choose_framing(converter *c, const char *name)
{
    aw_framing framing = 0;

    option_choice(c->args, "framing", 0);
    while (strcmp(name, aw_framing_at(framing)->name) != 0)
        framing++;
    const char *held = aw_framing_at(framing)->dialect;
    if (held && c->target && strcmp(held, c->target) != 0)
        usage_error(c->args, "--framing %s holds only %s, not \"%s\"", name, held, c->target);
    c->target = held ? held : c->target;
    return framing;
}

static void start_writer(converter *c)
{
    const arguments *args = c->args;
    const char *framing_name = option_value(args, "framing");
    aw_framing framing = framing_name ? choose_framing(c, framing_name) : 0;

    if (aw_writer_new_converting(NULL, c->target, c->reader, &c->writer) == AW_ERR_USAGE)
        refuse_target(c);
    need(c->writer);
    if (framing_name)
        aw_writer_set_framing(c->writer, framing);
    aw_writer_set_ids(c->writer, aw_str_from(option_value(args, "thread-id")),
                      aw_str_from(option_value(args, "run-id")));
    aw_writer_set_eager(c->writer, has_option(args, "eager"));
}

static bool print_output(void *scrubber, aw_str bytes)
{
    print_scrubbed(scrubber, bytes);
    return true;
}

static void start_gathering(converter *c)
{
    if (has_option(c->args, "framing"))
        usage_error(c->args, "a whole reply has no framing");
    c->as_read = c->translated = (whole_replies){.handle = print_output, .context = c->scrubber};
    start_whole(&c->as_read, c->reader);
    aw_options *plain = need(aw_options_new(NULL));
    aw_options_set_events(plain, 0);
    start_whole(&c->translated, need(aw_reader_new(plain)));
    aw_options_free(plain);
}

/* Whether the events go to the writer. */
static bool writes(const converter *c)
{
    const char *dialect = aw_reader_dialect(c->reader);

    return !c->as_read.turn || (c->target && dialect && strcmp(dialect, c->target) != 0);
}

static int end_gathering(converter *c, const char *path)
{
    whole_replies *whole = writes(c) ? &c->translated : &c->as_read;

    end_whole(&c->as_read);
    end_whole(&c->translated);
    aw_reader_free(c->translated.reader);
    if (whole->status == AW_ERR_USAGE)
        usage_error(c->args, "%s; --to names a provider that has", whole->error.message);
    if (whole->status == AW_ERR_NOMEM)
        die("out of memory");
    if (whole->status != AW_OK)
        complain("%s: the output fails: %s", input_name(path), whole->error.message);
    return whole->status == AW_OK ? EXIT_FINE : EXIT_WRONG;
}

static void print_written(converter *c)
{
    aw_str bytes;
    aw_status status = aw_writer_take(c->writer, &bytes);

    if (c->translated.turn)
        whole_take_bytes(&c->translated, bytes);
    else
        print_scrubbed(c->scrubber, bytes);
    if (status == AW_ERR_USAGE && c->target)
        refuse_target(c);
    need_ok(status);
}

static void take_event(void *context, const aw_event *event)
{
    converter *c = context;

    if (event->kind == AW_EVENT_DIAGNOSTIC && event->diagnostic->severity == AW_ERROR)
        c->has_bad_call |= !strncmp(event->diagnostic->rule, "call/", strlen("call/"));
    if (!writes(c)) {
        if (event->kind == AW_EVENT_RECORD) /* Only a copy needs them, and they bar the caches. */
            aw_reader_skip_events(c->reader,
                                  AW_WANT(AW_EVENT_RECORD) | AW_WANT(AW_EVENT_CALL_DELTA));
        whole_take_event(&c->as_read, event);
        return;
    }
    aw_writer_write(c->writer, event);
    print_written(c);
}

/* Returns whether the writer had to fail a response. */
static bool print_losses(const aw_writer *writer, const char *path)
{
    aw_str failure = aw_writer_failure_reason(writer);

    flush_output();
    for (aw_loss loss = 0; aw_loss_name(loss); loss++)
        if (aw_writer_loss_count(writer, loss))
            complain("%s: dropped %s: %" PRIu64, input_name(path), aw_loss_name(loss),
                     aw_writer_loss_count(writer, loss));
    if (failure.data)
        complain("%s: the output fails: %.*s", input_name(path), (int)failure.len, failure.data);
    return failure.data;
}

static int run(const arguments *args)
{
    const char *path = only_operand(args);
    converter c = {.args = args, .target = option_value(args, "to")};

    c.scrubber = scrubber_from_options(args);
    reading setup = start_reading(args, 0);
    c.reader = need(aw_reader_new(setup.options));
    start_writer(&c);
    if (has_option(args, "whole"))
        start_gathering(&c);
    if (has_option(args, "whole") && !c.target && !option_count(args, "choice", 0))
        setup.muted_rules = "stream/other-choice"; /* The reply has them all. */
    int status = read_stream(&setup, c.reader, path, take_event, &c);
    if (writes(&c)) {
        aw_writer_finish(c.writer, aw_reader_outcome(c.reader));
        print_written(&c);
    }
    if (has_option(args, "whole"))
        status = worse_status(status, end_gathering(&c, path));
    end_scrubbed_output(c.scrubber);
    status = worse_status(status, print_losses(c.writer, path) ? EXIT_WRONG : EXIT_FINE);
    aw_writer_free(c.writer);
    aw_reader_free(c.reader);
    end_reading(&setup);
    return worse_status(status, c.has_bad_call ? EXIT_WRONG : EXIT_FINE);
}

static const option_spec options[] = {
    {"to", 0, "TARGET", "Write this dialect (the input's own)"},
    {"framing", 0, "FRAMING", "Frame the records so (as is usual for --to, or as the input)"},
    {"whole", 0, NULL, "Write each reply as its provider returns it without streaming"},
    {"run-id", 0, "ID", "Give this id to a run that has none"},
    {"thread-id", 0, "ID", "Give this thread to a run that has none"},
    {"eager", 0, NULL, "Write text as it comes, even if its producer may rewrite it"},
    SCRUB_OPTIONS,
    {0},
};

const command convert_command = {
    .name = "convert",
    .operands = "[FILE]",
    .summary = "Write a stream in another dialect or framing",
    .example = "agentwire convert --framing jsonl run.sse",
    .options = {options, reading_options},
    .run = run,
};
