/* What `agentwire --generate` makes from the table of commands. */
#ifndef TOOLS_USAGE_GENERATE_H
#define TOOLS_USAGE_GENERATE_H

void print_man_page(void);

/* The end of docs/command.md. */
void print_markdown_reference(void);

void print_bash_completion(void);
void print_zsh_completion(void);

#endif
