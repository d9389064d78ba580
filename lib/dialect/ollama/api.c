/* Ollama: a request to /api/chat, and a reply put together again from its lines. */
#include "dialect/api.h"

static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    aw_heap *heap = reply->heap;
    aw_token *message = aw_tape_get(piece->value, "message");

    if (block) {
        aw_object_merge(heap, &block->form, aw_tape_get(piece->value, "function"),
                        AW_KEYS("name", "arguments"));
        return;
    }
    aw_object_accumulate(heap, &reply->form, piece->value,
                         AW_KEYS("message", "response", "thinking", "tool_calls"));
    if (message)
        aw_object_accumulate(heap, aw_object_child(heap, &reply->form, "message"), message,
                             AW_KEYS("role", "content", "thinking", "tool_calls"));
}

static void write_calls(const aw_gathered *reply, bool whole, aw_json *json)
{
    bool has_begun = false;

    AW_EACH_BLOCK (reply, call) {
        if (!aw_block_is_call(call))
            continue;
        if (!has_begun)
            aw_json_begin_array(json, "tool_calls");
        has_begun = true;
        aw_json_begin_object(json, NULL);
        aw_json_optional(json, "id", call->view.id.len ? call->sent_id : AW_NO_STR);
        aw_json_begin_object(json, "function");
        aw_object_write(json, whole ? &call->form : NULL, NULL);
        aw_json_string(json, "name", call->view.name);
        aw_json_raw(json, "arguments", aw_block_object(call));
        aw_json_end_object(json);
        aw_json_end_object(json);
    }
    if (has_begun)
        aw_json_end_array(json);
}

static void write_thinking(const aw_gathered *reply, aw_json *json)
{
    if (aw_has_text_of(reply, AW_BLOCK_REASONING))
        aw_write_text_of(reply, AW_BLOCK_REASONING, json, "thinking");
}

/* /api/generate has no message, and keeps the same members in the reply itself. */
static void write_whole(const aw_gathered *reply, aw_json *json)
{
    const aw_object *message = aw_object_find_child(reply->heap, &reply->form, "message");

    aw_object_write(json, &reply->form, AW_KEYS("message"));
    if (message) {
        aw_json_begin_object(json, "message");
        aw_json_cstring(json, "role", "assistant");
    }
    aw_write_text_of(reply, AW_BLOCK_TEXT, json, message ? "content" : "response");
    write_thinking(reply, json);
    write_calls(reply, true, json);
    if (message) {
        aw_object_write(json, message, NULL);
        aw_json_end_object(json);
    }
}

static aw_status write_turn(aw_sequel *sequel)
{
    const aw_gathered *reply = sequel->reply;
    aw_json *json = sequel->json;

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "role", "assistant");
    aw_write_text_of(reply, AW_BLOCK_TEXT, json, "content");
    if (!sequel->omits_reasoning)
        write_thinking(reply, json);
    write_calls(reply, false, json);
    aw_json_end_object(json);
    AW_EACH_BLOCK (reply, call) {
        if (!call->result.data)
            continue;
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "role", "tool");
        aw_json_string(json, "tool_name", call->view.name);
        aw_json_optional(json, "tool_call_id", call->view.id.len ? call->sent_id : AW_NO_STR);
        aw_write_result_text(reply, call, json, "content");
        aw_json_end_object(json);
        sequel->result_count++;
    }
    return AW_OK;
}

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    (void)status;
    aw_json_string(json, "error", message);
}

static const aw_provider provider = {
    .info = {"ollama", "http://127.0.0.1:11434", "OLLAMA_HOST", "", .takes_bare_host = true},
    .write_error = write_error,
};

const aw_api aw_ollama_api = {
    .info = {"ollama", &provider.info},
    .path = "/api/chat",
    .streams_unasked = true,
    .asides = AW_KEYS("/api/tags", "/api/ps", "/api/show", "/api/version", "/api/embed"),
    .history_key = "messages",
    .foreign_tool_key = "input_schema",
    .write_settings = aw_write_chat_settings,
    .write_user_text = aw_write_user_message,
    .gather = gather,
    .write_turn = write_turn,
    .write_whole = write_whole,
};
