/* agentwire proxy, which network/proxy_run.c carries out. */
#include "common/playing.h"
#include "common/scrubbing.h"
#include "input/network.h"

static const option_spec options[] = {
    {"tapes", 0, "DIR", "Keep the tapes in this folder"},
    {"upstream", 0, "URL", "Record from this server, instead of each provider's own"},
    {"mode", 0, "auto|record|replay",
     "Record what has no tape, all, or nothing (auto; replay in CI)"},
    {"listen", 0, "[HOST:]PORT", "Listen here, instead of on a free loopback port"},
    {"ignore", 0, "POINTER", "Match without this part of the body, or ?NAME; may be repeated"},
    {"strict", 0, NULL, "Fail if a tape was not used"},
    {"once", 0, NULL, "Let no tape answer twice"},
    {"show", 0, NULL, "Draw each reply on stderr"},
    {"lint", 0, NULL, "Lint each reply against its request's tools, and fail on an error"},
    {"allow", 0, "RULE", "Leave a rule out of that; may be repeated"},
    {"cacert", 0, "FILE", "Trust these certificates"},
    SCRUB_OPTIONS,
    {"speed", 0, "X", "Replay with the pauses, X times as fast (0, which makes none)"},
    FAULT_OPTIONS,
    FAILURE_OPTIONS,
    {0},
};

const command proxy_command = {
    .name = "proxy",
    .operands = "--tapes DIR [-- COMMAND...]",
    .summary = "Record an app's requests once, and answer them from tapes ever after",
    .example = "agentwire proxy --tapes tests/tapes -- npm test",
    .options = {options},
    .run = run_proxy,
};
