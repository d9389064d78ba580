#include "consumer.h"

#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 3, KEPT_BYTES = 64 * 1024 * 1024, PIPE_BYTES = 64 * 1024 };

/* In a group of its own, the program would not see the terminal's interrupt. So while it runs, a
 * signal that ends us is put off until it has been ended. */
static volatile sig_atomic_t is_running, put_off;

static void on_signal(int number)
{
    if (number == SIGCHLD)
        return;
    put_off = number;
    if (is_running)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

/* What leaves the program's group, as `timeout` does, becomes our child once its parent is gone.
 * That is only asked for while we have no other children, so that each is known to be a stray. */
static bool adopt_strays(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) != 0 &&
           prctl(PR_SET_CHILD_SUBREAPER, 1UL) == 0;
}

/* 0 if there is none. */
static pid_t first_child(void)
{
    int list = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    pid_t child = 0;

    if (list < 0)
        return 0;
    for (char digit; read(list, &digit, 1) == 1 && digit != ' ';)
        child = 10 * child + digit - '0';
    close(list);
    return child;
}

/* Ends the program and all that it has started. Returns its status, as waitpid() gives it. */
static int end_program(pid_t program, bool adopts)
{
    int status = 0;

    kill(-program, SIGKILL);
    kill(program, SIGKILL); /* It may have left the group itself. */
    waitpid(program, &status, 0);
    for (pid_t stray; adopts && (stray = first_child()) > 0 && kill(stray, SIGKILL) == 0;)
        waitpid(stray, NULL, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 0UL);
    return status;
}

/* Holds the signals back, so that they arrive only inside ppoll(). Gives the mask from before. */
static sigset_t hold_signals(void)
{
    sigset_t held = catch_ending_signals(on_signal);
    sigset_t before;

    signal(SIGCHLD, on_signal);
    sigaddset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, &before);
    sigdelset(&before, SIGCHLD);
    return before;
}

/* Sets `ours` to this side of the program's stdin, stdout and stderr; and `unread` to a copy of
 * its own stdin, which shows what it has left there. */
static pid_t spawn(char **words, const sigset_t *mask, struct pollfd *ours, int *unread)
{
    int theirs[STREAMS];

    for (int fd = 0; fd < STREAMS; fd++) {
        int ends[2];

        make_pipe(ends);
        theirs[fd] = ends[fd != STDIN_FILENO];
        ours[fd] = (struct pollfd){ends[fd == STDIN_FILENO], fd ? POLLIN : POLLOUT, 0};
        fcntl(ours[fd].fd, F_SETFL, O_NONBLOCK);
    }
    *unread = fcntl(theirs[STDIN_FILENO], F_DUPFD_CLOEXEC, 0);
    return start_program(words, theirs, mask);
}

static void hang_up(struct pollfd *end)
{
    if (end->fd >= 0)
        close(end->fd);
    end->fd = -1;
}

static void feed(struct pollfd *end, aw_str *rest)
{
    ssize_t len = end->fd < 0 ? 0 : write(end->fd, rest->data, rest->len);

    if (len > 0)
        *rest = (aw_str){rest->data + len, rest->len - (size_t)len};
    if (!rest->len || (len < 0 && errno != EAGAIN))
        hang_up(end);
}

/* Returns whether there was anything. */
static bool capture(struct pollfd *end, captured *into)
{
    char bytes[PIPE_BYTES];
    ssize_t len = end->fd < 0 ? 0 : read(end->fd, bytes, sizeof bytes);

    if (len == 0)
        hang_up(end);
    if (len <= 0)
        return false;
    size_t room = KEPT_BYTES - into->start.len;
    into->hash = hash_on(into->hash, (aw_str){bytes, (size_t)len});
    into->is_cut |= (size_t)len > room;
    buffer_add(&into->start, (aw_str){bytes, into->is_cut ? room : (size_t)len});
    return true;
}

/* It stays unreaped, so that its group's number is still its own. */
static bool has_exited(pid_t child)
{
    siginfo_t info = {0};

    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

void consume(char **words, aw_str stream, uint64_t timeout_us, consumption *result)
{
    sigset_t mask = hold_signals();
    struct pollfd ends[STREAMS];
    uint64_t start = now_us();
    size_t len = stream.len;
    int unread;
    int unread_len = 0;

    result->out = (captured){.start = {result->out.start.data, 0, result->out.start.capacity}};
    result->err = (captured){.start = {result->err.start.data, 0, result->err.start.capacity}};
    bool adopts = adopt_strays();
    pid_t program = spawn(words, &mask, ends, &unread);
    is_running = true;
    for (bool exited = false, flowing = true; (!exited || flowing) && !put_off;) {
        exited = has_exited(program);
        feed(&ends[STDIN_FILENO], &stream);
        flowing = capture(&ends[STDOUT_FILENO], &result->out);
        flowing |= capture(&ends[STDERR_FILENO], &result->err);
        result->us = now_us() - start;
        result->timed_out = result->us >= timeout_us && !exited;
        if (result->us >= timeout_us)
            break;
        struct timespec left = timespec_of(exited ? 0 : timeout_us - result->us);

        /* It lets no signal in while an end is ready, which a flood of output always is. */
        if (ppoll(ends, STREAMS, &left, &mask) > 0)
            ppoll(NULL, 0, &(struct timespec){0}, &mask);
    }
    int status = end_program(program, adopts);
    is_running = false;
    if (put_off)
        raise(put_off);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    for (int fd = 0; fd < STREAMS; fd++)
        hang_up(&ends[fd]);
    ioctl(unread, FIONREAD, &unread_len);
    close(unread);
    result->has_read = (size_t)unread_len + stream.len < len;
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
}

void free_consumption(consumption *result)
{
    free(result->out.start.data);
    free(result->err.start.data);
}

uint64_t hash_on(uint64_t hash, aw_str text)
{
    for (size_t i = 0; i < text.len; i++)
        hash = (hash + 1 + (unsigned char)text.data[i]) * 0x9E3779B97F4A7C15U ^ hash >> 32;
    return hash;
}

bool take_line(aw_str *rest, aw_str *line)
{
    if (!rest->len)
        return false;
    const char *end = memchr(rest->data, '\n', rest->len);
    *line = (aw_str){rest->data, end ? (size_t)(end - rest->data) : rest->len};
    size_t taken = line->len + (end != NULL);
    *rest = (aw_str){rest->data + taken, rest->len - taken};
    return true;
}
