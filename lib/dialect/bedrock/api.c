/* Bedrock's Converse: a request, and a reply put together again from its blocks. */
#include "dialect/api.h"

/* The model is named in the path, which also asks for a stream. */
static void write_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    if (!aw_tools_count(opening->tools))
        return;
    aw_json_begin_object(json, "toolConfig");
    aw_json_begin_array(json, "tools");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        const aw_tool *tool = aw_tools_at(opening->tools, i);
        aw_json_begin_object(json, NULL);
        aw_json_begin_object(json, "toolSpec");
        aw_json_string(json, "name", tool->name);
        if (tool->description.len)
            aw_json_string(json, "description", tool->description);
        aw_json_begin_object(json, "inputSchema");
        aw_write_tool_schema(opening, tool, "json");
        aw_json_end_object(json);
        aw_json_end_object(json);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
    aw_json_end_object(json);
}

static void write_text(aw_json *json, aw_str text)
{
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "text", text);
    aw_json_end_object(json);
}

static void write_user_text(aw_heap *heap, aw_json *json, aw_str text)
{
    (void)heap;
    aw_begin_message(json, "user", "content");
    write_text(json, text);
    aw_end_message(json);
}

/* Gathering. A block's start, each of its deltas, and a whole block are unions with the same keys.
 */

static void gather_block(aw_gathered *reply, aw_kept_block *block, aw_token *part)
{
    aw_heap *heap = reply->heap;
    aw_token *use = aw_tape_get(part, "toolUse");
    aw_token *result = aw_tape_get(part, "toolResult");
    aw_token *reasoning = aw_tape_get(part, "reasoningContent");
    aw_token *citation = aw_tape_get(part, "citation");

    if (use) {
        block->view.kind = AW_BLOCK_CALL;
        aw_object_merge(heap, &block->form, use, AW_KEYS("toolUseId", "name", "input"));
    } else if (aw_tape_is(result, AW_TOKEN_ARRAY)) {
        aw_object_extend(heap, &block->form, AW_STR("content"), aw_tape_json(result));
    } else if (result) {
        aw_object_set(heap, &block->form, AW_STR("content"), AW_STR("[]"));
        aw_object_merge(heap, &block->form, result, NULL);
    } else if (reasoning) {
        block->view.kind = AW_BLOCK_REASONING;
        block->is_sealed = aw_tape_get(reasoning, "redactedContent");
    } else if (citation || aw_tape_get(part, "text") || aw_tape_get(part, "citationsContent")) {
        block->view.kind = AW_BLOCK_TEXT;
        aw_add_to_list(heap, &block->form, "citations", citation);
    }
}

static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    if (block)
        gather_block(reply, block, piece->value);
    else
        aw_object_merge(reply->heap, &reply->form, piece->value, AW_KEYS("p", "output"));
}

/* Blocks */

static bool is_result(const aw_gathered *reply, const aw_kept_block *block)
{
    return block->view.kind == AW_BLOCK_OTHER && aw_block_member(reply, block, "toolUseId").data;
}

static void write_reasoning(const aw_kept_block *block, aw_json *json)
{
    if (block->is_sealed) {
        aw_json_string(json, "redactedContent", block->view.signature);
        return;
    }
    aw_json_begin_object(json, "reasoningText");
    aw_json_string(json, "text", aw_buf_view(&block->text));
    aw_json_optional(json, "signature", block->view.signature);
    aw_json_end_object(json);
}

static void write_block(const aw_gathered *reply, const aw_kept_block *block, bool whole,
                        aw_json *json)
{
    aw_block_kind kind = block->view.kind;
    aw_str citations = whole ? aw_block_member(reply, block, "citations") : AW_NO_STR;

    if (kind == AW_BLOCK_TEXT && !citations.data) {
        write_text(json, aw_buf_view(&block->text));
        return;
    }
    aw_json_begin_object(json, NULL);
    if (kind == AW_BLOCK_CALL) {
        aw_json_begin_object(json, "toolUse");
        aw_json_string(json, "toolUseId", block->sent_id);
        aw_json_string(json, "name", block->view.name);
        aw_json_raw(json, "input", aw_block_object(block));
        /* The type of a client's call is not among those that a request may have. */
        if (whole || !aw_block_is_clients_call(block))
            aw_object_write(json, &block->form, NULL);
    } else if (kind == AW_BLOCK_REASONING) {
        aw_json_begin_object(json, "reasoningContent");
        write_reasoning(block, json);
    } else if (kind == AW_BLOCK_TEXT) {
        aw_json_begin_object(json, "citationsContent");
        aw_json_begin_array(json, "content");
        write_text(json, aw_buf_view(&block->text));
        aw_json_end_array(json);
        aw_json_raw(json, "citations", citations);
    } else {
        aw_json_begin_object(json, "toolResult");
        aw_object_write(json, &block->form, NULL);
    }
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    aw_json_begin_object(json, "output");
    aw_json_begin_object(json, "message");
    aw_json_cstring(json, "role", "assistant");
    aw_json_begin_array(json, "content");
    AW_EACH_BLOCK (reply, block) {
        aw_block_kind kind = block->view.kind;
        if (kind == AW_BLOCK_CALL ? aw_block_is_call(block)
                                  : kind != AW_BLOCK_OTHER || is_result(reply, block))
            write_block(reply, block, true, json);
    }
    aw_json_end_array(json);
    aw_json_end_object(json);
    aw_json_end_object(json);
    aw_object_write(json, &reply->form, NULL);
    /* The models that only continue a text have no such member. */
    if (!aw_object_has(reply->heap, &reply->form, "stopReason"))
        aw_json_cstring(json, "stopReason",
                        reply->finish == AW_FINISH_LENGTH     ? "max_tokens"
                        : reply->finish == AW_FINISH_FILTERED ? "content_filtered"
                                                              : "end_turn");
}

/* The next request */

static bool goes_back(const aw_sequel *sequel, const aw_kept_block *block)
{
    switch (block->view.kind) {
    case AW_BLOCK_REASONING:
        return block->view.signature.len && !sequel->omits_reasoning;
    case AW_BLOCK_OTHER:
        return is_result(sequel->reply, block);
    default:
        return aw_str_trim(block->view.text).len; /* A blank one is refused. */
    }
}

/* Not every model takes a status, so a success has none. */
static void write_result(const aw_kept_block *call, aw_json *json)
{
    aw_json_begin_object(json, NULL);
    aw_json_begin_object(json, "toolResult");
    aw_json_string(json, "toolUseId", call->sent_id);
    aw_json_begin_array(json, "content");
    if (aw_str_trim(call->result).len || call->is_error)
        write_text(json, call->result);
    aw_json_end_array(json);
    if (call->is_error)
        aw_json_cstring(json, "status", "error");
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    aw_write_turn_of_blocks(sequel,
                            &(aw_block_writers){goes_back, write_block, write_result, write_text});
    return AW_OK;
}

/* It has no origin, since each region has its own. */
static const aw_provider provider = {
    .info = {"bedrock", .version_path = "", .key_variables = {"AWS_BEARER_TOKEN_BEDROCK"}},
    .write_error = aw_write_bare_error,
};

const aw_api aw_bedrock_api = {
    .info = {"bedrock", &provider.info},
    .model_path = "/model/",
    .path = "/converse-stream",
    .other_path = "/invoke-with-response-stream",
    .whole_path = "/converse",
    .history_key = "messages",
    .foreign_tool_key = "name",
    .write_settings = write_settings,
    .write_user_text = write_user_text,
    .gather = gather,
    .write_turn = write_turn,
    .write_whole = write_whole,
};
