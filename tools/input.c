#include "input.h"

#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024 };

static bool is_stdin(const char *path)
{
    return !strcmp(path, "-");
}

const char *input_name(const char *path)
{
    return is_stdin(path) ? "<stdin>" : path;
}

static void wait_for(int fd)
{
    struct pollfd watch = {fd, POLLIN, 0};

    if (poll(&watch, 1, 0) > 0)
        return;
    flush_output();
    poll(&watch, 1, -1);
}

/* Returns 0, or the errno of a failed read. */
static int read_descriptor(int fd, bytes_handler handle, void *context)
{
    static _Alignas(64) char buffer[READ_SIZE];
    struct stat about;
    bool may_block = fstat(fd, &about) != 0 || !S_ISREG(about.st_mode);

    for (;;) {
        if (may_block)
            wait_for(fd);
        ssize_t len = read(fd, buffer, sizeof buffer);
        if (len < 0 && errno != EINTR && errno != EAGAIN)
            return errno;
        if (len == 0 || (len > 0 && !handle(context, (aw_str){buffer, (size_t)len})))
            return 0;
    }
}

int read_input(const char *path, bytes_handler handle, void *context)
{
    int fd = is_stdin(path) ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int cause = fd < 0 ? errno : read_descriptor(fd, handle, context);

    if (fd > STDIN_FILENO)
        close(fd);
    if (!cause)
        return EXIT_FINE;
    complain("%s: %s", input_name(path), strerror(cause));
    return EXIT_TROUBLE;
}
