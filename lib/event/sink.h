/* What a dialect can say about a stream. assemble/ implements it, and knows no protocol.
 *
 * Text is copied where it must last. Tokens are those of the frame being decoded. Nothing here
 * needs checking: a failure sticks on the heap, and an item that is 0 or has ended is ignored. */
#ifndef AW_EVENT_SINK_H
#define AW_EVENT_SINK_H

#include "event/edit.h"
#include "event/native.h"
#include "event/rule.h"
#include "event/time.h"

typedef struct aw_sink aw_sink;

/* A step or message until it ends, or a call until it is done. 0 is none.
 * Opening one outside a run starts a run. */
typedef uint64_t aw_item;

/* States the time of what the record says from here on, in place of the one under the dialect's
 * `time_key`. A record that only appends a delta need not. */
void aw_sink_time(aw_sink *sink, aw_time time);

/* Runs */

/* Takes the id, thread and model. A run that is still active is ended as truncated. */
void aw_sink_run_start(aw_sink *sink, const aw_run *run);

/* Ends every step, message and call; a call still open is truncated. `reason` may be absent. */
void aw_sink_run_end(aw_sink *sink, aw_finish finish, aw_str reason);

/* Ends the run as failed. With none active, fails the last one, or one of its own. */
void aw_sink_run_fail(aw_sink *sink, aw_str code, aw_str message);

bool aw_sink_in_run(const aw_sink *sink);

/* Names the model, for a dialect that learns it after the start. */
void aw_sink_run_model(aw_sink *sink, aw_str model);

/* The input is a log, which nothing ends and which may still be growing. Its end then ends a run
 * normally, unless a call is open; it may hold no run; and a cut last record is only a warning. */
void aw_sink_mark_log(aw_sink *sink);

/* The stream stops short. An active run is truncated; otherwise `rule` is raised with `why`. */
void aw_sink_truncate(aw_sink *sink, aw_rule rule, const char *why);

aw_item aw_sink_step_start(aw_sink *sink, aw_str name);
void aw_sink_step_end(aw_sink *sink, aw_item item);

/* Without a model, it gets the run's. Without a date, it gets the record's, or else the run's. */
void aw_sink_usage(aw_sink *sink, const aw_usage *usage);

/* Passes on a value that the event model has no place for. */
void aw_sink_other(aw_sink *sink, aw_str type, aw_token *value);

/* Gives a record's one edit, whose text and tokens must last as long as the record. Such a record
 * is more than a delta: see AW_WANT_NON_DELTA_RECORDS. */
void aw_sink_edit(aw_sink *sink, const aw_edit *edit);

/* For a conversation: the edit of the record behind the event just taken, or NULL. */
const aw_edit *aw_sink_edit_behind(const aw_sink *sink, const aw_event *event);

/* For a turn, which wants AW_EVENT_NATIVE. `item`, if it is not 0, is the message or call that the
 * piece's block stands for. Otherwise the next that starts may be. The record is no mere delta. */
void aw_sink_native(aw_sink *sink, aw_item item, const aw_native *piece);

/* Something could not be read, and may have held part of any call that is open. */
void aw_sink_lose_record(aw_sink *sink);

/* Something could not be read that was no part of an open call, but may have been another. */
void aw_sink_lose_call(aw_sink *sink);

/* Text was left unread that may be the arguments of an open call, if that call gets no others. */
void aw_sink_note_stray(aw_sink *sink);

/* Whether the caller wants only the latest answer, which no older call can change. */
bool aw_sink_expects_answer(const aw_sink *sink);

/* Gives the run's structured answer as JSON text. It stands in place of the run's messages. */
void aw_sink_state_answer(aw_sink *sink, aw_str text);

/* The stream's own schema for a tool; NULL withdraws it. It is compiled when first needed.
 * `name_space` may be absent. */
void aw_sink_declare_tool(aw_sink *sink, aw_str name_space, aw_str name, aw_token *schema);

/* The schema of what the tool just declared gives back; NULL withdraws it. */
void aw_sink_declare_output(aw_sink *sink, aw_str name_space, aw_str name, aw_token *schema);

/* Withdraws every schema that the stream has declared. */
void aw_sink_withdraw_tools(aw_sink *sink);

/* Messages and calls alike */

/* Appends a JSON string, joining what the producer cut in two. The one thing a stencil replays. */
void aw_sink_append(aw_sink *sink, aw_item item, aw_token *string);

/* Appends text that is decoded already. */
void aw_sink_append_text(aw_sink *sink, aw_item item, aw_str text);

/* States the whole text of an open call or a provisional message. What extends the text so far is
 * appended; what contradicts it replaces it. Returns whether it contradicted. */
bool aw_sink_restate(aw_sink *sink, aw_item item, aw_str text);

/* The text so far of a call or a provisional message. It lasts until the item is next changed. */
aw_str aw_sink_text(aw_sink *sink, aw_item item);

/* `item` may be 0. */
void aw_sink_signature(aw_sink *sink, aw_item item, aw_str signature);

/* Messages */

/* Takes everything but the index. An absent role is "assistant". */
aw_item aw_sink_message_open(aw_sink *sink, const aw_message *about);

/* Keeps a new message's text for aw_sink_text() and aw_sink_restate(), although it is not
 * provisional. It may then be extended, but must not be contradicted. */
void aw_sink_message_keep(aw_sink *sink, aw_item item);

/* Takes a JSON string that is part of the message, but that an earlier response has delivered. */
void aw_sink_message_recall(aw_sink *sink, aw_item item, aw_token *string);

void aw_sink_message_close(aw_sink *sink, aw_item item);

/* Holds the answer against a record that restates a closed message: the latest, if `id` is absent.
 */
void aw_sink_confirm_answer(aw_sink *sink, aw_str id, aw_str text);

/* How many bytes an open message has. */
uint64_t aw_sink_message_length(aw_sink *sink, aw_item item);

/* Closes a message that its producer has given up: see aw_message.withdrawn. */
void aw_sink_message_withdraw(aw_sink *sink, aw_item item);

/* Calls */

typedef struct aw_call_info {
    aw_str id;
    aw_str name; /* Without one, the call is announced once it has one, or ends. */
    aw_str message_id;
    aw_str agent;
    /* AW_CALL_SERVER; AW_CALL_BUILT_IN; AW_CALL_PROVISIONAL; AW_CALL_FREE_TEXT, whose text the
     * dialect must quote. */
    unsigned flags;
    aw_str name_space;
    /* It is no copy of another call with its id, as that may be of another session or connection.
     */
    bool is_new;
} aw_call_info;

/* A call that a closing leaves undecided is suspended. It still takes text, until its result comes
 * or its response or run ends. Empty text is {} only if that end is a good one. */
typedef enum aw_closing {
    AW_CLOSE_FINAL, /* The response has ended well: empty text is {}, unfinished is malformed. */
    AW_CLOSE_CUT,   /* By a limit or an error: whole text stands, and any other is truncated. */
    AW_CLOSE_WITHDRAWN, /* Truncated, whatever the text. */
    AW_CLOSE_NORMAL,    /* Empty text is suspended, and unfinished text is malformed. */
    /* These two suspend unfinished text too. PAUSE is an end that the producer only implied, so the
     * text is truncated, not malformed, if the stream then stops. */
    AW_CLOSE_REOPENABLE,
    AW_CLOSE_PAUSE,
} aw_closing;

aw_item aw_sink_call_open(aw_sink *sink, const aw_call_info *info);

/* Gives an open call the id or the name that it lacks. Either may be absent. */
void aw_sink_call_identify(aw_sink *sink, aw_item item, aw_str id, aw_str name);

/* Says of a call that has no name yet that its arguments were not sent, so no schema judges it. */
void aw_sink_call_waive_schema(aw_sink *sink, aw_item item);

/* Gives an open call AW_CALL_SERVER, for a dialect that may learn of that late. */
void aw_sink_call_leave_to_server(aw_sink *sink, aw_item item);

/* Appends a JSON value as it was written, without tokenizing it again. */
void aw_sink_call_value(aw_sink *sink, aw_item item, aw_token *value);

/* Makes an open call malformed, whatever its text. `why` is in static storage. */
void aw_sink_call_spoil(aw_sink *sink, aw_item item, const char *why);

void aw_sink_call_close(aw_sink *sink, aw_item item, aw_closing closing);

/* Closes the suspended calls: as FINAL if their response has ended well, and otherwise as CUT.
 * Unless `agent` is absent, only those of that sub-agent. */
void aw_sink_end_response(aw_sink *sink, aw_str agent, bool ended_well);

/* Whether a call that may be closed has the value that a record restates, as JSON text or as
 * itself. Numbers may have passed through a double. */
bool aw_sink_call_agrees(aw_sink *sink, aw_item item, aw_token *value);

/* Makes a closed call done, as no result will come for it. */
void aw_sink_call_end(aw_sink *sink, aw_item item);

/* Makes a call malformed for good: unlike a spoilt one, no restating mends it. One that was
 * delivered whole is delivered again, as a correction. `why` is in static storage. */
void aw_sink_call_revoke(aw_sink *sink, aw_item item, const char *why);

/* The same for all of the client's calls that are not done. */
void aw_sink_revoke_calls(aw_sink *sink, const char *why);

/* Reopens the suspended call with this id; 0 if there is none. */
aw_item aw_sink_call_resume(aw_sink *sink, aw_str id);

/* The oldest call that has no result and this id, or any id if it is absent; 0 if there is none. */
aw_item aw_sink_call_waiting(aw_sink *sink, aw_str id);

/* How many ids have such a call. */
size_t aw_sink_waiting_count(const aw_sink *sink);

/* The call as it stands, for the aw_call_ getters; NULL once it is done. */
const aw_call *aw_sink_call(aw_sink *sink, aw_item item);

typedef enum aw_progress {
    AW_TEXT_EMPTY, /* Or only white space. */
    AW_TEXT_UNFINISHED,
    AW_TEXT_WHOLE,
    AW_TEXT_NOT_JSON,
} aw_progress;

/* How far an open call's text has come. A record that asks is no AW_DECODED_DELTA. */
aw_progress aw_sink_call_progress(aw_sink *sink, aw_item item);

/* Whether the stream has had a call with this id, in a dialect that restates calls. */
bool aw_sink_knows_call(const aw_sink *sink, aw_str id);

/* Precedes a snapshot that has this many calls, so that all of them can be remembered. */
void aw_sink_snapshot_start(aw_sink *sink, size_t call_count);

/* A call as a snapshot of the conversation has it: new, known, or a correction of a known one.
 * `id_is_old` says that the snapshot also has this id in an earlier turn. */
void aw_sink_call_snapshot(aw_sink *sink, const aw_call_info *info, aw_str text, bool id_is_old);

/* Follows a snapshot's calls, which were given in its order and whose texts last until now. */
void aw_sink_snapshot_end(aw_sink *sink);

/* Outputs */

/* The whole output so far, as a JSON string. Only what is new in it is decoded. Returns whether it
 * changed a line that was finished. */
bool aw_sink_output_snapshot(aw_sink *sink, aw_item item, aw_token *string);

/* The output is now its first `keep` bytes (see aw_call_output()), followed by `text`. */
void aw_sink_output_edit(aw_sink *sink, aw_item item, size_t keep, aw_str text);

/* Precedes a result whose producer states how long the tool ran. */
void aw_sink_call_duration(aw_sink *sink, aw_item item, int64_t milliseconds);

/* Holds a result's structured value against its tool's output schema, if that was declared. NULL
 * says that there is no such value. It precedes the result, and raises `rule`. */
void aw_sink_check_output(aw_sink *sink, aw_item item, aw_token *value, aw_rule rule);

/* `item` may be 0, for a result whose call is not known. */
void aw_sink_result(aw_sink *sink, aw_item item, aw_str id, aw_str text, bool is_error);

/* The same from a JSON string. What it shares with the call's last snapshot is not decoded again.
 */
void aw_sink_result_string(aw_sink *sink, aw_item item, aw_str id, aw_token *string, bool is_error);

#endif
