/* What the framings share that fill a whole stream, and whose frames need unwrapping. A frame that
 * states its length counts as a line. */
#include "frame/framing.h"

bool aw_framer_sniff(aw_framer *framer)
{
    for (aw_framing framing = 0; aw_framing_at(framing); framing++) {
        aw_sniffed sniffed = aw_framing_is_binary(framing)
                                 ? aw_framings[framing]->sniff(framer->input.window)
                                 : AW_SNIFFED_NO;
        if (sniffed == AW_SNIFFED_TOO_LITTLE && !aw_input_at_end(&framer->input))
            return false;
        if (sniffed == AW_SNIFFED_YES) {
            framer->state = AW_IN_BINARY;
            framer->binary.framing = framing;
            framer->line_count = 0;
            break;
        }
    }
    return true;
}

aw_framed aw_frame_binary(aw_framer *framer, aw_frame *frame)
{
    size_t skipped = (size_t)aw_least(framer->binary.to_skip, framer->input.window.len);

    if (skipped)
        aw_framer_pass_lines(framer, skipped, 0);
    framer->binary.to_skip -= skipped;
    return framer->input.window.len ? aw_framings[framer->binary.framing]->split(framer, frame)
                                    : AW_FRAMER_STARVED;
}

static void take_record(aw_framer *framer, aw_frame *frame, aw_str bytes, aw_unwrap *unwrap)
{
    aw_record *record = &frame->record;

    framer->joined.len = framer->line_count = 0;
    frame->damage = unwrap(framer, bytes, record);
    record->framing = framer->binary.framing;
    if (frame->damage) {
        record->text = AW_STR("");
        return;
    }
    /* Even empty text must be padded. */
    if (!record->text.len)
        record->text.data = bytes.data;
    frame->is_made = record->text.data == framer->joined.data;
    size_t start = frame->is_made ? 0 : (size_t)(record->text.data - bytes.data);
    frame->position.offset += start;
    frame->position.column += start;
    aw_tokenizer_reset(&framer->tokenizer);
    if (!framer->skims)
        aw_tokenize_all(&framer->tokenizer, record->text);
    aw_framer_take_tape(framer, frame);
}

static aw_frame broken_frame(const aw_framer *framer, aw_position start)
{
    return (aw_frame){
        .kind = AW_FRAME_BROKEN,
        .record = {AW_STR(""), framer->binary.framing, .frame_offset = start.offset},
        .position = start,
    };
}

aw_framed aw_framer_await_rest(aw_framer *framer, aw_frame *frame)
{
    if (!aw_input_at_end(&framer->input))
        return AW_FRAMER_STARVED;
    *frame = broken_frame(framer, aw_framer_position(framer));
    frame->fault = AW_FAULT_CUT;
    frame->at_end = true;
    aw_framer_pass_lines(framer, framer->input.window.len, 1);
    return AW_FRAMED;
}

aw_framed aw_framer_take_binary(aw_framer *framer, aw_frame *frame, uint64_t len, aw_unwrap *unwrap)
{
    aw_str held = {framer->input.window.data, (size_t)aw_least(len, framer->input.window.len)};
    bool too_large = len > framer->max_record;

    if (held.len < len && !too_large)
        return aw_framer_await_rest(framer, frame);
    *frame = broken_frame(framer, aw_framer_position(framer));
    if (too_large)
        frame->fault = AW_FAULT_SIZE;
    else
        take_record(framer, frame, held, unwrap);
    framer->binary.to_skip = len - held.len;
    aw_framer_pass_lines(framer, held.len, 1);
    return AW_FRAMED;
}

aw_framed aw_framer_take_text(aw_framer *framer, aw_frame *frame, aw_unwrap *unwrap)
{
    bool skims = framer->skims;

    framer->skims = false;
    framer->state = framer->binary.text_state;
    aw_framed framed = aw_framer_next(framer, frame);
    framer->binary.text_state = framer->state;
    framer->state = AW_IN_BINARY;
    framer->skims = skims;
    if (framed != AW_FRAMED || frame->kind != AW_FRAME_RECORD ||
        frame->record.framing == AW_FRAMING_SSE)
        return framed;
    aw_str bytes = frame->record.text;
    *frame = broken_frame(framer, frame->position);
    take_record(framer, frame, bytes, unwrap);
    return framed;
}
