/* Runs and their steps. Each run becomes one response or more. */
#include "write/writer.h"

#include <inttypes.h>

void aw_writer_fail_later(aw_writer *writer, const char *format, ...)
{
    va_list values;

    if (writer->failure_reason.len)
        return;
    va_start(values, format);
    aw_buf_vprintf(&writer->heap, &writer->failure_reason, format, values);
    va_end(values);
    if (!writer->first_failure_reason.len)
        aw_buf_set(&writer->heap, &writer->first_failure_reason,
                   aw_buf_view(&writer->failure_reason));
}

/* `numbered` keeps the id apart from that of an earlier response. */
static void start_response(aw_writer *writer, bool numbered)
{
    aw_buf *id = &writer->encoder->response_id;

    writer->response_count++;
    aw_buf_set(&writer->heap, id, aw_buf_view(&writer->run_id));
    if (numbered)
        aw_buf_printf(&writer->heap, id, "-%" PRIu64, writer->response_count);
    writer->state = AW_RESPONSE_ACTIVE;
    writer->written_calls = 0;
    writer->has_withdrawn_text = false;
    writer->encoding->start(writer->encoder);
}

static void lose_usage(aw_writer *writer)
{
    aw_usage unwritten;

    if (aw_encoder_take_usage(writer->encoder, &unwritten))
        aw_writer_lose(writer, AW_LOSS_USAGE);
}

static void fail_response(aw_writer *writer, aw_str code, aw_str message)
{
    writer->encoding->fail(writer->encoder, code, message.len ? message : AW_STR("the run failed"));
    writer->state = AW_RESPONSE_FAILED;
    writer->failure_reason.len = 0;
    writer->has_broken_call = writer->fails_next_turn = false;
    lose_usage(writer);
}

static void finish_response(aw_writer *writer, aw_finish finish)
{
    /* A response that stopped early must not read as one that came to its end. */
    if (finish == AW_FINISH_LENGTH && !(writer->traits & AW_SAYS_LENGTH))
        aw_writer_fail_later(writer, "the run was cut short by a token limit");
    else if (finish == AW_FINISH_FILTERED && !(writer->traits & AW_SAYS_FILTERED))
        aw_writer_fail_later(writer, "the run was cut short by a content policy");
    else if (finish == AW_FINISH_CANCELLED && !(writer->traits & AW_SAYS_CANCELLED))
        aw_writer_fail_later(writer, "the run was cancelled");
    if (writer->failure_reason.len) {
        fail_response(writer, aw_str_from(finish == AW_FINISH_STOP ? NULL : aw_finish_name(finish)),
                      aw_buf_view(&writer->failure_reason));
        return;
    }
    if (finish == AW_FINISH_INTERRUPTED && !(writer->traits & AW_SAYS_INTERRUPTED))
        aw_writer_lose(writer, AW_LOSS_FINISH);
    writer->encoding->finish(writer->encoder, finish);
    writer->state = AW_RESPONSE_FINISHED;
    lose_usage(writer);
}

void aw_writer_next_turn(aw_writer *writer)
{
    if (!(writer->traits & AW_ONE_TURN)) {
        writer->encoding->next_turn(writer->encoder);
        return;
    }
    bool next_fails = writer->fails_next_turn;
    finish_response(writer, AW_FINISH_STOP);
    start_response(writer, true);
    if (next_fails)
        aw_writer_fail_later(writer, "the start of this response may be lost");
}

static aw_str first_of(aw_str own, const aw_buf *given, aw_str fallback)
{
    return own.len ? own : given->len ? aw_buf_view(given) : fallback;
}

void aw_writer_start_run(aw_writer *writer, const aw_run *run)
{
    aw_heap *heap = &writer->heap;

    if (!aw_writer_allows(writer, writer->encoding))
        return;
    run = run ? run : &(aw_run){0};
    if (writer->state == AW_RESPONSE_ACTIVE)
        aw_writer_end_run(writer, &(aw_run){.finish = AW_FINISH_TRUNCATED});
    /* Only the last response can just stop: no client takes one inside another. */
    if (writer->state == AW_RESPONSE_TRUNCATED)
        fail_response(writer, AW_STR("truncated"), AW_STR("the run stops before its end"));
    aw_buf_set(heap, &writer->run_id, first_of(run->id, &writer->given_run_id, AW_STR("run")));
    aw_buf_set(heap, &writer->encoder->thread_id,
               first_of(run->thread_id, &writer->given_thread_id, AW_STR("thread")));
    aw_buf_set(heap, &writer->encoder->model, run->model);
    writer->turn_is_over = false;
    start_response(writer, !run->id.len && writer->response_count);
}

void aw_writer_need_run(aw_writer *writer)
{
    if (writer->state != AW_RESPONSE_ACTIVE)
        aw_writer_start_run(writer, NULL);
}

/* Steps of one name that overlap, as those of two agents can, are written as one. */
void aw_writer_step(aw_writer *writer, aw_str name, bool starts)
{
    aw_heap *heap = &writer->heap;

    if (!starts)
        aw_writer_expect_no_signature(writer);
    if (!writer->encoding->step) {
        writer->encoder->losses[AW_LOSS_STEP] += starts;
        return;
    }
    if (starts)
        aw_writer_need_run(writer);
    name = name.data ? name : AW_STR("");
    aw_map_value *open =
        starts ? aw_map_put(heap, &writer->steps, name) : aw_map_find(heap, &writer->steps, name);
    if (!open)
        return;
    if (starts ? open->number++ : --open->number) {
        writer->encoder->losses[AW_LOSS_STEP] += starts;
        return;
    }
    writer->encoding->step(writer->encoder, name, starts);
    if (!starts)
        aw_map_remove(heap, &writer->steps, name);
}

static void end_steps(aw_writer *writer)
{
    size_t cursor = 0;

    for (aw_str name; aw_map_next(&writer->steps, &cursor, &name);)
        writer->encoding->step(writer->encoder, name, false);
    aw_map_clear(&writer->heap, &writer->steps);
}

void aw_writer_end_run(aw_writer *writer, const aw_run *run)
{
    if (!aw_writer_allows(writer, writer->encoding))
        return;
    run = run ? run : &(aw_run){0};
    /* A late error belongs to the run that has just finished. */
    if (run->finish != AW_FINISH_FAILED || writer->state != AW_RESPONSE_FINISHED)
        aw_writer_need_run(writer);
    if (run->model.len)
        aw_buf_set(&writer->heap, &writer->encoder->model, run->model);
    aw_line_clear(writer);
    end_steps(writer);
    if (run->finish == AW_FINISH_TRUNCATED)
        writer->state = AW_RESPONSE_TRUNCATED;
    else if (run->finish == AW_FINISH_FAILED)
        fail_response(writer, run->reason, run->error);
    else
        finish_response(writer, run->finish ? run->finish : AW_FINISH_STOP);
}

void aw_writer_end_stream(aw_writer *writer, aw_outcome outcome)
{
    bool finished = writer->state == AW_RESPONSE_FINISHED;

    /* A stream that was cut between two runs must not read as if it ended there. */
    if (writer->state == AW_RESPONSE_ACTIVE || (finished && outcome == AW_OUTCOME_TRUNCATED))
        aw_writer_end_run(writer, &(aw_run){.finish = AW_FINISH_TRUNCATED});
    else if (finished && (outcome == AW_OUTCOME_FAILED || writer->failure_reason.len))
        fail_response(writer, AW_NO_STR, aw_buf_view(&writer->failure_reason));
    lose_usage(writer);
    if (writer->encoding->end_stream)
        writer->encoding->end_stream(writer->encoder, writer->state == AW_RESPONSE_TRUNCATED);
}
