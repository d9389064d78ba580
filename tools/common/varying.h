/* What mutate and fuzz share: their options, and the stream that they vary. */
#ifndef TOOLS_COMMON_VARYING_H
#define TOOLS_COMMON_VARYING_H

#include "input/input.h"

extern const option_spec varying_options[];

/* Exits if an option is wrong. */
aw_mutation_plan mutation_plan_from(const arguments *args);

/* Empty, and with the bound that --max-memory sets. */
gathered room_for_stream(const arguments *args);

/* Reads the input at `path`, up to that bound. Exits if that fails. */
buffer load_stream(const arguments *args, const char *path);

/* Exits if the stream, which came from `path`, is no known one or is past --max-memory. */
aw_mutator *new_mutator(const arguments *args, const char *path, aw_str stream);

/* Exits if that fails. */
void make_variant(aw_mutator *mutator, const aw_mutation_plan *plan, aw_variant *variant);

#endif
