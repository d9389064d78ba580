/* Takes the entries of `tool_calls` into their calls. */
#include "dialect/openai_chat/entry.h"

/* What a server that does it once does in every entry. It is reported once a call. */
enum habit {
    HABIT_NO_INDEX = 1 << 0,
    HABIT_REPEATS = 1 << 1,
    HABIT_EMPTY = 1 << 2,
    HABIT_NEW_ID = 1 << 3,
};

static void report_habit(aw_reply *reply, chat_call *call, enum habit habit, aw_rule rule,
                         const aw_token *where, const char *message)
{
    if (call->reported & habit)
        return;
    call->reported |= habit;
    AW_REPLY_REPORT(reply, rule, where, "%s", message);
}

static void register_id(aw_reply *reply, chat_call *call, const chat_entry *entry, aw_str id)
{
    if (aw_slots_named(reply->decoder.heap, &reply->slots, id))
        AW_REPLY_REPORT(reply, AW_RULE_DUPLICATE_ID, entry->id,
                        "two calls of one response have the id \"%.*s\"", AW_QUOTED(id));
    aw_slots_name(reply->decoder.heap, &reply->slots, call, id);
}

/* What a new call's index says of the calls before it. */
static chat_call place_call(aw_reply *reply, const chat_entry *entry)
{
    const chat_call *last = aw_slots_last(&reply->slots);
    const chat_call *displaced =
        entry->index ? aw_slots_find(reply->decoder.heap, &reply->slots, entry->number) : last;
    chat_call call = {.slot.open = true, .number = entry->number};

    if (entry->whole)
        return call;
    if (entry->index && (uint64_t)entry->number != reply->slots.count)
        AW_REPLY_REPORT(reply,
                        displaced || entry->number < 0 ? AW_RULE_CALL_INDEX : AW_RULE_INDEX_GAP,
                        entry->index, "call %zu has the index %lld", reply->slots.count,
                        (long long)entry->number);
    /* Gateways pass on the indexes of Anthropic's blocks, which count text too. */
    call.follows_gap = last && entry->number > 0 && entry->number - 1 > last->number &&
                       !reply->messages[AW_MESSAGE_TEXT] && !reply->messages[AW_MESSAGE_REASONING];
    if (!displaced)
        return call;
    const aw_call *rival = aw_chat_state_of(reply, displaced);
    call.slot.guessed = rival && aw_chat_has_arguments(entry) &&
                        aw_str_equal(aw_call_name(rival), aw_reply_word(reply, entry->name)) &&
                        aw_reply_progress(reply, displaced->slot.item) == AW_TEXT_EMPTY;
    call.displaced = displaced->slot.item;
    call.is_contested = displaced->slot.open && !aw_chat_has_arguments(entry) &&
                        aw_reply_progress(reply, call.displaced) <= AW_TEXT_UNFINISHED &&
                        !aw_chat_may_be_cut(reply, displaced);
    return call;
}

static chat_call *open_call(aw_reply *reply, const chat_entry *entry)
{
    aw_str id = aw_reply_word(reply, entry->id);
    chat_call placed = place_call(reply, entry);
    chat_call *call = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *call,
                                   entry->index ? &entry->number : NULL);

    if (!call)
        return NULL;
    *call = placed;
    if (!entry->legacy && !aw_has_text(entry->type))
        AW_REPLY_REPORT(reply, AW_RULE_SDK_FIELD, entry->object, "a call has no \"type\"");
    if (id.len)
        register_id(reply, call, entry, id);
    call->free_text = entry->free_text;
    call->legacy = entry->legacy;
    call->slot.item = aw_reply_open_call(reply, id, aw_reply_word(reply, entry->name),
                                         call->free_text ? AW_CALL_FREE_TEXT : 0);
    aw_reply_native(reply, AW_NATIVE_BLOCK, 0, call->slot.item, entry->object);
    if (call->free_text)
        aw_sink_append_text(reply->decoder.sink, call->slot.item, AW_STR("\""));
    return call;
}

/* A later entry may supply an id or a name that is missing. Another name may be a piece of the
 * first or replace it, and the call was announced under the first. */
static void check_identity(aw_reply *reply, chat_call *call, const chat_entry *entry)
{
    const aw_call *state = aw_chat_state_of(reply, call);
    aw_str id = aw_reply_word(reply, entry->id);
    aw_str name = aw_reply_word(reply, entry->name);

    if (!state)
        return;
    aw_str known_id = aw_call_id(state);
    aw_str known_name = aw_call_name(state);
    if (aw_is_empty_string(entry->id) || aw_is_empty_string(entry->name) ||
        aw_is_empty_string(entry->type))
        report_habit(reply, call, HABIT_EMPTY, AW_RULE_CALL_HEADER_REPEATED, entry->object,
                     "a later entry of a call has an empty id, type or name");
    if (name.len && known_name.len && !aw_str_equal(name, known_name))
        aw_report_contradiction(&reply->decoder, call->slot.item, entry->name, "name");
    else if (id.len && known_id.len && !aw_str_equal(id, known_id))
        report_habit(reply, call, HABIT_NEW_ID, AW_RULE_CALL_RENAMED, entry->id,
                     "a call's id changes; the first one stands");
    else if ((id.len && known_id.len) || (name.len && known_name.len) || aw_has_text(entry->type))
        report_habit(reply, call, HABIT_REPEATS, AW_RULE_CALL_HEADER_REPEATED, entry->object,
                     "a later entry of a call repeats its id, type or name");

    call->slot.guessed |= (call->reported & HABIT_NEW_ID) != 0;
    if ((!id.len || known_id.len) && (!name.len || known_name.len))
        return;
    AW_REPLY_REPORT(reply, AW_RULE_CALL_HEADER, entry->object,
                    "a call's %s comes after its first entry", known_name.len ? "id" : "name");
    if (id.len && !known_id.len)
        register_id(reply, call, entry, id);
    aw_sink_call_identify(reply->decoder.sink, call->slot.item, id, name);
}

static void add_arguments(aw_reply *reply, chat_call *call, aw_token *arguments)
{
    if (!arguments || aw_is_empty_string(arguments))
        return;
    if (call->free_text && arguments->kind == AW_TOKEN_STRING) {
        /* Left escaped, it is the inside of the one JSON string that stands for the input. */
        aw_reply_mark_uncacheable(reply);
        aw_sink_append_text(reply->decoder.sink, call->slot.item, aw_token_raw(arguments));
        return;
    }
    aw_reply_add_arguments(reply, call->slot.item, arguments, AW_TOKEN_STRING);
    if (!call->growth.broken)
        aw_chat_watch_growth(reply, call->slot.item, &call->growth);
}

static bool is_blank(const chat_entry *entry)
{
    return !aw_has_text(entry->id) && !aw_has_text(entry->name) && !aw_chat_has_arguments(entry);
}

/* Takes an entry with no id for a call that took the place of one without arguments. */
static void refuse_contested(aw_reply *reply, chat_call *call, const chat_entry *entry)
{
    static const char why[] = "it is unclear which of two calls some arguments belong to";

    AW_REPLY_REPORT(
        reply, AW_RULE_CALL_AMBIGUOUS, entry->object,
        "two calls wait for arguments, and neither an id nor an index says whose these are");
    aw_sink_call_revoke(reply->decoder.sink, call->displaced, why);
    aw_sink_call_revoke(reply->decoder.sink, call->slot.item, why);
    aw_sink_lose_call(reply->decoder.sink);
    call->is_contested = false;
}

static void continue_call(aw_reply *reply, chat_call *call, const chat_entry *entry)
{
    if (entry->id || entry->name || entry->type)
        check_identity(reply, call, entry);
    if (call->is_contested && !aw_has_text(entry->id) && !aw_has_text(entry->name) &&
        aw_chat_has_arguments(entry))
        refuse_contested(reply, call, entry);
}

static void route(aw_reply *reply, const chat_entry *entry)
{
    chat_call *call = aw_chat_find_call(reply, entry);

    if (!call || aw_chat_announces_another(reply, call, entry)) {
        call = is_blank(entry) ? NULL : open_call(reply, entry);
    } else if (!call->slot.open) {
        aw_reply_add_late_arguments(reply, &call->slot, entry->arguments);
        return;
    } else {
        continue_call(reply, call, entry);
    }
    if (!call)
        return;
    call->restarts = reply->restarts;
    if (!entry->index && !entry->whole && !entry->legacy)
        report_habit(reply, call, HABIT_NO_INDEX, AW_RULE_CALL_INDEX, entry->object,
                     "an entry of \"tool_calls\" has no index");
    add_arguments(reply, call, entry->arguments);
    if (aw_has_text(entry->stray) || aw_tape_first_key(entry->stray)) {
        aw_reply_mark_uncacheable(reply);
        aw_sink_note_stray(reply->decoder.sink);
    }
    if (!entry->extra)
        return;
    aw_reply_native(reply, AW_NATIVE_DETAIL, 0, call->slot.item, entry->object);
    aw_reply_sign(reply, call->slot.item,
                  aw_tape_get(aw_tape_get(entry->extra, "google"), "thought_signature"));
}

static void read_function(chat_entry *entry, aw_token *function)
{
    for (aw_token *key = aw_tape_first_key(function); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "name", &entry->name);
        aw_pick(key, "arguments", &entry->arguments);
        aw_pick(key, "parameters", &entry->stray);
    }
}

void aw_chat_take_entry(aw_reply *reply, aw_token *object, bool whole)
{
    chat_entry entry = {.object = object, .whole = whole};
    aw_token *function = NULL;
    aw_token *custom = NULL;

    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "index", &entry.index);
        aw_pick(key, "function", &function);
        aw_pick(key, "id", &entry.id);
        aw_pick(key, "type", &entry.type);
        aw_pick(key, "custom", &custom);
        aw_pick(key, "extra_content", &entry.extra);
        aw_pick(key, "arguments", &entry.stray);
    }
    if (object->kind != AW_TOKEN_OBJECT || (function && function->kind != AW_TOKEN_OBJECT)) {
        aw_reply_lose_field(reply, object, "function", "an object");
        return;
    }
    if (entry.index && !aw_tape_int(entry.index, &entry.number)) {
        aw_reply_lose_field(reply, object, "index", "an integer");
        return;
    }
    read_function(&entry, function);
    if (custom && !function) {
        entry.free_text = true;
        entry.name = aw_tape_get(custom, "name");
        entry.arguments = aw_tape_get(custom, "input");
    }
    route(reply, &entry);
}

void aw_chat_confirm_calls(aw_reply *reply, aw_token *entries)
{
    size_t position = 0;

    for (aw_token *object = aw_tape_first_item(entries); object;
         object = aw_tape_next_item(object), position++) {
        aw_str id = aw_reply_field(reply, object, "id");
        const aw_slot *call =
            id.len ? aw_slots_named(reply->decoder.heap, &reply->slots, id) : NULL;
        aw_token *arguments = aw_tape_get(aw_tape_get(object, "function"), "arguments");
        if (!call && position < reply->slots.count)
            call = aw_slots_at(&reply->slots, position);
        if (!call)
            aw_chat_take_entry(reply, object, true);
        else if (aw_reply_progress(reply, call->item) == AW_TEXT_EMPTY)
            aw_reply_add_arguments(reply, call->item, arguments, AW_TOKEN_STRING);
        else if (aw_reply_progress(reply, call->item) == AW_TEXT_WHOLE &&
                 !aw_sink_call_agrees(reply->decoder.sink, call->item, arguments))
            aw_report_contradiction(&reply->decoder, call->item, arguments, "arguments");
    }
}

bool aw_chat_could_be_first_entry(aw_reply *reply, aw_token *object)
{
    aw_token *function = aw_tape_get(object, "function");
    int64_t number = 0;

    if (!aw_has_text(aw_tape_get(function ? function : aw_tape_get(object, "custom"), "name")))
        return false;
    return !reply->slots.count || !aw_tape_int(aw_tape_get(object, "index"), &number) ||
           number == ((chat_call *)aw_slots_at(&reply->slots, 0))->number;
}

void aw_chat_take_function(aw_reply *reply, aw_token *function)
{
    chat_entry entry = {.object = function, .legacy = true};

    read_function(&entry, function);
    if (!is_blank(&entry))
        route(reply, &entry);
}
