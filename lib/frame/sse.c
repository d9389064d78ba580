/* Server-sent events, and the lines of noise among them. */
#include "frame/framing.h"

enum { LARGEST_KEPT_JOIN = 1024 * 1024 };

typedef enum { BLANK, COMMENT, DATA, ERROR, EVENT, ID, RETRY, NOISE } line_kind;

static aw_str text_of(const aw_framer *framer, aw_span span)
{
    return span.start ? (aw_str){framer->input.window.data + span.start, span.len} : AW_NO_STR;
}

AW_INLINE bool take_field(aw_str line, aw_str name, aw_span *value)
{
    if (!aw_str_starts_with(line, name))
        return false;
    size_t skipped = name.len + (line.len > name.len && line.data[name.len] == ' ');
    value->start += skipped;
    value->len -= skipped;
    return true;
}

/* Whether a comment has lost its line end, and runs on into a data line. */
static bool hides_data(aw_str comment)
{
    aw_str text = aw_str_trim(aw_str_skip(comment, 1));

    return aw_str_ends_with(text, AW_STR("}")) &&
           aw_str_contains(aw_str_skip(text, 1), AW_STR("data:"));
}

/* Narrows `value` from the line to its field's value. */
static line_kind classify(aw_str line, aw_span *value)
{
    if (!line.len)
        return BLANK;
    if (take_field(line, AW_STR("data:"), value))
        return DATA;
    if (take_field(line, AW_STR("event:"), value))
        return EVENT;
    if (take_field(line, AW_STR("id:"), value))
        return ID;
    if (take_field(line, AW_STR("retry:"), value))
        return RETRY;
    if (line.data[0] == ':')
        return hides_data(line) ? NOISE : COMMENT;
    /* Some servers send an error so. Without the brace, it is a log line. */
    if ((aw_str_starts_with(line, AW_STR("error: {")) ||
         aw_str_starts_with(line, AW_STR("error:{"))) &&
        take_field(line, AW_STR("error:"), value))
        return ERROR;
    if (aw_str_is(line, "data") && take_field(line, line, value))
        return DATA;
    return aw_str_trim(line).len ? NOISE : BLANK;
}

/* The position of `at`, which is on the current line. */
static aw_position position_of(const aw_framer *framer, size_t at)
{
    const aw_sse_state *sse = &framer->sse;
    aw_position start = aw_framer_position(framer);

    return (aw_position){start.offset + at, start.line + sse->line_count,
                         at - sse->line_start + (sse->line_count ? 1 : start.column)};
}

static aw_str data_of(const aw_framer *framer)
{
    const aw_sse_state *sse = &framer->sse;

    return sse->data_count > 1 ? aw_buf_view(&framer->joined) : text_of(framer, sse->data);
}

static bool is_done(aw_str data)
{
    return data.len && data.data[0] != '{' && aw_str_is(aw_str_trim(data), "[DONE]");
}

static void tokenize_data(aw_framer *framer, aw_frame *frame)
{
    aw_tokenizer_reset(&framer->tokenizer);
    if (framer->sse.data_count == 1)
        aw_framer_skip_known(framer, frame->record.text);
    aw_tokenize_all(&framer->tokenizer, frame->record.text);
    aw_framer_take_tape(framer, frame);
}

/* Passes the lines that were taken. */
static void end_event(aw_framer *framer)
{
    const aw_sse_state *sse = &framer->sse;

    /* The input's last line may have no end, and then no line follows it. */
    if (sse->line_start == framer->input.window.len && aw_input_at_end(&framer->input)) {
        framer->after_cr = false;
        aw_framer_pass(framer, sse->line_start);
    } else if (sse->line_count) {
        aw_framer_pass_lines(framer, sse->line_start, sse->line_count);
    }
    framer->state = AW_BETWEEN_FRAMES;
}

static aw_framed dispatch(aw_framer *framer, aw_frame *frame, bool closed)
{
    const aw_sse_state *sse = &framer->sse;
    aw_str bytes = {framer->input.window.data, sse->line_start};
    aw_position start = aw_framer_position(framer);
    aw_str event = sse->is_error ? AW_STR("error") : text_of(framer, sse->event);

    *frame = (aw_frame){
        .kind = AW_FRAME_BROKEN,
        .record = {data_of(framer), AW_FRAMING_SSE, event, text_of(framer, sse->id), start.offset},
        .has_cr = sse->has_cr,
        .ends_loosely = closed && (bytes.len < 2 || memcmp(aw_str_end(bytes) - 2, "\n\n", 2) != 0),
        .lacks_blank_line = !closed,
        .at_end = !closed && bytes.len == framer->input.window.len,
        .position = sse->data_count ? sse->data_position : start,
    };
    if (closed && start.column == 1 && sse->data_count == 1 && !sse->has_noise &&
        bytes.data[bytes.len - 1] == '\n')
        frame->bytes = bytes;
    if (is_done(frame->record.text))
        frame->kind = AW_FRAME_DONE;
    else if (sse->has_tape)
        aw_framer_take_tape(framer, frame);
    else if (sse->data_count && framer->skims)
        frame->kind = AW_FRAME_RECORD;
    else if (sse->data_count)
        tokenize_data(framer, frame);
    end_event(framer);
    return AW_FRAMED;
}

static aw_framed refuse_size(aw_framer *framer, aw_frame *frame)
{
    *frame = (aw_frame){
        .kind = AW_FRAME_BROKEN,
        .record = {AW_STR(""), .frame_offset = framer->input.offset},
        .fault = AW_FAULT_SIZE,
        .position = aw_framer_position(framer),
    };
    end_event(framer);
    framer->state = AW_SKIPPING_LINE;
    return AW_FRAMED;
}

/* Whether a field that the event has already must belong to the next one. */
static bool starts_next_event(aw_framer *framer, line_kind kind)
{
    aw_sse_state *sse = &framer->sse;
    bool repeats = kind == DATA || kind == ERROR || (kind == EVENT && sse->event.start) ||
                   (kind == ID && sse->id.start);

    if (!repeats || sse->data_count != 1 || sse->data_tried || framer->skims)
        return false;
    sse->data_tried = true;
    aw_tokenizer_reset(&framer->tokenizer);
    return is_done(data_of(framer)) || aw_tokenize_all(&framer->tokenizer, data_of(framer));
}

static AW_NOINLINE void join_data(aw_framer *framer, aw_span value)
{
    aw_sse_state *sse = &framer->sse;
    aw_heap *heap = framer->input.heap;

    if (sse->data_count++ == 1) {
        aw_buf_recycle(heap, &framer->joined, LARGEST_KEPT_JOIN);
        aw_buf_append(heap, &framer->joined, text_of(framer, sse->data));
    }
    aw_buf_push(heap, &framer->joined, '\n');
    aw_framer_add_line(framer, framer->joined.len, position_of(framer, value.start));
    aw_buf_append(heap, &framer->joined, text_of(framer, value));
}

AW_INLINE void add_data(aw_framer *framer, aw_span value)
{
    aw_sse_state *sse = &framer->sse;

    if (!sse->data_count) {
        sse->data_count = 1;
        sse->data = value;
        sse->data_position = position_of(framer, value.start);
    } else if (!framer->skims) {
        join_data(framer, value);
    }
}

AW_INLINE void next_line(aw_framer *framer, size_t end)
{
    aw_sse_state *sse = &framer->sse;
    aw_str window = framer->input.window;

    if (end < window.len && window.data[end++] == '\r') {
        sse->has_cr = true;
        framer->after_cr = end == window.len;
        end += end < window.len && window.data[end] == '\n';
    }
    sse->line_start = sse->searched = end;
    sse->line_count++;
    sse->is_tokenizing = false;
}

/* Takes the line that ends at `end`. AW_FRAMER_STARVED means that the event goes on. */
static AW_NOINLINE aw_framed take_line(aw_framer *framer, aw_frame *frame, size_t end)
{
    aw_sse_state *sse = &framer->sse;
    aw_span value = {sse->line_start, end - sse->line_start};
    const char *window = framer->input.window.data;
    aw_str line = {window + value.start, value.len};
    line_kind kind = classify(line, &value);
    bool first = sse->line_count == 0;

    if (value.len && starts_next_event(framer, kind))
        return dispatch(framer, frame, false);
    if (kind == DATA || kind == ERROR)
        add_data(framer, value);
    else if (kind == EVENT)
        sse->event = value;
    else if (kind == ID)
        sse->id = value;
    else if (kind == RETRY)
        framer->has_retry |= aw_str_to_count(text_of(framer, value), &framer->retry);
    else if (kind == NOISE)
        *frame = (aw_frame){AW_FRAME_NOISE,
                            {line, .frame_offset = framer->input.offset},
                            .at_end = end == framer->input.window.len,
                            .position = position_of(framer, value.start)};
    sse->is_error |= kind == ERROR;
    sse->has_noise |= kind == NOISE;
    next_line(framer, end);

    /* As a rule the blank line comes next, and needs no search. */
    if (kind == DATA && !framer->after_cr && sse->line_start < framer->input.window.len &&
        window[sse->line_start] == '\n') {
        next_line(framer, sse->line_start);
        kind = BLANK;
    }
    if (kind == BLANK)
        return dispatch(framer, frame, true);
    bool stands_alone = first && (kind == NOISE || kind == COMMENT || kind == RETRY);
    if (stands_alone)
        end_event(framer);
    if (kind == NOISE)
        return AW_FRAMED;
    return stands_alone ? AW_FRAMER_MOVED : AW_FRAMER_STARVED;
}

/* An event as a rule ends with one data line that holds an object, and a blank line. Takes these
 * two if they are all there, with no search for their ends: the tokenizer finds that. If they
 * are not, it goes on from there when more has come. */
static bool take_last_lines(aw_framer *framer)
{
    aw_sse_state *sse = &framer->sse;
    aw_str window = framer->input.window;
    aw_span value = {sse->line_start, window.len - sse->line_start};

    if (sse->data_count || (sse->searched != sse->line_start && !sse->is_tokenizing) ||
        aw_framer_known_start(framer) ||
        !take_field(aw_str_skip(window, value.start), AW_STR("data:"), &value) || !value.len ||
        window.data[value.start] != '{')
        return false;
    aw_tokenizer *tokenizer = &framer->tokenizer;
    value.len = aw_least(value.len, framer->max_record);
    aw_str text = text_of(framer, value);
    if (sse->is_tokenizing)
        aw_tokenizer_rebase(tokenizer, text.data, framer->tape_address);
    else
        aw_tokenizer_reset(tokenizer);
    framer->tape_address = (uintptr_t)text.data;
    aw_scan result = aw_tokenize(tokenizer, text, false);
    sse->is_tokenizing = result != AW_SCAN_ERROR && !(tokenizer->seen_flags & AW_TOKEN_LINES);
    if (!sse->is_tokenizing)
        return false;
    value.len = tokenizer->position;
    size_t end = value.start + value.len;
    if (end > sse->searched)
        sse->searched = end;
    if (result != AW_SCAN_DONE)
        return false;
    aw_str rest = aw_str_skip(window, end);
    if (end > framer->max_record ||
        !(aw_str_starts_with(rest, AW_STR("\n\n")) || aw_str_starts_with(rest, AW_STR("\r\n\r\n"))))
        return false;
    add_data(framer, value);
    next_line(framer, end);
    next_line(framer, sse->line_start);
    return sse->has_tape = true;
}

/* The known text holds no line end, and so is not searched for one. */
static size_t find_line_end(const aw_framer *framer, size_t from)
{
    aw_str window = framer->input.window;
    size_t known = aw_framer_known_start(framer);

    if (from >= known)
        return aw_find_line_end(window, from);
    size_t end = aw_find_line_end((aw_str){window.data, known}, from);
    return end < known ? end : aw_find_line_end(window, known + framer->known.len);
}

/* Takes an event line that starts the event, if all of it is there. */
AW_INLINE void take_first_line(aw_framer *framer)
{
    aw_str window = framer->input.window;

    if (framer->sse.searched || !aw_str_starts_with(window, AW_STR("event:")))
        return;
    aw_span value = {0, aw_find_line_end(window, 0)};
    size_t end = value.len;
    if (end == window.len || end > framer->max_record)
        return;
    take_field((aw_str){window.data, end}, AW_STR("event:"), &value);
    framer->sse.event = value;
    next_line(framer, end);
}

aw_framed aw_frame_sse(aw_framer *framer, aw_frame *frame)
{
    aw_sse_state *sse = &framer->sse;
    aw_framed result = AW_FRAMER_STARVED;

    take_first_line(framer);
    while (result == AW_FRAMER_STARVED) {
        aw_str window = framer->input.window;
        bool at_end = aw_input_at_end(&framer->input);

        if (sse->line_start == window.len)
            return at_end ? dispatch(framer, frame, false) : AW_FRAMER_STARVED;
        if (framer->after_cr) {
            framer->after_cr = false;
            sse->searched = sse->line_start += window.data[sse->line_start] == '\n';
            continue;
        }
        if (sse->line_count && window.data[sse->line_start] == '{')
            return dispatch(framer, frame, false);
        if (!framer->skims && take_last_lines(framer))
            return dispatch(framer, frame, true);
        sse->searched = find_line_end(framer, sse->searched);
        if (sse->searched > framer->max_record && sse->searched > sse->line_start)
            return refuse_size(framer, frame);
        if (sse->searched == window.len && !at_end)
            return AW_FRAMER_STARVED;
        result = take_line(framer, frame, sse->searched);
    }
    return result;
}

static void put_field(aw_heap *heap, aw_buf *out, aw_str name, aw_str value)
{
    if (!value.data)
        return;
    aw_buf_append(heap, out, name);
    aw_buf_append(heap, out, aw_first_line(value));
    aw_buf_push(heap, out, '\n');
}

static aw_span wrap(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    aw_str first = aw_first_line(record->text);

    put_field(heap, out, AW_STR("id: "), record->id);
    put_field(heap, out, AW_STR("event: "), record->event);
    aw_buf_append(heap, out, AW_STR("data: "));
    aw_span text = {out->len, 0};
    aw_buf_append(heap, out, first);
    for (const char *at = aw_str_end(first); at < aw_str_end(record->text); at++) {
        if (*at == '\n')
            aw_buf_append(heap, out, AW_STR("\ndata: "));
        else if (*at != '\r')
            aw_buf_push(heap, out, *at);
    }
    text.len = out->len - text.start;
    aw_buf_append(heap, out, AW_STR("\n\n"));
    return text;
}

const aw_framing_methods aw_sse_framing = {
    .info = {"sse", "text/event-stream", .can_write = true, .has_events = true},
    .split = aw_frame_sse,
    .wrap = wrap,
};
