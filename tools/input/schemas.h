/* The schemas that options name. */
#ifndef TOOLS_INPUT_SCHEMAS_H
#define TOOLS_INPUT_SCHEMAS_H

#include "usage/command.h"

/* Loads a schema, and prints its warnings; exits if that fails. NULL if `path` is. */
aw_schema *load_schema(const char *path, const aw_schema_options *options);

/* Loads every --tools likewise. */
aw_tools *load_tools(const arguments *args);

#endif
