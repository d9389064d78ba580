/* The reader's state. It wires the framer to a dialect, and the dialect to the sink. */
#ifndef AW_READ_READER_H
#define AW_READ_READER_H

#include "assemble/assembler.h"
#include "fastpath/fastpath.h"
#include "read/options.h"

/* What the input has shown besides records. */
typedef struct aw_preamble {
    bool in_headers;    /* The last lines were an HTTP response's status and headers. */
    bool refused;       /* The input is known to be a server's refusal, and was reported so. */
    aw_buf refusal;     /* An HTTP status line that is not a success, until its body has come. */
    aw_buf first_line;  /* Of noise, to say what the input is if it is no stream. */
    bool is_error_body; /* That line is a server's message, or starts an HTML page. */
} aw_preamble;

struct aw_reader {
    aw_heap heap;
    aw_options options;
    aw_queue queue;
    aw_framer framer;
    aw_sink *sink;
    aw_fastpath fast;
    size_t spare_allowance; /* What it may keep while it waits, once it has been reset. */

    /* A reset zeroes all from here on. */
    aw_cursor cursor;
    aw_preamble preamble;
    const aw_dialect *dialect; /* NULL until it is known. */
    aw_decoder *decoder;
    aw_linter *linter; /* NULL unless linting. */

    enum { AW_SNIFFING, AW_READING, AW_ENDED } stage;
    aw_status final_status; /* Once ended. */
    bool cut;               /* The input ended inside a record. */
    bool is_whole_reply;
    bool filled_inbox;      /* The last read from a descriptor gave all that was asked. */
    uint64_t record_count;  /* Those that were parsed. */
    uint64_t foreign_count; /* The last of them that were, between runs, of another dialect. */
    size_t trimmed_size;    /* What the last trim left. */
    uint64_t trims_spent;
    aw_buf feedback;
};

/* frames.c */

bool aw_reader_use_dialect(aw_reader *reader, const aw_dialect *dialect);
void aw_reader_take_frame(aw_reader *reader, const aw_frame *frame);

/* strays.c: frames that are no record of the dialect. */

void aw_reader_take_stray(aw_reader *reader, const aw_frame *frame);

/* Takes each object that comes between runs, in case another dialect has begun. */
void aw_reader_notice_foreign(aw_reader *reader, aw_token *record);

/* preamble.c */

/* Notes a stray, and the server's `message` in it if it has one. Returns whether it was a header or
 * a refusal, which need nothing more. */
bool aw_reader_take_preamble(aw_reader *reader, const aw_frame *frame, aw_str message);

/* Whether the input, by its first bytes, cannot be read at all. Reports why. */
bool aw_reader_refuse_encoding(aw_reader *reader, aw_str start);

/* Reports an input that held no run. */
void aw_reader_report_nothing(aw_reader *reader);

/* idle.c */

/* To be called when the input has run out and no event waits. */
void aw_reader_shrink(aw_reader *reader);

/* Between two streams: keeps buffers and caches if they `are_sound`, and not too large. */
void aw_reader_keep_spares(aw_reader *reader, bool are_sound);

#endif
