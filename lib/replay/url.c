#include <agentwire/recording.h>

#include <stdio.h>
#include <string.h>

static bool is_host_and_port(const char *start, const char *end)
{
    const char *bracket = memchr(start, ']', (size_t)(end - start));
    const char *from = bracket ? bracket : start;
    const char *colon = memchr(from, ':', (size_t)(end - from));

    return !colon || (colon + 1 < end && colon + 1 + strspn(colon + 1, "0123456789") == end);
}

void aw_url_label(const char *url, char *label, size_t size)
{
    size_t scheme_len = strcspn(url, ":/?#@");
    const char *authority = strncmp(url + scheme_len, "://", 3) ? url : url + scheme_len + 3;
    const char *start = authority + strspn(authority, "/");
    const char *path = start + strcspn(start, "/?#");
    const char *at_sign = memrchr(start, '@', (size_t)(path - start));
    const char *host = at_sign ? at_sign + 1 : start;

    /* What is not a port may be the start of a password with a slash in it. */
    if (!is_host_and_port(host, path))
        host = "...";
    snprintf(label, size, "%.*s%.*s", (int)(authority - url), url, (int)strcspn(host, "?#"), host);
}
