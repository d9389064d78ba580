/* What each of a reader's events means to a writer. */
#include "write/writer.h"

/* The next turn begins, so the calls that had no text stand as they are. */
static void stop_awaiting_text(aw_writer *writer)
{
    if (!writer->has_calls_awaiting_text || !writer->turn_is_over)
        return;
    writer->has_calls_awaiting_text = false;
    for (aw_entry *entry = writer->first_known, *later; entry; entry = later) {
        later = entry->later;
        if (!entry->awaits_text)
            continue;
        entry->awaits_text = false;
        aw_line_end(writer, entry, AW_END_WHOLE);
        if (entry->answered)
            aw_entry_forget(writer, entry);
    }
}

static void prepare_for_piece(aw_writer *writer)
{
    aw_writer_need_run(writer);
    aw_writer_pass_reasoning(writer);
    stop_awaiting_text(writer);
}

/* Messages */

static bool has_role(const aw_writer *writer, aw_str role)
{
    if (aw_str_is(role, "user"))
        return writer->traits & AW_HAS_USER;
    return (writer->traits & AW_HAS_ROLES) &&
           (aw_str_is(role, "system") || aw_str_is(role, "developer"));
}

static aw_piece_kind kind_of(const aw_writer *writer, const aw_message *message)
{
    if (message->kind == AW_MESSAGE_REASONING)
        return AW_PIECE_REASONING;
    if (message->role.len && !aw_str_is(message->role, "assistant"))
        return AW_PIECE_PROMPT;
    return message->kind == AW_MESSAGE_REFUSAL && (writer->traits & AW_HAS_REFUSALS)
               ? AW_PIECE_REFUSAL
               : AW_PIECE_TEXT;
}

static void keep(aw_writer *writer, aw_buf *place, aw_str text)
{
    if (text.len)
        aw_buf_set(&writer->heap, place, text);
}

static aw_entry *add_message(aw_writer *writer, const aw_message *message)
{
    aw_piece_kind kind = kind_of(writer, message);
    aw_entry *entry = aw_entry_find(writer, AW_MESSAGE_KEY(message->index));

    if (entry && writer->follows_reasoning)
        aw_writer_pass_reasoning(writer);
    if (entry)
        return entry;
    prepare_for_piece(writer);
    entry = aw_entry_add(writer, kind, AW_MESSAGE_KEY(message->index));
    if (!entry)
        return NULL;
    keep(writer, &entry->piece.id, message->id);
    keep(writer, &entry->piece.name, kind == AW_PIECE_PROMPT ? message->role : AW_STR("assistant"));
    keep(writer, &entry->piece.agent, message->agent);
    entry->waits_for_end = message->provisional && !writer->eager;
    if (kind == AW_PIECE_PROMPT && !has_role(writer, message->role))
        aw_line_drop(writer, entry, AW_LOSS_PROMPT);
    else if (message->agent.len && !(writer->traits & AW_HAS_AGENTS))
        aw_line_drop(writer, entry, AW_LOSS_AGENT_TEXT);
    else if (message->kind == AW_MESSAGE_REFUSAL && kind != AW_PIECE_REFUSAL)
        aw_writer_lose(writer, AW_LOSS_REFUSAL);
    return entry;
}

static void take_delta(aw_writer *writer, aw_entry *entry, const aw_event *event)
{
    if (entry && event->rewrites)
        aw_line_edit(writer, entry, event->keep, event->text);
    else if (entry)
        aw_line_append(writer, entry, event->text);
}

static void end_and_forget(aw_writer *writer, aw_entry *entry)
{
    if (!entry || entry->awaits_text)
        return;
    aw_line_end(writer, entry, AW_END_CUT);
    aw_entry_forget(writer, entry);
}

static void end_message(aw_writer *writer, const aw_message *message)
{
    aw_entry *entry = aw_entry_find(writer, AW_MESSAGE_KEY(message->index));

    if (entry && message->withdrawn)
        aw_line_withdraw(writer, entry);
    if (entry && aw_writer_await_signature(writer, entry))
        aw_entry_forget(writer, entry);
    else
        end_and_forget(writer, entry);
}

/* Calls */

static aw_entry *add_blank_call(aw_writer *writer, uint64_t index)
{
    aw_entry *entry = aw_entry_add(writer, AW_PIECE_CALL, AW_CALL_KEY(index));

    if (entry)
        aw_line_join(writer, entry);
    return entry;
}

aw_entry *aw_writer_add_call(aw_writer *writer, uint64_t index)
{
    aw_entry *entry = aw_entry_find(writer, AW_CALL_KEY(index));

    if (entry)
        return entry;
    prepare_for_piece(writer);
    /* A call is announced once it has a name. Those that still lack one keep their places. */
    while (writer->call_count < index && !writer->heap.failure)
        add_blank_call(writer, writer->call_count++);
    if (writer->call_count == index)
        writer->call_count++;
    return add_blank_call(writer, index);
}

static aw_entry *entry_of(aw_writer *writer, const aw_call *call)
{
    return call ? aw_entry_find(writer, AW_CALL_KEY(aw_call_index(call))) : NULL;
}

static void take_id(aw_writer *writer, aw_entry *entry, const aw_call *call)
{
    if (entry->piece.id.len || !aw_call_id(call).len)
        return;
    keep(writer, &entry->piece.id, aw_call_id(call));
    /* Whether it is a repeat is known only at its end. */
    if (aw_writer_repeats_call_id(writer, aw_call_id(call)))
        entry->waits_for_end = true;
}

/* A tool that is in no namespace, but was loaded on demand, may be given its own name for one. */
static aw_str namespace_of(const aw_call *call)
{
    return aw_str_equal(aw_call_namespace(call), aw_call_name(call)) ? AW_NO_STR
                                                                     : aw_call_namespace(call);
}

/* For an entry that has not begun to be written. */
static void take_tool(aw_writer *writer, aw_entry *entry, const aw_call *call)
{
    if (aw_call_has(call, AW_CALL_SERVER)) {
        aw_line_drop(writer, entry, AW_LOSS_SERVER_CALL);
        return;
    }
    keep(writer, &entry->piece.name, aw_call_name(call));
    keep(writer, &entry->piece.tool_namespace, namespace_of(call));
    entry->is_built_in = aw_call_has(call, AW_CALL_BUILT_IN);
    entry->piece.is_free_text = aw_call_has(call, AW_CALL_FREE_TEXT);
}

static bool has_same_tool(const aw_entry *entry, const aw_call *call)
{
    return aw_str_equal(aw_call_name(call), aw_buf_view(&entry->piece.name)) &&
           aw_str_equal(namespace_of(call), aw_buf_view(&entry->piece.tool_namespace)) &&
           !aw_call_has(call, AW_CALL_SERVER);
}

static aw_entry *start_call(aw_writer *writer, const aw_call *call)
{
    aw_entry *entry = aw_writer_add_call(writer, aw_call_index(call));

    if (!entry)
        return NULL;
    entry->awaits_text = false;
    take_tool(writer, entry, call);
    if (entry->stage == AW_ENTRY_DROPPED)
        return entry;
    /* A call that came whole in one record goes out in one delta. */
    entry->waits_for_end |= aw_call_get_status(call) != AW_CALL_OPEN;
    entry->waits_for_end |= aw_call_has(call, AW_CALL_PROVISIONAL) && !writer->eager;
    take_id(writer, entry, call);
    keep(writer, &entry->piece.agent, aw_call_agent(call));
    if (entry->piece.agent.len && !(writer->traits & AW_HAS_AGENTS))
        aw_writer_lose(writer, AW_LOSS_AGENT);
    aw_line_advance(writer);
    return entry;
}

static aw_piece_end end_of(const aw_call *call)
{
    aw_call_status status = aw_call_get_status(call);

    if (status == AW_CALL_OPEN || status == AW_CALL_TRUNCATED)
        return AW_END_CUT;
    return status == AW_CALL_MALFORMED ? AW_END_MALFORMED : AW_END_WHOLE;
}

static void end_call(aw_writer *writer, aw_entry *entry, const aw_call *call)
{
    aw_str text = aw_call_text(call);

    entry->is_repeat = aw_call_has(call, AW_CALL_REPEAT);
    if (entry->stage == AW_ENTRY_WAITING && entry->is_repeat) {
        aw_line_drop(writer, entry, AW_LOSS_REPEAT);
        return;
    }
    if (entry->stage == AW_ENTRY_WRITING && (entry->is_repeat || !has_same_tool(entry, call))) {
        aw_writer_fail_later(writer, "the call \"%.*s\" turned out to be %s",
                             AW_QUOTED(aw_buf_view(&entry->piece.id)),
                             entry->is_repeat ? "a repeat" : "of another tool");
        aw_line_end(writer, entry, AW_END_MALFORMED);
        return;
    }
    if (entry->stage == AW_ENTRY_WAITING && !has_same_tool(entry, call))
        take_tool(writer, entry, call);
    take_id(writer, entry, call);
    /* The deltas may not have been asked for. */
    if (text.data && !aw_str_equal(text, aw_buf_view(&entry->piece.text)))
        aw_line_edit(writer, entry, 0, text);
    entry->awaits_text =
        end_of(call) == AW_END_WHOLE && !entry->piece.text.len && !(writer->traits & AW_OVERLAPS);
    writer->has_calls_awaiting_text |= entry->awaits_text;
    if (!entry->awaits_text)
        aw_line_end(writer, entry, end_of(call));
}

static void correct_call(aw_writer *writer, aw_entry *entry, const aw_call *call)
{
    if (entry && entry->stage == AW_ENTRY_WRITTEN && entry->piece.end != AW_END_WHOLE) {
        if (end_of(call) != AW_END_WHOLE)
            return;
        aw_line_join(writer, entry);
    }
    if (entry && entry->stage == AW_ENTRY_WAITING) {
        entry->ended = false;
        entry->waits_for_end = true;
        entry->watch = (aw_brace_watch){0};
        entry->piece.text.len = 0;
        end_call(writer, entry, call);
        return;
    }
    aw_writer_lose(writer, AW_LOSS_CORRECTION);
    /* A client would run the call as it was written. */
    if (entry ? entry->stage == AW_ENTRY_WRITTEN && !entry->answered : end_of(call) != AW_END_WHOLE)
        aw_writer_fail_later(writer, "a call of \"%.*s\" was corrected after it was written",
                             AW_QUOTED(aw_call_name(call)));
}

static void take_call_event(aw_writer *writer, const aw_event *event)
{
    const aw_call *call = event->call;
    aw_entry *entry = entry_of(writer, call);

    if (aw_call_has(call, AW_CALL_CORRECTION) &&
        (entry ? entry->ended : aw_call_index(call) < writer->call_count)) {
        if (event->kind == AW_EVENT_CALL)
            correct_call(writer, entry, call);
        return;
    }
    if (!entry || event->kind == AW_EVENT_CALL_START)
        entry = start_call(writer, call);
    if (entry && event->kind == AW_EVENT_CALL) {
        end_call(writer, entry, call);
    } else if (entry && event->kind == AW_EVENT_CALL_DELTA) {
        take_id(writer, entry, call);
        take_delta(writer, entry, event);
    }
}

static void take_output(aw_writer *writer, const aw_call *call)
{
    const aw_entry *entry = entry_of(writer, call);

    if (writer->encoding->output && entry && entry->stage == AW_ENTRY_WRITTEN)
        writer->encoding->output(writer->encoder, &entry->piece, aw_call_output(call));
    else
        aw_writer_lose(writer, AW_LOSS_OUTPUT);
}

void aw_writer_add_result(aw_writer *writer, aw_entry *call, aw_str id, aw_str text, bool is_error)
{
    bool dropped = call && call->stage == AW_ENTRY_DROPPED;

    aw_writer_expect_no_signature(writer);
    if (call && !dropped)
        call->answered = writer->turn_is_over = true;
    if (dropped || !(writer->traits & AW_HAS_RESULTS) || writer->state != AW_RESPONSE_ACTIVE) {
        aw_writer_lose(writer, AW_LOSS_RESULT);
        return;
    }
    aw_entry *result = aw_entry_new(writer, AW_PIECE_RESULT);
    if (!result)
        return;
    /* A new entry stands in for a call of an earlier run. */
    if (call)
        call->references++;
    else if ((call = aw_entry_new(writer, AW_PIECE_CALL)))
        keep(writer, &call->piece.id, id);
    result->piece.call = (aw_piece *)call;
    result->piece.is_error = is_error;
    result->ended = true;
    keep(writer, &result->piece.text, text);
    aw_line_join(writer, result);
    aw_entry_release(writer, result);
    aw_line_advance(writer);
}

static void take_result(aw_writer *writer, const aw_event *event)
{
    aw_entry *entry = entry_of(writer, event->call);

    if (entry && entry->is_repeat && !aw_call_has(event->call, AW_CALL_REPEAT))
        aw_writer_fail_later(writer, "the call \"%.*s\" was dropped as a repeat, but was none",
                             AW_QUOTED(event->name));
    aw_writer_add_result(writer, entry, event->name, event->text, event->is_error);
}

/* The rest */

static void take_signature(aw_writer *writer, const aw_event *event)
{
    if (!event->text.len)
        return;
    if (event->message)
        aw_writer_sign(writer, add_message(writer, event->message), event->text);
    else if (event->call)
        aw_writer_sign(writer, entry_of(writer, event->call), event->text);
    else
        aw_writer_sign_closed(writer, event->text);
}

static void take_usage(aw_usage *total, const aw_usage *usage)
{
    total->input_tokens += usage->input_tokens;
    total->output_tokens += usage->output_tokens;
    total->reasoning_tokens += usage->reasoning_tokens;
    total->cache_read_tokens += usage->cache_read_tokens;
    total->cache_write_tokens += usage->cache_write_tokens;
}

static void take_other(aw_writer *writer, const aw_event *event)
{
    if (writer->encoding->other && writer->state == AW_RESPONSE_ACTIVE)
        writer->encoding->other(writer->encoder, event->name, event->text);
    else
        aw_writer_lose(writer, AW_LOSS_OTHER);
}

/* The output would be in good order and show no gap, so its response fails instead. */
static void take_diagnostic(aw_writer *writer, const aw_diagnostic *diagnostic)
{
    if (!aw_writer_takes_as_broken(writer, diagnostic))
        return;
    aw_writer_fail_later(writer, "part of the stream was lost or is wrong: %s",
                         diagnostic->message);
    /* Between two turns, or while one waits, the fault may belong to either. */
    writer->fails_next_turn |= writer->turn_is_over || writer->first_waiting;
}

void aw_writer_translate(aw_writer *writer, const aw_event *event)
{
    switch (event->kind) {
    case AW_EVENT_DIAGNOSTIC:
        take_diagnostic(writer, event->diagnostic);
        break;
    case AW_EVENT_RUN_START:
        aw_writer_start_run(writer, event->run);
        break;
    case AW_EVENT_RUN_END:
        aw_writer_end_run(writer, event->run);
        break;
    case AW_EVENT_STEP_START:
    case AW_EVENT_STEP_END:
        aw_writer_step(writer, event->name, event->kind == AW_EVENT_STEP_START);
        break;
    case AW_EVENT_MESSAGE_START:
    case AW_EVENT_TEXT:
    case AW_EVENT_REASONING:
        if (aw_writer_allows(writer, event->message))
            take_delta(writer, add_message(writer, event->message), event);
        break;
    case AW_EVENT_MESSAGE_END:
        if (aw_writer_allows(writer, event->message))
            end_message(writer, event->message);
        break;
    case AW_EVENT_SIGNATURE:
        take_signature(writer, event);
        break;
    case AW_EVENT_CALL_START:
    case AW_EVENT_CALL_DELTA:
    case AW_EVENT_CALL:
        if (aw_writer_allows(writer, event->call))
            take_call_event(writer, event);
        break;
    case AW_EVENT_CALL_OUTPUT:
        take_output(writer, event->call);
        break;
    case AW_EVENT_RESULT:
        take_result(writer, event);
        break;
    case AW_EVENT_CALL_DONE:
        end_and_forget(writer, entry_of(writer, event->call));
        break;
    case AW_EVENT_USAGE:
        aw_writer_end_reasoning(writer);
        take_usage(&writer->encoder->usage, event->usage);
        break;
    case AW_EVENT_OTHER:
        take_other(writer, event);
        break;
    default:
        break;
    }
}
