/* The string kernel: scans and decodes the inside of a JSON string. All text is padded. */
#ifndef AW_JSON_STRING_H
#define AW_JSON_STRING_H

#include "base/arena.h"
#include "base/compress.h"
#include "base/utf8.h"
#include "base/wide.h"
#include "json/token.h"

typedef enum aw_string_stop {
    AW_STRING_CLOSED,     /* At the closing quote. */
    AW_STRING_CUT,        /* At `end`, or at a character or escape that `end` cuts. */
    AW_STRING_CONTROL,    /* At a control character. */
    AW_STRING_BAD_ESCAPE, /* At its backslash. */
} aw_string_stop;

typedef struct aw_string_scan {
    const char *at;
    unsigned flags; /* The token flags of what was passed. */
    aw_string_stop stop;
} aw_string_scan;

/* The bytes that are not plain ASCII text: a quote, a backslash, a control or a wide byte. */
AW_INLINE unsigned aw_string_specials(aw_vec bytes)
{
    aw_vec marks = aw_vec_or(aw_vec_is(bytes, '"'), aw_vec_is(bytes, '\\'));

    return aw_vec_mask(aw_vec_or(marks, aw_vec_less_signed(bytes, aw_vec_splat(' '))));
}

aw_string_scan aw_string_scan_long(const char *at, const char *end);

/* Scans from `at`, which is inside a string and between two characters. */
AW_INLINE aw_string_scan aw_string_scan_from(const char *at, const char *end)
{
    /* The next token waits for the quote alone, and not for what may come before it. */
    uint32_t quotes = aw_wide_find(at, '"');
    uint32_t others = aw_wide_find_or_unprintable(at, '\\');

    if (!(quotes | others) && end - at > AW_WIDE_SIZE) { /* Most ids end in a second step. */
        at += AW_WIDE_SIZE;
        quotes = aw_wide_find(at, '"');
        others = aw_wide_find_or_unprintable(at, '\\');
    }
    if (AW_LIKELY(quotes && !(others & (quotes ^ (quotes - 1))) && at + aw_first_bit(quotes) < end))
        return (aw_string_scan){at + aw_first_bit(quotes), 0, AW_STRING_CLOSED};
    return aw_string_scan_long(at, end);
}

/* Of a mask of backslashes, those that start an escape. A borrow runs through each run of them, and
 * leaves every second one marked. */
AW_INLINE uint64_t aw_escape_starts(uint64_t slashes)
{
    const uint64_t odd = 0xAAAAAAAAAAAAAAAAU;

    return (((slashes << 1 | odd) - slashes) ^ odd) & slashes;
}

/* A string of under 16 bytes with no escape but \" and \\, and no character past U+FFFF, as most
 * deltas are. */
typedef struct aw_short_string {
    size_t len;
    unsigned escapes; /* A bit for each backslash that decoding drops. */
    size_t lead;      /* It lies this far into the 17 bytes that may be read. */
} aw_short_string;

/* False if the string at `at` is not such. Whether and where a delta has escapes cannot be
 * predicted, so these two have no branch for it. */
AW_INLINE bool aw_short_string_scan(const char *at, size_t lead, aw_short_string *string)
{
    aw_vec bytes = aw_vec_load(at - lead);
    unsigned quotes = aw_vec_mask(aw_vec_is(bytes, '"')) >> lead;
    unsigned slashes = aw_vec_mask(aw_vec_is(bytes, '\\')) >> lead;
    unsigned others = ~(aw_vec_mask(aw_vec_less_signed(aw_vec_splat(' ' - 1), bytes)) >> lead);
    unsigned escapes = (unsigned)aw_escape_starts(slashes);
    unsigned closers = quotes & ~(escapes << 1);
    unsigned through_closer = closers ^ (closers - 1);
    unsigned doubts = (others | (escapes << 1 & ~(quotes | slashes))) & through_closer;

    if (AW_UNLIKELY(doubts) &&
        doubts &
            ~(aw_utf8_common_bytes(at - lead, AW_VEC_SIZE, UINT64_MAX) >> lead & ~(escapes << 1)))
        return false;
    *string = (aw_short_string){aw_first_bit(closers), escapes & through_closer, lead};
    return true;
}

/* Decodes into padded room, and returns the length. */
AW_INLINE size_t aw_short_string_decode(const char *raw, aw_short_string string, char *out)
{
    aw_compress(out, raw - string.lead, ((string.escapes + 1) << string.lead) - 1);
    return string.len - aw_bit_count(string.escapes);
}

/* The last place at or before `at` that parts no character, escape or surrogate pair,
 * judged by the scanned text before `at` alone. */
size_t aw_string_boundary(const char *raw, size_t at);

/* Joins surrogate pairs across strings. A zeroed one holds nothing. */
typedef struct aw_unescaper {
    uint16_t high; /* The first half of a pair, waiting for the second. */
    bool replaced; /* A half stayed alone, and became U+FFFD. */
} aw_unescaper;

/* What a waiting half can add to the decoded length. */
enum { AW_UNESCAPE_SLACK = 3 };

/* Decodes scanned text into padded room for `raw.len + AW_UNESCAPE_SLACK` bytes, and returns the
 * length. Invalid UTF-8 passes through. */
size_t aw_unescape(aw_unescaper *state, aw_str raw, char *out);

/* Gives up on a waiting half. Writes 0 or 3 bytes, and returns how many. */
size_t aw_unescape_finish(aw_unescaper *state, char *out);

/* Decodes a whole string into padded room for `raw.len` bytes, and returns the length. */
size_t aw_string_decode(aw_str raw, char *out);

/* Scans and decodes in one pass, for text as dense in escapes as JSON inside a string. Writes into
 * padded room for `raw.len` bytes, and returns the length; or SIZE_MAX at a quote, a control, a
 * \u or a bad escape, which need the ordinary way. Invalid UTF-8 passes through. */
size_t aw_string_decode_dense(aw_str raw, char *out);

/* Appends a whole string, decoded. */
bool aw_string_append(aw_heap *heap, aw_buf *buf, aw_str raw);

/* A string or key decoded: in place if it has no escape, else in `scratch`. Padded. */
static inline aw_str aw_string_view(aw_heap *heap, aw_buf *scratch, const aw_token *token)
{
    if (AW_LIKELY(!(token->flags & AW_TOKEN_ESCAPED)))
        return aw_token_raw(token);
    scratch->len = 0;
    if (!aw_string_append(heap, scratch, aw_token_raw(token)))
        return (aw_str){token->text, 0};
    return aw_buf_view(scratch);
}

/* The same, but in `arena`. */
static inline aw_str aw_string_text(aw_heap *heap, aw_arena *arena, const aw_token *token)
{
    if (!(token->flags & AW_TOKEN_ESCAPED))
        return aw_token_raw(token);
    /* Decoding overshoots, which is safe at the arena's newest end. */
    char *text = aw_arena_take(heap, arena, token->len);

    return text ? (aw_str){text, aw_string_decode(aw_token_raw(token), text)}
                : (aw_str){token->text, 0};
}

/* Whether a string or key decodes to `text`. */
bool aw_string_equals(aw_str raw, aw_str text);

#endif
