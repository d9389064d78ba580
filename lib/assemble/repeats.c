/* Compares a call with another of its id, and with what a later record says that it was. */
#include "assemble/call.h"

#include "json/tape.h"

/* Some servers give all their calls one id, and each must not cost a look at all the others. */
enum { MOST_TWINS_COMPARED = 256 };

static const char padded_empty[AW_PAD + 2] = "{}";

static uint64_t fingerprint_of(aw_call *call)
{
    if (!call->fingerprint)
        call->fingerprint = aw_fingerprint_of_text(
            call->sink->heap, call->empty ? (aw_str){padded_empty, 2} : aw_call_text(call), false);
    return call->fingerprint;
}

static bool call_same_tool(aw_call *call, aw_call *twin)
{
    return aw_call_is_whole(twin) && aw_str_equal(call->name, twin->name) &&
           aw_str_equal(call->name_space, twin->name_space) && fingerprint_of(call) &&
           fingerprint_of(twin);
}

/* One call that was announced with {} and sent again, or two. Where ids are only the tools' names,
 * they say nothing. */
static void refuse_placeholder(aw_call *call, aw_call *twin, uint64_t empty)
{
    static const char why[] = "two calls have one id and tool, and only one has arguments";

    if ((call->fingerprint != empty && twin->fingerprint != empty) ||
        aw_str_equal(call->id, call->name))
        return;
    aw_report(call->sink->queue, AW_RULE_CALL_AMBIGUOUS, NULL, "%s", why);
    aw_sink_call_revoke(call->sink, twin->part.item, why);
    aw_call_overrule(call, why);
}

void aw_call_compare_with_twins(aw_call *call)
{
    aw_call *twin = call->older_twin;

    if (!twin || !call->id.len || call->is_new ||
        call->flags & (AW_CALL_REPEAT | AW_CALL_FROM_SNAPSHOT))
        return;
    uint64_t empty = aw_fingerprint_of_text(call->sink->heap, (aw_str){padded_empty, 2}, false);
    for (size_t left = MOST_TWINS_COMPARED; twin != call && left && aw_call_is_whole(call);
         twin = twin->older_twin, left--) {
        if (!call_same_tool(call, twin))
            continue;
        if (call->fingerprint != twin->fingerprint) {
            refuse_placeholder(call, twin, empty);
            continue;
        }
        call->flags |= AW_CALL_REPEAT;
        aw_report(call->sink->queue, AW_RULE_CALL_REPEATED, NULL, "the call \"%.*s\" is sent again",
                  AW_QUOTED(call->id));
        return;
    }
}

bool aw_sink_call_agrees(aw_sink *sink, aw_item item, aw_token *value)
{
    aw_heap *heap = sink->heap;
    aw_call *call = aw_sink_find(sink, item, AW_PART_CALL);

    if (!call || !value || aw_call_progress(call) != AW_TEXT_WHOLE)
        return !call || !value;
    aw_str stated = value->kind == AW_TOKEN_STRING ? aw_tape_text(heap, &sink->queue->arena, value)
                                                   : aw_tape_json(value);
    if (call->discarding)
        return !aw_sink_fingerprints_text(sink) ||
               aw_fingerprint_of_text(heap, stated, false) ==
                   (call->parser ? call->parser->fingerprint.sum : call->fingerprint);
    aw_str text = aw_call_text(call);
    return aw_str_equal(text, stated) ||
           aw_fingerprint_of_text(heap, text, true) == aw_fingerprint_of_text(heap, stated, true);
}
