/* A request, and how it grows. */
#include "turn/turn.h"

#include "base/utf8.h"
#include "json/value.h"

aw_chat *aw_chat_new(const aw_options *options)
{
    aw_chat *chat = aw_heap_new_owner(options ? &options->allocator : NULL, sizeof *chat);

    if (!chat)
        return NULL;
    chat->options = options ? *options : aw_default_options;
    chat->options.allocator = chat->heap.allocator;
    chat->heap.limit = aw_least(chat->options.limits[AW_LIMIT_MEMORY], AW_NO_HEAP_LIMIT);
    return chat;
}

void aw_chat_free(aw_chat *chat)
{
    if (!chat)
        return;
    aw_object_free(&chat->heap, &chat->request);
    aw_json_free(chat->json);
    aw_buf_free(&chat->heap, &chat->model);
    aw_buf_free(&chat->heap, &chat->key);
    aw_buf_free(&chat->heap, &chat->url);
    aw_heap_free_owner(&chat->heap);
}

static aw_status conclude(const aw_chat *chat, aw_status status, aw_error *error)
{
    return chat->heap.failure ? aw_fail_with(error, chat->heap.failure) : status;
}

aw_status aw_chat_set(aw_chat *chat, aw_str members, aw_error *error)
{
    aw_value *object = NULL;
    aw_status status =
        aw_value_build(&chat->heap, members, chat->options.limits[AW_LIMIT_DEPTH], &object, error);

    if (status != AW_OK)
        return status;
    if (aw_value_type(object) != AW_TYPE_OBJECT)
        status = aw_fail(error, AW_ERR_INVALID, "a request is a JSON object");
    else
        aw_object_set_members(&chat->heap, &chat->request, object);
    aw_free(&chat->heap, object);
    return conclude(chat, status, error);
}

static aw_status check_text(aw_str text, const char *name, aw_error *error)
{
    if (!aw_str_trim(text).len)
        return aw_fail(error, AW_ERR_USAGE, "%s is empty", name);
    return aw_utf8_is_valid(text) ? AW_OK : aw_fail(error, AW_ERR_USAGE, "%s is not UTF-8", name);
}

aw_status aw_chat_begin(aw_chat *chat, const char *api_name, const char *model,
                        const aw_tools *tools, aw_str prompt, aw_error *error)
{
    const aw_api *api = aw_api_named(api_name);
    aw_heap *heap = &chat->heap;

    if (!api)
        return aw_fail(error, AW_ERR_USAGE, "there is no API named \"%s\"",
                       api_name ? api_name : "");
    if (api->path && !(model && *model))
        return aw_fail(error, AW_ERR_USAGE, "%s needs the name of a model", api->info.name);
    aw_status status = check_text(prompt, "the prompt", error);
    if (status != AW_OK || !aw_renew_json(heap, &chat->json))
        return conclude(chat, status, error);

    aw_opening opening = {heap, chat->json, model, tools, error, AW_OK};
    aw_json_begin_object(chat->json, NULL);
    api->write_settings(&opening);
    aw_json_begin_array(chat->json, api->history_key);
    api->write_user_text(heap, chat->json, prompt);
    aw_json_end_array(chat->json);
    aw_json_end_object(chat->json);
    aw_str body = aw_take_json(heap, chat->json);
    if (!body.data || opening.status != AW_OK)
        return conclude(chat, opening.status, error);

    chat->api = api;
    aw_options_set_dialect(&chat->options, api->info.name);
    aw_buf_set(heap, &chat->model, aw_str_from(model));
    aw_object_free(heap, &chat->request);
    return aw_chat_set(chat, body, error);
}

void aw_chat_omit_reasoning(aw_chat *chat, bool omitted)
{
    chat->omits_reasoning = omitted;
}

aw_status aw_chat_body(aw_chat *chat, aw_str *json)
{
    *json = aw_print_object(&chat->heap, &chat->json, &chat->request);
    return chat->heap.failure;
}

aw_reader *aw_chat_new_reader(aw_chat *chat)
{
    aw_reader *reader = aw_reader_new(&chat->options);
    aw_str body;

    if (!reader || aw_chat_body(chat, &body) != AW_OK) {
        aw_reader_free(reader);
        return NULL;
    }
    aw_reader_set_request(reader, body);
    return reader;
}

/* The next request */

static bool has_foreign_tools(aw_chat *chat, const aw_api *api)
{
    aw_value *tools =
        aw_parse_member(&chat->heap, aw_object_get(&chat->heap, &chat->request, "tools"));
    bool found = false;

    for (size_t i = 0; api->foreign_tool_key && i < aw_value_count(tools); i++)
        found |= aw_value_get(aw_value_at(tools, i), api->foreign_tool_key) != NULL;
    aw_free(&chat->heap, tools);
    return found;
}

static aw_status check_request(aw_chat *chat, const aw_turn *turn, aw_error *error)
{
    const aw_api *api = turn->api;

    if (!aw_object_get(&chat->heap, &chat->request, api->history_key).data)
        return aw_fail(error, AW_ERR_INVALID, "the reply is of %s, but the request has no \"%s\"",
                       api->info.name, api->history_key);
    if (chat->api ? chat->api != api : has_foreign_tools(chat, api))
        return aw_fail(error, AW_ERR_INVALID, "the reply is of %s, but the request is not",
                       api->info.name);
    if (api->folds && !turn->conversation)
        return aw_fail(error, AW_ERR_INVALID, "the turn was not begun with a request of %s",
                       api->info.name);
    return AW_OK;
}

static aw_status check_turn(aw_turn *turn, aw_error *error)
{
    aw_status status = aw_turn_check_ended(turn, error);
    const aw_block *pending = aw_turn_pending_call(turn);

    if (status != AW_OK)
        return status;
    if (turn->run_count > 1)
        return aw_fail(error, AW_ERR_INVALID,
                       "the stream holds %zu responses, and a request has only one",
                       turn->run_count);
    if (pending)
        return aw_fail(error, AW_ERR_USAGE, "the call of %.*s%s%.*s%s has no result",
                       AW_QUOTED(pending->name), pending->id.len ? " (" : "",
                       AW_QUOTED(pending->id), pending->id.len ? ")" : "");
    return AW_OK;
}

/* Some APIs take a lone item, or the user's text, for a history. */
static void list_history(aw_chat *chat, const aw_api *api)
{
    aw_heap *heap = &chat->heap;
    aw_str history = aw_object_get(heap, &chat->request, api->history_key);
    aw_value *lone = *history.data == '[' ? NULL : aw_parse_member(heap, history);

    if (lone && aw_renew_json(heap, &chat->json)) {
        aw_json_begin_array(chat->json, NULL);
        if (aw_value_type(lone) == AW_TYPE_STRING)
            api->write_user_text(heap, chat->json, aw_value_text(lone));
        else
            aw_json_raw(chat->json, NULL, history);
        aw_json_end_array(chat->json);
        aw_object_set(heap, &chat->request, aw_str_from(api->history_key),
                      aw_take_json(heap, chat->json));
    }
    aw_free(heap, lone);
}

static aw_status write_items(aw_sequel *sequel, const aw_api *api)
{
    bool speaks = sequel->said.data;

    aw_json_begin_array(sequel->json, NULL);
    aw_status status = api->write_turn(sequel);
    if (sequel->said.data)
        api->write_user_text(sequel->heap, sequel->json, sequel->said);
    aw_json_end_array(sequel->json);
    if (status == AW_OK && !speaks && !sequel->result_count &&
        sequel->reply->finish != AW_FINISH_INTERRUPTED)
        return aw_fail(sequel->error, AW_ERR_USAGE,
                       "the reply has no call to answer, so the user must say something");
    return status;
}

static void add_items(aw_chat *chat, aw_sequel *sequel, const aw_api *api)
{
    aw_heap *heap = &chat->heap;
    aw_str items = aw_take_json(heap, sequel->json);

    if (!items.data)
        return;
    if (sequel->replaces_history) {
        aw_object_set(heap, &chat->request, aw_str_from(api->history_key), items);
    } else {
        list_history(chat, api);
        aw_object_extend(heap, &chat->request, aw_str_from(api->history_key), items);
    }
    if (api->update_request)
        api->update_request(sequel);
}

/* Gives the conversation's messages, which the caller frees, and its state. */
static aw_value *unfold(aw_chat *chat, aw_conversation *conversation, aw_str *state)
{
    aw_str messages;
    aw_status status = aw_conversation_messages(conversation, &messages);

    if (status == AW_OK)
        status = aw_conversation_state(conversation, state);
    if (status == AW_OK)
        return aw_parse_member(&chat->heap, messages);
    chat->heap.failure = status;
    return NULL;
}

aw_status aw_chat_continue(aw_chat *chat, aw_turn *turn, aw_str said, aw_error *error)
{
    aw_status status = conclude(chat, check_turn(turn, error), error);

    if (status == AW_OK)
        status = check_request(chat, turn, error);
    if (status == AW_OK && said.data)
        status = check_text(said, "what the user says", error);
    if (status != AW_OK)
        return conclude(chat, status, error);

    aw_str state = AW_NO_STR;
    aw_value *messages = turn->conversation ? unfold(chat, turn->conversation, &state) : NULL;
    aw_sequel sequel = {&turn->reply, NULL,     &chat->heap,           &chat->request,
                        said,         messages, chat->omits_reasoning, .error = error};
    if (aw_renew_json(&chat->heap, &sequel.json))
        status = write_items(&sequel, turn->api);
    if (turn->heap.failure)
        status = aw_fail_with(error, turn->heap.failure);
    if (status == AW_OK) {
        add_items(chat, &sequel, turn->api);
        aw_object_set(&chat->heap, &chat->request, AW_STR("state"), state);
    }
    aw_json_free(sequel.json);
    aw_free(&chat->heap, messages);
    return conclude(chat, status, error);
}
