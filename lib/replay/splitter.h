/* Finds where events end. Unlike the reader's framing it judges nothing and drops nothing, so a
 * broken stream replays as broken as it is. Comments and noise go with the event after them. */
#ifndef AW_REPLAY_SPLITTER_H
#define AW_REPLAY_SPLITTER_H

#include "base/str.h"

enum { AW_SPLITTER_HEAD = 512 };

/* A zeroed one stands at the start of a stream. */
typedef struct aw_splitter {
    bool stops_at_ids; /* Set it to count an SSE id that comes without data as an event. */

    /* What the last aw_splitter_scan() found. */
    bool event_ended;
    bool is_json_line;
    bool is_indented; /* The event is JSON on several lines, of which the first is "{". */
    aw_str id;        /* The event's SSE id, or absent. */

    bool has_begun;
    bool has_data;
    bool after_cr;
    size_t head_len;
    char head[AW_SPLITTER_HEAD]; /* The start of the current line. */
    char id_text[AW_SPLITTER_HEAD];

    enum { AW_IN_LINES, AW_AFTER_BRACKET, AW_IN_ARRAY } mode;
    uint64_t depth;
    bool quoted;
    bool escaped;
} aw_splitter;

/* Takes `bytes` up to the end of the next event, or all of them. Returns how many it took. */
size_t aw_splitter_scan(aw_splitter *splitter, aw_str bytes);

#endif
