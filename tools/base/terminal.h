/* Writing to what may be a terminal: safely, in colour, and around a status line. */
#ifndef TOOLS_BASE_TERMINAL_H
#define TOOLS_BASE_TERMINAL_H

#include <agentwire.h>
#include <stdio.h>

/* Call once, before anything is printed. */
void detect_terminals(void);

/* Whether stdout or stderr was a terminal at the start. That holds for what a job prints, too. */
bool is_terminal(const FILE *to);

/* Whether `to` is a terminal, and NO_COLOR is not set. */
bool wants_colour(const FILE *to);

/* Writes text from a stream: controls other than LF and TAB become visible. */
void write_safely(FILE *to, aw_str text);

/* The same for LF, so that a name or a key cannot start a line of its own. */
void write_within_line(FILE *to, aw_str text);

/* Whether draw_status() would draw. Results on a terminal show progress themselves, so the line
 * does not come back after them. */
bool can_draw_status(void);

/* Shows a line on stderr until the next write to the terminal. */
__attribute__((format(printf, 1, 2))) void draw_status(const char *format, ...);

/* Clears that line if it is in the way of `to`. The writing functions here call it themselves. */
void yield_terminal(const FILE *to);

/* In a new process: the line is the parent's. */
void leave_status_to_parent(void);

#endif
