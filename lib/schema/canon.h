/* Spells JSON values so that equal values have equal bytes, for uniqueItems, const and enum. */
#ifndef AW_SCHEMA_CANON_H
#define AW_SCHEMA_CANON_H

#include "base/buf.h"
#include "json/token.h"

/* A zeroed one with a limit is ready. */
typedef struct aw_canon {
    aw_buf text;
    size_t limit;
    bool overflowed;     /* The text passed the limit, and is of no use. */
    size_t huge_numbers; /* Those with a saturated exponent, which are spelt as written. */

    size_t *marks; /* Where each member of the open objects starts, with 0 before each object's. */
    size_t mark_count;
    size_t mark_capacity;
    aw_str *members;
    size_t member_capacity;
    aw_buf sorted;
} aw_canon;

void aw_canon_reset(aw_canon *canon);
void aw_canon_free(aw_heap *heap, aw_canon *canon);
void aw_canon_add(aw_heap *heap, aw_canon *canon, const aw_token *token);

/* Appends the spelling of a JSON number. Returns whether it is exact. */
bool aw_canon_number(aw_heap *heap, aw_buf *out, aw_str text);

/* Orders bytes as memcmp(), a prefix first. */
int aw_compare_bytes(aw_str a, aw_str b);

#endif
