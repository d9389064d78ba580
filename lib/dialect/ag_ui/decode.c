/* AG-UI 1.0, the retired 0.0.x events, and the frames of the Introspection platform. */
#include "dialect/ag_ui/ag_ui.h"

enum {
    CLOSES_LANE = 1 << 0, /* Ends what its agent was sending as chunks. */
    NEEDS_RUN = 1 << 1,   /* Holds text or a call. */
    LIFECYCLE = 1 << 2,
    PASSED_ON = 1 << 3, /* As an AW_EVENT_OTHER. */
    RETIRED = 1 << 4,
    ITEM = CLOSES_LANE | NEEDS_RUN,
};

static void custom(ag_ui *ag, ag_event *event)
{
    if (!aw_tape_equals(aw_tape_member(event->record, "name"), "resume_gap"))
        return;
    aw_report(ag->base.queue, AW_RULE_GAP, NULL, "the server could not resend every event");
    aw_sink_lose_record(ag->base.sink);
}

/* The most frequent first. */
static const struct event_type {
    aw_str name;
    ag_handler *handle;
    ag_set set;
    unsigned traits;
    aw_edit_kind edit;
} types[] = {
    {AW_TYPE_NAME("TOOL_CALL_ARGS"), aw_ag_content, AG_CALL, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TEXT_MESSAGE_CONTENT"), aw_ag_content, AG_TEXT, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TOOL_CALL_START"), aw_ag_start, AG_CALL, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TOOL_CALL_END"), aw_ag_end, AG_CALL, CLOSES_LANE, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TOOL_CALL_RESULT"), aw_ag_result, AG_CALL, CLOSES_LANE, AW_EDIT_RESULT},
    {AW_TYPE_NAME("TEXT_MESSAGE_START"), aw_ag_start, AG_TEXT, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TEXT_MESSAGE_END"), aw_ag_end, AG_TEXT, CLOSES_LANE, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TOOL_CALL_CHUNK"), aw_ag_chunk, AG_CALL, NEEDS_RUN, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("TEXT_MESSAGE_CHUNK"), aw_ag_chunk, AG_TEXT, NEEDS_RUN, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("REASONING_MESSAGE_CONTENT"), aw_ag_content, AG_REASONING, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("REASONING_MESSAGE_CHUNK"), aw_ag_chunk, AG_REASONING, NEEDS_RUN,
     AW_EDIT_DETAILS},
    {AW_TYPE_NAME("REASONING_MESSAGE_START"), aw_ag_start, AG_REASONING, ITEM, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("REASONING_MESSAGE_END"), aw_ag_end, AG_REASONING, CLOSES_LANE, AW_EDIT_DETAILS},
    {AW_TYPE_NAME("REASONING_START"), aw_ag_start, AG_SPAN, CLOSES_LANE, 0},
    {AW_TYPE_NAME("REASONING_END"), aw_ag_end, AG_SPAN, CLOSES_LANE, 0},
    {AW_TYPE_NAME("REASONING_ENCRYPTED_VALUE"), aw_ag_encrypted_value, 0, 0, AW_EDIT_SIGNATURE},
    {AW_TYPE_NAME("RUN_STARTED"), aw_ag_run_started, 0, LIFECYCLE, AW_EDIT_HISTORY},
    {AW_TYPE_NAME("RUN_FINISHED"), aw_ag_run_finished, 0, LIFECYCLE, 0},
    {AW_TYPE_NAME("RUN_ERROR"), aw_ag_run_error, 0, LIFECYCLE, 0},
    {AW_TYPE_NAME("STEP_STARTED"), aw_ag_step_started, AG_STEP, CLOSES_LANE, 0},
    {AW_TYPE_NAME("STEP_FINISHED"), aw_ag_step_finished, AG_STEP, CLOSES_LANE, 0},
    {AW_TYPE_NAME("STATE_SNAPSHOT"), NULL, 0, CLOSES_LANE | PASSED_ON, AW_EDIT_STATE},
    {AW_TYPE_NAME("STATE_DELTA"), NULL, 0, CLOSES_LANE | PASSED_ON, AW_EDIT_PATCH_STATE},
    {AW_TYPE_NAME("MESSAGES_SNAPSHOT"), aw_ag_messages_snapshot, 0, NEEDS_RUN | PASSED_ON,
     AW_EDIT_MESSAGES},
    {AW_TYPE_NAME("ACTIVITY_SNAPSHOT"), NULL, 0, PASSED_ON, AW_EDIT_ACTIVITY},
    {AW_TYPE_NAME("ACTIVITY_DELTA"), NULL, 0, PASSED_ON, AW_EDIT_PATCH_ACTIVITY},
    {AW_TYPE_NAME("SUBAGENT_STARTED"), aw_ag_agent_started, AG_AGENT, PASSED_ON, 0},
    {AW_TYPE_NAME("SUBAGENT_FINISHED"), aw_ag_agent_ended, AG_AGENT, CLOSES_LANE | PASSED_ON, 0},
    {AW_TYPE_NAME("SUBAGENT_ERROR"), aw_ag_agent_ended, AG_AGENT, CLOSES_LANE | PASSED_ON, 0},
    {AW_TYPE_NAME("RAW"), NULL, 0, PASSED_ON, 0},
    {AW_TYPE_NAME("CUSTOM"), custom, 0, CLOSES_LANE | PASSED_ON, 0},
    {AW_TYPE_NAME("THINKING_START"), aw_ag_start, AG_SPAN, CLOSES_LANE | RETIRED, 0},
    {AW_TYPE_NAME("THINKING_END"), aw_ag_end, AG_SPAN, CLOSES_LANE | RETIRED, 0},
    {AW_TYPE_NAME("THINKING_TEXT_MESSAGE_START"), aw_ag_start, AG_REASONING, ITEM | RETIRED,
     AW_EDIT_DETAILS},
    {AW_TYPE_NAME("THINKING_TEXT_MESSAGE_CONTENT"), aw_ag_content, AG_REASONING, ITEM | RETIRED,
     AW_EDIT_DETAILS},
    {AW_TYPE_NAME("THINKING_TEXT_MESSAGE_END"), aw_ag_end, AG_REASONING, CLOSES_LANE | RETIRED,
     AW_EDIT_DETAILS},
};

static bool recognises(aw_token *record)
{
    aw_token *type = aw_tape_member(record, "type");

    /* Other protocols have a few of the same names in lower case. */
    return AW_FIND_TYPE(type, types) ||
           ((aw_tape_member(record, "threadId") || aw_tape_member(record, "thread_id")) &&
            AW_FIND_RESEMBLING_TYPE(type, types));
}

static void take_unlisted(ag_ui *ag, aw_token *record, aw_token *name)
{
    aw_decoder *decoder = &ag->base;

    if (aw_str_is(decoder->queue->frame->record.event, "error") && !aw_ag_is_linting(ag)) {
        aw_ag_server_error(ag, record);
        return;
    }
    AW_REPORT_TYPE(decoder, record, types);
    aw_sink_other(decoder->sink, aw_text_of(decoder, name), record);
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    ag_ui *ag = (ag_ui *)decoder;
    aw_token *name = aw_tape_member(record, "type");
    const struct event_type *type = AW_FIND_TYPE(name, types);

    if (!type) {
        take_unlisted(ag, record, name);
        aw_sink_edit(decoder->sink, &(aw_edit){.kind = AW_EDIT_NONE});
        return AW_DECODED_ANY;
    }
    ag_event event = {record,
                      type->name,
                      aw_text_field(decoder, record, "subagentRunId"),
                      type->set,
                      .retired = type->traits & RETIRED,
                      .edit = type->edit};
    /* Owners can clash only once there is a sub-agent. */
    ag->has_agents |= event.agent.data != NULL;
    bool is_aside = (type->traits & CLOSES_LANE) && ag->phase == AG_IN_RUN && !ag->first_lane &&
                    !(ag->has_agents && aw_ag_is_linting(ag));
    if (!(type->traits & LIFECYCLE) && ag->phase != AG_IN_RUN)
        aw_ag_check_in_run(ag, &event, type->traits & NEEDS_RUN);
    if (event.retired)
        aw_report(decoder->queue, AW_RULE_RETIRED, name, "%s is retired", type->name.data);
    if (event.agent.data && type->set != AG_AGENT && aw_ag_is_linting(ag))
        aw_ag_advise_on_agent(ag, &event);
    bool closed_lane =
        ag->first_lane && (type->traits & CLOSES_LANE) && aw_ag_close_lane(ag, event.agent);
    if (type->handle)
        type->handle(ag, &event);
    bool is_delta = event.repeatable && !closed_lane;
    bool folds = decoder->queue->wanted & AW_WANT_EDITS;
    if (is_delta && !(folds && aw_tape_member(record, "metadata")))
        return AW_DECODED_DELTA;
    if (folds || (type->traits & PASSED_ON))
        aw_ag_edit(ag, &event);
    if (type->traits & PASSED_ON)
        aw_sink_other(decoder->sink, type->name, record);
    return is_aside && !is_delta ? AW_DECODED_ASIDE : AW_DECODED_ANY;
}

static aw_frame_role role_of(aw_decoder *decoder, const aw_frame *frame)
{
    ag_ui *ag = (ag_ui *)decoder;
    aw_str name = frame->record.event;

    if (!name.data)
        return AW_ROLE_CONTENT;
    const struct event_type *type = AW_FIND_TYPE(aw_tape_member(frame->root, "type"), types);
    if (aw_str_is(name, "ag_ui")) {
        ag->introspection = true;
        if (type && (type->traits & LIFECYCLE))
            return AW_ROLE_LIFECYCLE;
        if (type && type->handle == aw_ag_messages_snapshot)
            return AW_ROLE_RECOVERY;
        /* The official client drops no duplicates. */
        return aw_ag_is_linting(ag) ? AW_ROLE_CONTENT : AW_ROLE_SEQUENCED;
    }
    if (type || aw_str_is(name, "error"))
        return AW_ROLE_CONTENT;
    return ag->introspection || aw_str_is(name, "heartbeat") || aw_str_is(name, "ping")
               ? AW_ROLE_HEARTBEAT
               : AW_ROLE_CONTENT;
}

static void release(aw_decoder *decoder)
{
    ag_ui *ag = (ag_ui *)decoder;

    aw_ag_free_lanes(ag);
    aw_ag_free_documents(ag);
    for (ag_set set = 0; set < AG_SETS; set++)
        aw_map_free(decoder->heap, &ag->open[set]);
    aw_map_free(decoder->heap, &ag->step_depths);
    aw_map_free(decoder->heap, &ag->missed_calls);
    aw_recent_free(decoder->heap, &ag->owners);
    aw_buf_free(decoder->heap, &ag->scratch);
}

extern const aw_lint_profile aw_ag_ui_lint;

const aw_dialect aw_ag_ui_dialect = {
    .info = {.name = "ag-ui", .can_write = true},
    .state_size = sizeof(ag_ui),
    .markers = AW_KEYS("TOOL_CALL_", "TEXT_MESSAGE_", "toolCallId", "\"delta\""),
    .restates_calls = true,
    .recognises = recognises,
    .decode = decode,
    .role_of = role_of,
    .finish = aw_ag_finish,
    .release = release,
    .time_key = "timestamp",
    .error_type = "RUN_ERROR",
    .lint = &aw_ag_ui_lint,
    .mutation =
        {
            .envelopes = AW_KEYS("outcome", "usage"),
            .payloads = AW_KEYS("delta"),
            .one_offs = AW_KEYS("metadata", "rawEvent"),
            .owner = AW_KEYS("toolCallId"),
            .closing_type = "TOOL_CALL_CHUNK",
            .only_lf = true,
            .quirks = AW_QUIRK(CALL_RESENT),
            .error_record = {"{\"type\":\"RUN_ERROR\",\"message\":\"Overloaded\"}", "RUN_ERROR"},
        },
};
