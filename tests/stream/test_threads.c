/* Readers on several threads share one catalogue, one schema and one set of options.
 * `tools/dev test --threads` runs this under ThreadSanitizer. */
#include "support/made_stream.h"
#include "support/stream_trace.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 5 };

/* Patterns are compiled to machine code once they have been used enough, by whoever gets there. */
#define SCHEMA                                                                               \
    "{'properties':{'p':{'pattern':'^(a|b)+[0-9]*$'},'u':{'format':'uri'},'n':{'$ref':'#'}," \
    "'l':{'uniqueItems':true,'items':{'anyOf':[{'enum':[1,'x']},{'multipleOf':0.5}]}}},"     \
    "'patternProperties':{'^x':{'format':'regex'}},'unevaluatedProperties':false}"

#define GOOD "{'p':'ab#','u':'http://h.test/#','l':[1,'x',2.5],'n':{'x':'a+'}}"
#define BAD "{'p':'c#','l':[1,1],'nn':1}"

typedef struct {
    const aw_options *options;
    const aw_schema *answer_schema;
    aw_str stream;
    pthread_barrier_t start;
} shared;

typedef struct {
    shared *job;
    aw_heap heap;
    aw_buf trace;
} worker;

static void read_once(worker *w)
{
    aw_reader *reader = aw_reader_new(w->job->options);

    aw_reader_expect(reader, "answer", w->job->answer_schema);
    w->trace.len = 0;
    trace_reader(&w->heap, reader, w->job->stream, 1000, &w->trace, true);
    aw_buf_append(&w->heap, &w->trace, aw_str_from(aw_reader_feedback(reader)));
    aw_reader_free(reader);
}

static void *work(void *context)
{
    worker *w = context;

    pthread_barrier_wait(&w->job->start);
    for (int round = 0; round < ROUNDS; round++)
        read_once(w);
    return NULL;
}

START_TEST(every_thread_reads_what_one_alone_does)
{
    aw_tools *tools = aw_tools_new(NULL);
    aw_options *options = aw_options_new(NULL);
    aw_schema *schema;
    aw_buf stream = {0};
    worker workers[THREADS + 1];
    pthread_t threads[THREADS];

    ck_assert(
        !aw_tools_add(tools, json_text("[{'name':'f','parameters':" SCHEMA "}]"), NULL, NULL));
    ck_assert(!aw_schema_compile(json_text(SCHEMA), NULL, &schema, NULL));
    aw_options_set_tools(options, tools);
    aw_options_set_linting(options, _i);
    append_pattern(&stream, NIMINAL_RUN NIMINAL_CALL("c", "f", "{'p':'<ab>'}"), 1000);
    append_pattern(&stream, "<" NIMINAL_CALL("g#", "f", GOOD) NIMINAL_CALL("b#", "f", BAD) ">",
                   100);
    append_pattern(&stream, "<" NIMINAL_CALL("a#", "answer", GOOD) ">", 100);
    shared job = {options, schema, .stream = aw_buf_view(&stream)};
    pthread_barrier_init(&job.start, NULL, THREADS);
    for (size_t i = 0; i <= THREADS; i++) {
        workers[i] = (worker){.job = &job};
        aw_heap_init(&workers[i].heap, NULL);
    }

    for (size_t i = 0; i < THREADS; i++)
        ck_assert(!pthread_create(&threads[i], NULL, work, &workers[i]));
    for (size_t i = 0; i < THREADS; i++)
        ck_assert(!pthread_join(threads[i], NULL));
    worker *alone = &workers[THREADS];
    read_once(alone);
    const char *expected = aw_buf_cstring(&alone->trace);
    ck_assert(strstr(expected, "g99 f valid") && strstr(expected, "b99 f invalid") &&
              strstr(expected, "a99 answer valid"));
    for (size_t i = 0; i <= THREADS; i++) {
        assert_text(aw_buf_view(&workers[i].trace), expected);
        aw_buf_free(&workers[i].heap, &workers[i].trace);
    }
    aw_buf_free(test_heap(), &stream);
    aw_schema_free(schema);
    aw_options_free(options);
    aw_tools_free(tools);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_thread_reads_what_one_alone_does, 0, 2);
}
