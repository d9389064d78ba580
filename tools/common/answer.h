/* What the commands that give a structured answer share. */
#ifndef TOOLS_COMMON_ANSWER_H
#define TOOLS_COMMON_ANSWER_H

#include <agentwire.h>

/* Prints a whole call's arguments as one line. */
void print_arguments(const aw_call *call);

/* Says on stderr why there is no answer, and returns the exit status for that. */
int explain_answer(aw_answer answer, const aw_call *latest, const char *tool);

#endif
