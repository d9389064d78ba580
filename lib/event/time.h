/* The times that producers write, as microseconds since 1970 in UTC. */
#ifndef AW_EVENT_TIME_H
#define AW_EVENT_TIME_H

#include "json/token.h"

/* A zeroed one is unknown. */
typedef struct aw_time {
    uint64_t us;
    bool is_known;
} aw_time;

/* Reads RFC 3339, or a number in any usual unit; unknown for anything else, NULL included.
 * The value is not marked as used, so it may still vary in a stencil. */
aw_time aw_time_of(const aw_token *value);

/* The same from the text of a string. Without an offset, it is taken for UTC. */
aw_time aw_time_from_text(aw_str text);

/* The protocols say milliseconds, but producers write any unit; the size of a date tells which. */
aw_time aw_time_from_number(double number);

#endif
