#include "replay/mutate_rules.h"

#include "json/tape.h"

static const aw_mutation_rules table[] = {
    {
        .dialect = "ag-ui",
        .envelopes = "outcome usage",
        .payloads = "delta",
        .one_offs = "metadata rawEvent",
        .owner = "toolCallId",
        .only_lf = true,
    },
    {
        .dialect = "niminal",
        .envelopes = "usage",
        .payloads = "delta",
        .verbatim = "input",
    },
    {
        .dialect = "pi",
        .envelopes = "assistantMessageEvent message toolCall content partialResult usage",
        .payloads = "delta",
        .verbatim = "arguments args",
        .one_offs = "message partial",
        .owner = "contentIndex",
    },
    {
        .dialect = "ollama",
        .envelopes = "message tool_calls function",
        .payloads = "content thinking response",
        .verbatim = "arguments",
        .one_offs = "tool_calls logprobs",
    },
    {
        .dialect = "openai-chat",
        .envelopes = "choices delta message tool_calls function function_call usage",
        .payloads = "arguments content reasoning_content reasoning refusal",
        .openers = "id type name role",
        .one_offs = "finish_reason usage message logprobs extra_content reasoning_details "
                    "annotations",
        .owner = "index",
    },
    {
        .dialect = "openai-responses",
        .envelopes = "response item part usage",
        .payloads = "delta",
        .verbatim = "input code revised_prompt action queries",
        .one_offs = "logprobs",
        .owner = "output_index",
        .counter = "sequence_number",
    },
    {
        .dialect = "anthropic",
        .envelopes = "message content_block delta usage",
        .payloads = "partial_json text thinking",
        .verbatim = "input",
        .one_offs = "message content_block",
    },
    {
        .dialect = "gemini",
        .envelopes = "candidates content parts functionCall function_call partialArgs partial_args "
                     "usageMetadata usage_metadata",
        .payloads = "text stringValue",
        .verbatim = "stringValue string_value args",
        .one_offs = "finishReason finish_reason thoughtSignature thought_signature name "
                    "groundingMetadata citationMetadata",
        .continued = "stringValue",
    },
};

const aw_mutation_rules *aw_mutation_rules_of(const char *dialect)
{
    static const aw_mutation_rules cautious = {0};

    for (size_t i = 0; i < AW_COUNT(table); i++)
        if (strcmp(table[i].dialect, dialect) == 0)
            return &table[i];
    return &cautious;
}

bool aw_key_is_among(const aw_token *key, const char *list)
{
    while (list && *list) {
        size_t len = strcspn(list, " ");
        if (aw_tape_spells(key, (aw_str){list, len}))
            return true;
        list += len + (list[len] == ' ');
    }
    return false;
}
