/* Runs a program on one stream, and tells how it went. */
#ifndef TOOLS_FUZZ_CONSUMER_H
#define TOOLS_FUZZ_CONSUMER_H

#include "base/buffer.h"

typedef struct {
    buffer start;  /* The first megabyte. */
    uint64_t hash; /* Of all of it. */
} captured;

/* A zeroed one is ready for use, and can be used again. */
typedef struct {
    bool timed_out;
    int signal;      /* That killed it, or 0. */
    int exit_status; /* As a shell gives it. */
    uint64_t us;
    captured out;
    captured err;
} consumption;

/* Writes `stream` to the stdin of the program in `words`, and waits for its exit. Whatever is left
 * of its process group is killed then, or after `timeout_us`. Exits if it cannot be started. */
void consume(char **words, aw_str stream, uint64_t timeout_us, consumption *result);

void free_consumption(consumption *result);

#endif
