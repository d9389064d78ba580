#include "base/output.h"
#include "input/network.h"
#include "request.h"

#include <stdio.h>

typedef struct {
    download *job;
    aw_request *request;
} transfer;

void enter_network(const arguments *args)
{
    (void)args;
}

static void note_reply(const transfer *running)
{
    const aw_response *reply = aw_request_response(running->request);
    download *job = running->job;

    if (job->accepted || reply->status / 100 != 2)
        return;
    job->accepted = true;
    if (reply->content_type.data)
        snprintf(job->content_type, sizeof job->content_type, "%.*s", (int)reply->content_type.len,
                 reply->content_type.data);
}

static bool pass_on(void *context, aw_str bytes)
{
    const transfer *running = context;

    note_reply(running);
    bool goes_on = running->job->handle(running->job->context, bytes);
    flush_output();
    return goes_on;
}

bool download_url(download *job, const char *url)
{
    transfer running = {job, request_from_options(job->args, url)};

    flush_output();
    aw_status status =
        aw_http_stream_bytes(running.request, job->reader, pass_on, &running, &job->error);
    note_reply(&running);
    aw_request_free(running.request);
    return status >= 0;
}
