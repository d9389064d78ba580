/* OpenAI Responses: a request, and a reply put together again from its items. */
#include "dialect/api.h"

#include "dialect/openai_chat/openai.h"
#include "dialect/openai_responses/types.h"

static void write_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    aw_json_cstring(json, "model", opening->model);
    aw_json_bool(json, "stream", true);
    if (!aw_tools_count(opening->tools))
        return;
    aw_json_begin_array(json, "tools");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "type", "function");
        aw_write_tool(opening, aw_tools_at(opening->tools, i), "parameters");
        /* Otherwise the server rewrites the schema so that every member is required. */
        aw_json_bool(json, "strict", false);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

/* An item's encrypted content differs between its done event and the final output. The first goes
 * back to the server, and the second is in the whole reply. `notes` counts the final output. */
static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    const aw_item_type *type = aw_item_type_named(aw_tape_get(piece->value, "type"));

    if (!block) {
        aw_object_merge(reply->heap, &reply->form, piece->value, AW_KEYS("output"));
        return;
    }
    if (piece->kind == AW_NATIVE_RESTATED) {
        block->rank = ++reply->notes;
        aw_object_merge(reply->heap, &block->restated, piece->value, NULL);
    }
    if (!block->form.count)
        aw_object_merge(reply->heap, &block->form, piece->value, NULL);
    if (type)
        block->view.kind = type->kind == AW_ITEM_CALL      ? AW_BLOCK_CALL
                           : type->kind == AW_ITEM_MESSAGE ? AW_BLOCK_TEXT
                                                           : AW_BLOCK_REASONING;
}

/* Items */

static bool has_list(const aw_gathered *reply, const aw_object *form, const char *key)
{
    return aw_object_get(reply->heap, form, key).len > strlen("[]");
}

static bool is_function(const aw_kept_block *block)
{
    return aw_block_is_clients_call(block) && !(block->view.flags & AW_CALL_BUILT_IN);
}

static const char *input_key(const aw_kept_block *call)
{
    return call->view.flags & AW_CALL_FREE_TEXT ? "input" : "arguments";
}

static void write_function_head(const aw_kept_block *call, aw_json *json)
{
    aw_json_cstring(json, "type",
                    call->view.flags & AW_CALL_FREE_TEXT ? "custom_tool_call" : "function_call");
    aw_json_string(json, "call_id", call->sent_id);
    aw_json_string(json, "name", call->view.name);
    aw_json_optional(json, "namespace", call->view.name_space);
}

/* For an item that no record has given whole. */
static void write_list_of_text(const aw_kept_block *block, aw_json *json)
{
    bool is_text = block->view.kind == AW_BLOCK_TEXT;

    aw_json_begin_array(json, is_text ? "content" : "summary");
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", is_text ? "output_text" : "summary_text");
    aw_json_string(json, "text", block->view.text);
    if (is_text)
        aw_json_raw(json, "annotations", AW_STR("[]"));
    aw_json_end_object(json);
    aw_json_end_array(json);
}

/* Writes all but the id. */
static void write_message(const aw_gathered *reply, const aw_kept_block *block,
                          const aw_object *form, aw_json *json)
{
    aw_json_cstring(json, "type", "message");
    aw_json_cstring(json, "role", "assistant");
    aw_object_write(json, form, AW_KEYS("type", "role", "id", "content"));
    if (has_list(reply, form, "content"))
        aw_json_raw(json, "content", aw_object_get(reply->heap, form, "content"));
    else if (block->view.text.len)
        write_list_of_text(block, json);
    else
        aw_json_raw(json, "content", AW_STR("[]"));
}

/* The whole reply */

static void write_whole_function(const aw_gathered *reply, const aw_kept_block *call,
                                 const aw_object *form, aw_json *json)
{
    aw_str stated = aw_object_get(reply->heap, form, input_key(call));
    bool is_cut = call->view.status == AW_CALL_TRUNCATED;

    write_function_head(call, json);
    aw_object_write(json, form,
                    AW_KEYS("type", "id", "call_id", "name", "namespace", input_key(call),
                            is_cut ? "status" : NULL));
    if (is_cut)
        aw_json_cstring(json, "status", "incomplete");
    /* Some gateways state nothing, or {}, for arguments that they have streamed. */
    if (!call->view.args || aw_unquoted(stated).len <= strlen("{}"))
        aw_write_input_text(call, true, json, input_key(call));
    else
        aw_json_raw(json, input_key(call), stated);
}

static void write_whole_item(const aw_gathered *reply, const aw_kept_block *block, aw_json *json)
{
    const aw_object *form = block->restated.count ? &block->restated : &block->form;
    aw_str id = aw_object_get(reply->heap, form, "id");
    bool is_text = block->view.kind <= AW_BLOCK_REASONING && block->view.text.len;

    if (block->is_withdrawn || !(form->count || is_text || is_function(block)))
        return;
    aw_json_begin_object(json, NULL);
    if (id.data)
        aw_json_raw(json, "id", id);
    if (is_function(block)) {
        write_whole_function(reply, block, form, json);
    } else if (block->view.kind == AW_BLOCK_TEXT) {
        write_message(reply, block, form, json);
    } else if (form->count) {
        aw_object_write(json, form, AW_KEYS("id"));
    } else {
        aw_json_cstring(json, "type", "reasoning");
        write_list_of_text(block, json);
    }
    aw_json_end_object(json);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    aw_json_cstring(json, "object", "response");
    aw_object_write(json, &reply->form, AW_KEYS("object"));
    if (!aw_object_has(reply->heap, &reply->form, "status"))
        aw_json_cstring(json, "status",
                        reply->finish == AW_FINISH_STOP ? "completed" : "incomplete");
    aw_json_begin_array(json, "output");
    AW_EACH_BLOCK (reply, block)
        write_whole_item(reply, block, json);
    aw_json_end_array(json);
}

/* The next request */

static bool is_stored(const aw_sequel *sequel)
{
    return !aw_str_is(aw_object_get(sequel->heap, sequel->request, "store"), "false");
}

static bool follows_last_response(const aw_sequel *sequel)
{
    return aw_object_get(sequel->heap, sequel->request, "previous_response_id").data &&
           is_stored(sequel) && aw_object_get(sequel->reply->heap, &sequel->reply->form, "id").data;
}

static aw_str encrypted_content(const aw_gathered *reply, const aw_kept_block *block)
{
    aw_str done = aw_block_member(reply, block, "encrypted_content");

    return aw_unquoted(done).len
               ? done
               : aw_object_get(reply->heap, &block->restated, "encrypted_content");
}

/* Without its id, reasoning must hold all that the server needs. */
static bool goes_back(const aw_sequel *sequel, const aw_kept_block *block, bool keeps_ids)
{
    const aw_gathered *reply = sequel->reply;

    if (block->is_withdrawn)
        return false;
    switch (block->view.kind) {
    case AW_BLOCK_REASONING:
        return block->form.count && !sequel->omits_reasoning &&
               (keeps_ids || aw_unquoted(encrypted_content(reply, block)).len ||
                has_list(reply, &block->form, "content"));
    case AW_BLOCK_TEXT:
        return block->view.text.len || has_list(reply, &block->form, "content");
    case AW_BLOCK_CALL:
        return is_function(block) ||
               (aw_block_is_call(block) && block->form.count && block->view.args);
    default:
        return block->form.count;
    }
}

/* An item with its id is refused without the reasoning before it, and that without the item. */
static bool can_keep_ids(const aw_sequel *sequel, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const aw_kept_block *block = sequel->reply->blocks[i];
        if (block->view.kind != AW_BLOCK_REFUSAL &&
            (!block->form.count || !goes_back(sequel, block, true)))
            return false;
    }
    return is_stored(sequel) && sequel->reply->finish != AW_FINISH_TRUNCATED &&
           sequel->reply->finish != AW_FINISH_FAILED;
}

/* Whether it is one of OpenAI's own ids that a request should leave out with the rest. A built-in
 * tool's id does harm only if the server has stored it, and so knows the reasoning before it. */
static bool is_optional(const aw_sequel *sequel, aw_str id)
{
    return aw_str_take(&id, "rs_") || aw_str_take(&id, "msg_") || aw_str_take(&id, "fc_") ||
           aw_str_take(&id, "ctc_") ||
           (is_stored(sequel) &&
            (aw_str_take(&id, "ws_") || aw_str_take(&id, "sh_") || aw_str_take(&id, "apc_")));
}

static void send_item(const aw_sequel *sequel, const aw_kept_block *block, bool keeps_ids)
{
    const aw_gathered *reply = sequel->reply;
    aw_json *json = sequel->json;
    aw_str id = aw_block_member(reply, block, "id");

    aw_json_begin_object(json, NULL);
    if (is_function(block)) {
        write_function_head(block, json);
        aw_write_input_text(block, false, json, input_key(block));
        aw_object_write(json, &block->form,
                        AW_KEYS("type", "id", "call_id", "name", "namespace", input_key(block),
                                "status", "created_by"));
    } else if (block->view.kind == AW_BLOCK_TEXT) {
        write_message(reply, block, &block->form, json);
    } else if (block->view.kind == AW_BLOCK_REASONING) {
        aw_object_write(json, &block->form, AW_KEYS("id", "status", "encrypted_content"));
        if (!aw_object_has(reply->heap, &block->form, "summary"))
            aw_json_raw(json, "summary", AW_STR("[]"));
        if (encrypted_content(reply, block).data)
            aw_json_raw(json, "encrypted_content", encrypted_content(reply, block));
    } else {
        aw_object_write(json, &block->form, AW_KEYS("id", "created_by"));
    }
    if (id.data && (keeps_ids || !is_optional(sequel, aw_unquoted(id))))
        aw_json_raw(json, "id", id);
    aw_json_end_object(json);
}

static void send_items(const aw_sequel *sequel)
{
    const aw_gathered *reply = sequel->reply;
    size_t count = reply->count; /* Up to the last item that is not reasoning. */

    while (count && (reply->blocks[count - 1]->view.kind == AW_BLOCK_REASONING ||
                     !goes_back(sequel, reply->blocks[count - 1], true)))
        count--;
    bool keeps_ids = can_keep_ids(sequel, count);
    /* OpenRouter gives Gemini's signature as reasoning that follows the item that it signs. */
    size_t end = count && reply->finish == AW_FINISH_STOP ? reply->count : count;
    for (size_t i = 0; i < end; i++)
        if (goes_back(sequel, reply->blocks[i], keeps_ids && i < count))
            send_item(sequel, reply->blocks[i], keeps_ids && i < count);
}

static void write_shell_output(const aw_kept_block *call, aw_json *json)
{
    aw_json_begin_array(json, "output");
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "stdout", call->is_error ? AW_STR("") : call->result);
    aw_json_string(json, "stderr", call->is_error ? call->result : AW_STR(""));
    aw_json_begin_object(json, "outcome");
    aw_json_cstring(json, "type", "exit");
    aw_json_int(json, "exit_code", call->is_error);
    aw_json_end_object(json);
    aw_json_end_object(json);
    aw_json_end_array(json);
}

/* Each built-in tool has an output of its own shape. A result that is a JSON object with a "type"
 * is that item, and text will do for the tools that print. */
static aw_status write_built_in_output(aw_sequel *sequel, const aw_kept_block *call)
{
    aw_str tool = call->view.name;
    aw_json *json = sequel->json;
    aw_value *item = aw_parse_member(sequel->heap, call->result);
    aw_str type = aw_value_text(aw_value_get(item, "type"));
    bool is_item =
        aw_str_ends_with(type, AW_STR("_output")) || aw_str_is(type, "mcp_approval_response");

    if (is_item)
        aw_json_raw(json, NULL, aw_value_json(item));
    aw_free(sequel->heap, item);
    if (is_item)
        return AW_OK;
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "call_id", call->sent_id);
    if (aw_str_is(tool, "shell_call")) {
        aw_json_cstring(json, "type", "shell_call_output");
        write_shell_output(call, json);
    } else if (aw_str_is(tool, "apply_patch_call")) {
        aw_json_cstring(json, "type", "apply_patch_call_output");
        aw_json_cstring(json, "status", call->is_error ? "failed" : "completed");
        aw_json_string(json, "output", call->result);
    } else if (aw_str_is(tool, "local_shell_call")) {
        aw_json_cstring(json, "type", "local_shell_call_output");
        aw_write_result_text(sequel->reply, call, json, "output");
    } else {
        return aw_fail(sequel->error, AW_ERR_USAGE,
                       "the result of a %s must be its whole output item, as JSON", tool.data);
    }
    aw_json_end_object(json);
    return AW_OK;
}

static void write_function_output(const aw_gathered *reply, const aw_kept_block *call,
                                  aw_json *json)
{
    aw_str caller = aw_block_member(reply, call, "caller");

    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type",
                    call->view.flags & AW_CALL_FREE_TEXT ? "custom_tool_call_output"
                                                         : "function_call_output");
    aw_json_string(json, "call_id", call->sent_id);
    aw_write_result_text(reply, call, json, "output");
    if (caller.data)
        aw_json_raw(json, "caller", caller);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    aw_status status = AW_OK;

    /* The server then has the history, and the reply too. */
    sequel->replaces_history = follows_last_response(sequel) ||
                               aw_object_get(sequel->heap, sequel->request, "conversation").data;
    if (!sequel->replaces_history)
        send_items(sequel);
    AW_EACH_BLOCK (sequel->reply, call) {
        if (status != AW_OK || !call->result.data || !goes_back(sequel, call, true))
            continue;
        if (is_function(call))
            write_function_output(sequel->reply, call, sequel->json);
        else
            status = write_built_in_output(sequel, call);
        sequel->result_count++;
    }
    return status;
}

static void update_request(aw_sequel *sequel)
{
    if (follows_last_response(sequel))
        aw_object_set(sequel->heap, sequel->request, AW_STR("previous_response_id"),
                      aw_object_get(sequel->reply->heap, &sequel->reply->form, "id"));
}

const aw_api aw_openai_responses_api = {
    .info = {"openai-responses", &aw_openai_provider.info},
    .path = "/responses",
    .asides = AW_KEYS("/responses/input_tokens"),
    .history_key = "input",
    .write_settings = write_settings,
    .write_user_text = aw_write_user_message,
    .gather = gather,
    .write_turn = write_turn,
    .update_request = update_request,
    .write_whole = write_whole,
};
