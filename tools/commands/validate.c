#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/terminal.h"
#include "input/input.h"
#include "input/jobs.h"
#include "input/network.h"
#include "input/schemas.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Violations past this line of a document are placed by their byte. */
enum { MAX_LINES_KEPT = 1 << 20 };

typedef struct {
    const arguments *args;
    aw_validator *validator;
    aw_json *json; /* With --json. */
    bool by_line;
    bool all_valid;
    bool any_read;

    const char *name;
    const char *file;    /* NULL unless there are several. */
    uint64_t first_line; /* Of the open document. */
    uint64_t size;
    bool blank;
    uint64_t *line_starts; /* Of its lines after the first. */
    size_t line_count;
} validation;

/* How many of the kept lines start at or before `offset`. */
static size_t lines_before(const validation *job, uint64_t offset)
{
    size_t low = 0;

    for (size_t high = job->line_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (job->line_starts[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void print_place(const validation *job, uint64_t offset)
{
    size_t line = lines_before(job, offset);

    write_within_line(stderr, aw_str_from(job->name));
    if (line == MAX_LINES_KEPT)
        fprintf(stderr, ": byte %" PRIu64, offset);
    else
        fprintf(stderr, ":%" PRIu64 ":%" PRIu64, job->first_line + line,
                offset - (line ? job->line_starts[line - 1] : 0) + 1);
}

static void print_violation(const validation *job, aw_verdict verdict,
                            const aw_violation *violation)
{
    print_place(job, violation->offset);
    fputs(verdict == AW_VERDICT_MALFORMED ? ": error: not JSON: " : ": error: ", stderr);
    write_within_line(stderr, violation->instance_location);
    fputs(violation->instance_location.len ? ": " : "", stderr);
    write_safely(stderr, violation->message);
    if (violation->keyword_location.len) {
        fputs(" [", stderr);
        write_within_line(stderr, violation->keyword_location);
        fputs("]", stderr);
    }
    fputs("\n", stderr);
}

static void print_verdict(const validation *job, aw_verdict verdict, const aw_violation *violations,
                          size_t count)
{
    aw_json *json = job->json;

    aw_json_begin_object(json, NULL);
    if (verdict == AW_VERDICT_UNDECIDED)
        aw_json_null(json, "valid");
    else
        aw_json_bool(json, "valid", verdict == AW_VERDICT_VALID);
    aw_violations_write(json, "errors", violations, count);
    if (job->file)
        aw_json_cstring(json, "file", job->file);
    aw_json_end_object(json);
    print_json_line(json);
}

static void report_document(validation *job)
{
    const aw_violation *violations;

    need_ok_for(job->name, aw_validator_finish(job->validator));
    aw_verdict verdict = aw_validator_verdict(job->validator);
    size_t count = aw_validator_violations(job->validator, &violations);
    job->any_read = true;
    job->all_valid &= verdict == AW_VERDICT_VALID;
    if (job->json)
        print_verdict(job, verdict, violations, count);
    for (size_t i = 0; !job->json && i < count; i++)
        print_violation(job, verdict, &violations[i]);
}

static void begin_document(validation *job, uint64_t line)
{
    aw_validator_reset(job->validator);
    job->first_line = line;
    job->size = 0;
    job->blank = true;
    job->line_count = 0;
}

static void feed(validation *job, aw_str bytes)
{
    static const char mark[] = "\xEF\xBB\xBF";

    for (size_t i = 0; job->blank && i < bytes.len; i++) {
        char byte = bytes.data[i];
        job->blank = byte == ' ' || byte == '\t' || byte == '\r' ||
                     (job->size + i < strlen(mark) && byte == mark[job->size + i]);
    }
    job->size += bytes.len;
    need_ok_for(job->name, aw_validator_feed(job->validator, bytes));
}

static bool take_lines(void *context, aw_str bytes)
{
    validation *job = context;

    for (const char *end; (end = memchr(bytes.data, '\n', bytes.len));) {
        size_t len = (size_t)(end - bytes.data);
        feed(job, (aw_str){bytes.data, len});
        if (!job->blank)
            report_document(job);
        begin_document(job, job->first_line + 1);
        bytes = (aw_str){end + 1, bytes.len - len - 1};
    }
    feed(job, bytes);
    return true;
}

static bool take_document(void *context, aw_str bytes)
{
    validation *job = context;
    const char *end = bytes.data + bytes.len;

    for (const char *at = bytes.data; !job->json && job->line_count < MAX_LINES_KEPT &&
                                      (at = memchr(at, '\n', (size_t)(end - at)));)
        job->line_starts[job->line_count++] = job->size + (uint64_t)(++at - bytes.data);
    feed(job, bytes);
    return true;
}

static int validate_input(void *context, const char *path)
{
    validation *job = context;

    job->all_valid = true;
    job->any_read = false;
    job->name = input_name(path);
    job->file = file_member(job->args, path);
    begin_document(job, 1);
    /* A recording is JSON lines too, and is checked as it stands. */
    if (read_text_input(job->args, path, job->by_line ? take_lines : take_document, job) !=
        EXIT_FINE)
        return EXIT_TROUBLE;
    if (!job->by_line || !job->blank)
        report_document(job);
    if (!job->any_read)
        complain("%s: warning: there is no document", job->name);
    return job->all_valid ? EXIT_FINE : EXIT_WRONG;
}

static void add_ref_dir(const arguments *args, aw_schema_options *options, const char *mapping)
{
    const char *sign = strchr(mapping, '=');

    if (!sign || !sign[1])
        usage_error(args, "--ref-dir takes URI=DIR, not \"%s\"", mapping);
    char *uri = need(strndup(mapping, (size_t)(sign - mapping)));
    need_ok(aw_schema_options_add_ref_dir(options, uri, sign + 1));
    free(uri);
}

static aw_schema *load_as_asked(const arguments *args)
{
    static const char *const limits[] = {
        [AW_SCHEMA_MAX_VIOLATIONS] = "max-errors",
        [AW_SCHEMA_MAX_DEPTH] = "max-depth",
        [AW_SCHEMA_MAX_PATTERN_STEPS] = "max-pattern-steps",
        [AW_SCHEMA_MAX_HELD_BYTES] = "max-held",
    };
    aw_schema_options *options = new_schema_options(args);
    size_t cursor = 0;

    if (has_option(args, "draft"))
        aw_schema_options_set_draft(options, (aw_draft)option_choice(args, "draft", 0));
    for (const char *mapping; (mapping = next_option_value(args, "ref-dir", &cursor));)
        add_ref_dir(args, options, mapping);
    for (size_t i = 0; i < sizeof limits / sizeof limits[0]; i++)
        if (has_option(args, limits[i]))
            aw_schema_options_set_limit(options, (aw_schema_limit)i,
                                        option_count(args, limits[i], 0));
    aw_schema *schema = load_schema(required_option(args, "schema"), options);
    aw_schema_options_free(options);
    return schema;
}

static int run(const arguments *args)
{
    aw_schema *schema = load_as_asked(args);
    validation job = {
        .args = args,
        .validator = need(aw_validator_new(schema, NULL)),
        .json = has_option(args, "json") ? need(aw_json_new(NULL)) : NULL,
        .by_line = has_option(args, "jsonl"),
        .line_starts = need(malloc(MAX_LINES_KEPT * sizeof *job.line_starts)),
    };
    int status = for_each_input(
        args, &(input_task){.run = validate_input, .context = &job, .takes_any_file = true});

    free(job.line_starts);
    aw_json_free(job.json);
    aw_validator_free(job.validator);
    aw_schema_free(schema);
    return status;
}

static const option_spec options[] = {
    {"schema", 0, "FILE", "The JSON Schema"},
    {"jsonl", 0, NULL, "Each line is a document"},
    {"json", 0, NULL, "Print {\"valid\", \"errors\"} for each document"},
    {"draft", 0, "4|6|7|2019-09|2020-12", "The draft of a schema with no $schema"},
    NO_FORMATS_OPTION,
    {"ref-dir", 0, "URI=DIR", "Read a $ref that starts with URI from DIR (repeatable)"},
    {"max-errors", 0, "N", "List at most this many errors a document (50)"},
    {"max-depth", 0, "N", "The deepest nesting (512)"},
    {"max-pattern-steps", 0, "N", "Backtracking steps in one match (1000000)"},
    {"max-held", 0, "BYTES", "The largest value that a keyword may need whole (64M)"},
    URL_OPTIONS,
    {0},
};

const command validate_command = {
    .name = "validate",
    .operands = "[FILE...]",
    .summary = "Check JSON documents against a JSON Schema",
    .example = "agentwire validate --schema triage.json --jsonl answers.jsonl",
    .options = {options, job_options},
    .run = run,
};
