/* The sessions that share a connection, and the start of their turns. */
#include "base/hash.h"
#include "dialect/acp/acp.h"

aw_acp_session *aw_acp_session_in(aw_acp *acp, aw_token *holder)
{
    aw_heap *heap = acp->rpc.decoder.heap;
    aw_str id = aw_text_field(&acp->rpc.decoder, holder, "sessionId");

    id = id.data ? id : AW_STR("");
    if (acp->last && aw_str_equal(id, aw_buf_view(&acp->last->id)))
        return acp->last;
    aw_map_value *entry = aw_map_put(heap, &acp->sessions, id);
    if (entry && !entry->pointer && (entry->pointer = aw_alloc(heap, sizeof(aw_acp_session)))) {
        acp->newest = entry->pointer;
        acp->newest->seed = aw_hash(heap->seed, id);
        aw_buf_set(heap, &acp->newest->id, id);
    }
    return acp->last = entry ? entry->pointer : NULL;
}

void aw_acp_note_model(aw_acp *acp, aw_acp_session *session, aw_token *settings)
{
    aw_token *model = aw_tape_get(aw_tape_get(settings, "models"), "currentModelId");

    model = model ? model : aw_tape_get(settings, "modelId");
    for (aw_token *option = aw_tape_first_item(aw_tape_get(settings, "configOptions")); option;
         option = aw_tape_next_item(option))
        if (aw_tape_equals(aw_tape_get(option, "category"), "model"))
            model = aw_tape_get(option, "currentValue");
    if (session && aw_has_text(model))
        aw_buf_set(acp->rpc.decoder.heap, &session->model, aw_text_of(&acp->rpc.decoder, model));
}

static aw_str unless_empty(const aw_buf *text)
{
    return text->len ? aw_buf_view(text) : AW_NO_STR;
}

void aw_acp_need_turn(aw_acp *acp, aw_acp_session *session)
{
    aw_sink *sink = acp->rpc.decoder.sink;

    if (!aw_sink_in_run(sink))
        aw_sink_run_start(sink, &(aw_run){.thread_id = unless_empty(&session->id),
                                          .model = unless_empty(&session->model)});
    acp->busy_count += !session->is_busy && !session->is_child;
    session->is_busy = true;
    if (session->is_listed)
        return;
    session->is_listed = true;
    session->next_listed = acp->listed;
    acp->listed = session;
}

aw_str aw_acp_agent_of(aw_acp *acp, const aw_acp_session *session, aw_token *update)
{
    aw_token *claude = aw_tape_get(aw_tape_get(update, "_meta"), "claudeCode");
    aw_str parent = aw_text_field(&acp->rpc.decoder, claude, "parentToolUseId");

    return parent.len ? parent : session->is_child ? aw_buf_view(&session->id) : AW_NO_STR;
}

void aw_acp_forget_sessions(aw_acp *acp)
{
    aw_heap *heap = acp->rpc.decoder.heap;
    size_t cursor = 0;

    for (aw_map_value *entry; (entry = aw_map_next(&acp->sessions, &cursor, NULL));) {
        aw_acp_session *session = entry->pointer;
        if (!session)
            continue;
        aw_buf_free(heap, &session->id);
        aw_buf_free(heap, &session->model);
        aw_buf_free(heap, &session->message_id);
        aw_buf_free(heap, &session->message_agent);
        aw_map_free(heap, &session->calls);
        aw_free(heap, session);
    }
    aw_map_free(heap, &acp->sessions);
    acp->last = acp->newest = NULL;
}
