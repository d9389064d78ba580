/* Judges a value whose tokens are all there. */
#ifndef AW_SCHEMA_WHOLE_H
#define AW_SCHEMA_WHOLE_H

#include "schema/evaluation.h"
#include "schema/scalars.h"

/* Whether `value` is whole before `end`, and is sure to pass. False says nothing. */
bool aw_whole_passes(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value,
                     const aw_token *end);

AW_INLINE bool aw_length_is_safe(const aw_schema_node *node, const aw_token *string)
{
    enum { LONGEST_WRITTEN_CHARACTER = 12 };

    return string->len <= node->length.max &&
           (node->length.min <= (string->len > 0) ||
            string->len / (string->flags ? LONGEST_WRITTEN_CHARACTER : 1) >= node->length.min);
}

/* What one glance says of a whole scalar; AW_PENDING if it takes more. */
AW_INLINE aw_truth aw_glance(const aw_schema_node *node, const aw_token *token)
{
    if (token->kind == AW_TOKEN_STRING) {
        const aw_schema_node *view = node->view[AW_TOKEN_STRING];
        if (view->single == AW_JUST_LENGTH && AW_LIKELY(aw_length_is_safe(view, token)))
            return AW_YES;
        if (view->single == AW_JUST_CONSTANTS && !(token->flags & AW_TOKEN_ESCAPED))
            return aw_constants_find(view->constants, AW_TOKEN_STRING, aw_token_raw(token)) ? AW_YES
                                                                                            : AW_NO;
    } else if (token->kind == AW_TOKEN_NUMBER) {
        const aw_schema_node *view = node->view[AW_TOKEN_NUMBER];
        if (view->just_bounds && aw_number_is_safe(view->numbers, token) &&
            aw_number_has_type(view, token))
            return AW_YES;
    }
    return AW_PENDING;
}

AW_INLINE bool aw_scalar_passes(aw_evaluator *ev, const aw_schema_node *node, const aw_token *token,
                                const aw_token *end)
{
    aw_truth seen = AW_UNLIKELY(token->flags & AW_TOKEN_MORE) ? AW_NO : aw_glance(node, token);

    return seen ? seen == AW_YES : aw_whole_passes(ev, node, token, end);
}

#endif
