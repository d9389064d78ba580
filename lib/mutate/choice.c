/* Chooses a variant's changes. Seeds in a row take the changes in turn, and each fault its aims in
 * turn, so that a short series leaves out none by bad luck. The rest is up to the dice. */
#include "mutate/mutate.h"

/* Of five seeds, the first is for a quirk, the second for legal changes, and three for faults. */
enum { ROUND = 5, QUIRK_SLOT = 0, LEGAL_SLOT = 1, FIRST_FAULT_SLOT = 2 };

/* Of that many rounds, each quirk gets three. Those left over go to the everyday faults. */
enum { ROUNDS = 40, TURNS_OF_A_QUIRK = 3 };

static const aw_change_set everyday =
    AW_CHANGE_BIT(AW_CHANGE_DROP) | AW_CHANGE_BIT(AW_CHANGE_BAD_JSON) |
    AW_CHANGE_BIT(AW_CHANGE_CUT) | AW_CHANGE_BIT(AW_CHANGE_UNFINISHED) |
    AW_CHANGE_BIT(AW_CHANGE_RESET);

static unsigned count_bits(aw_change_set set)
{
    return (unsigned)__builtin_popcountll(set);
}

/* The bit of `set` whose turn it is; none if it is empty. */
static aw_change_set in_turn(aw_change_set set, uint64_t turn)
{
    for (turn = set ? turn % count_bits(set) : 0; turn; turn--)
        set &= set - 1;
    return set & -set;
}

static aw_change_set pick_one(uint64_t *dice, aw_change_set set)
{
    return in_turn(set, aw_random_next(dice));
}

static aw_change_set pick_legal(uint64_t *dice, aw_change_set legal, uint64_t turn)
{
    aw_change_set picked = in_turn(legal, turn) | (aw_roll(dice, 2) ? legal & AW_DELIVERY : 0);

    for (size_t more = aw_roll(dice, 6); more; more--)
        picked |= pick_one(dice, aw_roll(dice, 3) ? legal : legal & AW_STRUCTURAL);
    return picked;
}

static void choose_faults(aw_mutator *mutator, uint64_t *dice, aw_change_set faults,
                          aw_change_set legal, uint64_t turn)
{
    uint64_t lap = turn / count_bits(faults);

    mutator->chosen = in_turn(faults, turn);
    mutator->aim = (aw_aim)(lap % AW_AIM_COUNT);
    /* A consumer that refuses one change hides what it makes of another, so most come alone. */
    if (lap % 3 != 2)
        return;
    if (aw_roll(dice, 2))
        mutator->chosen |= pick_one(dice, faults);
    if (aw_roll(dice, 2))
        mutator->chosen |= pick_legal(dice, legal, aw_random_next(dice));
}

/* What the stream's frames have no way to show. */
static aw_change_set ruled_out_by_framing(const aw_mutator *mutator)
{
    const aw_framing_methods *framing = aw_framings[mutator->records->framing];

    return (framing->fit ? AW_SPELLING | AW_CHANGE_BIT(AW_CHANGE_WRONG_TYPE) : 0) |
           (framing->state_length ? 0 : AW_CHANGE_BIT(AW_CHANGE_BAD_LENGTH)) |
           (framing->spoil_checksum ? 0 : AW_CHANGE_BIT(AW_CHANGE_BAD_CHECKSUM));
}

bool aw_choose_changes(aw_mutator *mutator, const aw_mutation_plan *plan, unsigned attempt)
{
    aw_change_set allowed = AW_ALL_CHANGES & ~plan->skipped & ~ruled_out_by_framing(mutator) &
                            ~(plan->over_http ? 0 : AW_DELIVERY);
    aw_change_set legal = allowed & ~aw_faults_of(mutator);
    aw_change_set faults = plan->legal ? 0 : allowed & ~legal & ~AW_QUIRKS;
    aw_change_set quirks = plan->legal ? 0 : allowed & mutator->rules->quirks;
    uint64_t round = plan->seed / ROUND;
    uint64_t slot = plan->seed % ROUND;
    uint64_t dice = plan->seed;

    dice = aw_random_next(&dice) + attempt;
    mutator->seed = aw_random_next(&dice);
    mutator->aim = AW_AIM_ANY;
    /* What did not fit gives its turn to any other. */
    uint64_t skip = attempt ? aw_random_next(&dice) : 0;
    bool is_quirks_turn = slot == QUIRK_SLOT && attempt < AW_ATTEMPTS / 2 &&
                          round % ROUNDS < (uint64_t)TURNS_OF_A_QUIRK * count_bits(quirks);

    if (quirks && (is_quirks_turn || !(faults | legal))) {
        aw_change_set quirk = in_turn(quirks, (is_quirks_turn ? round : plan->seed) + skip);
        /* Many need a call with several deltas. */
        mutator->chosen = quirk | (aw_roll(&dice, 2) ? legal & AW_CHANGE_BIT(AW_CHANGE_RECUT) : 0);
        return false;
    }
    if (!faults || (legal && slot == LEGAL_SLOT)) {
        mutator->chosen = pick_legal(&dice, legal, (faults ? round : plan->seed) + skip);
        return true;
    }
    if (slot >= FIRST_FAULT_SLOT)
        choose_faults(mutator, &dice, faults, legal,
                      round * (ROUND - FIRST_FAULT_SLOT) + slot - FIRST_FAULT_SLOT + skip);
    else
        choose_faults(mutator, &dice, faults & everyday && !attempt ? faults & everyday : faults,
                      legal, aw_random_next(&dice));
    return false;
}
