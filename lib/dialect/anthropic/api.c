/* Anthropic Messages: a request, and a reply put together again from its blocks. */
#include "dialect/api.h"

static void write_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    aw_json_cstring(json, "model", opening->model);
    aw_json_int(json, "max_tokens", 8192); /* It has no default. */
    aw_json_bool(json, "stream", true);
    if (!aw_tools_count(opening->tools))
        return;
    aw_json_begin_array(json, "tools");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        aw_json_begin_object(json, NULL);
        aw_write_tool(opening, aw_tools_at(opening->tools, i), "input_schema");
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

/* Gathering */

/* Takes a message, or a message_delta event. */
static void gather_message(aw_gathered *reply, aw_token *holder)
{
    aw_heap *heap = reply->heap;

    aw_object_merge(heap, &reply->form, holder, AW_KEYS("type", "content", "delta", "usage"));
    aw_object_merge(heap, &reply->form, aw_tape_get(holder, "delta"), NULL);
    aw_object_merge(heap, aw_object_child(heap, &reply->form, "usage"),
                    aw_tape_get(holder, "usage"), NULL);
}

static void start_block(aw_gathered *reply, aw_kept_block *block, aw_token *content)
{
    aw_token *type = aw_tape_get(content, "type");

    aw_object_merge(reply->heap, &block->form, content, NULL);
    block->is_sealed = aw_tape_equals(type, "redacted_thinking");
    if (aw_tape_equals(type, "text"))
        block->view.kind = AW_BLOCK_TEXT;
    else if (aw_tape_equals(type, "thinking") || block->is_sealed)
        block->view.kind = AW_BLOCK_REASONING;
    else if (aw_tape_equals(type, "fallback"))
        aw_object_set(reply->heap, &reply->form, AW_STR("model"),
                      aw_tape_json(aw_tape_get(aw_tape_get(content, "to"), "model")));
    else if (aw_tape_is(type, AW_TOKEN_STRING) &&
             aw_str_ends_with(aw_token_raw(type), AW_STR("tool_use")))
        block->view.kind = AW_BLOCK_CALL;
}

static void take_delta(aw_gathered *reply, aw_kept_block *block, aw_token *delta)
{
    aw_token *citation = aw_tape_get(delta, "citation");

    if (citation)
        aw_add_to_list(reply->heap, &block->form, "citations", citation);
    else
        aw_object_merge(reply->heap, &block->form, delta, AW_KEYS("type"));
}

static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    if (piece->kind == AW_NATIVE_REPLY)
        gather_message(reply, piece->value);
    else if (piece->kind == AW_NATIVE_BLOCK)
        start_block(reply, block, piece->value);
    else if (piece->kind == AW_NATIVE_DETAIL)
        take_delta(reply, block, piece->value);
    else
        block->is_cut = block->is_sealed = true; /* Only such a stop is a piece. */
}

/* Blocks */

static const char *type_of(const aw_kept_block *block)
{
    if (block->view.kind == AW_BLOCK_CALL)
        return block->view.flags & AW_CALL_SERVER ? "server_tool_use" : "tool_use";
    return block->view.kind == AW_BLOCK_REASONING ? "thinking" : "text";
}

static bool is_redacted(const aw_gathered *reply, const aw_kept_block *block)
{
    return block->view.kind == AW_BLOCK_REASONING && aw_block_member(reply, block, "data").data;
}

/* Whether a call was made by code that the server runs, and not by the model itself. */
static bool has_other_caller(const aw_gathered *reply, const aw_kept_block *block)
{
    aw_str caller = aw_block_member(reply, block, "caller");

    return caller.data && !aw_str_contains(caller, AW_STR("\"direct\""));
}

static void write_call(const aw_gathered *reply, const aw_kept_block *block, bool whole,
                       aw_json *json)
{
    aw_str caller = aw_block_member(reply, block, "caller");

    aw_json_string(json, "id", block->sent_id);
    aw_json_string(json, "name", block->view.name);
    aw_json_raw(json, "input", aw_block_object(block));
    aw_object_write(json, &block->form, AW_KEYS("type", "id", "name", "input", "caller"));
    /* The usual caller need not be named, and older gateways do not know the member. */
    if (caller.data && (whole || has_other_caller(reply, block)))
        aw_json_raw(json, "caller", caller);
}

static void write_block(const aw_gathered *reply, const aw_kept_block *block, bool whole,
                        aw_json *json)
{
    aw_str type = aw_block_member(reply, block, "type");
    aw_str text = aw_buf_view(&block->text);

    aw_json_begin_object(json, NULL);
    if (type.data)
        aw_json_raw(json, "type", type);
    else
        aw_json_cstring(json, "type", type_of(block));
    if (block->view.kind == AW_BLOCK_CALL) {
        write_call(reply, block, whole, json);
    } else if (block->view.kind == AW_BLOCK_OTHER || is_redacted(reply, block)) {
        aw_object_write(json, &block->form, AW_KEYS("type"));
    } else if (block->view.kind == AW_BLOCK_REASONING) {
        aw_json_string(json, "thinking", text);
        aw_json_optional(json, "signature", block->view.signature);
        aw_object_write(json, &block->form,
                        block->view.signature.data ? AW_KEYS("type", "thinking", "signature")
                                                   : AW_KEYS("type", "thinking"));
    } else {
        bool cites = whole || aw_block_member(reply, block, "citations").len > strlen("[]");
        aw_json_string(json, "text", text);
        aw_object_write(json, &block->form,
                        cites ? AW_KEYS("type", "text") : AW_KEYS("type", "text", "citations"));
    }
    aw_json_end_object(json);
}

/* The whole reply */

static void write_incomplete(const aw_gathered *reply, const aw_kept_block *block, aw_json *json)
{
    const char *type = type_of(block);
    aw_buf name = {0};

    aw_buf_printf(reply->heap, &name, "incomplete_%s",
                  aw_block_member(reply, block, "server_name").data ? "mcp_tool_use" : type);
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "type", aw_buf_view(&name));
    if (block->view.kind == AW_BLOCK_CALL)
        aw_json_string(json, "tool_use_id", block->view.id);
    aw_json_string(json, block->view.kind == AW_BLOCK_CALL ? "partial_json" : type,
                   aw_buf_view(&block->text));
    aw_object_write(json, &block->form,
                    AW_KEYS("type", "id", "input", "text", "thinking", "signature"));
    aw_json_end_object(json);
    aw_buf_free(reply->heap, &name);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    const aw_kept_block *last = reply->count ? reply->blocks[reply->count - 1] : NULL;
    bool ends_cut = last && last->is_cut && last->view.kind != AW_BLOCK_OTHER;

    aw_json_cstring(json, "type", "message");
    aw_object_write(json, &reply->form, ends_cut ? AW_KEYS("incomplete_content") : NULL);
    if (!aw_object_has(reply->heap, &reply->form, "stop_reason"))
        aw_json_null(json, "stop_reason");
    aw_json_begin_array(json, "content");
    AW_EACH_BLOCK (reply, block) {
        if (block->is_cut || block->is_withdrawn)
            continue;
        write_block(reply, block, true, json);
    }
    aw_json_end_array(json);
    if (ends_cut) {
        aw_json_begin_array(json, "incomplete_content");
        write_incomplete(reply, last, json);
        aw_json_end_array(json);
    }
}

/* The next request */

static bool goes_back(const aw_sequel *sequel, const aw_kept_block *block)
{
    switch (block->view.kind) {
    case AW_BLOCK_REASONING:
        return block->view.signature.len && !block->is_cut && !sequel->omits_reasoning;
    case AW_BLOCK_OTHER:
        return !block->is_cut && aw_block_member(sequel->reply, block, "type").data;
    default:
        return !block->is_withdrawn && aw_str_trim(block->view.text).len;
    }
}

static void write_result(const aw_kept_block *call, aw_json *json)
{
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", "tool_result");
    aw_json_string(json, "tool_use_id", call->sent_id);
    aw_json_optional(json, "toolset_name", call->view.name_space);
    aw_json_string(json, "content", call->result);
    if (call->is_error)
        aw_json_bool(json, "is_error", true);
    aw_json_end_object(json);
}

static void write_text(aw_json *json, aw_str text)
{
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", "text");
    aw_json_string(json, "text", text);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    aw_write_turn_of_blocks(sequel,
                            &(aw_block_writers){goes_back, write_block, write_result, write_text});
    return AW_OK;
}

/* Code that waits for a result can only go on in its container, and the request must name that. */
static void update_request(aw_sequel *sequel)
{
    const aw_gathered *reply = sequel->reply;
    aw_heap *heap = sequel->heap;
    bool code_waits = false;

    AW_EACH_BLOCK (reply, call)
        code_waits |= call->view.kind == AW_BLOCK_CALL && has_other_caller(reply, call) &&
                      (call->result.data || !(call->view.flags & AW_CALL_ANSWERED));
    if (!code_waits)
        return;
    aw_value *used = aw_parse_member(heap, aw_object_get(reply->heap, &reply->form, "container"));
    aw_value *asked = aw_parse_member(heap, aw_object_get(heap, sequel->request, "container"));
    aw_str id = aw_value_json(aw_value_get(used, "id"));
    /* One that lists skills is an object, which an earlier turn may have made a child. */
    if (aw_value_type(asked) == AW_TYPE_OBJECT ||
        aw_object_find_child(heap, sequel->request, "container")) {
        aw_object *container = aw_object_child(heap, sequel->request, "container");
        aw_object_set_members(heap, container, asked);
        aw_object_set(heap, container, AW_STR("id"), id);
    } else {
        aw_object_set(heap, sequel->request, AW_STR("container"), id);
    }
    aw_free(heap, used);
    aw_free(heap, asked);
}

/* The server */

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    static const aw_status_word types[] = {
        {400, "invalid_request_error"}, {401, "authentication_error"},
        {402, "billing_error"},         {403, "permission_error"},
        {404, "not_found_error"},       {413, "request_too_large"},
        {429, "rate_limit_error"},      {504, "timeout_error"},
        {529, "overloaded_error"},      {0, "api_error"}};

    aw_json_cstring(json, "type", "error");
    aw_json_begin_object(json, "error");
    aw_json_cstring(json, "type", aw_word_for_status(types, status));
    aw_json_string(json, "message", message);
    aw_json_end_object(json);
}

static const aw_provider provider = {
    .info = {"anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "",
             .key_variables = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}},
    .key_header = "x-api-key",
    .header = {"anthropic-version", "2023-06-01"},
    .write_error = write_error,
};

const aw_api aw_anthropic_api = {
    .info = {"anthropic", &provider.info},
    .version = "/v1",
    .path = "/messages",
    .asides = AW_KEYS("/messages/count_tokens"),
    .history_key = "messages",
    .foreign_tool_key = "function",
    .write_settings = write_settings,
    .write_user_text = aw_write_user_message,
    .gather = gather,
    .write_turn = write_turn,
    .update_request = update_request,
    .write_whole = write_whole,
};
