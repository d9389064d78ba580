/* JSON Pointers (RFC 6901). */
#ifndef AW_JSON_POINTER_H
#define AW_JSON_POINTER_H

#include "base/buf.h"

bool aw_pointer_is_valid(aw_str pointer);

bool aw_pointer_append_key(aw_heap *heap, aw_buf *pointer, aw_str key);
bool aw_pointer_append_index(aw_heap *heap, aw_buf *pointer, size_t index);

/* Takes the first step off a valid pointer that is not empty. The step keeps its escapes. */
aw_str aw_pointer_take_step(aw_str *pointer);

/* Whether `step` names `key`. */
bool aw_pointer_step_is(aw_str step, aw_str key);

/* The key that `step` names: in place if it has no escape, else in `scratch`. */
aw_str aw_pointer_step_key(aw_heap *heap, aw_buf *scratch, aw_str step);

/* Whether `step` is an array index. */
bool aw_pointer_step_index(aw_str step, uint64_t *index);

#endif
