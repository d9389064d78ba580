/* Plays a fixture to one client. */
#include "base/message.h"
#include "base/system.h"
#include "common/playing.h"
#include "server.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SEND_SIZE = 16 * 1024 };

struct playback {
    const fixture *file;
    int fd;
    int socket;
    struct MHD_Connection *shared; /* NULL if the connection has a thread of its own. */
    aw_player *player;
    bool is_chunked;
    bool keeps_pieces;
    uint64_t start_us;
    aw_timed_bytes unsent;
    aw_status status;
    atomic_bool finished;
};

static void take_piece(playback *playing)
{
    aw_error error;

    playing->status = aw_player_next(playing->player, &playing->unsent, &error);
    if (playing->status < 0)
        complain("%s: %s", playing->file->name, error.message);
    playing->finished = playing->status == AW_END && !aw_player_was_cut(playing->player);
}

static const fixture *as_requested(const fixture *file, struct MHD_Connection *connection)
{
    const char *alt = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "alt");

    return file->as_sse && alt && !strcmp(alt, "sse") ? file->as_sse : file;
}

playback *start_playback(const fixture *file, const served_request *request)
{
    playback *playing = need(calloc(1, sizeof *playing));
    aw_error error;

    playing->file = file = as_requested(file, request->connection);
    playing->is_chunked = strcmp(request->version, MHD_HTTP_VERSION_1_0) != 0;
    playing->socket = socket_of(request->connection);
    playing->shared = request->shares_thread ? request->connection : NULL;
    playing->start_us = now_us();
    playing->fd = reopen_fixture(file);
    aw_replay_plan plan = file->is_recording ? file->plan : in_large_pieces(file->plan);
    plan.resume_after = file->is_tape ? NULL : request_header(request, "Last-Event-ID");
    if (playing->fd < 0 ||
        aw_player_open(NULL, playing->fd, &plan, &playing->player, &error) != AW_OK) {
        complain("%s: %s", file->name, playing->fd < 0 ? strerror(errno) : error.message);
        free_playback(playing);
        return NULL;
    }
    take_piece(playing);
    playing->keeps_pieces = file->plan.chunk || (plan.speed > 0 && file->is_recording);
    return playing;
}

void free_playback(playback *playing)
{
    if (!playing)
        return;
    aw_player_free(playing->player);
    if (playing->fd >= 0)
        close(playing->fd);
    free(playing);
}

const aw_origin *playback_origin(const playback *playing)
{
    return aw_unpacker_origin(aw_player_source(playing->player));
}

bool playback_resumed(const playback *playing)
{
    return aw_player_resumed(playing->player);
}

bool playback_finished(const playback *playing)
{
    return playing->finished;
}

/* A cut, or a stream that did not close when it was recorded, drops the connection. */
static ssize_t end_of(const playback *playing)
{
    const aw_ending *ending = aw_unpacker_ending(aw_player_source(playing->player));

    return playing->finished && ending->kind == AW_ENDING_CLOSED
               ? MHD_CONTENT_READER_END_OF_STREAM
               : MHD_CONTENT_READER_END_WITH_ERROR;
}

/* Returns false if the client has left. One that has only shut down its own side looks the same
 * until it is sent something, so in a long pause it gets a leading zero of the next chunk's size.
 * That changes nothing for a client that still reads, and one that has gone answers with a reset.
 */
static bool wait_until(const playback *playing, uint64_t due)
{
    if (sleep_until(due, playing->socket, POLLRDHUP))
        return true;
    if (playing->is_chunked && due > now_us() + SECOND)
        send(playing->socket, "0", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    return sleep_until(due, playing->socket, POLLHUP);
}

/* Each call makes one HTTP chunk. */
static ssize_t send_more(void *context, uint64_t position, char *room, size_t size)
{
    playback *playing = context;
    aw_str *bytes = &playing->unsent.bytes;
    uint64_t due = playing->unsent.us;
    size_t filled = 0;

    (void)position;
    if (playing->shared && now_us() < playing->start_us + due)
        return pause_connection(playing->shared, playing->start_us + due)
                   ? 0
                   : MHD_CONTENT_READER_END_WITH_ERROR;
    if (playing->status < 0 || !wait_until(playing, playing->start_us + due))
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (playing->status == AW_END)
        return end_of(playing);
    do {
        size_t len = bytes->len < size - filled ? bytes->len : size - filled;
        memcpy(room + filled, bytes->data, len);
        filled += len;
        *bytes = (aw_str){bytes->data + len, bytes->len - len};
        if (!bytes->len)
            take_piece(playing);
    } while (!playing->keeps_pieces && filled < size && playing->status == AW_OK &&
             playing->unsent.us == due);
    return (ssize_t)filled;
}

struct MHD_Response *playback_response(playback *playing)
{
    const aw_dialect_info *dialect = playing->file->dialect;
    struct MHD_Response *response = need(
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, SEND_SIZE, send_more, playing, NULL));

    MHD_add_response_header(response, "Content-Type", playing->file->content_type);
    MHD_add_response_header(response, "Cache-Control", "no-cache");
    if (dialect && dialect->header_name)
        MHD_add_response_header(response, dialect->header_name, dialect->header_value);
    return response;
}
