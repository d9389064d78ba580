/* Partial messages. Each block comes twice: as Anthropic's events, and then whole in a line. The
 * line has the last word, since Claude Code may amend a call's input before it runs it. */
#include "dialect/claude_code/claude_code.h"

static bool is_text_block(aw_token *block, aw_message_kind *kind)
{
    aw_token *type = aw_tape_get(block, "type");

    *kind = aw_tape_equals(type, "text") ? AW_MESSAGE_TEXT : AW_MESSAGE_REASONING;
    return *kind == AW_MESSAGE_TEXT || aw_tape_equals(type, "thinking");
}

static void withdraw(aw_reply *reply, aw_message_kind kind)
{
    aw_sink_message_withdraw(reply->decoder.sink, reply->messages[kind]);
    reply->messages[kind] = 0;
}

void aw_claude_close_partial(aw_claude *state)
{
    aw_reply *reply = &state->partial.reply;

    if (!reply->active)
        return;
    if (!state->has_stopped)
        withdraw(reply, AW_MESSAGE_TEXT);
    aw_reply_settle(reply);
    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_item call = ((aw_slot *)aw_slots_at(&reply->slots, i))->item;
        const aw_call *found = aw_sink_call(reply->decoder.sink, call);
        if (!found || aw_call_get_status(found) != AW_CALL_OPEN)
            continue;
        aw_sink_call_close(reply->decoder.sink, call, AW_CLOSE_WITHDRAWN);
        aw_sink_call_end(reply->decoder.sink, call);
    }
    aw_slots_clear(reply->decoder.heap, &reply->slots);
    reply->active = false;
}

static void start_message(aw_claude *state, aw_claude_line *line, aw_token *message)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_reply *reply = &state->partial.reply;

    aw_claude_close_partial(state);
    aw_claude_go_on(state, line, aw_text_field(decoder, message, "model"));
    reply->decoder = *decoder;
    reply->active = state->partial.leaves_calls_open = true;
    aw_buf_set(decoder->heap, &reply->id, aw_text_field(decoder, message, "id"));
    state->unstated[AW_MESSAGE_TEXT] = state->unstated[AW_MESSAGE_REASONING] = 0;
    state->is_in_block = state->has_stopped = false;
    aw_claude_count_request(state, aw_buf_view(&reply->id), AW_NO_STR,
                            aw_tape_get(message, "usage"));
}

static void start_block(aw_claude *state, aw_token *event, int64_t index)
{
    aw_reply *reply = &state->partial.reply;
    aw_token *block = aw_tape_get(event, "content_block");
    aw_message_kind kind;

    aw_reply_settle(reply);
    if (is_text_block(block, &kind)) {
        aw_sink_message_keep(reply->decoder.sink, aw_reply_open_message(reply, kind));
        state->unstated[kind]++;
    }
    state->is_in_block = true;
    state->partial.next_index = index; /* A block that was not streamed still has its line. */
    aw_anthropic_start_block(&state->partial, event);
}

static bool is_streamed_block(aw_token *block)
{
    aw_message_kind kind;

    return is_text_block(block, &kind) || (aw_tape_get(block, "id") && aw_tape_get(block, "name"));
}

static void take_block_event(aw_claude *state, aw_token *event, aw_token *type)
{
    aw_reply *reply = &state->partial.reply;
    bool starts = aw_tape_equals(type, "content_block_start");
    int64_t index = 0;

    if (!reply->active || !aw_tape_int(aw_tape_get(event, "index"), &index))
        return;
    if (starts && is_streamed_block(aw_tape_get(event, "content_block"))) {
        if (!aw_slots_find(reply->decoder.heap, &reply->slots, index))
            start_block(state, event, index);
        return;
    }
    aw_slot *slot = starts ? NULL : aw_slots_find(reply->decoder.heap, &reply->slots, index);
    if (!slot || !slot->open)
        return;
    if (aw_tape_equals(type, "content_block_delta")) {
        if (state->is_in_block)
            aw_anthropic_take_delta(&state->partial, event);
    } else if (aw_tape_equals(type, "content_block_stop")) {
        aw_reply_mark_uncacheable(reply);
        state->is_in_block = false;
        aw_anthropic_stop_block(&state->partial, event);
    }
}

/* Whatever is skipped here comes again in a line. */
void aw_claude_take_event(aw_claude *state, aw_claude_line *line)
{
    aw_reply *reply = &state->partial.reply;
    aw_token *type = aw_tape_get(line->event, "type");

    if (line->agent.data)
        return;
    if (aw_tape_get(line->event, "index")) {
        take_block_event(state, line->event, type);
    } else if (aw_tape_equals(type, "message_start")) {
        start_message(state, line, aw_tape_get(line->event, "message"));
    } else if (aw_tape_equals(type, "message_delta")) {
        state->has_stopped = true;
        if (reply->active)
            aw_claude_count_request(state, aw_buf_view(&reply->id), AW_NO_STR,
                                    aw_tape_get(line->event, "usage"));
    } else if (!aw_tape_equals(type, "message_stop") && !aw_tape_equals(type, "ping")) {
        aw_log_pass_on(aw_claude_decoder(state), line->record);
    }
}

void aw_claude_expect_message(aw_claude *state, aw_str id)
{
    aw_reply *reply = &state->partial.reply;

    if (id.len && reply->id.len && !aw_str_equal(id, aw_buf_view(&reply->id)))
        aw_claude_close_partial(state);
}

static bool restate_text(aw_claude *state, aw_token *block, aw_message_kind kind)
{
    aw_reply *reply = &state->partial.reply;
    aw_sink *sink = reply->decoder.sink;
    aw_token *whole = aw_tape_get(block, kind == AW_MESSAGE_TEXT ? "text" : "thinking");
    aw_item message = reply->messages[kind];

    if (!state->unstated[kind])
        return false;
    /* A line that comes inside a block is that block's. An empty block may have had none. */
    state->unstated[kind] = state->is_in_block && message ? 0 : state->unstated[kind] - 1;
    if (state->unstated[kind] || !message)
        return true;
    state->is_in_block = false;
    aw_str text = aw_queue_repair(reply->decoder.queue, aw_text_of(&reply->decoder, whole));
    if (text.len && !aw_str_starts_with(text, aw_sink_text(sink, message))) {
        AW_REPLY_REPORT(reply, AW_RULE_TEXT_CORRECTED, whole,
                        "a block's line contradicts its deltas, and is given anew");
        withdraw(reply, kind);
        return false;
    }
    if (text.len)
        aw_sink_restate(sink, message, text);
    aw_reply_close_message(reply, kind);
    return true;
}

static bool restate_call(aw_claude *state, aw_token *block, bool is_cut)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    aw_sink *sink = decoder->sink;
    aw_str id = aw_text_field(decoder, block, "id");
    aw_item call = id.len ? aw_sink_call_waiting(sink, id) : 0;
    const aw_call *streamed = aw_sink_call(sink, call);
    aw_token *input = aw_tape_get(block, "input");

    if (!streamed || aw_call_get_status(streamed) != AW_CALL_OPEN)
        return false;
    aw_progress progress = aw_sink_call_progress(sink, call);
    bool agrees = aw_sink_call_agrees(sink, call, input);
    /* Claude Code writes {} for input that it could not parse. */
    bool is_unparsed = progress != AW_TEXT_EMPTY && progress != AW_TEXT_WHOLE &&
                       aw_tape_is(input, AW_TOKEN_OBJECT) && !aw_tape_first_key(input);

    if (!aw_str_equal(aw_call_name(streamed), aw_text_field(decoder, block, "name")))
        aw_report_contradiction(decoder, call, block, "name");
    else if (!agrees && !is_unparsed && progress != AW_TEXT_EMPTY)
        aw_report(decoder->queue, AW_RULE_CALL_CORRECTED, block,
                  "a call's line has other input than its deltas");
    if (input && !is_unparsed && (!agrees || decoder->queue->broken)) {
        /* Text that the caller has discarded would otherwise be compared by its length. */
        aw_sink_call_spoil(sink, call, "its line contradicts its deltas");
        aw_sink_restate(sink, call, aw_text_or_json(decoder, input));
    }
    aw_sink_call_close(sink, call,
                       is_cut        ? AW_CLOSE_WITHDRAWN
                       : is_unparsed ? AW_CLOSE_CUT
                                     : AW_CLOSE_FINAL);
    return true;
}

bool aw_claude_restate_block(aw_claude *state, aw_token *block, bool is_cut)
{
    aw_message_kind kind;

    return is_text_block(block, &kind) ? restate_text(state, block, kind)
                                       : restate_call(state, block, is_cut);
}
