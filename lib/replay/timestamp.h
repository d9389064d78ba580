/* The time that a plain stream's event gives for itself. */
#ifndef AW_REPLAY_TIMESTAMP_H
#define AW_REPLAY_TIMESTAMP_H

#include "base/heap.h"

/* Stores the record's own "timestamp" or "created_at", in microseconds. False if it has none. */
bool aw_record_time(aw_heap *heap, aw_str record, uint64_t *us);

#endif
