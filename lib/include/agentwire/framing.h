/* The framings that the library knows: the ways in which records are laid out in a stream. */
#ifndef AGENTWIRE_FRAMING_H
#define AGENTWIRE_FRAMING_H

#include <agentwire/event.h>

AW_BEGIN_DECLS

/* It is in static storage, and may gain members at its end. */
typedef struct aw_framing_info {
    const char *name;
    const char *content_type;
    bool can_write;
    bool has_events; /* As in SSE, a record may have an event name and an id, and [DONE] is one. */
    const char *dialect; /* The only one whose records it can hold; NULL if it holds any. */
    /* If it is only how a client logs another framing, that one. Otherwise 0. */
    aw_framing log_of;
} aw_framing_info;

/* `index` is an aw_framing, of which there may be more than have a constant. NULL past the last. */
AW_API const aw_framing_info *aw_framing_at(size_t index);

AW_END_DECLS

#endif
