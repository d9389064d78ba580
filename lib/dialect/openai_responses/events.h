/* The events that add, fill and end output items. */
#ifndef AW_DIALECT_OPENAI_RESPONSES_EVENTS_H
#define AW_DIALECT_OPENAI_RESPONSES_EVENTS_H

#include "dialect/openai_responses/items.h"

/* Each takes an event about an item of that kind; `key` holds the event's text. */
typedef void aw_item_event(aw_responses *state, aw_token *event, aw_item_kind kind,
                           const char *key);

aw_item_event aw_responses_add_item;
aw_item_event aw_responses_end_item;
aw_item_event aw_responses_take_delta;
aw_item_event aw_responses_take_whole;
aw_item_event aw_responses_start_part;

/* Takes from the final `output` what no event has told, and closes what is left open. */
void aw_responses_take_output(aw_responses *state, aw_token *output);

#endif
