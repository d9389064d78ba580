/* Small things from the operating system. A failure ends the command. */
#ifndef TOOLS_SYSTEM_H
#define TOOLS_SYSTEM_H

#include <stdint.h>
#include <stdio.h>

/* A monotonic clock. */
uint64_t now_us(void);

static inline uint64_t now_ms(void)
{
    return now_us() / 1000;
}

/* Zeroed memory that a forked process shares. It lasts until the exit. */
void *shared_memory(size_t size);

/* A descriptor for a new file that has no name, under TMPDIR. */
int open_temporary(void);

#endif
