/* agentwire ask, which network/ask.c carries out. */
#include "input/network.h"
#include "input/schemas.h"

static const option_spec options[] = {
    {"tool", 0, "NAME", "The tool through which the agent submits its answer"},
    {"schema", 0, "FILE", "The answer's JSON Schema"},
    {"tools", 0, "FILE", "Take the schema and description from a list of tools instead"},
    {"description", 0, "TEXT", "What the model or AG-UI agent is told about the tool"},
    {"prompt", 0, "TEXT", "What to ask"},
    {"prompt-file", 0, "PATH", "The same from a file; - is stdin"},
    {"retries", 0, "N", "Ask again this often if the answer is missing or wrong (1)"},
    {"api", 0,
     "ag-ui|introspection|anthropic|openai-chat|openai-responses|gemini|ollama|bedrock|cohere",
     "What the server speaks (ag-ui)"},
    {"model", 0, "NAME", "The model, for a provider's API"},
    {"key-env", 0, "VAR",
     "Its API key is here (the provider's variable, for the provider's own address)"},
    {"set", 0, "JSON", "More members for each request, such as {\"temperature\":0}"},
    {"runtime", 0, "NAME", "The Introspection runtime"},
    {"project", 0, "NAME", "The Introspection project"},
    NO_FORMATS_OPTION,
    CONNECTION_OPTIONS,
    {0},
};

const command ask_command = {
    .name = "ask",
    .operands = "URL",
    .summary = "Run an agent or a model, and print its structured answer once it is valid",
    .example = "agentwire ask --tool submit_result --schema triage.json --prompt 'Triage 4411' "
               "http://localhost:8000/agent",
    .options = {options},
    .run = run_ask,
};
