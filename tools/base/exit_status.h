/* How the command ends. */
#ifndef TOOLS_BASE_EXIT_STATUS_H
#define TOOLS_BASE_EXIT_STATUS_H

enum exit_status {
    EXIT_FINE = 0,
    EXIT_WRONG = 1,   /* The input was read, and is wrong. */
    EXIT_TROUBLE = 2, /* Usage, I/O, the network, or a schema that cannot be loaded. */
    EXIT_NOT_CALLED = 3,
    EXIT_TRUNCATED = 4,
};

static inline int worse_status(int a, int b)
{
    return a > b ? a : b;
}

#endif
