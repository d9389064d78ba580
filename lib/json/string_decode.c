/* Decoding. */
#include "json/string.h"

#include "json/escape.h"

enum { STRIDE = 4 * AW_VEC_SIZE };

size_t aw_unescape_finish(aw_unescaper *state, char *out)
{
    if (!state->high)
        return 0;
    *state = (aw_unescaper){.replaced = true};
    return aw_utf8_encode(out, 0xFFFD);
}

/* Takes one UTF-16 unit, and returns how many bytes that wrote. */
static size_t put_unit(aw_unescaper *state, int32_t unit, char *out)
{
    if (state->high && aw_is_low_half(unit)) {
        uint32_t offset = (uint32_t)(state->high - 0xD800) << 10 | (uint32_t)(unit - 0xDC00);
        state->high = 0;
        return aw_utf8_encode(out, 0x10000 + offset);
    }
    size_t len = aw_unescape_finish(state, out);
    if (aw_is_high_half(unit)) {
        state->high = (uint16_t)unit;
        return len;
    }
    state->replaced |= aw_is_low_half(unit);
    return len + aw_utf8_encode(out + len, aw_is_low_half(unit) ? 0xFFFD : (uint32_t)unit);
}

/* Decodes up to a block, or to a \u escape, and returns how many raw bytes that was. */
AW_INLINE size_t unescape_block(const char *at, size_t left, char **to)
{
    size_t len = left < STRIDE ? left : STRIDE - 1;
    uint64_t slashes = 0;
    size_t from = 0;
    char *out = *to;

    for (int i = 0; i < STRIDE; i += AW_VEC_SIZE)
        slashes |= (uint64_t)aw_vec_mask(aw_vec_is(aw_vec_load(at + i), '\\')) << i;
    memcpy(out, at, STRIDE);
    for (uint64_t escapes = aw_escape_starts(slashes) & ((1ULL << len) - 1); escapes;
         escapes &= escapes - 1) {
        size_t escape = (size_t)__builtin_ctzll(escapes);
        char byte = aw_short_escapes[(unsigned char)at[escape + 1]];
        if (!byte) {
            len = escape;
            break;
        }
        out += escape - from;
        *out++ = byte;
        from = escape + 2;
        memcpy(out, at + from, STRIDE);
    }
    len = len > from ? len : from;
    *to = out + (len - from);
    return len;
}

/* Decodes characters of one escape each, and spaces. Returns where they end. */
AW_INLINE const char *unescape_prose(const char *at, const char *end, char **to)
{
    char *out = *to;

    while (at < end) {
        int32_t unit = aw_read_whole_unit(at, end);

        if (unit >= 0) {
            out += aw_utf8_encode(out, (uint32_t)unit);
            at += AW_UNIT_ESCAPE;
        } else if (*at == ' ') {
            *out++ = *at++;
        } else {
            break;
        }
    }
    *to = out;
    return at;
}

size_t aw_unescape(aw_unescaper *state, aw_str raw, char *out)
{
    const char *at = raw.data;
    const char *end = aw_str_end(raw);
    char *to = out;

    while (at < end) {
        if (AW_LIKELY(!state->high))
            at = unescape_prose(at, end, &to);
        if (at == end)
            break;
        if (at[0] == '\\' && at[1] == 'u') {
            to += put_unit(state, aw_read_hex(at + 2), to);
            at += AW_UNIT_ESCAPE;
            continue;
        }
        if (AW_UNLIKELY(state->high))
            to += aw_unescape_finish(state, to);
        at += unescape_block(at, (size_t)(end - at), &to);
    }
    return (size_t)(to - out);
}

size_t aw_string_decode(aw_str raw, char *out)
{
    aw_unescaper state = {0};
    size_t len = aw_unescape(&state, raw, out);

    return len + aw_unescape_finish(&state, out + len);
}

AW_INLINE unsigned ascii_specials(const char *at)
{
    aw_vec bytes = aw_vec_load(at);

    return aw_string_specials(bytes) & ~aw_vec_past_ascii(bytes);
}

size_t aw_string_decode_dense(aw_str raw, char *out)
{
    enum { BLOCK = 2 * AW_VEC_SIZE };
    const char *end = aw_str_end(raw);
    char *to = out;

    for (const char *at = raw.data; at < end;) {
        const char *block = at;
        const char *stop = end - block < BLOCK ? end : block + BLOCK;
        uint64_t marks = ascii_specials(block) | ascii_specials(block + AW_VEC_SIZE) << AW_VEC_SIZE;

        for (marks &= (1ULL << (stop - block)) - 1; marks; marks &= ~((marks & -marks) * 3)) {
            const char *mark = block + __builtin_ctzll(marks);
            if (*mark != '\\' || mark + 1 == end || !aw_short_escapes[(unsigned char)mark[1]])
                return SIZE_MAX;
            memcpy(to, at, BLOCK);
            to += mark - at;
            *to++ = aw_short_escapes[(unsigned char)mark[1]];
            at = mark + 2;
        }
        if (at < stop) {
            memcpy(to, at, BLOCK);
            to += stop - at;
            at = stop;
        }
    }
    return (size_t)(to - out);
}

bool aw_string_append(aw_heap *heap, aw_buf *buf, aw_str raw)
{
    if (!aw_buf_reserve(heap, buf, raw.len))
        return false;
    buf->len += aw_string_decode(raw, buf->data + buf->len);
    return true;
}

bool aw_string_equals(aw_str raw, aw_str text)
{
    enum { SLICE = 64 };
    char decoded[SLICE + AW_PAD];

    while (raw.len) {
        size_t taken = raw.len <= SLICE ? raw.len : aw_string_boundary(raw.data, SLICE);
        aw_str piece = {decoded, aw_string_decode((aw_str){raw.data, taken}, decoded)};
        if (!aw_str_starts_with(text, piece))
            return false;
        text = aw_str_skip(text, piece.len);
        raw = aw_str_skip(raw, taken);
    }
    return text.len == 0;
}
