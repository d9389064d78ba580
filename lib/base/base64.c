#include "base/base64.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";

enum { PADDING = 64 };

bool aw_base64_encode(aw_heap *heap, aw_buf *buf, aw_str bytes)
{
    buf->len = 0;
    if (!aw_buf_reserve(heap, buf, bytes.len / 3 * 4 + 4))
        return false;
    for (size_t at = 0; at < bytes.len; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < bytes.len ? (unsigned char)bytes.data[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            buf->data[buf->len++] =
                digits[at + i <= bytes.len ? group >> (18 - 6 * i) & 63 : PADDING];
    }
    return true;
}

bool aw_base64_decode(aw_heap *heap, aw_buf *buf, aw_str text)
{
    uint32_t bits = 0;
    unsigned count = 0;

    buf->len = 0;
    if (text.len % 4 || !aw_buf_reserve(heap, buf, text.len))
        return false;
    for (int i = 0; i < 2 && text.len && text.data[text.len - 1] == '='; i++)
        text.len--;
    for (size_t at = 0; at < text.len; at++) {
        const char *digit = memchr(digits, text.data[at], PADDING);
        if (!digit)
            return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buf->data[buf->len++] = (char)(bits >> count);
        }
    }
    return true;
}
