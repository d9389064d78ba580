#include "base/base64.h"
#include "base/error.h"
#include "base/utf8.h"
#include "replay/exchange.h"
#include "replay/format.h"
#include "json/string.h"
#include "json/value.h"

#include <agentwire/recording.h>

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

enum { READ_SIZE = 32 * 1024, LONGEST_OPENING = 256, DEEPEST_LINE = AW_DEEPEST_REQUEST + 2 };

typedef enum { UNDECIDED, PLAIN, RECORDING } input_kind;

struct aw_unpacker {
    aw_heap heap;
    input_kind kind;
    aw_str input;
    bool finished;
    aw_buf line; /* Until the kind is known, the opening bytes. */
    uint64_t line_number;
    uint64_t unparsed_line; /* The recorder's last if nothing follows it; otherwise damage. */
    aw_buf decoded;
    aw_buf block;

    aw_value *header;
    aw_value *end_line;
    aw_origin origin;
    aw_read_exchange exchange;
    bool has_given_request;
    aw_ending ending;
    aw_status failure;
    aw_error cause;
};

aw_unpacker *aw_unpacker_new(const aw_allocator *allocator)
{
    return aw_heap_new_owner(allocator, sizeof(aw_unpacker));
}

void aw_unpacker_free(aw_unpacker *unpacker)
{
    if (!unpacker)
        return;
    aw_exchange_release(&unpacker->heap, &unpacker->exchange);
    aw_free(&unpacker->heap, unpacker->header);
    aw_free(&unpacker->heap, unpacker->end_line);
    aw_buf_free(&unpacker->heap, &unpacker->line);
    aw_buf_free(&unpacker->heap, &unpacker->decoded);
    aw_buf_free(&unpacker->heap, &unpacker->block);
    aw_heap_free_owner(&unpacker->heap);
}

void aw_unpacker_lend(aw_unpacker *unpacker, const void *bytes, size_t len)
{
    unpacker->input = (aw_str){bytes, len};
}

void aw_unpacker_finish(aw_unpacker *unpacker)
{
    unpacker->finished = true;
}

const aw_origin *aw_unpacker_origin(const aw_unpacker *unpacker)
{
    return unpacker->kind == RECORDING ? &unpacker->origin : NULL;
}

const aw_ending *aw_unpacker_ending(const aw_unpacker *unpacker)
{
    return &unpacker->ending;
}

static input_kind kind_of(aw_str opening)
{
    static const char *const words[] = {AW_BOM, "{", "\"agentwire\"", ":", "\"recording\""};

    for (size_t i = 0; i < AW_COUNT(words); i++) {
        aw_str word = aw_str_from(words[i]);
        if (aw_str_starts_with(opening, word))
            opening = aw_str_skip(opening, word.len);
        else if (aw_str_starts_with(word, opening))
            return UNDECIDED;
        else if (i > 0)
            return PLAIN;
        while (opening.len && aw_is_space(*opening.data))
            opening = aw_str_skip(opening, 1);
    }
    return RECORDING;
}

/* Holds bytes back only while they could still be the start of a header. */
static void decide_kind(aw_unpacker *unpacker)
{
    aw_buf *held = &unpacker->line;
    size_t before = held->len;
    aw_str more = {unpacker->input.data, aw_least(unpacker->input.len, LONGEST_OPENING - before)};

    aw_buf_append(&unpacker->heap, held, more);
    unpacker->kind = kind_of(aw_buf_view(held));
    if (unpacker->kind == UNDECIDED && (unpacker->finished || held->len == LONGEST_OPENING))
        unpacker->kind = PLAIN;
    if (unpacker->kind == UNDECIDED)
        unpacker->input.len = 0;
    else
        held->len = before;
}

static aw_status next_plain(aw_unpacker *unpacker, aw_timed_bytes *piece)
{
    if (unpacker->line.len) {
        piece->bytes = aw_buf_view(&unpacker->line);
        unpacker->line.len = 0;
    } else {
        piece->bytes = unpacker->input;
        unpacker->input.len = 0;
    }
    if (piece->bytes.len)
        return AW_OK;
    if (!unpacker->finished)
        return AW_MORE;
    unpacker->ending.kind = AW_ENDING_CLOSED;
    return AW_END;
}

static aw_status damaged(aw_unpacker *unpacker, uint64_t line, const char *how)
{
    return aw_fail(&unpacker->cause, AW_ERR_INVALID, "line %" PRIu64 " of the recording %s", line,
                   how);
}

static aw_status take_header(aw_unpacker *unpacker, aw_value *line)
{
    int64_t version;

    unpacker->header = line;
    if (!aw_value_int(aw_value_get(line, "version"), &version) || version < 1)
        return damaged(unpacker, unpacker->line_number, "has no version");
    if (version > AW_RECORDING_VERSION)
        return aw_fail(&unpacker->cause, AW_ERR_INVALID,
                       "the recording has format version %" PRId64
                       ", and this agentwire reads up to %d; it needs a newer agentwire",
                       version, AW_RECORDING_VERSION);
    unpacker->origin = (aw_origin){
        .url = aw_value_string(aw_value_get(line, "url")),
        .content_type = aw_value_string(aw_value_get(line, "content_type")),
        .program = aw_value_string(aw_value_get(line, "program")),
    };
    if (!aw_value_get(line, "request"))
        return AW_OK;
    const char *fault = aw_exchange_read(&unpacker->heap, line, &unpacker->exchange);
    if (fault)
        return damaged(unpacker, unpacker->line_number, fault);
    unpacker->origin.exchange = &unpacker->exchange.info;
    return AW_OK;
}

/* Times never run backwards, even in a file that was edited. */
static void advance_clock(aw_unpacker *unpacker, uint64_t us)
{
    if (us > unpacker->ending.us)
        unpacker->ending.us = us;
}

static aw_status take_time(aw_unpacker *unpacker, const aw_value *line)
{
    int64_t us;

    if (!aw_value_int(aw_value_get(line, "us"), &us) || us < 0)
        return damaged(unpacker, unpacker->line_number, "has no time in \"us\"");
    advance_clock(unpacker, (uint64_t)us);
    return AW_OK;
}

static aw_status take_end(aw_unpacker *unpacker, aw_value *line)
{
    aw_str how = aw_value_text(aw_value_get(line, "end"));
    const aw_value *given = aw_value_get(line, "exit_status");
    int64_t status = 0;

    unpacker->end_line = line;
    if (!aw_str_is(how, "closed") && !aw_str_is(how, "broken"))
        return damaged(unpacker, unpacker->line_number, "ends it neither as closed nor as broken");
    if (given && (!aw_value_int(given, &status) || status < 0 || status > UINT8_MAX))
        return damaged(unpacker, unpacker->line_number, "has an exit status outside 0 to 255");
    unpacker->ending.kind = aw_str_is(how, "closed") ? AW_ENDING_CLOSED : AW_ENDING_BROKEN;
    unpacker->ending.exit_status = (int)status;
    unpacker->ending.error = aw_value_string(aw_value_get(line, "error"));
    return take_time(unpacker, line);
}

static aw_status take_bytes(aw_unpacker *unpacker, const aw_value *line)
{
    const aw_value *text = aw_value_get(line, "text");
    const aw_value *base64 = aw_value_get(line, "base64");

    if (aw_value_type(text ? text : base64) != AW_TYPE_STRING || (text && base64))
        return damaged(unpacker, unpacker->line_number, "needs one of text, base64 and end");
    if (text)
        aw_buf_set(&unpacker->heap, &unpacker->decoded, aw_value_text(text));
    else if (!aw_base64_decode(&unpacker->heap, &unpacker->decoded, aw_value_text(base64)))
        return damaged(unpacker, unpacker->line_number, "has bad base64");
    return take_time(unpacker, line);
}

/* Nearly every line is text exactly as the recorder writes it, which needs no tree. */
static bool take_usual_line(aw_unpacker *unpacker, aw_str line)
{
    const aw_str opening = AW_STR("{\"us\":");
    const aw_str middle = AW_STR(",\"text\":\"");
    const aw_str closing = AW_STR("\"}");
    const char *end = aw_str_end(line);
    const char *comma = memchr(line.data, ',', line.len);
    uint64_t us;

    if (!comma || !aw_str_starts_with(line, opening) ||
        !aw_str_to_count(aw_str_between(line.data + opening.len, comma), &us) ||
        !aw_str_starts_with(aw_str_between(comma, end), middle))
        return false;
    aw_str rest = aw_str_between(comma + middle.len, end);
    if (!aw_str_ends_with(rest, closing) ||
        !aw_buf_reserve(&unpacker->heap, &unpacker->decoded, rest.len))
        return false;
    size_t len =
        aw_string_decode_dense((aw_str){rest.data, rest.len - closing.len}, unpacker->decoded.data);
    if (len == SIZE_MAX)
        return false;
    unpacker->decoded.len = len;
    advance_clock(unpacker, us);
    return true;
}

/* Leaves the line's bytes, if it has any, in `decoded`. */
static aw_status take_line(aw_unpacker *unpacker, aw_str text)
{
    aw_value *line;

    if (!unpacker->line_number++ && aw_str_starts_with(text, AW_STR(AW_BOM)))
        text = aw_str_skip(text, strlen(AW_BOM));
    text = aw_str_trim(text);
    if (!text.len)
        return AW_OK;
    if (unpacker->unparsed_line)
        return damaged(unpacker, unpacker->unparsed_line, "is not a whole JSON value");
    if (unpacker->end_line)
        return damaged(unpacker, unpacker->line_number, "comes after its end");
    if (unpacker->header && take_usual_line(unpacker, text))
        return AW_OK;
    if (aw_value_build(&unpacker->heap, text, DEEPEST_LINE, &line, NULL) != AW_OK) {
        unpacker->unparsed_line = unpacker->line_number;
        return AW_OK;
    }
    if (!unpacker->header)
        return take_header(unpacker, line);
    if (aw_value_get(line, "end"))
        return take_end(unpacker, line);
    aw_status status = take_bytes(unpacker, line);
    aw_free(&unpacker->heap, line);
    return status;
}

static aw_status gather_line(aw_unpacker *unpacker)
{
    aw_str input = unpacker->input;
    const char *newline = input.len ? memchr(input.data, '\n', input.len) : NULL;
    aw_str part = newline ? aw_str_between(input.data, newline + 1) : input;
    size_t most = unpacker->line_number ? AW_LONGEST_RECORDING_LINE : AW_LONGEST_RECORDING_HEADER;

    if (unpacker->line.len + part.len > most)
        return aw_fail(&unpacker->cause, AW_ERR_LIMIT,
                       "line %" PRIu64 " of the recording is longer than %zu MiB",
                       unpacker->line_number + 1, most >> 20);
    aw_buf_append(&unpacker->heap, &unpacker->line, part);
    unpacker->input = aw_str_skip(input, part.len);
    if (!newline && !unpacker->finished)
        return AW_MORE;
    return unpacker->line.len ? AW_OK : AW_END;
}

static aw_status next_recorded(aw_unpacker *unpacker, aw_timed_bytes *piece)
{
    aw_status status = AW_OK;

    unpacker->decoded.len = 0;
    while (status == AW_OK && !unpacker->decoded.len && !unpacker->heap.failure) {
        status = gather_line(unpacker);
        if (status == AW_OK) {
            status = take_line(unpacker, aw_buf_view(&unpacker->line));
            unpacker->line.len = 0;
        }
    }
    *piece = (aw_timed_bytes){aw_buf_view(&unpacker->decoded), unpacker->ending.us};
    return status;
}

/* The opening that was held back may span lines. */
static aw_status take_held_lines(aw_unpacker *unpacker)
{
    aw_buf *held = &unpacker->line;
    aw_status status = AW_OK;

    for (const char *end;
         status == AW_OK && held->len && (end = memchr(held->data, '\n', held->len));) {
        aw_str line = aw_str_between(held->data, end + 1);
        status = take_line(unpacker, line);
        aw_buf_drop_front(held, line.len);
    }
    return status;
}

static aw_status next_piece(aw_unpacker *unpacker, aw_timed_bytes *piece)
{
    if (unpacker->kind == UNDECIDED) {
        decide_kind(unpacker);
        aw_status status = unpacker->kind == RECORDING ? take_held_lines(unpacker) : AW_OK;
        if (status != AW_OK)
            return status;
    }
    if (unpacker->kind == UNDECIDED)
        return AW_MORE;
    return unpacker->kind == PLAIN ? next_plain(unpacker, piece) : next_recorded(unpacker, piece);
}

aw_status aw_unpacker_next(aw_unpacker *unpacker, aw_timed_bytes *piece, aw_error *error)
{
    *piece = (aw_timed_bytes){0};
    aw_status status = unpacker->failure ? unpacker->failure : next_piece(unpacker, piece);

    if (unpacker->heap.failure)
        status = aw_fail_with(&unpacker->cause, unpacker->heap.failure);
    if (status >= 0)
        return status;
    if (error)
        *error = unpacker->cause;
    return unpacker->failure = status;
}

aw_status aw_unpacker_read(aw_unpacker *unpacker, int fd, aw_timed_bytes *piece, aw_error *error)
{
    aw_status status;

    while ((status = aw_unpacker_next(unpacker, piece, error)) == AW_MORE) {
        if (!aw_buf_reserve(&unpacker->heap, &unpacker->block, READ_SIZE))
            continue;
        ssize_t len = read(fd, unpacker->block.data, READ_SIZE);
        if (len > 0)
            aw_unpacker_lend(unpacker, unpacker->block.data, (size_t)len);
        else if (len == 0)
            aw_unpacker_finish(unpacker);
        else if (errno == EAGAIN)
            return AW_MORE;
        else if (errno != EINTR)
            return aw_fail(error, AW_ERR_IO, "%s", strerror(errno));
    }
    return status;
}

void aw_unpacker_give_request(aw_unpacker *unpacker, aw_reader *reader)
{
    if (unpacker->has_given_request || !unpacker->origin.exchange)
        return;
    unpacker->has_given_request = true;
    aw_reader_set_request(reader, unpacker->origin.exchange->request.body);
}

aw_status aw_unpacker_read_event(aw_unpacker *unpacker, int fd, aw_reader *reader,
                                 const aw_event **event, aw_error *error)
{
    aw_status status;
    aw_timed_bytes piece;

    while ((status = aw_reader_next(reader, event)) == AW_MORE) {
        status = aw_unpacker_read(unpacker, fd, &piece, error);
        aw_unpacker_give_request(unpacker, reader);
        if (status == AW_OK)
            aw_reader_lend(reader, piece.bytes.data, piece.bytes.len);
        else if (status == AW_END)
            aw_reader_finish(reader);
        else
            return status;
    }
    return status < 0 ? aw_fail_with(error, status) : status;
}
