/* The place in an SSE stream, by the ids of its events. A zeroed cursor is at the start. */
#ifndef AW_FRAME_CURSOR_H
#define AW_FRAME_CURSOR_H

#include "base/buf.h"

typedef struct aw_cursor {
    aw_buf id;
    uint64_t next_number; /* One more than `id`, if that was taken as a number; otherwise 0. */
    bool resuming;        /* A new connection may repeat events. */
} aw_cursor;

/* Moves to `id`. Returns false, and stays, if that event was seen already.
 * If `sequenced`, only numeric ids count, and they rise. */
bool aw_cursor_advance(aw_heap *heap, aw_cursor *cursor, aw_str id, bool sequenced);

/* Expects a new connection. */
void aw_cursor_resume(aw_cursor *cursor);

#endif
