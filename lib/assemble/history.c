#include "assemble/history.h"

void aw_call_remember(aw_call *call)
{
    aw_sink *sink = call->sink;

    if (!call->id.data)
        return;
    uint64_t id_key = key_of_id(sink, call->id);
    aw_recent_entry entry = {key_of_call(call, id_key, call->name),
                             call->index | (aw_call_has_substance(call) ? 0 : LACKS_SUBSTANCE),
                             this_run(sink),
                             call->flags & AW_CALL_FROM_SNAPSHOT ? this_record(sink) : UINT32_MAX};
    aw_recent_entry of_call = entry;

    of_call.second_tag = 0;
    if (!(call->flags & AW_CALL_FROM_SNAPSHOT) && !call->is_new &&
        aw_recent_find(&sink->history, id_key)) {
        const aw_recent_entry *same = aw_recent_find(&sink->history, entry.key);
        bool repeats = aw_call_is_whole(call) && same;
        of_call.second_tag = same ? same->second_tag : 0;
        call->flags |= repeats ? AW_CALL_REPEAT : 0;
        aw_report(sink->queue, repeats ? AW_RULE_CALL_REPEATED : AW_RULE_CALL_ID_REUSED, NULL,
                  "the call \"%.*s\" is sent again%s", AW_QUOTED(call->id),
                  repeats ? "" : ", with other arguments");
    }
    aw_recent_put(sink->heap, &sink->history, of_call);
    entry.key = id_key;
    aw_recent_put(sink->heap, &sink->history, entry);
}

bool aw_call_remember_result(aw_call *call)
{
    aw_sink *sink = call->sink;
    const aw_recent_entry *found =
        aw_recent_find(&sink->history, key_of_call(call, key_of_id(sink, call->id), call->name));

    if (!found)
        return false;
    aw_recent_entry entry = *found;
    entry.second_tag = (uint32_t)aw_hash(sink->heap->seed, call->result) | 1;
    bool differs = found->second_tag && found->second_tag != entry.second_tag;
    aw_recent_put(sink->heap, &sink->history, entry);
    return differs;
}

void aw_call_keep_correctable(aw_call *call)
{
    aw_sink *sink = call->sink;

    if (!sink->remembers_calls || aw_call_has_substance(call) || !(call->flags & AW_CALL_ANSWERED))
        return;
    aw_call **place = &sink->correctable[sink->correctable_count++ % AW_CORRECTABLE_CALLS];
    aw_parts_let_go(&sink->parts, (aw_part *)*place);
    call->part.references++;
    *place = call;
}
