/* What the commands that read a stream share: options, the event loop and diagnostics. */
#ifndef TOOLS_INPUT_READING_H
#define TOOLS_INPUT_READING_H

#include "usage/command.h"

#include <stdio.h>

/* --from, --tools, --choice, the limits and the options of a URL. */
extern const option_spec reading_options[];

/* The same without the options of a URL. */
extern const option_spec file_reading_options[];

/* The value of --from, or NULL. Exits if it names no dialect. */
const char *dialect_option(const arguments *args);

typedef void (*event_handler)(void *context, const aw_event *event);

typedef struct {
    const arguments *args;
    aw_options *options;
    aw_tools *tools;
    /* Diagnostics whose rule starts so are not printed; NULL prints them all. */
    const char *muted_rules;
    /* A failed run or an unusable call is a thing to count: it is not printed, and is no fault. */
    bool counts_failures;
    /* Gets the bytes after their events, with the event handler's context; may be NULL. */
    aw_bytes_handler tap;
    const aw_secrets *hidden; /* Are starred out before the reader sees them; may be NULL. */
} reading;

/* Applies the options, and loads the tools; exits if that fails. Diagnostics are always wanted. */
reading start_reading(const arguments *args, aw_event_set events);
void end_reading(reading *setup);

/* Reads the input at `path` to its end. Prints its diagnostics on stderr, and gives every event to
 * `handle`. A folder or a HAR file must hold one stream.
 *
 * Returns EXIT_TROUBLE if the input could not be read; EXIT_WRONG if the stream is broken or a run
 * failed or was truncated; otherwise EXIT_FINE, whatever the status of its calls. */
int read_stream(const reading *setup, aw_reader *reader, const char *path, event_handler handle,
                void *context);

typedef int (*input_handler)(const reading *setup, aw_reader *reader, const char *path);

/* Calls `read_one` as for_each_input() does, with a new reader each time. */
int read_each_input(const arguments *args, aw_event_set events, input_handler read_one);

/* Prints FILE:LINE:COLUMN: SEVERITY: MESSAGE [RULE]. */
void write_diagnostic(FILE *to, const char *path, aw_position position,
                      const aw_diagnostic *diagnostic);

#endif
