#include "twin.h"

#include "support/stream_trace.h"
#include "support/token_trace.h"

#include <inttypes.h>
#include <stdlib.h>

static const aw_tools *compiled_once(const char *catalogue)
{
    static aw_tools *tools;

    if (!tools) {
        tools = aw_tools_new(NULL);
        if (aw_tools_add(tools, aw_str_from(catalogue), NULL, NULL) != AW_OK)
            abort();
    }
    return tools;
}

static aw_reader *new_reader(const reader_setup *setup)
{
    aw_options *options = aw_options_new(NULL);

    if (setup->dialect)
        aw_options_set_dialect(options, setup->dialect);
    if (setup->tools)
        aw_options_set_tools(options, compiled_once(setup->tools));
    for (unsigned limit = 0; limit < AW_COUNT(setup->limits); limit++)
        if (setup->limits[limit])
            aw_options_set_limit(options, (aw_limit)limit, setup->limits[limit]);
    aw_options_set_events(options, setup->events);
    aw_options_set_choice(options, setup->choice);
    aw_options_set_caching(options, setup->caching);
    aw_reader *reader = aw_reader_new(options);
    aw_options_free(options);
    return reader;
}

static void trace_json(aw_heap *heap, aw_str text, size_t step, aw_buf *trace)
{
    uint64_t offset;
    aw_json_fault fault = trace_tokens(heap, text, step, trace, &offset);

    aw_buf_printf(heap, trace, "\nfault %d at %" PRIu64, fault, offset);
}

static void trace_stream(aw_heap *heap, const reader_setup *setup, aw_str stream, size_t step,
                         aw_buf *trace)
{
    aw_reader *reader = new_reader(setup);

    trace_whole_state(heap, reader, stream, step, trace);
    aw_reader_free(reader);
}

#ifdef AW_PORTABLE
const twin portable_twin = {new_reader, trace_json, trace_stream};
#else
const twin vector_twin = {new_reader, trace_json, trace_stream};
#endif
