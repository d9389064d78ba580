/* The types of record, and a message's start, steps and end.
 *
 * A server may merge several streams into one message, and go on writing after any of them. So
 * `finish`, `abort` and `error` are only noted, and the run ends at [DONE], with the input, or
 * where another starts. */
#include "dialect/ai_sdk/ai_sdk.h"

static void forget_parts(aw_ui *ui)
{
    for (aw_ui_kind kind = 0; kind < AW_UI_KINDS; kind++)
        aw_slots_clear(ui->reply.decoder.heap, &ui->parts[kind]);
}

static void start_run(aw_ui *ui, aw_token *id)
{
    aw_reply_start(&ui->reply, id, NULL);
    forget_parts(ui);
    ui->run = (aw_ui_run){0};
    ui->rejections.len = 0;
    ui->has_had_run = true;
}

/* `is_done` says that the server closed the stream in good order. One that writes its parts by hand
 * may do without `finish`, but then has no `start` either. */
static bool is_cut(const aw_ui *ui, bool is_done)
{
    const aw_ui_run *run = &ui->run;

    if (!run->has_finished)
        return !is_done || run->starts || run->open_parts || run->open_steps;
    /* This word is for a provider's stream that broke off. */
    return aw_str_is(aw_buf_view(&ui->reply.reason), "interrupted") ||
           (ui->reply.finish == AW_FINISH_STOP && run->starts > 1 && run->open_steps);
}

static void end_normally(aw_ui *ui)
{
    aw_reply *reply = &ui->reply;

    if (!reply->finish)
        AW_REPLY_REPORT(reply, AW_RULE_NO_FINISH, NULL, "the message ends without finish");
    else if (reply->finish == AW_FINISH_STOP && ui->run.open_calls)
        AW_REPLY_REPORT(reply, AW_RULE_LEFT_OPEN, NULL, "the message ends while a call is open");
    else if (reply->finish == AW_FINISH_STOP && ui->run.open_parts)
        AW_REPLY_REPORT(reply, AW_RULE_UNPAIRED, NULL, "the message ends while text is open");
    if (reply->finish <= AW_FINISH_STOP && ui->run.unanswered_approvals)
        reply->finish = AW_FINISH_INTERRUPTED;
    aw_reply_end(reply);
}

static void end_run(aw_ui *ui, bool is_done)
{
    aw_reply *reply = &ui->reply;
    bool has_failed = ui->error.len;

    aw_reply_catch_up(reply);
    ui->run.has_finished |= reply->finish == AW_FINISH_CANCELLED;
    bool cut = is_cut(ui, is_done);
    aw_ui_settle_rejections(ui, !has_failed && !cut && reply->finish <= AW_FINISH_STOP);
    if (reply->active && has_failed) {
        /* With no code at all, a copy would take it that no record has said so. */
        aw_reply_fail(reply, AW_STR(""), aw_buf_view(&ui->error));
    } else if (reply->active && cut) {
        aw_reply_settle(reply);
        aw_sink_run_end(reply->decoder.sink, AW_FINISH_TRUNCATED, AW_NO_STR);
    } else if (reply->active) {
        end_normally(ui);
    }
    reply->active = false;
    ui->error.len = 0;
}

/* Version 7 moved the shares into objects of their own. */
static uint64_t share_of(aw_token *usage, const char *details, const char *key, const char *old_key)
{
    aw_token *count = aw_tape_get(aw_tape_get(usage, details), key);

    return aw_count_of(count ? count : aw_tape_get(usage, old_key));
}

/* The protocol has no counts, but applications pass on the SDK's own. As in the client, a later
 * value takes the place of an earlier one. */
static void take_metadata(aw_ui *ui, aw_token *record)
{
    aw_token *metadata = aw_tape_get(record, "messageMetadata");
    aw_token *total = aw_tape_get_kind(metadata, "totalUsage", AW_TOKEN_OBJECT);
    aw_token *usage = total ? total : aw_tape_get_kind(metadata, "usage", AW_TOKEN_OBJECT);

    aw_sink_run_model(ui->reply.decoder.sink, aw_reply_field(&ui->reply, metadata, "model"));
    if (!usage || (ui->run.has_total_usage && !total))
        return;
    ui->run.has_total_usage = total;
    ui->reply.usage = (aw_usage){
        .input_tokens = aw_count_field(usage, "inputTokens"),
        .output_tokens = aw_count_field(usage, "outputTokens"),
        .reasoning_tokens =
            share_of(usage, "outputTokenDetails", "reasoningTokens", "reasoningTokens"),
        .cache_read_tokens =
            share_of(usage, "inputTokenDetails", "cacheReadTokens", "cachedInputTokens"),
        .cache_write_tokens =
            aw_count_field(aw_tape_get(usage, "inputTokenDetails"), "cacheWriteTokens"),
    };
}

static void on_start(aw_ui *ui, aw_token *record)
{
    aw_token *id = aw_tape_get(record, "messageId");
    bool is_midway = ui->run.open_parts || ui->run.open_steps;
    bool is_other = ui->reply.id.len && aw_reply_id_differs(&ui->reply, id);

    if (ui->error.len || ui->reply.finish == AW_FINISH_CANCELLED ||
        (is_midway ? is_other : ui->run.has_finished))
        end_run(ui, false);
    if (!ui->reply.active)
        start_run(ui, id);
    ui->run.starts++;
    ui->start_count++;
}

static void on_finish(aw_ui *ui, aw_token *record)
{
    aw_reply_set_finish(&ui->reply,
                        aw_text_or_json(&ui->reply.decoder, aw_tape_get(record, "finishReason")));
    ui->run.has_finished = true;
}

static void on_abort(aw_ui *ui, aw_token *record)
{
    (void)record;
    aw_reply_set_finish(&ui->reply, AW_STR("abort"));
}

static void on_error(aw_ui *ui, aw_token *record)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_token *text = aw_tape_get(record, "errorText");
    aw_str message = text ? aw_text_or_json(decoder, text)
                          : aw_error_message(decoder, aw_error_of(decoder, record));

    if (!ui->error.len)
        aw_buf_set(decoder->heap, &ui->error, message.len ? message : AW_STR("error"));
}

static void end_step(aw_ui *ui)
{
    aw_sink_step_end(ui->reply.decoder.sink, ui->run.step);
    ui->run.step = 0;
}

static void on_start_step(aw_ui *ui, aw_token *record)
{
    (void)record;
    aw_ui_settle_rejections(ui, true);
    end_step(ui);
    if (!ui->run.open_parts)
        forget_parts(ui);
    ui->run.step = aw_sink_step_start(ui->reply.decoder.sink, AW_STR("step"));
    ui->run.step_number++;
    ui->run.open_steps++;
    ui->run.has_ended_text = false;
}

static void on_finish_step(aw_ui *ui, aw_token *record)
{
    (void)record;
    end_step(ui);
    ui->run.open_steps -= ui->run.open_steps > 0;
}

static void withdraw(aw_ui *ui, const aw_ui_part *part, aw_ui_kind kind)
{
    aw_sink *sink = ui->reply.decoder.sink;

    if (kind != AW_UI_CALL) {
        aw_sink_message_withdraw(sink, part->slot.item);
        return;
    }
    aw_sink_call_close(sink, part->slot.item, AW_CLOSE_WITHDRAWN);
    aw_sink_call_revoke(sink, part->slot.item, "its step was withdrawn");
    aw_sink_call_end(sink, part->slot.item);
}

static void on_reset_step(aw_ui *ui, aw_token *record)
{
    bool has_parts = false;

    aw_ui_settle_rejections(ui, false);
    for (aw_ui_kind kind = 0; kind < AW_UI_KINDS; kind++) {
        for (size_t i = 0; i < ui->parts[kind].count; i++) {
            const aw_ui_part *part = aw_slots_at(&ui->parts[kind], i);
            if (!part->slot.open && part->step != ui->run.step_number)
                continue;
            withdraw(ui, part, kind);
            has_parts = true;
        }
    }
    if (ui->run.has_ended_text)
        AW_REPLY_REPORT(&ui->reply, AW_RULE_MAYBE_RETRIED, record,
                        "a step is withdrawn with text that had ended, and is read with its retry");
    else if (has_parts)
        AW_REPLY_REPORT(&ui->reply, AW_RULE_RETRIED, record,
                        "a step is withdrawn, and tried again");
    forget_parts(ui);
    ui->run.open_parts = ui->run.open_calls = 0;
    ui->run.has_ended_text = false;
}

static void on_approval_response(aw_ui *ui, aw_token *record)
{
    (void)record;
    ui->run.unanswered_approvals -= ui->run.unanswered_approvals > 0;
}

enum {
    IS_DELTA = 1 << 0,
    GOES_ON = 1 << 1, /* After a finish, it shows that another is due. */
    HAS_METADATA = 1 << 2,
    PASSED_ON = 1 << 3,
    NEEDS_NO_RUN = 1 << 4,
    ASIDE = PASSED_ON | NEEDS_NO_RUN,
};

typedef struct {
    aw_str name;
    const char *sure_key; /* Tells it from other protocols' records. Without one, it is bare. */
    unsigned traits;
    aw_ui_kind kind;
    aw_ui_handler *take_part;
    void (*take)(aw_ui *ui, aw_token *record);
} record_type;

#define PART(name, kind, traits, handler)                                                      \
    {                                                                                          \
        AW_TYPE_NAME(name), (kind) == AW_UI_CALL ? "toolCallId" : "id", traits, kind, handler, \
            NULL                                                                               \
    }
#define OTHER(name, key, traits, handler)                  \
    {                                                      \
        AW_TYPE_NAME(name), key, traits, .take = (handler) \
    }

/* The most frequent first. */
static const record_type types[] = {
    PART("text-delta", AW_UI_TEXT, IS_DELTA, aw_ui_add_text),
    PART("tool-input-delta", AW_UI_CALL, IS_DELTA, aw_ui_add_input),
    PART("reasoning-delta", AW_UI_REASONING, IS_DELTA, aw_ui_add_text),
    PART("text-start", AW_UI_TEXT, GOES_ON, aw_ui_start_text),
    PART("text-end", AW_UI_TEXT, 0, aw_ui_end_text),
    PART("reasoning-start", AW_UI_REASONING, GOES_ON, aw_ui_start_text),
    PART("reasoning-end", AW_UI_REASONING, 0, aw_ui_end_text),
    PART("tool-input-start", AW_UI_CALL, GOES_ON, aw_ui_start_call),
    PART("tool-input-available", AW_UI_CALL, 0, aw_ui_take_input),
    PART("tool-input-error", AW_UI_CALL, 0, aw_ui_reject_input),
    PART("tool-output-available", AW_UI_CALL, 0, aw_ui_take_output),
    PART("tool-output-error", AW_UI_CALL, 0, aw_ui_take_failure),
    PART("tool-output-denied", AW_UI_CALL, 0, aw_ui_take_denial),
    PART("tool-approval-request", AW_UI_CALL, PASSED_ON, aw_ui_take_approval_request),
    PART("steering-message", AW_UI_TEXT, 0, aw_ui_take_steering),
    OTHER("start-step", NULL, GOES_ON, on_start_step),
    OTHER("finish-step", NULL, 0, on_finish_step),
    OTHER("reset-step", NULL, 0, on_reset_step),
    OTHER("start", NULL, NEEDS_NO_RUN | HAS_METADATA, on_start),
    OTHER("finish", NULL, HAS_METADATA, on_finish),
    OTHER("abort", NULL, 0, on_abort),
    OTHER("error", "errorText", 0, on_error),
    OTHER("message-metadata", "messageMetadata", ASIDE | HAS_METADATA, NULL),
    OTHER("tool-approval-response", "approvalId", PASSED_ON, on_approval_response),
    OTHER("source-url", "sourceId", ASIDE, NULL),
    OTHER("source-document", "sourceId", ASIDE, NULL),
    OTHER("file", "mediaType", ASIDE, NULL),
    OTHER("reasoning-file", "mediaType", ASIDE, NULL),
    OTHER("custom", "kind", ASIDE, NULL),
};

static bool is_data(aw_token *type)
{
    aw_word room;

    return aw_tape_is(type, AW_TOKEN_STRING) &&
           aw_str_starts_with(aw_tape_word(type, &room), AW_STR("data-"));
}

/* A log may well have a line of the type "start", but would say more in it. */
static bool is_bare(aw_token *record)
{
    static const aw_str keys[] = {AW_TYPE_NAME("type"), AW_TYPE_NAME("messageId"),
                                  AW_TYPE_NAME("messageMetadata"), AW_TYPE_NAME("finishReason"),
                                  AW_TYPE_NAME("reason")};

    for (aw_token *key = aw_tape_first_key(record); key; key = aw_tape_next_key(key)) {
        size_t i = 0;
        while (i < AW_COUNT(keys) && !aw_tape_spells(key, keys[i]))
            i++;
        if (i == AW_COUNT(keys))
            return false;
    }
    return true;
}

static bool recognises(aw_token *record)
{
    aw_token *name = aw_tape_member(record, "type");
    const record_type *type = AW_FIND_TYPE(name, types);

    if (!type)
        return is_data(name) && aw_tape_member(record, "data");
    return type->sure_key ? aw_tape_member(record, type->sure_key) != NULL : is_bare(record);
}

static void take_unlisted(aw_ui *ui, aw_token *record, aw_token *name)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_token *error = aw_error_of(decoder, record);

    if (is_data(name)) {
        aw_reply_pass_on(&ui->reply, aw_text_of(decoder, name), record);
    } else if (error && !aw_tape_get(record, "toolCallId")) {
        aw_reply_fail_with(&ui->reply, error);
    } else if (aw_tape_get(record, "toolName") &&
               !aw_ui_find(ui, AW_UI_CALL, aw_text_field(decoder, record, "toolCallId"))) {
        /* Such as "tool-call" of the server's own stream, which it should have converted. */
        AW_REPORT_LOSS(decoder, AW_RULE_UNKNOWN_BUILT_IN, name ? name : record,
                       "the record has no type of this stream, so its call is not read");
    } else {
        AW_REPORT_TYPE(decoder, record, types);
    }
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    aw_ui *ui = (aw_ui *)decoder;
    aw_reply *reply = &ui->reply;
    aw_token *name = aw_tape_member(record, "type");
    const record_type *type = AW_FIND_TYPE(name, types);

    aw_reply_catch_up(reply);
    if (!type) {
        take_unlisted(ui, record, name);
        return aw_reply_decoded(reply);
    }
    if (!(type->traits & IS_DELTA))
        aw_reply_mark_uncacheable(reply);
    if (!reply->active && !(type->traits & NEEDS_NO_RUN)) {
        if (reply->failed && type->take == on_finish)
            return aw_reply_decoded(reply);
        end_run(ui, false);
        start_run(ui, NULL);
    }
    ui->run.has_finished &= !(type->traits & GOES_ON);
    if (type->take_part)
        type->take_part(ui, record, type->kind);
    else if (type->take)
        type->take(ui, record);
    if ((type->traits & HAS_METADATA) && reply->active)
        take_metadata(ui, record);
    if (type->traits & PASSED_ON)
        aw_reply_pass_on(reply, type->name, record);
    return aw_reply_decoded(reply);
}

static void decode_done(aw_decoder *decoder)
{
    aw_ui *ui = (aw_ui *)decoder;

    /* A message may be nothing but data. */
    if (!ui->has_had_run)
        start_run(ui, NULL);
    end_run(ui, true);
}

static void finish(aw_decoder *decoder)
{
    aw_ui *ui = (aw_ui *)decoder;

    if (ui->run.has_finished || ui->error.len || ui->reply.finish == AW_FINISH_CANCELLED)
        end_run(ui, false);
    else
        aw_reply_settle(&ui->reply);
}

static void release(aw_decoder *decoder)
{
    aw_ui *ui = (aw_ui *)decoder;

    for (aw_ui_kind kind = 0; kind < AW_UI_KINDS; kind++)
        aw_slots_free(decoder->heap, &ui->parts[kind]);
    aw_buf_free(decoder->heap, &ui->error);
    aw_buf_free(decoder->heap, &ui->rejections);
    aw_recent_free(decoder->heap, &ui->call_ids);
    aw_reply_release(decoder);
}

/* A schema's union cannot have a type that is only a prefix. */
static void check_unlisted(aw_queue *queue, aw_token *record)
{
    if (is_data(aw_tape_member(record, "type")) && !aw_tape_member(record, "data"))
        aw_report(queue, AW_RULE_MISSING_FIELD, record, "a data part has no \"data\"");
}

static const aw_lint_profile lint = {
    .overrides =
        {
            AW_OVERRIDE(UNKNOWN_TYPE, ERROR,
                        "The AI SDK's client throws on such a record. Start a type of your own "
                        "with data-."),
            AW_OVERRIDE(STRAY_DATA, ERROR, NULL),
            AW_OVERRIDE(UNPAIRED, WARNING, NULL),
            AW_OVERRIDE(NO_FINISH, WARNING, "Send finish before [DONE]."),
        },
    .check_unlisted = check_unlisted,
};

const aw_dialect aw_ai_sdk_dialect = {
    .info = {.name = "ai-sdk",
             .can_write = true,
             .ends_with_done = true,
             .header_name = "x-vercel-ai-ui-message-stream",
             .header_value = "v1"},
    .state_size = sizeof(aw_ui),
    .markers = AW_KEYS("\"toolCallId\"", "\"inputTextDelta\"", "\"tool-input-", "\"delta\""),
    .recognises = recognises,
    .decode = decode,
    .decode_done = decode_done,
    .finish = finish,
    .release = release,
    .lint = &lint,
    .mutation =
        {
            .payloads = AW_KEYS("delta", "inputTextDelta"),
            .verbatim = AW_KEYS("input", "output"),
            .one_offs = AW_KEYS("providerMetadata"),
            .owner = AW_KEYS("toolCallId"),
            .quirks = AW_QUIRK(NO_DONE),
            .finish = {NULL, "finishReason"},
            .limit_reason = "\"length\"",
            .error_record = {"{\"type\":\"error\",\"errorText\":\"An error occurred.\"}", NULL},
        },
};
