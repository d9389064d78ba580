/* The words in which providers say why a response stopped. Gateways pass on one another's, so all
 * are known to all. */
#include "dialect/provider.h"

#include "base/spelling.h"

/* The words for each finish. */
static const aw_key_list reasons[] = {
    [AW_FINISH_STOP] =
        AW_KEYS("stop", "end_turn", "completed", "stop_sequence", "complete", "eos", "eos_token",
                "load", "unload", "finish", "finished", "stop_criteria_met"),
    [AW_FINISH_LENGTH] = AW_KEYS("length", "max_tokens", "max_output_tokens", "max_messages",
                                 "model_length", "model_context_window_exceeded",
                                 "reasoning_deadline_exceeded", "continuation", "incomplete"),
    [AW_FINISH_FILTERED] =
        AW_KEYS("content_filter", "content_filtered", "guardrail_intervened", "sensitive",
                "model_armor", "refusal", "safety", "recitation", "language", "blocklist",
                "prohibited_content", "spii", "image_safety", "image_prohibited_content",
                "image_recitation", "escalation", "pup_limited_disabled"),
    [AW_FINISH_INTERRUPTED] =
        AW_KEYS("pause_turn", "compaction", "server_timeout", "deferred", "steered"),
    [AW_FINISH_CANCELLED] = AW_KEYS("abort", "aborted", "cancelled"),
    [AW_FINISH_FAILED] =
        AW_KEYS("error", "failed", "network_error", "insufficient_system_resource",
                "malformed_model_output", "malformed_tool_use", "malformed_response",
                "missing_thought_signature", "schema_enforcement_failed", "malformed_function_call",
                "unexpected_tool_call", "too_many_tool_calls", "other", "image_other", "no_image"),
};

static bool resembles_any(aw_str reason, aw_key_list words)
{
    int initial = aw_name_initial(reason);

    for (; words && *words; words++)
        if (**words == initial && aw_names_resemble(reason, aw_str_from(*words)))
            return true;
    return false;
}

bool aw_finish_promises_call(aw_str reason)
{
    return resembles_any(reason, AW_KEYS("tool_calls", "tool_use", "tool_call", "function_call"));
}

aw_finish aw_known_finish(aw_str reason)
{
    if (aw_finish_promises_call(reason))
        return AW_FINISH_STOP;
    for (size_t finish = 0; finish < AW_COUNT(reasons); finish++)
        if (resembles_any(reason, reasons[finish]))
            return (aw_finish)finish;
    return AW_FINISH_NONE;
}

aw_finish aw_finish_named(aw_str reason)
{
    aw_finish known = reason.len ? aw_known_finish(reason) : AW_FINISH_STOP;

    return known ? known : AW_FINISH_FAILED;
}
