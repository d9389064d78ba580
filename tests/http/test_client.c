#include "http/scripted_server.h"
#include "support/test.h"

#include <agentwire/http.h>
#include <curl/curl.h>

#define OK "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"
#define STATUS(code, headers, body) "HTTP/1.1 " #code " X\r\n" headers "\r\n" body
#define RUN(type) "data: {\"type\":\"RUN_" type "\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
#define CALL(type, more) "data: {\"type\":\"TOOL_CALL_" type "\",\"toolCallId\":\"c\"" more "}\n\n"
#define OPENING RUN("STARTED") "id: 1\n" CALL("START", ",\"toolCallName\":\"f\"")
#define FIRST_HALF "id: 2\n" CALL("ARGS", ",\"delta\":\"[1\"")
#define REST "id: 3\n" CALL("ARGS", ",\"delta\":\"2]\"") "id: 4\n" CALL("END", "") RUN("FINISHED")
#define DELTA(text) CALL("ARGS", ",\"delta\":\"" text "\"")
#define WHOLE OPENING FIRST_HALF REST

static scripted_server server;
static aw_request *request;
static aw_reader *reader;
static aw_error error;
static char arguments[64];
static aw_event_kind stop_at;

static void set_up(void)
{
    server = (scripted_server){0};
    arguments[0] = '\0';
    stop_at = AW_EVENT_RECORD; /* Never delivered. */
    request = NULL;
    reader = aw_reader_new(NULL);
}

static void tear_down(void)
{
    aw_request_free(request);
    aw_reader_free(reader);
}

#define SCRIPT(...) begin((scripted_reply[MOST_REPLIES]){__VA_ARGS__})

static void begin(const scripted_reply *script)
{
    memcpy(server.script, script, sizeof server.script);
    start_server(&server);
    request = aw_request_new(NULL, server.url);
    aw_request_set_backoff(request, 0);
}

static scripted_reply closing(const char *text)
{
    return (scripted_reply){text, THEN_CLOSE};
}

static bool take_event(void *context, const aw_event *event)
{
    (void)context;
    if (event->kind == AW_EVENT_CALL)
        snprintf(arguments, sizeof arguments, "%.*s", AW_QUOTED(aw_call_json(event->call)));
    return event->kind != stop_at;
}

static aw_status stream(void)
{
    aw_status status = aw_http_stream(request, reader, take_event, NULL, &error);

    stop_server(&server);
    return status;
}

static aw_status fetch(void)
{
    aw_status status = aw_http_fetch(request, &error);

    stop_server(&server);
    return status;
}

#define assert_has(text, part) ck_assert_msg(strstr(text, part), "no %s in: %s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "%s in: %s", part, text)

START_TEST(a_post_streams_into_the_reader)
{
    SCRIPT(closing(OK WHOLE));
    aw_request_set_timeout(request, AW_TIMEOUT_CONNECT, 0);
    aw_request_add_header(request, "X-Tenant", "blue");
    aw_request_set_body(request, AW_STR("{\"a\":1}"));
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_str_eq(arguments, "[12]");
    ck_assert_int_eq(aw_reader_outcome(reader), AW_OUTCOME_OK);
    assert_text(aw_request_response(request)->content_type, "text/event-stream");
    assert_has(server.requests[0], "POST / HTTP/1.1");
    assert_has(server.requests[0], "Accept: text/event-stream\r\n");
    assert_has(server.requests[0], "Content-Type: application/json\r\n");
    assert_has(server.requests[0], "X-Tenant: blue\r\n");
    assert_has(server.requests[0], "\r\n\r\n{\"a\":1}");
}
END_TEST

START_TEST(a_fetch_gives_status_and_body)
{
    SCRIPT(closing(STATUS(503, "", "")), closing(STATUS(201, "", "{\"id\":7}")));
    ck_assert_int_eq(fetch(), AW_OK);
    ck_assert_int_eq(aw_request_response(request)->status, 201);
    assert_text(aw_request_response(request)->body, "{\"id\":7}");
}
END_TEST

static const char *const refusals[][2] = {
    {STATUS(401, "", "{\"error\":{\"message\":\"Bad key\"}}"), "HTTP 401: Bad key"},
    {STATUS(404, "", "{\"error\":\"no model\"}"), "HTTP 404: no model"},
    {STATUS(410, "", "{\"detail\":\"gone\"}"), "HTTP 410: gone"},
    {STATUS(501, "", "a\033[2J\nb\n"), "HTTP 501: a?[2J b"},
    {STATUS(403, "", "sk-secret is wrong"), "HTTP 403: ********* is wrong"},
    {STATUS(400, "", ""), "HTTP 400"},
};

START_TEST(a_refusal_is_final_and_shows_the_servers_message)
{
    SCRIPT(closing(refusals[_i][0]));
    aw_request_add_header(request, "Authorization", "Bearer sk-secret");
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_str_eq(error.message, refusals[_i][1]);
    ck_assert_uint_eq(server.count, 1);
    ck_assert_uint_eq(aw_reader_record_count(reader), 0);
}
END_TEST

/* The value of an Authorization header, what the server says, and what is shown of that. */
static const char *const echoes[][3] = {
    {"Bearer sk-secret ", "Bearer sk-secret, or Bearer", "Bearer *********, or Bearer"},
    {"Token token=\"hunter2\", a=1", "no token hunter2", "no token *******"},
    {"Key my-id:hunter2", "not hunter2", "not *******"},
    {"tenant-9f8e7d", "tenant-9f8e7d of tenant", "************* of ******"},
    {"sk-0123456789", "sk-01234567...", "***********..."},
    {"abcdefgh/ijklmnop", "[\"abcdefgh\\/ijklmnop\"]", "[\"******************\"]"},
    {"", "Basic bWU6cGFzcyB3b3Jk", "Basic ****************"},
    {"", "pass word, pass%20word", "*********, ***********"},
    {"", "no api-version 2024-01", "no api-version *******"},
};

START_TEST(an_echoed_secret_is_hidden_in_any_shape)
{
    char reply[128];
    char url[128];

    snprintf(reply, sizeof reply, STATUS(401, "", "%s"), echoes[_i][1]);
    SCRIPT(closing(reply));
    snprintf(url, sizeof url, "http://me:pass%%20word@%.50s?api-version=2024-01",
             server.url + strlen("http://"));
    aw_request_free(request);
    request = aw_request_new(NULL, url);
    aw_request_add_header(request, "X-Tenant", "tenant");
    aw_request_add_header(request, "Authorization", echoes[_i][0]);
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_str_eq(error.message + strlen("HTTP 401: "), echoes[_i][2]);
}
END_TEST

START_TEST(a_secret_is_hidden_in_the_address_of_a_redirect)
{
    SCRIPT(closing(STATUS(302, "Location: /expired/sk-secret\r\n", "")));
    aw_request_add_header(request, "X-Api-Key", "sk-secret");
    aw_request_set_body(request, AW_STR("{}"));
    ck_assert_int_eq(stream(), AW_ERR_IO);
    assert_has(error.message, "/expired/********* is not followed");
}
END_TEST

static bool keep_message(void *context, const aw_event *event)
{
    if (event->kind == AW_EVENT_DIAGNOSTIC)
        snprintf(context, sizeof error.message, "%s", event->diagnostic->message);
    return true;
}

START_TEST(a_diagnostic_hides_a_credential)
{
    char message[sizeof error.message] = "";

    SCRIPT(closing(
        OK RUN("STARTED") "data: {\"type\":\"RUN_ERROR\",\"message\":\"no sk-secret\"}\n\n"));
    aw_request_add_header(request, "X-Api-Key", "sk-secret");
    ck_assert_int_eq(aw_http_stream(request, reader, keep_message, message, &error), AW_OK);
    stop_server(&server);
    assert_has(message, "no *********");
}
END_TEST

START_TEST(the_handler_stops_the_transfer)
{
    SCRIPT({OK OPENING FIRST_HALF, THEN_STALL});
    stop_at = AW_EVENT_CALL_START;
    ck_assert_int_eq(stream(), AW_MORE);
    ck_assert_uint_eq(server.count, 1);
}
END_TEST

static const scripted_reply interruptions[] = {
    {OK OPENING FIRST_HALF, THEN_CLOSE},
    {OK OPENING FIRST_HALF "id: 3\ndata: {\"type\":\"TOO", THEN_CLOSE},
    {OK OPENING FIRST_HALF "id: 3\ndata: {\"type\":\"TOO", THEN_RESET},
    {STATUS(200, "Content-Length: 9999\r\n", OPENING FIRST_HALF), THEN_CLOSE},
};

START_TEST(a_cut_stream_resumes_without_duplicates)
{
    SCRIPT(interruptions[_i], closing(STATUS(502, "", "")), closing(OK FIRST_HALF REST));
    aw_request_add_header(request, "last-event-id", "0");
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_str_eq(arguments, "[12]");
    ck_assert(!aw_reader_is_broken(reader));
    assert_has(server.requests[0], "last-event-id: 0\r\n");
    assert_has(server.requests[2], "Last-Event-ID: 2\r\n");
    assert_lacks(server.requests[2], "last-event-id");
}
END_TEST

#define START_WITH_IDS(a, b, c)                                                                    \
    "id: " a "\n" RUN("STARTED") "id: " b "\n" CALL("START", ",\"toolCallName\":\"f\"") DELTA("[") \
        DELTA("1") "id: " c "\n" DELTA("2")
#define END_WITH_ID(id) "id: " id "\n" DELTA("]") CALL("END", "") RUN("FINISHED")

static const char *const restarts[][2] = {
    {OK START_WITH_IDS("1", "2", "3"), OK START_WITH_IDS("1", "2", "3") END_WITH_ID("4")},
    {OK START_WITH_IDS("x", "b", "m"), OK START_WITH_IDS("x", "b", "m") END_WITH_ID("a")},
    {OK START_WITH_IDS("x", "b", "m"), OK END_WITH_ID("a")},
};

START_TEST(a_server_that_starts_over_doubles_nothing)
{
    SCRIPT(closing(restarts[_i][0]), closing(restarts[_i][1]));
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_str_eq(arguments, "[12]");
    ck_assert(!aw_reader_is_broken(reader));
}
END_TEST

START_TEST(an_event_lost_at_a_reconnect_breaks_the_stream)
{
    SCRIPT(closing(OK OPENING FIRST_HALF), closing(OK END_WITH_ID("4")));
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert(aw_reader_is_broken(reader));
}
END_TEST

START_TEST(reconnects_without_progress_are_limited)
{
    SCRIPT(closing(OK OPENING), closing(OK), closing(OK FIRST_HALF), closing(OK), closing(OK));
    aw_request_set_reconnects(request, 2);
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_uint_eq(server.count, 5);
    ck_assert_int_eq(aw_reader_outcome(reader), AW_OUTCOME_TRUNCATED);
}
END_TEST

static const char *const unresumable[] = {
    OK RUN("STARTED"),
    OK OPENING DELTA("1"),
    OK OPENING DELTA("1") DELTA("2") FIRST_HALF DELTA("3"),
    OK OPENING FIRST_HALF "id: 2\n" DELTA("3"),
    OK RUN("STARTED") "id: 1\vX-Evil: 1\n" CALL("START", ",\"toolCallName\":\"f\""),
};

START_TEST(a_stream_without_a_usable_id_is_not_asked_for_again)
{
    SCRIPT({unresumable[_i], THEN_RESET});
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_uint_eq(server.count, 1);
    ck_assert_int_eq(aw_reader_outcome(reader), AW_OUTCOME_TRUNCATED);
}
END_TEST

static const scripted_reply temptations[] = {
    {OK OPENING, THEN_RESET},          {"", THEN_CLOSE},
    {STATUS(429, "", ""), THEN_CLOSE}, {STATUS(500, "", ""), THEN_CLOSE},
    {STATUS(503, "", ""), THEN_CLOSE}, {STATUS(307, "Location: /again\r\n", ""), THEN_CLOSE},
};

START_TEST(a_post_is_sent_once)
{
    SCRIPT(temptations[_i]);
    aw_request_set_body(request, AW_STR("{}"));
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_uint_eq(server.count, 1);
}
END_TEST

START_TEST(a_post_is_sent_again_if_the_caller_allows)
{
    SCRIPT(closing(STATUS(429, "", "")), closing(STATUS(307, "Location: /b\r\n", "")),
           closing(STATUS(200, "", "done")));
    aw_request_set_body(request, AW_STR("{}"));
    aw_request_allow_resending(request);
    ck_assert_int_eq(fetch(), AW_OK);
    assert_has(server.requests[2], "POST /b ");
}
END_TEST

START_TEST(too_many_requests_is_waited_out_beyond_the_reconnect_count)
{
    scripted_reply busy = closing(STATUS(429, "", "{\"status\":\"provisioning\"}"));

    SCRIPT(busy, busy, busy, busy, closing(OK WHOLE));
    aw_request_set_reconnects(request, 1);
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_str_eq(arguments, "[12]");
}
END_TEST

static bool note_wait(void *waited, const char *cause, uint64_t wait_ms)
{
    (void)cause;
    *(uint64_t *)waited = wait_ms;
    return false;
}

START_TEST(retry_after_is_a_floor)
{
    uint64_t waited = 0;

    SCRIPT(closing(STATUS(429, "Retry-After: 40\r\n", "")));
    aw_request_set_backoff(request, 500);
    aw_request_on_retry(request, note_wait, &waited);
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_uint_ge(waited, 40000);
    ck_assert_uint_le(waited, 40500);
}
END_TEST

START_TEST(the_streams_retry_field_is_a_floor)
{
    uint64_t waited = 0;

    SCRIPT(closing(OK "retry: 9000\n\n" OPENING "retry: 7000\n" FIRST_HALF));
    aw_request_on_retry(request, note_wait, &waited);
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_uint_eq(waited, 7000);
}
END_TEST

static const char *const passing_troubles[] = {STATUS(408, "", ""), STATUS(500, "", ""),
                                               STATUS(529, "", "")};

START_TEST(a_get_outlasts_passing_trouble)
{
    scripted_reply trouble = closing(passing_troubles[_i]);

    SCRIPT(trouble, trouble, closing(OK OPENING), trouble, closing(OK FIRST_HALF REST));
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_str_eq(arguments, "[12]");
    ck_assert(!aw_reader_is_broken(reader));
}
END_TEST

START_TEST(retry_after_past_the_deadline_gives_up_at_once)
{
    SCRIPT(closing(STATUS(429, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n", "")));
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert_uint_gt(aw_request_response(request)->retry_after_ms, 300000);
    ck_assert_uint_eq(server.count, 1);
}
END_TEST

static bool is_running_once(void *asked)
{
    return ++*(int *)asked == 1;
}

START_TEST(the_close_hook_decides_after_a_clean_close)
{
    int asked = 0;

    SCRIPT(closing(OK "id: c-0\nevent: ag_ui\n" RUN("STARTED")), closing(OK));
    aw_request_on_close(request, is_running_once, &asked);
    ck_assert_int_eq(stream(), AW_OK);
    ck_assert_int_eq(asked, 2);
    ck_assert_uint_eq(server.count, 2);
}
END_TEST

START_TEST(a_stall_times_out)
{
    SCRIPT({OK RUN("STARTED"), THEN_STALL});
    aw_request_set_timeout(request, _i ? AW_TIMEOUT_TOTAL : AW_TIMEOUT_IDLE, 100);
    ck_assert_int_eq(stream(), AW_ERR_IO);
    ck_assert(aw_request_response(request)->timed_out);
    assert_has(error.message, _i ? "not finished within 0.1 s" : "sent nothing for 0.1 s");
}
END_TEST

START_TEST(credentials_stay_with_their_origin)
{
    scripted_server other = {.script = {closing(OK WHOLE)}};
    char text[256];

    start_server(&other);
    snprintf(text, sizeof text, STATUS(302, "Location: %.60s\r\n", ""), other.url + (_i ? 5 : 0));
    SCRIPT(closing(STATUS(302, "Location: /near\r\n", "")), closing(text));
    aw_request_free(request);
    char url[128];
    snprintf(url, sizeof url, "http://user:secret@%.50s", server.url + strlen("http://"));
    request = aw_request_new(NULL, url);
    aw_request_add_header(request, "X-Api-Key", "secret");
    ck_assert_int_eq(stream(), AW_OK);
    stop_server(&other);
    assert_has(server.requests[1], "X-Api-Key: secret");
    assert_has(server.requests[1], "Authorization: Basic");
    assert_has(other.requests[0], "Accept: text/event-stream");
    assert_lacks(other.requests[0], "secret");
    assert_lacks(other.requests[0], "Authorization");
}
END_TEST

START_TEST(a_redirect_to_another_scheme_is_refused)
{
    SCRIPT(closing(STATUS(302, "Location: file:///dev/null\r\n", "")));
    ck_assert_int_eq(stream(), AW_ERR_IO);
    assert_has(error.message, "only http and https");
}
END_TEST

START_TEST(a_header_with_a_line_break_fails_the_request)
{
    SCRIPT(closing(OK WHOLE));
    ck_assert_int_eq(aw_request_add_header(request, "A", "b\r\nC: d"), AW_ERR_USAGE);
    ck_assert_int_eq(stream(), AW_ERR_USAGE);
    ck_assert_uint_eq(server.count, 0);
}
END_TEST

static const struct {
    const char *reply;
    aw_event_kind stop_at;
    aw_status status;
} attached[] = {
    {OK WHOLE, AW_EVENT_RECORD, AW_OK},
    {OK WHOLE, AW_EVENT_CALL, AW_MORE},
    {STATUS(401, "", WHOLE), AW_EVENT_RECORD, AW_ERR_IO},
};

START_TEST(a_reader_attaches_to_the_callers_multi_handle)
{
    CURLM *multi = curl_multi_init();
    CURL *easy = curl_easy_init();
    int running = 1;

    SCRIPT(closing(attached[_i].reply));
    stop_at = attached[_i].stop_at;
    curl_easy_setopt(easy, CURLOPT_URL, server.url);
    aw_attachment *attachment = aw_http_attach(NULL, easy, reader, take_event, NULL);
    curl_multi_add_handle(multi, easy);
    while (curl_multi_perform(multi, &running) == CURLM_OK && running)
        curl_multi_poll(multi, NULL, 0, 100, NULL);
    CURLcode code = curl_multi_info_read(multi, &running)->data.result;
    ck_assert_int_eq(aw_http_detach(attachment, code, &error), attached[_i].status);
    ck_assert_str_eq(arguments, attached[_i].status < 0 ? "" : "[12]");
    curl_multi_remove_handle(multi, easy);
    curl_easy_cleanup(easy);
    curl_multi_cleanup(multi);
    stop_server(&server);
}
END_TEST

START_TEST(every_failed_allocation_is_survived)
{
    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        scripted_server own = {.script = {closing(STATUS(503, "", "{\"error\":\"busy\"}")),
                                          closing(STATUS(302, "Location: /b\r\n", "")),
                                          closing(OK "body")}};
        aw_status status = AW_ERR_NOMEM;
        start_server(&own);
        aw_request *frail = aw_request_new(&allocator, own.url);
        if (frail) {
            aw_request_set_backoff(frail, 0);
            aw_request_add_header(frail, "A", "b");
            status = aw_http_fetch(frail, NULL);
        }
        aw_request_free(frail);
        stop_server(&own);
        ck_assert_int_eq(status, has_refused(&memory) ? AW_ERR_NOMEM : AW_OK);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_post_streams_into_the_reader);
    tcase_add_test(tests, a_fetch_gives_status_and_body);
    ADD_TABLE_TEST(tests, a_refusal_is_final_and_shows_the_servers_message, refusals);
    ADD_TABLE_TEST(tests, an_echoed_secret_is_hidden_in_any_shape, echoes);
    tcase_add_test(tests, a_secret_is_hidden_in_the_address_of_a_redirect);
    tcase_add_test(tests, a_diagnostic_hides_a_credential);
    tcase_add_test(tests, the_handler_stops_the_transfer);
    ADD_TABLE_TEST(tests, a_cut_stream_resumes_without_duplicates, interruptions);
    ADD_TABLE_TEST(tests, a_server_that_starts_over_doubles_nothing, restarts);
    tcase_add_test(tests, an_event_lost_at_a_reconnect_breaks_the_stream);
    tcase_add_test(tests, reconnects_without_progress_are_limited);
    ADD_TABLE_TEST(tests, a_stream_without_a_usable_id_is_not_asked_for_again, unresumable);
    ADD_TABLE_TEST(tests, a_post_is_sent_once, temptations);
    tcase_add_test(tests, a_post_is_sent_again_if_the_caller_allows);
    tcase_add_test(tests, too_many_requests_is_waited_out_beyond_the_reconnect_count);
    tcase_add_test(tests, retry_after_is_a_floor);
    tcase_add_test(tests, the_streams_retry_field_is_a_floor);
    ADD_TABLE_TEST(tests, a_get_outlasts_passing_trouble, passing_troubles);
    tcase_add_test(tests, retry_after_past_the_deadline_gives_up_at_once);
    tcase_add_test(tests, the_close_hook_decides_after_a_clean_close);
    tcase_add_loop_test(tests, a_stall_times_out, 0, 2);
    tcase_add_loop_test(tests, credentials_stay_with_their_origin, 0, 2);
    tcase_add_test(tests, a_redirect_to_another_scheme_is_refused);
    tcase_add_test(tests, a_header_with_a_line_break_fails_the_request);
    ADD_TABLE_TEST(tests, a_reader_attaches_to_the_callers_multi_handle, attached);
    tcase_add_test(tests, every_failed_allocation_is_survived);
}
