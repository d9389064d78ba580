/* The validator that stands alone: a JSON stream in front of an evaluator. */
#include "base/utf8.h"
#include "schema/evaluator.h"
#include "schema/node.h"
#include "json/stream.h"

#include <stdio.h>

/* Text is taken this much at a time, so that it stays in the nearest cache. */
enum { SLICE = 16 * 1024, MAX_MEMORY = 1024 * 1024 * 1024, BOM_SIZE = sizeof AW_BOM - 1 };

/* Enough that most values are whole within one run. */
enum { TOKENS_AT_A_TIME = 4096 };

struct aw_validator {
    aw_heap heap;
    const aw_schema *schema;
    aw_evaluator *evaluator;
    aw_json_stream stream;
    aw_violation fault;
    char fault_text[128];
    bool begun; /* Past where a byte order mark could be. */
    bool finished;
};

aw_validator *aw_validator_new(const aw_schema *schema, const aw_allocator *allocator)
{
    aw_validator *validator = aw_heap_new_owner(allocator, sizeof *validator);

    if (!validator)
        return NULL;
    validator->heap.limit = MAX_MEMORY;
    validator->schema = schema;
    aw_json_stream_init(&validator->stream, &validator->heap,
                        schema->program->limits[AW_SCHEMA_MAX_DEPTH]);
    validator->stream.tokenizer.piece_capacity = TOKENS_AT_A_TIME;
    validator->evaluator = aw_evaluator_new(&validator->heap);
    if (!validator->evaluator) {
        aw_validator_free(validator);
        return NULL;
    }
    aw_validator_reset(validator);
    return validator;
}

void aw_validator_free(aw_validator *validator)
{
    if (!validator)
        return;
    aw_evaluator_free(validator->evaluator);
    aw_json_stream_free(&validator->stream);
    aw_heap_free_owner(&validator->heap);
}

void aw_validator_reset(aw_validator *validator)
{
    aw_json_stream_reset(&validator->stream);
    aw_evaluator_start(validator->evaluator, validator->schema);
    validator->begun = false;
    validator->finished = false;
}

/* False while the text so far may be the start of one. */
static bool pass_byte_order_mark(aw_validator *validator)
{
    aw_json_stream *stream = &validator->stream;
    aw_str text = aw_buf_view(&stream->text);

    if (AW_LIKELY(text.len && text.data[0] != AW_BOM[0]))
        return true;
    if (aw_str_starts_with(text, AW_STR(AW_BOM))) {
        aw_buf_drop_front(&stream->text, BOM_SIZE);
        stream->dropped = BOM_SIZE;
        return true;
    }
    return validator->finished || !aw_str_starts_with(AW_STR(AW_BOM), text);
}

static void read_text(aw_validator *validator)
{
    aw_token_span span;

    validator->begun = validator->begun || pass_byte_order_mark(validator);
    while (validator->begun && aw_json_stream_next(&validator->stream, validator->finished, &span))
        aw_evaluator_feed(validator->evaluator, &span);
}

aw_status aw_validator_feed(aw_validator *validator, aw_str bytes)
{
    aw_json_stream *stream = &validator->stream;

    if (validator->finished && !validator->heap.failure)
        return AW_ERR_USAGE;
    while (bytes.len && !validator->heap.failure &&
           (!stream->fault || aw_json_stream_hint_wants_text(stream))) {
        aw_str slice = {bytes.data, bytes.len < SLICE ? bytes.len : SLICE};
        if (stream->text.len && !stream->fault)
            aw_json_stream_forget_read(stream);
        if (aw_buf_append(&validator->heap, &stream->text, slice))
            read_text(validator);
        bytes = aw_str_skip(bytes, slice.len);
    }
    return validator->heap.failure;
}

aw_status aw_validator_finish(aw_validator *validator)
{
    if (validator->finished && !validator->heap.failure)
        return AW_ERR_USAGE;
    validator->finished = true;
    if (!validator->heap.failure && aw_buf_reserve(&validator->heap, &validator->stream.text, 0))
        read_text(validator);
    return validator->heap.failure;
}

aw_verdict aw_validator_verdict(const aw_validator *validator)
{
    aw_verdict verdict = aw_evaluator_verdict(validator->evaluator);

    if (validator->heap.failure)
        return AW_VERDICT_UNDECIDED;
    if (validator->stream.fault == AW_FAULT_DEPTH || validator->stream.fault == AW_FAULT_SIZE)
        return verdict == AW_VERDICT_INVALID ? verdict : AW_VERDICT_UNDECIDED;
    if (validator->stream.fault)
        return AW_VERDICT_MALFORMED;
    return validator->finished || verdict == AW_VERDICT_INVALID ? verdict : AW_VERDICT_PENDING;
}

size_t aw_validator_violations(aw_validator *validator, const aw_violation **violations)
{
    const aw_json_stream *stream = &validator->stream;
    aw_verdict verdict = aw_validator_verdict(validator);

    *violations = NULL;
    if (verdict == AW_VERDICT_PENDING || validator->heap.failure)
        return 0;
    if (verdict == AW_VERDICT_INVALID || !stream->fault)
        return aw_evaluator_violations(validator->evaluator, violations);
    snprintf(validator->fault_text, sizeof validator->fault_text, "%s%s",
             aw_json_fault_text(stream->fault), aw_json_stream_hint(stream));
    validator->fault = (aw_violation){AW_STR(""), AW_STR(""), aw_str_from(validator->fault_text),
                                      stream->fault_offset};
    *violations = &validator->fault;
    return 1;
}
