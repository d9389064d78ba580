/* One unit of the input, as framing hands it to a dialect. */
#ifndef AW_EVENT_FRAME_H
#define AW_EVENT_FRAME_H

#include "json/tokenizer.h"

#include <agentwire/event.h>

typedef enum aw_frame_kind {
    AW_FRAME_RECORD, /* One JSON value. */
    AW_FRAME_DONE,   /* SSE's customary [DONE]. */
    AW_FRAME_BROKEN, /* A JSON record, or SSE data, that is not JSON: see `fault` and `damage`. */
    AW_FRAME_NOISE,  /* A line that is neither JSON nor SSE. */
} aw_frame_kind;

/* Where one line of a record's text starts. */
typedef struct aw_frame_line {
    size_t start;
    aw_position position;
} aw_frame_line;

typedef struct aw_frame {
    aw_frame_kind kind;
    aw_record record; /* An SSE `error:` line counts as data under the event "error". */
    aw_token *root;   /* A record's tape; otherwise NULL. */
    unsigned token_flags;
    aw_json_fault fault;
    size_t fault_at;       /* In the record's text. */
    const char *damage;    /* Why a binary frame gives no text, in static storage; or NULL. */
    bool is_made;          /* The text was made from the frame, and is nowhere in the stream. */
    bool has_cr;           /* An SSE line of it ends in CR or CRLF. */
    bool ends_loosely;     /* An SSE event whose blank line is there, but not as two LFs. */
    bool lacks_blank_line; /* An SSE event that the next one, or the input's end, cut off. */
    bool at_end;           /* The input ended before the frame did. */

    aw_position position; /* Of the record's text. */
    const aw_frame_line *later_lines;
    size_t later_line_count;

    /* The frame with all its framing, if it is whole lines that a stencil can stand for. */
    aw_str bytes;
    /* If the string at `echo.data` starts as the last output of the call `echo_of` did: that part.
     */
    aw_str echo;
    uint64_t echo_of;
} aw_frame;

/* The position of a byte of the record's text. */
aw_position aw_frame_locate(const aw_frame *frame, const char *at);

#endif
