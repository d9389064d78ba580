/* Runs the validator, and puts what it said in a form that can be compared. */
#ifndef TESTS_SUPPORT_JUDGE_H
#define TESTS_SUPPORT_JUDGE_H

#include "support/test.h"

#include <agentwire/schema.h>

/* Fails the test if it does not compile. */
aw_schema *must_compile(aw_str text, const aw_schema_options *options);

/* Feeds a document `step` bytes at a time. Sets `report` to a line for each violation:
 * OFFSET INSTANCE KEYWORD MESSAGE, with # before each pointer. */
aw_verdict judge(const aw_schema *schema, aw_str document, size_t step, aw_buf *report);

/* The same, after checking that cutting the text changes nothing. */
aw_verdict judge_however_cut(const aw_schema *schema, aw_str document, aw_buf *report);

#endif
