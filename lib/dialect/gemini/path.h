/* The singular paths of RFC 9535, such as $.steps[3]['a b']. */
#ifndef AW_DIALECT_GEMINI_PATH_H
#define AW_DIALECT_GEMINI_PATH_H

#include "base/buf.h"

typedef struct aw_path_step {
    aw_str key; /* Absent for an index. */
    uint64_t index;
} aw_path_step;

/* Takes a step off the front of `*path`, which is past its "$". A quoted key is decoded into
 * `scratch`. Returns false if there is no step to be read. */
bool aw_path_take_step(aw_heap *heap, aw_buf *scratch, aw_str *path, aw_path_step *step);

#endif
