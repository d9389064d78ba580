/* agentwire lint */
#include "format.h"

#include "input/input.h"
#include "base/output.h"
#include "input/reading.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    reading setup;
    aw_lint_cache *cache;
    const lint_format *format;
    lint_report report;
    bool failed;
} linting;

/* `pattern` is a rule, or an area such as "shape". */
static bool names_rule(const char *pattern, const char *rule)
{
    size_t len = strlen(pattern);

    return !strncmp(pattern, rule, len) &&
           (!rule[len] || rule[len] == '/' || (len && pattern[len - 1] == '/'));
}

static void require_rule(const arguments *args, const char *pattern)
{
    const char **ids = NULL;
    aw_rule_info rule;
    bool known = false;

    for (size_t i = 0; aw_rule_at(i, &rule); i++) {
        known |= names_rule(pattern, rule.id);
        ids = need(reallocarray((void *)ids, i + 2, sizeof *ids));
        ids[i] = rule.id;
        ids[i + 1] = NULL;
    }
    const char *nearest = known ? NULL : aw_nearest_name(aw_str_from(pattern), ids);
    free((void *)ids);
    if (nearest)
        usage_error(args, "there is no rule \"%s\"; did you mean \"%s\"?", pattern, nearest);
    if (!known)
        usage_error(args, "there is no rule \"%s\"; --list-rules shows them", pattern);
}

static const char *or_none(const char *severity)
{
    return severity ? severity : "none";
}

static void print_lint_severity(const aw_rule_info *rule)
{
    fputs(or_none(rule->linting_severity), stdout);
    if (rule->ag_ui_severity != rule->linting_severity)
        printf(" (AG-UI: %s)", or_none(rule->ag_ui_severity));
}

static int explain(const arguments *args, const char *pattern)
{
    const char *gap = "";
    aw_rule_info rule;

    require_rule(args, pattern);
    for (size_t i = 0; aw_rule_at(i, &rule); i++) {
        if (!names_rule(pattern, rule.id))
            continue;
        printf("%s%s\n  %s\n", gap, rule.id, rule.meaning);
        if (rule.advice)
            printf("  %s\n", rule.advice);
        fputs("  Severity in lint: ", stdout);
        print_lint_severity(&rule);
        printf(". In the other commands: %s.\n", or_none(rule.reading_severity));
        gap = "\n";
    }
    return EXIT_FINE;
}

/* This is docs/rules.md. */
static int list_rules(void)
{
    static const char *const areas[] = {"frame", "json",  "shape",  "order",
                                        "call",  "state", "stream", "limit"};
    aw_rule_info rule;

    puts("# Rules\n\nEach rule has one severity in [`agentwire lint`](linting.md), and one in the "
         "commands that read.\n`agentwire lint --list-rules` prints this page.");
    for (size_t area = 0; area < sizeof areas / sizeof *areas; area++) {
        printf("\n## %s\n\n| Rule | Lint | Reading | Meaning |\n|---|---|---|---|\n", areas[area]);
        for (size_t i = 0; aw_rule_at(i, &rule); i++) {
            if (!names_rule(areas[area], rule.id))
                continue;
            printf("| `%s` | ", rule.id);
            print_lint_severity(&rule);
            printf(" | %s | %s%s%s |\n", or_none(rule.reading_severity), rule.meaning,
                   rule.advice ? " " : "", rule.advice ? rule.advice : "");
        }
    }
    return EXIT_FINE;
}

static const lint_format *choose_format(const arguments *args)
{
    static const lint_format *const formats[] = {&text_format, &json_format, &sarif_format,
                                                 &junit_format, NULL};
    const char *name = option_value(args, "format");

    for (const lint_format *const *format = formats; *format; format++)
        if (!name || !strcmp(name, (*format)->name))
            return *format;
    usage_error(args, "--format takes text, json, sarif or junit; not \"%s\"", name);
}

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
        return explain(args, option_value(args, "explain"));
    if (has_option(args, "list-rules"))
        return list_rules();
    for (const char *allowed; (allowed = next_option_value(args, "allow", &cursor));)
        require_rule(args, allowed);

    linting job = {.format = choose_format(args), .report.strict = has_option(args, "strict")};
    job.setup = start_reading(args, 0);
    aw_options_set_linting(job.setup.options, true);
    job.cache = need(aw_lint_cache_new(NULL));
    job.setup.muted_rules = "";
    job.report.json = need(aw_json_new(NULL));
    if (job.format->begin)
        job.format->begin(&job.report);
    int status = for_each_input(
        args, &(input_task){lint_input, &job, job.report.counts, AW_ERROR + 1, job.format->joint});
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
