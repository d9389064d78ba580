/* A server that stands in for a model's, for one run of a program. It answers from tapes, with one
 * reply replaced, and keeps a list of what was asked. See network.h for why it is reached so. */
#ifndef TOOLS_INPUT_STAND_IN_H
#define TOOLS_INPUT_STAND_IN_H

#include "input.h"

enum { CONTENT_TYPE_SIZE = 256 };

typedef struct {
    char *tape; /* The path of the one that answered, or was replaced; or NULL. */
    char *miss; /* If the request matched no tape, how it differs from the nearest. */
    bool was_replaced;
    struct kept_request *request; /* Private. */
} served_exchange;

typedef struct stand_in {
    const char *tapes;            /* A folder. Without one, `reply` answers every request. */
    const char *const *ignored;   /* As for aw_store_open(). */
    const char *replaced;         /* The tape in whose place `reply` answers; or NULL. */
    const struct stand_in *usual; /* A run on the tapes as they are; or NULL. */
    int reply;                    /* The descriptor of a recording, which clear() closes; or -1. */

    /* These may be read after stop(). */
    served_exchange *exchanges;
    size_t exchange_count;

    struct stand_in_state *state; /* Private. */
} stand_in;

/* Each exits on failure. */
typedef struct {
    /* Gives the stream at `path` as a server would send it. `read` is that stream if it has been
     * read already, and else NULL. */
    void (*load)(const char *path, const buffer *read, gathered *stream,
                 char content_type[CONTENT_TYPE_SIZE]);
    /* Listens on loopback, and points the variables of `proxy` there until stop(). */
    void (*start)(stand_in *server);
    void (*stop)(stand_in *server);
    /* Writes each exchange as a tape, as it was answered; and then the usual ones that it missed.
     */
    void (*save)(const stand_in *server, const char *folder);
    /* Accepts one that is zeroed, and leaves it so. */
    void (*clear)(stand_in *server);
} stand_in_methods;

/* Call it before anything is read or written, as enter_network(). */
const stand_in_methods *find_stand_in(const arguments *args);

#endif
