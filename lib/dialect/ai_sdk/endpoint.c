#include "dialect/endpoint.h"

/* The transport says why it sends, and a message of its own has parts in place of content. An
 * application may send a body of its own making, with only the one or the other. */
static bool knows_body(const aw_value *body)
{
    aw_str trigger = aw_value_text(aw_value_get(body, "trigger"));
    const aw_value *message = aw_value_at(aw_value_get(body, "messages"), 0);

    message = message ? message : aw_value_get(body, "message");
    return aw_str_is(trigger, "submit-message") || aw_str_is(trigger, "regenerate-message") ||
           (aw_value_get(message, "id") && aw_value_get(message, "parts") &&
            !aw_value_get(message, "content"));
}

const aw_endpoint aw_ai_sdk_endpoint = {.dialect = "ai-sdk", .knows_body = knows_body};
