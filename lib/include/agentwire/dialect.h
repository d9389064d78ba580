/* The protocols that the library knows, and what each can do. */
#ifndef AGENTWIRE_DIALECT_H
#define AGENTWIRE_DIALECT_H

#include <agentwire/event.h>

AW_BEGIN_DECLS

/* It is in static storage, and may gain members at its end. */
typedef struct aw_dialect_info {
    const char *name;
    bool can_write; /* Any stream can be converted to it. Otherwise it can only be copied. */
    aw_framing usual_framing;
    bool names_events;         /* In SSE, an event's name repeats its record's type. */
    bool ends_with_done;       /* In SSE, [DONE] follows each response. */
    bool replies_in_one_chunk; /* A reply that was not streamed is also a stream of one record. */
    bool exits_with_failure;   /* Its producer exits with 1 if, and only if, a run failed. */
    /* A header with which a server announces the dialect, or NULL for both. */
    const char *header_name, *header_value;
} aw_dialect_info;

/* NULL past the last. */
AW_API const aw_dialect_info *aw_dialect_at(size_t index);

/* NULL if there is none of that name, or `name` is NULL. */
AW_API const aw_dialect_info *aw_dialect_find(const char *name);

/* The same as aw_dialect_at(), for the name alone. */
AW_API const char *aw_dialect_name(size_t index);

AW_END_DECLS

#endif
