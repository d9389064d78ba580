/* The members that make a recording's header that of a tape: the request, and the reply's status.
 */
#ifndef AW_REPLAY_EXCHANGE_H
#define AW_REPLAY_EXCHANGE_H

#include "base/buf.h"

#include <agentwire/json_writer.h>
#include <agentwire/recording.h>
#include <agentwire/value.h>

/* Returns AW_OK, AW_ERR_USAGE for what could not be read back, or AW_ERR_LIMIT. */
aw_status aw_exchange_write(aw_heap *heap, aw_json *json, const aw_exchange_info *exchange);

/* A zeroed one is empty. */
typedef struct aw_read_exchange {
    aw_exchange_info info; /* Points into the header too. */
    aw_header *headers;
    aw_buf body;
} aw_read_exchange;

/* Returns what is wrong with the header, to follow "the recording", or NULL. */
const char *aw_exchange_read(aw_heap *heap, const aw_value *header, aw_read_exchange *exchange);
void aw_exchange_release(aw_heap *heap, aw_read_exchange *exchange);

/* The body as a value, which the caller frees with aw_free(); NULL if it is not JSON. */
aw_value *aw_request_value(aw_heap *heap, aw_str body);

#endif
