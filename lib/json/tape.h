/* Finds its way on a whole tape, where a value is known by its first token.
 *
 * Every function accepts NULL for a value that is not there, so lookups chain. Those that read a
 * scalar's contents mark it as used. */
#ifndef AW_JSON_TAPE_H
#define AW_JSON_TAPE_H

#include "base/arena.h"
#include "json/number.h"
#include "json/string.h"

static inline bool aw_tape_is(const aw_token *value, aw_token_kind kind)
{
    return value && value->kind == kind;
}

/* The token after the whole of `value`, which is not NULL. */
static inline aw_token *aw_tape_after(aw_token *value)
{
    return value + 1 + (aw_token_opens(value) ? value->len : 0);
}

/* An array's first item; NULL if it has none, or is no array. */
static inline aw_token *aw_tape_first_item(aw_token *array)
{
    return array && array->kind == AW_TOKEN_ARRAY && array->len > 1 ? array + 1 : NULL;
}

static inline aw_token *aw_tape_next_item(aw_token *item)
{
    item = aw_tape_after(item);
    return item->kind == AW_TOKEN_ARRAY_END ? NULL : item;
}

/* An object's first key; NULL if it has none, or is no object. A key's value follows it. */
static inline aw_token *aw_tape_first_key(aw_token *object)
{
    return object && object->kind == AW_TOKEN_OBJECT && object->len > 1 ? object + 1 : NULL;
}

static inline aw_token *aw_tape_next_key(aw_token *key)
{
    key = aw_tape_after(key + 1);
    return key->kind == AW_TOKEN_KEY ? key : NULL;
}

/* Whether a string or key, which is not NULL, decodes to `text`. */
AW_INLINE bool aw_tape_spells(const aw_token *token, aw_str text)
{
    if (AW_UNLIKELY(token->flags & AW_TOKEN_ESCAPED))
        return aw_string_equals(aw_token_raw(token), text);
    return token->len == text.len && !memcmp(token->text, text.data, text.len);
}

/* Whether `object` is one whose keys may be escaped or repeated. */
AW_INLINE bool aw_tape_may_repeat(const aw_token *object)
{
    return aw_tape_is(object, AW_TOKEN_OBJECT) && !object[object->len].len;
}

/* aw_tape_find() for such an object. */
aw_token *aw_tape_find_last(aw_token *object, aw_str name);

/* A member, even if it is null. Of a repeated key, the last. */
AW_INLINE aw_token *aw_tape_find(aw_token *object, aw_str name)
{
    if (!aw_tape_is(object, AW_TOKEN_OBJECT) || object[object->len].len & aw_key_class(name))
        return NULL;
    const aw_token *end = object + object->len;
    if (AW_UNLIKELY(!end->len))
        return aw_tape_find_last(object, name);
    for (aw_token *key = object + 1; key < end; key = aw_tape_after(key + 1))
        if (key->len == name.len && !memcmp(key->text, name.data, name.len))
            return key + 1;
    return NULL;
}

AW_INLINE aw_token *aw_tape_member(aw_token *object, const char *name)
{
    return aw_tape_find(object, (aw_str){name, strlen(name)});
}

/* A member; NULL also if it is null, which protocols write for "absent". */
AW_INLINE aw_token *aw_tape_get(aw_token *object, const char *name)
{
    aw_token *value = aw_tape_member(object, name);

    return aw_tape_is(value, AW_TOKEN_NULL) ? NULL : value;
}

/* A member; NULL also if it is of another kind. */
AW_INLINE aw_token *aw_tape_get_kind(aw_token *object, const char *name, aw_token_kind kind)
{
    aw_token *value = aw_tape_member(object, name);

    return aw_tape_is(value, kind) ? value : NULL;
}

/* Whether `value` is the string `text`. */
AW_INLINE bool aw_tape_equals(aw_token *value, const char *text)
{
    if (!aw_tape_is(value, AW_TOKEN_STRING))
        return false;
    value->used = true;
    return aw_tape_spells(value, (aw_str){text, strlen(text)});
}

/* Whether `value` is a number that is exactly an int64_t. */
static inline bool aw_tape_int(aw_token *value, int64_t *result)
{
    if (!aw_tape_is(value, AW_TOKEN_NUMBER))
        return false;
    value->used = true;
    if (value->len > sizeof(uint64_t) || value->flags & AW_TOKEN_FRACTION || *value->text == '-')
        return aw_number_to_int(aw_token_raw(value), result);
    *result = (int64_t)aw_short_number(aw_token_raw(value));
    return true;
}

/* A string or key, decoded: in place if it has no escape, else in `arena`. Absent for any other
 * kind. Invalid UTF-8 passes through. */
aw_str aw_tape_text(aw_heap *heap, aw_arena *arena, aw_token *value);

enum { AW_LONGEST_WORD = 384 };

typedef struct aw_word {
    char text[AW_LONGEST_WORD + AW_PAD];
} aw_word;

/* The same for a name, which is not NULL, with no allocation. One too long for `room` stays raw. */
static inline aw_str aw_tape_word(const aw_token *name, aw_word *room)
{
    if (!(name->flags & AW_TOKEN_ESCAPED) || name->len > AW_LONGEST_WORD)
        return aw_token_raw(name);
    return (aw_str){room->text, aw_string_decode(aw_token_raw(name), room->text)};
}

/* Gives a key another name, which has no escape. */
void aw_tape_rename(aw_token *key, aw_str name);

/* The value as written. Absent for NULL. */
aw_str aw_tape_json(aw_token *value);

/* The value's tokens, with offsets that count from its first byte. It is not NULL. */
aw_token_span aw_tape_span(aw_token *value);

#endif
