/* Writes OpenAI Chat Completions. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    /* [DONE] waits for what follows: the SDK would not see an error that came after it. */
    bool done_is_due;
    bool has_cut_call;
    bool has_calls;
    bool opened_signed; /* The open call had its signature in its first entry. */
    int64_t details;
    uint64_t whole_calls;
} chat_encoder;

static aw_json *begin_chunk(aw_encoder *encoder)
{
    aw_json *json = aw_encoder_begin(encoder, NULL);

    aw_json_buf(json, "id", &encoder->response_id);
    aw_json_cstring(json, "object", "chat.completion.chunk");
    aw_json_int(json, "created", 0);
    aw_json_buf(json, "model", &encoder->model);
    aw_json_begin_array(json, "choices");
    return json;
}

static aw_json *begin_delta(aw_encoder *encoder)
{
    aw_json *json = begin_chunk(encoder);

    aw_json_begin_object(json, NULL);
    aw_json_int(json, "index", 0);
    aw_json_begin_object(json, "delta");
    return json;
}

static void end_delta(aw_encoder *encoder, const char *finish_reason)
{
    aw_json *json = encoder->json;

    aw_json_end_object(json);
    aw_json_cstring(json, "finish_reason", finish_reason);
    aw_json_end_object(json);
    aw_json_end_array(json);
    aw_encoder_end(encoder);
}

static void start(aw_encoder *encoder)
{
    chat_encoder *chat = (chat_encoder *)encoder;

    if (chat->done_is_due)
        aw_encoder_done(encoder);
    *chat = (chat_encoder){.base = *encoder};
    aw_json_cstring(begin_delta(encoder), "role", "assistant");
    end_delta(encoder, NULL);
}

static void write_usage(aw_encoder *encoder)
{
    aw_usage usage;

    if (!aw_encoder_take_usage(encoder, &usage))
        return;
    aw_json *json = begin_chunk(encoder);
    aw_json_end_array(json);
    aw_json_begin_object(json, "usage");
    aw_json_count(json, "prompt_tokens", usage.input_tokens);
    aw_json_count(json, "completion_tokens", usage.output_tokens);
    aw_json_count(json, "total_tokens", usage.input_tokens + usage.output_tokens);
    aw_json_begin_object(json, "prompt_tokens_details");
    aw_json_count(json, "cached_tokens", usage.cache_read_tokens);
    if (usage.cache_write_tokens)
        aw_json_count(json, "cache_write_tokens", usage.cache_write_tokens);
    aw_json_end_object(json);
    aw_json_begin_object(json, "completion_tokens_details");
    aw_json_count(json, "reasoning_tokens", usage.reasoning_tokens);
    aw_json_end_object(json);
    aw_json_end_object(json);
    aw_encoder_end(encoder);
}

static const char *finish_reason(chat_encoder *chat, aw_finish finish)
{
    if (finish == AW_FINISH_FILTERED)
        return "content_filter";
    if (finish == AW_FINISH_LENGTH || chat->has_cut_call)
        return "length";
    return chat->has_calls ? "tool_calls" : "stop";
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    chat_encoder *chat = (chat_encoder *)encoder;

    begin_delta(encoder);
    end_delta(encoder, finish_reason(chat, finish));
    write_usage(encoder);
    chat->done_is_due = true;
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    write_usage(encoder);
    aw_json *json = aw_encoder_begin(encoder, NULL);
    aw_json_begin_object(json, "error");
    aw_json_string(json, "message", message);
    aw_json_cstring(json, "type", "server_error");
    aw_json_string(json, "code", code.len ? code : AW_NO_STR);
    aw_json_end_object(json);
    aw_encoder_end(encoder);
    ((chat_encoder *)encoder)->done_is_due = true;
}

/* The first entry of a call names it. A signature goes where Gemini's compatible endpoint has it.
 */
static void write_entry(aw_encoder *encoder, const aw_piece *call, bool first, aw_str text,
                        bool signs)
{
    aw_json *json = begin_delta(encoder);

    aw_json_begin_array(json, "tool_calls");
    aw_json_begin_object(json, NULL);
    aw_json_int(json, "index", call->number);
    if (first) {
        aw_json_buf(json, "id", &call->id);
        aw_json_cstring(json, "type", "function");
    }
    aw_json_begin_object(json, "function");
    if (first)
        aw_json_buf(json, "name", &call->name);
    aw_encoder_text(encoder, "arguments", text);
    aw_json_end_object(json);
    if (signs) {
        aw_json_begin_object(json, "extra_content");
        aw_json_begin_object(json, "google");
        aw_json_buf(json, "thought_signature", &call->signature);
        aw_json_end_object(json);
        aw_json_end_object(json);
    }
    aw_json_end_object(json);
    aw_json_end_array(json);
    end_delta(encoder, NULL);
}

/* A message's goes where OpenRouter has it. A client sends that entry back as it is, so it must
 * hold the text that was signed. */
static void write_detail(chat_encoder *chat, const aw_piece *message)
{
    bool has_text = message->kind == AW_PIECE_REASONING && !message->is_redacted;
    aw_json *json = begin_delta(&chat->base);

    /* Tells a reader that the entry adds no reasoning. */
    if (has_text)
        aw_json_cstring(json, "reasoning_content", "");
    aw_json_begin_array(json, "reasoning_details");
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "type", has_text ? "reasoning.text" : "reasoning.encrypted");
    if (has_text)
        aw_json_buf(json, "text", &message->text);
    aw_json_buf(json, has_text ? "signature" : "data", &message->signature);
    aw_json_int(json, "index", chat->details++);
    aw_json_end_object(json);
    aw_json_end_array(json);
    end_delta(&chat->base, NULL);
}

static void sign(aw_encoder *encoder, const aw_piece *piece)
{
    if (piece->kind == AW_PIECE_CALL)
        write_entry(encoder, piece, false, AW_STR(""), true);
    else
        write_detail((chat_encoder *)encoder, piece);
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    chat_encoder *chat = (chat_encoder *)encoder;

    if (piece->kind != AW_PIECE_CALL)
        return;
    chat->has_calls = true;
    chat->opened_signed = piece->signature.len;
    write_entry(encoder, piece, true, AW_STR(""), chat->opened_signed);
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    if (piece->kind == AW_PIECE_CALL) {
        write_entry(encoder, piece, false, text, false);
        return;
    }
    begin_delta(encoder);
    aw_encoder_text(encoder,
                    piece->kind == AW_PIECE_REASONING ? "reasoning_content"
                    : piece->kind == AW_PIECE_REFUSAL ? "refusal"
                                                      : "content",
                    text);
    end_delta(encoder, NULL);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    chat_encoder *chat = (chat_encoder *)encoder;

    if (piece->signature.len && !(piece->kind == AW_PIECE_CALL && chat->opened_signed))
        sign(encoder, piece);
    chat->has_cut_call |= piece->end == AW_END_CUT;
    chat->whole_calls += piece->kind == AW_PIECE_CALL && piece->end == AW_END_WHOLE;
    return true;
}

static void end_stream(aw_encoder *encoder, bool truncated)
{
    chat_encoder *chat = (chat_encoder *)encoder;

    /* Nothing closes a call but the finish reason. */
    if (truncated)
        encoder->losses[AW_LOSS_CALL_END] += chat->whole_calls;
    else if (chat->done_is_due)
        aw_encoder_done(encoder);
}

const aw_encoding aw_openai_chat_encoding = {
    .state_size = sizeof(chat_encoder),
    .traits = AW_SAYS_LENGTH | AW_SAYS_FILTERED | AW_ONE_TURN | AW_CLOSES_CUT | AW_HAS_REFUSALS |
              AW_RESTATES_REASONING | AW_JOINS_TEXT,
    .longest_call_id = 40,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
    .sign = sign,
    .end_stream = end_stream,
};
