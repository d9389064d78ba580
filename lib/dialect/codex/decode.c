/* Codex: the records of `codex exec --json`, and of a rollout file. */
#include "dialect/codex/codex.h"

typedef struct record_type {
    aw_str name;
    aw_codex_handler *take; /* May be NULL. */
    bool is_saved;          /* It is a rollout's, and has a payload. */
    bool is_passed_on;
} record_type;

#define EVENT(name, take)                      \
    {                                          \
        AW_TYPE_NAME(name), take, false, false \
    }
#define SAVED(name, take, is_passed_on)              \
    {                                                \
        AW_TYPE_NAME(name), take, true, is_passed_on \
    }

static const record_type record_types[] = {
    SAVED("response_item", aw_codex_take_item, false),
    SAVED("event_msg", aw_codex_take_event, false),
    SAVED("turn_context", aw_codex_take_context, true),
    SAVED("session_meta", aw_codex_take_session, true),
    SAVED("token_usage_record", aw_codex_take_usage_record, true),
    SAVED("compacted", NULL, true),
    SAVED("world_state", NULL, true),
    SAVED("inter_agent_communication", NULL, true),
    SAVED("inter_agent_communication_metadata", NULL, true),
    EVENT("item.completed", aw_codex_complete_item),
    EVENT("item.started", aw_codex_start_item),
    EVENT("item.updated", aw_codex_update_item),
    EVENT("thread.started", aw_codex_start_thread),
    EVENT("turn.started", aw_codex_start_turn),
    EVENT("turn.completed", aw_codex_complete_turn),
    EVENT("turn.failed", aw_codex_fail_turn),
    EVENT("error", aw_codex_take_error),
};

/* The earliest rollouts have a header and lines of state with no type, and bare items. */
static bool is_bare_header(aw_token *record)
{
    return !aw_tape_member(record, "type") &&
           (aw_tape_equals(aw_tape_get(record, "record_type"), "state") ||
            (aw_tape_get(record, "id") && aw_tape_get(record, "timestamp") &&
             aw_tape_member(record, "instructions")));
}

static bool recognises(aw_token *record)
{
    const record_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), record_types);

    if (!type)
        return is_bare_header(record);
    return type->is_saved ? aw_tape_get_kind(record, "payload", AW_TOKEN_OBJECT) != NULL
                          : type->take != aw_codex_take_error;
}

/* Returns false for a line that has come before. */
static bool check_ordinal(aw_codex *state, aw_token *record, bool starts_file)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *stated = aw_tape_get(record, "ordinal");
    int64_t last = state->ordinal;
    size_t last_len = state->line_len;
    bool follows = state->has_ordinal && !starts_file;

    state->has_ordinal = aw_tape_int(stated, &state->ordinal);
    state->line_len = aw_tape_json(record).len;
    if (!state->has_ordinal || !follows)
        return true;
    if (state->ordinal == last && state->line_len == last_len) {
        aw_report(decoder->queue, AW_RULE_EVENT_REPEATED, stated,
                  "this line has come before, and is skipped");
        return false;
    }
    if (state->ordinal > last && state->ordinal - 1 > last && !decoder->queue->broken)
        AW_REPORT_LOSS(decoder, AW_RULE_GAP, stated, "lines are missing before this one");
    return true;
}

static void take_saved(aw_codex *state, const record_type *type, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *payload = aw_tape_get_kind(record, "payload", AW_TOKEN_OBJECT);

    if (type->is_passed_on)
        aw_log_pass_on(decoder, record);
    if (type->take && payload) {
        type->take(state, payload);
    } else if (type->take) {
        aw_report_unreadable(decoder, record, "payload", "an object");
        aw_sink_lose_call(decoder->sink);
    }
}

static void take_unlisted(aw_codex *state, aw_token *record)
{
    aw_decoder *decoder = aw_codex_decoder(state);
    aw_token *name = aw_tape_get(record, "type");

    if (is_bare_header(record)) {
        state->is_bare = true;
        if (aw_tape_get(record, "id"))
            aw_codex_take_session(state, record);
    } else if (state->is_bare && name && !aw_tape_get(record, "payload")) {
        aw_codex_take_item(state, record);
    } else {
        /* The reader looks for another dialect only between runs. */
        if (state->is_rollout && aw_dialect_of_foreign(record))
            aw_codex_leave_turn(state);
        aw_log_take_unknown(decoder, record, AW_FIND_RESEMBLING_TYPE(name, record_types));
    }
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_codex *state = (aw_codex *)decoder;
    const record_type *type = AW_FIND_TYPE(aw_tape_get(record, "type"), record_types);

    if (!state->is_rollout && (type ? type->is_saved : is_bare_header(record))) {
        state->is_rollout = true;
        aw_sink_mark_log(decoder->sink);
    }
    if (state->is_rollout &&
        !check_ordinal(state, record, type && type->take == aw_codex_take_session))
        return AW_DECODED_ANY;
    if (!type) {
        take_unlisted(state, record);
    } else if (type->is_saved) {
        take_saved(state, type, record);
    } else {
        state->ending.finish = AW_FINISH_NONE; /* An `error` stands only as the last event. */
        type->take(state, record);
    }
    return AW_DECODED_ANY;
}

static void finish(aw_decoder *decoder)
{
    aw_codex *state = (aw_codex *)decoder;

    if (state->is_rollout)
        aw_codex_leave_turn(state);
    else if (aw_sink_in_run(decoder->sink) || !state->turn_count)
        aw_ending_deliver(decoder, &state->ending);
}

static void release(aw_decoder *decoder)
{
    aw_codex *state = (aw_codex *)decoder;
    aw_buf *texts[] = {&state->thread, &state->scratch, &state->root, &state->turn, &state->model};

    for (size_t i = 0; i < AW_COUNT(texts); i++)
        aw_buf_free(decoder->heap, texts[i]);
    aw_recent_free(decoder->heap, &state->seen);
    aw_ending_free(decoder->heap, &state->ending);
    aw_reply_release(decoder);
}

const aw_dialect aw_codex_dialect = {
    .info = {.name = "codex", .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(aw_codex),
    .markers = AW_KEYS("\"item.", "\"item_", "\"payload\"", "\"call_id\"", "\"aggregated_output\""),
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .release = release,
    .time_key = "timestamp",
    .lint = &aw_log_lint,
    .mutation =
        {
            .envelopes = AW_KEYS("item", "payload", "content", "summary", "usage", "info"),
            .verbatim = AW_KEYS("input", "arguments", "command", "query", "tool", "prompt"),
            .error_record =
                {.text = "{\"type\":\"turn.failed\",\"error\":{\"message\":\"Overloaded\"}}"},
        },
};
