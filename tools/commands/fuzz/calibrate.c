/* Loads the input, and learns what the command makes of it as it is. */
#include "base/path.h"
#include "base/system.h"
#include "base/terminal.h"
#include "common/varying.h"
#include "fuzz.h"
#include "input/reading.h"

#include <stdlib.h>
#include <string.h>

static subject *add_subject(campaign *job, const char *path)
{
    job->subjects = need(reallocarray(job->subjects, job->subject_count + 1, sizeof(subject)));
    subject *added = &job->subjects[job->subject_count++];

    *added = (subject){.path = need(strdup(path))};
    if (!job->tapes)
        added->stream = load_stream(job->args, path);
    if (job->http) {
        gathered served = room_for_stream(job->args);
        job->http->load(path, job->tapes ? NULL : &added->stream, &served, added->content_type);
        free(added->stream.data);
        added->stream = served.bytes;
    }
    return added;
}

void free_subject(subject *unwanted)
{
    free(unwanted->path);
    free(unwanted->stream.data);
    free_contents(&unwanted->held);
}

/* Gives the stream as a variant with no changes. */
static aw_variant load_file(campaign *job, const char *path)
{
    subject *only = add_subject(job, path);
    aw_variant variant;

    vary_subject(job, &job->plan, &variant);
    free(only->stream.data);
    only->stream = (buffer){0};
    read_contents(variant.original, dialect_option(job->args), &only->held);
    return (aw_variant){.bytes = variant.original};
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The replies that the command was given, but for errors and what is no known stream. They are
 * sorted, since requests may come in any order. */
static void load_used_tapes(campaign *job)
{
    const stand_in *server = &job->clean.server;
    char **paths = need(calloc(server->exchange_count, sizeof *paths));

    for (size_t i = 0; i < server->exchange_count; i++)
        paths[i] = server->exchanges[i].tape;
    qsort(paths, server->exchange_count, sizeof *paths, compare_paths);
    for (size_t i = 0; i < server->exchange_count; i++) {
        if (i && !strcmp(paths[i - 1], paths[i]))
            continue;
        subject *added = add_subject(job, paths[i]);
        read_contents(buffer_text(&added->stream), dialect_option(job->args), &added->held);
        if (!added->held.dialect || added->held.has_failed)
            free_subject(&job->subjects[--job->subject_count]);
    }
    free(paths);
    if (!job->subject_count)
        die("%s: no tape that the command uses holds a stream", job->tapes);
}

__attribute__((noreturn)) static void give_up(const trial *shown, const char *why)
{
    complain("%s", why);
    write_errors(stderr, &shown->run);
    exit(EXIT_TROUBLE);
}

static void run_clean(const campaign *job, const aw_variant *stream, trial *result)
{
    finding harm = run_trial(job, stream, result);
    char why[160];

    if (first_miss(result)) {
        complain("%s", first_miss(result));
        give_up(result, "the command must pass on the tapes as they are");
    }
    if (harm.kind == HANG)
        give_up(result,
                "the command does not exit on the stream as it is; --timeout gives it longer");
    if (result->run.exit_status) {
        snprintf(why, sizeof why, "the command fails on the stream as it is, with exit status %d%s",
                 result->run.exit_status,
                 job->http && !result->run.has_read ? ", and makes no request" : "");
        give_up(result, why);
    }
    if (!result->run.has_read)
        give_up(result, job->http ? "the command makes no request; it must take its URL from "
                                    "AGENTWIRE_URL, or another variable of proxy"
                                  : "the command does not read the stream from its stdin; for one "
                                    "that makes a request, use --http");
}

static void require_printed_calls(const campaign *job)
{
    size_t whole = 0;

    for (const subject *next = job->subjects; next < job->subjects + job->subject_count; next++)
        whole += next->held.call_count - next->held.cut_count - next->held.malformed_count;
    if (whole && !count_printed_calls(&job->clean))
        give_up(&job->clean, "with --calls, the command must print a line "
                             "{\"name\":...,\"arguments\":...} for each call, and it prints none");
}

void calibrate(campaign *job)
{
    aw_variant file = job->tapes ? (aw_variant){0} : load_file(job, job->args->operands[0]);
    const aw_variant *stream = job->tapes ? NULL : &file;
    trial first = {0};

    job->timeout_us =
        option_us(job->args, "timeout", SECOND, job->tapes ? 300 * SECOND : 15 * SECOND);
    run_clean(job, stream, &first);
    run_clean(job, stream, &job->clean);
    if (job->tapes)
        load_used_tapes(job);
    if (job->prints_calls)
        require_printed_calls(job);
    job->timeout_us = option_us(job->args, "timeout", SECOND, 3 * SECOND + 20 * job->clean.run.us);
    job->is_steady = same_output(&first, &job->clean);
    if (!job->is_steady)
        complain("the command's output differs from run to run, so it is not compared");
    else if (!job->clean.run.out.start.len && !job->tapes)
        complain("the command prints nothing, so a wrong result cannot be seen");
    free_trial(job, &first);
}
