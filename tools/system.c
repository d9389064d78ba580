#include "system.h"

#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint64_t now_us(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return need(memory == MAP_FAILED ? NULL : memory);
}

int open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    char path[4096];

    folder = folder && *folder ? folder : "/tmp";
    snprintf(path, sizeof path, "%s/agentwire-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0 || unlink(path) != 0)
        die("cannot make a temporary file in %s: %s", folder, strerror(errno));
    return fd;
}
