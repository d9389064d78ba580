#include "scrubbing.h"

#include "base/credentials.h"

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

void need_scrubbed(const char *name, aw_status status)
{
    if (status == AW_ERR_LIMIT)
        die("%s: a pattern of --scrub takes too many steps", name);
    need_ok_for(name, status < 0 ? status : AW_OK);
}
