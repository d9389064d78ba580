#include <agentwire/event_json.h>

#include "json/writer.h"

static void write_identity(aw_json *json, const aw_call *call)
{
    aw_json_string(json, "id", aw_call_id(call));
    aw_json_string(json, "name", aw_call_name(call));
    aw_json_optional(json, "namespace", aw_call_namespace(call));
}

static void write_output(aw_json *json, const aw_call *call)
{
    if (aw_call_has(call, AW_CALL_ANSWERED)) {
        aw_json_string(json, "output", aw_call_result(call));
        aw_json_bool(json, "is_error", aw_call_has(call, AW_CALL_FAILED));
    } else if (aw_call_output(call).data) {
        aw_json_string(json, "output", aw_call_output(call));
        aw_json_bool(json, "output_partial", true);
    }
}

static void write_times(aw_json *json, const aw_call *call)
{
    uint64_t us;

    if (aw_call_start_time(call, &us))
        aw_json_int(json, "started_ms", (int64_t)(us / 1000));
    if (aw_call_duration(call, &us))
        aw_json_int(json, "duration_ms", (int64_t)(us / 1000));
}

static void write_call(aw_json *json, const aw_call *call, bool raw)
{
    aw_str whole = aw_call_json(call);
    const aw_violation *violations;
    size_t violation_count = aw_call_violations(call, &violations);

    write_identity(json, call);
    aw_json_cstring(json, "status", aw_call_status_name(aw_call_get_status(call)));
    if (whole.data)
        aw_json_raw(json, "arguments", whole);
    if (raw || !whole.data)
        aw_json_string(json, "arguments_text", aw_call_text(call));
    if (violation_count)
        aw_violations_write(json, "errors", violations, violation_count);
    write_output(json, call);
    aw_json_optional(json, "agent", aw_call_agent(call));
    if (aw_call_has(call, AW_CALL_SERVER))
        aw_json_bool(json, "server", true);
    if (aw_call_has(call, AW_CALL_FROM_SNAPSHOT))
        aw_json_cstring(json, "source", "snapshot");
    if (aw_call_has(call, AW_CALL_REPEAT))
        aw_json_bool(json, "repeat", true);
}

static void write_run(aw_json *json, const aw_run *run)
{
    aw_json_optional(json, "id", run->id);
    aw_json_optional(json, "thread_id", run->thread_id);
    aw_json_optional(json, "model", run->model);
    if (run->finish != AW_FINISH_NONE)
        aw_json_cstring(json, "finish", aw_finish_name(run->finish));
    aw_json_optional(json, "reason", run->reason);
    aw_json_optional(json, "error", run->error);
}

static void write_message(aw_json *json, const aw_message *message, aw_event_kind kind)
{
    static const char *const kinds[] = {"text", "reasoning", "refusal"};

    aw_json_int(json, "message_index", (int64_t)message->index);
    if (kind == AW_EVENT_MESSAGE_END && message->withdrawn)
        aw_json_bool(json, "withdrawn", true);
    if (kind != AW_EVENT_MESSAGE_START)
        return;
    aw_json_cstring(json, "kind", kinds[message->kind]);
    aw_json_string(json, "role", message->role);
    aw_json_optional(json, "id", message->id);
    aw_json_optional(json, "agent", message->agent);
    if (message->provisional)
        aw_json_bool(json, "provisional", true);
}

static void write_delta(aw_json *json, const aw_event *event)
{
    if (event->rewrites)
        aw_json_int(json, "keep", (int64_t)event->keep);
    aw_json_string(json, "text", event->text);
}

static void write_field(aw_json *json, const aw_event *event)
{
    static const char *const types[] = {"absent", "null",  "boolean", "number",
                                        "string", "array", "object"};

    aw_json_string(json, "pointer", event->name);
    if (event->kind == AW_EVENT_FIELD_TEXT) {
        write_delta(json, event);
        return;
    }
    aw_json_constant(json, "value_type", types[event->type]);
    if (event->kind == AW_EVENT_FIELD_START || event->type >= AW_TYPE_ARRAY)
        return;
    if (event->type == AW_TYPE_STRING)
        aw_json_string(json, "value", event->text);
    else
        aw_json_raw(json, "value", event->text);
}

static void write_usage(aw_json *json, const aw_usage *usage)
{
    aw_json_int(json, "input_tokens", (int64_t)usage->input_tokens);
    aw_json_int(json, "output_tokens", (int64_t)usage->output_tokens);
    aw_json_int(json, "reasoning_tokens", (int64_t)usage->reasoning_tokens);
    aw_json_int(json, "cache_read_tokens", (int64_t)usage->cache_read_tokens);
    aw_json_int(json, "cache_write_tokens", (int64_t)usage->cache_write_tokens);
    aw_json_optional(json, "id", usage->id);
    aw_json_optional(json, "model", usage->model);
    if (usage->has_cost)
        aw_json_decimal(json, "cost_usd", usage->cost);
}

static void write_details(aw_json *json, const aw_event *event)
{
    switch (event->kind) {
    case AW_EVENT_DIAGNOSTIC:
        aw_json_cstring(json, "rule", event->diagnostic->rule);
        aw_json_cstring(json, "severity", aw_severity_name(event->diagnostic->severity));
        aw_json_cstring(json, "message", event->diagnostic->message);
        break;
    case AW_EVENT_RUN_START:
    case AW_EVENT_RUN_END:
        write_run(json, event->run);
        break;
    case AW_EVENT_STEP_START:
    case AW_EVENT_STEP_END:
        aw_json_string(json, "name", event->name);
        break;
    case AW_EVENT_TEXT:
    case AW_EVENT_REASONING:
    case AW_EVENT_SIGNATURE:
    case AW_EVENT_CALL_DELTA:
    case AW_EVENT_CALL_OUTPUT:
        write_delta(json, event);
        break;
    case AW_EVENT_CALL_START:
        write_identity(json, event->call);
        aw_json_optional(json, "message_id", aw_call_message_id(event->call));
        aw_json_optional(json, "agent", aw_call_agent(event->call));
        break;
    case AW_EVENT_CALL_VIOLATION:
        aw_violations_write(json, "errors", event->violation, 1);
        break;
    case AW_EVENT_RESULT:
        aw_json_string(json, "id", event->name);
        aw_json_string(json, "output", event->text);
        aw_json_bool(json, "is_error", event->is_error);
        break;
    case AW_EVENT_FIELD_START:
    case AW_EVENT_FIELD_TEXT:
    case AW_EVENT_FIELD_END:
        write_field(json, event);
        break;
    case AW_EVENT_USAGE:
        write_usage(json, event->usage);
        break;
    case AW_EVENT_OTHER:
        aw_json_string(json, "name", event->name);
        aw_json_raw(json, "value", event->text);
        break;
    case AW_EVENT_CALL:
        write_call(json, event->call, false);
        break;
    case AW_EVENT_RECORD:
        aw_json_string(json, "text", event->record->text);
        break;
    case AW_EVENT_MESSAGE_START:
    case AW_EVENT_MESSAGE_END:
    case AW_EVENT_CALL_DONE:
    case AW_EVENT_NATIVE:
        break;
    }
}

/* The frequent events have forms: one for each type of a field, and two for a delta, which may
 * rewrite. Each has a twin with a "file". Returns whether the form is known already. */
static bool follows_form(aw_json *json, const aw_event *event, bool has_file)
{
    static const uint8_t first_forms[AW_EVENT_NATIVE + 1] = {
        [AW_EVENT_TEXT] = 1,       [AW_EVENT_REASONING] = 3,   [AW_EVENT_CALL_DELTA] = 5,
        [AW_EVENT_FIELD_TEXT] = 7, [AW_EVENT_FIELD_START] = 9, [AW_EVENT_FIELD_END] = 16,
    };
    size_t first = first_forms[event->kind];
    bool has_type = first >= first_forms[AW_EVENT_FIELD_START];
    size_t number = first + (has_type ? event->type : event->rewrites);

    return first && aw_json_use_own_form(json, 2 * number + has_file);
}

AW_INLINE void end_line(aw_json *json, const char *file)
{
    if (file)
        aw_json_cstring(json, "file", file);
    aw_json_end_object(json);
    aw_json_separator(json, "\n");
}

void aw_event_write(aw_json *json, const aw_event *event, const char *file)
{
    if (event->kind == AW_EVENT_NATIVE)
        return;
    if (!follows_form(json, event, file)) {
        aw_json_begin_object(json, NULL);
        aw_json_constant(json, "type", aw_event_kind_name(event->kind));
        if (event->has_time) /* None that has a form does. */
            aw_json_int(json, "time_ms", (int64_t)(event->time_us / 1000));
    }
    aw_json_int(json, "line", (int64_t)event->position.line);
    if (event->message)
        write_message(json, event->message, event->kind);
    if (event->call)
        aw_json_int(json, "index", (int64_t)aw_call_index(event->call));
    write_details(json, event);
    end_line(json, file);
}

void aw_call_write(aw_json *json, const aw_call *call, bool raw, const char *file)
{
    aw_json_begin_object(json, NULL);
    aw_json_int(json, "index", (int64_t)aw_call_index(call));
    write_call(json, call, raw);
    write_times(json, call);
    end_line(json, file);
}
