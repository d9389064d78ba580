/* Results on stdout, and messages on stderr. */
#ifndef TOOLS_BASE_OUTPUT_H
#define TOOLS_BASE_OUTPUT_H

#include <agentwire.h>

#include <stdio.h>

/* Call once, before anything is printed. */
void start_output(void);

/* Whether stdout or stderr was a terminal at the start. That holds for what a job prints, too. */
bool is_terminal(const FILE *to);

static inline bool output_is_terminal(void)
{
    return is_terminal(stdout);
}

/* A terminal gets them through write_safely(), and anything else as they are.
 * A closed pipe ends the command quietly, and any other failed write with EXIT_TROUBLE. */
void print_bytes(aw_str bytes);
void flush_output(void);

/* Flushes, and returns `status`. */
int finish_output(int status);

/* Ends the value in `json` with a newline, and gives the line, which lasts until it is cleared. */
aw_str finish_json_line(aw_json *json);

/* Prints that line, and clears `json`. */
void print_json_line(aw_json *json);

/* Writes text from a stream for a terminal: controls other than LF and TAB become visible. */
void write_safely(FILE *to, aw_str text);

/* Whether `to` is a terminal, and NO_COLOR is not set. */
bool wants_colour(FILE *to);

/* Prints "agentwire: MESSAGE" on stderr, safely. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* The same, then exits with EXIT_TROUBLE. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Returns `pointer`, or dies for lack of memory if it is NULL. */
__attribute__((returns_nonnull)) void *need(void *pointer);

#endif
