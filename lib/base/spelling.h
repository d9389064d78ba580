/* Guesses which name a misspelt one was meant to be. */
#ifndef AW_BASE_SPELLING_H
#define AW_BASE_SPELLING_H

#include "base/str.h"

enum { AW_NOT_NEAR = 255 };

/* How many edits part the first 64 bytes of `key` from those of `name`, letter case aside. */
unsigned aw_edit_distance(aw_str key, aw_str name);

/* The same for the whole of them, but AW_NOT_NEAR if that is too many for a slip. */
unsigned aw_misspelling(aw_str key, aw_str name);

/* Whether two names differ only in case, '_' and '-'. */
bool aw_names_resemble(aw_str a, aw_str b);

/* The first letter that aw_names_resemble() looks at, in lower case; -1 if there is none. */
int aw_name_initial(aw_str name);

#endif
