/* A JSON object that is put together from the members of others, and keeps their order.
 *
 * Values are JSON text, as written. A zeroed one is empty. A failure sticks on the heap. */
#ifndef AW_JSON_OBJECT_H
#define AW_JSON_OBJECT_H

#include "base/map.h"
#include "json/tape.h"

#include <agentwire/json_writer.h>
#include <agentwire/value.h>

typedef struct aw_object {
    struct aw_object_member *members;
    size_t count;
    size_t capacity;
    aw_map places; /* Only a large one has them. */
} aw_object;

/* Here and below, a list of keys ends in NULL, and NULL is an empty one. */

/* Absent if there is no such member, or it is null, or it is a child. */
aw_str aw_object_get(const aw_heap *heap, const aw_object *object, const char *key);

/* Whether there is such a member, of any value. */
bool aw_object_has(const aw_heap *heap, const aw_object *object, const char *key);

/* Absent `json` changes nothing. */
void aw_object_set(aw_heap *heap, aw_object *object, aw_str key, aw_str json);

/* Joins a string to a string, or an array to an array. Any other value replaces the member, unless
 * it is null. */
void aw_object_extend(aw_heap *heap, aw_object *object, aw_str key, aw_str json);

/* The member that is an aw_object itself, made if need be. It lasts until `object` is freed, or the
 * member is replaced. NULL on failure, which every function here accepts for an object. */
aw_object *aw_object_child(aw_heap *heap, aw_object *object, const char *key);

/* The same, but NULL if there is none. */
const aw_object *aw_object_find_child(const aw_heap *heap, const aw_object *object,
                                      const char *key);

/* Sets the members of `source`, which may be NULL, except those `skipped`. Null replaces nothing.
 */
void aw_object_merge(aw_heap *heap, aw_object *object, aw_token *source,
                     const char *const *skipped);

/* The same, but an array extends the one before it. */
void aw_object_accumulate(aw_heap *heap, aw_object *object, aw_token *source,
                          const char *const *skipped);

/* Sets every member of the object `source`, which may be NULL. */
void aw_object_set_members(aw_heap *heap, aw_object *object, const aw_value *source);

/* Writes the members that are not `skipped` into an object that is open. */
void aw_object_write(aw_json *json, const aw_object *object, const char *const *skipped);

/* Leaves it empty. */
void aw_object_free(aw_heap *heap, aw_object *object);

#endif
