#include "dialect/endpoint.h"

static bool streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    (void)body, (void)framing;
    return aw_str_contains(target, AW_STR("/converse-stream")) ||
           aw_str_contains(target, AW_STR("-response-stream"));
}

const aw_endpoint aw_bedrock_endpoint = {
    .dialect = "bedrock",
    .paths = AW_KEYS("/converse", "/converse-stream", "/invoke-with-response-stream"),
    .streams = streams,
    .write_error = aw_write_bare_error,
};
