/* The line in which entries wait. They begin in the order in which they joined it; where the
 * dialect cannot overlap pieces, one is written as it comes and the others gather their text. */
#include "write/writer.h"

/* Roughly what the records of a piece take, apart from its text. */
enum { RECORD_BYTES = 512 };

static bool is_call(const aw_entry *entry)
{
    return entry->piece.kind == AW_PIECE_CALL;
}

static bool is_text(const aw_entry *entry)
{
    return entry->piece.kind == AW_PIECE_TEXT || entry->piece.kind == AW_PIECE_REFUSAL;
}

/* When a limit stops the reader, all that waits is written at once, and that must fit too. */
static void reserve(aw_writer *writer, aw_entry *entry, bool waits)
{
    size_t bytes = waits ? RECORD_BYTES + 2 * entry->piece.text.len : 0;

    if (!writer->heap.payer)
        return;
    aw_heap_charge(writer->heap.payer, (ptrdiff_t)bytes - (ptrdiff_t)entry->reserved);
    entry->reserved = bytes;
}

static void join(aw_writer *writer, aw_entry *entry, bool in_front)
{
    entry->stage = AW_ENTRY_WAITING;
    entry->references++;
    reserve(writer, entry, true);
    entry->next_waiting = in_front ? writer->first_waiting : NULL;
    *(in_front || !writer->first_waiting ? &writer->first_waiting
                                         : &writer->last_waiting->next_waiting) = entry;
    if (!entry->next_waiting)
        writer->last_waiting = entry;
}

void aw_line_join(aw_writer *writer, aw_entry *entry)
{
    entry->starts_turn = writer->turn_is_over && entry->piece.kind != AW_PIECE_RESULT;
    if (entry->starts_turn)
        writer->turn_is_over = false;
    join(writer, entry, false);
}

/* Fails the response. Where that is one turn, nothing more goes into it. */
static void fail_for_arguments(aw_writer *writer, const aw_entry *call, const char *fate)
{
    aw_writer_fail_later(writer, "the arguments of a call of \"%.*s\" %s",
                         AW_QUOTED(aw_buf_view(&call->piece.name)), fate);
    writer->has_broken_call = writer->traits & AW_ONE_TURN;
}

static void close_piece(aw_writer *writer, aw_entry *entry)
{
    aw_entry_send(writer, entry, true);
    if (!writer->encoding->close(writer->encoder, &entry->piece))
        fail_for_arguments(writer, entry,
                           entry->piece.end == AW_END_CUT ? "are cut short" : "are malformed");
    entry->stage = AW_ENTRY_WRITTEN;
    entry->forgotten += is_call(entry) ? 0 : entry->piece.text.len;
    entry->sent = 0;
    if (!entry->awaits_signature)
        aw_buf_free(&writer->heap, &entry->piece.text);
    aw_buf_free(&writer->heap, &entry->piece.signature);
    aw_buf_free(&writer->heap, &entry->envelope);
    if (writer->current == entry)
        writer->current = NULL;
}

/* Why the dialect would take the call for one of another tool; NULL if it would not. */
static const char *foreign_tool(const aw_writer *writer, const aw_entry *call)
{
    if (call->is_built_in)
        return "a provider's built-in tool";
    if (call->piece.is_free_text && !(writer->traits & AW_HAS_FREE_TEXT))
        return "a tool that takes free text";
    if (call->piece.tool_namespace.len && !(writer->traits & AW_HAS_NAMESPACES))
        return "a tool's namespace";
    return NULL;
}

/* What the dialect has no place for in a call that has ended; NULL if the call fits. */
static const char *misfit(const aw_writer *writer, const aw_entry *call)
{
    if (!call->piece.name.len)
        return "a call with no name";
    if (call->piece.end != AW_END_WHOLE)
        return writer->traits & AW_WHOLE_CALLS ? "arguments that are cut or malformed" : NULL;
    if (!call->watch.is_object && (writer->traits & AW_OBJECTS_ONLY))
        return "arguments that are no object";
    return NULL;
}

/* Returns whether the call cannot be written, so that the response in which it belongs fails. */
static bool loses(aw_writer *writer, aw_entry *call)
{
    const char *tool = foreign_tool(writer, call);
    const char *reason = tool ? tool : misfit(writer, call);

    if (!reason)
        return false;
    aw_writer_lose(writer, tool ? AW_LOSS_TOOL : AW_LOSS_CALL);
    aw_writer_fail_later(writer, "a call of \"%.*s\" is lost: %s has no place for %s",
                         AW_QUOTED(aw_buf_view(&call->piece.name)), writer->dialect->info.name,
                         reason);
    call->stage = AW_ENTRY_DROPPED;
    aw_buf_free(&writer->heap, &call->piece.text);
    return true;
}

static void begin(aw_writer *writer, aw_entry *entry)
{
    bool would_join = writer->has_withdrawn_text && is_text(entry) && !entry->starts_turn;

    if (would_join)
        aw_writer_fail_later(writer, "the text so far was withdrawn, and other text replaces it");
    if (entry->starts_turn || writer->has_broken_call || would_join)
        aw_writer_next_turn(writer);
    entry->starts_turn = false;
    if (is_call(entry) && entry->ended && loses(writer, entry))
        return;
    entry->stage = AW_ENTRY_WRITING;
    entry->response = writer->response_count;
    if (is_call(entry))
        entry->piece.number = writer->written_calls++;
    aw_entry_settle_id(writer, entry);
    if (writer->encoding->open)
        writer->encoding->open(writer->encoder, &entry->piece);
    if (entry->ended) {
        close_piece(writer, entry);
        return;
    }
    aw_entry_send(writer, entry, false);
    if (!(writer->traits & AW_OVERLAPS))
        writer->current = entry;
}

static bool is_ready(const aw_writer *writer, const aw_entry *entry)
{
    if (entry->ended || !is_call(entry))
        return entry->ended || !entry->waits_for_end;
    if (entry->waits_for_end || !entry->piece.name.len || (writer->traits & AW_WHOLE_CALLS) ||
        foreign_tool(writer, entry))
        return false;
    /* An id can still come, until the text does. */
    return entry->watch.is_object || (entry->piece.id.len && !(writer->traits & AW_OBJECTS_ONLY));
}

/* A message that stays open would hold up everything, so it is closed, and goes on later as
 * another piece. It does not give way to its own kind, with whose words its own would mix. */
static bool make_way(aw_writer *writer, const aw_entry *next)
{
    aw_entry *current = writer->current;

    if (!current)
        return true;
    if (is_call(current) || current->awaits_signature || current->piece.kind == next->piece.kind)
        return false;
    close_piece(writer, current);
    current->stage = AW_ENTRY_IDLE;
    return true;
}

static bool is_left_out(aw_writer *writer, const aw_entry *entry)
{
    const aw_entry *call = (const aw_entry *)entry->piece.call;

    if (!call || call->stage != AW_ENTRY_DROPPED)
        return entry->stage == AW_ENTRY_DROPPED;
    aw_writer_lose(writer, AW_LOSS_RESULT);
    return true;
}

void aw_line_advance(aw_writer *writer)
{
    while (writer->first_waiting && !writer->heap.failure) {
        aw_entry *entry = writer->first_waiting;
        bool left_out = is_left_out(writer, entry);
        if (!left_out && !(is_ready(writer, entry) && make_way(writer, entry)))
            return;
        writer->first_waiting = entry->next_waiting;
        reserve(writer, entry, false);
        if (!left_out)
            begin(writer, entry);
        else if (writer->first_waiting)
            writer->first_waiting->starts_turn |= entry->starts_turn;
        else
            writer->turn_is_over |= entry->starts_turn;
        aw_entry_release(writer, entry);
    }
}

void aw_line_append(aw_writer *writer, aw_entry *entry, aw_str text)
{
    if (entry->stage == AW_ENTRY_DROPPED || entry->ended)
        return;
    aw_buf_append(&writer->heap, &entry->piece.text, text);
    if (is_call(entry))
        aw_entry_watch(entry);
    if (entry->stage == AW_ENTRY_WRITING) {
        if (!entry->waits_for_end)
            aw_entry_send(writer, entry, false);
        return;
    }
    if (entry->stage == AW_ENTRY_IDLE && text.len)
        aw_line_join(writer, entry);
    else if (entry->stage == AW_ENTRY_WAITING)
        reserve(writer, entry, true);
    aw_line_advance(writer);
}

static void withdraw_written(aw_writer *writer, const aw_entry *entry)
{
    aw_writer_lose(writer, AW_LOSS_REWRITE);
    writer->has_withdrawn_text |= is_text(entry) && (writer->traits & AW_JOINS_TEXT) &&
                                  entry->response == writer->response_count;
}

void aw_line_withdraw(aw_writer *writer, aw_entry *message)
{
    if (message->stage == AW_ENTRY_WRITING || message->forgotten)
        withdraw_written(writer, message);
    if (message->stage != AW_ENTRY_WAITING)
        return;
    message->stage = AW_ENTRY_DROPPED;
    aw_line_advance(writer);
}

/* What was written cannot be taken back. It is closed, and the piece starts again. A call is closed
 * as malformed, and fails its response. */
static void start_again(aw_writer *writer, aw_entry *entry, size_t keep)
{
    uint64_t forgotten = entry->forgotten;
    aw_buf kept = {0};

    withdraw_written(writer, entry);
    aw_buf_append(&writer->heap, &kept, (aw_str){entry->piece.text.data, keep});
    if (entry->stage == AW_ENTRY_WRITING) {
        entry->piece.text.len = entry->sent;
        entry->piece.end = is_call(entry) ? AW_END_MALFORMED : AW_END_WHOLE;
        if (is_call(entry))
            fail_for_arguments(writer, entry, "were replaced after they were written");
        close_piece(writer, entry);
        join(writer, entry, true);
    }
    aw_buf_free(&writer->heap, &entry->piece.text);
    entry->piece.text = kept;
    entry->forgotten = forgotten;
    entry->waits_for_end = true;
}

void aw_line_edit(aw_writer *writer, aw_entry *entry, uint64_t keep, aw_str text)
{
    aw_buf *held = &entry->piece.text;

    if (entry->stage == AW_ENTRY_DROPPED || entry->ended)
        return;
    if (keep < entry->forgotten) {
        start_again(writer, entry, 0);
        entry->forgotten = keep;
    } else if (keep - entry->forgotten < held->len) {
        size_t at = (size_t)(keep - entry->forgotten);
        size_t same =
            aw_common_prefix(held->data + at, text.data, aw_least(held->len - at, text.len));
        text = aw_str_skip(text, same);
        if (at + same < entry->sent)
            start_again(writer, entry, at + same);
        if (writer->heap.failure)
            return;
        held->len = at + same;
    }
    entry->watch = (aw_brace_watch){0};
    aw_line_append(writer, entry, text);
}

void aw_line_drop(aw_writer *writer, aw_entry *entry, aw_loss loss)
{
    aw_writer_lose(writer, loss);
    entry->stage = AW_ENTRY_DROPPED;
    aw_buf_free(&writer->heap, &entry->piece.text);
    aw_line_advance(writer);
}

/* No text stands for {}, and so does null where only an object will do. */
static void fill_in_nothing(aw_writer *writer, aw_entry *call)
{
    aw_str text = aw_str_trim(aw_buf_view(&call->piece.text));

    if (text.len && !((writer->traits & AW_OBJECTS_ONLY) && aw_str_is(text, "null")))
        return;
    aw_buf_set(&writer->heap, &call->piece.text,
               call->piece.is_free_text ? AW_STR("\"\"") : AW_STR("{}"));
    call->watch = (aw_brace_watch){0};
    aw_entry_watch(call);
}

void aw_line_end(aw_writer *writer, aw_entry *entry, aw_piece_end end)
{
    if (entry->ended || entry->stage == AW_ENTRY_DROPPED)
        return;
    entry->ended = true;
    entry->piece.end = is_call(entry) ? end : AW_END_WHOLE;
    if (is_call(entry) && end == AW_END_WHOLE)
        fill_in_nothing(writer, entry);
    if (entry->stage == AW_ENTRY_WRITING)
        close_piece(writer, entry);
    aw_line_advance(writer);
}

void aw_line_clear(aw_writer *writer)
{
    aw_writer_expect_no_signature(writer);
    while (writer->first_known && !writer->heap.failure) {
        aw_entry *entry = writer->first_known;
        aw_line_end(writer, entry, entry->awaits_text ? AW_END_WHOLE : AW_END_CUT);
        aw_entry_forget(writer, entry);
    }
}

void aw_line_free(aw_writer *writer)
{
    while (writer->first_waiting) {
        aw_entry *entry = writer->first_waiting;
        writer->first_waiting = entry->next_waiting;
        reserve(writer, entry, false);
        aw_entry_release(writer, entry);
    }
    while (writer->awaiting_count)
        aw_entry_release(writer, writer->awaiting[--writer->awaiting_count]);
    while (writer->first_known)
        aw_entry_forget(writer, writer->first_known);
    aw_map_free(&writer->heap, &writer->known);
}
