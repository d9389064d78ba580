/* A request's body that came with a Content-Encoding. */
#ifndef TOOLS_NETWORK_CODING_H
#define TOOLS_NETWORK_CODING_H

#include "base/buffer.h"

/* Fills `to` with the body as a tape may hold it: decoded, or else as a checksum, since no secret
 * could be found in it. */
void decode_body(aw_str body, buffer *to);

#endif
