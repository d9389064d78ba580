/* The formats that are asserted. */
#ifndef AW_SCHEMA_FORMAT_H
#define AW_SCHEMA_FORMAT_H

#include "schema/regex.h"

typedef struct aw_format {
    const char *name;
    const char *example;
    bool (*accepts)(aw_str text);
    aw_truth (*accepts_on)(aw_heap *heap, aw_str text); /* Instead, if it needs memory. */
} aw_format;

/* NULL for a format that is only an annotation. */
const aw_format *aw_format_find(aw_str name);

aw_truth aw_format_accepts(aw_heap *heap, const aw_format *format, aw_str text);

#endif
