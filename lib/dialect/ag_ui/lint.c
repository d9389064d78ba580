/* How lint judges AG-UI: an error under frame/, json/, shape/ or order/ means that the official
 * client refuses the stream. */
#include "dialect/dialect.h"

#include "base/utf8.h"
#include "frame/framing.h"
#include "json/tape.h"

enum { LARGEST_EVENT = 10 << 20 }; /* In UTF-16 units. */

/* The client reads only lines that start with "data:". */
static bool reaches_client(const aw_frame *frame, const aw_frame_history *history)
{
    uint64_t column = frame->position.column;

    if (frame->record.framing != AW_FRAMING_SSE)
        return !history->has_sse_records;
    if (frame->position.line == 1 && column > sizeof AW_BOM "data")
        column -= strlen(AW_BOM);
    return frame->fault == AW_FAULT_SIZE || column == sizeof "data:" || column == sizeof "data: ";
}

/* It splits at two LFs alone, and so joins an event that ends otherwise to the next. */
static bool joins_next(const aw_queue *queue, const aw_frame_history *history)
{
    return history->ended_loosely && !queue->raised[AW_RULE_LINE_ENDING];
}

static bool check_frame(aw_queue *queue, const aw_frame *frame, const aw_frame_history *history,
                        bool is_heartbeat)
{
    aw_str text = frame->record.text;

    if (!reaches_client(frame, history)) {
        aw_report(queue, AW_RULE_UNSEEN, NULL, "this is in no data field, and is skipped");
        return false;
    }
    if (frame->record.framing == AW_FRAMING_SSE && joins_next(queue, history))
        aw_report(queue, AW_RULE_LINE_ENDING, NULL,
                  "the event before this one ends in %s, so the official client joins the two",
                  history->had_cr ? "CR or CRLF" : "a line of white space");
    if (text.len > LARGEST_EVENT && aw_utf16_len(text) > LARGEST_EVENT)
        aw_report(queue, AW_RULE_OVERSIZE, NULL, "this event has %zu bytes", text.len);
    if (is_heartbeat ||
        (!aw_tape_is(frame->root, AW_TOKEN_OBJECT) && aw_str_is(frame->record.event, "error"))) {
        aw_token *type = aw_tape_get_kind(frame->root, "type", AW_TOKEN_STRING);
        if (!type || !type->len)
            aw_report(queue, AW_RULE_HEARTBEAT, NULL, "the data of this \"%.*s\" frame is no event",
                      AW_QUOTED(frame->record.event));
    } else if (frame->fault == AW_FAULT_CUT && frame->at_end &&
               (aw_str_starts_with(text, AW_STR("{")) ||
                aw_framing_is_binary(frame->record.framing))) {
        aw_report_at(queue, AW_RULE_CUT_RECORD, aw_frame_locate(frame, aw_str_end(text)),
                     "the input ends inside this record");
    }
    return true;
}

static void finish(aw_queue *queue, const aw_frame_history *history)
{
    if (history->first_cr.line && !queue->raised[AW_RULE_LINE_ENDING])
        aw_report_at(queue, AW_RULE_CARRIAGE_RETURN, history->first_cr,
                     "a line ends in CR or CRLF");
}

const aw_lint_profile aw_ag_ui_lint = {
    .overrides =
        {
            AW_OVERRIDE(STRAY_DATA, ERROR, NULL),
            AW_OVERRIDE(MISSPELT_TYPE, WARNING, NULL),
            AW_OVERRIDE(NO_ARGUMENTS, NOTE, NULL),
            AW_OVERRIDE(UNKNOWN_TYPE, WARNING,
                        "Consumers drop such records. AG-UI has CUSTOM for events of your own."),
            AW_OVERRIDE(UNKNOWN_FIELD, WARNING,
                        "Consumers drop the field. AG-UI has metadata for values of your own."),
            AW_OVERRIDE(
                UNKNOWN_VARIANT, WARNING,
                "Consumers drop it. AG-UI's client takes an unknown outcome for a success."),
            AW_OVERRIDE(CALL_REOPENED, WARNING,
                        "Keep a call open until its arguments are whole. AG-UI's client keeps only "
                        "the last part."),
            AW_OVERRIDE(CALL_REPEATED, WARNING,
                        "Send each call once. Older AG-UI clients join the two copies."),
        },
    .largest_cached_record = LARGEST_EVENT,
    .reads_only_sse_data = true,
    .check_frame = check_frame,
    .awaits_frame = joins_next,
    .finish = finish,
};
