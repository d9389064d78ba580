/* What is held of a saved conversation until the input ends. */
#ifndef AW_DIALECT_CONVERSATION_ENTRIES_H
#define AW_DIALECT_CONVERSATION_ENTRIES_H

#include "dialect/dialect.h"

/* A call, or with no name an assistant's text. */
typedef struct aw_saved_entry {
    aw_position position;
    size_t span; /* Counts the spans as they are listed. */
    aw_str time; /* At which its span started. */
    size_t rank; /* Among entries with the same time. */
    aw_str id, name, text, result;
    bool executed; /* From the span of the tool, and not of the model that asked for it. */
    bool failed;
    bool merged; /* With the same call from the other kind of span. */
    bool dropped;
    /* While merging: the entries that wait under one key, of which the first knows the last. */
    struct aw_saved_entry *next_waiting, *last_waiting;
} aw_saved_entry;

/* Makes one call of each that is on the model's span and again on the tool's. The entries are
 * oldest first. */
void aw_merge_saved_calls(aw_decoder *decoder, aw_saved_entry *entries, size_t count);

#endif
