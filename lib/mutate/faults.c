/* The faults. Each is made once in a variant. */
#include "mutate/mutate.h"

enum { LONG_STRING = 100000, DEEP_NESTING = 10000 };

#define PICK(dice, list) aw_str_from((list)[aw_roll(dice, AW_COUNT(list))])

static bool drop(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    aw_remove_piece(mutator, at);
    return true;
}

static bool send_twice(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    aw_variant_piece copy = mutator->pieces[at];
    size_t later = aw_roll(dice, 2) ? 0 : aw_roll(dice, mutator->piece_count - at);

    copy.frame = NULL;
    return aw_insert_piece(mutator, at + later, copy);
}

static bool swap(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    size_t other = aw_roll(dice, 2) ? at + 1 : aw_roll(dice, mutator->piece_count);
    aw_variant_piece held = mutator->pieces[at];

    if (other == at || other == mutator->piece_count)
        return false;
    mutator->pieces[at] = mutator->pieces[other];
    mutator->pieces[other] = held;
    return true;
}

static bool add_noise(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const noises[] = {"",
                                         "[DONE]",
                                         "null",
                                         "[]",
                                         "{}",
                                         "42",
                                         "\"text\"",
                                         "Warning: this is a log line",
                                         "<html>502 Bad Gateway</html>"};
    aw_variant_piece noise = {.source = mutator->pieces[at].source};

    return aw_insert_piece(mutator, at, noise) && aw_replace(mutator, at, NULL, PICK(dice, noises));
}

static bool names_something(const aw_token *key)
{
    aw_str name = aw_token_raw(key);

    return aw_str_is(name, "id") || aw_str_is(name, "index") ||
           aw_str_ends_with(name, AW_STR("Id")) || aw_str_ends_with(name, AW_STR("_id")) ||
           aw_str_ends_with(name, AW_STR("Index")) || aw_str_ends_with(name, AW_STR("_index"));
}

static bool holds_string(const aw_token *key)
{
    return key[1].kind == AW_TOKEN_STRING;
}

static bool names_type(const aw_token *key)
{
    return aw_key_is_among(key, AW_KEYS("type", "object", "role")) && holds_string(key);
}

/* Picks a value of the envelope whose key fits; `fits` may be NULL. Returns NULL if none does. */
static const aw_token *pick_victim(aw_mutator *mutator, size_t at, uint64_t *dice,
                                   bool (*fits)(const aw_token *key))
{
    const aw_variant_piece *piece = &mutator->pieces[at];
    const aw_token *victim = NULL;
    size_t seen = 0;

    /* A later piece lacks some of the members. */
    if (piece->damage || piece->number)
        return NULL;
    aw_list_members(mutator, aw_parse_record(mutator, piece->source));
    for (size_t i = 0; i < mutator->member_count; i++)
        if ((!fits || fits(mutator->members[i].key)) && aw_roll(dice, ++seen) == 0)
            victim = mutator->members[i].key + 1;
    return victim;
}

static bool change_type(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const values[] = {
        [AW_TOKEN_NULL] = "null", [AW_TOKEN_FALSE] = "null",   [AW_TOKEN_TRUE] = "true",
        [AW_TOKEN_NUMBER] = "7",  [AW_TOKEN_STRING] = "\"7\"", [AW_TOKEN_ARRAY] = "[null]",
        [AW_TOKEN_OBJECT] = "{}"};
    const aw_token *victim = pick_victim(mutator, at, dice, NULL);

    if (!victim)
        return false;
    unsigned old = victim->kind == AW_TOKEN_FALSE ? AW_TOKEN_TRUE : victim->kind;
    aw_str replacement;
    do
        replacement = PICK(dice, values);
    while (aw_str_is(replacement, values[old]));
    return aw_replace(mutator, at, victim, replacement);
}

static bool remove_key(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    const aw_token *victim = pick_victim(mutator, at, dice, NULL);

    return victim && aw_replace(mutator, at, victim, AW_NO_STR);
}

static bool change_id(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const ids[] = {"\"no-such-id\"", "\"no-such-id\"", "\"\"", "\"__proto__\""};
    static const char *const indexes[] = {"99", "-1", "4294967296"};
    const aw_token *victim = pick_victim(mutator, at, dice, names_something);

    return victim &&
           aw_replace(mutator, at, victim,
                      victim->kind == AW_TOKEN_NUMBER ? PICK(dice, indexes) : PICK(dice, ids));
}

static bool change_event(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const types[] = {"\"no_such_type\"", "\"\"", "\"constructor\""};
    const aw_token *victim = pick_victim(mutator, at, dice, names_type);

    return victim && aw_replace(mutator, at, victim, PICK(dice, types));
}

/* `count` of each of two bytes. */
static aw_str runs_of(aw_mutator *mutator, char first, char second, size_t count, bool quoted)
{
    char *text = aw_arena_take(&mutator->heap, &mutator->arena, 2 * count);

    if (!text)
        return AW_NO_STR;
    memset(text, first, count);
    memset(text + count, second, count);
    if (quoted)
        text[0] = text[2 * count - 1] = '"';
    return (aw_str){text, 2 * count};
}

static aw_str extreme_value(aw_mutator *mutator, const aw_token *victim, uint64_t *dice)
{
    static const char *const numbers[] = {"1e999999999", "-9223372036854775809", "2147483648",
                                          "0.5"};
    static const char *const strings[] = {"\"a\\u0000b\"", "\"\\ud83d\"", "\"\\u001b[31m%s%n\""};

    if (victim->kind == AW_TOKEN_NUMBER)
        return PICK(dice, numbers);
    if (victim->kind != AW_TOKEN_STRING || aw_roll(dice, 5) == 0)
        return runs_of(mutator, '[', ']', DEEP_NESTING, false);
    if (aw_roll(dice, 3) == 0)
        return runs_of(mutator, '[', 'a', LONG_STRING / 2, true);
    return PICK(dice, strings);
}

static bool make_extreme(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    const aw_token *victim = pick_victim(mutator, at, dice, NULL);

    return victim && aw_replace(mutator, at, victim, extreme_value(mutator, victim, dice));
}

/* `text` with `removed` bytes at `at` replaced. */
static aw_str spliced(aw_mutator *mutator, aw_str text, size_t at, size_t removed, aw_str added)
{
    return aw_joined(mutator, (aw_str){text.data, at}, added, aw_str_skip(text, at + removed));
}

static bool break_utf8(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const flaws[] = {"\xFF", "\x80", "\xC0\xAF", "\xE2\x82", "\xED\xA0\xBD"};
    const aw_token *victim = pick_victim(mutator, at, dice, holds_string);

    if (!victim)
        return false;
    aw_str raw = aw_token_raw(victim);
    size_t place = 0;
    for (size_t goal = aw_roll(dice, raw.len + 1); place < goal;)
        place += aw_unit_length(aw_str_skip(raw, place));
    return aw_replace(
        mutator, at, victim,
        spliced(mutator, (aw_str){raw.data - 1, raw.len + 2}, 1 + place, 0, PICK(dice, flaws)));
}

static bool break_json(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    static const char *const endings[] = {"", ",}", "]", "}}"};
    const aw_variant_piece *piece = &mutator->pieces[at];
    aw_str text = aw_tape_json(aw_parse_record(mutator, piece->source));

    if (!text.data || piece->damage)
        return false;
    size_t place = 1 + aw_roll(dice, text.len - 1);
    if (aw_roll(dice, 3) == 0)
        text = spliced(mutator, text, text.len - 1, 1, PICK(dice, endings));
    else if (aw_roll(dice, 2))
        text = spliced(mutator, text, place, 0, AW_STR("\x01"));
    else
        text.len = place;
    return aw_replace(mutator, at, NULL, text);
}

static bool fail_midway(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    if (!at || !aw_insert_sample(mutator, at, mutator->rules->error_record))
        return false;
    mutator->piece_count = at + 1;
    return true;
}

/* The call's text stops inside this delta, and the stream goes on as if it were whole. */
static bool leave_unfinished(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    aw_variant_piece *pieces = mutator->pieces;
    aw_str text = aw_payload_of(&pieces[at]);
    size_t kept = at + 1;
    size_t len = 0;

    if (!text.len || pieces[at].source->is_free_text || pieces[at].source->is_continued)
        return false;
    for (size_t goal = aw_roll(dice, text.len), next;
         (next = len + aw_unit_length(aw_str_skip(text, len))) <= goal;)
        len = next;
    pieces[at].payload = (aw_str){text.data, len};
    for (size_t i = kept; i < mutator->piece_count; i++)
        if (!aw_is_call_delta(&pieces[i]) || pieces[i].source->call != pieces[at].source->call)
            pieces[kept++] = pieces[i];
    mutator->piece_count = kept;
    return true;
}

/* Of what lies between this delta and the finish reason, only the end of its call stays. */
static bool reach_limit(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    const aw_mutation_rules *rules = mutator->rules;
    aw_variant_piece *pieces = mutator->pieces;
    uint32_t call = pieces[at].source->call;
    size_t finish = at;

    while (finish < mutator->piece_count && !pieces[finish].source->has_finish)
        finish++;
    if (!rules->limit_reason || finish == mutator->piece_count ||
        !leave_unfinished(mutator, at, dice))
        return false;
    for (finish = at; !pieces[finish].source->has_finish;)
        finish++;
    aw_replace(mutator, finish, aw_member_at(mutator, pieces[finish].source, rules->finish),
               aw_str_from(rules->limit_reason));
    size_t kept = at + 1;
    for (size_t i = at + 1; i < mutator->piece_count; i++)
        if (i >= finish || (pieces[i].source->ends_call && pieces[i].source->call == call))
            pieces[kept++] = pieces[i];
    mutator->piece_count = kept;
    return true;
}

/* What a gateway passes on when it tries again in the middle of a reply. */
static bool start_again(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    if (!at || !AW_RESERVE(&mutator->heap, mutator->pieces, mutator->piece_capacity,
                           mutator->piece_count + at))
        return false;
    memmove(mutator->pieces + at, mutator->pieces, mutator->piece_count * sizeof *mutator->pieces);
    mutator->piece_count += at;
    return true;
}

/* aw_spoil_bytes() then cuts the piece that this leaves last. */
static bool stop_short(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    mutator->piece_count = at + 1;
    return true;
}

/* These two are carried out when the piece is framed. */
static bool misstate_length(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    return mutator->pieces[at].has_bad_length =
               aw_framings[mutator->pieces[at].source->framing]->state_length;
}

static bool spoil_checksum(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    return mutator->pieces[at].has_bad_checksum =
               aw_framings[mutator->pieces[at].source->framing]->spoil_checksum;
}

void aw_spoil_pieces(aw_mutator *mutator)
{
    /* Those that end the stream come last. */
    static const aw_change_recipe faults[] = {
        {AW_CHANGE_TOKEN_LIMIT, reach_limit, aw_is_call_delta},
        {AW_CHANGE_UNFINISHED, leave_unfinished, aw_is_call_delta},
        {AW_CHANGE_DROP, drop, NULL},
        {AW_CHANGE_DOUBLE, send_twice, NULL},
        {AW_CHANGE_SWAP, swap, NULL},
        {AW_CHANGE_NOISE, add_noise, NULL},
        {AW_CHANGE_WRONG_TYPE, change_type, NULL},
        {AW_CHANGE_MISSING_KEY, remove_key, NULL},
        {AW_CHANGE_UNKNOWN_ID, change_id, NULL},
        {AW_CHANGE_UNKNOWN_EVENT, change_event, NULL},
        {AW_CHANGE_EXTREME, make_extreme, NULL},
        {AW_CHANGE_BAD_UTF8, break_utf8, NULL},
        {AW_CHANGE_BAD_JSON, break_json, NULL},
        {AW_CHANGE_BAD_LENGTH, misstate_length, NULL},
        {AW_CHANGE_BAD_CHECKSUM, spoil_checksum, NULL},
        {AW_CHANGE_RESTART, start_again, NULL},
        {AW_CHANGE_SERVER_ERROR, fail_midway, NULL},
        {AW_CHANGE_CUT, stop_short, NULL},
        {AW_CHANGE_RESET, stop_short, NULL},
    };

    for (size_t i = 0; i < AW_COUNT(faults); i++)
        aw_change_once(mutator, faults[i]);
}

void aw_spoil_bytes(aw_mutator *mutator)
{
    uint64_t dice = aw_dice_for(mutator, AW_CHANGE_CUT, 0);
    aw_buf *bytes = &mutator->bytes;
    size_t start = mutator->last_piece_start;

    if (!(mutator->made[AW_CHANGE_CUT].count || mutator->made[AW_CHANGE_RESET].count) ||
        bytes->len <= start)
        return;
    /* Half fall between events, where no syntax error gives them away. */
    bytes->len = start + (aw_roll(&dice, 2) ? 0 : aw_roll(&dice, bytes->len - start));
    if (mutator->break_count && mutator->breaks[mutator->break_count - 1] >= bytes->len) {
        mutator->break_count--;
        mutator->made[AW_CHANGE_PIECES].count--;
    }
}
