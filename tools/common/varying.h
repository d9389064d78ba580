/* What mutate and fuzz share: their options, and the stream that they vary. */
#ifndef TOOLS_COMMON_VARYING_H
#define TOOLS_COMMON_VARYING_H

#include "usage/command.h"

extern const option_spec varying_options[];

/* Exits if an option is wrong. */
aw_mutation_plan mutation_plan_from(const arguments *args);

/* Reads the input at `path` whole. Exits if that fails, or if it is no known stream. */
aw_mutator *load_mutator(const arguments *args, const char *path);

#endif
