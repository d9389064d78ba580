/* Names the habits that make text look like JSON when it is not. */
#ifndef AW_JSON_HINT_H
#define AW_JSON_HINT_H

#include "base/str.h"

/* A hint depends on no more than this many bytes from the fault on. */
enum { AW_HINT_REACH = sizeof "Infinity" - 1 };

/* What to add to the message about a fault between `before` and `rest`; "" if the cause is none of
 * the usual. */
const char *aw_json_hint(aw_str before, aw_str rest);

#endif
