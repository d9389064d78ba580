/* A call as the JSON that commands print. */
#ifndef TOOLS_SHARED_CALL_LINE_H
#define TOOLS_SHARED_CALL_LINE_H

#include <agentwire.h>

/* Writes the member unless its text is absent. */
void write_present(aw_json *json, const char *key, aw_str text);

/* Writes the members that describe `call` into an open object. `raw` adds its text in any case. */
void write_call_members(aw_json *json, const aw_call *call, bool raw);

/* Whether the call is fit to run. */
bool is_usable(const aw_call *call);

/* The calls that are unfit to run, and that no correction has mended. A zeroed list is empty. */
typedef struct {
    uint64_t *indexes;
    size_t count;
    size_t capacity;
} unusable_calls;

void note_call_status(unusable_calls *list, const aw_call *call);

/* Frees the list, and returns the exit status that it calls for. */
int settle_calls(unusable_calls *list);

#endif
