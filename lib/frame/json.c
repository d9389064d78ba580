/* Records that stand as bare JSON: one a line, pretty-printed, or the items of an array.
 *
 * A record ends where its value does, so no line end is needed or waited for. */
#include "frame/framing.h"

#include "json/spell.h"

/* The first line of `text` that may start a record: one with a brace at or before `column`.
 * Returns where the line before it ends, or 0. */
static size_t find_record_line(aw_str text, uint64_t column)
{
    for (size_t end = aw_find_line_end(text, 0); end < text.len;) {
        size_t at = end;
        size_t line_start = end;
        for (; at < text.len && aw_is_space(text.data[at]); at++)
            if (text.data[at] == '\n' || text.data[at] == '\r')
                line_start = at + 1;
        if (at < text.len && text.data[at] == '{' && at - line_start < column)
            return end;
        end = aw_find_line_end(text, at);
    }
    return 0;
}

/* How far the record may reach; 0 if nothing bounds it. Records inside a broken one are held to
 * their own lines, or each could read to the same far fault again. */
static size_t bound_of(aw_framer *framer)
{
    aw_json_state *json = &framer->json;
    aw_position start = aw_framer_position(framer);

    if (start.offset >= json->reread_until)
        return 0;
    if (start.offset >= json->next_record_line) {
        aw_str text = {framer->input.window.data, (size_t)(json->reread_until - start.offset)};
        size_t end = find_record_line(text, aw_framer_shown_column(framer));
        json->next_record_line = end ? start.offset + end : json->reread_until;
    }
    return json->next_record_line < json->reread_until
               ? (size_t)(json->next_record_line - start.offset)
               : 0;
}

static void index_lines(aw_framer *framer, aw_str text)
{
    aw_position start = aw_framer_position(framer);

    for (size_t at = aw_find_line_end(text, 0); at < text.len; at = aw_find_line_end(text, at)) {
        at += 1U + (text.data[at] == '\r' && at + 1 < text.len && text.data[at + 1] == '\n');
        aw_framer_add_line(framer, at, (aw_position){start.offset + at, ++start.line, 1});
    }
}

/* Passes the first `len` bytes as a frame. */
static void take_record(aw_framer *framer, aw_frame *frame, size_t len)
{
    aw_str text = {framer->input.window.data, len};
    aw_framing framing = framer->json.array ? AW_FRAMING_JSON_ARRAY : AW_FRAMING_JSON_LINES;
    bool has_lines = framer->tokenizer.seen_flags & AW_TOKEN_LINES;

    *frame = (aw_frame){.record = {text, framing, .frame_offset = framer->input.offset},
                        .position = aw_framer_position(framer)};
    if (has_lines)
        index_lines(framer, text);
    aw_framer_take_tape(framer, frame);
    if (has_lines)
        aw_framer_pass(framer, len);
    else
        aw_input_consume(&framer->input, len);
    framer->state = AW_BETWEEN_FRAMES;
}

static aw_framed take_whole(aw_framer *framer, aw_frame *frame)
{
    take_record(framer, frame, framer->tokenizer.position);
    if (framer->json.array)
        framer->json.array = AW_IN_ARRAY;

    aw_str rest = framer->input.window;
    size_t len = rest.len && rest.data[0] == ',';
    len += len < rest.len && rest.data[len] == '\r';
    if (len == rest.len || rest.data[len++] != '\n')
        return AW_FRAMED;
    aw_framer_pass_lines(framer, len, 1);
    if (frame->position.column == 1 && !frame->later_line_count)
        frame->bytes = (aw_str){frame->record.text.data, frame->record.text.len + len};
    return AW_FRAMED;
}

static aw_framed take_broken(aw_framer *framer, aw_frame *frame, size_t readable)
{
    aw_tokenizer *tokenizer = &framer->tokenizer;
    aw_position start = aw_framer_position(framer);
    uint64_t column = aw_framer_shown_column(framer);
    bool at_end = tokenizer->fault == AW_FAULT_CUT && readable == framer->input.window.len;
    size_t seen = tokenizer->position + (tokenizer->position < readable);

    if (tokenizer->fault == AW_FAULT_KEY && tokenizer->count == 1 &&
        !(tokenizer->seen_flags & AW_TOKEN_LINES)) {
        /* A brace that no key follows starts a line of noise. */
        framer->state = AW_IN_SSE;
        framer->sse = (aw_sse_state){0};
        return AW_FRAMER_MOVED;
    }

    /* A record that was cut short runs on into the next ones, which must not be lost with it. */
    size_t own = find_record_line((aw_str){framer->input.window.data, seen}, column);
    if (own) {
        if (start.offset + seen > framer->json.reread_until)
            framer->json.reread_until = start.offset + seen;
        tokenizer->fault = AW_FAULT_CUT;
        tokenizer->position = own;
    }
    take_record(framer, frame, tokenizer->position);
    frame->at_end = at_end && !own;
    framer->json.resync_column = column;
    framer->state = AW_SKIPPING_LINE;
    return AW_FRAMED;
}

aw_framed aw_frame_json(aw_framer *framer, aw_frame *frame)
{
    aw_tokenizer *tokenizer = &framer->tokenizer;
    aw_str text = framer->input.window;
    size_t bound = bound_of(framer);
    bool too_large = !bound && text.len > framer->max_record;

    aw_tokenizer_rebase(tokenizer, text.data, framer->tape_address);
    framer->tape_address = (uintptr_t)text.data;
    text.len = bound ? bound : too_large ? framer->max_record : text.len;
    if (AW_UNLIKELY(aw_framer_known_start(framer)) && !tokenizer->position)
        aw_framer_skip_known(framer, text);
    aw_scan result =
        aw_tokenize(tokenizer, text, bound || (!too_large && aw_input_at_end(&framer->input)));
    if (result == AW_SCAN_DONE)
        return take_whole(framer, frame);
    if (result == AW_SCAN_MORE && !too_large)
        return AW_FRAMER_STARVED;
    if (result == AW_SCAN_MORE)
        tokenizer->fault = AW_FAULT_SIZE;
    return take_broken(framer, frame, text.len);
}

static aw_span wrap_line(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    size_t start = out->len;

    if (aw_first_line(record->text).len == record->text.len)
        aw_buf_append(heap, out, record->text);
    else
        aw_json_append_compact(heap, out, record->text);
    aw_span text = {start, out->len - start};
    aw_buf_push(heap, out, '\n');
    return text;
}

/* An item that is not the last. Nothing writes the brackets, and so no whole array. */
static aw_span wrap_item(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    aw_span text = wrap_line(heap, out, record);

    out->len = text.start + text.len;
    aw_buf_append(heap, out, AW_STR(",\n"));
    return text;
}

const aw_framing_methods aw_json_lines_framing = {
    .info = {"jsonl", "application/x-ndjson", .can_write = true},
    .split = aw_frame_json,
    .wrap = wrap_line,
};

const aw_framing_methods aw_json_array_framing = {
    .info = {.name = "json-array", .content_type = "application/json"},
    .split = aw_frame_json,
    .wrap = wrap_item,
};
