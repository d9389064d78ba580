#include "dialect/clients.h"

#include "base/compiler.h"

#include <agentwire/provider.h>

const aw_provider_info *aw_provider_at(size_t index)
{
    static const aw_provider_info providers[] = {
        {"openai", "OPENAI_BASE_URL", "https://api.openai.com/v1", "/v1",
         .key_variables = {"OPENAI_API_KEY"}},
        {"anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "",
         .key_variables = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}},
        {"gemini", "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com", "",
         .key_variables = {"GEMINI_API_KEY", "GOOGLE_API_KEY"}},
        {"ollama", "OLLAMA_HOST", "http://127.0.0.1:11434", "", .takes_bare_host = true},
    };

    return index < AW_COUNT(providers) ? &providers[index] : NULL;
}

const char *const *aw_invented_ids(const aw_value *body)
{
    static const char *const ag_ui[] = {"/threadId", "/runId", "/parentRunId", "/messages/*/id",
                                        NULL};
    static const char *const ai_sdk[] = {"/id", "/messageId", "/message/id", "/messages/*/id",
                                         NULL};
    static const char *const none[] = {NULL};
    const aw_value *messages = aw_value_get(body, "messages");
    const aw_value *message = messages ? aw_value_at(messages, 0) : aw_value_get(body, "message");

    if (messages && (aw_value_get(body, "runId") || aw_value_get(body, "threadId")))
        return ag_ui;
    return aw_value_get(message, "parts") || (messages && aw_value_get(body, "trigger")) ? ai_sdk
                                                                                         : none;
}
