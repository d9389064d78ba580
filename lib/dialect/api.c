/* The table of APIs, and what several of them write alike. */
#include "dialect/api.h"

#include "json/value.h"

#define API(name) extern const aw_api aw_##name##_api;
#include "dialect/table.def"

const aw_api *const aw_apis[] = {
#define API(name) &aw_##name##_api,
#include "dialect/table.def"
    NULL,
};

const aw_provider_info *aw_provider_at(size_t index)
{
    const aw_provider_info *last = NULL;

    for (const aw_api *const *api = aw_apis; *api; api++) {
        const aw_provider_info *provider = (*api)->info.provider;
        if (provider && provider->origin && provider != last && !index--)
            return provider;
        last = provider;
    }
    return NULL;
}

const aw_api_info *aw_api_at(size_t index)
{
    for (const aw_api *const *api = aw_apis; *api; api++)
        if ((*api)->write_turn && !index--)
            return &(*api)->info;
    return NULL;
}

const aw_api_info *aw_api_find(const char *name)
{
    return (const aw_api_info *)aw_api_named(name);
}

const aw_api *aw_api_named(const char *name)
{
    for (const aw_api *const *api = aw_apis; name && *api; api++)
        if ((*api)->write_turn && !strcmp((*api)->info.name, name))
            return *api;
    return NULL;
}

aw_value *aw_parse_member(aw_heap *heap, aw_str json)
{
    aw_value *value = NULL;

    if (json.data)
        aw_value_build(heap, json, SIZE_MAX, &value, NULL);
    return value;
}

static void refuse_tool(aw_opening *opening, const aw_tool *tool, const char *why)
{
    opening->status = aw_fail(opening->error, AW_ERR_USAGE, "the tool %s cannot be offered: %s",
                              tool->name.data, why);
}

aw_str aw_offered_schema(aw_opening *opening, const aw_tool *tool)
{
    aw_str json = tool->schema ? aw_schema_json(tool->schema) : AW_STR("{}");

    if (tool->fault)
        refuse_tool(opening, tool, tool->fault);
    else if (tool->name_space.len)
        refuse_tool(opening, tool, "it is in a namespace");
    else if (!json.data)
        refuse_tool(opening, tool,
                    "its schema refers to what lies outside it; move that into its $defs");
    return opening->status == AW_OK ? json : AW_STR("{}");
}

/* Providers refuse a schema that does not say that it is of an object. */
void aw_write_tool_schema(aw_opening *opening, const aw_tool *tool, const char *key)
{
    aw_value *schema = aw_parse_member(opening->heap, aw_offered_schema(opening, tool));
    const aw_value *type = aw_value_get(schema, "type");

    if (type && !aw_str_is(aw_value_text(type), "object"))
        refuse_tool(opening, tool, "its schema is not of an object");
    aw_json_begin_object(opening->json, key);
    if (!type)
        aw_json_cstring(opening->json, "type", "object");
    if (!aw_value_get(schema, "properties"))
        aw_json_raw(opening->json, "properties", AW_STR("{}"));
    for (size_t i = 0; i < aw_value_count(schema); i++)
        aw_json_raw(opening->json, aw_value_key(aw_value_at(schema, i)).data,
                    aw_value_json(aw_value_at(schema, i)));
    aw_json_end_object(opening->json);
    aw_free(opening->heap, schema);
}

void aw_write_tool(aw_opening *opening, const aw_tool *tool, const char *schema_key)
{
    aw_json_string(opening->json, "name", tool->name);
    aw_json_optional(opening->json, "description", tool->description);
    aw_write_tool_schema(opening, tool, schema_key);
}

void aw_write_chat_settings(aw_opening *opening)
{
    aw_json *json = opening->json;

    aw_json_cstring(json, "model", opening->model);
    aw_json_bool(json, "stream", true);
    if (!aw_tools_count(opening->tools))
        return;
    aw_json_begin_array(json, "tools");
    for (size_t i = 0; i < aw_tools_count(opening->tools); i++) {
        aw_json_begin_object(json, NULL);
        aw_json_cstring(json, "type", "function");
        aw_json_begin_object(json, "function");
        aw_write_tool(opening, aw_tools_at(opening->tools, i), "parameters");
        aw_json_end_object(json);
        aw_json_end_object(json);
    }
    aw_json_end_array(json);
}

void aw_write_user_message(aw_heap *heap, aw_json *json, aw_str text)
{
    (void)heap;
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "role", "user");
    aw_json_string(json, "content", text);
    aw_json_end_object(json);
}

void aw_begin_message(aw_json *json, const char *role, const char *key)
{
    aw_json_begin_object(json, NULL);
    aw_json_cstring(json, "role", role);
    aw_json_begin_array(json, key);
}

void aw_end_message(aw_json *json)
{
    aw_json_end_array(json);
    aw_json_end_object(json);
}

/* A server's call and its result are refused without each other, unless the call is still to run.
 */
static bool goes_back(const aw_sequel *sequel, const aw_block_writers *writers,
                      const aw_kept_block *block)
{
    aw_finish finish = sequel->reply->finish;

    if (block->view.kind != AW_BLOCK_CALL)
        return writers->goes_back(sequel, block);
    if (!aw_block_is_call(block))
        return false;
    return aw_block_is_clients_call(block) || block->view.flags & AW_CALL_ANSWERED ||
           (block->view.args && (finish == AW_FINISH_STOP || finish == AW_FINISH_INTERRUPTED));
}

void aw_write_turn_of_blocks(aw_sequel *sequel, const aw_block_writers *writers)
{
    const aw_gathered *reply = sequel->reply;
    aw_json *json = sequel->json;
    size_t count = reply->count;

    /* A turn may not end in thinking. */
    while (count && (reply->blocks[count - 1]->view.kind == AW_BLOCK_REASONING ||
                     !goes_back(sequel, writers, reply->blocks[count - 1])))
        count--;
    if (!count)
        return;
    aw_begin_message(json, "assistant", "content");
    for (size_t i = 0; i < count; i++)
        if (goes_back(sequel, writers, reply->blocks[i]))
            writers->block(reply, reply->blocks[i], false, json);
    aw_end_message(json);

    AW_EACH_BLOCK (reply, call) {
        if (!call->result.data)
            continue;
        if (!sequel->result_count++)
            aw_begin_message(json, "user", "content");
        writers->result(call, json);
    }
    if (!sequel->result_count)
        return;
    if (sequel->said.data) {
        writers->text(json, sequel->said);
        sequel->said = AW_NO_STR;
    }
    aw_end_message(json);
}

void aw_add_to_list(aw_heap *heap, aw_object *object, const char *key, aw_token *item)
{
    aw_buf list = {0};

    if (!item)
        return;
    aw_buf_push(heap, &list, '[');
    aw_buf_append(heap, &list, aw_tape_json(item));
    aw_buf_push(heap, &list, ']');
    aw_object_extend(heap, object, aw_str_from(key), aw_buf_view(&list));
    aw_buf_free(heap, &list);
}

static aw_str text_of(const aw_kept_block *block, aw_block_kind kind)
{
    return block->view.kind == kind && !block->is_withdrawn ? block->view.text : AW_NO_STR;
}

bool aw_has_text_of(const aw_gathered *reply, aw_block_kind kind)
{
    AW_EACH_BLOCK (reply, block)
        if (text_of(block, kind).len)
            return true;
    return false;
}

void aw_write_text_of(const aw_gathered *reply, aw_block_kind kind, aw_json *json, const char *key)
{
    aw_buf joined = {0};

    AW_EACH_BLOCK (reply, block)
        aw_buf_append(reply->heap, &joined, text_of(block, kind));
    aw_json_string(json, key, aw_buf_view(&joined));
    aw_buf_free(reply->heap, &joined);
}

void aw_write_input_text(const aw_kept_block *call, bool whole, aw_json *json, const char *key)
{
    const aw_block *view = &call->view;
    aw_str text = aw_buf_view(&call->text);

    if (view->flags & AW_CALL_FREE_TEXT)
        text = view->args ? aw_value_text(view->args) : AW_STR("");
    else if (!whole || (view->args && !aw_str_trim(text).len))
        text = aw_block_object(call);
    aw_json_string(json, key, text);
}

void aw_write_result_text(const aw_gathered *reply, const aw_kept_block *call, aw_json *json,
                          const char *key)
{
    aw_buf text = {0};

    if (call->is_error && !aw_str_starts_with(call->result, AW_STR("Error")))
        aw_buf_append(reply->heap, &text, AW_STR("Error: "));
    aw_buf_append(reply->heap, &text, call->result);
    aw_json_string(json, key, aw_buf_view(&text));
    aw_buf_free(reply->heap, &text);
}
