/* What event.h and call.h promise of any stream's events. */
#ifndef FUZZ_SUPPORT_PROMISES_H
#define FUZZ_SUPPORT_PROMISES_H

#include <agentwire.h>

/* Reads `stream` with a reader that delivers every kind of event but records, and aborts if one of
 * the promises is broken. */
void check_promises(aw_reader *reader, aw_str stream);

#endif
