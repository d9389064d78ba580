/* Works through a command's inputs, several at a time if it is asked to. */
#ifndef TOOLS_INPUT_JOBS_H
#define TOOLS_INPUT_JOBS_H

#include "usage/command.h"

/* --jobs */
extern const option_spec job_options[];

enum { MAX_TALLIES = 8 };

/* With --jobs, `run` is called in other processes. All that it leaves behind is what it prints, its
 * status, and what it adds to the tallies. */
typedef struct {
    int (*run)(void *context, const char *path); /* Returns an exit status. */
    void *context;
    uint64_t *tallies;
    size_t tally_count;
    /* What `run` prints between two items of a list that spans the inputs; or NULL. */
    const char *joint;
} input_task;

/* Runs the task on each operand, or on stdin if there is none, and returns the worst status.
 * Stdout and stderr get the same bytes however many jobs there are. */
int for_each_input(const arguments *args, const input_task *task);

/* Lets a job whose turn has come print for itself, which saves copying its output. Call it while
 * an input is read. */
void take_turn_if_due(void);

#endif
