/* The first few tools that a stream calls, to name when the one asked for is not among them. */
#ifndef TOOLS_COMMON_CALLED_TOOLS_H
#define TOOLS_COMMON_CALLED_TOOLS_H

#include <agentwire.h>

enum { MOST_CALLED_TOOLS = 8, LONGEST_TOOL_NAME = 64 };

/* A zeroed one is empty. */
typedef struct {
    char names[MOST_CALLED_TOOLS][LONGEST_TOOL_NAME + 1];
    size_t count;
    bool has_more;
} called_tools;

void note_called_tool(called_tools *called, const aw_call *call);

/* The one that `tool` may be a slip for, or NULL. */
const char *nearest_called_tool(const called_tools *called, const char *tool);

/* Lists them on stderr, if there are any, followed by `advice`. */
void mention_called_tools(const called_tools *called, const char *advice);

#endif
