/* The text of single JSON values. The writer has yajl put the structure around them.
 *
 * Each function returns false if memory ran out. */
#ifndef AW_JSON_SPELL_H
#define AW_JSON_SPELL_H

#include "base/buf.h"

/* Appends JSON text without the white space between its tokens. */
bool aw_json_append_compact(aw_heap *heap, aw_buf *buf, aw_str json);

/* Appends `text` in quotes, escaped as yajl would do it, and with U+FFFD for invalid UTF-8. */
bool aw_json_append_string(aw_heap *heap, aw_buf *buf, aw_str text);

bool aw_json_append_int(aw_heap *heap, aw_buf *buf, int64_t value);

#endif
