/* ACP's requests, responses and updates, each to its place. */
#include "dialect/acp/acp.h"

/* The kinds of request. The subject of each is its session, or NULL. */
enum { PROMPT = 1, LOAD = 2, OTHER = 4 };

typedef enum update_kind {
    CHUNK,
    WHOLE_MESSAGE,
    CALL,
    CALL_UPDATE,
    CALL_CHUNK,
    STATE,
    SUB_AGENT,
    USAGE,
    SETTINGS
} update_kind;

typedef struct update_type {
    aw_str name;
    update_kind kind;
    aw_acp_speaker speaker;
} update_type;

static const update_type update_types[] = {
    {AW_TYPE_NAME("agent_message_chunk"), CHUNK, AW_ACP_AGENT},
    {AW_TYPE_NAME("agent_thought_chunk"), CHUNK, AW_ACP_THOUGHT},
    {AW_TYPE_NAME("tool_call_update"), .kind = CALL_UPDATE},
    {AW_TYPE_NAME("tool_call"), .kind = CALL},
    {AW_TYPE_NAME("usage_update"), .kind = USAGE},
    {AW_TYPE_NAME("user_message_chunk"), CHUNK, AW_ACP_USER},
    {AW_TYPE_NAME("config_option_update"), .kind = SETTINGS},
    {AW_TYPE_NAME("subagent_update"), .kind = SUB_AGENT},
    /* Version 2 */
    {AW_TYPE_NAME("state_update"), .kind = STATE},
    {AW_TYPE_NAME("tool_call_content_chunk"), .kind = CALL_CHUNK},
    {AW_TYPE_NAME("agent_message"), WHOLE_MESSAGE, AW_ACP_AGENT},
    {AW_TYPE_NAME("agent_thought"), WHOLE_MESSAGE, AW_ACP_THOUGHT},
    {AW_TYPE_NAME("user_message"), WHOLE_MESSAGE, AW_ACP_USER},
};

/* An answer to MCP's sampling has a stop reason too. */
static bool ends_prompt(aw_token *result)
{
    return aw_tape_get(result, "stopReason") && !aw_tape_get(result, "role");
}

/* MCP's has a date for a version, and so do some careless clients of this protocol. */
static bool is_handshake(const aw_rpc_message *message)
{
    aw_token *version = aw_rpc_protocol_version(message);

    return version && (version->kind == AW_TOKEN_NUMBER ||
                       aw_tape_get(message->params, "clientCapabilities") ||
                       aw_tape_get(message->result, "agentCapabilities"));
}

static bool is_own(const aw_rpc_message *message)
{
    return aw_rpc_method_starts(message, AW_KEYS("session/", "mcp/message")) ||
           is_handshake(message) ||
           (aw_tape_get(message->whole, "jsonrpc") &&
            (ends_prompt(message->result) || aw_tape_get(message->result, "sessionId") ||
             (aw_rpc_method_starts(message, AW_KEYS("fs/", "terminal/")) &&
              aw_tape_get(message->params, "sessionId"))));
}

/* Some recorders keep only the parameters. */
static bool is_bare_update(aw_token *record)
{
    return aw_tape_get(aw_tape_get(record, "update"), "sessionUpdate") &&
           aw_tape_get(record, "sessionId");
}

static bool recognises(aw_token *record)
{
    return aw_rpc_holds(record, is_own) || is_bare_update(record);
}

static void take_state(aw_acp *acp, aw_acp_session *session, aw_token *update)
{
    aw_token *state = aw_tape_get(update, "state");

    acp->is_version_2 = true;
    if (aw_tape_equals(state, "running") || aw_tape_equals(state, "requires_action")) {
        aw_acp_need_turn(acp, session);
        session->prompts = 1;
    } else if (aw_tape_equals(state, "idle") && session->is_child) {
        aw_acp_close_message(acp, session);
    } else if (aw_tape_equals(state, "idle") && session->is_busy) {
        aw_acp_end_turn(acp, session, update, aw_tape_get(update, "error"));
    }
}

static void take_sub_agent(aw_acp *acp, const aw_acp_session *parent, aw_token *update)
{
    aw_acp_session *child = aw_acp_session_in(acp, update);

    if (!child || child == parent || child->is_child)
        return;
    acp->busy_count -= child->is_busy;
    child->is_child = true;
}

/* Returns whether the update is more than the events that it gave. */
static bool take_known_update(aw_acp *acp, aw_acp_session *session, const update_type *type,
                              aw_token *update)
{
    switch (type->kind) {
    case WHOLE_MESSAGE:
        aw_acp_take_whole_message(acp, session, type->speaker, update);
        return true;
    case CALL:
    case CALL_UPDATE:
        return !aw_acp_update_call(acp, session, update,
                                   type->kind == CALL ? AW_ACP_TOOL_CALL : AW_ACP_UPDATE);
    case CALL_CHUNK:
        aw_acp_extend_call(acp, session, update);
        return true;
    case STATE:
        take_state(acp, session, update);
        return true;
    case SUB_AGENT:
        take_sub_agent(acp, session, update);
        return true;
    case USAGE:
        aw_acp_take_cost(acp, session, aw_tape_get(update, "cost"));
        return true;
    default:
        aw_acp_note_model(acp, session, update);
        return true;
    }
}

static aw_decoded take_update(aw_acp *acp, aw_token *params)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_token *update = aw_tape_get_kind(params, "update", AW_TOKEN_OBJECT);
    aw_token *name = aw_tape_get_kind(update, "sessionUpdate", AW_TOKEN_STRING);
    const update_type *type = AW_FIND_TYPE(name, update_types);
    aw_acp_session *session = aw_acp_session_in(acp, params);

    if (!name) {
        aw_report_unreadable(decoder, update ? update : params, update ? "sessionUpdate" : "update",
                             update ? "a string" : "an object");
        aw_sink_lose_record(decoder->sink);
        return AW_DECODED_ANY;
    }
    const aw_str *meant = type ? NULL : AW_FIND_RESEMBLING_TYPE(name, update_types);
    if (!session || (meant && aw_rpc_is_misspelt(&acp->rpc, name, AW_KEYS(meant->data))))
        return AW_DECODED_ANY;
    /* An agent may say the prompt back. */
    if (type && type->speaker == AW_ACP_USER && session->prompts && acp->has_client)
        type = NULL;
    if (type && type->kind == CHUNK)
        return aw_acp_take_chunk(acp, session, type->speaker, update);
    if (!type || take_known_update(acp, session, type, update))
        aw_sink_other(decoder->sink, aw_text_of(decoder, name), update);
    return AW_DECODED_ANY;
}

static void take_handshake(aw_acp *acp, const aw_rpc_message *message)
{
    aw_str agent =
        aw_text_field(&acp->rpc.decoder, aw_tape_get(message->result, "agentInfo"), "name");

    aw_acp_abandon_turns(acp);
    aw_rpc_forget_requests(&acp->rpc);
    aw_acp_forget_sessions(acp);
    /* The client offers a version, and the agent chooses. */
    acp->is_version_2 = message->result && aw_count_of(aw_rpc_protocol_version(message)) >= 2;
    acp->omits_thoughts = aw_str_contains(agent, AW_STR("gemini"));
    aw_rpc_pass_on(&acp->rpc, message);
}

/* The settings of servers and providers have tokens in their headers and environments. */
static bool may_hold_secrets(const aw_rpc_message *message)
{
    return aw_tape_first_item(aw_tape_get(message->params, "mcpServers")) ||
           aw_tape_first_item(aw_tape_get(message->params, "env")) ||
           aw_rpc_method_starts(message, AW_KEYS("auth", "providers/set"));
}

static void take_request(aw_acp *acp, const aw_rpc_message *message)
{
    aw_token *method = message->method;
    aw_token *params = message->params;
    aw_acp_session *session =
        aw_tape_get(params, "sessionId") ? aw_acp_session_in(acp, params) : NULL;
    unsigned kind = OTHER;

    if (session && aw_tape_equals(method, "session/prompt")) {
        kind = PROMPT;
        session->prompts++;
        aw_acp_take_prompt(acp, session, aw_tape_get(params, "prompt"));
    } else if (aw_tape_equals(method, "session/load") || aw_tape_equals(method, "session/resume")) {
        kind = LOAD;
    } else if (aw_tape_equals(method, "session/set_model")) {
        aw_acp_note_model(acp, session, params);
    } else if (session && aw_tape_equals(method, "session/request_permission")) {
        aw_token *subject = aw_tape_get(params, "subject");
        aw_token *call = aw_tape_get(subject ? subject : params, "toolCall");
        if (call)
            aw_acp_update_call(acp, session, call, AW_ACP_PERMISSION);
    } else if (aw_rpc_is_misspelt(&acp->rpc, method, AW_KEYS("session/update"))) {
        return;
    }
    acp->has_client |= kind != OTHER;
    aw_rpc_note_request(&acp->rpc, message, kind, (aw_map_value){.pointer = session});
    if (kind != PROMPT && !may_hold_secrets(message))
        aw_rpc_pass_on(&acp->rpc, message);
}

static void take_response(aw_acp *acp, const aw_rpc_message *message)
{
    aw_token *result = message->result;
    bool ends = ends_prompt(result);
    unsigned kinds = ends                                                 ? PROMPT
                     : message->error || aw_tape_get(result, "messageId") ? PROMPT | LOAD | OTHER
                                                                          : LOAD | OTHER;
    aw_rpc_request request = aw_rpc_take_request(&acp->rpc, message->id, kinds);
    aw_acp_session *session = request.subject.pointer;

    if (ends && !aw_need_string(&acp->rpc.decoder, result, "stopReason"))
        return;
    if (ends && acp->has_client && !aw_sink_in_run(acp->rpc.decoder.sink)) {
        aw_report(acp->rpc.decoder.queue, AW_RULE_STRAY_END, result, "this ends no prompt");
        return;
    }
    /* With the agent's side alone, an error in a turn is taken for the answer to its prompt. */
    if (ends ||
        (message->error && (acp->has_client ? request.kind == PROMPT : acp->busy_count > 0))) {
        aw_acp_end_turn(acp, session, result, message->error);
        return;
    }
    acp->is_version_2 |= request.kind == PROMPT;
    if (aw_tape_get(result, "sessionId"))
        session = aw_acp_session_in(acp, result);
    aw_acp_note_model(acp, session ? session : acp->newest, result);
    if (request.kind == LOAD && session && session->is_busy && !session->prompts)
        aw_acp_end_turn(acp, session, NULL, NULL); /* The history has been replayed. */
    aw_rpc_pass_on(&acp->rpc, message);
}

static aw_decoded take_message(aw_rpc *rpc, const aw_rpc_message *message)
{
    aw_acp *acp = (aw_acp *)rpc;

    if (aw_tape_equals(message->method, "session/update"))
        return take_update(acp, message->params ? message->params : message->whole);
    if (is_handshake(message))
        take_handshake(acp, message);
    else if (message->method)
        take_request(acp, message);
    else
        take_response(acp, message);
    return AW_DECODED_ANY;
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_sink_mark_log(decoder->sink);
    return is_bare_update(record) ? take_update((aw_acp *)decoder, record)
                                  : aw_rpc_decode((aw_rpc *)decoder, record, take_message);
}

static void finish(aw_decoder *decoder)
{
    aw_acp_abandon_turns((aw_acp *)decoder);
}

static void release(aw_decoder *decoder)
{
    aw_acp *acp = (aw_acp *)decoder;

    for (aw_acp_session *session = acp->listed; session; session = session->next_listed)
        aw_acp_free_calls(acp, session);
    aw_acp_forget_sessions(acp);
    aw_recent_free(decoder->heap, &acp->history);
    aw_ending_free(decoder->heap, &acp->ending);
    aw_rpc_release(&acp->rpc);
}

const aw_dialect aw_acp_dialect = {
    .info = {.name = "acp", .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(aw_acp),
    .markers = AW_KEYS("\"jsonrpc\"", "\"sessionUpdate\"", "\"toolCallId\"", "\"rawInput\""),
    .restates_calls = true,
    .has_batches = true,
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = release,
    .time_key = "timestamp",
    .lint = &aw_log_lint,
    .mutation =
        {
            .envelopes = AW_KEYS("params", "update", "content", "result"),
            .payloads = AW_KEYS("text"),
            .verbatim = AW_KEYS("rawInput", "rawOutput"),
            .one_offs = AW_KEYS("toolCallId"),
        },
};
