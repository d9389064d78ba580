/* Counts the calls of the stream at a URL, with both libraries. */
#include <agentwire.h>
#include <agentwire/http.h>
#include <stdio.h>

static bool count_call(void *count, const aw_event *event)
{
    *(int *)count += event->kind == AW_EVENT_CALL;
    return true;
}

int main(int argc, char **argv)
{
    aw_request *request = argc == 2 ? aw_request_new(NULL, argv[1]) : NULL;
    aw_reader *reader = aw_reader_new(NULL);
    aw_error error = {"usage: count_calls URL"};
    int count = 0;
    bool read =
        request && reader && aw_http_stream(request, reader, count_call, &count, &error) == AW_OK;

    if (read)
        printf("%d\n", count);
    else
        fprintf(stderr, "%s\n", error.message);
    aw_reader_free(reader);
    aw_request_free(request);
    return read ? 0 : 1;
}
