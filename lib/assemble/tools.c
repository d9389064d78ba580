/* The catalogue of tools, and the shapes in which clients and servers list them. */
#include "base/error.h"
#include "base/file.h"
#include "base/map.h"
#include "schema/schema.h"
#include "json/tokenizer.h"
#include "json/value.h"

#include <agentwire/tools.h>

typedef struct {
    aw_tool tool;
    aw_schema *schema;
} entry;

struct aw_tools {
    aw_heap heap;
    entry *entries;
    size_t count;
    size_t capacity;
    aw_map positions; /* By name, plus one. */
    aw_value **sources;
    size_t source_count;
    size_t source_capacity;
};

/* One text that is being added. Its tools wait after the catalogue's until all have compiled. */
typedef struct {
    aw_tools *tools;
    const char *path;
    const aw_schema_options *options;
    size_t added;
    aw_error cause;
} loader;

aw_tools *aw_tools_new(const aw_allocator *allocator)
{
    return aw_heap_new_owner(allocator, sizeof(aw_tools));
}

void aw_tools_free(aw_tools *tools)
{
    if (!tools)
        return;
    for (size_t i = 0; i < tools->count; i++)
        aw_schema_free(tools->entries[i].schema);
    for (size_t i = 0; i < tools->source_count; i++)
        aw_free(&tools->heap, tools->sources[i]);
    aw_free(&tools->heap, tools->entries);
    aw_free(&tools->heap, tools->sources);
    aw_map_free(&tools->heap, &tools->positions);
    aw_heap_free_owner(&tools->heap);
}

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

static aw_str string_of(const aw_value *value)
{
    return aw_value_type(value) == AW_TYPE_STRING ? aw_value_text(value) : AW_NO_STR;
}

static const aw_value *schema_of(const aw_value *tool)
{
    return FIRST_OF(tool, "parameters", "inputSchema", "input_schema", "parametersJsonSchema",
                    "parameters_json_schema");
}

static aw_status add_tool(loader *l, const aw_value *tool)
{
    aw_tools *tools = l->tools;
    const aw_value *schema = schema_of(tool);
    entry added = {.tool = {string_of(aw_value_get(tool, "name")),
                            string_of(aw_value_get(tool, "description")), aw_value_json(schema),
                            NULL}};
    aw_error cause;

    /* A provider's own tools, such as {"type": "web_search"}, have neither. */
    if (!added.tool.name.data && !schema && aw_value_type(tool) == AW_TYPE_OBJECT)
        return AW_OK;
    if (!added.tool.name.data)
        return aw_fail(&l->cause, AW_ERR_INVALID, "tool %zu has no name", l->added + 1);
    if (!AW_RESERVE(&tools->heap, tools->entries, tools->capacity, tools->count + l->added + 1) ||
        !aw_map_put(&tools->heap, &tools->positions, added.tool.name))
        return aw_fail_with(&l->cause, tools->heap.failure);

    aw_status status =
        schema ? aw_schema_compile_within(&tools->heap.allocator, added.tool.schema_json, l->path,
                                          l->options, &added.schema, &cause)
               : AW_OK;
    if (status != AW_OK)
        return aw_fail(&l->cause, status, "tool \"%.*s\": %s", AW_QUOTED(added.tool.name),
                       cause.message);
    added.tool.schema = added.schema;
    tools->entries[tools->count + l->added++] = added;
    return AW_OK;
}

/* Its depth is that of the JSON text, which is limited. */
static aw_status add_all(loader *l, const aw_value *value)
{
    const aw_value *inner = FIRST_OF(value, "tools", "result", "function", "custom", "functions",
                                     "functionDeclarations", "function_declarations");
    aw_status status = AW_OK;

    if (aw_value_type(value) != AW_TYPE_ARRAY)
        return inner && !schema_of(value) ? add_all(l, inner) : add_tool(l, value);
    for (size_t i = 0; status == AW_OK && i < aw_value_count(value); i++)
        status = add_all(l, aw_value_at(value, i));
    return status;
}

static bool lists_tools(const aw_value *root)
{
    const aw_value *result = aw_value_get(root, "result");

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

/* Cannot fail: every name has its place in the map already. */
static void commit(aw_tools *tools, size_t added)
{
    const entry *end = tools->entries + tools->count + added;

    for (const entry *next = end - added; next < end; next++) {
        aw_map_value *position = aw_map_find(&tools->heap, &tools->positions, next->tool.name);
        if (position->number)
            aw_schema_free(tools->entries[position->number - 1].schema);
        else
            position->number = ++tools->count;
        tools->entries[position->number - 1] = *next;
    }
}

static aw_status add_text(loader *l, aw_str text, aw_error *error)
{
    aw_tools *tools = l->tools;
    aw_value *root = NULL;
    aw_status status =
        AW_RESERVE(&tools->heap, tools->sources, tools->source_capacity, tools->source_count + 1)
            ? aw_value_build(&tools->heap, text, AW_DEFAULT_MAX_DEPTH, &root, &l->cause)
            : aw_fail_with(&l->cause, tools->heap.failure);

    if (status == AW_OK)
        status = add_all(l, root);
    if (status == AW_OK && !l->added && !lists_tools(root))
        status = aw_fail(&l->cause, AW_ERR_INVALID, "no tools found: %s", what_is_expected(root));
    if (status == AW_OK && l->added) {
        tools->sources[tools->source_count++] = root;
        commit(tools, l->added);
        return AW_OK;
    }
    for (size_t i = 0; i < l->added; i++)
        aw_schema_free(tools->entries[tools->count + i].schema);
    aw_free(&tools->heap, root);
    if (status == AW_OK)
        return AW_OK;
    return aw_fail(error, status, "%s%s%s", l->path ? l->path : "", l->path ? ": " : "",
                   l->cause.message);
}

aw_status aw_tools_add(aw_tools *tools, aw_str text, const aw_schema_options *options,
                       aw_error *error)
{
    return add_text(&(loader){.tools = tools, .options = options}, text, error);
}

aw_status aw_tools_load(aw_tools *tools, const char *path, const aw_schema_options *options,
                        aw_error *error)
{
    aw_buf text = {0};
    aw_status status = aw_read_file(&tools->heap, path, &text, error);

    if (status == AW_OK)
        status = add_text(&(loader){.tools = tools, .path = path, .options = options},
                          aw_buf_view(&text), error);
    aw_buf_free(&tools->heap, &text);
    return status;
}

const aw_schema *aw_tools_find(const aw_tools *tools, aw_str name)
{
    const aw_map_value *position =
        tools ? aw_map_find(&tools->heap, &tools->positions, name) : NULL;

    return position && position->number ? tools->entries[position->number - 1].schema : NULL;
}

size_t aw_tools_count(const aw_tools *tools)
{
    return tools ? tools->count : 0;
}

const aw_tool *aw_tools_at(const aw_tools *tools, size_t index)
{
    return index < aw_tools_count(tools) ? &tools->entries[index].tool : NULL;
}
