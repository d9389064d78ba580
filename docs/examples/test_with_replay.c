/* A Check test of code that consumes a stream, under seeded chunking and cuts.
 *
 *     cc test_with_replay.c $(pkg-config --cflags --libs check) -lagentwire -o test_with_replay
 *     ./test_with_replay run.jsonl
 */
#include <agentwire.h>

#include <check.h>
#include <stdlib.h>

static const char *stream_path;

/* The code under test: put your own here. */
typedef struct {
    aw_reader *reader;
    int calls;
} consumer;

static void take_events(consumer *self)
{
    const aw_event *event;

    while (aw_reader_next(self->reader, &event) == AW_OK)
        if (event->kind == AW_EVENT_CALL && aw_call_json(event->call).data)
            self->calls++;
}

static bool consume(void *context, aw_str bytes)
{
    consumer *self = context;

    aw_reader_feed(self->reader, bytes.data, bytes.len);
    take_events(self);
    return true;
}

/* Returns the number of calls, or -1 if the consumer saw that the run did not end well. */
static int run_consumer(aw_replay_plan plan)
{
    consumer self = {aw_reader_new(NULL), 0};
    aw_error error;

    aw_status status = aw_replay_file(stream_path, &plan, consume, &self, &error);
    ck_assert_msg(status == AW_OK, "%s", error.message);
    aw_reader_finish(self.reader);
    take_events(&self);
    bool whole = aw_reader_outcome(self.reader) == AW_OUTCOME_OK;
    aw_reader_free(self.reader);
    return whole ? self.calls : -1;
}

START_TEST(chunking_changes_nothing)
{
    int calls = run_consumer((aw_replay_plan){0});

    ck_assert_int_gt(calls, 0);
    ck_assert_int_eq(run_consumer((aw_replay_plan){.chunk = AW_CHUNK_RANDOM, .seed = (uint64_t)_i}),
                     calls);
}
END_TEST

START_TEST(a_cut_stream_is_no_success)
{
    ck_assert_int_eq(run_consumer((aw_replay_plan){.cut = {AW_AFTER_EVENTS, (uint64_t)_i}}), -1);
}
END_TEST

int main(int argc, char **argv)
{
    Suite *suite = suite_create("consumer");
    TCase *tests = tcase_create("replayed");
    SRunner *runner = srunner_create(suite);

    stream_path = argc > 1 ? argv[1] : "run.jsonl";
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, chunking_changes_nothing, 0, 20);
    tcase_add_loop_test(tests, a_cut_stream_is_no_success, 0, 5);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
