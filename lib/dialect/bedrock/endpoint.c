#include "dialect/endpoint.h"

static bool streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    (void)body, (void)framing;
    return aw_str_contains(target, AW_STR("/converse-stream"));
}

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    (void)status;
    aw_json_string(json, "message", message);
}

const aw_endpoint aw_bedrock_endpoint = {
    .dialect = "bedrock",
    .paths = AW_KEYS("/converse", "/converse-stream"),
    .streams = streams,
    .write_error = write_error,
};
