#include "whole.h"

#include "base/message.h"
#include "base/output.h"

void start_whole(whole_replies *whole, aw_reader *reader)
{
    whole->reader = reader;
    whole->turn = need(aw_turn_new(reader, NULL));
}

static void hand_over(whole_replies *whole)
{
    aw_error error;
    aw_str json;
    aw_status status = aw_turn_whole(whole->turn, &json, &error);

    if (status == AW_OK) {
        whole->handle(whole->context, json);
        whole->handle(whole->context, aw_str_from("\n"));
        return;
    }
    if (whole->status == AW_OK) {
        whole->status = status;
        whole->error = error;
    }
    if (status == AW_ERR_USAGE)
        return;
    aw_json *body = need(aw_json_new(NULL));
    aw_endpoint_write_error(aw_reader_dialect(whole->reader), 500, aw_str_from(error.message),
                            body);
    whole->handle(whole->context, finish_json_line(body));
    aw_json_free(body);
}

/* An error can follow a run's end, so a reply waits for the next one's start. */
void whole_take_event(whole_replies *whole, const aw_event *event)
{
    if (event->kind == AW_EVENT_RUN_START && whole->has_reply)
        hand_over(whole);
    whole->has_reply |= event->kind == AW_EVENT_RUN_START;
    aw_turn_take(whole->turn, event);
}

static void take_events(whole_replies *whole)
{
    for (const aw_event *event; aw_reader_next(whole->reader, &event) == AW_OK;)
        whole_take_event(whole, event);
}

void whole_take_bytes(whole_replies *whole, aw_str bytes)
{
    aw_reader_lend(whole->reader, bytes.data, bytes.len);
    take_events(whole);
}

void end_whole(whole_replies *whole)
{
    aw_reader_finish(whole->reader);
    take_events(whole);
    if (whole->has_reply)
        hand_over(whole);
    aw_turn_free(whole->turn);
}
