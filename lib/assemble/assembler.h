/* The sink as its owner sees it. Dialects have event/sink.h, and the fast path has direct.h. */
#ifndef AW_ASSEMBLE_ASSEMBLER_H
#define AW_ASSEMBLE_ASSEMBLER_H

#include "event/queue.h"
#include "event/sink.h"

#include <agentwire/answer.h>

typedef struct aw_sink_settings {
    const aw_tools *tools;
    bool checks_formats; /* In the schemas that the stream carries. */
    bool defers_parsing; /* See deferred_parse.h. */
    size_t max_arguments;
    size_t max_depth;
    size_t max_open;
    bool omits_result_text;
} aw_sink_settings;

/* NULL on failure. */
aw_sink *aw_sink_new(aw_heap *heap, aw_queue *queue, const aw_sink_settings *settings);

/* Accepts NULL. */
void aw_sink_free(aw_sink *sink);

/* Drops all that is open, with no event, and makes ready for another stream. */
void aw_sink_reset(aw_sink *sink);

/* For a dialect in which closed calls can come again. */
void aw_sink_remember_calls(aw_sink *sink);

/* Reuses what has ended. No event may be waiting. */
void aw_sink_recycle(aw_sink *sink);

/* Frees what is kept for reuse. */
void aw_sink_trim(aw_sink *sink);

/* Whether little is open, and something that the last trim had to leave has ended since. */
bool aw_sink_has_outgrown_trim(const aw_sink *sink);

/* At the input's end, which is inside a record if `is_cut`. Returns false, and does nothing, unless
 * the input is a log that may end here. */
bool aw_sink_end_log(aw_sink *sink, bool is_cut);

bool aw_sink_has_had_run(const aw_sink *sink);
bool aw_sink_is_in_call(const aw_sink *sink);
bool aw_sink_has_too_many_open(const aw_sink *sink);
aw_outcome aw_sink_outcome(const aw_sink *sink);

/* Ends the stream at a limit, as truncated. `lacks_memory` says that text may be missing. */
void aw_sink_stop(aw_sink *sink, bool lacks_memory);

/* These stand behind the functions of reader.h and answer.h with such names. */
void aw_sink_set_request(aw_sink *sink, aw_str body);
void aw_sink_discard_arguments(aw_sink *sink, const aw_call *call);
bool aw_sink_expect(aw_sink *sink, const char *tool, const aw_schema *schema);
aw_answer aw_sink_answer(const aw_sink *sink, const aw_call **call);
const aw_call *aw_sink_last_valid(const aw_sink *sink);

/* The tool whose call is the answer; NULL if a message is. */
const char *aw_sink_expected_tool(aw_sink *sink);

#endif
