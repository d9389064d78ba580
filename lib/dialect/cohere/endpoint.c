#include "dialect/endpoint.h"

const aw_endpoint aw_cohere_endpoint = {
    .dialect = "cohere",
    .paths = AW_KEYS("/v2/chat"),
    .streams = aw_asks_for_stream,
    .write_error = aw_write_bare_error,
};
