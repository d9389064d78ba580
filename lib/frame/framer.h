/* Cuts the input into frames: SSE events, JSON records however they are laid out, and noise.
 *
 * Each frame is told by its own first bytes, so a stream may mix them. A stream in a binary
 * framing has nothing else. */
#ifndef AW_FRAME_FRAMER_H
#define AW_FRAME_FRAMER_H

#include "event/frame.h"
#include "frame/input.h"

typedef enum aw_framed {
    AW_FRAMED,         /* The frame is filled. It lasts until the framer is next used. */
    AW_FRAMER_MOVED,   /* Something was passed that is no frame. */
    AW_FRAMER_STARVED, /* The window has nothing more to give. */
} aw_framed;

/* Part of the window; its place outlasts a move. A field that is absent starts at 0. */
typedef struct aw_span {
    size_t start;
    size_t len;
} aw_span;

/* An unfinished SSE event. */
typedef struct aw_sse_state {
    size_t line_start; /* In the window, which starts where the event does. */
    size_t searched;   /* No line ends between `line_start` and here. */
    size_t line_count;
    size_t data_count;
    aw_span data, event, id;
    aw_position data_position;
    bool is_error, has_cr, has_noise;
    bool is_tokenizing; /* The tokenizer holds the start of the unfinished line. */
    bool has_tape;      /* The tokenizer holds its data. */
    bool data_tried;    /* Its one data line was found not to be whole. */
} aw_sse_state;

typedef struct aw_json_state {
    enum { AW_NO_ARRAY, AW_ARRAY_OPENING, AW_IN_ARRAY } array;
    /* After a broken record, lines indented past this column are the rest of it. 0 otherwise. */
    uint64_t resync_column;
    /* Up to this offset, text was first read as part of a record that turned out broken. */
    uint64_t reread_until;
    uint64_t next_record_line;
} aw_json_state;

/* Text ahead that is known to be the good inside of a string, and so needs no scanning. */
typedef struct aw_known_text {
    uint64_t offset; /* In the stream. */
    size_t len;
    unsigned token_flags;
    uint64_t owner; /* For the frame's `echo_of`. */
} aw_known_text;

typedef enum aw_framer_state {
    AW_BETWEEN_FRAMES,
    AW_IN_SSE,
    AW_IN_JSON,
    AW_SKIPPING_LINE,
    AW_IN_BINARY,
} aw_framer_state;

typedef struct aw_binary_state {
    aw_framing framing;
    uint64_t to_skip;           /* The rest of a frame that is too large. */
    bool is_astray;             /* After a damaged header, nothing says where a frame starts. */
    aw_framer_state text_state; /* See aw_framer_take_text(). */
} aw_binary_state;

typedef struct aw_framer {
    aw_input input;
    aw_tokenizer tokenizer;
    size_t max_record;
    bool skims;    /* It parses only where nothing else shows the end of a frame: see skimmer.h. */
    aw_buf joined; /* The data of an event with several data lines, or text made from a frame. */
    aw_frame_line *lines;
    size_t line_capacity;

    /* A reset zeroes all from here on. */
    size_t line_count;
    uintptr_t tape_address; /* Where the text of an unfinished tape was. */
    aw_known_text known;
    aw_framer_state state;
    uint64_t line;        /* Of the window's start. */
    uint64_t line_offset; /* Where that line starts. */
    uint64_t mark_end;    /* Where the last byte order mark ends. */
    bool after_cr;        /* An LF that comes next belongs to the last line's end. */
    bool has_retry;
    uint64_t retry; /* The last SSE field of that name. */
    aw_sse_state sse;
    aw_json_state json;
    aw_binary_state binary;
} aw_framer;

void aw_framer_init(aw_framer *framer, aw_heap *heap, size_t max_record, size_t max_depth);
void aw_framer_free(aw_framer *framer);

/* Makes ready for another stream. */
void aw_framer_reset(aw_framer *framer);

/* Looks for a binary framing, before the first frame. False if the window is too short to tell. */
bool aw_framer_sniff(aw_framer *framer);

aw_framed aw_framer_next(aw_framer *framer, aw_frame *frame);

/* After starving: takes in more of what was fed. False if there is none.
 * If it `retries`, it may go back to the start of the frame, at a cost in step with what came. */
bool aw_framer_extend(aw_framer *framer, bool retries);

/* After starving: whether no part of a frame is held. */
static inline bool aw_framer_is_empty(const aw_framer *framer)
{
    return !framer->input.window.len && framer->state != AW_IN_SSE && framer->state != AW_IN_JSON;
}

/* Frees the buffers of an empty framer. */
void aw_framer_trim(aw_framer *framer);

/* Drops the unfinished frame. */
void aw_framer_restart(aw_framer *framer);

static inline aw_position aw_framer_position(const aw_framer *framer)
{
    uint64_t offset = framer->input.offset;

    return (aw_position){offset, framer->line, offset - framer->line_offset + 1};
}

/* The window's column as an editor shows it, which is without a byte order mark. */
static inline uint64_t aw_framer_shown_column(const aw_framer *framer)
{
    uint64_t line_start =
        framer->mark_end > framer->line_offset ? framer->mark_end : framer->line_offset;

    return framer->input.offset - line_start + 1;
}

/* Whether the window starts a line on which a frame may start. */
static inline bool aw_framer_at_rest(const aw_framer *framer)
{
    return framer->state == AW_BETWEEN_FRAMES && framer->input.offset == framer->line_offset &&
           !framer->after_cr && !framer->json.resync_column;
}

/* Passes `len` bytes that make `count` whole lines. */
static inline void aw_framer_pass_lines(aw_framer *framer, size_t len, size_t count)
{
    aw_input_consume(&framer->input, len);
    framer->line += count;
    framer->line_offset = framer->input.offset;
}

/* The same for the whole source, while the window is empty. */
static inline void aw_framer_pass_source(aw_framer *framer, size_t count)
{
    framer->line_offset = framer->input.offset += framer->input.source.len;
    framer->input.source.len = 0;
    framer->line += count;
}

/* Says that `text` starts so many bytes into the window, which holds all of it. */
static inline void aw_framer_know(aw_framer *framer, size_t start, aw_known_text text)
{
    framer->known = text;
    framer->known.offset = framer->input.offset + start;
}

/* The rest is for the framer's own parts. */

aw_framed aw_frame_sse(aw_framer *framer, aw_frame *frame);
aw_framed aw_frame_json(aw_framer *framer, aw_frame *frame);
aw_framed aw_frame_binary(aw_framer *framer, aw_frame *frame);

/* Finds the record of the whole frame in `bytes`, and sets its text: to a part of them, or to JSON
 * that it makes in the framer's `joined`, which is empty. It may use the tokenizer. Returns NULL,
 * or the frame's `damage`, which makes it a lost record. */
typedef const char *aw_unwrap(aw_framer *framer, aw_str bytes, aw_record *record);

/* For a window that lacks part of a frame, such as of its header: waits, or gives the cut end of
 * the stream. */
aw_framed aw_framer_await_rest(aw_framer *framer, aw_frame *frame);

/* Takes a frame of `len` bytes, once the window holds it. One that is too large is skipped, and
 * never held. */
aw_framed aw_framer_take_binary(aw_framer *framer, aw_frame *frame, uint64_t len,
                                aw_unwrap *unwrap);

/* For a framing whose frames are JSON records that hold others: takes the next frame of text, and
 * unwraps it if it is a record. Its tape is then in the tokenizer. */
aw_framed aw_framer_take_text(aw_framer *framer, aw_frame *frame, aw_unwrap *unwrap);

/* Where the known text starts in the window; 0 if there is none ahead. */
static inline size_t aw_framer_known_start(const aw_framer *framer)
{
    return framer->known.offset > framer->input.offset
               ? (size_t)(framer->known.offset - framer->input.offset)
               : 0;
}

/* Tokenizes `text` up to the known text in it, and jumps over that. */
void aw_framer_skip_known(aw_framer *framer, aw_str text);

/* The first CR or LF in padded text at or after `from`; its length if there is none. */
size_t aw_find_line_end(aw_str text, size_t from);

/* Up to the first CR or LF, in text that need not be padded. */
static inline aw_str aw_first_line(aw_str text)
{
    const char *feed = memchr(text.data, '\n', text.len);
    size_t len = feed ? (size_t)(feed - text.data) : text.len;
    const char *carriage = memchr(text.data, '\r', len);

    return (aw_str){text.data, carriage ? (size_t)(carriage - text.data) : len};
}

/* Passes any bytes, counting their lines. */
void aw_framer_pass(aw_framer *framer, size_t len);

void aw_framer_add_line(aw_framer *framer, size_t start, aw_position position);

/* Gives the frame the outcome of tokenizing its text. */
void aw_framer_take_tape(aw_framer *framer, aw_frame *frame);

#endif
