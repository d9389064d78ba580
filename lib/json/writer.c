#include "json/writer.h"

#include "base/utf8.h"
#include "base/vector.h"

#include <stdalign.h>
#include <yajl/yajl_gen.h>

/* yajl does not check its allocations. A generator makes two, of known size, and no more once it
 * prints through a callback, so they come from room that is there already. */
enum { GENERATOR_ROOM = 1024 };

struct aw_json {
    aw_heap own_heap;
    aw_heap *heap;
    yajl_gen generator;
    aw_buf output;
    aw_buf repaired;
    bool misused;
    bool compacting;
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

/* Whether the block holds no white space and no backslash, so that only its quotes matter. */
static bool is_simple_block(aw_vec bytes)
{
    return !aw_vec_mask(aw_vec_or(aw_vec_within(bytes, 0, ' '), aw_vec_is(bytes, '\\')));
}

bool aw_json_append_compact(aw_heap *heap, aw_buf *buf, aw_str json)
{
    bool quoted = false;

    if (!aw_buf_reserve(heap, buf, json.len))
        return false;
    char *to = buf->data + buf->len;
    for (size_t at = 0; at < json.len;) {
        size_t stop = json.len - at >= AW_VEC_SIZE ? at + AW_VEC_SIZE : json.len;
        if (stop - at == AW_VEC_SIZE) {
            aw_vec bytes = aw_vec_load(json.data + at);
            unsigned quotes = aw_vec_mask(aw_vec_is(bytes, '"'));
            bool inside = quoted && !quotes && !aw_vec_mask(aw_vec_is(bytes, '\\'));
            if (inside || is_simple_block(bytes)) {
                aw_vec_store(to, bytes);
                to += AW_VEC_SIZE;
                at = stop;
                quoted ^= __builtin_parity(quotes);
                continue;
            }
        }
        while (at < stop) {
            char byte = *to = json.data[at++];
            quoted ^= byte == '"';
            to += quoted | ((unsigned char)byte > ' ');
            if (byte == '\\' && at < json.len)
                *to++ = json.data[at++];
        }
    }
    buf->len = (size_t)(to - buf->data);
    return true;
}

static void print(void *context, const char *text, size_t len)
{
    aw_json *json = context;

    if (json->compacting)
        aw_json_append_compact(json->heap, &json->output, (aw_str){text, len});
    else
        aw_buf_append(json->heap, &json->output, (aw_str){text, len});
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

void aw_json_int(aw_json *json, const char *key, int64_t value)
{
    if (!json->misused)
        check(json, yajl_gen_integer(after_key(json, key), value));
}

void aw_json_string(aw_json *json, const char *key, aw_str text)
{
    if (!text.data) {
        aw_json_null(json, key);
        return;
    }
    after_key(json, key);
    aw_json_key(json, text);
}

void aw_json_cstring(aw_json *json, const char *key, const char *text)
{
    aw_json_string(json, key, aw_str_from(text));
}

void aw_json_raw(aw_json *json, const char *key, aw_str value)
{
    if (json->misused)
        return;
    after_key(json, key);
    value = as_utf8(json, value.len ? value : AW_STR("null"));
    json->compacting = true;
    check(json, yajl_gen_number(json->generator, value.data, value.len));
    json->compacting = false;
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
