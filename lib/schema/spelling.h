/* Guesses which property a misspelt key was meant to be. */
#ifndef AW_SCHEMA_SPELLING_H
#define AW_SCHEMA_SPELLING_H

#include "schema/node.h"

enum { AW_NOT_NEAR = 255 };

/* How many edits part `key` from `name`, letter case aside; AW_NOT_NEAR if too many for a slip. */
unsigned aw_misspelling(aw_str key, aw_str name);

/* Whether two names differ only in case, '_' and '-'. */
bool aw_names_resemble(aw_str a, aw_str b);

/* Among the properties of `node` and of its subschemas in place. Absent if none is near. */
aw_str aw_nearest_property(const aw_schema_node *node, aw_str key);

#endif
