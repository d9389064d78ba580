/* The result is the sum, over every value, of a hash of its path, its kind and its contents. */
#include "json/fingerprint.h"

#include "json/number.h"
#include "json/string.h"

typedef struct aw_fingerprint_level {
    uint64_t container;
    uint64_t step;
} level;

/* Of its significant digits, the power of ten of the last, and its sign. */
static uint64_t hash_number(uint64_t seed, aw_str text)
{
    uint64_t digits = 0, significant = 0;
    int64_t zeros = 0, decimals = 0;
    bool negative = text.data[0] == '-';
    bool in_fraction = false;
    size_t at = negative;

    for (; at < text.len && text.data[at] <= '9'; at++) {
        if (text.data[at] == '.') {
            in_fraction = true;
            continue;
        }
        uint64_t digit = (uint64_t)(text.data[at] - '0');
        digits = digits * (seed | 1) + digit;
        significant = digit ? digits : significant;
        zeros = digit ? 0 : zeros + 1;
        decimals += in_fraction;
    }
    aw_decimal number =
        at < text.len ? aw_decimal_from(text) : (aw_decimal){.exponent = zeros - decimals};
    if (number.saturated)
        return aw_hash(seed, text);
    return significant
               ? aw_hash_step(seed, seed, significant, (uint64_t)number.exponent * 2 + negative)
               : 0;
}

AW_INLINE uint64_t hash_string(aw_heap *heap, aw_fingerprint *print, const aw_token *token)
{
    aw_str text = aw_string_view(heap, &print->decoded, token);

    if (!(token->flags & (AW_TOKEN_MORE | AW_TOKEN_CONTINUED)))
        return aw_hash_padded(heap->seed, text);
    if (!(token->flags & AW_TOKEN_CONTINUED))
        print->string = aw_hasher_start(heap->seed);
    aw_hasher_add(&print->string, text);
    return aw_hasher_result(&print->string);
}

AW_INLINE void add_value(aw_heap *heap, aw_fingerprint *print, const aw_token *token)
{
    uint64_t seed = heap->seed;
    uint64_t contents = 0;

    if (token->kind == AW_TOKEN_STRING)
        contents = hash_string(heap, print, token);
    if (token->flags & AW_TOKEN_MORE)
        return;
    if (token->kind == AW_TOKEN_NUMBER)
        contents = hash_number(seed, aw_token_raw(token));

    uint64_t path = aw_hash_step(seed, seed, print->container, print->step++);
    print->sum += aw_hash_step(seed, seed, path + token->kind, contents);
    if (aw_token_opens(token) &&
        AW_RESERVE(heap, print->levels, print->capacity, print->depth + 1)) {
        print->levels[print->depth++] = (level){print->container, print->step};
        print->container = path;
        print->step = 0;
    }
}

void aw_fingerprint_add(aw_heap *heap, aw_fingerprint *print, const aw_token_run *run)
{
    for (const aw_token *token = run->tokens; token < run->tokens + run->count; token++) {
        if (token->kind < AW_TOKEN_KEY) {
            add_value(heap, print, token);
        } else if (token->kind == AW_TOKEN_KEY) {
            print->step = hash_string(heap, print, token);
        } else if (print->depth) {
            print->depth--;
            print->container = print->levels[print->depth].container;
            print->step = print->levels[print->depth].step;
        }
    }
}

void aw_fingerprint_reset(aw_fingerprint *print)
{
    print->sum = 0;
    print->depth = 0;
    print->container = 0;
    print->step = 0;
}

void aw_fingerprint_free(aw_heap *heap, aw_fingerprint *print)
{
    aw_free(heap, print->levels);
    aw_buf_free(heap, &print->decoded);
    *print = (aw_fingerprint){0};
}
