#include "script.h"

#include "base/message.h"
#include "base/output.h"
#include "base/system.h"
#include "common/whole.h"
#include "input/input.h"
#include "input/reading.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char dialect_name[] = "script";

bool is_script(const fixture *file)
{
    return file->dialect && !file->is_recording && !strcmp(file->dialect->name, dialect_name);
}

static aw_reader *new_reader(const char *dialect, aw_event_set events)
{
    aw_options *options = need(aw_options_new(NULL));

    aw_options_set_dialect(options, dialect);
    aw_options_set_events(options, events);
    aw_reader *reader = need(aw_reader_new(options));
    aw_options_free(options);
    return reader;
}

/* Splitting */

/* A call that is meant to be malformed or cut is no mistake, and nor is a reply that is. */
static bool is_mistake(const aw_diagnostic *diagnostic)
{
    static const char *const intended[] = {"call/", "stream/failed", "stream/cut-short",
                                           "stream/truncated"};

    for (size_t i = 0; i < sizeof intended / sizeof *intended; i++)
        if (!strncmp(diagnostic->rule, intended[i], strlen(intended[i])))
            return false;
    return true;
}

static void note_error(scripted_reply *reply, const aw_run *run)
{
    for (size_t i = 0; i < run->reason.len; i++)
        reply->status = reply->status * 10 + (unsigned)(run->reason.data[i] - '0');
    buffer_add(&reply->error, run->error);
}

void split_script(const fixture *file,
                  void (*take)(void *context, const fixture *file, const scripted_reply *reply),
                  void *context)
{
    aw_reader *reader = new_reader(dialect_name, AW_WANT_DEFAULT | AW_WANT(AW_EVENT_RECORD));
    scripted_reply reply = {0};
    bool has_mistake = false;
    const aw_event *event;
    aw_status status;

    lseek(file->fd, 0, SEEK_SET);
    while ((status = aw_reader_read(reader, file->fd, &event)) == AW_OK) {
        reply.has_content |= event->call || event->message;
        if (event->kind == AW_EVENT_DIAGNOSTIC && is_mistake(event->diagnostic)) {
            write_diagnostic(stderr, file->name, event->position, event->diagnostic);
            has_mistake = true;
        } else if (event->kind == AW_EVENT_RECORD) {
            buffer_add(&reply.lines, event->record->text);
            buffer_add(&reply.lines, aw_str_from("\n"));
        } else if (event->kind == AW_EVENT_RUN_END) {
            note_error(&reply, event->run);
            take(context, file, &reply);
            reply = (scripted_reply){0};
        }
    }
    need_ok_for(file->name, status < 0 ? status : AW_OK);
    if (has_mistake)
        die("%s: a script with a mistake is not served", file->name);
    free(reply.lines.data);
    aw_reader_free(reader);
}

/* Performing */

typedef struct {
    const char *name; /* Of the script. */
    const scripted_reply *reply;
    const char *dialect;
    aw_run run;
    buffer output;
    unsigned status;
} performance;

static void add_as_array(buffer *to, aw_str lines)
{
    buffer_add(to, aw_str_from("["));
    for (size_t at = 0; at + 1 < lines.len; at++)
        buffer_add(to, lines.data[at] == '\n' ? aw_str_from(",\n") : (aw_str){lines.data + at, 1});
    buffer_add(to, aw_str_from("]\n"));
}

static void write_stream(performance *show, aw_framing framing)
{
    aw_reader *reader = new_reader(dialect_name, AW_WANT_WRITTEN);
    aw_writer *writer;
    const aw_event *event;
    aw_str bytes;

    need_ok(aw_writer_new(NULL, show->dialect, &writer));
    aw_writer_set_framing(writer,
                          framing == AW_FRAMING_JSON_ARRAY ? AW_FRAMING_JSON_LINES : framing);
    aw_writer_set_reader(writer, reader);
    aw_reader_lend(reader, show->reply->lines.data, show->reply->lines.len);
    aw_reader_finish(reader);
    while (aw_reader_next(reader, &event) == AW_OK) {
        aw_event own = *event;
        own.run = event->kind == AW_EVENT_RUN_START ? &show->run : event->run;
        aw_writer_write(writer, &own);
    }
    aw_writer_finish(writer, aw_reader_outcome(reader));
    need_ok_for(show->name, aw_writer_take(writer, &bytes));
    (framing == AW_FRAMING_JSON_ARRAY ? add_as_array : buffer_add)(&show->output, bytes);
    aw_str failure = aw_writer_failure_reason(writer);
    if (failure.data)
        complain("%s: the reply in %s fails: %.*s", show->name, show->dialect, (int)failure.len,
                 failure.data);
    aw_writer_free(writer);
    aw_reader_free(reader);
}

static void write_refusal(performance *show, aw_str message)
{
    aw_json *json = need(aw_json_new(NULL));

    show->status = show->reply->status ? show->reply->status : MHD_HTTP_INTERNAL_SERVER_ERROR;
    aw_endpoint_write_error(show->dialect, show->status, message, json);
    buffer_add(&show->output, finish_json_line(json));
    aw_json_free(json);
}

static void make_whole(performance *show)
{
    aw_reader *reader = new_reader(show->dialect, 0);
    gathered reply = {.most = SIZE_MAX};
    whole_replies whole = {.handle = gather, .context = &reply};

    start_whole(&whole, reader);
    whole_take_bytes(&whole, buffer_text(&show->output));
    end_whole(&whole);
    aw_reader_free(reader);
    free(show->output.data);
    show->output = reply.bytes;
    if (whole.status == AW_OK)
        return;
    complain("%s: the reply cannot be given whole: %s", show->name, whole.error.message);
    show->status = MHD_HTTP_INTERNAL_SERVER_ERROR;
}

static int in_memory_file(const performance *show)
{
    int fd = memfd_create(dialect_name, MFD_CLOEXEC);

    if (fd < 0 || write(fd, show->output.data, show->output.len) != (ssize_t)show->output.len)
        die("%s: cannot hold the reply: %s", show->name, strerror(errno));
    return fd;
}

static aw_str string_in(const aw_value *body, const char *key, const char *fallback)
{
    const char *text = aw_value_string(aw_value_get(body, key));

    return aw_str_from(text ? text : fallback);
}

fixture *perform_script(const fixture *source, const scripted_reply *reply,
                        const served_request *request, const aw_value *body, uint64_t number)
{
    aw_str target = aw_str_from(request->target);
    const aw_dialect_info *dialect = aw_endpoint_dialect(target, body);
    aw_framing framing = dialect->usual_framing;
    bool streams = aw_endpoint_streams(target, body, &framing);
    fixture *file = need(calloc(1, sizeof *file));
    char id[32];

    snprintf(id, sizeof id, "script-%" PRIu64, number);
    performance show = {source->name, reply, dialect->name,
                        .run = {string_in(body, "runId", id), string_in(body, "threadId", NULL),
                                string_in(body, "model", dialect_name)}};
    /* Once a stream has begun, an error can only be a record of it. */
    if (streams ? reply->status && !reply->has_content : reply->status || reply->error.len)
        write_refusal(&show, buffer_text(&reply->error));
    else
        write_stream(&show, framing);
    if (!streams && !show.status)
        make_whole(&show);
    *file = (fixture){.name = source->name,
                      .fd = in_memory_file(&show),
                      .plan = source->plan,
                      .dialect = dialect,
                      .status = show.status};
    snprintf(file->content_type, sizeof file->content_type, "%s",
             streams && !show.status ? aw_framing_at(framing)->content_type : "application/json");
    free(show.output.data);
    return file;
}

void free_performance(fixture *file)
{
    if (file)
        close(file->fd);
    free(file);
}
