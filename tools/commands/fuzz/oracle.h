/* What our own reader finds in a stream, by which a consumer is judged. */
#ifndef TOOLS_FUZZ_ORACLE_H
#define TOOLS_FUZZ_ORACLE_H

#include "base/buffer.h"

typedef struct {
    buffer name;
    buffer text;
    aw_value *arguments; /* NULL unless the call is whole. */
    aw_call_status status;
} held_call;

/* A zeroed one is empty. */
typedef struct {
    const char *dialect; /* NULL if it is no known stream. */
    held_call *calls;
    size_t call_count, call_capacity;
    size_t cut_count, malformed_count;
    bool is_truncated;
    bool has_failed;
    bool is_broken;
    bool has_late_text;     /* Arguments came for a call that had ended. */
    const char *first_rule; /* Of the first error, in static storage; or NULL. */
    char first_error[160];
    uint64_t digest; /* Of the text, and of each call with its id. */
} contents;

/* The caller frees `held`. `dialect` may be NULL, to detect it. */
void read_contents(aw_str stream, const char *dialect, contents *held);

void free_contents(contents *held);

/* What is cut or malformed in a variant and not in its original, in static storage; or NULL. */
const char *flaw_of(const contents *variant, const contents *original);

/* A line of output that says {name, arguments}. */
typedef struct {
    aw_str line;
    aw_value *value; /* NULL if the line is not JSON. */
} printed_call;

/* Takes the next one off `output`, and frees the one before; `call` starts zeroed. */
bool take_printed_call(aw_str *output, printed_call *call);

bool is_same_call(const printed_call *printed, const held_call *held);

#endif
