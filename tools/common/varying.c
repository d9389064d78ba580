#include "varying.h"

#include "base/message.h"
#include "base/path.h"
#include "input/network.h"
#include "input/reading.h"
#include "input/streams.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const option_spec varying_options[] = {
    {"seed", 0, "N", "Decide all that is random (1)"},
    {"legal", 0, NULL, "Make only changes that keep the stream's meaning"},
    {"only", 0, "CHANGE,...", "Make only these changes, such as recut,drop"},
    {"skip", 0, "CHANGE,...", "Never make these"},
    {"from", 0, "DIALECT", "Read this dialect instead of detecting it"},
    {"max-memory", 0, "BYTES", "Limit the memory for the stream and its variants (1G)"},
    URL_OPTIONS,
    {0},
};

static aw_change_set changes_named(const arguments *args, aw_str name)
{
    if (aw_str_is(name, "quirk"))
        return AW_QUIRKS;
    for (aw_change change = 0; aw_change_name(change); change++)
        if (aw_str_is(name, aw_change_name(change)))
            return AW_CHANGE_BIT(change);
    usage_error(args, "the changes are %s; not \"%.*s\"", choices_of("CHANGE", ", "), (int)name.len,
                name.data);
}

static aw_change_set changes_in(const arguments *args, const char *option)
{
    aw_change_set set = 0;
    size_t cursor = 0;

    for (const char *list; (list = next_option_value(args, option, &cursor));) {
        do {
            aw_str name = {list, strcspn(list, ",")};
            set |= changes_named(args, name);
            list += name.len;
        } while (*list++);
    }
    return set;
}

aw_mutation_plan mutation_plan_from(const arguments *args)
{
    aw_change_set only = changes_in(args, "only");

    return (aw_mutation_plan){
        .seed = option_count(args, "seed", 1),
        .legal = has_option(args, "legal"),
        .skipped = changes_in(args, "skip") | (only ? ~only : 0),
    };
}

static size_t memory_limit(const arguments *args)
{
    size_t limit = option_count(args, "max-memory", (size_t)1 << 30);

    if (!limit)
        usage_error(args, "--max-memory is out of range");
    return limit;
}

gathered room_for_stream(const arguments *args)
{
    /* The mutator counts a stream twice, and so refuses one that is cut off here. */
    return (gathered){.most = memory_limit(args) / 2};
}

buffer load_stream(const arguments *args, const char *path)
{
    gathered stream = room_for_stream(args);

    if (read_only_stream(args, path, gather, &stream) != EXIT_FINE)
        exit(EXIT_TROUBLE);
    return stream.bytes;
}

aw_mutator *new_mutator(const arguments *args, const char *path, aw_str stream)
{
    aw_mutator *mutator;
    aw_error error;
    aw_status status = aw_mutator_new_within(NULL, memory_limit(args), stream, dialect_option(args),
                                             &mutator, &error);

    if (status == AW_OK)
        return mutator;
    complain("%s: %s%s", input_name(path), error.message,
             status == AW_ERR_LIMIT ? "; --max-memory raises the limit" : "");
    exit(status == AW_ERR_NOMEM ? EXIT_TROUBLE : EXIT_WRONG);
}

void make_variant(aw_mutator *mutator, const aw_mutation_plan *plan, aw_variant *variant)
{
    aw_status status = aw_mutator_vary(mutator, plan, variant);

    if (status == AW_ERR_LIMIT) {
        complain("the variant of seed %" PRIu64
                 " does not fit in memory; --max-memory raises the limit",
                 plan->seed);
        exit(EXIT_WRONG);
    }
    need_ok(status);
}
