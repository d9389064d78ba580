/* Judging one scalar: the keywords about numbers, and the counting of characters. */
#ifndef AW_SCHEMA_SCALARS_H
#define AW_SCHEMA_SCALARS_H

#include "schema/node.h"

/* Fills in the form of the rules for short numbers. */
void aw_number_rules_scale(aw_number_rules *rules);

/* Bit N for each of the rules that the padded number `text` breaks. */
unsigned aw_broken_number_rules(const aw_number_rules *rules, aw_str text);

/* Whether its sign and the length of its whole part show that a number breaks no rule. */
AW_INLINE bool aw_number_is_safe(const aw_number_rules *rules, const aw_token *token)
{
    unsigned negative = token->text[0] == '-';
    size_t len = token->len;

    if (len >= AW_VEC_SIZE)
        return false;
    if (token->flags & AW_TOKEN_FRACTION) {
        aw_vec bytes = aw_vec_load(token->text);
        if (aw_vec_mask(aw_vec_within(bytes, 'E', 'e')) & ((1U << len) - 1))
            return false;
        len = aw_first_bit(aw_vec_mask(aw_vec_is(bytes, '.')));
    }
    return rules->safe_lengths >> (len + 15 * negative) & 1;
}

/* Whether a number is an integer, if the node asks for one. */
AW_INLINE bool aw_number_has_type(const aw_schema_node *node, const aw_token *token)
{
    return !node->integers || !(token->flags & AW_TOKEN_FRACTION) ||
           (node->integers == AW_INTEGER_BY_VALUE &&
            aw_decimal_from(aw_token_raw(token)).exponent >= 0);
}

/* Whether a token is a whole scalar that passes with no look at its text. */
AW_INLINE bool aw_passes_outright(const aw_schema_node *node, const aw_token *token)
{
    _Static_assert(AW_FRACTIONS == AW_NUMBERS << (AW_TOKEN_FRACTION >> 3), "a flag moves the bit");

    /* A piece of a value moves past all the bits. */
    return node->outright >>
               (token->kind + ((token->flags & (AW_TOKEN_FRACTION | AW_TOKEN_MORE)) >> 3)) &
           1;
}

/* The constant that the number `text` equals; NULL if there is none. */
const aw_constant *aw_find_number(aw_heap *heap, aw_buf *scratch, const aw_constants *constants,
                                  aw_str text);

/* The code points in padded UTF-8. */
size_t aw_count_characters(aw_str text);

#endif
