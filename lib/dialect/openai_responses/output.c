/* The final `output` of a response, held against the items that its events told of. */
#include "dialect/openai_responses/responses.h"

/* Gateways change ids in the final output, and also leave items out of it. */
typedef struct listing {
    bool had_text;
    bool had_reasoning;
    size_t told_count;
    size_t next_call[2]; /* The first that may be unlisted: of the client's, and of the server's. */
    bool has_late_call;  /* Of the client's. */
} listing;

static aw_output_item *listed_by_id(aw_responses *state, const aw_item_form *form, size_t position)
{
    aw_output_item *item = aw_item_named_by(state, form, (int64_t)position, position + 1);

    return item && !aw_hashes_differ(item->call_id, form->call_id) ? item : NULL;
}

static aw_output_item *next_unlisted_call(aw_responses *state, listing *list, bool is_servers)
{
    for (size_t *next = &list->next_call[is_servers]; *next < list->told_count; ++*next) {
        aw_output_item *item = aw_slots_at(&state->reply.slots, *next);
        if (item->type->kind == AW_ITEM_CALL && !item->listed &&
            aw_item_is_clients_call(item) != is_servers)
            return item;
    }
    return NULL;
}

/* Whether `form`, whose ids no event had, stands for `item`. */
static bool stands_for(aw_responses *state, const aw_item_form *form, const aw_output_item *item)
{
    if (!item || item->listed || item->type != form->type)
        return false;
    if (!aw_item_is_clients_call(item) || !item->slot.item)
        return true;
    if (item->slot.open && !item->streamed && !item->statement)
        return !aw_hashes_differ(item->name, form->name);
    return aw_call_item_is_like(state, item, form);
}

static aw_output_item *told_item(aw_responses *state, listing *list, const aw_item_form *form,
                                 size_t position)
{
    aw_output_item *item = listed_by_id(state, form, position);

    if (item)
        return item;
    item = aw_item_at(state, (int64_t)position, form->type->kind);
    if (stands_for(state, form, item))
        return item;
    if (form->type->kind != AW_ITEM_CALL)
        return NULL;
    item = next_unlisted_call(state, list, form->call.flags & AW_CALL_SERVER);
    return stands_for(state, form, item) ? item : NULL;
}

static void report_unclosed(aw_responses *state, const aw_output_item *item)
{
    if (item && item->type->kind == AW_ITEM_CALL && !item->is_done)
        aw_reply_report_unclosed(&state->reply, "response.output_item.done");
}

static void take_final_item(aw_responses *state, listing *list, size_t position, aw_token *object)
{
    aw_item_form form = aw_item_form_of(&state->reply, object, state->hosts_shell);
    aw_output_item *told = told_item(state, list, &form, position);
    aw_item_kind kind = form.type->kind;

    if (!told && ((kind == AW_ITEM_MESSAGE && list->had_text) ||
                  (kind == AW_ITEM_REASONING && list->had_reasoning)))
        return;
    report_unclosed(state, told);
    aw_output_item *item = aw_responses_finish_item(state, told, &form, AW_NO_INDEX);
    if (!item)
        return;
    item->listed = position + 1;
    if (kind == AW_ITEM_MESSAGE && !aw_tape_next_item(object)) {
        aw_reply_confirm_answer(&state->reply, aw_tape_get(object, "content"));
        if (state->reply.finish == AW_FINISH_STOP &&
            aw_tape_equals(aw_tape_get(object, "status"), "incomplete"))
            aw_reply_set_finish(&state->reply, AW_STR("incomplete"));
    }
    list->has_late_call |= !told && aw_item_is_clients_call(item);
}

/* A call that only events have, beside one that only the final output has, may be that one. */
static void refuse_possible_twins(aw_responses *state, listing *list)
{
    if (!list->has_late_call || !next_unlisted_call(state, list, false))
        return;
    for (size_t i = 0; i < state->reply.slots.count; i++) {
        aw_output_item *item = aw_slots_at(&state->reply.slots, i);
        if (aw_item_is_clients_call(item) && (!item->listed || i >= list->told_count))
            aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_AMBIGUOUS, NULL,
                                 "the events and the final output have different calls");
    }
}

static void close_call(aw_responses *state, aw_output_item *item, bool has_list)
{
    aw_closing closing = aw_reply_closing(&state->reply);

    report_unclosed(state, item);
    if (aw_item_is_clients_call(item) && !item->slot.item)
        AW_REPLY_REPORT(&state->reply, AW_RULE_CALL_LOST, NULL,
                        "no record has the whole of a call that was begun");
    else if (aw_item_is_clients_call(item) && !item->is_done && has_list &&
             closing == AW_CLOSE_NORMAL)
        aw_reply_refuse_call(&state->reply, item->slot.item, AW_RULE_CALL_CONTRADICTED, NULL,
                             "a call was never done, and the final output leaves it out");
    aw_call_item_close(state, item, closing);
}

/* Returns how many were not done. */
static size_t close_items(aw_responses *state, bool has_list)
{
    size_t count = 0;

    for (size_t i = 0; i < state->reply.slots.count; i++) {
        aw_output_item *item = aw_slots_at(&state->reply.slots, i);
        count += !item->is_done;
        if (item->slot.open && item->type->kind == AW_ITEM_CALL)
            close_call(state, item, has_list);
        else if (item->slot.open)
            aw_text_item_close(state, item, NULL);
    }
    return count;
}

/* With no final output, only indexes and sequence numbers show that a whole item is missing. */
static bool lacks_an_item(const aw_responses *state, size_t undone_count)
{
    const aw_sequence *sequence = &state->sequence;

    return sequence->lost_last > undone_count || (state->index_count > state->reply.slots.count &&
                                                  (sequence->has_gap || !sequence->counts));
}

void aw_responses_take_output(aw_responses *state, aw_token *output)
{
    aw_reply *reply = &state->reply;
    aw_token *first = aw_tape_first_item(output);
    listing list = {state->has_text, state->has_reasoning, .told_count = reply->slots.count};
    size_t position = 0;

    /* Ids go first, so that no call is taken for another that only looks the same. */
    for (aw_token *object = first; object && list.told_count;
         object = aw_tape_next_item(object), position++) {
        aw_item_form form = aw_item_form_of(reply, object, state->hosts_shell);
        aw_output_item *item = listed_by_id(state, &form, position);
        if (item)
            item->listed = position + 1;
    }
    position = 0;
    state->is_listing = true;
    for (aw_token *object = first; object; object = aw_tape_next_item(object))
        take_final_item(state, &list, position++, object);
    refuse_possible_twins(state, &list);

    size_t undone_count = close_items(state, first);
    if (!first && reply->finish != AW_FINISH_FAILED && lacks_an_item(state, undone_count))
        AW_REPORT_LOST_CALL(
            &reply->decoder, NULL,
            "an item is missing, which may be a call, and there is no final output");
    if (state->unknown_calls)
        AW_REPLY_REPORT(reply, AW_RULE_UNKNOWN_BUILT_IN, NULL,
                        "an item of type \"%s\" may need the client, and is not read as a call",
                        state->unknown_type);
}
