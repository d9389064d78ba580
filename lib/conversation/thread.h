/* The messages in their order, and the ways to find one. Adding a message hands it over. */
#ifndef AW_CONVERSATION_THREAD_H
#define AW_CONVERSATION_THREAD_H

#include "base/map.h"
#include "conversation/post.h"

typedef struct aw_thread {
    aw_heap *heap;
    aw_posts messages;
    aw_map by_id;   /* The first message with each id. */
    aw_map calls;   /* The first call. */
    aw_map newest;  /* The last call, where an id has several. */
    aw_map waiting; /* The last call without a result. */
    aw_map results; /* Tool messages whose id is not theirs alone, by that and their call's id. */
    aw_buf key;
} aw_thread;

/* NULL if `id` is absent or unknown. */
aw_post *aw_post_in(const aw_heap *heap, const aw_map *map, aw_str id);

/* The same for a message or a call of the thread, and for a tool message with both ids. */
aw_post *aw_thread_message(const aw_thread *thread, aw_str id);
aw_post *aw_thread_call(const aw_thread *thread, aw_str id);
aw_post *aw_thread_result(aw_thread *thread, aw_str id, aw_str call_id);

/* Returns `message`, which may be NULL. */
aw_post *aw_thread_append(aw_thread *thread, aw_post *message);

/* Appends a new, empty message. NULL on failure. */
aw_post *aw_thread_add_message(aw_thread *thread, aw_role role, aw_str id, aw_str agent);

/* Puts a new tool message behind the one that holds its call, or else last. NULL on failure. */
aw_post *aw_thread_add_result(aw_thread *thread, aw_str id, aw_str call_id);

/* Adds a call to a message, which may be NULL. It is not found until it is indexed. */
aw_post *aw_thread_add_call(aw_thread *thread, aw_post *message, aw_str id);
void aw_thread_index_call(aw_thread *thread, aw_post *call);

/* Must follow any other change to the order, ids or calls of the messages. */
void aw_thread_reindex(aw_thread *thread);

/* Moves each result that has strayed from its call back behind it. */
void aw_thread_gather_results(aw_thread *thread);

void aw_thread_free(aw_thread *thread);

#endif
