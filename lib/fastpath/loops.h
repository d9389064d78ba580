/* The code that matches stencils, which is compiled once for each kind of processor. */
#ifndef AW_FASTPATH_LOOPS_H
#define AW_FASTPATH_LOOPS_H

#include "fastpath/batch.h"
#include "fastpath/fastpath.h"
#include "fastpath/match.h"

typedef struct aw_sweep aw_sweep;

/* The first three take short deltas from `sweep->next`, and return whether the record at which they
 * stopped may still fit. Their calls are in batches, and their message is ready for a burst. */
typedef struct aw_sweep_loops {
    bool (*call)(aw_sweep *sweep, const aw_stencil *stencil, const aw_batch *batch);
    bool (*calls)(aw_sweep *sweep, const aw_stencil_selector *selector);
    bool (*message)(aw_sweep *sweep, const aw_stencil *stencil, aw_open_message *message);
    /* aw_stencil_match() for any payload. */
    const char *(*match)(const aw_stencil *stencil, aw_str text, aw_stencil_hit *hit, aw_str *id);
    /* Takes the bytes that were lent, if they are one short delta. Otherwise it does nothing. */
    bool (*live)(aw_fastpath *fast);
} aw_sweep_loops;

extern const aw_sweep_loops aw_sweep_loops_avx2;

/* The fastest that this processor can run. */
const aw_sweep_loops *aw_choose_sweep_loops(void);

/* Takes the window's records by their stencils, until one does not fit or enough events wait. */
void aw_sweep_window(aw_fastpath *fast);

/* Moves the cursor to a record that fits, if its id is the next one. `in_hole` is from the match.
 */
AW_INLINE bool aw_take_id(aw_fastpath *fast, const aw_stencil *stencil, const char *record,
                          aw_str in_hole)
{
    aw_str id = aw_stencil_id(stencil, record, in_hole);
    bool sequenced = fast->stencils.ids == AW_SEQUENCED_IDS;

    return stencil->id_len && id.len <= sizeof(uint64_t)
               ? aw_cursor_count(fast->parts.cursor, id, aw_short_number(id), sequenced)
               : aw_cursor_step(fast->parts.cursor, id, sequenced);
}

#endif
