#include "dialect/json_rpc.h"

#include "base/spelling.h"
#include "dialect/provider.h"

/* Some clients give all their requests one id, and each response must not cost a look at all. */
enum { MOST_REQUESTS_COMPARED = 256 };

static bool split(aw_token *object, aw_rpc_message *message)
{
    *message = (aw_rpc_message){.whole = object};
    if (!aw_tape_get(object, "method") && !aw_tape_member(object, "result") &&
        !aw_tape_get(object, "error"))
        return false;
    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key)) {
        aw_pick(key, "id", &message->id);
        aw_pick(key, "method", &message->method);
        aw_pick(key, "params", &message->params);
        aw_pick(key, "error", &message->error);
        if (aw_tape_spells(key, AW_STR("result")))
            message->result = key + 1;
    }
    if (!aw_tape_is(message->id, AW_TOKEN_STRING) && !aw_tape_is(message->id, AW_TOKEN_NUMBER))
        message->id = NULL;
    if (message->method)
        return message->method->kind == AW_TOKEN_STRING;
    return (message->result || message->error) && (message->id || aw_tape_get(object, "jsonrpc"));
}

/* Finds what a record holds that is no batch: itself, or in a recorder's wrapper a request, a
 * response or both. Returns false if there are more, since keys have no order to read them in. */
static bool unwrap(aw_token *record, aw_token *held[2])
{
    held[0] = held[1] = NULL;
    for (aw_token *key = aw_tape_get(record, "jsonrpc") ? NULL : aw_tape_first_key(record); key;
         key = aw_tape_next_key(key)) {
        if (!aw_tape_get(key + 1, "jsonrpc"))
            continue;
        aw_token **place = &held[!aw_tape_get(key + 1, "method")];
        if (*place)
            return false;
        *place = key + 1;
    }
    held[0] = held[0] || held[1] ? held[0] : record;
    return true;
}

bool aw_rpc_holds(aw_token *record, bool (*test)(const aw_rpc_message *message))
{
    aw_rpc_message message;
    aw_token *held[2];

    for (aw_token *item = aw_tape_first_item(record); item; item = aw_tape_next_item(item))
        if (split(item, &message) && test(&message))
            return true;
    unwrap(record, held);
    return (split(held[0], &message) && test(&message)) ||
           (split(held[1], &message) && test(&message));
}

static aw_decoded refuse(aw_decoder *decoder, aw_token *value)
{
    if (aw_tape_get(value, "params")) {
        aw_report_unreadable(decoder, value, "method", "a string");
        aw_sink_lose_record(decoder->sink);
    } else {
        /* JavaScript leaves out a result that is undefined. */
        aw_report(decoder->queue,
                  aw_tape_get(value, "jsonrpc") ? AW_RULE_STRAY_DATA : AW_RULE_NO_TYPE, value,
                  "JSON with no \"method\", \"result\" or \"error\" is skipped: %.*s",
                  AW_QUOTED(aw_tape_json(value)));
    }
    return AW_DECODED_ANY;
}

static aw_decoded decode_one(aw_rpc *rpc, aw_token *value, aw_rpc_handler take)
{
    aw_rpc_message message;

    return split(value, &message) ? take(rpc, &message) : refuse(&rpc->decoder, value);
}

aw_decoded aw_rpc_decode(aw_rpc *rpc, aw_token *record, aw_rpc_handler take)
{
    aw_token *held[2];

    if (record->kind == AW_TOKEN_ARRAY) {
        for (aw_token *item = aw_tape_first_item(record); item; item = aw_tape_next_item(item))
            decode_one(rpc, item, take);
    } else if (!unwrap(record, held)) {
        aw_report(rpc->decoder.queue, AW_RULE_UNREADABLE_FIELD, record,
                  "this wraps several messages, whose order is not known");
        aw_sink_lose_record(rpc->decoder.sink);
    } else if (!held[1]) {
        return decode_one(rpc, held[0], take);
    } else {
        if (held[0])
            decode_one(rpc, held[0], take);
        decode_one(rpc, held[1], take);
    }
    return AW_DECODED_ANY;
}

bool aw_rpc_method_starts(const aw_rpc_message *message, aw_key_list prefixes)
{
    aw_word room;

    if (!message->method)
        return false;
    aw_str method = aw_tape_word(message->method, &room);
    while (*prefixes && !aw_str_starts_with(method, aw_str_from(*prefixes)))
        prefixes++;
    return *prefixes;
}

aw_token *aw_rpc_protocol_version(const aw_rpc_message *message)
{
    bool is_request = aw_tape_equals(message->method, "initialize");

    return aw_tape_get(is_request ? message->params : message->result, "protocolVersion");
}

/* The number 1 and the string "1" are different ids. */
static aw_str key_of(aw_rpc *rpc, aw_token *id)
{
    aw_heap *heap = rpc->decoder.heap;
    int64_t number;
    bool is_whole = aw_tape_int(id, &number);

    rpc->key.len = 0;
    aw_buf_push(heap, &rpc->key, (char)(is_whole ? 0 : 1 + id->kind));
    aw_buf_append(heap, &rpc->key,
                  is_whole ? AW_NUMBER_KEY(number) : aw_text_or_json(&rpc->decoder, id));
    return aw_buf_view(&rpc->key);
}

void aw_rpc_note_request(aw_rpc *rpc, const aw_rpc_message *message, unsigned kind,
                         aw_map_value subject)
{
    aw_heap *heap = rpc->decoder.heap;
    aw_map_value *latest =
        message->id ? aw_map_put(heap, &rpc->requests, key_of(rpc, message->id)) : NULL;
    aw_rpc_request *request = latest ? aw_alloc(heap, sizeof *request) : NULL;

    if (!request)
        return;
    *request = (aw_rpc_request){kind, subject, latest->pointer};
    latest->pointer = request;
}

static aw_map_value *latest_with(aw_rpc *rpc, aw_token *id)
{
    return id ? aw_map_find(rpc->decoder.heap, &rpc->requests, key_of(rpc, id)) : NULL;
}

static aw_rpc_request *first_of(const aw_map_value *latest, unsigned kinds)
{
    aw_rpc_request *request = latest ? latest->pointer : NULL;

    for (int left = MOST_REQUESTS_COMPARED; request && left; request = request->older, left--)
        if (request->kind & kinds)
            return request;
    return NULL;
}

aw_rpc_request *aw_rpc_find_request(aw_rpc *rpc, aw_token *id, unsigned kinds)
{
    return first_of(latest_with(rpc, id), kinds);
}

aw_rpc_request aw_rpc_take_request(aw_rpc *rpc, aw_token *id, unsigned kinds)
{
    aw_map_value *latest = latest_with(rpc, id);
    aw_rpc_request *request = first_of(latest, kinds);

    if (!request)
        return (aw_rpc_request){0};
    aw_rpc_request taken = *request;
    aw_rpc_request *newer = latest->pointer;
    while (newer != request && newer->older != request)
        newer = newer->older;
    if (newer != request)
        newer->older = taken.older;
    else if (!(latest->pointer = taken.older))
        aw_map_remove(rpc->decoder.heap, &rpc->requests, aw_buf_view(&rpc->key));
    aw_free(rpc->decoder.heap, request);
    return taken;
}

void aw_rpc_forget_requests(aw_rpc *rpc)
{
    size_t cursor = 0;

    for (aw_map_value *latest; (latest = aw_map_next(&rpc->requests, &cursor, NULL));)
        for (aw_rpc_request *request = latest->pointer, *older; request; request = older) {
            older = request->older;
            aw_free(rpc->decoder.heap, request);
        }
    aw_map_free(rpc->decoder.heap, &rpc->requests);
}

void aw_rpc_pass_on(aw_rpc *rpc, const aw_rpc_message *message)
{
    aw_str type = message->method  ? aw_text_of(&rpc->decoder, message->method)
                  : message->error ? AW_STR("error")
                                   : AW_STR("result");

    aw_sink_other(rpc->decoder.sink, type, message->whole);
}

bool aw_rpc_is_misspelt(aw_rpc *rpc, aw_token *name, aw_key_list names)
{
    aw_str text = aw_text_of(&rpc->decoder, name);

    while (*names && !aw_names_resemble(text, aw_str_from(*names)))
        names++;
    if (!*names)
        return false;
    aw_report(rpc->decoder.queue, AW_RULE_MISSPELT_TYPE, name,
              "there is no \"%.*s\"; did you mean \"%s\"?", AW_QUOTED(text), *names);
    aw_sink_lose_record(rpc->decoder.sink);
    return true;
}

void aw_rpc_release(aw_rpc *rpc)
{
    aw_rpc_forget_requests(rpc);
    aw_buf_free(rpc->decoder.heap, &rpc->key);
}
