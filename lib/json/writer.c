#include "json/writer.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

/* yajl does not check its allocations. A generator makes two, of known size, and no more once it
 * prints through a callback, so they come from room that is there already. */
enum { GENERATOR_ROOM = 1024 };

enum { LONGEST_JOINT = 48 };

/* What yajl printed before one value of a form, or after its last. */
typedef struct {
    const char *key; /* The value's, or `end_of_form`. */
    size_t len;
    char text[LONGEST_JOINT];
} joint;

static const char end_of_form[] = "";

struct aw_json {
    aw_heap own_heap;
    aw_heap *heap;
    yajl_gen generator;
    aw_buf output;
    aw_buf repaired;
    bool misused;
    bool has_begun; /* Since the last separator. */

    joint *joints; /* Of all the forms, one after another. */
    size_t joint_count, joint_capacity;
    const joint *next_joint; /* While a known form is followed, which yajl takes no part in. */
    aw_json_form *new_form;  /* While one is learnt. */
    size_t first_new_joint;
    size_t value_end; /* In the output. */
    aw_json_form own_forms[AW_JSON_OWN_FORMS];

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

/* yajl prints each quote, comma and colon on its own. */
static void print(void *context, const char *text, size_t len)
{
    aw_json *json = context;

    if (len == 1)
        aw_buf_push(json->heap, &json->output, *text);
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
    aw_free(json->heap, json->joints);
    aw_free(json->heap, json);
}

/* Forms */

void aw_json_use_form(aw_json *json, aw_json_form *form)
{
    json->misused |= json->has_begun || form->place > json->joint_count;
    json->has_begun = true;
    if (json->misused)
        return;
    if (form->place) {
        json->next_joint = &json->joints[form->place - 1];
        return;
    }
    json->new_form = form;
    json->first_new_joint = json->joint_count;
    json->value_end = json->output.len;
}

bool aw_json_use_own_form(aw_json *json, size_t number)
{
    aw_json_use_form(json, &json->own_forms[number]);
    return json->next_joint;
}

/* The form stays unknown, and its values go on being written the long way. */
static void give_up_form(aw_json *json)
{
    if (json->new_form)
        json->joint_count = json->first_new_joint;
    json->new_form = NULL;
}

static void learn_joint(aw_json *json, const char *key)
{
    aw_str text = aw_str_skip(aw_buf_view(&json->output), json->value_end);

    if (text.len > LONGEST_JOINT ||
        !AW_RESERVE(json->heap, json->joints, json->joint_capacity, json->joint_count + 1)) {
        give_up_form(json);
        return;
    }
    joint *added = &json->joints[json->joint_count++];
    *added = (joint){.key = key, .len = text.len};
    memcpy(added->text, text.data, text.len);
}

AW_INLINE bool follow_joint(aw_json *json, const char *key)
{
    const joint *next = json->next_joint;
    aw_buf *output = &json->output;

    if (AW_UNLIKELY(next->key != key)) {
        json->misused = true;
        return false;
    }
    json->next_joint++;
    if (!aw_buf_reserve(json->heap, output, sizeof next->text))
        return false;
    memcpy(output->data + output->len, next->text, sizeof next->text);
    output->len += next->len;
    return true;
}

/* Structure */

/* After a failure yajl is left alone: past its depth limit it would overrun its own stack. */
static bool needs_yajl(const aw_json *json)
{
    return !json->next_joint && !json->misused;
}

static void check(aw_json *json, yajl_gen_status status)
{
    json->has_begun = true;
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

/* Writes the key, if there is one, and gives the generator for the value. */
static yajl_gen after_key(aw_json *json, const char *key)
{
    aw_str text = key ? as_utf8(json, aw_str_from(key)) : AW_NO_STR;

    if (key)
        check(json, yajl_gen_string(json->generator, (const unsigned char *)text.data, text.len));
    return json->generator;
}

void aw_json_begin_object(aw_json *json, const char *key)
{
    if (needs_yajl(json))
        check(json, yajl_gen_map_open(after_key(json, key)));
}

void aw_json_end_object(aw_json *json)
{
    if (needs_yajl(json))
        check(json, yajl_gen_map_close(json->generator));
}

void aw_json_begin_array(aw_json *json, const char *key)
{
    if (needs_yajl(json))
        check(json, yajl_gen_array_open(after_key(json, key)));
}

void aw_json_end_array(aw_json *json)
{
    if (needs_yajl(json))
        check(json, yajl_gen_array_close(json->generator));
}

void aw_json_separator(aw_json *json, const char *text)
{
    if (json->new_form)
        learn_joint(json, end_of_form);
    if (json->new_form)
        json->new_form->place = 1 + json->first_new_joint;
    if (json->next_joint)
        follow_joint(json, end_of_form);
    else
        yajl_gen_reset(json->generator, NULL);
    json->new_form = NULL;
    json->next_joint = NULL;
    json->has_begun = false;
    for (; text && *text; text++)
        aw_buf_push(json->heap, &json->output, *text);
}

/* Values */

/* Given a number with no text, yajl puts only the punctuation before it. */
static bool put_punctuation(aw_json *json, const char *key)
{
    if (!json->misused)
        check(json, yajl_gen_number(after_key(json, key), "", 0));
    return !json->misused;
}

AW_NOINLINE static bool generate_joint(aw_json *json, const char *key)
{
    bool is_sound = put_punctuation(json, key);

    if (json->new_form)
        learn_joint(json, key);
    return is_sound;
}

/* Writes all that stands before a value. Returns whether the value may follow. */
AW_INLINE bool begin_value(aw_json *json, const char *key)
{
    return json->next_joint ? follow_joint(json, key) : generate_joint(json, key);
}

static void end_value(aw_json *json)
{
    json->value_end = json->output.len;
}

static void put_word(aw_json *json, const char *key, aw_str word)
{
    if (begin_value(json, key))
        aw_buf_append(json->heap, &json->output, word);
    end_value(json);
}

void aw_json_null(aw_json *json, const char *key)
{
    put_word(json, key, AW_STR("null"));
}

void aw_json_bool(aw_json *json, const char *key, bool value)
{
    put_word(json, key, value ? AW_STR("true") : AW_STR("false"));
}

void aw_json_int(aw_json *json, const char *key, int64_t value)
{
    if (begin_value(json, key))
        aw_json_append_int(json->heap, &json->output, value);
    end_value(json);
}

void aw_json_decimal(aw_json *json, const char *key, double value)
{
    const uint64_t one = UINT64_C(10000000000);
    double size = value < 0 ? -value : value;
    char text[32 + AW_PAD] = "";

    if (!(size <= 1e8)) {
        aw_json_null(json, key);
        return;
    }
    /* %f would follow the locale. */
    uint64_t units = (uint64_t)(size * (double)one + 0.5);
    size_t len = (size_t)snprintf(text, sizeof text, "%s%" PRIu64 ".%010" PRIu64,
                                  value < 0 && units ? "-" : "", units / one, units % one);
    while (text[len - 1] == '0')
        len--;
    aw_json_raw(json, key, (aw_str){text, len - (text[len - 1] == '.')});
}

void aw_json_string(aw_json *json, const char *key, aw_str text)
{
    if (!text.data)
        aw_json_null(json, key);
    else if (begin_value(json, key))
        aw_json_append_string(json->heap, &json->output, text);
    end_value(json);
}

void aw_json_cstring(aw_json *json, const char *key, const char *text)
{
    aw_json_string(json, key, aw_str_from(text));
}

void aw_json_optional(aw_json *json, const char *key, aw_str text)
{
    if (text.data)
        aw_json_string(json, key, text);
}

void aw_json_constant(aw_json *json, const char *key, const char *text)
{
    if (needs_yajl(json) && put_punctuation(json, key))
        aw_json_append_string(json->heap, &json->output, aw_str_from(text));
}

void aw_json_raw(aw_json *json, const char *key, aw_str value)
{
    if (!value.len)
        aw_json_null(json, key);
    else if (begin_value(json, key))
        aw_json_append_compact(json->heap, &json->output, as_utf8(json, value));
    end_value(json);
}

aw_status aw_json_output(const aw_json *json, aw_str *text)
{
    *text = aw_buf_view(&json->output);
    return json->misused ? AW_ERR_USAGE : json->heap->failure;
}

void aw_json_clear(aw_json *json)
{
    give_up_form(json);
    json->output.len = 0;
}
