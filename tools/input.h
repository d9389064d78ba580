/* The bytes of an input: a file, or "-" for stdin. */
#ifndef TOOLS_INPUT_H
#define TOOLS_INPUT_H

#include "command.h"

/* Takes the next bytes, which last until it returns. False stops the reading. */
typedef bool (*bytes_handler)(void *context, aw_str bytes);

/* Hands over the input as it arrives, and flushes stdout whenever it would block.
 * Returns EXIT_FINE, or says what failed and returns EXIT_TROUBLE. */
int read_input(const char *path, bytes_handler handle, void *context);

/* What messages call the input. */
const char *input_name(const char *path);

#endif
