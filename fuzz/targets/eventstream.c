/* Bedrock's framings, from behind their checksums. No damage to a frame goes unreported. */
#include "binary.h"
#include "fuzz.h"

#include <zlib.h>

static void append_number(aw_buf *stream, uint64_t number)
{
    char bytes[4];

    aw_store_length(bytes, number);
    aw_buf_append(test_heap(), stream, (aw_str){bytes, sizeof bytes});
}

static void append_crc(aw_buf *stream, size_t start)
{
    append_number(stream, crc32_z(0, (const Bytef *)stream->data + start, stream->len - start));
}

/* The headers run to the first brace. */
static void frame_raw(aw_buf *stream, aw_str bytes)
{
    const char *brace = memchr(bytes.data, '{', bytes.len);
    size_t start = stream->len;

    append_number(stream, bytes.len + 16);
    append_number(stream, brace ? (size_t)(brace - bytes.data) : bytes.len);
    append_crc(stream, start);
    aw_buf_append(test_heap(), stream, bytes);
    append_crc(stream, start);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    /* Logged chunks are text, and need no help. */
    if (aw_str_starts_with(input, AW_STR("{\"chunk\""))) {
        check_binary_stream(input, dice);
        return;
    }
    aw_framing framing = draw(dice, 3) ? AW_FRAMING(eventstream) : AW_FRAMING(invoke);
    aw_buf *stream = frame_sections(input, framing, frame_raw);

    if (stream->len && draw(dice, 4) == 0 && damage_byte(stream, dice))
        require(reads_as_broken(aw_buf_view(stream)));
    check_binary_stream(aw_buf_view(stream), dice);
}
