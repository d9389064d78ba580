/* What the caller can ask of a call. */
#include "assemble/call.h"

#include "json/value.h"

uint64_t aw_call_index(const aw_call *call)
{
    return call->index;
}

aw_str aw_call_id(const aw_call *call)
{
    return call->id;
}

aw_str aw_call_name(const aw_call *call)
{
    return call->name;
}

aw_str aw_call_namespace(const aw_call *call)
{
    return call->name_space;
}

aw_str aw_call_message_id(const aw_call *call)
{
    return call->message_id;
}

aw_str aw_call_agent(const aw_call *call)
{
    return call->agent;
}

aw_call_status aw_call_get_status(const aw_call *call)
{
    return call->status;
}

bool aw_call_has(const aw_call *call, aw_call_flag flag)
{
    return call->flags & flag;
}

aw_str aw_call_text(const aw_call *call)
{
    if (call->discarding)
        return AW_NO_STR;
    return aw_buf_view(call->parser ? &call->parser->stream.text : &call->part.text);
}

aw_str aw_call_json(const aw_call *call)
{
    if (!aw_call_is_whole(call))
        return AW_NO_STR;
    return call->empty ? AW_STR("{}") : aw_call_text(call);
}

const aw_value *aw_call_args(const aw_call *call)
{
    if (!call)
        return NULL;
    aw_str json = aw_call_json(call);
    if (json.data && !call->value)
        aw_value_build(call->sink->heap, json, call->sink->settings.max_depth,
                       &((aw_call *)call)->value, NULL);
    return call->value;
}

size_t aw_call_violations(const aw_call *call, const aw_violation **violations)
{
    *violations = call->violations;
    return call->violation_count;
}

aw_str aw_call_result(const aw_call *call)
{
    return call->result;
}

bool aw_call_start_time(const aw_call *call, uint64_t *us)
{
    if (call->opened_at.is_known)
        *us = call->opened_at.us;
    return call->opened_at.is_known;
}

bool aw_call_duration(const aw_call *call, uint64_t *us)
{
    if (call->duration.is_known)
        *us = call->duration.us;
    return call->duration.is_known;
}

aw_str aw_call_output(const aw_call *call)
{
    return (aw_str){call->output.text.data, call->output.text.len};
}
