/* A tool call. It belongs to its reader, and lasts as long as the event or answer that gave it. */
#ifndef AGENTWIRE_CALL_H
#define AGENTWIRE_CALL_H

#include <agentwire/schema.h>
#include <agentwire/value.h>

AW_BEGIN_DECLS

typedef struct aw_call aw_call;

typedef enum aw_call_status {
    AW_CALL_OPEN,      /* Its arguments are still arriving. */
    AW_CALL_VALID,     /* Whole JSON that passes its schema. */
    AW_CALL_UNCHECKED, /* Whole JSON, and no schema is known. */
    AW_CALL_INVALID,   /* Whole JSON that fails its schema. */
    AW_CALL_UNDECIDED, /* Whole JSON, but its schema is broken, or too costly to check. */
    AW_CALL_MALFORMED, /* Closed, but not one JSON value, or it lacks its name or some part. */
    AW_CALL_TRUNCATED, /* Never closed, or cut by a limit. */
} aw_call_status;

typedef enum aw_call_flag {
    AW_CALL_SERVER = 1 << 0,        /* The provider runs it; the client must not. */
    AW_CALL_REPEAT = 1 << 1,        /* A closed call, sent again unchanged. */
    AW_CALL_FROM_SNAPSHOT = 1 << 2, /* Its arguments come from a message snapshot. */
    AW_CALL_CORRECTION = 1 << 3,    /* It replaces the call delivered earlier under its index. */
    AW_CALL_FREE_TEXT = 1 << 4,     /* The tool takes text: the arguments are one JSON string. */
    AW_CALL_ANSWERED = 1 << 5,      /* Its result has come. */
    AW_CALL_FAILED = 1 << 6,        /* The agent reported that result as an error. */
    AW_CALL_BUILT_IN = 1 << 7,      /* A provider's own tool, which the client must run. */
    AW_CALL_BROKEN_SCHEMA = 1 << 8, /* Its tool's schema cannot be used, so it is undecided. */
    AW_CALL_PROVISIONAL = 1 << 9,   /* Its producer may well replace its deltas when it ends. */
} aw_call_flag;

/* Counts the calls of a stream from 0, in order of first appearance. */
AW_API uint64_t aw_call_index(const aw_call *call);

/* Each is followed by a NUL, or absent if the stream gives none. */
AW_API aw_str aw_call_id(const aw_call *call);
AW_API aw_str aw_call_name(const aw_call *call);
AW_API aw_str aw_call_namespace(const aw_call *call); /* Tells apart tools of one name. */
AW_API aw_str aw_call_message_id(const aw_call *call);
AW_API aw_str aw_call_agent(const aw_call *call); /* The sub-agent that made the call. */

AW_API aw_call_status aw_call_get_status(const aw_call *call);

/* "valid", "unchecked" and so on, in static storage. */
AW_API const char *aw_call_status_name(aw_call_status status);

AW_API bool aw_call_has(const aw_call *call, aw_call_flag flag);

/* The joined text of the arguments, whatever it is. Absent if it was discarded. */
AW_API aw_str aw_call_text(const aw_call *call);

/* The arguments if they are whole JSON, where empty text stands for {}; otherwise absent. */
AW_API aw_str aw_call_json(const aw_call *call);

/* The same as a typed value, built on first use. NULL if `call` is, if aw_call_json() is absent,
 * or if memory ran out, which the reader's next call reports. */
AW_API const aw_value *aw_call_args(const aw_call *call);

/* What is wrong with a call that is neither valid nor unchecked. Returns how many there are. */
AW_API size_t aw_call_violations(const aw_call *call, const aw_violation **violations);

/* The tool's result; absent until it has come. */
AW_API aw_str aw_call_result(const aw_call *call);

/* When the call was opened, as in aw_event.time_us, and how long it was from then to its result.
 * Each returns false if that is not known. */
AW_API bool aw_call_start_time(const aw_call *call, uint64_t *us);
AW_API bool aw_call_duration(const aw_call *call, uint64_t *us);

/* What the tool has printed so far, rebuilt from its snapshots; absent if it sent none. */
AW_API aw_str aw_call_output(const aw_call *call);

AW_END_DECLS

#endif
