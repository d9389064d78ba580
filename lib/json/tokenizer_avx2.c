/* Built with AVX2, BMI and BMI2 on x86-64, and used only where the processor has them. */
#include "json/grammar.h"

aw_scan aw_tokenize_avx2(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, false);
}

aw_scan aw_tokenize_pieces_avx2(aw_tokenizer *tokenizer, aw_str text, bool last)
{
    return tokenize(tokenizer, text, last, true);
}
