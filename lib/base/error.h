/* Messages for people. */
#ifndef AW_BASE_ERROR_H
#define AW_BASE_ERROR_H

#include "base/compiler.h"

#include <agentwire/base.h>

/* Fills `error`, which may be NULL, with one line that is safe to print. Returns `status`. */
AW_PRINTF(3, 4) aw_status aw_fail(aw_error *error, aw_status status, const char *format, ...);

/* The same, with the status's own text. */
aw_status aw_fail_with(aw_error *error, aw_status status);

/* Replaces control characters and invalid UTF-8 with '?', in place. */
void aw_make_printable(char *text, size_t len);

#endif
