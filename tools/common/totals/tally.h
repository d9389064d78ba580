/* Turns the events of one stream into facts. */
#ifndef TOOLS_COMMON_TOTALS_TALLY_H
#define TOOLS_COMMON_TOTALS_TALLY_H

#include <agentwire.h>

#include "base/buffer.h"

/* The events that it needs. */
#define TALLY_EVENTS                                                                     \
    (AW_WANT(AW_EVENT_RUN_START) | AW_WANT(AW_EVENT_RUN_END) | AW_WANT(AW_EVENT_USAGE) | \
     AW_WANT(AW_EVENT_CALL_DONE) | TALLY_CONTENT_EVENTS)

/* Those of them that it may stop needing. */
#define TALLY_CONTENT_EVENTS \
    (AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) | AW_WANT(AW_EVENT_CALL_START))

typedef struct tally tally;

tally *start_tally(const char *file);

/* `recorded_us` is the time since the request at which the event came, or -1 if the input is no
 * recording. */
void tally_event(tally *t, const aw_event *event, int64_t recorded_us);

bool tally_needs_content(const tally *t);

/* Appends the facts for add_to_totals(), unless `packed` is NULL, and frees the tally. */
void end_tally(tally *t, buffer *packed);

#endif
