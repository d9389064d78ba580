/* The events, diagnostics among them, that wait for the caller. */
#ifndef AW_EVENT_QUEUE_H
#define AW_EVENT_QUEUE_H

#include "base/arena.h"
#include "event/frame.h"
#include "event/rule.h"
#include "event/time.h"

enum { AW_LONGEST_MESSAGE = 1000 };

typedef struct aw_queue {
    aw_heap *heap;
    aw_event *events;
    size_t count;
    size_t taken;
    size_t capacity;
    aw_arena arena; /* For what the events point to. It is emptied with the queue. */
    aw_event_set wanted;
    aw_position position;  /* Given to each new event. */
    const aw_frame *frame; /* The one being decoded, or NULL. */

    aw_str time_key;      /* The dialect's. */
    aw_time stated_time;  /* By the frame, if it `has_sought_time`. */
    bool has_sought_time; /* That is left until it is needed, which it never is for a delta. */
    aw_time arrival;      /* As the caller gave it. */
    bool has_own_clock;   /* The first record stated a time. One stream never mixes the two. */

    bool linting;
    const aw_rule_override *overrides; /* Those of the dialect that is linted, or NULL. */
    /* When linting, this takes each diagnostic that is raised, and adds what should be delivered.
     */
    void (*review)(void *reviewer, aw_rule rule, aw_position where, const char *format,
                   va_list values);
    void *reviewer;
    bool broken;
    bool has_blamed_call; /* A dialect has reported why a call is spoilt, in a sound stream. */
    uint64_t fault_count; /* Diagnostics raised, whether or not they were delivered. */
    bool raised[AW_RULE_COUNT];
} aw_queue;

static inline bool aw_queue_wants(const aw_queue *queue, aw_event_kind kind)
{
    return queue->wanted & AW_WANT(kind);
}

/* Adds an event for the caller to fill. NULL if it is not wanted, or on failure. */
static inline aw_event *aw_queue_add(aw_queue *queue, aw_event_kind kind)
{
    if (!aw_queue_wants(queue, kind) || AW_UNLIKELY(queue->heap->failure) ||
        !AW_RESERVE(queue->heap, queue->events, queue->capacity, queue->count + 1))
        return NULL;
    aw_event *event = &queue->events[queue->count++];
    *event = (aw_event){.kind = kind, .position = queue->position};
    return event;
}

/* The time that the frame states, and the one that its events have. */
aw_time aw_queue_stated_time(aw_queue *queue);
aw_time aw_queue_time(aw_queue *queue);

/* aw_queue_add() for an event that has a time. No delta may cause one, as the fast path takes those
 * without reading their times. */
aw_event *aw_queue_add_timed(aw_queue *queue, aw_event_kind kind);

/* Copies into the arena, for the event that was just added. On failure that event is dropped, so an
 * event has been given if, and only if, the heap is sound after its last copy. */
aw_str aw_queue_copy(aw_queue *queue, aw_str text);
const void *aw_queue_copy_object(aw_queue *queue, const void *object, size_t size);

/* `text`, or a copy of it with U+FFFD for what is not UTF-8, which draws a warning. */
aw_str aw_queue_repair(aw_queue *queue, aw_str text);

/* The same for text that is stated again and again: it warns only until `*warned` is set. */
aw_str aw_queue_repair_once(aw_queue *queue, aw_str text, bool *warned);

/* An aw_severity, or AW_SILENT. */
static inline int aw_queue_severity(const aw_queue *queue, aw_rule rule)
{
    return queue->linting ? aw_rule_linting_severity(rule, queue->overrides)
                          : aw_rules[rule].reading;
}

/* Whether raising `rule` can have any effect, for checks that cost something. */
bool aw_queue_minds(const aw_queue *queue, aw_rule rule);

AW_PRINTF(2, 0)
void aw_word_diagnostic(char message[AW_LONGEST_MESSAGE], const char *format, va_list values);

/* Adds a copy of `diagnostic`, with the id, severity and hint of `rule`. */
void aw_queue_add_diagnostic(aw_queue *queue, aw_rule rule, aw_position where,
                             aw_diagnostic diagnostic);

/* Raises a diagnostic at the token `where` of the frame, or at the frame if that is NULL. */
AW_PRINTF(4, 5)
void aw_report(aw_queue *queue, aw_rule rule, const aw_token *where, const char *format, ...);

AW_PRINTF(4, 5)
void aw_report_at(aw_queue *queue, aw_rule rule, aw_position where, const char *format, ...);

/* Makes room for new events, once all were taken. */
void aw_queue_reset(aw_queue *queue);

/* Forgets the stream. Only the buffers stay. */
void aw_queue_restart(aw_queue *queue);

void aw_queue_free(aw_queue *queue);

#endif
