/* When an agent is asked again, and which of its runs has the answer. */
#include "http/ask.h"

#include "base/error.h"
#include "base/utf8.h"

aw_ask *aw_ask_new(const aw_options *options, const char *tool, const aw_schema *schema)
{
    aw_ask *ask = aw_heap_new_owner(options ? &options->allocator : NULL, sizeof *ask);

    if (!ask)
        return NULL;
    ask->options = options ? *options : aw_default_options;
    ask->options.allocator = ask->heap.allocator;
    ask->schema = schema;
    ask->retries = 1;
    ask->answer = AW_ANSWER_TRUNCATED;
    aw_buf_set(&ask->heap, &ask->tool, aw_str_from(tool));
    aw_ask_set_description(ask, "Submits your final answer. Call it once, as your last action.");
    if (!ask->heap.failure)
        return ask;
    aw_ask_free(ask);
    return NULL;
}

static void drop_readers(aw_ask *ask)
{
    aw_reader_free(ask->reader);
    aw_reader_free(ask->earlier);
    ask->reader = ask->earlier = NULL;
}

void aw_ask_free(aw_ask *ask)
{
    if (!ask)
        return;
    drop_readers(ask);
    aw_buf_free(&ask->heap, &ask->tool);
    aw_buf_free(&ask->heap, &ask->description);
    aw_buf_free(&ask->heap, &ask->settings);
    aw_buf_free(&ask->heap, &ask->key);
    aw_buf_free(&ask->heap, &ask->id);
    aw_heap_free_owner(&ask->heap);
}

void aw_ask_set_retries(aw_ask *ask, unsigned count)
{
    ask->retries = count;
}

void aw_ask_set_description(aw_ask *ask, const char *description)
{
    aw_buf_set(&ask->heap, &ask->description, aw_str_from(description));
}

void aw_ask_set_settings(aw_ask *ask, aw_str members)
{
    aw_buf_set(&ask->heap, &ask->settings, members);
}

void aw_ask_set_key(aw_ask *ask, const char *key)
{
    aw_buf_set(&ask->heap, &ask->key, aw_str_from(key));
}

void aw_ask_on_event(aw_ask *ask, aw_event_handler handle, void *context)
{
    ask->on_event = handle;
    ask->event_context = context;
}

void aw_ask_on_progress(aw_ask *ask, aw_progress_hook hook, void *context)
{
    ask->progress = (aw_announcer){hook, context};
}

aw_status aw_ask_begin(aw_ask *ask, aw_str prompt, aw_error *error)
{
    drop_readers(ask);
    ask->retried = 0;
    if (!aw_buf_set(&ask->heap, &ask->id, AW_STR("")) || ask->heap.failure)
        return aw_fail_with(error, ask->heap.failure);
    if (!ask->tool.len || !ask->schema)
        return aw_fail(error, AW_ERR_USAGE, "an ask needs a tool and its schema");
    if (!aw_str_trim(prompt).len)
        return aw_fail(error, AW_ERR_USAGE, "the prompt is empty");
    if (!aw_utf8_is_valid(prompt))
        return aw_fail(error, AW_ERR_USAGE, "the prompt is not UTF-8");
    return AW_OK;
}

static const aw_call *latest_call(const aw_reader *reader)
{
    const aw_call *call = NULL;

    if (reader)
        aw_reader_answer(reader, &call);
    return call;
}

aw_status aw_ask_open_reader(aw_ask *ask, const char *dialect, aw_event_set events, aw_error *error)
{
    aw_options options = ask->options;

    /* A run that is read again leaves nothing behind. */
    if (ask->answer == AW_ANSWER_INVALID && latest_call(ask->reader)) {
        aw_reader_free(ask->earlier);
        ask->earlier = ask->reader;
    } else {
        aw_reader_free(ask->reader);
    }
    ask->finish = AW_FINISH_NONE;
    ask->answer = AW_ANSWER_TRUNCATED;
    options.events |= events | AW_WANT(AW_EVENT_RUN_END);
    aw_options_set_dialect(&options, dialect);
    ask->reader = aw_reader_new(&options);
    if (!ask->reader || aw_reader_expect(ask->reader, ask->tool.data, ask->schema) != AW_OK)
        return aw_fail_with(error, AW_ERR_NOMEM);
    return AW_OK;
}

bool aw_ask_take_event(void *context, const aw_event *event)
{
    aw_ask *ask = context;

    if (event->kind == AW_EVENT_RUN_END)
        ask->finish = event->run->finish;
    return !ask->on_event || !(ask->options.events & AW_WANT(event->kind)) ||
           ask->on_event(ask->event_context, event);
}

void aw_ask_judge(aw_ask *ask)
{
    ask->answer = aw_reader_answer(ask->reader, NULL);
    if (ask->finish == AW_FINISH_NONE && ask->answer != AW_ANSWER_TRUNCATED)
        ask->answer = AW_ANSWER_DOUBTFUL;
}

const char *aw_ask_take_retry(aw_ask *ask)
{
    if (ask->answer != AW_ANSWER_INVALID && ask->answer != AW_ANSWER_MISSING)
        return NULL;
    /* Someone has stopped the run, or it waits for a person: neither is ours to override. */
    if (ask->finish != AW_FINISH_STOP)
        aw_announce(&ask->progress, "the run was %s", aw_finish_name(ask->finish));
    if (ask->finish != AW_FINISH_STOP || ask->retried == ask->retries)
        return NULL;

    const char *feedback = aw_reader_feedback(ask->reader);
    if (!feedback) {
        ask->heap.failure = AW_ERR_NOMEM;
        return NULL;
    }
    ask->retried++;
    aw_announce(&ask->progress, "%s; asking again", aw_answer_text(ask->answer));
    return feedback;
}

aw_status aw_ask_end(aw_ask *ask, aw_status status, aw_error *error)
{
    if (ask->heap.failure)
        status = aw_fail_with(error, ask->heap.failure);
    if (status != AW_OK)
        ask->answer = AW_ANSWER_TRUNCATED;
    return status;
}

aw_answer aw_ask_answer(const aw_ask *ask, const aw_call **call)
{
    const aw_call *latest = latest_call(ask->reader);

    if (call)
        *call = latest ? latest : latest_call(ask->earlier);
    return ask->answer == AW_ANSWER_MISSING && ask->earlier ? AW_ANSWER_INVALID : ask->answer;
}

bool aw_ask_is_broken(const aw_ask *ask)
{
    return ask->reader && aw_reader_is_broken(ask->reader);
}

const char *aw_ask_id(const aw_ask *ask)
{
    return aw_buf_view(&ask->id).data;
}
