#include "base/buf.h"

#include <stdio.h>

enum { SMALL = 8 * 1024, MIDDLING = 64 * 1024 };

bool aw_buf_grow(aw_heap *heap, aw_buf *buf, size_t extra)
{
    size_t needed = extra < SIZE_MAX / 2 ? buf->len + extra + 1 : SIZE_MAX / 2;
    /* A buffer of middling size moves when it grows, and each move touches fresh pages. */
    bool leaps = needed > SMALL && buf->capacity < MIDDLING;
    size_t capacity = buf->capacity + (leaps ? 3 * buf->capacity : buf->capacity / 2) + 48;

    if (capacity < needed)
        capacity = needed;
    char *data = aw_realloc(heap, buf->data, capacity + AW_PAD);
    if (!data)
        return false;
    buf->data = data;
    buf->capacity = capacity;
    return true;
}

bool aw_buf_set(aw_heap *heap, aw_buf *buf, aw_str text)
{
    buf->len = 0;
    bool stored = aw_buf_append(heap, buf, text);
    aw_buf_cstring(buf);
    return stored;
}

const char *aw_buf_cstring(aw_buf *buf)
{
    if (!buf->data)
        return "";
    buf->data[buf->len] = '\0';
    return buf->data;
}

bool aw_buf_vprintf(aw_heap *heap, aw_buf *buf, const char *format, va_list values)
{
    for (size_t room = 64; aw_buf_reserve(heap, buf, room);) {
        size_t available = buf->capacity - buf->len;
        va_list copy;

        va_copy(copy, values);
        int len = vsnprintf(buf->data + buf->len, available, format, copy);
        va_end(copy);
        if (len < 0)
            return false;
        room = (size_t)len;
        if (room < available) {
            buf->len += room;
            return true;
        }
    }
    return false;
}

bool aw_buf_printf(aw_heap *heap, aw_buf *buf, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    bool stored = aw_buf_vprintf(heap, buf, format, values);
    va_end(values);
    return stored;
}

void aw_buf_drop_front(aw_buf *buf, size_t count)
{
    if (!count)
        return;
    buf->len -= count;
    memmove(buf->data, buf->data + count, buf->len);
}

void aw_buf_recycle(aw_heap *heap, aw_buf *buf, size_t keep)
{
    if (buf->capacity > keep)
        aw_buf_free(heap, buf);
    buf->len = 0;
}
