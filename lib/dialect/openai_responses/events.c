/* The events that add, fill and end output items. */
#include "dialect/openai_responses/responses.h"

#include <stdio.h>

static void report_unannounced(aw_responses *state, aw_token *event)
{
    if (!state->resumed)
        AW_REPLY_REPORT(&state->reply, AW_RULE_UNANNOUNCED, event,
                        "an item has no response.output_item.added");
}

static bool read_item(aw_responses *state, aw_token *event, const char *key, aw_item_form *form)
{
    aw_token *object = aw_tape_get_kind(event, key, AW_TOKEN_OBJECT);

    if (object)
        *form = aw_item_form_of(&state->reply, object, state->hosts_shell);
    else
        aw_reply_lose_field(&state->reply, event, key, "an object");
    return object;
}

/* Adding */

/* The open item that `form` adds again, or whose deltas came first; NULL if there is none. */
static aw_output_item *item_added_by(aw_responses *state, const aw_item_form *form, int64_t index)
{
    aw_output_item *placed = aw_item_at(state, index, form->type->kind);
    aw_output_item *named = aw_item_named_by(state, form, index, 0);

    if (named && !named->is_done && named->headless && !named->call_id)
        return named;
    if (named && !named->is_done && named == placed && named->id == form->id &&
        named->call_id == form->call_id && !aw_hashes_differ(named->name, form->name))
        return named;
    if (!placed || placed->is_done || !placed->headless)
        return NULL;
    return form->type->kind != AW_ITEM_CALL ||
                   (!placed->slot.item && !aw_hashes_differ(placed->id, form->id))
               ? placed
               : NULL;
}

void aw_responses_add_item(aw_responses *state, aw_token *event, const event_type *type)
{
    int64_t index = aw_item_index(event);
    aw_item_form form;

    if (!read_item(state, event, type->key, &form))
        return;
    aw_output_item *item = item_added_by(state, &form, index);
    if (item && !item->headless) {
        AW_REPLY_REPORT(&state->reply, AW_RULE_UNPAIRED, event, "an item is added twice");
        if (item->streamed)
            aw_responses_doubt(state, AW_RULE_CALL_AMBIGUOUS);
    }
    if (!item)
        item = aw_item_new(state, form.type, index, form.id);
    if (item && form.type->kind == AW_ITEM_CALL && !item->slot.item)
        aw_call_item_start(state, item, &form);
}

/* Filling */

static aw_output_item *open_headless(aw_responses *state, aw_token *event, const aw_item_type *type)
{
    aw_reply *reply = &state->reply;
    int64_t index = aw_item_index(event);
    uint64_t id = aw_word_hash(reply, aw_reply_field(reply, event, "item_id"));
    const aw_output_item *unknown = aw_item_at(state, index, AW_ITEM_OTHER);

    /* The deltas of an item that is passed on are its own affair. */
    if (unknown && !unknown->is_done && !aw_hashes_differ(unknown->id, id))
        return NULL;
    report_unannounced(state, event);
    aw_output_item *item = aw_item_new(state, type, index, id);
    if (item)
        item->headless = true;
    return item;
}

/* The item that an event fills, open or not; NULL if the event is to be skipped. `whole` is a
 * call's input, if the event gives that. */
static aw_output_item *item_for(aw_responses *state, aw_token *event, const aw_item_type *type,
                                aw_str whole)
{
    aw_routing routing;
    aw_output_item *item = aw_item_route(state, event, type->kind, &routing);

    if (!item)
        return open_headless(state, event, type);
    if (type->kind != AW_ITEM_CALL)
        return item;
    if (routing == AW_UNCLEAR || (item->type != type && item->slot.open)) {
        /* A delta of another type is no part of the call, unless it is mislabelled. */
        if (routing != AW_BY_GUESS)
            aw_responses_doubt(state, AW_RULE_CALL_AMBIGUOUS);
        return NULL;
    }
    /* After one call is done, another may take its index. */
    if (routing == AW_BY_GUESS && !item->slot.open &&
        !(whole.len && aw_call_item_has_input(state, item, whole)))
        return open_headless(state, event, type);
    item->guessed |= routing == AW_BY_GUESS;
    return item;
}

void aw_responses_take_delta(aw_responses *state, aw_token *event, const event_type *type)
{
    aw_reply *reply = &state->reply;
    aw_output_item *item = item_for(state, event, type->item, AW_NO_STR);

    if (!item)
        return;
    if (!item->slot.open) {
        AW_REPLY_REPORT(reply, AW_RULE_NOT_OPEN, event, "text arrives for an item that is done");
        if (aw_item_is_clients_call(item) && (!item->statement || item->slot.seeded))
            aw_sink_call_revoke(reply->decoder.sink, item->slot.item,
                                "more arguments came after the call was done");
    } else if (type->item->kind == AW_ITEM_CALL) {
        aw_call_item_take_delta(state, item, event);
    } else {
        aw_token *delta = aw_need_string(&reply->decoder, event, type->key);
        if (delta)
            aw_reply_append(reply, aw_text_item_message(state, item), delta);
    }
}

void aw_responses_take_whole(aw_responses *state, aw_token *event, const event_type *type)
{
    aw_reply *reply = &state->reply;
    aw_token *whole = aw_tape_get(event, type->key);
    bool is_call = type->item->kind == AW_ITEM_CALL;
    aw_str input = is_call ? aw_item_input_text(reply, type->item, whole) : AW_NO_STR;
    aw_output_item *item = item_for(state, event, type->item, input);

    if (!item)
        return;
    if (!item->slot.open)
        AW_REPLY_REPORT(reply, AW_RULE_STRAY_END, event, "a done event follows its item's");
    else if (!is_call)
        aw_text_item_end_part(state, item, whole);
    else if (input.len && !aw_str_is(input, "{}") && !(item->flags & AW_CALL_FREE_TEXT) &&
             !item->streamed && !item->slot.seeded && !item->headless && !item->statement)
        AW_REPLY_REPORT(reply, AW_RULE_NO_DELTAS, whole, "a call's arguments had no deltas");
    if (is_call)
        aw_call_item_take_input(state, item, input, whole);
}

void aw_responses_start_part(aw_responses *state, aw_token *event, const event_type *type)
{
    aw_token *part = aw_tape_get(event, type->key);
    bool is_reasoning = aw_tape_equals(aw_tape_get(part, "type"), "reasoning_text");
    aw_routing routing;
    aw_output_item *item =
        aw_item_route(state, event, is_reasoning ? AW_ITEM_REASONING : type->item->kind, &routing);

    if (item && item->slot.open && aw_tape_get(part, "text"))
        aw_text_item_start_part(state, item);
}

/* Ending */

/* A client can only answer a call that has a `call_id`. */
static void note_unknown_call(aw_responses *state, const aw_item_form *form, aw_str type)
{
    if (!aw_has_text(aw_tape_get(form->object, "call_id")) ||
        aw_tape_equals(aw_tape_get(form->object, "execution"), "server"))
        return;
    state->unknown_calls++;
    (void)snprintf(state->unknown_type, sizeof state->unknown_type, "%.*s", AW_QUOTED(type));
}

static void finish_other(aw_responses *state, const aw_item_form *form)
{
    aw_reply *reply = &state->reply;
    aw_decoder *decoder = &reply->decoder;
    aw_str type = aw_need_text(decoder, form->object, "type");
    aw_item answered = form->call.id.len && aw_str_ends_with(type, AW_STR("_output"))
                           ? aw_sink_call_waiting(decoder->sink, form->call.id)
                           : 0;

    if (!type.data) {
        aw_sink_lose_call(decoder->sink);
        return;
    }
    if (aw_str_is(type, "program_output")) {
        aw_call_item_take_result(reply, answered, form, "result");
        return;
    }
    if (answered)
        aw_call_item_take_result(reply, answered, form, "output");
    else if (aw_str_ends_with(type, AW_STR("_call")) || aw_tape_get(form->object, "arguments"))
        note_unknown_call(state, form, type);
    else if (state->unknown_calls && aw_str_ends_with(type, AW_STR("_output")) &&
             aw_str_starts_with(type, aw_str_from(state->unknown_type)))
        state->unknown_calls--;
    aw_responses_take_tool_item(state, type, form->object);
    aw_reply_pass_on(reply, type, form->object);
}

aw_output_item *aw_responses_finish_item(aw_responses *state, aw_output_item *item,
                                         const aw_item_form *form, int64_t index)
{
    if (!item) {
        const aw_output_item *twin = aw_item_named_by(
            state, &(aw_item_form){.type = form->type, .call_id = form->call_id}, index, 0);
        if (twin)
            AW_REPLY_REPORT(&state->reply, AW_RULE_DUPLICATE_ID, form->object,
                            "two calls of one response have one id");
        item = aw_item_new(state, form->type, index, form->id);
    }
    if (!item)
        return NULL;
    aw_item_give_native(state, item, form->object);
    if (form->type->kind == AW_ITEM_CALL) {
        aw_call_item_finish(state, item, form);
    } else if (item->slot.open && form->type->kind != AW_ITEM_OTHER) {
        aw_text_item_close(state, item, form->object);
    } else if (form->type->kind == AW_ITEM_REASONING && !item->is_signed) {
        aw_text_item_sign(state, item, form->object);
    } else if (item->slot.open) {
        item->slot.open = false;
        aw_item_mark_done(state, item);
        finish_other(state, form);
    }
    return item;
}

aw_item aw_responses_take_lone_item(aw_responses *state, const aw_item_form *form)
{
    /* As it has its ids already, it is put in no table. */
    aw_output_item item = {
        .slot.open = true, .type = form->type, .id = form->id, .call_id = form->call_id};

    state->open_calls += form->type->kind == AW_ITEM_CALL;
    aw_responses_finish_item(state, &item, form, AW_NO_INDEX);
    aw_reply_settle(&state->reply);
    if (form->type->kind != AW_ITEM_CALL)
        return 0;
    if (item.slot.open)
        aw_call_item_close(state, &item, AW_CLOSE_NORMAL);
    aw_sink_end_response(state->reply.decoder.sink, AW_NO_STR, true);
    return item.slot.item;
}

/* The call that a done event ends; NULL if it is a new one. */
static aw_output_item *call_ended_by(aw_responses *state, const aw_item_form *form,
                                     aw_output_item *named, aw_output_item *placed)
{
    if (named && !aw_hashes_differ(named->call_id, form->call_id)) {
        bool may_be_twin = aw_hashes_differ(named->id, form->id) || (named != placed && !form->id);
        return named->slot.open || !may_be_twin || aw_call_item_is_like(state, named, form) ? named
                                                                                            : NULL;
    }
    aw_output_item *item = named ? named : placed;
    if (!item || item->is_done || (!named && item->shares_index))
        return NULL;
    if (!aw_hashes_differ(item->call_id, form->call_id))
        return item;
    if (named != placed && !aw_call_item_is_like(state, item, form)) {
        /* Another call, or this one under another id: its own done event will tell. */
        item->disputed = true;
        return NULL;
    }
    AW_REPLY_REPORT(&state->reply, AW_RULE_CALL_RENAMED, form->object,
                    "a call is done under another call_id than it was added with");
    return item;
}

void aw_responses_end_item(aw_responses *state, aw_token *event, const event_type *type)
{
    int64_t index = aw_item_index(event);
    aw_item_form form;

    if (!read_item(state, event, type->key, &form))
        return;
    aw_output_item *placed = aw_item_at(state, index, form.type->kind);
    aw_output_item *item = aw_item_named_by(state, &form, index, 0);
    if (form.type->kind == AW_ITEM_CALL)
        item = call_ended_by(state, &form, item, placed);
    else if (!item && placed &&
             (!placed->is_done || (index != AW_NO_INDEX && !aw_hashes_differ(placed->id, form.id))))
        item = placed;

    if (!item)
        report_unannounced(state, event);
    else if (item->is_done)
        AW_REPLY_REPORT(&state->reply, AW_RULE_STRAY_END, event, "an item is done twice");
    aw_responses_finish_item(state, item, &form, index);
}
