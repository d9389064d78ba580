/* What `agentwire lint` asks of each of its formats. */
#ifndef TOOLS_LINT_FORMAT_H
#define TOOLS_LINT_FORMAT_H

#include <agentwire.h>

#include <stdio.h>

typedef struct {
    const char *file;
    bool strict;
    aw_json *json;
    uint64_t counts[AW_ERROR + 1]; /* By severity, over all files. */
    bool all_read;                 /* Known at the end. */
    const char *last_hint;
    /* JUnit states a file's counts before its cases, so those wait here. */
    FILE *cases;
    uint64_t case_count;
    uint64_t failure_count;
} lint_report;

/* Any but `finding` may be NULL. */
typedef struct {
    void (*begin)(lint_report *report);
    void (*finding)(lint_report *report, aw_position at, const aw_diagnostic *finding);
    void (*end_file)(lint_report *report, bool readable);
    void (*end)(lint_report *report);
    const char *joint; /* As in an input_task. */
} lint_format;

extern const lint_format text_format, json_format, sarif_format, junit_format;

static inline bool fails_lint(const lint_report *report, aw_severity severity)
{
    return severity >= (report->strict ? AW_WARNING : AW_ERROR);
}

#endif
