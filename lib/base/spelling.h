/* Guesses which name a misspelt one was meant to be. */
#ifndef AW_BASE_SPELLING_H
#define AW_BASE_SPELLING_H

#include "base/str.h"

enum { AW_NOT_NEAR = 255 };

/* How many edits part `key` from `name`, letter case aside; AW_NOT_NEAR if too many for a slip. */
unsigned aw_misspelling(aw_str key, aw_str name);

/* Whether two names differ only in case, '_' and '-'. */
bool aw_names_resemble(aw_str a, aw_str b);

#endif
