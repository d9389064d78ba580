#include "replay/censor.h"

#include "base/hash.h"
#include "base/utf8.h"

/* What becomes of a byte. Of two marks the greater wins. */
enum {
    KEEP,
    DROP,
    NINE,
    STAR, /* Each step above it is one more star. */
    TAG_SHIFT = 3,
    MOST_TAGS = UINT16_MAX >> TAG_SHIFT,
};

enum {
    LOOK_BEHIND = 256,
    CONTEXT = 8,
    TELLING_START = 3, /* Many a text ends with a secret's first letter or two. */

    /* How long a loose end waits: a short one or a pattern's for the next record or two. */
    BRIEF_WAIT = 2,
    LONG_WAIT = 256,
    MOST_MISSES = 16,
    MOST_ENDS = 1024,
    LONGEST_END = 4096,
};

/* Bytes of the stream that follow one another, and spell the text from `place` on. */
typedef struct aw_source {
    size_t place;
    uint64_t offset;
    uint32_t len;
    bool is_escape; /* They spell nothing by themselves, and go with the byte at `place`. */
} source;

/* The start of a secret, at the end of a text. A later text may go on with it, if the protocol's
 * deltas are not known; or may repeat it and go on, if it is a snapshot. */
typedef struct aw_loose_end {
    aw_passage passage;
    aw_str secret;    /* Absent for a pattern's. */
    uint64_t context; /* The hash of the bytes before it. */
    uint64_t last_record;
    uint64_t
        copy_of; /* The number of a passage of deltas that will go on with it by itself; or 0. */
    uint64_t tied_to; /* The number of the last passage that did go on with it. */
    unsigned misses;  /* Texts under its key that did not go on with it. */
} loose_end;

/* The held bytes */

uint64_t aw_censor_hold(aw_censor *censor, aw_str bytes)
{
    aw_buf *held = &censor->held;

    if (censor->released > held->len / 2) {
        aw_buf_drop_front(held, censor->released);
        memmove(censor->marks, censor->marks + censor->released, held->len * sizeof *censor->marks);
        censor->held_offset += censor->released;
        censor->released = 0;
    }
    size_t start = held->len;
    if (bytes.len &&
        AW_RESERVE(censor->heap, censor->marks, censor->mark_capacity, start + bytes.len) &&
        aw_buf_append(censor->heap, held, bytes))
        memset(censor->marks + start, KEEP, bytes.len * sizeof *censor->marks);
    return censor->held_offset + start;
}

/* Returns whether the byte was to be kept so far. */
static bool mark(aw_censor *censor, uint64_t offset, unsigned how)
{
    uint64_t at = offset - censor->held_offset;

    if (at >= censor->held.len)
        return false;
    unsigned before = censor->marks[at];
    censor->marks[at] = (uint16_t)(how > before ? how : before);
    return before == KEEP;
}

static void append_marked(aw_heap *heap, aw_buf *out, unsigned marked)
{
    unsigned tag = marked >> TAG_SHIFT;
    unsigned how = marked - (tag << TAG_SHIFT);

    if (how == NINE)
        aw_buf_push(heap, out, '9');
    for (unsigned i = STAR; i <= how; i++)
        aw_buf_push(heap, out, '*');
    if (tag)
        aw_buf_printf(heap, out, "~%u~", tag);
}

bool aw_censor_release(aw_censor *censor, size_t len, aw_buf *out)
{
    size_t copied = censor->released;
    size_t end = censor->released += len;
    bool changed = false;

    for (size_t at = copied; at < end; at++) {
        if (censor->marks[at] == KEEP)
            continue;
        aw_buf_append(censor->heap, out, (aw_str){censor->held.data + copied, at - copied});
        append_marked(censor->heap, out, censor->marks[at]);
        copied = at + 1;
        changed = true;
    }
    if (copied < end)
        aw_buf_append(censor->heap, out, (aw_str){censor->held.data + copied, end - copied});
    return changed;
}

/* Passages */

static size_t end_of(const aw_passage *passage)
{
    return passage->dropped + passage->text.len;
}

static aw_str text_between(const aw_passage *passage, size_t start, size_t end)
{
    return (aw_str){aw_buf_view(&passage->text).data + (start - passage->dropped), end - start};
}

static size_t place_after(const source *part)
{
    return part->place + (part->is_escape ? 1 : part->len);
}

void aw_passage_add(aw_censor *censor, aw_passage *passage, aw_str text, uint64_t offset)
{
    source part = {end_of(passage), offset, text.len ? (uint32_t)text.len : 1, !text.len};
    source *last = passage->source_count ? &passage->sources[passage->source_count - 1] : NULL;
    bool adjoins = last && last->is_escape == part.is_escape && last->offset + last->len == offset;

    if (!AW_RESERVE(censor->heap, passage->sources, passage->source_capacity,
                    passage->source_count + 1) ||
        !aw_buf_append(censor->heap, &passage->text, text))
        return;
    if (adjoins)
        passage->sources[passage->source_count - 1].len += part.len;
    else
        passage->sources[passage->source_count++] = part;
}

/* The index of the first source that has a share in the text from `place` on. */
static size_t first_source(const aw_passage *passage, size_t place)
{
    size_t low = 0;

    for (size_t high = passage->source_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (place_after(&passage->sources[middle]) <= place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Cuts `part` down to its share in the text from `start` to `end`. */
static source within(source part, size_t start, size_t end)
{
    size_t before = start > part.place ? start - part.place : 0;

    if (!part.is_escape)
        part = (source){part.place + before, part.offset + before,
                        (uint32_t)(aw_least(place_after(&part), end) - part.place - before), false};
    return part;
}

static void copy_text(aw_censor *censor, aw_passage *to, const aw_passage *from, size_t start,
                      size_t end)
{
    to->is_in_numbers = from->is_in_numbers;
    for (size_t i = first_source(from, start); i < from->source_count; i++) {
        if (from->sources[i].place >= end)
            break;
        source part = within(from->sources[i], start, end);
        for (size_t j = 0; part.is_escape && j < part.len; j++)
            aw_passage_add(censor, to, AW_NO_STR, part.offset + j);
        if (!part.is_escape)
            aw_passage_add(censor, to, text_between(from, part.place, place_after(&part)),
                           part.offset);
    }
}

uint64_t aw_passage_first_open(const aw_passage *passage)
{
    size_t first = first_source(passage, passage->waiting);

    return first < passage->source_count
               ? within(passage->sources[first], passage->waiting, SIZE_MAX).offset
               : UINT64_MAX;
}

static void drop_settled_text(aw_passage *passage)
{
    size_t settled = passage->waiting - passage->dropped;

    if (settled < 4 * (size_t)LOOK_BEHIND || settled < passage->text.len / 2)
        return;
    aw_buf_drop_front(&passage->text, settled - LOOK_BEHIND);
    passage->dropped += settled - LOOK_BEHIND;
    size_t first = first_source(passage, passage->dropped);
    passage->source_count -= first;
    memmove(passage->sources, passage->sources + first, passage->source_count * sizeof(source));
}

void aw_passage_free(aw_heap *heap, aw_passage *passage)
{
    aw_buf_free(heap, &passage->text);
    aw_free(heap, passage->sources);
    aw_free(heap, passage->patterns_from);
}

/* Hiding */

/* The first character gets `first`, and the last also `tag`. Returns whether any was in view. */
static bool mark_text(aw_censor *censor, const aw_passage *passage, size_t start, size_t end,
                      unsigned first, unsigned tag)
{
    aw_str text = text_between(passage, start, end);
    size_t last = text.len - 1;
    bool was_shown = false;

    while (last && aw_utf8_continues(text.data[last]))
        last--;
    for (size_t i = first_source(passage, start); i < passage->source_count; i++) {
        if (passage->sources[i].place >= end)
            break;
        source part = within(passage->sources[i], start, end);
        for (size_t j = 0, at = part.place - start; j < part.len; j++, at += !part.is_escape) {
            unsigned how = (at ? STAR : first) | (at == last ? tag << TAG_SHIFT : 0);
            if (passage->role == AW_NUMBER && !aw_is_digit(text.data[at]))
                continue;
            if (passage->is_in_numbers)
                how = part.is_escape ? DROP : NINE;
            else if (part.is_escape || (at && aw_utf8_continues(text.data[at])))
                how = DROP;
            else if (passage->role == AW_NUMBER)
                how = NINE;
            was_shown |= mark(censor, part.offset + j, how);
        }
    }
    return was_shown;
}

static uint64_t context_of(const aw_passage *passage, size_t start)
{
    size_t first = start >= passage->piece_start ? passage->piece_start : passage->dropped;

    return aw_hash(0, text_between(passage, start - aw_least(start - first, CONTEXT), start));
}

/* Whether `end` is what an earlier snapshot had of `text`. */
static bool is_earlier_state(const loose_end *end, uint64_t context, aw_str text)
{
    return !end->copy_of && end->context == context && end->passage.text.len < text.len &&
           aw_str_starts_with(text, aw_buf_view(&end->passage.text));
}

/* 0 for the first name that is hidden, 1 for the next that differs, and so on. */
static unsigned tag_of(aw_censor *censor, const aw_passage *passage)
{
    aw_str name = aw_buf_view(&passage->text);
    aw_map_value *known = aw_map_find(censor->heap, &censor->names, name);
    size_t count = censor->names.count;

    if (!known && count <= MOST_TAGS && (known = aw_map_put(censor->heap, &censor->names, name)))
        known->number = count;
    return known ? (unsigned)known->number : 0;
}

static void hide(aw_censor *censor, const aw_passage *passage, size_t start, size_t end)
{
    aw_str text = text_between(passage, start, end);
    bool is_name = passage->role == AW_ID || passage->role == AW_KEY;
    uint64_t context = context_of(passage, start);
    unsigned characters = 0;

    /* The small numbers are a protocol's indexes and counts. */
    if (passage->role == AW_NUMBER && !passage->is_data && text.len < AW_FEWEST_STARS)
        return;
    for (size_t i = 0; i < text.len && characters < AW_FEWEST_STARS; i++)
        characters += !i || !aw_utf8_continues(text.data[i]);
    censor->hidden_count +=
        mark_text(censor, passage, start, end, STAR + AW_FEWEST_STARS - characters,
                  is_name ? tag_of(censor, passage) : 0);
    for (size_t i = 0; i < censor->end_count; i++)
        if (is_earlier_state(&censor->ends[i], context, text))
            mark_text(censor, &censor->ends[i].passage, 0, censor->ends[i].passage.text.len, STAR,
                      0);
}

/* Loose ends */

static void wait_for_rest(aw_censor *censor, loose_end *end)
{
    bool is_telling = end->secret.data && end->passage.text.len >= TELLING_START;

    end->last_record = censor->record + (is_telling ? LONG_WAIT : BRIEF_WAIT);
    end->misses = 0;
}

static void give_up(loose_end *end)
{
    end->secret = AW_NO_STR;
    end->last_record = 0;
}

static void note_loose_end(aw_censor *censor, const aw_passage *passage, size_t start,
                           aw_str secret)
{
    aw_str text = text_between(passage, start, end_of(passage));
    bool is_telling = secret.data && text.len >= TELLING_START;
    loose_end end = {{.key = passage->key},
                     secret,
                     .context = context_of(passage, start),
                     .copy_of = passage->role == AW_DELTA ? passage->number : 0};

    if (!text.len || text.len > LONGEST_END || passage->role == AW_NUMBER || passage->is_closed ||
        (!is_telling && passage->role != AW_GROWING && !(secret.data && end.copy_of)))
        return;
    if (censor->end_count >= MOST_ENDS)
        aw_censor_forget(censor, false);
    if (!AW_RESERVE(censor->heap, censor->ends, censor->end_capacity, censor->end_count + 1))
        return;
    copy_text(censor, &end.passage, passage, start, end_of(passage));
    wait_for_rest(censor, &end);
    for (size_t i = 0; i < censor->end_count; i++)
        if (is_earlier_state(&censor->ends[i], end.context, text))
            censor->ends[i].last_record = end.last_record;
    censor->ends[censor->end_count++] = end;
}

/* Returns whether the passage's latest piece goes on with the secret. */
static bool tie(aw_censor *censor, loose_end *end, const aw_passage *passage)
{
    size_t start = passage->piece_start;
    size_t len = end->passage.text.len;
    aw_echo before = aw_echo_at(end->secret, aw_buf_view(&end->passage.text), 0);
    aw_passage joined = {.key = end->passage.key};

    copy_text(censor, &joined, &end->passage, 0, len);
    copy_text(censor, &joined, passage, start, aw_least(end_of(passage), start + LONGEST_END));
    aw_echo echo = aw_echo_at(end->secret, aw_buf_view(&joined.text), 0);
    bool goes_on = echo.is_whole || echo.is_open ||
                   (echo.is_telling && echo.matched >= before.matched + TELLING_START);

    if (goes_on && echo.is_telling)
        hide(censor, &joined, 0, echo.end);
    aw_passage_free(censor->heap, goes_on ? &end->passage : &joined);
    if (goes_on) {
        end->passage = joined;
        end->tied_to = passage->number;
        wait_for_rest(censor, end);
    }
    if (goes_on ? !echo.is_open : ++end->misses > MOST_MISSES)
        give_up(end);
    return goes_on;
}

/* Two calls may write the same secret in step. A piece then goes on with only one of them. Returns
 * the secret that is still unfinished after that, if any. */
static aw_str tie_loose_ends(aw_censor *censor, const aw_passage *passage)
{
    if (passage->role > AW_DELTA)
        return AW_NO_STR;
    for (size_t i = 0; i < censor->end_count; i++)
        if (censor->ends[i].copy_of == passage->number && passage->piece_start < end_of(passage))
            give_up(&censor->ends[i]);
    for (size_t i = censor->end_count; i-- && passage->piece_start < end_of(passage);) {
        loose_end *end = &censor->ends[i];
        bool may_go_on =
            passage->role != AW_DELTA || !passage->piece_start || end->tied_to == passage->number;
        if (may_go_on && end->secret.data && end->passage.key == passage->key &&
            tie(censor, end, passage))
            return end->secret;
    }
    return AW_NO_STR;
}

uint64_t aw_censor_first_open(const aw_censor *censor)
{
    uint64_t first = UINT64_MAX;

    for (size_t i = 0; i < censor->end_count; i++)
        first = aw_least(first, aw_passage_first_open(&censor->ends[i].passage));
    return first;
}

void aw_censor_forget(aw_censor *censor, bool all)
{
    size_t oldest_kept = censor->end_count >= MOST_ENDS ? MOST_ENDS / 2 : 0;
    size_t kept = 0;

    for (size_t i = 0; i < censor->end_count; i++) {
        if (all || i < oldest_kept || censor->ends[i].last_record <= censor->record)
            aw_passage_free(censor->heap, &censor->ends[i].passage);
        else
            censor->ends[kept++] = censor->ends[i];
    }
    censor->end_count = kept;
}

void aw_censor_free(aw_censor *censor)
{
    aw_censor_forget(censor, true);
    aw_free(censor->heap, censor->ends);
    aw_free(censor->heap, censor->marks);
    aw_buf_free(censor->heap, &censor->held);
    aw_map_free(censor->heap, &censor->names);
    aw_search_free(&censor->search);
}

/* Searching */

/* Where the deltas are not known, a letter or two that go on with a secret may be another text's.
 */
static size_t end_of_echo(const aw_passage *passage, aw_echo echo)
{
    size_t end = passage->dropped + echo.end;
    bool is_chance = passage->role == AW_GROWING && !echo.is_whole && !echo.is_open &&
                     end - passage->piece_start < TELLING_START;

    return is_chance ? passage->piece_start : end;
}

/* Returns the first place that may still match. */
static size_t search_for_secrets(aw_censor *censor, aw_passage *passage, bool is_all)
{
    aw_str text = aw_buf_view(&passage->text);
    aw_str tied = tie_loose_ends(censor, passage);
    size_t base = passage->dropped;
    size_t waiting = text.len;

    for (aw_str secret = AW_NO_STR; (secret = aw_secrets_next(censor->secrets, secret)).data;) {
        bool is_noted = secret.data == tied.data;
        size_t at = passage->secrets_from - base;
        for (; (at = aw_next_echo_start(secret, text, at)) < text.len; at++) {
            aw_echo echo = aw_echo_at(secret, text, at);
            if (echo.is_telling && (is_all || !echo.is_open))
                hide(censor, passage, base + at, end_of_echo(passage, echo));
            if (echo.is_open && !is_noted)
                note_loose_end(censor, passage, base + at, secret);
            is_noted |= echo.is_open;
            waiting = echo.is_open ? aw_least(waiting, at) : waiting;
        }
    }
    return passage->secrets_from = base + waiting;
}

/* Returns the first place that may still match. */
static size_t search_for_pattern(aw_censor *censor, const aw_passage *passage, size_t index,
                                 bool is_all)
{
    const aw_pattern *pattern = &censor->secrets->patterns.items[index];
    aw_search *search = &censor->search;
    aw_str text = aw_buf_view(&passage->text);
    size_t base = passage->dropped;
    size_t from = passage->patterns_from[index] - base;
    unsigned flags = base ? AW_TEXT_BEGAN_EARLIER : 0;
    aw_found found;

    text.len -= is_all ? 0 : aw_utf8_unfinished_tail(text);
    aw_search_in(search, text);
    while ((found = aw_search_from(search, pattern, from, flags | AW_TEXT_GOES_ON)) == AW_FOUND)
        hide(censor, passage, base + search->start, base + (from = search->end));
    if (found == AW_NOT_FOUND)
        return base + (from > text.len ? from : text.len);
    size_t start = search->start;
    if (!is_all)
        return base + start;
    note_loose_end(censor, passage, base + start, AW_NO_STR);
    while (aw_search_from(search, pattern, from, flags) == AW_FOUND)
        hide(censor, passage, base + search->start, base + (from = search->end));
    return base + text.len;
}

static bool is_word(aw_str text, const char *joints)
{
    for (size_t i = 0; i < text.len; i++)
        if ((!aw_is_alphanumeric(text.data[i]) || aw_is_digit(text.data[i])) &&
            !strchr(joints, text.data[i]))
            return false;
    return true;
}

static bool takes_patterns(const aw_passage *passage)
{
    aw_str text = aw_buf_view(&passage->text);

    if (passage->is_data)
        return true;
    return passage->role != AW_SYNTAX && !(passage->role == AW_KEY && is_word(text, "_$")) &&
           !(passage->role == AW_KEYWORD && is_word(text, "_-./"));
}

/* A name or a number is judged whole. A long match in the making is not searched at every delta. */
static bool is_due(const aw_passage *passage)
{
    size_t old = passage->searched - passage->waiting;

    return passage->role <= AW_DELTA &&
           (old < LOOK_BEHIND || end_of(passage) - passage->searched > old / 8);
}

void aw_passage_search(aw_censor *censor, aw_passage *passage, bool is_all)
{
    size_t count = censor->secrets->patterns.count;

    if (!is_all && !is_due(passage))
        return;
    if (count && !passage->patterns_from)
        passage->patterns_from = aw_alloc(censor->heap, count * sizeof(size_t));
    if (censor->heap->failure)
        return;
    passage->number = passage->number ? passage->number : ++censor->passage_count;
    passage->waiting = search_for_secrets(censor, passage, is_all);
    for (size_t i = 0; i < count && takes_patterns(passage); i++) {
        passage->patterns_from[i] = search_for_pattern(censor, passage, i, is_all);
        passage->waiting = aw_least(passage->waiting, passage->patterns_from[i]);
    }
    if (is_all) {
        passage->text.len = passage->dropped = passage->source_count = 0;
        passage->waiting = passage->secrets_from = 0;
        passage->number = 0;
        for (size_t i = 0; i < count; i++)
            passage->patterns_from[i] = 0;
    }
    passage->piece_start = passage->searched = end_of(passage);
    drop_settled_text(passage);
}
