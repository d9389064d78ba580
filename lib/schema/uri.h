/* URIs, through uriparser. */
#ifndef AW_SCHEMA_URI_H
#define AW_SCHEMA_URI_H

#include "base/buf.h"

/* Whether `text` is a URI reference, with a scheme if `absolute`. */
bool aw_uri_is_valid(aw_heap *heap, aw_str text, bool absolute);

/* Cuts `*uri` short of its '#', and returns what followed it. */
aw_str aw_uri_take_fragment(aw_str *uri);

/* Sets `out` to the normal form of `reference` against the absolute `base`. Neither has a fragment.
 * Spaces and the like in `reference` are taken as if they were escaped. */
bool aw_uri_resolve(aw_heap *heap, aw_str base, aw_str reference, aw_buf *out);

/* Appends `text`, with %XX for every byte that is not a letter, a digit or in `kept`. */
void aw_uri_append_escaped(aw_heap *heap, aw_buf *out, aw_str text, const char *kept);

void aw_uri_append_unescaped(aw_heap *heap, aw_buf *out, aw_str text);

#endif
