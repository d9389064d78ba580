/* The framer alone: the frames are the same however the bytes are cut, and each position names the
 * place in the input where that text stands. */
#include "fuzz.h"

#include "frame/framer.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    aw_str stream;
    size_t max_record;
    size_t max_depth;
} job;

static void check_position(aw_str stream, aw_position position)
{
    uint64_t line = 1;
    uint64_t line_start = 0;

    require(position.offset <= stream.len);
    for (size_t i = 0; i < position.offset; i++) {
        if (stream.data[i] != '\n' && stream.data[i] != '\r')
            continue;
        line += !(stream.data[i] == '\n' && i && stream.data[i - 1] == '\r');
        line_start = i + 1;
    }
    require(position.line == line && position.column == position.offset - line_start + 1);
}

static void check_frame(aw_str stream, const aw_frame *frame)
{
    aw_str text = frame->record.text;

    check_position(stream, frame->position);
    require(frame->record.frame_offset <= frame->position.offset);
    if (frame->kind != AW_FRAME_RECORD)
        return;
    const char *last = aw_str_end(aw_str_trim(text)) - 1;
    aw_position end = aw_frame_locate(frame, last);
    check_position(stream, end);
    require(stream.data[end.offset] == *last);
}

static void trace_frame(aw_buf *trace, const aw_frame *frame)
{
    const aw_record *record = &frame->record;
    const aw_str texts[] = {record->text, record->event, record->id};

    aw_buf_printf(test_heap(), trace, "%d %d %d@%zu %d%d%d %" PRIu64 " %" PRIu64, frame->kind,
                  record->framing, frame->fault, frame->fault ? frame->fault_at : 0, frame->has_cr,
                  frame->lacks_blank_line, frame->at_end, record->frame_offset,
                  frame->position.offset);
    for (size_t i = 0; i < AW_COUNT(texts); i++) {
        aw_buf_push(test_heap(), trace, texts[i].data ? '=' : '-');
        if (texts[i].data)
            aw_buf_append(test_heap(), trace, texts[i]);
    }
    aw_buf_push(test_heap(), trace, '\n');
}

static void take_frames(aw_framer *framer, aw_str checked, aw_buf *trace)
{
    aw_frame frame;
    aw_framed framed;

    while ((framed = aw_framer_next(framer, &frame)) != AW_FRAMER_STARVED ||
           aw_framer_extend(framer, true)) {
        if (framed != AW_FRAMED)
            continue;
        trace_frame(trace, &frame);
        if (checked.data && framer->state != AW_IN_BINARY) /* Its lines are frames. */
            check_frame(checked, &frame);
    }
}

/* Without dice, in one piece. */
static aw_str frames_of(const job *work, uint64_t *dice)
{
    aw_str checked = dice ? AW_NO_STR : work->stream;
    size_t longest = dice ? draw_step(dice) : 0;
    aw_buf *trace = scratch();
    aw_framer framer;

    aw_framer_init(&framer, test_heap(), work->max_record, work->max_depth);
    for (aw_str rest = work->stream; rest.len;) {
        size_t len = dice ? 1 + draw(dice, longest) : rest.len;
        len = len < rest.len ? len : rest.len;
        require(len);
        char *piece = malloc(len);
        require(piece);
        aw_str bytes = {memcpy(piece, rest.data, len), len};
        bool copied = dice && draw(dice, 3) == 0;
        (copied ? aw_input_copy : aw_input_lend)(&framer.input, bytes);
        if (!copied || draw(dice, 2))
            take_frames(&framer, checked, trace);
        free(piece);
        rest = aw_str_skip(rest, len);
    }
    framer.input.finished = true;
    take_frames(&framer, checked, trace);
    require(aw_framer_position(&framer).offset == work->stream.len);
    if (framer.state != AW_IN_BINARY)
        check_position(work->stream, aw_framer_position(&framer));
    aw_framer_free(&framer);
    return aw_buf_view(trace);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    job work = {expand(input), SIZE_MAX / 4, AW_DEFAULT_MAX_DEPTH};

    if (draw(dice, 4) == 0)
        work.max_record = draw_step(dice);
    if (draw(dice, 8) == 0)
        work.max_depth = 1 + draw(dice, 4);
    aw_str whole = frames_of(&work, NULL);
    require_same("cuts do not matter", whole, frames_of(&work, dice));
    require_same("cuts do not matter", whole, frames_of(&work, dice));
}
