#include "dialect/endpoint.h"

static bool knows_body(const aw_value *body)
{
    return aw_value_get(body, "threadId") && aw_value_get(body, "runId");
}

const aw_endpoint aw_ag_ui_endpoint = {.dialect = "ag-ui", .knows_body = knows_body};
