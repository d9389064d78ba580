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

/* One more than each digit's value, and 0 for any other byte. */
#define TWO(first, value) [first] = (value) + 1, [(first) + 1] = (value) + 2
#define FOUR(first, value) TWO(first, value), TWO((first) + 2, (value) + 2)
#define TEN(first, value) \
    FOUR(first, value), FOUR((first) + 4, (value) + 4), TWO((first) + 8, (value) + 8)
#define LETTERS(first, value)                                                             \
    TEN(first, value), TEN((first) + 10, (value) + 10), FOUR((first) + 20, (value) + 20), \
        TWO((first) + 24, (value) + 24)
static const uint8_t values[256] = {LETTERS('A', 0), LETTERS('a', 26),
                                    TEN('0', 52), ['+'] = 63, ['/'] = 64};

bool aw_base64_decode(aw_heap *heap, aw_buf *buf, aw_str text)
{
    uint32_t bits = 0;
    unsigned count = 0;

    buf->len = 0;
    if (text.len % 4 || !aw_buf_reserve(heap, buf, text.len))
        return false;
    for (int i = 0; i < 2 && text.len && text.data[text.len - 1] == '='; i++)
        text.len--;
    char *out = buf->data;
    for (size_t at = 0; at < text.len; at++) {
        unsigned value = values[(unsigned char)text.data[at]];
        if (!value)
            return false;
        bits = bits << 6 | (value - 1);
        count += 6;
        if (count >= 8) {
            count -= 8;
            *out++ = (char)(bits >> count);
        }
    }
    buf->len = (size_t)(out - buf->data);
    return true;
}
