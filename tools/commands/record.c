/* agentwire record */
#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"
#include "input/input.h"
#include "input/network.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const option_spec record_options[] = {
    {"output", 'o', "FILE", "Write the recording here; - is stdout"},
    {"force", 'f', NULL, "Replace the file if it exists"},
    {"tee", 0, NULL, "Pass the bytes on to stdout as well"},
    URL_OPTIONS,
    {0},
};

typedef struct {
    const char *path;
    int fd;
    bool tee;
    bool replaces; /* The file holds something already. */
    aw_origin origin;
    aw_recorder *recorder; /* NULL until the stream has begun. */
    uint64_t start_us;
} recording;

/* The file that this run made, while nothing is in it. */
static const char *volatile unused_file;
static volatile pid_t child;

static void remove_unused_file(void)
{
    if (unused_file)
        unlink(unused_file);
}

static void on_signal(int number)
{
    remove_unused_file();
    if (child && number == SIGTERM) /* A terminal's signals reach it by themselves. */
        kill(child, number);
    signal(number, SIG_DFL);
    raise(number);
}

/* An old file keeps its contents until there is something to replace them with. */
static int open_output(const char *path, bool force)
{
    if (!strcmp(path, "-"))
        return STDOUT_FILENO;
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) {
        unused_file = path;
        atexit(remove_unused_file);
        return fd;
    }
    if (errno == EEXIST && !force)
        die("%s exists; --force replaces it", path);
    if (errno != EEXIST || (fd = open(path, O_WRONLY | O_CLOEXEC)) < 0)
        die("%s: %s", path, strerror(errno));
    return fd;
}

static void check(const recording *take, aw_status status)
{
    if (status != AW_OK)
        die("%s: %s", take->path, status == AW_ERR_IO ? strerror(errno) : aw_status_text(status));
}

static void begin(recording *take)
{
    aw_origin origin = take->origin;

    if (take->recorder)
        return;
    /* EINVAL is from a device or a pipe, which has nothing to empty. */
    if (take->fd != STDOUT_FILENO && ftruncate(take->fd, 0) != 0 && errno != EINVAL)
        check(take, AW_ERR_IO);
    if (origin.content_type && !*origin.content_type)
        origin.content_type = NULL;
    check(take, aw_recorder_start(NULL, take->fd, &origin, &take->recorder));
    unused_file = NULL;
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
    check(take, aw_recorder_add(take->recorder, piece));
    if (take->tee)
        pass_on(take, bytes);
    return true;
}

/* `error` is NULL after a clean close. */
static void end(recording *take, int exit_status, const char *error)
{
    aw_ending ending = {error ? AW_ENDING_BROKEN : AW_ENDING_CLOSED, now_us() - take->start_us,
                        exit_status, error};

    if (take->replaces && !take->recorder && (exit_status || error)) {
        complain("%s is kept as it was, since no byte came", take->path);
        return;
    }
    begin(take);
    check(take, aw_recorder_end(take->recorder, &ending));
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

static int record_file(recording *take, const char *path)
{
    struct stat from;
    struct stat to;

    if (stat_input(path, &from) && fstat(take->fd, &to) == 0 && S_ISREG(to.st_mode) &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        die("%s is both the input and the output", take->path);
    int status = read_raw_input(NULL, path, take_bytes, take);
    if (status == EXIT_FINE || take->recorder)
        end(take, 0, status == EXIT_FINE ? NULL : "a read failed");
    return status;
}

/* Returns the descriptor of the program's stdout. */
static int spawn(char **words)
{
    int ends[2];

    make_pipe(ends);
    child = start_program(words, (const int[]){-1, ends[1], -1}, NULL);
    return ends[0];
}

static int record_program(recording *take, char **words)
{
    int fd = spawn(words);
    int result;

    /* Its arguments may hold a secret, so only its name is kept. */
    take->origin.program = basename(words[0]);
    if (!take->replaces)
        begin(take);
    int cause = read_descriptor(fd, take_bytes, take);
    close(fd);
    if (waitpid(child, &result, 0) < 0)
        die("cannot wait for %s: %s", words[0], strerror(errno));
    child = 0;
    int status = WIFEXITED(result) ? WEXITSTATUS(result) : 128 + WTERMSIG(result);
    end(take, status, cause ? strerror(cause) : NULL);
    return status;
}

static int run_record(const arguments *args)
{
    recording take = {.path = option_value(args, "output"), .tee = has_option(args, "tee")};
    char **words = args->after_dashes;
    struct stat old;
    int status;

    if (!take.path)
        usage_error(args, "record needs -o FILE");
    if (take.tee && !strcmp(take.path, "-"))
        usage_error(args, "--tee and -o - cannot share stdout");
    if (words ? !*words || words != args->operands : args->operand_count != 1)
        usage_error(args, "record takes one URL, or - for stdin, or -- and a command");
    catch_ending_signals(on_signal);
    take.fd = open_output(take.path, has_option(args, "force"));
    take.replaces = take.fd != STDOUT_FILENO && fstat(take.fd, &old) == 0 && old.st_size > 0;
    take.start_us = now_us();
    if (is_url(args->operands[0]))
        status = record_url(&take, args, args->operands[0]);
    else
        status = words ? record_program(&take, words) : record_file(&take, args->operands[0]);
    aw_recorder_free(take.recorder);
    if (take.fd != STDOUT_FILENO && close(take.fd) != 0)
        check(&take, AW_ERR_IO);
    return status;
}

const command record_command = {
    .name = "record",
    .operands = "-o FILE (URL | - | -- COMMAND...)",
    .summary = "Save a stream's bytes with their timing",
    .example = "agentwire record -o run.jsonl -- niminal --mode json \"Fix the build\"",
    .options = {record_options},
    .run = run_record,
};
