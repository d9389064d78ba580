/* Totals as JSON. schemas/stats.schema.json describes it. */
#include "stats.h"

#include "base/message.h"
#include "base/output.h"

#include <stdlib.h>

static void write_count(aw_json *json, const char *key, uint64_t count)
{
    aw_json_int(json, key, (int64_t)count);
}

static void write_timing(aw_json *json, const timing *t)
{
    write_count(json, "timed", t->count);
    write_count(json, "median_ms", t->median_us / 1000);
    write_count(json, "p95_ms", t->p95_us / 1000);
    write_count(json, "total_ms", t->total_us / 1000);
}

static void write_activity(aw_json *json, const subtotal *row)
{
    write_count(json, "runs", row->runs);
    write_count(json, "failed_runs", row->failed_runs);
    write_count(json, "calls", row->calls);
    write_count(json, "failed_calls", row->failed_calls);
    write_count(json, "unusable_calls", row->unusable_calls);
}

static void write_usage(aw_json *json, const subtotal *row)
{
    static const char *const keys[TOKEN_KINDS] = {"input", "output", "reasoning", "cache_read",
                                                  "cache_write"};

    aw_json_begin_object(json, "tokens");
    for (size_t i = 0; i < TOKEN_KINDS; i++)
        write_count(json, keys[i], row->spent.tokens[i]);
    aw_json_end_object(json);
    if (row->has_cost)
        aw_json_decimal(json, "cost_usd", (double)row->spent.cost / COST_UNITS_A_DOLLAR);
    if (row->first_tokens.count) {
        aw_json_begin_object(json, "first_token");
        write_timing(json, &row->first_tokens);
        aw_json_end_object(json);
    }
}

static void write_tool(aw_json *json, const subtotal *row)
{
    aw_json_optional(json, "namespace", row->name.name_space);
    write_count(json, "calls", row->calls);
    write_count(json, "failed", row->failed_calls);
    write_count(json, "unusable", row->unusable_calls);
    if (row->durations.count)
        write_timing(json, &row->durations);
}

static void write_list(aw_json *json, totals *all, grouping by)
{
    static const char *const keys[][2] = {[BY_TOOL] = {"tools", "name"},
                                          [BY_MODEL] = {"models", "name"},
                                          [BY_DAY] = {"days", "day"},
                                          [BY_FILE] = {"by_file", "file"}};
    breakdown list = break_down(all, by);

    aw_json_begin_array(json, keys[by][0]);
    for (size_t i = 0; i < list.count; i++) {
        aw_json_begin_object(json, NULL);
        aw_json_string(json, keys[by][1], list.rows[i].name.name);
        if (by == BY_DAY || by == BY_FILE)
            write_activity(json, &list.rows[i]);
        (by == BY_TOOL ? write_tool : write_usage)(json, &list.rows[i]);
        aw_json_end_object(json);
        print_json(json);
    }
    aw_json_end_array(json);
    free(list.rows);
}

void print_object(totals *all, grouping by, uint64_t skipped)
{
    aw_json *json = need(aw_json_new(NULL));
    breakdown whole = break_down(all, BY_NOTHING);

    aw_json_begin_object(json, NULL);
    write_count(json, "files", all->file_count);
    write_count(json, "skipped", skipped);
    write_count(json, "repeats", all->repeats);
    write_activity(json, whole.rows);
    write_usage(json, whole.rows);
    for (grouping each = BY_TOOL; each <= (by == BY_FILE ? BY_FILE : BY_DAY); each++)
        write_list(json, all, each);
    aw_json_end_object(json);
    print_json_line(json);
    aw_json_free(json);
    free(whole.rows);
}
