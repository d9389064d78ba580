/* Which block of a turn each event belongs to. */
#include "turn/turn.h"

#include "json/value.h"

#include <stdlib.h>

static aw_str keep(aw_turn *turn, aw_str text)
{
    return aw_arena_copy(&turn->heap, &turn->arena, text);
}

static aw_kept_block *add_block(aw_turn *turn, aw_block_kind kind)
{
    aw_gathered *reply = &turn->reply;
    aw_kept_block *block = aw_arena_alloc(&turn->heap, &turn->arena, sizeof *block);

    if (!block || !AW_RESERVE(&turn->heap, reply->blocks, turn->capacity, reply->count + 1))
        return NULL;
    block->view.kind = kind;
    block->position = reply->count;
    return reply->blocks[reply->count++] = block;
}

static aw_kept_block *look_up(const aw_turn *turn, const aw_map *map, uint64_t number)
{
    const aw_map_value *found = aw_map_find(&turn->heap, map, AW_NUMBER_KEY(number));

    return found ? found->pointer : NULL;
}

static aw_kept_block *file_under(aw_turn *turn, aw_map *map, uint64_t number, aw_kept_block *block)
{
    aw_map_value *place = block ? aw_map_put(&turn->heap, map, AW_NUMBER_KEY(number)) : NULL;

    return place ? place->pointer = block : NULL;
}

static aw_kept_block *tie(aw_turn *turn, aw_kept_block *block, aw_block_kind kind, uint64_t index)
{
    if (!block)
        return NULL;
    block->view.kind = kind;
    block->owner = index + 1;
    return file_under(turn, kind == AW_BLOCK_CALL ? &turn->by_call : &turn->by_message, index,
                      block);
}

/* The last block, if it is one that the message or call with this index can go on in. */
static aw_kept_block *last_for(const aw_turn *turn, aw_block_kind kind, uint64_t index)
{
    aw_kept_block *last = turn->reply.count ? turn->reply.blocks[turn->reply.count - 1] : NULL;

    return last && last->view.kind == kind && !last->is_sealed &&
                   (!last->owner || last->owner == index + 1)
               ? last
               : NULL;
}

static aw_kept_block *block_of_call(aw_turn *turn, const aw_call *call)
{
    uint64_t index = aw_call_index(call);
    aw_kept_block *block = look_up(turn, &turn->by_call, index);

    if (block)
        return block;
    block = last_for(turn, AW_BLOCK_CALL, index);
    return tie(turn, block ? block : add_block(turn, AW_BLOCK_CALL), AW_BLOCK_CALL, index);
}

static aw_block_kind kind_of(const aw_message *message)
{
    return message->kind == AW_MESSAGE_REASONING ? AW_BLOCK_REASONING
           : message->kind == AW_MESSAGE_REFUSAL ? AW_BLOCK_REFUSAL
                                                 : AW_BLOCK_TEXT;
}

/* One message may fill several blocks, as when citations or an image part it. */
static aw_kept_block *block_of_message(aw_turn *turn, const aw_message *message)
{
    aw_kept_block *block = last_for(turn, kind_of(message), message->index);

    if (block && block->owner)
        return block;
    aw_kept_block *pinned = look_up(turn, &turn->by_message, message->index);
    if (pinned && pinned->is_pinned)
        return pinned;
    block = tie(turn, block ? block : add_block(turn, kind_of(message)), kind_of(message),
                message->index);
    if (block && (message->provisional || turn->api->folds))
        block->is_pinned = true;
    return block;
}

static bool is_the_models(const aw_message *message)
{
    return !message->agent.data && aw_str_is(message->role, "assistant");
}

static void set_text(aw_turn *turn, aw_kept_block *block, size_t keep, aw_str text)
{
    block->text.len = keep;
    if (aw_buf_append(&turn->heap, &block->text, text))
        block->view.text = (aw_str){aw_buf_cstring(&block->text), block->text.len};
}

void aw_turn_take_text(aw_turn *turn, const aw_event *event)
{
    aw_kept_block *block =
        is_the_models(event->message) ? block_of_message(turn, event->message) : NULL;

    if (!block)
        return;
    set_text(turn, block,
             event->rewrites ? aw_least(event->keep, block->text.len) : block->text.len,
             event->text);
    block->is_sealed = block->takes_one_delta;
}

void aw_turn_end_message(aw_turn *turn, const aw_message *message)
{
    aw_kept_block *block = look_up(turn, &turn->by_message, message->index);

    if (block && message->withdrawn)
        block->is_withdrawn = true;
}

void aw_turn_take_signature(aw_turn *turn, const aw_event *event)
{
    aw_kept_block *block = turn->described_at == event->position.offset ? turn->described : NULL;

    if (event->call)
        block = block_of_call(turn, event->call);
    else if (!block && event->message)
        block = block_of_message(turn, event->message);
    else if (!block)
        block = add_block(turn, AW_BLOCK_REASONING);
    if (block)
        block->view.signature = keep(turn, event->text);
}

static aw_str word_feedback(aw_turn *turn, const aw_call *call)
{
    const aw_violation *violations;
    size_t count = aw_call_violations(call, &violations);
    size_t size = aw_violations_feedback(NULL, 0, aw_call_name(call), violations, count) + 1;
    char *text = aw_arena_take(&turn->heap, &turn->arena, size);

    if (!text)
        return AW_NO_STR;
    aw_violations_feedback(text, size, aw_call_name(call), violations, count);
    return aw_str_trim(aw_str_from(text));
}

void aw_turn_take_call(aw_turn *turn, const aw_event *event)
{
    const aw_call *call = event->call;
    aw_kept_block *block = call ? block_of_call(turn, call) : NULL;

    if (!block)
        return;
    aw_block *view = &block->view;
    if (event->kind == AW_EVENT_RESULT) {
        view->flags |= AW_CALL_ANSWERED;
        block->result = AW_NO_STR;
    }
    if (event->kind != AW_EVENT_CALL)
        return;
    view->index = aw_call_index(call);
    view->id = keep(turn, aw_call_id(call));
    view->name = keep(turn, aw_call_name(call));
    view->name_space = keep(turn, aw_call_namespace(call));
    view->status = aw_call_get_status(call);
    view->flags &= AW_CALL_ANSWERED;
    for (unsigned flag = 1; flag <= AW_CALL_BROKEN_SCHEMA; flag <<= 1)
        view->flags |= aw_call_has(call, (aw_call_flag)flag) ? flag : 0;
    set_text(turn, block, 0, aw_call_text(call));
    aw_free(&turn->heap, (void *)view->args);
    view->args = aw_parse_member(&turn->heap, aw_call_json(call));
    block->is_withdrawn = view->flags & AW_CALL_REPEAT;
    block->is_error = aw_block_waits(block) && !aw_block_can_run(block);
    block->result = block->is_error ? word_feedback(turn, call) : AW_NO_STR;
}

static aw_kept_block *block_of_piece(aw_turn *turn, const aw_event *event)
{
    const aw_native *piece = event->native;
    aw_kept_block *block =
        piece->kind == AW_NATIVE_BLOCK ? NULL : look_up(turn, &turn->by_place, piece->place);

    if (event->call)
        block = block_of_call(turn, event->call);
    else if (!block)
        block = add_block(turn, AW_BLOCK_OTHER);
    if (block && event->message) {
        tie(turn, block, kind_of(event->message), event->message->index);
        set_text(turn, block, 0, AW_STR(""));
        block->is_pinned = true;
        block->is_withdrawn = false;
    }
    return file_under(turn, &turn->by_place, piece->place, block);
}

void aw_turn_take_native(aw_turn *turn, const aw_event *event)
{
    const aw_native *piece = event->native;
    aw_kept_block *block = piece->kind == AW_NATIVE_REPLY ? NULL : block_of_piece(turn, event);

    if (turn->heap.failure || !piece->value)
        return;
    turn->described = block;
    turn->described_at = event->position.offset;
    turn->api->gather(&turn->reply, block, piece);
    if (block && block->view.kind == AW_BLOCK_OTHER && piece->kind != AW_NATIVE_DETAIL)
        set_text(turn, block, 0, aw_tape_json(piece->value));
}

static int compare_ranks(const void *a, const void *b)
{
    const aw_kept_block *first = *(aw_kept_block *const *)a;
    const aw_kept_block *second = *(aw_kept_block *const *)b;

    if (first->rank != second->rank)
        return first->rank < second->rank ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

/* An id that is made up depends on the history's length, and so is new in each turn. */
static void give_id(aw_turn *turn, aw_kept_block *block, aw_map *taken)
{
    const aw_chat *chat = turn->chat;
    size_t salt = chat ? aw_object_get(&chat->heap, &chat->request, turn->api->history_key).len : 0;
    aw_buf made = {0};

    block->sent_id = block->view.id;
    while (!turn->heap.failure &&
           (!block->sent_id.len || aw_map_find(&turn->heap, taken, block->sent_id))) {
        made.len = 0;
        aw_buf_printf(&turn->heap, &made, "call_%zu_%zu", salt++, block->position);
        block->sent_id = keep(turn, aw_buf_view(&made));
    }
    aw_map_put(&turn->heap, taken, block->sent_id);
    aw_buf_free(&turn->heap, &made);
}

void aw_turn_settle_blocks(aw_turn *turn)
{
    aw_gathered *reply = &turn->reply;
    aw_map taken = {0};

    for (size_t i = 1; i < reply->count; i++)
        if (!reply->blocks[i]->rank)
            reply->blocks[i]->rank = reply->blocks[i - 1]->rank;
    if (reply->count)
        qsort((void *)reply->blocks, reply->count, sizeof(aw_kept_block *), compare_ranks);
    AW_EACH_BLOCK (reply, block)
        if (aw_block_is_call(block))
            give_id(turn, block, &taken);
    aw_map_free(&turn->heap, &taken);
}

void aw_turn_drop_blocks(aw_turn *turn)
{
    aw_heap *heap = &turn->heap;

    AW_EACH_BLOCK (&turn->reply, block) {
        aw_object_free(heap, &block->form);
        aw_object_free(heap, &block->restated);
        aw_buf_free(heap, &block->text);
        aw_free(heap, (void *)block->view.args);
    }
    aw_object_free(heap, &turn->reply.form);
    aw_free(heap, (void *)turn->reply.blocks);
    aw_map_free(heap, &turn->by_place);
    aw_map_free(heap, &turn->by_message);
    aw_map_free(heap, &turn->by_call);
    aw_arena_free(heap, &turn->arena);
    aw_buf_free(heap, &turn->verbatim);
    turn->reply = (aw_gathered){.heap = heap, .choice = turn->reply.choice};
    turn->capacity = turn->first_pending = 0;
    turn->described = NULL;
    turn->failure = AW_NO_STR;
}
