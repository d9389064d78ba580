/* The library doing the job of each subcommand, through its public API, and printing nothing.
 *
 *     agentwire-job-bench JOB TOOLS FILE... --repeat N
 *
 * Reading the files is timed too. The report counts what the library gave, and broken streams. */
#include "peers/harness.h"

#include <agentwire.h>

#include <fcntl.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024 };

static aw_options *options;
static aw_lint_cache *lint_cache;
static size_t given, broken;

static void *need(void *pointer)
{
    if (!pointer)
        die("out of memory");
    return pointer;
}

static void check(aw_status status)
{
    if (status < 0)
        die(aw_status_text(status));
}

typedef void event_handler(void *context, aw_reader *reader, const aw_event *event);

static void read_events(int fd, aw_reader *reader, event_handler *handle, void *context)
{
    static _Alignas(64) char bytes[READ_SIZE];
    const aw_event *event;
    aw_status status;

    do {
        ssize_t len = read(fd, bytes, sizeof bytes);
        if (len < 0)
            die("cannot read a file");
        if (len)
            aw_reader_lend(reader, bytes, (size_t)len);
        else
            aw_reader_finish(reader);
        for (; (status = aw_reader_next(reader, &event)) == AW_OK; given++)
            if (handle)
                handle(context, reader, event);
    } while (status == AW_MORE);
    check(status);
    broken += aw_reader_is_broken(reader);
}

static void take_events(int fd, aw_reader *reader)
{
    read_events(fd, reader, NULL, NULL);
}

static void find_result(int fd, aw_reader *reader)
{
    check(aw_reader_expect(reader, "submit_result", NULL));
    take_events(fd, reader);
}

static void lint(int fd, aw_reader *reader)
{
    aw_reader_set_lint_cache(reader, lint_cache);
    take_events(fd, reader);
}

static void fold_event(void *conversation, aw_reader *reader, const aw_event *event)
{
    aw_conversation_take(conversation, reader, event, NULL);
}

static void fold(int fd, aw_reader *reader)
{
    aw_conversation *conversation = need(aw_conversation_new(options, AW_FOLD_ALL));
    aw_str json;

    read_events(fd, reader, fold_event, conversation);
    check(aw_conversation_messages(conversation, &json));
    check(aw_conversation_state(conversation, &json));
    aw_conversation_free(conversation);
}

static void gather_event(void *turn, aw_reader *reader, const aw_event *event)
{
    aw_str json;

    (void)reader;
    check(aw_turn_take(turn, event));
    if (event->kind == AW_EVENT_RUN_END)
        broken += aw_turn_whole(turn, &json, NULL) != AW_OK;
}

static void gather(int fd, aw_reader *reader)
{
    aw_turn *turn = need(aw_turn_new(reader, NULL));

    read_events(fd, reader, gather_event, turn);
    aw_turn_free(turn);
}

static void write_event(void *writer, aw_reader *reader, const aw_event *event)
{
    aw_str bytes;

    (void)reader;
    aw_writer_write(writer, event);
    check(aw_writer_take(writer, &bytes));
}

static void convert(int fd, aw_reader *reader, const char *dialect)
{
    aw_writer *writer;

    check(aw_writer_new(NULL, dialect, &writer));
    read_events(fd, reader, write_event, writer);
    aw_writer_finish(writer, aw_reader_outcome(reader));
    aw_writer_free(writer);
}

static void convert_to_chat(int fd, aw_reader *reader)
{
    convert(fd, reader, "openai-chat");
}

static void convert_to_ag_ui(int fd, aw_reader *reader)
{
    convert(fd, reader, "ag-ui");
}

/* A reader follows a stream of niminal, whose exit status the command gives as its own. */
static void play(int fd, aw_reader *reader)
{
    const aw_event *event;
    aw_player *player;
    aw_timed_bytes piece;
    aw_status status;

    check(aw_player_open(NULL, fd, NULL, &player, NULL));
    for (bool follows = true; (status = aw_player_next(player, &piece, NULL)) == AW_OK; given++) {
        if (!follows)
            continue;
        aw_reader_lend(reader, piece.bytes.data, piece.bytes.len);
        while (aw_reader_next(reader, &event) == AW_OK)
            continue;
        follows = !aw_reader_dialect(reader) || !strcmp(aw_reader_dialect(reader), "niminal");
    }
    check(status);
    aw_player_free(player);
}

static void mutate(int fd, aw_reader *unused)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    char *stream = need(malloc(size));
    aw_mutator *mutator;
    aw_variant variant;

    (void)unused;
    if (pread(fd, stream, size, 0) != (ssize_t)size)
        die("cannot read a file");
    check(aw_mutator_new(NULL, (aw_str){stream, size}, NULL, &mutator, NULL));
    free(stream);
    check(aw_mutator_vary(mutator, &(aw_mutation_plan){.seed = 1, .legal = true}, &variant));
    given++;
    aw_mutator_free(mutator);
}

#define MESSAGES \
    (AW_WANT(AW_EVENT_MESSAGE_START) | AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_MESSAGE_END))
#define SHOWN \
    ((AW_WANT_DEFAULT | AW_WANT_FIELDS) & ~(AW_WANT(AW_EVENT_SIGNATURE) | AW_WANT(AW_EVENT_OTHER)))

static const struct job {
    const char *name;
    void (*run)(int fd, aw_reader *reader);
    aw_event_set events;
    bool validates;
} jobs[] = {
    {"calls", take_events, AW_WANT(AW_EVENT_CALL_DONE), true},
    {"result", find_result, 0, true},
    {"text", take_events, MESSAGES, false},
    {"events", take_events, AW_WANT_DEFAULT | AW_WANT(AW_EVENT_CALL_DELTA) | AW_WANT_FIELDS, false},
    {"state", fold, AW_WANT_CONVERSATION, false},
    {"whole", gather, 0, false},
    {"lint", lint, 0, true},
    {"convert-to-chat", convert_to_chat, AW_WANT_WRITTEN, false},
    {"convert-to-ag-ui", convert_to_ag_ui, AW_WANT_WRITTEN, false},
    {"show", take_events, SHOWN, true},
    {"replay", play, 0, false},
    {"mutate", mutate, 0, false},
};

static const struct job *job_named(const char *name)
{
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        if (!strcmp(name, jobs[i].name))
            return &jobs[i];
    die("there is no such job");
}

static double time_pass(const struct job *job, char **paths, char **end)
{
    double start = cpu_seconds();

    given = broken = 0;
    for (; paths < end; paths++) {
        aw_reader *reader = need(aw_reader_new(options));
        int fd = open(*paths, O_RDONLY);
        if (fd < 0)
            die("cannot open a file");
        job->run(fd, reader);
        close(fd);
        aw_reader_free(reader);
    }
    return cpu_seconds() - start;
}

int main(int argc, char **argv)
{
    if (argc < 6 || strcmp(argv[argc - 2], "--repeat") != 0)
        die("usage: agentwire-job-bench JOB TOOLS FILE... --repeat N");
    const struct job *job = job_named(argv[1]);
    aw_tools *tools = need(aw_tools_new(NULL));
    double best = 0;

    options = need(aw_options_new(NULL));
    lint_cache = need(aw_lint_cache_new(NULL));
    if (job->validates)
        check(aw_tools_load(tools, argv[2], NULL, NULL));
    aw_options_set_tools(options, tools);
    aw_options_set_linting(options, job->run == lint);
    aw_options_set_events(options,
                          job->events | AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_RUN_END));
    for (int i = 0, passes = repeat_count(argv[argc - 1]); i < passes; i++) {
        double took = time_pass(job, argv + 3, argv + argc - 2);
        best = i == 0 || took < best ? took : best;
    }
    printf("{\"given\":%zu,\"broken\":%zu,\"seconds\":%.6f}\n", given, broken, best);
    aw_lint_cache_free(lint_cache);
    aw_options_free(options);
    aw_tools_free(tools);
    return !given;
}
