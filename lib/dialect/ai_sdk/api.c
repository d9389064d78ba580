/* The requests of the AI SDK's chat transport. They are served, and not written. */
#include "dialect/api.h"

static const aw_value *first_message(const aw_value *body)
{
    const aw_value *message = aw_value_at(aw_value_get(body, "messages"), 0);

    return message ? message : aw_value_get(body, "message");
}

/* The transport says why it sends, and a message of its own has parts in place of content. An
 * application may send a body of its own making, with only the one or the other. */
static bool knows_body(const aw_value *body)
{
    aw_str trigger = aw_value_text(aw_value_get(body, "trigger"));
    const aw_value *message = first_message(body);

    return aw_str_is(trigger, "submit-message") || aw_str_is(trigger, "regenerate-message") ||
           (aw_value_get(message, "id") && aw_value_get(message, "parts") &&
            !aw_value_get(message, "content"));
}

/* Older clients, whose replies are in another protocol, invent the same ones. */
static aw_key_list invented_ids(const aw_value *body)
{
    static const char *const places[] = {"/id", "/messageId", "/message/id", "/messages/*/id",
                                         NULL};

    return knows_body(body) || aw_value_get(first_message(body), "parts") ? places : NULL;
}

const aw_api aw_ai_sdk_api = {
    .info = {.name = "ai-sdk"},
    .knows_body = knows_body,
    .invented_ids = invented_ids,
};
