/* What a caller can ask of a reader about the stream's answer. */
#include "stream/reader.h"

#include "assemble/call.h"

aw_status aw_reader_expect(aw_reader *reader, const char *tool, const aw_schema *schema)
{
    aw_answer_state *answer = &reader->sink.answer;

    if (reader->stage != AW_SNIFFING || (!tool && !schema))
        return AW_ERR_USAGE;
    answer->expected = true;
    answer->in_message = !tool;
    answer->schema = schema;
    return aw_buf_set(&reader->heap, &answer->tool, aw_str_from(tool)) ? AW_OK : AW_ERR_NOMEM;
}

aw_answer aw_reader_answer(const aw_reader *reader, const aw_call **call)
{
    const aw_sink *sink = &reader->sink;
    const aw_answer_state *answer = &sink->answer;

    if (call)
        *call = answer->latest;
    if (reader->stage == AW_ENDED && !sink->run_count && !reader->cut)
        return AW_ANSWER_DOUBTFUL;
    if (sink->outcome == AW_OUTCOME_TRUNCATED)
        return AW_ANSWER_TRUNCATED;
    if (sink->outcome == AW_OUTCOME_FAILED || answer->run_failed)
        return AW_ANSWER_FAILED;
    if (answer->latest && answer->latest->status != AW_CALL_VALID)
        return AW_ANSWER_INVALID;
    if (answer->doubtful)
        return AW_ANSWER_DOUBTFUL;
    return answer->latest ? AW_ANSWER_VALID : AW_ANSWER_MISSING;
}

const aw_call *aw_reader_last_valid(const aw_reader *reader)
{
    return reader->sink.answer.last_valid;
}

const char *aw_answer_text(aw_answer answer)
{
    switch (answer) {
    case AW_ANSWER_VALID:
        return "the answer is valid";
    case AW_ANSWER_INVALID:
        return "the latest answer is not valid";
    case AW_ANSWER_MISSING:
        return "the run ended without an answer";
    case AW_ANSWER_FAILED:
        return "the run failed";
    case AW_ANSWER_TRUNCATED:
        return "the stream was truncated";
    case AW_ANSWER_DOUBTFUL:
        return "the input, or a part that may have held the answer, could not be read";
    }
    return "unknown";
}

static void word_violations(aw_heap *heap, aw_buf *text, aw_str tool, const aw_call *call)
{
    size_t len = aw_violations_feedback(NULL, 0, tool, call->violations, call->violation_count);

    if (!aw_buf_reserve(heap, text, len + 1))
        return;
    aw_violations_feedback(text->data, len + 1, tool, call->violations, call->violation_count);
    text->len = len - strlen("\n");
}

const char *aw_reader_feedback(aw_reader *reader)
{
    aw_heap *heap = &reader->heap;
    aw_buf *text = &reader->feedback;
    aw_answer_state *answer = &reader->sink.answer;
    const char *tool = answer->in_message ? NULL : aw_buf_cstring(&answer->tool);
    const aw_call *call = answer->latest;

    if (aw_reader_answer(reader, NULL) == AW_ANSWER_VALID)
        return NULL;
    text->len = 0;
    if (call && call->violation_count)
        word_violations(heap, text, aw_str_from(tool), call);
    else if (!tool)
        aw_buf_printf(heap, text,
                      "Your reply did not arrive whole.\n"
                      "Reply again with only a JSON value that fits the schema.");
    else
        aw_buf_printf(heap, text,
                      "%s %s%s.\nCall %s now, with complete arguments that fit its schema.",
                      call ? "Your call of" : "You did not call", tool,
                      call ? " did not go through" : "", tool);
    return heap->failure ? NULL : aw_buf_cstring(text);
}
