/* Each batch of inputs gets a process, whose output waits in temporary files for its turn.
 * If that comes while it still runs, it goes on without them. Processes share the loaded schemas
 * for nothing, and leave every command free to print as it likes. */
#include "jobs.h"

#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"
#include "progress.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_JOBS = 64,
    BATCHES_A_JOB = 4, /* How far the work may run ahead of the output. */
    MAX_BATCHES = MAX_JOBS * BATCHES_A_JOB,
    BATCH_MS = 100,      /* Enough work to make a fork cheap. */
    SMALLEST_SHARE = 16, /* Batches shrink towards the end, but only to this part of a whole one. */
};

const option_spec job_options[] = {
    {"jobs", 'j', "N", "Read N inputs at once, and print in order; 0 is one a core (1)"},
    {"follow", 0, NULL, "Wait for more at the end of the file, until interrupted"},
    {0},
};

/* It lies in shared memory. */
typedef struct {
    pid_t worker; /* 0 once it has ended. */
    int ending;   /* From waitpid(). */
    int out, err; /* The same file if stdout and stderr are. */
    int handed;   /* If the task collects. */
    size_t count;
    atomic_bool has_turn; /* All before it is printed. */

    /* The worker writes these. */
    bool took_turn;
    bool finished;
    int status;
    uint64_t tallies[MAX_TALLIES];
    stream_counts counts;
    uint64_t us;
} batch;

typedef struct {
    const arguments *args;
    const input_task *task;
    stream_counts *counts;
    const listed_input *paths; /* Those not yet given out. */
    size_t paths_left;
    size_t jobs, running;
    size_t batch_size;
    batch *batches; /* A ring. */
    size_t started, printed;
    int spares[3 * MAX_BATCHES];
    size_t spare_count;
    bool has_output;
    int status;
} pool;

/* The worker has moved the offset, which it shares. */
static off_t spooled_size(int spool)
{
    return lseek(spool, 0, SEEK_CUR);
}

static void print_spool(int spool, FILE *to)
{
    static char piece[128 * 1024];
    off_t size = spooled_size(spool);

    for (off_t at = 0; at < size;) {
        size_t wanted = size - at < (off_t)sizeof piece ? (size_t)(size - at) : sizeof piece;
        ssize_t len = pread(spool, piece, wanted, at);
        if (len <= 0)
            die("cannot read a temporary file: %s", strerror(errno));
        yield_terminal(to);
        fwrite(piece, 1, (size_t)len, to);
        flush_output();
        at += len;
    }
    lseek(spool, 0, SEEK_SET);
}

/* In a worker that may yet print for itself. */
static batch *waiting;
static int real_stdout;

void take_turn_if_due(void)
{
    batch *own = waiting;

    if (!own || !own->has_turn)
        return;
    waiting = NULL;
    flush_output();
    fflush(stderr);
    own->took_turn = true;
    if (dup2(real_stdout, STDOUT_FILENO) < 0 ||
        (own->err == own->out && dup2(real_stdout, STDERR_FILENO) < 0))
        die("cannot redirect a job: %s", strerror(errno));
    print_spool(own->out, stdout);
}

static const input_task *running_task;
static FILE *handed; /* In a worker. */

void hand_back(aw_str bytes)
{
    if (handed)
        fwrite(bytes.data, 1, bytes.len, handed);
    else
        running_task->collect(running_task->context, bytes);
}

static int run_in_turn(const pool *p, size_t count, stream_counts *counts)
{
    const input_task *task = p->task;
    int status = EXIT_FINE;

    for (size_t i = 0; i < count; i++)
        status = worse_status(status, (task->takes_any_file ? visit_whole : visit_streams)(
                                          p->args, &p->paths[i], task->run, task->context, counts));
    return status;
}

static bool outputs_are_one(void)
{
    struct stat out, err;

    return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) && out.st_dev == err.st_dev &&
           out.st_ino == err.st_ino;
}

__attribute__((noreturn)) static void work(const pool *p, batch *own, pid_t parent)
{
    const input_task *task = p->task;
    uint64_t start = now_us();

    /* Only the parent knows what is drawn on a terminal, and whether a joint is due. */
    if (!is_terminal(stdout) && !task->joint && (real_stdout = dup(STDOUT_FILENO)) >= 0)
        waiting = own;
    /* A closed pipe ends the parent at once. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        dup2(own->out, STDOUT_FILENO) < 0 || dup2(own->err, STDERR_FILENO) < 0)
        _exit(EXIT_TROUBLE);
    leave_status_to_parent();
    for (size_t i = 0; i < task->tally_count; i++)
        task->tallies[i] = 0;
    handed = task->collect ? need(fdopen(own->handed, "w")) : NULL;
    own->status = run_in_turn(p, own->count, &own->counts);
    if (handed && (fflush(handed) != 0 || ferror(handed)))
        die("cannot write a temporary file: %s", strerror(errno));
    for (size_t i = 0; i < task->tally_count; i++)
        own->tallies[i] = task->tallies[i];
    flush_output();
    fflush(stderr);
    own->us = now_us() - start;
    own->finished = true;
    _exit(EXIT_FINE);
}

/* Writing over an old spool costs far less than growing a new one. */
static int take_spool(pool *p)
{
    return p->spare_count ? p->spares[--p->spare_count] : open_temporary();
}

static size_t next_batch_size(const pool *p)
{
    size_t size = p->paths_left / (p->jobs + 1) + 1;
    size_t least = p->batch_size / SMALLEST_SHARE;

    size = size < least ? least : size < p->batch_size ? size : p->batch_size;
    return size < p->paths_left ? size : p->paths_left;
}

static void start_batch(pool *p)
{
    batch *next = &p->batches[p->started++ % MAX_BATCHES];
    pid_t parent = getpid();

    *next = (batch){.count = next_batch_size(p), .err = take_spool(p)};
    next->out = outputs_are_one() ? next->err : take_spool(p);
    next->handed = p->task->collect ? take_spool(p) : -1;
    flush_output();
    fflush(stderr);
    pid_t worker = fork();
    if (worker < 0)
        die("cannot start a job: %s", strerror(errno));
    if (!worker)
        work(p, next, parent);
    next->worker = worker;
    p->paths += next->count;
    p->paths_left -= next->count;
    p->running++;
}

static pid_t wait_for_worker(int *ending)
{
    sigset_t children;
    pid_t worker;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    while (!(worker = waitpid(-1, ending, WNOHANG))) {
        sigtimedwait(&children, NULL, &(struct timespec){.tv_nsec = PROGRESS_MS * 1000000L});
        add_progress(0);
    }
    if (worker < 0)
        die("cannot wait for a job: %s", strerror(errno));
    return worker;
}

static void collect_worker(pool *p)
{
    int ending;
    pid_t worker = wait_for_worker(&ending);

    for (size_t i = p->printed; i < p->started; i++) {
        batch *each = &p->batches[i % MAX_BATCHES];
        if (each->worker != worker)
            continue;
        each->worker = 0;
        each->ending = ending;
        p->running--;
        p->batch_size = 1 + each->count * BATCH_MS * 1000 / (each->us + 1);
    }
}

static void use_up_spool(pool *p, int spool, FILE *to)
{
    print_spool(spool, to);
    p->spares[p->spare_count++] = spool;
}

static void collect_spool(pool *p, int spool)
{
    size_t size = (size_t)spooled_size(spool);
    char *bytes = need(malloc(size + 1));

    if (pread(spool, bytes, size, 0) != (ssize_t)size)
        die("cannot read a temporary file back");
    p->task->collect(p->task->context, (aw_str){bytes, size});
    free(bytes);
    lseek(spool, 0, SEEK_SET);
    p->spares[p->spare_count++] = spool;
}

static void print_batch(pool *p, const batch *done)
{
    const input_task *task = p->task;

    if (task->joint && spooled_size(done->out)) {
        print_bytes(aw_str_from(p->has_output ? task->joint : ""));
        p->has_output = true;
    }
    use_up_spool(p, done->out, stdout);
    if (done->err != done->out)
        use_up_spool(p, done->err, stderr);
    if (WIFSIGNALED(done->ending))
        die("a job was ended: %s", strsignal(WTERMSIG(done->ending)));
    if (!done->finished && done->took_turn) /* As one job would end, such as at a closed pipe. */
        exit(WEXITSTATUS(done->ending));
    if (!done->finished) /* It has said why, unless the disk is too full for that. */
        die("a job could not finish");
    p->status = worse_status(p->status, done->status);
    for (size_t i = 0; i < task->tally_count; i++)
        task->tallies[i] += done->tallies[i];
    p->counts->streams += done->counts.streams;
    p->counts->files += done->counts.files;
    p->counts->responses += done->counts.responses;
    if (task->collect)
        collect_spool(p, done->handed);
}

static int run_in_parallel(pool p)
{
    size_t jobs = p.jobs;

    p.batch_size = 1;
    p.batches = shared_memory(MAX_BATCHES * sizeof(batch));
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, there would be nothing to wait for. */
    while (p.paths_left || p.printed < p.started) {
        while (p.paths_left && p.running < jobs && p.started - p.printed < jobs * BATCHES_A_JOB)
            start_batch(&p);
        batch *first = &p.batches[p.printed % MAX_BATCHES];
        if (first->worker) {
            first->has_turn = true;
            collect_worker(&p);
            continue;
        }
        print_batch(&p, first);
        p.printed++;
    }
    return p.status;
}

static size_t count_jobs(const arguments *args)
{
    uint64_t jobs = option_count(args, "jobs", 1);
    cpu_set_t cores;

    if (!jobs)
        jobs = sched_getaffinity(0, sizeof cores, &cores) ? MAX_JOBS : (uint64_t)CPU_COUNT(&cores);
    /* Stdin may be live, and only one job can have it. */
    for (size_t i = 0; i < args->operand_count; i++)
        if (is_stdin(args->operands[i]))
            return 1;
    return jobs < MAX_JOBS ? (size_t)jobs : MAX_JOBS;
}

int for_each_input(const arguments *args, const input_task *task)
{
    input_list list = list_operands(args);

    if (has_option(args, "follow") && (list.has_folder || list.count > 1))
        usage_error(args, "--follow takes one file");
    add_folders_to_progress(&list);
    running_task = task;

    stream_counts counts = {.files = list.special_files};
    pool p = {args, task, &counts, list.items, list.count, .jobs = count_jobs(args)};
    int status =
        p.jobs > 1 && list.count > 1 ? run_in_parallel(p) : run_in_turn(&p, list.count, &counts);
    yield_terminal(stderr);
    flush_output();
    if (task->counts)
        *task->counts = counts;
    add_folders_to_progress(&(input_list){0});
    free_input_list(&list);
    return worse_status(status, report_skipped(&counts));
}
