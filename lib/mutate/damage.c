/* What faults and quirks share: the choice of a piece, and the edits to it. */
#include "mutate/mutate.h"

enum { TRIES = 32 };

static bool is_aimed_at(aw_aim aim, aw_change change, const aw_source_record *record)
{
    bool stops =
        change == AW_CHANGE_CUT || change == AW_CHANGE_RESET || change == AW_CHANGE_SERVER_ERROR;

    return aim == AW_AIM_CALL       ? record->call != 0
           : aim == AW_AIM_NO_DELTA ? !record->payload.data
           : aim == AW_AIM_UNNOTICED
               ? (stops ? record->starts_call : record->call && record->is_plain)
               : true;
}

/* Pieces are tried from the lowest rank up. A rank does not depend on the other pieces, so a change
 * stays where it is while shrinking takes those away. */
static uint64_t rank_of(const aw_mutator *mutator, aw_change change, const aw_variant_piece *piece)
{
    uint64_t tier = is_aimed_at(mutator->aim, change, piece->source) ? 0
                    : piece->source->call                            ? 1
                                                                     : 2;

    return tier << 62 | aw_dice_for(mutator, change, aw_place_of(mutator, piece)) >> 2;
}

void aw_change_once(aw_mutator *mutator, aw_change_recipe recipe)
{
    aw_change change = recipe.change;
    uint64_t lowest = 0;

    if (!(mutator->chosen & AW_CHANGE_BIT(change)))
        return;
    for (int i = 0; i < TRIES && !mutator->heap.failure; i++) {
        uint64_t best = UINT64_MAX;
        size_t at = SIZE_MAX;
        for (size_t next = 0; next < mutator->piece_count; next++) {
            const aw_variant_piece *piece = &mutator->pieces[next];
            uint64_t rank =
                !recipe.suits || recipe.suits(piece) ? rank_of(mutator, change, piece) : UINT64_MAX;
            if (rank >= lowest && rank < best) {
                best = rank;
                at = next;
            }
        }
        if (at == SIZE_MAX)
            return;
        const aw_source_record *source = mutator->pieces[at].source;
        lowest = best + 1;
        if (recipe.make(mutator, at, &best)) {
            aw_note_change(mutator, change, source);
            return;
        }
    }
}

static bool add_damage(aw_mutator *mutator, size_t at, aw_damage damage)
{
    aw_damage *kept = aw_arena_take(&mutator->heap, &mutator->arena, sizeof *kept);

    if (!kept)
        return false;
    *kept = damage;
    kept->next = mutator->pieces[at].damage;
    mutator->pieces[at].damage = kept;
    return true;
}

bool aw_replace(aw_mutator *mutator, size_t at, const aw_token *victim, aw_str replacement)
{
    return !mutator->heap.failure &&
           add_damage(mutator, at,
                      (aw_damage){victim ? victim->text : NULL, .replacement = replacement});
}

bool aw_add_member(aw_mutator *mutator, size_t at, const char *value, const char *key, aw_str json)
{
    aw_str start = aw_joined(mutator, AW_STR(",\""), aw_str_from(key), AW_STR("\":"));

    return add_damage(
        mutator, at,
        (aw_damage){value, aw_joined(mutator, start, json, AW_STR("")), .follows = true});
}

bool aw_insert_sample(aw_mutator *mutator, size_t at, aw_sample_record sample)
{
    aw_variant_piece piece = {.source = mutator->pieces[at].source, .event = sample.event};

    return sample.text && aw_insert_piece(mutator, at, piece) &&
           aw_replace(mutator, at, NULL, aw_str_from(sample.text));
}

aw_str aw_joined(aw_mutator *mutator, aw_str first, aw_str second, aw_str third)
{
    aw_buf *room = &mutator->scratch;

    aw_buf_set(&mutator->heap, room, first);
    aw_buf_append(&mutator->heap, room, second);
    aw_buf_append(&mutator->heap, room, third);
    return aw_arena_copy(&mutator->heap, &mutator->arena, aw_buf_view(room));
}
