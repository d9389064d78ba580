/* A member is found whatever the tokenizer has learned of its object's keys. */
#include "support/test.h"

#include "json/tape.h"
#include "json/tokenizer.h"

/* The last two differ only past the first 32 bytes. */
static const char *const names[] = {"",
                                    "a",
                                    "b",
                                    "axa",
                                    "aya",
                                    "\xC3\xA9",
                                    "type",
                                    "a_key_that_is_longer_than_a_vector_1x",
                                    "a_key_that_is_longer_than_a_vector_2x"};

START_TEST(the_last_member_of_each_name_is_found)
{
    static const char *const commas[] = {",", ",", ",", ", ", " ,\n"};
    aw_tokenizer tokenizer;
    aw_buf text = {0};
    uint64_t dice = 1;

    aw_tokenizer_init(&tokenizer, test_heap(), 8);
    for (int round = 0; round < 30000; round++) {
        int64_t last[AW_COUNT(names)] = {0};
        const char *comma = commas[draw(&dice, AW_COUNT(commas))];
        bool repeats = false;
        aw_buf_set(test_heap(), &text, AW_STR("{"));
        for (int i = 1, count = (int)draw(&dice, 6); i <= count; i++) {
            size_t n = draw(&dice, AW_COUNT(names));
            bool escapes = names[n][0] == 'a' && !draw(&dice, 8);
            aw_buf_printf(test_heap(), &text, "%s\"%s%s\":[%d,{\"b\":0}]", i > 1 ? comma : "",
                          escapes ? "\\u0061" : "", names[n] + escapes, i);
            repeats |= last[n] != 0;
            last[n] = i;
        }
        aw_buf_push(test_heap(), &text, '}');
        aw_tokenizer_reset(&tokenizer);
        bool is_right = aw_tokenize_all(&tokenizer, aw_buf_view(&text)) &&
                        repeats == !!(tokenizer.seen_flags & AW_TOKEN_REPEATED);
        for (size_t n = 0; is_right && n < AW_COUNT(names); n++) {
            int64_t found = 0;
            aw_tape_int(aw_tape_first_item(aw_tape_member(tokenizer.tokens, names[n])), &found);
            is_right = found == last[n];
        }
        if (!is_right)
            ck_abort_msg("in round %d: %s", round, aw_buf_cstring(&text));
    }
    aw_tokenizer_free(&tokenizer);
    aw_buf_free(test_heap(), &text);
}
END_TEST

START_TEST(a_key_is_found_by_its_new_name)
{
    aw_tokenizer tokenizer;
    aw_buf text = {0};

    aw_buf_set(test_heap(), &text, json_text("{'typ':1,'z':{'y':2}}"));
    aw_tokenizer_init(&tokenizer, test_heap(), 8);
    ck_assert(aw_tokenize_all(&tokenizer, aw_buf_view(&text)));
    aw_tape_rename(tokenizer.tokens + 1, AW_STR("type"));
    assert_text(aw_tape_json(aw_tape_member(tokenizer.tokens, "type")), "1");
    ck_assert(!aw_tape_member(tokenizer.tokens, "typ"));
    aw_tokenizer_free(&tokenizer);
    aw_buf_free(test_heap(), &text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_last_member_of_each_name_is_found);
    tcase_add_test(tests, a_key_is_found_by_its_new_name);
}
