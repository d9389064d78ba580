/* A binary member is base64 on the wire. An SDK decodes it, and each language then logs it in its
 * own way. */
#include "dialect/bedrock/bedrock.h"

#include "base/base64.h"

static bool add_byte(aw_heap *heap, aw_buf *out, aw_token *number)
{
    int64_t byte;

    return aw_tape_int(number, &byte) && byte >= 0 && byte <= UINT8_MAX &&
           aw_buf_push(heap, out, (char)byte);
}

static bool read_list(aw_heap *heap, aw_buf *out, aw_token *list)
{
    for (aw_token *item = aw_tape_first_item(list); item; item = aw_tape_next_item(item))
        if (!add_byte(heap, out, item))
            return false;
    return true;
}

/* JavaScript's Uint8Array: {"0":123,"1":34}. */
static bool read_indexed(aw_heap *heap, aw_buf *out, aw_token *object)
{
    uint64_t index;

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key))
        if (!aw_str_to_count(aw_token_raw(key), &index) || index != out->len ||
            !add_byte(heap, out, key + 1))
            return false;
    return true;
}

/* Base64, or JSON text that was decoded for the log. */
static bool read_string(aw_heap *heap, aw_buf *out, aw_token *string)
{
    aw_arena arena = {0};
    aw_str text = aw_tape_text(heap, &arena, string);
    bool is_read = aw_str_starts_with(text, AW_STR("{")) ? aw_buf_append(heap, out, text)
                                                         : aw_base64_decode(heap, out, text);

    aw_arena_free(heap, &arena);
    return is_read;
}

bool aw_bedrock_read_bytes(aw_heap *heap, aw_buf *out, aw_token *value)
{
    out->len = 0;
    if (aw_tape_equals(aw_tape_get(value, "type"), "Buffer"))
        value = aw_tape_get(value, "data");
    if (aw_tape_is(value, AW_TOKEN_STRING))
        return read_string(heap, out, value);
    if (aw_tape_is(value, AW_TOKEN_ARRAY))
        return read_list(heap, out, value);
    return aw_tape_is(value, AW_TOKEN_OBJECT) && read_indexed(heap, out, value);
}
