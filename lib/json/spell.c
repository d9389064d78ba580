#include "json/spell.h"

#include "base/utf8.h"
#include "json/string.h"

#include <endian.h>

enum { BLOCK = 64, LONGEST_ESCAPE = 6, LONGEST_SHORT = 2 * AW_VEC_SIZE };

/* What one block of JSON text leaves to the next. */
typedef struct {
    uint64_t quoted;  /* All ones inside a string. */
    uint64_t escaped; /* 1 after a backslash. */
} string_state;

/* A bit for each byte of the block that is white space between tokens. */
AW_INLINE uint64_t find_gaps(string_state *state, const char *block)
{
    uint64_t quotes = 0, slashes = 0, spaces = 0;

    for (int i = 0; i < BLOCK; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(block + i);
        quotes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '"')) << i;
        slashes |= (uint64_t)aw_vec_mask(aw_vec_is(bytes, '\\')) << i;
        spaces |= (uint64_t)aw_vec_mask(aw_vec_within(bytes, 0, ' ')) << i;
    }
    uint64_t escapes = aw_escape_starts(slashes & ~state->escaped);
    uint64_t quoted = quotes & ~(escapes << 1 | state->escaped);
    for (int shift = 1; shift < BLOCK; shift *= 2)
        quoted ^= quoted << shift;
    quoted ^= state->quoted;
    *state = (string_state){0 - (quoted >> (BLOCK - 1)), escapes >> (BLOCK - 1)};
    return spaces & ~quoted;
}

/* Copies a block without its gaps, and gives the new end. Both sides are padded. */
AW_INLINE char *close_gaps(char *to, const char *block, uint64_t gaps)
{
    for (uint64_t kept = ~gaps; kept;) {
        int start = __builtin_ctzll(kept);
        uint64_t after = kept + (1ULL << start);
        memcpy(to, block + start, BLOCK);
        to += (after ? __builtin_ctzll(after) : BLOCK) - start;
        kept &= after;
    }
    return to;
}

bool aw_json_append_compact(aw_heap *heap, aw_buf *buf, aw_str json)
{
    char tail[3 * BLOCK];
    string_state state = {0};

    if (!aw_buf_reserve(heap, buf, json.len))
        return false;
    char *to = buf->data + buf->len;
    for (; json.len >= sizeof tail - BLOCK; json = aw_str_skip(json, BLOCK))
        to = close_gaps(to, json.data, find_gaps(&state, json.data));
    /* The text has no padding, so its end is read from a copy. */
    if (json.len)
        memcpy(memset(tail, 0, sizeof tail), json.data, json.len);
    for (size_t at = 0; at < json.len; at += BLOCK) {
        uint64_t beyond = json.len - at < BLOCK ? UINT64_MAX << (json.len - at) : 0;
        to = close_gaps(to, tail + at, find_gaps(&state, tail + at) | beyond);
    }
    buf->len = (size_t)(to - buf->data);
    return true;
}

AW_INLINE unsigned needing_escapes(aw_vec bytes)
{
    aw_vec marks = aw_vec_or(aw_vec_is(bytes, '"'), aw_vec_is(bytes, '\\'));

    return aw_vec_mask(aw_vec_or(marks, aw_vec_within(bytes, 0, ' ' - 1)));
}

/* Writes the escape of a byte that needs one, and gives the new end. */
AW_INLINE char *put_escape(char *to, unsigned char byte)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    static const char digits[] = "0123456789ABCDEF";

    *to++ = '\\';
    if (AW_LIKELY(letters[byte])) {
        *to++ = letters[byte];
        return to;
    }
    const char code[] = {'u', '0', '0', digits[byte >> 4], digits[byte & 15]};
    return mempcpy(to, code, sizeof code);
}

/* Appends the first `len` of the `width` bytes of a block, escaped. Twice `width` may be read.
 * Returns a bit for each of them that is not ASCII. */
AW_INLINE uint64_t append_block(aw_heap *heap, aw_buf *buf, const char *block, size_t width,
                                size_t len)
{
    uint64_t wanted = UINT64_MAX >> (BLOCK - len), special = 0, wide = 0;
    size_t done = 0;

    if (!aw_buf_reserve(heap, buf, len * LONGEST_ESCAPE))
        return 0;
    for (size_t i = 0; i < width; i += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(block + i);
        special |= (uint64_t)needing_escapes(bytes) << i;
        wide |= (uint64_t)aw_vec_past_ascii(bytes) << i;
    }
    char *to = memcpy(buf->data + buf->len, block, width);
    for (special &= wanted; special; special &= special - 1) {
        size_t at = aw_first_bit(special);
        to = put_escape(to + (at - done), (unsigned char)block[at]);
        done = at + 1;
        memcpy(to, block + done, width);
    }
    buf->len = (size_t)(to - buf->data) + len - done;
    return wide & wanted;
}

/* Returns whether the text was all ASCII. */
AW_INLINE bool append_escaped(aw_heap *heap, aw_buf *buf, aw_str text)
{
    char tail[2 * BLOCK + AW_PAD];
    uint64_t wide = 0;

    for (; text.len >= sizeof tail - AW_PAD; text = aw_str_skip(text, BLOCK))
        wide |= append_block(heap, buf, text.data, BLOCK, BLOCK);
    if (text.len)
        memcpy(tail, text.data, text.len);
    for (size_t at = 0; at < text.len; at += AW_VEC_SIZE)
        wide |=
            append_block(heap, buf, tail + at, AW_VEC_SIZE, aw_least(text.len - at, AW_VEC_SIZE));
    return !wide;
}

AW_NOINLINE static void append_repaired(aw_heap *heap, aw_buf *buf, aw_str text)
{
    aw_buf repaired = {0};

    aw_utf8_append_repaired(heap, &repaired, text);
    append_escaped(heap, buf, aw_buf_view(&repaired));
    aw_buf_free(heap, &repaired);
}

AW_NOINLINE static bool append_any_string(aw_heap *heap, aw_buf *buf, aw_str text)
{
    aw_buf_push(heap, buf, '"');
    size_t start = buf->len;
    if (!append_escaped(heap, buf, text) && !aw_utf8_is_valid(text)) {
        buf->len = start;
        append_repaired(heap, buf, text);
    }
    return aw_buf_push(heap, buf, '"') && !heap->failure;
}

AW_INLINE bool is_plain(aw_vec bytes)
{
    return !aw_string_specials(bytes);
}

/* Copies text of `size` to twice `size` bytes as its two ends, which may overlap. Returns whether
 * it is all ASCII and needs no escape. */
AW_INLINE bool copy_ends(char *to, aw_str text, size_t size)
{
    const uint64_t spaces = 0x2020202020202020;
    const char *last = aw_str_end(text) - size;
    uint64_t ends[2] = {spaces, spaces};

    memcpy(to, text.data, size);
    memcpy(to + text.len - size, last, size);
    if (size == AW_VEC_SIZE)
        return is_plain(aw_vec_load(text.data)) && is_plain(aw_vec_load(last));
    memcpy(&ends[0], text.data, aw_least(size, sizeof *ends));
    memcpy(&ends[1], last, aw_least(size, sizeof *ends));
    return is_plain(aw_vec_load(ends));
}

AW_INLINE bool copy_if_plain(char *to, aw_str text)
{
    return text.len > 16  ? copy_ends(to, text, 16)
           : text.len > 8 ? copy_ends(to, text, 8)
           : text.len > 3 ? copy_ends(to, text, 4)
           : text.len > 1 ? copy_ends(to, text, 2)
                          : !text.len || copy_ends(to, text, 1);
}

/* Most strings are short and plain. */
bool aw_json_append_string(aw_heap *heap, aw_buf *buf, aw_str text)
{
    if (text.len > LONGEST_SHORT || text.len + 2 >= buf->capacity - buf->len ||
        !copy_if_plain(buf->data + buf->len + 1, text))
        return append_any_string(heap, buf, text);
    char *quote = buf->data + buf->len;
    buf->len += text.len + 2;
    quote[0] = quote[text.len + 1] = '"';
    return true;
}

/* The digits of a number below 10^8, one in each byte, with the first in the lowest. Each step
 * halves every group of digits at once, and divides by multiplying. */
AW_INLINE uint64_t spread_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x0000007F0000007F;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;

    return tens | (pairs - 10 * tens) << 8;
}

/* Writes the last `count` of those digits to padded memory, and gives the new end. */
AW_INLINE char *put_digits(char *to, uint64_t digits, size_t count)
{
    uint64_t text = htole64((digits + 0x3030303030303030) >> (64 - 8 * count));

    memcpy(to, &text, sizeof text);
    return to + count;
}

static char *put_number(char *to, uint64_t number)
{
    if (AW_UNLIKELY(number >= 100000000))
        return put_digits(put_number(to, number / 100000000), spread_digits(number % 100000000), 8);
    uint64_t digits = spread_digits(number);
    return put_digits(to, digits, 8 - aw_first_bit(digits | 1ULL << 56) / 8);
}

/* yajl_gen_integer() would go through sprintf(). */
bool aw_json_append_int(aw_heap *heap, aw_buf *buf, int64_t value)
{
    if (!aw_buf_reserve(heap, buf, sizeof "-9223372036854775808"))
        return false;
    char *to = buf->data + buf->len;
    *to = '-';
    to = put_number(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
    buf->len = (size_t)(to - buf->data);
    return true;
}
