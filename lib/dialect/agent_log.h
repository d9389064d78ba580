/* What the logs of coding agents have in common. */
#ifndef AW_DIALECT_AGENT_LOG_H
#define AW_DIALECT_AGENT_LOG_H

#include "dialect/provider.h"

/* Records */

/* Whether messages make a difference to the caller. Most of a log's bytes need no decoding if not.
 */
bool aw_log_wants_messages(const aw_decoder *decoder);

/* As much of a string's start as surely fits in `room`, decoded; empty for anything else. */
aw_str aw_log_start_of(const aw_token *string, aw_word *room);
bool aw_log_starts_with(const aw_token *string, const char *start);

/* Gives a whole message from `content`: a string, or a list of parts with text. */
void aw_log_say(aw_decoder *decoder, const aw_message *about, aw_token *content);

/* Gives a result from the same kind of `content`, which may be NULL. `call` may be 0. */
void aw_log_answer(aw_decoder *decoder, aw_item call, aw_str id, aw_token *content, bool is_error);

/* Passes on a record or an item under its `type`. */
void aw_log_pass_on(aw_decoder *decoder, aw_token *object);

/* The same for one whose type is not known. `meant` is the known one that it resembles, or NULL. */
void aw_log_take_unknown(aw_decoder *decoder, aw_token *object, const aw_str *meant);

/* People cut passages out of logs, and new types of records come weekly. */
extern const aw_lint_profile aw_log_lint;

/* Ends */

/* The end of a run, which can be held back while results are still due: a call that ends with its
 * run could not be given its result. A zeroed one holds nothing. */
typedef struct aw_ending {
    aw_finish finish;
    aw_buf reason;
    aw_buf error;
} aw_ending;

/* Either text may be absent. A normal end does not replace another that is held. */
void aw_ending_hold(aw_decoder *decoder, aw_ending *ending, aw_finish finish, aw_str reason,
                    aw_str error);

/* Ends the run, if an end is held. */
void aw_ending_deliver(aw_decoder *decoder, aw_ending *ending);

void aw_ending_free(aw_heap *heap, aw_ending *ending);

/* Running totals of usage */

enum { AW_TALLIES_KEPT = 32 };

/* What has been counted under each of the latest keys. A zeroed one is empty. */
typedef struct aw_tallies {
    uint64_t keys[AW_TALLIES_KEPT];
    aw_usage counted[AW_TALLIES_KEPT];
    size_t count;
} aw_tallies;

/* NULL if the key has none. */
aw_usage *aw_tally_find(aw_tallies *tallies, uint64_t key);

/* The key's tally, which starts at zero. */
aw_usage *aw_tally_of(aw_tallies *tallies, uint64_t key);

/* Raises `*counted` to `total`, and leaves in `total` only what is new. Returns whether any is. */
bool aw_tally_rise(aw_usage *counted, aw_usage *total);

/* Reports what is new in `total`. One that has fallen was started again. */
void aw_tally_report(aw_decoder *decoder, aw_usage *counted, aw_usage total);

#endif
