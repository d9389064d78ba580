#include "schemas.h"

#include "base/message.h"

aw_schema *load_schema(const char *path, const aw_schema_options *options)
{
    aw_schema *schema = NULL;
    aw_error error;

    if (path && aw_schema_load(path, options, &schema, &error) != AW_OK)
        die("%s", error.message);
    if (schema && aw_schema_warning(schema))
        complain("%s: warning: %s", path, aw_schema_warning(schema));
    return schema;
}

aw_tools *load_tools(const arguments *args)
{
    aw_tools *tools = need(aw_tools_new(NULL));
    size_t cursor = 0;
    aw_error error;

    for (const char *path; (path = next_option_value(args, "tools", &cursor));)
        if (aw_tools_load(tools, path, NULL, &error) != AW_OK)
            die("%s", error.message);
    bool any_schema = false;
    for (size_t i = 0; i < aw_tools_count(tools); i++) {
        const aw_tool *tool = aw_tools_at(tools, i);
        any_schema |= tool->schema != NULL;
        if (tool->schema && aw_schema_warning(tool->schema))
            complain("warning: tool \"%s\": %s", tool->name.data, aw_schema_warning(tool->schema));
    }
    if (has_option(args, "tools") && !any_schema)
        complain("warning: --tools gives no schema; each belongs under \"parameters\", "
                 "\"inputSchema\" or \"input_schema\"");
    return tools;
}
