/* Requests as the command line describes them. */
#ifndef TOOLS_NETWORK_REQUEST_H
#define TOOLS_NETWORK_REQUEST_H

#include "base/buffer.h"
#include "usage/command.h"

#include <agentwire/http.h>

/* A request with those of URL_OPTIONS that `args` has, which reports its retries on stderr. `args`
 * may be NULL, and `url` must outlast the request. Exits if an option is wrong. */
aw_request *request_from_options(const arguments *args, const char *url);

/* Adds the token that is in the environment's `variable`. Exits if there is none. */
void add_bearer(const arguments *args, aw_request *request, const char *variable);

/* Adds a file, or stdin for "-", less its BOM and last line ends. Exits if it cannot be read. */
void add_text_file(buffer *to, const char *path);

#endif
