#include "lint/cascade.h"

static char lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

static void note_lost(aw_cascade *cascade, const aw_frame *frame, bool lost_its_id)
{
    aw_str text = frame ? frame->record.text : AW_NO_STR;

    cascade->lost_len = text.len < sizeof cascade->lost ? text.len : sizeof cascade->lost;
    for (size_t i = 0; i < cascade->lost_len; i++)
        cascade->lost[i] = lower(text.data[i]);
    cascade->lost_its_id = lost_its_id;
}

/* Whether the lost record may have named what the message quotes first. */
static bool lost_record_names(const aw_cascade *cascade, const char *message)
{
    const char *open = strchr(message, '"');
    const char *close = open ? strchr(open + 1, '"') : NULL;
    char id[sizeof cascade->lost];
    size_t len = 0;

    if (!close || cascade->lost_its_id)
        return true;
    for (; open <= close && len < sizeof id; open++)
        id[len++] = lower(*open);
    return aw_str_contains((aw_str){cascade->lost, cascade->lost_len}, (aw_str){id, len});
}

/* A start or an end that could not be read leaves its partner alone, once. */
static bool misses_lost_record(aw_cascade *cascade, aw_rule rule, const char *message)
{
    aw_str lost = {cascade->lost, cascade->lost_len};
    bool was_start =
        aw_str_contains(lost, AW_STR("_start")) || aw_str_contains(lost, AW_STR(".added"));
    bool was_end = aw_str_contains(lost, AW_STR("_end")) ||
                   aw_str_contains(lost, AW_STR("_stop")) ||
                   aw_str_contains(lost, AW_STR("_finished"));
    bool misses;

    switch (rule) {
    case AW_RULE_NO_RUN:
    case AW_RULE_OUTSIDE_RUN:
        misses = aw_str_contains(lost, AW_STR("run_start")) ||
                 aw_str_contains(lost, AW_STR("session_start"));
        break;
    case AW_RULE_NOT_OPEN:
    case AW_RULE_STRAY_END:
    case AW_RULE_UNANNOUNCED:
        misses = was_start;
        break;
    case AW_RULE_LEFT_OPEN:
    case AW_RULE_UNCLOSED:
        misses = was_end;
        break;
    default:
        misses = rule == AW_RULE_UNPAIRED && (was_start || was_end);
    }
    if (!misses || !lost_record_names(cascade, message))
        return false;
    cascade->lost_len = 0;
    return true;
}

static bool covers_shape(aw_cascade *cascade, const aw_queue *queue, aw_rule rule, aw_harm harm)
{
    switch (rule) {
    case AW_RULE_MISSING_FIELD:
    case AW_RULE_WRONG_VALUE:
        cascade->harm = harm > cascade->harm ? harm : cascade->harm;
        if (harm == AW_HARM_IDENTITY)
            note_lost(cascade, queue->frame, true);
        return false;
    case AW_RULE_UNKNOWN_VARIANT:
        cascade->has_unknown_variant = true;
        return false;
    case AW_RULE_UNKNOWN_TYPE:
        return cascade->has_unknown_variant;
    case AW_RULE_UNREADABLE_FIELD:
        note_lost(cascade, queue->frame, cascade->harm == AW_HARM_IDENTITY);
        return cascade->harm != AW_HARM_NONE;
    case AW_RULE_VERSION:
        return cascade->harm != AW_HARM_NONE;
    default:
        return false;
    }
}

bool aw_cascade_covers(aw_cascade *cascade, const aw_queue *queue, aw_rule rule, aw_harm harm,
                       const char *message)
{
    if (cascade->record_offset != queue->position.offset) {
        cascade->record_offset = queue->position.offset;
        cascade->harm = AW_HARM_NONE;
        cascade->has_unknown_variant = cascade->misordered = false;
    }
    if (aw_rule_is_in(rule, "shape/"))
        return covers_shape(cascade, queue, rule, harm);
    if (rule == AW_RULE_SYNTAX || rule == AW_RULE_DAMAGED_FRAME)
        note_lost(cascade, queue->frame, false);
    bool follows_merge = cascade->merged && rule == AW_RULE_CALL_MALFORMED;
    cascade->merged = rule == AW_RULE_ARGUMENTS_MERGED;
    if (follows_merge)
        return true;
    if (aw_rule_is_in(rule, "state/"))
        return cascade->harm >= AW_HARM_CONTENT;
    if (rule == AW_RULE_CALL_TRUNCATED)
        return cascade->misordered;
    if (!aw_rule_is_in(rule, "order/") || aw_queue_severity(queue, rule) != AW_ERROR)
        return false;
    cascade->misordered = true;
    return cascade->harm >= AW_HARM_PLACING ||
           (cascade->lost_len && misses_lost_record(cascade, rule, message));
}
