/* Seeded JSON text, for property tests. */
#ifndef TESTS_SUPPORT_RANDOM_JSON_H
#define TESTS_SUPPORT_RANDOM_JSON_H

#include "support/test.h"

/* Appends a valid value with no repeated key, nested at most `depth` deep. */
void append_random_json(uint64_t *seed, aw_buf *text, int depth);

/* Replaces, inserts or removes one byte, or cuts the text short. */
void damage_text(uint64_t *seed, aw_buf *text);

#endif
