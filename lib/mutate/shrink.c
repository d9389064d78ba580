/* Shrinks a variant that fails, by taking away ever shorter runs of its parts. */
#include "mutate/mutate.h"

/* Up to this many parts every run is tried, since a call only goes with its start and its end. */
enum { FEW_PARTS = 48 };

typedef struct shrinker shrinker;

/* Tries without `len` parts from `start`. If that still fails, they are gone for good. */
typedef bool removal(shrinker *job, size_t start, size_t len);

struct shrinker {
    aw_mutator *mutator;
    aw_trial_handler try_out;
    void *context;
    bool enough;
    size_t *parts; /* Indexes of records. */
    size_t part_count, part_capacity;
    aw_buf original;
    bool legal;
    uint64_t lines[AW_CHANGE_COUNT]; /* Where each change was first made, at the start. */
};

static bool goes_on(const shrinker *job)
{
    return !job->enough && !job->mutator->heap.failure;
}

static bool still_fails(shrinker *job, const aw_variant *candidate)
{
    aw_trial trial = goes_on(job) ? job->try_out(job->context, candidate) : AW_TRIAL_ENOUGH;

    job->enough = trial == AW_TRIAL_ENOUGH;
    return trial == AW_TRIAL_FAILS;
}

static void add_part(shrinker *job, size_t part)
{
    if (AW_RESERVE(&job->mutator->heap, job->parts, job->part_capacity, job->part_count + 1))
        job->parts[job->part_count++] = part;
}

static void remove_runs(shrinker *job, removal *remove, bool thorough)
{
    for (size_t len = job->part_count; len && goes_on(job);) {
        bool every_run = thorough && job->part_count <= FEW_PARTS;
        for (size_t start = 0; start + len <= job->part_count && goes_on(job);) {
            if (!remove(job, start, len)) {
                start += every_run ? 1 : len;
                continue;
            }
            job->part_count -= len;
            memmove(job->parts + start, job->parts + start + len,
                    (job->part_count - start) * sizeof *job->parts);
        }
        len = every_run ? len - 1 : len / 2;
    }
}

/* Returns whether the records that are left make a stream that is no worse than the whole. */
static bool make_pair(shrinker *job, aw_variant *variant)
{
    aw_mutator *mutator = job->mutator;
    aw_change_set chosen = mutator->chosen;

    mutator->chosen = 0;
    aw_make_variant(mutator, mutator->meaning, variant);
    mutator->chosen = chosen;
    aw_buf_set(&mutator->heap, &job->original, variant->bytes);
    aw_meaning meaning = aw_meaning_of(mutator, aw_buf_view(&job->original));
    if (meaning.complaints > mutator->meaning.complaints)
        return false;
    aw_make_variant(mutator, meaning, variant);
    mutator->chosen = chosen;
    variant->original = aw_buf_view(&job->original);
    return true;
}

/* A fault whose record is taken away moves to another, and is then another fault. */
static bool has_same_faults(const shrinker *job, const aw_variant *variant)
{
    aw_change_set faults = variant->changes & aw_faults_of(job->mutator);

    for (aw_change change = 0; (unsigned)change < AW_CHANGE_COUNT; change++)
        if (faults & AW_CHANGE_BIT(change) && job->mutator->made[change].line != job->lines[change])
            return false;
    return variant->changes && variant->legal == job->legal;
}

static bool pair_fails(shrinker *job)
{
    aw_variant variant;

    return make_pair(job, &variant) && has_same_faults(job, &variant) && still_fails(job, &variant);
}

static bool try_marking(shrinker *job, size_t start, size_t len, bool dropping)
{
    for (bool mark = true;; mark = false) {
        for (size_t i = start; i < start + len; i++) {
            aw_source_record *record = &job->mutator->records[job->parts[i]];
            if (dropping)
                record->dropped = mark;
            else
                record->frozen = mark;
        }
        if (!mark || pair_fails(job))
            return mark;
    }
}

static bool drop_records(shrinker *job, size_t start, size_t len)
{
    return len < job->part_count && try_marking(job, start, len, true);
}

static bool freeze_records(shrinker *job, size_t start, size_t len)
{
    return try_marking(job, start, len, false);
}

static void remove_records(shrinker *job, removal *remove, bool thorough)
{
    job->part_count = 0;
    for (size_t i = 0; i < job->mutator->record_count; i++)
        if (!job->mutator->records[i].dropped)
            add_part(job, i);
    remove_runs(job, remove, thorough);
}

static void shrink(shrinker *job, aw_variant *variant)
{
    aw_mutator *mutator = job->mutator;

    mutator->chosen = variant->changes;
    for (aw_change change = 0; (unsigned)change < AW_CHANGE_COUNT && goes_on(job); change++) {
        aw_change_set before = mutator->chosen;
        mutator->chosen &= ~AW_CHANGE_BIT(change);
        if (mutator->chosen != before && !pair_fails(job))
            mutator->chosen = before;
    }
    /* A fault is made once, and so has no other records to spare. */
    if (mutator->chosen & (AW_CHANGE_BIT(AW_FIRST_FAULT) - 1 + AW_CHANGE_BIT(AW_CHANGE_PIECES)))
        remove_records(job, freeze_records, false);
    remove_records(job, drop_records, true);
    make_pair(job, variant);
    variant->original = aw_arena_copy(&mutator->heap, &mutator->arena, variant->original);
    for (size_t i = 0; i < mutator->record_count; i++)
        mutator->records[i].dropped = mutator->records[i].frozen = false;
}

aw_status aw_mutator_shrink(aw_mutator *mutator, const aw_mutation_plan *plan,
                            aw_trial_handler try_out, void *context, aw_variant *variant)
{
    shrinker job = {.mutator = mutator, .try_out = try_out, .context = context};
    aw_status status = aw_mutator_vary(mutator, plan, variant);

    if (status != AW_OK)
        return status;
    job.legal = variant->legal;
    for (size_t i = 0; i < AW_CHANGE_COUNT; i++)
        job.lines[i] = mutator->made[i].line;
    shrink(&job, variant);
    aw_free(&mutator->heap, job.parts);
    aw_buf_free(&mutator->heap, &job.original);
    return mutator->heap.failure;
}
