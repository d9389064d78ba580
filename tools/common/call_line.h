/* A call as the JSON that commands print. */
#ifndef TOOLS_COMMON_CALL_LINE_H
#define TOOLS_COMMON_CALL_LINE_H

#include <agentwire.h>

/* Writes the member unless its text is absent. */
void write_present(aw_json *json, const char *key, aw_str text);

/* Writes the members that describe `call` into an open object. `raw` adds its text in any case. */
void write_call_members(aw_json *json, const aw_call *call, bool raw);

#endif
