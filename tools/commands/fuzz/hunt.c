/* Tries a series of seeds. Each of N processes takes every Nth, and their outcomes are read in
 * turn, so nothing that follows depends on N. */
#include "base/system.h"
#include "base/terminal.h"
#include "fuzz.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Withholds each change without which there is still a finding of the kind, or one that needs no
 * fault at all. What is left is its cause. */
static void isolate(campaign *job, outcome *result, trial *scratch)
{
    for (aw_change change = 0; aw_change_name(change); change++) {
        aw_mutation_plan plan = result->plan;
        aw_variant variant;

        if (!(result->changes & AW_CHANGE_BIT(change)) || result->changes == AW_CHANGE_BIT(change))
            continue;
        plan.withheld |= AW_CHANGE_BIT(change);
        vary_subject(job, &plan, &variant);
        if (!variant.changes)
            continue;
        finding found = try_variant(job, &variant, &job->clean, scratch);
        if (found.kind == result->found.kind || (found.kind && variant.legal))
            *result = (outcome){plan, variant.changes, variant.legal, .found = found};
    }
}

/* A difference in the output may have another cause than the one that we would name. */
static bool is_doubtful(campaign *job, const outcome *result, trial *scratch)
{
    aw_change_set faults =
        result->changes & ~(AW_CHANGE_BIT(AW_CHANGE_DROP) - 1) & ~AW_CHANGE_BIT(AW_CHANGE_PIECES);
    aw_variant variant;

    if (result->found.kind != ACCEPTED && result->found.kind != OTHER_OUTPUT)
        return false;
    /* One of two faults may have broken the stream, and the other have changed it with no trace. */
    if (faults & (faults - 1))
        return true;
    vary_subject(job, &result->plan, &variant);
    run_trial(job, &(aw_variant){.bytes = variant.original}, scratch);
    return job->is_steady && !same_output(scratch, &job->clean);
}

static outcome try_seed(campaign *job, uint64_t seed, trial *scratch)
{
    aw_mutation_plan plan = job->plan;
    aw_variant variant;

    plan.seed = seed;
    vary_subject(job, &plan, &variant);
    outcome result = {plan, variant.changes, .legal = variant.legal};
    if (!variant.changes)
        return result;
    result.found = try_variant(job, &variant, &job->clean, scratch);
    result.refused = was_refused(job, scratch);
    if (result.found.kind)
        isolate(job, &result, scratch);
    if (is_doubtful(job, &result, scratch))
        result.found = (finding){0};
    return result;
}

typedef struct {
    pid_t pid;
    int outcomes;
} worker;

static worker start_worker(campaign *job, uint64_t first, uint64_t runs, size_t stride)
{
    int ends[2];

    make_pipe(ends);
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start a job: %s", strerror(errno));
    close(ends[pid != 0]);
    if (pid)
        return (worker){pid, ends[0]};

    static trial scratch; /* It lasts until the exit. */
    signal(SIGTERM, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    leave_status_to_parent();
    for (uint64_t run = first; run < runs; run += stride) {
        outcome result = try_seed(job, job->plan.seed + run, &scratch);
        if (write(ends[1], &result, sizeof result) < 0 ||
            (result.found.kind && !has_option(job->args, "keep-going")))
            break;
    }
    _exit(EXIT_FINE);
}

static worker workers[MOST_JOBS];
static volatile sig_atomic_t worker_count;

/* Each first ends the command that it runs. Returns the wait status of `asked`, which may be NULL.
 */
static int end_workers(const worker *asked)
{
    int status = 0;

    for (const worker *next = workers; next < workers + worker_count; next++)
        if (next != asked)
            kill(next->pid, SIGTERM);
    while (worker_count) {
        const worker *last = &workers[--worker_count];
        close(last->outcomes);
        waitpid(last->pid, last == asked ? &status : NULL, 0);
    }
    return status;
}

static void end_with_workers(int number)
{
    end_workers(NULL);
    signal(number, SIG_DFL);
    raise(number);
}

void hunt(campaign *job, uint64_t runs, size_t jobs, outcome_handler *handle, void *context)
{
    outcome result;

    fflush(NULL);
    for (size_t i = 0; i < jobs; i++)
        workers[i] = start_worker(job, i, runs, jobs);
    worker_count = (sig_atomic_t)jobs;
    catch_ending_signals(end_with_workers);
    for (uint64_t run = 0; jobs && run < runs; run++) {
        const worker *next = &workers[run % jobs];
        ssize_t len;
        while ((len = read(next->outcomes, &result, sizeof result)) < 0 && errno == EINTR)
            continue;
        if (len != sizeof result) {
            /* One that exits has said why. */
            int status = end_workers(next);
            if (!WIFEXITED(status) || !WEXITSTATUS(status))
                die("a job was killed");
            exit(WEXITSTATUS(status));
        }
        if (!handle(context, &result))
            break;
    }
    end_workers(NULL);
}
