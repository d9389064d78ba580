#include "json/object.h"

enum { FEW_MEMBERS = 24 };

typedef struct aw_object_member {
    aw_buf text; /* The key, a NUL, and the value. */
    size_t key_len;
    aw_object *child;
} member;

static aw_str key_of(const member *each)
{
    return (aw_str){each->text.data, each->key_len};
}

static aw_str value_of(const member *each)
{
    return aw_str_skip(aw_buf_view(&each->text), each->key_len + 1);
}

static member *find(const aw_heap *heap, const aw_object *object, aw_str key)
{
    if (!object)
        return NULL;
    for (size_t i = 0; i < aw_least(object->count, FEW_MEMBERS); i++)
        if (aw_str_equal(key_of(&object->members[i]), key))
            return &object->members[i];
    const aw_map_value *place = aw_map_find(heap, &object->places, key);
    return place ? &object->members[place->number] : NULL;
}

static member *add(aw_heap *heap, aw_object *object, aw_str key)
{
    member added = {.key_len = key.len};
    aw_map_value unlisted;

    if (!object || !AW_RESERVE(heap, object->members, object->capacity, object->count + 1))
        return NULL;
    aw_map_value *place =
        aw_buf_append(heap, &added.text, key) && aw_buf_push(heap, &added.text, '\0')
            ? object->count < FEW_MEMBERS ? &unlisted : aw_map_put(heap, &object->places, key)
            : NULL;
    if (!place) {
        aw_buf_free(heap, &added.text);
        return NULL;
    }
    AW_ASSUME(object->members);
    place->number = object->count;
    object->members[object->count] = added;
    return &object->members[object->count++];
}

static void drop_value(aw_heap *heap, member *each)
{
    aw_object_free(heap, each->child);
    aw_free(heap, each->child);
    each->child = NULL;
    each->text.len = each->key_len + 1;
}

/* The member, with no value. NULL on failure. */
static member *renew(aw_heap *heap, aw_object *object, aw_str key)
{
    member *found = find(heap, object, key);

    if (!found)
        return add(heap, object, key);
    drop_value(heap, found);
    return found;
}

aw_str aw_object_get(const aw_heap *heap, const aw_object *object, const char *key)
{
    const member *found = find(heap, object, aw_str_from(key));

    return found && value_of(found).len && !aw_str_is(value_of(found), "null") ? value_of(found)
                                                                               : AW_NO_STR;
}

bool aw_object_has(const aw_heap *heap, const aw_object *object, const char *key)
{
    return find(heap, object, aw_str_from(key));
}

void aw_object_set(aw_heap *heap, aw_object *object, aw_str key, aw_str json)
{
    member *place = json.data ? renew(heap, object, key) : NULL;

    if (place)
        aw_buf_append(heap, &place->text, json);
}

static aw_str inside(aw_str json)
{
    return (aw_str){json.data + 1, json.len - 2};
}

void aw_object_extend(aw_heap *heap, aw_object *object, aw_str key, aw_str json)
{
    member *found = find(heap, object, key);
    aw_str held = found ? value_of(found) : AW_NO_STR;

    if (!json.len || heap->failure || (found && aw_str_is(json, "null")))
        return;
    bool is_array = *json.data == '[';
    if (!held.len || *held.data != *json.data || !(is_array || *json.data == '"') ||
        (is_array && !aw_str_trim(inside(held)).len)) {
        aw_object_set(heap, object, key, json);
    } else if (!is_array || aw_str_trim(inside(json)).len) {
        found->text.len--;
        if (is_array)
            aw_buf_push(heap, &found->text, ',');
        aw_buf_append(heap, &found->text, aw_str_skip(json, 1));
    }
}

const aw_object *aw_object_find_child(const aw_heap *heap, const aw_object *object, const char *key)
{
    const member *found = find(heap, object, aw_str_from(key));

    return found ? found->child : NULL;
}

aw_object *aw_object_child(aw_heap *heap, aw_object *object, const char *key)
{
    member *found = find(heap, object, aw_str_from(key));

    if (found && found->child)
        return found->child;
    found = renew(heap, object, aw_str_from(key));
    return found ? found->child = aw_alloc(heap, sizeof *found->child) : NULL;
}

static void take_members(aw_heap *heap, aw_object *object, aw_token *source,
                         const char *const *skipped, bool extends_arrays)
{
    for (aw_token *key = aw_tape_first_key(source); key; key = aw_tape_next_key(key)) {
        aw_word room;
        aw_str name = aw_tape_word(key, &room);
        if (aw_is_among(name, skipped))
            continue;
        if (key[1].kind == AW_TOKEN_NULL || (extends_arrays && key[1].kind == AW_TOKEN_ARRAY))
            aw_object_extend(heap, object, name, aw_tape_json(key + 1));
        else
            aw_object_set(heap, object, name, aw_tape_json(key + 1));
    }
}

void aw_object_merge(aw_heap *heap, aw_object *object, aw_token *source, const char *const *skipped)
{
    take_members(heap, object, source, skipped, false);
}

void aw_object_accumulate(aw_heap *heap, aw_object *object, aw_token *source,
                          const char *const *skipped)
{
    take_members(heap, object, source, skipped, true);
}

void aw_object_set_members(aw_heap *heap, aw_object *object, const aw_value *source)
{
    for (size_t i = 0; i < aw_value_count(source); i++)
        aw_object_set(heap, object, aw_value_key(aw_value_at(source, i)),
                      aw_value_json(aw_value_at(source, i)));
}

void aw_object_write(aw_json *json, const aw_object *object, const char *const *skipped)
{
    for (size_t i = 0; object && i < object->count; i++) {
        const member *each = &object->members[i];
        if (aw_is_among(key_of(each), skipped))
            continue;
        if (each->child) {
            aw_json_begin_object(json, each->text.data);
            aw_object_write(json, each->child, NULL);
            aw_json_end_object(json);
        } else if (value_of(each).len) {
            aw_json_raw(json, each->text.data, value_of(each));
        }
    }
}

void aw_object_free(aw_heap *heap, aw_object *object)
{
    if (!object)
        return;
    for (size_t i = 0; i < object->count; i++) {
        drop_value(heap, &object->members[i]);
        aw_buf_free(heap, &object->members[i].text);
    }
    aw_free(heap, object->members);
    aw_map_free(heap, &object->places);
    *object = (aw_object){0};
}
