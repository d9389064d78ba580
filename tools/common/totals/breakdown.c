/* Sums the merged facts by tool, model, day or file. */
#include "totals.h"

#include "base/message.h"
#include "base/system.h"

#include <stdlib.h>
#include <time.h>

#define LEFT_OUT SIZE_MAX

/* Every time zone's day starts on one of these. */
enum { QUARTER_HOUR = 15 * 60 };

/* Where a fact's span is counted. */
typedef struct {
    uint32_t row;
    bool has_row;
    bool is_call;
} destination;

typedef struct {
    totals *all;
    grouping by;
    breakdown result;
    size_t capacity;
    key_table labels; /* Numbers the rows. */
    uint64_t last_quarter;
    uint32_t last_day;
} summing;

static uint32_t day_of(summing *s, uint64_t date_us)
{
    uint64_t quarter = date_us / SECOND / QUARTER_HOUR;
    time_t seconds = (time_t)(quarter * QUARTER_HOUR);
    struct tm local;
    char text[32] = "";

    if (quarter == s->last_quarter)
        return s->last_day;
    if (date_us && localtime_r(&seconds, &local))
        strftime(text, sizeof text, "%Y-%m-%d", &local);
    s->last_quarter = quarter;
    return s->last_day = number_label(&s->all->facts.labels, (label){.name = aw_str_from(text)});
}

static size_t label_of(summing *s, const fact *item)
{
    switch (s->by) {
    case BY_TOOL:
        return item->kind == FACT_CALL ? item->label : LEFT_OUT;
    case BY_MODEL: /* A run names one model, though it may use many. */
        return item->kind == FACT_USAGE || (item->kind == FACT_RUN && item->has_span) ? item->label
                                                                                      : LEFT_OUT;
    case BY_DAY:
        return item->kind == FACT_FILE ? LEFT_OUT : day_of(s, item->date_us);
    default:
        return item->file;
    }
}

static size_t row_of(summing *s, size_t label_number)
{
    breakdown *result = &s->result;
    size_t row = number_key(&s->labels, key_with(0, label_number));

    if (row == result->count) {
        result->rows = with_room(result->rows, &s->capacity, ++result->count, sizeof(subtotal));
        result->rows[row] = (subtotal){.name = s->all->facts.labels.items[label_number]};
    }
    return row;
}

static void add_to_row(subtotal *row, const fact *item)
{
    if (item->kind == FACT_RUN) {
        row->runs++;
        row->failed_runs += item->has_failed;
        row->first_tokens.count += item->has_span;
    } else if (item->kind == FACT_CALL) {
        row->calls++;
        row->failed_calls += item->has_failed;
        row->unusable_calls += item->is_unusable;
        row->durations.count += item->has_span;
    } else {
        add_spending(&row->spent, &item->spent);
        row->has_cost |= item->has_cost;
    }
}

/* The rows have their counts, so one pass from the shortest span to the longest finds the rest. */
static void fill_timings(const breakdown *result, const totals *all, const destination *places)
{
    size_t(*passed)[2] = need(calloc(result->count + 1, sizeof *passed));

    for (size_t i = 0; i < all->span_count; i++) {
        const span *each = &all->spans[i];
        destination to = places[each->fact];

        if (!to.has_row)
            continue;
        timing *t =
            to.is_call ? &result->rows[to.row].durations : &result->rows[to.row].first_tokens;
        size_t rank = passed[to.row][to.is_call]++;

        if (rank == (t->count - 1) / 2)
            t->median_us = each->us;
        if (rank == t->count / 2)
            t->median_us += (each->us - t->median_us) / 2;
        if (rank == (t->count * 95 + 99) / 100 - 1)
            t->p95_us = each->us;
        t->total_us = each->us < UINT64_MAX - t->total_us ? t->total_us + each->us : UINT64_MAX;
    }
    free(passed);
}

static uint64_t weight_of(const subtotal *row, grouping by)
{
    return by == BY_TOOL    ? row->calls
           : by == BY_MODEL ? tokens_of(&row->spent)
                            : row->name.name.data != NULL;
}

static int compare_rows(const void *a, const void *b, void *by)
{
    uint64_t first = weight_of(a, *(grouping *)by), second = weight_of(b, *(grouping *)by);

    if (first != second)
        return first > second ? -1 : 1;
    return compare_labels(((const subtotal *)a)->name, ((const subtotal *)b)->name);
}

breakdown break_down(totals *all, grouping by)
{
    summing s = {all, by, .last_quarter = UINT64_MAX};
    destination *places = need(calloc(all->facts.count + 1, sizeof *places));

    tzset();
    if (by == BY_NOTHING)
        row_of(&s, number_label(&all->facts.labels, (label){0}));
    for (size_t i = 0; i < all->facts.count; i++) {
        const fact *item = &all->facts.items[i];
        size_t label_number = label_of(&s, item);

        if (label_number == LEFT_OUT)
            continue;
        size_t row = by == BY_NOTHING ? 0 : row_of(&s, label_number);
        add_to_row(&s.result.rows[row], item);
        places[i] = (destination){(uint32_t)row, true, item->kind == FACT_CALL};
    }
    if (s.result.rows) {
        fill_timings(&s.result, all, places);
        qsort_r(s.result.rows, s.result.count, sizeof *s.result.rows, compare_rows, &by);
    }
    free(places);
    free_key_table(&s.labels);
    return s.result;
}
