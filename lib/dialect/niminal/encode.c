/* Writes niminal's JSON mode: one session, with a step for each turn. */
#include "dialect/encoder.h"

typedef struct {
    aw_encoder base;
    aw_buf session_id; /* Empty until the session has started. */
    bool failed;
    bool run_start_is_due; /* It follows the user's message. */
    bool in_step;
    bool step_has_calls;
    int64_t step;
    aw_buf said; /* Its "message" waits until it is known whether calls follow. */
} niminal_encoder;

static aw_json *begin(niminal_encoder *n, const char *type)
{
    aw_json *json = aw_encoder_begin(&n->base, type);

    aw_json_int(json, "version", 1);
    aw_json_buf(json, "session_id", &n->session_id);
    return json;
}

static aw_json *begin_in_run(niminal_encoder *n, const char *type)
{
    aw_json *json = begin(n, type);

    aw_json_buf(json, "turn_id", &n->base.response_id);
    aw_json_buf(json, "run_id", &n->base.response_id);
    return json;
}

static aw_json *begin_in_step(niminal_encoder *n, const char *type)
{
    aw_json *json = begin_in_run(n, type);

    aw_json_int(json, "step", n->step);
    return json;
}

static aw_json *begin_for_call(niminal_encoder *n, const char *type, const aw_piece *call)
{
    aw_json *json = begin_in_step(n, type);

    aw_json_buf(json, "tool_id", &call->id);
    aw_json_buf(json, "tool_name", &call->name);
    return json;
}

static void end_with_model(niminal_encoder *n)
{
    if (n->base.model.len)
        aw_json_buf(n->base.json, "model", &n->base.model);
    aw_encoder_end(&n->base);
}

static aw_json *begin_message(niminal_encoder *n, const char *role, const aw_buf *content)
{
    aw_json *json = begin(n, "message");

    aw_json_buf(json, "turn_id", &n->base.response_id);
    aw_json_cstring(json, "role", role);
    aw_json_buf(json, "content", content);
    return json;
}

static void restate_said(niminal_encoder *n, bool final)
{
    if (!n->said.len)
        return;
    aw_json_bool(begin_message(n, "assistant", &n->said), "final", final);
    end_with_model(n);
    n->said.len = 0;
}

static void need_run(niminal_encoder *n)
{
    if (!n->run_start_is_due)
        return;
    n->run_start_is_due = false;
    begin_in_run(n, "run_start");
    aw_encoder_end(&n->base);
}

static void need_step(niminal_encoder *n)
{
    need_run(n);
    if (n->in_step)
        return;
    n->in_step = true;
    n->step_has_calls = false;
    n->step++;
    begin_in_step(n, "step_start");
    end_with_model(n);
}

static void end_step(aw_encoder *encoder)
{
    niminal_encoder *n = (niminal_encoder *)encoder;
    aw_usage usage;

    if (!n->in_step)
        return;
    n->in_step = false;
    restate_said(n, !n->step_has_calls);
    aw_json *json = begin_in_step(n, "step_end");
    if (aw_encoder_take_usage(encoder, &usage)) {
        aw_json_begin_object(json, "usage");
        aw_json_count(json, "input_tokens", usage.input_tokens);
        aw_json_count(json, "output_tokens", usage.output_tokens);
        aw_json_count(json, "cache_read_tokens", usage.cache_read_tokens);
        aw_json_count(json, "cache_write_tokens", usage.cache_write_tokens);
        aw_json_bool(json, "cache_reported", usage.cache_read_tokens || usage.cache_write_tokens);
        aw_json_end_object(json);
    }
    end_with_model(n);
}

static void start(aw_encoder *encoder)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    n->run_start_is_due = true;
    n->step = -1;
    if (n->session_id.len)
        return;
    aw_buf_set(encoder->heap, &n->session_id, aw_buf_view(&encoder->thread_id));
    begin(n, "session_start");
    aw_encoder_end(encoder);
}

static void stop_with(niminal_encoder *n, const char *type, aw_str message)
{
    need_run(n);
    end_step(&n->base);
    aw_json_string(begin_in_step(n, type), "message", message);
    aw_encoder_end(&n->base);
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    if (n->step < 0)
        need_step(n);
    if (finish == AW_FINISH_CANCELLED) {
        stop_with(n, "interrupted", AW_STR("Interrupted."));
        return;
    }
    end_step(encoder);
    begin_in_run(n, "run_end");
    end_with_model(n);
}

static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    (void)code;
    n->failed = true;
    n->said.len = 0; /* It may be cut, and must not be called final. */
    stop_with(n, "error", message);
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    if (piece->kind == AW_PIECE_PROMPT) {
        end_step(encoder);
        return;
    }
    need_step(n);
    restate_said(n, false);
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    if (piece->kind != AW_PIECE_TEXT && piece->kind != AW_PIECE_REASONING)
        return;
    begin_in_step((niminal_encoder *)encoder,
                  piece->kind == AW_PIECE_TEXT ? "message_delta" : "thinking_delta");
    aw_encoder_text(encoder, "delta", text);
    aw_encoder_end(encoder);
}

static void write_result(niminal_encoder *n, const aw_piece *result)
{
    if (!result->call->name.len) {
        n->base.losses[AW_LOSS_RESULT]++;
        return;
    }
    aw_json *json = begin_for_call(n, "tool_result", result->call);
    aw_json_buf(json, "output", &result->text);
    aw_json_bool(json, "is_error", result->is_error);
    aw_encoder_end(&n->base);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    if (piece->kind == AW_PIECE_TEXT) {
        aw_buf_set(encoder->heap, &n->said, aw_buf_view(&piece->text));
    } else if (piece->kind == AW_PIECE_PROMPT) {
        begin_message(n, "user", &piece->text);
        aw_encoder_end(encoder);
    } else if (piece->kind == AW_PIECE_CALL) {
        n->step_has_calls = true;
        aw_json_raw(begin_for_call(n, "tool_call", piece), "input", aw_buf_view(&piece->text));
        aw_encoder_end(encoder);
    } else if (piece->kind == AW_PIECE_RESULT) {
        write_result(n, piece);
    }
    return true;
}

static void output(aw_encoder *encoder, const aw_piece *call, aw_str snapshot)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    need_step(n);
    aw_json_string(begin_for_call(n, "tool_output_delta", call), "delta", snapshot);
    aw_encoder_end(encoder);
}

static void end_stream(aw_encoder *encoder, bool truncated)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    need_run(n);
    if (truncated || !n->session_id.len)
        return;
    aw_json_bool(begin(n, "session_end"), "success", !n->failed);
    aw_encoder_end(encoder);
}

static void release(aw_encoder *encoder)
{
    niminal_encoder *n = (niminal_encoder *)encoder;

    aw_buf_free(encoder->heap, &n->session_id);
    aw_buf_free(encoder->heap, &n->said);
}

const aw_encoding aw_niminal_encoding = {
    .state_size = sizeof(niminal_encoder),
    .traits = AW_SAYS_CANCELLED | AW_OBJECTS_ONLY | AW_WHOLE_CALLS | AW_RESTATES_TEXT |
              AW_HAS_USER | AW_HAS_RESULTS,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
    .next_turn = end_step,
    .output = output,
    .end_stream = end_stream,
    .release = release,
};
