/* What the user names as secret. */
#ifndef TOOLS_COMMON_SCRUBBING_H
#define TOOLS_COMMON_SCRUBBING_H

#include "usage/command.h"

/* clang-format off */
#define SCRUB_OPTIONS \
    {"scrub", 0, "REGEX", "Star out what this matches; may be repeated"}, \
    {"scrub-env", 0, "VAR", "Star out this variable's value; may be repeated"}
/* clang-format on */

/* Adds what these options name to the known credentials, and returns those; NULL if there are none.
 * Exits on a bad pattern, and on a variable that is empty, unless it `may_be_unset`. */
const aw_secrets *scrubbed_by_options(const arguments *args, bool may_be_unset);

/* Exits if `status` is a failure of a scrubber, or of a recorder that has one. */
void need_scrubbed(const char *name, aw_status status);

#endif
