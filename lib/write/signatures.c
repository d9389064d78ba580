/* Finds each signature its place.
 *
 * One that names no message or call signs closed reasoning of this turn that has none yet. If there
 * is no such reasoning, it stands for some that the provider keeps hidden. */
#include "write/writer.h"

#include "base/hash.h"
#include "read/reader.h"

static bool has_place(const aw_writer *writer, aw_piece_kind kind)
{
    return writer->encoding->sign ||
           (writer->traits & (kind == AW_PIECE_REASONING ? AW_SIGNS_REASONING : AW_SIGNS_OTHERS));
}

/* Gives up the reference of the list. */
static void stop_awaiting(aw_writer *writer, size_t place)
{
    aw_entry *entry = writer->awaiting[place];

    writer->awaiting_count--;
    for (; place < writer->awaiting_count; place++)
        writer->awaiting[place] = writer->awaiting[place + 1];
    entry->awaits_signature = false;
    aw_line_end(writer, entry, AW_END_WHOLE);
    aw_entry_release(writer, entry);
}

bool aw_writer_await_signature(aw_writer *writer, aw_entry *message)
{
    bool has_text = message->stage != AW_ENTRY_IDLE || message->forgotten;

    if (message->piece.kind != AW_PIECE_REASONING || message->is_signed || !has_text ||
        message->stage == AW_ENTRY_DROPPED || !has_place(writer, AW_PIECE_REASONING))
        return false;
    if (writer->awaiting_count == AW_COUNT(writer->awaiting))
        stop_awaiting(writer, 0);
    writer->awaiting[writer->awaiting_count++] = message;
    writer->follows_reasoning = message->awaits_signature = true;
    message->references++;
    return !writer->encoding->sign;
}

void aw_writer_pass_reasoning(aw_writer *writer)
{
    const aw_dialect *source = writer->reader ? writer->reader->dialect : NULL;

    writer->follows_reasoning = false;
    if (writer->eager || !source || !source->signs_last)
        aw_writer_end_reasoning(writer);
}

void aw_writer_end_reasoning(aw_writer *writer)
{
    for (size_t i = 0; i < writer->awaiting_count; i++)
        aw_line_end(writer, writer->awaiting[i], AW_END_WHOLE);
}

void aw_writer_expect_no_signature(aw_writer *writer)
{
    while (writer->awaiting_count)
        stop_awaiting(writer, 0);
}

static bool can_sign(const aw_writer *writer, const aw_entry *entry)
{
    if (!entry || entry->is_signed || !has_place(writer, entry->piece.kind))
        return false;
    if (entry->stage != AW_ENTRY_WRITTEN)
        return entry->stage != AW_ENTRY_DROPPED;
    return writer->encoding->sign && writer->state == AW_RESPONSE_ACTIVE &&
           entry->response == writer->response_count;
}

static void sign(aw_writer *writer, aw_entry *entry, aw_str signature)
{
    if (!can_sign(writer, entry)) {
        aw_writer_lose(writer, AW_LOSS_SIGNATURE);
        return;
    }
    entry->is_signed = true;
    entry->signature_hash = aw_hash(writer->heap.seed, signature);
    aw_buf_set(&writer->heap, &entry->piece.signature, signature);
    if (entry->stage == AW_ENTRY_IDLE) {
        aw_line_join(writer, entry);
    } else if (entry->stage == AW_ENTRY_WRITTEN) {
        writer->encoding->sign(writer->encoder, &entry->piece);
        aw_buf_free(&writer->heap, &entry->piece.signature);
    }
}

static void add_redacted(aw_writer *writer, aw_str signature)
{
    if (!has_place(writer, AW_PIECE_REASONING) || writer->state != AW_RESPONSE_ACTIVE) {
        aw_writer_lose(writer, AW_LOSS_SIGNATURE);
        return;
    }
    aw_entry *entry = aw_entry_new(writer, AW_PIECE_REASONING);
    if (!entry)
        return;
    entry->piece.is_redacted = true;
    sign(writer, entry, signature);
    aw_line_end(writer, entry, AW_END_WHOLE);
    aw_entry_release(writer, entry);
}

void aw_writer_sign(aw_writer *writer, aw_entry *entry, aw_str signature)
{
    bool is_signed = entry && entry->is_signed;

    if (is_signed && entry->signature_hash == aw_hash(writer->heap.seed, signature))
        return;
    if (is_signed && entry->piece.kind != AW_PIECE_CALL)
        add_redacted(writer, signature);
    else
        sign(writer, entry, signature);
}

void aw_writer_sign_closed(aw_writer *writer, aw_str signature)
{
    if (!writer->awaiting_count) {
        add_redacted(writer, signature);
        return;
    }
    /* Signatures that come later than just behind their messages come in the order of those. */
    size_t place = writer->follows_reasoning ? writer->awaiting_count - 1 : 0;
    writer->follows_reasoning = false;
    sign(writer, writer->awaiting[place], signature);
    stop_awaiting(writer, place);
}
