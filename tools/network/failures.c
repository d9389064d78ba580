/* --fail: errors with which a server answers its first requests. */
#include "server.h"

#include <inttypes.h>

planned_failures failures_from_options(const arguments *args)
{
    uint64_t status = option_count(args, "fail", 0);

    if (!has_option(args, "fail")) {
        if (has_option(args, "fail-times") || has_option(args, "retry-after"))
            usage_error(args, "--fail-times and --retry-after need --fail");
        return (planned_failures){0};
    }
    if (status < 400 || status > 599)
        usage_error(args, "--fail takes a status from 400 to 599");
    planned_failures failures = {option_count(args, "fail-times", 1), .status = (unsigned)status};
    if (has_option(args, "retry-after"))
        snprintf(failures.retry_after, sizeof failures.retry_after, "%" PRIu64,
                 option_count(args, "retry-after", 0));
    return failures;
}

struct MHD_Response *planned_failure(planned_failures *failures, served_request *request)
{
    if (!failures->left)
        return NULL;
    struct MHD_Response *response = error_reply(request, failures->status, "a planned failure");

    failures->left--;
    if (*failures->retry_after)
        MHD_add_response_header(response, "Retry-After", failures->retry_after);
    return response;
}
