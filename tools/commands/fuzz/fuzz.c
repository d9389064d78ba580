#include "fuzz.h"

#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"
#include "common/varying.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const option_spec options[] = {
    {"http", 0, NULL, "Serve each variant on loopback, with the variables of proxy"},
    {"calls", 0, NULL,
     "The command prints a line {name, arguments} for each call that it would run"},
    {"runs", 0, "N", "Try this many variants, with seeds from --seed up (200)"},
    {"jobs", 'j', "N", "Try N variants at once; 0 is one a core (1)"},
    {"keep-going", 'k', NULL, "Try them all, and report one finding for each cause"},
    {"ignore", 0, "POINTER",
     "With tapes, leave this part of a request out of matching; may be repeated"},
    {"timeout", 0, "SECS", "Call a longer run a hang (3, plus 20 times the stream's own run)"},
    {"shrink-time", 0, "SECS", "Shrink a finding for at most this long (20)"},
    {"signals-only", 0, NULL, "Count only signals as crashes, not uncaught exceptions"},
    {"output", 'o', "DIR", "Save findings here (.)"},
    {"junit", 0, "FILE", "Also write the results as JUnit XML"},
    {0},
};

typedef struct {
    campaign *job;
    uint64_t runs, done;
    uint64_t tried, legal, quirky, failed;
    aw_change_set made, refused, with_finding;
    evidence *causes;
    size_t cause_count, cause_capacity;
} results;

/* A crash that says where it happened, and a broken stream, have one cause whichever change led to
 * them. Other findings are told apart by their changes. */
static bool same_cause(const outcome *a, const outcome *b)
{
    aw_change_set quirk = a->changes & AW_QUIRKS;

    return same_finding(&a->found, &b->found) &&
           (a->found.crash.trace || (quirk == (b->changes & AW_QUIRKS) &&
                                     (quirk || a->found.flaw || a->changes == b->changes)));
}

static void note_finding(results *all, const outcome *result)
{
    size_t at = 0;

    while (at < all->cause_count && !same_cause(&all->causes[at].first, result))
        at++;
    if (at == all->cause_count) {
        all->causes = with_room(all->causes, &all->cause_capacity, at + 1, sizeof *all->causes);
        all->causes[all->cause_count++] = (evidence){.first = *result};
    }
    all->causes[at].count++;
    all->failed++;
    all->with_finding |= result->changes;
}

static bool take_outcome(void *context, const outcome *result)
{
    results *all = context;

    all->tried += result->changes != 0;
    all->legal += result->changes && result->legal;
    all->quirky += (result->changes & AW_QUIRKS) != 0;
    all->made |= result->changes;
    all->refused |= result->refused ? result->changes : 0;
    if (result->found.kind)
        note_finding(all, result);
    draw_status("agentwire: %" PRIu64 " of %" PRIu64 " variants, %" PRIu64 " with a finding",
                ++all->done, all->runs, all->failed);
    return !all->failed || has_option(all->job->args, "keep-going");
}

static test_case report_cause(results *all, evidence *cause)
{
    test_case made;
    size_t len;

    draw_status("agentwire: shrinking the variant of seed %" PRIu64, cause->first.plan.seed);
    shrink_finding(all->job, cause);
    FILE *text = need(open_memstream(&made.report, &len));
    report_finding(text, all->job, cause);
    fclose(text);
    free_trial(all->job, &cause->original);
    free_trial(all->job, &cause->actual);
    yield_terminal(stdout);
    printf("%s%s", cause == all->causes ? "" : "\n----\n\n", made.report);
    fflush(stdout);

    text = need(open_memstream(&made.name, &len));
    write_changes(text, cause->first.changes);
    fputs(": ", text);
    write_finding_name(text, &cause->first.found);
    fclose(text);
    return made;
}

static void print_summary(const results *all, const test_case *causes)
{
    aw_change_set refused = all->refused & AW_QUIRKS & ~all->with_finding;

    yield_terminal(stdout);
    if (!all->failed)
        printf("nothing found in %" PRIu64 " variants: %" PRIu64 " legal, %" PRIu64
               " faulty, %" PRIu64 " with a quirk\n",
               all->tried, all->legal, all->tried - all->legal - all->quirky, all->quirky);
    else if (has_option(all->job->args, "keep-going"))
        printf("\n----\n\n%" PRIu64 " of %" PRIu64 " variants gave a finding, with %zu cause%s:\n",
               all->failed, all->tried, all->cause_count, all->cause_count == 1 ? "" : "s");
    else
        return;
    for (size_t i = 0; i < all->cause_count; i++)
        printf("%6" PRIu64 "  %s, seed %" PRIu64 "\n", all->causes[i].count, causes[i].name,
               all->causes[i].first.plan.seed);
    if (!refused)
        return;
    fputs("It refused these quirks of real servers: ", stdout);
    write_changes(stdout, refused);
    putchar('\n');
}

/* In JUnit, each cause is a test that fails, and each change that gave no finding one that passes.
 */
static void report(results *all, FILE *junit)
{
    test_case *cases = need(calloc(all->cause_count + CHAR_BIT * sizeof all->made, sizeof *cases));
    size_t count = 0;

    for (; count < all->cause_count; count++)
        cases[count] = report_cause(all, &all->causes[count]);
    print_summary(all, cases);
    for (aw_change change = 0; aw_change_name(change); change++)
        if (all->made & ~all->with_finding & AW_CHANGE_BIT(change))
            cases[count++].name = need(strdup(aw_change_name(change)));
    write_junit(junit, all->job->args, cases, count);
    for (size_t i = 0; i < count; i++) {
        free(cases[i].name);
        free(cases[i].report);
    }
    free(cases);
}

/* With --calls, no variant can be judged unless the stream's own calls come out right. */
static bool report_wrong_call(const campaign *job, FILE *junit)
{
    aw_str wrong =
        job->prints_calls ? wrong_call_in(job, &job->clean, &job->clean) : aw_str_from(NULL);
    test_case failed = {.name = (char[]){"wrong call on the stream as it is"}};
    size_t len;

    if (!wrong.data)
        return false;
    FILE *text = need(open_memstream(&failed.report, &len));
    fprintf(text, "%s\n", failed.name);
    write_calls_beside(text, &job->clean, wrong);
    fclose(text);
    fputs(failed.report, stdout);
    write_junit(junit, job->args, &failed, 1);
    free(failed.report);
    return true;
}

static size_t count_jobs(const arguments *args, uint64_t runs)
{
    uint64_t jobs = option_count(args, "jobs", 1);
    cpu_set_t cores;

    if (!jobs)
        jobs = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint64_t)CPU_COUNT(&cores);
    jobs = jobs < runs ? jobs : runs;
    return jobs < MOST_JOBS ? jobs : MOST_JOBS;
}

static campaign plan_campaign(const arguments *args)
{
    campaign job = {
        .args = args,
        .plan = mutation_plan_from(args),
        .prints_calls = has_option(args, "calls"),
        .shrink_us = option_us(args, "shrink-time", SECOND, 20 * SECOND),
    };
    struct stat about;

    if (!option_us(args, "timeout", SECOND, SECOND))
        usage_error(args, "--timeout must be more than 0");
    if (stat_input(args->operands[0], &about) && S_ISDIR(about.st_mode))
        job.tapes = args->operands[0];
    job.plan.over_http = job.tapes || has_option(args, "http");
    if (job.plan.over_http)
        job.http = find_stand_in(args);
    job.ignored = need(calloc(args->option_count + 1, sizeof *job.ignored));
    for (size_t i = 0, cursor = 0; (job.ignored[i] = next_option_value(args, "ignore", &cursor));)
        i++;
    return job;
}

static int run(const arguments *args)
{
    if (args->after_dashes != args->operands + 1 || !*args->after_dashes)
        usage_error(args, "fuzz takes one stream or a folder of tapes, then -- and a command");
    campaign job = plan_campaign(args);
    results all = {&job, .runs = option_count(args, "runs", 200)};
    const char *junit_path = option_value(args, "junit");

    if (!all.runs)
        usage_error(args, "--runs must be more than 0");
    size_t jobs = count_jobs(args, all.runs);
    FILE *junit = junit_path ? fopen(junit_path, "we") : NULL;
    if (junit_path && !junit)
        die("%s: %s", junit_path, strerror(errno));
    calibrate(&job);
    all.failed = report_wrong_call(&job, junit);
    if (!all.failed) {
        hunt(&job, all.runs, jobs, take_outcome, &all);
        if (!all.tried)
            die("none of the changes allowed fits this stream");
        report(&all, junit);
    }

    free(all.causes);
    free_trial(&job, &job.clean);
    aw_mutator_free(job.mutator);
    for (size_t i = 0; i < job.subject_count; i++)
        free_subject(&job.subjects[i]);
    free(job.subjects);
    free(job.ignored);
    return all.failed ? EXIT_WRONG : EXIT_FINE;
}

const command fuzz_command = {
    .name = "fuzz",
    .operands = "FILE -- COMMAND...",
    .summary = "Feed variants of a stream to a program, to find crashes, hangs and wrong results",
    .example = "agentwire fuzz --calls run.sse -- python3 consumer.py",
    .options = {options, varying_options},
    .run = run,
};
