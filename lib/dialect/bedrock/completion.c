/* The records in which Titan, Llama, Mistral and the first Claudes continue a text, through
 * InvokeModel. They have no calls. */
#include "dialect/bedrock/bedrock.h"

static const struct format {
    const char *list; /* Whose first item holds the other two; NULL if the record does. */
    const char *text;
    const char *reason;
} formats[] = {
    {NULL, "outputText", "completionReason"},
    {NULL, "generation", "stop_reason"},
    {NULL, "completion", "stop_reason"},
    {"outputs", "text", "stop_reason"},
};

static aw_token *holder_in(aw_token *record, const struct format *format)
{
    return format->list ? aw_tape_first_item(aw_tape_get(record, format->list)) : record;
}

static const struct format *format_of(aw_token *record)
{
    for (const struct format *format = formats; format < formats + AW_COUNT(formats); format++) {
        aw_token *holder = holder_in(record, format);
        if (aw_tape_get_kind(holder, format->text, AW_TOKEN_STRING) &&
            aw_tape_member(holder, format->reason))
            return format;
    }
    return NULL;
}

bool aw_bedrock_is_completion(aw_token *record)
{
    return format_of(record);
}

void aw_bedrock_take_completion(aw_reply *reply, aw_token *record)
{
    const struct format *format = format_of(record);
    aw_token *holder = holder_in(record, format);
    aw_str reason = aw_reply_field(reply, holder, format->reason);

    if (!reply->active)
        aw_reply_start(reply, NULL, NULL);
    aw_reply_say(reply, AW_MESSAGE_TEXT, aw_tape_get(holder, format->text));
    if (!reason.len)
        return;
    aw_reply_take_metrics(reply, record);
    aw_reply_set_finish(reply, reason);
    aw_reply_end(reply);
}
