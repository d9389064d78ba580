/* A run is one prompt's turn. A sub-agent in the background can outlast it: what that one does
 * between turns belongs to the next run, and its calls keep a run active until they are answered.
 */
#include "dialect/claude_code/claude_code.h"

const char *aw_claude_limit_named(aw_token *stop_reason)
{
    static const char *const limits[] = {"max_tokens", "model_context_window_exceeded", "refusal"};

    for (size_t i = 0; stop_reason && i < AW_COUNT(limits); i++)
        if (aw_tape_equals(stop_reason, limits[i]))
            return limits[i];
    return NULL;
}

void aw_claude_join_run(aw_claude *state, const aw_claude_line *line, aw_str model)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    if (!aw_sink_in_run(decoder->sink)) {
        aw_run run = {.id = aw_text_of(decoder, line->uuid),
                      .thread_id = aw_text_of(decoder, line->session),
                      .model = model};
        aw_buf_set(decoder->heap, &state->session, run.thread_id);
        aw_sink_run_start(decoder->sink, &run);
        state->ending.finish = AW_FINISH_NONE;
        state->last_message = state->background = 0;
        state->limit = NULL;
        state->needs_result = !state->has_totals;
    }
    if (!line->agent.data || !state->has_main_agent)
        aw_sink_run_model(decoder->sink, model);
}

void aw_claude_go_on(aw_claude *state, const aw_claude_line *line, aw_str model)
{
    /* A request is made only when all the calls of the last one are settled. */
    if (state->is_saved || !state->background)
        aw_ending_deliver(aw_claude_decoder(state), &state->ending);
    state->ending.finish = AW_FINISH_NONE;
    aw_claude_join_run(state, line, model);
    state->needs_result = true;
}

void aw_claude_end_if_answered(aw_claude *state)
{
    aw_decoder *decoder = aw_claude_decoder(state);
    bool is_due = state->is_saved ? aw_sink_waiting_count(decoder->sink)
                                  : state->background && state->ending.finish == AW_FINISH_STOP;

    if (!is_due)
        aw_ending_deliver(decoder, &state->ending);
}

void aw_claude_end_run(aw_claude *state, aw_finish finish, aw_str reason, aw_str error)
{
    aw_decoder *decoder = aw_claude_decoder(state);

    if (!aw_sink_in_run(decoder->sink))
        return;
    aw_ending_hold(decoder, &state->ending, finish, reason, error);
    aw_claude_end_if_answered(state);
}

void aw_claude_end_turn(aw_claude *state)
{
    aw_str reason = aw_str_from(state->limit);

    aw_claude_end_run(state, aw_finish_named(reason), reason, AW_NO_STR);
}
