/* A line on stderr, if that is a terminal, which says how much of the input files has been read. */
#ifndef TOOLS_INPUT_PROGRESS_H
#define TOOLS_INPUT_PROGRESS_H

#include "folder.h"

/* How often the line is drawn. */
enum { PROGRESS_MS = 100 };

/* NULL follows the last path. With none, the input is stdin. */
void start_progress(char *const *paths);

/* Adds the files in the folders among those paths. The list must last while anything is read. */
void add_folders_to_progress(const input_list *list);

/* Counts bytes that were read, and draws the line if the work is long and it is time. */
void add_progress(uint64_t bytes);

#endif
