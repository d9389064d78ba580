/* Standard base64, with padding. */
#ifndef AW_BASE_BASE64_H
#define AW_BASE_BASE64_H

#include "base/buf.h"

/* Each replaces the contents of `buf`. Decoding also fails for text that is not base64. */
bool aw_base64_encode(aw_heap *heap, aw_buf *buf, aw_str bytes);
bool aw_base64_decode(aw_heap *heap, aw_buf *buf, aw_str text);

#endif
