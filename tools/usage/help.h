/* Help texts and suggestions, made from the table of commands. */
#ifndef TOOLS_USAGE_HELP_H
#define TOOLS_USAGE_HELP_H

#include "command.h"

#include <stdio.h>

extern const option_spec help_option;

typedef struct {
    char text[128];
} option_forms;

/* Such as "-H, --header HEADER". */
option_forms forms_of(const option_spec *spec);

void print_overview(FILE *to);
void print_command_help(const command *chosen);

#endif
