/* What every fuzz target uses. */
#ifndef FUZZ_SUPPORT_FUZZ_H
#define FUZZ_SUPPORT_FUZZ_H

#include "support/test.h"

/* Each target defines this. `dice` is for draw(), and follows from the input alone: read sizes and
 * limits come from it, so that a seed is a plain file and a finding always repeats. */
void fuzz_one(aw_str input, uint64_t *dice);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : fail_property(__FILE__, __LINE__, #condition))
_Noreturn void fail_property(const char *file, int line, const char *property);

/* Prints the start of `text` on stderr. */
void show_text(const char *label, aw_str text);

/* Aborts, and shows where the two part, unless they are equal. */
void require_same(const char *property, aw_str expected, aw_str actual);

/* An empty buffer on test_heap(), which is freed when the input is done. */
aw_buf *scratch(void);

/* A read size, from one byte to more than the reader copies. */
size_t draw_step(uint64_t *dice);

/* Returns the text before the first line of "---", and leaves what follows that line in `rest`. */
aw_str take_section(aw_str *rest);

/* Spells out a shorthand with which a short input reaches the caches for long, repeating records.
 * Text between backticks comes five times; ^ is the number of that round; and | is a few hundred
 * bytes of string text, which grows with each round. */
aw_str expand(aw_str input);

#endif
