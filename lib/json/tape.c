#include "json/tape.h"

aw_token *aw_tape_find_last(aw_token *object, aw_str name)
{
    aw_token *found = NULL;

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key))
        if (aw_tape_spells(key, name))
            found = key + 1;
    return found;
}

void aw_tape_rename(aw_token *key, aw_str name)
{
    *key = (aw_token){name.data, (uint32_t)name.len, 0, AW_TOKEN_KEY, false};
    while (key->kind == AW_TOKEN_KEY)
        key = aw_tape_after(key + 1);
    key->len = 0; /* The object may now have the name twice. */
}

aw_str aw_tape_text(aw_heap *heap, aw_arena *arena, aw_token *value)
{
    if (!aw_tape_is(value, AW_TOKEN_STRING) && !aw_tape_is(value, AW_TOKEN_KEY))
        return AW_NO_STR;
    value->used = true;
    return aw_string_text(heap, arena, value);
}

aw_str aw_tape_json(aw_token *value)
{
    if (!value)
        return AW_NO_STR;
    value->used = true;
    if (aw_token_opens(value))
        return aw_str_between(value->text, value[value->len].text + 1);
    if (value->kind == AW_TOKEN_STRING || value->kind == AW_TOKEN_KEY)
        return (aw_str){value->text - 1, (size_t)value->len + 2};
    return aw_token_raw(value);
}

aw_token_span aw_tape_span(aw_token *value)
{
    return (aw_token_span){value, (size_t)(aw_tape_after(value) - value), aw_tape_json(value).data,
                           0};
}
