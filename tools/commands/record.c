#include "base/credentials.h"
#include "base/destination.h"
#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"
#include "common/scrubbing.h"
#include "common/watch.h"
#include "input/input.h"
#include "input/network.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const option_spec record_options[] = {
    {"output", 'o', "FILE", "Write the recording here; - is stdout"},
    {"force", 'f', NULL, "Replace the file, if the new stream ends well"},
    {"tee", 0, NULL, "Pass the bytes on to stdout as well"},
    SCRUB_OPTIONS,
    URL_OPTIONS,
    {0},
};

typedef struct {
    const char *path;
    int fd;
    bool tee;
    bool scrubs; /* Stars were asked for, and need no warning. */
    aw_origin origin;
    aw_recorder *recorder; /* NULL until the stream has begun. */
    uint64_t start_us;
    stream_watch watch; /* Has a reader only if an old file is at stake. */
} recording;

static volatile pid_t child;

static void on_signal(int number)
{
    abandon_destination();
    if (child && number == SIGTERM) /* A terminal's signals reach it by themselves. */
        kill(child, number);
    signal(number, SIG_DFL);
    raise(number);
}

static void begin(recording *take)
{
    aw_origin origin = take->origin;

    if (take->recorder)
        return;
    if (origin.content_type && !*origin.content_type)
        origin.content_type = NULL;
    need_ok_for(take->path, aw_recorder_start(NULL, take->fd, &origin, &take->recorder));
    aw_recorder_hide(take->recorder, known_credentials());
}

/* The recording matters more than its copy, so it goes on if the reader of that leaves. */
static void pass_on(recording *take, aw_str bytes)
{
    if (is_terminal(stdout))
        print_bytes(bytes);
    else
        copy_to_file(stdout, bytes);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno == EPIPE) {
        take->tee = false;
        need(freopen("/dev/null", "w", stdout));
    }
    flush_output();
}

static bool take_bytes(void *context, aw_str bytes)
{
    recording *take = context;
    aw_timed_bytes piece = {bytes, now_us() - take->start_us};

    begin(take);
    need_scrubbed(take->path, aw_recorder_add(take->recorder, piece));
    if (take->watch.reader)
        watch_bytes(&take->watch, bytes);
    if (take->tee)
        pass_on(take, bytes);
    return true;
}

/* `error` is NULL after a clean close. */
static void end(recording *take, int exit_status, const char *error)
{
    aw_ending ending = {error ? AW_ENDING_BROKEN : AW_ENDING_CLOSED, now_us() - take->start_us,
                        exit_status, .error = error};

    if (destination_replaces() && !take->recorder)
        return;
    begin(take);
    need_scrubbed(take->path, aw_recorder_end(take->recorder, &ending));
    if (aw_recorder_hidden_count(take->recorder) && !take->scrubs)
        complain("%s: warning: the reply repeats a credential, which is recorded as stars",
                 take->path);
}

static int record_url(recording *take, const arguments *args, const char *url)
{
    download job = {.args = args, .handle = take_bytes, .context = take};

    take->origin = (aw_origin){.url = url, .content_type = job.content_type};
    bool whole = download_url(&job, url);
    if (job.accepted)
        end(take, 0, whole ? NULL : job.error.message);
    take->origin.content_type = NULL;
    if (whole)
        return EXIT_FINE;
    complain("%s: %s", input_name(url), job.error.message);
    return EXIT_TROUBLE;
}

static bool stat_output(const recording *take, struct stat *about)
{
    return (destination_replaces() ? stat(take->path, about) : fstat(take->fd, about)) == 0;
}

static int record_file(recording *take, const char *path)
{
    struct stat from;
    struct stat to;

    if (stat_input(path, &from) && stat_output(take, &to) && S_ISREG(to.st_mode) &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        die("%s is both the input and the output", take->path);
    int status = read_raw_input(NULL, NULL, path, take_bytes, take);
    if (status == EXIT_FINE || take->recorder)
        end(take, 0, status == EXIT_FINE ? NULL : "a read failed");
    return status;
}

static int record_program(recording *take, char **words)
{
    int ends[2];
    int result;

    make_pipe(ends);
    child = start_program(words, (const int[]){-1, ends[1], -1}, NULL);
    /* Its arguments may hold a secret, so only its name is kept. */
    take->origin.program = basename(words[0]);
    if (!destination_replaces())
        begin(take);
    int cause = read_descriptor(ends[0], take_bytes, take);
    close(ends[0]);
    if (waitpid(child, &result, 0) < 0)
        die("cannot wait for %s: %s", words[0], strerror(errno));
    child = 0;
    int status = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
    end(take, status, cause ? strerror(cause) : NULL);
    return status;
}

/* Why the new recording must not replace an old one, or NULL. A command's status says whether it
 * ended well, but a pipe or a connection closes cleanly even in the middle of a run. */
static const char *objection_to(recording *take, int status)
{
    if (!take->recorder)
        return "no byte came";
    if (take->origin.program && status == EXIT_FINE)
        return NULL;
    watch_bytes(&take->watch, aw_str_from(NULL));
    if (!aw_reader_dialect(take->watch.reader))
        return status == EXIT_FINE ? NULL : "the new stream did not end well";
    aw_outcome outcome = aw_reader_outcome(take->watch.reader);
    return outcome == AW_OUTCOME_FAILED      ? "the new run failed"
           : outcome == AW_OUTCOME_TRUNCATED ? "the new run was not finished"
                                             : NULL;
}

static int settle(recording *take, int status)
{
    const char *objection = destination_replaces() ? objection_to(take, status) : NULL;

    if (objection) {
        complain("%s", objection);
        return status == EXIT_FINE ? EXIT_WRONG : status;
    }
    if (take->recorder)
        commit_destination();
    return status;
}

static int run_record(const arguments *args)
{
    recording take = {.path = option_value(args, "output"), .tee = has_option(args, "tee")};
    char **words = args->after_dashes;
    int status;

    if (!take.path)
        usage_error(args, "record needs -o FILE");
    if (take.tee && !strcmp(take.path, "-"))
        usage_error(args, "--tee and -o - cannot share stdout");
    if (words ? !*words || words != args->operands : args->operand_count != 1)
        usage_error(args, "record takes one URL, or - for stdin, or -- and a command");
    take.scrubs = scrubbed_by_options(args, false);
    catch_ending_signals(on_signal);
    take.fd = open_destination(take.path, has_option(args, "force"));
    if (destination_replaces())
        take.watch = start_watch();
    take.start_us = now_us();
    if (is_url(args->operands[0]))
        status = record_url(&take, args, args->operands[0]);
    else
        status = words ? record_program(&take, words) : record_file(&take, args->operands[0]);
    status = settle(&take, status);
    aw_reader_free(take.watch.reader);
    aw_recorder_free(take.recorder);
    return status;
}

const command record_command = {
    .name = "record",
    .operands = "-o FILE (URL | - | -- COMMAND...)",
    .summary = "Save a stream's bytes with their timing",
    .example = "agentwire record -o run.jsonl -- ./agent --json \"Fix the build\"",
    .options = {record_options},
    .run = run_record,
};
