/* What the tokenizer makes of JSON text: SAX events, laid side by side. */
#ifndef AW_JSON_TOKEN_H
#define AW_JSON_TOKEN_H

#include "base/compiler.h"
#include "base/str.h"

typedef enum aw_token_kind {
    AW_TOKEN_NULL,
    AW_TOKEN_FALSE,
    AW_TOKEN_TRUE,
    AW_TOKEN_NUMBER,
    AW_TOKEN_STRING,
    AW_TOKEN_ARRAY,
    AW_TOKEN_OBJECT,
    AW_TOKEN_KEY,
    AW_TOKEN_ARRAY_END,
    AW_TOKEN_OBJECT_END,
} aw_token_kind;

enum aw_token_flag {
    AW_TOKEN_ESCAPED = 1 << 0,        /* A string or key with an escape. */
    AW_TOKEN_WIDE = 1 << 1,           /* One with bytes past ASCII. */
    AW_TOKEN_BAD_UTF8 = 1 << 2,       /* One with invalid UTF-8. */
    AW_TOKEN_LONE_SURROGATE = 1 << 3, /* One with half of a surrogate pair. */
    AW_TOKEN_REPEATED = 1 << 4,       /* A key that its object already has. */
    AW_TOKEN_FRACTION = 1 << 5,       /* A number written with a point or an exponent. */

    /* Text that arrives in fragments can end inside a value. The value then comes as several
     * tokens: all but the last have MORE, and all but the first have CONTINUED. The pieces of a
     * string follow one another, and never part a character, an escape or a surrogate pair.
     * A number or a literal has one empty piece, then the whole. A key is always whole. */
    AW_TOKEN_MORE = 1 << 6,
    AW_TOKEN_CONTINUED = 1 << 7,

    /* On no token: the tokenizer has passed white space that may have been a line break. */
    AW_TOKEN_LINES = 1 << 8,

    /* Set by lint on an integer: in a stencil it may vary, but only in its digits. */
    AW_TOKEN_KEEPS_LENGTH = 1 << 9,
};

typedef struct aw_token {
    /* Padded text, as written. For a string or key it starts after the quote. */
    const char *text;
    /* Of a scalar or key: its bytes. Of a container's start: how many tokens later its end
     * comes, or 0 if that is in a later run of pieces. Of an object's end, on a whole tape only:
     * the classes of which it has no key, or 0 if it has a key that is escaped or repeated. */
    uint32_t len;
    uint16_t flags;
    uint8_t kind;
    /* Whether anyone has read the contents. Values that nobody reads may vary in a stencil. */
    bool used;
} aw_token;

/* Consecutive tokens of one JSON text. */
typedef struct aw_token_span {
    const aw_token *tokens;
    size_t count;
    const char *base; /* Where the byte at `base_offset` of the text lies. */
    uint64_t base_offset;
} aw_token_span;

/* A scalar's or key's text, with its escapes. */
static inline aw_str aw_token_raw(const aw_token *token)
{
    return (aw_str){token->text, token->len};
}

/* Sorts keys into 32 classes, a bit for each. It costs nothing for a literal. */
AW_INLINE uint32_t aw_key_class(aw_str key)
{
    if (!key.len)
        return 1;
    return 1U << (key.len * 7 + (unsigned char)key.data[0] +
                  (unsigned char)key.data[key.len - 1] * 3U) %
                     32;
}

static inline bool aw_token_opens(const aw_token *token)
{
    return token->kind == AW_TOKEN_ARRAY || token->kind == AW_TOKEN_OBJECT;
}

/* The offset in the whole text of the byte at `at`. */
static inline uint64_t aw_span_offset(const aw_token_span *span, const char *at)
{
    return span->base_offset + (uint64_t)(at - span->base);
}

#endif
