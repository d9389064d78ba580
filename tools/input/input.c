#include "input.h"

#include "base/message.h"
#include "base/output.h"
#include "base/path.h"
#include "base/system.h"
#include "decoder.h"
#include "follow.h"
#include "jobs.h"
#include "network.h"
#include "progress.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 * 1024, PEEK_SIZE = 8 * 1024 };

static bool is_live; /* The input comes at its own pace, and is not just read from a disk. */
static bool is_recorded;
static int64_t arrival_us = -1;
static opened_input *current;

opened_input *use_opened(opened_input *input)
{
    opened_input *before = current;

    current = input;
    return before;
}

opened_input *opened_as(const char *name)
{
    return current && !strcmp(current->name, name) ? current : NULL;
}

void close_opened(opened_input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    free(input->start.data);
    free(input->request.data);
}

static bool is_peeked_at(const char *path)
{
    return opened_as(path) && current->is_peeked_at;
}

bool input_is_recorded(void)
{
    return is_recorded;
}

int64_t input_time_us(void)
{
    return arrival_us;
}

const char *file_member(const arguments *args, const char *path)
{
    bool is_part = opened_as(path) && current->is_part;

    return is_part || args->operand_count > 1 ? input_name(path) : NULL;
}

bool copy_to_file(void *file, aw_str bytes)
{
    return fwrite(bytes.data, 1, bytes.len, file) == bytes.len;
}

bool gather(void *context, aw_str bytes)
{
    gathered *text = context;

    buffer_add(&text->bytes, bytes);
    return text->bytes.len <= text->most;
}

static void wait_for(int fd)
{
    struct pollfd watch = {fd, POLLIN, 0};

    if (poll(&watch, 1, 0) > 0)
        return;
    flush_output();
    poll(&watch, 1, -1);
}

static bool is_regular(int fd)
{
    struct stat about;

    return fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
}

/* Only the bytes of an input count as progress. */
static int read_all(int fd, bool is_input, aw_bytes_handler handle, void *context)
{
    _Alignas(64) char bytes[READ_SIZE]; /* A handler may read something else. */
    bool may_block = !is_regular(fd);

    for (;;) {
        if (may_block)
            wait_for(fd);
        ssize_t len = read(fd, bytes, current && current->is_peeked_at ? PEEK_SIZE : sizeof bytes);
        if (len < 0 && errno != EINTR && errno != EAGAIN)
            return errno;
        if (len > 0 && is_input) {
            add_progress((uint64_t)len);
            take_turn_if_due();
        }
        if (len == 0 || (len > 0 && !handle(context, (aw_str){bytes, (size_t)len})))
            return 0;
    }
}

int read_descriptor(int fd, aw_bytes_handler handle, void *context)
{
    return read_all(fd, false, handle, context);
}

static int fail_on(const char *path, const char *cause)
{
    if (!is_peeked_at(path))
        complain("%s: %s", input_name(path), cause);
    return EXIT_TROUBLE;
}

typedef struct {
    opened_input *input;
    aw_bytes_handler handle;
    void *context;
    bool has_stopped;
} peek;

static bool keep_peeked(void *context, aw_str bytes)
{
    peek *p = context;

    buffer_add(&p->input->start, bytes);
    p->has_stopped = !p->handle(p->context, bytes);
    return !p->has_stopped;
}

/* Returns 0, or the errno of a failed read. */
static int read_opened(opened_input *input, bool follows, aw_bytes_handler handle, void *context)
{
    peek p = {input, handle, context, false};

    is_live = input->is_live |= input->fd >= 0 && !is_regular(input->fd);
    if (input->start.len && !handle(context, buffer_text(&input->start)))
        return 0;
    if (input->fd < 0)
        return input->cause;
    if (follows && !is_live)
        return follow_file(input->fd, input->name, handle, context);
    if (!input->is_peeked_at)
        return read_all(input->fd, true, handle, context);
    input->cause = read_all(input->fd, true, keep_peeked, &p);
    if (!p.has_stopped) { /* A terminal gives its end only once. */
        close(input->fd);
        input->fd = -1;
    }
    return input->cause;
}

int read_raw_input(const arguments *args, aw_reader *reader, const char *path,
                   aw_bytes_handler handle, void *context)
{
    if (is_url(path)) {
        download job = {.args = args, .reader = reader, .handle = handle, .context = context};

        is_live = true;
        return download_url(&job, path) ? EXIT_FINE : fail_on(path, job.error.message);
    }
    opened_input own = {path, .fd = -1};

    if (!opened_as(path) && (own.fd = open_input(path)) < 0)
        own.cause = errno;
    int cause = read_opened(opened_as(path) ? current : &own, args && has_option(args, "follow"),
                            handle, context);
    close_opened(&own);
    return cause ? fail_on(path, input_failure(path, cause)) : EXIT_FINE;
}

int read_text_input(const arguments *args, const char *path, aw_bytes_handler handle, void *context)
{
    decoder *text = start_decoder(handle, context, false);
    int status = read_raw_input(args, NULL, path, decode, text);
    aw_error error;

    return !end_decoder(text, &error) && status == EXIT_FINE ? fail_on(path, error.message)
                                                             : status;
}

typedef struct {
    aw_unpacker *unpacker;
    aw_reader *reader; /* May be NULL. */
    aw_bytes_handler handle;
    void *context;
    aw_status status; /* AW_OK if the handler has stopped. */
    aw_error error;
    uint64_t start_us;
    decoder *recorded; /* A recording has the bytes as they came, so they may need cleaning too. */
} unpacking;

static bool unpack(void *context, aw_str bytes)
{
    unpacking *job = context;
    aw_timed_bytes piece;

    aw_unpacker_lend(job->unpacker, bytes.data, bytes.len);
    while ((job->status = aw_unpacker_next(job->unpacker, &piece, &job->error)) == AW_OK) {
        is_recorded = aw_unpacker_origin(job->unpacker) != NULL;
        if (is_recorded)
            arrival_us = (int64_t)piece.us;
        else
            arrival_us = is_live ? (int64_t)(now_us() - job->start_us) : -1;
        if (is_recorded && job->reader) {
            aw_unpacker_give_request(job->unpacker, job->reader);
            aw_reader_set_time(job->reader, piece.us);
        }
        if (is_recorded ? !decode(job->recorded, piece.bytes)
                        : !job->handle(job->context, piece.bytes))
            break;
    }
    return job->status == AW_MORE;
}

void mention_ending(const char *path, const aw_ending *ending)
{
    if (ending->kind == AW_ENDING_UNKNOWN)
        complain("%s: warning: the recording was stopped before its end", input_name(path));
    else if (ending->kind == AW_ENDING_BROKEN)
        complain("%s: warning: the recorded stream broke: %s", input_name(path),
                 ending->error ? ending->error : "no cause is given");
}

static uint64_t start_of_reading(const char *path)
{
    return opened_as(path) ? current->opened_us : now_us();
}

int read_input(const arguments *args, aw_reader *reader, const char *path, aw_bytes_handler handle,
               void *context)
{
    unpacking job = {need(aw_unpacker_new(NULL)),       reader, handle, context, AW_MORE,
                     .start_us = start_of_reading(path)};
    decoder *saved = start_decoder(unpack, &job, true);
    aw_error outer, inner;

    if (reader && opened_as(path))
        aw_reader_set_request(reader, buffer_text(&opened_as(path)->request));
    job.recorded = start_decoder(handle, context, true);
    int status = read_raw_input(args, reader, path, decode, saved);
    bool is_sound = end_decoder(saved, &outer);
    aw_unpacker_finish(job.unpacker);
    if (job.status == AW_MORE)
        unpack(&job, aw_str_from(""));
    if (job.status == AW_END && !is_peeked_at(path))
        mention_ending(path, aw_unpacker_ending(job.unpacker));
    aw_unpacker_free(job.unpacker);
    bool is_sound_inside = end_decoder(job.recorded, &inner);
    if (is_sound && job.status >= 0 && is_sound_inside)
        return status;
    return fail_on(path, (!is_sound ? &outer : job.status < 0 ? &job.error : &inner)->message);
}
