/* The parts of a Gemini candidate. */
#include "dialect/gemini/gemini.h"

static aw_item open_call(aw_gemini *state, aw_token *call, aw_str name, unsigned flags,
                         aw_token *signature)
{
    aw_reply *reply = &state->reply;
    aw_str id = aw_reply_field(reply, call, "id");
    aw_item item = aw_reply_open_call(reply, id, name, flags);

    aw_reply_sign(reply, item, signature);
    if (state->may_repeat && !id.len)
        aw_reply_refuse_call(reply, item, AW_RULE_CALL_AMBIGUOUS, call,
                             "a chunk comes twice, and nothing says that its calls are two");
    return item;
}

static void continue_call(aw_gemini *state, aw_token *call, aw_token *entries, aw_closing closing)
{
    aw_reply *reply = &state->reply;

    if (entries && entries->kind != AW_TOKEN_ARRAY)
        aw_reply_lose_field(reply, call, "partialArgs", "an array");
    if (aw_tape_first_key(aw_tape_get(call, "args")))
        aw_reply_lose_field(reply, call, "args", "empty in a call that is streamed");
    for (aw_token *entry = aw_tape_first_item(entries); entry; entry = aw_tape_next_item(entry))
        aw_partial_add(reply, &state->partial, entry);
    if (!aw_gemini_continues(call))
        aw_partial_close(reply, &state->partial, closing);
}

/* Takes a part that names no new call. */
static void take_rest(aw_gemini *state, aw_token *call, aw_token *entries, aw_closing closing)
{
    aw_reply *reply = &state->reply;

    if (state->partial.call)
        continue_call(state, call, entries, closing);
    else if (entries || aw_tape_get(call, "args"))
        aw_reply_lose_fragment(reply, call);
    else
        AW_REPORT_LOST_CALL(&reply->decoder, call, "a call goes on or ends that never began");
}

static void take_function_call(aw_gemini *state, aw_token *part, aw_token *call,
                               aw_token *signature, aw_closing closing)
{
    aw_reply *reply = &state->reply;
    aw_str name = aw_reply_field(reply, call, "name");
    aw_token *entries = aw_gemini_get(call, "partialArgs", "partial_args");
    aw_str id = aw_reply_field(reply, call, "id");
    const aw_call *open = aw_sink_call(reply->decoder.sink, state->partial.call);
    bool has_ids = id.len && open && aw_call_id(open).len;
    bool has_same_id = has_ids && aw_str_equal(id, aw_call_id(open));

    aw_reply_mark_uncacheable(reply);
    if (!name.len || (has_same_id && aw_str_equal(name, aw_call_name(open)))) {
        if (has_ids && !has_same_id)
            aw_reply_refuse_call(reply, state->partial.call, AW_RULE_CALL_AMBIGUOUS, call,
                                 "a part of a call has another call's id");
        aw_sink_call_identify(reply->decoder.sink, state->partial.call, id, AW_NO_STR);
        aw_reply_sign(reply, state->partial.call, signature);
        take_rest(state, call, entries, closing);
        return;
    }
    if (state->partial.call) {
        AW_REPLY_REPORT(reply, AW_RULE_ALREADY_OPEN, call, "a call starts while another is open");
        aw_partial_close(reply, &state->partial, AW_CLOSE_WITHDRAWN);
    }
    if ((!reply->id.len || state->first_call.is_known) &&
        aw_first_call_recurs(&reply->decoder, &state->first_call, name))
        aw_reply_suspect_retry(reply, call, "a call that had no responseId is made again");
    aw_item item = open_call(state, call, name, 0, signature);
    aw_reply_native(reply, AW_NATIVE_BLOCK, 0, item, part);
    if (entries || aw_gemini_continues(call)) {
        aw_partial_begin(reply, &state->partial, item);
        continue_call(state, call, entries, closing);
        return;
    }
    aw_reply_add_arguments(reply, item, aw_tape_get(call, "args"), AW_TOKEN_OBJECT);
    aw_sink_call_close(reply->decoder.sink, item, AW_CLOSE_NORMAL);
}

static void take_server_call(aw_gemini *state, aw_token *part, aw_token *call, aw_str name,
                             aw_token *arguments, aw_token *signature)
{
    aw_reply *reply = &state->reply;

    state->server_call = open_call(state, call, name, AW_CALL_SERVER, signature);
    aw_reply_native(reply, AW_NATIVE_BLOCK, 0, state->server_call, part);
    aw_reply_add_arguments(reply, state->server_call, arguments, AW_TOKEN_OBJECT);
    aw_sink_call_close(reply->decoder.sink, state->server_call, AW_CLOSE_NORMAL);
}

static void take_server_result(aw_gemini *state, aw_token *result, const char *key, bool is_error)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_str id = aw_reply_field(&state->reply, result, "id");

    aw_sink_result(decoder->sink,
                   id.len ? aw_sink_call_waiting(decoder->sink, id) : state->server_call, id,
                   aw_text_or_json(decoder, aw_tape_get(result, key)), is_error);
}

/* Server-side tools, media, and whatever else a part may hold. */
static void take_rare_part(aw_gemini *state, aw_token *part, aw_token *signature)
{
    aw_reply *reply = &state->reply;
    aw_token *code = aw_gemini_get(part, "executableCode", "executable_code");
    aw_token *code_result = aw_gemini_get(part, "codeExecutionResult", "code_execution_result");
    aw_token *call = aw_gemini_get(part, "toolCall", "tool_call");
    aw_token *response = aw_gemini_get(part, "toolResponse", "tool_response");

    aw_reply_mark_uncacheable(reply);
    if (code) {
        take_server_call(state, part, code, AW_STR("code_execution"), code, signature);
        return;
    }
    if (call) {
        aw_token *tool = aw_gemini_get(call, "toolName", "tool_name");
        aw_str name = aw_reply_word(
            reply, aw_has_text(tool) ? tool : aw_gemini_get(call, "toolType", "tool_type"));
        take_server_call(state, part, call, name.len ? name : AW_STR("tool"),
                         aw_tape_get(call, "args"), signature);
        return;
    }
    if (aw_tape_first_key(part))
        aw_reply_native(reply, AW_NATIVE_BLOCK, 0, 0, part);
    aw_reply_sign(reply, 0, signature);
    if (code_result) {
        aw_token *outcome = aw_tape_get(code_result, "outcome");
        take_server_result(state, code_result, "output",
                           outcome && !aw_tape_equals(outcome, "OUTCOME_OK"));
    } else if (response) {
        take_server_result(state, response, "response", false);
    } else if (part->len > (signature ? 3U : 1U)) {
        aw_reply_pass_on(reply, AW_STR("part"), part);
    }
}

void aw_gemini_take_part(aw_gemini *state, aw_token *part, aw_closing closing)
{
    aw_reply *reply = &state->reply;
    aw_token *text = NULL;
    aw_token *thought = NULL;
    aw_token *signature = NULL;
    aw_token *call = NULL;

    for (aw_token *key = aw_tape_first_key(part); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "text", &text);
        aw_pick(key, "thought", &thought);
        aw_gemini_pick(key, "thoughtSignature", "thought_signature", &signature);
        aw_gemini_pick(key, "functionCall", "function_call", &call);
    }
    aw_message_kind kind =
        aw_tape_is(thought, AW_TOKEN_TRUE) ? AW_MESSAGE_REASONING : AW_MESSAGE_TEXT;
    if (text && !call && aw_reply_wants_native(reply) && aw_has_text(signature))
        aw_reply_native(reply, AW_NATIVE_BLOCK, 0, 0, part);
    aw_reply_say(reply, kind, text);

    if (part->kind != AW_TOKEN_OBJECT || (call && call->kind != AW_TOKEN_OBJECT))
        aw_reply_lose_field(reply, part, "functionCall", "an object");
    else if (call)
        take_function_call(state, part, call, signature, closing);
    else if (!text)
        take_rare_part(state, part, signature);
    else if (text->kind == AW_TOKEN_STRING)
        aw_reply_sign(reply, reply->messages[kind], signature);
    else
        aw_reply_lose_field(reply, part, "text", "a string");
}
