/* A frame is the byte A5, the length of its id in one byte and of its record in three, the id, and
 * the record. */
#include "frame/framing.h"

enum { MARK = 0xA5, HEADER = 5 };

static aw_sniffed sniff(aw_str start)
{
    return aw_str_starts_with(start, AW_STR("\xA5")) ? AW_SNIFFED_YES : AW_SNIFFED_NO;
}

static const char *unwrap(aw_framer *framer, aw_str bytes, aw_record *record)
{
    size_t id_len = (uint8_t)bytes.data[1];

    (void)framer;
    if ((uint8_t)bytes.data[0] != MARK)
        return "it does not start with the mark";
    record->id = id_len ? (aw_str){bytes.data + HEADER, id_len} : AW_NO_STR;
    record->text = aw_str_skip(bytes, HEADER + id_len);
    return NULL;
}

static aw_framed split(aw_framer *framer, aw_frame *frame)
{
    aw_str window = framer->input.window;

    if (window.len < HEADER)
        return aw_framer_await_rest(framer, frame);
    uint32_t lengths = (uint8_t)window.data[0] == MARK ? aw_load_length(window.data + 1) : 0;
    return aw_framer_take_binary(framer, frame, HEADER + (lengths >> 24) + (lengths & 0xFFFFFF),
                                 unwrap);
}

static aw_span wrap(aw_heap *heap, aw_buf *out, const aw_record *record)
{
    size_t len = record->text.len;
    aw_str id = {record->id.data, aw_least(record->id.len, UINT8_MAX)};
    uint8_t header[HEADER] = {MARK, (uint8_t)id.len, (uint8_t)(len >> 16), (uint8_t)(len >> 8),
                              (uint8_t)len};

    aw_buf_append(heap, out, (aw_str){(const char *)header, HEADER});
    aw_buf_append(heap, out, id);
    size_t start = out->len;
    aw_buf_append(heap, out, record->text);
    return (aw_span){start, out->len - start};
}

const aw_framing_methods aw_toy_framing = {
    .info = {"toy", "application/x-toy", .can_write = true},
    .sniff = sniff,
    .split = split,
    .wrap = wrap,
};
