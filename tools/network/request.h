/* Requests as the command line describes them. */
#ifndef TOOLS_NETWORK_REQUEST_H
#define TOOLS_NETWORK_REQUEST_H

#include "../command.h"

#include <agentwire/http.h>

/* A request with those of URL_OPTIONS that `args` has, which reports its retries on stderr. `args`
 * may be NULL, and `url` must outlast the request. Exits if an option is wrong. */
aw_request *request_from_options(const arguments *args, const char *url);

#endif
