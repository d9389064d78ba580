/* Measures text for a model without its tokenizer, and cuts it to fit. */
#ifndef AW_HTTP_CHUNK_H
#define AW_HTTP_CHUNK_H

#include "base/str.h"

/* A cautious guess: a token for every 1.8 UTF-16 code units. */
size_t aw_guess_tokens(aw_str text);

/* Takes a start of `*rest` that is guessed at no more than `tokens`, and at least one character.
 * It ends with a paragraph if it can, or else with a line or a word. */
aw_str aw_take_chunk(aw_str *rest, size_t tokens);

size_t aw_count_chunks(aw_str text, size_t tokens);

#endif
