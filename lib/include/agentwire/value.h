/* Typed, read-only access to a JSON value.
 *
 * Every getter accepts NULL and answers as for a value of the wrong type, so lookups chain.
 * Whatever a getter returns lasts as long as the outermost value. */
#ifndef AGENTWIRE_VALUE_H
#define AGENTWIRE_VALUE_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

typedef struct aw_value aw_value;

typedef enum aw_type {
    AW_TYPE_ABSENT, /* The type of NULL. */
    AW_TYPE_NULL,
    AW_TYPE_BOOLEAN,
    AW_TYPE_NUMBER,
    AW_TYPE_STRING,
    AW_TYPE_ARRAY,
    AW_TYPE_OBJECT,
} aw_type;

/* Parses one JSON text, which is copied. A UTF-8 byte order mark is skipped.
 *
 * Returns AW_OK, after which the caller frees `*value` with aw_value_free();
 * AW_ERR_INVALID, with the line and column in `error`; or AW_ERR_NOMEM. */
AW_API aw_status aw_value_parse(const aw_allocator *allocator, aw_str text, aw_value **value,
                                aw_error *error);

/* Frees a value from aw_value_parse(), and everything in it. Accepts NULL. */
AW_API void aw_value_free(aw_value *value);

AW_API aw_type aw_value_type(const aw_value *value);

/* The number of items or members; 0 for any other type. */
AW_API size_t aw_value_count(const aw_value *value);

/* An array's item or an object's member, in the order written; NULL past the end. */
AW_API const aw_value *aw_value_at(const aw_value *value, size_t index);

/* An object's member; NULL if there is none. Of a repeated key, the last. */
AW_API const aw_value *aw_value_get(const aw_value *object, const char *key);

/* The value at a JSON Pointer such as "/edits/0/old"; NULL if there is none. */
AW_API const aw_value *aw_value_find(const aw_value *value, aw_str pointer);

/* The key under which `member` stands in its object, followed by a NUL; otherwise absent. */
AW_API aw_str aw_value_key(const aw_value *member);

/* A string's UTF-8 text or a number as written, followed by a NUL; otherwise absent. */
AW_API aw_str aw_value_text(const aw_value *value);

/* A string as a C string. NULL for any other type, and for a string that holds U+0000,
 * which C would cut short: aw_value_text() gives that one whole. */
AW_API const char *aw_value_string(const aw_value *value);

/* The value's JSON text, as written. */
AW_API aw_str aw_value_json(const aw_value *value);

/* Whether the value is `true`. */
AW_API bool aw_value_is_true(const aw_value *value);

/* Stores a number that is exactly an int64_t, as 3, 3.0 and 3e0 are. Otherwise false. */
AW_API bool aw_value_int(const aw_value *value, int64_t *result);

/* Stores the double nearest to a number, whatever the locale.
 * False for any other type, and for a number beyond the range of a double. */
AW_API bool aw_value_double(const aw_value *value, double *result);

/* Takes a place at which two values differ, and what each has there; NULL if it has nothing. */
typedef void (*aw_difference_handler)(void *context, aw_str pointer, const aw_value *a,
                                      const aw_value *b);

/* Gives `handle` each innermost difference. The order of members, white space and escapes do not
 * count, and numbers are compared exactly, so 1.0 is 1. Returns AW_OK or AW_ERR_NOMEM. */
AW_API aw_status aw_value_diff(const aw_allocator *allocator, const aw_value *a, const aw_value *b,
                               aw_difference_handler handle, void *context);

AW_END_DECLS

#endif
