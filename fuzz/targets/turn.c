/* Any reply, gathered: the caches change nothing, the whole reply has the turn's calls, and the
 * next request is JSON in which each call has its one result. */
#include "fuzz.h"

#include "json/fingerprint.h"

#include <agentwire.h>

static const char request[] = "{'messages':[],'input':'Hi','contents':[],'store':false}";
static const char result[] = "\xE2\x98\x83 result";

static aw_turn *gather(aw_str stream, aw_chat *chat, const char **dialect, bool caching)
{
    aw_options *options = aw_options_new(NULL);
    const aw_event *event;

    aw_options_set_caching(options, caching);
    if (*dialect)
        aw_options_set_dialect(options, *dialect);
    aw_reader *reader = aw_reader_new(options);
    aw_turn *turn = aw_turn_new(reader, chat);
    aw_reader_lend(reader, stream.data, stream.len);
    aw_reader_finish(reader);
    while (aw_reader_next(reader, &event) == AW_OK)
        require(aw_turn_take(turn, event) != AW_ERR_NOMEM);
    *dialect = aw_reader_dialect(reader);
    aw_reader_free(reader);
    aw_options_free(options);
    return turn;
}

/* Returns the sum of the fingerprints of their arguments. */
static uint64_t answer_calls(aw_turn *turn, size_t *count)
{
    uint64_t sum = 0;

    *count = 0;
    for (const aw_block *call; (call = aw_turn_pending_call(turn)); ++*count) {
        sum += aw_fingerprint_of_text(test_heap(), aw_value_json(call->args), true);
        require(aw_turn_answer(turn, call, aw_str_from(result), false) == AW_OK);
    }
    return sum;
}

static size_t count_in(aw_str text, aw_str part)
{
    size_t count = 0;

    for (; text.len; text = aw_str_skip(text, 1))
        count += aw_str_starts_with(text, part);
    return count;
}

static void check_next(aw_str stream, bool caching, aw_buf *out)
{
    aw_chat *chat = aw_chat_new(NULL);
    const char *dialect = NULL;
    aw_value *parsed;
    size_t count;
    aw_str body;

    require(aw_chat_set(chat, json_text(request), NULL) == AW_OK);
    aw_turn *turn = gather(stream, chat, &dialect, caching);
    answer_calls(turn, &count);
    aw_status status = aw_chat_continue(chat, turn, AW_STR("More."), NULL);
    require(status != AW_ERR_NOMEM && aw_chat_body(chat, &body) == AW_OK);
    if (status == AW_OK && aw_api_find(dialect)->provider) { /* An agent's ids are random. */
        require(aw_value_parse(NULL, body, &parsed, NULL) == AW_OK);
        aw_value_free(parsed);
        require(count_in(body, aw_str_from(result)) == count ||
                aw_str_contains(stream, AW_STR("\xE2\x98\x83")));
        aw_buf_append(test_heap(), out, body);
    }
    aw_turn_free(turn);
    aw_chat_free(chat);
}

static void check_whole(aw_str stream)
{
    const char *dialect = NULL;
    aw_turn *turn = gather(stream, NULL, &dialect, true);
    size_t count, count_again;
    aw_str whole;
    aw_status status = aw_turn_whole(turn, &whole, NULL);

    require(status != AW_ERR_NOMEM);
    if (status == AW_OK && !aw_str_contains(stream, AW_STR("\"tools\""))) {
        aw_turn *again = gather(whole, NULL, &dialect, true);
        uint64_t sum = answer_calls(turn, &count);
        if (sum != answer_calls(again, &count_again) || count != count_again) {
            show_text("the whole reply", whole);
            fail_property(__FILE__, __LINE__, "a whole reply has the calls of its stream");
        }
        aw_turn_free(again);
    }
    aw_turn_free(turn);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_str stream = expand(input);
    aw_buf *cached = scratch();
    aw_buf *uncached = scratch();

    (void)dice;
    check_next(stream, true, cached);
    check_next(stream, false, uncached);
    require_same("the caches change no request", aw_buf_view(uncached), aw_buf_view(cached));
    check_whole(stream);
}
