/* Runs a program on one stream, and tells how it went. */
#ifndef TOOLS_FUZZ_CONSUMER_H
#define TOOLS_FUZZ_CONSUMER_H

#include "base/buffer.h"

typedef struct {
    buffer start;  /* Up to 64 MiB. */
    bool is_cut;   /* There was more. */
    uint64_t hash; /* Of all of it. */
} captured;

/* A zeroed one is ready for use, and can be used again. */
typedef struct {
    bool timed_out;
    bool has_read;   /* Any of its stdin. */
    int signal;      /* That killed it, or 0. */
    int exit_status; /* As a shell gives it. */
    uint64_t us;
    captured out;
    captured err;
} consumption;

/* Writes `stream` to the stdin of the program in `words`, and waits for its exit. Whatever it has
 * started is killed then, or after `timeout_us`. Exits if it cannot be started. */
void consume(char **words, aw_str stream, uint64_t timeout_us, consumption *result);

void free_consumption(consumption *result);

/* Adds `text` to a hash, which may start as 0. */
uint64_t hash_on(uint64_t hash, aw_str text);

/* Takes the next line off `rest`, without its end. False if there is none. */
bool take_line(aw_str *rest, aw_str *line);

/* crash.c */

/* Two crashes with equal members count as one. */
typedef struct {
    int signal;     /* If one caused it. */
    char error[48]; /* Such as "KeyError"; empty if the program named none. */
    uint64_t trace; /* A hash of where it happened; 0 if the program did not say. */
} crash;

/* Whether the run was a crash. If so, describes it. */
bool find_crash(const consumption *run, bool signals_only, crash *found);

#endif
