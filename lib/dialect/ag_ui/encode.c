/* Writes AG-UI 1.0. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    aw_buf parent; /* The assistant's message of this turn, which holds its calls. */
} ag_ui_encoder;

static aw_json *begin_for(aw_encoder *encoder, const char *type, const aw_piece *piece)
{
    aw_json *json = aw_encoder_begin(encoder, type);

    aw_json_buf(json, piece->kind == AW_PIECE_CALL ? "toolCallId" : "messageId", &piece->id);
    if (piece->agent.len)
        aw_json_buf(json, "subagentRunId", &piece->agent);
    return json;
}

static void write_for(aw_encoder *encoder, const char *type, const aw_piece *piece)
{
    begin_for(encoder, type, piece);
    aw_encoder_end(encoder);
}

static aw_json *begin_for_run(aw_encoder *encoder, const char *type)
{
    aw_json *json = aw_encoder_begin(encoder, type);

    aw_json_buf(json, "threadId", &encoder->thread_id);
    aw_json_buf(json, "runId", &encoder->response_id);
    return json;
}

static void next_turn(aw_encoder *encoder)
{
    ((ag_ui_encoder *)encoder)->parent.len = 0;
}

static void start(aw_encoder *encoder)
{
    next_turn(encoder);
    aw_json_cstring(begin_for_run(encoder, "RUN_STARTED"), "protocolVersion", "1.0");
    aw_encoder_end(encoder);
}

static void add_usage(aw_encoder *encoder)
{
    aw_json *json = encoder->json;
    aw_usage usage;

    if (!aw_encoder_take_usage(encoder, &usage))
        return;
    aw_json_begin_array(json, "usage");
    aw_json_begin_object(json, NULL);
    if (encoder->model.len)
        aw_json_buf(json, "model", &encoder->model);
    aw_json_count(json, "inputTokens", usage.input_tokens);
    aw_json_count(json, "outputTokens", usage.output_tokens);
    aw_json_count(json, "totalTokens", usage.input_tokens + usage.output_tokens);
    aw_json_count(json, "reasoningTokens", usage.reasoning_tokens);
    aw_json_count(json, "cachedInputTokens", usage.cache_read_tokens);
    aw_json_count(json, "cacheWriteInputTokens", usage.cache_write_tokens);
    aw_json_end_object(json);
    aw_json_end_array(json);
}

static void add_outcome(aw_encoder *encoder, aw_finish finish)
{
    aw_json *json = encoder->json;
    char id[AW_MADE_ID_SIZE];

    aw_json_begin_object(json, "outcome");
    aw_json_cstring(json, "type", finish == AW_FINISH_CANCELLED ? "cancelled" : "interrupt");
    if (finish == AW_FINISH_INTERRUPTED) {
        aw_json_begin_array(json, "interrupts");
        aw_json_begin_object(json, NULL);
        aw_json_string(json, "id", aw_encoder_make_id(encoder, "interrupt", id));
        aw_json_cstring(json, "reason", aw_finish_name(finish));
        aw_json_end_object(json);
        aw_json_end_array(json);
    }
    aw_json_end_object(json);
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    begin_for_run(encoder, "RUN_FINISHED");
    if (finish == AW_FINISH_CANCELLED || finish == AW_FINISH_INTERRUPTED)
        add_outcome(encoder, finish);
    add_usage(encoder);
    aw_encoder_end(encoder);
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    aw_json *json = aw_encoder_begin(encoder, "RUN_ERROR");

    aw_json_string(json, "message", message);
    if (code.len)
        aw_json_string(json, "code", code);
    add_usage(encoder);
    aw_encoder_end(encoder);
}

static void open_call(aw_encoder *encoder, const aw_piece *call)
{
    aw_buf *parent = &((ag_ui_encoder *)encoder)->parent;
    aw_json *json = begin_for(encoder, "TOOL_CALL_START", call);
    char id[AW_MADE_ID_SIZE];

    if (!parent->len)
        aw_buf_set(encoder->heap, parent, aw_encoder_make_id(encoder, "msg", id));
    aw_json_buf(json, "toolCallName", &call->name);
    if (!call->agent.len)
        aw_json_buf(json, "parentMessageId", parent);
    aw_encoder_end(encoder);
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    if (piece->kind == AW_PIECE_CALL) {
        open_call(encoder, piece);
    } else if (piece->kind == AW_PIECE_REASONING) {
        write_for(encoder, "REASONING_START", piece);
        aw_json_cstring(begin_for(encoder, "REASONING_MESSAGE_START", piece), "role", "reasoning");
        aw_encoder_end(encoder);
    } else if (piece->kind != AW_PIECE_RESULT) {
        aw_json_buf(begin_for(encoder, "TEXT_MESSAGE_START", piece), "role", &piece->name);
        aw_encoder_end(encoder);
        if (!piece->agent.len)
            aw_buf_set(encoder->heap, &((ag_ui_encoder *)encoder)->parent,
                       piece->kind == AW_PIECE_TEXT ? aw_buf_view(&piece->id) : AW_STR(""));
    }
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    begin_for(encoder,
              piece->kind == AW_PIECE_CALL        ? "TOOL_CALL_ARGS"
              : piece->kind == AW_PIECE_REASONING ? "REASONING_MESSAGE_CONTENT"
                                                  : "TEXT_MESSAGE_CONTENT",
              piece);
    aw_encoder_text(encoder, "delta", text);
    aw_encoder_end(encoder);
}

static void write_signature(aw_encoder *encoder, const aw_piece *piece)
{
    aw_json *json = aw_encoder_begin(encoder, "REASONING_ENCRYPTED_VALUE");

    aw_json_cstring(json, "subtype", piece->kind == AW_PIECE_CALL ? "tool-call" : "message");
    aw_json_buf(json, "entityId", &piece->id);
    aw_json_buf(json, "encryptedValue", &piece->signature);
    if (piece->agent.len)
        aw_json_buf(json, "subagentRunId", &piece->agent);
    aw_encoder_end(encoder);
}

static void write_result(aw_encoder *encoder, const aw_piece *result)
{
    aw_json *json = begin_for(encoder, "TOOL_CALL_RESULT", result);

    aw_json_buf(json, "toolCallId", &result->call->id);
    aw_json_buf(json, "content", &result->text);
    aw_json_cstring(json, "role", "tool");
    /* Introspection's key, which the official client strips: AG-UI has none of its own. */
    if (result->is_error)
        aw_json_bool(json, "isError", true);
    aw_encoder_end(encoder);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    if (piece->signature.len && !piece->is_redacted)
        write_signature(encoder, piece);
    if (piece->end == AW_END_CUT)
        return false;
    if (piece->kind == AW_PIECE_RESULT) {
        write_result(encoder, piece);
    } else if (piece->kind == AW_PIECE_REASONING) {
        write_for(encoder, "REASONING_MESSAGE_END", piece);
        /* Outside its message, it reads back as a signature of no text. */
        if (piece->is_redacted)
            write_signature(encoder, piece);
        write_for(encoder, "REASONING_END", piece);
    } else {
        write_for(encoder, piece->kind == AW_PIECE_CALL ? "TOOL_CALL_END" : "TEXT_MESSAGE_END",
                  piece);
    }
    return true;
}

static void step(aw_encoder *encoder, aw_str name, bool starts)
{
    aw_json_string(aw_encoder_begin(encoder, starts ? "STEP_STARTED" : "STEP_FINISHED"), "stepName",
                   name);
    aw_encoder_end(encoder);
}

static void other(aw_encoder *encoder, aw_str type, aw_str value)
{
    aw_json *json = aw_encoder_begin(encoder, "RAW");

    aw_json_raw(json, "event", value);
    if (type.len)
        aw_json_string(json, "source", type);
    aw_encoder_end(encoder);
}

static void release(aw_encoder *encoder)
{
    aw_buf_free(encoder->heap, &((ag_ui_encoder *)encoder)->parent);
}

const aw_encoding aw_ag_ui_encoding = {
    .state_size = sizeof(ag_ui_encoder),
    .traits = AW_SAYS_CANCELLED | AW_SAYS_INTERRUPTED | AW_OVERLAPS | AW_HAS_USER | AW_HAS_ROLES |
              AW_HAS_AGENTS | AW_HAS_RESULTS | AW_HAS_FREE_TEXT,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
    .sign = write_signature,
    .next_turn = next_turn,
    .step = step,
    .other = other,
    .release = release,
};
