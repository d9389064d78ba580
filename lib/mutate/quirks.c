/* What real servers do, though their protocol does not allow it. A dialect's rules say which of
 * these its servers do, and where its records keep what they touch. */
#include "mutate/mutate.h"

#include <inttypes.h>
#include <stdio.h>

/* Restating a call's text in each delta takes the square of its length. */
enum { MOST_RESTATED = 4 * 1024 * 1024 };

/* The pieces of a call */

static bool is_delta_of(const aw_mutator *mutator, size_t at, uint32_t call)
{
    return mutator->pieces[at].source->call == call && aw_is_call_delta(&mutator->pieces[at]);
}

/* The first delta from `from` on of the call that starts at `start`; `piece_count` if none. */
static size_t next_delta(const aw_mutator *mutator, size_t start, size_t from)
{
    uint32_t call = mutator->pieces[start].source->call;

    while (from < mutator->piece_count && !is_delta_of(mutator, from, call))
        from++;
    return from;
}

static bool find_delta(const aw_mutator *mutator, size_t start, size_t *at)
{
    *at = next_delta(mutator, start, *at);
    return *at < mutator->piece_count;
}

/* `start` itself if none follows it. */
static size_t last_delta(const aw_mutator *mutator, size_t start)
{
    size_t last = start;

    for (size_t at = start + 1; find_delta(mutator, start, &at); at++)
        last = at;
    return last;
}

/* The piece that closes the call; `piece_count` if none does. */
static size_t end_of_call(const aw_mutator *mutator, size_t start)
{
    uint32_t call = mutator->pieces[start].source->call;
    size_t at = start;

    for (; at < mutator->piece_count; at++) {
        const aw_source_record *source = mutator->pieces[at].source;
        if (source->ends_call && (source->call == call || source->has_finish))
            break;
    }
    return at;
}

/* The inside of a string that holds all its deltas, in the scratch buffer. */
static aw_str joined_deltas(aw_mutator *mutator, size_t start)
{
    mutator->scratch.len = 0;
    for (size_t at = start; find_delta(mutator, start, &at); at++)
        aw_buf_append(&mutator->heap, &mutator->scratch, aw_payload_of(&mutator->pieces[at]));
    return aw_buf_view(&mutator->scratch);
}

static aw_str whole_text(aw_mutator *mutator, size_t start)
{
    return aw_arena_copy(&mutator->heap, &mutator->arena, joined_deltas(mutator, start));
}

/* Removes its deltas from `from` on. */
static void remove_deltas(aw_mutator *mutator, size_t start, size_t from)
{
    uint32_t call = mutator->pieces[start].source->call;
    size_t kept = from;

    for (size_t at = from; at < mutator->piece_count; at++)
        if (!is_delta_of(mutator, at, call))
            mutator->pieces[kept++] = mutator->pieces[at];
    mutator->piece_count = kept;
}

/* Puts a copy of the piece at `from`, in a new frame, before the one at `to`. */
static bool copy_piece(aw_mutator *mutator, size_t from, size_t to)
{
    aw_variant_piece copy = mutator->pieces[from];

    copy.frame = NULL;
    return aw_insert_piece(mutator, to, copy);
}

static aw_token *member_of(aw_mutator *mutator, size_t at, aw_member_place place)
{
    return aw_member_at(mutator, mutator->pieces[at].source, place);
}

/* Indexes. A server that has one of these habits has it for all its calls. */

static aw_str number_text(aw_mutator *mutator, const char *before, int64_t number,
                          const char *after)
{
    char digits[24];

    snprintf(digits, sizeof digits, "%" PRId64, number);
    return aw_joined(mutator, aw_str_from(before), aw_str_from(digits), aw_str_from(after));
}

static bool change_indexes(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    bool changed = false;

    (void)start, (void)dice;
    for (size_t at = 0; at < mutator->piece_count; at++) {
        size_t cursor = 0;
        int64_t index;
        aw_list_members(mutator, aw_parse_record(mutator, mutator->pieces[at].source));
        for (aw_token *value;
             (value = aw_next_member_at(mutator, mutator->rules->call_index, &cursor));) {
            if (!aw_tape_int(value, &index) || index == INT64_MAX)
                continue;
            if (mutator->chosen & AW_QUIRK(INDEX_MISSING))
                changed |= aw_replace(mutator, at, value, AW_NO_STR);
            else if (mutator->chosen & AW_QUIRK(INDEX_FROM_ONE))
                changed |= aw_replace(mutator, at, value, number_text(mutator, "", index + 1, ""));
            else if (index)
                changed |= aw_replace(mutator, at, value, AW_STR("0"));
        }
    }
    return changed;
}

/* Ids and names */

static bool share_id(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    aw_member_place place = mutator->rules->call_id;
    size_t earlier = start;

    (void)dice;
    while (earlier && !aw_starts_call(&mutator->pieces[earlier - 1]))
        earlier--;
    aw_str id = aw_tape_json(earlier ? member_of(mutator, earlier - 1, place) : NULL);
    const aw_token *own = member_of(mutator, start, place);
    return id.data && own && aw_replace(mutator, start, own, id);
}

/* Replaces a member of a delta, or else adds it after the value `beside`, which may be NULL. */
static bool set_member(aw_mutator *mutator, size_t at, aw_member_place place, const char *beside,
                       aw_str json)
{
    const aw_token *old = member_of(mutator, at, place);

    return old ? aw_replace(mutator, at, old, json)
               : beside && aw_add_member(mutator, at, beside, place.key, json);
}

static bool set_id(aw_mutator *mutator, size_t at, aw_str json)
{
    const aw_token *index = member_of(mutator, at, mutator->rules->call_index);

    return set_member(mutator, at, mutator->rules->call_id, index ? index->text : NULL, json);
}

static bool set_name(aw_mutator *mutator, size_t at, aw_str json)
{
    return set_member(mutator, at, mutator->rules->call_name,
                      mutator->pieces[at].source->payload.data, json);
}

static bool change_ids(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    int64_t count = 0;

    (void)dice;
    for (size_t at = start + 1; find_delta(mutator, start, &at); at++)
        count += set_id(mutator, at, number_text(mutator, "\"other_", count, "\""));
    return count > 0;
}

static bool repeat_header(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    aw_str id = aw_tape_json(member_of(mutator, start, mutator->rules->call_id));
    aw_str name = aw_tape_json(member_of(mutator, start, mutator->rules->call_name));

    (void)dice;
    if (!id.data || !name.data || last_delta(mutator, start) == start)
        return false;
    for (size_t at = start + 1; find_delta(mutator, start, &at); at++) {
        set_id(mutator, at, id);
        set_name(mutator, at, name);
    }
    return true;
}

static bool split_name(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    const aw_str quote = AW_STR("\"");
    const aw_token *value = member_of(mutator, start, mutator->rules->call_name);
    aw_str name = aw_tape_is(value, AW_TOKEN_STRING) ? aw_token_raw(value) : AW_NO_STR;
    size_t len = 0;

    (void)dice;
    while (len < name.len / 2)
        len += aw_unit_length(aw_str_skip(name, len));
    return len && len < name.len && last_delta(mutator, start) > start &&
           set_name(mutator, start, aw_joined(mutator, quote, (aw_str){name.data, len}, quote)) &&
           set_name(mutator, next_delta(mutator, start, start + 1),
                    aw_joined(mutator, quote, aw_str_skip(name, len), quote));
}

/* Arguments */

static bool send_early(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    size_t first = next_delta(mutator, start, start + 1);

    (void)dice;
    if (first == mutator->piece_count || !copy_piece(mutator, first, start))
        return false;
    aw_remove_piece(mutator, first + 1);
    return true;
}

static bool send_late(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    size_t last = last_delta(mutator, start);
    size_t end = end_of_call(mutator, start);

    (void)dice;
    if (last == start || end <= last || end + 1 >= mutator->piece_count ||
        !copy_piece(mutator, last, end + 1))
        return false;
    aw_remove_piece(mutator, last);
    return true;
}

static bool add_placeholder(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    size_t first = next_delta(mutator, start, start);

    (void)dice;
    if (first == mutator->piece_count || !copy_piece(mutator, first, first))
        return false;
    mutator->pieces[first].payload = AW_STR("{}");
    mutator->pieces[first + 1].number++;
    return true;
}

static bool resend_arguments(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    aw_str text = whole_text(mutator, start);
    size_t last = last_delta(mutator, start);

    (void)dice;
    if (!text.len || !copy_piece(mutator, last, last + 1))
        return false;
    mutator->pieces[last + 1].payload = text;
    mutator->pieces[last + 1].number++;
    return true;
}

static bool restate_arguments(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    aw_str text = whole_text(mutator, start);
    size_t count = 0;
    size_t len = 0;

    (void)dice;
    for (size_t at = start; find_delta(mutator, start, &at); at++)
        count++;
    if (count < 2 || !text.data || text.len > MOST_RESTATED / count)
        return false;
    for (size_t at = start; find_delta(mutator, start, &at); at++) {
        len += aw_payload_of(&mutator->pieces[at]).len;
        mutator->pieces[at].payload = (aw_str){text.data, len};
    }
    return true;
}

static bool send_object(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    aw_str text = joined_deltas(mutator, start);
    size_t first = next_delta(mutator, start, start);
    char *decoded = aw_arena_take(&mutator->heap, &mutator->arena, text.len + AW_PAD);

    (void)dice;
    if (!text.len || !decoded)
        return false;
    aw_str json = {decoded, aw_string_decode(text, decoded)};
    aw_tokenizer_reset(&mutator->tokenizer);
    /* A line end in it would end the record. */
    if (memchr(json.data, '\n', json.len) || memchr(json.data, '\r', json.len) ||
        !aw_tokenize_all(&mutator->tokenizer, json))
        return false;
    remove_deltas(mutator, start, first + 1);
    return aw_replace(mutator, first,
                      &(aw_token){.text = mutator->pieces[first].source->payload.data}, json);
}

static bool omit_deltas(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    size_t count = mutator->piece_count;

    (void)dice;
    remove_deltas(mutator, start, start + 1);
    return mutator->piece_count < count;
}

/* Whole events */

static bool resend_call(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    uint32_t call = mutator->pieces[start].source->call;
    size_t end = end_of_call(mutator, start);
    size_t len = end - start + 1;

    (void)dice;
    if (end + 1 >= mutator->piece_count || mutator->pieces[end].source->is_mixed)
        return false;
    for (size_t at = start; at <= end; at++)
        if (mutator->pieces[at].source->call != call)
            return false;
    if (!AW_RESERVE(&mutator->heap, mutator->pieces, mutator->piece_capacity,
                    mutator->piece_count + len))
        return false;
    aw_variant_piece *copy = mutator->pieces + start;
    memmove(copy + len, copy, (mutator->piece_count - start) * sizeof *copy);
    mutator->piece_count += len;
    return true;
}

static bool send_twice(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    return copy_piece(mutator, at, at);
}

static bool finish_early(aw_mutator *mutator, size_t start, uint64_t *dice)
{
    size_t before = aw_roll(dice, 2) ? last_delta(mutator, start) : start;
    size_t finish = start;

    while (finish < mutator->piece_count && !mutator->pieces[finish].source->has_finish)
        finish++;
    /* Before the first call, it would promise one that has not come. */
    return finish < mutator->piece_count &&
           (before > start || mutator->pieces[start].source->call > 1) &&
           copy_piece(mutator, finish, before);
}

static bool say_stop(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    aw_token *reason = member_of(mutator, at, mutator->rules->finish);

    (void)dice;
    return mutator->pieces[at].source->ends_call &&
           !aw_str_is(aw_tape_json(reason), mutator->rules->stop_reason) &&
           aw_replace(mutator, at, reason, aw_str_from(mutator->rules->stop_reason));
}

static bool omit(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    aw_remove_piece(mutator, at);
    return true;
}

static bool omit_names(aw_mutator *mutator, size_t first, uint64_t *dice)
{
    (void)dice;
    if (!mutator->pieces[first].source->event)
        return false;
    for (size_t at = 0; at < mutator->piece_count; at++) {
        mutator->pieces[at].frame = NULL;
        mutator->pieces[at].event = "";
    }
    return true;
}

static bool add_empty(aw_mutator *mutator, size_t at, uint64_t *dice)
{
    (void)dice;
    return aw_insert_sample(mutator, at, mutator->rules->empty_record);
}

static bool starts_json_call(const aw_variant_piece *piece)
{
    return aw_starts_call(piece) && !piece->source->is_free_text;
}

static bool is_first(const aw_variant_piece *piece)
{
    return piece->source->is_first && !piece->number;
}

static bool has_finish(const aw_variant_piece *piece)
{
    return piece->source->has_finish;
}

static bool is_done(const aw_variant_piece *piece)
{
    return aw_str_is(piece->source->body, "[DONE]");
}

void aw_add_quirk(aw_mutator *mutator)
{
    static const aw_change_recipe quirks[] = {
        {AW_CHANGE_INDEX_REUSED, change_indexes, is_first},
        {AW_CHANGE_INDEX_MISSING, change_indexes, is_first},
        {AW_CHANGE_INDEX_FROM_ONE, change_indexes, is_first},
        {AW_CHANGE_ID_SHARED, share_id, aw_starts_call},
        {AW_CHANGE_ID_CHANGES, change_ids, starts_json_call},
        {AW_CHANGE_HEADER_REPEATED, repeat_header, starts_json_call},
        {AW_CHANGE_NAME_IN_PIECES, split_name, starts_json_call},
        {AW_CHANGE_ARGUMENTS_EARLY, send_early, starts_json_call},
        {AW_CHANGE_ARGUMENTS_LATE, send_late, starts_json_call},
        {AW_CHANGE_ARGUMENTS_PLACEHOLDER, add_placeholder, starts_json_call},
        {AW_CHANGE_ARGUMENTS_RESENT, resend_arguments, starts_json_call},
        {AW_CHANGE_ARGUMENTS_CUMULATIVE, restate_arguments, starts_json_call},
        {AW_CHANGE_ARGUMENTS_OBJECT, send_object, starts_json_call},
        {AW_CHANGE_NO_DELTAS, omit_deltas, starts_json_call},
        {AW_CHANGE_CALL_RESENT, resend_call, aw_starts_call},
        {AW_CHANGE_START_TWICE, send_twice, is_first},
        {AW_CHANGE_FINISH_EARLY, finish_early, aw_starts_call},
        {AW_CHANGE_FINISH_STOP, say_stop, has_finish},
        {AW_CHANGE_NO_FINISH, omit, has_finish},
        {AW_CHANGE_NO_DONE, omit, is_done},
        {AW_CHANGE_NO_EVENT_NAMES, omit_names, is_first},
        {AW_CHANGE_EMPTY_EVENT, add_empty, is_first},
    };

    for (size_t i = 0; i < AW_COUNT(quirks); i++)
        aw_change_once(mutator, quirks[i]);
}
