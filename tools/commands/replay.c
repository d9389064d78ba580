#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "common/playing.h"
#include "common/watch.h"
#include "input/input.h"
#include "input/network.h"
#include "input/streams.h"

#include <unistd.h>

static const option_spec playing_options[] = {
    {"speed", 0, "X", "Play X times as fast; 0 makes no pauses (1)"},
    FAULT_OPTIONS,
    {"listen", 0, "[HOST:]PORT", "Serve over HTTP, and print the URL; port 0 picks one"},
    {0},
};

static const option_spec server_options[] = {
    {"once", 0, NULL, "Exit once each file has been served"},
    {"strict", 0, NULL, "Refuse a request too many; exit 1 then, or if a file was not used"},
    {"cors", 0, NULL, "Let pages of any origin read the replies"},
    {"log", 0, "FILE", "Add a JSON line for each request; - is stdout"},
    FAILURE_OPTIONS,
    {0},
};

/* Where a producer's exit status follows from its stream, a plain one can stand in for it. */
static bool may_imply_status(const aw_player *player, const stream_watch *watch)
{
    return !aw_unpacker_origin(aw_player_source(player)) &&
           (!watch->dialect || watch->dialect->exits_with_failure);
}

static int exit_status_of(const char *path, const aw_player *player, stream_watch *watch)
{
    const aw_ending *ending = aw_unpacker_ending(aw_player_source(player));

    if (aw_player_was_cut(player))
        return EXIT_FINE;
    watch_bytes(watch, aw_str_from(NULL));
    if (may_imply_status(player, watch))
        return watch->run_failed ? EXIT_WRONG : EXIT_FINE;
    mention_ending(path, ending);
    return ending->kind == AW_ENDING_BROKEN ? EXIT_WRONG : ending->exit_status;
}

static aw_status write_pieces(aw_player *player, bool flush_each, stream_watch *watch,
                              aw_error *error)
{
    uint64_t start = now_us();
    uint64_t reached = 0;
    aw_timed_bytes piece;

    for (;;) {
        aw_status status = aw_player_next(player, &piece, error);
        if (status >= 0 && piece.us > reached) {
            flush_output();
            sleep_until(start + piece.us, -1, 0);
            reached = piece.us;
        }
        if (status != AW_OK)
            return status;
        print_bytes(piece.bytes);
        if (flush_each)
            flush_output();
        if (may_imply_status(player, watch))
            watch_bytes(watch, piece.bytes);
    }
}

static int play(const char *path, const aw_replay_plan *plan)
{
    int fd =
        open_playable(path, plan->cut.kind == AW_AT_RANDOM || plan->stall.kind == AW_AT_RANDOM);
    bool is_live = lseek(fd, 0, SEEK_CUR) < 0;
    aw_replay_plan played = is_live ? *plan : in_large_pieces(*plan);
    stream_watch watch = start_watch();
    aw_player *player;
    aw_error error;

    aw_status status = aw_player_open(NULL, fd, &played, &player, &error);
    if (status == AW_OK)
        status = write_pieces(player, plan->chunk || is_live, &watch, &error);
    flush_output();
    if (status < 0)
        die("%s: %s", input_name(path), error.message);
    int exit_status = exit_status_of(path, player, &watch);
    aw_reader_free(watch.reader);
    aw_player_free(player);
    return close_clean_input(fd) == EXIT_FINE ? exit_status : EXIT_TROUBLE;
}

typedef struct {
    aw_replay_plan plan;
    int status; /* The first that is not 0. */
} programme;

static int play_next(void *context, const char *path)
{
    programme *p = context;
    int latest = play(path, &p->plan);

    p->status = p->status ? p->status : latest;
    return EXIT_FINE;
}

static int run_replay(const arguments *args)
{
    if (has_option(args, "listen"))
        return serve_replays(args);
    for (const option_spec *spec = server_options; spec->name; spec++)
        if (has_option(args, spec->name))
            usage_error(args, "--%s needs --listen", spec->name);
    programme p = {plan_from_options(args), EXIT_FINE};
    int status = visit_to_reopen(args, play_next, &p);
    return p.status ? p.status : status;
}

const command replay_command = {
    .name = "replay",
    .operands = "[FILE...]",
    .summary = "Play a recording or a stream at its pace, to stdout or over HTTP",
    .example = "agentwire replay --listen 8000 --chunk random run.jsonl",
    .options = {playing_options, server_options},
    .run = run_replay,
};
