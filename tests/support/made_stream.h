/* Large streams from short patterns, and a reader whose memory is counted. */
#ifndef TESTS_SUPPORT_MADE_STREAM_H
#define TESTS_SUPPORT_MADE_STREAM_H

#include "support/test.h"

#include <agentwire.h>

/* Appends `pattern`, with " for '. What stands between < and > is written `count` times, with the
 * number of the turn for each #. */
void append_pattern(aw_buf *stream, const char *pattern, size_t count);

#define AG_RUN "{'type':'RUN_STARTED','threadId':'t','runId':'r'}\n"
#define AG_FINISH "{'type':'RUN_FINISHED','threadId':'t','runId':'r'}\n"
#define AG_START(id, name) \
    "{'type':'TOOL_CALL_START','toolCallId':'" id "','toolCallName':'" name "'}\n"
#define AG_ARGS(id, delta) "{'type':'TOOL_CALL_ARGS','toolCallId':'" id "','delta':'" delta "'}\n"
#define AG_END(id) "{'type':'TOOL_CALL_END','toolCallId':'" id "'}\n"
#define AG_RESULT(id, text) \
    "{'type':'TOOL_CALL_RESULT','messageId':'m','toolCallId':'" id "','content':'" text "'}\n"
#define AG_CALL(id, name, arguments) AG_START(id, name) AG_ARGS(id, arguments) AG_END(id)

#define NIMINAL_RUN "{'type':'session_start','version':1}\n{'type':'run_start'}\n"
#define NIMINAL_CALL(id, name, input) \
    "{'type':'tool_call','tool_id':'" id "','tool_name':'" name "','input':" input "}\n"
#define NIMINAL_OUTPUT(id, text) \
    "{'type':'tool_output_delta','tool_id':'" id "','delta':'" text "'}\n"
#define NIMINAL_RESULT(id, text) "{'type':'tool_result','tool_id':'" id "','output':'" text "'}\n"

/* Options whose readers count their memory in `memory`. `tools` may be NULL. */
aw_options *counted_options(faulty_memory *memory, const aw_tools *tools);

/* Lends `bytes`, `step` at a time, and takes every event. Returns how many calls were closed as
 * valid or unchecked. */
size_t pass_through(aw_reader *reader, aw_str bytes, size_t step);

#endif
