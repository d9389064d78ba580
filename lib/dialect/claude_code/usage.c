/* Tokens. A saved session has them by request. The stream's own counts are stubs, and only its
 * results have the true ones, as running totals. */
#include "dialect/claude_code/claude_code.h"

void aw_claude_count_request(aw_claude *state, aw_str id, aw_str model, aw_token *usage)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    if (!usage || (state->has_totals && !state->is_saved) ||
        !aw_queue_wants(decoder->queue, AW_EVENT_USAGE))
        return;
    aw_usage total = aw_anthropic_stated_usage(usage);
    uint64_t key = aw_hash(decoder->heap->seed + AW_SEEN_REQUEST, id) | 1;
    aw_usage *counted = id.len ? aw_tally_find(&state->requests, key) : &(aw_usage){0};
    if (!counted) {
        if (aw_claude_recall(state, key))
            return;
        aw_claude_remember(state, (aw_recent_entry){.key = key});
        counted = aw_tally_of(&state->requests, key);
    }
    total.id = id;
    total.model = model;
    if (!aw_tally_rise(counted, &total))
        return;
    if (!state->first_input)
        state->first_input = total.input_tokens;
    if (state->is_saved)
        aw_sink_usage(decoder->sink, &total);
    else
        state->before_result = aw_usage_sum(state->before_result, total);
}

static aw_usage *tally_of(aw_claude *state, aw_str session, aw_str model)
{
    return aw_tally_of(&state->totals,
                       aw_hash(aw_hash(aw_claude_decoder(state)->heap->seed, session), model));
}

static void report_total(aw_claude *state, aw_str session, aw_usage total, aw_token *cost)
{
    aw_usage *counted = tally_of(state, session, total.model);
    /* Here alone a model's name may have the size of its context after it, such as [1m]. */
    const char *suffix = total.model.len ? memchr(total.model.data, '[', total.model.len) : NULL;

    total.model = suffix ? aw_str_between(total.model.data, suffix) : total.model;
    total.id = session;
    total.is_running_total = true;
    aw_take_cost(&total, cost, 1);
    /* A run that never started reports zeros, which are no new start of the count. */
    if (total.input_tokens || total.output_tokens)
        aw_tally_report(aw_claude_decoder(state), counted, total);
}

/* A resumed session takes its total along in some versions, and starts again in others. An earlier
 * run would have added about as much as a request of this one, and side requests add far less. */
static bool accounts_for(const aw_claude *state, const aw_usage *seen, const aw_usage *total)
{
    return seen->input_tokens && total->input_tokens >= seen->input_tokens &&
           total->input_tokens - seen->input_tokens <= state->first_input / 2;
}

/* `run` is the main agent's usage in this run, which alone may tell the share of reasoning. */
static void count_model(aw_claude *state, aw_str session, aw_token *key, aw_usage *run)
{
    aw_usage total = {.model = aw_text_of(aw_claude_decoder(state), key),
                      .output_tokens = aw_count_field(key + 1, "outputTokens"),
                      .reasoning_tokens = aw_count_field(key + 1, "thinkingTokens"),
                      .cache_read_tokens = aw_count_field(key + 1, "cacheReadInputTokens"),
                      .cache_write_tokens = aw_count_field(key + 1, "cacheCreationInputTokens")};
    const aw_usage *counted = tally_of(state, session, total.model);

    total.input_tokens =
        aw_count_field(key + 1, "inputTokens") + total.cache_read_tokens + total.cache_write_tokens;
    total.starts_from_zero =
        accounts_for(state, run, &total) || accounts_for(state, &state->before_result, &total);
    if (!aw_tape_get(key + 1, "thinkingTokens") &&
        total.input_tokens >= counted->input_tokens + run->input_tokens &&
        total.output_tokens >= counted->output_tokens + run->output_tokens) {
        total.reasoning_tokens = counted->reasoning_tokens + run->reasoning_tokens;
        run->reasoning_tokens = 0;
    }
    report_total(state, session, total, aw_tape_get(key + 1, "costUSD"));
}

void aw_claude_count_totals(aw_claude *state, aw_token *result)
{
    aw_str session = aw_text_field(aw_claude_decoder(state), result, "session_id");
    aw_token *first = aw_tape_first_key(aw_tape_get(result, "modelUsage"));
    aw_usage run = aw_anthropic_stated_usage(aw_tape_get(result, "usage"));

    state->has_totals = true;
    if (state->is_saved)
        return;
    for (aw_token *key = first; key; key = aw_tape_next_key(key))
        count_model(state, session, key, &run);
    if (first || !(run.input_tokens || run.output_tokens))
        return;
    aw_usage total = aw_usage_sum(*tally_of(state, session, AW_NO_STR), run);
    total.starts_from_zero = true;
    report_total(state, session, total, aw_tape_get(result, "total_cost_usd"));
}

void aw_claude_count_rest(aw_claude *state)
{
    state->before_result.starts_from_zero = true;
    if (!state->has_totals)
        report_total(state, state->session.len ? aw_buf_view(&state->session) : AW_NO_STR,
                     state->before_result, NULL);
}
