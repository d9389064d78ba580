/* Turns each response of a provider's stream into the reply that it would be without streaming. */
#ifndef TOOLS_COMMON_WHOLE_H
#define TOOLS_COMMON_WHOLE_H

#include <agentwire.h>

typedef struct {
    /* Gets each reply as a line of JSON. For one that has no such form it gets the provider's error
     * body instead. */
    aw_bytes_handler handle;
    void *context;

    aw_status status; /* Of the first such reply, whose cause is in `error`. */
    aw_error error;

    aw_reader *reader;
    aw_turn *turn;
    bool has_reply;
} whole_replies;

/* The first two members are set, and the rest zero. `reader` has not begun, and is not freed. */
void start_whole(whole_replies *whole, aw_reader *reader);

/* Give either each of the reader's events, or the stream's bytes. */
void whole_take_event(whole_replies *whole, const aw_event *event);
void whole_take_bytes(whole_replies *whole, aw_str bytes);

/* Finishes the reader, and hands over the last reply. */
void end_whole(whole_replies *whole);

#endif
