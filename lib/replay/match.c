/* Makes the key of a request. */
#include "replay/match.h"

#include "base/hash.h"
#include "dialect/api.h"
#include "replay/exchange.h"
#include "json/number.h"
#include "json/pointer.h"
#include "json/value.h"

#include <stdlib.h>

/* Fixed, as the result goes into file names. */
#define SEED UINT64_C(0x6167656E74776972)

enum { MOST_PATH_LETTERS = 48, MOST_PROMPT_LETTERS = 32 };

bool aw_match_can_ignore(const char *item)
{
    return *item == '?' ? item[1] != '\0' : aw_pointer_is_valid(aw_str_from(item));
}

/* The query */

static aw_str up_to(aw_str text, char stop)
{
    const char *found = text.len ? memchr(text.data, stop, text.len) : NULL;

    return found ? aw_str_between(text.data, found) : text;
}

/* A test that runs offline may send no key at all. */
static bool is_left_out(aw_str name, const char *const *ignored)
{
    for (; *ignored; ignored++)
        if (**ignored == '?' && aw_str_is(name, *ignored + 1))
            return true;
    return aw_str_is(name, "key") || aw_str_is(name, "api_key") || aw_str_is(name, "api-key") ||
           aw_str_is(name, "access_token");
}

/* Fields of one name keep their order. */
static int compare_fields(const void *a, const void *b)
{
    const aw_str *left = a, *right = b;
    int order = aw_str_compare(up_to(*left, '='), up_to(*right, '='));

    return order ? order : left->data < right->data ? -1 : 1;
}

static void add_query(aw_heap *heap, aw_str query, const char *const *ignored, aw_buf *line)
{
    aw_str *fields = NULL;
    size_t count = 0, capacity = 0;

    while (query.len) {
        aw_str field = up_to(aw_str_skip(query, 1), '&');
        query = aw_str_skip(query, field.len + 1);
        if (field.len && !is_left_out(up_to(field, '='), ignored) &&
            AW_RESERVE(heap, fields, capacity, count + 1))
            fields[count++] = field;
    }
    if (count)
        qsort(fields, count, sizeof *fields, compare_fields);
    for (size_t i = 0; i < count; i++) {
        aw_buf_push(heap, line, i ? '&' : '?');
        aw_buf_append(heap, line, fields[i]);
    }
    aw_free(heap, fields);
}

/* The body */

static void leave_out(aw_value *value, aw_str pointer)
{
    if (!pointer.len) {
        value->type = AW_TYPE_ABSENT;
        return;
    }
    aw_str step = aw_pointer_take_step(&pointer);
    uint64_t index = UINT64_MAX;

    aw_pointer_step_index(step, &index);
    for (size_t i = 0; i < aw_value_count(value); i++) {
        aw_value *inner = (aw_value *)aw_value_at(value, i);
        if (aw_str_is(step, "*") ||
            (inner->key ? aw_pointer_step_is(step, aw_value_key(inner)) : i == index))
            leave_out(inner, pointer);
    }
}

static void leave_all_out(aw_value *body, const char *const *pointers)
{
    for (; *pointers; pointers++)
        if (**pointers != '?')
            leave_out(body, aw_str_from(*pointers));
}

/* A client draws a new boundary for each multipart form. */
static void add_bytes(aw_heap *heap, const aw_request_info *request, aw_buf *bytes)
{
    const char *named =
        request->content_type ? strcasestr(request->content_type, "boundary=") : NULL;
    aw_str rest = request->body;

    if (named) {
        named += strlen("boundary=");
        named += *named == '"';
    }
    size_t len = named ? strcspn(named, "\";") : 0;
    for (const char *at; len && rest.len && (at = memmem(rest.data, rest.len, named, len));) {
        aw_buf_append(heap, bytes, aw_str_between(rest.data, at));
        aw_buf_append(heap, bytes, AW_STR("boundary"));
        rest = aw_str_between(at + len, aw_str_end(rest));
    }
    aw_buf_append(heap, bytes, rest);
}

static uint64_t mix(uint64_t first, uint64_t second)
{
    return aw_hash_step(SEED, SEED, first, second);
}

static uint64_t hash_number(aw_str text)
{
    aw_decimal number = aw_decimal_from(text);
    aw_hasher digits = aw_hasher_start(SEED);

    if (number.saturated)
        return aw_hash(SEED, text);
    if (!aw_decimal_digits(&number))
        return 0;
    aw_hasher_add(&digits, number.head);
    aw_hasher_add(&digits, number.tail);
    return mix(aw_hasher_result(&digits), (uint64_t)number.exponent * 2 + number.negative);
}

/* Members add up, so their order does not count. */
static uint64_t hash_value(const aw_value *value, bool only_shape)
{
    aw_type type = aw_value_type(value);
    uint64_t sum = aw_value_is_true(value);

    if (type == AW_TYPE_STRING || type == AW_TYPE_NUMBER) {
        if (only_shape)
            return 0;
        sum = type == AW_TYPE_STRING ? aw_hash(SEED, aw_value_text(value))
                                     : hash_number(aw_value_text(value));
    }
    for (size_t i = 0; i < aw_value_count(value); i++) {
        const aw_value *inner = aw_value_at(value, i);
        if (inner->type != AW_TYPE_ABSENT)
            sum += mix(inner->key ? aw_hash(SEED, aw_value_key(inner)) : i,
                       hash_value(inner, only_shape));
    }
    return mix(sum, type);
}

void aw_match_key_make(aw_heap *heap, const aw_request_info *request, const char *const *ignored,
                       aw_match_key *key)
{
    aw_str target = aw_str_from(request->path);
    aw_str path = up_to(target, '?');
    bool ignores_body = false;

    for (const char *const *item = ignored; *item; item++)
        ignores_body |= !**item;
    *key = (aw_match_key){.json = ignores_body ? NULL : aw_request_value(heap, request->body)};
    aw_buf_append(heap, &key->line, aw_str_from(request->method));
    aw_buf_push(heap, &key->line, ' ');
    aw_buf_append(heap, &key->line, path);
    add_query(heap, aw_str_skip(target, path.len), ignored, &key->line);
    if (key->json) {
        leave_all_out(key->json, aw_invented_ids(key->json));
        leave_all_out(key->json, ignored);
    } else if (!ignores_body) {
        add_bytes(heap, request, &key->bytes);
    }
    key->id =
        mix(aw_hash(SEED, aw_buf_view(&key->line)),
            key->json ? hash_value(key->json, false) : aw_hash(SEED, aw_buf_view(&key->bytes)));
}

void aw_match_key_free(aw_heap *heap, aw_match_key *key)
{
    aw_buf_free(heap, &key->line);
    aw_buf_free(heap, &key->bytes);
    aw_free(heap, key->json);
    *key = (aw_match_key){0};
}

uint64_t aw_match_shape(const aw_match_key *key)
{
    return hash_value(key->json, true);
}

uint64_t aw_match_route(const aw_match_key *key)
{
    return aw_hash(SEED, up_to(aw_buf_view(&key->line), '?'));
}

/* Names */

static bool is_version(aw_str word)
{
    return word.len > 1 && word.data[0] == 'v' && aw_is_digit(word.data[1]);
}

/* In lower case, which is the same name on every file system; each is followed by a dash. */
static void add_words(aw_heap *heap, aw_str text, size_t most, aw_buf *name)
{
    for (size_t end = name->len + most; text.len;) {
        aw_str word = {text.data, 0};
        while (word.len < text.len && aw_is_alphanumeric(text.data[word.len]))
            word.len++;
        text = aw_str_skip(text, word.len ? word.len : 1);
        if (name->len + word.len > end)
            return;
        if (!word.len || is_version(word))
            continue;
        for (size_t i = 0; i < word.len; i++)
            aw_buf_push(heap, name, (char)(word.data[i] | 0x20));
        aw_buf_push(heap, name, '-');
    }
}

/* The first thing that the user says. */
static aw_str prompt_in(const aw_value *value)
{
    static const char *const keys[] = {"messages", "contents", "input", "prompt",
                                       "content",  "parts",    "text"};
    const char *role = aw_value_string(aw_value_get(value, "role"));
    bool is_array = aw_value_type(value) == AW_TYPE_ARRAY;
    size_t count = is_array ? aw_value_count(value) : AW_COUNT(keys);
    aw_str found = AW_NO_STR;

    if (!value || (role && strcmp(role, "user") != 0))
        return found;
    if (aw_value_type(value) == AW_TYPE_STRING)
        return aw_value_text(value);
    for (size_t i = 0; i < count && !found.len; i++)
        found = prompt_in(is_array ? aw_value_at(value, i) : aw_value_get(value, keys[i]));
    return found;
}

void aw_match_describe(aw_heap *heap, const aw_match_key *key, aw_buf *name)
{
    aw_str route = up_to(aw_buf_view(&key->line), '?');

    aw_str_take(&route, "POST ");
    add_words(heap, route, MOST_PATH_LETTERS, name);
    add_words(heap, prompt_in(key->json), MOST_PROMPT_LETTERS, name);
}
