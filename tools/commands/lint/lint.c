#include "lint.h"

#include "base/message.h"
#include "base/path.h"
#include "input/jobs.h"
#include "input/reading.h"

#include <locale.h>

typedef struct {
    reading setup;
    aw_lint_cache *cache;
    const lint_format *format;
    lint_report report;
    bool failed;
} linting;

static const lint_format *const formats[] = {&text_format, &json_format, &sarif_format,
                                             &junit_format};

static void take_event(void *context, const aw_event *event)
{
    linting *job = context;
    size_t cursor = 0;

    if (event->kind != AW_EVENT_DIAGNOSTIC)
        return;
    const aw_diagnostic *finding = event->diagnostic;
    for (const char *allowed; (allowed = next_option_value(job->setup.args, "allow", &cursor));)
        if (names_rule(allowed, finding->rule))
            return;
    job->report.counts[finding->severity] += finding->count;
    job->failed |= fails_lint(&job->report, finding->severity);
    job->format->finding(&job->report, event->position, finding);
}

static int lint_input(void *context, const char *path)
{
    linting *job = context;
    aw_reader *reader = need(aw_reader_new(job->setup.options));

    aw_reader_set_lint_cache(reader, job->cache);
    job->report.file = input_name(path);
    job->report.last_hint = NULL;
    job->failed = false;
    bool readable = read_stream(&job->setup, reader, path, take_event, job) != EXIT_TROUBLE;
    if (job->format->end_file)
        job->format->end_file(&job->report, readable);
    aw_reader_free(reader);
    return !readable ? EXIT_TROUBLE : job->failed ? EXIT_WRONG : EXIT_FINE;
}

static int run(const arguments *args)
{
    size_t cursor = 0;

    if (has_option(args, "explain"))
        return explain_rules(args, option_value(args, "explain"));
    if (has_option(args, "list-rules"))
        return list_rules();
    for (const char *allowed; (allowed = next_option_value(args, "allow", &cursor));)
        require_rule(args, allowed);

    linting job = {.format = formats[option_choice(args, "format", 0)],
                   .report.strict = has_option(args, "strict")};
    job.setup = start_reading(args, 0);
    aw_options_set_linting(job.setup.options, true);
    job.cache = need(aw_lint_cache_new(NULL));
    job.setup.muted_rules = "";
    job.report.json = need(aw_json_new(NULL));
    setlocale(LC_CTYPE, "C.UTF-8"); /* The formats measure and escape characters. */
    if (job.format->begin)
        job.format->begin(&job.report);
    int status = for_each_input(args, &(input_task){lint_input, &job, job.report.counts,
                                                    AW_ERROR + 1, .joint = job.format->joint});
    job.report.all_read = status != EXIT_TROUBLE;
    if (job.format->end)
        job.format->end(&job.report);
    aw_json_free(job.report.json);
    aw_lint_cache_free(job.cache);
    end_reading(&job.setup);
    return status;
}

static const option_spec options[] = {
    {"format", 0, "text|json|sarif|junit", "Print the findings so (text)"},
    {"strict", 0, NULL, "Fail on a warning too"},
    {"allow", 0, "RULE", "Leave out a rule, or an area such as shape; may be repeated"},
    {"explain", 0, "RULE", "Say what a rule means, and what to do about it"},
    {"list-rules", 0, NULL, "Print every rule, as Markdown"},
    {0},
};

const command lint_command = {
    .name = "lint",
    .operands = "[FILE...]",
    .summary = "Print every way in which a stream breaks its protocol",
    .example = "agentwire lint --tools tools.json run.sse",
    .options = {options, job_options, reading_options},
    .run = run,
};
