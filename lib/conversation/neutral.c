/* Folds the events of a dialect that has no messages of AG-UI's kind. */
#include "conversation/conversation.h"

static aw_post *add_message(aw_conversation *c, aw_role role, aw_str id, aw_str agent)
{
    if (!id.len || aw_thread_message(&c->thread, id))
        id = aw_conversation_invent_id(c);
    return aw_thread_add_message(&c->thread, role, id, agent);
}

static void keep_open(aw_conversation *c, aw_map *open, uint64_t index, aw_post *post)
{
    aw_map_value *place = aw_map_put(&c->heap, open, AW_NUMBER_KEY(index));

    if (place)
        place->pointer = post;
}

static void start_message(aw_conversation *c, const aw_message *about)
{
    aw_role role =
        about->kind == AW_MESSAGE_REASONING ? AW_BY_REASONING : aw_role_named(about->role);
    bool joins_calls = role == AW_BY_ASSISTANT && c->turn && !c->turn->has_text;
    aw_post *message = joins_calls ? c->turn
                                   : add_message(c, role == AW_BY_NOBODY ? AW_BY_USER : role,
                                                 about->id, about->agent);

    if (!message)
        return;
    message->has_text = true;
    if (role != AW_BY_REASONING)
        c->turn = role == AW_BY_ASSISTANT ? message : NULL;
    keep_open(c, &c->open_messages, about->index, message);
}

static void start_call(aw_conversation *c, const aw_call *call)
{
    if (!c->turn)
        c->turn = add_message(c, AW_BY_ASSISTANT, aw_call_message_id(call), aw_call_agent(call));
    keep_open(c, &c->open_calls, aw_call_index(call),
              aw_thread_add_call(&c->thread, c->turn, AW_NO_STR));
}

/* A dialect may learn the id and the name late. */
static void identify_call(aw_conversation *c, aw_post *post, const aw_call *call)
{
    aw_str id = aw_call_id(call);
    aw_str name = aw_call_name(call);

    if (post->labels[AW_LABEL_ID])
        return;
    aw_post_set_label(&c->heap, post, AW_LABEL_ID, id.len ? id : aw_conversation_invent_id(c));
    aw_post_set_label(&c->heap, post, AW_LABEL_NAME, name.data ? name : AW_STR(""));
    aw_thread_index_call(&c->thread, post);
}

static void add_result(aw_conversation *c, const aw_post *call, const aw_event *event)
{
    aw_str call_id = call ? aw_post_label(call, AW_LABEL_ID) : event->name;
    aw_post *result = aw_thread_add_result(&c->thread, aw_conversation_invent_id(c),
                                           call_id.data ? call_id : AW_STR(""));

    c->turn = NULL;
    if (!result)
        return;
    aw_post_edit_text(&c->heap, result, 0, event->text);
    if (event->is_error)
        aw_post_set_label(&c->heap, result, AW_LABEL_ERROR, event->text);
}

/* These two are for an event of a message or a call. */
static aw_map *open_like(aw_conversation *c, const aw_event *event)
{
    return event->message ? &c->open_messages : &c->open_calls;
}

static uint64_t index_of(const aw_event *event)
{
    return event->message ? event->message->index : aw_call_index(event->call);
}

static void change_post(aw_conversation *c, aw_post *post, const aw_event *event)
{
    switch (event->kind) {
    case AW_EVENT_TEXT:
    case AW_EVENT_REASONING:
    case AW_EVENT_CALL_DELTA:
        aw_post_edit_text(&c->heap, post, event->keep, event->text);
        break;
    case AW_EVENT_SIGNATURE:
        aw_post_set_label(&c->heap, post, AW_LABEL_ENCRYPTED, event->text);
        break;
    case AW_EVENT_CALL:
        identify_call(c, post, event->call);
        break;
    case AW_EVENT_MESSAGE_END:
    case AW_EVENT_CALL_DONE:
        aw_map_remove(&c->heap, open_like(c, event), AW_NUMBER_KEY(index_of(event)));
        break;
    default:
        break;
    }
}

void aw_fold_neutral(aw_conversation *c, const aw_event *event)
{
    aw_post *post = NULL;

    aw_arena_reset(&c->heap, &c->arena);
    if (event->message || event->call)
        post = aw_post_in(&c->heap, open_like(c, event), AW_NUMBER_KEY(index_of(event)));

    if (event->kind == AW_EVENT_RUN_START)
        c->turn = NULL;
    else if (event->kind == AW_EVENT_MESSAGE_START && event->message)
        start_message(c, event->message);
    else if (event->kind == AW_EVENT_CALL_START)
        start_call(c, event->call);
    else if (event->kind == AW_EVENT_RESULT)
        add_result(c, post, event);
    else if (post)
        change_post(c, post, event);
}
