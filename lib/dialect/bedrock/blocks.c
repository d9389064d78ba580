/* The content blocks of a Converse message. Only calls and results have a start. */
#include "dialect/bedrock/bedrock.h"

#include "base/base64.h"

static bool read_index(aw_reply *reply, aw_token *event, int64_t *index)
{
    if (aw_tape_int(aw_tape_get(event, "contentBlockIndex"), index))
        return true;
    aw_reply_lose_field(reply, event, "contentBlockIndex", "an integer");
    return false;
}

static aw_slot *find_call(aw_reply *reply, int64_t index)
{
    return aw_slots_find(reply->decoder.heap, &reply->slots, index);
}

typedef enum { SEEN_TEXT, SEEN_OTHER, SEEN_ONLY_STOP } sighting;

/* Returns whether the block is new. */
static bool note_index(aw_bedrock *state, int64_t index, sighting seen)
{
    if (index < state->message.next_index)
        return false;
    aw_reply_mark_uncacheable(&state->reply);
    state->message.lacks_block |= index > state->message.next_index || seen == SEEN_ONLY_STOP;
    state->message.skips_indexes |= seen == SEEN_TEXT && state->message.last_was_text;
    state->message.last_was_text = seen == SEEN_TEXT;
    state->message.next_index = index + (index < INT64_MAX);
    return true;
}

static aw_call_info read_use(aw_bedrock *state, aw_token *use)
{
    aw_reply *reply = &state->reply;
    aw_token *name = aw_need_string(&reply->decoder, use, "name");
    bool is_server = aw_tape_equals(aw_tape_get(use, "type"), "server_tool_use");

    state->message.has_client_call |= !is_server;
    return (aw_call_info){.id = aw_reply_field(reply, use, "toolUseId"),
                          .name = aw_reply_word(reply, name),
                          .flags = is_server ? AW_CALL_SERVER : 0};
}

/* Results */

static void close_result(aw_bedrock *state)
{
    aw_sink *sink = state->reply.decoder.sink;
    aw_bedrock_result *result = &state->result;
    aw_str id = aw_buf_view(&result->id);

    if (!result->is_open)
        return;
    aw_item call = id.len ? aw_sink_call_waiting(sink, id) : 0;
    /* With no block missing before it, it may be that of an earlier message's call. */
    if (!call && state->message.lacks_block)
        AW_REPORT_LOST_CALL(&state->reply.decoder, NULL, "there is a result, but no call \"%.*s\"",
                            AW_QUOTED(id));
    aw_sink_result(sink, call, id, aw_buf_view(&result->text), result->is_error);
    result->is_open = false;
}

static void open_result(aw_bedrock *state, aw_token *start, int64_t index)
{
    aw_bedrock_result *result = &state->result;

    close_result(state);
    aw_buf_set(state->reply.decoder.heap, &result->id,
               aw_reply_field(&state->reply, start, "toolUseId"));
    result->text.len = 0;
    result->is_open = true;
    result->is_error = aw_tape_equals(aw_tape_get(start, "status"), "error");
    result->index = index;
}

static void add_to_result(aw_bedrock *state, aw_token *parts)
{
    aw_decoder *decoder = &state->reply.decoder;

    aw_reply_mark_uncacheable(&state->reply);
    for (aw_token *part = aw_tape_first_item(parts); part; part = aw_tape_next_item(part)) {
        aw_token *text = aw_tape_get_kind(part, "text", AW_TOKEN_STRING);
        aw_token *json = aw_tape_get(part, "json");
        aw_buf_append(decoder->heap, &state->result.text,
                      text ? aw_text_of(decoder, text) : aw_tape_json(json ? json : part));
    }
}

/* Reasoning */

static void take_redacted(aw_reply *reply, aw_token *holder)
{
    aw_token *content = aw_tape_get(holder, "redactedContent");
    aw_heap *heap = reply->decoder.heap;
    aw_buf bytes = {0}, encoded = {0};

    if (!content)
        return;
    aw_reply_mark_uncacheable(reply);
    if (content->kind == AW_TOKEN_STRING)
        aw_reply_sign(reply, 0, content);
    else if (!aw_bedrock_read_bytes(heap, &bytes, content))
        aw_report_unreadable(&reply->decoder, holder, "redactedContent", "bytes");
    else if (bytes.len && aw_base64_encode(heap, &encoded, aw_buf_view(&bytes)))
        aw_sink_signature(reply->decoder.sink, 0, aw_buf_view(&encoded));
    aw_buf_free(heap, &bytes);
    aw_buf_free(heap, &encoded);
}

static void take_reasoning(aw_reply *reply, aw_token *content)
{
    aw_token *whole = aw_tape_get(content, "reasoningText");
    aw_token *holder = whole ? whole : content;
    aw_token *signature = aw_tape_get(holder, "signature");

    if (aw_tape_get(holder, "text"))
        aw_reply_say(reply, AW_MESSAGE_REASONING, aw_need_string(&reply->decoder, holder, "text"));
    if (aw_has_text(signature))
        aw_reply_sign(reply, aw_reply_open_message(reply, AW_MESSAGE_REASONING), signature);
    take_redacted(reply, content);
}

/* Events */

/* A union's member, such as a citation or an image. */
static void pass_on(aw_reply *reply, aw_token *holder)
{
    aw_token *key = aw_tape_first_key(holder);

    if (key)
        aw_reply_pass_on(reply, aw_text_of(&reply->decoder, key), key + 1);
}

static void start_call(aw_bedrock *state, aw_token *use, int64_t index)
{
    aw_call_info info = read_use(state, use);
    aw_slot *call = aw_reply_open_call_at(&state->reply, index, use, &info);

    /* No start has arguments, but a call that ignored them would be given {}. */
    aw_token *input = aw_tape_get(use, "input");
    if (call && input && (input->kind != AW_TOKEN_OBJECT || aw_tape_first_key(input)))
        aw_reply_add_arguments(&state->reply, call->item, input, AW_TOKEN_STRING);
}

void aw_bedrock_start_block(aw_bedrock *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *start = aw_tape_get_kind(event, "start", AW_TOKEN_OBJECT);
    aw_token *use = aw_tape_get(start, "toolUse");
    aw_token *result = aw_tape_get(start, "toolResult");
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    /* An empty start may be that of a text, which its first delta then shows. */
    if (aw_tape_first_key(start)) {
        note_index(state, index, SEEN_OTHER);
        aw_reply_native(reply, AW_NATIVE_BLOCK, (uint64_t)index, 0, start);
    }
    if (use)
        start_call(state, use, index);
    else if (result)
        open_result(state, result, index);
    else if (!start && aw_tape_get(event, "start"))
        aw_reply_lose_field(reply, event, "start", "an object");
    else
        pass_on(reply, start);
}

static void take_fragment(aw_reply *reply, aw_slot *call, aw_token *use)
{
    aw_token *input = aw_tape_get(use, "input");

    if (!call)
        aw_reply_lose_fragment(reply, use);
    else if (call->open || !aw_tape_is(input, AW_TOKEN_STRING))
        aw_reply_add_fragment(reply, call, use, "input");
    else
        aw_reply_add_late_arguments(reply, call, input);
}

/* To a turn, the blocks of Nova's tokens are one text, and each redacted delta is a block. */
static void offer_delta(aw_bedrock *state, int64_t index, aw_token *delta, bool is_new)
{
    aw_token *reasoning = aw_tape_get(delta, "reasoningContent");
    bool is_text = aw_tape_get(delta, "text");

    if (aw_tape_get(reasoning, "redactedContent") ||
        (is_new && !(is_text && state->message.skips_indexes)))
        aw_reply_native(&state->reply, AW_NATIVE_BLOCK, (uint64_t)index, 0, delta);
    else if (!is_text && !reasoning)
        aw_reply_native(&state->reply, AW_NATIVE_DETAIL, (uint64_t)index, 0, delta);
}

void aw_bedrock_take_delta(aw_bedrock *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *delta = aw_tape_get(event, "delta");
    aw_token *text = NULL, *use = NULL, *reasoning = NULL, *result = NULL;
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    for (aw_token *key = aw_tape_first_key(delta); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "text", &text);
        aw_pick(key, "toolUse", &use);
        aw_pick(key, "reasoningContent", &reasoning);
        aw_pick(key, "toolResult", &result);
    }
    aw_slot *call = find_call(reply, index);
    bool is_new = note_index(state, index, text ? SEEN_TEXT : SEEN_OTHER);
    if (AW_UNLIKELY(aw_reply_wants_native(reply)) && !use)
        offer_delta(state, index, delta, is_new);
    if (use)
        take_fragment(reply, call, use);
    else if (!aw_tape_is(delta, AW_TOKEN_OBJECT))
        aw_reply_lose_field(reply, event, "delta", "an object");
    else if (call && call->open)
        aw_reply_lose_field(reply, delta, "toolUse", "in each delta of a call");
    if (reasoning)
        take_reasoning(reply, reasoning);
    if (text)
        aw_reply_say(reply, AW_MESSAGE_TEXT, aw_need_string(&reply->decoder, delta, "text"));
    if (result && state->result.is_open && state->result.index == index)
        add_to_result(state, result);
    else if (result)
        AW_REPLY_REPORT(reply, AW_RULE_NOT_OPEN, result, "a result arrives for no open block");
    if (!use && !reasoning && !text && !result)
        pass_on(reply, delta);
}

/* Text stays open: citations and Nova cut one answer into many blocks. A call whose text is not
 * whole waits for the stop reason, which tells whether a limit cut it. */
void aw_bedrock_stop_block(aw_bedrock *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    aw_slot *call = find_call(reply, index);
    note_index(state, index, SEEN_ONLY_STOP);
    aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    if (state->result.index == index)
        close_result(state);
    if (call && call->open)
        aw_reply_close_call(reply, call, AW_CLOSE_PAUSE);
    else if (call)
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "block %lld stops, but is not open",
                        (long long)index);
}

void aw_bedrock_close_blocks(aw_bedrock *state)
{
    aw_reply *reply = &state->reply;

    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_slot *call = aw_slots_at(&reply->slots, i);
        if (call->open) {
            aw_reply_report_unclosed(reply, "contentBlockStop");
            aw_reply_close_call(reply, call, AW_CLOSE_PAUSE);
        }
    }
    close_result(state);
}

static void take_whole_block(aw_bedrock *state, aw_token *block, bool is_cut)
{
    aw_reply *reply = &state->reply;
    aw_token *use = aw_tape_get(block, "toolUse");
    aw_token *result = aw_tape_get(block, "toolResult");
    aw_token *reasoning = aw_tape_get(block, "reasoningContent");
    aw_token *cited = aw_tape_get(aw_tape_get(block, "citationsContent"), "content");

    aw_reply_native(reply, AW_NATIVE_BLOCK, 0, 0, block);
    if (use) {
        aw_call_info info = read_use(state, use);
        aw_item call = aw_reply_open_call_as(reply, &info);
        aw_reply_add_arguments(reply, call, aw_tape_get(use, "input"), AW_TOKEN_OBJECT);
        aw_sink_call_close(reply->decoder.sink, call, is_cut ? AW_CLOSE_WITHDRAWN : AW_CLOSE_PAUSE);
    } else if (result) {
        open_result(state, result, 0);
        add_to_result(state, aw_tape_get(result, "content"));
        close_result(state);
    } else if (reasoning) {
        take_reasoning(reply, reasoning);
        aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    } else if (aw_tape_get(block, "text")) {
        aw_reply_say(reply, AW_MESSAGE_TEXT, aw_need_string(&reply->decoder, block, "text"));
    } else {
        for (aw_token *part = aw_tape_first_item(cited); part; part = aw_tape_next_item(part))
            aw_reply_say(reply, AW_MESSAGE_TEXT, aw_tape_get(part, "text"));
        pass_on(reply, block);
    }
}

void aw_bedrock_take_content(aw_bedrock *state, aw_token *content)
{
    /* The server parses what a limit has cut, so the last input may only look whole. */
    bool ends_cut = aw_reply_closing(&state->reply) == AW_CLOSE_CUT;

    for (aw_token *block = aw_tape_first_item(content); block; block = aw_tape_next_item(block))
        take_whole_block(state, block, ends_cut && !aw_tape_next_item(block));
}
