#include "assemble/tool_list.h"

#include "base/error.h"
#include "base/str.h"

typedef struct {
    aw_heap *heap;
    aw_tool_list *list;
    aw_error *error;
    aw_status status;
    bool searches; /* The model can load more tools. */
} lister;

/* The first of the members, in a list that ends with NULL, that is there and not null. */
static const aw_value *first_of(const aw_value *object, const char *const *names)
{
    for (; *names; names++) {
        const aw_value *member = aw_value_get(object, *names);
        if (aw_value_type(member) > AW_TYPE_NULL)
            return member;
    }
    return NULL;
}

#define FIRST_OF(object, ...) first_of(object, (const char *const[]){__VA_ARGS__, NULL})

static aw_str string_in(const aw_value *object, const char *key)
{
    const aw_value *value = aw_value_get(object, key);

    return aw_value_type(value) == AW_TYPE_STRING ? aw_value_text(value) : AW_NO_STR;
}

static const aw_value *schema_of(const aw_value *tool)
{
    const aw_value *schema = FIRST_OF(tool, "parameters", "inputSchema", "input_schema",
                                      "parametersJsonSchema", "parameters_json_schema");
    const aw_value *wrapped = FIRST_OF(schema, "json"); /* As a toolSpec has it. */

    return wrapped && aw_value_count(schema) == 1 ? wrapped : schema;
}

static void offer(lister *l, aw_offer_kind kind, aw_tool tool)
{
    aw_tool_list *list = l->list;

    if (AW_RESERVE(l->heap, list->offers, list->capacity, list->count + 1))
        list->offers[list->count++] = (aw_offer){kind, tool};
    else
        l->status = aw_fail_with(l->error, l->heap->failure);
}

/* {"type": "browser_toolset_20260801"} is the namespace "browser". */
static void add_by_type(lister *l, aw_str type)
{
    const char *suffix = strstr(type.data, "_toolset_");

    l->searches |= aw_str_is(type, "tool_search");
    if (suffix)
        offer(l, AW_OFFER_TOOLSET, (aw_tool){.name_space = aw_str_between(type.data, suffix)});
    else
        offer(l, AW_OFFER_TYPE, (aw_tool){.name = type});
}

static void add_tool(lister *l, aw_str name_space, const aw_value *tool)
{
    const aw_value *schema = schema_of(tool);
    aw_str name = string_in(tool, "name");
    aw_str type = string_in(tool, "type");

    if (name.data)
        offer(l, AW_OFFER_TOOL,
              (aw_tool){name, string_in(tool, "description"), aw_value_json(schema),
                        .name_space = name_space});
    else if (aw_value_type(tool) != AW_TYPE_OBJECT || (schema && !aw_str_is(type, "tool_search")))
        l->status = aw_fail(l->error, AW_ERR_INVALID, "tool %zu has no name", l->list->count + 1);
    else if (type.data)
        add_by_type(l, type);
}

/* Its depth is that of the JSON text, which is limited. */
static void add_all(lister *l, aw_str name_space, const aw_value *value)
{
    if (aw_value_type(value) == AW_TYPE_ARRAY) {
        for (size_t i = 0; l->status == AW_OK && i < aw_value_count(value); i++)
            add_all(l, name_space, aw_value_at(value, i));
        return;
    }
    const aw_value *inner = FIRST_OF(value, "tools", "result", "function", "custom", "functions",
                                     "functionDeclarations", "function_declarations", "toolConfig",
                                     "toolSpec", "systemTool");

    /* The model calls the actions of this tool as it does any function. */
    if (FIRST_OF(value, "computerUse", "computer_use"))
        offer(l, AW_OFFER_TOOLSET, (aw_tool){0});
    if (aw_str_is(string_in(value, "type"), "namespace"))
        name_space = string_in(value, "name");
    if (inner && !schema_of(value))
        add_all(l, name_space, inner);
    else
        add_tool(l, name_space, value);
}

/* The tools that a request's messages define: those that a search found, or that were added in the
 * middle of the conversation. The provider calls those of an MCP server itself. */
static void add_from_history(lister *l, const aw_value *items)
{
    if (aw_value_type(items) != AW_TYPE_ARRAY)
        return;
    for (size_t i = 0; l->status == AW_OK && i < aw_value_count(items); i++) {
        const aw_value *item = aw_value_at(items, i);
        const aw_value *added = aw_value_get(aw_value_get(item, "tool"), "definition");

        if (aw_value_type(aw_value_get(item, "tools")) == AW_TYPE_ARRAY)
            added = aw_value_get(item, "tools");
        if (added && !aw_str_is(string_in(item, "type"), "mcp_list_tools"))
            add_all(l, AW_NO_STR, added);
        add_from_history(l, FIRST_OF(item, "tool_changes", "content"));
    }
}

/* A request to an agent is not one: the agent may have tools of its own. */
static bool is_provider_request(const aw_value *root)
{
    return FIRST_OF(root, "model", "messages", "input", "contents") &&
           !FIRST_OF(root, "threadId", "runId", "thread_id", "run_id");
}

/* Whether a request refers to something that the provider keeps, and that can hold tools. */
static bool has_stored_tools(const lister *l, const aw_value *request)
{
    return FIRST_OF(request, "cachedContent", "cached_content") ||
           aw_value_get(aw_value_get(request, "prompt"), "id") ||
           (l->searches && FIRST_OF(request, "previous_response_id", "conversation"));
}

static bool lists_tools(const aw_tool_list *list, const aw_value *root)
{
    const aw_value *result = aw_value_get(root, "result");

    for (size_t i = 0; i < list->count; i++)
        if (list->offers[i].kind == AW_OFFER_TOOL)
            return true;
    return aw_value_type(root) == AW_TYPE_ARRAY ||
           aw_value_type(aw_value_get(result ? result : root, "tools")) == AW_TYPE_ARRAY;
}

static const char *what_is_expected(const aw_value *root)
{
    if (FIRST_OF(root, "$schema", "$ref", "properties"))
        return "this is one schema, which needs a tool's name, as in "
               "[{\"name\": NAME, \"parameters\": SCHEMA}]";
    return "expected an array of {name, parameters}, an MCP tools/list reply or a request with "
           "\"tools\"";
}

aw_status aw_tool_list_read(aw_heap *heap, const aw_value *root, aw_tool_list *list,
                            aw_error *error)
{
    lister l = {heap, list, error, AW_OK, false};

    add_all(&l, AW_NO_STR, root);
    if (is_provider_request(root)) {
        add_from_history(&l, FIRST_OF(root, "messages", "input"));
        list->complete = !has_stored_tools(&l, root);
    }
    if (l.status == AW_OK && !lists_tools(list, root))
        return aw_fail(error, AW_ERR_INVALID, "no tools found: %s", what_is_expected(root));
    return l.status;
}
