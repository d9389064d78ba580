/* A turn's blocks, and the request that a chat makes of them. */
#include "support/made_stream.h"
#include "support/stream_trace.h"

#define START(index, block) \
    "{'type':'content_block_start','index':" index ",'content_block':" block "}\n"
#define DELTA(index, delta) "{'type':'content_block_delta','index':" index ",'delta':" delta "}\n"
#define STOP(index) "{'type':'content_block_stop','index':" index "}\n"
#define SAY(index, text) DELTA(index, "{'type':'text_delta','text':'" text "'}")
#define CALL(index, id, name, input)                                               \
    START(index, "{'type':'tool_use','id':'" id "','name':'" name "','input':{}}") \
    DELTA(index, "{'type':'input_json_delta','partial_json':'" input "'}") STOP(index)
#define MESSAGE(blocks, reason)                                                              \
    "{'type':'message_start','message':{'id':'m','role':'assistant','content':[]}}\n" blocks \
    "{'type':'message_delta','delta':{'stop_reason':'" reason "'}}\n{'type':'message_stop'}\n"

static const char tool_list[] = "[{'name':'add','description':'Adds.','parameters':"
                                "{'properties':{'a':{'type':'number'}},'required':['a']}}]";

/* clang-format off */
static const char rich_reply[] = MESSAGE(
    START("0", "{'type':'thinking','thinking':''}")
    DELTA("0", "{'type':'thinking_delta','thinking':'Hm.'}")
    DELTA("0", "{'type':'signature_delta','signature':'sig'}") STOP("0")
    START("1", "{'type':'text','text':''}") SAY("1", "A") SAY("1", "b") STOP("1")
    START("2", "{'type':'hologram','n':1.50}") STOP("2")
    CALL("3", "c1", "add", "{\\'a\\':1}") CALL("4", "c2", "add", "{}") CALL("5", "c3", "ad", "{}"),
    "tool_use");
/* clang-format on */

static aw_chat *begun(const aw_options *options, const char *api, const char *model)
{
    aw_tools *tools = aw_tools_new(NULL);
    aw_chat *chat = aw_chat_new(options);

    ck_assert_int_eq(aw_tools_add(tools, json_text(tool_list), NULL, NULL), AW_OK);
    if (chat && aw_chat_begin(chat, api, model, tools, AW_STR("Hi"), NULL) != AW_OK) {
        aw_chat_free(chat);
        chat = NULL;
    }
    aw_tools_free(tools);
    return chat;
}

/* Frees `reader`, and stores how many records its caches took. NULL if memory ran out. */
static aw_turn *gather_from(aw_reader *reader, aw_chat *chat, aw_str stream, uint64_t *cached)
{
    aw_turn *turn = aw_turn_new(reader, chat);
    aw_status status = turn ? aw_reader_lend(reader, stream.data, stream.len) : AW_ERR_NOMEM;
    const aw_event *event;

    if (turn)
        aw_reader_finish(reader);
    while (status == AW_OK && (status = aw_reader_next(reader, &event)) == AW_OK)
        aw_turn_take(turn, event);
    *cached = reader ? aw_reader_cached_count(reader) : 0;
    aw_reader_free(reader);
    if (status == AW_END)
        return turn;
    aw_turn_free(turn);
    return NULL;
}

static aw_turn *gather(aw_chat *chat, aw_str stream)
{
    return gather_from(aw_chat_new_reader(chat), chat, stream, &(uint64_t){0});
}

static aw_str body_of(aw_chat *chat)
{
    aw_str body;

    ck_assert_int_eq(aw_chat_body(chat, &body), AW_OK);
    return body;
}

START_TEST(blocks_outlive_the_reader_in_their_order)
{
    aw_chat *chat = begun(NULL, "anthropic", "m");
    aw_turn *turn = gather(chat, json_text(rich_reply));
    static const aw_block_kind kinds[] = {AW_BLOCK_REASONING, AW_BLOCK_TEXT, AW_BLOCK_OTHER,
                                          AW_BLOCK_CALL,      AW_BLOCK_CALL, AW_BLOCK_CALL};
    int64_t number = 0;

    aw_chat_free(chat);
    ck_assert_int_eq(aw_turn_check(turn, NULL), AW_OK);
    for (size_t i = 0; i < AW_COUNT(kinds); i++)
        ck_assert_int_eq(aw_turn_block(turn, i)->kind, kinds[i]);
    ck_assert_ptr_null(aw_turn_block(turn, AW_COUNT(kinds)));
    assert_text(aw_turn_block(turn, 0)->text, "Hm.");
    assert_text(aw_turn_block(turn, 0)->signature, "sig");
    assert_text(aw_turn_block(turn, 1)->text, "Ab");
    assert_text(aw_turn_block(turn, 2)->text, quoted("{'type':'hologram','n':1.50}"));
    ck_assert(aw_value_int(aw_value_get(aw_turn_block(turn, 3)->args, "a"), &number));
    ck_assert_int_eq(number, 1);
    aw_turn_free(turn);
}
END_TEST

START_TEST(only_a_valid_call_is_handed_out_and_the_others_get_feedback)
{
    aw_chat *chat = begun(NULL, "anthropic", "m");
    aw_turn *turn = gather(chat, json_text(rich_reply));
    const aw_block *call = aw_turn_pending_call(turn);
    size_t len = body_of(chat).len;
    aw_error error;

    assert_text(call->id, "c1");
    ck_assert_int_eq(aw_chat_continue(chat, turn, AW_NO_STR, &error), AW_ERR_USAGE);
    ck_assert_str_eq(error.message, "the call of add (c1) has no result");
    ck_assert_uint_eq(body_of(chat).len, len);
    ck_assert_int_eq(aw_turn_answer(turn, aw_turn_block(turn, 1), AW_STR("x"), false),
                     AW_ERR_USAGE);
    ck_assert_int_eq(aw_turn_answer(turn, call, AW_STR("two"), false), AW_OK);
    ck_assert_int_eq(aw_turn_answer(turn, call, AW_STR("again"), false), AW_ERR_USAGE);
    ck_assert_ptr_null(aw_turn_pending_call(turn));
    ck_assert(aw_turn_goes_on(turn));
    ck_assert_int_eq(aw_chat_continue(chat, turn, AW_NO_STR, NULL), AW_OK);
    aw_turn_free(turn);

    aw_value *body;
    ck_assert_int_eq(aw_value_parse(NULL, body_of(chat), &body, NULL), AW_OK);
    const aw_value *results = aw_value_find(body, AW_STR("/messages/2/content"));
    assert_text(aw_value_json(aw_value_at(results, 0)),
                quoted("{'type':'tool_result','tool_use_id':'c1','content':'two'}"));
    for (size_t i = 1; i <= 2; i++) {
        ck_assert(aw_value_is_true(aw_value_get(aw_value_at(results, i), "is_error")));
        ck_assert(aw_str_contains(aw_value_text(aw_value_get(aw_value_at(results, i), "content")),
                                  i == 1 ? AW_STR("\"a\"") : AW_STR("\"add\"")));
    }
    aw_value_free(body);
    aw_chat_free(chat);
}
END_TEST

static const struct {
    const char *stream;
    const char *cause; /* NULL for a sound reply. */
    bool goes_on;
} endings[] = {
    {MESSAGE("", "end_turn"), NULL, false},
    {MESSAGE("", "max_tokens"), NULL, false},
    {MESSAGE("", "pause_turn"), NULL, true},
    {MESSAGE(CALL("0", "c", "add", "{"), "max_tokens"), NULL, true},
    {"{'type':'message_start','message':{}}\n", "the reply stops short", false},
    {"{'type':'error','error':{'message':'Busy'}}\n", "the reply failed: Busy", false},
    {MESSAGE(CALL("1", "c", "add", "{}"), "tool_use"), "the reply is broken: block 0", true},
    {"", "there is no reply that has ended", false},
};

START_TEST(a_turn_says_how_it_ended)
{
    aw_chat *chat = begun(NULL, "anthropic", "m");
    aw_turn *turn = gather(chat, json_text(endings[_i].stream));
    aw_error error = {""};

    ck_assert_int_eq(aw_turn_check(turn, &error), endings[_i].cause ? AW_ERR_INVALID : AW_OK);
    ck_assert_msg(aw_str_starts_with(aw_str_from(error.message), aw_str_from(endings[_i].cause)),
                  "%s", error.message);
    ck_assert_int_eq(aw_turn_goes_on(turn), endings[_i].goes_on);
    aw_turn_free(turn);
    aw_chat_free(chat);
}
END_TEST

#define SCHEMA "{'type':'object','properties':{'a':{'type':'number'}},'required':['a']}"
#define FUNCTIONS                                                                             \
    "'tools':[{'type':'function','function':{'name':'add','description':'Adds.','parameters'" \
    ":" SCHEMA "}}],"
#define HI "[{'role':'user','content':'Hi'}],'n':1}"

static const struct {
    const char *api, *url, *header, *key, *body;
} openings[] = {
    {"anthropic", "https://api.anthropic.com/v1/messages", "x-api-key", "k",
     "{'model':'m','max_tokens':8192,'stream':true,'tools':[{'name':'add','description':'Adds.',"
     "'input_schema':" SCHEMA "}],'messages':" HI},
    {"openai-chat", "https://api.openai.com/v1/chat/completions", "Authorization", "Bearer k",
     "{'model':'m','stream':true," FUNCTIONS "'messages':" HI},
    {"openai-responses", "https://api.openai.com/v1/responses", "Authorization", "Bearer k",
     "{'model':'m','stream':true,'tools':[{'type':'function','name':'add','description':'Adds.',"
     "'parameters':" SCHEMA ",'strict':false}],'input':" HI},
    {"gemini",
     "https://generativelanguage.googleapis.com/v1beta/models/m:streamGenerateContent?alt=sse",
     "x-goog-api-key", "k",
     "{'tools':[{'functionDeclarations':[{'name':'add','description':'Adds.','parametersJsonSchema'"
     ":" SCHEMA "}]}],'contents':[{'role':'user','parts':[{'text':'Hi'}]}],'n':1}"},
    {"ollama", "http://127.0.0.1:11434/api/chat", "Authorization", "Bearer k",
     "{'model':'m','stream':true," FUNCTIONS "'messages':" HI},
};

START_TEST(one_list_of_tools_serves_every_provider)
{
    aw_chat *chat = begun(NULL, openings[_i].api, "m");

    ck_assert_int_eq(aw_chat_set(chat, json_text("{'n': 1}"), NULL), AW_OK);
    ck_assert_int_eq(aw_chat_set(chat, json_text("[1]"), NULL), AW_ERR_INVALID);
    assert_text(body_of(chat), quoted(openings[_i].body));
    ck_assert_str_eq(aw_chat_url(chat, NULL), openings[_i].url);
    aw_chat_set_key(chat, "k\n");
    ck_assert_str_eq(aw_chat_header(chat, 0).name, openings[_i].header);
    ck_assert_str_eq(aw_chat_header(chat, 0).value, openings[_i].key);
    ck_assert_pstr_eq(aw_chat_header(chat, 1).name, _i ? NULL : "anthropic-version");
    ck_assert_ptr_null(aw_chat_header(chat, 2).name);
    aw_chat_free(chat);
}
END_TEST

static const char *const addresses[][4] = {
    {"openai-chat", "m", "", "/v1/chat/completions"},
    {"openai-chat", "m", "http://v1.test/", "http://v1.test/v1/chat/completions"},
    {"openai-chat", "m", "http://h/openai/v1/", "http://h/openai/v1/chat/completions"},
    {"openai-chat", "m", "http://h/d/chat/completions?v=2", "http://h/d/chat/completions?v=2"},
    {"anthropic", "m", "http://h/anthropic", "http://h/anthropic/v1/messages"},
    {"anthropic", "m", "http://h/v1", "http://h/v1/messages"},
    {"anthropic", "m", "http://h/v1/me/anthropic", "http://h/v1/me/anthropic/v1/messages"},
    {"openai-chat", "m", "http://h/v1beta/openai", "http://h/v1beta/openai/chat/completions"},
    {"ollama", "m", "http://h/api", "http://h/api/chat"},
    {"ollama", "m", "http://api", "http://api/api/chat"},
    {"bedrock", "a:0", "http://h", "http://h/model/a%3A0/converse-stream"},
    {"gemini", "models/a b/?", "http://h?x=1#f",
     "http://h/v1beta/models/a%20b%2F%3F:streamGenerateContent?x=1&alt=sse"},
    {"gemini", "m", "http://h/v1/p/m:streamGenerateContent?alt=sse",
     "http://h/v1/p/m:streamGenerateContent?alt=sse"},
    {"ag-ui", NULL, "http://h/agent/", "http://h/agent/"},
};

START_TEST(an_address_may_have_any_part_of_the_path)
{
    aw_chat *chat = begun(NULL, addresses[_i][0], addresses[_i][1]);

    ck_assert_str_eq(aw_chat_url(chat, addresses[_i][2]), addresses[_i][3]);
    ck_assert_str_eq(aw_chat_url(chat, aw_chat_url(chat, addresses[_i][2])), addresses[_i][3]);
    aw_chat_free(chat);
}
END_TEST

static const char *const refusals[][4] = {
    {"anthropik", "m", "[]", "there is no API named \"anthropik\""},
    {"gemini", NULL, "[]", "gemini needs the name of a model"},
    {"ollama", "m", "[{'name':'f','parameters':{'type':'array'}}]",
     "the tool f cannot be offered: its schema is not of an object"},
    {"anthropic", "m", "[{'type':'namespace','name':'n','tools':[{'name':'f'}]}]",
     "the tool f cannot be offered: it is in a namespace"},
};

START_TEST(a_request_that_would_be_refused_is_not_made)
{
    aw_tools *tools = aw_tools_new(NULL);
    aw_chat *chat = aw_chat_new(NULL);
    aw_error error;

    ck_assert_int_eq(aw_tools_add(tools, json_text(refusals[_i][2]), NULL, NULL), AW_OK);
    ck_assert_int_eq(
        aw_chat_begin(chat, refusals[_i][0], refusals[_i][1], tools, AW_STR("Hi"), &error),
        AW_ERR_USAGE);
    ck_assert_str_eq(error.message, refusals[_i][3]);
    assert_text(body_of(chat), "{}");
    aw_chat_free(chat);
    aw_tools_free(tools);
}
END_TEST

/* Every dialect */

static glob_t streams;

/* What a provider would stream: `words` deltas of text, and `calls` calls. */
static aw_buf made_reply(const char *api, size_t words, size_t calls)
{
    aw_buf stream = {0};
    aw_writer *writer;
    aw_str bytes;

    ck_assert_int_eq(aw_writer_new(NULL, api, &writer), AW_OK);
    for (size_t i = 0; i < words; i++)
        aw_writer_say(writer, AW_MESSAGE_TEXT, i % 2 ? AW_STR("word ") : AW_STR("another "));
    for (size_t i = 0; i < calls; i++) {
        uint64_t call = aw_writer_start_call(writer, AW_NO_STR, AW_STR("add"));
        aw_writer_arguments(writer, call, json_text("{'a':1}"));
        aw_writer_end_call(writer, call);
    }
    aw_writer_end_run(writer, NULL);
    aw_writer_finish(writer, AW_OUTCOME_OK);
    ck_assert_int_eq(aw_writer_take(writer, &bytes), AW_OK);
    aw_buf_append(test_heap(), &stream, bytes);
    aw_writer_free(writer);
    return stream;
}

static const char *const apis[] = {"anthropic", "openai-chat", "openai-responses",
                                   "gemini",    "ollama",      "ag-ui"};

START_TEST(the_caches_stay_on)
{
    aw_buf stream = made_reply(apis[_i], 1000, 1);
    aw_chat *chat = begun(NULL, apis[_i], "m");
    uint64_t cached;
    aw_turn *turn = gather_from(aw_chat_new_reader(chat), chat, aw_buf_view(&stream), &cached);

    ck_assert_uint_ge(cached, 990);
    ck_assert_uint_eq(aw_turn_block(turn, 0)->text.len, 500 * strlen("another word "));
    aw_turn_free(turn);
    aw_chat_free(chat);
    aw_buf_free(test_heap(), &stream);
}
END_TEST

static aw_status answer_and_continue(aw_chat *chat, aw_turn *turn)
{
    for (const aw_block *call; turn && (call = aw_turn_pending_call(turn));)
        aw_turn_answer(turn, call, json_text("{'sum':2}"), false);
    return turn ? aw_chat_continue(chat, turn, AW_STR("More."), NULL) : AW_ERR_NOMEM;
}

/* The memory that the next turn takes, after `turns` turns of `calls` calls. */
static faulty_memory cost_of_turn(const char *api, size_t turns, size_t calls)
{
    faulty_memory memory = {0};
    aw_options *options = counted_options(&memory, NULL);
    aw_chat *chat = begun(options, api, "m");
    aw_buf stream = made_reply(api, 20, calls);

    for (size_t i = 0; i <= turns; i++) {
        memory.requests = 0;
        aw_turn *turn = gather(chat, aw_buf_view(&stream));
        ck_assert_int_eq(answer_and_continue(chat, turn), AW_OK);
        aw_turn_free(turn);
    }
    aw_chat_free(chat);
    aw_options_free(options);
    aw_buf_free(test_heap(), &stream);
    return memory;
}

START_TEST(memory_is_linear_in_turns_and_in_calls)
{
    faulty_memory usual = cost_of_turn(apis[_i], 20, 2);
    faulty_memory longer = cost_of_turn(apis[_i], 200, 2);
    faulty_memory wide = cost_of_turn(apis[_i], 0, 200);
    faulty_memory wider = cost_of_turn(apis[_i], 0, 2000);

    ck_assert_uint_le(longer.peak_bytes, 15 * usual.peak_bytes);
    ck_assert_uint_le(longer.requests, 11 * usual.requests);
    ck_assert_uint_le(wider.peak_bytes, 15 * wide.peak_bytes);
    ck_assert_uint_le(wider.requests, 11 * wide.requests);
}
END_TEST

/* Appends the whole reply and the next request, as far as each can be made. */
static aw_status converse(const aw_options *options, const char *api, aw_str stream, aw_buf *out)
{
    aw_chat *chat = begun(options, api, "m");
    aw_turn *alone = gather_from(aw_reader_new(options), NULL, stream, &(uint64_t){0});
    aw_turn *turn = chat ? gather(chat, stream) : NULL;
    aw_str whole = AW_NO_STR;
    aw_str body = AW_NO_STR;
    bool lacks_memory = !alone || aw_turn_whole(alone, &whole, NULL) == AW_ERR_NOMEM ||
                        answer_and_continue(chat, turn) == AW_ERR_NOMEM ||
                        aw_chat_body(chat, &body) == AW_ERR_NOMEM;

    aw_buf_append(test_heap(), out, whole);
    if (strcmp(api, "ag-ui") != 0) /* Its ids are random. */
        aw_buf_append(test_heap(), out, body);
    aw_turn_free(turn);
    aw_turn_free(alone);
    aw_chat_free(chat);
    return lacks_memory ? AW_ERR_NOMEM : AW_OK;
}

/* NULL if the stream's dialect has none. */
static const char *api_of(aw_str stream)
{
    aw_reader *reader = reader_of(stream, 0);

    aw_reader_next(reader, &(const aw_event *){NULL});
    const aw_api_info *api = aw_api_find(aw_reader_dialect(reader));
    aw_reader_free(reader);
    return api ? api->name : NULL;
}

START_TEST(the_caches_change_nothing)
{
    aw_buf file = read_file(streams.gl_pathv[_i]);
    const char *api = api_of(aw_buf_view(&file));
    aw_options *options = aw_options_new(NULL);
    aw_buf outputs[2] = {0};

    for (int caching = 0; api && caching < 2; caching++) {
        aw_options_set_caching(options, caching);
        ck_assert_int_eq(converse(options, api, aw_buf_view(&file), &outputs[caching]), AW_OK);
    }
    ck_assert_msg(aw_str_equal(aw_buf_view(outputs), aw_buf_view(outputs + 1)), "%s",
                  streams.gl_pathv[_i]);
    aw_options_free(options);
    aw_buf_free(test_heap(), &outputs[0]);
    aw_buf_free(test_heap(), &outputs[1]);
    aw_buf_free(test_heap(), &file);
}
END_TEST

START_TEST(every_allocation_may_fail)
{
    aw_buf file = read_file(streams.gl_pathv[_i]);
    const char *api = api_of(aw_buf_view(&file));
    faulty_memory memory = {0};
    aw_buf expected = {0};
    aw_buf out = {0};

    if (api)
        converse(NULL, api, aw_buf_view(&file), &expected);
    while (api && fail_next_request(&memory)) {
        aw_options *options = counted_options(&memory, NULL);
        out.len = 0;
        aw_status status =
            options ? converse(options, api, aw_buf_view(&file), &out) : AW_ERR_NOMEM;
        aw_options_free(options);
        ck_assert_msg(status == AW_ERR_NOMEM
                          ? has_refused(&memory)
                          : aw_str_equal(aw_buf_view(&out), aw_buf_view(&expected)),
                      "%s, request %zu", streams.gl_pathv[_i], memory.fail_at);
    }
    aw_buf_free(test_heap(), &out);
    aw_buf_free(test_heap(), &expected);
    aw_buf_free(test_heap(), &file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, blocks_outlive_the_reader_in_their_order);
    tcase_add_test(tests, only_a_valid_call_is_handed_out_and_the_others_get_feedback);
    ADD_TABLE_TEST(tests, a_turn_says_how_it_ended, endings);
    ADD_TABLE_TEST(tests, one_list_of_tools_serves_every_provider, openings);
    ADD_TABLE_TEST(tests, an_address_may_have_any_part_of_the_path, addresses);
    ADD_TABLE_TEST(tests, a_request_that_would_be_refused_is_not_made, refusals);
    ADD_TABLE_TEST(tests, the_caches_stay_on, apis);
    ADD_TABLE_TEST(tests, memory_is_linear_in_turns_and_in_calls, apis);

    streams = own_streams();
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, (int)streams.gl_pathc);
    add_public_streams(&streams);
    if (has_shared("traffic"))
        glob(shared_path("traffic/*/*.{sse,jsonl,ndjson}"), GLOB_APPEND | GLOB_BRACE, NULL,
             &streams);
    tcase_add_loop_test(tests, the_caches_change_nothing, 0, (int)streams.gl_pathc);
}
