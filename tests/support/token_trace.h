/* What a parser made of JSON text, in a form that can be compared. */
#ifndef TESTS_SUPPORT_TOKEN_TRACE_H
#define TESTS_SUPPORT_TOKEN_TRACE_H

#include "json/stream.h"

/* Feeds `text` to a JSON stream, `step` bytes at a time, and appends its tokens to `trace`, decoded
 * and with their pieces joined. Returns the fault, and stores where it was. */
aw_json_fault trace_tokens(aw_heap *heap, aw_str text, size_t step, aw_buf *trace,
                           uint64_t *offset);

/* The same trace from yajl. Returns whether it accepted the text. */
bool trace_yajl(aw_heap *heap, aw_str text, aw_buf *trace);

/* Whether yajl's known faults can show in `text`: it takes overlong UTF-8, surrogates in UTF-8,
 * \f and \v for white space and an unclosed string after the value, and mangles lone surrogates. */
bool yajl_may_err(aw_heap *heap, aw_str text);

#endif
