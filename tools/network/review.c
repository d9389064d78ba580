#include "review.h"

#include "base/message.h"
#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FOLLOW_MS = 10 };

typedef struct review_job {
    enum { SHOW_TAPE, SHOW_DRAFT, LINT_TAPE, LINT_IF_KNOWN } kind;
    const char *file;
    int fd;
    atomic_bool is_written;
    struct review_job *next;
} review_job;

struct review {
    const arguments *args;
    pthread_t thread;
    int status;

    pthread_mutex_t lock;
    pthread_cond_t has_news;
    review_job *first;
    review_job **last;
    bool is_ending;
};

/* Runs this very program, with its results on stderr: stdout is the command's. */
static pid_t start_self(const review *reviewer, const review_job *job, int input)
{
    char **words = need(calloc(2 * reviewer->args->option_count + 8, sizeof *words));
    bool lints = job->kind >= LINT_TAPE;
    size_t count = 0;
    size_t cursor = 0;
    sigset_t none;

    words[count++] = "/proc/self/exe";
    words[count++] = lints ? "lint" : "show";
    for (const char *rule; lints && (rule = next_option_value(reviewer->args, "allow", &cursor));) {
        words[count++] = "--allow";
        words[count++] = (char *)rule;
    }
    if (job->kind == LINT_IF_KNOWN)
        words[count++] = "--allow=stream/unrecognised";
    words[count++] = "--";
    words[count] = job->file ? (char *)job->file : "-";
    sigemptyset(&none);
    pid_t child = start_program(
        words, (const int[]){input, fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), -1}, &none);
    free(words);
    return child;
}

static int status_of(pid_t child)
{
    int result;

    return waitpid(child, &result, 0) == child && WIFEXITED(result) ? WEXITSTATUS(result)
                                                                    : EXIT_TROUBLE;
}

static void follow(const review_job *job, int pipe)
{
    off_t offset = 0;

    for (bool was_written = false; !was_written;) {
        was_written = job->is_written;
        while (sendfile(pipe, job->fd, &offset, INT16_MAX) > 0)
            continue;
        if (!was_written)
            sleep_until(now_us() + FOLLOW_MS * MILLISECOND, -1, 0);
    }
    close(job->fd);
    close(pipe);
}

static void carry_out(review *reviewer, const review_job *job)
{
    int ends[2] = {-1, -1};

    if (job->kind == SHOW_DRAFT)
        make_pipe(ends);
    pid_t child = start_self(reviewer, job, ends[0]);
    if (job->kind == SHOW_DRAFT)
        follow(job, ends[1]);
    int status = status_of(child);
    if (job->kind >= LINT_TAPE)
        reviewer->status = worse_status(reviewer->status, status);
}

/* NULL at the end. */
static review_job *next_job(review *reviewer)
{
    pthread_mutex_lock(&reviewer->lock);
    while (!reviewer->first && !reviewer->is_ending)
        pthread_cond_wait(&reviewer->has_news, &reviewer->lock);
    review_job *job = reviewer->first;
    if (job && !(reviewer->first = job->next))
        reviewer->last = &reviewer->first;
    pthread_mutex_unlock(&reviewer->lock);
    return job;
}

static void *work(void *reviewer)
{
    for (review_job *job; (job = next_job(reviewer)); free(job))
        carry_out(reviewer, job);
    return NULL;
}

review *start_review(const arguments *args)
{
    sigset_t all;
    sigset_t before;

    if (has_option(args, "allow") && !has_option(args, "lint"))
        usage_error(args, "--allow needs --lint");
    if (!has_option(args, "show") && !has_option(args, "lint"))
        return NULL;
    review *reviewer = need(malloc(sizeof *reviewer));
    *reviewer = (review){args, .lock = PTHREAD_MUTEX_INITIALIZER,
                         .has_news = PTHREAD_COND_INITIALIZER, .last = &reviewer->first};
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if ((errno = pthread_create(&reviewer->thread, NULL, work, reviewer)) != 0)
        die("cannot start a thread: %s", strerror(errno));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return reviewer;
}

/* No job says that none will follow. */
static review_job *post(review *reviewer, const review_job *wanted)
{
    review_job *job = wanted ? memcpy(need(malloc(sizeof *job)), wanted, sizeof *job) : NULL;

    pthread_mutex_lock(&reviewer->lock);
    reviewer->is_ending = !job;
    if (job) {
        *reviewer->last = job;
        reviewer->last = &job->next;
    }
    pthread_cond_signal(&reviewer->has_news);
    pthread_mutex_unlock(&reviewer->lock);
    return job;
}

int end_review(review *reviewer)
{
    if (!reviewer)
        return EXIT_FINE;
    post(reviewer, NULL);
    pthread_join(reviewer->thread, NULL);
    int status = reviewer->status;
    free(reviewer);
    return status;
}

static bool is_type(reviewed reply, const char *type)
{
    return reply.content_type && !strncasecmp(reply.content_type, type, strlen(type));
}

static bool names_dialect(reviewed reply)
{
    return aw_endpoint_dialect(aw_str_from(reply.target), NULL) != NULL;
}

static bool is_wanted(const review *reviewer, const char *option, reviewed reply)
{
    if (!reviewer || !has_option(reviewer->args, option) || reply.status != 200)
        return false;
    for (aw_framing framing = 0; aw_framing_at(framing) && !is_type(reply, "application/json");
         framing++)
        if (is_type(reply, aw_framing_at(framing)->content_type))
            return true;
    return names_dialect(reply);
}

void show_tape(review *reviewer, reviewed reply, const char *file)
{
    if (is_wanted(reviewer, "show", reply))
        post(reviewer, &(review_job){SHOW_TAPE, .file = file});
}

/* Not every stream is an agent's: a download's progress is none. */
void lint_tape(review *reviewer, reviewed reply, const char *file)
{
    if (is_wanted(reviewer, "lint", reply))
        post(reviewer,
             &(review_job){names_dialect(reply) ? LINT_TAPE : LINT_IF_KNOWN, .file = file});
}

showing *show_draft(review *reviewer, reviewed reply, int fd)
{
    int copy = is_wanted(reviewer, "show", reply) ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;

    return copy < 0 ? NULL : post(reviewer, &(review_job){SHOW_DRAFT, .fd = copy});
}

void end_showing(showing *job)
{
    if (job)
        job->is_written = true;
}
