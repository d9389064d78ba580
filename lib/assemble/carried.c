/* The tool schemas that a stream or its request carries, and which tool a call is of. Most tools
 * are never called, so each schema waits to be compiled. */
#include "assemble/call.h"

#include "assemble/tool_list.h"
#include "base/hash.h"
#include "base/spelling.h"
#include "schema/schema.h"
#include "json/tape.h"
#include "json/tokenizer.h"
#include "json/value.h"

enum { MOST_KEPT_SCHEMAS = 128, LONGEST_KEPT_SCHEMA = 32 * 1024 };

struct aw_carried {
    aw_buf text;
    aw_buf fault; /* Why the text did not compile. */
    aw_schema *schema;
    aw_carried *lender; /* Owns the schema, if that was compiled for an earlier declaration. */
    aw_carried *output;
    size_t references; /* A call may outlast the declaration. */
};

typedef struct {
    aw_str name_space;
    aw_str name;
} tool_name;

/* The namespace's length, the namespace and the name, in the sink's scratch. */
static aw_str key_of(aw_sink *sink, tool_name tool)
{
    aw_buf_set(sink->heap, &sink->scratch, AW_NUMBER_KEY(tool.name_space.len));
    aw_buf_append(sink->heap, &sink->scratch, tool.name_space);
    aw_buf_append(sink->heap, &sink->scratch, tool.name);
    return aw_buf_view(&sink->scratch);
}

static tool_name name_in(aw_str key)
{
    uint64_t len;

    memcpy(&len, key.data, sizeof len);
    key = aw_str_skip(key, sizeof len);
    return (tool_name){{key.data, (size_t)len}, aw_str_skip(key, (size_t)len)};
}

void aw_carried_let_go(aw_heap *heap, aw_carried *carried)
{
    if (!carried || --carried->references)
        return;
    aw_carried_let_go(heap, carried->output);
    if (carried->lender)
        aw_carried_let_go(heap, carried->lender);
    else
        aw_schema_free(carried->schema);
    aw_buf_free(heap, &carried->text);
    aw_buf_free(heap, &carried->fault);
    aw_free(heap, carried);
}

static bool is_closed(const aw_sink *sink)
{
    return sink->request_is_whole || aw_tools_are_closed(sink->settings.tools);
}

static aw_str text_of(aw_token *schema)
{
    return aw_tape_is(schema, AW_TOKEN_NULL) ? AW_NO_STR : aw_tape_json(schema);
}

/* What takes the place of `old`, which may be NULL, as may the result. */
static aw_carried *replace(aw_heap *heap, aw_carried *old, aw_str text)
{
    if (old && aw_str_equal(aw_buf_view(&old->text), text))
        return old;
    aw_carried_let_go(heap, old);
    aw_carried *carried = text.data ? aw_alloc(heap, sizeof *carried) : NULL;
    if (carried) {
        carried->references = 1;
        aw_buf_append(heap, &carried->text, text);
    }
    return carried;
}

void aw_sink_declare_tool(aw_sink *sink, aw_str name_space, aw_str name, aw_token *schema)
{
    aw_str key = key_of(sink, (tool_name){name_space, name});
    aw_map_value *entry =
        name.data && !sink->heap->failure ? aw_map_put(sink->heap, &sink->carried, key) : NULL;

    if (!entry)
        return;
    entry->pointer = replace(sink->heap, entry->pointer, text_of(schema));
    /* In a closed list the name stays, to show that the model did not make it up. */
    if (!entry->pointer && !is_closed(sink))
        aw_map_remove(sink->heap, &sink->carried, key);
}

static aw_carried *find_carried(aw_sink *sink, tool_name tool)
{
    const aw_map_value *entry = aw_map_find(sink->heap, &sink->carried, key_of(sink, tool));

    return entry && !sink->heap->failure ? entry->pointer : NULL;
}

void aw_sink_declare_output(aw_sink *sink, aw_str name_space, aw_str name, aw_token *schema)
{
    aw_carried *tool = name.data ? find_carried(sink, (tool_name){name_space, name}) : NULL;

    if (tool)
        tool->output = replace(sink->heap, tool->output, text_of(schema));
}

static void free_tools(aw_heap *heap, aw_map *tools)
{
    size_t cursor = 0;

    for (aw_map_value *entry; (entry = aw_map_next(tools, &cursor, NULL));)
        aw_carried_let_go(heap, entry->pointer);
    aw_map_free(heap, tools);
}

void aw_sink_withdraw_tools(aw_sink *sink)
{
    free_tools(sink->heap, &sink->carried);
}

void aw_sink_forget_request(aw_sink *sink)
{
    free_tools(sink->heap, &sink->requested);
    sink->request_is_whole = false;
}

void aw_sink_forget_compiled(aw_sink *sink)
{
    free_tools(sink->heap, &sink->compiled);
}

void aw_sink_set_request(aw_sink *sink, aw_str body)
{
    aw_tool_list list = {0};
    aw_value *root = NULL;
    bool lists_tools =
        body.len && aw_value_build(sink->heap, body, AW_DEFAULT_MAX_DEPTH, &root, NULL) == AW_OK &&
        aw_tool_list_read(sink->heap, root, &list, NULL) == AW_OK;

    if (lists_tools) {
        aw_sink_forget_request(sink);
        sink->request_is_whole = list.complete;
    }
    for (size_t i = 0; lists_tools && i < list.count && !sink->heap->failure; i++) {
        const aw_tool *tool = &list.offers[i].tool;
        aw_map_value *entry = aw_map_put(sink->heap, &sink->requested,
                                         key_of(sink, (tool_name){tool->name_space, tool->name}));
        if (entry && list.offers[i].kind == AW_OFFER_TOOL)
            entry->pointer = replace(sink->heap, entry->pointer, tool->schema_json);
    }
    aw_free(sink->heap, list.offers);
    aw_free(sink->heap, root);
}

static aw_tool_match refuse_schema(aw_sink *sink, const char *fault)
{
    sink->scratch.len = 0;
    aw_buf_printf(sink->heap, &sink->scratch, "the tool's schema cannot be used: %s", fault);
    return (aw_tool_match){.refusal = AW_CALL_UNDECIDED, .reason = aw_buf_view(&sink->scratch)};
}

static void compile(aw_sink *sink, aw_carried *carried, aw_str name)
{
    aw_error error;

    if (aw_schema_compile_carried(sink->heap, aw_buf_view(&carried->text),
                                  sink->settings.checks_formats, &carried->schema,
                                  &error) != AW_ERR_INVALID)
        return;
    aw_buf_append(sink->heap, &carried->fault, aw_str_from(error.message));
    aw_report(sink->queue, AW_RULE_UNUSABLE_SCHEMA, NULL,
              "the stream's schema for \"%.*s\" cannot be used: %s", AW_QUOTED(name),
              error.message);
}

/* An agent offers the same tools in every request. */
static void borrow_or_compile(aw_sink *sink, aw_carried *carried, aw_str name)
{
    aw_str text = aw_buf_view(&carried->text);
    uint64_t hash = aw_hash(sink->heap->seed, text);
    aw_map_value *entry = aw_map_find(sink->heap, &sink->compiled, AW_NUMBER_KEY(hash));
    aw_carried *earlier = entry ? entry->pointer : NULL;

    if (earlier && aw_str_equal(aw_buf_view(&earlier->text), text)) {
        earlier->references++;
        carried->lender = earlier;
        carried->schema = earlier->schema;
        return;
    }
    compile(sink, carried, name);
    if (earlier || !carried->schema)
        return;
    if (sink->compiled.count == MOST_KEPT_SCHEMAS)
        aw_sink_forget_compiled(sink);
    if ((entry = aw_map_put(sink->heap, &sink->compiled, AW_NUMBER_KEY(hash)))) {
        entry->pointer = carried;
        carried->references++;
    }
}

static const aw_schema *compile_once(aw_sink *sink, aw_carried *carried, aw_str name)
{
    if (carried->schema || carried->fault.len)
        return carried->schema;
    if (sink->is_reused && carried->text.len <= LONGEST_KEPT_SCHEMA)
        borrow_or_compile(sink, carried, name);
    else
        compile(sink, carried, name);
    return carried->schema;
}

const aw_schema *aw_call_output_schema(const aw_call *call)
{
    aw_carried *tool = find_carried(call->sink, (tool_name){call->name_space, call->name});

    return tool && tool->output ? compile_once(call->sink, tool->output, call->name) : NULL;
}

static aw_tool_match match_carried(aw_sink *sink, aw_carried *carried, aw_str name)
{
    if (!compile_once(sink, carried, name))
        return refuse_schema(sink, aw_buf_cstring(&carried->fault));
    carried->references++;
    return (aw_tool_match){.schema = carried->schema, .carried = carried};
}

static const aw_map_value *entry_in(aw_sink *sink, const aw_map *tools, tool_name tool)
{
    return tools->count ? aw_map_find(sink->heap, tools, key_of(sink, tool)) : NULL;
}

/* Whether anything offers the tool. */
static bool find_tool(aw_sink *sink, tool_name tool, aw_tool_match *match)
{
    const aw_tool *given = aw_tools_get(sink->settings.tools, tool.name_space, tool.name);

    if (given && given->schema_json.data) {
        *match = given->fault ? refuse_schema(sink, given->fault)
                              : (aw_tool_match){.schema = given->schema};
        return true;
    }
    const aw_map_value *asked = entry_in(sink, &sink->requested, tool);
    const aw_map_value *entry =
        asked && asked->pointer ? asked : entry_in(sink, &sink->carried, tool);
    if (entry && entry->pointer)
        *match = match_carried(sink, entry->pointer, tool.name);
    return given || asked || entry ||
           aw_tools_imply(sink->settings.tools, tool.name_space, tool.name) ||
           entry_in(sink, &sink->requested, (tool_name){tool.name_space, AW_NO_STR});
}

typedef struct {
    tool_name called;
    tool_name nearest;
    unsigned distance;
} name_search;

/* Ties go by the alphabet, because the order of a map differs from run to run. */
static void consider(name_search *search, tool_name tool)
{
    unsigned distance = 2 * aw_edit_distance(search->called.name, tool.name) +
                        !aw_str_equal(search->called.name_space, tool.name_space);
    int order = aw_str_compare(tool.name, search->nearest.name);

    order = order ? order : aw_str_compare(tool.name_space, search->nearest.name_space);
    if (distance < search->distance || (distance == search->distance && order < 0)) {
        search->nearest = tool;
        search->distance = distance;
    }
}

static void quote_name(aw_sink *sink, const char *lead, tool_name tool)
{
    aw_buf_printf(sink->heap, &sink->scratch, "%s\"%.*s\"", lead, AW_QUOTED(tool.name));
    if (tool.name_space.len)
        aw_buf_printf(sink->heap, &sink->scratch, " in the namespace \"%.*s\"",
                      AW_QUOTED(tool.name_space));
}

static aw_tool_match refuse_name(aw_sink *sink, tool_name called)
{
    name_search search = {.called = called, .distance = UINT32_MAX};
    const aw_tool *given;
    size_t cursor = 0;

    for (size_t i = 0; (given = aw_tools_at(sink->settings.tools, i)); i++)
        consider(&search, (tool_name){given->name_space, given->name});
    for (aw_str key; aw_map_next(&sink->carried, &cursor, &key);)
        consider(&search, name_in(key));
    cursor = 0;
    for (aw_str key; aw_map_next(&sink->requested, &cursor, &key);)
        if (name_in(key).name.len)
            consider(&search, name_in(key));
    sink->scratch.len = 0;
    quote_name(sink, "there is no tool ", called);
    if (search.nearest.name.data)
        quote_name(sink, "; the nearest is ", search.nearest);
    return (aw_tool_match){.refusal = AW_CALL_INVALID, .reason = aw_buf_view(&sink->scratch)};
}

aw_tool_match aw_sink_match_tool(aw_sink *sink, aw_str name_space, aw_str name)
{
    aw_tool_match match = {0};
    /* A deferred tool that is in no namespace may have its own name as one. */
    bool offered =
        find_tool(sink, (tool_name){name_space, name}, &match) ||
        (aw_str_equal(name_space, name) && find_tool(sink, (tool_name){AW_NO_STR, name}, &match));

    return offered || !is_closed(sink) ? match : refuse_name(sink, (tool_name){name_space, name});
}
