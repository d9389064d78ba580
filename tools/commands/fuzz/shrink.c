/* Makes a finding small, and keeps it the same finding. */
#include "base/system.h"
#include "fuzz.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TRIES_TO_REPEAT = 3 };

typedef struct {
    campaign *job;
    evidence *shown;
    uint64_t until;
    const char *rule; /* The first that the whole variant breaks; or NULL. */
} shrinking;

/* The original shrinks with the variant, and the command must take it as it takes the whole stream.
 * Only then is the failure still due to the change, and not to what shrinking has taken away. */
static bool fails_alike(const campaign *job, evidence *shown, const aw_variant *variant)
{
    trial *original = &shown->original;
    const contents *whole = &job->current->held;

    if (run_trial(job, &(aw_variant){.bytes = variant->original}, original).kind ||
        original->run.exit_status != job->clean.run.exit_status || first_miss(original) ||
        flaw_of(&original->given, whole) ||
        (job->prints_calls && wrong_call_in(job, original, original).data))
        return false;
    finding now = try_variant(job, variant, original, &shown->actual);
    return same_finding(&now, &shown->first.found);
}

static const char *first_rule_broken(const campaign *job, const aw_variant *variant)
{
    contents held = {0};

    read_contents(variant->bytes, job->current->held.dialect, &held);
    const char *rule = held.first_rule;
    free_contents(&held);
    return rule;
}

static aw_trial try_smaller(void *context, const aw_variant *candidate)
{
    const shrinking *task = context;

    if (now_us() >= task->until)
        return AW_TRIAL_ENOUGH;
    /* What is cut short and what is empty, for one, are different faults to a program. */
    if (!candidate->legal && first_rule_broken(task->job, candidate) != task->rule)
        return AW_TRIAL_PASSES;
    return fails_alike(task->job, task->shown, candidate) ? AW_TRIAL_FAILS : AW_TRIAL_PASSES;
}

void shrink_finding(campaign *job, evidence *shown)
{
    const aw_mutation_plan *plan = &shown->first.plan;
    shrinking task = {job, shown, .until = now_us() + job->shrink_us};
    uint64_t timeout_us = job->timeout_us;
    uint64_t hasty_us = SECOND / 5 + 4 * job->clean.run.us;

    vary_subject(job, plan, &shown->variant);
    task.rule = first_rule_broken(job, &shown->variant);
    shown->unshrunk_len = shown->variant.bytes.len;
    /* Each step toward a hang costs a whole timeout, so only the result gets the full one. */
    if (shown->first.found.kind == HANG && hasty_us < timeout_us)
        job->timeout_us = hasty_us;
    aw_status status = aw_mutator_shrink(job->mutator, plan, try_smaller, &task, &shown->variant);
    if (status == AW_ERR_LIMIT) {
        complain("seed %" PRIu64 " gives a finding, but shrinking it does not fit in memory; "
                 "--max-memory raises the limit",
                 plan->seed);
        exit(EXIT_WRONG);
    }
    need_ok(status);
    job->timeout_us = timeout_us;
    for (int i = 0; i < TRIES_TO_REPEAT && !shown->repeats; i++) {
        if (i)
            vary_subject(job, plan, &shown->variant);
        shown->repeats = fails_alike(job, shown, &shown->variant);
    }
}
