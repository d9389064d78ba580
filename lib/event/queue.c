#include "event/queue.h"

#include "base/error.h"
#include "base/utf8.h"
#include "json/tape.h"

#include <stdio.h>

enum { LARGEST_KEPT_QUEUE = 4096 };

aw_time aw_queue_stated_time(aw_queue *queue)
{
    if (!queue->frame)
        return (aw_time){0};
    if (!queue->has_sought_time)
        queue->stated_time = aw_time_of(
            queue->time_key.data ? aw_tape_find(queue->frame->root, queue->time_key) : NULL);
    queue->has_sought_time = true;
    return queue->stated_time;
}

aw_time aw_queue_time(aw_queue *queue)
{
    return queue->arrival.is_known && !queue->has_own_clock ? queue->arrival
                                                            : aw_queue_stated_time(queue);
}

aw_event *aw_queue_add_timed(aw_queue *queue, aw_event_kind kind)
{
    aw_event *event = aw_queue_add(queue, kind);

    if (event) {
        aw_time time = aw_queue_time(queue);
        event->has_time = time.is_known;
        event->time_us = time.us;
    }
    return event;
}

aw_str aw_queue_copy(aw_queue *queue, aw_str text)
{
    bool was_sound = !queue->heap->failure;

    if (!text.data)
        return AW_NO_STR;
    text = aw_arena_copy(queue->heap, &queue->arena, text);
    if (AW_UNLIKELY(queue->heap->failure) && was_sound && queue->count > queue->taken)
        queue->count--;
    return text;
}

const void *aw_queue_copy_object(aw_queue *queue, const void *object, size_t size)
{
    return aw_queue_copy(queue, (aw_str){object, size}).data;
}

aw_str aw_queue_repair(aw_queue *queue, aw_str text)
{
    return aw_utf8_is_valid(text) ? text : aw_queue_repair_once(queue, text, &(bool){false});
}

aw_str aw_queue_repair_once(aw_queue *queue, aw_str text, bool *warned)
{
    aw_buf repaired = {0};

    if (aw_utf8_is_valid(text))
        return text;
    if (!*warned)
        aw_report(queue, AW_RULE_INVALID_UTF8, NULL, "invalid UTF-8 is read as U+FFFD");
    *warned = true;
    aw_utf8_append_repaired(queue->heap, &repaired, text);
    text = aw_arena_copy(queue->heap, &queue->arena, aw_buf_view(&repaired));
    aw_buf_free(queue->heap, &repaired);
    return text;
}

bool aw_queue_minds(const aw_queue *queue, aw_rule rule)
{
    int severity = aw_queue_severity(queue, rule);

    return severity != AW_SILENT &&
           (severity == AW_ERROR || queue->linting || !queue->raised[rule]);
}

void aw_word_diagnostic(char message[AW_LONGEST_MESSAGE], const char *format, va_list values)
{
    vsnprintf(message, AW_LONGEST_MESSAGE, format, values);
    aw_make_printable(message, strlen(message));
}

void aw_queue_add_diagnostic(aw_queue *queue, aw_rule rule, aw_position where,
                             aw_diagnostic diagnostic)
{
    aw_event *event = aw_queue_add(queue, AW_EVENT_DIAGNOSTIC);

    diagnostic.severity = (aw_severity)aw_queue_severity(queue, rule);
    queue->broken |= diagnostic.severity == AW_ERROR && aw_rule_breaks_stream(rule);
    if (!event)
        return;
    diagnostic.rule = aw_rules[rule].id;
    diagnostic.hint = aw_rule_advice(rule, queue->overrides);
    diagnostic.message = aw_queue_copy(queue, aw_str_from(diagnostic.message)).data;
    diagnostic.excerpt = aw_queue_copy(queue, aw_str_from(diagnostic.excerpt)).data;
    event->position = where;
    event->diagnostic = aw_queue_copy_object(queue, &diagnostic, sizeof diagnostic);
}

AW_PRINTF(4, 0)
static void raise_rule(aw_queue *queue, aw_rule rule, aw_position where, const char *format,
                       va_list values)
{
    char message[AW_LONGEST_MESSAGE];

    if (!aw_queue_minds(queue, rule))
        return;
    queue->raised[rule] = true;
    queue->fault_count++;
    if (queue->review) {
        queue->review(queue->reviewer, rule, where, format, values);
        return;
    }
    aw_word_diagnostic(message, format, values);
    aw_queue_add_diagnostic(queue, rule, where, (aw_diagnostic){.message = message, .count = 1});
}

void aw_report(aw_queue *queue, aw_rule rule, const aw_token *where, const char *format, ...)
{
    aw_position position = queue->position;
    va_list values;

    if (where && queue->frame) {
        bool quoted = where->kind == AW_TOKEN_STRING || where->kind == AW_TOKEN_KEY;
        position = aw_frame_locate(queue->frame, where->text - quoted);
    }
    va_start(values, format);
    raise_rule(queue, rule, position, format, values);
    va_end(values);
}

void aw_report_at(aw_queue *queue, aw_rule rule, aw_position where, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    raise_rule(queue, rule, where, format, values);
    va_end(values);
}

void aw_queue_reset(aw_queue *queue)
{
    if (queue->capacity > LARGEST_KEPT_QUEUE)
        aw_queue_free(queue);
    queue->count = 0;
    queue->taken = 0;
    if (queue->arena.used)
        aw_arena_reset(queue->heap, &queue->arena);
}

void aw_queue_restart(aw_queue *queue)
{
    aw_queue_reset(queue);
    *queue =
        (aw_queue){queue->heap, queue->events, .capacity = queue->capacity, .arena = queue->arena};
}

void aw_queue_free(aw_queue *queue)
{
    aw_free(queue->heap, queue->events);
    aw_arena_free(queue->heap, &queue->arena);
    queue->events = NULL;
    queue->capacity = 0;
}
