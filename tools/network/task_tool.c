/* A task as its callers see it: its arguments, and its result in JSON. */
#include "input/schemas.h"
#include "task.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char description[] =
    "Gives one self-contained job to a model on this machine, and returns its answer. The model "
    "sees only what is passed here, and has no tools. Pass files by their paths rather than "
    "reading them yourself. summarize and extract take long input; the other kinds refuse it.";

static const char input_schema[] =
    "{\"type\":\"object\",\"properties\":{"
    "\"kind\":{\"type\":\"string\","
    "\"enum\":[\"classify\",\"extract\",\"summarize\",\"transform\",\"free\"],"
    "\"description\":\"The sort of job. All but free need text or files.\"},"
    "\"instruction\":{\"type\":\"string\",\"minLength\":1,\"description\":\"What to do.\"},"
    "\"text\":{\"type\":\"string\",\"description\":\"The input, or its start.\"},"
    "\"files\":{\"type\":\"array\",\"items\":{\"type\":\"string\",\"minLength\":1},\"maxItems\":8,"
    "\"description\":\"Paths of UTF-8 files in the workspace, of up to 1 MiB each.\"},"
    "\"jsonSchema\":{\"type\":\"object\",\"description\":\"A JSON Schema that the result must "
    "pass. Keep it flat, make every field required, and allow null where the input may lack "
    "one.\"}},"
    "\"required\":[\"kind\",\"instruction\"],\"additionalProperties\":false}";

bool find_task_kind(const char *name, aw_task_kind *kind)
{
    for (*kind = 0; aw_task_kind_name(*kind); ++*kind)
        if (!strcmp(aw_task_kind_name(*kind), name))
            return true;
    return false;
}

aw_task *new_task(const task_settings *settings, aw_task_kind kind, const char *instruction)
{
    aw_task *task = need(aw_task_new(NULL, kind, instruction));

    if (has_option(settings->args, "num-ctx"))
        aw_task_set_context(task, option_count(settings->args, "num-ctx", 0));
    return task;
}

void add_task_result(aw_json *json, aw_task_kind kind, const aw_task_result *result)
{
    if (result->code) {
        aw_json_cstring(json, "error", aw_task_code_name(result->code));
        aw_json_cstring(json, "message", result->message);
        aw_json_cstring(json, "recovery", result->recovery);
        return;
    }
    aw_json_cstring(json, "kind", aw_task_kind_name(kind));
    if (result->value)
        aw_json_raw(json, "result", aw_value_json(result->value));
    else
        aw_json_string(json, "answer", result->text);
    aw_json_int(json, "chunks", (int64_t)result->chunks);
    aw_json_int(json, "reduceRounds", (int64_t)result->reduce_rounds);
    aw_json_int(json, "promptTokens", (int64_t)result->prompt_tokens);
    aw_json_int(json, "outputTokens", (int64_t)result->output_tokens);
}

void write_task_tool(aw_json *json)
{
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "name", TASK_TOOL);
    aw_json_cstring(json, "description", description);
    aw_json_raw(json, "inputSchema", aw_str_from(input_schema));
    aw_json_begin_object(json, "annotations");
    aw_json_bool(json, "readOnlyHint", true);
    aw_json_bool(json, "openWorldHint", false);
    aw_json_end_object(json);
    aw_json_end_object(json);
}

/* Returns false. */
static bool refuse(task_call *call, const char *place, const char *why)
{
    snprintf(call->fault.message, sizeof call->fault.message, "%.60s: %.400s", place, why);
    return false;
}

static bool passes_input_schema(task_call *call, aw_str given)
{
    aw_schema *schema;
    const aw_violation *violations;

    need_ok(aw_schema_compile(aw_str_from(input_schema), NULL, &schema, NULL));
    aw_validator *validator = need(aw_validator_new(schema, NULL));
    aw_validator_feed(validator, given);
    need_ok(aw_validator_finish(validator));
    bool passes = aw_validator_verdict(validator) == AW_VERDICT_VALID;
    if (!passes && aw_validator_violations(validator, &violations)) {
        aw_str pointer = violations->instance_location;
        refuse(call, pointer.len ? pointer.data + 1 : "the arguments", violations->message.data);
    }
    aw_validator_free(validator);
    aw_schema_free(schema);
    return passes;
}

static bool take_schema(task_call *call, const task_settings *settings, const aw_value *given)
{
    aw_schema_options *options = new_schema_options(settings->args);
    aw_error error;
    bool is_sound =
        !given || aw_schema_compile(aw_value_json(given), options, &call->schema, &error) == AW_OK;

    aw_schema_options_free(options);
    return is_sound || refuse(call, "jsonSchema", error.message);
}

static void take_arguments(task_call *call, const task_settings *settings, const aw_value *given)
{
    const char *instruction = aw_value_string(aw_value_get(given, "instruction"));
    const aw_value *files = aw_value_get(given, "files");
    bool has_nul = !instruction;

    for (size_t i = 0; i < aw_value_count(files); i++)
        has_nul |= !aw_value_string(aw_value_at(files, i));
    if (has_nul) {
        refuse(call, instruction ? "files" : "instruction", "a NUL is not allowed");
        return;
    }
    if (!take_schema(call, settings, aw_value_get(given, "jsonSchema")))
        return;
    find_task_kind(aw_value_string(aw_value_get(given, "kind")), &call->kind);
    call->task = new_task(settings, call->kind, instruction);
    aw_task_set_schema(call->task, call->schema);
    aw_task_add_text(call->task, NULL, aw_value_text(aw_value_get(given, "text")));
    for (size_t i = 0; i < aw_value_count(files); i++)
        aw_task_add_file(call->task, aw_value_string(aw_value_at(files, i)), settings->root);
}

void prepare_task_call(task_call *call, const task_settings *settings, aw_str given)
{
    aw_value *value;

    *call = (task_call){0};
    if (!passes_input_schema(call, given))
        return;
    need_ok(aw_value_parse(NULL, given, &value, NULL));
    take_arguments(call, settings, value);
    aw_value_free(value);
}

void free_task_call(task_call *call)
{
    aw_task_free(call->task);
    aw_schema_free(call->schema);
}
