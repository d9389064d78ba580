/* What a reader does besides reading when it lints. */
#ifndef AW_LINT_LINTER_H
#define AW_LINT_LINTER_H

#include "event/queue.h"

#include <agentwire/lint.h>

/* AG-UI's client gives up on an event of more UTF-16 units than this. */
enum { AW_AG_UI_LARGEST_EVENT = 10 << 20 };

typedef struct aw_linter aw_linter;

/* Takes over the queue's diagnostics. NULL on failure. */
aw_linter *aw_linter_new(aw_queue *queue);

/* Accepts NULL. */
void aw_linter_free(aw_linter *linter);

void aw_linter_use_dialect(aw_linter *linter, const char *name);
void aw_linter_use_cache(aw_linter *linter, aw_lint_cache *cache);

/* Sees every frame first. `is_heartbeat` says that the reader will skip it.
 * Returns false for one that must not be read. */
bool aw_linter_take_frame(aw_linter *linter, const aw_frame *frame, bool is_heartbeat);

/* Sees each record of the dialect before it is decoded. */
void aw_linter_take_record(aw_linter *linter, const aw_frame *frame);

/* Whether the next frame must come the full way. */
bool aw_linter_needs_next_frame(const aw_linter *linter);

/* Whether a stencil of the record just decoded, which raised nothing, would hide no finding. */
bool aw_linter_allows_stencil(aw_linter *linter, const aw_frame *frame, const aw_token *payload);

void aw_linter_finish(aw_linter *linter);

#endif
