#include "json/string.h"

#include "base/utf8.h"

enum { STRIDE = 4 * AW_VEC_SIZE, UNIT_ESCAPE = 6, CUT_UNIT = -1, BAD_UNIT = -2 };

/* What a backslash and one byte stand for; 0 if they are no such escape. */
static const char short_escapes[256] = {
    ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
};

/* One more than a digit's value, so that 0 is left for other bytes. */
static const uint8_t hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

static bool is_high(int32_t unit)
{
    return unit >= 0xD800 && unit < 0xDC00;
}

static bool is_low(int32_t unit)
{
    return unit >= 0xDC00 && unit < 0xE000;
}

/* The UTF-16 unit of the \uXXXX at `at`, CUT_UNIT or BAD_UNIT. */
AW_INLINE int32_t read_unit(const char *at, const char *end)
{
    int32_t unit = 0;

    if (at == end)
        return CUT_UNIT;
    if (at[0] != '\\' || (at + 1 != end && at[1] != 'u'))
        return BAD_UNIT;
    for (int i = 2; i < UNIT_ESCAPE; i++) {
        if (at + i >= end)
            return CUT_UNIT;
        int digit = hex_digits[(unsigned char)at[i]];
        if (!digit)
            return BAD_UNIT;
        unit = unit * 16 + digit - 1;
    }
    return unit;
}

/* Passes the \uXXXX at `scan->at`, and its other half. False where the scan must stop. */
AW_INLINE bool pass_unit_escape(aw_string_scan *scan, const char *end)
{
    int32_t unit = read_unit(scan->at, end);
    int32_t next = is_high(unit) ? read_unit(scan->at + UNIT_ESCAPE, end) : 0;

    if (unit < 0 || next == CUT_UNIT) {
        scan->stop = unit == BAD_UNIT ? AW_STRING_BAD_ESCAPE : AW_STRING_CUT;
        return false;
    }
    scan->flags |= AW_TOKEN_ESCAPED;
    scan->at += UNIT_ESCAPE;
    if (is_low(next))
        scan->at += UNIT_ESCAPE;
    else if (is_high(unit) || is_low(unit))
        scan->flags |= AW_TOKEN_LONE_SURROGATE;
    return true;
}

/* Passes a character past ASCII, and those after it that a block could not. False if `end` cuts
 * one. */
AW_INLINE bool pass_wide(aw_string_scan *scan, const char *short_end, const char *end)
{
    do {
        int len = aw_utf8_measure(scan->at, end);
        if (len == 0)
            return false;
        scan->flags |= len > 0 ? AW_TOKEN_WIDE : AW_TOKEN_WIDE | AW_TOKEN_BAD_UTF8;
        scan->at += len > 0 ? len : -len;
    } while (scan->at < end && (*scan->at & 0x80) &&
             ((unsigned char)*scan->at >= 0xF0 || scan->at < short_end));
    return true;
}

/* Passes plain text, the common escapes and the common wide characters in one block, whose layout
 * costs no branch. Returns whether it stopped before the block's end. */
AW_INLINE bool pass_block(aw_string_scan *scan, const char *end)
{
    uint64_t quotes = 0, slashes = 0, others = 0, letters = 0, wide = 0;
    size_t left = (size_t)(end - scan->at);

    for (int i = 0; i < STRIDE; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(scan->at + i);
        quotes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '"')) << i;
        slashes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '\\')) << i;
        others |= (uint64_t)aw_vec_mask(aw_vec_less_signed(bytes, aw_vec_splat(' '))) << i;
        letters |= (uint64_t)aw_vec_mask(aw_vec_or(aw_vec_is(bytes, 'n'), aw_vec_is(bytes, 't')))
                   << i;
    }
    uint64_t escapes = aw_escape_starts(slashes);
    uint64_t edge = 1ULL << (left < STRIDE ? left : STRIDE - 1);
    uint64_t common = (quotes | slashes | letters) & ~edge;
    uint64_t stops = (quotes & ~(escapes << 1)) | (escapes & ~(common >> 1)) | edge;
    if (others & (stops - 1) & ~stops)
        wide = aw_utf8_common_bytes(scan->at, STRIDE, edge - 1);
    size_t len = aw_first_bit(stops | (others & ~wide));
    uint64_t passed = (1ULL << len) - 1;

    scan->flags |=
        (escapes & passed ? AW_TOKEN_ESCAPED : 0U) | (wide & passed ? AW_TOKEN_WIDE : 0U);
    scan->at += len;
    return len < STRIDE - 1 || left < STRIDE;
}

/* Passes plain text, perhaps to beyond `end`. */
AW_INLINE const char *pass_plain(const char *at, const char *end)
{
    for (; at < end; at += 2 * AW_VEC_SIZE) {
        unsigned specials = aw_string_specials(aw_vec_load(at)) |
                            aw_string_specials(aw_vec_load(at + AW_VEC_SIZE)) << AW_VEC_SIZE;
        if (specials)
            return at + aw_first_bit(specials);
    }
    return at;
}

/* Goes on from a byte that is not plain text. */
static AW_NOINLINE aw_string_scan scan_mixed(const char *at, const char *end)
{
    aw_string_scan scan = {at, 0, AW_STRING_CUT};

    for (;;) {
        if (*scan.at == '\\') {
            if (scan.at + 1 < end && short_escapes[(unsigned char)scan.at[1]]) {
                scan.flags |= AW_TOKEN_ESCAPED;
                scan.at += 2;
            } else if (!pass_unit_escape(&scan, end)) {
                return scan;
            }
        } else if (*scan.at & 0x80) {
            if (!pass_wide(&scan, at + STRIDE, end))
                return scan;
        } else {
            scan.stop = *scan.at == '"' ? AW_STRING_CLOSED : AW_STRING_CONTROL;
            return scan;
        }

        /* Blocks pay only in a long string. */
        if (scan.at - at >= STRIDE && *scan.at != '\\')
            while (!pass_block(&scan, end))
                continue;
        else
            scan.at = pass_plain(scan.at, end);
        if (scan.at >= end)
            return (aw_string_scan){end, scan.flags, AW_STRING_CUT};
    }
}

aw_string_scan aw_string_scan_long(const char *at, const char *end)
{
    at = pass_plain(at, end);
    if (at >= end)
        return (aw_string_scan){end, 0, AW_STRING_CUT};
    return *at == '"' ? (aw_string_scan){at, 0, AW_STRING_CLOSED} : scan_mixed(at, end);
}

static bool starts_escape(const char *raw, size_t at)
{
    size_t backslashes = 0;

    while (backslashes <= at && raw[at - backslashes] == '\\')
        backslashes++;
    return backslashes % 2;
}

size_t aw_string_boundary(const char *raw, size_t at)
{
    for (size_t back = 1; back < UNIT_ESCAPE && back <= at; back++) {
        if (starts_escape(raw, at - back)) {
            if (back == 1 || raw[at - back + 1] == 'u')
                at -= back;
            break;
        }
    }
    if (at >= UNIT_ESCAPE && starts_escape(raw, at - UNIT_ESCAPE) &&
        is_high(read_unit(raw + at - UNIT_ESCAPE, raw + at)))
        return at - UNIT_ESCAPE;
    return at - aw_utf8_unfinished_tail((aw_str){raw, at});
}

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
    if (state->high && is_low(unit)) {
        uint32_t offset = (uint32_t)(state->high - 0xD800) << 10 | (uint32_t)(unit - 0xDC00);
        state->high = 0;
        return aw_utf8_encode(out, 0x10000 + offset);
    }
    size_t len = aw_unescape_finish(state, out);
    if (is_high(unit)) {
        state->high = (uint16_t)unit;
        return len;
    }
    state->replaced |= is_low(unit);
    return len + aw_utf8_encode(out + len, is_low(unit) ? 0xFFFD : (uint32_t)unit);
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
        char byte = short_escapes[(unsigned char)at[escape + 1]];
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

size_t aw_unescape(aw_unescaper *state, aw_str raw, char *out)
{
    const char *at = raw.data;
    const char *end = aw_str_end(raw);
    char *to = out;

    while (at < end) {
        if (at[0] == '\\' && at[1] == 'u') {
            to += put_unit(state, read_unit(at, end), to);
            at += UNIT_ESCAPE;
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
            if (*mark != '\\' || mark + 1 == end || !short_escapes[(unsigned char)mark[1]])
                return SIZE_MAX;
            memcpy(to, at, BLOCK);
            to += mark - at;
            *to++ = short_escapes[(unsigned char)mark[1]];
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
