/* The output items of a response, and which of them a record is about. */
#include "dialect/openai_responses/responses.h"

/* Each kind of item has its own ids and indexes, so that text never joins a call. */
enum { CALL_IDS = AW_ITEM_KINDS };

#define ID_KEY(hash, space) ((aw_str){(const char *)(uint64_t[]){hash, space}, 16})

static int64_t index_key(int64_t index, aw_item_kind kind)
{
    return (int64_t)((uint64_t)index * AW_ITEM_KINDS + kind);
}

int64_t aw_item_index(aw_token *event)
{
    int64_t index = 0;

    return aw_tape_int(aw_tape_get(event, "output_index"), &index) ? index : AW_NO_INDEX;
}

static aw_output_item *find_index(aw_responses *state, int64_t index, aw_item_kind kind)
{
    return aw_slots_find(state->reply.decoder.heap, &state->reply.slots, index_key(index, kind));
}

aw_output_item *aw_item_at(aw_responses *state, int64_t index, aw_item_kind kind)
{
    if (index != AW_NO_INDEX)
        return find_index(state, index, kind);
    return state->latest[kind] ? aw_slots_at(&state->reply.slots, state->latest[kind] - 1) : NULL;
}

static aw_output_item *find_id(aw_responses *state, uint64_t id, unsigned space)
{
    return id ? aw_slots_named(state->reply.decoder.heap, &state->reply.slots, ID_KEY(id, space))
              : NULL;
}

aw_output_item *aw_item_route(aw_responses *state, aw_token *event, aw_item_kind kind,
                              aw_routing *routing)
{
    aw_reply *reply = &state->reply;
    int64_t index = aw_item_index(event);
    aw_output_item *placed = aw_item_at(state, index, kind);
    bool is_call = kind == AW_ITEM_CALL;

    /* An id that is left unread may change from delta to delta, and still fit a stencil. */
    *routing = AW_BY_INDEX;
    if (!is_call && index != AW_NO_INDEX && placed && placed->slot.open && !placed->shares_index)
        return placed;
    uint64_t id = aw_word_hash(reply, aw_reply_field(reply, event, "item_id"));
    aw_output_item *named = id && placed && placed->id == id ? placed : find_id(state, id, kind);
    if (!named && is_call)
        named = find_id(state, id, CALL_IDS);
    if (named) {
        *routing = named->shares_id ? AW_UNCLEAR : AW_BY_ID;
        return named;
    }
    if (!placed)
        return NULL;
    if (is_call &&
        (index == AW_NO_INDEX ? state->open_calls > !placed->is_done : placed->shares_index))
        *routing = AW_UNCLEAR;
    else if (id)
        *routing = AW_BY_GUESS;
    return index != AW_NO_INDEX || placed->slot.open || is_call ? placed : NULL;
}

aw_output_item *aw_item_named_by(aw_responses *state, const aw_item_form *form, int64_t index,
                                 size_t listed)
{
    aw_item_kind kind = form->type->kind;
    aw_output_item *candidates[] = {aw_item_at(state, index, kind), find_id(state, form->id, kind),
                                    find_id(state, form->call_id, CALL_IDS)};
    aw_output_item *best = NULL;
    int best_rank = 0;

    for (size_t i = 0; i < AW_COUNT(candidates); i++) {
        aw_output_item *item = candidates[i];
        if (!item || (listed && item->listed && item->listed != listed))
            continue;
        int rank = 2 * (form->call_id && item->call_id == form->call_id) +
                   (form->id && item->id == form->id);
        if (rank > best_rank) {
            best = item;
            best_rank = rank;
        }
    }
    return best;
}

static void name_item(aw_responses *state, aw_output_item *item, uint64_t id, unsigned space)
{
    aw_slots_name(state->reply.decoder.heap, &state->reply.slots, item, ID_KEY(id, space));
}

aw_output_item *aw_item_new(aw_responses *state, const aw_item_type *type, int64_t index,
                            uint64_t id)
{
    aw_reply *reply = &state->reply;
    aw_output_item *rival = find_index(state, index, type->kind);
    aw_output_item item = {.slot.open = true, .type = type, .id = id, .doubts = state->doubts};

    item.flags = type->flags;
    if (rival && (!rival->is_done || rival->shares_index)) {
        rival->shares_index = item.shares_index = true;
        item.shares_id = id && rival->id == id && type->kind == AW_ITEM_CALL;
        item.guessed = rival->guessed;
    }
    aw_reply_mark_uncacheable(reply);
    aw_output_item *row = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof item,
                                       &(int64_t){index_key(index, type->kind)});
    if (!row)
        return NULL;
    *row = item;
    if (id)
        name_item(state, row, id, type->kind);
    state->latest[type->kind] = reply->slots.count;
    state->open_calls += type->kind == AW_ITEM_CALL;
    if (index >= 0 && (uint64_t)index >= state->index_count) {
        state->index_count = (uint64_t)index + 1;
        state->sequence.lost_last = 0;
    }
    return row;
}

void aw_item_take_ids(aw_responses *state, aw_output_item *item, const aw_item_form *form)
{
    if (form->id && !item->id) {
        item->id = form->id;
        name_item(state, item, form->id, item->type->kind);
    }
    if (form->call_id && !item->call_id) {
        item->call_id = form->call_id;
        name_item(state, item, form->call_id, CALL_IDS);
    }
}

void aw_item_mark_done(aw_responses *state, aw_output_item *item)
{
    state->open_calls -= item->type->kind == AW_ITEM_CALL && !item->is_done;
    item->is_done = true;
}

void aw_item_give_native(aw_responses *state, const aw_output_item *item, aw_token *object)
{
    uint64_t place = (uintptr_t)item - (uintptr_t)state->reply.slots.rows.data;

    aw_reply_native(&state->reply, state->is_listing ? AW_NATIVE_RESTATED : AW_NATIVE_DONE, place,
                    object ? 0 : item->slot.item, object);
}
