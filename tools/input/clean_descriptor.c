/* A descriptor that gives an input cleaned. */
#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "decoder.h"
#include "input.h"
#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t child;

static bool is_clean_file(int fd)
{
    char start[64];
    ssize_t len = pread(fd, start, sizeof start, lseek(fd, 0, SEEK_CUR));

    return len > 0 && starts_bare((aw_str){start, (size_t)len});
}

static bool copy_at_once(void *file, aw_str bytes)
{
    return copy_to_file(file, bytes) && fflush(file) == 0;
}

static int copy_cleaned(const char *path, int from, int to)
{
    decoder *input = start_decoder(copy_at_once, need(fdopen(to, "w")), true);
    int cause = read_descriptor(from, decode, input);
    aw_error error;

    if (end_decoder(input, &error) && !cause)
        return EXIT_FINE;
    complain("%s: %s", input_name(path), cause ? strerror(cause) : error.message);
    return EXIT_TROUBLE;
}

/* A response in a HAR file has no file of its own. */
static int open_or_spool(const char *path)
{
    const opened_input *input = opened_as(path);

    if (!input || !input->is_response)
        return open_input(path);
    int fd = open_temporary();
    if (pwrite(fd, buffer_text(&input->start).data, input->start.len, 0) !=
        (ssize_t)input->start.len)
        die("cannot write a temporary file");
    return fd;
}

int open_clean_input(const char *path)
{
    int fd = open_or_spool(path);
    int ends[2];

    if (fd < 0 || is_clean_file(fd))
        return fd;
    flush_output();
    if (pipe2(ends, O_CLOEXEC) != 0 || (child = fork()) < 0)
        die("cannot start a process: %s", strerror(errno));
    if (!child) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        _exit(copy_cleaned(path, fd, ends[1]));
    }
    close(ends[1]);
    close(fd);
    return ends[0];
}

int close_clean_input(int fd)
{
    int status = 0;

    /* If the pipe was read to its end, the child has its exit status already. */
    if (child) {
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
    }
    child = 0;
    close(fd);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FINE;
}
