/* The streams in an input. As a rule it is one. A HAR file has one for each response, named as in
 * session.har#3, and a file in a folder may have none. */
#ifndef TOOLS_INPUT_STREAMS_H
#define TOOLS_INPUT_STREAMS_H

#include "folder.h"
#include "usage/command.h"

/* Reads the stream by giving its `name` to read_input(), once. Returns an exit status. */
typedef int (*stream_visitor)(void *context, const char *name);

typedef struct {
    uint64_t streams;
    /* What was skipped as no known stream. */
    uint64_t files;
    uint64_t responses;
} stream_counts;

/* Visits each stream of `input`, and adds to `counts`. Returns the worst status. */
int visit_streams(const arguments *args, const listed_input *input, stream_visitor visit,
                  void *context, stream_counts *counts);

/* The same for an input that is no stream, and is visited whatever it holds. */
int visit_whole(const arguments *args, const listed_input *input, stream_visitor visit,
                void *context, stream_counts *counts);

/* Says what was skipped. Returns EXIT_WRONG if that was everything, and otherwise EXIT_FINE. */
int report_skipped(const stream_counts *counts);

/* Visits each stream of each operand, or stdin, for open_clean_input(). Nothing is taken from a
 * pipe beforehand, so a HAR file must be a regular one. */
int visit_to_reopen(const arguments *args, stream_visitor visit, void *context);

/* For what takes one stream: a folder or HAR file that has several is EXIT_TROUBLE. */
int visit_only_stream(const arguments *args, const char *path, stream_visitor visit, void *context);

/* read_input() for the same. */
int read_only_stream(const arguments *args, const char *path, aw_bytes_handler handle,
                     void *context);

#endif
