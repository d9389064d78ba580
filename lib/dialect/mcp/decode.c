/* A log of the Model Context Protocol. A connection is a run, and a tools/call request a call. */
#include "base/hash.h"
#include "base/recent.h"
#include "dialect/agent_log.h"
#include "dialect/json_rpc.h"

/* The kinds of request. The subject of all but the last is a call. */
enum { CALL = 1, CANCELLED_CALL = 2, TASK_RESULT = 4, OTHER = 8 };
enum { FOR_CALL = CALL | CANCELLED_CALL | TASK_RESULT, ANY = FOR_CALL | OTHER };

typedef struct mcp_state {
    aw_rpc rpc;
    aw_map tasks;       /* By id, the call that each stands for. */
    aw_recent answered; /* The connection's responses to calls: see key_of_response(). */
    size_t awaited;     /* Calls that are neither answered nor cancelled. */
    bool has_client;    /* The log holds the client's side of the connection from its start. */
    bool is_crossed;    /* A connection started while another had calls under way. */
    bool has_messages;  /* The run has had more than the probe that may precede a handshake. */
} mcp_state;

static bool has_own_metadata(aw_token *holder)
{
    aw_word room;

    for (aw_token *key = aw_tape_first_key(aw_tape_get(holder, "_meta")); key;
         key = aw_tape_next_key(key))
        if (aw_str_starts_with(aw_tape_word(key, &room), AW_STR("io.modelcontextprotocol/")))
            return true;
    return false;
}

static bool is_own(const aw_rpc_message *message)
{
    if (!aw_tape_get(message->whole, "jsonrpc"))
        return aw_tape_equals(message->method, "tools/call");
    return aw_rpc_method_starts(message,
                                AW_KEYS("tools/", "notifications/", "resources/", "prompts/",
                                        "sampling/", "roots/", "server/discover", "logging/",
                                        "completion/complete", "subscriptions/", "tasks/")) ||
           aw_tape_equals(message->method, "ping") ||
           aw_tape_is(aw_rpc_protocol_version(message), AW_TOKEN_STRING) ||
           has_own_metadata(message->params) || has_own_metadata(message->result) ||
           aw_tape_get_kind(message->result, "tools", AW_TOKEN_ARRAY) ||
           aw_tape_get_kind(message->result, "content", AW_TOKEN_ARRAY);
}

static bool recognises(aw_token *record)
{
    return aw_rpc_holds(record, is_own);
}

/* While calls are under way, the last connection may still be alive, and the two share a run. */
static void start_connection(mcp_state *state)
{
    aw_decoder *decoder = &state->rpc.decoder;

    state->has_client = true;
    state->is_crossed |= state->awaited > 0;
    if (!state->has_messages || state->awaited || state->tasks.count)
        return;
    aw_sink_run_end(decoder->sink, AW_FINISH_STOP, AW_NO_STR);
    aw_sink_run_start(decoder->sink, &(aw_run){0});
    aw_rpc_forget_requests(&state->rpc);
    aw_recent_free(decoder->heap, &state->answered);
    state->has_messages = state->is_crossed = false;
}

static void take_call(mcp_state *state, const aw_rpc_message *message)
{
    aw_decoder *decoder = &state->rpc.decoder;
    aw_token *arguments = aw_tape_get(message->params, "arguments");
    aw_call_info info = {
        .id = message->id ? aw_text_or_json(decoder, message->id) : AW_NO_STR,
        .name = aw_need_text(decoder, message->params ? message->params : message->whole, "name"),
        .is_new = true};

    if (!state->is_crossed && aw_rpc_find_request(&state->rpc, message->id, CALL))
        aw_report(decoder->queue, AW_RULE_DUPLICATE_ID, message->id,
                  "a call has the id of one that is not yet answered; both are kept");
    if (arguments && arguments->kind != AW_TOKEN_OBJECT)
        aw_report(decoder->queue, AW_RULE_ARGUMENTS_TYPE, arguments,
                  "the arguments are not an object");
    aw_item call = aw_sink_call_open(decoder->sink, &info);
    aw_sink_call_value(decoder->sink, call, arguments);
    aw_sink_call_close(decoder->sink, call, AW_CLOSE_FINAL);
    aw_rpc_note_request(&state->rpc, message, CALL, (aw_map_value){.number = call});
    state->awaited += message->id != NULL;
    state->has_client = true;
    aw_sink_state_answer(decoder->sink, AW_STR("")); /* No earlier result passes for this one. */
    if (!message->id)
        aw_sink_call_end(decoder->sink, call);
}

/* The call goes on waiting, since its response may be on the way already. */
static void take_cancellation(mcp_state *state, aw_token *params)
{
    aw_rpc_request *request =
        aw_rpc_find_request(&state->rpc, aw_tape_get(params, "requestId"), CALL | OTHER);

    if (!request || request->kind != CALL)
        return;
    request->kind = CANCELLED_CALL;
    state->awaited--;
}

/* The call that the task named in `holder` stands for; 0 if there is none. */
static aw_item call_of_task(mcp_state *state, aw_token *holder, bool ends)
{
    aw_decoder *decoder = &state->rpc.decoder;
    aw_str id = aw_text_field(decoder, holder, "taskId");
    const aw_map_value *task = id.data ? aw_map_find(decoder->heap, &state->tasks, id) : NULL;
    aw_item call = task ? task->number : 0;

    if (task && ends)
        aw_map_remove(decoder->heap, &state->tasks, id);
    return call;
}

static void take_request(mcp_state *state, const aw_rpc_message *message)
{
    aw_token *method = message->method;

    if (aw_tape_equals(method, "tools/call")) {
        take_call(state, message);
        return;
    }
    if (aw_rpc_is_misspelt(&state->rpc, method, AW_KEYS("tools/call")))
        return;
    if (aw_tape_equals(method, "initialize") || aw_tape_equals(method, "server/discover"))
        start_connection(state);
    else if (aw_tape_equals(method, "notifications/cancelled"))
        take_cancellation(state, message->params);
    bool asks_result = aw_tape_equals(method, "tasks/result");
    aw_item call = asks_result ? call_of_task(state, message->params, true) : 0;
    aw_rpc_note_request(&state->rpc, message, call ? TASK_RESULT : OTHER,
                        (aw_map_value){.number = call});
    aw_rpc_pass_on(&state->rpc, message);
}

static bool has_any(aw_token *result, aw_key_list keys)
{
    while (*keys && !aw_tape_get(result, *keys))
        keys++;
    return *keys;
}

/* The kinds of request that a result of this shape can answer. */
static unsigned kinds_answered_by(aw_token *result)
{
    bool is_sample = aw_tape_get(result, "role") && aw_tape_get(result, "model");

    if (!is_sample && !aw_tape_get(result, "action") &&
        (aw_tape_get_kind(result, "content", AW_TOKEN_ARRAY) ||
         has_any(result, AW_KEYS("structuredContent", "isError"))))
        return FOR_CALL;
    return is_sample || has_any(result, AW_KEYS("action", "roots", "tools", "protocolVersion",
                                                "supportedVersions", "resources", "prompts"))
               ? OTHER
               : ANY;
}

static void declare_tools(aw_decoder *decoder, aw_token *tools)
{
    for (aw_token *tool = aw_tape_first_item(tools); tool; tool = aw_tape_next_item(tool)) {
        aw_str name = aw_text_field(decoder, tool, "name");
        aw_sink_declare_tool(decoder->sink, AW_NO_STR, name, aw_tape_get(tool, "inputSchema"));
        aw_sink_declare_output(decoder->sink, AW_NO_STR, name, aw_tape_get(tool, "outputSchema"));
    }
}

static bool is_all_text(aw_token *content)
{
    aw_token *block = aw_tape_first_item(content);

    while (block && aw_tape_get(block, "text"))
        block = aw_tape_next_item(block);
    return !block;
}

/* Takes a result or an error, of a response or of a task. */
static void answer(aw_decoder *decoder, aw_item call, aw_str id, aw_token *result, aw_token *error)
{
    aw_token *structured = aw_tape_get(result, "structuredContent");
    aw_token *content = aw_tape_get(result, "content");
    bool failed = error || aw_tape_get_kind(result, "isError", AW_TOKEN_TRUE);
    aw_str text = error ? aw_error_message(decoder, error) : aw_joined_text(decoder, content);
    aw_str value = structured ? aw_tape_json(structured) : text;

    if (!failed || structured)
        aw_sink_check_output(decoder->sink, call, structured, AW_RULE_INVALID_OUTPUT);
    aw_sink_state_answer(decoder->sink, failed ? AW_STR("") : value);
    if (structured || !is_all_text(content))
        aw_sink_other(decoder->sink, AW_STR("result"), result);
    aw_sink_result(decoder->sink, call, id, text, failed);
}

/* Whether the result only says that the real one comes later, or to another request. */
static bool defers(mcp_state *state, aw_item call, aw_token *result)
{
    aw_decoder *decoder = &state->rpc.decoder;
    aw_token *type = aw_tape_get(result, "resultType");
    aw_token *task = aw_tape_equals(type, "task") && aw_tape_get(result, "taskId")
                         ? result
                         : aw_tape_get(result, "task");
    aw_str task_id = aw_text_field(decoder, task, "taskId");

    if (task_id.data) {
        aw_map_value *entry = aw_map_put(decoder->heap, &state->tasks, task_id);
        if (entry)
            entry->number = call;
        return true;
    }
    if (!type || aw_tape_equals(type, "complete") ||
        aw_tape_first_item(aw_tape_get(result, "content")))
        return false;
    aw_sink_call_end(decoder->sink, call);
    return true;
}

/* In later revisions, the state of a task that has ended holds its result. */
static void take_task_state(mcp_state *state, aw_token *task)
{
    aw_token *result = aw_tape_get(task, "result");
    aw_token *error = aw_tape_get(task, "error");
    aw_item call = result || error ? call_of_task(state, task, true) : 0;

    if (call)
        answer(&state->rpc.decoder, call, AW_NO_STR, result, error);
}

static uint64_t key_of_response(aw_decoder *decoder, const aw_rpc_message *message)
{
    uint64_t seed = aw_hash(decoder->heap->seed, aw_text_or_json(decoder, message->id));

    return aw_hash(seed, aw_joined_text(decoder, aw_tape_get(message->result, "content")));
}

static void take_result_alone(mcp_state *state, const aw_rpc_message *message)
{
    aw_decoder *decoder = &state->rpc.decoder;
    aw_str id = aw_text_or_json(decoder, message->id);

    if (aw_recent_find(&state->answered, key_of_response(decoder, message))) {
        aw_report(decoder->queue, AW_RULE_CALL_REPEATED, message->id,
                  "the response to \"%.*s\" is sent again, and is skipped", AW_QUOTED(id));
        return;
    }
    if (state->has_client)
        AW_REPORT_LOST_CALL(decoder, message->id,
                            "no request \"%.*s\" waits for this result of a tool", AW_QUOTED(id));
    else
        aw_report(decoder->queue, AW_RULE_NO_REQUEST, message->id,
                  "a tool's result has no request in this log, and only the request has the "
                  "call's name and arguments");
    answer(decoder, 0, id, message->result, NULL);
}

static void take_response(mcp_state *state, const aw_rpc_message *message)
{
    aw_rpc *rpc = &state->rpc;
    unsigned kinds = kinds_answered_by(message->result);
    aw_rpc_request request = aw_rpc_take_request(rpc, message->id, kinds);

    state->awaited -= request.kind == CALL;
    if (request.kind & FOR_CALL && !defers(state, request.subject.number, message->result)) {
        answer(&rpc->decoder, request.subject.number, aw_text_or_json(&rpc->decoder, message->id),
               message->result, message->error);
        aw_recent_put(rpc->decoder.heap, &state->answered,
                      (aw_recent_entry){.key = key_of_response(&rpc->decoder, message)});
    } else if (!request.kind && kinds == FOR_CALL &&
               !(state->has_client && aw_rpc_take_request(rpc, message->id, OTHER).kind)) {
        take_result_alone(state, message);
    } else {
        declare_tools(&rpc->decoder, aw_tape_get(message->result, "tools"));
        take_task_state(state, message->result);
        aw_rpc_pass_on(rpc, message);
    }
}

static aw_decoded take_message(aw_rpc *rpc, const aw_rpc_message *message)
{
    mcp_state *state = (mcp_state *)rpc;

    aw_sink_mark_log(rpc->decoder.sink);
    if (!aw_sink_in_run(rpc->decoder.sink))
        aw_sink_run_start(rpc->decoder.sink, &(aw_run){0});
    if (message->method)
        take_request(state, message);
    else
        take_response(state, message);
    state->has_messages |= message->method && !aw_tape_equals(message->method, "server/discover");
    return AW_DECODED_ANY;
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    return aw_rpc_decode((aw_rpc *)decoder, record, take_message);
}

/* The transport of 2024 names its URL in an event, and an event without data only sets an id. */
static aw_frame_role role_of(aw_decoder *decoder, const aw_frame *frame)
{
    const aw_record *record = &frame->record;

    (void)decoder;
    return aw_str_is(record->event, "endpoint") ||
                   (record->text.data && !aw_str_trim(record->text).len)
               ? AW_ROLE_HEARTBEAT
               : AW_ROLE_CONTENT;
}

static void finish(aw_decoder *decoder)
{
    size_t awaited = ((mcp_state *)decoder)->awaited;

    if (awaited)
        aw_report(decoder->queue, AW_RULE_NO_RESPONSE, NULL,
                  "the log ends with %zu call%s neither answered nor cancelled", awaited,
                  awaited == 1 ? "" : "s");
}

static void release(aw_decoder *decoder)
{
    mcp_state *state = (mcp_state *)decoder;

    aw_map_free(decoder->heap, &state->tasks);
    aw_recent_free(decoder->heap, &state->answered);
    aw_rpc_release(&state->rpc);
}

const aw_dialect aw_mcp_dialect = {
    .info = {.name = "mcp", .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(mcp_state),
    .markers = AW_KEYS("\"jsonrpc\"", "\"tools/call\""),
    .has_batches = true,
    .has_no_ends = true,
    .recognises = recognises,
    .decode = decode,
    .role_of = role_of,
    .finish = finish,
    .release = release,
    .time_key = "timestamp",
    .lint = &aw_log_lint,
    .mutation = {.envelopes = AW_KEYS("params", "result", "error"),
                 .verbatim = AW_KEYS("arguments")},
};
