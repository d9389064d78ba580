#include "frame/eventstream.h"

#include <zlib.h>

enum { LENGTHS = 8, PRELUDE = 12, CRC = 4, SMALLEST = PRELUDE + CRC };
enum { TYPE_BYTES = 6, TYPE_STRING = 7 };

static const struct {
    const char *message_type;
    const char *name_header;
} kinds[] = {
    [AW_ENVELOPE_EVENT] = {"event", ":event-type"},
    [AW_ENVELOPE_EXCEPTION] = {"exception", ":exception-type"},
    [AW_ENVELOPE_ERROR] = {"error", ":error-code"},
};

static uint32_t crc_of(const char *bytes, size_t len)
{
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, len);
}

static bool has_room_for_headers(const char *prelude)
{
    return aw_load_length(prelude) >= (uint64_t)aw_load_length(prelude + 4) + SMALLEST;
}

static bool has_right_crc(const char *prelude)
{
    return crc_of(prelude, LENGTHS) == aw_load_length(prelude + LENGTHS);
}

static bool is_prelude(const char *at)
{
    return has_room_for_headers(at) && has_right_crc(at);
}

/* If the first prelude is damaged, the first header's name still tells. */
aw_sniffed aw_eventstream_sniff(aw_str start)
{
    const size_t needed = PRELUDE + sizeof "\x0B:event-type" - 1;

    if (start.len && !aw_may_start_length(start.data[0]))
        return AW_SNIFFED_NO;
    if (start.len >= PRELUDE && has_right_crc(start.data))
        return AW_SNIFFED_YES;
    if (start.len >= PRELUDE && start.data[4]) /* No headers are that long. */
        return AW_SNIFFED_NO;
    if (start.len < needed)
        return AW_SNIFFED_TOO_LITTLE;
    aw_str name = aw_str_skip(start, PRELUDE);
    return aw_str_take(&name, "\x0B:event-type") || aw_str_take(&name, "\x0D:message-ty") ||
                   aw_str_take(&name, "\x0D:content-ty") || aw_str_take(&name, "\x0F:exception-")
               ? AW_SNIFFED_YES
               : AW_SNIFFED_NO;
}

/* Passes what comes before the next prelude. Returns whether one has come. */
static bool seek_prelude(aw_framer *framer)
{
    aw_str window = framer->input.window;
    size_t at = 0;

    while (at + PRELUDE <= window.len && !is_prelude(window.data + at))
        at++;
    framer->binary.is_astray = at + PRELUDE > window.len;
    if (framer->binary.is_astray && aw_input_at_end(&framer->input))
        at = window.len;
    aw_framer_pass_lines(framer, at, 0);
    return !framer->binary.is_astray;
}

static const char *refuse_prelude(aw_framer *framer, aw_str bytes, aw_record *record)
{
    (void)record;
    framer->binary.is_astray = true;
    return has_right_crc(bytes.data) ? "its length leaves no room for its headers"
                                     : "the checksum of its lengths is wrong";
}

aw_framed aw_eventstream_split(aw_framer *framer, aw_frame *frame, aw_unwrap *unwrap)
{
    if (AW_UNLIKELY(framer->binary.is_astray) && !seek_prelude(framer))
        return AW_FRAMER_STARVED;
    aw_str window = framer->input.window;
    if (window.len < PRELUDE)
        return aw_framer_await_rest(framer, frame);
    /* The next frame may start at any later byte. */
    if (!is_prelude(window.data))
        return aw_framer_take_binary(framer, frame, 1, refuse_prelude);
    return aw_framer_take_binary(framer, frame, aw_load_length(window.data), unwrap);
}

/* Cuts the first header off. Its value is absent unless it is a string. False if it is damaged. */
static bool take_header(aw_str *rest, aw_str *name, aw_str *value)
{
    static const uint8_t sizes[] = {0, 0, 1, 2, 4, 8, 2, 2, 8, 16};
    const uint8_t *bytes = (const uint8_t *)rest->data;
    size_t start = 2U + bytes[0];

    if (start > rest->len || bytes[start - 1] >= AW_COUNT(sizes))
        return false;
    unsigned type = bytes[start - 1];
    size_t end = start + sizes[type];
    if (end <= rest->len && (type == TYPE_BYTES || type == TYPE_STRING))
        end += (size_t)bytes[start] << 8 | bytes[start + 1];
    if (end > rest->len)
        return false;
    *name = (aw_str){rest->data + 1, bytes[0]};
    *value =
        type == TYPE_STRING ? aw_str_between(rest->data + start + 2, rest->data + end) : AW_NO_STR;
    *rest = aw_str_skip(*rest, end);
    return true;
}

const char *aw_eventstream_open(aw_str bytes, aw_envelope *envelope)
{
    const char *crc = aw_str_end(bytes) - CRC;
    aw_str headers = {bytes.data + PRELUDE, aw_load_length(bytes.data + 4)};
    aw_str payload = aw_str_between(aw_str_end(headers), crc);
    aw_str names[AW_COUNT(kinds)] = {0}, type = AW_NO_STR, message = AW_STR("");

    if (crc_of(bytes.data, bytes.len - CRC) != aw_load_length(crc))
        return "its checksum is wrong";
    for (aw_str name, value; headers.len;) {
        if (!take_header(&headers, &name, &value))
            return "its headers cannot be read";
        if (aw_str_equal(name, AW_STR(":message-type")))
            type = value;
        else if (aw_str_equal(name, AW_STR(":error-message")) && value.data)
            message = value;
        for (size_t i = 0; i < AW_COUNT(kinds); i++)
            if (aw_str_is(name, kinds[i].name_header))
                names[i] = value;
    }
    for (size_t i = 0; i < AW_COUNT(kinds); i++) {
        if (!aw_str_is(type, kinds[i].message_type))
            continue;
        *envelope = (aw_envelope){(aw_envelope_kind)i, names[i],
                                  i == AW_ENVELOPE_ERROR ? message : payload};
        return names[i].data || i == AW_ENVELOPE_ERROR ? NULL : "no header names its type";
    }
    return "it has no known :message-type";
}

static void put_header(aw_heap *heap, aw_buf *out, const char *name, aw_str value)
{
    value.len = aw_least(value.len, INT16_MAX);
    char form[] = {TYPE_STRING, (char)(value.len >> 8), (char)value.len};

    aw_buf_push(heap, out, (char)strlen(name));
    aw_buf_append(heap, out, aw_str_from(name));
    aw_buf_append(heap, out, (aw_str){form, sizeof form});
    aw_buf_append(heap, out, value);
}

void aw_eventstream_state_length(char *frame, uint64_t len)
{
    aw_store_length(frame, len);
    aw_store_length(frame + LENGTHS, crc_of(frame, LENGTHS));
}

void aw_eventstream_spoil_checksum(char *frame, size_t len, uint64_t choice)
{
    char *crc = choice & 32 ? frame + LENGTHS : frame + len - CRC;

    aw_store_length(crc, aw_load_length(crc) ^ 1U << (choice & 31));
}

aw_span aw_eventstream_wrap(aw_heap *heap, aw_buf *out, const aw_envelope *envelope)
{
    static const char blank[PRELUDE];
    bool is_error = envelope->kind == AW_ENVELOPE_ERROR;
    size_t start = out->len;

    aw_buf_append(heap, out, (aw_str){blank, PRELUDE});
    put_header(heap, out, kinds[envelope->kind].name_header, envelope->name);
    put_header(heap, out, is_error ? ":error-message" : ":content-type",
               is_error ? envelope->payload : AW_STR("application/json"));
    put_header(heap, out, ":message-type", aw_str_from(kinds[envelope->kind].message_type));
    aw_span payload = {out->len, is_error ? 0 : envelope->payload.len};
    aw_buf_append(heap, out, (aw_str){envelope->payload.data, payload.len});
    aw_buf_append(heap, out, (aw_str){blank, CRC});
    if (heap->failure)
        return (aw_span){out->len = start, 0};

    char *frame = out->data + start;
    size_t len = out->len - start;
    aw_store_length(frame + 4, payload.start - start - PRELUDE);
    aw_eventstream_state_length(frame, len);
    aw_store_length(frame + len - CRC, crc_of(frame, len - CRC));
    return payload;
}
