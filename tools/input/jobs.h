/* Works through a command's inputs, several at a time if it is asked to. */
#ifndef TOOLS_INPUT_JOBS_H
#define TOOLS_INPUT_JOBS_H

#include "streams.h"

/* --jobs and --follow */
extern const option_spec job_options[];

enum { MAX_TALLIES = 8 };

/* With --jobs, `run` is called in other processes. All that it leaves behind is what it prints, its
 * status, what it adds to the tallies, and what it hands back. */
typedef struct {
    int (*run)(void *context, const char *path); /* Returns an exit status. */
    void *context;
    uint64_t *tallies;
    size_t tally_count;
    /* What `run` prints between two items of a list that spans the inputs; or NULL. */
    const char *joint;
    /* Takes what `run` has handed back, in order; one call may join several. May be NULL. */
    void (*collect)(void *context, aw_str bytes);
    stream_counts *counts; /* Set at the end, unless it is NULL. */
    bool takes_any_file;   /* The files are not streams, so none is skipped or taken apart. */
} input_task;

/* Gives bytes to the `collect` of the task that is running. */
void hand_back(aw_str bytes);

/* Runs the task on each stream of each operand, or of stdin if there is none, and returns the worst
 * status. Stdout and stderr get the same bytes however many jobs there are. */
int for_each_input(const arguments *args, const input_task *task);

/* Lets a job whose turn has come print for itself, which saves copying its output. Call it while
 * an input is read. */
void take_turn_if_due(void);

#endif
