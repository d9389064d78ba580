/* Turns the events of one stream into facts. */
#ifndef TOOLS_COMMON_TOTALS_TALLY_H
#define TOOLS_COMMON_TOTALS_TALLY_H

#include "base/buffer.h"

/* Those that can be a response's first token, and all that a tally needs. */
#define TALLY_TOKEN_EVENTS \
    (AW_WANT(AW_EVENT_TEXT) | AW_WANT(AW_EVENT_REASONING) | AW_WANT(AW_EVENT_CALL_START))
#define TALLY_EVENTS                                                                     \
    (AW_WANT(AW_EVENT_RUN_START) | AW_WANT(AW_EVENT_RUN_END) | AW_WANT(AW_EVENT_USAGE) | \
     AW_WANT(AW_EVENT_CALL_DONE) | AW_WANT(AW_EVENT_RECORD) | TALLY_TOKEN_EVENTS)

typedef struct tally tally;

tally *start_tally(const char *file);

/* `recorded_us` is the time since the request at which the event came, or -1 if the input is no
 * recording. */
void tally_event(tally *t, const aw_event *event, int64_t recorded_us);

/* The events that it will not need again, and that the reader may skip. */
aw_event_set needless_events(const tally *t);

/* Appends the facts for add_to_totals(), unless `packed` is NULL, and frees the tally. */
void end_tally(tally *t, buffer *packed);

#endif
