/* What a tool has printed, as its snapshots give it. */
#ifndef AW_ASSEMBLE_OUTPUT_H
#define AW_ASSEMBLE_OUTPUT_H

#include "base/buf.h"

/* A place where the raw text of the last snapshot and the output are known to line up. */
typedef struct aw_output_mark {
    size_t raw;
    size_t decoded;
} aw_output_mark;

typedef struct aw_output {
    aw_buf text;     /* Valid UTF-8; no `data` until a snapshot has come. */
    bool ends_short; /* The last snapshot ended inside a character, which is left out. */
    bool had_bad_utf8;
    aw_output_mark *marks;
    size_t mark_count;
    size_t mark_capacity;
} aw_output;

void aw_output_free(aw_heap *heap, aw_output *output);

#endif
