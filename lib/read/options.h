/* What aw_options holds. */
#ifndef AW_READ_OPTIONS_H
#define AW_READ_OPTIONS_H

#include "read/inspector.h"

#include <agentwire/options.h>

struct aw_options {
    aw_allocator allocator;
    const aw_dialect *dialect; /* NULL to detect it. */
    aw_event_set events;
    const aw_tools *tools;
    size_t limits[AW_LIMIT_MEMORY + 1];
    unsigned choice;
    bool ignores_formats;
    bool omits_result_text;
    bool caching;
    const aw_inspector *inspector; /* NULL unless linting. */
};

/* With no allocator. */
extern const aw_options aw_default_options;

#endif
