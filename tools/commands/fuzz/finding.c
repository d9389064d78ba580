/* The report of a finding, and the files that reproduce it. */
#include "base/path.h"
#include "base/terminal.h"
#include "fuzz.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { SHOWN_BEFORE = 60, SHOWN_OUTPUT = 160, SHOWN_LINES = 8, SHOWN_ERRORS = 1500 };

/* What was found */

void write_finding_name(FILE *to, const finding *found)
{
    static const char *const names[] = {
        [CRASH] = "crash",
        [HANG] = "hang",
        [OTHER_STATUS] = "changed exit status",
        [OTHER_OUTPUT] = "changed output",
        [WRONG_CALL] = "wrong call",
        [LOST_CALL] = "lost call",
    };

    if (found->flaw)
        fprintf(to, "accepted a broken stream (%s)", found->flaw);
    else
        fputs(names[found->kind], to);
    if (found->crash.signal)
        fprintf(to, ": signal %d (%s)", found->crash.signal, strsignal(found->crash.signal));
    else if (found->kind == CRASH)
        fprintf(to, ": an uncaught %s", *found->crash.error ? found->crash.error : "error");
}

void write_changes(FILE *to, aw_change_set changes)
{
    const char *joint = "";

    for (aw_change change = 0; aw_change_name(change); change++) {
        if (!(changes & AW_CHANGE_BIT(change)))
            continue;
        fprintf(to, "%s%s", joint, aw_change_name(change));
        joint = ", ";
    }
}

static void write_headline(FILE *to, const campaign *job, const evidence *shown)
{
    const aw_variant *variant = &shown->variant;
    finding_kind kind = shown->first.found.kind;

    write_finding_name(to, &shown->first.found);
    if (kind == HANG)
        fprintf(to, ": no exit within %.1f s", (double)job->timeout_us / 1e6);
    else if (kind == OTHER_STATUS && shown->repeats)
        fprintf(to, ": %d instead of %d", shown->actual.run.exit_status,
                shown->original.run.exit_status);
    fprintf(to, " on a %s, seed %" PRIu64,
            variant->legal                 ? "legal variant"
            : variant->changes & AW_QUIRKS ? "variant with a quirk"
                                           : "faulty variant",
            shown->first.plan.seed);
    if (shown->count > 1)
        fprintf(to, " (and %" PRIu64 " more)", shown->count - 1);
    if (job->tapes) {
        fputs(", of ", to);
        write_within_line(to, aw_str_from(job->current->path));
    }
    putc('\n', to);
    write_safely(to, variant->description);
}

/* What the command did */

static void write_excerpt(FILE *to, aw_str text)
{
    size_t len = text.len < SHOWN_OUTPUT ? text.len : SHOWN_OUTPUT;

    while (len && len < text.len && (text.data[len] & 0xC0) == 0x80)
        len--;
    write_within_line(to, (aw_str){text.data, len});
    fputs(len < text.len ? "..." : "", to);
}

static void write_line_at(FILE *to, const char *label, aw_str text, size_t start, size_t at)
{
    const char *end = memchr(text.data + at, '\n', text.len - at);

    fputs(label, to);
    write_excerpt(
        to, (aw_str){text.data + start, (end ? (size_t)(end - text.data) : text.len) - start});
    fputs(at == text.len ? "(no more)\n" : "\n", to);
}

static void write_difference(FILE *to, aw_str expected, aw_str actual)
{
    size_t at = 0;

    while (at < expected.len && at < actual.len && expected.data[at] == actual.data[at])
        at++;
    if (at == expected.len && at == actual.len)
        return;
    size_t start = at;
    while (start && (at - start < SHOWN_BEFORE || (expected.data[start] & 0xC0) == 0x80) &&
           expected.data[start - 1] != '\n')
        start--;
    fprintf(to, "\nIts output differs at byte %zu:\n", at);
    write_line_at(to, "  original: ", expected, start, at);
    write_line_at(to, "  variant:  ", actual, start, at);
}

/* Of many calls, those that are not whole matter most. */
static void write_contents(FILE *to, const contents *held)
{
    size_t count = 0;

    fputs("\nThe stream holds:\n", to);
    for (size_t i = 0; i < held->call_count && count < 2 * (size_t)SHOWN_LINES; i++) {
        const held_call *call = &held->calls[i];
        if (call->arguments && count >= SHOWN_LINES)
            continue;
        fprintf(to, "  %-10s ", call->arguments ? "whole" : aw_call_status_name(call->status));
        write_excerpt(to, buffer_text(&call->name));
        putc(' ', to);
        write_excerpt(to, buffer_text(&call->text));
        putc('\n', to);
        count++;
    }
    if (count < held->call_count)
        fprintf(to, "  and %zu more calls\n", held->call_count - count);
    if (!count)
        fputs("  no call\n", to);
    if (held->first_rule) {
        fputs("  error      ", to);
        write_within_line(to, aw_str_from(held->first_error));
        fprintf(to, " [%s]\n", held->first_rule);
    }
    if (held->is_truncated || held->has_failed)
        fputs(held->has_failed ? "  and a run that fails\n" : "  and no end\n", to);
}

void write_calls_beside(FILE *to, const trial *shown, aw_str output)
{
    aw_str line;

    write_contents(to, &shown->given);
    fprintf(to, "The command exited with %d, and printed%s\n", shown->run.exit_status,
            output.len ? ":" : " nothing");
    for (int i = 0; i < SHOWN_LINES && take_line(&output, &line); i++) {
        fputs("  ", to);
        write_excerpt(to, line);
        putc('\n', to);
    }
    if (output.len)
        fprintf(to, "  and %zu more bytes\n", output.len);
}

void write_errors(FILE *to, const consumption *run)
{
    aw_str errors = buffer_text(&run->err.start);
    size_t skipped = errors.len > SHOWN_ERRORS ? errors.len - SHOWN_ERRORS : 0;

    if (!errors.len)
        return;
    fprintf(to, "\nIts stderr%s:\n", skipped ? " ends" : "");
    write_safely(to, (aw_str){errors.data + skipped, errors.len - skipped});
    if (errors.data[errors.len - 1] != '\n')
        putc('\n', to);
}

static void write_evidence(FILE *to, const campaign *job, const evidence *shown)
{
    const trial *actual = &shown->actual;
    finding_kind kind = shown->first.found.kind;
    aw_str output = buffer_text(&actual->run.out.start);

    if (kind == WRONG_CALL)
        write_calls_beside(to, actual, wrong_call_in(job, &shown->original, actual));
    else if (kind == ACCEPTED || kind == LOST_CALL)
        write_calls_beside(to, actual, output);
    bool was_compared = kind == ACCEPTED || kind == OTHER_STATUS || kind == OTHER_OUTPUT;
    if (was_compared && job->is_steady && !same_output(actual, &shown->original))
        write_difference(to, buffer_text(&shown->original.run.out.start), output);
    if (first_miss(actual)) {
        fputs("\nIts next request is not the one on the tape:\n  ", to);
        write_within_line(to, aw_str_from(first_miss(actual)));
        putc('\n', to);
    }
    write_errors(to, &actual->run);
}

/* The files */

typedef struct {
    char stream[PATH_MAX], original[PATH_MAX], tapes[PATH_MAX];
} saved_files;

static void make_folders(const char *folder)
{
    char *path = need(strdup(folder));

    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777); /* A failure shows below. */
    }
    free(path);
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        die("%s: %s", folder, strerror(errno));
}

/* Names under which nothing is there yet. */
static void name_files(const campaign *job, uint64_t seed, saved_files *names)
{
    const char *folder = option_value(job->args, "output");
    struct stat about;

    if (folder)
        make_folders(folder);
    for (unsigned copy = 1;; copy++) {
        char stem[PATH_MAX - 16];
        char number[16] = "";
        if (copy > 1)
            snprintf(number, sizeof number, "-%u", copy);
        if (snprintf(stem, sizeof stem, "%s%sfuzz-%" PRIu64 "%s", folder ? folder : "",
                     folder ? "/" : "", seed, number) >= (int)sizeof stem)
            die("%s: %s", stem, strerror(ENAMETOOLONG));
        snprintf(names->stream, PATH_MAX, "%s.stream", stem);
        snprintf(names->original, PATH_MAX, "%s.original", stem);
        snprintf(names->tapes, PATH_MAX, "%s.tapes", stem);
        if (lstat(names->stream, &about) && lstat(names->original, &about) &&
            lstat(names->tapes, &about))
            return;
    }
}

/* Over HTTP it is a recording, which also keeps how the bytes came. */
static void save(const campaign *job, const char *path, const aw_variant *variant)
{
    FILE *file = fopen(path, "wxe");

    if (file && job->http)
        record_variant(fileno(file), path, variant, job->current->content_type);
    else if (file && variant->bytes.len)
        fwrite(variant->bytes.data, 1, variant->bytes.len, file);
    if (!file || ferror(file) || fclose(file) != 0)
        die("%s: %s", path, strerror(errno));
}

/* As a shell would have to be given it. */
static void write_word(FILE *to, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:,./@%";
    bool quoted = !*word || word[strspn(word, plain)];

    fputs(quoted ? " '" : " ", to);
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1) {
        write_safely(to, (aw_str){word, (size_t)(quote - word)});
        fputs("'\\''", to);
    }
    write_safely(to, aw_str_from(word));
    fputs(quoted ? "'" : "", to);
}

static void write_rerun(FILE *to, const campaign *job, const char *path)
{
    fputs(job->http ? "  agentwire proxy --mode replay --tapes" : "  cat", to);
    write_word(to, path);
    for (const char **part = job->ignored; job->http && *part; part++) {
        fputs(" --ignore", to);
        write_word(to, *part);
    }
    fputs(job->http ? " --" : " |", to);
    for (char **word = job->args->after_dashes; *word; word++)
        write_word(to, *word);
    putc('\n', to);
}

static void write_remake(FILE *to, const campaign *job, uint64_t seed)
{
    static const char *const repeated[] = {"--from", "--only", "--skip", "--max-memory"};
    const char *path = job->args->operands[0];

    fprintf(to, "The variant before shrinking:\n  agentwire mutate --seed %" PRIu64 "%s", seed,
            has_option(job->args, "legal") ? " --legal" : "");
    for (size_t i = 0; i < sizeof repeated / sizeof *repeated; i++) {
        size_t cursor = 0;
        for (const char *value; (value = next_option_value(job->args, repeated[i] + 2, &cursor));) {
            write_word(to, repeated[i]);
            write_word(to, value);
        }
    }
    write_word(to, is_url(path) ? input_name(path) : path);
    putc('\n', to);
}

void report_finding(FILE *to, const campaign *job, const evidence *shown)
{
    const aw_variant *variant = &shown->variant;
    bool has_tapes = job->http && shown->actual.server.exchange_count;
    saved_files names;

    write_headline(to, job, shown);
    if (shown->repeats)
        write_evidence(to, job, shown);
    else
        fputs("\nIt did not happen again, so it may depend on timing.\n", to);
    putc('\n', to);
    if (!job->http)
        write_remake(to, job, shown->first.plan.seed);

    name_files(job, shown->first.plan.seed, &names);
    save(job, names.stream, variant);
    save(job, names.original, &(aw_variant){.bytes = variant->original});
    fprintf(to, "Saved %zu of %zu bytes as", variant->bytes.len, shown->unshrunk_len);
    write_word(to, names.stream);
    fputs(job->http && !has_tapes ? "\n" : ". To reproduce:\n", to);
    if (has_tapes) {
        job->http->save(&shown->actual.server, names.tapes);
        write_rerun(to, job, names.tapes);
    } else if (!job->http) {
        write_rerun(to, job, names.stream);
        fputs("and compare with:\n", to);
        write_rerun(to, job, names.original);
    }
}
