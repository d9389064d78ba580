/* What the library makes of an input, as text. twin.c is built twice: with the library under test,
 * and into a shared object that hides a copy built with AW_PORTABLE. */
#ifndef FUZZ_SUPPORT_TWIN_H
#define FUZZ_SUPPORT_TWIN_H

#include "base/buf.h"

#include <agentwire.h>

typedef struct {
    const char *dialect; /* NULL to detect it. */
    const char *tools;   /* A catalogue's JSON, or NULL. Always the same one. */
    aw_event_set events;
    size_t limits[AW_LIMIT_MEMORY + 1]; /* 0 for the default. */
    unsigned choice;
    bool caching;
} reader_setup;

typedef struct {
    aw_reader *(*new_reader)(const reader_setup *setup);
    void (*trace_json)(aw_heap *heap, aw_str text, size_t step, aw_buf *trace);
    void (*trace_stream)(aw_heap *heap, const reader_setup *setup, aw_str stream, size_t step,
                         aw_buf *trace);
} twin;

extern const twin vector_twin;
AW_API extern const twin portable_twin;

#endif
