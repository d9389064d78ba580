/* What the agent and the user say, in chunks or whole. A session has one message open. */
#include "base/hash.h"
#include "dialect/acp/acp.h"

typedef struct origin {
    aw_acp_speaker speaker;
    aw_str id;
    aw_str agent;
} origin;

static origin origin_of(aw_acp *acp, const aw_acp_session *session, aw_acp_speaker speaker,
                        aw_token *update)
{
    return (origin){speaker, aw_text_field(&acp->rpc.decoder, update, "messageId"),
                    aw_acp_agent_of(acp, session, update)};
}

static bool is_open(const aw_acp_session *session, origin from)
{
    return session->message && session->speaker == from.speaker &&
           (!from.id.data || aw_str_equal(from.id, aw_buf_view(&session->message_id))) &&
           aw_str_equal(from.agent, aw_buf_view(&session->message_agent));
}

static uint64_t key_of(const aw_acp_session *session, unsigned speaker, aw_str id)
{
    return aw_hash(session->seed + 1 + speaker, id);
}

void aw_acp_close_message(aw_acp *acp, aw_acp_session *session)
{
    aw_decoder *decoder = &acp->rpc.decoder;

    if (!session->message)
        return;
    if (acp->is_version_2)
        aw_recent_put(
            decoder->heap, &acp->history,
            (aw_recent_entry){
                .key = key_of(session, session->speaker, aw_buf_view(&session->message_id)),
                .value = aw_hash(session->seed, aw_sink_text(decoder->sink, session->message))});
    aw_sink_message_close(decoder->sink, session->message);
    session->message = 0;
}

static void open_message(aw_acp *acp, aw_acp_session *session, origin from)
{
    aw_decoder *decoder = &acp->rpc.decoder;

    aw_acp_close_message(acp, session);
    aw_acp_need_turn(acp, session);
    session->speaker = from.speaker;
    aw_buf_set(decoder->heap, &session->message_id, from.id);
    aw_buf_set(decoder->heap, &session->message_agent, from.agent);
    session->message = aw_sink_message_open(
        decoder->sink,
        &(aw_message){.kind =
                          from.speaker == AW_ACP_THOUGHT ? AW_MESSAGE_REASONING : AW_MESSAGE_TEXT,
                      .role = from.speaker == AW_ACP_USER ? AW_STR("user") : AW_NO_STR,
                      .id = from.id,
                      .agent = from.agent,
                      .provisional = acp->is_version_2});
}

aw_decoded aw_acp_take_chunk(aw_acp *acp, aw_acp_session *session, aw_acp_speaker speaker,
                             aw_token *update)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_token *content = aw_tape_get_kind(update, "content", AW_TOKEN_OBJECT);
    aw_token *type = aw_tape_get_kind(content, "type", AW_TOKEN_STRING);

    if (!content) {
        aw_report_unreadable(decoder, update, "content", "one block");
        return AW_DECODED_ANY;
    }
    if (type && !aw_tape_equals(type, "text")) {
        aw_sink_other(decoder->sink, aw_text_of(decoder, type), update);
        return AW_DECODED_ANY;
    }
    aw_token *text = aw_need_string(decoder, content, "text");
    if (!aw_has_text(text))
        return AW_DECODED_ASIDE;
    origin from = origin_of(acp, session, speaker, update);
    bool continues = is_open(session, from);
    if (!continues)
        open_message(acp, session, from);
    aw_sink_append(decoder->sink, session->message, text);
    return continues ? AW_DECODED_DELTA : AW_DECODED_ANY;
}

void aw_acp_take_whole_message(aw_acp *acp, aw_acp_session *session, aw_acp_speaker speaker,
                               aw_token *update)
{
    aw_decoder *decoder = &acp->rpc.decoder;
    aw_token *content = aw_tape_member(update, "content");
    aw_str text = aw_joined_text(decoder, content);
    origin from = origin_of(acp, session, speaker, update);

    if (!content)
        return;
    if (is_open(session, from) && !acp->is_version_2) {
        /* Its chunks came before the version was known, so they were not kept to be compared. */
        aw_sink_message_withdraw(decoder->sink, session->message);
        session->message = 0;
    }
    acp->is_version_2 = true;
    if (!is_open(session, from)) {
        const aw_recent_entry *known =
            aw_recent_find(&acp->history, key_of(session, speaker, from.id));
        if (known ? known->value == aw_hash(session->seed, text) : !text.len)
            return;
        if (known)
            aw_report(decoder->queue, AW_RULE_TEXT_CORRECTED, content,
                      "a message that has ended is given another text, which follows it");
        open_message(acp, session, from);
    }
    aw_sink_restate(decoder->sink, session->message, text);
}

void aw_acp_take_prompt(aw_acp *acp, aw_acp_session *session, aw_token *prompt)
{
    aw_sink *sink = acp->rpc.decoder.sink;

    aw_acp_close_message(acp, session);
    aw_acp_need_turn(acp, session);
    aw_item message = aw_sink_message_open(sink, &(aw_message){.role = AW_STR("user")});
    for (aw_token *block = aw_tape_first_item(prompt); block; block = aw_tape_next_item(block))
        aw_sink_append(sink, message, aw_tape_get(block, "text"));
    aw_sink_message_close(sink, message);
}
