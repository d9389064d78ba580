/* agentwire task, which network/task.c carries out. */
#include "input/network.h"
#include "input/schemas.h"

static const option_spec options[] = {
    {"kind", 0, "KIND", "summarize, extract, classify, transform or free"},
    {"instruction", 0, "TEXT", "What to do"},
    {"text", 0, "TEXT", "The input, or its start"},
    {"file", 0, "PATH", "More input; up to eight times. - is stdin"},
    {"schema", 0, "FILE", "Answer with JSON that passes this schema"},
    {"model", 0, "NAME", "The model, as 'ollama list' names it"},
    {"url", 0, "BASE", "The server ($OLLAMA_HOST, or http://127.0.0.1:11434)"},
    {"num-ctx", 0, "TOKENS", "The model's window (16384)"},
    {"root", 0, "DIR", "Look for files in this folder, and refuse any outside it"},
    {"mcp", 0, NULL, "Serve such jobs on stdin and stdout, as the MCP tool local_task"},
    NO_FORMATS_OPTION,
    CONNECTION_OPTIONS,
    {0},
};

const command task_command = {
    .name = "task",
    .operands = "",
    .summary = "Give a job to a local Ollama model, and print its checked answer",
    .example = "agentwire task --model qwen3 --kind summarize --instruction 'What was decided?' "
               "--file notes.txt",
    .options = {options},
    .run = run_task,
};
