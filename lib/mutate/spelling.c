/* Spells a piece's JSON. It does without the JSON writer, since the spelling is the point. */
#include "mutate/mutate.h"

#include "base/utf8.h"

#include <inttypes.h>

typedef struct {
    bool on;
    bool used;
    uint64_t dice;
} habit;

typedef struct {
    aw_mutator *mutator;
    const aw_variant_piece *piece;
    aw_token *root;
    const aw_token *counter; /* NULL unless it gets a new number. */
    habit habits[AW_FIRST_FAULT];
} speller;

/* One of an object's members or of an array's items. A new member has only `text`; the one
 * that says that a string goes on has not even that. */
typedef struct {
    aw_token *key;
    aw_token *value;
    const char *text;
} entry;

static void put(speller *pen, aw_str text)
{
    aw_buf_append(&pen->mutator->heap, &pen->mutator->scratch, text);
}

/* Whether a habit shows this time, which is once in `odds`. */
static bool shows(speller *pen, aw_change change, size_t odds)
{
    habit *mine = &pen->habits[change];
    bool now = mine->on && aw_roll(&mine->dice, odds) == 0;

    mine->used |= now;
    return now;
}

static size_t pick(speller *pen, aw_change change, size_t bound)
{
    return aw_roll(&pen->habits[change].dice, bound);
}

static void put_gap(speller *pen)
{
    static const char *const spaces[] = {" ", "  ", "\t"};

    if (shows(pen, AW_CHANGE_SPACES, 3))
        put(pen, aw_str_from(spaces[pick(pen, AW_CHANGE_SPACES, AW_COUNT(spaces))]));
    if (shows(pen, AW_CHANGE_MULTI_LINE, 5))
        put(pen, AW_STR("\n"));
}

static void put_separator(speller *pen, aw_str written)
{
    put_gap(pen);
    put(pen, written);
    put_gap(pen);
}

/* Strings */

size_t aw_unit_length(aw_str raw)
{
    if (raw.data[0] == '\\')
        return raw.data[1] == 'u' ? 6 : 2;
    int len = raw.data[0] & 0x80 ? aw_utf8_measure(raw.data, aw_str_end(raw)) : 1;
    return len > 0 ? (size_t)len : 1;
}

void aw_append_escaped(aw_heap *heap, aw_buf *out, aw_str unit, bool upper_case)
{
    uint32_t point = (unsigned char)unit.data[0] & (unit.len > 1 ? 0x7FU >> unit.len : 0x7FU);

    for (size_t i = 1; i < unit.len; i++)
        point = point << 6 | ((unsigned char)unit.data[i] & 0x3FU);
    if (point > 0xFFFF) {
        aw_buf_printf(heap, out, upper_case ? "\\u%04X" : "\\u%04x", 0xD7C0 + (point >> 10));
        point = 0xDC00 + (point & 0x3FF);
    }
    aw_buf_printf(heap, out, upper_case ? "\\u%04X" : "\\u%04x", point);
}

static void respell(speller *pen, aw_str unit)
{
    char room[AW_PAD + 8];
    aw_str decoded = unit;

    if (unit.data[0] == '\\')
        decoded = (aw_str){room, aw_string_decode(unit, room)};
    bool needs_escape =
        (unsigned char)decoded.data[0] < ' ' || decoded.data[0] == '"' || decoded.data[0] == '\\';

    /* Half of a surrogate pair, or invalid UTF-8. */
    if (aw_str_is(decoded, "\xEF\xBF\xBD") || (decoded.len == 1 && decoded.data[0] & 0x80))
        put(pen, unit);
    else if (aw_str_is(unit, "/"))
        put(pen, AW_STR("\\/"));
    else if (unit.data[0] == '\\' && !needs_escape)
        put(pen, decoded);
    else
        aw_append_escaped(&pen->mutator->heap, &pen->mutator->scratch, decoded,
                          pick(pen, AW_CHANGE_ESCAPES, 2));
}

static void put_string(speller *pen, aw_str raw, bool verbatim)
{
    habit *escapes = &pen->habits[AW_CHANGE_ESCAPES];
    bool varied = escapes->on && !verbatim && aw_roll(&escapes->dice, 2);

    put(pen, AW_STR("\""));
    while (varied && raw.len) {
        aw_str unit = {raw.data, aw_unit_length(raw)};
        if (shows(pen, AW_CHANGE_ESCAPES, unit.len > 1 || unit.data[0] == '/' ? 2 : 12))
            respell(pen, unit);
        else
            put(pen, unit);
        raw = aw_str_skip(raw, unit.len);
    }
    put(pen, raw);
    put(pen, AW_STR("\""));
}

/* Containers */

static bool is_payload(const aw_variant_piece *piece, const aw_token *value)
{
    return value->text == piece->source->payload.data;
}

/* `value` is NULL for the whole piece. */
static const aw_damage *damage_to(const aw_variant_piece *piece, const aw_token *value)
{
    const aw_damage *damage = piece->damage;

    while (damage && damage->victim != (value ? value->text : NULL))
        damage = damage->next;
    return damage;
}

/* Whether `object` holds a payload that was cut, and must say that its string goes on. */
static bool must_continue(const speller *pen, aw_token *object)
{
    if (!pen->piece->continues || !pen->piece->source->is_continued)
        return false;
    for (aw_token *key = aw_tape_first_key(object); key; key = aw_tape_next_key(key))
        if (is_payload(pen->piece, key + 1))
            return true;
    return false;
}

static bool is_left_out(const speller *pen, aw_token *object, const aw_token *key)
{
    const aw_variant_piece *piece = pen->piece;
    const aw_damage *damage = damage_to(piece, key + 1);

    if (damage)
        return !damage->replacement.data;
    if (piece->continues && aw_key_is_among(key, pen->mutator->rules->continues) &&
        must_continue(pen, object))
        return true;
    return piece->number && object != pen->root &&
           aw_key_is_among(key, pen->mutator->rules->openers);
}

static void shuffle(speller *pen, entry *entries, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        size_t other = pick(pen, AW_CHANGE_KEY_ORDER, i);
        entry held = entries[other];
        entries[other] = entries[i - 1];
        entries[i - 1] = held;
        pen->habits[AW_CHANGE_KEY_ORDER].used |= other != i - 1;
    }
}

/* Returns how many there are. */
static size_t list_entries(speller *pen, aw_token *container, entry *entries)
{
    /* Some look like the protocol's own members to a consumer that searches the text. */
    static const char *const unknown[] = {
        "\"x_unknown\":null",
        "\"x_unknown\":\"caf\xC3\xA9 \xE2\x80\xA8 \xF0\x9F\x8D\xB5\"",
        "\"x_unknown\":[-1.5e3,true,{}]",
        "\"x_unknown\":{\"type\":\"error\",\"delta\":\"x\",\"id\":\"x\",\"arguments\":\"x\"}",
        "\"x_unknown\":\"}\\n\\ndata: [DONE] \\\"type\\\":\\\"error\\\"\"",
    };
    size_t count = 0;

    for (aw_token *item = aw_tape_first_item(container); item; item = aw_tape_next_item(item))
        entries[count++] = (entry){.value = item};
    for (aw_token *key = aw_tape_first_key(container); key; key = aw_tape_next_key(key))
        if (!is_left_out(pen, container, key))
            entries[count++] = (entry){key, key + 1, NULL};
    if (must_continue(pen, container))
        entries[count++] = (entry){0};
    if (container == pen->root && !pen->mutator->rules->refuses_unknown_keys &&
        !aw_tape_member(container, "x_unknown") && shows(pen, AW_CHANGE_UNKNOWN_KEYS, 1)) {
        size_t at = pick(pen, AW_CHANGE_UNKNOWN_KEYS, count + 1);
        memmove(entries + at + 1, entries + at, (count++ - at) * sizeof *entries);
        entries[at] =
            (entry){.text = unknown[pick(pen, AW_CHANGE_UNKNOWN_KEYS, AW_COUNT(unknown))]};
    }
    if (container->kind == AW_TOKEN_OBJECT && pen->habits[AW_CHANGE_KEY_ORDER].on)
        shuffle(pen, entries, count);
    return count;
}

static void put_container(speller *pen, aw_token *container);

/* `key` is NULL for an item of an array. */
static void put_value(speller *pen, const aw_token *key, aw_token *value)
{
    const aw_variant_piece *piece = pen->piece;
    const aw_mutation_rules *rules = pen->mutator->rules;
    const aw_damage *damage = damage_to(piece, value);

    if (damage && !damage->follows)
        put(pen, damage->replacement);
    else if (value == pen->counter)
        aw_buf_printf(&pen->mutator->heap, &pen->mutator->scratch, "%" PRIu32, piece->count);
    else if (value->kind == AW_TOKEN_STRING)
        put_string(pen,
                   piece->payload.data && is_payload(piece, value) ? piece->payload
                                                                   : aw_token_raw(value),
                   key && (aw_key_is_among(key, rules->verbatim) ||
                           (piece->source->is_free_text && aw_key_is_among(key, rules->payloads))));
    else if (aw_token_opens(value) && (!key || aw_key_is_among(key, rules->envelopes)))
        put_container(pen, value);
    else
        put(pen, aw_tape_json(value));
    if (damage && damage->follows)
        put(pen, damage->replacement);
}

/* The comma between a container's first two entries, with its white space as it was written. */
static aw_str comma_of(aw_token *container)
{
    aw_token *value =
        container->len > 1 ? container + 1 + (container[1].kind == AW_TOKEN_KEY) : NULL;
    aw_token *next = value ? aw_tape_after(value) : NULL;

    if (!next || next == container + container->len)
        return AW_STR(",");
    return aw_str_between(aw_str_end(aw_tape_json(value)),
                          next->kind == AW_TOKEN_KEY ? next->text - 1 : aw_tape_json(next).data);
}

static void put_container(speller *pen, aw_token *container)
{
    aw_mutator *mutator = pen->mutator;
    entry *entries =
        aw_realloc(&mutator->heap, NULL, ((size_t)container->len + 2) * sizeof *entries);
    size_t count = entries ? list_entries(pen, container, entries) : 0;
    bool is_object = container->kind == AW_TOKEN_OBJECT;

    put(pen, is_object ? AW_STR("{") : AW_STR("["));
    put_gap(pen);
    for (size_t i = 0; i < count; i++) {
        const entry *next = &entries[i];
        if (i)
            put_separator(pen, comma_of(container));
        if (next->key) {
            put_string(pen, aw_token_raw(next->key), false);
            put_separator(pen, aw_str_between(aw_str_end(aw_token_raw(next->key)) + 1,
                                              aw_tape_json(next->value).data));
        }
        if (next->value)
            put_value(pen, next->key, next->value);
        else if (next->text)
            put(pen, aw_str_from(next->text));
        else
            aw_buf_printf(&mutator->heap, &mutator->scratch, "\"%s\":true",
                          mutator->rules->continues[0]);
    }
    put_gap(pen);
    put(pen, is_object ? AW_STR("}") : AW_STR("]"));
    aw_free(&mutator->heap, entries);
}

aw_str aw_spell_piece(aw_mutator *mutator, const aw_variant_piece *piece)
{
    static const aw_change changes[] = {AW_CHANGE_KEY_ORDER, AW_CHANGE_ESCAPES, AW_CHANGE_SPACES,
                                        AW_CHANGE_UNKNOWN_KEYS, AW_CHANGE_MULTI_LINE};
    const aw_source_record *source = piece->source;
    bool has_new_count = source->has_counter && mutator->renumbered;
    bool changed = piece->payload.data || piece->damage || has_new_count;
    bool has_habit = false;

    if (damage_to(piece, NULL))
        return damage_to(piece, NULL)->replacement;
    if (!source->is_object)
        return AW_NO_STR;
    speller pen = {.mutator = mutator, .piece = piece};
    for (size_t i = 0; i < AW_COUNT(changes); i++) {
        habit *next = &pen.habits[changes[i]];
        has_habit |= next->on = aw_change_applies(mutator, changes[i], piece, &next->dice);
    }
    /* Without a blank line, only its being on one line tells where an event ends. */
    pen.habits[AW_CHANGE_MULTI_LINE].on &= (piece->frame ? piece->frame : source)->is_closed;
    pen.root = changed || has_habit ? aw_parse_record(mutator, source) : NULL;
    if (!pen.root)
        return AW_NO_STR;
    pen.counter = has_new_count ? aw_counter_in(mutator->rules, pen.root) : NULL;
    mutator->scratch.len = 0;
    put_container(&pen, pen.root);
    for (size_t i = 0; i < AW_COUNT(changes); i++) {
        if (pen.habits[changes[i]].used)
            aw_note_change(mutator, changes[i], source);
        changed |= pen.habits[changes[i]].used;
    }
    return changed ? aw_buf_view(&mutator->scratch) : AW_NO_STR;
}
