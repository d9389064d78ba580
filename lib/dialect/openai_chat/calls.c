#include "dialect/openai_chat/calls.h"

#include "dialect/openai_chat/resent.h"
#include "dialect/provider.h"

typedef struct chat_call {
    aw_slot slot;
    aw_chat_growth growth;
    bool free_text;
    bool legacy;
    int64_t number;    /* Its index, or 0. */
    uint64_t restarts; /* The reply's, at its last entry. */
    unsigned reported; /* The habits below that this call has shown. */
} chat_call;

/* What a server that does it once does in every entry. It is reported once a call. */
enum habit {
    HABIT_NO_INDEX = 1 << 0,
    HABIT_REPEATS = 1 << 1,
    HABIT_EMPTY = 1 << 2,
    HABIT_NEW_ID = 1 << 3,
    HABIT_NEW_NAME = 1 << 4,
};

typedef struct chat_entry {
    aw_token *object;
    aw_token *index;
    aw_token *id;
    aw_token *type;
    aw_token *name;
    aw_token *arguments;
    aw_token *extra;
    int64_t number; /* The index. */
    bool free_text;
    bool legacy;
    bool whole;
} chat_entry;

static void report_habit(aw_reply *reply, chat_call *call, enum habit habit, aw_rule rule,
                         const aw_token *where, const char *message)
{
    if (call->reported & habit)
        return;
    call->reported |= habit;
    AW_REPLY_REPORT(reply, rule, where, "%s", message);
}

static const aw_call *state_of(aw_reply *reply, const chat_call *call)
{
    return aw_sink_call(reply->decoder.sink, call->slot.item);
}

static bool is_empty_string(aw_token *value)
{
    return aw_tape_is(value, AW_TOKEN_STRING) && !aw_has_text(value);
}

static bool starts_object(aw_reply *reply, aw_token *arguments)
{
    return aw_str_starts_with(aw_str_trim(aw_text_or_json(&reply->decoder, arguments)),
                              AW_STR("{"));
}

/* Whether a retry may have started since the call's last entry. */
static bool may_be_cut(const aw_reply *reply, const chat_call *call)
{
    return call->restarts != reply->restarts;
}

/* Whether an entry that was routed to an open call announces the next one instead. */
static bool announces_another(aw_reply *reply, const chat_call *call, const chat_entry *entry)
{
    aw_str name = aw_reply_word(reply, entry->name);
    const aw_call *state = name.len ? state_of(reply, call) : NULL;

    if (!state || !aw_call_name(state).len)
        return false;
    aw_str id = aw_reply_word(reply, entry->id);
    bool both_have_ids = id.len && aw_call_id(state).len;
    bool renames = !aw_str_equal(name, aw_call_name(state));
    /* Unfinished JSON and a retry's whole text never join to one value, but free text would. */
    if (may_be_cut(reply, call) && (renames || call->free_text))
        return true;
    if (both_have_ids && aw_str_equal(id, aw_call_id(state)))
        return false;

    aw_reply_stir(reply);
    aw_progress progress = aw_sink_call_progress(reply->decoder.sink, call->slot.item);
    if (!both_have_ids)
        return progress == AW_TEXT_WHOLE && (starts_object(reply, entry->arguments) || renames);
    if (progress == AW_TEXT_EMPTY || progress == AW_TEXT_WHOLE || call->free_text || renames)
        return true;
    return may_be_cut(reply, call) && (!entry->arguments || is_empty_string(entry->arguments) ||
                                       starts_object(reply, entry->arguments));
}

/* The call that an entry seems to continue; NULL if there is none. */
static chat_call *find_call(aw_reply *reply, const chat_entry *entry)
{
    aw_heap *heap = reply->decoder.heap;

    if (entry->whole)
        return NULL;
    if (entry->index)
        return aw_slots_find(heap, &reply->slots, entry->number);
    aw_str id = aw_reply_word(reply, entry->id);
    chat_call *call = id.len ? aw_slots_named(heap, &reply->slots, id) : NULL;
    if (call || (id.len && aw_reply_word(reply, entry->name).len))
        return call;
    return aw_slots_last(&reply->slots);
}

static void register_id(aw_reply *reply, chat_call *call, const chat_entry *entry, aw_str id)
{
    if (aw_slots_named(reply->decoder.heap, &reply->slots, id))
        AW_REPLY_REPORT(reply, AW_RULE_DUPLICATE_ID, entry->id,
                        "two calls of one response have the id \"%.*s\"", AW_QUOTED(id));
    aw_slots_name(reply->decoder.heap, &reply->slots, call, id);
}

static chat_call *open_call(aw_reply *reply, const chat_entry *entry)
{
    aw_str id = aw_reply_word(reply, entry->id);
    size_t position = reply->slots.count;
    chat_call *call = aw_slots_add(reply->decoder.heap, &reply->slots, sizeof *call,
                                   entry->index ? &entry->number : NULL);

    if (!call)
        return NULL;
    if (entry->index && !entry->whole && (uint64_t)entry->number != position)
        AW_REPLY_REPORT(reply, AW_RULE_CALL_INDEX, entry->index, "call %zu has the index %lld",
                        position, (long long)entry->number);
    if (!entry->legacy && !aw_has_text(entry->type))
        AW_REPLY_REPORT(reply, AW_RULE_CALL_HEADER, entry->object, "a call has no \"type\"");
    if (id.len)
        register_id(reply, call, entry, id);
    call->free_text = entry->free_text;
    call->legacy = entry->legacy;
    call->number = entry->number;
    call->slot.item = aw_reply_open_call(reply, id, aw_reply_word(reply, entry->name),
                                         call->free_text ? AW_CALL_FREE_TEXT : 0);
    if (call->free_text)
        aw_sink_append_text(reply->decoder.sink, call->slot.item, AW_STR("\""));
    return call;
}

/* A later entry may supply an id or a name that is missing, but the first of each stands. */
static void check_identity(aw_reply *reply, chat_call *call, const chat_entry *entry)
{
    const aw_call *state = state_of(reply, call);
    aw_str id = aw_reply_word(reply, entry->id);
    aw_str name = aw_reply_word(reply, entry->name);

    if (!state)
        return;
    aw_str known_id = aw_call_id(state);
    aw_str known_name = aw_call_name(state);
    if (is_empty_string(entry->id) || is_empty_string(entry->name) || is_empty_string(entry->type))
        report_habit(reply, call, HABIT_EMPTY, AW_RULE_CALL_HEADER_REPEATED, entry->object,
                     "a later entry of a call has an empty id, type or name");
    if (id.len && known_id.len && !aw_str_equal(id, known_id))
        report_habit(reply, call, HABIT_NEW_ID, AW_RULE_CALL_RENAMED, entry->id,
                     "a call's id changes; the first one stands");
    else if (name.len && known_name.len && !aw_str_equal(name, known_name))
        report_habit(reply, call, HABIT_NEW_NAME, AW_RULE_CALL_RENAMED, entry->name,
                     "a call's name changes, or comes in pieces; the first one stands");
    else if ((id.len && known_id.len) || (name.len && known_name.len) || aw_has_text(entry->type))
        report_habit(reply, call, HABIT_REPEATS, AW_RULE_CALL_HEADER_REPEATED, entry->object,
                     "a later entry of a call repeats its id, type or name");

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
    if (!arguments || is_empty_string(arguments))
        return;
    if (call->free_text && arguments->kind == AW_TOKEN_STRING) {
        /* Left escaped, it is the inside of the one JSON string that stands for the input. */
        aw_reply_stir(reply);
        aw_sink_append_text(reply->decoder.sink, call->slot.item, aw_token_raw(arguments));
        return;
    }
    aw_reply_add_arguments(reply, call->slot.item, arguments, AW_TOKEN_STRING);
    if (!call->growth.broken)
        aw_chat_watch_growth(reply, call->slot.item, &call->growth);
}

/* An entry for a call that a finish reason has closed. Returns whether it is a new call. */
static bool follows_closed(aw_reply *reply, const chat_call *call, const chat_entry *entry)
{
    const aw_call *state = state_of(reply, call);
    aw_str id = aw_reply_word(reply, entry->id);
    aw_str text = aw_text_or_json(&reply->decoder, entry->arguments);
    bool same_id = state && id.len && aw_str_equal(id, aw_call_id(state));

    aw_reply_stir(reply);
    if (aw_has_text(entry->name) && !same_id)
        return true;
    if (text.len && state && aw_str_equal(text, aw_call_text(state)))
        AW_REPLY_REPORT(reply, AW_RULE_ARGUMENTS_RESENT, entry->arguments,
                        "a closed call's arguments are sent again; the copy is dropped");
    else if (text.len)
        aw_reply_lose_fragment(reply, entry->arguments);
    return false;
}

static bool is_blank(const chat_entry *entry)
{
    return !aw_has_text(entry->id) && !aw_has_text(entry->name) &&
           (!entry->arguments || is_empty_string(entry->arguments));
}

static void route(aw_reply *reply, const chat_entry *entry)
{
    chat_call *call = find_call(reply, entry);

    if (call && !call->slot.open && !follows_closed(reply, call, entry))
        return;
    if (!call || !call->slot.open || announces_another(reply, call, entry))
        call = is_blank(entry) ? NULL : open_call(reply, entry);
    else if (entry->id || entry->name || entry->type)
        check_identity(reply, call, entry);
    if (!call)
        return;
    call->restarts = reply->restarts;
    if (!entry->index && !entry->whole && !entry->legacy)
        report_habit(reply, call, HABIT_NO_INDEX, AW_RULE_CALL_INDEX, entry->object,
                     "an entry of \"tool_calls\" has no index");
    add_arguments(reply, call, entry->arguments);
    if (entry->extra)
        aw_reply_sign(reply, call->slot.item,
                      aw_tape_get(aw_tape_get(entry->extra, "google"), "thought_signature"));
}

static void read_function(chat_entry *entry, aw_token *function)
{
    for (aw_token *key = aw_tape_first_key(function); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "name", &entry->name);
        aw_pick(key, "arguments", &entry->arguments);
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

static void report_hollow(aw_reply *reply, aw_item call, aw_closing closing)
{
    aw_sink *sink = reply->decoder.sink;

    if (closing == AW_CLOSE_NORMAL && aw_sink_call_progress(sink, call) == AW_TEXT_EMPTY)
        AW_REPLY_REPORT(reply, AW_RULE_ARGUMENTS_EMPTY, NULL,
                        "a call has no argument text, which is read as {}");
    else if (aw_str_is(aw_sink_text(sink, call), "null"))
        AW_REPLY_REPORT(reply, AW_RULE_ARGUMENTS_NULL, NULL, "a call's arguments are null, not {}");
}

static void close_call(aw_reply *reply, chat_call *call, aw_closing closing)
{
    aw_sink *sink = reply->decoder.sink;
    const aw_call *state = state_of(reply, call);

    if (may_be_cut(reply, call)) {
        aw_reply_suspect_retry(reply, NULL,
                               "a chunk like a response's first came while a call was open");
        closing = AW_CLOSE_CUT;
    }
    if (state && !aw_call_id(state).len && !call->legacy)
        AW_REPLY_REPORT(reply, AW_RULE_CALL_HEADER, NULL, "a call has no id");
    if (!call->free_text) {
        aw_chat_drop_resent(reply, call->slot.item, &call->growth, closing);
        report_hollow(reply, call->slot.item, closing);
    } else if (closing == AW_CLOSE_NORMAL) {
        aw_sink_append_text(sink, call->slot.item, AW_STR("\""));
    }
    aw_sink_call_close(sink, call->slot.item, closing);
    call->slot.open = false;
}

bool aw_chat_close_calls(aw_reply *reply, aw_closing closing)
{
    size_t first = reply->slots.count;

    /* All close together, so the open ones are the last. */
    while (first && ((aw_slot *)aw_slots_at(&reply->slots, first - 1))->open)
        first--;
    for (size_t i = first; i < reply->slots.count; i++)
        close_call(reply, aw_slots_at(&reply->slots, i), closing);
    return first < reply->slots.count;
}
