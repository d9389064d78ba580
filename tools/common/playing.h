/* What replaying to stdout and over HTTP share. */
#ifndef TOOLS_COMMON_PLAYING_H
#define TOOLS_COMMON_PLAYING_H

#include "usage/command.h"

/* Exits if an option is wrong. */
aw_replay_plan plan_from_options(const arguments *args);

/* A descriptor for the input at `path`; exits if there is none. A URL is first copied to a
 * temporary file, and so is a pipe if it must be `seekable`. */
int open_playable(const char *path, bool seekable);

#endif
