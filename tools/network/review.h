/* --show and --lint. Each reply is given to `agentwire show` or `agentwire lint` as a tape, so they
 * see no secret and do see the request's tools. They run one at a time, beside the traffic.
 *
 * Any thread may call these, and all but the first accept NULL. */
#ifndef TOOLS_NETWORK_REVIEW_H
#define TOOLS_NETWORK_REVIEW_H

#include "usage/command.h"

typedef struct review review;

/* NULL if `args` asks for neither. */
review *start_review(const arguments *args);

/* Waits for what is left to do. Returns the worst status of lint. */
int end_review(review *reviewer);

/* What tells whether a reply is a model's or an agent's. Any other is passed over. */
typedef struct {
    const char *target;
    int status;
    const char *content_type;
} reviewed;

/* `file` must outlast the review. */
void show_tape(review *reviewer, reviewed reply, const char *file);
void lint_tape(review *reviewer, reviewed reply, const char *file);

/* Draws a tape that is still being written to `fd`, until end_showing(). May give NULL. */
typedef struct review_job showing;
showing *show_draft(review *reviewer, reviewed reply, int fd);
void end_showing(showing *job);

#endif
