/* A call as the JSON that commands print. */
#ifndef TOOLS_CALL_LINE_H
#define TOOLS_CALL_LINE_H

#include <agentwire.h>

/* Writes the members that describe `call` into an open object. `raw` adds its text in any case. */
void write_call_members(aw_json *json, const aw_call *call, bool raw);

/* Whether the call is fit to run. */
bool is_usable(const aw_call *call);

#endif
