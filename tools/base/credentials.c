#include "credentials.h"

#include "message.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static aw_secrets *credentials;
static FILE *real_stderr;

static ssize_t write_hidden(void *cookie, const char *bytes, size_t len)
{
    char *copy = malloc(len);

    (void)cookie;
    if (!copy)
        return 0;
    aw_secrets_hide(credentials, memcpy(copy, bytes, len), len);
    size_t written = fwrite(copy, 1, len, real_stderr);
    free(copy);
    return fflush(real_stderr) == 0 ? (ssize_t)written : 0;
}

/* Many messages quote the stream, so the filter stands where they all pass. It gets whole lines. */
aw_secrets *guard_credentials(void)
{
    static char line[64 * 1024];

    if (credentials)
        return credentials;
    credentials = need(aw_secrets_new(NULL));
    FILE *filter = need(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_hidden}));
    setvbuf(filter, line, _IOLBF, sizeof line);
    real_stderr = stderr;
    stderr = filter;
    return credentials;
}

const aw_secrets *known_credentials(void)
{
    return credentials && aw_secrets_count(credentials) ? credentials : NULL;
}

void need_scrubbed(const char *name, aw_status status)
{
    if (status == AW_ERR_LIMIT)
        die("%s: a pattern of --scrub takes too many steps", name);
    need_ok_for(name, status < 0 ? status : AW_OK);
}
