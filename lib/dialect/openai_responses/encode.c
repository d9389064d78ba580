/* Writes OpenAI Responses: an output item for each piece. */
#include "dialect/encoder.h"

/* The words in which the kinds of item differ. */
typedef struct {
    const char *type;
    const char *id_prefix;
    const char *delta_event, *done_event;
    const char *text_key;
    /* For an item whose text is a part in a list. */
    const char *list_key, *index_key;
    const char *part_type;
    const char *part_added_event, *part_done_event;
} item_kind;

#define STREAMED(name) "response." name ".delta", "response." name ".done"
#define PART(list, type, name) \
    list, list "_index", type, "response." name ".added", "response." name ".done"

enum { FREE_TEXT_CALL = AW_PIECE_RESULT + 1, ITEM_KINDS };

static const item_kind kinds[ITEM_KINDS] = {
    [AW_PIECE_TEXT] = {"message", "msg", STREAMED("output_text"), "text",
                       PART("content", "output_text", "content_part")},
    [AW_PIECE_REFUSAL] = {"message", "msg", STREAMED("refusal"), "refusal",
                          PART("content", "refusal", "content_part")},
    [AW_PIECE_REASONING] = {"reasoning", "rs", STREAMED("reasoning_summary_text"), "text",
                            PART("summary", "summary_text", "reasoning_summary_part")},
    [AW_PIECE_CALL] = {"function_call", "fc", STREAMED("function_call_arguments"),
                       .text_key = "arguments"},
    [FREE_TEXT_CALL] = {"custom_tool_call", "ctc", STREAMED("custom_tool_call_input"),
                        .text_key = "input"},
};

typedef struct {
    aw_encoder base;
    aw_json_form delta_forms[ITEM_KINDS];
    bool is_active;
    bool has_cut_call;
    int64_t sequence_number;
    int64_t output_index; /* Of the item being written. */
    char item_id[AW_MADE_ID_SIZE];
    aw_buf output; /* The items that are done: a JSON array without its closing bracket. */
} responses_encoder;

static size_t kind_number(const aw_piece *piece)
{
    return piece->is_free_text ? FREE_TEXT_CALL : piece->kind;
}

static aw_json *begin(responses_encoder *state, const char *type)
{
    aw_json *json = aw_encoder_begin(&state->base, type);

    aw_json_int(json, "sequence_number", state->sequence_number++);
    return json;
}

/* The response */

static void add_usage(aw_encoder *encoder)
{
    aw_json *json = encoder->json;
    aw_usage usage;

    aw_encoder_take_usage(encoder, &usage);
    aw_json_begin_object(json, "usage");
    aw_json_count(json, "input_tokens", usage.input_tokens);
    aw_json_begin_object(json, "input_tokens_details");
    aw_json_count(json, "cached_tokens", usage.cache_read_tokens);
    aw_json_count(json, "cache_write_tokens", usage.cache_write_tokens);
    aw_json_end_object(json);
    aw_json_count(json, "output_tokens", usage.output_tokens);
    aw_json_begin_object(json, "output_tokens_details");
    aw_json_count(json, "reasoning_tokens", usage.reasoning_tokens);
    aw_json_end_object(json);
    aw_json_count(json, "total_tokens", usage.input_tokens + usage.output_tokens);
    aw_json_end_object(json);
}

typedef struct {
    aw_str code, message;
} failure;

static void add_failure(aw_json *json, const failure *error)
{
    aw_json_string(json, "code", error->code);
    aw_json_string(json, "message", error->message);
}

static void add_error(aw_json *json, const failure *error)
{
    if (!error) {
        aw_json_null(json, "error");
        return;
    }
    aw_json_begin_object(json, "error");
    add_failure(json, error);
    aw_json_end_object(json);
}

static void add_incomplete_details(aw_json *json, const char *reason)
{
    if (!reason) {
        aw_json_null(json, "incomplete_details");
        return;
    }
    aw_json_begin_object(json, "incomplete_details");
    aw_json_cstring(json, "reason", reason);
    aw_json_end_object(json);
}

/* `reason`, why it is incomplete, and `error` may be NULL. The settings of the request are not
 * known, and have the values that stand for none. */
static void write_response(responses_encoder *state, const char *type, const char *status,
                           const char *reason, const failure *error)
{
    aw_encoder *encoder = &state->base;

    if (!aw_buf_push(encoder->heap, &state->output, ']'))
        return;
    aw_json *json = begin(state, type);
    aw_json_begin_object(json, "response");
    aw_json_buf(json, "id", &encoder->response_id);
    aw_json_cstring(json, "object", "response");
    aw_json_int(json, "created_at", 0);
    aw_json_cstring(json, "status", status);
    add_error(json, error);
    add_incomplete_details(json, reason);
    aw_json_null(json, "instructions");
    aw_json_buf(json, "model", &encoder->model);
    aw_json_raw(json, "output", aw_buf_view(&state->output));
    aw_json_bool(json, "parallel_tool_calls", true);
    aw_json_null(json, "temperature");
    aw_json_cstring(json, "tool_choice", "auto");
    aw_json_raw(json, "tools", AW_STR("[]"));
    aw_json_null(json, "top_p");
    if (state->is_active)
        aw_json_null(json, "usage");
    else
        add_usage(encoder);
    aw_json_raw(json, "metadata", AW_STR("{}"));
    aw_json_end_object(json);
    aw_encoder_end(encoder);
    state->output.len--;
}

static void start(aw_encoder *encoder)
{
    responses_encoder *state = (responses_encoder *)encoder;

    state->is_active = true;
    state->has_cut_call = false;
    state->sequence_number = 0;
    state->output_index = -1;
    aw_buf_set(encoder->heap, &state->output, AW_STR("["));
    write_response(state, "response.created", "in_progress", NULL, NULL);
    write_response(state, "response.in_progress", "in_progress", NULL, NULL);
}

static void finish(aw_encoder *encoder, aw_finish finish)
{
    responses_encoder *state = (responses_encoder *)encoder;

    state->is_active = false;
    if (finish == AW_FINISH_FILTERED)
        write_response(state, "response.incomplete", "incomplete", "content_filter", NULL);
    else if (finish == AW_FINISH_LENGTH || state->has_cut_call)
        write_response(state, "response.incomplete", "incomplete", "max_output_tokens", NULL);
    else
        write_response(state, "response.completed", "completed", NULL, NULL);
}

/* The SDK throws only at the "error" event. That is flat in the API's reference and nested in what
 * the service sends, and clients follow one or the other. */
static void fail(aw_encoder *encoder, aw_str code, aw_str message)
{
    responses_encoder *state = (responses_encoder *)encoder;
    failure error = {code.len ? code : AW_STR("server_error"), message};
    aw_json *json = begin(state, "error");

    add_failure(json, &error);
    aw_json_null(json, "param");
    aw_json_begin_object(json, "error");
    aw_json_string(json, "type", error.code);
    add_failure(json, &error);
    aw_json_null(json, "param");
    aw_json_end_object(json);
    aw_encoder_end(encoder);
    if (!state->is_active)
        return;
    state->is_active = false;
    write_response(state, "response.failed", "failed", NULL, &error);
}

/* Items */

/* The arguments of a tool that takes free text are the JSON string of that text. */
static void add_text(aw_json *json, const char *key, const aw_piece *piece, bool is_done)
{
    if (is_done && piece->is_free_text)
        aw_json_raw(json, key, aw_buf_view(&piece->text));
    else
        aw_json_string(json, key, is_done ? aw_buf_view(&piece->text) : AW_STR(""));
}

static void add_logprobs(aw_json *json, const aw_piece *piece)
{
    if (piece->kind != AW_PIECE_TEXT)
        return;
    aw_json_begin_array(json, "logprobs");
    aw_json_end_array(json);
}

static void add_part(aw_json *json, const char *key, const aw_piece *piece, bool is_done)
{
    const item_kind *kind = &kinds[piece->kind];

    aw_json_begin_object(json, key);
    aw_json_cstring(json, "type", kind->part_type);
    add_text(json, kind->text_key, piece, is_done);
    if (piece->kind == AW_PIECE_TEXT)
        aw_json_raw(json, "annotations", AW_STR("[]"));
    add_logprobs(json, piece);
    aw_json_end_object(json);
}

static bool has_part(const aw_piece *piece)
{
    return piece->kind != AW_PIECE_CALL && !piece->is_redacted;
}

static void add_item(responses_encoder *state, const char *key, const aw_piece *piece, bool is_done)
{
    const item_kind *kind = &kinds[kind_number(piece)];
    aw_json *json = state->base.json;

    aw_json_begin_object(json, key);
    aw_json_cstring(json, "id", state->item_id);
    aw_json_cstring(json, "type", kind->type);
    /* Clients send items back, and the service refuses a status on reasoning. */
    if (piece->kind != AW_PIECE_REASONING)
        aw_json_cstring(json, "status",
                        !is_done                   ? "in_progress"
                        : piece->end == AW_END_CUT ? "incomplete"
                                                   : "completed");
    else if (is_done && piece->signature.len)
        aw_json_buf(json, "encrypted_content", &piece->signature);
    if (piece->kind == AW_PIECE_CALL) {
        aw_json_buf(json, "call_id", &piece->id);
        aw_json_buf(json, "name", &piece->name);
        if (piece->tool_namespace.len)
            aw_json_buf(json, "namespace", &piece->tool_namespace);
        add_text(json, kind->text_key, piece, is_done);
    } else {
        if (piece->kind != AW_PIECE_REASONING)
            aw_json_cstring(json, "role", "assistant");
        aw_json_begin_array(json, kind->list_key);
        if (is_done && has_part(piece))
            add_part(json, NULL, piece, true);
        aw_json_end_array(json);
    }
    aw_json_end_object(json);
}

static void write_item(responses_encoder *state, const aw_piece *piece, bool is_done)
{
    aw_json *json =
        begin(state, is_done ? "response.output_item.done" : "response.output_item.added");

    aw_json_int(json, "output_index", state->output_index);
    add_item(state, "item", piece, is_done);
    aw_encoder_end(&state->base);
}

/* The last event restates every item. */
static void keep_item(responses_encoder *state, const aw_piece *piece)
{
    aw_json *json = state->base.json;
    aw_str text;

    add_item(state, NULL, piece, true);
    aw_json_separator(json, "");
    if (state->output.len > 1)
        aw_buf_push(state->base.heap, &state->output, ',');
    if (aw_json_output(json, &text) == AW_OK)
        aw_buf_append(state->base.heap, &state->output, text);
    aw_json_clear(json);
}

static aw_json *begin_in_item(responses_encoder *state, const char *type, const item_kind *kind)
{
    aw_json *json = begin(state, type);

    aw_json_cstring(json, "item_id", state->item_id);
    aw_json_int(json, "output_index", state->output_index);
    if (kind->index_key)
        aw_json_int(json, kind->index_key, 0);
    return json;
}

static void write_part(responses_encoder *state, const aw_piece *piece, bool is_done)
{
    const item_kind *kind = &kinds[piece->kind];

    if (!has_part(piece))
        return;
    add_part(begin_in_item(state, is_done ? kind->part_done_event : kind->part_added_event, kind),
             "part", piece, is_done);
    aw_encoder_end(&state->base);
}

static void open_piece(aw_encoder *encoder, const aw_piece *piece)
{
    responses_encoder *state = (responses_encoder *)encoder;

    state->output_index++;
    aw_encoder_make_id(encoder, kinds[kind_number(piece)].id_prefix, state->item_id);
    write_item(state, piece, false);
    write_part(state, piece, false);
}

static void delta(aw_encoder *encoder, const aw_piece *piece, aw_str text)
{
    responses_encoder *state = (responses_encoder *)encoder;
    size_t number = kind_number(piece);

    /* Free text comes only when its call closes, and all at once. */
    if (piece->is_free_text && piece->end != AW_END_WHOLE)
        return;
    aw_json_use_form(encoder->json, &state->delta_forms[number]);
    aw_json *json = begin_in_item(state, kinds[number].delta_event, &kinds[number]);
    if (piece->is_free_text)
        aw_json_raw(json, "delta", text);
    else
        aw_json_string(json, "delta", text);
    add_logprobs(json, piece);
    aw_encoder_end(encoder);
}

static bool close_piece(aw_encoder *encoder, const aw_piece *piece)
{
    responses_encoder *state = (responses_encoder *)encoder;
    const item_kind *kind = &kinds[kind_number(piece)];

    /* Any text is whole free text, so only an error keeps a client from running the call. */
    if (piece->is_free_text && piece->end != AW_END_WHOLE)
        return false;
    state->has_cut_call |= piece->end == AW_END_CUT;
    if (!piece->is_redacted && piece->end != AW_END_CUT) {
        aw_json *json = begin_in_item(state, kind->done_event, kind);
        if (piece->kind == AW_PIECE_CALL && !piece->is_free_text)
            aw_json_buf(json, "name", &piece->name);
        add_text(json, kind->text_key, piece, true);
        add_logprobs(json, piece);
        aw_encoder_end(encoder);
    }
    write_part(state, piece, true);
    write_item(state, piece, true);
    keep_item(state, piece);
    return true;
}

static void release(aw_encoder *encoder)
{
    aw_buf_free(encoder->heap, &((responses_encoder *)encoder)->output);
}

const aw_encoding aw_openai_responses_encoding = {
    .state_size = sizeof(responses_encoder),
    .traits = AW_SAYS_LENGTH | AW_SAYS_FILTERED | AW_ONE_TURN | AW_CLOSES_CUT | AW_HAS_REFUSALS |
              AW_HAS_NAMESPACES | AW_HAS_FREE_TEXT | AW_RESTATES_TEXT | AW_RESTATES_REASONING |
              AW_SIGNS_REASONING | AW_JOINS_TEXT | AW_NUMBERS_RECORDS,
    .longest_call_id = 64,
    .start = start,
    .finish = finish,
    .fail = fail,
    .open = open_piece,
    .delta = delta,
    .close = close_piece,
    .release = release,
};
