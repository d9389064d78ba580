/* Chat Completions: a request, and a reply put together again from its chunks. */
#include "dialect/api.h"

#include "dialect/openai_chat/openai.h"
#include "dialect/provider.h"

/* What the chunks have shown. Reasoning goes back only in the member that it came in. */
enum note {
    IN_REASONING_CONTENT = 1 << 0,
    IN_REASONING = 1 << 1,
    IN_PARTS = 1 << 2,
    IS_LEGACY = 1 << 3,     /* The call is a `function_call`. */
    IS_COMPLETION = 1 << 4, /* Of the older /v1/completions, which has no message. */
};

/* Gathering. The form's "choices" is the one choice that is read. */

static void gather_delta(aw_gathered *reply, aw_object *message, aw_token *delta)
{
    aw_heap *heap = reply->heap;
    aw_token *audio = aw_tape_get_kind(delta, "audio", AW_TOKEN_OBJECT);

    reply->notes |= aw_has_text(aw_tape_get(delta, "reasoning_content")) ? IN_REASONING_CONTENT : 0;
    reply->notes |= aw_has_text(aw_tape_get(delta, "reasoning")) ? IN_REASONING : 0;
    if (aw_tape_get(aw_tape_first_item(aw_tape_get(delta, "content")), "thinking"))
        reply->notes |= IN_PARTS;
    if (aw_tape_get(delta, "content"))
        aw_object_set(heap, message, AW_STR("content"), AW_STR("\"\""));
    aw_object_accumulate(
        heap, message, delta,
        AW_KEYS("role", "content", "refusal", "tool_calls", "function_call", "audio"));
    if (!audio)
        return;
    aw_object *joined = aw_object_child(heap, message, "audio");
    aw_object_merge(heap, joined, audio, AW_KEYS("data", "transcript"));
    aw_object_extend(heap, joined, AW_STR("data"), aw_tape_json(aw_tape_get(audio, "data")));
    aw_object_extend(heap, joined, AW_STR("transcript"),
                     aw_tape_json(aw_tape_get(audio, "transcript")));
}

static void gather_choice(aw_gathered *reply, aw_token *object)
{
    aw_heap *heap = reply->heap;
    aw_object *choice = aw_object_child(heap, &reply->form, "choices");
    aw_token *delta = aw_tape_get(object, "delta");
    aw_token *logprobs = aw_tape_get_kind(object, "logprobs", AW_TOKEN_OBJECT);
    aw_token *finish = aw_tape_get(object, "finish_reason");

    aw_object_merge(heap, choice, object,
                    AW_KEYS("delta", "message", "text", "logprobs", "finish_reason"));
    if (!delta && aw_tape_get(object, "text") && !aw_tape_get(object, "message"))
        reply->notes |= IS_COMPLETION;
    if (logprobs)
        aw_object_accumulate(heap, aw_object_child(heap, choice, "logprobs"), logprobs, NULL);
    /* A normal finish does not undo a bad one. */
    if (aw_has_text(finish) && !aw_tape_equals(finish, "null") &&
        (aw_finish_named(aw_token_raw(finish)) != AW_FINISH_STOP ||
         aw_finish_named(aw_unquoted(aw_object_get(heap, choice, "finish_reason"))) ==
             AW_FINISH_STOP))
        aw_object_set(heap, choice, AW_STR("finish_reason"), aw_tape_json(finish));
    gather_delta(reply, aw_object_child(heap, choice, "message"),
                 delta ? delta : aw_tape_get(object, "message"));
}

static void gather(aw_gathered *reply, aw_kept_block *block, const aw_native *piece)
{
    aw_token *value = piece->value;

    if (block) {
        if (aw_tape_get(value, "name") && !aw_tape_get(value, "function"))
            reply->notes |= IS_LEGACY;
        aw_object_merge(reply->heap, &block->form, value,
                        AW_KEYS("index", "id", "type", "function", "custom", "name", "arguments"));
        return;
    }
    /* Azure's notes on filtering have an empty id, model and time. */
    bool is_aside = aw_tape_equals(aw_tape_get(value, "id"), "");
    aw_object_merge(reply->heap, &reply->form, value,
                    is_aside ? AW_KEYS("choices", "object", "obfuscation", "id", "model", "created")
                             : AW_KEYS("choices", "object", "obfuscation"));
    for (aw_token *choice = aw_tape_first_item(aw_tape_get(value, "choices")); choice;
         choice = aw_tape_next_item(choice))
        if (aw_count_field(choice, "index") == reply->choice)
            gather_choice(reply, choice);
}

/* Lists that come in fragments */

static bool has_same(const aw_value *a, const aw_value *b, const char *key)
{
    return aw_str_equal(aw_value_json(aw_value_get(a, key)), aw_value_json(aw_value_get(b, key)));
}

/* What is encrypted comes whole, and a signature ends an entry. */
static bool continues(const aw_value *before, const aw_value *fragment)
{
    return has_same(before, fragment, "type") && has_same(before, fragment, "index") &&
           !aw_value_get(before, "data") && !aw_value_text(aw_value_get(before, "signature")).len;
}

static void add_fragment(aw_heap *heap, aw_object *entry, const aw_value *fragment)
{
    for (size_t i = 0; i < aw_value_count(fragment); i++) {
        aw_str key = aw_value_key(aw_value_at(fragment, i));
        aw_str json = aw_value_json(aw_value_at(fragment, i));
        if (!key.data)
            return;
        if (aw_str_is(key, "text") || aw_str_is(key, "summary") || aw_str_is(key, "thinking") ||
            aw_str_is(json, "null") || aw_str_is(json, "\"\""))
            aw_object_extend(heap, entry, key, json);
        else
            aw_object_set(heap, entry, key, json);
    }
}

/* Only Anthropic's models sign their reasoning, and they refuse it without that. */
static bool lacks_signature(const aw_heap *heap, const aw_object *entry)
{
    bool needs_one =
        aw_str_is(aw_unquoted(aw_object_get(heap, entry, "type")), "thinking") ||
        aw_str_starts_with(aw_unquoted(aw_object_get(heap, entry, "format")), AW_STR("anthropic"));

    return needs_one && !aw_object_get(heap, entry, "data").data &&
           !aw_unquoted(aw_object_get(heap, entry, "signature")).len;
}

static void write_merged(aw_heap *heap, const aw_object *message, const char *key, bool whole,
                         aw_json *json)
{
    aw_value *list = aw_parse_member(heap, aw_object_get(heap, message, key));
    aw_object entry = {0};
    bool has_begun = false;

    for (size_t i = 0; i < aw_value_count(list); i++) {
        const aw_value *next = aw_value_at(list, i + 1);
        add_fragment(heap, &entry, aw_value_at(list, i));
        if (next && continues(aw_value_at(list, i), next))
            continue;
        if (whole || !lacks_signature(heap, &entry)) {
            if (!has_begun)
                aw_json_begin_array(json, key);
            has_begun = true;
            aw_json_begin_object(json, NULL);
            aw_object_write(json, &entry, NULL);
            aw_json_end_object(json);
        }
        aw_object_free(heap, &entry);
    }
    if (has_begun)
        aw_json_end_array(json);
    else if (whole && aw_object_has(heap, message, key))
        aw_json_raw(json, key, list ? aw_value_json(list) : AW_STR("null"));
    aw_free(heap, list);
}

/* The assistant's message */

static void write_text_part(const aw_gathered *reply, aw_block_kind kind, aw_json *json)
{
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", "text");
    aw_write_text_of(reply, kind, json, "text");
    aw_json_end_object(json);
}

static void write_parts(const aw_gathered *reply, aw_json *json)
{
    aw_json_begin_array(json, "content");
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", "thinking");
    aw_json_begin_array(json, "thinking");
    write_text_part(reply, AW_BLOCK_REASONING, json);
    aw_json_end_array(json);
    aw_json_end_object(json);
    if (aw_has_text_of(reply, AW_BLOCK_TEXT))
        write_text_part(reply, AW_BLOCK_TEXT, json);
    aw_json_end_array(json);
}

static void write_reasoning(const aw_gathered *reply, const aw_object *message, const char *key,
                            enum note note, aw_json *json)
{
    aw_str last = aw_object_get(reply->heap, message, key);

    if (reply->notes & note)
        aw_write_text_of(reply, AW_BLOCK_REASONING, json, key);
    else if (last.data)
        aw_json_raw(json, key, last);
}

static void write_function(const aw_kept_block *call, const char *key, bool whole, aw_json *json)
{
    aw_json_begin_object(json, key);
    aw_json_string(json, "name", call->view.name);
    aw_write_input_text(call, whole, json,
                        call->view.flags & AW_CALL_FREE_TEXT ? "input" : "arguments");
    aw_json_end_object(json);
}

static size_t count_calls(const aw_gathered *reply)
{
    size_t count = 0;

    AW_EACH_BLOCK (reply, call)
        count += aw_block_is_clients_call(call);
    return count;
}

static bool is_legacy(const aw_gathered *reply)
{
    return reply->notes & IS_LEGACY && count_calls(reply) == 1;
}

static void write_calls(const aw_gathered *reply, bool whole, aw_json *json)
{
    bool legacy = is_legacy(reply);

    if (!count_calls(reply))
        return;
    if (!legacy)
        aw_json_begin_array(json, "tool_calls");
    AW_EACH_BLOCK (reply, call) {
        const char *type = call->view.flags & AW_CALL_FREE_TEXT ? "custom" : "function";
        if (!aw_block_is_clients_call(call))
            continue;
        if (legacy) {
            write_function(call, "function_call", whole, json);
            return;
        }
        aw_json_begin_object(json, NULL);
        aw_json_string(json, "id", call->sent_id);
        aw_json_cstring(json, "type", type);
        write_function(call, type, whole, json);
        aw_object_write(json, &call->form, NULL); /* Each gateway has a place for signatures. */
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

static void write_whole_message(const aw_gathered *reply, const aw_object *message, aw_json *json)
{
    aw_heap *heap = reply->heap;

    aw_json_begin_object(json, "message");
    aw_json_cstring(json, "role", "assistant");
    if (reply->notes & IN_PARTS)
        write_parts(reply, json);
    else if (aw_object_has(heap, message, "content") ||
             (aw_has_text_of(reply, AW_BLOCK_TEXT) && !aw_object_has(heap, message, "audio")))
        aw_write_text_of(reply, AW_BLOCK_TEXT, json, "content");
    else
        aw_json_null(json, "content");
    if (aw_has_text_of(reply, AW_BLOCK_REFUSAL))
        aw_write_text_of(reply, AW_BLOCK_REFUSAL, json, "refusal");
    else
        aw_json_null(json, "refusal");
    write_reasoning(reply, message, "reasoning_content", IN_REASONING_CONTENT, json);
    write_reasoning(reply, message, "reasoning", IN_REASONING, json);
    write_merged(heap, message, "reasoning_details", true, json);
    write_merged(heap, message, "thinking_blocks", true, json);
    write_merged(heap, message, "executed_tools", true, json);
    aw_object_write(json, message,
                    AW_KEYS("content", "reasoning_content", "reasoning", "reasoning_details",
                            "thinking_blocks", "executed_tools"));
    write_calls(reply, true, json);
    aw_json_end_object(json);
}

static void write_whole(const aw_gathered *reply, aw_json *json)
{
    aw_heap *heap = reply->heap;
    const aw_object *choice = aw_object_find_child(heap, &reply->form, "choices");

    aw_json_cstring(json, "object",
                    reply->notes & IS_COMPLETION ? "text_completion" : "chat.completion");
    aw_object_write(json, &reply->form, AW_KEYS("choices"));
    aw_json_begin_array(json, "choices");
    aw_json_begin_object(json, NULL);
    aw_json_int(json, "index", (int64_t)reply->choice);
    if (reply->notes & IS_COMPLETION)
        aw_write_text_of(reply, AW_BLOCK_TEXT, json, "text");
    else
        write_whole_message(reply, aw_object_find_child(heap, choice, "message"), json);
    aw_object_write(json, choice, AW_KEYS("index", "message"));
    if (!aw_object_has(heap, choice, "logprobs"))
        aw_json_null(json, "logprobs");
    if (!aw_object_has(heap, choice, "finish_reason"))
        aw_json_cstring(json, "finish_reason", count_calls(reply) ? "tool_calls" : "stop");
    aw_json_end_object(json);
    aw_json_end_array(json);
}

/* The next request */

static void send_reasoning(const aw_gathered *reply, const aw_object *message, aw_json *json)
{
    static const char *const opaque_keys[] = {"extra_content", "reasoning_opaque"};
    aw_heap *heap = reply->heap;

    write_reasoning(reply, message, "reasoning_content", IN_REASONING_CONTENT, json);
    write_merged(heap, message, "reasoning_details", false, json);
    write_merged(heap, message, "thinking_blocks", false, json);
    /* The details have the same text, and Groq refuses the member that it sent. */
    if (reply->notes & IN_REASONING &&
        aw_object_get(heap, message, "reasoning_details").len <= strlen("[]") &&
        !aw_object_has(heap, &reply->form, "x_groq"))
        aw_write_text_of(reply, AW_BLOCK_REASONING, json, "reasoning");
    for (size_t i = 0; i < AW_COUNT(opaque_keys); i++)
        if (aw_object_get(heap, message, opaque_keys[i]).data)
            aw_json_raw(json, opaque_keys[i], aw_object_get(heap, message, opaque_keys[i]));
}

static void send_message(const aw_sequel *sequel)
{
    const aw_gathered *reply = sequel->reply;
    const aw_object *message = aw_object_find_child(
        reply->heap, aw_object_find_child(reply->heap, &reply->form, "choices"), "message");
    bool has_text = aw_has_text_of(reply, AW_BLOCK_TEXT);
    bool refuses = aw_has_text_of(reply, AW_BLOCK_REFUSAL);
    aw_json *json = sequel->json;

    if (!has_text && !refuses && !count_calls(reply))
        return;
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "role", "assistant");
    if (reply->notes & IN_PARTS && !sequel->omits_reasoning)
        write_parts(reply, json);
    else if (has_text || refuses)
        aw_write_text_of(reply, has_text ? AW_BLOCK_TEXT : AW_BLOCK_REFUSAL, json, "content");
    if (!sequel->omits_reasoning)
        send_reasoning(reply, message, json);
    write_calls(reply, false, json);
    aw_json_end_object(json);
}

static aw_status write_turn(aw_sequel *sequel)
{
    bool legacy = is_legacy(sequel->reply);
    aw_json *json = sequel->json;

    send_message(sequel);
    AW_EACH_BLOCK (sequel->reply, call) {
        if (!call->result.data)
            continue;
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "role", legacy ? "function" : "tool");
        aw_json_string(json, legacy ? "name" : "tool_call_id",
                       legacy ? call->view.name : call->sent_id);
        aw_write_result_text(sequel->reply, call, json, "content");
        aw_json_end_object(json);
        sequel->result_count++;
    }
    return AW_OK;
}

const aw_api aw_openai_chat_api = {
    .info = {"openai-chat", &aw_openai_provider.info},
    .path = "/chat/completions",
    .asides = AW_KEYS("/models", "/embeddings", "/moderations"),
    .history_key = "messages",
    .choices_key = "choices",
    .foreign_tool_key = "input_schema",
    .write_settings = aw_write_chat_settings,
    .write_user_text = aw_write_user_message,
    .gather = gather,
    .write_turn = write_turn,
    .write_whole = write_whole,
};
