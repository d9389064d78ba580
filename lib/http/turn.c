/* Sends a chat's request, and gathers the reply. */
#include "base/error.h"
#include "http/request.h"

typedef struct {
    aw_turn *turn;
    aw_event_handler handle;
    void *context;
} gathering;

static bool has_header(const aw_request *request, const char *name)
{
    for (const char *line = NULL; (line = aw_request_next_header(request, line));)
        if (aw_header_is(line, name))
            return true;
    return false;
}

/* NULL if memory ran out. */
static aw_request *make_request(const aw_request *server, aw_chat *chat)
{
    aw_request *request = aw_request_derive(server, NULL, "");
    const char *url = aw_chat_url(chat, server->url.data);
    aw_header header;
    aw_str body;

    if (!request || !url || aw_chat_body(chat, &body) != AW_OK) {
        aw_request_free(request);
        return NULL;
    }
    aw_buf_set(&request->heap, &request->url, aw_str_from(url));
    for (size_t i = 0; (header = aw_chat_header(chat, i)).name; i++)
        if (!has_header(server, header.name))
            aw_request_add_header(request, header.name, header.value);
    aw_request_set_body(request, body);
    aw_request_allow_resending(request);
    return request;
}

static bool take_event(void *context, const aw_event *event)
{
    const gathering *g = context;

    return aw_turn_take(g->turn, event) == AW_OK &&
           (!g->handle || event->kind == AW_EVENT_NATIVE || g->handle(g->context, event));
}

aw_status aw_http_gather(const aw_request *server, aw_chat *chat, aw_reader *reader, aw_turn *turn,
                         aw_event_handler handle, void *context, aw_error *error)
{
    aw_request *request = turn && server ? make_request(server, chat) : NULL;
    aw_status status = request ? aw_http_stream(request, reader, take_event,
                                                &(gathering){turn, handle, context}, error)
                               : aw_fail_with(error, AW_ERR_NOMEM);

    if (status == AW_OK || status == AW_MORE) {
        aw_error verdict;
        aw_status checked = aw_turn_check(turn, &verdict);
        if (checked == AW_ERR_NOMEM || checked == AW_ERR_LIMIT)
            status = aw_fail_with(error, checked);
        if (status == AW_OK && checked != AW_OK) {
            /* A server's message may echo the key. */
            aw_hide_secrets(&request->heap, request, verdict.message);
            status = aw_fail(error, checked, "%s", verdict.message);
        }
    }
    aw_request_free(request);
    return status;
}

aw_status aw_http_turn(const aw_request *server, aw_chat *chat, aw_event_handler handle,
                       void *context, aw_turn **turn, aw_error *error)
{
    aw_reader *reader = aw_chat_new_reader(chat);

    *turn = aw_turn_new(reader, chat);
    aw_status status = aw_http_gather(server, chat, reader, *turn, handle, context, error);
    aw_reader_free(reader);
    if (status != AW_OK) {
        aw_turn_free(*turn);
        *turn = NULL;
    }
    return status;
}
