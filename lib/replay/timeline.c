#include "replay/timeline.h"

#include "base/error.h"
#include "base/utf8.h"
#include "replay/timestamp.h"
#include "json/value.h"

enum {
    LONGEST_GAP_US = 600 * 1000 * 1000, /* A longer one is another clock, or another session. */
    LONGEST_HELD_EVENT = 64 * 1024 * 1024,
    DEEPEST_RECORD = 512,
};

bool aw_timeline_open(aw_timeline *timeline, aw_heap *heap, int fd, const aw_replay_plan *plan)
{
    *timeline = (aw_timeline){.heap = heap, .plan = plan, .fd = fd};
    timeline->unpacker = aw_unpacker_new(&heap->allocator);
    return timeline->unpacker != NULL;
}

void aw_timeline_close(aw_timeline *timeline)
{
    aw_unpacker_free(timeline->unpacker);
    aw_buf_free(timeline->heap, &timeline->event);
    aw_buf_free(timeline->heap, &timeline->joined);
    aw_buf_free(timeline->heap, &timeline->framed);
}

static bool has_unread(aw_timeline *timeline, aw_error *error)
{
    if (!timeline->unread.bytes.len && timeline->status == AW_OK)
        timeline->status =
            aw_unpacker_read(timeline->unpacker, timeline->fd, &timeline->unread, error);
    if (timeline->status == AW_MORE)
        timeline->status = aw_fail(error, AW_ERR_IO, "the descriptor does not block");
    return timeline->status == AW_OK;
}

static bool gather_event(aw_timeline *timeline, aw_error *error)
{
    timeline->event.len = 0;
    while (has_unread(timeline, error)) {
        aw_str bytes = timeline->unread.bytes;
        size_t len = aw_splitter_scan(&timeline->splitter, bytes);

        aw_buf_append(timeline->heap, &timeline->event, (aw_str){bytes.data, len});
        timeline->unread.bytes = aw_str_skip(bytes, len);
        if (timeline->splitter.event_ended ||
            (timeline->event.len > LONGEST_HELD_EVENT && !timeline->plan->framing))
            break;
    }
    return timeline->event.len > 0;
}

static aw_str last_line(aw_str text)
{
    text = aw_str_trim(text);
    size_t start = text.len;

    while (start && text.data[start - 1] != '\n' && text.data[start - 1] != '\r')
        start--;
    return aw_str_skip(text, start);
}

/* From the first brace of the event's data to the end of that line; empty if there is none. */
static aw_str record_in(aw_str event, const aw_splitter *splitter)
{
    if (splitter->is_indented)
        return event;
    const char *data = splitter->is_json_line ? NULL : memmem(event.data, event.len, "data:", 5);
    aw_str line = data ? aw_str_between(data, aw_str_end(event)) : last_line(event);
    const char *brace = memchr(line.data, '{', line.len);

    if (!brace)
        return AW_STR("");
    const char *end = memchr(brace, '\n', (size_t)(aw_str_end(line) - brace));
    return aw_str_between(brace, end ? end : aw_str_end(line));
}

static void follow_stamp(aw_timeline *timeline, aw_str event)
{
    uint64_t stamp;

    if (!aw_record_time(timeline->heap, record_in(event, &timeline->splitter), &stamp))
        return;
    uint64_t latest = timeline->latest_stamp;
    bool is_near =
        timeline->has_stamp && (stamp > latest ? stamp - latest : latest - stamp) <= LONGEST_GAP_US;
    if (is_near && stamp < latest)
        return;
    timeline->us += is_near ? stamp - latest : 0;
    timeline->latest_stamp = stamp;
    timeline->has_stamp = true;
}

static void time_event(aw_timeline *timeline, aw_str event)
{
    if (timeline->plan->delay_us)
        timeline->us += timeline->events && aw_str_trim(event).len ? timeline->plan->delay_us : 0;
    else if (aw_unpacker_origin(timeline->unpacker))
        timeline->us = aw_unpacker_ending(timeline->unpacker)->us;
    else if (timeline->plan->speed > 0)
        follow_stamp(timeline, event);
    timeline->events++;
}

static void name_event(aw_timeline *timeline, aw_str record)
{
    aw_value *root;

    if (aw_value_build(timeline->heap, record, DEEPEST_RECORD, &root, NULL) != AW_OK)
        return;
    const char *type = aw_value_string(aw_value_get(root, "type"));
    if (type && !strpbrk(type, "\r\n"))
        aw_buf_printf(timeline->heap, &timeline->framed, "event: %s\n", type);
    aw_free(timeline->heap, root);
}

static void frame_line(aw_timeline *timeline, aw_str line)
{
    if (timeline->plan->framing == AW_REPLAY_SSE_NAMED)
        name_event(timeline, line);
    timeline->said_done = aw_str_is(line, "[DONE]");
    aw_buf_append(timeline->heap, &timeline->framed, AW_STR("data: "));
    aw_buf_append(timeline->heap, &timeline->framed, line);
    aw_buf_append(timeline->heap, &timeline->framed, AW_STR("\n\n"));
}

/* Returns it without the white space around it. */
static aw_str take_line(aw_str *rest)
{
    aw_str line = {rest->data, 0};

    while (line.len < rest->len && line.data[line.len] != '\n' && line.data[line.len] != '\r')
        line.len++;
    *rest = aw_str_skip(*rest, line.len + (line.len < rest->len));
    return aw_str_trim(line);
}

/* Makes one line of indented JSON: `opening` and all of `rest`. */
static aw_str join_lines(aw_timeline *timeline, aw_str opening, aw_str *rest)
{
    aw_buf_set(timeline->heap, &timeline->joined, opening);
    while (rest->len) {
        aw_str line = take_line(rest);
        if (line.len)
            aw_buf_push(timeline->heap, &timeline->joined, ' ');
        aw_buf_append(timeline->heap, &timeline->joined, line);
    }
    return aw_buf_view(&timeline->joined);
}

/* Every line that is not blank goes out, so that a damaged one is not quietly lost. */
static aw_str frame_as_sse(aw_timeline *timeline, aw_str event)
{
    timeline->framed.len = 0;
    if (timeline->events == 1 && aw_str_starts_with(event, AW_STR(AW_BOM)))
        event = aw_str_skip(event, strlen(AW_BOM));
    while (event.len) {
        aw_str line = take_line(&event);
        if (timeline->splitter.is_indented && aw_str_is(line, "{"))
            line = join_lines(timeline, line, &event);
        if (line.len)
            frame_line(timeline, line);
    }
    return aw_buf_view(&timeline->framed);
}

static aw_status next_event(aw_timeline *timeline, aw_timed_bytes *piece, aw_error *error)
{
    aw_str bytes = AW_STR("");

    while (!bytes.len && gather_event(timeline, error)) {
        bytes = aw_buf_view(&timeline->event);
        time_event(timeline, bytes);
        if (timeline->plan->framing)
            bytes = frame_as_sse(timeline, bytes);
    }
    if (!bytes.len && timeline->status == AW_END && timeline->plan->framing == AW_REPLAY_SSE_DONE &&
        !timeline->said_done)
        bytes = frame_as_sse(timeline, AW_STR("[DONE]"));
    *piece = (aw_timed_bytes){bytes, timeline->us};
    if (timeline->heap->failure)
        return aw_fail_with(error, timeline->heap->failure);
    return bytes.len ? AW_OK : timeline->status;
}

aw_status aw_timeline_next(aw_timeline *timeline, aw_timed_bytes *piece, aw_error *error)
{
    const aw_replay_plan *plan = timeline->plan;

    has_unread(timeline, error);
    if (!aw_unpacker_origin(timeline->unpacker) || plan->delay_us || plan->framing)
        return next_event(timeline, piece, error);
    *piece = (aw_timed_bytes){timeline->status == AW_OK ? timeline->unread.bytes : AW_STR(""),
                              aw_unpacker_ending(timeline->unpacker)->us};
    timeline->unread.bytes.len = 0;
    return timeline->status;
}
