/* Reading a record's fields, as every dialect does. Text lasts as long as the record. */
#ifndef AW_DIALECT_FIELDS_H
#define AW_DIALECT_FIELDS_H

#include "dialect/dialect.h"
#include "json/tape.h"

/* A string, decoded; absent for anything else. Invalid UTF-8 passes through. */
static inline aw_str aw_text_of(aw_decoder *decoder, aw_token *value)
{
    if (!value)
        return AW_NO_STR;
    if (value->kind != AW_TOKEN_STRING || value->flags & AW_TOKEN_ESCAPED)
        return aw_tape_text(decoder->heap, &decoder->queue->arena, value);
    value->used = true;
    return aw_token_raw(value);
}

/* The string under `key`, decoded; absent if there is none. */
AW_INLINE aw_str aw_text_field(aw_decoder *decoder, aw_token *object, const char *key)
{
    return aw_text_of(decoder, aw_tape_member(object, key));
}

/* A whole number that is not negative; 0 for anything else. */
static inline uint64_t aw_count_of(aw_token *value)
{
    int64_t count;

    return aw_tape_int(value, &count) && count > 0 ? (uint64_t)count : 0;
}

AW_INLINE uint64_t aw_count_field(aw_token *object, const char *key)
{
    return aw_count_of(aw_tape_member(object, key));
}

/* Reports that `key` is missing from `object`, or is not `expected`, such as "a string". */
void aw_report_unreadable(aw_decoder *decoder, aw_token *object, const char *key,
                          const char *expected);

/* Raises a diagnostic, as aw_report() does, about something that may have been a call. */
#define AW_REPORT_LOSS(decoder, ...) \
    (aw_sink_lose_call((decoder)->sink), aw_report((decoder)->queue, __VA_ARGS__))

/* Reports evidence, at `where` if that is not NULL, that a whole call is missing. */
#define AW_REPORT_LOST_CALL(decoder, ...) AW_REPORT_LOSS(decoder, AW_RULE_CALL_LOST, __VA_ARGS__)

/* Reports that a record restates a call otherwise than it was streamed, and revokes the call. */
void aw_report_contradiction(aw_decoder *decoder, aw_item call, const aw_token *where,
                             const char *what);

/* The string under `key`; otherwise reports it, and returns NULL. */
AW_INLINE aw_token *aw_need_string(aw_decoder *decoder, aw_token *object, const char *key)
{
    aw_token *value = aw_tape_get_kind(object, key, AW_TOKEN_STRING);

    if (!value)
        aw_report_unreadable(decoder, object, key, "a string");
    return value;
}

/* The same, decoded; otherwise absent. */
AW_INLINE aw_str aw_need_text(aw_decoder *decoder, aw_token *object, const char *key)
{
    return aw_text_of(decoder, aw_need_string(decoder, object, key));
}

/* Finds the string `type` in a table whose rows, of `row_size` bytes, start with an aw_str name.
 * Returns the row, or NULL. Use AW_FIND_TYPE. */
AW_INLINE const void *aw_find_type(aw_token *type, const void *rows, size_t count, size_t row_size)
{
    aw_word room;

    if (!aw_tape_is(type, AW_TOKEN_STRING))
        return NULL;
    type->used = true;
    aw_str word = aw_tape_word(type, &room);
    /* Unrolled, each row's name is a constant. */
#pragma GCC unroll 48
    for (size_t i = 0; i < count; i++) {
        const aw_str *name = (const aw_str *)((const char *)rows + i * row_size);
        if (name->len == word.len && !memcmp(word.data, name->data, name->len))
            return name;
    }
    return NULL;
}

/* The same, for a name that only resembles one in the table. Use AW_FIND_RESEMBLING_TYPE. */
const aw_str *aw_find_resembling_type(aw_token *type, const void *rows, size_t count,
                                      size_t row_size);

/* Reports a record whose `type` is missing or not in such a table. Use AW_REPORT_TYPE. */
void aw_report_type(aw_decoder *decoder, aw_token *record, const void *rows, size_t count,
                    size_t row_size);

#define AW_FIND_TYPE(type, table) aw_find_type(type, table, AW_COUNT(table), sizeof((table)[0]))
#define AW_FIND_RESEMBLING_TYPE(type, table) \
    aw_find_resembling_type(type, table, AW_COUNT(table), sizeof((table)[0]))
#define AW_REPORT_TYPE(decoder, record, table) \
    aw_report_type(decoder, record, table, AW_COUNT(table), sizeof((table)[0]))

/* A row's name, for a static table. */
#define AW_TYPE_NAME(literal)        \
    {                                \
        literal, sizeof(literal) - 1 \
    }

#endif
