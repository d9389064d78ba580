/* Rebuilds a long output from the sliding window that Pi shows of its tail. */
#ifndef AW_DIALECT_PI_WINDOW_H
#define AW_DIALECT_PI_WINDOW_H

#include "dialect/fields.h"

/* How the output held relates to the true one. Zeroed until the first window. */
typedef struct aw_pi_window {
    bool sliding;
    /* After a gap nothing tells whether a window's final LF was dropped, so `skipped` may be off
     * by one. */
    bool after_gap;
    int64_t skipped; /* A byte's true offset, less its offset in what is held. */
    int64_t breaks;  /* The LFs of the true output, up to the end of what is held. */
} aw_pi_window;

/* Adds the window `text` to the call's output. Returns false if `truncation` does not place it. */
bool aw_pi_place_window(aw_decoder *decoder, aw_item call, aw_pi_window *state, aw_str text,
                        aw_token *truncation);

#endif
