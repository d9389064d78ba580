/* The two ways to print totals. */
#ifndef TOOLS_STATS_STATS_H
#define TOOLS_STATS_STATS_H

#include "common/totals/totals.h"

/* `by` is BY_NOTHING for the usual breakdowns. */
void print_tables(totals *all, grouping by);

/* The object always has those; BY_FILE adds one. `skipped` counts what was no known stream. */
void print_object(totals *all, grouping by, uint64_t skipped);

#endif
