/* It polls, since that works on every file system. */
#include "follow.h"

#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Each read starts with the end of the one before. That shows a file which was emptied, even if it
 * has since grown past its old size. */
enum { OVERLAP = 4096, READ_SIZE = 128 * 1024, POLL_MS = 50 };

static volatile sig_atomic_t is_asked_to_end;
static bool was_replaced;

static void ask_to_end(int number)
{
    (void)number;
    is_asked_to_end = 1;
}

static void catch_first_signal(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = ask_to_end,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction before;

    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0] && !is_asked_to_end; i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
}

static void rest(void)
{
    flush_output();
    /* As `| head` leaves it. Nothing may ever be written that would show that. */
    if (!sleep_until(now_us() + POLL_MS * MILLISECOND, STDOUT_FILENO, 0))
        _exit(EXIT_FINE);
}

static bool has_content(const char *path, struct stat *about)
{
    return stat_input(path, about) && S_ISREG(about->st_mode) && about->st_size;
}

/* While the new file is empty, the writer may still be using the old one. */
static bool is_rotated(int fd, const char *path)
{
    struct stat open, named;

    return fstat(fd, &open) == 0 && has_content(path, &named) &&
           (named.st_ino != open.st_ino || named.st_dev != open.st_dev);
}

static int give_way(const char *path, const char *how)
{
    flush_output();
    complain("%s: the file was %s, so its stream ends here", input_name(path), how);
    was_replaced = true;
    if (is_stdin(path)) /* It cannot be opened again. */
        lseek(STDIN_FILENO, 0, SEEK_SET);
    return 0;
}

int follow_file(int fd, const char *path, aw_bytes_handler handle, void *context)
{
    static char bytes[OVERLAP + READ_SIZE], tail[OVERLAP];
    off_t offset = lseek(fd, 0, SEEK_CUR);
    size_t tail_len = 0;
    bool has_successor = false;

    catch_first_signal();
    for (;;) {
        bool is_last_look = is_asked_to_end;
        ssize_t got = pread(fd, bytes, sizeof bytes, offset - (off_t)tail_len);
        size_t len = (size_t)got;

        if (got < 0)
            return errno;
        if (len < tail_len || memcmp(bytes, tail, tail_len) != 0)
            return give_way(path, "truncated");
        if (len > tail_len) {
            aw_str fresh = {bytes + tail_len, len - tail_len};

            offset += (off_t)fresh.len;
            tail_len = len < OVERLAP ? len : OVERLAP;
            memcpy(tail, bytes + len - tail_len, tail_len);
            if (!handle(context, fresh))
                return 0;
        } else if (has_successor) {
            return give_way(path, "replaced");
        } else if (!(has_successor = is_rotated(fd, path))) {
            if (is_last_look)
                return 0;
            rest();
        }
    }
}

bool is_started_anew(const char *path)
{
    struct stat about;

    if (!was_replaced)
        return false;
    was_replaced = false;
    while (!is_asked_to_end && !has_content(path, &about))
        rest();
    return has_content(path, &about);
}
