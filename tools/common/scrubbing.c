#include "scrubbing.h"

#include "base/output.h"

#include <stdlib.h>

const aw_secrets *scrubbed_by_options(const arguments *args, bool may_be_unset)
{
    const char *given;
    aw_error error;

    for (size_t cursor = 0; (given = next_option_value(args, "scrub-env", &cursor));) {
        const char *value = getenv(given);
        /* It is not quoted: the likeliest slip is to give the secret in place of its name. */
        if (value && *value)
            need_ok(aw_secrets_add_exact(guard_credentials(), aw_str_from(value)));
        else if (!may_be_unset)
            usage_error(args, "--scrub-env names a variable that is empty or not set");
    }
    for (size_t cursor = 0; (given = next_option_value(args, "scrub", &cursor));)
        if (aw_secrets_add_pattern(guard_credentials(), aw_str_from(given), &error) != AW_OK)
            usage_error(args, "--scrub takes a regular expression: %s", error.message);
    return known_credentials();
}

aw_scrubber *scrubber_from_options(const arguments *args)
{
    const aw_secrets *secrets = scrubbed_by_options(args, false);

    return secrets ? need(aw_scrubber_new(NULL, secrets)) : NULL;
}

static void print_settled(aw_scrubber *scrubber)
{
    aw_timed_bytes piece;
    aw_status status;

    while ((status = aw_scrubber_next(scrubber, &piece)) == AW_OK)
        print_bytes(piece.bytes);
    need_scrubbed("the output", status);
}

void print_scrubbed(aw_scrubber *scrubber, aw_str bytes)
{
    if (!scrubber) {
        print_bytes(bytes);
        return;
    }
    aw_scrubber_add(scrubber, (aw_timed_bytes){.bytes = bytes});
    print_settled(scrubber);
}

void end_scrubbed_output(aw_scrubber *scrubber)
{
    if (!scrubber)
        return;
    aw_scrubber_finish(scrubber);
    print_settled(scrubber);
    aw_scrubber_free(scrubber);
}
