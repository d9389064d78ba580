#include "dialect/endpoint.h"

static bool streams(aw_str target, const aw_value *body, aw_framing *framing)
{
    (void)body;
    if (!aw_str_contains(target, AW_STR("alt=sse")))
        *framing = AW_FRAMING_JSON_ARRAY;
    return aw_str_contains(target, AW_STR(":streamGenerateContent"));
}

static void write_error(aw_json *json, unsigned status, aw_str message)
{
    static const aw_status_word names[] = {{400, "INVALID_ARGUMENT"},   {401, "UNAUTHENTICATED"},
                                           {403, "PERMISSION_DENIED"},  {404, "NOT_FOUND"},
                                           {429, "RESOURCE_EXHAUSTED"}, {499, "CANCELLED"},
                                           {501, "UNIMPLEMENTED"},      {503, "UNAVAILABLE"},
                                           {504, "DEADLINE_EXCEEDED"},  {0, "INTERNAL"}};

    aw_json_begin_object(json, "error");
    aw_json_int(json, "code", status);
    aw_json_string(json, "message", message);
    aw_json_cstring(json, "status", aw_word_for_status(names, status));
    aw_json_end_object(json);
}

const aw_endpoint aw_gemini_endpoint = {
    .dialect = "gemini",
    .paths = AW_KEYS(":generateContent", ":streamGenerateContent"),
    .asides = AW_KEYS("/models"),
    .streams = streams,
    .write_error = write_error,
};
