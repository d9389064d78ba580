/* A turn's life, and what its caller can ask of it. */
#include "turn/turn.h"

#include "read/reader.h"
#include "json/writer.h"

static const aw_event_set wanted_events =
    AW_WANT(AW_EVENT_DIAGNOSTIC) | AW_WANT(AW_EVENT_RUN_START) | AW_WANT(AW_EVENT_RUN_END) |
    AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) | AW_WANT(AW_EVENT_MESSAGE_END) |
    AW_WANT(AW_EVENT_SIGNATURE) | AW_WANT(AW_EVENT_CALL_START) | AW_WANT(AW_EVENT_CALL) |
    AW_WANT(AW_EVENT_RESULT) | AW_WANT(AW_EVENT_NATIVE);

aw_turn *aw_turn_new(aw_reader *reader, const aw_chat *chat)
{
    aw_turn *turn = reader ? aw_heap_new_owner(&reader->heap.allocator, sizeof *turn) : NULL;
    const aw_api *api = reader ? aw_api_named(aw_reader_dialect(reader)) : NULL;

    if (!turn)
        return NULL;
    turn->heap.limit = reader->heap.limit;
    turn->reply.heap = &turn->heap;
    turn->reader = reader;
    turn->chat = chat;
    turn->reply.choice = reader->options.choice;
    reader->queue.wanted |= wanted_events;
    if (chat && (!api || api->folds))
        reader->queue.wanted |= AW_WANT_CONVERSATION;
    return turn;
}

void aw_turn_free(aw_turn *turn)
{
    if (!turn)
        return;
    aw_turn_drop_blocks(turn);
    aw_turn_drop_others(turn);
    aw_conversation_free(turn->conversation);
    aw_json_free(turn->json);
    aw_heap_free_owner(&turn->heap);
}

/* A patch that does not apply changes nothing, and the official client goes on too. */
static void note_folding(aw_turn *turn, aw_status status)
{
    if (status == AW_ERR_NOMEM || status == AW_ERR_LIMIT)
        turn->heap.failure = status;
}

static void learn_dialect(aw_turn *turn)
{
    const aw_chat *chat = turn->chat;

    turn->dialect = aw_reader_dialect(turn->reader);
    turn->api = aw_api_named(turn->dialect);
    if (!chat || !turn->api || !turn->api->folds)
        return;
    turn->conversation = aw_conversation_new(&chat->options, AW_FOLD_ALL);
    aw_status status = !turn->conversation
                           ? AW_ERR_NOMEM
                           : aw_conversation_seed(
                                 turn->conversation,
                                 aw_object_get(&chat->heap, &chat->request, turn->api->history_key),
                                 aw_object_get(&chat->heap, &chat->request, "state"), NULL);
    note_folding(turn, status);
    if (status != AW_OK) {
        aw_conversation_free(turn->conversation);
        turn->conversation = NULL;
    }
}

static void start_run(aw_turn *turn)
{
    if (turn->api && turn->api->folds) {
        turn->reply.finish = AW_FINISH_NONE;
    } else if (turn->run_count++) {
        aw_turn_drop_blocks(turn);
        aw_turn_drop_others(turn);
    }
}

static void take_envelope(aw_turn *turn, aw_token *value)
{
    if (aw_reader_is_whole_reply(turn->reader) && aw_reader_record_count(turn->reader) == 1)
        aw_buf_set(&turn->heap, &turn->verbatim, aw_tape_json(value));
    else if (turn->api->choices_key && !turn->reply.choice && !turn->chat)
        aw_turn_feed_others(turn, value);
}

static void end_run(aw_turn *turn, const aw_run *run)
{
    turn->reply.finish = run->finish;
    turn->failure = aw_arena_copy(&turn->heap, &turn->arena, run->error);
    if (turn->api)
        aw_turn_settle_blocks(turn);
}

static void take_content(aw_turn *turn, const aw_event *event)
{
    switch (event->kind) {
    case AW_EVENT_TEXT:
    case AW_EVENT_REASONING:
        aw_turn_take_text(turn, event);
        break;
    case AW_EVENT_MESSAGE_END:
        aw_turn_end_message(turn, event->message);
        break;
    case AW_EVENT_SIGNATURE:
        aw_turn_take_signature(turn, event);
        break;
    case AW_EVENT_CALL_START:
    case AW_EVENT_CALL:
    case AW_EVENT_RESULT:
        aw_turn_take_call(turn, event);
        break;
    case AW_EVENT_NATIVE:
        if (event->native->kind == AW_NATIVE_REPLY && event->native->value)
            take_envelope(turn, event->native->value);
        aw_turn_take_native(turn, event);
        break;
    default:
        break;
    }
}

aw_status aw_turn_take(aw_turn *turn, const aw_event *event)
{
    if (!turn->dialect)
        learn_dialect(turn);
    if (turn->conversation && !turn->heap.failure)
        note_folding(turn, aw_conversation_take(turn->conversation, turn->reader, event, NULL));
    if (turn->heap.failure)
        return turn->heap.failure;
    if (event->kind == AW_EVENT_RUN_START) {
        start_run(turn);
    } else if (event->kind == AW_EVENT_RUN_END || event->kind == AW_EVENT_DIAGNOSTIC) {
        turn->is_broken = aw_reader_is_broken(turn->reader);
        turn->is_cut = aw_reader_outcome(turn->reader) == AW_OUTCOME_TRUNCATED;
        if (event->kind == AW_EVENT_RUN_END)
            end_run(turn, event->run);
        else if (turn->is_broken && !*turn->breach.message &&
                 event->diagnostic->severity == AW_ERROR)
            aw_fail(&turn->breach, AW_ERR_INVALID, "%s", event->diagnostic->message);
    } else if (turn->api) {
        take_content(turn, event);
    }
    return turn->heap.failure;
}

aw_status aw_turn_check_ended(const aw_turn *turn, aw_error *error)
{
    if (turn->heap.failure)
        return aw_fail_with(error, turn->heap.failure);
    if (turn->dialect && !turn->api)
        return aw_fail(error, AW_ERR_USAGE, "%s has no requests and replies that can be written",
                       turn->dialect);
    if (!turn->api || !turn->reply.finish)
        return aw_fail(error, AW_ERR_INVALID, "there is no reply that has ended%s%s",
                       *turn->breach.message || turn->failure.len ? ": " : "",
                       turn->failure.len ? turn->failure.data : turn->breach.message);
    return AW_OK;
}

aw_status aw_turn_check(const aw_turn *turn, aw_error *error)
{
    aw_status status = aw_turn_check_ended(turn, error);

    if (status != AW_OK)
        return status;
    if (turn->reply.finish == AW_FINISH_FAILED)
        return aw_fail(error, AW_ERR_INVALID, "the reply failed: %s",
                       turn->failure.len ? turn->failure.data : "no reason is given");
    if (turn->reply.finish == AW_FINISH_TRUNCATED || turn->is_cut)
        return aw_fail(error, AW_ERR_INVALID, "the reply stops short");
    if (turn->is_broken)
        return aw_fail(error, AW_ERR_INVALID, "the reply is broken: %s", turn->breach.message);
    return AW_OK;
}

aw_finish aw_turn_finish(const aw_turn *turn)
{
    return turn->reply.finish;
}

const aw_block *aw_turn_block(const aw_turn *turn, size_t index)
{
    return index < turn->reply.count && !turn->heap.failure ? &turn->reply.blocks[index]->view
                                                            : NULL;
}

const aw_block *aw_turn_pending_call(aw_turn *turn)
{
    for (; turn->reply.finish && aw_turn_block(turn, turn->first_pending); turn->first_pending++) {
        const aw_kept_block *block = turn->reply.blocks[turn->first_pending];
        if (aw_block_waits(block) && aw_block_can_run(block))
            return &block->view;
    }
    return NULL;
}

aw_status aw_turn_answer(aw_turn *turn, const aw_block *call, aw_str output, bool is_error)
{
    aw_kept_block *block = (aw_kept_block *)call;

    if (!call || !aw_block_waits(block))
        return turn->heap.failure ? turn->heap.failure : AW_ERR_USAGE;
    block->is_error = is_error || !call->args;
    /* An error that says nothing is refused. */
    if (block->is_error && !aw_str_trim(output).len)
        output = block->result.len ? block->result : AW_STR("The tool failed.");
    block->result = aw_arena_copy(&turn->heap, &turn->arena, output.data ? output : AW_STR(""));
    block->view.flags |= AW_CALL_ANSWERED | (block->is_error ? AW_CALL_FAILED : 0);
    return turn->heap.failure;
}

bool aw_turn_goes_on(const aw_turn *turn)
{
    AW_EACH_BLOCK (&turn->reply, block)
        if (block->result.data || aw_block_waits(block))
            return true;
    /* An agent that is interrupted waits for a person. A lack of memory shows in the next step. */
    return turn->heap.failure ||
           (turn->reply.finish == AW_FINISH_INTERRUPTED && turn->api && !turn->api->folds);
}

bool aw_renew_json(aw_heap *heap, aw_json **json)
{
    aw_json_free(*json);
    *json = aw_json_new_on(heap);
    return *json && !heap->failure;
}

aw_str aw_take_json(aw_heap *heap, const aw_json *json)
{
    aw_str text;

    if (!heap->failure && aw_json_output(json, &text) == AW_OK)
        return text;
    heap->failure = heap->failure ? heap->failure : AW_ERR_NOMEM;
    return AW_NO_STR;
}
aw_str aw_print_object(aw_heap *heap, aw_json **json, const aw_object *object)
{
    if (!aw_renew_json(heap, json))
        return AW_NO_STR;
    aw_json_begin_object(*json, NULL);
    aw_object_write(*json, object, NULL);
    aw_json_end_object(*json);
    return aw_take_json(heap, *json);
}
