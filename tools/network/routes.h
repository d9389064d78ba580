/* How clients find the proxy, and where it sends what they ask.
 *
 * All providers share one port, so each one's variable has a path of its own, such as /_NAME. That
 * prefix alone picks the upstream, and is no part of a tape. */
#ifndef TOOLS_NETWORK_ROUTES_H
#define TOOLS_NETWORK_ROUTES_H

#include <agentwire.h>

enum { MOST_PROVIDERS = 8 };

/* Base URLs. A zeroed one has none. */
typedef struct {
    char *given; /* For a request with no prefix. */
    char *of_provider[MOST_PROVIDERS];
} upstreams;

/* With `url`, that is the upstream of every request. If it is NULL, each provider's comes from the
 * environment. Adds the URLs' credentials to the known ones. Exits if `url` is wrong. */
upstreams find_upstreams(const char *url);

void free_upstreams(upstreams *all);

/* Sets the variables that lead a command's clients to the proxy at `url`. If it is `offline`, a
 * provider whose key is not set also gets a stand-in. */
void point_environment_at(const char *url, bool offline);

typedef struct {
    const aw_provider_info *provider; /* NULL if there is no prefix. */
    const char *target;               /* Without the prefix, or any scheme and host. */
    const char *upstream;             /* NULL if there is none. */
} route;

route route_of(const upstreams *all, const char *target);

/* Whether a decoded path has a segment "..". */
bool leaves_its_root(const char *path);

/* Where the request goes, or NULL if the upstream is no http or https URL. The caller frees it. */
char *upstream_url(route way, bool *is_loopback);

/* For a redirect to the URL `location`: the same place as a target of the proxy, or NULL if it is
 * not under the upstream. The caller frees it. */
char *target_for(route way, const char *location);

#endif
