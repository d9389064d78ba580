#include "dialect/endpoint.h"

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    static const aw_status_word types[] = {
        {400, "invalid_request_error"}, {401, "authentication_error"},
        {402, "billing_error"},         {403, "permission_error"},
        {404, "not_found_error"},       {413, "request_too_large"},
        {429, "rate_limit_error"},      {504, "timeout_error"},
        {529, "overloaded_error"},      {0, "api_error"}};

    aw_json_cstring(json, "type", "error");
    aw_json_begin_object(json, "error");
    aw_json_cstring(json, "type", aw_word_for_status(types, status));
    aw_json_string(json, "message", message);
    aw_json_end_object(json);
}

const aw_endpoint aw_anthropic_endpoint = {
    .dialect = "anthropic",
    .paths = AW_KEYS("/messages"),
    .asides = AW_KEYS("/messages/count_tokens"),
    .streams = aw_asks_for_stream,
    .write_error = write_error,
};
