/* What lies between frames, and the choice of what starts next. */
#include "frame/framer.h"

#include "base/utf8.h"

enum { RECORD_SEPARATOR = 0x1E, LONGEST_LOOK_AHEAD = 64, LONGEST_RETRIED = 1024 };

void aw_framer_init(aw_framer *framer, aw_heap *heap, size_t max_record, size_t max_depth)
{
    *framer = (aw_framer){.input.heap = heap, .max_record = max_record, .line = 1};
    aw_tokenizer_init(&framer->tokenizer, heap, max_depth);
}

void aw_framer_free(aw_framer *framer)
{
    aw_heap *heap = framer->input.heap;

    aw_input_free(&framer->input);
    aw_tokenizer_free(&framer->tokenizer);
    aw_buf_free(heap, &framer->joined);
    aw_free(heap, framer->lines);
}

void aw_framer_reset(aw_framer *framer)
{
    aw_input *input = &framer->input;

    *input = (aw_input){.carry = input->carry,
                        .inbox = input->inbox,
                        .backlog = input->backlog,
                        .heap = input->heap};
    input->carry.len = input->inbox.len = input->backlog.len = framer->joined.len = 0;
    memset(&framer->line_count, 0, sizeof *framer - offsetof(aw_framer, line_count));
    framer->line = 1;
}

void aw_framer_trim(aw_framer *framer)
{
    aw_framer_free(framer);
    framer->input.window = framer->input.source = AW_NO_STR;
    framer->input.in_carry = false;
    framer->lines = NULL;
    framer->line_capacity = 0;
}

size_t aw_find_line_end(aw_str text, size_t from)
{
    for (size_t at = from; at < text.len; at += AW_VEC_SIZE) {
        aw_vec bytes = aw_vec_load(text.data + at);
        unsigned ends = aw_vec_mask(aw_vec_or(aw_vec_is(bytes, '\n'), aw_vec_is(bytes, '\r')));
        if (ends) {
            at += aw_first_bit(ends);
            return aw_least(at, text.len);
        }
    }
    return text.len;
}

void aw_framer_pass(aw_framer *framer, size_t len)
{
    while (len) {
        aw_str text = {framer->input.window.data, len};
        size_t end = aw_find_line_end(text, 0);
        if (end == len) {
            aw_input_consume(&framer->input, len);
            framer->after_cr = false;
            return;
        }
        bool ends_pair = framer->after_cr && end == 0 && text.data[0] == '\n';
        framer->after_cr = text.data[end] == '\r';
        aw_framer_pass_lines(framer, end + 1, !ends_pair);
        len -= end + 1;
    }
}

void aw_framer_add_line(aw_framer *framer, size_t start, aw_position position)
{
    if (AW_RESERVE(framer->input.heap, framer->lines, framer->line_capacity,
                   framer->line_count + 1))
        framer->lines[framer->line_count++] = (aw_frame_line){start, position};
}

void aw_framer_skip_known(aw_framer *framer, aw_str text)
{
    const char *start = framer->input.window.data + aw_framer_known_start(framer);
    aw_tokenizer *tokenizer = &framer->tokenizer;

    if (start > text.data && start + framer->known.len <= aw_str_end(text) &&
        aw_tokenize(tokenizer, aw_str_between(text.data, start), false) == AW_SCAN_MORE)
        aw_tokenizer_skip_string_text(tokenizer, framer->known.len, framer->known.token_flags);
}

void aw_framer_take_tape(aw_framer *framer, aw_frame *frame)
{
    const aw_tokenizer *tape = &framer->tokenizer;

    frame->kind = tape->fault ? AW_FRAME_BROKEN : AW_FRAME_RECORD;
    frame->root = tape->fault ? NULL : tape->tokens;
    frame->token_flags = tape->seen_flags;
    frame->fault = tape->fault;
    frame->fault_at = tape->position;
    if (aw_framer_known_start(framer)) {
        frame->echo =
            (aw_str){framer->input.window.data + aw_framer_known_start(framer), framer->known.len};
        frame->echo_of = framer->known.owner;
    }
    frame->later_lines = framer->lines;
    frame->later_line_count = framer->line_count;
}

static aw_framed pass(aw_framer *framer, size_t len)
{
    aw_framer_pass(framer, len);
    return AW_FRAMER_MOVED;
}

static aw_framed skip_line(aw_framer *framer)
{
    aw_str window = framer->input.window;
    size_t end = aw_find_line_end(window, 0);

    if (end < window.len)
        framer->state = AW_BETWEEN_FRAMES;
    return window.len ? pass(framer, end) : AW_FRAMER_STARVED;
}

static void begin_frame(aw_framer *framer)
{
    framer->after_cr = false;
    framer->line_count = 0;
}

static aw_framed begin_lines(aw_framer *framer, aw_frame *frame)
{
    begin_frame(framer);
    framer->state = AW_IN_SSE;
    framer->sse = (aw_sse_state){0};
    return aw_frame_sse(framer, frame);
}

/* The first byte after the window's first that is no space; NUL if it has not come yet. */
static int look_ahead(const aw_framer *framer)
{
    aw_str window = framer->input.window;
    size_t at = 1;

    while (at < window.len && at < LONGEST_LOOK_AHEAD && window.data[at] == ' ')
        at++;
    if (at == window.len)
        return aw_input_at_end(&framer->input) ? '\n' : '\0';
    return window.data[at] ? (unsigned char)window.data[at] : ' ';
}

static aw_framed begin_json(aw_framer *framer, aw_frame *frame)
{
    if (AW_UNLIKELY(framer->skims) && !framer->json.array) {
        int next = look_ahead(framer);
        if (next != '\r' && next != '\n')
            return next ? begin_lines(framer, frame) : AW_FRAMER_STARVED;
    }
    begin_frame(framer);
    framer->state = AW_IN_JSON;
    aw_tokenizer_reset(&framer->tokenizer);
    return aw_frame_json(framer, frame);
}

/* Many a log line starts with a bracket too. */
static aw_framed begin_array(aw_framer *framer, aw_frame *frame)
{
    int next = look_ahead(framer);

    if (!next)
        return AW_FRAMER_STARVED;
    if (!strchr("{]\r\n", next))
        return begin_lines(framer, frame);
    if (framer->json.array == AW_NO_ARRAY)
        framer->json.array = AW_ARRAY_OPENING;
    return pass(framer, 1);
}

/* Files that were joined have a byte order mark each. */
static aw_framed begin_mark(aw_framer *framer, aw_frame *frame)
{
    aw_str window = framer->input.window;

    if (aw_str_starts_with(window, AW_STR(AW_BOM))) {
        framer->mark_end = framer->input.offset + strlen(AW_BOM);
        return pass(framer, strlen(AW_BOM));
    }
    if (aw_str_starts_with(AW_STR(AW_BOM), window) && !aw_input_at_end(&framer->input))
        return AW_FRAMER_STARVED;
    return begin_lines(framer, frame);
}

/* A binary stream may follow text, such as the HTTP headers that came with it. */
static aw_framed begin_binary(aw_framer *framer, aw_frame *frame)
{
    if (framer->binary.framing)
        return begin_lines(framer, frame);
    if (!aw_framer_sniff(framer))
        return AW_FRAMER_STARVED;
    return framer->state == AW_IN_BINARY ? AW_FRAMER_MOVED : begin_lines(framer, frame);
}

static aw_framed resynchronise(aw_framer *framer)
{
    if (aw_framer_position(framer).column > framer->json.resync_column) {
        framer->state = AW_SKIPPING_LINE;
        return AW_FRAMER_MOVED;
    }
    framer->json.resync_column = 0;
    return pass(framer, framer->input.window.data[0] == '}');
}

static aw_framed between_frames(aw_framer *framer, aw_frame *frame)
{
    aw_str window = framer->input.window;
    size_t blank = 0;

    while (blank < window.len &&
           (aw_is_space(window.data[blank]) || window.data[blank] == RECORD_SEPARATOR))
        blank++;
    if (blank)
        return pass(framer, blank);
    if (!window.len)
        return AW_FRAMER_STARVED;
    if (framer->json.resync_column)
        return resynchronise(framer);

    switch (window.data[0]) {
    case '{':
        return begin_json(framer, frame);
    case '[':
        return begin_array(framer, frame);
    case ']':
        framer->json.array = AW_NO_ARRAY;
        return pass(framer, 1);
    case ',':
        /* Outside an array, this may be what is left of a record. */
        if (framer->json.array || aw_framer_shown_column(framer) > 1)
            return pass(framer, 1);
        return begin_lines(framer, frame);
    case '\xEF':
        return begin_mark(framer, frame);
    case '\0':
        return begin_binary(framer, frame);
    default:
        return begin_lines(framer, frame);
    }
}

aw_framed aw_framer_next(aw_framer *framer, aw_frame *frame)
{
    switch (framer->state) {
    case AW_IN_SSE:
        return aw_frame_sse(framer, frame);
    case AW_IN_JSON:
        return aw_frame_json(framer, frame);
    case AW_SKIPPING_LINE:
        return skip_line(framer);
    case AW_IN_BINARY:
        return aw_frame_binary(framer, frame);
    default:
        return between_frames(framer, frame);
    }
}

static bool can_start_over(const aw_framer *framer)
{
    return !aw_framer_known_start(framer) &&
           (framer->state == AW_IN_JSON || (framer->state == AW_IN_SSE && !framer->sse.has_noise));
}

bool aw_framer_extend(aw_framer *framer, bool retries)
{
    size_t len = framer->input.window.len;
    if (!aw_input_extend(&framer->input))
        return false;
    /* A short frame that was only cut by a read gets another chance at the fast path. */
    if (retries && len < LONGEST_RETRIED && framer->input.window.len - len >= len / 8 + 1 &&
        can_start_over(framer)) {
        framer->state = AW_BETWEEN_FRAMES;
        framer->after_cr = false;
    }
    return true;
}

void aw_framer_restart(aw_framer *framer)
{
    framer->after_cr = false;
    aw_framer_pass(framer, framer->input.window.len);
    if (framer->state != AW_IN_BINARY)
        framer->state = AW_BETWEEN_FRAMES;
    framer->json = (aw_json_state){0};
    framer->binary = (aw_binary_state){.framing = framer->binary.framing};
}
