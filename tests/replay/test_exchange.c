#include "support/test.h"

#include <agentwire/recording.h>

#include <stdio.h>
#include <unistd.h>

#define HEADER(members) "{\"agentwire\":\"recording\",\"version\":1," members "}\n"
#define GET "\"request\":{\"method\":\"GET\",\"path\":\"/\"}"

static const aw_header headers[] = {{"retry-after", "1"}};

/* The caller frees the unpacker, which has read the header. */
static aw_unpacker *round_trip(aw_str body)
{
    aw_exchange_info sent = {{"POST", "/v1?a=b", body, .content_type = "text/x"},
                             429,
                             headers,
                             1,
                             7,
                             .is_scrubbed = true};
    aw_unpacker *unpacker = aw_unpacker_new(NULL);
    FILE *file = tmpfile();
    aw_recorder *recorder;
    aw_timed_bytes piece;

    ck_assert_int_eq(
        aw_recorder_start(NULL, fileno(file), &(aw_origin){.exchange = &sent}, &recorder), AW_OK);
    aw_recorder_free(recorder);
    lseek(fileno(file), 0, SEEK_SET);
    ck_assert_int_eq(aw_unpacker_read(unpacker, fileno(file), &piece, NULL), AW_END);
    fclose(file);
    return unpacker;
}

START_TEST(a_request_comes_back_as_it_was)
{
    const aw_str bodies[] = {AW_STR("{\"n\":1.50}"), AW_STR("a=1&b=\"\r\n"), AW_STR("\0\xFF{}"),
                             AW_STR("{\"cut\":"), AW_STR("")};

    for (size_t i = 0; i < AW_COUNT(bodies); i++) {
        aw_unpacker *unpacker = round_trip(bodies[i]);
        const aw_exchange_info *read = aw_unpacker_origin(unpacker)->exchange;
        ck_assert(aw_str_equal(read->request.body, bodies[i]));
        ck_assert_str_eq(read->request.path, "/v1?a=b");
        ck_assert_str_eq(read->request.content_type, "text/x");
        ck_assert(read->status == 429 && read->order == 7 && read->is_scrubbed && !read->is_paced);
        ck_assert_uint_eq(read->header_count, 1);
        ck_assert_str_eq(read->headers[0].value, "1");
        aw_unpacker_free(unpacker);
    }
}
END_TEST

START_TEST(a_damaged_exchange_is_an_error)
{
    static const char *const files[] = {
        HEADER("\"request\":{\"method\":\"GET\"}"),
        HEADER("\"request\":{\"method\":\"PUT\",\"path\":\"/\",\"body_base64\":\"!\"}"),
        HEADER("\"request\":{\"method\":\"PUT\",\"path\":\"/\",\"body_text\":1}"),
        HEADER(GET ",\"status\":\"200\""),
        HEADER(GET ",\"status\":100"),
        HEADER(GET ",\"headers\":{\"a\":\"b\\r\\nSet-Cookie: c\"}"),
        HEADER(GET ",\"headers\":[\"a\"]"),
        HEADER(GET ",\"content_type\":\"a\\nb\""),
    };

    for (size_t i = 0; i < AW_COUNT(files); i++) {
        aw_unpacker *unpacker = aw_unpacker_new(NULL);
        aw_timed_bytes piece;
        aw_unpacker_lend(unpacker, files[i], strlen(files[i]));
        ck_assert_int_eq(aw_unpacker_next(unpacker, &piece, NULL), AW_ERR_INVALID);
        aw_unpacker_free(unpacker);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_request_comes_back_as_it_was);
    tcase_add_test(tests, a_damaged_exchange_is_an_error);
}
