/* What replaying to stdout and over HTTP share. */
#ifndef TOOLS_COMMON_PLAYING_H
#define TOOLS_COMMON_PLAYING_H

#include "usage/command.h"

/* clang-format off */
#define FAULT_OPTIONS \
    {"delay", 0, "MS", "Pause this long between events, whatever their own times"}, \
    {"chunk", 0, "N|random", "Write pieces of this size"}, \
    {"cut-after", 0, "N|random", "Stop short after N bytes"}, \
    {"cut-after-events", 0, "N", "Stop short after N events"}, \
    {"stall-after", 0, "N|random", "Fall silent after N bytes"}, \
    {"stall-after-events", 0, "N", "Fall silent after N events"}, \
    {"stall", 0, "MS", "For this long (an hour); alone, at a random place"}, \
    {"seed", 0, "N", "Decide all that is random (1)"}

#define FAILURE_OPTIONS \
    {"fail", 0, "STATUS", "Answer the first request with this status"}, \
    {"fail-times", 0, "N", "Answer the first N so (1)"}, \
    {"retry-after", 0, "SECS", "Send Retry-After with those answers"}
/* clang-format on */

/* From FAULT_OPTIONS and --speed. Exits if one is wrong. */
aw_replay_plan plan_from_options(const arguments *args);

/* The same bytes with less work, for a file: without pauses, nothing shows where events end. */
aw_replay_plan in_large_pieces(aw_replay_plan plan);

/* A descriptor for the input at `path`; exits if there is none. A URL is first copied to a
 * temporary file, and so is a pipe if it must be `seekable`. */
int open_playable(const char *path, bool seekable);

#endif
