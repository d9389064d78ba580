/* Any file unpacks the same however it is cut, a player gives the same bytes under any pacing, and
 * any bytes come back from a recording of them. */
#include "fuzz.h"

#include <agentwire/replay.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static aw_status take_pieces(aw_unpacker *unpacker, aw_buf *stream)
{
    aw_timed_bytes piece;
    aw_status status;

    while ((status = aw_unpacker_next(unpacker, &piece, NULL)) == AW_OK) {
        require(piece.bytes.len);
        aw_buf_append(test_heap(), stream, piece.bytes);
    }
    return status;
}

static aw_status unpack(aw_str file, size_t step, aw_buf *stream)
{
    aw_unpacker *unpacker = aw_unpacker_new(NULL);
    aw_status status = AW_MORE;

    while (file.len && status == AW_MORE) {
        size_t len = step < file.len ? step : file.len;
        char *piece = malloc(len);
        require(piece);
        aw_unpacker_lend(unpacker, memcpy(piece, file.data, len), len);
        status = take_pieces(unpacker, stream);
        free(piece);
        file = aw_str_skip(file, len);
    }
    aw_unpacker_finish(unpacker);
    status = take_pieces(unpacker, stream);
    aw_unpacker_free(unpacker);
    return status;
}

static aw_str play(int fd, const aw_replay_plan *plan)
{
    aw_buf *played = scratch();
    aw_player *player;
    aw_timed_bytes piece;

    require(lseek(fd, 0, SEEK_SET) == 0);
    if (aw_player_open(NULL, fd, plan, &player, NULL) != AW_OK)
        return AW_NO_STR;
    for (uint64_t reached = 0; aw_player_next(player, &piece, NULL) == AW_OK; reached = piece.us) {
        require(piece.us >= reached && (!plan->chunk || piece.bytes.len <= plan->chunk));
        aw_buf_append(test_heap(), played, piece.bytes);
    }
    aw_player_free(player);
    return aw_buf_view(played);
}

static aw_place draw_place(uint64_t *dice)
{
    aw_place_kind kind = (aw_place_kind)draw(dice, AW_AT_RANDOM + 1);

    return (aw_place){kind, draw(dice, kind == AW_AFTER_EVENTS ? 5 : 300)};
}

static void check_player(aw_str file, aw_str stream, uint64_t *dice)
{
    int fd = memfd_create("recording", 0);
    aw_replay_plan plan = {.stall = draw_place(dice), .stall_us = 5};

    require(write(fd, file.data, file.len) == (ssize_t)file.len);
    plan.speed = draw(dice, 3) / 4.0;
    plan.delay_us = draw(dice, 2);
    plan.chunk = draw(dice, 3) ? draw(dice, 40) : AW_CHUNK_RANDOM;
    plan.seed = draw(dice, 100);
    aw_str played = play(fd, &plan);
    if (played.data)
        require_same("a player keeps the bytes", stream, played);
    plan.cut = draw_place(dice);
    require(aw_str_starts_with(stream, play(fd, &plan)));
    plan.cut.kind = AW_NOWHERE;
    plan.resume_after = "1";
    require(aw_str_ends_with(stream, play(fd, &plan)));
    plan.framing = (aw_replay_framing)(AW_REPLAY_SSE + draw(dice, 3));
    play(fd, &plan);
    close(fd);
}

static void check_recorder(aw_str stream, uint64_t *dice)
{
    int fd = memfd_create("recording", 0);
    size_t longest = 8 + draw_step(dice);
    aw_buf *file = scratch();
    aw_buf *unpacked = scratch();
    aw_recorder *recorder;

    aw_buf_set(test_heap(), file, stream);
    require(aw_recorder_start(NULL, fd, &(aw_origin){.url = file->data}, &recorder) == AW_OK);
    for (size_t at = 0, len = 0; at < stream.len; at += len) {
        len = 1 + draw(dice, longest < stream.len - at ? longest : stream.len - at);
        require(aw_recorder_add(recorder, (aw_timed_bytes){{stream.data + at, len}, at}) == AW_OK);
    }
    require(aw_recorder_end(recorder, &(aw_ending){AW_ENDING_CLOSED, .us = stream.len}) == AW_OK);
    aw_recorder_free(recorder);

    size_t size = (size_t)lseek(fd, 0, SEEK_CUR);
    require(aw_buf_reserve(test_heap(), file, size));
    require(pread(fd, file->data, size, 0) == (ssize_t)size);
    require(unpack((aw_str){file->data, size}, SIZE_MAX, unpacked) == AW_END);
    require_same("a recording keeps the bytes", stream, aw_buf_view(unpacked));
    close(fd);
}

void fuzz_one(aw_str input, uint64_t *dice)
{
    aw_str file = expand(input);
    aw_buf *whole = scratch();
    aw_buf *cut = scratch();
    size_t step = file.len < 100 ? 1 : draw_step(dice);

    require(unpack(file, SIZE_MAX, whole) == unpack(file, step, cut));
    require_same("cuts do not matter", aw_buf_view(whole), aw_buf_view(cut));
    check_player(file, aw_buf_view(whole), dice);
    check_recorder(input, dice);
}
