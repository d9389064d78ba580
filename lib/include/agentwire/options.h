/* How a reader reads. A reader copies its options, so they may be freed once it is made. */
#ifndef AGENTWIRE_OPTIONS_H
#define AGENTWIRE_OPTIONS_H

#include <agentwire/dialect.h>
#include <agentwire/tools.h>

AW_BEGIN_DECLS

typedef struct aw_options aw_options;

/* Past one, the reader raises a limit/ error at once. */
typedef enum aw_limit {
    AW_LIMIT_RECORD,    /* Bytes of one record: 64 MiB. The record is lost. */
    AW_LIMIT_ARGUMENTS, /* Bytes kept of one call's arguments: 64 MiB. The call is truncated. */
    AW_LIMIT_DEPTH,     /* Nesting of a record or of arguments: 512. */
    AW_LIMIT_OPEN,      /* Calls and messages open at once: 10,000. Reading stops. */
    AW_LIMIT_MEMORY,    /* Bytes held by the reader: 1 GiB. Reading stops. */
} aw_limit;

/* Returns the defaults, or NULL if memory ran out. Readers use `allocator` too. */
AW_API aw_options *aw_options_new(const aw_allocator *allocator);

AW_API void aw_options_free(aw_options *options);

/* Names the dialect, which is otherwise detected. Returns AW_OK, or AW_ERR_USAGE if there is none
 * of that name. */
AW_API aw_status aw_options_set_dialect(aw_options *options, const char *name);

/* The events to deliver, AW_WANT_DEFAULT unless set. The others cost nothing. */
AW_API void aw_options_set_events(aw_options *options, aw_event_set events);

/* Whether tools' results come with their text, as they do by default. Without it they may be empty,
 * and a caller that only counts them reads a log faster. */
AW_API void aw_options_set_result_text(aw_options *options, bool wanted);

/* Schemas for the calls; they win over those that the stream carries. `tools` is not copied, and
 * must outlast the readers. */
AW_API void aw_options_set_tools(aw_options *options, const aw_tools *tools);

/* Whether `format` is asserted in the schemas that the stream carries, as it is by default. */
AW_API void aw_options_set_formats(aw_options *options, bool asserted);

/* Returns AW_OK, or AW_ERR_USAGE for 0, or for a record or arguments limit of 4 GiB or more. */
AW_API aw_status aw_options_set_limit(aw_options *options, aw_limit limit, size_t value);

/* Which alternative to read where a model gives several: 0 unless set. */
AW_API void aw_options_set_choice(aw_options *options, unsigned choice);

/* Turns the caches for repeating records off or on. The events are the same either way. */
AW_API void aw_options_set_caching(aw_options *options, bool caching);

AW_END_DECLS

#endif
