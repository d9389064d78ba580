#include "dialect/endpoint.h"

static bool streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    return aw_value_type(aw_value_get(body, "stream")) != AW_TYPE_BOOLEAN ||
           aw_asks_for_stream(target, body, framing);
}

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    (void)status;
    aw_json_string(json, "error", message);
}

const aw_endpoint aw_ollama_endpoint = {
    .dialect = "ollama",
    .paths = AW_KEYS("/api/chat"),
    .asides = AW_KEYS("/api/tags", "/api/ps", "/api/show", "/api/version", "/api/embed"),
    .streams = streams,
    .write_error = write_error,
};
