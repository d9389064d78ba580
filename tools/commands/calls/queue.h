/* Prints numbered lines in order, though they come in any. */
#ifndef TOOLS_CALLS_QUEUE_H
#define TOOLS_CALLS_QUEUE_H

#include <agentwire.h>
#include <sys/types.h>

typedef struct held_line held_line;

/* A zeroed queue is empty, and waits for line 0. */
typedef struct {
    uint64_t next_index;
    held_line *held; /* A ring, by index. */
    size_t capacity;
    size_t bytes_in_memory;
    bool has_file;
    int file;
    off_t file_len;
    size_t lines_in_file;
} line_queue;

/* A line whose turn has passed is printed at once. One that still waits is replaced. */
void print_in_order(line_queue *queue, uint64_t index, aw_str line);

/* Prints what waits for lines that never came, and frees the queue. */
void drain_queue(line_queue *queue);

#endif
