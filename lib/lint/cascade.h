/* Tells which findings only follow from one that was reported already. A zeroed one is ready. */
#ifndef AW_LINT_CASCADE_H
#define AW_LINT_CASCADE_H

#include "event/queue.h"

typedef struct aw_cascade {
    /* Of the record at `record_offset`. */
    uint64_t record_offset;
    bool misshapen;
    bool misordered;
    bool merged; /* The call/malformed that comes next was explained already. */
    uint64_t variant_offset;

    /* The start of the last record that could not be read, in lower case. */
    char lost[256];
    size_t lost_len;
    bool lost_its_id;
} aw_cascade;

/* Takes note of a finding, and returns whether it should be left out. */
bool aw_cascade_covers(aw_cascade *cascade, const aw_queue *queue, aw_rule rule, aw_position where,
                       const char *message);

#endif
