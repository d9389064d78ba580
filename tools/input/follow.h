/* A file that is still being written. */
#ifndef TOOLS_INPUT_FOLLOW_H
#define TOOLS_INPUT_FOLLOW_H

#include <agentwire.h>

/* Hands over what the regular file `fd` has and gains, until it is cut back, `path` names another
 * file, or a signal asks for the end. A second signal ends the command.
 * Returns 0, or the errno of a failed read. */
int follow_file(int fd, const char *path, aw_bytes_handler handle, void *context);

/* Whether the last file that was followed has given way to a new stream at `path`. */
bool is_started_anew(const char *path);

#endif
