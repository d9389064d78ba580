/* Refuses every schema. Delete this file when the compiler and evaluator land. */
#include "base/error.h"
#include "schema/evaluator.h"
#include "schema/schema.h"

#include <agentwire.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define REFUSE { return aw_fail(error, AW_ERR_INVALID, "schemas cannot be checked yet"); }

aw_status aw_schema_compile(aw_str t, const aw_schema_options *o, aw_schema **s, aw_error *error) REFUSE
aw_status aw_schema_load(const char *p, const aw_schema_options *o, aw_schema **s, aw_error *error) REFUSE
aw_status aw_schema_compile_on(aw_heap *h, aw_str t, aw_schema **s, aw_error *error) REFUSE
aw_status aw_tools_add(aw_tools *t, aw_str x, const aw_schema_options *o, aw_error *error) REFUSE
aw_status aw_tools_load(aw_tools *t, const char *p, const aw_schema_options *o, aw_error *error) REFUSE
void aw_schema_free(aw_schema *s) {}
aw_tools *aw_tools_new(const aw_allocator *a) { return aw_heap_new_owner(a, sizeof(aw_heap)); }
void aw_tools_free(aw_tools *t) { aw_heap_free_owner((aw_heap *)t); }
const aw_schema *aw_tools_find(const aw_tools *t, aw_str n) { return NULL; }
aw_evaluator *aw_evaluator_new(aw_heap *h) { return NULL; }
void aw_evaluator_free(aw_evaluator *e) {}
void aw_evaluator_start(aw_evaluator *e, const aw_schema *s) {}
void aw_evaluator_feed(aw_evaluator *e, const aw_token_run *r) {}
aw_verdict aw_evaluator_verdict(const aw_evaluator *e) { return AW_VERDICT_UNDECIDED; }
const aw_violation *aw_evaluator_first_violation(aw_evaluator *e) { return NULL; }
size_t aw_evaluator_violations(aw_evaluator *e, const aw_violation **v) { return 0; }
