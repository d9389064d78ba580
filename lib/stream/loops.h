/* The code that matches stencils, which is compiled once for each kind of processor. */
#ifndef AW_STREAM_LOOPS_H
#define AW_STREAM_LOOPS_H

#include "assemble/call.h"
#include "assemble/message.h"
#include "frame/match.h"

typedef struct aw_sweep aw_sweep;
typedef struct aw_reader aw_reader;

/* Each takes records from `sweep->next`, and returns whether the one at which it stopped may still
 * fit. The calls are in the batch, and the message is ready for a run. */
typedef struct aw_sweep_loops {
    bool (*call)(aw_sweep *sweep, const aw_stencil *stencil, aw_parser *parser);
    /* `parsers` has one for each stencil. */
    bool (*calls)(aw_sweep *sweep, const aw_stencil_selector *selector, aw_parser *const *parsers);
    bool (*message)(aw_sweep *sweep, const aw_stencil *stencil, aw_open_message *message);
    /* aw_stencil_match() for any payload. */
    const char *(*match)(const aw_stencil *stencil, aw_str text, aw_stencil_hit *hit, aw_str *id);
    /* Takes the bytes that were lent, if they are one short delta. Otherwise it does nothing. */
    bool (*live)(aw_reader *reader);
} aw_sweep_loops;

extern const aw_sweep_loops aw_sweep_loops_avx2;

#endif
