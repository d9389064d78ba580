#include "stats.h"

#include "base/path.h"
#include "common/totals/tally.h"
#include "input/input.h"
#include "input/jobs.h"
#include "input/reading.h"

#include <stdlib.h>

typedef struct {
    reading setup;
    totals all;
    aw_reader *reader;
    tally *stream;
} counting;

static void take_event(void *context, const aw_event *event)
{
    counting *job = context;

    tally_event(job->stream, event, input_is_recorded() ? input_time_us() : -1);
    if (event->kind != AW_EVENT_RECORD)
        aw_reader_skip_events(job->reader, needless_events(job->stream));
}

static int count_stream(void *context, const char *path)
{
    counting *job = context;
    buffer packed = {0};

    job->stream = start_tally(input_name(path));
    int status = read_stream(&job->setup, job->reader, path, take_event, job);
    end_tally(job->stream, aw_reader_record_count(job->reader) ? &packed : NULL);
    hand_back(buffer_text(&packed));
    free(packed.data);
    aw_reader_reset(job->reader);
    return status;
}

static void collect(void *context, aw_str packed)
{
    add_to_totals(&((counting *)context)->all, packed);
}

static int run(const arguments *args)
{
    grouping by = (grouping)option_choice(args, "by", BY_NOTHING);
    counting job = {.setup = start_reading(args, TALLY_EVENTS)};
    stream_counts counts;

    job.setup.counts_failures = true;
    aw_options_set_result_text(job.setup.options, false);
    job.reader = need(aw_reader_new(job.setup.options));
    seed_keys();
    int status = for_each_input(
        args, &(input_task){count_stream, &job, .collect = collect, .counts = &counts});
    aw_reader_free(job.reader);
    close_totals(&job.all);
    if (has_option(args, "json"))
        print_object(&job.all, by, counts.files + counts.responses);
    else
        print_tables(&job.all, by);
    free_totals(&job.all);
    end_reading(&job.setup);
    return status;
}

static const option_spec options[] = {
    {"json", 0, NULL, "Print one JSON object"},
    {"by", 0, "tool|model|day|file", "Print this table alone, with all its rows"},
    {0},
};

const command stats_command = {
    .name = "stats",
    .operands = "[PATH...]",
    .summary = "Count the calls, failures, durations and tokens of streams and logs",
    .example = "agentwire stats --by day logs/",
    .options = {options, job_options, reading_options},
    .run = run,
};
