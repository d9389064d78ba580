/* The end of a turn, and what it cost. */
#include "dialect/acp/acp.h"
#include "json/number.h"

static void close_turn(aw_acp *acp, aw_acp_session *session)
{
    aw_acp_close_message(acp, session);
    aw_acp_close_calls(acp, session);
    acp->busy_count -= session->is_busy && !session->is_child;
    session->is_busy = false;
    session->prompts = 0;
}

static void end_run(aw_acp *acp)
{
    for (; acp->listed; acp->listed = acp->listed->next_listed) {
        close_turn(acp, acp->listed);
        acp->listed->is_listed = false;
    }
    aw_ending_deliver(&acp->rpc.decoder, &acp->ending);
    acp->busy_count = acp->ended_count = 0;
}

static void note_finish(aw_acp *acp, aw_token *holder, aw_token *error)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_str reason = error ? aw_text_or_json(decoder, aw_tape_get(error, "code"))
                          : aw_text_field(decoder, holder, "stopReason");
    aw_finish finish = error                                    ? AW_FINISH_FAILED
                       : aw_str_is(reason, "max_turn_requests") ? AW_FINISH_LENGTH
                                                                : aw_finish_named(reason);

    if (finish > acp->ending.finish)
        aw_ending_hold(decoder, &acp->ending, finish, reason,
                       error ? aw_error_message(decoder, error)
                             : AW_STR("the stop reason is not one that is known to be normal"));
}

void aw_acp_end_turn(aw_acp *acp, aw_acp_session *session, aw_token *holder, aw_token *error)
{
    aw_sink *sink = acp->rpc.decoder.sink;

    if (!aw_sink_in_run(sink))
        aw_sink_run_start(sink, &(aw_run){0});
    aw_acp_take_usage(acp, session, aw_tape_get(holder, "usage"));
    note_finish(acp, holder, error);
    if (!session)
        acp->ended_count++;
    else if (session->prompts > 1 && !acp->is_version_2)
        session->prompts--;
    else
        close_turn(acp, session);
    if (acp->ended_count >= acp->busy_count)
        end_run(acp);
}

void aw_acp_abandon_turns(aw_acp *acp)
{
    aw_finish finish = AW_FINISH_STOP;

    /* What an agent says unasked has no end. Only the client's side shows what was asked. */
    for (aw_acp_session *session = acp->listed; session; session = session->next_listed)
        if (session->is_busy && !session->is_child && (session->prompts || !acp->has_client))
            finish = AW_FINISH_TRUNCATED;
    aw_ending_hold(&acp->rpc.decoder, &acp->ending, finish, AW_NO_STR, AW_NO_STR);
    end_run(acp);
}

/* Agents differ in what their input and output include, and the total shows which way. */
void aw_acp_take_usage(aw_acp *acp, const aw_acp_session *session, aw_token *counts)
{
    aw_usage usage = {.input_tokens = aw_count_field(counts, "inputTokens"),
                      .output_tokens = aw_count_field(counts, "outputTokens"),
                      .reasoning_tokens = aw_count_field(counts, "thoughtTokens"),
                      .cache_read_tokens = aw_count_field(counts, "cachedReadTokens"),
                      .cache_write_tokens = aw_count_field(counts, "cachedWriteTokens"),
                      .model = session ? aw_buf_view(&session->model) : AW_NO_STR};
    uint64_t cached = usage.cache_read_tokens + usage.cache_write_tokens;
    uint64_t thought = usage.reasoning_tokens;
    uint64_t beyond =
        aw_count_field(counts, "totalTokens") - usage.input_tokens - usage.output_tokens;

    if (beyond == cached || beyond == cached + thought || cached > usage.input_tokens)
        usage.input_tokens += cached;
    if (beyond == thought || beyond == cached + thought || thought > usage.output_tokens ||
        (!beyond && (cached || acp->omits_thoughts)))
        usage.output_tokens += thought;
    if (usage.input_tokens || usage.output_tokens)
        aw_sink_usage(acp->rpc.decoder.sink, &usage);
}

void aw_acp_take_cost(aw_acp *acp, aw_acp_session *session, aw_token *cost)
{
    aw_token *amount = aw_tape_get_kind(cost, "amount", AW_TOKEN_NUMBER);
    aw_sink *sink = acp->rpc.decoder.sink;
    const aw_recent_entry *known = aw_recent_find(&acp->history, session->seed);
    aw_recent_entry entry = {.key = session->seed};
    double before = 0;
    double total;

    if (known)
        memcpy(&before, &known->value, sizeof before);
    if (!amount || !aw_tape_equals(aw_tape_get(cost, "currency"), "USD") ||
        !aw_number_to_double(amount->text, &total) || total <= before)
        return;
    aw_sink_usage(sink, &(aw_usage){.id = aw_buf_view(&session->id),
                                    .model = aw_buf_view(&session->model),
                                    .cost = total - before,
                                    .has_cost = true,
                                    .is_running_total = true});
    memcpy(&entry.value, &total, sizeof total);
    aw_recent_put(acp->rpc.decoder.heap, &acp->history, entry);
}
