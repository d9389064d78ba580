/* The rules, as a user names them and reads about them. A pattern is a rule, or an area such as
 * "shape". */
#ifndef TOOLS_LINT_RULES_H
#define TOOLS_LINT_RULES_H

#include "usage/command.h"

bool names_rule(const char *pattern, const char *rule);

/* Exits if the pattern names no rule. */
void require_rule(const arguments *args, const char *pattern);

/* Both return the exit status. The list is docs/rules.md. */
int explain_rules(const arguments *args, const char *pattern);
int list_rules(void);

#endif
