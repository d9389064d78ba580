#include "base/base64.h"
#include "base/reserved.h"
#include "base/utf8.h"
#include "replay/exchange.h"
#include "replay/format.h"
#include "json/writer.h"

#include <agentwire/scrubber.h>

#include <errno.h>
#include <unistd.h>

struct aw_recorder {
    aw_heap heap; /* A failure to write sticks there too. */
    int fd;
    aw_json *json;
    aw_buf encoded;
    aw_scrubber *scrubber; /* NULL if there are no secrets. */
};

static aw_status write_all(int fd, aw_str text)
{
    while (text.len) {
        ssize_t count = write(fd, text.data, text.len);
        if (count < 0 && errno != EINTR)
            return AW_ERR_IO;
        text = aw_str_skip(text, count < 0 ? 0 : (size_t)count);
    }
    return AW_OK;
}

static void begin_line(aw_recorder *recorder, uint64_t us)
{
    aw_json_begin_object(recorder->json, NULL);
    aw_json_int(recorder->json, "us", us < INT64_MAX ? (int64_t)us : INT64_MAX);
}

static aw_status end_line(aw_recorder *recorder)
{
    aw_str line;

    aw_json_end_object(recorder->json);
    aw_json_separator(recorder->json, "\n");
    if (!recorder->heap.failure)
        recorder->heap.failure = aw_json_output(recorder->json, &line);
    if (!recorder->heap.failure)
        recorder->heap.failure = write_all(recorder->fd, line);
    aw_json_clear(recorder->json);
    return recorder->heap.failure;
}

static aw_status write_header(aw_recorder *recorder, const aw_origin *origin)
{
    char label[2048];

    if (origin->reserved[1] | origin->reserved[2] | origin->reserved[3])
        return AW_ERR_USAGE;
    aw_json_begin_object(recorder->json, NULL);
    aw_json_cstring(recorder->json, "agentwire", "recording");
    aw_json_int(recorder->json, "version", AW_RECORDING_VERSION);
    if (origin->url) {
        aw_url_label(origin->url, label, sizeof label);
        aw_json_cstring(recorder->json, "url", label);
    }
    aw_json_optional(recorder->json, "content_type", aw_str_from(origin->content_type));
    aw_json_optional(recorder->json, "program", aw_str_from(origin->program));
    aw_status status = origin->exchange
                           ? aw_exchange_write(&recorder->heap, recorder->json, origin->exchange)
                           : AW_OK;
    if (status != AW_OK || (status = end_line(recorder)) != AW_OK)
        return status;
    /* A large request must not take up room for as long as its reply lasts. */
    aw_json_free(recorder->json);
    return (recorder->json = aw_json_new_on(&recorder->heap)) ? AW_OK : AW_ERR_NOMEM;
}

aw_status aw_recorder_start(const aw_allocator *allocator, int fd, const aw_origin *origin,
                            aw_recorder **recorder)
{
    aw_recorder *made = aw_heap_new_owner(allocator, sizeof *made);

    *recorder = NULL;
    if (!made)
        return AW_ERR_NOMEM;
    made->fd = fd;
    made->json = aw_json_new_on(&made->heap);
    aw_status status =
        made->json ? write_header(made, origin ? origin : &(aw_origin){0}) : AW_ERR_NOMEM;
    if (status == AW_OK)
        *recorder = made;
    else
        aw_recorder_free(made);
    return status;
}

static aw_status write_piece(aw_recorder *recorder, aw_timed_bytes piece)
{
    for (aw_str rest = piece.bytes; rest.len && !recorder->heap.failure;) {
        aw_str part = {rest.data, aw_least(rest.len, AW_LONGEST_RECORDED_PIECE)};
        begin_line(recorder, piece.us);
        if (aw_utf8_is_valid(part)) {
            aw_json_string(recorder->json, "text", part);
        } else {
            aw_base64_encode(&recorder->heap, &recorder->encoded, part);
            aw_json_string(recorder->json, "base64", aw_buf_view(&recorder->encoded));
        }
        end_line(recorder);
        rest = aw_str_skip(rest, part.len);
    }
    return recorder->heap.failure;
}

void aw_recorder_hide(aw_recorder *recorder, const aw_secrets *secrets)
{
    aw_scrubber_free(recorder->scrubber);
    recorder->scrubber = NULL;
    if (secrets && !(recorder->scrubber = aw_scrubber_new(&recorder->heap.allocator, secrets)))
        recorder->heap.failure = AW_ERR_NOMEM;
}

uint64_t aw_recorder_hidden_count(const aw_recorder *recorder)
{
    return recorder->scrubber ? aw_scrubber_hidden_count(recorder->scrubber) : 0;
}

static aw_status write_scrubbed(aw_recorder *recorder)
{
    aw_timed_bytes piece;
    aw_status status;

    while ((status = aw_scrubber_next(recorder->scrubber, &piece)) == AW_OK)
        write_piece(recorder, piece);
    if (status < 0 && !recorder->heap.failure)
        recorder->heap.failure = status;
    return recorder->heap.failure;
}

aw_status aw_recorder_add(aw_recorder *recorder, aw_timed_bytes piece)
{
    if (!recorder->scrubber || recorder->heap.failure)
        return write_piece(recorder, piece);
    aw_scrubber_add(recorder->scrubber, piece);
    return write_scrubbed(recorder);
}

aw_status aw_recorder_end(aw_recorder *recorder, const aw_ending *ending)
{
    if (aw_uses_reserved(ending->reserved))
        return AW_ERR_USAGE;
    if (recorder->scrubber) {
        aw_scrubber_finish(recorder->scrubber);
        write_scrubbed(recorder);
    }
    if (ending->kind == AW_ENDING_UNKNOWN)
        return recorder->heap.failure;
    begin_line(recorder, ending->us);
    aw_json_cstring(recorder->json, "end", ending->kind == AW_ENDING_BROKEN ? "broken" : "closed");
    aw_json_int(recorder->json, "exit_status", ending->exit_status & 0xFF);
    aw_json_optional(recorder->json, "error", aw_str_from(ending->error));
    return end_line(recorder);
}

void aw_recorder_free(aw_recorder *recorder)
{
    if (!recorder)
        return;
    aw_json_free(recorder->json);
    aw_buf_free(&recorder->heap, &recorder->encoded);
    aw_scrubber_free(recorder->scrubber);
    aw_heap_free_owner(&recorder->heap);
}
