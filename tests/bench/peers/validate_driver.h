/* What every native text-to-verdict driver shares. Compiles as C11 (with POSIX 2008) and as C++.
 *
 *   driver SCHEMA DOCS.jsonl [--repeat N]
 *
 * Prints {"documents":N,"invalid":N,"seconds":S}, where S is the CPU time of the fastest of N
 * passes. Compiling the schema is not timed. Invalid documents do not change the exit status. */
#ifndef PEERS_VALIDATE_DRIVER_H
#define PEERS_VALIDATE_DRIVER_H

#include "harness.h"

typedef struct {
    buffer schema, documents;
    int repeat;
} validation_job;

/* Reads the command line and loads the files it names. */
static inline void configure_validation(validation_job *j, int argc, char **argv)
{
    if (argc != 3 && (argc != 5 || strcmp(argv[3], "--repeat") != 0))
        die("usage: driver SCHEMA DOCS.jsonl [--repeat N]");
    j->repeat = argc == 5 ? repeat_count(argv[4]) : 1;
    j->schema = load(argv[1]);
    j->documents = load(argv[2]);
}

/* The next line that is not empty, at or after *at. */
static inline bool next_document(const validation_job *j, const char **at, slice *document)
{
    const char *end = j->documents.p + j->documents.n;

    while (*at < end && **at == '\n')
        ++*at;
    if (*at == end)
        return false;
    const char *eol = (const char *)memchr(*at, '\n', (size_t)(end - *at));
    *document = slice_of(*at, (size_t)((eol ? eol : end) - *at));
    *at += document->n;
    return true;
}

/* Asks `valid` about every document in each pass, and prints the report. */
static inline void measure_validation(const validation_job *j, bool (*valid)(void *, slice),
                                      void *context)
{
    size_t documents = 0, invalid = 0;
    double best = 0;

    for (int i = 0; i < j->repeat; i++) {
        slice document;
        documents = invalid = 0;
        double start = cpu_seconds();
        for (const char *at = j->documents.p; next_document(j, &at, &document); documents++)
            invalid += !valid(context, document);
        double took = cpu_seconds() - start;
        if (i == 0 || took < best)
            best = took;
    }
    printf("{\"documents\":%zu,\"invalid\":%zu,\"seconds\":%.6f}\n", documents, invalid, best);
}

#endif
