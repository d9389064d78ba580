#include "dialect/openai_responses/items.h"

#include "dialect/openai_responses/tools.h"
#include "dialect/provider.h"

static const aw_item_type item_types[] = {
    {AW_TYPE_NAME("function_call"), AW_ITEM_CALL, "arguments", NULL, NULL},
    {AW_TYPE_NAME("message"), AW_ITEM_MESSAGE, NULL, NULL, NULL},
    {AW_TYPE_NAME("reasoning"), AW_ITEM_REASONING, NULL, NULL, NULL},
    {AW_TYPE_NAME("custom_tool_call"), AW_ITEM_FREE_CALL, "input", NULL, NULL},
    {AW_TYPE_NAME("mcp_call"), AW_ITEM_CALL, "arguments", "output", NULL},
    {AW_TYPE_NAME("web_search_call"), AW_ITEM_CALL, "action", "results", "web_search"},
    {AW_TYPE_NAME("file_search_call"), AW_ITEM_CALL, "queries", "results", "file_search"},
    {AW_TYPE_NAME("code_interpreter_call"), AW_ITEM_FREE_CALL, "code", "outputs",
     "code_interpreter"},
    {AW_TYPE_NAME("image_generation_call"), AW_ITEM_FREE_CALL, "revised_prompt", "result",
     "image_generation"},
    {AW_TYPE_NAME("tool_search_call"), AW_ITEM_CALL, "arguments", "output", "tool_search"},
    {AW_TYPE_NAME("program"), AW_ITEM_FREE_CALL, "code", "result", "program"},
    {AW_TYPE_NAME("program_output"), AW_ITEM_RESULT, NULL, "result", NULL},
};

static const aw_item_type other_type = {.kind = AW_ITEM_OTHER};

const aw_item_type *aw_item_type_of(aw_token *object)
{
    const aw_item_type *type = AW_FIND_TYPE(aw_tape_get(object, "type"), item_types);

    if (!type || (type->tool && aw_tape_equals(aw_tape_get(object, "execution"), "client")))
        return &other_type;
    return type;
}

/* `call_id` is what a result must quote; the calls that a server runs may have only `id`. */
static aw_str call_id_of(aw_reply *reply, aw_token *object)
{
    aw_str id = aw_reply_word(reply, aw_tape_get(object, "call_id"));

    return id.len ? id : aw_reply_word(reply, aw_tape_get(object, "id"));
}

/* Finding and opening */

/* Item ids change from event to event on some servers, so they serve only without an index. */
aw_output_item *aw_item_find(aw_reply *reply, aw_token *event, aw_item_kind kind)
{
    aw_heap *heap = reply->decoder.heap;
    int64_t index = 0;

    if (aw_tape_int(aw_tape_get(event, "output_index"), &index))
        return aw_slots_find(heap, &reply->slots, index);
    aw_token *object = aw_tape_get(event, "item");
    aw_str id =
        aw_reply_word(reply, object ? aw_tape_get(object, "id") : aw_tape_get(event, "item_id"));
    aw_output_item *found = id.len ? aw_slots_named(heap, &reply->slots, id) : NULL;
    if (found)
        return found;
    found = aw_slots_last(&reply->slots);
    return found && found->slot.open && found->kind == kind ? found : NULL;
}

aw_output_item *aw_item_find_call(aw_reply *reply, const aw_item_type *type, aw_token *object)
{
    aw_str id = aw_item_is_call(type->kind) ? call_id_of(reply, object) : AW_NO_STR;
    aw_output_item *item = id.len ? aw_slots_named(reply->decoder.heap, &reply->slots, id) : NULL;

    return item && item->kind == type->kind ? item : NULL;
}

static void name_item(aw_reply *reply, aw_output_item *item, aw_str id)
{
    if (id.len)
        aw_slots_name(reply->decoder.heap, &reply->slots, item, id);
}

aw_output_item *aw_item_new(aw_reply *reply, aw_token *event, aw_item_kind kind)
{
    int64_t index = 0;
    bool indexed = aw_tape_int(aw_tape_get(event, "output_index"), &index);
    aw_output_item *item =
        aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *item, indexed ? &index : NULL);

    aw_reply_stir(reply);
    if (!item)
        return NULL;
    item->kind = kind;
    item->is_late = !event;
    if (event && !indexed)
        name_item(reply, item, aw_reply_word(reply, aw_tape_get(aw_tape_get(event, "item"), "id")));
    return item;
}

void aw_item_open_call(aw_reply *reply, aw_output_item *item, aw_str id, aw_str name,
                       bool is_server)
{
    bool is_free = item->kind == AW_ITEM_FREE_CALL;

    name_item(reply, item, id);
    item->slot.item = aw_reply_open_call(
        reply, id, name, (is_server ? AW_CALL_SERVER : 0) | (is_free ? AW_CALL_FREE_TEXT : 0));
    if (is_free)
        aw_sink_append_text(reply->decoder.sink, item->slot.item, AW_STR("\""));
}

static aw_str tool_of(aw_reply *reply, const aw_item_type *type, aw_token *object)
{
    return type->tool ? aw_str_from(type->tool) : aw_reply_word(reply, aw_tape_get(object, "name"));
}

aw_output_item *aw_item_open(aw_reply *reply, aw_token *event, const aw_item_type *type,
                             aw_token *object)
{
    aw_output_item *item = aw_item_new(reply, event, type->kind);

    if (item && aw_item_is_call(type->kind))
        aw_item_open_call(reply, item, call_id_of(reply, object), tool_of(reply, type, object),
                          type->output);
    return item;
}

aw_item aw_item_message(aw_responses *state, aw_output_item *item)
{
    if (item->slot.item)
        return item->slot.item;
    bool is_text = item->kind == AW_ITEM_MESSAGE;
    aw_message message = {.kind = is_text ? AW_MESSAGE_TEXT : AW_MESSAGE_REASONING,
                          .provisional = item->headless};

    *(is_text ? &state->has_text : &state->has_reasoning) = true;
    aw_reply_stir(&state->reply);
    item->slot.item = aw_sink_message_open(state->reply.decoder.sink, &message);
    aw_sink_message_keep(state->reply.decoder.sink, item->slot.item);
    return item->slot.item;
}

/* Stating a whole */

static void restate(aw_reply *reply, const aw_output_item *item, aw_str text, const aw_token *where)
{
    if (aw_sink_restate(reply->decoder.sink, item->slot.item, text) && !item->headless &&
        !item->slot.seeded)
        AW_REPLY_REPORT(reply, AW_RULE_CALL_CORRECTED, where,
                        "a done event contradicts the call's deltas, and stands");
}

/* Free text gets its closing quote only when the call closes normally. */
void aw_item_state_input(aw_reply *reply, aw_output_item *item, aw_token *input, bool is_built_in)
{
    aw_sink *sink = reply->decoder.sink;
    bool is_text = aw_tape_is(input, AW_TOKEN_STRING);

    /* Some gateways leave the text out of their done events. */
    if (!input || (is_text && !input->len))
        return;
    item->stated = true;
    if (is_text && item->kind == AW_ITEM_FREE_CALL) {
        restate(reply, item, (aw_str){input->text - 1, (size_t)input->len + 1}, input);
    } else if (is_text) {
        restate(reply, item, aw_text_of(&reply->decoder, input), input);
    } else {
        aw_sink_restate(sink, item->slot.item, AW_STR(""));
        if (is_built_in)
            aw_sink_call_value(sink, item->slot.item, input);
        else
            aw_reply_add_arguments(reply, item->slot.item, input, AW_TOKEN_STRING);
    }
}

/* Closing */

void aw_item_close(aw_reply *reply, aw_output_item *item, aw_closing closing)
{
    aw_sink *sink = reply->decoder.sink;

    item->slot.open = false;
    if (!aw_item_is_call(item->kind)) {
        aw_sink_message_close(sink, item->slot.item);
        return;
    }
    if (item->headless && !item->stated)
        aw_sink_call_spoil(sink, item->slot.item, "the start of the arguments may be missing");
    if (item->kind == AW_ITEM_FREE_CALL && closing == AW_CLOSE_NORMAL)
        aw_sink_append_text(sink, item->slot.item, AW_STR("\""));
    aw_sink_call_close(sink, item->slot.item, closing);
}

static void take_result(aw_reply *reply, aw_item call, const aw_item_type *type, aw_token *object)
{
    aw_token *error = aw_tape_get(object, "error");
    aw_token *output = aw_is_error(error) ? error : aw_tape_get(object, type->output);
    bool failed = aw_is_error(error) || aw_tape_equals(aw_tape_get(object, "status"), "failed");

    if (output || failed)
        aw_sink_result(reply->decoder.sink, call, call_id_of(reply, object),
                       aw_text_or_json(&reply->decoder, output), failed);
}

static void take_late_result(aw_reply *reply, const aw_item_type *type, aw_token *object)
{
    aw_str id = call_id_of(reply, object);

    take_result(reply, id.len ? aw_sink_call_waiting(reply->decoder.sink, id) : 0, type, object);
}

static void finish_call(aw_reply *reply, aw_output_item *item, const aw_item_type *type,
                        aw_token *object)
{
    aw_token *status = aw_tape_get(object, "status");
    aw_str id = call_id_of(reply, object);
    bool cut = aw_tape_equals(status, "incomplete") ||
               (aw_reply_closing(reply) == AW_CLOSE_CUT && !aw_tape_equals(status, "completed"));

    if (item->headless)
        name_item(reply, item, id);
    aw_sink_call_identify(reply->decoder.sink, item->slot.item, id, tool_of(reply, type, object));
    aw_item_state_input(reply, item, aw_tape_get(object, type->input), type->tool);
    aw_item_close(reply, item, cut ? AW_CLOSE_CUT : AW_CLOSE_NORMAL);
    if (type->output)
        take_result(reply, item->slot.item, type, object);
}

/* A provisional message would be held back by consumers that cannot take text back, for the sake
 * of a contradiction that hardly ever comes. */
static void state_text(aw_responses *state, aw_output_item *item, aw_str text, aw_token *where)
{
    aw_sink *sink = state->reply.decoder.sink;

    if (!item->headless && !aw_str_starts_with(text, aw_sink_text(sink, item->slot.item))) {
        AW_REPLY_REPORT(&state->reply, AW_RULE_TEXT_CORRECTED, where,
                        "a message's final text contradicts its deltas, and is given anew");
        aw_sink_message_close(sink, item->slot.item);
        item->slot.item = 0;
    }
    aw_sink_restate(sink, aw_item_message(state, item), text);
}

static void finish_message(aw_responses *state, aw_output_item *item, aw_token *object)
{
    aw_reply *reply = &state->reply;
    aw_token *content = aw_tape_get(object, "content");
    aw_str text = aw_joined_text(&reply->decoder, content);

    if (text.len)
        state_text(state, item, aw_queue_repair(reply->decoder.queue, text), content);
    for (aw_token *part = aw_tape_first_item(content); part && !state->has_refusal;
         part = aw_tape_next_item(part))
        aw_reply_say(reply, AW_MESSAGE_REFUSAL, aw_tape_get(part, "refusal"));
}

void aw_item_break_paragraph(aw_responses *state, aw_output_item *item)
{
    aw_sink *sink = state->reply.decoder.sink;

    if (item->part_start)
        aw_sink_append_text(sink, item->slot.item, AW_STR("\n\n"));
    item->part_start = aw_sink_text(sink, aw_item_message(state, item)).len;
}

static void add_paragraphs(aw_decoder *decoder, aw_buf *whole, aw_token *parts)
{
    for (aw_token *part = aw_tape_first_item(parts); part; part = aw_tape_next_item(part)) {
        aw_str text = aw_text_field(decoder, part, "text");
        if (text.len && whole->len)
            aw_buf_append(decoder->heap, whole, AW_STR("\n\n"));
        if (text.len)
            aw_buf_append(decoder->heap, whole, text);
    }
}

/* Returns whether the parts of these two lists, which may be NULL, hold what has been said. */
static bool state_reasoning(aw_responses *state, aw_output_item *item, aw_token *first,
                            aw_token *second)
{
    aw_decoder *decoder = &state->reply.decoder;
    aw_buf joined = {0};

    add_paragraphs(decoder, &joined, first);
    add_paragraphs(decoder, &joined, second);
    aw_str whole = joined.len ? aw_queue_repair(decoder->queue, aw_buf_view(&joined)) : AW_NO_STR;
    aw_str said = aw_sink_text(decoder->sink, item->slot.item);
    bool fits =
        whole.len && (aw_str_starts_with(whole, said) || aw_item_missed_start(item, said, whole));
    if (fits)
        aw_sink_restate(decoder->sink, aw_item_message(state, item), whole);
    aw_buf_free(decoder->heap, &joined);
    return fits;
}

/* A server may stream the reasoning or its summary, and give the other or both at the end. */
static void finish_reasoning(aw_responses *state, aw_output_item *item, aw_token *object)
{
    aw_token *content = aw_tape_get(object, "content");
    aw_token *summary = aw_tape_get(object, "summary");
    bool was_streamed = aw_sink_text(state->reply.decoder.sink, item->slot.item).len;

    if (!was_streamed || !(state_reasoning(state, item, content, NULL) ||
                           state_reasoning(state, item, summary, NULL)))
        state_reasoning(state, item, content, summary);
    state->has_reasoning = true;
    aw_reply_sign(&state->reply, item->slot.item, aw_tape_get(object, "encrypted_content"));
}

static void finish_other(aw_reply *reply, aw_token *object)
{
    aw_str type = aw_text_of(&reply->decoder, aw_need_string(&reply->decoder, object, "type"));

    if (!type.data) {
        aw_sink_lose_call(reply->decoder.sink);
        return;
    }
    if (aw_str_is(type, "tool_search_output"))
        aw_responses_declare_tools(&reply->decoder, aw_tape_get(object, "tools"));
    if (aw_str_ends_with(type, AW_STR("_call")) || aw_str_is(type, "mcp_approval_request"))
        AW_REPLY_REPORT(reply, AW_RULE_BUILT_IN_CALL, object,
                        "an item of type \"%.*s\" may need the client, and is not read as a call",
                        AW_QUOTED(type));
    aw_reply_pass_on(reply, type, object);
}

void aw_item_finish(aw_responses *state, aw_output_item *item, const aw_item_type *type,
                    aw_token *object)
{
    aw_reply *reply = &state->reply;

    if (aw_item_is_call(type->kind)) {
        finish_call(reply, item, type, object);
        return;
    }
    if (type->kind == AW_ITEM_MESSAGE)
        finish_message(state, item, object);
    else if (type->kind == AW_ITEM_REASONING)
        finish_reasoning(state, item, object);
    else if (type->kind == AW_ITEM_RESULT)
        take_late_result(reply, type, object);
    else
        finish_other(reply, object);
    aw_item_close(reply, item, AW_CLOSE_NORMAL);
}
