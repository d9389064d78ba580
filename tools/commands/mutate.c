#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/terminal.h"
#include "common/varying.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int run(const arguments *args)
{
    const char *path = only_operand(args);
    aw_mutation_plan plan = mutation_plan_from(args);
    buffer stream = load_stream(args, path);
    aw_mutator *mutator = new_mutator(args, path, buffer_text(&stream));
    aw_variant variant;

    free(stream.data);
    make_variant(mutator, &plan, &variant);
    print_bytes(variant.bytes);
    flush_output();
    complain("%s: seed %" PRIu64 ": %s", input_name(path), plan.seed,
             !variant.changes ? "unchanged: none of the changes allowed fits this stream"
             : variant.legal  ? "a legal variant"
             : variant.changes & AW_QUIRKS ? "a variant with a quirk"
                                           : "a faulty variant");
    write_safely(stderr, variant.description);
    aw_mutator_free(mutator);
    return EXIT_FINE;
}

const command mutate_command = {
    .name = "mutate",
    .operands = "[FILE]",
    .summary = "Print a variant of a stream: a legal one, or one with a fault",
    .example = "agentwire mutate --seed 7 --legal run.sse",
    .options = {varying_options},
    .run = run,
};
