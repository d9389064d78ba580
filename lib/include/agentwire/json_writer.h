/* Writes compact JSON into memory.
 *
 * A failure sticks and is reported by aw_json_output(), so single calls need no check. */
#ifndef AGENTWIRE_JSON_WRITER_H
#define AGENTWIRE_JSON_WRITER_H

#include <agentwire/base.h>

AW_BEGIN_DECLS

typedef struct aw_json aw_json;

AW_API aw_json *aw_json_new(const aw_allocator *allocator);

AW_API void aw_json_free(aw_json *json);

/* In each of these, `key` names the member inside an object, and is NULL anywhere else.
 * Containers nest up to 127 deep; aw_json_raw() has no such limit. */
AW_API void aw_json_begin_object(aw_json *json, const char *key);
AW_API void aw_json_end_object(aw_json *json);
AW_API void aw_json_begin_array(aw_json *json, const char *key);
AW_API void aw_json_end_array(aw_json *json);
AW_API void aw_json_null(aw_json *json, const char *key);
AW_API void aw_json_bool(aw_json *json, const char *key, bool value);
AW_API void aw_json_int(aw_json *json, const char *key, int64_t value);

/* Writes a number rounded to ten decimal places, as for money; null if it is beyond 10^8 either
 * way.
 */
AW_API void aw_json_decimal(aw_json *json, const char *key, double value);

/* Absent text is written as null, and invalid UTF-8 as U+FFFD. */
AW_API void aw_json_string(aw_json *json, const char *key, aw_str text);
AW_API void aw_json_cstring(aw_json *json, const char *key, const char *text);

/* The same for a member that is left out if its text is absent. */
AW_API void aw_json_optional(aw_json *json, const char *key, aw_str text);

/* Writes `value`, which must be JSON already, without the white space between its tokens. */
AW_API void aw_json_raw(aw_json *json, const char *key, aw_str value);

/* Adds `text` as it is between outermost values, such as "\n". Another value may follow. */
AW_API void aw_json_separator(aw_json *json, const char *text);

/* Outermost values that are all written by the same calls. It starts zeroed, and serves one
 * aw_json only. */
typedef struct aw_json_form {
    size_t place; /* Private. */
} aw_json_form;

/* Says that the value which starts here, and ends at aw_json_separator(), has this form. Its keys
 * and punctuation are then made the first time, and copied after that, which is much faster.
 * Only scalars may differ, and keys must be the same pointers, as string literals are. A scalar
 * that is added, left out or given another key is AW_ERR_USAGE. */
AW_API void aw_json_use_form(aw_json *json, aw_json_form *form);

/* Writes a string, not NULL, that is the same in every value of the form, and so is part of it. */
AW_API void aw_json_constant(aw_json *json, const char *key, const char *text);

/* Gives what was written since aw_json_clear(). It lasts until the next call on `json`.
 *
 * Returns AW_OK, AW_ERR_NOMEM, or AW_ERR_USAGE if the calls did not make JSON. */
AW_API aw_status aw_json_output(const aw_json *json, aw_str *text);

/* Drops the output so far. An unfinished value goes on where it was. */
AW_API void aw_json_clear(aw_json *json);

AW_END_DECLS

#endif
