/* Pairs results with calls after a snapshot has reordered them. Ids may recur from turn to turn. */
#include "base/arena.h"
#include "conversation/thread.h"

/* One call, which one result can answer. */
typedef struct slot {
    struct slot *older; /* With the same id. */
    aw_post *holder;
    size_t position;
    bool answered;
} slot;

typedef struct {
    slot *newest;
    slot *cursor; /* Where the backward search for unanswered calls has come to. */
    size_t unanswered;
} namesakes;

/* A result that does not stand behind an unanswered call of its id. */
typedef struct {
    aw_post *result;
    size_t position;
    bool is_early; /* It comes before every such call. */
    slot *home;
} stray;

typedef struct {
    aw_heap *heap;
    aw_arena arena;
    aw_map by_id;
    stray *strays;
    size_t count;
    size_t capacity;
} gathering;

static bool is_aside(const aw_post *message)
{
    return message->role == AW_BY_ACTIVITY || message->role == AW_BY_REASONING;
}

static namesakes *calls_for(const gathering *g, const aw_post *result)
{
    const aw_map_value *found =
        aw_map_find(g->heap, &g->by_id, aw_post_label(result, AW_LABEL_CALL_ID));

    return found ? found->pointer : NULL;
}

static void note_call(gathering *g, const aw_post *call, size_t position)
{
    aw_str id = aw_post_label(call, AW_LABEL_ID);
    aw_map_value *place = id.data ? aw_map_put(g->heap, &g->by_id, id) : NULL;
    slot *added = aw_arena_alloc(g->heap, &g->arena, sizeof *added);

    if (place && !place->pointer)
        place->pointer = aw_arena_alloc(g->heap, &g->arena, sizeof(namesakes));
    if (!place || !place->pointer || !added)
        return;
    namesakes *calls = place->pointer;
    *added = (slot){calls->newest, call->holder, position, false};
    calls->newest = calls->cursor = added;
    calls->unanswered++;
}

static void note_result(gathering *g, aw_post *result, size_t position, const aw_post *anchor)
{
    namesakes *calls = calls_for(g, result);
    slot *own = calls ? calls->cursor : NULL;

    if (own && own->holder == anchor) {
        own->answered = true;
        calls->cursor = own->older;
        calls->unanswered--;
    } else if ((!calls || calls->unanswered) &&
               AW_RESERVE(g->heap, g->strays, g->capacity, g->count + 1)) {
        g->strays[g->count++] = (stray){result, position, !calls, NULL};
    }
}

static void find_homes(gathering *g)
{
    for (size_t i = g->count; i-- > 0;) {
        stray *late = &g->strays[i];
        namesakes *calls = calls_for(g, late->result);
        if (late->is_early)
            continue;
        while (calls->cursor &&
               (calls->cursor->answered || calls->cursor->position > late->position))
            calls->cursor = calls->cursor->older;
        if ((late->home = calls->cursor))
            late->home->answered = true;
    }
    for (size_t i = 0; i < g->count; i++) {
        const namesakes *calls = calls_for(g, g->strays[i].result);
        if (!g->strays[i].is_early || !calls || calls->newest->older || calls->newest->answered)
            continue;
        g->strays[i].home = calls->newest;
        calls->newest->answered = true;
    }
}

/* Behind the holder's other results, but before reasoning that leads into the next message. */
static aw_post *place_behind(aw_post *holder)
{
    aw_post *after = holder;
    bool past_reasoning = false;

    for (aw_post *next = holder->later; next && (next->role == AW_BY_TOOL || is_aside(next));
         next = next->later) {
        if (next->role != AW_BY_ACTIVITY)
            past_reasoning = next->role == AW_BY_REASONING;
        if (!past_reasoning)
            after = next;
    }
    return after;
}

static void move_home(const gathering *g, aw_posts *messages)
{
    for (size_t i = 0; i < g->count; i++)
        if (g->strays[i].home)
            aw_posts_remove(messages, g->strays[i].result);
    for (size_t i = 0; i < g->count; i++) {
        if (!g->strays[i].home)
            continue;
        aw_post *holder = g->strays[i].home->holder;
        aw_posts_insert(messages, holder->last_result ? holder->last_result : place_behind(holder),
                        g->strays[i].result);
        holder->last_result = g->strays[i].result;
    }
}

void aw_thread_gather_results(aw_thread *thread)
{
    gathering g = {.heap = thread->heap};
    const aw_post *anchor = NULL;
    size_t position = 0;

    for (aw_post *message = thread->messages.first; message; message = message->later) {
        position++;
        message->last_result = NULL;
        if (message->labels[AW_LABEL_CALL_ID])
            note_result(&g, message, position, anchor);
        else if (message->role != AW_BY_TOOL && !is_aside(message))
            anchor = message;
        for (const aw_post *call = message->calls.first; call; call = call->later)
            note_call(&g, call, position);
    }
    if (!g.heap->failure) {
        find_homes(&g);
        move_home(&g, &thread->messages);
    }
    aw_arena_free(g.heap, &g.arena);
    aw_map_free(g.heap, &g.by_id);
    aw_free(g.heap, g.strays);
    aw_thread_reindex(thread);
}
