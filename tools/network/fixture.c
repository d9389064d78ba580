#include "fixture.h"

#include "base/message.h"
#include "base/path.h"
#include "common/playing.h"
#include "common/watch.h"
#include "input/input.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *dialect;
    aw_replay_framing framing;
} sse_dialects[] = {
    {"ag-ui", AW_REPLAY_SSE},
    {"anthropic", AW_REPLAY_SSE_NAMED},
    {"gemini", AW_REPLAY_SSE},
    {"openai-chat", AW_REPLAY_SSE_DONE},
    {"openai-responses", AW_REPLAY_SSE_NAMED},
};

static aw_replay_framing framing_on_the_wire(const stream_watch *watch)
{
    aw_str dialect = aw_str_from(aw_reader_dialect(watch->reader));
    aw_replay_framing framing = AW_REPLAY_AS_IS;

    for (size_t i = 0; i < sizeof sse_dialects / sizeof sse_dialects[0]; i++)
        if (watch->framing == AW_FRAMING_JSON_LINES && aw_str_is(dialect, sse_dialects[i].dialect))
            framing = sse_dialects[i].framing;
    /* [DONE] would make a stream that stops short look whole. */
    if (framing == AW_REPLAY_SSE_DONE && aw_reader_outcome(watch->reader) == AW_OUTCOME_TRUNCATED)
        return AW_REPLAY_SSE;
    return framing;
}

static uint64_t count_served_records(const fixture *file)
{
    stream_watch watch = start_watch();
    aw_player *player = NULL;
    aw_timed_bytes piece;
    aw_error error;

    lseek(file->fd, 0, SEEK_SET);
    if (aw_player_open(NULL, file->fd, &(aw_replay_plan){.framing = file->framing}, &player,
                       &error))
        die("%s: %s", file->name, error.message);
    while (aw_player_next(player, &piece, NULL) == AW_OK)
        watch_bytes(&watch, piece.bytes);
    watch_bytes(&watch, aw_str_from(NULL));
    uint64_t count = aw_reader_record_count(watch.reader);
    aw_player_free(player);
    aw_reader_free(watch.reader);
    return count;
}

static bool fits_header(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~')
            return false;
    return *text != '\0';
}

static const char *content_type_of(const aw_origin *origin, aw_framing framing)
{
    static const char *const types[] = {
        [AW_FRAMING_SSE] = "text/event-stream",
        [AW_FRAMING_JSON_LINES] = "application/x-ndjson",
        [AW_FRAMING_JSON_ARRAY] = "application/json",
    };

    if (origin && origin->content_type && fits_header(origin->content_type))
        return origin->content_type;
    return types[framing];
}

fixture load_fixture(const char *path)
{
    fixture file = {.name = input_name(path), .fd = open_playable(path, true)};
    aw_unpacker *unpacker = need(aw_unpacker_new(NULL));
    stream_watch watch = start_watch();
    aw_status status;
    aw_error error;
    aw_timed_bytes piece;

    while ((status = aw_unpacker_read(unpacker, file.fd, &piece, &error)) == AW_OK)
        watch_bytes(&watch, piece.bytes);
    if (status != AW_END)
        die("%s: %s", file.name, error.message);
    watch_bytes(&watch, aw_str_from(NULL));
    mention_ending(path, aw_unpacker_ending(unpacker));

    const aw_origin *origin = aw_unpacker_origin(unpacker);
    file.framing = origin ? AW_REPLAY_AS_IS : framing_on_the_wire(&watch);
    if (file.framing && count_served_records(&file) < aw_reader_record_count(watch.reader)) {
        complain("%s: warning: served as it is, not as SSE, since it is not one record a line",
                 file.name);
        file.framing = AW_REPLAY_AS_IS;
    }
    snprintf(file.content_type, sizeof file.content_type, "%s",
             content_type_of(origin, file.framing ? AW_FRAMING_SSE : watch.framing));
    aw_reader_free(watch.reader);
    aw_unpacker_free(unpacker);
    return file;
}

/* Unlike dup(), this gives an offset of its own; unlike the path, it works for a spooled pipe. */
int reopen_fixture(const fixture *file)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}
