#include "dialect/openai_chat/openai.h"

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    static const aw_status_word types[] = {
        {400, "invalid_request_error"}, {429, "requests"}, {0, "server_error"}};
    static const aw_status_word codes[] = {
        {400, NULL}, {401, "invalid_api_key"}, {429, "rate_limit_exceeded"}, {0, NULL}};

    aw_json_begin_object(json, "error");
    aw_json_string(json, "message", message);
    aw_json_cstring(json, "type", aw_word_for_status(types, status));
    aw_json_null(json, "param");
    aw_json_cstring(json, "code", aw_word_for_status(codes, status));
    aw_json_end_object(json);
}

const aw_provider aw_openai_provider = {
    .info = {"openai", "https://api.openai.com", "OPENAI_BASE_URL", "/v1",
             .key_variables = {"OPENAI_API_KEY"}},
    .write_error = write_error,
};
