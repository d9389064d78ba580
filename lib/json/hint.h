/* Names the habits that make text look like JSON when it is not. */
#ifndef AW_JSON_HINT_H
#define AW_JSON_HINT_H

#include "base/str.h"

/* What to add to the message about a fault at `offset`; "" if the cause is none of the usual. */
const char *aw_json_hint(aw_str text, size_t offset);

#endif
