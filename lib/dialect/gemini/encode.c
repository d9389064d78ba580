/* Writes Gemini's streamGenerateContent: a part in each chunk, and calls whole. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    bool has_chunks; /* The response does. */
} gemini_encoder;

static aw_json *begin_part(aw_encoder *encoder)
{
    aw_json *json = aw_encoder_begin(encoder, NULL);

    ((gemini_encoder *)encoder)->has_chunks = true;
    aw_json_begin_array(json, "candidates");
    aw_json_begin_object(json, NULL);
    aw_json_begin_object(json, "content");
    aw_json_begin_array(json, "parts");
    aw_json_begin_object(json, NULL);
    return json;
}

/* The count of the candidates leaves out that of the thoughts. */
static void add_usage(aw_json *json, const aw_usage *usage)
{
    uint64_t thoughts = aw_least(usage->reasoning_tokens, usage->output_tokens);

    aw_json_begin_object(json, "usageMetadata");
    aw_json_count(json, "promptTokenCount", usage->input_tokens);
    aw_json_count(json, "candidatesTokenCount", usage->output_tokens - thoughts);
    aw_json_count(json, "totalTokenCount", usage->input_tokens + usage->output_tokens);
    if (usage->cache_read_tokens)
        aw_json_count(json, "cachedContentTokenCount", usage->cache_read_tokens);
    if (thoughts)
        aw_json_count(json, "thoughtsTokenCount", thoughts);
    aw_json_end_object(json);
}

/* `finish_reason` and `usage` may be NULL. */
static void end_part(aw_encoder *encoder, const char *finish_reason, const aw_usage *usage)
{
    aw_json *json = encoder->json;

    aw_json_end_object(json);
    aw_json_end_array(json);
    aw_json_cstring(json, "role", "model");
    aw_json_end_object(json);
    aw_json_optional(json, "finishReason", aw_str_from(finish_reason));
    aw_json_int(json, "index", 0);
    aw_json_end_object(json);
    aw_json_end_array(json);
    if (usage)
        add_usage(json, usage);
    aw_json_buf(json, "modelVersion", &encoder->model);
    aw_json_buf(json, "responseId", &encoder->response_id);
    aw_encoder_end(encoder);
}

/* Without a reason, it is written only for its counts, or to show that a response began. */
static void write_last_chunk(aw_encoder *encoder, const char *finish_reason)
{
    aw_usage usage;
    bool has_usage = aw_encoder_take_usage(encoder, &usage);

    if (!finish_reason && !has_usage && ((gemini_encoder *)encoder)->has_chunks)
        return;
    encoder->losses[AW_LOSS_USAGE] += usage.cache_write_tokens > 0;
    aw_json_cstring(begin_part(encoder), "text", "");
    end_part(encoder, finish_reason, finish_reason || has_usage ? &usage : NULL);
}

static void start(aw_encoder *encoder)
{
    ((gemini_encoder *)encoder)->has_chunks = false;
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    write_last_chunk(encoder, finish == AW_FINISH_LENGTH     ? "MAX_TOKENS"
                              : finish == AW_FINISH_FILTERED ? "SAFETY"
                                                             : "STOP");
}

/* The SDK throws only for an error whose `code` is an HTTP status. */
static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    write_last_chunk(encoder, NULL);
    aw_json *json = aw_encoder_begin(encoder, NULL);
    aw_json_begin_object(json, "error");
    aw_json_int(json, "code", 500);
    aw_json_string(json, "message", message);
    aw_json_string(json, "status", code.len ? code : AW_STR("INTERNAL"));
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static void add_text(aw_encoder *encoder, const aw_piece *message, aw_str text)
{
    aw_encoder_text(encoder, "text", text);
    if (message->kind == AW_PIECE_REASONING)
        aw_json_bool(encoder->json, "thought", true);
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    if (piece->kind == AW_PIECE_CALL)
        return;
    begin_part(encoder);
    add_text(encoder, piece, text);
    end_part(encoder, NULL, NULL);
}

static void add_call(aw_json *json, const aw_piece *call)
{
    aw_json_begin_object(json, "functionCall");
    aw_json_buf(json, "name", &call->name);
    aw_json_raw(json, "args", aw_buf_view(&call->text));
    aw_json_buf(json, "id", &call->id);
    aw_json_end_object(json);
}

/* A signature is a field of bytes, so a client that decodes those would refuse any other text. */
static bool is_base64(aw_str text)
{
    while (text.len && aw_str_end(text)[-1] == '=')
        text.len--;
    for (size_t i = 0; i < text.len; i++)
        if (!aw_is_alphanumeric(text.data[i]) && !(text.data[i] && strchr("+/-_", text.data[i])))
            return false;
    return text.len && text.len % 4 != 1;
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    bool is_signed = is_base64(aw_buf_view(&piece->signature));

    encoder->losses[AW_LOSS_SIGNATURE] += piece->signature.len && !is_signed;
    if (piece->kind != AW_PIECE_CALL && !is_signed)
        return true;
    aw_json *json = begin_part(encoder);
    if (piece->kind == AW_PIECE_CALL)
        add_call(json, piece);
    else
        add_text(encoder, piece, AW_STR(""));
    if (is_signed)
        aw_json_buf(json, "thoughtSignature", &piece->signature);
    end_part(encoder, NULL, NULL);
    return true;
}

static void end_stream(aw_encoder *encoder, bool truncated)
{
    if (truncated)
        write_last_chunk(encoder, NULL);
}

const aw_encoding aw_gemini_encoding = {
    .state_size = sizeof(gemini_encoder),
    .traits = AW_SAYS_LENGTH | AW_SAYS_FILTERED | AW_ONE_TURN | AW_OBJECTS_ONLY | AW_WHOLE_CALLS |
              AW_SIGNS_REASONING | AW_SIGNS_OTHERS | AW_JOINS_TEXT,
    .start = start,
    .finish = finish,
    .fail = fail,
    .delta = delta,
    .close = close_piece,
    .end_stream = end_stream,
};
