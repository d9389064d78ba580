#include "system.h"

#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint64_t now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec / 1000;
}

bool sleep_until(uint64_t due, int socket)
{
    struct pollfd watch = {socket, POLLRDHUP, 0};

    for (uint64_t now; (now = now_us()) < due;) {
        uint64_t us = due - now;
        struct timespec left = {(time_t)(us / SECOND), (long)(us % SECOND) * 1000};
        if (ppoll(&watch, 1, &left, NULL) > 0)
            return false;
    }
    return true;
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return need(memory == MAP_FAILED ? NULL : memory);
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

int try_temporary(void)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/agentwire-XXXXXX", temporary_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
}

int open_temporary(void)
{
    int fd = try_temporary();

    if (fd < 0)
        die("cannot make a temporary file in %s: %s", temporary_folder(), strerror(errno));
    return fd;
}
