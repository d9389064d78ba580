/* The running of tools: their updates and results, and the calls that tools make themselves. */
#include "dialect/pi/pi.h"

void aw_pi_expect_execution(aw_pi *pi, aw_pi_block *call)
{
    aw_reply *reply = &pi->reply;
    const aw_call *state = aw_sink_call(reply->decoder.sink, call->slot.item);

    if (!state)
        return;
    aw_pi_block *other = aw_slots_named(reply->decoder.heap, &reply->slots, aw_call_id(state));
    if (other && other != call && !other->answered)
        other->shares_id = call->shares_id = true;
    aw_slots_name(reply->decoder.heap, &reply->slots, call, aw_call_id(state));
}

static aw_str id_of(aw_pi *pi, aw_token *holder)
{
    return aw_text_field(&pi->reply.decoder, holder, "toolCallId");
}

/* The call that waits for what `holder` says; NULL if there is none. */
static aw_pi_block *find_call(aw_pi *pi, aw_token *holder)
{
    aw_pi_block *call = aw_slots_named(pi->reply.decoder.heap, &pi->reply.slots, id_of(pi, holder));

    return call && !call->answered ? call : NULL;
}

/* `args` is only what Pi made of the deltas, so it counts for no call that had any. */
void aw_pi_start_execution(aw_pi *pi, aw_token *event)
{
    aw_reply *reply = &pi->reply;

    if (find_call(pi, event))
        return;
    aw_token *name = aw_need_string(&reply->decoder, event, "toolName");
    aw_pi_block *call = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *call, NULL);
    if (!call)
        return;
    call->is_call = true;
    call->slot.open = false;
    call->slot.item = aw_reply_open_call(reply, aw_reply_field(reply, event, "toolCallId"),
                                         aw_reply_word(reply, name), 0);
    aw_reply_add_arguments(reply, call->slot.item, aw_tape_get(event, "args"), AW_TOKEN_OBJECT);
    aw_sink_call_close(reply->decoder.sink, call->slot.item, AW_CLOSE_FINAL);
    aw_pi_expect_execution(pi, call);
}

static void replace_output(aw_decoder *decoder, aw_item call, aw_token *content)
{
    aw_token *first = aw_tape_first_item(content);
    aw_token *text = aw_tape_get_kind(first, "text", AW_TOKEN_STRING);
    const aw_call *state = aw_sink_call(decoder->sink, call);

    if (text && !aw_tape_next_item(first)) {
        aw_sink_output_snapshot(decoder->sink, call, text);
    } else if (first && state) {
        aw_str held = aw_call_output(state);
        aw_str joined = aw_joined_text(decoder, content);
        size_t keep = aw_str_starts_with(joined, held) ? held.len : 0;
        aw_sink_output_edit(decoder->sink, call, keep, aw_str_skip(joined, keep));
    }
}

void aw_pi_update_execution(aw_pi *pi, aw_token *event)
{
    aw_decoder *decoder = &pi->reply.decoder;
    aw_pi_block *call = find_call(pi, event);
    aw_token *partial = aw_tape_get(event, "partialResult");
    aw_token *content = aw_tape_get(partial, "content");
    aw_token *truncation = aw_tape_get(aw_tape_get(partial, "details"), "truncation");

    if (!call) {
        aw_report(decoder->queue, AW_RULE_UNKNOWN_CALL, event, "output names no running call");
        return;
    }
    if (call->shares_id)
        return;
    if (aw_tape_get_kind(truncation, "truncated", AW_TOKEN_TRUE) &&
        aw_pi_place_window(decoder, call->slot.item, &call->window,
                           aw_joined_text(decoder, content), truncation))
        return;
    if (aw_tape_first_item(content))
        call->window = (aw_pi_window){0};
    replace_output(decoder, call->slot.item, content);
}

/* `call` may be NULL. */
static void answer(aw_pi *pi, aw_pi_block *call, aw_token *holder, aw_token *result)
{
    aw_decoder *decoder = &pi->reply.decoder;
    int64_t ms;

    if (call && aw_tape_int(aw_tape_get(holder, "durationMs"), &ms))
        aw_sink_call_duration(decoder->sink, call->slot.item, ms);
    aw_sink_result(decoder->sink, call ? call->slot.item : 0, id_of(pi, holder),
                   aw_joined_text(decoder, aw_tape_get(result, "content")),
                   aw_tape_get_kind(holder, "isError", AW_TOKEN_TRUE));
    pi->result_count++;
    if (call)
        call->answered = true;
}

/* Pi states each result twice, so one for a call that has had it shows nothing. */
static void check_call_was_made(aw_pi *pi, aw_token *holder)
{
    aw_str id = id_of(pi, holder);

    if (!aw_slots_named(pi->reply.decoder.heap, &pi->reply.slots, id))
        AW_REPORT_LOST_CALL(&pi->reply.decoder, holder, "there is a result, but no call \"%.*s\"",
                            AW_QUOTED(id));
}

void aw_pi_end_execution(aw_pi *pi, aw_token *event)
{
    aw_pi_block *call = find_call(pi, event);

    check_call_was_made(pi, event);
    if (!call || !call->shares_id)
        answer(pi, call, event, aw_tape_get(event, "result"));
}

/* Executions end in any order, but these messages come in that of the calls. */
static aw_pi_block *next_sharing_id(aw_pi *pi)
{
    while (pi->next_result < pi->reply.slots.count) {
        aw_pi_block *call = aw_slots_at(&pi->reply.slots, pi->next_result++);
        if (call->shares_id && !call->answered)
            return call;
    }
    return NULL;
}

void aw_pi_take_result_message(aw_pi *pi, aw_token *message)
{
    aw_pi_block *call = find_call(pi, message);

    check_call_was_made(pi, message);
    if (call && call->shares_id)
        call = next_sharing_id(pi);
    if (call)
        answer(pi, call, message, message);
}
