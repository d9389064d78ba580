/* What is no record: noise, broken JSON, and the records of another dialect. */
#include "read/reader.h"

#include "dialect/provider.h"
#include "frame/framing.h"
#include "json/tape.h"

#include <inttypes.h>

#define REST_OF_LINE "; the rest of the line is lost with it"

/* What an error body says; absent if the value is not one. */
static aw_str message_of(aw_reader *reader, aw_token *body)
{
    static const char *const keys[] = {"error", "detail", "message"};

    for (size_t i = 0; i < AW_COUNT(keys); i++) {
        aw_token *value = aw_tape_get(body, keys[i]);
        aw_token *inner = aw_tape_get(value, "message");
        value = inner ? inner : value;
        if (value)
            return value->kind == AW_TOKEN_STRING
                       ? aw_tape_text(&reader->heap, &reader->queue.arena, value)
                       : aw_tape_json(value);
    }
    return AW_NO_STR;
}

static size_t count_of(aw_str text, char byte)
{
    size_t count = 0;

    for (size_t i = 0; i < text.len; i++)
        count += text.data[i] == byte;
    return count;
}

/* Whether a record of any dialect follows other text on a line. */
static bool hides_record(aw_reader *reader, aw_str line)
{
    aw_tokenizer tokenizer;
    bool found = false;

    aw_tokenizer_init(&tokenizer, &reader->heap, reader->framer.tokenizer.max_depth);
    for (const char *brace; !found && (brace = memchr(line.data, '{', line.len));) {
        line = aw_str_between(brace, aw_str_end(line));
        aw_tokenizer_reset(&tokenizer);
        found = aw_tokenize(&tokenizer, line, true) == AW_SCAN_DONE &&
                (reader->dialect ? reader->dialect->recognises(tokenizer.tokens)
                                 : aw_dialect_of_foreign(tokenizer.tokens) != NULL);
        line = aw_str_skip(line, tokenizer.position ? tokenizer.position : 1);
    }
    aw_tokenizer_free(&tokenizer);
    return found;
}

/* Whether text that is no record may be what is left of one. */
static bool looks_like_record(aw_reader *reader, const aw_frame *frame)
{
    aw_str text = aw_str_trim(frame->record.text);

    if (aw_tape_is(frame->root, AW_TOKEN_OBJECT))
        return false;
    if (hides_record(reader, text))
        return true;
    if (frame->kind == AW_FRAME_NOISE && reader->framer.json.array &&
        aw_str_contains(text, AW_STR("\":")))
        return true;
    if (text.len && aw_str_starts_with(AW_STR("data"), text))
        return true;
    if (aw_str_ends_with(text, AW_STR("}")) && count_of(text, '}') > count_of(text, '{'))
        return true;
    if (!reader->dialect || !reader->dialect->markers ||
        (!count_of(text, '{') && !aw_str_contains(text, AW_STR("\":"))))
        return false;
    for (const char *const *marker = reader->dialect->markers; *marker; marker++)
        if (aw_str_contains(text, aw_str_from(*marker)))
            return true;
    return false;
}

/* Whether nothing but its own syntax frames it, so that it may as well be a line of a log. */
static bool is_bare(const aw_frame *frame)
{
    return aw_framings[frame->record.framing]->split == aw_frame_json;
}

/* Past a fault, nothing tells a later record from text inside a string or a nested object. */
static const char *what_else_is_lost(const aw_reader *reader, const aw_frame *frame)
{
    bool is_first_on_line = frame->position.column == 1;

    if (frame->kind == AW_FRAME_NOISE)
        return is_first_on_line && !reader->framer.json.array ? "" : REST_OF_LINE;
    return !is_bare(frame) || frame->fault == AW_FAULT_CUT ? "" : REST_OF_LINE;
}

static void lose_broken_record(aw_reader *reader, const aw_frame *frame)
{
    aw_queue *queue = &reader->queue;
    aw_position fault = aw_frame_locate(frame, frame->record.text.data + frame->fault_at);
    const char *rest = what_else_is_lost(reader, frame);

    if (frame->damage)
        aw_report(queue, AW_RULE_DAMAGED_FRAME, NULL, "the frame at byte %" PRIu64 " is lost: %s",
                  frame->position.offset, frame->damage);
    else if (frame->fault == AW_FAULT_SIZE && aw_framing_is_binary(frame->record.framing))
        aw_report(queue, AW_RULE_LIMIT_RECORD, NULL,
                  "the frame at byte %" PRIu64 " is larger than %zu bytes", frame->position.offset,
                  reader->framer.max_record);
    else if (frame->fault == AW_FAULT_SIZE)
        aw_report(queue, AW_RULE_LIMIT_RECORD, NULL, "a record is larger than %zu bytes%s",
                  reader->framer.max_record, rest);
    else if (frame->fault == AW_FAULT_DEPTH)
        aw_report_at(queue, AW_RULE_LIMIT_DEPTH, fault, "a record nests deeper than %zu%s",
                     reader->framer.tokenizer.max_depth, rest);
    else if (frame->fault == AW_FAULT_CUT && frame->at_end)
        reader->cut = true;
    else
        aw_report_at(queue, AW_RULE_SYNTAX, fault, "a record is not JSON: %s%s",
                     aw_json_fault_text(frame->fault), rest);
    aw_sink_lose_record(reader->sink);
}

static void skip_harmless(aw_reader *reader, const aw_frame *frame, aw_str text)
{
    aw_queue *queue = &reader->queue;
    aw_str type = aw_tape_text(&reader->heap, &queue->arena, aw_tape_member(frame->root, "type"));

    if (frame->kind == AW_FRAME_NOISE)
        aw_report(queue, AW_RULE_NOISE, NULL, "a line that is no record is skipped: %.*s",
                  AW_QUOTED(text));
    else if (type.len)
        aw_report(queue, AW_RULE_UNKNOWN_TYPE, NULL,
                  "a record of the unknown type \"%.*s\" is skipped", AW_QUOTED(type));
    else if (!reader->dialect && aw_tape_get(frame->root, "jsonrpc"))
        aw_report(queue, AW_RULE_STRAY_DATA, NULL,
                  "a message that does not show its protocol is skipped: %.*s", AW_QUOTED(text));
    else if (frame->root)
        aw_report(queue, AW_RULE_NO_TYPE, NULL, "JSON that is no record is skipped: %.*s",
                  AW_QUOTED(text));
    else
        aw_report(queue, AW_RULE_STRAY_DATA, NULL, "an event with the data \"%.*s\" is skipped",
                  AW_QUOTED(text));
}

void aw_reader_take_stray(aw_reader *reader, const aw_frame *frame)
{
    aw_str text = aw_str_trim(frame->record.text);
    aw_str message = message_of(reader, frame->root);

    if (aw_reader_take_preamble(reader, frame, message) &&
        !(frame->kind == AW_FRAME_NOISE && hides_record(reader, text)))
        return;
    bool is_json = frame->kind == AW_FRAME_BROKEN && (aw_str_starts_with(text, AW_STR("{")) ||
                                                      aw_framing_is_binary(frame->record.framing));
    if (is_json || frame->fault == AW_FAULT_SIZE || frame->fault == AW_FAULT_DEPTH) {
        lose_broken_record(reader, frame);
    } else if (aw_str_is(frame->record.event, "error") ||
               (!is_bare(frame) && aw_is_error(aw_tape_get(frame->root, "error")))) {
        aw_sink_run_fail(reader->sink, AW_NO_STR, message.data ? message : text);
    } else if (!looks_like_record(reader, frame)) {
        skip_harmless(reader, frame, text);
    } else if (frame->at_end && aw_str_starts_with(AW_STR("data"), text)) {
        reader->cut = true;
    } else {
        aw_report(&reader->queue, AW_RULE_DAMAGED_FRAME, NULL,
                  "this looks like a damaged record: %.*s%s", AW_QUOTED(text),
                  what_else_is_lost(reader, frame));
        aw_sink_lose_record(reader->sink);
    }
}

void aw_reader_notice_foreign(aw_reader *reader, aw_token *record)
{
    if (reader->dialect->recognises(record)) {
        reader->foreign_count = 0;
        return;
    }
    const aw_dialect *other = aw_dialect_of_foreign(record);
    /* One record alone may be a line of a log. */
    if (!other || ++reader->foreign_count != 2)
        return;
    aw_report(&reader->queue, AW_RULE_OTHER_DIALECT, NULL,
              "these records are %s, and are lost in a stream that is read as %s", other->info.name,
              reader->dialect->info.name);
    aw_sink_lose_call(reader->sink);
}
