#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>

enum { READ_SIZE = 32 * 1024 };

aw_status aw_read_file(aw_heap *heap, const char *path, aw_buf *contents, aw_error *error)
{
    FILE *file = fopen(path, "rbe");
    size_t count = READ_SIZE;

    if (!file)
        return aw_fail(error, AW_ERR_IO, "%s: %s", path, strerror(errno));
    while (count == READ_SIZE && aw_buf_reserve(heap, contents, READ_SIZE)) {
        count = fread(contents->data + contents->len, 1, READ_SIZE, file);
        contents->len += count;
    }
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return aw_fail(error, AW_ERR_IO, "%s: %s", path, strerror(cause));
    return heap->failure ? aw_fail_with(error, heap->failure) : AW_OK;
}
