/* The tokenizer's loop, for processors with AVX2. Elsewhere nothing calls it. */
#include "json/grammar.h"

aw_scan aw_tokenize_avx2(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, false);
}

aw_scan aw_tokenize_pieces_avx2(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, true);
}
