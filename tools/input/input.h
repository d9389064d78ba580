/* The bytes of an input: a file, "-" for stdin, or a URL. A recording gives the stream in it. */
#ifndef TOOLS_INPUT_INPUT_H
#define TOOLS_INPUT_INPUT_H

#include "usage/command.h"

/* Takes the next bytes, which last until it returns. False stops the reading. */
typedef aw_bytes_handler bytes_handler;

/* A handler whose context is a FILE. */
bool copy_to_file(void *file, aw_str bytes);

/* Hands over the input as it arrives, and flushes stdout whenever it would block. `args` has the
 * options for a URL, which can be resumed if `handle` feeds `reader`; that may be NULL.
 * Returns EXIT_FINE, or says what failed and returns EXIT_TROUBLE. */
int read_input(const arguments *args, aw_reader *reader, const char *path, bytes_handler handle,
               void *context);

/* The same, but a recording stays a recording. */
int read_raw_input(const arguments *args, const char *path, bytes_handler handle, void *context);

/* Hands over what `fd` gives, to its end. Returns 0, or the errno of a failed read. */
int read_descriptor(int fd, bytes_handler handle, void *context);

/* Says so on stderr if the recording at `path` did not end with a clean close. */
void mention_ending(const char *path, const aw_ending *ending);

/* When the bytes last handed over came, as recorded or since the reading began; -1 for a plain
 * file. */
int64_t input_time_us(void);

bool is_url(const char *path);

/* What messages call the input: a URL has no credentials or query. It lasts until the exit. */
const char *input_name(const char *path);

#endif
