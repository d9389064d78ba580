#include "dialect/dialect.h"

#include "json/tape.h"

#include <agentwire/options.h>

extern const aw_dialect aw_ag_ui;
extern const aw_dialect aw_niminal;
extern const aw_dialect aw_pi_agent;
extern const aw_dialect aw_openai_responses;
extern const aw_dialect aw_anthropic_messages;
extern const aw_dialect aw_openai_chat;
extern const aw_dialect aw_gemini_content;
extern const aw_dialect aw_ollama;
extern const aw_dialect aw_saved_conversation;

const aw_dialect *const aw_dialects[] = {
    &aw_ag_ui,
    &aw_niminal,
    &aw_pi_agent,
    &aw_openai_responses,
    &aw_anthropic_messages,
    &aw_openai_chat,
    &aw_gemini_content,
    &aw_ollama,
    &aw_saved_conversation,
    NULL,
};

const char *aw_dialect_name(size_t index)
{
    return index < AW_COUNT(aw_dialects) - 1 ? aw_dialects[index]->name : NULL;
}

const aw_dialect *aw_dialect_named(const char *name)
{
    const aw_dialect *const *dialect = aw_dialects;

    while (*dialect && strcmp((*dialect)->name, name) != 0)
        dialect++;
    return *dialect;
}

const aw_dialect *aw_dialect_detect(aw_token *record)
{
    const aw_dialect *const *dialect = aw_dialects;

    while (*dialect && !(*dialect)->recognises(record))
        dialect++;
    return *dialect;
}

const aw_dialect *aw_dialect_of_foreign(aw_token *record)
{
    bool is_ping = aw_tape_equals(aw_tape_member(record, "type"), "ping");

    return is_ping ? NULL : aw_dialect_detect(record);
}
