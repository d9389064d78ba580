/* What the command itself has to say, and giving up. */
#ifndef TOOLS_BASE_MESSAGE_H
#define TOOLS_BASE_MESSAGE_H

#include <agentwire.h>

/* Prints "agentwire: MESSAGE" on stderr, safely and as one line. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* The same, then exits with EXIT_TROUBLE. */
__attribute__((noreturn, format(printf, 1, 2))) void die(const char *format, ...);

/* Returns `pointer`, or dies for lack of memory if it is NULL. */
__attribute__((returns_nonnull)) void *need(void *pointer);

/* Dies unless `status` is AW_OK. */
void need_ok(aw_status status);

#endif
