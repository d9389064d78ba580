/* Pi's messages, and the blocks of the assistant's, which are keyed by content index. */
#include "dialect/pi/pi.h"

#include "base/hash.h"

static void begin_assistant(aw_pi *pi)
{
    aw_reply *reply = &pi->reply;

    aw_reply_settle(reply);
    aw_slots_clear(reply->decoder.heap, &reply->slots);
    reply->has_calls = false;
    pi->in_message = true;
    pi->next_result = 0;
}

static aw_pi_block *add_block(aw_reply *reply, int64_t index)
{
    aw_reply_mark_uncacheable(reply);
    return aw_slots_add(reply->decoder.heap, &reply->slots, sizeof(aw_pi_block), &index);
}

/* Calls */

static aw_pi_block *open_call(aw_reply *reply, int64_t index, aw_token *id, aw_token *name)
{
    aw_pi_block *call = add_block(reply, index);

    if (!call)
        return NULL;
    call->is_call = true;
    call->slot.item =
        aw_reply_open_call(reply, aw_reply_word(reply, id), aw_reply_word(reply, name), 0);
    return call;
}

static void close_call(aw_pi *pi, aw_pi_block *call, aw_closing closing)
{
    aw_sink_call_close(pi->reply.decoder.sink, call->slot.item, closing);
    call->slot.open = false;
    aw_pi_expect_execution(pi, call);
}

static uint64_t hash_of_arguments(aw_reply *reply, aw_token *block)
{
    return aw_hash(reply->decoder.heap->seed, aw_tape_json(aw_tape_get(block, "arguments")));
}

/* Where the deltas are whole JSON, Pi has nothing to repair, so any difference is a loss. */
static void compare_with_block(aw_decoder *decoder, aw_item item, aw_token *block)
{
    const aw_call *call = aw_sink_call(decoder->sink, item);
    aw_token *arguments = aw_tape_get_kind(block, "arguments", AW_TOKEN_OBJECT);
    aw_str name = aw_text_field(decoder, block, "name");

    if (call && name.len && !aw_str_equal(name, aw_call_name(call)))
        aw_report_contradiction(decoder, item, block, "name");
    else if (aw_sink_call_progress(decoder->sink, item) == AW_TEXT_WHOLE &&
             !aw_tape_get(block, "argumentsError") &&
             !aw_sink_call_agrees(decoder->sink, item, arguments))
        aw_report_contradiction(decoder, item, arguments, "arguments");
}

/* Pi repairs, or guesses, the block's `arguments`. They count only if there were no deltas. */
static void take_call_block(aw_reply *reply, aw_pi_block *call, aw_token *block)
{
    aw_sink *sink = reply->decoder.sink;
    aw_token *arguments = aw_tape_get(block, "arguments");

    aw_sink_call_identify(sink, call->slot.item, aw_reply_field(reply, block, "id"),
                          aw_reply_field(reply, block, "name"));
    if (call->ended)
        return;
    compare_with_block(&reply->decoder, call->slot.item, block);
    if (aw_sink_call_progress(sink, call->slot.item) != AW_TEXT_EMPTY)
        return;
    if (aw_tape_get(block, "argumentsError"))
        aw_sink_call_spoil(sink, call->slot.item, "Pi could not parse the arguments");
    else if (!aw_tape_is(arguments, AW_TOKEN_OBJECT) || aw_tape_first_key(arguments))
        aw_reply_add_arguments(reply, call->slot.item, arguments, AW_TOKEN_OBJECT);
}

/* Updates */

typedef struct block_update {
    aw_token *object;
    int64_t index;
    aw_pi_block *block; /* The one at that index, or NULL. */
    aw_message_kind kind;
} block_update;

static void on_call_start(aw_pi *pi, const block_update *update)
{
    aw_reply *reply = &pi->reply;

    if (update->block && update->block->is_call && update->block->slot.open) {
        AW_REPLY_REPORT(reply, AW_RULE_ALREADY_OPEN, update->object,
                        "a call starts at the content index of an open one");
        close_call(pi, update->block, AW_CLOSE_WITHDRAWN);
    }
    open_call(reply, update->index, aw_tape_get(update->object, "id"),
              aw_tape_get(update->object, "toolName"));
}

static void on_call_delta(aw_pi *pi, const block_update *update)
{
    aw_reply *reply = &pi->reply;
    aw_pi_block *call = update->block;

    if (!call) {
        AW_REPLY_REPORT(reply, AW_RULE_NOT_OPEN, update->object,
                        "arguments arrive for a call that has not started");
        call = open_call(reply, update->index, NULL, NULL);
        if (!call)
            return;
        aw_sink_call_spoil(reply->decoder.sink, call->slot.item,
                           "the start of the arguments may be missing");
    }
    if (call->is_call && call->slot.open && !call->ended)
        aw_reply_add_fragment(reply, &call->slot, update->object, "delta");
    else
        aw_reply_lose_fragment(reply, update->object);
}

static void on_call_end(aw_pi *pi, const block_update *update)
{
    aw_reply *reply = &pi->reply;
    aw_pi_block *call = update->block;

    if (!call) {
        AW_REPLY_REPORT(reply, AW_RULE_UNANNOUNCED, update->object, "a call has no toolcall_start");
        call = open_call(reply, update->index, NULL, NULL);
    } else if (!call->is_call || !call->slot.open || call->ended) {
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, update->object, "toolcall_end ends no open call");
        return;
    }
    if (!call)
        return;
    bool has_deltas = aw_reply_progress(reply, call->slot.item) != AW_TEXT_EMPTY;
    take_call_block(reply, call, aw_tape_get(update->object, "toolCall"));
    call->ended = true;
    call->mark = hash_of_arguments(reply, aw_tape_get(update->object, "toolCall"));
    call->has_deltas = has_deltas;
    if (has_deltas && aw_reply_progress(reply, call->slot.item) == AW_TEXT_WHOLE)
        close_call(pi, call, AW_CLOSE_NORMAL);
}

static void on_words_start(aw_pi *pi, const block_update *update)
{
    if (!update->block)
        add_block(&pi->reply, update->index);
}

/* Returns the block, once it is known to be no call. */
static aw_pi_block *words_block(aw_reply *reply, const block_update *update)
{
    if (!update->block)
        return add_block(reply, update->index);
    if (!update->block->is_call)
        return update->block;
    aw_reply_lose_field(reply, update->object, "contentIndex", "that of a block of text");
    return NULL;
}

/* Each block of reasoning is a message, since each has its own signature. */
static void say(aw_reply *reply, aw_pi_block *block, aw_message_kind kind, aw_token *text)
{
    if (!block || !aw_has_text(text))
        return;
    if (!block->has_deltas) {
        aw_reply_mark_uncacheable(reply);
        aw_reply_close_message(reply, AW_MESSAGE_REASONING);
        block->slot.item = aw_reply_open_message(reply, kind);
        block->mark = aw_sink_message_length(reply->decoder.sink, block->slot.item);
    }
    block->has_deltas = true;
    aw_reply_say(reply, kind, text);
}

static void on_words_delta(aw_pi *pi, const block_update *update)
{
    aw_reply *reply = &pi->reply;

    say(reply, words_block(reply, update), update->kind,
        aw_need_string(&reply->decoder, update->object, "delta"));
}

static void on_words_end(aw_pi *pi, const block_update *update)
{
    aw_reply *reply = &pi->reply;
    aw_decoder *decoder = &reply->decoder;
    aw_pi_block *block = words_block(reply, update);
    aw_token *content = aw_tape_get(update->object, "content");

    if (!block || !block->has_deltas)
        say(reply, block, update->kind, content);
    else if (update->kind == AW_MESSAGE_TEXT && aw_has_text(content) &&
             block == aw_slots_last(&reply->slots) &&
             block->slot.item == reply->messages[AW_MESSAGE_TEXT] &&
             aw_sink_message_length(decoder->sink, block->slot.item) - block->mark !=
                 aw_queue_repair(decoder->queue, aw_text_of(decoder, content)).len)
        AW_REPORT_LOSS(decoder, AW_RULE_GAP, content, "a text's deltas do not add up to this");
}

typedef struct update_type {
    aw_str name;
    void (*take)(aw_pi *pi, const block_update *update);
    aw_message_kind kind;
    bool is_delta;
} update_type;

static const update_type update_types[] = {
    {AW_TYPE_NAME("toolcall_delta"), on_call_delta, AW_MESSAGE_TEXT, true},
    {AW_TYPE_NAME("text_delta"), on_words_delta, AW_MESSAGE_TEXT, true},
    {AW_TYPE_NAME("thinking_delta"), on_words_delta, AW_MESSAGE_REASONING, true},
    {AW_TYPE_NAME("toolcall_start"), on_call_start, AW_MESSAGE_TEXT, false},
    {AW_TYPE_NAME("toolcall_end"), on_call_end, AW_MESSAGE_TEXT, false},
    {AW_TYPE_NAME("text_start"), on_words_start, AW_MESSAGE_TEXT, false},
    {AW_TYPE_NAME("text_end"), on_words_end, AW_MESSAGE_TEXT, false},
    {AW_TYPE_NAME("thinking_start"), on_words_start, AW_MESSAGE_REASONING, false},
    {AW_TYPE_NAME("thinking_end"), on_words_end, AW_MESSAGE_REASONING, false},
};

static void need_assistant(aw_pi *pi, aw_token *event)
{
    if (pi->in_message)
        return;
    AW_REPLY_REPORT(&pi->reply, AW_RULE_UNANNOUNCED, event, "a message has no message_start");
    begin_assistant(pi);
}

void aw_pi_update_message(aw_pi *pi, aw_token *event)
{
    aw_reply *reply = &pi->reply;
    block_update update = {.object =
                               aw_tape_get_kind(event, "assistantMessageEvent", AW_TOKEN_OBJECT)};

    aw_sink_time(pi->reply.decoder.sink, pi->stamp);
    if (!update.object) {
        aw_reply_lose_field(reply, event, "assistantMessageEvent", "an object");
        return;
    }
    const update_type *type = AW_FIND_TYPE(aw_tape_get(update.object, "type"), update_types);
    if (!type) {
        AW_REPORT_TYPE(&reply->decoder, update.object, update_types);
        return;
    }
    if (!aw_tape_int(aw_tape_get(update.object, "contentIndex"), &update.index)) {
        aw_reply_lose_field(reply, update.object, "contentIndex", "an integer");
        return;
    }
    need_assistant(pi, event);
    if (!type->is_delta) {
        aw_reply_mark_uncacheable(reply);
        /* Updates stopped repeating the message in a later version than brought agent_settled. */
        pi->settles |= !aw_tape_get(event, "message") && aw_tape_get(event, "usage");
    }
    update.block = aw_slots_find(reply->decoder.heap, &reply->slots, update.index);
    update.kind = type->kind;
    type->take(pi, &update);
}

/* Whole messages */

/* For a chat server, Pi keeps in place of a signature the key that the reasoning came under. */
static bool names_reasoning_field(aw_token *signature)
{
    return aw_tape_equals(signature, "reasoning_content") ||
           aw_tape_equals(signature, "reasoning") || aw_tape_equals(signature, "reasoning_text");
}

/* Takes what the updates have not told of a block. */
static void take_final_block(aw_pi *pi, int64_t index, aw_token *object)
{
    aw_reply *reply = &pi->reply;
    aw_pi_block *block = aw_slots_find(reply->decoder.heap, &reply->slots, index);
    aw_token *type = aw_tape_get(object, "type");

    if (aw_tape_equals(type, "toolCall")) {
        bool streamed = block;
        if (!block)
            block = open_call(reply, index, NULL, NULL);
        if (!block || !block->is_call)
            return;
        if (block->slot.open && streamed && !block->ended) {
            aw_reply_report_unclosed(reply, "toolcall_end");
            block->has_deltas = aw_reply_progress(reply, block->slot.item) != AW_TEXT_EMPTY;
        }
        if (block->slot.open)
            take_call_block(reply, block, object);
        else if (block->ended && block->mark != hash_of_arguments(reply, object))
            compare_with_block(&reply->decoder, block->slot.item, object);
        aw_reply_sign(reply, block->slot.item, aw_tape_get(object, "thoughtSignature"));
        return;
    }
    bool thinks = aw_tape_equals(type, "thinking");
    aw_message_kind kind = thinks ? AW_MESSAGE_REASONING : AW_MESSAGE_TEXT;
    aw_token *signature = aw_tape_get(object, thinks ? "thinkingSignature" : "textSignature");
    if (!block)
        block = add_block(reply, index);
    if (!block || block->is_call)
        return;
    if (!block->has_deltas)
        say(reply, block, kind, aw_tape_get(object, thinks ? "thinking" : "text"));
    if (!names_reasoning_field(signature))
        aw_reply_sign(reply, block->slot.item, signature);
}

static void close_calls(aw_pi *pi)
{
    aw_reply *reply = &pi->reply;
    aw_closing closing = aw_reply_closing(reply);

    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_pi_block *call = aw_slots_at(&reply->slots, i);
        if (!call->is_call || !call->slot.open)
            continue;
        /* In a message that was cut, a value that came without deltas is Pi's guess. */
        bool trusted = closing == AW_CLOSE_NORMAL || (call->ended && call->has_deltas);
        close_call(pi, call, trusted ? closing : AW_CLOSE_WITHDRAWN);
    }
}

static void end_assistant(aw_pi *pi, aw_token *message)
{
    aw_reply *reply = &pi->reply;
    aw_decoder *decoder = &reply->decoder;
    aw_token *usage = aw_tape_get(message, "usage");
    int64_t index = 0;

    reply->finish = AW_FINISH_NONE;
    aw_reply_set_finish(reply, aw_text_field(decoder, message, "stopReason"));
    aw_buf_set(decoder->heap, &pi->error, aw_text_field(decoder, message, "errorMessage"));
    for (aw_token *block = aw_tape_first_item(aw_tape_get(message, "content")); block;
         block = aw_tape_next_item(block))
        take_final_block(pi, index++, block);
    close_calls(pi);
    aw_reply_confirm_answer(reply, aw_tape_get(message, "content"));
    aw_reply_judge_calls(reply);

    aw_usage *totals = &reply->usage;
    totals->cache_read_tokens = aw_count_field(usage, "cacheRead");
    totals->cache_write_tokens = aw_count_field(usage, "cacheWrite");
    totals->input_tokens =
        aw_count_field(usage, "input") + totals->cache_read_tokens + totals->cache_write_tokens;
    totals->output_tokens = aw_count_field(usage, "output");
    totals->reasoning_tokens = aw_count_field(usage, "reasoning");
    totals->model = aw_text_field(decoder, message, "model");
    totals->id = aw_text_field(decoder, message, "responseId");
    aw_take_cost(totals, aw_tape_get(aw_tape_get(usage, "cost"), "total"), 1);
    aw_reply_settle(reply);
    pi->in_message = false;
}

static void take_tools(aw_decoder *decoder, aw_token *message)
{
    for (aw_token *tool = aw_tape_first_item(aw_tape_get(message, "toolsRemoved")); tool;
         tool = aw_tape_next_item(tool)) {
        aw_token *name = aw_tape_get(tool, "name");
        aw_str text = aw_text_of(decoder, name ? name : tool);
        if (text.len)
            aw_sink_declare_tool(decoder->sink, AW_NO_STR, text, NULL);
    }
    for (aw_token *tool = aw_tape_first_item(aw_tape_get(message, "toolsAdded")); tool;
         tool = aw_tape_next_item(tool)) {
        aw_str name = aw_text_field(decoder, tool, "name");
        if (name.len)
            aw_sink_declare_tool(decoder->sink, AW_NO_STR, name, aw_tape_get(tool, "parameters"));
    }
}

static void take_prompt(aw_decoder *decoder, aw_str role, aw_token *message)
{
    aw_str text = aw_joined_text(decoder, aw_tape_get(message, "content"));

    if (!text.len)
        return;
    aw_item item = aw_sink_message_open(decoder->sink, &(aw_message){.role = role});
    aw_sink_append_text(decoder->sink, item, text);
    aw_sink_message_close(decoder->sink, item);
}

static void take_stamp(aw_pi *pi, aw_token *message)
{
    pi->stamp = aw_time_of(aw_tape_get(message, "timestamp"));
    aw_sink_time(pi->reply.decoder.sink, pi->stamp);
}

void aw_pi_start_message(aw_pi *pi, aw_token *event)
{
    aw_decoder *decoder = &pi->reply.decoder;
    aw_token *message = aw_tape_get(event, "message");

    take_stamp(pi, message);
    if (aw_tape_equals(aw_tape_get(message, "role"), "system"))
        take_tools(decoder, message);
    if (!aw_tape_equals(aw_tape_get(message, "role"), "assistant"))
        return;
    if (pi->in_message) {
        aw_report(decoder->queue, AW_RULE_ALREADY_OPEN, event, "a message starts inside another");
        pi->reply.finish = AW_FINISH_CANCELLED;
        close_calls(pi);
    }
    begin_assistant(pi);
    aw_sink_run_model(decoder->sink, aw_text_field(decoder, message, "model"));
}

static bool is_second_end(aw_pi *pi, aw_token *message)
{
    uint64_t last = pi->last_message;

    pi->last_message = aw_hash(pi->reply.decoder.heap->seed, aw_tape_json(message));
    return !pi->in_message && pi->last_message == last;
}

void aw_pi_end_message(aw_pi *pi, aw_token *event)
{
    aw_decoder *decoder = &pi->reply.decoder;
    aw_token *message = aw_tape_get(event, "message");
    aw_str role = aw_text_field(decoder, message, "role");

    take_stamp(pi, message);
    if (aw_str_is(role, "assistant") && is_second_end(pi, message)) {
        aw_report(decoder->queue, AW_RULE_STRAY_END, event, "a message is ended again");
    } else if (aw_str_is(role, "assistant")) {
        need_assistant(pi, event);
        end_assistant(pi, message);
    } else if (aw_str_is(role, "toolResult")) {
        aw_pi_take_result_message(pi, message);
    } else if (aw_str_is(role, "system") || aw_str_is(role, "user")) {
        take_tools(decoder, message);
        take_prompt(decoder, role, message);
    } else if (role.data) {
        aw_sink_other(decoder->sink, role, message);
    } else {
        aw_reply_lose_field(&pi->reply, message ? message : event, "role", "a string");
    }
}
