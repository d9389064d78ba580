/* Puts the frames around a variant's pieces, and varies them. */
#include "mutate/mutate.h"

#include "base/utf8.h"

/* Text that `is_new` has LFs, which become the stream's own line ends. */
static void put(aw_mutator *mutator, aw_str text, bool is_new)
{
    aw_str line_end = mutator->new_line_end;
    size_t start = 0;

    if (!line_end.data && is_new && text.len && mutator->line_end.data[0] == '\r' &&
        memchr(text.data, '\n', text.len))
        line_end = mutator->line_end;
    for (size_t at = 0; line_end.data && at < text.len; at++) {
        if (text.data[at] != '\r' && text.data[at] != '\n')
            continue;
        aw_buf_append(&mutator->heap, &mutator->bytes, (aw_str){text.data + start, at - start});
        aw_buf_append(&mutator->heap, &mutator->bytes, line_end);
        if (mutator->new_line_end.data)
            aw_note_change(mutator, AW_CHANGE_LINE_ENDS, NULL);
        at += aw_str_starts_with(aw_str_skip(text, at), AW_STR("\r\n"));
        start = at + 1;
    }
    aw_buf_append(&mutator->heap, &mutator->bytes, aw_str_skip(text, start));
}

static void put_comment(aw_mutator *mutator, const aw_variant_piece *piece)
{
    static const char *const comments[] = {":\n", ": keep-alive\n", ":{}\n", ": data: [DONE]\n"};
    uint64_t dice;

    if (!aw_change_applies(mutator, AW_CHANGE_COMMENTS, piece, &dice))
        return;
    put(mutator, aw_str_from(comments[aw_roll(&dice, AW_COUNT(comments))]), true);
    if (aw_roll(&dice, 2))
        put(mutator, AW_STR("\n"), true);
    aw_note_change(mutator, AW_CHANGE_COMMENTS, piece->source);
}

typedef struct {
    aw_str lead, body, tail;
} framed_text;

/* A new frame around `text`, until the next is made. */
static framed_text wrap(aw_mutator *mutator, const aw_variant_piece *piece, aw_str text, aw_str id)
{
    const aw_source_record *source = piece->source;
    aw_record record = {text, .event = source->event ? *source->event : AW_NO_STR, .id = id};

    if (source->event && piece->event)
        record.event = *piece->event ? aw_str_from(piece->event) : AW_NO_STR;
    mutator->wrapped.len = 0;
    aw_span body = aw_framings[source->framing]->wrap(&mutator->heap, &mutator->wrapped, &record);
    aw_str all = aw_buf_view(&mutator->wrapped);
    return (framed_text){{all.data, body.start},
                         {all.data + body.start, body.len},
                         aw_str_skip(all, body.start + body.len)};
}

/* What SSE lets vary before an event's data. */
static void put_sse_lead(aw_mutator *mutator, const aw_variant_piece *piece, aw_str lead)
{
    uint64_t dice;

    put_comment(mutator, piece);
    /* The space after the colon is optional. */
    if (piece->source->is_object && aw_str_ends_with(lead, AW_STR("data: ")) &&
        aw_change_applies(mutator, AW_CHANGE_SPACES, piece, &dice) && aw_roll(&dice, 2)) {
        aw_note_change(mutator, AW_CHANGE_SPACES, piece->source);
        lead.len--;
    }
    put(mutator, lead, !piece->frame);
}

/* The piece's frame is the last `len` bytes that were written. */
static void spoil_frame(aw_mutator *mutator, const aw_variant_piece *piece, size_t len)
{
    const aw_framing_methods *framing = aw_framings[piece->source->framing];
    const uint64_t lengths[] = {len - 1, len + 1, len / 2, len * 2, 0, INT32_MAX, UINT32_MAX};
    char *frame = mutator->bytes.data + mutator->bytes.len - len;
    uint64_t dice = aw_dice_for(mutator, AW_CHANGE_BAD_LENGTH, 1);

    if (piece->has_bad_length)
        framing->state_length(frame, lengths[aw_roll(&dice, AW_COUNT(lengths))]);
    if (piece->has_bad_checksum)
        framing->spoil_checksum(frame, len, aw_random_next(&dice));
}

static void put_piece(aw_mutator *mutator, const aw_variant_piece *piece)
{
    const aw_source_record *source = piece->source;
    const aw_source_record *frame = piece->frame;
    aw_str text = aw_spell_piece(mutator, piece);
    bool is_sse = source->framing == AW_FRAMING_SSE;
    framed_text made = {0};

    /* A binary frame states its length, and so is made anew as a whole. */
    if (text.data && aw_framing_is_binary(source->framing)) {
        wrap(mutator, piece, text, frame && frame->unwrapped ? frame->unwrapped->id : AW_NO_STR);
        text = aw_buf_view(&mutator->wrapped);
    } else if (is_sse && text.data) {
        made = wrap(mutator, piece, text, AW_NO_STR);
    } else if (!frame && !aw_framing_is_binary(source->framing)) {
        made = wrap(mutator, piece, AW_STR(""), AW_NO_STR);
    }
    if (is_sse) {
        put_sse_lead(mutator, piece, frame ? aw_lead_of(frame) : made.lead);
        put(mutator, text.data ? made.body : source->body, text.data);
    } else { /* Its line ends may lie inside arguments, and so must stay. */
        text = text.data ? text : source->body;
        if (aw_buf_append(&mutator->heap, &mutator->bytes, text) && !mutator->heap.failure &&
            (piece->has_bad_length || piece->has_bad_checksum))
            spoil_frame(mutator, piece, text.len);
    }
    put(mutator, frame ? aw_tail_of(frame) : made.tail, !frame);
}

/* Where a careless consumer goes wrong if a read ends: inside a character, or inside a line end. */
static bool is_awkward_place(const char *at, bool in_character)
{
    return in_character ? (*at & 0xC0) == 0x80 : *at == '\n' && (at[-1] == '\r' || at[-1] == '\n');
}

/* Breaks the piece that was written last, at one such place or else anywhere. */
static void add_break(aw_mutator *mutator, const aw_variant_piece *piece)
{
    aw_str text = aw_str_skip(aw_buf_view(&mutator->bytes), mutator->last_piece_start);
    uint64_t dice = aw_dice_for(mutator, AW_CHANGE_PIECES, aw_place_of(mutator, piece));

    if (!(mutator->chosen & AW_CHANGE_BIT(AW_CHANGE_PIECES)) || piece->source->frozen ||
        text.len < 2 || mutator->break_count == AW_MOST_BREAKS)
        return;
    size_t place = 1 + aw_roll(&dice, text.len - 1);
    size_t seen = 0;
    for (int in_character = 1, last = (int)aw_roll(&dice, 2); !seen && in_character >= last;
         in_character--)
        for (size_t at = 1; at < text.len; at++)
            if (is_awkward_place(text.data + at, in_character) && aw_roll(&dice, ++seen) == 0)
                place = at;
    /* Each break costs a pause, so a long stream gets few. Characters are rare, and get more. */
    size_t share =
        is_awkward_place(text.data + place, true) ? 8 * AW_MOST_BREAKS : AW_MOST_BREAKS / 2;
    if (aw_roll(&dice, mutator->record_count) >= share)
        return;
    mutator->breaks[mutator->break_count++] = mutator->last_piece_start + place;
    aw_note_change(mutator, AW_CHANGE_PIECES, piece->source);
}

static bool is_all_sse(const aw_mutator *mutator)
{
    for (size_t i = 0; i < mutator->record_count; i++)
        if (mutator->records[i].framing != AW_FRAMING_SSE)
            return false;
    return true;
}

static aw_str pick_line_end(const aw_mutator *mutator)
{
    /* Only SSE has the last. */
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    uint64_t dice = aw_dice_for(mutator, AW_CHANGE_LINE_ENDS, 0);
    size_t count = is_all_sse(mutator) ? 3 : 2;
    size_t chosen = aw_roll(&dice, count);

    return aw_str_from(ends[(chosen + aw_str_is(mutator->line_end, ends[chosen])) % count]);
}

void aw_write_pieces(aw_mutator *mutator)
{
    mutator->bytes.len = mutator->break_count = mutator->last_piece_start = 0;
    mutator->new_line_end = mutator->chosen & AW_CHANGE_BIT(AW_CHANGE_LINE_ENDS) &&
                                    !aw_framing_is_binary(mutator->records->framing)
                                ? pick_line_end(mutator)
                                : AW_NO_STR;
    /* SSE allows one. JSON does not. */
    if (mutator->chosen & AW_CHANGE_BIT(AW_CHANGE_BOM) && is_all_sse(mutator) &&
        !aw_str_starts_with(mutator->head, AW_STR(AW_BOM))) {
        put(mutator, AW_STR(AW_BOM), false);
        aw_note_change(mutator, AW_CHANGE_BOM, NULL);
    }
    put(mutator, mutator->head, false);
    for (size_t i = 0; i < mutator->piece_count; i++) {
        mutator->last_piece_start = mutator->bytes.len;
        put_piece(mutator, &mutator->pieces[i]);
        add_break(mutator, &mutator->pieces[i]);
    }
}
