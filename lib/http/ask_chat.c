/* Asks a model, or an AG-UI agent. Each request has the whole conversation. */
#include "base/error.h"
#include "http/ask.h"

typedef struct {
    aw_ask *ask;
    const char *api;
    bool is_agent;
    aw_json *json;
    aw_tools *tools;
    aw_chat *chat;
    aw_turn *turn; /* Of the latest run. */
    bool ends_with_result;
    aw_position recalled; /* How much the reader was given before the reply. */
} dialogue;

static aw_status offer_tool(dialogue *talk, aw_error *error)
{
    const aw_ask *ask = talk->ask;
    aw_str list;

    if (!aw_schema_json(ask->schema).data)
        return aw_fail(error, AW_ERR_USAGE,
                       "the schema refers to what lies outside it, which the agent cannot see; "
                       "move that into its $defs");
    aw_json_begin_object(talk->json, NULL);
    aw_json_string(talk->json, "name", aw_buf_view(&ask->tool));
    aw_json_string(talk->json, "description", aw_buf_view(&ask->description));
    aw_json_raw(talk->json, "parameters", aw_schema_json(ask->schema));
    aw_json_end_object(talk->json);
    aw_json_separator(talk->json, "\n");
    if (aw_json_output(talk->json, &list) != AW_OK)
        return aw_fail_with(error, AW_ERR_NOMEM);
    return aw_tools_add(talk->tools, list, NULL, error);
}

/* NULL if memory ran out. */
static aw_value *parse_request(dialogue *talk)
{
    aw_value *request = NULL;
    aw_str body;

    if (aw_chat_body(talk->chat, &body) != AW_OK ||
        aw_value_parse(&talk->ask->heap.allocator, body, &request, NULL) != AW_OK)
        talk->ask->heap.failure = AW_ERR_NOMEM;
    return request;
}

/* With no user message after them, the thread's old calls would look new when a snapshot repeats
 * them, and one would pass for the latest. So the reader first reads them as a run of their own. */
static void recall_thread(dialogue *talk, const aw_value *messages)
{
    static const char *const types[] = {"RUN_STARTED", "MESSAGES_SNAPSHOT", "RUN_FINISHED"};
    const aw_event *event;
    aw_str run;

    aw_json_clear(talk->json);
    for (size_t i = 0; i < AW_COUNT(types); i++) {
        aw_json_begin_object(talk->json, NULL);
        aw_json_cstring(talk->json, "type", types[i]);
        if (i == 1) {
            aw_json_raw(talk->json, "messages", aw_value_json(messages));
        } else {
            aw_json_string(talk->json, "threadId", aw_buf_view(&talk->ask->id));
            aw_json_cstring(talk->json, "runId", "earlier");
        }
        aw_json_end_object(talk->json);
        aw_json_separator(talk->json, "\n");
    }
    if (aw_json_output(talk->json, &run) != AW_OK) {
        talk->ask->heap.failure = AW_ERR_NOMEM;
        return;
    }
    talk->recalled = (aw_position){.offset = run.len, .line = AW_COUNT(types)};
    aw_reader_lend(talk->ask->reader, run.data, run.len);
    while (aw_reader_next(talk->ask->reader, &event) == AW_OK)
        continue;
    aw_reader_reconnect(talk->ask->reader); /* The reply may be in another framing. */
}

static void prepare_for_agent(dialogue *talk)
{
    aw_value *request = parse_request(talk);

    talk->recalled = (aw_position){0};
    aw_buf_set(&talk->ask->heap, &talk->ask->id, aw_value_text(aw_value_get(request, "threadId")));
    if (request && talk->ends_with_result)
        recall_thread(talk, aw_value_get(request, "messages"));
    aw_value_free(request);
}

static bool take_event(void *context, const aw_event *event)
{
    dialogue *talk = context;
    aw_event placed = *event;

    if (placed.position.line > talk->recalled.line) {
        placed.position.offset -= talk->recalled.offset;
        placed.position.line -= talk->recalled.line;
    }
    return aw_ask_take_event(talk->ask, &placed);
}

static aw_status run(dialogue *talk, const aw_request *server, aw_error *error)
{
    aw_ask *ask = talk->ask;
    aw_status status = aw_ask_open_reader(ask, talk->api, 0, error);

    if (status != AW_OK)
        return status;
    aw_turn_free(talk->turn);
    talk->turn = aw_turn_new(ask->reader, talk->chat);
    if (talk->is_agent)
        prepare_for_agent(talk);
    if (ask->heap.failure)
        return ask->heap.failure;
    status = aw_http_gather(server, talk->chat, ask->reader, talk->turn, take_event, talk, error);
    aw_ask_judge(ask);
    /* What is wrong with a reply shows in the answer. */
    return status == AW_ERR_INVALID ? AW_OK : status;
}

/* Returns whether the feedback is among the results. */
static bool answer_calls(dialogue *talk, const char *feedback)
{
    const aw_call *latest = NULL;
    const aw_block *block;
    bool is_told = false;

    aw_reader_answer(talk->ask->reader, &latest);
    for (size_t i = 0; (block = aw_turn_block(talk->turn, i)); i++) {
        /* To an agent's thread, calls with one id are one call. */
        bool is_latest = latest && (talk->is_agent ? aw_str_equal(block->id, aw_call_id(latest))
                                                   : block->index == aw_call_index(latest));
        const char *result = is_latest ? feedback
                             : aw_str_equal(block->name, aw_buf_view(&talk->ask->tool))
                                 ? "This call was ignored, because a later one replaced it."
                                 : "This tool is not available. Go on without it.";
        if (aw_turn_answer(talk->turn, block, aw_str_from(result), true) == AW_OK)
            is_told |= is_latest;
    }
    return is_told;
}

/* Whether the results that come straight before the thread's last message have the same text. */
static bool says_it_twice(dialogue *talk, const char *feedback)
{
    aw_value *request = parse_request(talk);
    const aw_value *messages = aw_value_get(request, "messages");
    bool found = false;

    for (size_t i = aw_value_count(messages); !found && i > 1; i--) {
        const aw_value *message = aw_value_at(messages, i - 2);
        if (!aw_value_get(message, "toolCallId"))
            break;
        found = aw_str_is(aw_value_text(aw_value_get(message, "content")), feedback);
    }
    aw_value_free(request);
    return found;
}

/* The request must end with the feedback. In an agent's thread other messages may follow a result,
 * which only the folded thread shows. That is written anew each time, so both ways can be tried. */
static aw_status prepare_retry(dialogue *talk, const char *feedback, aw_error *error)
{
    bool is_told = answer_calls(talk, feedback);
    aw_status status =
        aw_chat_continue(talk->chat, talk->turn,
                         is_told && !talk->is_agent ? AW_NO_STR : aw_str_from(feedback), error);

    talk->ends_with_result = status == AW_OK && talk->is_agent && says_it_twice(talk, feedback) &&
                             aw_chat_continue(talk->chat, talk->turn, AW_NO_STR, NULL) == AW_OK;
    return status;
}

static aw_status converse(dialogue *talk, const aw_request *server, const char *model,
                          aw_str prompt, aw_error *error)
{
    aw_ask *ask = talk->ask;
    aw_status status = offer_tool(talk, error);

    if (status == AW_OK)
        status = aw_chat_begin(talk->chat, talk->api, model, talk->tools, prompt, error);
    if (status == AW_OK && ask->settings.len)
        status = aw_chat_set(talk->chat, aw_buf_view(&ask->settings), error);
    aw_chat_set_key(talk->chat, ask->key.data);
    if (status == AW_OK)
        status = run(talk, server, error);
    for (const char *feedback; status == AW_OK && (feedback = aw_ask_take_retry(ask));)
        if ((status = prepare_retry(talk, feedback, error)) == AW_OK)
            status = run(talk, server, error);
    return status;
}

aw_status aw_ask_model(aw_ask *ask, const aw_request *server, const char *api, const char *model,
                       aw_str prompt, aw_error *error)
{
    const aw_allocator *allocator = &ask->heap.allocator;
    dialogue talk = {ask,
                     api,
                     aw_str_is(aw_str_from(api), "ag-ui"),
                     aw_json_new(allocator),
                     aw_tools_new(allocator),
                     .chat = aw_chat_new(&ask->options)};
    aw_status status = aw_ask_begin(ask, prompt, error);

    if (status == AW_OK)
        status = talk.json && talk.tools && talk.chat
                     ? converse(&talk, server, model, prompt, error)
                     : aw_fail_with(error, AW_ERR_NOMEM);
    aw_turn_free(talk.turn);
    aw_chat_free(talk.chat);
    aw_tools_free(talk.tools);
    aw_json_free(talk.json);
    return aw_ask_end(ask, status, error);
}

aw_status aw_ask_ag_ui(aw_ask *ask, const aw_request *agent, aw_str prompt, aw_error *error)
{
    return aw_ask_model(ask, agent, "ag-ui", NULL, prompt, error);
}
