/* Folds the events of every dialect. An event whose record has an edit goes where its ids say.
 * Without one, ids may be missing or come twice, so it goes to the turn that is under way. */
#include "conversation/conversation.h"

#include "json/spell.h"

static uint64_t key_of(const aw_event *event)
{
    return event->message ? 2 * event->message->index : 2 * aw_call_index(event->call) + 1;
}

static void keep_open(aw_conversation *c, const aw_event *start, aw_stored *stored)
{
    c->latest = c->closed_reasoning = NULL;
    aw_index_put(&c->heap, &c->open, AW_NUMBER_KEY(key_of(start)), stored, true);
}

/* The message or call that an event is about, or NULL. Most deltas go where the last one went. */
static aw_stored *subject_of(aw_conversation *c, const aw_event *event)
{
    if (!event->message && !event->call)
        return NULL;
    uint64_t key = key_of(event);
    if (c->latest && key == c->latest_key)
        return c->latest;
    c->latest_key = key;
    c->latest = aw_index_get(&c->heap, &c->open, AW_NUMBER_KEY(key));
    if (!c->latest) /* A snapshot has replaced it, or brought it. */
        c->latest = aw_conversation_find(
            c, !event->message, event->message ? event->message->id : aw_call_id(event->call));
    return c->latest;
}

static aw_stored *add_message(aw_conversation *c, aw_role role, aw_str id, aw_str agent)
{
    if (!id.len || aw_thread_message(&c->thread, id))
        id = aw_thread_invent_id(&c->thread);
    return aw_thread_add_message(&c->thread, role, id, agent);
}

static aw_role role_of(const aw_message *about)
{
    return about->kind == AW_MESSAGE_REASONING ? AW_BY_REASONING : aw_role_named(about->role);
}

static aw_stored *start_named_message(aw_conversation *c, const aw_message *about,
                                      const aw_edit *edit)
{
    aw_role role = role_of(about) <= AW_BY_REASONING ? role_of(about) : AW_BY_ASSISTANT;
    aw_str id = about->id.data ? about->id : aw_thread_invent_id(&c->thread);

    if (!about->id.data)
        aw_buf_set(&c->heap, &c->unnamed, id);
    if (aw_thread_message(&c->thread, id))
        return aw_conversation_find(c, false, id);
    aw_stored *message = aw_thread_add_message(&c->thread, role, id, about->agent);
    if (!message)
        return NULL;
    message->has_text = true;
    aw_stored_set_label(&c->heap, message, AW_LABEL_NAME,
                        role == AW_BY_REASONING ? AW_NO_STR : edit->name);
    aw_fold_metadata(c, message, edit);
    return message;
}

/* Sub-agents speak between the messages and calls of others. */
static bool has_turn(const aw_conversation *c, aw_str agent)
{
    return c->turn && aw_str_equal(aw_stored_label(c->turn, AW_LABEL_AGENT), agent);
}

static aw_stored *start_message_in_turn(aw_conversation *c, const aw_message *about)
{
    aw_role role = role_of(about) == AW_BY_NOBODY ? AW_BY_USER : role_of(about);
    bool joins_calls = role == AW_BY_ASSISTANT && has_turn(c, about->agent) && !c->turn->has_text;
    aw_stored *message = joins_calls ? c->turn : add_message(c, role, about->id, about->agent);

    if (message)
        message->has_text = true;
    if (role != AW_BY_REASONING)
        c->turn = role == AW_BY_ASSISTANT ? message : NULL;
    return message;
}

static aw_stored *holder_named_by(aw_thread *thread, const aw_call *call)
{
    aw_str parent_id = aw_call_message_id(call);
    aw_stored *parent = parent_id.len ? aw_thread_message(thread, parent_id) : NULL;

    if (parent && parent->role == AW_BY_ASSISTANT)
        return parent;
    aw_str id = parent_id.len && !parent ? parent_id : aw_call_id(call);
    return aw_thread_add_message(thread, AW_BY_ASSISTANT, id,
                                 aw_thread_message(thread, id) ? AW_NO_STR : aw_call_agent(call));
}

/* A dialect may learn the id and the name late. */
static void identify_call(aw_conversation *c, aw_stored *stored, aw_str id, const aw_call *call)
{
    aw_str name = aw_call_name(call);
    aw_buf metadata = {0};

    aw_stored_set_label(&c->heap, stored, AW_LABEL_NAME, name.data ? name : AW_STR(""));
    if (stored->labels[AW_LABEL_ID])
        return;
    aw_stored_set_label(&c->heap, stored, AW_LABEL_ID, id);
    aw_thread_index_call(&c->thread, stored);
    if (!aw_call_namespace(call).len)
        return;
    /* A printed call has no member for it. */
    aw_buf_append(&c->heap, &metadata, AW_STR("{\"namespace\":"));
    aw_json_append_string(&c->heap, &metadata, aw_call_namespace(call));
    aw_buf_push(&c->heap, &metadata, '}');
    aw_stored_merge_metadata(&c->nodes, stored, aw_conversation_parse(c, aw_buf_view(&metadata)));
    aw_buf_free(&c->heap, &metadata);
}

static aw_stored *start_named_call(aw_conversation *c, const aw_call *call, const aw_edit *edit)
{
    aw_stored *stored = aw_thread_call(&c->thread, aw_call_id(call));

    if (!stored && !(stored = aw_stored_add_call(&c->heap, holder_named_by(&c->thread, call))))
        return NULL;
    stored->restarted = true;
    identify_call(c, stored, aw_call_id(call), call);
    aw_fold_metadata(c, stored, edit);
    return stored;
}

static aw_stored *start_call_in_turn(aw_conversation *c, const aw_call *call)
{
    if (!has_turn(c, aw_call_agent(call)))
        c->turn = add_message(c, AW_BY_ASSISTANT, aw_call_message_id(call), aw_call_agent(call));
    return aw_stored_add_call(&c->heap, c->turn);
}

static bool awaits_signature(const aw_stored *message)
{
    return message->role == AW_BY_REASONING && message->text.len &&
           !message->labels[AW_LABEL_ENCRYPTED];
}

static void end_message(aw_conversation *c, aw_stored *message, const aw_message *about)
{
    if (!about->id.data)
        c->unnamed.len = 0;
    /* The assistant's next text then goes into the same message. */
    if (about->withdrawn) {
        message->text.len = 0;
        message->has_text = message->role != AW_BY_ASSISTANT;
    }
    if (!awaits_signature(message))
        return;
    c->closed_reasoning = message;
    if (!c->unsigned_reasoning)
        c->unsigned_reasoning = message;
}

/* What a signature signs if it names nothing, by the rule of write/signatures.c. */
static aw_stored *take_unsigned(aw_conversation *c)
{
    aw_stored *closed = c->closed_reasoning;

    c->closed_reasoning = NULL;
    while (c->unsigned_reasoning && !awaits_signature(c->unsigned_reasoning))
        c->unsigned_reasoning = c->unsigned_reasoning->later;
    return closed ? closed : c->unsigned_reasoning;
}

/* A signature with no place of its own becomes reasoning with no text. */
static aw_stored *signed_in_turn(aw_conversation *c, const aw_event *event)
{
    aw_stored *stored = event->message || event->call ? subject_of(c, event) : take_unsigned(c);
    aw_str held = stored ? aw_stored_label(stored, AW_LABEL_ENCRYPTED) : AW_NO_STR;

    if (stored && (!held.data || aw_str_equal(held, event->text)))
        return stored;
    stored = add_message(c, AW_BY_REASONING, AW_NO_STR, AW_NO_STR);
    if (stored)
        stored->has_text = true;
    return stored;
}

static void sign(aw_conversation *c, const aw_event *event, const aw_edit *edit)
{
    aw_stored *stored =
        edit ? aw_conversation_find(c, edit->is_call, edit->id) : signed_in_turn(c, event);

    if (stored)
        aw_stored_set_label(&c->heap, stored, AW_LABEL_ENCRYPTED, event->text);
}

static void add_result(aw_conversation *c, const aw_event *event, const aw_edit *edit)
{
    const aw_stored *call = subject_of(c, event);
    aw_str call_id = call ? aw_stored_label(call, AW_LABEL_ID) : event->name;
    aw_str id = edit && edit->id.data ? edit->id : aw_thread_invent_id(&c->thread);
    aw_stored *result = aw_thread_result(&c->thread, id, call_id.data ? call_id : AW_STR(""));

    c->turn = c->closed_reasoning = c->unsigned_reasoning = NULL;
    if (edit) {
        aw_fold_content(c, result, edit);
    } else if (result) {
        aw_stored_edit_text(&c->heap, result, 0, event->text);
        if (event->is_error)
            aw_stored_set_label(&c->heap, result, AW_LABEL_ERROR, event->text);
    }
}

static void change(aw_conversation *c, aw_stored *stored, const aw_event *event)
{
    aw_event_kind kind = event->kind;

    if (kind == AW_EVENT_TEXT || kind == AW_EVENT_REASONING || kind == AW_EVENT_CALL_DELTA) {
        /* A message that restarted, or that a snapshot gave, has more text than `keep` knows. */
        aw_stored_edit_text(&c->heap, stored,
                            event->rewrites || stored->restarted ? event->keep : UINT64_MAX,
                            event->text);
        stored->restarted = false;
    } else if (kind == AW_EVENT_CALL && !stored->labels[AW_LABEL_ID]) {
        aw_str id = aw_call_id(event->call);
        identify_call(c, stored, id.len ? id : aw_thread_invent_id(&c->thread), event->call);
    } else if (kind == AW_EVENT_MESSAGE_END || kind == AW_EVENT_CALL_DONE) {
        if (event->message)
            end_message(c, stored, event->message);
        aw_map_remove(&c->heap, &c->open, AW_NUMBER_KEY(key_of(event)));
    }
}

void aw_fold_event(aw_conversation *c, const aw_event *event, const aw_edit *edit)
{
    const aw_message *message = event->message;
    const aw_call *call = event->call;

    if (edit && edit->kind == AW_EDIT_MESSAGES)
        return;
    if (event->kind == AW_EVENT_RUN_START)
        aw_conversation_forget_open(c);
    else if (event->kind == AW_EVENT_MESSAGE_START && message)
        keep_open(c, event,
                  edit ? start_named_message(c, message, edit) : start_message_in_turn(c, message));
    else if (event->kind == AW_EVENT_CALL_START)
        keep_open(c, event, edit ? start_named_call(c, call, edit) : start_call_in_turn(c, call));
    else if (event->kind == AW_EVENT_SIGNATURE)
        sign(c, event, edit);
    else if (event->kind == AW_EVENT_RESULT)
        add_result(c, event, edit);
    else if (subject_of(c, event))
        change(c, c->latest, event);
}
