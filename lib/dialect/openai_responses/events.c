#include "dialect/openai_responses/events.h"

static void report_unannounced(aw_responses *state, aw_token *event)
{
    if (!state->resumed)
        AW_REPLY_REPORT(&state->reply, AW_RULE_UNANNOUNCED, event,
                        "an item has no response.output_item.added");
}

/* The open item that an event fills; NULL if there is none. */
static aw_output_item *item_for(aw_responses *state, aw_token *event, aw_item_kind kind)
{
    aw_reply *reply = &state->reply;
    aw_output_item *item = aw_item_find(reply, event, kind);

    if (item && item->slot.open && item->kind == kind)
        return item;
    if (item && item->kind == AW_ITEM_OTHER)
        return NULL;
    if (item && item->kind == kind) {
        AW_REPLY_REPORT(reply, AW_RULE_NOT_OPEN, event, "text arrives for an item that is done");
        return NULL;
    }
    if (item && item->slot.open && aw_item_is_call(item->kind)) {
        aw_reply_lose_field(reply, event, "output_index", "that of an item of its kind");
        return NULL;
    }
    report_unannounced(state, event);
    item = aw_item_new(reply, event, kind);
    if (!item)
        return NULL;
    item->headless = true;
    if (aw_item_is_call(kind)) {
        aw_str type = aw_text_field(&reply->decoder, event, "type");
        aw_item_open_call(reply, item, AW_NO_STR, AW_NO_STR,
                          aw_str_starts_with(type, AW_STR("response.mcp")) ||
                              aw_str_starts_with(type, AW_STR("response.code")));
    }
    return item;
}

static aw_token *need_item(aw_reply *reply, aw_token *event, const char *key)
{
    aw_token *object = aw_tape_get_kind(event, key, AW_TOKEN_OBJECT);

    if (!object)
        aw_reply_lose_field(reply, event, key, "an object");
    return object;
}

void aw_responses_add_item(aw_responses *state, aw_token *event, aw_item_kind kind, const char *key)
{
    aw_reply *reply = &state->reply;
    aw_token *object = need_item(reply, event, key);

    if (!object)
        return;
    const aw_item_type *type = aw_item_type_of(object);
    aw_output_item *item = aw_item_find(reply, event, kind);
    if (item && item->slot.open && aw_item_is_call(item->kind)) {
        AW_REPLY_REPORT(reply, AW_RULE_ALREADY_OPEN, event, "an item is added over an open call");
        aw_item_close(reply, item, AW_CLOSE_WITHDRAWN);
    }
    item = aw_item_open(reply, event, type, object);
    if (!item || item->kind != AW_ITEM_CALL || type->tool)
        return;
    aw_token *input = aw_tape_get(object, type->input);
    item->slot.seeded = aw_has_text(input);
    if (item->slot.seeded)
        aw_reply_append(reply, item->slot.item, input);
}

/* Whether the item `object` has the name and the text of the call in `item`. */
static bool restates_call(aw_reply *reply, const aw_output_item *item, const aw_item_type *type,
                          aw_token *object)
{
    const aw_call *call = aw_sink_call(reply->decoder.sink, item->slot.item);

    return call &&
           aw_str_equal(aw_call_name(call), aw_text_field(&reply->decoder, object, "name")) &&
           aw_str_equal(aw_call_text(call), aw_text_field(&reply->decoder, object, type->input));
}

static void report_shared_id(aw_reply *reply, aw_token *object)
{
    AW_REPLY_REPORT(reply, AW_RULE_DUPLICATE_ID, object, "two calls of one response have one id");
}

/* The item that a done event ends; NULL if it is a new one. */
static aw_output_item *item_ended_by(aw_reply *reply, aw_token *event, const aw_item_type *type,
                                     aw_token *object)
{
    aw_output_item *placed = aw_item_find(reply, event, type->kind);

    if (placed && placed->kind == type->kind && (placed->slot.open || !aw_item_is_call(type->kind)))
        return placed;
    aw_output_item *named = aw_item_find_call(reply, type, object);
    if (!named || named->slot.open || named == placed || type->kind != AW_ITEM_CALL ||
        type->output || restates_call(reply, named, type, object))
        return named;
    report_shared_id(reply, object);
    return NULL;
}

void aw_responses_end_item(aw_responses *state, aw_token *event, aw_item_kind kind, const char *key)
{
    aw_reply *reply = &state->reply;
    aw_token *object = need_item(reply, event, key);

    (void)kind;
    if (!object)
        return;
    const aw_item_type *type = aw_item_type_of(object);
    aw_output_item *item = item_ended_by(reply, event, type, object);
    if (item && !item->slot.open) {
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "an item is done twice");
        return;
    }
    if (!item) {
        report_unannounced(state, event);
        item = aw_item_open(reply, event, type, object);
    }
    if (item)
        aw_item_finish(state, item, type, object);
}

void aw_responses_take_delta(aw_responses *state, aw_token *event, aw_item_kind kind,
                             const char *key)
{
    aw_reply *reply = &state->reply;
    aw_output_item *item = item_for(state, event, kind);

    if (!item)
        return;
    if (kind == AW_ITEM_CALL) {
        aw_reply_add_fragment(reply, &item->slot, event, key);
        return;
    }
    aw_token *delta = aw_need_string(&reply->decoder, event, key);
    if (!delta) {
        item->headless |= kind == AW_ITEM_FREE_CALL;
    } else if (kind == AW_ITEM_FREE_CALL) {
        /* Left escaped, it is the inside of the one JSON string that stands for the input. */
        aw_sink_append_text(reply->decoder.sink, item->slot.item, aw_token_raw(delta));
    } else {
        aw_reply_append(reply, aw_item_message(state, item), delta);
    }
}

/* Supplies the text of a part that had no deltas, or whose first ones were missed. */
static void state_part(aw_responses *state, aw_output_item *item, aw_token *whole)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_str said = aw_sink_text(decoder->sink, aw_item_message(state, item));

    if (said.len == item->part_start) {
        aw_reply_append(&state->reply, item->slot.item, whole);
    } else if (item->headless && !item->part_start) {
        aw_str text = aw_text_of(decoder, whole);
        if (aw_item_missed_start(item, said, text))
            aw_sink_restate(decoder->sink, item->slot.item, text);
    }
}

void aw_responses_take_whole(aw_responses *state, aw_token *event, aw_item_kind kind,
                             const char *key)
{
    aw_reply *reply = &state->reply;
    aw_sink *sink = reply->decoder.sink;
    aw_token *whole = aw_tape_get(event, key);
    aw_output_item *item = aw_item_find(reply, event, kind);

    if (item && !item->slot.open && item->kind == kind) {
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "a done event follows its item's");
        return;
    }
    item = item_for(state, event, kind);
    if (!item)
        return;
    if (aw_item_is_call(kind)) {
        if (kind == AW_ITEM_CALL && aw_has_text(whole) && !aw_tape_equals(whole, "{}") &&
            aw_sink_call_progress(sink, item->slot.item) == AW_TEXT_EMPTY)
            AW_REPLY_REPORT(reply, AW_RULE_NO_DELTAS, whole, "a call's arguments had no deltas");
        aw_item_state_input(reply, item, whole, false);
        return;
    }
    if (aw_has_text(whole))
        state_part(state, item, whole);
    item->part_start = aw_sink_text(sink, item->slot.item).len;
}

void aw_responses_start_part(aw_responses *state, aw_token *event, aw_item_kind kind,
                             const char *key)
{
    aw_output_item *item = aw_item_find(&state->reply, event, kind);

    if (!item || !item->slot.open || !aw_tape_get(aw_tape_get(event, key), "text"))
        return;
    if (item->kind == AW_ITEM_REASONING)
        aw_item_break_paragraph(state, item);
    else if (item->kind == AW_ITEM_MESSAGE)
        aw_item_message(state, item);
}

/* Whether the final item `object`, whose id was never seen, is the `item` at its position. Gateways
 * change ids, but they also drop items from the final list. */
static bool is_same_item(aw_reply *reply, const aw_output_item *item, const aw_item_type *type,
                         aw_token *object)
{
    if (!item || item->kind != type->kind)
        return false;
    return !aw_item_is_call(type->kind) || type->output || (item->headless && item->slot.open) ||
           restates_call(reply, item, type, object);
}

static bool have_one_id(aw_reply *reply, const aw_output_item *a, const aw_output_item *b)
{
    const aw_call *first = aw_sink_call(reply->decoder.sink, a->slot.item);
    const aw_call *second = aw_sink_call(reply->decoder.sink, b->slot.item);

    return first && second && aw_str_equal(aw_call_id(first), aw_call_id(second));
}

/* The item that events have told of, and that the final `object` stands for; NULL if there is none.
 * Two calls of the final list are two, even under one id. */
static aw_output_item *told_item(aw_reply *reply, const aw_item_type *type, int64_t position,
                                 aw_token *object)
{
    aw_output_item *named = aw_item_find_call(reply, type, object);
    aw_output_item *placed = aw_slots_find(reply->decoder.heap, &reply->slots, position);

    if (named && named->is_late) {
        report_shared_id(reply, object);
        return NULL;
    }
    if (!named)
        return is_same_item(reply, placed, type, object) ? placed : NULL;
    return placed && placed->kind == named->kind && have_one_id(reply, placed, named) ? placed
                                                                                      : named;
}

static void take_final_item(aw_responses *state, const aw_responses *told, int64_t position,
                            aw_token *object)
{
    aw_reply *reply = &state->reply;
    const aw_item_type *type = aw_item_type_of(object);
    aw_output_item *item = told_item(reply, type, position, object);

    if (!item && !(type->kind == AW_ITEM_MESSAGE && told->has_text) &&
        !(type->kind == AW_ITEM_REASONING && told->has_reasoning))
        item = aw_item_open(reply, NULL, type, object);
    else if (item && item->slot.open && aw_item_is_call(item->kind))
        aw_reply_report_unclosed(reply, "response.output_item.done");
    if (item && item->slot.open)
        aw_item_finish(state, item, type, object);
}

void aw_responses_take_output(aw_responses *state, aw_token *output)
{
    aw_reply *reply = &state->reply;
    const aw_responses told = *state;
    int64_t position = 0;

    for (aw_token *object = aw_tape_first_item(output); object; object = aw_tape_next_item(object))
        take_final_item(state, &told, position++, object);
    for (size_t i = 0; i < reply->slots.count; i++) {
        aw_output_item *item = aw_slots_at(&reply->slots, i);
        if (!item->slot.open)
            continue;
        if (aw_item_is_call(item->kind))
            aw_reply_report_unclosed(reply, "response.output_item.done");
        aw_item_close(reply, item, aw_reply_closing(reply));
    }
}
