/* niminal's JSON and RPC modes, protocol version 1, in both generations of the program. */
#include "dialect/niminal/checks.h"

typedef struct {
    aw_decoder base;
    bool in_session;
    bool session_has_run;
    bool session_has_error;
    bool awaits_run_start; /* The user's message, which comes first, has started the run. */
    bool stopped;          /* The last run ended in an error or an interrupt. */
    aw_item step;
    aw_item text;
    aw_item thinking;
    struct {
        uint64_t calls;
        uint64_t results;
        uint64_t first_index;
        bool shares_ids; /* Only their order tells which call some result is for. */
    } in_step;
    bool is_plain_delta;
    aw_niminal_checks checks;
} niminal;

static bool is_linting(const niminal *n)
{
    return n->base.queue->linting;
}

static void start_run(niminal *n, aw_token *record)
{
    aw_run run = {.id = aw_text_field(&n->base, record, "turn_id"),
                  .thread_id = aw_text_field(&n->base, record, "session_id")};

    if (!run.id.data)
        run.id = aw_text_field(&n->base, record, "run_id");
    aw_sink_run_start(n->base.sink, &run);
    n->session_has_run = true;
    n->awaits_run_start = n->stopped = false;
    n->step = n->text = n->thinking = 0;
    memset(&n->in_step, 0, sizeof n->in_step);
    n->checks = (aw_niminal_checks){.session = n->checks.session};
}

static void need_run(niminal *n, aw_token *record)
{
    if (aw_sink_in_run(n->base.sink))
        return;
    aw_report(n->base.queue, AW_RULE_OUTSIDE_RUN, NULL, "this record comes outside any run");
    start_run(n, record);
}

static void need_step(niminal *n, aw_token *record)
{
    need_run(n, record);
    if (is_linting(n))
        aw_niminal_check_in_step(&n->base, &n->checks, record, n->step);
}

static void close_messages(niminal *n)
{
    aw_sink_message_close(n->base.sink, n->thinking);
    aw_sink_message_close(n->base.sink, n->text);
    n->thinking = n->text = 0;
}

static void session_start(niminal *n, aw_token *record)
{
    (void)record;
    if (n->in_session)
        aw_sink_truncate(n->base.sink, AW_RULE_TRUNCATED,
                         "a session starts before the last one has ended");
    n->in_session = true;
    n->checks.session = 0;
    n->session_has_run = n->session_has_error = false;
}

static void session_end(niminal *n, aw_token *record)
{
    aw_sink *sink = n->base.sink;
    aw_token *success = aw_tape_member(record, "success");
    bool failed = aw_tape_is(success, AW_TOKEN_FALSE);

    if (!failed && !aw_tape_is(success, AW_TOKEN_TRUE))
        aw_report_unreadable(&n->base, record, "success", "true or false");
    else if (failed != n->session_has_error)
        aw_report(n->base.queue, AW_RULE_SUCCESS, success,
                  "\"success\" is %s, but the session had %s", failed ? "false" : "true",
                  failed ? "no error" : "an error");
    if (!failed && aw_sink_in_run(sink))
        aw_report(n->base.queue, AW_RULE_UNPAIRED, NULL, "the session ends while a run is active");
    if (!n->session_has_run)
        start_run(n, record);
    if (failed && (!n->session_has_error || aw_sink_in_run(sink)))
        aw_sink_run_fail(sink, AW_NO_STR, AW_STR("the session ended without success"));
    aw_sink_run_end(sink, AW_FINISH_STOP, AW_NO_STR);
    n->in_session = false;
}

static void run_start(niminal *n, aw_token *record)
{
    if (n->awaits_run_start && aw_sink_in_run(n->base.sink)) {
        n->awaits_run_start = false;
        return;
    }
    if (aw_sink_in_run(n->base.sink))
        aw_report(n->base.queue, AW_RULE_RUN_IN_RUN, NULL, "run_start comes while a run is active");
    start_run(n, record);
}

static void run_end(niminal *n, aw_token *record)
{
    if (!aw_sink_in_run(n->base.sink)) {
        if (!n->stopped)
            aw_report(n->base.queue, AW_RULE_OUTSIDE_RUN, NULL, "run_end comes outside any run");
        return;
    }
    if (n->step)
        aw_report(n->base.queue, AW_RULE_UNPAIRED, NULL, "run_end comes while a step is open");
    aw_sink_run_model(n->base.sink, aw_text_field(&n->base, record, "model"));
    aw_sink_run_end(n->base.sink, AW_FINISH_STOP, AW_NO_STR);
}

static void error(niminal *n, aw_token *record)
{
    if (!n->session_has_run)
        start_run(n, record);
    n->session_has_error = n->stopped = true;
    aw_sink_run_fail(n->base.sink, AW_NO_STR, aw_text_field(&n->base, record, "message"));
}

static void interrupted(niminal *n, aw_token *record)
{
    need_run(n, record);
    n->stopped = true;
    aw_sink_run_end(n->base.sink, AW_FINISH_CANCELLED, AW_STR("interrupted"));
}

static void step_start(niminal *n, aw_token *record)
{
    need_run(n, record);
    aw_sink_run_model(n->base.sink, aw_text_field(&n->base, record, "model"));
    if (is_linting(n))
        aw_niminal_check_step_start(&n->base, &n->checks, record, n->step);
    /* A step starts again, with no end between, after its context was compacted. */
    if (!n->step)
        n->step = aw_sink_step_start(n->base.sink, aw_tape_json(aw_tape_get(record, "step")));
}

static void count_results(niminal *n)
{
    if (n->in_step.shares_ids && n->in_step.results < n->in_step.calls)
        AW_REPORT_LOSS(
            &n->base, AW_RULE_CALL_AMBIGUOUS, NULL,
            "calls of this step share an id, and have fewer results than there are calls");
    memset(&n->in_step, 0, sizeof n->in_step);
}

static void step_end(niminal *n, aw_token *record)
{
    aw_token *usage = aw_tape_get_kind(record, "usage", AW_TOKEN_OBJECT);

    if ((!n->step || !aw_sink_in_run(n->base.sink)) && !n->checks.was_outside_step)
        aw_report(n->base.queue, AW_RULE_UNPAIRED, NULL, "step_end comes while no step is open");
    else if (is_linting(n))
        aw_niminal_check_in_step(&n->base, &n->checks, record, n->step);
    if (is_linting(n))
        aw_niminal_check_step_end(&n->base, &n->checks);
    close_messages(n);
    count_results(n);
    if (usage)
        aw_sink_usage(n->base.sink,
                      &(aw_usage){
                          .input_tokens = aw_count_field(usage, "input_tokens"),
                          .output_tokens = aw_count_field(usage, "output_tokens"),
                          .cache_read_tokens = aw_count_field(usage, "cache_read_tokens"),
                          .cache_write_tokens = aw_count_field(usage, "cache_write_tokens"),
                      });
    aw_sink_step_end(n->base.sink, n->step);
    n->step = 0;
}

static void take_delta(niminal *n, aw_token *record, aw_item *item, aw_message_kind kind)
{
    aw_token *delta = aw_need_string(&n->base, record, "delta");

    n->is_plain_delta = *item && aw_sink_in_run(n->base.sink);
    need_step(n, record);
    /* The deltas of an attempt that failed and was retried stay in the stream. */
    if (!*item)
        *item = aw_sink_message_open(
            n->base.sink, &(aw_message){.kind = kind, .provisional = kind == AW_MESSAGE_TEXT});
    aw_sink_append(n->base.sink, *item, delta);
}

static void message_delta(niminal *n, aw_token *record)
{
    take_delta(n, record, &n->text, AW_MESSAGE_TEXT);
}

static void thinking_delta(niminal *n, aw_token *record)
{
    take_delta(n, record, &n->thinking, AW_MESSAGE_REASONING);
}

static void message(niminal *n, aw_token *record)
{
    aw_sink *sink = n->base.sink;
    aw_str role = aw_text_field(&n->base, record, "role");
    aw_str content = aw_need_text(&n->base, record, "content");
    bool by_user = aw_str_is(role, "user");

    if (by_user && !aw_sink_in_run(sink)) {
        start_run(n, record);
        n->awaits_run_start = true;
    }
    need_run(n, record);
    if (by_user)
        close_messages(n);
    if (n->text) {
        aw_sink_restate(sink, n->text, content);
    } else {
        n->text = aw_sink_message_open(sink, &(aw_message){.role = role});
        aw_sink_append_text(sink, n->text, content);
    }
    close_messages(n);
}

/* Some ids come again in every step, and a call of an earlier one must not get this one's result.
 */
static void end_earlier_twins(niminal *n, aw_str id)
{
    aw_sink *sink = n->base.sink;

    for (aw_item item; id.data && (item = aw_sink_call_waiting(sink, id));) {
        const aw_call *call = aw_sink_call(sink, item);
        if (!call || (n->in_step.calls && aw_call_index(call) >= n->in_step.first_index))
            return;
        aw_sink_call_end(sink, item);
    }
}

static void tool_call(niminal *n, aw_token *record)
{
    aw_sink *sink = n->base.sink;
    aw_call_info info = {.id = aw_text_field(&n->base, record, "tool_id"),
                         .name = aw_need_text(&n->base, record, "tool_name")};

    need_step(n, record);
    close_messages(n);
    if (!info.name.data) {
        aw_sink_lose_call(sink);
        return;
    }
    end_earlier_twins(n, info.id);
    aw_item item = aw_sink_call_open(sink, &info);
    aw_sink_call_value(sink, item, aw_tape_get(record, "input"));
    aw_sink_call_close(sink, item, AW_CLOSE_FINAL);
    const aw_call *call = aw_sink_call(sink, item);
    if (call && !n->in_step.calls++)
        n->in_step.first_index = aw_call_index(call);
    if (is_linting(n))
        aw_niminal_note_call(&n->checks, call);
}

/* Whether an output, or a result with this `output`, is worth reading. */
static bool check_answer(niminal *n, aw_token *record, aw_item item, aw_token *output)
{
    if (!item) {
        aw_token *id = aw_tape_member(record, "tool_id");
        aw_str text = aw_text_of(&n->base, id);
        AW_REPORT_LOST_CALL(&n->base, id, "no call \"%.*s\" waits for a result", AW_QUOTED(text));
    }
    if (!is_linting(n))
        return true;
    need_step(n, record);
    const aw_call *call = aw_sink_call(n->base.sink, item);
    if (call)
        aw_niminal_check_answer(&n->base, &n->checks, record, call, output);
    return call;
}

static void tool_output_delta(niminal *n, aw_token *record)
{
    aw_item item = aw_sink_call_waiting(n->base.sink, aw_text_field(&n->base, record, "tool_id"));
    aw_token *snapshot = aw_need_string(&n->base, record, "delta");

    if (check_answer(n, record, item, NULL) &&
        aw_sink_output_snapshot(n->base.sink, item, snapshot))
        aw_report(n->base.queue, AW_RULE_SNAPSHOT, snapshot,
                  "the snapshot does not keep the finished lines of the one before");
}

static void tool_result(niminal *n, aw_token *record)
{
    aw_str id = aw_text_field(&n->base, record, "tool_id");
    aw_item item = aw_sink_call_waiting(n->base.sink, id);
    aw_token *output = aw_need_string(&n->base, record, "output");
    aw_str name = aw_text_field(&n->base, record, "tool_name");
    const aw_call *call = aw_sink_call(n->base.sink, item);

    if (call && name.len && !is_linting(n) && !aw_str_equal(name, aw_call_name(call)))
        AW_REPORT_LOST_CALL(&n->base, record, "this result is of another tool than its call");
    if (output && check_answer(n, record, item, output))
        aw_sink_result_string(n->base.sink, item, id, output,
                              aw_tape_is(aw_tape_member(record, "is_error"), AW_TOKEN_TRUE));
    const aw_call *next = aw_sink_call(n->base.sink, aw_sink_call_waiting(n->base.sink, id));
    n->in_step.shares_ids |= next && !aw_call_has(next, AW_CALL_REPEAT);
    n->in_step.results++;
}

/* A record with no handler is passed on as it is. */
static const struct record_type {
    aw_str name;
    void (*handle)(niminal *n, aw_token *record);
} types[] = {
    {AW_TYPE_NAME("message_delta"), message_delta},
    {AW_TYPE_NAME("thinking_delta"), thinking_delta},
    {AW_TYPE_NAME("tool_output_delta"), tool_output_delta},
    {AW_TYPE_NAME("tool_call"), tool_call},
    {AW_TYPE_NAME("tool_result"), tool_result},
    {AW_TYPE_NAME("step_start"), step_start},
    {AW_TYPE_NAME("step_end"), step_end},
    {AW_TYPE_NAME("message"), message},
    {AW_TYPE_NAME("run_start"), run_start},
    {AW_TYPE_NAME("run_end"), run_end},
    {AW_TYPE_NAME("session_start"), session_start},
    {AW_TYPE_NAME("session_end"), session_end},
    {AW_TYPE_NAME("error"), error},
    {AW_TYPE_NAME("interrupted"), interrupted},
    {AW_TYPE_NAME("approval_required"), NULL},
    {AW_TYPE_NAME("queue"), NULL},
    {AW_TYPE_NAME("response"), NULL},
    {AW_TYPE_NAME("diagnostic"), NULL},
};

static bool recognises(aw_token *record)
{
    aw_token *type = aw_tape_member(record, "type");

    return AW_FIND_TYPE(type, types) && (aw_tape_get_kind(record, "version", AW_TOKEN_NUMBER) ||
                                         aw_tape_equals(type, "session_start"));
}

static aw_decoded decode(aw_decoder *decoder, aw_token *record)
{
    niminal *n = (niminal *)decoder;
    aw_token *name = aw_tape_member(record, "type");
    const struct record_type *type = AW_FIND_TYPE(name, types);
    aw_token *version = aw_tape_member(record, "version");
    int64_t number;

    if (!type) {
        AW_REPORT_TYPE(decoder, record, types);
        aw_sink_other(decoder->sink, aw_text_of(decoder, name), record);
        return AW_DECODED_ANY;
    }
    if (aw_tape_int(version, &number) && number != 1)
        aw_report(decoder->queue, AW_RULE_VERSION, version,
                  "this is not version 1 of the protocol");
    if (!n->in_session && type->handle != session_start) {
        aw_report(decoder->queue, AW_RULE_NO_RUN, NULL, "%s comes outside any session",
                  type->name.data);
        session_start(n, record);
    }
    n->is_plain_delta = false;
    if (type->handle)
        type->handle(n, record);
    else
        aw_sink_other(decoder->sink, type->name, record);
    if (is_linting(n))
        aw_niminal_check_ids(decoder, &n->checks, record);
    return n->is_plain_delta ? AW_DECODED_DELTA : AW_DECODED_ANY;
}

static void finish(aw_decoder *decoder)
{
    if (((niminal *)decoder)->in_session)
        aw_sink_truncate(decoder->sink, AW_RULE_TRUNCATED, "the stream stops before session_end");
}

const aw_dialect aw_niminal_dialect = {
    .info = {.name = "niminal",
             .can_write = true,
             .exits_with_failure = true,
             .usual_framing = AW_FRAMING_JSON_LINES},
    .state_size = sizeof(niminal),
    .markers = AW_KEYS("\"tool_id\"", "\"session_id\"", "\"delta\"", "\"input\""),
    .recognises = recognises,
    .decode = decode,
    .finish = finish,
    .mutation =
        {
            .envelopes = AW_KEYS("usage"),
            .payloads = AW_KEYS("delta"),
            .verbatim = AW_KEYS("input"),
        },
};
