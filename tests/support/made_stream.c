#include "support/made_stream.h"

/* Returns where it stopped: at <, > or the end. */
static const char *append_turn(aw_buf *stream, const char *at, size_t turn)
{
    for (; *at && *at != '<' && *at != '>'; at++)
        if (*at == '#')
            aw_buf_printf(test_heap(), stream, "%zu", turn);
        else
            aw_buf_push(test_heap(), stream, (char)(*at == '\'' ? '"' : *at));
    return at;
}

void append_pattern(aw_buf *stream, const char *pattern, size_t count)
{
    for (const char *at = append_turn(stream, pattern, 0); *at;) {
        const char *start = at + 1;
        size_t turns = *at == '<' ? count : 1;
        for (size_t turn = 0; turn < turns; turn++)
            at = append_turn(stream, start, turn);
    }
}

aw_options *counted_options(faulty_memory *memory, const aw_tools *tools)
{
    aw_allocator allocator = faulty_allocator(memory);
    aw_options *options = aw_options_new(&allocator);

    if (options)
        aw_options_set_tools(options, tools);
    return options;
}

size_t pass_through(aw_reader *reader, aw_str bytes, size_t step)
{
    const aw_event *event;
    size_t usable = 0;

    do {
        size_t len = step < bytes.len ? step : bytes.len;
        aw_reader_lend(reader, bytes.data, len);
        bytes = aw_str_skip(bytes, len);
        while (aw_reader_next(reader, &event) == AW_OK)
            usable += event->kind == AW_EVENT_CALL &&
                      (aw_call_get_status(event->call) == AW_CALL_VALID ||
                       aw_call_get_status(event->call) == AW_CALL_UNCHECKED);
    } while (bytes.len);
    return usable;
}
