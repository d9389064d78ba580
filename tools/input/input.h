/* The bytes of an input: a file, "-" for stdin, or a URL. A recording gives the stream in it,
 * and either is cleaned as decoder.h says. */
#ifndef TOOLS_INPUT_INPUT_H
#define TOOLS_INPUT_INPUT_H

#include "base/buffer.h"
#include "usage/command.h"

typedef struct {
    buffer bytes;
    size_t most; /* The reading stops once there are more. */
} gathered;

/* An input that is open already, and whose first bytes may have been looked at. While it is in use,
 * the functions below read it when they are given its name. */
typedef struct {
    const char *name;
    int fd;    /* -1 if nothing follows `start`. */
    int cause; /* The errno with which it could not be opened or read, or 0. */
    buffer start;
    buffer request;   /* The body of the one that it answers, if a HAR file has that. */
    bool is_response; /* Of a HAR file. */
    bool is_part;     /* Of a folder or a HAR file. */
    /* While this is set, what is read is kept in `start`, and no fault is printed. */
    bool is_peeked_at;
    uint64_t opened_us;
    bool is_live;
} opened_input;

/* Returns the one that was in use before. Either may be NULL. */
opened_input *use_opened(opened_input *input);

/* The one in use, if it has this name; otherwise NULL. */
opened_input *opened_as(const char *name);

void close_opened(opened_input *input);

/* Handlers whose context is a FILE, and a `gathered`. */
bool copy_to_file(void *file, aw_str bytes);
bool gather(void *context, aw_str bytes);

/* Hands over the input as it arrives, and flushes stdout whenever it would block. `args` has the
 * options for a URL, which can be resumed if `handle` feeds `reader`; that may be NULL.
 * Returns EXIT_FINE, or says what failed and returns EXIT_TROUBLE. */
int read_input(const arguments *args, aw_reader *reader, const char *path, aw_bytes_handler handle,
               void *context);

/* The same, but only gzip and UTF-16 are undone. */
int read_text_input(const arguments *args, const char *path, aw_bytes_handler handle,
                    void *context);

/* The same, but the bytes stay as they are. */
int read_raw_input(const arguments *args, aw_reader *reader, const char *path,
                   aw_bytes_handler handle, void *context);

/* Hands over what `fd` gives, to its end. Returns 0, or the errno of a failed read. */
int read_descriptor(int fd, aw_bytes_handler handle, void *context);

/* As open_input(), but the input comes cleaned, for what reads a descriptor by itself. Unless that
 * is a file that is clean already, the result is a pipe from a child process. Only one may be open
 * at a time. */
int open_clean_input(const char *path);

/* Returns EXIT_TROUBLE if the input had a fault, which has been reported; otherwise EXIT_FINE. */
int close_clean_input(int fd);

/* The "file" of every JSON line that comes of `path`; NULL unless there are several inputs,
 * or it is in a folder or a HAR file. */
const char *file_member(const arguments *args, const char *path);

/* Says so on stderr if the recording at `path` did not end with a clean close. */
void mention_ending(const char *path, const aw_ending *ending);

/* When the bytes last handed over came, as recorded or since the reading began; -1 for a plain
 * file. */
int64_t input_time_us(void);

/* Whether that time was recorded. */
bool input_is_recorded(void);

#endif
