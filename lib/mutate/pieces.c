/* The legal changes to which records there are: deltas merged and cut, and calls interleaved. */
#include "mutate/mutate.h"

enum { MOST_PIECES = 64, FARTHEST_MOVE = 200 };

bool aw_insert_piece(aw_mutator *mutator, size_t at, aw_variant_piece piece)
{
    if (!AW_RESERVE(&mutator->heap, mutator->pieces, mutator->piece_capacity,
                    mutator->piece_count + 1))
        return false;
    aw_variant_piece *room = mutator->pieces + at;
    memmove(room + 1, room, (mutator->piece_count++ - at) * sizeof *room);
    *room = piece;
    return true;
}

void aw_remove_piece(aw_mutator *mutator, size_t at)
{
    aw_variant_piece *piece = &mutator->pieces[at];

    memmove(piece, piece + 1, (--mutator->piece_count - at) * sizeof *piece);
}

static bool only_separates(aw_str tail)
{
    tail = aw_str_trim(tail);
    return !tail.len || aw_str_is(tail, ",");
}

/* `second` is the record after `first`. */
static bool can_merge(const aw_source_record *first, const aw_source_record *second)
{
    return second->payload.data && first->target == second->target && !second->opens &&
           !second->dropped && !second->frozen && only_separates(aw_tail_of(first)) &&
           first->framing == second->framing && first->event == second->event &&
           (!first->is_continued || second->stays_in_string);
}

/* The merged piece has the frame of its last record, whose SSE id then covers it all. */
static void merge(aw_mutator *mutator, aw_variant_piece *piece)
{
    const aw_source_record *last = &mutator->records[mutator->record_count - 1];
    aw_buf *joined = &mutator->scratch;
    uint64_t dice;

    if (!piece->source->payload.data || !aw_change_applies(mutator, AW_CHANGE_MERGE, piece, &dice))
        return;
    aw_buf_set(&mutator->heap, joined, piece->source->payload);
    for (size_t more = aw_roll(&dice, 4) ? 1 + aw_roll(&dice, 3) : SIZE_MAX;
         more && piece->frame < last && can_merge(piece->frame, piece->frame + 1); more--)
        aw_buf_append(&mutator->heap, joined, (++piece->frame)->payload);
    if (piece->frame == piece->source)
        return;
    piece->payload = aw_arena_copy(&mutator->heap, &mutator->arena, aw_buf_view(joined));
    aw_note_change(mutator, AW_CHANGE_MERGE, piece->source);
}

/* Spells the characters that take two UTF-16 units as two escapes, so that a cut can part them. */
static aw_str expose_surrogates(aw_mutator *mutator, aw_str raw)
{
    aw_buf *spelt = &mutator->scratch;

    for (spelt->len = 0; raw.len;) {
        aw_str unit = {raw.data, aw_unit_length(raw)};
        if (unit.len == 4)
            aw_append_escaped(&mutator->heap, spelt, unit, false);
        else
            aw_buf_append(&mutator->heap, spelt, unit);
        raw = aw_str_skip(raw, unit.len);
    }
    return aw_arena_copy(&mutator->heap, &mutator->arena, aw_buf_view(spelt));
}

/* After a backslash of the arguments, or after the first half of a surrogate pair. */
static bool invites_bad_join(aw_str unit)
{
    return aw_str_is(unit, "\\\\") ||
           (unit.len == 6 && strchr("dD", unit.data[2]) && strchr("89abAB", unit.data[3]));
}

static void recut(aw_mutator *mutator, aw_variant_piece *piece)
{
    const aw_source_record *source = piece->source;
    uint64_t dice;

    if (!source->payload.data || !aw_change_applies(mutator, AW_CHANGE_RECUT, piece, &dice))
        return;
    aw_str rest = aw_payload_of(piece);
    if (!source->is_free_text && !source->is_verbatim && !aw_framings[source->framing]->fit)
        rest = expose_surrogates(mutator, rest);
    size_t odds = 1 + rest.len / (1 + aw_roll(&dice, aw_roll(&dice, 4) ? 4 : MOST_PIECES));

    for (size_t len = 0; len < rest.len && piece->number < MOST_PIECES;) {
        aw_str unit = {rest.data + len, aw_unit_length(aw_str_skip(rest, len))};
        len += unit.len;
        if (len == rest.len || aw_roll(&dice, invites_bad_join(unit) && odds > 2 ? 2 : odds))
            continue;
        aw_insert_piece(mutator, mutator->piece_count,
                        (aw_variant_piece){.source = source,
                                           .payload = {rest.data, len},
                                           .number = piece->number++,
                                           .continues = true});
        piece->payload = rest = aw_str_skip(rest, len);
        len = 0;
    }
    if (piece->number)
        aw_note_change(mutator, AW_CHANGE_RECUT, source);
}

static bool is_movable(const aw_variant_piece *piece)
{
    return piece->source->owner && (!piece->frame || piece->frame->owner);
}

/* Consumers act when a call starts and when it ends, so each of the two keeps its order. */
static bool can_overtake(const aw_variant_piece *later, const aw_variant_piece *earlier)
{
    const aw_source_record *a = earlier->source;
    const aw_source_record *b = later->source;

    return is_movable(earlier) && a->owner != b->owner && a->call != b->call &&
           !(aw_starts_call(earlier) && aw_starts_call(later)) && !(a->ends_call && b->ends_call);
}

static void interleave(aw_mutator *mutator, size_t at)
{
    aw_variant_piece *pieces = mutator->pieces;
    aw_variant_piece moved = pieces[at];
    size_t room = 0;
    uint64_t dice;

    if (!moved.source->call || !is_movable(&moved) ||
        !aw_change_applies(mutator, AW_CHANGE_INTERLEAVE, &moved, &dice))
        return;
    while (room < at && room < FARTHEST_MOVE && can_overtake(&moved, &pieces[at - room - 1]))
        room++;
    /* The farther one goes, the more room it leaves to the rest of its call. */
    size_t distance = room ? room - aw_roll(&dice, room < 4 ? room : 4) : 0;
    memmove(pieces + at - distance + 1, pieces + at - distance, distance * sizeof moved);
    pieces[at - distance] = moved;
    if (distance)
        aw_note_change(mutator, AW_CHANGE_INTERLEAVE, moved.source);
}

void aw_renumber_pieces(aw_mutator *mutator)
{
    int64_t next = 0;

    mutator->renumbered |= mutator->made[AW_CHANGE_RECUT].count ||
                           mutator->made[AW_CHANGE_MERGE].count ||
                           mutator->made[AW_CHANGE_INTERLEAVE].count || mutator->chosen & AW_QUIRKS;
    for (size_t i = 0; mutator->renumbered && i < mutator->piece_count; i++) {
        aw_variant_piece *piece = &mutator->pieces[i];
        if (piece->source->restarts_count && !piece->number)
            aw_tape_int(aw_counter_in(mutator->rules, aw_parse_record(mutator, piece->source)),
                        &next);
        if (piece->source->has_counter)
            piece->count = (uint32_t)next++;
    }
}

void aw_lay_out_pieces(aw_mutator *mutator)
{
    const aw_source_record *end = mutator->records + mutator->record_count;

    mutator->piece_count = 0;
    mutator->renumbered = false;
    for (const aw_source_record *record = mutator->records; record < end; record++) {
        aw_variant_piece piece = {.source = record, .frame = record};
        mutator->renumbered |= record->dropped;
        if (record->dropped)
            continue;
        merge(mutator, &piece);
        recut(mutator, &piece);
        aw_insert_piece(mutator, mutator->piece_count, piece);
        record = piece.frame;
    }
    for (size_t at = 0; at < mutator->piece_count; at++)
        interleave(mutator, at);
}
