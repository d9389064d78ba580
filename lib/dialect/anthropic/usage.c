/* The token counts of an Anthropic message. */
#include "dialect/anthropic/anthropic.h"

static void update(aw_usage *counts, aw_token *usage)
{
    aw_update_count(&counts->input_tokens, usage, "input_tokens");
    aw_update_count(&counts->output_tokens, usage, "output_tokens");
    aw_update_count(&counts->cache_read_tokens, usage, "cache_read_input_tokens");
    aw_update_count(&counts->cache_write_tokens, usage, "cache_creation_input_tokens");
    aw_update_count(&counts->reasoning_tokens, aw_tape_get(usage, "output_tokens_details"),
                    "thinking_tokens");
}

aw_usage aw_anthropic_stated_usage(aw_token *usage)
{
    aw_token *input = NULL, *output = NULL, *read = NULL, *written = NULL, *details = NULL;

    for (aw_token *key = aw_tape_first_key(usage); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "input_tokens", &input);
        aw_pick(key, "output_tokens", &output);
        aw_pick(key, "cache_read_input_tokens", &read);
        aw_pick(key, "cache_creation_input_tokens", &written);
        aw_pick(key, "output_tokens_details", &details);
    }
    aw_usage counts = {.output_tokens = aw_count_of(output),
                       .reasoning_tokens = aw_count_field(details, "thinking_tokens"),
                       .cache_read_tokens = aw_count_of(read),
                       .cache_write_tokens = aw_count_of(written)};
    counts.input_tokens = aw_count_of(input) + counts.cache_read_tokens + counts.cache_write_tokens;
    return counts;
}

static void take_iterations(aw_anthropic_usage *counts, aw_token *first)
{
    counts->sampled = counts->aside = (aw_usage){0};
    for (aw_token *iteration = first; iteration; iteration = aw_tape_next_item(iteration)) {
        aw_token *type = aw_tape_get(iteration, "type");
        bool samples = aw_tape_equals(type, "message") || aw_tape_equals(type, "fallback_message");
        aw_usage *sum = samples ? &counts->sampled : &counts->aside;
        aw_usage own = {0};
        update(&own, iteration);
        *sum = aw_usage_sum(*sum, own);
    }
}

aw_usage aw_anthropic_count(aw_anthropic_usage *counts, aw_token *usage)
{
    aw_token *first = aw_tape_first_item(aw_tape_get(usage, "iterations"));

    update(&counts->stated, usage);
    if (first)
        take_iterations(counts, first);
    /* The top level may count only the attempt that served the message. */
    aw_usage totals = counts->stated;
    if (counts->sampled.input_tokens + counts->sampled.output_tokens >
        totals.input_tokens + totals.output_tokens) {
        totals = counts->sampled;
        totals.reasoning_tokens = counts->stated.reasoning_tokens;
    }
    totals = aw_usage_sum(totals, counts->aside);
    totals.input_tokens += totals.cache_read_tokens + totals.cache_write_tokens;
    return totals;
}
