/* agentwire, through its public API with default options, on the peers' command line.
 * It is fed 64 KiB at a time, or with `--mode record` one record at a time.
 * `--mode record-late` also leaves out the events of violations, which then show in the verdict
 * alone. With `--mode lint` it lints, and any error stops it. `--mode uncached` turns the caches
 * off, and `--mode latency` feeds by record and reports how long each took, clock included. */
#include "peers/driver.h"

#include <agentwire.h>

#include <inttypes.h>

enum { FEED_SIZE = 64 * 1024 };

static aw_options *options;
static size_t *record_ends; /* NULL unless each record is fed alone. */

static uint64_t *latencies; /* In nanoseconds, by record; NULL unless they are measured. */
static size_t feed_count;

static slice to_slice(aw_str text)
{
    return slice_of(text.data, text.len);
}

static void take_events(job *j, aw_reader *reader)
{
    const aw_event *event;
    aw_status status;

    while ((status = aw_reader_next(reader, &event)) == AW_OK) {
        if (event->kind == AW_EVENT_TEXT || event->kind == AW_EVENT_RESULT) {
            j->text_bytes += event->text.len;
        } else if (event->kind == AW_EVENT_CALL) {
            aw_call_status wanted = j->tools.p ? AW_CALL_VALID : AW_CALL_UNCHECKED;
            aw_call_status got = aw_call_get_status(event->call);
            complete(j, to_slice(aw_call_text(event->call)), got == wanted || got == AW_CALL_VALID);
        } else if (event->kind == AW_EVENT_CALL_DONE) {
            complete_output(j, to_slice(aw_call_output(event->call)));
        } else if (event->kind == AW_EVENT_DIAGNOSTIC && event->diagnostic->severity == AW_ERROR &&
                   strcmp(j->mode, "lint") == 0) {
            die(event->diagnostic->message);
        }
    }
    if (status < 0)
        die(aw_status_text(status));
}

static uint64_t nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void pass(job *j)
{
    aw_reader *reader = aw_reader_new(options);

    if (!reader)
        die("out of memory");
    for (size_t at = 0, feed = 0; at < j->input.n; feed++) {
        size_t end = record_ends ? record_ends[feed] : at + FEED_SIZE;
        end = end < j->input.n ? end : j->input.n;
        uint64_t start = latencies ? nanoseconds() : 0;
        aw_reader_lend(reader, j->input.p + at, end - at);
        take_events(j, reader);
        if (latencies)
            latencies[feed] = nanoseconds() - start;
        at = end;
    }
    aw_reader_finish(reader);
    take_events(j, reader);
    if (aw_reader_is_broken(reader) || aw_reader_outcome(reader) != AW_OUTCOME_OK)
        die("the stream is broken");
    j->stencil_hit_rate =
        (double)aw_reader_cached_count(reader) / (double)aw_reader_record_count(reader);
    aw_reader_free(reader);
}

/* A record ends after the line that holds its JSON, and any blank lines. */
static size_t *find_record_ends(slice input)
{
    buffer ends = {0};

    for (size_t at = 0; at < input.n;) {
        bool is_field = input.p[at] == 'e' || input.p[at] == 'i';
        at += strcspn(input.p + at, "\n");
        at += strspn(input.p + at, "\r\n");
        if (!is_field || at >= input.n)
            append(&ends, slice_of((const char *)&at, sizeof at));
    }
    feed_count = ends.n / sizeof(size_t);
    return (size_t *)(void *)ends.p;
}

static int by_size(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int report_latency(job *j)
{
    latencies = calloc(feed_count + 1, sizeof *latencies);
    if (!latencies)
        die("out of memory");
    for (int i = 0; i < j->repeat; i++) {
        reset_job(j);
        pass(j);
    }
    qsort(latencies, feed_count, sizeof *latencies, by_size);
    printf("{\"calls\":%zu,\"median_ns\":%" PRIu64 ",\"p99_ns\":%" PRIu64 "}\n", j->completed,
           latencies[feed_count / 2], latencies[feed_count * 99 / 100]);
    return j->invalid != 0;
}

int main(int argc, char **argv)
{
    static job j;
    static aw_tools *tools;
    aw_error error;

    configure(&j, argc, argv);
    bool timed = strcmp(j.mode, "latency") == 0;
    bool uncached = strcmp(j.mode, "uncached") == 0;
    bool late = strcmp(j.mode, "record-late") == 0;
    if (timed || late || strcmp(j.mode, "record") == 0)
        record_ends = find_record_ends(view(&j.input));
    else if (*j.mode && !uncached && strcmp(j.mode, "lint") != 0)
        die("MODE is record, record-late, latency, uncached or lint");
    options = aw_options_new(NULL);
    tools = aw_tools_new(NULL);
    if (!options || !tools)
        die("out of memory");
    if (j.tools.p && aw_tools_add(tools, (aw_str){j.tools.p, j.tools.n}, NULL, &error) != AW_OK)
        die(error.message);
    aw_options_set_tools(options, tools);
    if (late)
        aw_options_set_events(options, AW_WANT_DEFAULT & ~AW_WANT(AW_EVENT_CALL_VIOLATION));
    if (uncached)
        aw_options_set_caching(options, false);
    if (strcmp(j.mode, "lint") == 0) {
        aw_options_set_linting(options, true);
        aw_options_set_events(options, AW_WANT(AW_EVENT_DIAGNOSTIC));
    }
    return timed ? report_latency(&j) : measure(&j, pass);
}
