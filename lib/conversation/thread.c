#include "conversation/thread.h"

aw_post *aw_post_in(const aw_heap *heap, const aw_map *map, aw_str id)
{
    const aw_map_value *found = id.data ? aw_map_find(heap, map, id) : NULL;

    return found ? found->pointer : NULL;
}

/* Returns the post that had the id. That one stays unless `replaces`. */
static aw_post *enter(aw_heap *heap, aw_map *map, aw_str id, aw_post *post, bool replaces)
{
    aw_map_value *place = id.data ? aw_map_put(heap, map, id) : NULL;
    aw_post *before = place ? place->pointer : NULL;

    if (place && (replaces || !before))
        place->pointer = post;
    return before;
}

static aw_str result_key(aw_thread *thread, aw_str id, aw_str call_id)
{
    aw_buf_set(thread->heap, &thread->key, AW_NUMBER_KEY(id.len));
    aw_buf_append(thread->heap, &thread->key, id);
    aw_buf_append(thread->heap, &thread->key, call_id);
    return aw_buf_view(&thread->key);
}

aw_post *aw_thread_message(const aw_thread *thread, aw_str id)
{
    return aw_post_in(thread->heap, &thread->by_id, id);
}

aw_post *aw_thread_call(const aw_thread *thread, aw_str id)
{
    return aw_post_in(thread->heap, &thread->calls, id);
}

aw_post *aw_thread_result(aw_thread *thread, aw_str id, aw_str call_id)
{
    aw_post *first = aw_thread_message(thread, id);

    if (!first || (first->role == AW_BY_TOOL &&
                   aw_str_equal(aw_post_label(first, AW_LABEL_CALL_ID), call_id)))
        return first;
    return aw_post_in(thread->heap, &thread->results, result_key(thread, id, call_id));
}

void aw_thread_index_call(aw_thread *thread, aw_post *call)
{
    aw_str id = aw_post_label(call, AW_LABEL_ID);

    if (enter(thread->heap, &thread->calls, id, call, false))
        enter(thread->heap, &thread->newest, id, call, true);
    call->next_waiting = enter(thread->heap, &thread->waiting, id, call, true);
}

static aw_post *newest_call(const aw_thread *thread, aw_str id)
{
    aw_post *call = aw_post_in(thread->heap, &thread->newest, id);

    return call ? call : aw_thread_call(thread, id);
}

static void stop_waiting(aw_thread *thread, aw_str id, const aw_post *call)
{
    if (call->next_waiting)
        enter(thread->heap, &thread->waiting, id, call->next_waiting, true);
    else
        aw_map_remove(thread->heap, &thread->waiting, id);
}

static void index_id(aw_thread *thread, aw_post *message)
{
    aw_str id = aw_post_label(message, AW_LABEL_ID);

    if (enter(thread->heap, &thread->by_id, id, message, false) && message->role == AW_BY_TOOL)
        enter(thread->heap, &thread->results,
              result_key(thread, id, aw_post_label(message, AW_LABEL_CALL_ID)), message, false);
}

/* For a message that comes after all those indexed so far. */
static void index_message(aw_thread *thread, aw_post *message)
{
    aw_str call_id = aw_post_label(message, AW_LABEL_CALL_ID);
    const aw_post *answered = aw_post_in(thread->heap, &thread->waiting, call_id);

    message->last_result = NULL;
    index_id(thread, message);
    if (answered && answered == newest_call(thread, call_id))
        stop_waiting(thread, call_id, answered);
    for (aw_post *call = message->calls.first; call; call = call->later)
        aw_thread_index_call(thread, call);
}

aw_post *aw_thread_append(aw_thread *thread, aw_post *message)
{
    if (!message)
        return NULL;
    aw_posts_insert(&thread->messages, thread->messages.last, message);
    index_message(thread, message);
    return message;
}

aw_post *aw_thread_add_message(aw_thread *thread, aw_role role, aw_str id, aw_str agent)
{
    aw_post *message = aw_thread_append(thread, aw_post_new(thread->heap, role, id));

    if (message)
        aw_post_set_label(thread->heap, message, AW_LABEL_AGENT, agent);
    return message;
}

aw_post *aw_thread_add_result(aw_thread *thread, aw_str id, aw_str call_id)
{
    aw_post *result = aw_post_new(thread->heap, AW_BY_TOOL, id);
    const aw_post *call = aw_post_in(thread->heap, &thread->waiting, call_id);
    aw_post *after = thread->messages.last;

    if (!result)
        return NULL;
    aw_post_set_label(thread->heap, result, AW_LABEL_CALL_ID, call_id);
    if (call)
        stop_waiting(thread, call_id, call);
    else
        call = newest_call(thread, call_id);
    if (call) {
        after = call->holder->last_result ? call->holder->last_result : call->holder;
        while (after->later &&
               (after->later->role == AW_BY_TOOL || after->later->role == AW_BY_ACTIVITY))
            after = after->later;
        call->holder->last_result = result;
    }
    aw_posts_insert(&thread->messages, after, result);
    index_id(thread, result);
    return result;
}

aw_post *aw_thread_add_call(aw_thread *thread, aw_post *message, aw_str id)
{
    aw_post *call = message ? aw_post_new(thread->heap, AW_BY_NOBODY, id) : NULL;

    if (!call)
        return NULL;
    call->holder = message;
    message->has_calls = true;
    aw_posts_insert(&message->calls, message->calls.last, call);
    return call;
}

static void drop_index(aw_thread *thread)
{
    aw_map *maps[] = {&thread->by_id, &thread->calls, &thread->newest, &thread->waiting,
                      &thread->results};

    for (size_t i = 0; i < AW_COUNT(maps); i++)
        aw_map_free(thread->heap, maps[i]);
}

void aw_thread_reindex(aw_thread *thread)
{
    drop_index(thread);
    for (aw_post *message = thread->messages.first; message; message = message->later)
        index_message(thread, message);
}

void aw_thread_free(aw_thread *thread)
{
    drop_index(thread);
    aw_posts_free(thread->heap, &thread->messages);
    aw_buf_free(thread->heap, &thread->key);
}
