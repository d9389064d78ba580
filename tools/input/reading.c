#include "reading.h"

#include "base/credentials.h"
#include "base/message.h"
#include "base/path.h"
#include "base/terminal.h"
#include "input.h"
#include "jobs.h"
#include "network.h"
#include "schemas.h"
#include "streams.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { MOST_DIAGNOSTICS = 200 };

/* clang-format off */
#define STREAM_OPTIONS \
    {"from", 0, "DIALECT", "Read this dialect instead of detecting it"}, \
    {"tools", 0, "FILE", "Load tool schemas; may be repeated"}, \
    {"closed", 0, NULL, "Take the call of a tool that nothing lists as invalid"}, \
    {"choice", 0, "N", "Read this alternative where a model gives several (0)"}, \
    {"max-record", 0, "BYTES", "Limit one record (64M)"}, \
    {"max-arguments", 0, "BYTES", "Limit the arguments of one call (64M)"}, \
    {"max-depth", 0, "N", "Limit the nesting of JSON (512)"}, \
    {"max-open", 0, "N", "Limit the calls and messages open at once (10000)"}, \
    {"max-memory", 0, "BYTES", "Limit the memory for one input (1G)"}, \
    NO_FORMATS_OPTION
/* clang-format on */

const option_spec reading_options[] = {STREAM_OPTIONS, URL_OPTIONS, {0}};
const option_spec file_reading_options[] = {STREAM_OPTIONS, {0}};

static void set_limits(const arguments *args, aw_options *options)
{
    static const char *const names[] = {
        [AW_LIMIT_RECORD] = "max-record", [AW_LIMIT_ARGUMENTS] = "max-arguments",
        [AW_LIMIT_DEPTH] = "max-depth",   [AW_LIMIT_OPEN] = "max-open",
        [AW_LIMIT_MEMORY] = "max-memory",
    };

    for (aw_limit limit = AW_LIMIT_RECORD; limit <= AW_LIMIT_MEMORY; limit++)
        if (has_option(args, names[limit]) &&
            aw_options_set_limit(options, limit, option_count(args, names[limit], 0)) != AW_OK)
            usage_error(args, "--%s is out of range", names[limit]);
}

const char *dialect_option(const arguments *args)
{
    const char *name = option_value(args, "from");

    if (name && !aw_dialect_find(name))
        usage_error(args, "--from takes one of %s; not \"%s\"", choices_of("DIALECT", ", "), name);
    return name;
}

reading start_reading(const arguments *args, aw_event_set events)
{
    reading setup = {
        .args = args, .options = need(aw_options_new(NULL)), .tools = load_tools(args)};

    if (dialect_option(args))
        aw_options_set_dialect(setup.options, dialect_option(args));
    set_limits(args, setup.options);
    if (option_count(args, "choice", 0) > UINT_MAX)
        usage_error(args, "--choice is out of range");
    aw_options_set_choice(setup.options, (unsigned)option_count(args, "choice", 0));
    aw_options_set_tools(setup.options, setup.tools);
    aw_options_set_formats(setup.options, !has_option(args, "no-formats"));
    aw_options_set_events(setup.options,
                          events | AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_RUN_END));
    return setup;
}

void end_reading(reading *setup)
{
    aw_options_free(setup->options);
    aw_tools_free(setup->tools);
}

static const char *remedy_for(const aw_diagnostic *diagnostic)
{
    static const char *const remedies[][2] = {
        {"limit/record", "; --max-record raises the limit"},
        {"limit/arguments", "; --max-arguments raises the limit"},
        {"limit/depth", "; --max-depth raises the limit"},
        {"limit/arguments-depth", "; --max-depth raises the limit"},
        {"limit/open", "; --max-open raises the limit"},
        {"limit/memory", "; --max-memory raises the limit"},
        {"stream/unrecognised", "; --from names a dialect"},
    };

    for (size_t i = 0; i < sizeof remedies / sizeof remedies[0]; i++)
        if (!strcmp(diagnostic->rule, remedies[i][0]))
            return remedies[i][1];
    return "";
}

void write_diagnostic(FILE *to, const char *path, aw_position position,
                      const aw_diagnostic *diagnostic)
{
    static const char *const colours[] = {
        [AW_NOTE] = "\033[1;36m", [AW_WARNING] = "\033[1;35m", [AW_ERROR] = "\033[1;31m"};
    bool colour = wants_colour(to);

    write_within_line(to, aw_str_from(input_name(path)));
    fprintf(to, ":%" PRIu64 ":%" PRIu64 ": %s%s:%s %s%s [%s]\n", position.line, position.column,
            colour ? colours[diagnostic->severity] : "", aw_severity_name(diagnostic->severity),
            colour ? "\033[0m" : "", diagnostic->message, remedy_for(diagnostic), diagnostic->rule);
}

typedef struct {
    const reading *setup;
    aw_reader *reader;
    const char *path;
    event_handler handle;
    void *context;
    aw_status status;
    uint64_t diagnostics;
    bool run_went_wrong;
    aw_scrubber *scrubber;
} event_loop;

static bool tells_of_failure(const char *rule)
{
    static const char *const rules[] = {"stream/failed", "stream/retried", "call/invalid",
                                        "call/malformed", "call/truncated"};

    for (size_t i = 0; i < sizeof rules / sizeof rules[0]; i++)
        if (!strcmp(rule, rules[i]))
            return true;
    return false;
}

static void note_diagnostic(event_loop *loop, const aw_event *event)
{
    const char *muted = loop->setup->muted_rules;
    const char *rule = event->diagnostic->rule;

    if ((muted && !strncmp(rule, muted, strlen(muted))) ||
        (loop->setup->counts_failures && tells_of_failure(rule)))
        return;
    /* What ends the reading is never lost in a flood. */
    if (++loop->diagnostics > MOST_DIAGNOSTICS && strcmp(rule, "stream/truncated") != 0 &&
        strcmp(rule, "stream/cut-tail") != 0 && strcmp(rule, "limit/open") != 0 &&
        strcmp(rule, "limit/memory") != 0)
        return;
    write_diagnostic(stderr, loop->path, event->position, event->diagnostic);
}

static void take_events(event_loop *loop)
{
    const aw_event *event;

    while ((loop->status = aw_reader_next(loop->reader, &event)) == AW_OK) {
        loop->handle(loop->context, event);
        if (event->kind == AW_EVENT_DIAGNOSTIC)
            note_diagnostic(loop, event);
        else if (event->kind == AW_EVENT_RUN_END)
            loop->run_went_wrong |=
                (event->run->finish == AW_FINISH_FAILED && !loop->setup->counts_failures) ||
                event->run->finish == AW_FINISH_TRUNCATED;
    }
}

static bool take_bytes(void *context, aw_str bytes)
{
    event_loop *loop = context;

    aw_reader_lend(loop->reader, bytes.data, bytes.len);
    take_events(loop);
    if (loop->setup->tap)
        loop->setup->tap(loop->context, bytes);
    return loop->status == AW_MORE;
}

static bool take_scrubbed(event_loop *loop)
{
    aw_timed_bytes piece;
    aw_status status;

    while ((status = aw_scrubber_next(loop->scrubber, &piece)) == AW_OK)
        if (!take_bytes(loop, piece.bytes))
            return false;
    need_scrubbed(input_name(loop->path), status);
    return true;
}

static bool scrub_bytes(void *context, aw_str bytes)
{
    event_loop *loop = context;

    aw_scrubber_add(loop->scrubber, (aw_timed_bytes){.bytes = bytes});
    return take_scrubbed(loop);
}

/* The reader lags behind the input, and so cannot say where a URL would resume. */
static int read_scrubbed(event_loop *loop)
{
    loop->scrubber = need(aw_scrubber_new(NULL, loop->setup->hidden));
    int status = read_input(loop->setup->args, is_url(loop->path) ? NULL : loop->reader, loop->path,
                            scrub_bytes, loop);

    aw_scrubber_finish(loop->scrubber);
    if (loop->status == AW_MORE)
        take_scrubbed(loop);
    aw_scrubber_free(loop->scrubber);
    return status;
}

static int run_event_loop(void *context, const char *path)
{
    event_loop loop = *(const event_loop *)context;
    aw_reader *reader = loop.reader;

    loop.path = path;
    int status = loop.setup->hidden ? read_scrubbed(&loop)
                                    : read_input(loop.setup->args, reader, path, take_bytes, &loop);

    if (status != EXIT_FINE && !aw_reader_record_count(reader))
        return status;
    aw_reader_finish(reader);
    take_events(&loop);
    if (loop.status == AW_ERR_NOMEM)
        die("out of memory");
    if (loop.diagnostics > MOST_DIAGNOSTICS)
        complain("%s: %" PRIu64 " diagnostics in all; 'agentwire lint' lists them",
                 input_name(path), loop.diagnostics);
    if (status == EXIT_FINE && (loop.run_went_wrong || aw_reader_is_broken(reader) ||
                                aw_reader_outcome(reader) == AW_OUTCOME_TRUNCATED))
        return EXIT_WRONG;
    return status;
}

int read_stream(const reading *setup, aw_reader *reader, const char *path, event_handler handle,
                void *context)
{
    event_loop loop = {setup, reader, path, handle, context, .status = AW_MORE};

    return opened_as(path) ? run_event_loop(&loop, path)
                           : visit_only_stream(setup->args, path, run_event_loop, &loop);
}

typedef struct {
    reading setup;
    input_handler read_one;
    aw_reader *reader;
} reading_task;

static int run_reading_task(void *context, const char *path)
{
    const reading_task *task = context;
    int status = task->read_one(&task->setup, task->reader, path);

    aw_reader_reset(task->reader);
    return status;
}

int read_each_input(const arguments *args, aw_event_set events, input_handler read_one)
{
    reading_task task = {start_reading(args, events), read_one, NULL};

    task.reader = need(aw_reader_new(task.setup.options));
    int status = for_each_input(args, &(input_task){.run = run_reading_task, .context = &task});
    aw_reader_free(task.reader);
    end_reading(&task.setup);
    return status;
}
