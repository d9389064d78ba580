/* How an input is named: as a file, as "-" for stdin, or as a URL. */
#ifndef TOOLS_BASE_PATH_H
#define TOOLS_BASE_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

bool is_stdin(const char *path);
bool is_url(const char *path);

/* What messages call the input: a URL has no credentials or query. It lasts until the exit. */
const char *input_name(const char *path);

/* A descriptor to close afterwards, for a file or stdin; or -1, with errno set. */
int open_input(const char *path);

/* False if a file or stdin cannot be examined. */
bool stat_input(const char *path, struct stat *about);

/* Words for the errno `cause` with which a file or stdin could not be read. */
const char *input_failure(const char *path, int cause);

#endif
