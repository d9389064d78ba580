#include "event/edit.h"

#include "json/tape.h"

#define NAME(names, value) ((size_t)(value) < AW_COUNT(names) ? (names)[value] : "unknown")

const char *aw_event_kind_name(aw_event_kind kind)
{
    static const char *const names[] = {
        "diagnostic",     "run_start", "run_end",     "step_start", "step_end",   "message_start",
        "text",           "reasoning", "message_end", "signature",  "call_start", "call_delta",
        "call_violation", "call",      "call_output", "result",     "call_done",  "field_start",
        "field_text",     "field_end", "usage",       "other",      "record",     "native",
    };

    _Static_assert(AW_COUNT(names) == AW_EVENT_NATIVE + 1, "every kind has a name");
    return NAME(names, kind);
}

const char *aw_severity_name(aw_severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};

    return NAME(names, severity);
}

const char *aw_finish_name(aw_finish finish)
{
    static const char *const names[] = {"none",        "stop",      "length", "filtered",
                                        "interrupted", "cancelled", "failed", "truncated"};

    return NAME(names, finish);
}

const char *aw_call_status_name(aw_call_status status)
{
    static const char *const names[] = {"open",      "valid",     "unchecked", "invalid",
                                        "undecided", "malformed", "truncated"};

    return NAME(names, status);
}

const char *const aw_role_names[] = {"assistant", "user", "system",  "developer",
                                     "reasoning", "tool", "activity"};

aw_role aw_role_named(aw_str name)
{
    aw_role role = AW_BY_ASSISTANT;

    while (role < AW_BY_NOBODY && !aw_str_is(name, aw_role_names[role]))
        role++;
    return role;
}

aw_role aw_role_of(aw_token *message)
{
    const aw_token *name = aw_tape_get_kind(message, "role", AW_TOKEN_STRING);
    aw_word room;

    return name ? aw_role_named(aw_tape_word(name, &room)) : AW_BY_NOBODY;
}
