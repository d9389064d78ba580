/* The sums of many streams, in which what one repeats of another counts once. They do not depend on
 * the order of the streams. Nothing here prints. */
#ifndef TOOLS_COMMON_TOTALS_TOTALS_H
#define TOOLS_COMMON_TOTALS_TOTALS_H

#include "facts.h"

typedef struct {
    uint64_t us; /* First, for compare_keys(). */
    size_t fact;
} span;

/* A zeroed one is empty. */
typedef struct {
    fact_list facts;
    key_table numbers; /* Of the facts. */
    span *spans;       /* Once it is closed: of the facts that have one, the shortest first. */
    size_t span_count;
    size_t file_count;
    uint64_t repeats; /* The facts that came again. */
} totals;

/* Takes the facts of any number of tallies. */
void add_to_totals(totals *all, aw_str packed);

/* Follows the last of those. */
void close_totals(totals *all);

void free_totals(totals *all);

typedef struct {
    size_t count; /* The rest is 0 without any. */
    uint64_t median_us, p95_us, total_us;
} timing;

typedef struct {
    label name; /* It belongs to the totals. A day is as in 2026-01-31. Absent if not known. */
    uint64_t runs, failed_runs;
    uint64_t calls, failed_calls, unusable_calls;
    spending spent;
    bool has_cost;
    timing durations; /* Of calls. */
    timing first_tokens;
} subtotal;

typedef enum { BY_TOOL, BY_MODEL, BY_DAY, BY_FILE, BY_NOTHING } grouping;

typedef struct {
    subtotal *rows; /* The owner frees them. */
    size_t count;
} breakdown;

/* Tools come by their calls and models by their tokens, most first; days, which are local, and
 * files come in order. BY_NOTHING gives one row. */
breakdown break_down(totals *all, grouping by);

static inline uint64_t tokens_of(const spending *spent)
{
    return spent->tokens[TOKENS_INPUT] + spent->tokens[TOKENS_OUTPUT];
}

#endif
