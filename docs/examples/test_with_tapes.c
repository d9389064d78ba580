/* A Check test that gets a model's reply to its request from a folder of tapes, with no socket.
 *
 *     cc test_with_tapes.c $(pkg-config --cflags --libs check) -lagentwire -o test_with_tapes
 *     ./test_with_tapes tapes
 */
#include <agentwire.h>

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The code under test: put your own here. In production, `post` would use libcurl. */
typedef bool (*transport)(const char *path, const char *body, aw_bytes_handler handle,
                          void *context);

static bool feed(void *reader, aw_str bytes)
{
    return aw_reader_feed(reader, bytes.data, bytes.len) == AW_OK;
}

/* Stores the name of the tool that the model calls. */
static bool choose_tool(transport post, const char *question, char *tool, size_t size)
{
    aw_reader *reader = aw_reader_new(NULL);
    const aw_event *event;
    char body[256];

    snprintf(
        body, sizeof body,
        "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"%s\"}]}",
        question);
    bool was_answered = post("/v1/chat/completions", body, feed, reader);
    aw_reader_finish(reader);
    while (aw_reader_next(reader, &event) == AW_OK)
        if (event->kind == AW_EVENT_CALL)
            snprintf(tool, size, "%s", aw_call_name(event->call).data);
    aw_reader_free(reader);
    return was_answered;
}

/* The test's transport. */
static aw_store *store;
static aw_error error;

static bool post_to_tapes(const char *path, const char *body, aw_bytes_handler handle,
                          void *context)
{
    aw_request_info request = {.method = "POST", .path = path, .body = aw_str_from(body)};
    aw_stored_reply reply;

    return aw_store_find(store, &request, NULL, &reply, &error) == AW_OK && reply.status == 200 &&
           aw_replay_file(reply.file, NULL, handle, context, &error) == AW_OK;
}

START_TEST(the_model_looks_the_weather_up)
{
    char tool[64] = "";

    ck_assert_msg(choose_tool(post_to_tapes, "Weather in Oslo?", tool, sizeof tool), "%s",
                  error.message);
    ck_assert_str_eq(tool, "weather");
}
END_TEST

START_TEST(another_question_has_no_tape)
{
    char tool[64] = "";

    ck_assert(!choose_tool(post_to_tapes, "Weather in Lima?", tool, sizeof tool));
    ck_assert_ptr_nonnull(strstr(error.message, "differs at /messages/0/content"));
}
END_TEST

int main(int argc, char **argv)
{
    if (aw_store_open(NULL, argc > 1 ? argv[1] : "tapes", NULL, &store, &error) != AW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    Suite *suite = suite_create("agent");
    TCase *tests = tcase_create("from tapes");
    SRunner *runner = srunner_create(suite);

    tcase_add_test(tests, the_model_looks_the_weather_up);
    tcase_add_test(tests, another_question_has_no_tape);
    suite_add_tcase(suite, tests);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    aw_store_free(store);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
