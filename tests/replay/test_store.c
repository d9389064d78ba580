#include "support/test.h"

#include <agentwire/api.h>
#include <agentwire/store.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/agentwire-store-XXXXXX";

static size_t count_files(bool removes)
{
    char pattern[64];
    glob_t found;

    snprintf(pattern, sizeof pattern, "%s/{*,.new*}", folder);
    glob(pattern, GLOB_BRACE, NULL, &found);
    size_t count = found.gl_pathc;
    for (size_t i = 0; removes && i < count; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static void make_folder(void)
{
    ck_assert_ptr_nonnull(mkdtemp(strcpy(folder, "/tmp/agentwire-store-XXXXXX")));
}

static void remove_folder(void)
{
    count_files(true);
    rmdir(folder);
}

static aw_request_info post(const char *body)
{
    return (aw_request_info){"POST", "/v1/chat?key=abcdef123456&b=1", .body = json_text(body)};
}

static aw_status record(aw_store *store, const char *body, const char *reply)
{
    static const aw_header headers[] = {{"Retry-After", "2"}, {"Date", "today"}};
    aw_exchange_info exchange = {post(body), 200, headers, .header_count = 2};
    aw_store_draft *draft;
    const char *file;
    aw_status status =
        aw_store_begin(store, &(aw_origin){.exchange = &exchange}, NULL, false, &draft, NULL);

    if (status == AW_OK)
        status = aw_recorder_add(aw_store_draft_recorder(draft),
                                 (aw_timed_bytes){aw_str_from(reply), 1});
    if (status == AW_OK)
        status =
            aw_recorder_end(aw_store_draft_recorder(draft), &(aw_ending){.kind = AW_ENDING_CLOSED});
    if (status == AW_OK)
        return aw_store_commit(draft, &file, NULL);
    aw_store_discard(draft);
    return status;
}

static aw_store *open_store(void)
{
    aw_store *store;

    ck_assert_int_eq(aw_store_open(NULL, folder, NULL, &store, NULL), AW_OK);
    return store;
}

static const struct {
    const char *taped, *asked;
    const char *difference; /* NULL if they match. */
} pairs[] = {
    {"{'a':[1,{'b':null}],'c':'x'}", " { 'c':'\\u0078', 'a':[10e-1,{'b':null}] }", NULL},
    {"[0,120.50]", "[-0.0,1205e-1]", NULL},
    {"[9007199254740993]", "[9007199254740992]", "at /0:"},
    {"[1,2]", "[2,1]", "at /0: the tape has 1, the request 2"},
    {"{'a':1,'b':2}", "{'a':2,'b':1}", "at /a:"},
    {"{'a':1}", "{'a':'1'}", "at /a:"},
    {"{'a':true}", "{'a':false}", "at /a:"},
    {"{'a':[]}", "{'a':{}}", "at /a:"},
    {"{'a/b':null}", "{}", "at /a~1b: the tape has null, the request nothing"},
    {"[[1],[]]", "[[],[1]]", "at /0/0:"},
    {"{'t':'**a**'}", "{'t':'*a*'}", "at /t:"},
    {"{'api_key':'0123456789abcdef','t':'a'}", "{'api_key':'x','t':'a'}", NULL},
    {"{'api_key':'0123456789abcdef','t':'a'}", "{'api_key':'x','t':'b'}", "at /t:"},
    {"a=1", "a=2", "in the body: the tape has a=1, the request a=2"},
    {"", "{}", "in the body: the tape has nothing"},
};

START_TEST(requests_match_as_values)
{
    aw_store *store = open_store();
    aw_stored_reply reply;
    aw_error error;

    ck_assert_int_eq(record(store, pairs[_i].taped, "yes"), AW_OK);
    aw_store_free(store);
    store = open_store();
    aw_request_info asked = post(pairs[_i].asked);
    aw_status status = aw_store_find(store, &asked, NULL, &reply, &error);
    ck_assert_int_eq(status, pairs[_i].difference ? AW_END : AW_OK);
    if (status == AW_END) {
        ck_assert_msg(strstr(error.message, pairs[_i].difference), "%s", error.message);
    } else {
        assert_text(reply.body, "yes");
        ck_assert_uint_eq(reply.header_count, 1);
        ck_assert_str_eq(reply.headers[0].name, "retry-after");
    }
    aw_store_free(store);
}
END_TEST

/* If the hash changed, users' tapes would be found only slowly, and be recorded under new names. */
START_TEST(a_request_has_the_name_that_it_always_had)
{
    aw_store *store = open_store();
    aw_stored_reply reply;
    const char *body = "{'messages':[{'role':'system','content':'Be "
                       "brief'},{'role':'user','content':'Hi, ../Zoë!'}],'n':1.5}";

    ck_assert_int_eq(record(store, body, ""), AW_OK);
    aw_request_info asked = post(body);
    ck_assert_int_eq(aw_store_find(store, &asked, NULL, &reply, NULL), AW_OK);
    ck_assert_str_eq(strrchr(reply.file, '/'), "/chat-hi-zo-3281e979b531.jsonl");
    aw_store_free(store);
}
END_TEST

START_TEST(a_store_finds_what_another_has_recorded_since_it_was_opened)
{
    aw_store *early = open_store();
    aw_store *other = open_store();
    aw_request_info asked = {"POST", "/v1/chat?b=1", .body = AW_STR("{}")};
    aw_stored_reply reply;

    ck_assert_int_eq(aw_store_try(early, &asked, NULL, &reply, NULL), AW_MORE);
    ck_assert(record(other, "{}", "1") == AW_OK && record(other, "{}", "2") == AW_OK);
    for (int round = 0; round < 2; round++, aw_store_rewind(early))
        for (int i = 0; i < 3; i++) {
            ck_assert_int_eq(aw_store_try(early, &asked, NULL, &reply, NULL), AW_OK);
            assert_text(reply.body, i ? "2" : "1");
            ck_assert_int_eq(reply.is_repeat, i == 2);
        }
    aw_store_free(early);
    aw_store_free(other);
}
END_TEST

START_TEST(every_failed_allocation_is_survived)
{
    static const char *const ignored[] = {"/at", NULL};

    for (faulty_memory memory = {0}; fail_next_request(&memory);) {
        aw_allocator allocator = faulty_allocator(&memory);
        aw_stored_reply reply;
        aw_store *store = NULL;

        count_files(true);
        aw_status status = aw_store_open(&allocator, folder, ignored, &store, NULL);
        if (status == AW_OK)
            status = record(store, "{'token':'0123456789abcdef','at':1,'a':[1]}", "yes");
        aw_store_free(store);
        store = NULL;
        ck_assert_uint_le(count_files(false), 1);
        if (status == AW_OK)
            status = aw_store_open(&allocator, folder, ignored, &store, NULL);
        aw_request_info asked = post("{'token':'other','at':2,'a':[1]}");
        if (status == AW_OK && (status = aw_store_find(store, &asked, NULL, &reply, NULL)) == AW_OK)
            assert_text(reply.body, "yes");
        asked = post("{'a':[2]}");
        if (status == AW_OK)
            status = aw_store_find(store, &asked, NULL, &reply, NULL);
        ck_assert_int_eq(status, has_refused(&memory) ? AW_ERR_NOMEM : AW_END);
        aw_store_free(store);
    }
}
END_TEST

START_TEST(the_providers_have_their_own_addresses)
{
    aw_buf all = {0};

    for (size_t i = 0; aw_provider_at(i); i++)
        aw_buf_printf(test_heap(), &all, "%s=%s%s\n", aw_provider_at(i)->url_variable,
                      aw_provider_at(i)->origin, aw_provider_at(i)->version_path);
    assert_text(aw_buf_view(&all),
                "OPENAI_BASE_URL=https://api.openai.com/v1\n"
                "ANTHROPIC_BASE_URL=https://api.anthropic.com\n"
                "GOOGLE_GEMINI_BASE_URL=https://generativelanguage.googleapis.com\n"
                "OLLAMA_HOST=http://127.0.0.1:11434\n");
    aw_buf_free(test_heap(), &all);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    ADD_TABLE_TEST(tests, requests_match_as_values, pairs);
    tcase_add_test(tests, a_request_has_the_name_that_it_always_had);
    tcase_add_test(tests, a_store_finds_what_another_has_recorded_since_it_was_opened);
    tcase_add_test(tests, every_failed_allocation_is_survived);
    tcase_add_test(tests, the_providers_have_their_own_addresses);
}
