/* Reads a whole file, for the loaders that take a path. */
#ifndef AW_BASE_FILE_H
#define AW_BASE_FILE_H

#include "base/buf.h"

/* Appends the file to `contents`. Returns AW_OK, AW_ERR_IO or the heap's failure. */
aw_status aw_read_file(aw_heap *heap, const char *path, aw_buf *contents, aw_error *error);

#endif
