/* What aw_schema_options holds. */
#ifndef AW_SCHEMA_OPTIONS_H
#define AW_SCHEMA_OPTIONS_H

#include "base/arena.h"

#include <agentwire/schema.h>

enum { AW_SCHEMA_LIMITS = AW_SCHEMA_MAX_HELD_BYTES + 1 };

typedef struct aw_ref_dir {
    aw_str uri;
    const char *folder;
    const struct aw_ref_dir *next;
} aw_ref_dir;

struct aw_schema_options {
    aw_heap heap;
    aw_arena arena;
    aw_draft draft;
    bool formats;
    uint32_t limits[AW_SCHEMA_LIMITS];
    const aw_ref_dir *ref_dirs;
};

extern const aw_schema_options aw_default_schema_options;

#endif
