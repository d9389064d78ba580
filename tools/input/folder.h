/* The files that operands stand for. */
#ifndef TOOLS_INPUT_FOLDER_H
#define TOOLS_INPUT_FOLDER_H

#include "usage/command.h"

typedef struct {
    char *path;
    bool in_folder; /* It was found, not named. */
} listed_input;

/* A zeroed list is empty. */
typedef struct {
    listed_input *items;
    size_t count;
    size_t capacity;
    bool has_folder;
    uint64_t special_files; /* Left out: pipes, sockets, devices, and links to nothing. */
} input_list;

/* Adds `operand`, or if that is a folder, the regular files under it in the order of their paths'
 * bytes. Links are followed, but not to anything that is listed already. What cannot be examined is
 * listed too, so that reading it reports the cause in its turn. */
void list_operand(input_list *list, const char *operand);

/* The same for all of a command's operands; with none, the list has stdin. */
input_list list_operands(const arguments *args);

void free_input_list(input_list *list);

#endif
