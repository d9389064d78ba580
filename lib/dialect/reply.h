/* One response of a model: its run, text, calls, usage and end, as all providers have them. */
#ifndef AW_DIALECT_REPLY_H
#define AW_DIALECT_REPLY_H

#include "dialect/fields.h"
#include "dialect/slots.h"

/* The first member of a provider's state. */
typedef struct aw_reply {
    aw_decoder decoder;
    bool active;
    bool failed; /* The last run did. */
    bool has_calls;
    bool may_be_retried;
    aw_buf id;
    aw_str agent; /* The sub-agent whose reply it is. The dialect keeps the text. */
    aw_slots slots;
    aw_item messages[AW_MESSAGE_REFUSAL + 1]; /* The open one of each kind. */
    aw_usage usage;                           /* Running totals, reported once at the end. */
    aw_finish finish;
    aw_buf reason;
    uint64_t restarts; /* Counts the records that may have been the start of a retry. */
    /* What the record has done so far. See AW_DECODED_DELTA. */
    unsigned effects;
} aw_reply;

enum { AW_EFFECT_APPEND = 1, AW_EFFECT_OTHER = 2 };

/* Notes that the record has done more than append. */
static inline void aw_reply_mark_uncacheable(aw_reply *reply)
{
    reply->effects |= AW_EFFECT_OTHER;
}

static inline bool aw_reply_has_only_appended(const aw_reply *reply)
{
    return reply->effects == AW_EFFECT_APPEND;
}

/* Starts a record. The reader itself fails a run at an SSE error event that is not JSON. */
static inline void aw_reply_catch_up(aw_reply *reply)
{
    if (AW_LIKELY(!reply->active || aw_sink_in_run(reply->decoder.sink)))
        return;
    reply->active = false;
    reply->failed = true;
}

/* Ends a record. */
static inline aw_decoded aw_reply_decoded(aw_reply *reply)
{
    aw_decoded decoded = aw_reply_has_only_appended(reply) ? AW_DECODED_DELTA : AW_DECODED_ANY;

    reply->effects = 0;
    return decoded;
}

/* Raises a diagnostic, as aw_report() does. What deviates is never cached, given or not. */
#define AW_REPLY_REPORT(reply, ...) \
    (aw_reply_mark_uncacheable(reply), aw_report((reply)->decoder.queue, __VA_ARGS__))

/* Whether `value` is a string with something in it. Only an empty one is marked as used: a stencil
 * may empty a string that is appended, which changes nothing, but must not fill one that is not. */
static inline bool aw_has_text(aw_token *value)
{
    if (!value || value->kind != AW_TOKEN_STRING)
        return false;
    value->used |= !value->len;
    return value->len;
}

/* A string, decoded; absent also if it is empty, which providers write for "absent". */
static inline aw_str aw_reply_word(aw_reply *reply, aw_token *value)
{
    return aw_has_text(value) ? aw_text_of(&reply->decoder, value) : AW_NO_STR;
}

/* The same for the string under `key`. */
AW_INLINE aw_str aw_reply_field(aw_reply *reply, aw_token *object, const char *key)
{
    return aw_reply_word(reply, aw_tape_get(object, key));
}

/* The run */

/* One that is still active ends as truncated. `id` and `model` may be NULL. */
void aw_reply_start_as(aw_reply *reply, const aw_run *run);
void aw_reply_start(aw_reply *reply, aw_token *id, aw_token *model);

/* The same where each record states when the response was created, which dates only its start. */
void aw_reply_start_dated(aw_reply *reply, aw_token *id, aw_token *model, const aw_token *created);

/* Whether `id` is given, and is not that of the last run. */
bool aw_reply_id_differs(aw_reply *reply, aw_token *id);

/* Reports that the response may be a cut one and its retry, and revokes its calls so far. `sign`
 * says what suggests it. */
void aw_reply_suspect_retry(aw_reply *reply, const aw_token *where, const char *sign);

/* Notes a provider's word for why it stopped. A normal one does not undo a bad one. */
void aw_reply_set_finish(aw_reply *reply, aw_str reason);

/* Takes the counts that Bedrock's InvokeModel adds to a last record, unless the model gave its own.
 */
void aw_reply_take_metrics(aw_reply *reply, aw_token *record);

/* Judges the calls that waited for the reason noted, and whether that promised one. */
void aw_reply_judge_calls(aw_reply *reply);

/* That, and ends the run for the reason noted, or normally. */
void aw_reply_end(aw_reply *reply);

void aw_reply_fail(aw_reply *reply, aw_str code, aw_str message);

/* Closes the messages and reports the usage, so that the run can end or go on to another reply. */
void aw_reply_settle(aw_reply *reply);

/* The `finish` of a dialect whose runs end with a record, and every provider's `release`. */
void aw_reply_abandon(aw_decoder *decoder);
void aw_reply_release(aw_decoder *decoder);

/* Text */

static inline void aw_reply_append(aw_reply *reply, aw_item item, aw_token *string)
{
    reply->effects |= reply->effects ? AW_EFFECT_OTHER : AW_EFFECT_APPEND;
    aw_sink_append(reply->decoder.sink, item, string);
}

/* The reply's message of that kind, which is opened if need be. */
aw_item aw_reply_open_message(aw_reply *reply, aw_message_kind kind);

/* Adds to the reply's message of that kind, if `string` is one. Visible text ends the reasoning. */
void aw_reply_say(aw_reply *reply, aw_message_kind kind, aw_token *string);

void aw_reply_close_message(aw_reply *reply, aw_message_kind kind);

/* Takes the reply's whole text, as its last record restates it: a string, or a list of parts. */
void aw_reply_confirm_answer(aw_reply *reply, aw_token *content);

/* Passes on a signature, if `signature` is one. */
void aw_reply_sign(aw_reply *reply, aw_item item, aw_token *signature);

void aw_reply_pass_on(aw_reply *reply, aw_str type, aw_token *value);

/* Pieces, for a turn */

static inline bool aw_reply_wants_native(const aw_reply *reply)
{
    return AW_UNLIKELY(aw_queue_wants(reply->decoder.queue, AW_EVENT_NATIVE));
}

static inline void aw_reply_native(aw_reply *reply, aw_native_kind kind, uint64_t place,
                                   aw_item item, aw_token *value)
{
    if (!aw_reply_wants_native(reply))
        return;
    aw_reply_mark_uncacheable(reply);
    aw_sink_native(reply->decoder.sink, item, &(aw_native){kind, place, value});
}

/* Makes the record more than a delta if `object` has a list or an object, such as of citations,
 * under a key that is not `usual`. */
void aw_reply_note_extras(aw_reply *reply, aw_token *object, aw_key_list usual);

/* Ends a record of a dialect in which any chunk may have members of the reply. */
static inline void aw_reply_offer_chunk(aw_reply *reply, aw_token *chunk)
{
    if (aw_reply_wants_native(reply) && !aw_reply_has_only_appended(reply))
        aw_reply_native(reply, AW_NATIVE_REPLY, 0, 0, chunk);
}

/* Calls */

/* `id` and `name` may be absent. What is said after a call is a new message. */
aw_item aw_reply_open_call_as(aw_reply *reply, const aw_call_info *info);
aw_item aw_reply_open_call(aw_reply *reply, aw_str id, aw_str name, unsigned flags);

/* Opens a call in a new slot, which takes `index` over. If a call is open there, neither is usable.
 * NULL on failure. */
aw_slot *aw_reply_open_call_at(aw_reply *reply, int64_t index, const aw_token *where,
                               const aw_call_info *info);

static inline void aw_reply_close_call(aw_reply *reply, aw_slot *slot, aw_closing closing)
{
    slot->open = false;
    aw_sink_call_close(reply->decoder.sink, slot->item, closing);
}

/* Adds `arguments`, which may be NULL. The protocol has them as `usual`: AW_TOKEN_STRING for JSON
 * text, or AW_TOKEN_OBJECT. The other of the two is tolerated; anything else spoils the call. */
void aw_reply_add_arguments(aw_reply *reply, aw_item call, aw_token *arguments,
                            aw_token_kind usual);

/* Adds `holder[key]`, which must be a string, to the call in `slot`. */
void aw_reply_add_fragment(aw_reply *reply, aw_slot *slot, aw_token *holder, const char *key);

/* Reports `why`, which is in static storage, under `rule`, and revokes the call. */
void aw_reply_refuse_call(aw_reply *reply, aw_item call, aw_rule rule, const aw_token *where,
                          const char *why);

/* Reports a field that may have held a call, or part of an open one, but is not `expected`. */
void aw_reply_lose_field(aw_reply *reply, aw_token *object, const char *key, const char *expected);

/* Reports argument text that belongs to no open call. */
void aw_reply_lose_fragment(aw_reply *reply, const aw_token *where);

/* Takes argument text for a call that was closed. One that is suspended goes on with it, and one
 * that was delivered is revoked, unless the text is a copy of its own. */
void aw_reply_add_late_arguments(aw_reply *reply, aw_slot *slot, aw_token *arguments);

/* Warns of a call that only the end of its response closes, if that end is a normal one. */
void aw_reply_report_unclosed(aw_reply *reply, const char *missing_event);

static inline aw_progress aw_reply_progress(aw_reply *reply, aw_item call)
{
    return aw_sink_call_progress(reply->decoder.sink, call);
}

/* How the finish noted so far closes a call. */
static inline aw_closing aw_reply_closing(const aw_reply *reply)
{
    return reply->finish == AW_FINISH_NONE || reply->finish == AW_FINISH_STOP ? AW_CLOSE_NORMAL
                                                                              : AW_CLOSE_CUT;
}

#endif
