/* Calls and their outputs. The deltas of a call are what the model sent. Its `input` is what the
 * server's schema made of them, and what the tool gets. */
#include "dialect/ai_sdk/ai_sdk.h"

#include "base/hash.h"

static const char shares_id[] = "two calls of one step have the same id";

static aw_str id_of(aw_ui *ui, aw_token *record)
{
    aw_str id = aw_need_text(&ui->reply.decoder, record, "toolCallId");

    if (!id.data)
        aw_sink_lose_call(ui->reply.decoder.sink);
    return id;
}

static uint64_t key_of(const aw_ui *ui, aw_str id)
{
    return aw_hash(aw_hash(ui->reply.decoder.heap->seed, aw_buf_view(&ui->reply.id)), id);
}

/* After a reconnection, a server may send the message again from its start. */
static bool may_be_replayed(aw_ui *ui, aw_str id)
{
    uint64_t key = key_of(ui, id);
    const aw_recent_entry *seen = aw_recent_find(&ui->call_ids, key);
    bool came_before_start = seen && seen->value != ui->start_count;

    aw_recent_put(ui->reply.decoder.heap, &ui->call_ids,
                  (aw_recent_entry){.key = key, .value = ui->start_count});
    return came_before_start && ui->reply.id.len;
}

static bool is_providers(aw_token *record)
{
    return aw_tape_get_kind(record, "providerExecuted", AW_TOKEN_TRUE);
}

static aw_ui_part *open_call(aw_ui *ui, aw_token *record, aw_str id)
{
    aw_reply *reply = &ui->reply;
    aw_sink *sink = reply->decoder.sink;
    const aw_ui_part *earlier = aw_ui_find(ui, AW_UI_CALL, id);
    bool is_free_text = aw_tape_equals(aw_tape_get(record, "inputEncoding"), "text");
    bool is_twin = earlier && earlier->step == ui->run.step_number;
    /* One that is done can no longer be compared with this. */
    bool is_in_doubt = is_twin && !aw_sink_call(sink, earlier->slot.item);

    /* In a later step the id stands for a new call, and any output is for that one. */
    if (!is_twin)
        aw_sink_call_end(sink, aw_sink_call_waiting(sink, id));
    aw_ui_part *call = aw_ui_add(ui, AW_UI_CALL, id);
    if (!call)
        return NULL;
    call->is_free_text = is_free_text;
    call->slot.item =
        aw_reply_open_call(reply, id, aw_reply_field(reply, record, "toolName"),
                           AW_CALL_PROVISIONAL | (is_providers(record) ? AW_CALL_SERVER : 0) |
                               (is_free_text ? AW_CALL_FREE_TEXT : 0));
    if (is_free_text)
        aw_sink_append_text(sink, call->slot.item, AW_STR("\""));
    if (may_be_replayed(ui, id))
        aw_reply_refuse_call(reply, call->slot.item, AW_RULE_MAYBE_RETRIED, record,
                             "a message starts again, and has a call that it has had");
    else if (is_in_doubt)
        aw_reply_refuse_call(reply, call->slot.item, AW_RULE_CALL_AMBIGUOUS, record, shares_id);
    return call;
}

void aw_ui_start_call(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_str id = id_of(ui, record);
    aw_ui_part *call = aw_ui_find(ui, kind, id);

    if (!id.data)
        return;
    if (call && call->slot.open) {
        bool has_text = aw_reply_progress(&ui->reply, call->slot.item) != AW_TEXT_EMPTY;
        AW_REPLY_REPORT(&ui->reply, has_text ? AW_RULE_ALREADY_OPEN : AW_RULE_UNPAIRED, record,
                        "the call \"%.*s\" is open already", AW_QUOTED(id));
        if (!has_text)
            return;
        aw_sink_call_close(ui->reply.decoder.sink, call->slot.item, AW_CLOSE_WITHDRAWN);
        aw_sink_call_end(ui->reply.decoder.sink, call->slot.item);
        aw_ui_close(ui, call, kind);
    }
    call = open_call(ui, record, id);
    if (call)
        aw_ui_sign(ui, call, record, true);
}

void aw_ui_add_input(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_reply *reply = &ui->reply;
    aw_str id = id_of(ui, record);
    aw_token *delta = aw_need_string(&reply->decoder, record, "inputTextDelta");
    aw_ui_part *call = aw_ui_find(ui, kind, id);

    if (!id.data || !delta)
        aw_sink_lose_record(reply->decoder.sink);
    else if (!call || !call->slot.open)
        AW_REPORT_LOSS(&reply->decoder, AW_RULE_NOT_OPEN, record, "the call \"%.*s\" is not open",
                       AW_QUOTED(id));
    else if (call->is_free_text) /* Left escaped, it is the inside of a JSON string. */
        aw_sink_append_text(reply->decoder.sink, call->slot.item, aw_token_raw(delta));
    else
        aw_reply_append(reply, call->slot.item, delta);
}

/* The call that a closing record ends, which may be all there is of it. NULL if it has no id. */
static aw_ui_part *call_ended_by(aw_ui *ui, aw_token *record)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_str id = id_of(ui, record);
    aw_str name = aw_reply_field(&ui->reply, record, "toolName");
    aw_ui_part *call = aw_ui_find(ui, AW_UI_CALL, id);

    if (id.data && !(call && call->slot.open))
        call = open_call(ui, record, id);
    if (!call)
        return NULL;
    if (is_providers(record))
        aw_sink_call_leave_to_server(decoder->sink, call->slot.item);
    aw_sink_call_identify(decoder->sink, call->slot.item, id, name);
    const aw_call *state = aw_sink_call(decoder->sink, call->slot.item);
    if (state && name.len &&
        !aw_str_equal(aw_queue_repair(decoder->queue, name), aw_call_name(state)))
        aw_report_contradiction(decoder, call->slot.item, record, "name");
    aw_ui_sign(ui, call, record, false);
    aw_ui_close(ui, call, AW_UI_CALL);
    return call;
}

/* Deltas that are not JSON stay, and make the call malformed: `input` can only be a repair. */
static void state_input(aw_ui *ui, const aw_ui_part *call, aw_token *input)
{
    aw_sink *sink = ui->reply.decoder.sink;
    aw_item item = call->slot.item;
    aw_progress progress = aw_sink_call_progress(sink, item);

    if (call->is_free_text && input->kind != AW_TOKEN_STRING)
        aw_sink_call_spoil(sink, item, "the input of a tool that takes text is no string");
    else if (progress == AW_TEXT_WHOLE && aw_sink_call_agrees(sink, item, input))
        aw_sink_restate(sink, item, aw_sink_text(sink, item)); /* No lost record was its own. */
    else if (progress == AW_TEXT_WHOLE || progress == AW_TEXT_EMPTY || call->is_free_text)
        aw_sink_restate(sink, item, aw_tape_json(input));
}

/* Within a step the client keeps one call for an id, but runs it once for each closing record. */
static void check_for_twin(aw_ui *ui, aw_item item, aw_token *input)
{
    aw_sink *sink = ui->reply.decoder.sink;
    const aw_call *call = aw_sink_call(sink, item);
    aw_item oldest = call ? aw_sink_call_waiting(sink, aw_call_id(call)) : 0;
    const aw_call *twin = oldest == item ? NULL : aw_sink_call(sink, oldest);

    if (!twin || (aw_str_equal(aw_call_name(call), aw_call_name(twin)) &&
                  aw_sink_call_agrees(sink, oldest, input)))
        return;
    aw_reply_refuse_call(&ui->reply, oldest, AW_RULE_CALL_AMBIGUOUS, input, shares_id);
    aw_sink_call_revoke(sink, item, shares_id);
}

static void close_with_input(aw_ui *ui, const aw_ui_part *call, aw_token *record)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_token *input = aw_tape_member(record, "input");

    if (input) {
        state_input(ui, call, input);
    } else {
        aw_report_unreadable(decoder, record, "input", "a value");
        aw_sink_call_spoil(decoder->sink, call->slot.item, "its closing record has no input");
    }
    check_for_twin(ui, call->slot.item, input);
    aw_sink_call_close(decoder->sink, call->slot.item, AW_CLOSE_FINAL);
}

void aw_ui_take_input(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_ui_part *call = call_ended_by(ui, record);

    (void)kind;
    if (call)
        close_with_input(ui, call, record);
}

/* Only a later finish reason tells whether a limit cut the text that the server could not read, and
 * a result would have the call judged at once. So `rejections` keeps one of these, and then the
 * text of the result, for each such call. */
typedef struct {
    aw_item call;
    size_t len;
} rejection;

void aw_ui_reject_input(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_ui_part *call = call_ended_by(ui, record);
    aw_token *input = aw_tape_member(record, "input");
    aw_str error = aw_text_or_json(decoder, aw_tape_get(record, "errorText"));

    (void)kind;
    if (!call)
        return;
    aw_item item = call->slot.item;
    call->is_rejected = true;
    if (input && (input->kind != AW_TOKEN_STRING || call->is_free_text)) {
        close_with_input(ui, call, record);
        aw_sink_result(decoder->sink, item, id_of(ui, record), error, true);
        return;
    }
    aw_sink_restate(decoder->sink, item, aw_text_of(decoder, input));
    aw_progress progress = aw_sink_call_progress(decoder->sink, item);
    if (progress == AW_TEXT_EMPTY || progress == AW_TEXT_WHOLE || call->is_free_text)
        aw_sink_call_spoil(decoder->sink, item, "the server could not read its arguments");
    aw_sink_call_close(decoder->sink, item, AW_CLOSE_PAUSE);
    rejection head = {item, error.len};
    if (!aw_buf_reserve(decoder->heap, &ui->rejections, sizeof head + error.len))
        return;
    aw_buf_append(decoder->heap, &ui->rejections, (aw_str){(const char *)&head, sizeof head});
    aw_buf_append(decoder->heap, &ui->rejections, error);
}

void aw_ui_settle_rejections(aw_ui *ui, bool ended_well)
{
    aw_sink *sink = ui->reply.decoder.sink;
    rejection head;

    if (!ui->rejections.len)
        return;
    aw_sink_end_response(sink, AW_NO_STR, ended_well);
    for (aw_str rest = aw_buf_view(&ui->rejections); rest.len; rest = aw_str_skip(rest, head.len)) {
        memcpy(&head, rest.data, sizeof head);
        rest = aw_str_skip(rest, sizeof head);
        const aw_call *call = aw_sink_call(sink, head.call);
        if (call)
            aw_sink_result(sink, head.call, aw_call_id(call), (aw_str){rest.data, head.len}, true);
    }
    ui->rejections.len = 0;
}

/* Outputs */

/* A response may begin with outputs for the calls of the one before, once they are approved. Any
 * later output of an unknown call shows that the call was lost. */
static aw_item call_answered_by(aw_ui *ui, aw_token *record, aw_str id)
{
    aw_item call = aw_sink_call_waiting(ui->reply.decoder.sink, id);

    if (!call && (ui->run.has_parts || ui->run.step_number) &&
        !aw_recent_find(&ui->call_ids, key_of(ui, id)) && !ui->call_ids.has_forgotten)
        AW_REPORT_LOST_CALL(&ui->reply.decoder, record,
                            "the record is about a call \"%.*s\" that never came", AW_QUOTED(id));
    return call;
}

/* A provider may take several responses over a call. Returns whether the record was for one that
 * began earlier, and so was passed on. */
static bool passes_on_late_output(aw_ui *ui, aw_token *record, aw_str id)
{
    if (!is_providers(record) || aw_sink_call_waiting(ui->reply.decoder.sink, id))
        return false;
    aw_reply_pass_on(&ui->reply, aw_text_field(&ui->reply.decoder, record, "type"), record);
    return true;
}

void aw_ui_take_output(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_str id = id_of(ui, record);
    aw_token *output = aw_tape_member(record, "output");
    bool is_text = aw_tape_is(output, AW_TOKEN_STRING);
    bool is_final = !aw_tape_get_kind(record, "preliminary", AW_TOKEN_TRUE);

    (void)kind;
    if (!id.data || passes_on_late_output(ui, record, id))
        return;
    aw_item call = call_answered_by(ui, record, id);
    if (is_final && is_text)
        aw_sink_result_string(decoder->sink, call, id, output, false);
    else if (is_final)
        aw_sink_result(decoder->sink, call, id, aw_tape_json(output), false);
    else if (is_text)
        aw_sink_output_snapshot(decoder->sink, call, output);
    else if (output)
        aw_sink_output_edit(decoder->sink, call, 0, aw_tape_json(output));
}

void aw_ui_take_failure(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_decoder *decoder = &ui->reply.decoder;
    aw_str id = id_of(ui, record);
    const aw_ui_part *part = aw_ui_find(ui, kind, id);

    /* Before version 7, this restates a tool-input-error. */
    if (id.data && !(part && part->is_rejected) && !passes_on_late_output(ui, record, id))
        aw_sink_result(decoder->sink, call_answered_by(ui, record, id), id,
                       aw_text_or_json(decoder, aw_tape_get(record, "errorText")), true);
}

void aw_ui_take_denial(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_str id = id_of(ui, record);

    (void)kind;
    if (id.data)
        aw_sink_result(ui->reply.decoder.sink, call_answered_by(ui, record, id), id, AW_NO_STR,
                       true);
}

void aw_ui_take_approval_request(aw_ui *ui, aw_token *record, aw_ui_kind kind)
{
    aw_str id = id_of(ui, record);

    (void)kind;
    ui->run.unanswered_approvals++;
    if (id.data)
        call_answered_by(ui, record, id);
}
