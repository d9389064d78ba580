#include "path.h"

#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool is_stdin(const char *path)
{
    return !strcmp(path, "-");
}

bool is_url(const char *path)
{
    return !strncasecmp(path, "http://", 7) || !strncasecmp(path, "https://", 8);
}

static bool has_scheme(const char *path)
{
    return !strncmp(path + strcspn(path, ":/"), "://", 3);
}

/* As in localhost:8000/agent. */
static bool has_port(const char *path)
{
    const char *host_end = path + strcspn(path, ":/");

    return host_end[0] == ':' && host_end[1] >= '0' && host_end[1] <= '9';
}

/* As in example.com/agent?key=SECRET, unless a file has that name. Leaves errno alone. */
static bool lacks_only_scheme(const char *path)
{
    size_t host_len = strcspn(path, "/");
    const char *query = strchr(path, '?');
    bool has_password = memchr(path, '@', host_len) && memchr(path, ':', host_len);
    int cause = errno;
    bool lacks = (has_password || (query && strchr(query, '='))) && access(path, F_OK) != 0;

    errno = cause;
    return lacks;
}

const char *input_name(const char *path)
{
    static struct label {
        struct label *earlier;
        char text[2048];
    } * labels;
    struct label made = {.earlier = labels};

    if (!has_scheme(path) && !lacks_only_scheme(path))
        return is_stdin(path) ? "<stdin>" : path;
    aw_url_label(path, made.text, sizeof made.text);
    if (!labels || strcmp(labels->text, made.text) != 0) {
        labels = need(malloc(sizeof made));
        *labels = made;
    }
    return labels->text;
}

int open_input(const char *path)
{
    return is_stdin(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(path, O_RDONLY | O_CLOEXEC);
}

bool stat_input(const char *path, struct stat *about)
{
    return (is_stdin(path) ? fstat(STDIN_FILENO, about) : stat(path, about)) == 0;
}

const char *input_failure(const char *path, int cause)
{
    if (has_scheme(path))
        return "only http and https are allowed";
    if (cause == ENOENT && (has_port(path) || lacks_only_scheme(path)))
        return "there is no such file; a URL starts with http:// or https://";
    return strerror(cause);
}
