#include "json/writer.h"

#include "base/utf8.h"
#include "json/string.h"

#include <stdalign.h>
#include <yajl/yajl_gen.h>

/* yajl does not check its allocations. A generator makes two, of known size, and no more once it
 * prints through a callback, so they come from room that is there already. */
enum { GENERATOR_ROOM = 1024 };

enum { BLOCK = 64, STRING_PART = 512, LONGEST_ESCAPE = 6 };

/* yajl_gen_number() puts the punctuation, and hands its text to print() unread. It is given one of
 * these, in whose place print() writes the value. */
static const char string_mark[] = "s", raw_mark[] = "r";

struct aw_json {
    aw_heap own_heap;
    aw_heap *heap;
    yajl_gen generator;
    aw_buf output;
    aw_buf repaired;
    aw_str value; /* What the next mark stands for. */
    bool misused;
    size_t room_used;
    alignas(max_align_t) char room[GENERATOR_ROOM];
};

static void *take_room(void *context, size_t size)
{
    aw_json *json = context;
    size_t start = json->room_used;

    json->room_used += (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return json->room_used <= sizeof json->room ? json->room + start : NULL;
}

static void *never_resize(void *context, void *block, size_t size)
{
    (void)context, (void)block, (void)size;
    return NULL;
}

static void leave_room(void *context, void *block)
{
    (void)context, (void)block;
}

/* What one block of JSON text leaves to the next. */
typedef struct {
    uint64_t quoted;  /* All ones inside a string. */
    uint64_t escaped; /* 1 after a backslash. */
} string_state;

/* A bit for each byte of the block that is white space between tokens. */
AW_INLINE uint64_t find_gaps(string_state *state, const char *block)
{
    uint64_t quotes = 0, slashes = 0, spaces = 0;

    for (int i = 0; i < BLOCK; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(block + i);
        quotes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '"')) << i;
        slashes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '\\')) << i;
        spaces |= (uint64_t)aw_vec_mask(aw_vec_within(bytes, 0, ' ')) << i;
    }
    uint64_t escapes = aw_escape_starts(slashes & ~state->escaped);
    uint64_t quoted = quotes & ~(escapes << 1 | state->escaped);
    for (int shift = 1; shift < BLOCK; shift *= 2)
        quoted ^= quoted << shift;
    quoted ^= state->quoted;
    *state = (string_state){0 - (quoted >> (BLOCK - 1)), escapes >> (BLOCK - 1)};
    return spaces & ~quoted;
}

/* Copies a block without its gaps, and gives the new end. Both sides are padded. */
AW_INLINE char *close_gaps(char *to, const char *block, uint64_t gaps)
{
    for (uint64_t kept = ~gaps; kept;) {
        int start = __builtin_ctzll(kept);
        uint64_t after = kept + (1ULL << start);
        memcpy(to, block + start, BLOCK);
        to += (after ? __builtin_ctzll(after) : BLOCK) - start;
        kept &= after;
    }
    return to;
}

bool aw_json_append_compact(aw_heap *heap, aw_buf *buf, aw_str json)
{
    char tail[3 * BLOCK];
    string_state state = {0};

    if (!aw_buf_reserve(heap, buf, json.len))
        return false;
    char *to = buf->data + buf->len;
    for (; json.len >= sizeof tail - BLOCK; json = aw_str_skip(json, BLOCK))
        to = close_gaps(to, json.data, find_gaps(&state, json.data));
    /* The text has no padding, so its end is read from a copy. */
    if (json.len)
        memcpy(memset(tail, 0, sizeof tail), json.data, json.len);
    for (size_t at = 0; at < json.len; at += BLOCK) {
        uint64_t beyond = json.len - at < BLOCK ? UINT64_MAX << (json.len - at) : 0;
        to = close_gaps(to, tail + at, find_gaps(&state, tail + at) | beyond);
    }
    buf->len = (size_t)(to - buf->data);
    return true;
}

/* Writes the byte as a JSON string holds it, and gives the new end. */
static char *put_escaped(char *to, unsigned char byte)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char digits[] = "0123456789ABCDEF";

    if (byte < sizeof letters && letters[byte]) {
        *to++ = '\\';
        *to++ = letters[byte];
    } else if (byte < ' ') {
        const char escape[] = {'\\', 'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
        to = mempcpy(to, escape, sizeof escape);
    } else {
        *to++ = (char)byte;
    }
    return to;
}

/* `to` is padded, and has room for each byte's longest escape. */
static char *put_string_part(char *to, const char *at, const char *end)
{
    while (end - at >= AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(at);
        aw_vec marks = aw_vec_or(aw_vec_is(bytes, '"'), aw_vec_is(bytes, '\\'));
        unsigned special = aw_vec_mask(aw_vec_or(marks, aw_vec_within(bytes, 0, ' ' - 1)));
        unsigned plain = aw_first_bit(special | 1U << AW_VEC_SIZE);
        aw_vec_store(to, bytes);
        to += plain;
        at += plain;
        if (special)
            to = put_escaped(to, (unsigned char)*at++);
    }
    while (at < end)
        to = put_escaped(to, (unsigned char)*at++);
    return to;
}

/* The same spelling as yajl's, which goes a byte at a time. */
static void append_quoted(aw_heap *heap, aw_buf *buf, aw_str text)
{
    aw_buf_push(heap, buf, '"');
    for (size_t len; text.len; text = aw_str_skip(text, len)) {
        len = text.len < STRING_PART ? text.len : STRING_PART;
        if (!aw_buf_reserve(heap, buf, len * LONGEST_ESCAPE))
            return;
        char *end = put_string_part(buf->data + buf->len, text.data, text.data + len);
        buf->len = (size_t)(end - buf->data);
    }
    aw_buf_push(heap, buf, '"');
}

AW_NOINLINE static void print_piece(aw_json *json, const char *text, size_t len)
{
    if (text == string_mark)
        append_quoted(json->heap, &json->output, json->value);
    else if (text == raw_mark)
        aw_json_append_compact(json->heap, &json->output, json->value);
    else
        aw_buf_append(json->heap, &json->output, (aw_str){text, len});
}

/* yajl prints each quote, comma and colon on its own. */
static void print(void *context, const char *text, size_t len)
{
    aw_json *json = context;
    aw_buf *output = &json->output;

    if (len == 1 && text != string_mark && text != raw_mark && output->capacity - output->len > 1)
        output->data[output->len++] = *text;
    else
        print_piece(json, text, len);
}

static aw_json *start(aw_json *json, aw_heap *heap)
{
    if (!json)
        return NULL;
    json->heap = heap;
    json->generator =
        yajl_gen_alloc(&(yajl_alloc_funcs){take_room, never_resize, leave_room, json});
    if (!json->generator) {
        aw_json_free(json);
        return NULL;
    }
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
    return json;
}

aw_json *aw_json_new(const aw_allocator *allocator)
{
    aw_json *json = aw_heap_new_owner(allocator, sizeof *json);

    return start(json, (aw_heap *)json);
}

aw_json *aw_json_new_on(aw_heap *heap)
{
    return start(aw_alloc(heap, sizeof(aw_json)), heap);
}

void aw_json_free(aw_json *json)
{
    if (!json)
        return;
    aw_buf_free(json->heap, &json->output);
    aw_buf_free(json->heap, &json->repaired);
    if (json->heap == &json->own_heap)
        aw_heap_free_owner(json->heap);
    else
        aw_free(json->heap, json);
}

/* After a failure yajl is left alone: past its depth limit it would overrun its own stack. */
static void check(aw_json *json, yajl_gen_status status)
{
    json->misused |= status != yajl_gen_status_ok;
}

static aw_str as_utf8(aw_json *json, aw_str text)
{
    if (aw_utf8_is_valid(text))
        return text;
    json->repaired.len = 0;
    aw_utf8_append_repaired(json->heap, &json->repaired, text);
    return aw_buf_view(&json->repaired);
}

void aw_json_key(aw_json *json, aw_str key)
{
    key = as_utf8(json, key.data ? key : AW_STR(""));
    if (!json->misused)
        check(json, yajl_gen_string(json->generator, (const unsigned char *)key.data, key.len));
}

/* Writes the key, if there is one, and gives the generator for the value. */
static yajl_gen after_key(aw_json *json, const char *key)
{
    if (key)
        aw_json_key(json, aw_str_from(key));
    return json->generator;
}

static void put_value(aw_json *json, const char *key, const char *mark, aw_str value)
{
    after_key(json, key);
    json->value = as_utf8(json, value);
    if (!json->misused)
        check(json, yajl_gen_number(json->generator, mark, 1));
}

void aw_json_begin_object(aw_json *json, const char *key)
{
    if (!json->misused)
        check(json, yajl_gen_map_open(after_key(json, key)));
}

void aw_json_end_object(aw_json *json)
{
    if (!json->misused)
        check(json, yajl_gen_map_close(json->generator));
}

void aw_json_begin_array(aw_json *json, const char *key)
{
    if (!json->misused)
        check(json, yajl_gen_array_open(after_key(json, key)));
}

void aw_json_end_array(aw_json *json)
{
    if (!json->misused)
        check(json, yajl_gen_array_close(json->generator));
}

void aw_json_null(aw_json *json, const char *key)
{
    aw_json_raw(json, key, AW_STR("null"));
}

void aw_json_bool(aw_json *json, const char *key, bool value)
{
    aw_json_raw(json, key, value ? AW_STR("true") : AW_STR("false"));
}

/* yajl_gen_integer() would go through sprintf(). */
void aw_json_int(aw_json *json, const char *key, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    char *first = text + sizeof text;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    if (!json->misused)
        check(json,
              yajl_gen_number(after_key(json, key), first, (size_t)(text + sizeof text - first)));
}

void aw_json_string(aw_json *json, const char *key, aw_str text)
{
    if (text.data)
        put_value(json, key, string_mark, text);
    else
        aw_json_null(json, key);
}

void aw_json_cstring(aw_json *json, const char *key, const char *text)
{
    aw_json_string(json, key, aw_str_from(text));
}

void aw_json_raw(aw_json *json, const char *key, aw_str value)
{
    put_value(json, key, raw_mark, value.len ? value : AW_STR("null"));
}

void aw_json_separator(aw_json *json, const char *text)
{
    yajl_gen_reset(json->generator, text);
}

aw_status aw_json_output(const aw_json *json, aw_str *text)
{
    *text = aw_buf_view(&json->output);
    return json->misused ? AW_ERR_USAGE : json->heap->failure;
}

void aw_json_clear(aw_json *json)
{
    json->output.len = 0;
}
