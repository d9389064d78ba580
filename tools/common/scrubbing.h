/* What the user names as secret. */
#ifndef TOOLS_COMMON_SCRUBBING_H
#define TOOLS_COMMON_SCRUBBING_H

#include "base/credentials.h"
#include "usage/command.h"

/* clang-format off */
#define SCRUB_OPTIONS \
    {"scrub", 0, "REGEX", "Star out what this matches; may be repeated"}, \
    {"scrub-env", 0, "VAR", "Star out this variable's value; may be repeated"}
/* clang-format on */

/* Adds what these options name to the known credentials, and returns those; NULL if there are none.
 * Exits on a bad pattern, and on a variable that is empty, unless it `may_be_unset`. */
const aw_secrets *scrubbed_by_options(const arguments *args, bool may_be_unset);

/* A scrubber of those; NULL if these options name nothing. */
aw_scrubber *scrubber_from_options(const arguments *args);

/* print_bytes(), through `scrubber` unless that is NULL. */
void print_scrubbed(aw_scrubber *scrubber, aw_str bytes);

/* Prints what it has held back, and frees it. Accepts NULL. */
void end_scrubbed_output(aw_scrubber *scrubber);

#endif
