/* The content blocks of an Anthropic message. */
#include "dialect/anthropic/anthropic.h"

#include "json/fingerprint.h"

typedef enum block_kind { BLOCK_OTHER, BLOCK_TEXT, BLOCK_THINKING, BLOCK_CALL } block_kind;

typedef struct content_block {
    aw_slot slot;
    block_kind kind;
    uint64_t seed; /* The fingerprint of the input that a call's start had, or 0. */
} content_block;

static aw_item open_call_as(aw_reply *reply, aw_token *content, const char *id_key, unsigned flags)
{
    aw_token *name = aw_need_string(&reply->decoder, content, "name");

    return aw_reply_open_call_as(
        reply, &(aw_call_info){.id = aw_reply_word(reply, aw_tape_get(content, id_key)),
                               .name = aw_reply_word(reply, name),
                               .flags = flags,
                               .name_space = aw_reply_field(reply, content, "toolset_name")});
}

static void open_call(aw_reply *reply, content_block *block, aw_token *content, unsigned flags)
{
    aw_token *input = aw_tape_get(content, "input");

    block->kind = BLOCK_CALL;
    block->slot.item = open_call_as(reply, content, "id", flags);
    /* In a stream, {} only holds the place of the arguments. */
    if (block->slot.open && aw_tape_is(input, AW_TOKEN_OBJECT) && !aw_tape_first_key(input))
        return;
    aw_reply_add_arguments(reply, block->slot.item, input, AW_TOKEN_OBJECT);
    block->slot.seeded = input != NULL;
    if (block->slot.open && aw_tape_first_key(input))
        block->seed = aw_fingerprint_of_text(reply->decoder.heap, aw_tape_json(input), true);
}

static void take_result(aw_decoder *decoder, aw_token *result)
{
    aw_str id = aw_text_field(decoder, result, "tool_use_id");
    aw_token *content = aw_tape_get(result, "content");
    bool is_text = aw_tape_first_item(content);

    for (aw_token *part = aw_tape_first_item(content); part; part = aw_tape_next_item(part))
        is_text &= aw_tape_equals(aw_tape_get(part, "type"), "text");
    bool is_error = aw_tape_get_kind(result, "is_error", AW_TOKEN_TRUE) ||
                    aw_str_ends_with(aw_text_field(decoder, content, "type"), AW_STR("_error"));
    aw_sink_result(decoder->sink, id.len ? aw_sink_call_waiting(decoder->sink, id) : 0, id,
                   is_text ? aw_joined_text(decoder, content) : aw_text_or_json(decoder, content),
                   is_error);
}

static void sign_thinking(aw_reply *reply, aw_token *signature)
{
    if (aw_has_text(signature))
        aw_reply_sign(reply, aw_reply_open_message(reply, AW_MESSAGE_REASONING), signature);
}

/* Another model takes over from one that declined, perhaps in the middle of a call. The official
 * tool runner runs none of the calls so far. */
static void fall_back(aw_reply *reply, aw_token *content)
{
    aw_sink_end_response(reply->decoder.sink, AW_NO_STR, false);
    aw_sink_revoke_calls(reply->decoder.sink, "the model that made it declined, and was replaced");
    aw_reply_pass_on(reply, AW_STR("fallback"), content);
}

static void withdraw_cut_text(aw_anthropic *state)
{
    aw_item *text = &state->reply.messages[AW_MESSAGE_TEXT];

    aw_sink_message_withdraw(state->reply.decoder.sink, *text);
    *text = 0;
    state->text_was_cut = false;
}

static void open_block(aw_anthropic *state, content_block *block, int64_t index, aw_token *content)
{
    aw_reply *reply = &state->reply;
    aw_str type = aw_need_text(&reply->decoder, content, "type");
    unsigned flags = state->leaves_calls_open ? AW_CALL_PROVISIONAL : 0;

    if (state->text_was_cut)
        withdraw_cut_text(state);
    aw_reply_native(reply, AW_NATIVE_BLOCK, (uint64_t)index, 0, content);
    if (!type.data) {
        aw_sink_lose_call(reply->decoder.sink);
    } else if (aw_str_is(type, "text")) {
        block->kind = BLOCK_TEXT;
        aw_reply_say(reply, AW_MESSAGE_TEXT, aw_tape_get(content, "text"));
    } else if (aw_str_is(type, "thinking")) {
        block->kind = BLOCK_THINKING;
        aw_reply_say(reply, AW_MESSAGE_REASONING, aw_tape_get(content, "thinking"));
        sign_thinking(reply, aw_tape_get(content, "signature"));
    } else if (aw_str_is(type, "redacted_thinking")) {
        aw_reply_sign(reply, 0, aw_tape_get(content, "data"));
    } else if (aw_str_is(type, "tool_use")) {
        open_call(reply, block, content, flags);
    } else if (aw_str_ends_with(type, AW_STR("_tool_use"))) {
        open_call(reply, block, content, flags | AW_CALL_SERVER);
    } else if (aw_str_ends_with(type, AW_STR("_tool_result"))) {
        take_result(&reply->decoder, content);
    } else if (aw_str_is(type, "fallback")) {
        fall_back(reply, content);
    } else {
        if (aw_tape_get(content, "name") && aw_tape_get(content, "input"))
            AW_REPLY_REPORT(
                reply, AW_RULE_UNKNOWN_BUILT_IN, content,
                "a block of type \"%.*s\" may need the client, and is not read as a call",
                AW_QUOTED(type));
        aw_reply_pass_on(reply, type, content);
    }
}

/* Text stays open: citations cut one answer into many blocks. A call whose text is not whole waits
 * for the stop reason, which tells whether a limit cut it. */
static void close_block(aw_anthropic *state, content_block *block, bool incomplete)
{
    aw_reply *reply = &state->reply;

    block->slot.open = false;
    state->text_was_cut = block->kind == BLOCK_TEXT && incomplete;
    if (block->kind == BLOCK_THINKING)
        aw_reply_close_message(reply, AW_MESSAGE_REASONING);
    aw_str text = block->seed ? aw_sink_text(reply->decoder.sink, block->slot.item) : AW_NO_STR;
    if (text.data && aw_reply_progress(reply, block->slot.item) == AW_TEXT_WHOLE &&
        block->seed != aw_fingerprint_of_text(reply->decoder.heap, text, true))
        aw_report_contradiction(&reply->decoder, block->slot.item, NULL, "arguments");
    if (block->kind == BLOCK_CALL && !state->leaves_calls_open)
        aw_sink_call_close(reply->decoder.sink, block->slot.item,
                           incomplete ? AW_CLOSE_WITHDRAWN : AW_CLOSE_PAUSE);
}

static bool read_index(aw_reply *reply, aw_token *event, int64_t *index)
{
    if (aw_tape_int(aw_tape_get(event, "index"), index))
        return true;
    aw_reply_lose_field(reply, event, "index", "an integer");
    return false;
}

static content_block *find_block(aw_reply *reply, int64_t index)
{
    return aw_slots_find(reply->decoder.heap, &reply->slots, index);
}

/* Takes the index of an event whose block has not been seen. */
static void check_index(aw_anthropic *state, aw_token *event, int64_t index, bool starts)
{
    if (index > state->next_index || (index == state->next_index && !starts))
        AW_REPORT_LOST_CALL(&state->reply.decoder, event,
                            "block %lld never started, and may have been a call",
                            (long long)state->next_index);
    if (index >= state->next_index)
        state->next_index = index + (index < INT64_MAX);
}

void aw_anthropic_start_block(aw_anthropic *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_token *content = aw_tape_get(event, "content_block");
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    check_index(state, event, index, true);
    content_block *block = find_block(reply, index);
    const aw_call *rival =
        block && block->slot.open ? aw_sink_call(reply->decoder.sink, block->slot.item) : NULL;
    bool is_contested =
        rival && !aw_str_equal(aw_call_id(rival), aw_text_field(&reply->decoder, content, "id")) &&
        aw_reply_progress(reply, block->slot.item) == AW_TEXT_EMPTY;
    if (block && block->slot.open) {
        AW_REPLY_REPORT(reply, AW_RULE_ALREADY_OPEN, event, "block %lld starts while it is open",
                        (long long)index);
        close_block(state, block, true);
    }
    block = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *block, &index);
    if (block)
        open_block(state, block, index, content ? content : event);
    if (block && is_contested)
        aw_sink_call_spoil(reply->decoder.sink, block->slot.item,
                           "its arguments may be those of the call whose index it took");
}

/* Some servers send text under the index of the call before it. */
static void take_words_in_call(aw_reply *reply, aw_item call, aw_token *words)
{
    aw_sink *sink = reply->decoder.sink;

    AW_REPLY_REPORT(reply, AW_RULE_UNANNOUNCED, words, "text arrives in the block of a call");
    if (aw_sink_call_progress(sink, call) == AW_TEXT_EMPTY &&
        aw_str_starts_with(aw_str_trim(aw_text_of(&reply->decoder, words)), AW_STR("{")))
        aw_sink_call_spoil(sink, call, "its arguments may have been sent as text");
}

/* A response that resumes another sends again what that one left incomplete. */
static void recall(aw_reply *reply, aw_message_kind kind, aw_token *words)
{
    aw_reply_mark_uncacheable(reply);
    aw_sink_message_recall(reply->decoder.sink, aw_reply_open_message(reply, kind), words);
}

static void take_words(aw_anthropic *state, const content_block *block, aw_token *event,
                       aw_message_kind kind, aw_token *words)
{
    aw_reply *reply = &state->reply;

    if (!block || !block->slot.open)
        AW_REPLY_REPORT(reply, AW_RULE_UNANNOUNCED, words, "text arrives for no open block");
    else if (block->kind == BLOCK_CALL)
        take_words_in_call(reply, block->slot.item, words);
    else if (block->kind == BLOCK_OTHER)
        return;
    if (words && aw_tape_get_kind(event, "replayed", AW_TOKEN_TRUE))
        recall(reply, kind, words);
    else
        aw_reply_say(reply, kind, words);
}

static void take_fragment(aw_reply *reply, content_block *block, aw_token *delta)
{
    aw_token *fragment = aw_tape_get(delta, "partial_json");
    bool is_call = block && block->kind == BLOCK_CALL;

    if (is_call && (block->slot.open || !aw_tape_is(fragment, AW_TOKEN_STRING)))
        aw_reply_add_fragment(reply, &block->slot, delta, "partial_json");
    else if (is_call)
        aw_reply_add_late_arguments(reply, &block->slot, fragment);
    else if ((!block || block->kind != BLOCK_OTHER) && !aw_tape_equals(fragment, ""))
        aw_reply_lose_fragment(reply, delta);
}

void aw_anthropic_take_delta(aw_anthropic *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    aw_decoder *decoder = &reply->decoder;
    aw_token *delta = aw_tape_get(event, "delta");
    aw_token *type = aw_tape_get_kind(delta, "type", AW_TOKEN_STRING);
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    content_block *block = find_block(reply, index);
    bool is_call = block && block->kind == BLOCK_CALL;

    if (!block && !aw_tape_equals(type, "input_json_delta")) /* Then it was no call. */
        check_index(state, event, index, true);
    if (aw_tape_equals(type, "input_json_delta")) {
        take_fragment(reply, block, delta);
    } else if (is_call && aw_tape_get(delta, "partial_json")) {
        aw_reply_lose_field(reply, delta, "type", "input_json_delta");
    } else if (aw_tape_equals(type, "text_delta")) {
        take_words(state, block, event, AW_MESSAGE_TEXT, aw_need_string(decoder, delta, "text"));
    } else if (aw_tape_equals(type, "thinking_delta")) {
        take_words(state, block, event, AW_MESSAGE_REASONING,
                   aw_need_string(decoder, delta, "thinking"));
    } else if (aw_tape_equals(type, "signature_delta")) {
        sign_thinking(reply, aw_tape_get(delta, "signature"));
    } else if (!type) {
        aw_reply_lose_field(reply, delta ? delta : event, "type", "a known kind of delta");
    } else {
        if (block)
            aw_reply_native(reply, AW_NATIVE_DETAIL, (uint64_t)index, 0, delta);
        aw_reply_pass_on(reply, aw_text_of(&reply->decoder, type), delta);
    }
}

void aw_anthropic_stop_block(aw_anthropic *state, aw_token *event)
{
    aw_reply *reply = &state->reply;
    int64_t index = 0;

    if (!read_index(reply, event, &index))
        return;
    content_block *block = find_block(reply, index);
    if (block && block->slot.open) {
        bool incomplete = aw_tape_get_kind(event, "incomplete", AW_TOKEN_TRUE);
        if (incomplete)
            aw_reply_native(reply, AW_NATIVE_DONE, (uint64_t)index, 0, event);
        close_block(state, block, incomplete);
        return;
    }
    AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "block %lld stops, but is not open",
                    (long long)index);
    if (!reply->decoder.queue->broken)
        check_index(state, event, index, false);
}

static void take_incomplete_block(aw_reply *reply, aw_token *block)
{
    aw_sink *sink = reply->decoder.sink;
    aw_str type = aw_text_field(&reply->decoder, block, "type");

    aw_reply_say(reply, AW_MESSAGE_REASONING, aw_tape_get(block, "thinking"));
    aw_reply_say(reply, AW_MESSAGE_TEXT, aw_tape_get(block, "text"));
    if (!aw_str_ends_with(type, AW_STR("tool_use")))
        return;
    aw_item call = open_call_as(reply, block, "tool_use_id",
                                aw_str_is(type, "incomplete_tool_use") ? 0 : AW_CALL_SERVER);
    aw_sink_append(sink, call, aw_tape_get(block, "partial_json"));
    aw_sink_call_close(sink, call, AW_CLOSE_WITHDRAWN);
}

aw_item aw_anthropic_take_block(aw_anthropic *state, aw_token *content, bool is_cut)
{
    content_block block = {0};

    open_block(state, &block, state->next_index, content);
    close_block(state, &block, block.kind == BLOCK_CALL && is_cut);
    return block.slot.item;
}

void aw_anthropic_take_content(aw_anthropic *state, aw_token *message)
{
    aw_reply *reply = &state->reply;
    aw_token *incomplete = aw_tape_first_item(aw_tape_get(message, "incomplete_content"));
    /* The server parses what a limit has cut, so the last input may only look whole. */
    bool ends_cut = !incomplete && aw_reply_closing(reply) == AW_CLOSE_CUT &&
                    reply->finish != AW_FINISH_INTERRUPTED;

    for (aw_token *item = aw_tape_first_item(aw_tape_get(message, "content")); item;
         item = aw_tape_next_item(item), state->next_index++)
        aw_anthropic_take_block(state, item, ends_cut && !aw_tape_next_item(item));
    for (; incomplete; incomplete = aw_tape_next_item(incomplete))
        take_incomplete_block(reply, incomplete);
}

void aw_anthropic_close_blocks(aw_anthropic *state)
{
    aw_reply *reply = &state->reply;

    for (size_t i = state->closed_count; i < reply->slots.count; i++) {
        content_block *block = aw_slots_at(&reply->slots, i);
        if (block->slot.open && block->kind == BLOCK_CALL) {
            aw_reply_report_unclosed(reply, "content_block_stop");
            close_block(state, block, false);
        }
    }
    state->closed_count = reply->slots.count;
}
