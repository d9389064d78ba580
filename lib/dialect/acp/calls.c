/* A call is a state that updates overwrite, its name and arguments included. It takes its place
 * among the calls when it is first seen, and is named once it has a tool's own name and arguments,
 * or else when it ends. */
#include "base/hash.h"
#include "dialect/acp/acp.h"
#include "json/fingerprint.h"

/* The first of the names that it has stands, and so does the first of the outputs. */
enum { NAME, ADAPTER_NAME, KIND, RAW_TEXT, CONTENT, RAW_VALUE, PART_COUNT };

struct aw_acp_call {
    aw_item item;
    aw_buf id;
    aw_buf parts[PART_COUNT];
    bool has_raw_text; /* Even if it is empty. */
    bool has_input;
    bool has_members;   /* The input is more than {}. */
    bool was_asked_for; /* The agent has asked for permission. */
    bool is_refused;    /* It has then failed without a word. */
    aw_acp_call *earlier, *later;
};

static void free_call(aw_heap *heap, aw_acp_session *session, aw_acp_call *call)
{
    aw_map_remove(heap, &session->calls, aw_buf_view(&call->id));
    *(call->earlier ? &call->earlier->later : &session->first_call) = call->later;
    *(call->later ? &call->later->earlier : &session->last_call) = call->earlier;
    for (size_t i = 0; i < PART_COUNT; i++)
        aw_buf_free(heap, &call->parts[i]);
    aw_buf_free(heap, &call->id);
    aw_free(heap, call);
}

void aw_acp_free_calls(aw_acp *acp, aw_acp_session *session)
{
    while (session->first_call)
        free_call(acp->rpc.decoder.heap, session, session->first_call);
}

static aw_acp_call *open_call(aw_acp *acp, aw_acp_session *session, const aw_call_info *info)
{
    aw_heap *heap = acp->rpc.decoder.heap;
    aw_acp_call *call = aw_alloc(heap, sizeof *call);

    if (!call)
        return NULL;
    aw_acp_close_message(acp, session);
    aw_acp_need_turn(acp, session);
    call->item = aw_sink_call_open(acp->rpc.decoder.sink, info);
    call->earlier = session->last_call;
    *(call->earlier ? &call->earlier->later : &session->first_call) = call;
    session->last_call = call;
    aw_map_value *entry =
        aw_buf_set(heap, &call->id, info->id) ? aw_map_put(heap, &session->calls, info->id) : NULL;
    if (entry)
        entry->pointer = call;
    return call;
}

/* A key's new value; NULL if it stays. Null clears it, but only from version 2 on. */
static aw_token *change_of(const aw_acp *acp, aw_token *update, const char *key)
{
    return acp->is_version_2 ? aw_tape_member(update, key) : aw_tape_get(update, key);
}

static void replace(aw_decoder *decoder, aw_buf *part, aw_token *string)
{
    if (string)
        aw_buf_set(decoder->heap, part, aw_text_of(decoder, string));
}

static void add_content(aw_decoder *decoder, aw_acp_call *call, aw_token *item)
{
    if (aw_tape_equals(aw_tape_get(item, "type"), "content"))
        aw_buf_append(decoder->heap, &call->parts[CONTENT],
                      aw_text_field(decoder, aw_tape_get(item, "content"), "text"));
}

static void take_raw_output(aw_decoder *decoder, aw_acp_call *call, aw_token *raw)
{
    aw_token *text = raw->kind == AW_TOKEN_STRING
                         ? raw
                         : aw_tape_get_kind(raw, "formatted_output", AW_TOKEN_STRING);

    call->has_raw_text = text;
    replace(decoder, &call->parts[RAW_TEXT], text);
    aw_buf_set(decoder->heap, &call->parts[RAW_VALUE],
               text || raw->kind == AW_TOKEN_NULL ? AW_NO_STR : aw_tape_json(raw));
}

static void apply(aw_acp *acp, aw_acp_call *call, aw_token *update)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_token *claude = aw_tape_get(aw_tape_get(update, "_meta"), "claudeCode");
    aw_token *input = change_of(acp, update, "rawInput");
    aw_token *output = change_of(acp, update, "rawOutput");
    aw_token *content = change_of(acp, update, "content");

    replace(decoder, &call->parts[NAME], change_of(acp, update, "name"));
    replace(decoder, &call->parts[ADAPTER_NAME], aw_tape_get(claude, "toolName"));
    replace(decoder, &call->parts[KIND], change_of(acp, update, "kind"));
    if (input) {
        call->has_input = input->kind != AW_TOKEN_NULL;
        call->has_members =
            call->has_input && (input->kind != AW_TOKEN_OBJECT || aw_tape_first_key(input));
        aw_sink_restate(decoder->sink, call->item,
                        call->has_input ? aw_tape_json(input) : AW_STR(""));
    }
    if (output)
        take_raw_output(decoder, call, output);
    if (content)
        call->parts[CONTENT].len = 0;
    for (aw_token *item = aw_tape_first_item(content); item; item = aw_tape_next_item(item))
        add_content(decoder, call, item);
}

static aw_str name_of(const aw_acp_call *call)
{
    for (size_t i = NAME; i <= KIND; i++)
        if (call->parts[i].len)
            return aw_buf_view(&call->parts[i]);
    return AW_STR("other");
}

/* A kind may change until the end, so only a tool's own name announces a call that still runs. */
static void announce_if_known(aw_decoder *decoder, const aw_acp_call *call, aw_token *update)
{
    const aw_call *open = aw_sink_call(decoder->sink, call->item);

    if (!open || !(call->parts[NAME].len || call->parts[ADAPTER_NAME].len))
        return;
    if (aw_call_name(open).len &&
        !aw_str_equal(aw_call_name(open), aw_queue_repair(decoder->queue, name_of(call))))
        aw_report_contradiction(decoder, call->item, update, "name");
    else if (call->has_members)
        aw_sink_call_identify(decoder->sink, call->item, AW_NO_STR, name_of(call));
}

static aw_str output_of(const aw_acp_call *call)
{
    return aw_buf_view(&call->parts[call->has_raw_text         ? RAW_TEXT
                                    : call->parts[CONTENT].len ? CONTENT
                                                               : RAW_VALUE]);
}

static void close_call(aw_acp *acp, aw_acp_session *session, aw_acp_call *call, bool has_result,
                       bool failed)
{
    aw_heap *heap = acp->rpc.decoder.heap;
    aw_sink *sink = acp->rpc.decoder.sink;
    aw_str id = aw_buf_view(&call->id);
    aw_str text = aw_sink_text(sink, call->item);

    aw_recent_put(
        heap, &acp->history,
        (aw_recent_entry){.key = aw_hash(session->seed, id),
                          .value = text.len ? aw_fingerprint_of_text(heap, text, false) : 0});
    /* Agents send {} until they know the arguments, and some never send any. */
    if (!(has_result ? call->has_input : call->has_members))
        aw_sink_call_waive_schema(sink, call->item);
    aw_sink_call_identify(sink, call->item, AW_NO_STR, name_of(call));
    aw_sink_call_close(sink, call->item, AW_CLOSE_FINAL);
    if (has_result)
        aw_sink_result(sink, call->item, id, output_of(call), failed);
    else
        aw_sink_call_end(sink, call->item);
    free_call(heap, session, call);
}

void aw_acp_close_calls(aw_acp *acp, aw_acp_session *session)
{
    while (session->first_call)
        close_call(acp, session, session->first_call, session->first_call->is_refused, true);
}

/* Updates may trail a call's end, or its turn's. The call that was delivered must still be true. */
static void check_late_update(aw_decoder *decoder, uint64_t fingerprint, aw_token *update)
{
    aw_token *input = aw_tape_get(update, "rawInput");

    if (!input || (input->kind == AW_TOKEN_OBJECT && !aw_tape_first_key(input)))
        return;
    if (aw_fingerprint_of_text(decoder->heap, aw_tape_json(input), false) != fingerprint)
        aw_report_contradiction(decoder, 0, input, "arguments");
}

/* The open call that the update is about, which it may open. NULL if there is none. */
static aw_acp_call *find_call(aw_acp *acp, aw_acp_session *session, aw_token *update,
                              bool announces)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_str id = aw_need_text(decoder, update, "toolCallId");

    if (!id.data) {
        aw_sink_lose_record(decoder->sink);
        return NULL;
    }
    const aw_map_value *entry = aw_map_find(decoder->heap, &session->calls, id);
    if (entry)
        return entry->pointer;
    const aw_recent_entry *closed = aw_recent_find(&acp->history, aw_hash(session->seed, id));
    if (closed && !announces) {
        check_late_update(decoder, closed->value, update);
        return NULL;
    }
    return open_call(acp, session,
                     &(aw_call_info){.id = id,
                                     .agent = aw_acp_agent_of(acp, session, update),
                                     .flags = AW_CALL_PROVISIONAL,
                                     .is_new = !closed});
}

bool aw_acp_update_call(aw_acp *acp, aw_acp_session *session, aw_token *update,
                        aw_acp_occasion occasion)
{
    aw_acp_call *call = find_call(acp, session, update, occasion == AW_ACP_TOOL_CALL);
    aw_token *status = aw_tape_get(update, "status");
    bool failed = aw_tape_equals(status, "failed");
    bool has_result = failed || aw_tape_equals(status, "completed");

    if (!call)
        return false;
    apply(acp, call, update);
    announce_if_known(&acp->rpc.decoder, call, update);
    call->was_asked_for |= occasion == AW_ACP_PERMISSION;
    /* Cline fails a call as its permission is refused, then announces it and gives the reason. */
    if (failed && call->was_asked_for && !call->is_refused && !output_of(call).len) {
        call->is_refused = true;
        return false;
    }
    if (has_result || aw_tape_equals(status, "cancelled"))
        close_call(acp, session, call, has_result, failed);
    return has_result;
}

void aw_acp_extend_call(aw_acp *acp, aw_acp_session *session, aw_token *chunk)
{
    aw_acp_call *call = find_call(acp, session, chunk, false);

    if (call)
        add_content(&acp->rpc.decoder, call, aw_tape_get(chunk, "content"));
}
