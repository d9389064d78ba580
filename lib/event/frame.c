#include "event/frame.h"

aw_position aw_frame_locate(const aw_frame *frame, const char *at)
{
    size_t offset = (size_t)(at - frame->record.text.data);
    aw_frame_line line = {0, frame->position};

    for (size_t low = 0, high = frame->later_line_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (frame->later_lines[middle].start <= offset) {
            line = frame->later_lines[middle];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    line.position.offset += frame->is_made ? 0 : offset - line.start;
    line.position.column += offset - line.start;
    return line.position;
}
