/* The items that are text: messages and reasoning. */
#include "dialect/openai_responses/responses.h"

/* Whether the deltas `said` are the end of `whole`, whose start came before the stream's. */
static bool missed_start(const aw_output_item *item, aw_str said, aw_str whole)
{
    return item->headless && aw_str_ends_with(whole, said);
}

aw_item aw_text_item_message(aw_responses *state, aw_output_item *item)
{
    if (item->slot.item)
        return item->slot.item;
    bool is_text = item->type->kind == AW_ITEM_MESSAGE;
    aw_message message = {.kind = is_text ? AW_MESSAGE_TEXT : AW_MESSAGE_REASONING,
                          .provisional = item->headless};

    *(is_text ? &state->has_text : &state->has_reasoning) = true;
    aw_reply_mark_uncacheable(&state->reply);
    item->slot.item = aw_sink_message_open(state->reply.decoder.sink, &message);
    aw_item_give_native(state, item, NULL);
    aw_sink_message_keep(state->reply.decoder.sink, item->slot.item);
    return item->slot.item;
}

/* Reasoning has no breaks of its own between parts. */
void aw_text_item_start_part(aw_responses *state, aw_output_item *item)
{
    aw_sink *sink = state->reply.decoder.sink;
    aw_item message = aw_text_item_message(state, item);

    if (item->type->kind != AW_ITEM_REASONING)
        return;
    if (item->part_start)
        aw_sink_append_text(sink, message, AW_STR("\n\n"));
    item->part_start = aw_sink_text(sink, message).len;
}

/* Supplies the text of a part that had no deltas, or whose first ones were missed. */
static void state_part(aw_responses *state, aw_output_item *item, aw_token *whole)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_str said = aw_sink_text(decoder->sink, aw_text_item_message(state, item));

    if (said.len == item->part_start) {
        aw_reply_append(&state->reply, item->slot.item, whole);
    } else if (item->headless && !item->part_start) {
        aw_str text = aw_text_of(decoder, whole);
        if (missed_start(item, said, text))
            aw_sink_restate(decoder->sink, item->slot.item, text);
    }
}

void aw_text_item_end_part(aw_responses *state, aw_output_item *item, aw_token *whole)
{
    aw_decoder *decoder = &state->reply.decoder;

    if (aw_has_text(whole))
        state_part(state, item, whole);
    aw_str said = aw_sink_text(decoder->sink, item->slot.item);
    if (item->type->kind == AW_ITEM_MESSAGE && said.len >= item->part_start &&
        aw_tape_is(whole, AW_TOKEN_STRING) &&
        aw_tape_spells(whole, aw_str_skip(said, item->part_start)))
        item->confirmed_len += said.len - item->part_start;
    item->part_start = said.len;
}

/* A provisional message would be held back by consumers that cannot take text back, for the sake
 * of a contradiction that hardly ever comes. */
static void state_text(aw_responses *state, aw_output_item *item, aw_str text, aw_token *where)
{
    aw_sink *sink = state->reply.decoder.sink;

    if (!item->headless && !aw_str_starts_with(text, aw_sink_text(sink, item->slot.item))) {
        AW_REPLY_REPORT(&state->reply, AW_RULE_TEXT_CORRECTED, where,
                        "a message's final text contradicts its deltas, and is given anew");
        aw_sink_message_withdraw(sink, item->slot.item);
        item->slot.item = 0;
    }
    aw_sink_restate(sink, aw_text_item_message(state, item), text);
}

static void finish_message(aw_responses *state, aw_output_item *item, aw_token *object)
{
    aw_reply *reply = &state->reply;
    aw_token *content = aw_tape_get(object, "content");
    aw_str text = aw_joined_text(&reply->decoder, content);

    if (text.len)
        state_text(state, item, aw_queue_repair(reply->decoder.queue, text), content);
    for (aw_token *part = aw_tape_first_item(content); part && !state->has_refusal;
         part = aw_tape_next_item(part))
        aw_reply_say(reply, AW_MESSAGE_REFUSAL, aw_tape_get(part, "refusal"));
}

static void add_paragraphs(aw_decoder *decoder, aw_buf *whole, aw_token *parts)
{
    for (aw_token *part = aw_tape_first_item(parts); part; part = aw_tape_next_item(part)) {
        aw_str text = aw_text_field(decoder, part, "text");
        if (text.len && whole->len)
            aw_buf_append(decoder->heap, whole, AW_STR("\n\n"));
        if (text.len)
            aw_buf_append(decoder->heap, whole, text);
    }
}

/* Returns whether the parts of these two lists, which may be NULL, hold what has been said. */
static bool state_reasoning(aw_responses *state, aw_output_item *item, aw_token *first,
                            aw_token *second)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_buf joined = {0};

    add_paragraphs(decoder, &joined, first);
    add_paragraphs(decoder, &joined, second);
    aw_str whole = joined.len ? aw_queue_repair(decoder->queue, aw_buf_view(&joined)) : AW_NO_STR;
    aw_str said = aw_sink_text(decoder->sink, item->slot.item);
    bool fits = whole.len && (aw_str_starts_with(whole, said) || missed_start(item, said, whole));
    if (fits)
        aw_sink_restate(decoder->sink, aw_text_item_message(state, item), whole);
    aw_buf_free(decoder->heap, &joined);
    return fits;
}

void aw_text_item_sign(aw_responses *state, aw_output_item *item, aw_token *object)
{
    aw_token *signature = aw_tape_get(object, "encrypted_content");

    item->is_signed = aw_has_text(signature);
    aw_reply_sign(&state->reply, item->slot.item, signature);
}

/* A server may stream the reasoning or its summary, and give the other or both at the end. */
static void finish_reasoning(aw_responses *state, aw_output_item *item, aw_token *object)
{
    aw_token *content = aw_tape_get(object, "content");
    aw_token *summary = aw_tape_get(object, "summary");
    bool was_streamed = aw_sink_text(state->reply.decoder.sink, item->slot.item).len;

    if (!was_streamed || !(state_reasoning(state, item, content, NULL) ||
                           state_reasoning(state, item, summary, NULL)))
        state_reasoning(state, item, content, summary);
    state->has_reasoning = true;
    aw_text_item_sign(state, item, object);
}

void aw_text_item_close(aw_responses *state, aw_output_item *item, aw_token *object)
{
    if (object && item->type->kind == AW_ITEM_MESSAGE)
        finish_message(state, item, object);
    else if (object)
        finish_reasoning(state, item, object);
    else if (item->type->kind == AW_ITEM_MESSAGE && item->doubts != state->doubts &&
             state->doubt == AW_RULE_GAP &&
             item->confirmed_len != aw_sink_text(state->reply.decoder.sink, item->slot.item).len)
        AW_REPLY_REPORT(&state->reply, AW_RULE_GAP, NULL,
                        "the sequence numbers skip or repeat inside a message");
    item->slot.open = false;
    aw_item_mark_done(state, item);
    aw_sink_message_close(state->reply.decoder.sink, item->slot.item);
}
