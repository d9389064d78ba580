/* Keeps the calls, or the message, that may be the stream's answer. */
#include "assemble/call.h"

bool aw_sink_expect(aw_sink *sink, const char *tool, const aw_schema *schema)
{
    sink->answer.expected = true;
    sink->answer.in_message = !tool;
    sink->answer.schema = schema;
    return aw_buf_set(sink->heap, &sink->answer.tool, aw_str_from(tool));
}

const char *aw_sink_expected_tool(aw_sink *sink)
{
    return sink->answer.in_message ? NULL : aw_buf_cstring(&sink->answer.tool);
}

aw_answer aw_sink_answer(const aw_sink *sink, const aw_call **call)
{
    const aw_answer_state *answer = &sink->answer;

    if (call)
        *call = answer->latest;
    if (sink->outcome == AW_OUTCOME_TRUNCATED)
        return AW_ANSWER_TRUNCATED;
    if (sink->outcome == AW_OUTCOME_FAILED || answer->run_failed)
        return AW_ANSWER_FAILED;
    if (answer->latest && answer->latest->status != AW_CALL_VALID)
        return AW_ANSWER_INVALID;
    if (answer->doubtful)
        return AW_ANSWER_DOUBTFUL;
    return answer->latest ? AW_ANSWER_VALID : AW_ANSWER_MISSING;
}

const aw_call *aw_sink_last_valid(const aw_sink *sink)
{
    return sink->answer.last_valid;
}

bool aw_sink_expects_answer(const aw_sink *sink)
{
    return sink->answer.expected;
}

bool aw_answer_is_in(const aw_answer_state *answer, aw_str tool)
{
    return answer->expected && !answer->in_message && tool.data &&
           aw_str_equal(tool, aw_buf_view(&answer->tool));
}

bool aw_answer_wants_message(const aw_answer_state *answer, const aw_message *message)
{
    return answer->in_message && message->kind != AW_MESSAGE_REASONING && !message->agent.data &&
           aw_str_is(message->role, "assistant");
}

static void hold(aw_sink *sink, aw_call **place, aw_call *call)
{
    aw_parts_let_go(&sink->parts, (aw_part *)*place);
    if (call)
        call->part.references++;
    *place = call;
}

static bool supersedes(const aw_call *call, const aw_call *held)
{
    if (!held || call->index == held->index)
        return true;
    if (call->rank.anchor != held->rank.anchor)
        return call->rank.anchor > held->rank.anchor;
    return call->rank.position >= held->rank.position;
}

void aw_answer_take_if_valid(aw_sink *sink, aw_call *call)
{
    if (call->status == AW_CALL_VALID && supersedes(call, sink->answer.last_valid))
        hold(sink, &sink->answer.last_valid, call);
}

static bool corrects(const aw_call *call, const aw_call *held)
{
    return held && (call->flags & AW_CALL_CORRECTION) && call->index == held->index;
}

void aw_answer_take_call(aw_sink *sink, aw_call *call)
{
    aw_answer_state *answer = &sink->answer;

    if (call->awaits_rank)
        return;
    if (corrects(call, answer->latest))
        call->rank = answer->latest->rank;
    if (corrects(call, answer->last_valid))
        hold(sink, &answer->last_valid, NULL);
    if (supersedes(call, answer->latest)) {
        hold(sink, &answer->latest, call);
        answer->run = sink->run_count;
        answer->run_failed = false;
    }
    aw_answer_take_if_valid(sink, call);
}

static void judge_message(aw_sink *sink, aw_closing closing)
{
    aw_answer_state *answer = &sink->answer;
    aw_str text = aw_buf_view(&answer->message);
    aw_call *call =
        aw_str_trim(text).len ? aw_call_of_text(sink, text, answer->schema, closing) : NULL;

    answer->message.len = 0;
    if (!call)
        return;
    aw_answer_take_call(sink, call);
    aw_parts_let_go(&sink->parts, &call->part);
}

void aw_answer_take_message(aw_sink *sink, const aw_message *message, aw_str text)
{
    aw_answer_state *answer = &sink->answer;

    if (answer->is_stated)
        return;
    if (!message->id.data || !aw_str_equal(message->id, aw_buf_view(&answer->message_id)))
        judge_message(sink, AW_CLOSE_FINAL);
    aw_buf_set(sink->heap, &answer->message_id, message->id);
    aw_buf_append(sink->heap, &answer->message, text);
    if (message->withdrawn)
        judge_message(sink, AW_CLOSE_WITHDRAWN);
}

void aw_sink_state_answer(aw_sink *sink, aw_str text)
{
    aw_answer_state *answer = &sink->answer;

    if (!answer->in_message)
        return;
    judge_message(sink, AW_CLOSE_FINAL);
    hold(sink, &answer->latest, NULL);
    aw_buf_set(sink->heap, &answer->message, text);
    answer->is_stated = true;
}

void aw_sink_confirm_answer(aw_sink *sink, aw_str id, aw_str text)
{
    aw_answer_state *answer = &sink->answer;

    if (answer->is_stated || !answer->message.len || !text.len ||
        (id.data && !aw_str_equal(id, aw_buf_view(&answer->message_id))) ||
        aw_str_equal(aw_str_trim(aw_queue_repair(sink->queue, text)),
                     aw_str_trim(aw_buf_view(&answer->message))))
        return;
    aw_report(sink->queue, AW_RULE_GAP, NULL, "a later record gives the answer another text");
    judge_message(sink, AW_CLOSE_WITHDRAWN);
}

void aw_answer_end_run(aw_sink *sink)
{
    aw_answer_state *answer = &sink->answer;

    /* A number that was cut short still parses. */
    judge_message(sink, sink->run.finish == AW_FINISH_STOP ? AW_CLOSE_FINAL : AW_CLOSE_CUT);
    answer->is_stated = false;
    if (answer->run == sink->run_count)
        answer->run_failed = sink->run.finish == AW_FINISH_FAILED;
}

void aw_answer_free(aw_sink *sink)
{
    aw_answer_state *answer = &sink->answer;

    hold(sink, &answer->latest, NULL);
    hold(sink, &answer->last_valid, NULL);
    aw_buf_free(sink->heap, &answer->tool);
    aw_buf_free(sink->heap, &answer->message);
    aw_buf_free(sink->heap, &answer->message_id);
}
