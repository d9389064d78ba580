/* Which of an entry's text goes out, and when.
 *
 * A call's closing brace waits for its verdict. Whatever happens to the call after that, what was
 * written of it is no JSON value, and no reader can take it for one. */
#include "write/writer.h"

#include "base/utf8.h"
#include "json/spell.h"

void aw_entry_watch(aw_entry *call)
{
    aw_brace_watch *watch = &call->watch;
    const aw_buf *text = &call->piece.text;

    for (; !watch->is_object && !watch->stopped && watch->safe < text->len; watch->safe++) {
        if (aw_is_space(text->data[watch->safe]))
            continue;
        watch->is_object = text->data[watch->safe] == '{';
        watch->stopped = !watch->is_object;
        watch->depth = 1;
    }
}

static void seek_closing_brace(aw_entry *call)
{
    aw_str text = aw_buf_view(&call->piece.text);

    if (call->watch.stopped || !call->watch.is_object)
        return;
    aw_brace_watch watch = call->watch;
    for (; watch.safe < text.len; watch.safe++) {
        char byte = text.data[watch.safe];
        if (watch.in_string) {
            watch.in_string = watch.escaped || byte != '"';
            watch.escaped = !watch.escaped && byte == '\\';
        } else if (byte == '}' && watch.depth == 1) {
            watch.stopped = true;
            break;
        } else {
            watch.in_string = byte == '"';
            watch.depth += byte == '{';
            watch.depth -= byte == '}';
        }
    }
    call->watch = watch;
}

/* Deltas differ only in their text, so the encoder spells one, and the others are made from it. */
static void learn_envelope(aw_writer *writer, aw_entry *entry)
{
    aw_encoder *encoder = writer->encoder;
    size_t start = encoder->output.len;

    writer->encoding->delta(encoder, &entry->piece, AW_NO_STR);
    aw_buf_set(&writer->heap, &entry->envelope, aw_str_skip(aw_buf_view(&encoder->output), start));
    entry->hole = encoder->hole - start;
    encoder->output.len = start;
}

static void write_delta(aw_writer *writer, aw_entry *entry, aw_str text)
{
    aw_buf *output = &writer->encoder->output;

    /* A binary frame depends on its text, by its length if nothing else. */
    if (!entry->envelope.data &&
        ((writer->traits & AW_NUMBERS_RECORDS) || aw_framing_is_binary(writer->encoder->framing))) {
        writer->encoding->delta(writer->encoder, &entry->piece, text);
        return;
    }
    if (!entry->envelope.data)
        learn_envelope(writer, entry);
    if (!entry->envelope.len)
        return;
    aw_str before = {entry->envelope.data, entry->hole};
    aw_str after = aw_str_skip(aw_buf_view(&entry->envelope), entry->hole + AW_STR("\"\"").len);
    size_t start = output->len;
    if (!aw_buf_append(&writer->heap, output, before) ||
        !aw_json_append_string(&writer->heap, output, text) ||
        !aw_buf_append(&writer->heap, output, after))
        output->len = start;
}

/* Some servers restate a call's text in every delta, so readers take an object that extends the
 * delta before it for the whole text. One that only looks so is written in two parts. */
static void write_call_delta(aw_writer *writer, aw_entry *call, aw_str text)
{
    aw_str last = aw_str_between(text.data - aw_least(call->last_delta_len, call->sent), text.data);
    aw_str trimmed = aw_str_trim(text);

    if (AW_UNLIKELY(trimmed.len && trimmed.data[0] == '{') && aw_str_end(trimmed)[-1] == '}' &&
        last.len && aw_str_starts_with(text, last)) {
        aw_str first = aw_str_between(text.data, aw_str_end(trimmed) - 1);
        write_delta(writer, call, first);
        text = aw_str_skip(text, first.len);
    }
    write_delta(writer, call, text);
    call->last_delta_len = text.len;
}

/* Whether even a reader that mends UTF-8, or takes the first of two values, would refuse it. */
static bool is_plainly_broken(aw_writer *writer, const aw_entry *call)
{
    aw_str head = aw_buf_view(&call->piece.text);
    aw_value *value = NULL;

    if (call->watch.is_object && !call->watch.stopped)
        return true;
    if (call->watch.is_object)
        head.len = call->watch.safe + 1;
    if (!aw_utf8_is_valid(head) || !aw_str_trim(head).len)
        return false;
    aw_status status = aw_value_parse(&writer->heap.allocator, head, &value, NULL);
    aw_value_free(value);
    if (status == AW_ERR_NOMEM)
        writer->heap.failure = status;
    return status == AW_ERR_INVALID;
}

/* Leaves a call that is not whole with text that says so. */
static void keep_unfinished(aw_writer *writer, aw_entry *call)
{
    aw_buf *text = &call->piece.text;

    if (is_plainly_broken(writer, call))
        return;
    writer->encoder->losses[AW_LOSS_CALL_TAIL] += call->watch.stopped;
    text->len = call->watch.is_object ? call->watch.safe : 0;
    /* No text at all would stand for {}. */
    if (!text->len && (call->piece.end == AW_END_MALFORMED || (writer->traits & AW_CLOSES_CUT)))
        aw_buf_push(&writer->heap, text, '{');
}

static bool is_restated(const aw_writer *writer, const aw_piece *message)
{
    return writer->traits &
           (message->kind == AW_PIECE_REASONING ? AW_RESTATES_REASONING : AW_RESTATES_TEXT);
}

void aw_entry_send(aw_writer *writer, aw_entry *entry, bool closing)
{
    aw_piece *piece = &entry->piece;
    bool is_call = piece->kind == AW_PIECE_CALL;

    if (piece->kind == AW_PIECE_RESULT)
        return;
    if (is_call && (!closing || piece->end != AW_END_WHOLE))
        seek_closing_brace(entry);
    if (closing && is_call && piece->end != AW_END_WHOLE)
        keep_unfinished(writer, entry);
    aw_str text = aw_buf_view(&piece->text);
    if (!closing && is_call)
        text.len = entry->watch.is_object ? entry->watch.safe : 0;
    if (text.len <= entry->sent)
        return;
    text = aw_str_skip(text, entry->sent);
    if (!closing && (text.data[text.len - 1] & 0x80))
        text.len -= aw_utf8_unfinished_tail(text);
    if (text.len)
        (is_call ? write_call_delta : write_delta)(writer, entry, text);
    entry->sent += text.len;
    /* A call's text stays, since a rewrite may begin with the same bytes. */
    if (is_call || is_restated(writer, piece) || entry->sent < piece->text.len)
        return;
    entry->forgotten += entry->sent;
    entry->sent = piece->text.len = 0;
}
