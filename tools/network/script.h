/* Serves a script in the dialect and the form that each request asks for. */
#ifndef TOOLS_NETWORK_SCRIPT_H
#define TOOLS_NETWORK_SCRIPT_H

#include "server.h"

/* The lines of a script that answer one request. */
typedef struct {
    buffer lines;
    bool has_content; /* They say or call something. */
    unsigned status;  /* Of the error that ends them; 0 if it has none, or there is none. */
    buffer error;
} scripted_reply;

bool is_script(const fixture *file);

/* Gives `take` each reply, which lasts until the exit. Exits if the script has a mistake. */
void split_script(const fixture *file,
                  void (*take)(void *context, const fixture *file, const scripted_reply *reply),
                  void *context);

/* Makes a file that answers `request`, whose `body` names a dialect if its path does not. `number`
 * makes the ids differ from those of other replies. Free it with free_performance(). */
fixture *perform_script(const fixture *source, const scripted_reply *reply,
                        const served_request *request, const aw_value *body, uint64_t number);

/* Accepts NULL. */
void free_performance(fixture *file);

#endif
