/* The messages of AG-UI 1.0, with the numbers that its official encoder gives their fields. */
#include "dialect/ag_ui/proto.h"

/* clang-format off */
#define FIELD(number, key, kind, flags, fields) {{key, sizeof(key) - 1}, number, kind, flags, fields}
#define FIELDS(...) ((const pb_field[]){__VA_ARGS__, {{NULL, 0}, 0, 0, 0, NULL}})

#define TEXT(number, key) FIELD(number, key, PB_STRING, PB_ALWAYS, NULL)
#define MAYBE(number, key) FIELD(number, key, PB_STRING, 0, NULL)
#define TEXTS(number, key) FIELD(number, key, PB_STRING, PB_REPEATED, NULL)
#define DELTA(number, flags) FIELD(number, "delta", PB_DELTA, flags, NULL)
#define INTEGER(number, key) FIELD(number, key, PB_INTEGER, 0, NULL)
#define VALUE(number, key) FIELD(number, key, PB_VALUE, 0, NULL)
#define STRUCT(number, key) FIELD(number, key, PB_STRUCT, 0, NULL)
#define MESSAGE(number, key, fields) FIELD(number, key, PB_MESSAGE, 0, fields)
#define LIST(number, key, flags, fields) FIELD(number, key, PB_MESSAGE, PB_REPEATED | (flags), fields)
#define PARTS(number, flags) FIELD(number, "content", PB_ONE_OF, PB_REPEATED | PB_OTHER_FORM | (flags), part)
#define OUTCOME(...) FIELD(0, "outcome", PB_OUTCOME, 0, FIELDS(__VA_ARGS__))
#define AGENT(number) MAYBE(number, "subagentRunId")
#define EVENT(number, type, ...) MESSAGE(number, type, FIELDS(FIELD(1, "", PB_BASE, 0, base), __VA_ARGS__))
#define END {{NULL, 0}, 0, 0, 0, NULL}

static const pb_field base[] = {INTEGER(2, "timestamp"), VALUE(3, "rawEvent"), STRUCT(4, "metadata"), END};

static const pb_field operation[] = {
    FIELD(1, "op", PB_OPERATION, PB_ALWAYS, NULL), TEXT(2, "path"), MAYBE(3, "from"), VALUE(4, "value"), END};

static const pb_field source[] = {
    MESSAGE(1, "data", FIELDS(TEXT(1, "value"), TEXT(2, "mimeType"))),
    MESSAGE(2, "url", FIELDS(TEXT(1, "value"), MAYBE(2, "mimeType"))),
    MESSAGE(3, "file", FIELDS(TEXT(1, "value"), MAYBE(2, "provider"), MAYBE(3, "mimeType"))), END};

static const pb_field medium[] = {
    FIELD(1, "source", PB_ONE_OF, 0, source), VALUE(2, "metadata"), MAYBE(3, "id"), END};

static const pb_field part[] = {
    MESSAGE(1, "text", FIELDS(TEXT(1, "text"), MAYBE(2, "id"), VALUE(3, "metadata"))),
    MESSAGE(2, "image", medium), MESSAGE(3, "audio", medium), MESSAGE(4, "video", medium),
    MESSAGE(5, "document", medium), END};

static const pb_field call[] = {
    TEXT(1, "id"), TEXT(2, "type"), MESSAGE(3, "function", FIELDS(TEXT(1, "name"), TEXT(2, "arguments"))),
    STRUCT(4, "metadata"), MAYBE(5, "encryptedValue"), END};

static const pb_field message[] = {
    TEXT(1, "id"), TEXT(2, "role"), MAYBE(3, "content"), PARTS(8, PB_OF_PARTS),
    FIELD(13, "content", PB_STRUCT, PB_OTHER_FORM, NULL), MAYBE(4, "name"), LIST(5, "toolCalls", 0, call),
    MAYBE(6, "toolCallId"), MAYBE(7, "error"), STRUCT(9, "metadata"), AGENT(10), MAYBE(11, "encryptedValue"),
    MAYBE(12, "activityType"), END};

static const pb_field interrupt[] = {
    TEXT(1, "id"), TEXT(2, "reason"), MAYBE(3, "message"), MAYBE(4, "toolCallId"), VALUE(5, "responseSchema"),
    MAYBE(6, "expiresAt"), VALUE(7, "metadata"), AGENT(8), END};

static const pb_field usage[] = {
    MAYBE(1, "provider"), MAYBE(2, "model"), INTEGER(3, "inputTokens"), INTEGER(4, "outputTokens"),
    INTEGER(5, "totalTokens"), INTEGER(6, "reasoningTokens"), INTEGER(7, "cachedInputTokens"),
    INTEGER(8, "cacheWriteInputTokens"), END};

static const pb_field tool[] = {
    TEXT(1, "name"), TEXT(2, "description"), VALUE(3, "parameters"), STRUCT(4, "metadata"), END};

static const pb_field resume[] = {
    TEXT(1, "interruptId"), TEXT(2, "status"), VALUE(3, "payload"), STRUCT(4, "metadata"), END};

static const pb_field input[] = {
    TEXT(1, "threadId"), TEXT(2, "runId"), MAYBE(3, "parentRunId"), VALUE(4, "state"),
    LIST(5, "messages", PB_ALWAYS, message), LIST(6, "tools", PB_ALWAYS, tool),
    LIST(7, "context", PB_ALWAYS, FIELDS(TEXT(1, "description"), TEXT(2, "value"))),
    VALUE(8, "forwardedProps"), LIST(9, "resume", PB_ALWAYS, resume), MAYBE(10, "protocolVersion"), END};

const pb_field aw_pb_events[] = {
    EVENT(1, "TEXT_MESSAGE_START", TEXT(2, "messageId"), MAYBE(3, "role"), MAYBE(4, "name"), AGENT(5)),
    EVENT(2, "TEXT_MESSAGE_CONTENT", TEXT(2, "messageId"), DELTA(3, PB_ALWAYS), AGENT(4)),
    EVENT(3, "TEXT_MESSAGE_END", TEXT(2, "messageId"), AGENT(3)),
    EVENT(4, "TOOL_CALL_START", TEXT(2, "toolCallId"), TEXT(3, "toolCallName"), MAYBE(4, "parentMessageId"),
          AGENT(5)),
    EVENT(5, "TOOL_CALL_ARGS", TEXT(2, "toolCallId"), DELTA(3, PB_ALWAYS), AGENT(4)),
    EVENT(6, "TOOL_CALL_END", TEXT(2, "toolCallId"), AGENT(3)),
    EVENT(7, "STATE_SNAPSHOT", VALUE(2, "snapshot"), AGENT(3)),
    EVENT(8, "STATE_DELTA", LIST(2, "delta", PB_ALWAYS, operation), AGENT(3)),
    EVENT(9, "MESSAGES_SNAPSHOT", LIST(2, "messages", PB_ALWAYS, message)),
    EVENT(10, "RAW", VALUE(2, "event"), MAYBE(3, "source"), AGENT(4)),
    EVENT(11, "CUSTOM", TEXT(2, "name"), VALUE(3, "value"), AGENT(4)),
    EVENT(12, "RUN_STARTED", TEXT(2, "threadId"), TEXT(3, "runId"), MAYBE(4, "parentRunId"),
          MESSAGE(5, "input", input), MAYBE(6, "protocolVersion")),
    EVENT(13, "RUN_FINISHED", TEXT(2, "threadId"), TEXT(3, "runId"), VALUE(4, "result"),
          OUTCOME(TEXT(5, "type"), LIST(6, "interrupts", 0, interrupt), TEXTS(8, "pendingToolCallIds")),
          LIST(7, "usage", 0, usage)),
    EVENT(14, "RUN_ERROR", MAYBE(2, "code"), TEXT(3, "message"), LIST(4, "usage", 0, usage)),
    EVENT(15, "STEP_STARTED", TEXT(2, "stepName"), AGENT(3)),
    EVENT(16, "STEP_FINISHED", TEXT(2, "stepName"), AGENT(3)),
    EVENT(17, "TEXT_MESSAGE_CHUNK", MAYBE(2, "messageId"), MAYBE(3, "role"), DELTA(4, 0), MAYBE(5, "name"),
          AGENT(6)),
    EVENT(18, "TOOL_CALL_CHUNK", MAYBE(2, "toolCallId"), MAYBE(3, "toolCallName"), MAYBE(4, "parentMessageId"),
          DELTA(5, 0), AGENT(6)),
    EVENT(19, "SUBAGENT_STARTED", TEXT(2, "subagentRunId"), TEXT(3, "name"), MAYBE(4, "description"),
          MAYBE(5, "parentSubagentRunId"), MAYBE(6, "parentToolCallId"), MAYBE(7, "parentMessageId")),
    EVENT(20, "SUBAGENT_FINISHED", TEXT(2, "subagentRunId"), VALUE(3, "result"),
          OUTCOME(TEXT(4, "type"), TEXTS(5, "interruptIds"))),
    EVENT(21, "SUBAGENT_ERROR", TEXT(2, "subagentRunId"), TEXT(3, "message"), MAYBE(4, "code")),
    EVENT(22, "TOOL_CALL_RESULT", AGENT(2), TEXT(3, "messageId"), TEXT(4, "toolCallId"), MAYBE(5, "content"),
          PARTS(7, PB_ALWAYS), MAYBE(6, "role")),
    EVENT(23, "ACTIVITY_SNAPSHOT", AGENT(2), TEXT(3, "messageId"), TEXT(4, "activityType"), STRUCT(5, "content"),
          FIELD(6, "replace", PB_BOOL, 0, NULL)),
    EVENT(24, "ACTIVITY_DELTA", AGENT(2), TEXT(3, "messageId"), TEXT(4, "activityType"),
          LIST(5, "patch", PB_ALWAYS, operation)),
    EVENT(25, "REASONING_START", AGENT(2), TEXT(3, "messageId")),
    EVENT(26, "REASONING_MESSAGE_START", AGENT(2), TEXT(3, "messageId"), TEXT(4, "role")),
    EVENT(27, "REASONING_MESSAGE_CONTENT", AGENT(2), TEXT(3, "messageId"), DELTA(4, PB_ALWAYS)),
    EVENT(28, "REASONING_MESSAGE_END", AGENT(2), TEXT(3, "messageId")),
    EVENT(29, "REASONING_MESSAGE_CHUNK", AGENT(2), MAYBE(3, "messageId"), DELTA(4, 0)),
    EVENT(30, "REASONING_END", AGENT(2), TEXT(3, "messageId")),
    EVENT(31, "REASONING_ENCRYPTED_VALUE", AGENT(2), TEXT(3, "subtype"), TEXT(4, "entityId"),
          TEXT(5, "encryptedValue")),
    END};
/* clang-format on */

const char *const aw_pb_operations[] = {"add", "remove", "replace", "move", "copy", "test", NULL};

/* The two chunks come before the three events of sub-agents in one numbering, and after them in the
 * other. */
unsigned aw_pb_base_type(const pb_field *event)
{
    unsigned number = event->number;

    return number == 17 || number == 18 ? number + 2
                                        : number - (number >= 19 && number <= 21 ? 3 : 1);
}

static void state_length(char *frame, uint64_t len)
{
    aw_store_length(frame, len - PB_HEADER);
}

const aw_framing_methods aw_protobuf_framing = {
    .info = {"protobuf", "application/vnd.ag-ui.event+proto", .can_write = true,
             .dialect = "ag-ui"},
    .sniff = aw_pb_sniff,
    .split = aw_pb_split,
    .wrap = aw_pb_wrap,
    .fit = aw_pb_fit,
    .state_length = state_length,
};
