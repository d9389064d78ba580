#include "support/judge.h"

#include <inttypes.h>

aw_schema *must_compile(aw_str text, const aw_schema_options *options)
{
    aw_schema *schema;
    aw_error error;

    if (aw_schema_compile(text, options, &schema, &error) != AW_OK)
        ck_abort_msg("%s in %.*s", error.message, text.len < 1000 ? (int)text.len : 1000,
                     text.data);
    return schema;
}

aw_verdict judge(const aw_schema *schema, aw_str document, size_t step, aw_buf *report)
{
    aw_validator *validator = aw_validator_new(schema, NULL);
    const aw_violation *violations;
    bool rejected_early = false;

    while (document.len) {
        aw_str piece = {document.data, document.len < step ? document.len : step};
        if (aw_validator_feed(validator, piece) != AW_OK)
            ck_abort_msg("feeding failed");
        rejected_early |= aw_validator_verdict(validator) == AW_VERDICT_INVALID;
        document = aw_str_skip(document, piece.len);
    }
    aw_validator_finish(validator);

    aw_verdict verdict = aw_validator_verdict(validator);
    size_t count = aw_validator_violations(validator, &violations);
    if ((rejected_early && verdict == AW_VERDICT_VALID) || (verdict == AW_VERDICT_VALID) != !count)
        ck_abort_msg("verdict %d with %zu violations; early %d", verdict, count, rejected_early);
    report->len = 0;
    for (size_t i = 0; i < count; i++)
        aw_buf_printf(test_heap(), report, "%" PRIu64 " #%s #%s %s\n", violations[i].offset,
                      violations[i].instance_location.data, violations[i].keyword_location.data,
                      violations[i].message.data);
    aw_validator_free(validator);
    return verdict;
}

aw_verdict judge_however_cut(const aw_schema *schema, aw_str document, aw_buf *report)
{
    static const size_t steps[] = {1, 3, 17};
    aw_verdict verdict = judge(schema, document, SIZE_MAX, report);
    aw_buf other = {0};

    for (size_t i = 0; i < AW_COUNT(steps); i++)
        if (judge(schema, document, steps[i], &other) != verdict ||
            !aw_str_equal(aw_buf_view(&other), aw_buf_view(report)))
            ck_abort_msg("%.*s\nwhole:\n%.900s\nby %zu:\n%.900s",
                         document.len < 900 ? (int)document.len : 900, document.data,
                         aw_buf_cstring(report), steps[i], aw_buf_cstring(&other));
    aw_buf_free(test_heap(), &other);
    return verdict;
}
