#include "lint/shape.h"

#include "base/hash.h"
#include "schema/outline.h"
#include "schema/schema.h"
#include "json/tape.h"

struct aw_lint_cache {
    aw_heap heap;
    aw_map schemas; /* By dialect. */
};

aw_lint_cache *aw_lint_cache_new(const aw_allocator *allocator)
{
    return aw_heap_new_owner(allocator, sizeof(aw_lint_cache));
}

void aw_lint_cache_free(aw_lint_cache *cache)
{
    size_t cursor = 0;

    if (!cache)
        return;
    for (const aw_map_value *entry; (entry = aw_map_next(&cache->schemas, &cursor, NULL));)
        aw_schema_free(entry->pointer);
    aw_map_free(&cache->heap, &cache->schemas);
    aw_heap_free_owner(&cache->heap);
}

/* Compiles into `*slot` unless that has a schema. NULL if the dialect has none, or on failure. */
static const aw_schema *compile_once(aw_heap *heap, const char *dialect, void **slot)
{
    aw_schema *schema = *slot;

    if (!schema)
        aw_schema_compile_carried(heap, aw_builtin_schema(dialect), true, &schema, NULL);
    return *slot = schema;
}

void aw_shapes_load(aw_shapes *shapes, const char *dialect)
{
    aw_lint_cache *cache = shapes->cache;
    aw_map_value *entry =
        cache ? aw_map_put(&cache->heap, &cache->schemas, aw_str_from(dialect)) : NULL;

    shapes->evaluator = aw_evaluator_new(shapes->queue->heap);
    if (shapes->evaluator && entry)
        shapes->schema = compile_once(&cache->heap, dialect, &entry->pointer);
    if (shapes->evaluator && !shapes->schema)
        shapes->schema = compile_once(shapes->queue->heap, dialect, &shapes->own_schema);
}

void aw_shapes_free(aw_shapes *shapes)
{
    aw_evaluator_free(shapes->evaluator);
    aw_schema_free(shapes->own_schema);
}

/* Such as: TYPE usage[0].model */
static void append_place(aw_shapes *shapes, aw_buf *text, const aw_place *at)
{
    aw_queue *queue = shapes->queue;

    if (!at->parent) {
        /* Seeking it for each flaw would take quadratic time. */
        if (!shapes->type.data)
            shapes->type =
                aw_tape_text(queue->heap, &queue->arena, aw_tape_member(at->value, "type"));
        shapes->type = shapes->type.data ? shapes->type : AW_STR("");
        aw_buf_printf(queue->heap, text, "%.*s", AW_QUOTED(shapes->type));
        return;
    }
    append_place(shapes, text, at->parent);
    const char *joint = at->parent->parent ? "." : text->len ? " " : "";
    if (at->key.data)
        aw_buf_printf(queue->heap, text, "%s%.*s", joint, AW_QUOTED(at->key));
    else
        aw_buf_printf(queue->heap, text, "[%zu]", at->index);
}

static aw_harm harm_of(const aw_shapes *shapes, const aw_flaw *flaw)
{
    const aw_value *harms = aw_schema_annotation(shapes->schema, "x-harm");

    if (aw_lists(harms, "identity", flaw->key, aw_str_equal))
        return flaw->at->optional ? AW_HARM_PLACING : AW_HARM_IDENTITY;
    if (aw_lists(harms, "placing", flaw->key, aw_str_equal))
        return AW_HARM_PLACING;
    return flaw->at->optional ? AW_HARM_FIELD : AW_HARM_CONTENT;
}

/* Reports after the record's type and the path. `subject` tells the repeats of this flaw from
 * others under the same schema. */
AW_PRINTF(5, 6)
static void report(aw_shapes *shapes, aw_rule rule, const aw_flaw *flaw, aw_str subject,
                   const char *format, ...)
{
    aw_queue *queue = shapes->queue;
    aw_buf text = {0};
    va_list values;

    shapes->cause = aw_hash(queue->heap->seed + (uintptr_t)flaw->schema + rule, subject) | 1;
    shapes->harm = harm_of(shapes, flaw);
    if (!aw_findings_have_enough(shapes->findings, shapes->cause)) {
        append_place(shapes, &text, flaw->at);
        if (text.len)
            aw_buf_append(queue->heap, &text, AW_STR(": "));
        va_start(values, format);
        aw_buf_vprintf(queue->heap, &text, format, values);
        va_end(values);
    }
    aw_report(queue, rule, flaw->token, "%s", aw_buf_cstring(&text));
    shapes->cause = 0;
    shapes->harm = AW_HARM_NONE;
    aw_buf_free(queue->heap, &text);
}

static void take_flaw(void *shapes, const aw_flaw *flaw)
{
    aw_token *token = flaw->token;
    aw_str key = flaw->key;
    aw_str detail = flaw->detail;

    switch (flaw->kind) {
    case AW_FLAW_VALUE:
        if (token->kind == AW_TOKEN_NULL && aw_schema_annotation(flaw->schema, "x-tolerates-null"))
            report(shapes, AW_RULE_TOLERATED_NULL, flaw, key, "null stands for an absent field");
        else
            report(shapes, AW_RULE_WRONG_VALUE, flaw, key, "%s", detail.data);
        break;
    case AW_FLAW_MISSING_KEY:
        report(shapes, AW_RULE_MISSING_FIELD, flaw, key, "\"%.*s\" is missing", AW_QUOTED(key));
        break;
    case AW_FLAW_UNKNOWN_KEY:
    case AW_FLAW_MISSPELT_KEY:
        report(shapes,
               flaw->kind == AW_FLAW_UNKNOWN_KEY ? AW_RULE_UNKNOWN_FIELD : AW_RULE_MISSPELT_FIELD,
               flaw, key, "there is no field \"%.*s\"%s%.*s%s", AW_QUOTED(key),
               detail.data ? "; did you mean \"" : "", AW_QUOTED(detail), detail.data ? "\"?" : "");
        /* The decoder then reads the key that was meant, and finds no more faults for lack of it.
         */
        if (flaw->kind == AW_FLAW_MISSPELT_KEY)
            aw_tape_rename(token, detail);
        break;
    case AW_FLAW_TAG_TYPE:
        report(shapes, AW_RULE_WRONG_VALUE, flaw, key, "\"%.*s\" must be a string", AW_QUOTED(key));
        break;
    case AW_FLAW_UNKNOWN_TAG:
        report(shapes, AW_RULE_UNKNOWN_VARIANT, flaw, aw_token_raw(token),
               "the %.*s \"%.*s\" is not known", AW_QUOTED(key), AW_QUOTED(aw_token_raw(token)));
    }
}

bool aw_shapes_check(aw_shapes *shapes, const aw_frame *frame)
{
    shapes->type = AW_NO_STR;
    return !shapes->schema ||
           aw_outline_check(shapes->evaluator, shapes->schema, frame->root, take_flaw, shapes);
}

bool aw_shapes_pin(aw_shapes *shapes, aw_token *record, const aw_token *payload)
{
    return !shapes->schema || aw_outline_pin(shapes->evaluator, shapes->schema, record, payload);
}
