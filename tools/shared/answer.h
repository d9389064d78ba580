/* What the commands that give a structured answer share. */
#ifndef TOOLS_SHARED_ANSWER_H
#define TOOLS_SHARED_ANSWER_H

#include "usage/command.h"

/* Loads a schema, and prints its warnings; exits if that fails. NULL if `path` is. */
aw_schema *load_schema(const char *path, const aw_schema_options *options);

/* Prints a whole call's arguments as one line. */
void print_arguments(const aw_call *call);

/* Says on stderr why there is no answer, and returns the exit status for that. */
int explain_answer(aw_answer answer, const aw_call *latest, const char *tool);

#endif
