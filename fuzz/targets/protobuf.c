/* AG-UI's protobuf framing, read and written. */
#include "binary.h"
#include "fuzz.h"

static void frame_raw(aw_buf *stream, aw_str bytes)
{
    char length[4];

    aw_store_length(length, bytes.len);
    aw_buf_append(test_heap(), stream, (aw_str){length, sizeof length});
    aw_buf_append(test_heap(), stream, bytes);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_buf *stream = frame_sections(input, AW_FRAMING(protobuf), frame_raw);

    for (uint32_t count = draw(dice, 3) ? 0 : 1 + draw(dice, 3); count && stream->len; count--)
        damage_byte(stream, dice);
    check_binary_stream(aw_buf_view(stream), dice);
}
