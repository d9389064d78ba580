/* Writes Ollama's /api/chat. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    bool has_lines; /* The response does. */
    /* The last line waits for what follows: a client would not see an error that came after it. */
    const char *due_reason;
    aw_usage due_usage;
    aw_buf due_model;
} ollama_encoder;

static aw_json *begin_message(ollama_encoder *ollama, const aw_buf *model)
{
    aw_json *json = aw_encoder_begin(&ollama->base, NULL);

    ollama->has_lines = true;
    aw_json_buf(json, "model", model);
    aw_json_cstring(json, "created_at", "1970-01-01T00:00:00Z");
    aw_json_begin_object(json, "message");
    aw_json_cstring(json, "role", "assistant");
    return json;
}

static void end_message(aw_encoder *encoder)
{
    aw_json_end_object(encoder->json);
    aw_json_bool(encoder->json, "done", false);
    aw_encoder_end(encoder);
}

static void write_last_line(ollama_encoder *ollama)
{
    if (!ollama->due_reason)
        return;
    aw_json *json = begin_message(ollama, &ollama->due_model);
    aw_json_cstring(json, "content", "");
    aw_json_end_object(json);
    aw_json_bool(json, "done", true);
    aw_json_cstring(json, "done_reason", ollama->due_reason);
    aw_json_count(json, "prompt_eval_count", ollama->due_usage.input_tokens);
    aw_json_count(json, "eval_count", ollama->due_usage.output_tokens);
    aw_encoder_end(&ollama->base);
    ollama->due_reason = NULL;
}

static void start(aw_encoder *encoder)
{
    ollama_encoder *ollama = (ollama_encoder *)encoder;

    write_last_line(ollama);
    ollama->has_lines = false;
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    ollama_encoder *ollama = (ollama_encoder *)encoder;
    aw_usage *usage = &ollama->due_usage;

    ollama->due_reason = finish == AW_FINISH_LENGTH ? "length" : "stop";
    aw_buf_set(encoder->heap, &ollama->due_model, aw_buf_view(&encoder->model));
    aw_encoder_take_usage(encoder, usage);
    encoder->losses[AW_LOSS_USAGE] +=
        usage->reasoning_tokens || usage->cache_read_tokens || usage->cache_write_tokens;
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    if (piece->kind == AW_PIECE_CALL)
        return;
    aw_json *json = begin_message((ollama_encoder *)encoder, &encoder->model);
    if (piece->kind == AW_PIECE_REASONING)
        aw_json_cstring(json, "content", "");
    aw_encoder_text(encoder, piece->kind == AW_PIECE_REASONING ? "thinking" : "content", text);
    end_message(encoder);
}

/* A response has no record that starts it, so one with nothing in it would not show. */
static void need_line(aw_encoder *encoder)
{
    if (!((ollama_encoder *)encoder)->has_lines)
        delta(encoder, &(aw_piece){.kind = AW_PIECE_TEXT}, AW_STR(""));
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    ollama_encoder *ollama = (ollama_encoder *)encoder;

    (void)code;
    if (ollama->due_reason)
        encoder->usage = ollama->due_usage;
    ollama->due_reason = NULL;
    need_line(encoder);
    aw_json_string(aw_encoder_begin(encoder, NULL), "error", message);
    aw_encoder_end(encoder);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    if (piece->kind != AW_PIECE_CALL)
        return true;
    aw_json *json = begin_message((ollama_encoder *)encoder, &encoder->model);
    aw_json_cstring(json, "content", "");
    aw_json_begin_array(json, "tool_calls");
    aw_json_begin_object(json, NULL);
    aw_json_buf(json, "id", &piece->id);
    aw_json_begin_object(json, "function");
    aw_json_int(json, "index", piece->number);
    aw_json_buf(json, "name", &piece->name);
    aw_json_raw(json, "arguments", aw_buf_view(&piece->text));
    aw_json_end_object(json);
    aw_json_end_object(json);
    aw_json_end_array(json);
    end_message(encoder);
    return true;
}

static void end_stream(aw_encoder *encoder, bool truncated)
{
    write_last_line((ollama_encoder *)encoder);
    if (truncated)
        need_line(encoder);
}

static void release(aw_encoder *encoder)
{
    aw_buf_free(encoder->heap, &((ollama_encoder *)encoder)->due_model);
}

const aw_encoding aw_ollama_encoding = {
    .state_size = sizeof(ollama_encoder),
    .traits = AW_SAYS_LENGTH | AW_ONE_TURN | AW_OBJECTS_ONLY | AW_WHOLE_CALLS | AW_JOINS_TEXT,
    .start = start,
    .finish = finish,
    .fail = fail,
    .delta = delta,
    .close = close_piece,
    .end_stream = end_stream,
    .release = release,
};
