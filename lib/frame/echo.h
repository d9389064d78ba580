/* Skips the part of a long string that repeats an earlier one, as snapshots of a tool's output do.
 *
 * The earlier string is kept with free room before it. When a record starts to repeat it, the head
 * of the record goes into that room and the input is only compared, across feeds, until it differs.
 * The buffer then holds the record so far, and becomes the input's carry: the repeated part is
 * neither copied nor scanned. A zeroed echo remembers nothing. */
#ifndef AW_FRAME_ECHO_H
#define AW_FRAME_ECHO_H

#include "frame/input.h"
#include "json/token.h"

typedef struct aw_echo {
    aw_buf text;
    size_t len; /* Of the remembered string; 0 if there is none. */
    unsigned token_flags;
    unsigned misses;
    bool following; /* The window is unusable until aw_echo_follow() returns true. */
    size_t head;    /* Where the string starts in the window; 0 if the frame has no echo. */
    size_t matched; /* Once followed: how much of it is good string text, and the same. */
} aw_echo;

/* Remembers a string of the frame just read. False if it is too short to be worth it. */
bool aw_echo_remember(aw_echo *echo, aw_input *input, const aw_token *string);

/* Where the remembered string seems to start on the window's line at `from`; 0 if nowhere near. */
size_t aw_echo_find(aw_echo *echo, const aw_input *input, size_t from);

/* Starts to compare at the place found. */
void aw_echo_start(aw_echo *echo, aw_input *input, size_t head);

/* Compares what has been fed. Returns whether the window is usable again. */
bool aw_echo_follow(aw_echo *echo, aw_input *input);

/* Makes the window usable, with what has matched so far. */
void aw_echo_stop(aw_echo *echo, aw_input *input);

#endif
