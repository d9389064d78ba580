#include "support/stream_trace.h"

static void list_rule(void *rules, aw_position position, const aw_diagnostic *finding)
{
    (void)position;
    aw_buf_printf(test_heap(), rules, "%s\n", finding->rule);
}

static const char *const tags[] = {"\x80text", "\x80", "te\x80xt", "text\x80"};

START_TEST(a_tag_with_a_stray_continuation_byte_names_no_variant)
{
    aw_buf stream = {0};
    aw_buf rules = {0};
    uint64_t errors;

    aw_buf_printf(test_heap(), &stream,
                  "{'type':'content_block_start','index':0,"
                  "'content_block':{'text':'','type':'%s'}}\n",
                  tags[_i]);
    aw_str text = json_text(aw_buf_cstring(&stream));
    ck_assert_int_eq(aw_lint(text, NULL, list_rule, &rules, &errors), AW_OK);
    ck_assert_msg(aw_str_contains(aw_buf_view(&rules), AW_STR("shape/unknown-variant")), "%s",
                  aw_buf_cstring(&rules));
    aw_buf_free(test_heap(), &stream);
    aw_buf_free(test_heap(), &rules);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_tag_with_a_stray_continuation_byte_names_no_variant, tags);
}
