/* The place in an SSE stream, by the ids of its events. A zeroed cursor is at the start. */
#ifndef AW_FRAME_CURSOR_H
#define AW_FRAME_CURSOR_H

#include "base/buf.h"

typedef struct aw_cursor {
    aw_buf id;
    uint64_t next_number; /* One more than `id`, if that was taken as a number; otherwise 0. */
    bool resuming;        /* A new connection may repeat events. */
    aw_buf first_id;
    bool rewound;   /* The new connection has started before `id`, and has not reached it yet. */
    bool overtaken; /* The last event has no id of its own, so a resume could repeat or miss it. */
} aw_cursor;

/* Moves to `id`. Returns false, and stays, if that event was seen already.
 * If `sequenced`, only numeric ids count, and they rise. */
bool aw_cursor_advance(aw_heap *heap, aw_cursor *cursor, aw_str id, bool sequenced);

/* The same for an event without an id. */
static inline bool aw_cursor_pass(aw_cursor *cursor)
{
    cursor->overtaken |= !cursor->rewound;
    return !cursor->rewound;
}

/* Expects a new connection. */
void aw_cursor_resume(aw_cursor *cursor);

void aw_cursor_free(aw_heap *heap, aw_cursor *cursor);

#endif
