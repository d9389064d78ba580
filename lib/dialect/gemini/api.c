/* Gemini: a request, and a reply put together again from its parts. */
#include "dialect/api.h"

#include "dialect/fields.h"

static void write_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    if (!aw_tools_count(opening->tools))
        return;
    aw_json_begin_array(json, "tools");
    aw_json_begin_object(json, NULL);
    aw_json_begin_array(json, "functionDeclarations");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        aw_json_begin_object(json, NULL);
        /* "parameters" takes only a subset of OpenAPI. */
        aw_write_tool(opening, aw_tools_at(opening->tools, i), "parametersJsonSchema");
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
    aw_json_end_object(json);
    aw_json_end_array(json);
}

static void write_user_text(aw_heap *heap, aw_json *json, aw_str text)
{
    (void)heap;
    aw_begin_message(json, "user", "parts");
    aw_json_begin_object(json, NULL);
    aw_json_string(json, "text", text);
    aw_json_end_object(json);
    aw_end_message(json);
}

/* Gathering. The form's "candidates" is the one candidate that is read. */

static void gather_candidate(aw_gathered *reply, aw_token *object)
{
    aw_heap *heap = reply->heap;
    aw_object *candidate = aw_object_child(heap, &reply->form, "candidates");
    aw_token *citations = aw_tape_get_kind(object, "citationMetadata", AW_TOKEN_OBJECT);
    aw_token *logprobs = aw_tape_get_kind(object, "logprobsResult", AW_TOKEN_OBJECT);

    aw_object_merge(heap, candidate, object,
                    AW_KEYS("content", "citationMetadata", "logprobsResult"));
    if (citations)
        aw_object_accumulate(heap, aw_object_child(heap, candidate, "citationMetadata"), citations,
                             NULL);
    if (logprobs)
        aw_object_accumulate(heap, aw_object_child(heap, candidate, "logprobsResult"), logprobs,
                             NULL);
}

/* A part of plain text is no piece. One that is signed must stay as it is. */
static void gather_part(aw_gathered *reply, aw_kept_block *block, aw_token *part)
{
    aw_token *text = aw_tape_get_kind(part, "text", AW_TOKEN_STRING);

    aw_object_merge(reply->heap, &block->form, part, AW_KEYS("functionCall", "function_call"));
    if (!text || block->view.kind == AW_BLOCK_CALL)
        return;
    block->view.kind =
        aw_tape_get_kind(part, "thought", AW_TOKEN_TRUE) ? AW_BLOCK_REASONING : AW_BLOCK_TEXT;
    block->takes_one_delta = true;
    block->is_sealed = !text->len;
}

static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    if (block) {
        gather_part(reply, block, piece->value);
        return;
    }
    aw_object_merge(reply->heap, &reply->form, piece->value, AW_KEYS("candidates"));
    for (aw_token *candidate = aw_tape_first_item(aw_tape_get(piece->value, "candidates"));
         candidate; candidate = aw_tape_next_item(candidate))
        if (aw_count_field(candidate, "index") == reply->choice)
            gather_candidate(reply, candidate);
}

/* Parts */

static bool is_part(const aw_kept_block *block, bool omits_reasoning)
{
    if (block->view.kind == AW_BLOCK_CALL)
        return aw_block_is_call(block);
    if (omits_reasoning && block->view.kind == AW_BLOCK_REASONING && !block->view.signature.len)
        return false;
    return block->form.count || block->view.text.len;
}

static void write_part(const aw_kept_block *block, aw_json *json)
{
    aw_json_begin_object(json, NULL);
    if (aw_block_is_clients_call(block)) {
        aw_json_begin_object(json, "functionCall");
        aw_json_optional(json, "id", block->view.id.len ? block->sent_id : AW_NO_STR);
        aw_json_string(json, "name", block->view.name);
        aw_json_raw(json, "args", aw_block_object(block));
        aw_json_end_object(json);
        /* A call that is streamed may be signed by a later part. */
        aw_json_optional(json, "thoughtSignature", block->view.signature);
        aw_object_write(json, &block->form,
                        AW_KEYS("thoughtSignature", "thought_signature", "text"));
    } else if (block->form.count) {
        aw_object_write(json, &block->form, NULL);
    } else {
        aw_json_string(json, "text", block->view.text);
        if (block->view.kind == AW_BLOCK_REASONING)
            aw_json_bool(json, "thought", true);
    }
    aw_json_end_object(json);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    const aw_object *candidate = aw_object_find_child(reply->heap, &reply->form, "candidates");

    if (candidate) {
        aw_json_begin_array(json, "candidates");
        aw_json_begin_object(json, NULL);
        aw_json_begin_object(json, "content");
        aw_json_cstring(json, "role", "model");
        aw_json_begin_array(json, "parts");
        AW_EACH_BLOCK (reply, block) {
            if (is_part(block, false))
                write_part(block, json);
        }
        aw_end_message(json);
        aw_object_write(json, candidate, NULL);
        aw_json_end_object(json);
        aw_json_end_array(json);
    }
    aw_object_write(json, &reply->form, AW_KEYS("candidates"));
}

/* The next request */

/* The server reads "error" as a failure, and "$ref" as the name of a file beside the response. */
static bool can_be_response(aw_heap *heap, aw_str result)
{
    aw_value *value = aw_parse_member(heap, result);
    bool can = aw_value_type(value) == AW_TYPE_OBJECT && !aw_value_get(value, "error") &&
               !aw_value_get(value, "output") && !aw_str_contains(result, AW_STR("\"$ref\""));

    aw_free(heap, value);
    return can;
}

static void write_response(aw_heap *heap, const aw_kept_block *call, aw_json *json)
{
    aw_json_begin_object(json, NULL);
    aw_json_begin_object(json, "functionResponse");
    aw_json_optional(json, "id", call->view.id.len ? call->sent_id : AW_NO_STR);
    aw_json_string(json, "name", call->view.name);
    if (!call->is_error && aw_str_starts_with(call->result, AW_STR("{")) &&
        can_be_response(heap, call->result)) {
        aw_json_raw(json, "response", call->result);
    } else {
        aw_json_begin_object(json, "response");
        aw_json_string(json, call->is_error ? "error" : "output", call->result);
        aw_json_end_object(json);
    }
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    aw_json *json = sequel->json;
    size_t part_count = 0;

    AW_EACH_BLOCK (sequel->reply, block) {
        if (!is_part(block, sequel->omits_reasoning))
            continue;
        if (!part_count++)
            aw_begin_message(json, "model", "parts");
        write_part(block, json);
    }
    if (part_count)
        aw_end_message(json);
    AW_EACH_BLOCK (sequel->reply, call) {
        if (!call->result.data)
            continue;
        if (!sequel->result_count++)
            aw_begin_message(json, "user", "parts");
        write_response(sequel->heap, call, json);
    }
    if (sequel->result_count)
        aw_end_message(json);
    return AW_OK;
}

/* The server */

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    static const aw_status_word names[] = {{400, "INVALID_ARGUMENT"},   {401, "UNAUTHENTICATED"},
                                           {403, "PERMISSION_DENIED"},  {404, "NOT_FOUND"},
                                           {429, "RESOURCE_EXHAUSTED"}, {499, "CANCELLED"},
                                           {501, "UNIMPLEMENTED"},      {503, "UNAVAILABLE"},
                                           {504, "DEADLINE_EXCEEDED"},  {0, "INTERNAL"}};

    aw_json_begin_object(json, "error");
    aw_json_int(json, "code", status);
    aw_json_string(json, "message", message);
    aw_json_cstring(json, "status", aw_word_for_status(names, status));
    aw_json_end_object(json);
}

static const aw_provider provider = {
    .info = {"gemini", "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "",
             .key_variables = {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
    .key_header = "x-goog-api-key",
    .write_error = write_error,
};

const aw_api aw_gemini_api = {
    .info = {"gemini", &provider.info},
    .version = "/v1beta",
    .model_path = "/models/",
    .path = ":streamGenerateContent",
    .whole_path = ":generateContent",
    .query = "alt=sse",
    .asides = AW_KEYS("/models"),
    .history_key = "contents",
    .choices_key = "candidates",
    .write_settings = write_settings,
    .write_user_text = write_user_text,
    .gather = gather,
    .write_turn = write_turn,
    .write_whole = write_whole,
};
