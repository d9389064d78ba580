/* Writes the AI SDK's UI message stream, with only the types that versions 5 to 7 all know.
 *
 * Its parts could overlap, but do not here: a call cannot be corrected once it is written, so one
 * that has no text yet must be able to hold up its result. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    bool has_started; /* The stream has. */
    bool in_step;
    bool step_has_calls;
    bool has_cut_call;
} ui_encoder;

static void write_bare(aw_encoder *encoder, const char *type)
{
    aw_encoder_begin(encoder, type);
    aw_encoder_end(encoder);
}

/* There is no messageId. The client then goes on with its last message after a tool's result, and
 * starts a new one after the user's, where an id of ours would make it show one twice. */
static void start(aw_encoder *encoder)
{
    *(ui_encoder *)encoder = (ui_encoder){.base = *encoder, .has_started = true};
    write_bare(encoder, "start");
}

static void end_step(aw_encoder *encoder)
{
    ui_encoder *ui = (ui_encoder *)encoder;

    if (!ui->in_step)
        return;
    ui->in_step = false;
    write_bare(encoder, "finish-step");
}

/* A cut call shows as such only in the last step, by the finish reason that follows. */
static void next_turn(aw_encoder *encoder)
{
    if (!((ui_encoder *)encoder)->has_cut_call)
        end_step(encoder);
}

/* The protocol has no place for counts, so they go where applications put them, in the SDK's shape.
 */
static void add_metadata(aw_encoder *encoder, const aw_usage *usage)
{
    aw_json *json = encoder->json;

    aw_json_begin_object(json, "messageMetadata");
    if (encoder->model.len)
        aw_json_buf(json, "model", &encoder->model);
    aw_json_begin_object(json, "totalUsage");
    aw_json_count(json, "inputTokens", usage->input_tokens);
    aw_json_begin_object(json, "inputTokenDetails");
    aw_json_count(json, "cacheReadTokens", usage->cache_read_tokens);
    aw_json_count(json, "cacheWriteTokens", usage->cache_write_tokens);
    aw_json_end_object(json);
    aw_json_count(json, "outputTokens", usage->output_tokens);
    aw_json_begin_object(json, "outputTokenDetails");
    aw_json_count(json, "reasoningTokens", usage->reasoning_tokens);
    aw_json_end_object(json);
    aw_json_count(json, "totalTokens", usage->input_tokens + usage->output_tokens);
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static void write_usage(aw_encoder *encoder)
{
    aw_usage usage;

    if (!aw_encoder_take_usage(encoder, &usage))
        return;
    aw_encoder_begin(encoder, "message-metadata");
    add_metadata(encoder, &usage);
    aw_encoder_end(encoder);
}

static const char *finish_reason(const ui_encoder *ui, aw_finish finish)
{
    if (finish == AW_FINISH_FILTERED)
        return "content-filter";
    if (finish == AW_FINISH_LENGTH || ui->has_cut_call)
        return "length";
    return ui->step_has_calls ? "tool-calls" : "stop";
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    aw_usage usage;

    end_step(encoder);
    if (finish == AW_FINISH_CANCELLED) {
        write_usage(encoder);
        write_bare(encoder, "abort");
        return;
    }
    aw_json_cstring(aw_encoder_begin(encoder, "finish"), "finishReason",
                    finish_reason((ui_encoder *)encoder, finish));
    if (aw_encoder_take_usage(encoder, &usage))
        add_metadata(encoder, &usage);
    aw_encoder_end(encoder);
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    (void)code;
    write_usage(encoder);
    aw_json_string(aw_encoder_begin(encoder, "error"), "errorText", message);
    aw_encoder_end(encoder);
}

static aw_json *begin_for(aw_encoder *encoder, const char *type, const aw_piece *piece)
{
    aw_json *json = aw_encoder_begin(encoder, type);

    /* The id of text need only tell it from other text that is open. */
    if (piece->kind == AW_PIECE_CALL)
        aw_json_buf(json, "toolCallId", &piece->id);
    else
        aw_json_cstring(json, "id", "0");
    return json;
}

/* Nothing says whose it is, so it goes under the provider that signs such a piece. */
static void add_signature(aw_json *json, const aw_piece *piece)
{
    bool is_reasoning = piece->kind == AW_PIECE_REASONING;

    if (!piece->signature.len)
        return;
    aw_json_begin_object(json, "providerMetadata");
    aw_json_begin_object(json, is_reasoning ? "anthropic" : "google");
    aw_json_buf(json,
                piece->is_redacted ? "redactedData"
                : is_reasoning     ? "signature"
                                   : "thoughtSignature",
                &piece->signature);
    aw_json_end_object(json);
    aw_json_end_object(json);
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    ui_encoder *ui = (ui_encoder *)encoder;

    if (piece->kind == AW_PIECE_RESULT)
        return;
    if (!ui->in_step) {
        write_bare(encoder, "start-step");
        ui->in_step = true;
        ui->step_has_calls = false;
    }
    if (piece->kind == AW_PIECE_CALL) {
        ui->step_has_calls = true;
        aw_json_buf(begin_for(encoder, "tool-input-start", piece), "toolName", &piece->name);
        if (piece->is_free_text)
            aw_json_cstring(encoder->json, "inputEncoding", "text");
    } else {
        begin_for(encoder, piece->kind == AW_PIECE_TEXT ? "text-start" : "reasoning-start", piece);
    }
    aw_encoder_end(encoder);
}

/* Free text comes only when its call closes, and the closing record has all of it. */
static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    bool is_call = piece->kind == AW_PIECE_CALL;

    if (piece->is_free_text)
        return;
    begin_for(encoder,
              is_call                        ? "tool-input-delta"
              : piece->kind == AW_PIECE_TEXT ? "text-delta"
                                             : "reasoning-delta",
              piece);
    aw_encoder_text(encoder, is_call ? "inputTextDelta" : "delta", text);
    aw_encoder_end(encoder);
}

/* The client would run a call that ended in tool-input-available. */
static void begin_end_of_call(ui_encoder *ui, const aw_piece *call)
{
    bool is_whole = call->end == AW_END_WHOLE;
    aw_json *json =
        begin_for(&ui->base, is_whole ? "tool-input-available" : "tool-input-error", call);

    aw_json_buf(json, "toolName", &call->name);
    if (is_whole) {
        aw_json_raw(json, "input", aw_buf_view(&call->text));
        return;
    }
    ui->has_cut_call |= call->end == AW_END_CUT;
    aw_json_buf(json, "input", &call->text);
    aw_json_cstring(json, "errorText",
                    call->end == AW_END_CUT ? "The arguments were cut short."
                                            : "The arguments are malformed.");
}

/* The client throws on the output of a call that it does not have, as one of an earlier run. A
 * cut call has had its result. */
static void write_result(aw_encoder *encoder, const aw_piece *result)
{
    if (!result->call->name.len || result->call->end == AW_END_CUT) {
        encoder->losses[AW_LOSS_RESULT]++;
        return;
    }
    begin_for(encoder, result->is_error ? "tool-output-error" : "tool-output-available",
              result->call);
    aw_json_buf(encoder->json, result->is_error ? "errorText" : "output", &result->text);
    aw_encoder_end(encoder);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    ui_encoder *ui = (ui_encoder *)encoder;

    if (piece->kind == AW_PIECE_RESULT) {
        write_result(encoder, piece);
        return true;
    }
    /* Any text is whole free text, so the call is left open. */
    if (piece->is_free_text && piece->end != AW_END_WHOLE)
        return false;
    if (piece->kind == AW_PIECE_CALL)
        begin_end_of_call(ui, piece);
    else
        begin_for(encoder, piece->kind == AW_PIECE_TEXT ? "text-end" : "reasoning-end", piece);
    add_signature(encoder->json, piece);
    aw_encoder_end(encoder);
    return true;
}

static void output(aw_encoder *encoder, const aw_piece *call, aw_str snapshot)
{
    aw_json *json = begin_for(encoder, "tool-output-available", call);

    aw_json_string(json, "output", snapshot);
    aw_json_bool(json, "preliminary", true);
    aw_encoder_end(encoder);
}

static void end_stream(aw_encoder *encoder, bool truncated)
{
    if (((ui_encoder *)encoder)->has_started && !truncated)
        aw_encoder_done(encoder);
}

const aw_encoding aw_ai_sdk_encoding = {
    .state_size = sizeof(ui_encoder),
    .traits = AW_SAYS_LENGTH | AW_SAYS_FILTERED | AW_SAYS_CANCELLED | AW_CLOSES_CUT |
              AW_HAS_RESULTS | AW_HAS_FREE_TEXT | AW_SIGNS_REASONING | AW_SIGNS_OTHERS,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
    .next_turn = next_turn,
    .output = output,
    .end_stream = end_stream,
};
