/* The calls that are unfit to run, and that no correction has mended. */
#ifndef TOOLS_COMMON_UNUSABLE_H
#define TOOLS_COMMON_UNUSABLE_H

#include <agentwire.h>

bool is_usable(const aw_call *call);

/* A zeroed set is empty. */
typedef struct {
    uint64_t *bits; /* By the call's index. */
    size_t word_count;
    size_t count;
} unusable_calls;

void note_call_status(unusable_calls *set, const aw_call *call);

/* Frees the set, and returns the exit status that it calls for. */
int settle_calls(unusable_calls *set);

#endif
