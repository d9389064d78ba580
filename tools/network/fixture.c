/* Learns how to serve a file. */
#include "base/message.h"
#include "base/path.h"
#include "base/system.h"
#include "common/playing.h"
#include "common/watch.h"
#include "input/input.h"
#include "server.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_WHOLE_REPLY = 64 * 1024 * 1024,
    LARGEST_HELD_PIECE = 128 * 1024, /* What one client may cost. A recorder reads no more. */
    STAGED_PIECE = 16 * 1024,
};

/* What reading a file through has shown. */
typedef struct {
    aw_player *player;
    stream_watch watch;
    buffer text; /* All of it, if it may be one JSON value. */
    size_t largest_piece;
} survey;

/* JSON lines are how streams get saved, so they are served as their dialect's clients expect. */
static void plan_reframing(aw_replay_plan *plan, const stream_watch *watch)
{
    const aw_dialect_info *dialect = watch->dialect;

    if (aw_framing_at(watch->framing)->log_of) {
        plan->target = aw_framing_at(watch->framing)->log_of;
        plan->framing = AW_REPLAY_SSE;
    }
    if (!dialect || watch->framing != AW_FRAMING_JSON_LINES ||
        dialect->usual_framing == AW_FRAMING_JSON_LINES)
        return;
    /* [DONE] would make a stream that stops short look whole. */
    bool is_done =
        dialect->ends_with_done && aw_reader_outcome(watch->reader) != AW_OUTCOME_TRUNCATED;
    plan->target = dialect->usual_framing;
    plan->framing = dialect->names_events ? AW_REPLAY_SSE_NAMED
                    : is_done             ? AW_REPLAY_SSE_DONE
                                          : AW_REPLAY_SSE;
}

/* A player of the file with the plan's framing and times, and none of its faults. */
static aw_player *open_player(const fixture *file, double speed)
{
    aw_replay_plan plan = {.speed = speed,
                           .delay_us = file->plan.delay_us,
                           .framing = file->plan.framing,
                           .target = file->plan.target};
    aw_player *player = NULL;
    aw_error error;

    lseek(file->fd, 0, SEEK_SET);
    if (aw_player_open(NULL, file->fd, &plan, &player, &error))
        die("%s: %s", file->name, error.message);
    return player;
}

/* False at the end. */
static bool play_on(const fixture *file, aw_player *player, aw_timed_bytes *piece)
{
    aw_error error;
    aw_status status = aw_player_next(player, piece, &error);

    if (status < 0)
        die("%s: %s", file->name, error.message);
    return status == AW_OK;
}

static survey survey_of(const fixture *file)
{
    survey found = {open_player(file, 0), .watch = start_watch()};

    for (aw_timed_bytes piece; play_on(file, found.player, &piece);) {
        watch_bytes(&found.watch, piece.bytes);
        if (piece.bytes.len > found.largest_piece)
            found.largest_piece = piece.bytes.len;
        if (aw_reader_record_count(found.watch.reader) <= 1 &&
            found.text.len <= LONGEST_WHOLE_REPLY)
            buffer_add(&found.text, piece.bytes);
    }
    watch_bytes(&found.watch, aw_str_from(NULL));
    if (aw_reader_record_count(found.watch.reader) > 1)
        found.text.len = 0;
    return found;
}

static void free_survey(survey *found)
{
    aw_player_free(found->player);
    aw_reader_free(found->watch.reader);
    free(found->text.data);
}

static void check_staging(const fixture *file, aw_status status)
{
    if (status != AW_OK)
        die("%s: cannot write a temporary file: %s", file->name,
            status == AW_ERR_IO ? strerror(errno) : aw_status_text(status));
}

/* A player holds a whole event, and each client has a player. So a file with a large event is
 * framed and timed once, into a recording of small pieces, which is served in its place. */
static void stage(fixture *file)
{
    aw_player *player = open_player(file, file->plan.speed > 0);
    int fd = open_temporary();
    aw_recorder *recorder;
    aw_timed_bytes piece;

    check_staging(file, aw_recorder_start(NULL, fd, NULL, &recorder));
    while (play_on(file, player, &piece)) {
        for (size_t at = 0; at < piece.bytes.len; at += STAGED_PIECE) {
            size_t left = piece.bytes.len - at;
            aw_str part = {piece.bytes.data + at, left < STAGED_PIECE ? left : STAGED_PIECE};
            check_staging(file, aw_recorder_add(recorder, (aw_timed_bytes){part, piece.us}));
        }
    }
    aw_ending ending = *aw_unpacker_ending(aw_player_source(player));
    ending.us = piece.us;
    check_staging(file, aw_recorder_end(recorder, &ending));
    aw_recorder_free(recorder);
    aw_player_free(player);
    close(file->fd);
    file->fd = fd;
    file->plan.framing = AW_REPLAY_AS_IS;
    file->plan.delay_us = 0;
}

/* One JSON value is what an API returns without streaming, unless it is shaped as an event. */
static bool is_whole_reply(const survey *found)
{
    const aw_dialect_info *dialect = found->watch.dialect;
    aw_value *reply;

    if (aw_value_parse(NULL, buffer_text(&found->text), &reply, NULL) != AW_OK)
        return false;
    bool is_whole =
        dialect ? dialect->replies_in_one_chunk || aw_reader_is_whole_reply(found->watch.reader)
                : !aw_value_string(aw_value_get(reply, "type"));
    aw_value_free(reply);
    return is_whole;
}

static bool fits_header(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~')
            return false;
    return *text != '\0';
}

/* `type` is the content type of the file as it is. */
static void prepare(fixture *file, const survey *source, const char *type)
{
    size_t largest_piece = source->largest_piece;

    if (file->plan.framing) {
        survey served = survey_of(file);
        if (aw_reader_record_count(served.watch.reader) <
            aw_reader_record_count(source->watch.reader)) {
            complain("%s: warning: served as it is, not as %s, since it is not one record a line",
                     file->name, aw_framing_at(file->plan.target)->name);
            file->plan.framing = AW_REPLAY_AS_IS;
        } else {
            type = aw_framing_at(file->plan.target)->content_type;
        }
        largest_piece = served.largest_piece > largest_piece ? served.largest_piece : largest_piece;
        free_survey(&served);
    }
    snprintf(file->content_type, sizeof file->content_type, "%s", type);
    if (largest_piece > LARGEST_HELD_PIECE)
        stage(file);
}

fixture load_fixture(const char *path, aw_replay_plan plan)
{
    fixture file = {.name = input_name(path), .fd = open_playable(path, true), .plan = plan};
    survey source = survey_of(&file);
    const aw_origin *origin = aw_unpacker_origin(aw_player_source(source.player));
    bool is_whole = is_whole_reply(&source);
    const char *type = origin && origin->content_type && fits_header(origin->content_type)
                           ? origin->content_type
                       : is_whole ? "application/json"
                                  : aw_framing_at(source.watch.framing)->content_type;

    mention_ending(path, aw_unpacker_ending(aw_player_source(source.player)));
    file.is_recording = origin != NULL;
    file.dialect = source.watch.dialect;
    file.status = origin && origin->exchange ? (unsigned)origin->exchange->status : 0;
    if (!origin)
        plan_reframing(&file.plan, &source.watch);
    /* Where a whole reply is also a stream of one chunk, only the request tells which. */
    if (is_whole && file.plan.framing && source.watch.dialect->replies_in_one_chunk) {
        file.as_sse = memcpy(need(malloc(sizeof file)), &file, sizeof file);
        if ((file.as_sse->fd = reopen_fixture(&file)) < 0)
            die("%s: %s", file.name, strerror(errno));
        file.as_sse->as_sse = NULL;
        prepare(file.as_sse, &source, type);
    }
    if (is_whole)
        file.plan.framing = AW_REPLAY_AS_IS;
    prepare(&file, &source, type);
    free_survey(&source);
    return file;
}

/* Unlike dup(), this gives an offset of its own; unlike the path, it works for a spooled pipe. */
int reopen_fixture(const fixture *file)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}
