/* What an ask holds, and what its APIs share. */
#ifndef AW_HTTP_ASK_H
#define AW_HTTP_ASK_H

#include "http/request.h"
#include "read/options.h"

#include <agentwire/ask.h>

struct aw_ask {
    aw_heap heap;
    aw_options options;
    aw_buf tool;
    aw_buf description;
    aw_buf settings;
    aw_buf key;
    const aw_schema *schema;
    unsigned retries;
    aw_event_handler on_event;
    void *event_context;
    aw_announcer progress;

    aw_buf id;
    unsigned retried;
    aw_reader *reader;  /* Of the latest run. */
    aw_reader *earlier; /* Of the latest run before it that called the tool. */
    aw_finish finish;   /* Of the latest run; AW_FINISH_NONE if its reply held none. */
    aw_answer answer;   /* Of the latest run alone. */
};

/* Drops the last answer, and checks the arguments. */
aw_status aw_ask_begin(aw_ask *ask, aw_str prompt, aw_error *error);

/* Makes `ask->reader` a new one, which also delivers `events`. */
aw_status aw_ask_open_reader(aw_ask *ask, const char *dialect, aw_event_set events,
                             aw_error *error);

/* An aw_event_handler for the events of `ask->reader`, whose context is the ask. */
bool aw_ask_take_event(void *context, const aw_event *event);

/* Sets `ask->answer`, once the reader has ended. */
void aw_ask_judge(aw_ask *ask);

/* What to tell the agent if it is to be asked again, or NULL. It lasts as the reader does. */
const char *aw_ask_take_retry(aw_ask *ask);

/* What the ask returns, given how its last step ended. */
aw_status aw_ask_end(aw_ask *ask, aw_status status, aw_error *error);

#endif
