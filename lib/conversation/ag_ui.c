/* Folds AG-UI. Text and arguments come from the reader's events, since it has expanded the chunks
 * and joined what was cut in two. The rest comes from the record that caused those events,
 * which the reader leaves out if it is a plain delta. */
#include "conversation/conversation.h"

#include "json/tape.h"

typedef enum { NO_ITEM, TEXT, REASONING, CALL } item_kind;

static aw_status run_started(aw_conversation *c, aw_error *error)
{
    (void)error;
    aw_fold_new_messages(c, aw_tape_member(aw_tape_member(c->record, "input"), "messages"));
    return AW_OK;
}

static aw_status result(aw_conversation *c, aw_error *error)
{
    aw_str id = aw_conversation_field(c, "messageId");
    aw_str call_id = aw_conversation_field(c, "toolCallId");
    aw_post *message = aw_thread_result(&c->thread, id, call_id);

    (void)error;
    if (!message && call_id.data)
        message =
            aw_thread_add_result(&c->thread, id.data ? id : aw_conversation_invent_id(c), call_id);
    if (!message)
        return AW_OK;
    aw_post_read_content(&c->nodes, message, c->record);
    aw_post_read_label(&c->heap, message, AW_LABEL_AGENT, c->record);
    aw_post_merge_metadata(&c->nodes, message, c->record);
    return AW_OK;
}

/* The call or the message with this id, unless it is an activity. */
static aw_post *item_with(const aw_conversation *c, bool is_call, aw_str id)
{
    aw_post *post = is_call ? aw_thread_call(&c->thread, id) : aw_thread_message(&c->thread, id);

    return post && post->role != AW_BY_ACTIVITY ? post : NULL;
}

static aw_status encrypted_value(aw_conversation *c, aw_error *error)
{
    aw_post *post = item_with(c, aw_tape_equals(aw_tape_member(c->record, "subtype"), "tool-call"),
                              aw_conversation_field(c, "entityId"));

    (void)error;
    if (post)
        aw_post_read_label(&c->heap, post, AW_LABEL_ENCRYPTED, c->record);
    return AW_OK;
}

#define NAME(literal)                \
    {                                \
        literal, sizeof(literal) - 1 \
    }

/* The most frequent first. */
static const struct aw_record_type {
    aw_str name;
    item_kind item;
    aw_status (*fold)(aw_conversation *c, aw_error *error);
} types[] = {
    {NAME("TOOL_CALL_ARGS"), CALL, NULL},
    {NAME("TEXT_MESSAGE_CONTENT"), TEXT, NULL},
    {NAME("STATE_DELTA"), NO_ITEM, aw_fold_state_delta},
    {NAME("TOOL_CALL_START"), CALL, NULL},
    {NAME("TOOL_CALL_END"), CALL, NULL},
    {NAME("TOOL_CALL_CHUNK"), CALL, NULL},
    {NAME("TOOL_CALL_RESULT"), NO_ITEM, result},
    {NAME("TEXT_MESSAGE_START"), TEXT, NULL},
    {NAME("TEXT_MESSAGE_END"), TEXT, NULL},
    {NAME("TEXT_MESSAGE_CHUNK"), TEXT, NULL},
    {NAME("REASONING_MESSAGE_CONTENT"), REASONING, NULL},
    {NAME("REASONING_MESSAGE_START"), REASONING, NULL},
    {NAME("REASONING_MESSAGE_END"), REASONING, NULL},
    {NAME("REASONING_MESSAGE_CHUNK"), REASONING, NULL},
    {NAME("THINKING_TEXT_MESSAGE_CONTENT"), REASONING, NULL},
    {NAME("THINKING_TEXT_MESSAGE_START"), REASONING, NULL},
    {NAME("THINKING_TEXT_MESSAGE_END"), REASONING, NULL},
    {NAME("REASONING_ENCRYPTED_VALUE"), NO_ITEM, encrypted_value},
    {NAME("RUN_STARTED"), NO_ITEM, run_started},
    {NAME("STATE_SNAPSHOT"), NO_ITEM, aw_fold_state_snapshot},
    {NAME("MESSAGES_SNAPSHOT"), NO_ITEM, aw_fold_messages_snapshot},
    {NAME("ACTIVITY_SNAPSHOT"), NO_ITEM, aw_fold_activity_snapshot},
    {NAME("ACTIVITY_DELTA"), NO_ITEM, aw_fold_activity_delta},
};

static const struct aw_record_type *type_named(aw_str name)
{
    for (size_t i = 0; i < AW_COUNT(types); i++)
        if (aw_str_equal(name, types[i].name))
            return &types[i];
    return NULL;
}

static aw_str lane_key(aw_conversation *c, item_kind kind, aw_str agent)
{
    char *key = aw_arena_take(&c->heap, &c->arena, agent.len + 1);

    if (!key)
        return AW_STR("");
    key[0] = (char)kind;
    if (agent.len)
        memcpy(key + 1, agent.data, agent.len);
    return (aw_str){key, agent.len + 1};
}

static void note_latest(aw_conversation *c, item_kind kind, aw_str agent, aw_post *post)
{
    aw_map_value *place = aw_map_put(&c->heap, &c->latest, lane_key(c, kind, agent));

    if (place)
        place->pointer = post;
    c->touched = post;
}

void aw_fold_finish_record(aw_conversation *c)
{
    item_kind kind = c->type ? c->type->item : NO_ITEM;

    if (kind == NO_ITEM || !aw_tape_member(c->record, "metadata"))
        return;
    aw_str id = aw_conversation_field(c, kind == CALL ? "toolCallId" : "messageId");
    aw_post *post = id.data ? item_with(c, kind == CALL, id) : c->touched;
    if (!id.data && !post)
        post = aw_post_in(&c->heap, &c->latest,
                          lane_key(c, kind, aw_conversation_field(c, "subagentRunId")));
    aw_post_merge_metadata(&c->nodes, post, c->record);
}

static aw_status take_record(aw_conversation *c, aw_str text, aw_error *error)
{
    aw_fold_finish_record(c);
    aw_conversation_parse(c, text);
    c->type = type_named(aw_conversation_field(c, "type"));
    return c->type && c->type->fold ? c->type->fold(c, error) : AW_OK;
}

static aw_str id_of(const aw_conversation *c, const aw_message *about)
{
    return about->id.data ? about->id : aw_buf_view(&c->nameless);
}

static void start_message(aw_conversation *c, const aw_message *about)
{
    aw_role role = c->type->item == REASONING ? AW_BY_REASONING : aw_role_named(about->role);

    if (!about->id.data)
        aw_buf_set(&c->heap, &c->nameless, aw_conversation_invent_id(c));
    aw_str id = id_of(c, about);
    if (!aw_thread_message(&c->thread, id)) {
        bool is_known = role <= AW_BY_DEVELOPER || role == AW_BY_REASONING;
        aw_post *message =
            aw_thread_add_message(&c->thread, is_known ? role : AW_BY_ASSISTANT, id, about->agent);
        if (!message)
            return;
        message->has_text = true;
        if (role != AW_BY_REASONING)
            aw_post_read_label(&c->heap, message, AW_LABEL_NAME, c->record);
    }
    note_latest(c, c->type->item, about->agent, item_with(c, false, id));
}

static aw_post *holder_for(aw_conversation *c, const aw_call *call)
{
    aw_str parent_id = aw_call_message_id(call);
    aw_post *parent = parent_id.len ? aw_thread_message(&c->thread, parent_id) : NULL;

    if (parent && parent->role == AW_BY_ASSISTANT)
        return parent;
    aw_str id = parent_id.len && !parent ? parent_id : aw_call_id(call);
    return aw_thread_add_message(&c->thread, AW_BY_ASSISTANT, id,
                                 aw_thread_message(&c->thread, id) ? AW_NO_STR
                                                                   : aw_call_agent(call));
}

static void start_call(aw_conversation *c, const aw_call *call)
{
    aw_post *post = aw_thread_call(&c->thread, aw_call_id(call));

    if (!post && (post = aw_thread_add_call(&c->thread, holder_for(c, call), aw_call_id(call))))
        aw_thread_index_call(&c->thread, post);
    if (!post)
        return;
    post->restarted = true;
    aw_post_set_label(&c->heap, post, AW_LABEL_NAME, aw_call_name(call));
    note_latest(c, CALL, aw_call_agent(call), post);
}

static void append(aw_conversation *c, aw_post *post, aw_str text)
{
    if (!post)
        return;
    aw_post_edit_text(&c->heap, post, post->restarted ? 0 : UINT64_MAX, text);
    post->restarted = false;
    c->touched = post;
}

/* Most deltas go where the last one went. */
static aw_post *target_of(const aw_conversation *c, bool is_call, aw_str id)
{
    aw_post *last = c->touched;

    if (last && is_call == (last->holder != NULL) &&
        aw_str_equal(id, aw_post_label(last, AW_LABEL_ID)))
        return last;
    return item_with(c, is_call, id);
}

static void take_delta(aw_conversation *c, const aw_event *event)
{
    bool is_call = event->kind == AW_EVENT_CALL_DELTA;

    if (c->type && event->position.offset != c->record_offset) {
        aw_fold_finish_record(c);
        c->type = NULL;
    }
    if (c->type && (c->type->item == NO_ITEM || is_call != (c->type->item == CALL)))
        return;
    append(c, target_of(c, is_call, is_call ? aw_call_id(event->call) : id_of(c, event->message)),
           event->text);
}

aw_status aw_fold_ag_ui(aw_conversation *c, const aw_event *event, aw_error *error)
{
    item_kind kind = c->type ? c->type->item : NO_ITEM;

    if (c->folding == AW_FOLD_STATE)
        return event->kind == AW_EVENT_OTHER && type_named(event->name)
                   ? take_record(c, event->text, error)
                   : AW_OK;
    if (event->kind == AW_EVENT_RECORD) {
        c->record_offset = event->position.offset;
        return take_record(c, event->record->text, error);
    }

    /* A snapshot raises such events as well, but it has been folded whole. */
    if (event->kind == AW_EVENT_MESSAGE_START && (kind == TEXT || kind == REASONING))
        start_message(c, event->message);
    else if (event->kind == AW_EVENT_CALL_START && kind == CALL)
        start_call(c, event->call);
    else if (event->kind == AW_EVENT_TEXT || event->kind == AW_EVENT_REASONING ||
             event->kind == AW_EVENT_CALL_DELTA)
        take_delta(c, event);
    return AW_OK;
}
