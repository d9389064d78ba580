/* A growing run of bytes. A zeroed one is empty. */
#ifndef AW_BASE_BUF_H
#define AW_BASE_BUF_H

#include "base/heap.h"
#include "base/str.h"

#include <stdarg.h>

/* Vector code may read or write this far past the end of "padded" text, whatever lies there.
 * The text of every buffer and arena is padded. */
enum { AW_PAD = 64 };

typedef struct aw_buf {
    char *data;
    size_t len;
    size_t capacity; /* Not counting the padding. */
} aw_buf;

bool aw_buf_grow(aw_heap *heap, aw_buf *buf, size_t extra);

/* Makes room for `extra` more bytes. After success `data` is not NULL. */
static inline bool aw_buf_reserve(aw_heap *heap, aw_buf *buf, size_t extra)
{
    return AW_LIKELY(extra < buf->capacity - buf->len) || aw_buf_grow(heap, buf, extra);
}

static inline bool aw_buf_append(aw_heap *heap, aw_buf *buf, aw_str text)
{
    if (!aw_buf_reserve(heap, buf, text.len))
        return false;
    AW_ASSUME(buf->data && (text.data || !text.len));
    if (text.len)
        memcpy(buf->data + buf->len, text.data, text.len);
    buf->len += text.len;
    return true;
}

static inline bool aw_buf_push(aw_heap *heap, aw_buf *buf, char byte)
{
    return aw_buf_append(heap, buf, (aw_str){&byte, 1});
}

/* Never absent. */
static inline aw_str aw_buf_view(const aw_buf *buf)
{
    return (aw_str){buf->data ? buf->data : "", buf->len};
}

/* Replaces the contents, and puts a NUL after them. */
bool aw_buf_set(aw_heap *heap, aw_buf *buf, aw_str text);

/* Puts a NUL after the contents, without counting it. */
const char *aw_buf_cstring(aw_buf *buf);

AW_PRINTF(3, 4) bool aw_buf_printf(aw_heap *heap, aw_buf *buf, const char *format, ...);
AW_PRINTF(3, 0) bool aw_buf_vprintf(aw_heap *heap, aw_buf *buf, const char *format, va_list values);

void aw_buf_drop_front(aw_buf *buf, size_t count);

/* Empties the buffer, and gives its memory back if it has grown past `keep` bytes. */
void aw_buf_recycle(aw_heap *heap, aw_buf *buf, size_t keep);

static inline void aw_buf_free(aw_heap *heap, aw_buf *buf)
{
    if (buf->data)
        aw_free(heap, buf->data);
    *buf = (aw_buf){0};
}

#endif
