#include "base/str.h"
#include "support/test.h"

#include <agentwire/recording.h>

#include <stdio.h>
#include <unistd.h>

#define KEY "sk-9fQ2/x7Lm+Vb4Rt8Zc1Hn6Wd"
#define STARS "***************************"
#define DELTA(text) "data: {\"id\":\"a\",\"delta\":\"" text "\"}\n\n"

static char played[8192];

/* Records `stream` in pieces of `size` bytes, and leaves what the recording holds in `played`. */
static aw_status record(const aw_allocator *allocator, aw_str stream, size_t size, bool ends)
{
    FILE *file = tmpfile();
    aw_secrets *secrets = aw_secrets_new(allocator);
    aw_unpacker *unpacker = aw_unpacker_new(NULL);
    aw_recorder *recorder = NULL;
    aw_timed_bytes piece;
    aw_status status = secrets ? aw_secrets_add(secrets, AW_STR(KEY)) : AW_ERR_NOMEM;

    if (status == AW_OK)
        status =
            aw_secrets_add_pattern(secrets, AW_STR("PIN\\d+|(?<=card )\\d{4}|\\d{9}|é+\\S"), NULL);
    if (status == AW_OK &&
        (status = aw_recorder_start(allocator, fileno(file), NULL, &recorder)) == AW_OK)
        aw_recorder_hide(recorder, secrets);
    for (size_t at = 0; status == AW_OK && at < stream.len; at += size) {
        piece = (aw_timed_bytes){{stream.data + at, aw_least(size, stream.len - at)}, at};
        status = aw_recorder_add(recorder, piece);
    }
    if (status == AW_OK && ends)
        status = aw_recorder_end(recorder, &(aw_ending){.kind = AW_ENDING_CLOSED});
    lseek(fileno(file), 0, SEEK_SET);
    memset(played, 0, sizeof played);
    while (aw_unpacker_read(unpacker, fileno(file), &piece, NULL) == AW_OK)
        strncat(played, piece.bytes.data, piece.bytes.len);
    aw_unpacker_free(unpacker);
    aw_recorder_free(recorder);
    aw_secrets_free(secrets);
    fclose(file);
    return status;
}

/* A stream, and its recording if that differs. */
static const char *const streams[][2] = {
    {"no ssk" KEY ", nor " KEY, "no ssk" STARS ", nor " STARS},
    {DELTA("sk-9fQ2\\/x7Lm\\u002BVb4Rt8Zc1Hn6Wd\\n"), DELTA(STARS "\\n")},
    {DELTA("?k=sk-9fQ2%2Fx7Lm%2b") DELTA("Vb4Rt8Zc1Hn6Wd"),
     DELTA("?k=*****************") DELTA("**************")},
    {DELTA("is sk-9") DELTA("") DELTA("fQ2/x7Lm+Vb4Rt8Z") DELTA("c1Hn6Wd.") DELTA("c1"),
     DELTA("is ****") DELTA("") DELTA("****************") DELTA("*******.") DELTA("c1")},
    /* Arguments, with their own escapes. */
    {DELTA("[\\\"sk-9fQ2\\\\") DELTA("/x7Lm\\\\u00") DELTA("2bVb4Rt8Zc1Hn6Wd\\\""),
     DELTA("[\\\"*******") DELTA("*****") DELTA("***************\\\"")},
    /* Another call comes between. */
    {DELTA("sk-9fQ2/x7Lm+Vb4R") DELTA("two") DELTA("t8Zc1Hn6Wd"),
     DELTA("*****************") DELTA("two") DELTA("**********")},
    {DELTA("sk-9f") DELTA("sk-9f") DELTA("Q2/x7Lm+Vb4Rt8Zc1Hn6Wd") DELTA("Q2/x7Lm+Vb4Rt8Zc1Hn6Wd"),
     DELTA("*****") DELTA("*****") DELTA("**********************") DELTA("**********************")},
    /* Snapshots. */
    {DELTA("a sk-9f") DELTA("a sk-9fQ2/x7") DELTA("a " KEY),
     DELTA("a *****") DELTA("a **********") DELTA("a " STARS)},
    /* Cut short. */
    {DELTA("sk-9fQ2/x7Lm+Vb4Rt...") "sk-9fQ2/x7Lm+Vb4",
     DELTA("******************...") "****************"},
    /* Patterns. A short match gets five stars, and a number stays one. */
    {DELTA("P") DELTA("IN12") DELTA("3 PIN") DELTA("."),
     DELTA("*") DELTA("****") DELTA("* PIN") DELTA(".")},
    {DELTA("card") DELTA(" 12") DELTA("3456"), DELTA("card") DELTA(" ***") DELTA("**56")},
    {DELTA("{\\\"n\\\":1234") DELTA("56789}"), DELTA("{\\\"n\\\":9999") DELTA("99999}")},
    {DELTA("\\u00e9ééé\\ud83d") DELTA("\\ude00!"), DELTA("*****") DELTA("!")},
    {"{\"PIN12\":{\"id\":\"PIN34\"},\"PIN56\":\"PIN78\"}",
     "{\"*****\":{\"id\":\"*****~1~\"},\"*****~2~\":\"*****\"}"},
    {"Bad PIN12\r\n: PIN34\ndata: {\"a\":\"PIN56", "Bad *****\r\n: *****\ndata: {\"a\":\"*****"},
    {DELTA("its") DELTA("sk-9") DELTA("000 keys") DELTA("sk-9fQ2"), NULL},
};

START_TEST(a_secret_is_starred_however_the_reads_fall)
{
    aw_str stream = aw_str_from(streams[_i][0]);

    for (size_t size = 1; size <= stream.len; size++) {
        ck_assert_int_eq(record(NULL, stream, size, true), AW_OK);
        ck_assert_str_eq(played, streams[_i][1] ? streams[_i][1] : streams[_i][0]);
    }
}
END_TEST

START_TEST(a_secret_that_comes_letter_by_letter_is_starred)
{
    const char *text = "as " KEY " 6Wd";
    const size_t step = strlen(DELTA("x"));
    char stream[4096];
    char shown[64] = "";

    for (size_t i = 0; text[i]; i++)
        sprintf(stream + i * step, DELTA("%c"), text[i]);
    ck_assert_int_eq(record(NULL, aw_str_from(stream), _i ? step : sizeof stream, true), AW_OK);
    for (size_t i = 0; text[i]; i++)
        shown[i] = played[i * step + strcspn(DELTA("x"), "x")];
    ck_assert_str_eq(shown, "as " STARS " 6Wd");
}
END_TEST

START_TEST(only_the_start_of_a_secret_is_held_back)
{
    record(NULL, AW_STR(DELTA("a cat") DELTA("has s")), strlen(DELTA("a cat")), false);
    ck_assert_str_eq(played, DELTA("a cat"));
}
END_TEST

START_TEST(a_failed_allocation_shows_no_secret)
{
    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        aw_status status = record(&allocator, aw_str_from(streams[2][0]), 50, true);
        ck_assert_int_eq(status, has_refused(&memory) ? AW_ERR_NOMEM : AW_OK);
        ck_assert_ptr_null(strstr(played, "x7Lm"));
    }
}
END_TEST

START_TEST(a_message_loses_the_pieces_of_a_secret_and_keeps_its_words)
{
    char message[] = "\"no-key-req\" is required by sk-no-key-required";
    aw_secrets *secrets = aw_secrets_new(NULL);

    aw_secrets_add_header(secrets, AW_STR("authorization"), AW_STR("Bearer sk-no-key-required"));
    aw_secrets_add_header(secrets, AW_STR("X-Mode"), AW_STR("required"));
    ck_assert(aw_secrets_hide(secrets, message, strlen(message)));
    ck_assert_str_eq(message, "\"**********\" is required by ******************");
    aw_secrets_free(secrets);
}
END_TEST

/* What is stored of `text`, a part of a request with this key in a header. */
static const char *redacted(const char *key, const char *text, aw_redaction how)
{
    aw_secrets *shared = aw_secrets_new(NULL);
    aw_secrets *secrets = aw_secrets_new(NULL);
    aw_str shown;

    aw_secrets_add_pattern(shared, AW_STR("/tmp/\\w+"), NULL);
    aw_secrets_include(secrets, shared);
    aw_secrets_add_header(secrets, AW_STR("X-Api-Key"), aw_str_from(key));
    aw_secrets_add_body(secrets, aw_str_from(text));
    ck_assert_int_eq(aw_secrets_redact(secrets, aw_str_from(text), how, &shown), AW_OK);
    snprintf(played, sizeof played, "%.*s", (int)shown.len, shown.data);
    aw_secrets_free(secrets);
    aw_secrets_free(shared);
    return played;
}

START_TEST(requests_that_differ_only_in_their_secrets_are_stored_alike)
{
    const char *stored = "{\"api_key\":\"*****\", \"input\":\"token: abc, ***** in *****, *****\"}";

    ck_assert_str_eq(redacted(KEY,
                              "{\"api_key\":\"hunter-2\", \"input\":\"token: abc, " KEY
                              " in /tmp/a, hunter-2\"}",
                              AW_REDACT_BODY),
                     stored);
    ck_assert_str_eq(redacted("x",
                              "{\"api_key\":\"\", \"input\":\"token: abc, " STARS
                              " in /tmp/other, *****~1~\"}",
                              AW_REDACT_BODY),
                     stored);
    ck_assert_str_eq(
        redacted(KEY, "/v1/sk-9fQ2%2Fx7Lm%2BVb4Rt8Zc1Hn6Wd?alt=sse&key=a", AW_REDACT_TARGET),
        "/v1/*****?alt=sse&key=*****");
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_secret_is_starred_however_the_reads_fall, streams);
    tcase_add_loop_test(tests, a_secret_that_comes_letter_by_letter_is_starred, 0, 2);
    tcase_add_test(tests, requests_that_differ_only_in_their_secrets_are_stored_alike);
    tcase_add_test(tests, only_the_start_of_a_secret_is_held_back);
    tcase_add_test(tests, a_failed_allocation_shows_no_secret);
    tcase_add_test(tests, a_message_loses_the_pieces_of_a_secret_and_keeps_its_words);
}
