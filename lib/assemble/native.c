/* Passes the pieces of a reply on to a turn. */
#include "assemble/call.h"
#include "assemble/message.h"

void aw_sink_native(aw_sink *sink, aw_item item, const aw_native *piece)
{
    const aw_open_message *message = aw_sink_find(sink, item, AW_PART_MESSAGE);
    aw_event *event = aw_queue_add(sink->queue, AW_EVENT_NATIVE);

    if (!event)
        return;
    event->call = aw_sink_find(sink, item, AW_PART_CALL);
    event->message = message ? &message->about : NULL;
    event->native = aw_queue_copy_object(sink->queue, piece, sizeof *piece);
}
