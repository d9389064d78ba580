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
        return "part of the stream could not be read, and may have held the answer";
    }
    return "unknown";
}

static void word_violations(aw_heap *heap, aw_buf *text, const aw_call *call)
{
    for (size_t i = 0; i < call->violation_count; i++) {
        const aw_violation *violation = &call->violations[i];
        aw_buf_printf(heap, text, "\n- %s%s%s", violation->instance_location.data,
                      violation->instance_location.len ? ": " : "", violation->message.data);
    }
}

const char *aw_reader_feedback(aw_reader *reader)
{
    aw_heap *heap = &reader->heap;
    aw_buf *text = &reader->feedback;
    aw_answer_state *answer = &reader->sink.answer;
    const char *tool = aw_buf_cstring(&answer->tool);
    const aw_call *call = answer->latest;
    bool faulty = call && call->violation_count;

    if (aw_reader_answer(reader, NULL) == AW_ANSWER_VALID)
        return NULL;
    text->len = 0;
    if (answer->in_message)
        aw_buf_printf(heap, text, "Your reply %s",
                      faulty ? "was not valid:" : "did not arrive whole.");
    else if (faulty)
        aw_buf_printf(heap, text, "Your call of %s was not valid:", tool);
    else
        aw_buf_printf(heap, text,
                      call ? "Your call of %s did not go through." : "You did not call %s.", tool);
    if (faulty)
        word_violations(heap, text, call);
    if (answer->in_message)
        aw_buf_printf(heap, text, "\nReply again with only a JSON value that fits the schema.");
    else
        aw_buf_printf(heap, text, "\nCall %s now, with complete arguments that fit its schema.",
                      tool);
    return heap->failure ? NULL : aw_buf_cstring(text);
}
