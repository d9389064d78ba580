/* Writes Anthropic Messages. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    int64_t block;
    bool has_calls;
} anthropic_encoder;

/* `input_tokens` leaves out what the cache gave or took. */
static void add_usage(aw_json *json, const aw_usage *usage)
{
    uint64_t cached = usage->cache_read_tokens + usage->cache_write_tokens;

    aw_json_begin_object(json, "usage");
    aw_json_count(json, "input_tokens",
                  usage->input_tokens - (cached <= usage->input_tokens ? cached : 0));
    aw_json_count(json, "cache_creation_input_tokens", usage->cache_write_tokens);
    aw_json_count(json, "cache_read_input_tokens", usage->cache_read_tokens);
    aw_json_count(json, "output_tokens", usage->output_tokens);
    if (usage->reasoning_tokens) {
        aw_json_begin_object(json, "output_tokens_details");
        aw_json_count(json, "thinking_tokens", usage->reasoning_tokens);
        aw_json_end_object(json);
    }
    aw_json_end_object(json);
}

static void start(aw_encoder *encoder)
{
    anthropic_encoder *state = (anthropic_encoder *)encoder;
    aw_json *json = aw_encoder_begin(encoder, "message_start");

    state->block = -1;
    state->has_calls = false;
    aw_json_begin_object(json, "message");
    aw_json_buf(json, "id", &encoder->response_id);
    aw_json_cstring(json, "type", "message");
    aw_json_cstring(json, "role", "assistant");
    aw_json_buf(json, "model", &encoder->model);
    aw_json_raw(json, "content", AW_STR("[]"));
    aw_json_null(json, "stop_reason");
    aw_json_null(json, "stop_sequence");
    add_usage(json, &(aw_usage){0});
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static const char *stop_reason(anthropic_encoder *state, aw_finish finish)
{
    if (finish == AW_FINISH_LENGTH)
        return "max_tokens";
    if (finish == AW_FINISH_FILTERED)
        return "refusal";
    if (finish == AW_FINISH_INTERRUPTED)
        return "pause_turn";
    return state->has_calls ? "tool_use" : "end_turn";
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    aw_json *json = aw_encoder_begin(encoder, "message_delta");
    aw_usage usage;

    aw_json_begin_object(json, "delta");
    aw_json_cstring(json, "stop_reason", stop_reason((anthropic_encoder *)encoder, finish));
    aw_json_null(json, "stop_sequence");
    aw_json_end_object(json);
    aw_encoder_take_usage(encoder, &usage);
    add_usage(json, &usage);
    aw_encoder_end(encoder);
    aw_encoder_begin(encoder, "message_stop");
    aw_encoder_end(encoder);
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    aw_json *json = aw_encoder_begin(encoder, "error");

    aw_json_begin_object(json, "error");
    aw_json_string(json, "type", code.len ? code : AW_STR("api_error"));
    aw_json_string(json, "message", message);
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static aw_json *begin_for_block(aw_encoder *encoder, const char *type)
{
    aw_json *json = aw_encoder_begin(encoder, type);

    aw_json_int(json, "index", ((anthropic_encoder *)encoder)->block);
    return json;
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    anthropic_encoder *state = (anthropic_encoder *)encoder;

    state->block++;
    aw_json *json = begin_for_block(encoder, "content_block_start");
    aw_json_begin_object(json, "content_block");
    if (piece->kind == AW_PIECE_CALL) {
        state->has_calls = true;
        aw_json_cstring(json, "type", "tool_use");
        aw_json_buf(json, "id", &piece->id);
        aw_json_buf(json, "name", &piece->name);
        if (piece->tool_namespace.len)
            aw_json_buf(json, "toolset_name", &piece->tool_namespace);
        aw_json_raw(json, "input", AW_STR("{}"));
    } else if (piece->is_redacted) {
        aw_json_cstring(json, "type", "redacted_thinking");
        aw_json_buf(json, "data", &piece->signature);
    } else if (piece->kind == AW_PIECE_REASONING) {
        aw_json_cstring(json, "type", "thinking");
        aw_json_cstring(json, "thinking", "");
        aw_json_cstring(json, "signature", "");
    } else {
        aw_json_cstring(json, "type", "text");
        aw_json_cstring(json, "text", "");
    }
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static void write_delta(aw_encoder *encoder, const char *type, const char *key, aw_str text)
{
    aw_json *json = begin_for_block(encoder, "content_block_delta");

    aw_json_begin_object(json, "delta");
    aw_json_cstring(json, "type", type);
    aw_encoder_text(encoder, key, text);
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    if (piece->kind == AW_PIECE_CALL)
        write_delta(encoder, "input_json_delta", "partial_json", text);
    else if (piece->kind == AW_PIECE_REASONING)
        write_delta(encoder, "thinking_delta", "thinking", text);
    else
        write_delta(encoder, "text_delta", "text", text);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    /* The SDK makes an object of any input, and only an error keeps it from handing that on. */
    if (piece->end != AW_END_WHOLE)
        return false;
    if (piece->signature.len && !piece->is_redacted)
        write_delta(encoder, "signature_delta", "signature", aw_buf_view(&piece->signature));
    begin_for_block(encoder, "content_block_stop");
    aw_encoder_end(encoder);
    return true;
}

const aw_encoding aw_anthropic_encoding = {
    .state_size = sizeof(anthropic_encoder),
    .traits = AW_SAYS_LENGTH | AW_SAYS_FILTERED | AW_SAYS_INTERRUPTED | AW_ONE_TURN |
              AW_OBJECTS_ONLY | AW_HAS_NAMESPACES | AW_SIGNS_REASONING | AW_JOINS_TEXT |
              AW_STRICT_IDS,
    .longest_call_id = 64,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
};
