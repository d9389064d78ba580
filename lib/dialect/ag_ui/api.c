/* An AG-UI request. An agent keeps nothing between runs, so each has the whole thread. */
#include "dialect/api.h"

#include <stdio.h>
#include <sys/random.h>

typedef struct {
    char json[sizeof "\"01234567-89ab-4def-8123-456789abcdef\""];
} uuid;

/* Some servers take nothing else for an id. */
static uuid new_id(aw_heap *heap)
{
    unsigned long long bits[2] = {0};
    uuid id;

    if (getentropy(bits, sizeof bits) != 0)
        heap->failure = AW_ERR_IO;
    snprintf(id.json, sizeof id.json, "\"%08llx-%04llx-4%03llx-%04llx-%012llx\"", bits[0] >> 32,
             bits[0] >> 16 & 0xFFFF, bits[0] & 0xFFF, 0x8000 | bits[1] >> 50,
             bits[1] & 0xFFFFFFFFFFFF);
    return id;
}

static void write_id(aw_heap *heap, aw_json *json, const char *key)
{
    uuid id = new_id(heap);

    aw_json_raw(json, key, aw_str_from(id.json));
}

static void write_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    write_id(opening->heap, json, "threadId");
    write_id(opening->heap, json, "runId");
    aw_json_begin_array(json, "tools");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        const aw_tool *tool = aw_tools_at(opening->tools, i);
        aw_str schema = aw_offered_schema(opening, tool);
        aw_json_begin_object(json, NULL);
        aw_json_string(json, "name", tool->name);
        aw_json_string(json, "description",
                       tool->description.data ? tool->description : AW_STR(""));
        aw_json_raw(json, "parameters", schema);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
    aw_json_raw(json, "context", AW_STR("[]"));
    aw_json_raw(json, "state", AW_STR("{}"));
    aw_json_raw(json, "forwardedProps", AW_STR("{}"));
}

/* Leaves the message open. */
static void begin_message(aw_heap *heap, aw_json *json, const char *role, aw_str content)
{
    aw_json_begin_object(json, NULL);
    write_id(heap, json, "id");
    aw_json_cstring(json, "role", role);
    aw_json_string(json, "content", content);
}

static void write_user_text(aw_heap *heap, aw_json *json, aw_str text)
{
    begin_message(heap, json, "user", text);
    aw_json_end_object(json);
}

/* The next request */

typedef struct {
    aw_sequel *sequel;
    aw_map last_result; /* By a call's id: the place of its last result, plus one. */
    aw_map answered;    /* By a call's id: its block, if that has a result to send. */
} thread;

static aw_str text_in(const aw_value *object, const char *key)
{
    return aw_value_text(aw_value_get(object, key));
}

static void index_results(thread *talk)
{
    const aw_sequel *sequel = talk->sequel;
    aw_map_value *place;

    for (size_t i = 0; i < aw_value_count(sequel->messages); i++) {
        aw_str id = text_in(aw_value_at(sequel->messages, i), "toolCallId");
        if (id.data && (place = aw_map_put(sequel->heap, &talk->last_result, id)))
            place->number = i + 1;
    }
    AW_EACH_BLOCK (sequel->reply, call)
        if (call->result.data && (place = aw_map_put(sequel->heap, &talk->answered, call->view.id)))
            place->pointer = call;
}

static void answer_call(thread *talk, aw_str id)
{
    aw_sequel *sequel = talk->sequel;
    const aw_map_value *found = aw_map_find(sequel->heap, &talk->answered, id);
    const aw_kept_block *call = found ? found->pointer : NULL;
    aw_str result = call ? call->result : AW_STR("This call was not run.");

    begin_message(sequel->heap, sequel->json, "tool", result);
    aw_json_string(sequel->json, "toolCallId", id);
    if (!call || call->is_error)
        aw_json_string(sequel->json, "error", result);
    aw_json_end_object(sequel->json);
    sequel->result_count++;
}

static void answer_pending_calls(thread *talk, size_t owner)
{
    const aw_value *calls = aw_value_get(aw_value_at(talk->sequel->messages, owner), "toolCalls");

    for (size_t i = 0; i < aw_value_count(calls); i++) {
        aw_str id = text_in(aw_value_at(calls, i), "id");
        const aw_map_value *result = aw_map_find(talk->sequel->heap, &talk->last_result, id);
        if (id.data && (!result || result->number <= owner))
            answer_call(talk, id);
    }
}

/* Models want a call's result straight after it, whatever was said since. */
static aw_status write_turn(aw_sequel *sequel)
{
    thread talk = {.sequel = sequel};
    size_t count = aw_value_count(sequel->messages);
    size_t owner = count;

    index_results(&talk);
    for (size_t i = 0; i < count; i++) {
        const aw_value *message = aw_value_at(sequel->messages, i);
        if (aw_str_is(text_in(message, "role"), "activity"))
            continue;
        if (!aw_str_is(text_in(message, "role"), "tool")) {
            answer_pending_calls(&talk, owner);
            owner = i;
        }
        aw_json_raw(sequel->json, NULL, aw_value_json(message));
    }
    answer_pending_calls(&talk, owner);
    aw_map_free(sequel->heap, &talk.last_result);
    aw_map_free(sequel->heap, &talk.answered);
    sequel->replaces_history = true;
    return AW_OK;
}

static void update_request(aw_sequel *sequel)
{
    uuid id = new_id(sequel->heap);

    aw_object_set(sequel->heap, sequel->request, AW_STR("runId"), aw_str_from(id.json));
}

/* The server */

static bool knows_body(const aw_value *body)
{
    return aw_value_get(body, "threadId") && aw_value_get(body, "runId");
}

static aw_key_list invented_ids(const aw_value *body)
{
    static const char *const places[] = {"/threadId", "/runId", "/parentRunId", "/messages/*/id",
                                         NULL};
    bool has_id = aw_value_get(body, "runId") || aw_value_get(body, "threadId");

    return has_id && aw_value_get(body, "messages") ? places : NULL;
}

const aw_api aw_ag_ui_api = {
    .info = {.name = "ag-ui"},
    .knows_body = knows_body,
    .invented_ids = invented_ids,
    .history_key = "messages",
    .foreign_tool_key = "function",
    .folds = true,
    .write_settings = write_settings,
    .write_user_text = write_user_text,
    .write_turn = write_turn,
    .update_request = update_request,
};
