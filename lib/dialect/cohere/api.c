/* Cohere's version 2 chat: a request, and a reply put together again from its events. */
#include "dialect/api.h"

/* A log of the JavaScript client gives a whole reply as that client does. */
enum { IN_CAMEL_CASE = 1 };

/* The only block that has a piece is the tool plan. */
static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    aw_heap *heap = reply->heap;
    aw_token *event = piece->value;
    aw_token *delta = aw_tape_get(event, "delta");
    aw_token *citation = aw_tape_get(aw_tape_get(delta, "message"), "citations");

    if (block) {
        block->view.kind = AW_BLOCK_REASONING;
        aw_object_set(heap, &block->form, AW_STR("is_plan"), AW_STR("true"));
        return;
    }
    if (aw_tape_get(delta ? delta : event, "finishReason"))
        reply->notes |= IN_CAMEL_CASE;
    aw_object_set(heap, &reply->form, AW_STR("id"), aw_tape_json(aw_tape_get(event, "id")));
    aw_object_merge(heap, &reply->form, aw_tape_get(event, "message") ? event : delta,
                    AW_KEYS("message"));
    aw_add_to_list(heap, &reply->form, "logprobs",
                   aw_tape_get_kind(event, "logprobs", AW_TOKEN_OBJECT));
    if (aw_tape_is(citation, AW_TOKEN_OBJECT))
        aw_add_to_list(heap, aw_object_child(heap, &reply->form, "message"), "citations", citation);
}

typedef enum { NOWHERE, IN_PLAN, IN_CONTENT } place;

/* `sequel` is NULL for a whole reply. A request may have no text beside calls, but as their plan.
 */
static place place_of(const aw_gathered *reply, const aw_sequel *sequel, const aw_kept_block *block,
                      bool has_calls)
{
    if (!block->view.text.len)
        return NOWHERE;
    if (block->view.kind == AW_BLOCK_TEXT)
        return sequel && has_calls ? IN_PLAN : IN_CONTENT;
    if (block->view.kind != AW_BLOCK_REASONING || (sequel && sequel->omits_reasoning))
        return NOWHERE;
    if (!aw_block_member(reply, block, "is_plan").data)
        return IN_CONTENT;
    return sequel && !has_calls ? NOWHERE : IN_PLAN;
}

static void write_words(const aw_gathered *reply, const aw_sequel *sequel, bool has_calls,
                        const char *plan_key, aw_json *json)
{
    aw_buf plan = {0};
    size_t count = 0;

    AW_EACH_BLOCK (reply, block) {
        const char *type = block->view.kind == AW_BLOCK_TEXT ? "text" : "thinking";
        place where = place_of(reply, sequel, block, has_calls);
        if (where == IN_PLAN)
            aw_buf_append(reply->heap, &plan, block->view.text);
        if (where != IN_CONTENT)
            continue;
        if (!count++)
            aw_json_begin_array(json, "content");
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "type", type);
        aw_json_string(json, type, block->view.text);
        aw_json_end_object(json);
    }
    if (count)
        aw_json_end_array(json);
    if (plan.len)
        aw_json_string(json, plan_key, aw_buf_view(&plan));
    aw_buf_free(reply->heap, &plan);
}

static bool has_call(const aw_gathered *reply)
{
    AW_EACH_BLOCK (reply, block)
        if (aw_block_is_call(block))
            return true;
    return false;
}

static void write_message(const aw_gathered *reply, const aw_sequel *sequel, aw_json *json)
{
    bool is_camel = !sequel && reply->notes & IN_CAMEL_CASE;
    bool has_calls = has_call(reply);

    aw_json_cstring(json, "role", "assistant");
    write_words(reply, sequel, has_calls, is_camel ? "toolPlan" : "tool_plan", json);
    if (!has_calls)
        return;
    aw_json_begin_array(json, is_camel ? "toolCalls" : "tool_calls");
    AW_EACH_BLOCK (reply, call) {
        if (!aw_block_is_call(call))
            continue;
        aw_json_begin_object(json, NULL);
        aw_json_string(json, "id", call->sent_id);
        aw_json_cstring(json, "type", "function");
        aw_json_begin_object(json, "function");
        aw_json_string(json, "name", call->view.name);
        aw_write_input_text(call, !sequel, json, "arguments");
        aw_json_end_object(json);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    aw_str id = aw_object_get(reply->heap, &reply->form, "id");
    aw_str reason = aw_object_get(reply->heap, &reply->form, "finish_reason");

    if (!reason.data)
        reason = aw_object_get(reply->heap, &reply->form, "finishReason");
    /* A reply is known by these two, which a stream can do without. */
    aw_json_raw(json, "id", id.data ? id : AW_STR("\"\""));
    aw_json_raw(json, "finish_reason", aw_unquoted(reason).len ? reason : AW_STR("\"COMPLETE\""));
    aw_object_write(json, &reply->form, AW_KEYS("id", "finish_reason", "finishReason", "message"));
    aw_json_begin_object(json, "message");
    write_message(reply, NULL, json);
    aw_object_write(json, aw_object_find_child(reply->heap, &reply->form, "message"), NULL);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    const aw_gathered *reply = sequel->reply;
    aw_json *json = sequel->json;

    if (!has_call(reply) && !aw_has_text_of(reply, AW_BLOCK_TEXT))
        return AW_OK;
    aw_json_begin_object(json, NULL);
    write_message(reply, sequel, json);
    aw_json_end_object(json);
    AW_EACH_BLOCK (reply, call) {
        if (!call->result.data)
            continue;
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "role", "tool");
        aw_json_string(json, "tool_call_id", call->sent_id);
        aw_write_result_text(reply, call, json, "content");
        aw_json_end_object(json);
        sequel->result_count++;
    }
    return AW_OK;
}

/* With an origin, a proxy would stand in for it, but its clients share no variable for that. */
static const aw_provider provider = {
    .info = {"cohere", .version_path = "", .key_variables = {"CO_API_KEY"}},
    .write_error = aw_write_bare_error,
};

const aw_api aw_cohere_api = {
    .info = {"cohere", &provider.info},
    .path = "/v2/chat",
    .history_key = "messages",
    .foreign_tool_key = "input_schema",
    .write_settings = aw_write_chat_settings,
    .write_user_text = aw_write_user_message,
    .gather = gather,
    .write_turn = write_turn,
    .write_whole = write_whole,
};
