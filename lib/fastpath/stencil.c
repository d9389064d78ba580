#include "fastpath/stencil.h"

#include "base/hash.h"

enum { LONGEST_PATTERN = 2048, LONGEST_TAPE = 256, MOST_VALUES = 96 };
enum { BLOCK = AW_STENCIL_BLOCK, PATIENCE = 6, LONGEST_REST = 1024 };

/* How much a value has been seen to change between records with the same target. */
typedef enum { CONSTANT, SAME_LENGTH, ANY_LENGTH } variation;

typedef struct aw_stencil_value {
    uint64_t place;
    uint64_t hash;
    uint64_t target;
    uint32_t len;
    variation varies;
} value;

typedef struct {
    aw_heap *heap;
    aw_stencils *stencils;
    aw_stencil *stencil;
    const char *at; /* The frame is in the stencil up to here. */
    size_t next_value;
    size_t segment_count;
    size_t segment_start; /* In the pattern, where every segment starts a block. */
    size_t len;
    size_t steady_len; /* What the strings in holes are likely to have at least. */
    bool failed;
    uint8_t low[LONGEST_PATTERN + BLOCK];
    uint8_t span[LONGEST_PATTERN + BLOCK];
} builder;

/* `len` is that of the part of `text` whose length matters. */
static variation observe(builder *b, uint64_t place, aw_str text, size_t len)
{
    aw_stencils *stencils = b->stencils;
    value seen = {place, aw_hash_padded(b->heap->seed, text), b->stencil->target, (uint32_t)len,
                  CONSTANT};
    size_t i = b->next_value; /* They tend to come in the order in which they were added. */

    if (i >= stencils->value_count || stencils->values[i].place != place)
        for (i = 0; i < stencils->value_count && stencils->values[i].place != place;)
            i++;
    if (i < stencils->value_count) {
        const value *last = &stencils->values[i];
        seen.varies = last->varies;
        if (last->target == seen.target && last->hash != seen.hash && seen.varies != ANY_LENGTH)
            seen.varies = last->len == seen.len ? SAME_LENGTH : ANY_LENGTH;
    } else {
        i = i == MOST_VALUES ? 0 : i;
        if (!AW_RESERVE(b->heap, stencils->values, stencils->value_capacity, i + 1))
            return CONSTANT;
        stencils->value_count = i + 1;
    }
    stencils->values[i] = seen;
    b->next_value = i + 1;
    return seen.varies;
}

static bool add_literal(builder *b, const char *end)
{
    size_t len = (size_t)(end - b->at);

    b->failed |= b->len + len > LONGEST_PATTERN;
    if (b->failed)
        return false;
    memcpy(b->low + b->len, b->at, len);
    memset(b->span + b->len, 0, len);
    b->len += len;
    b->at = end;
    return true;
}

static void add_hole(builder *b, aw_hole hole, aw_str text)
{
    b->failed |= b->segment_count == AW_STENCIL_SEGMENTS;
    if (!add_literal(b, text.data))
        return;
    size_t len = b->len - b->segment_start;
    b->stencil->shortest += (uint32_t)len;
    b->steady_len += hole == AW_HOLE_STRING && text.len > AW_VEC_SIZE ? text.len - AW_VEC_SIZE : 0;
    b->stencil->segments[b->segment_count++] = (aw_stencil_segment){(uint32_t)len, (uint8_t)hole};
    memset(b->low + b->len, 0, BLOCK);
    memset(b->span + b->len, UINT8_MAX, BLOCK);
    b->len = b->segment_start += aw_stencil_block_count(len) * BLOCK;
    b->at = aw_str_end(text);
}

/* An integer of constant length needs no hole: any digits will do, but no 0 to lead them. */
static void add_digits(builder *b, aw_str digits)
{
    if (!add_literal(b, aw_str_end(digits)))
        return;
    size_t start = b->len - digits.len;
    memset(b->low + start, '0', digits.len);
    memset(b->span + start, 9, digits.len);
    if (digits.len > 1) {
        b->low[start] = '1';
        b->span[start] = 8;
    }
}

static bool is_fraction(aw_str text)
{
    return text.data[0] == '.' && aw_str_digits(aw_str_skip(text, 1)).len == text.len - 1;
}

/* A fraction has one digit, and as many more as it likes. */
static void add_decimal(builder *b, aw_str whole, aw_str fraction)
{
    add_digits(b, whole);
    add_digits(b, (aw_str){fraction.data, 1});
    add_hole(b, AW_HOLE_DIGITS, aw_str_skip(fraction, 1));
}

static void add_unused_value(builder *b, const aw_token *token, size_t ordinal)
{
    aw_str key = token[-1].kind == AW_TOKEN_KEY ? aw_token_raw(&token[-1]) : AW_NO_STR;
    uint64_t place = ordinal + (key.len ? aw_hash_padded(b->heap->seed, key) : 0);
    aw_str text = aw_token_raw(token);
    aw_str whole = aw_str_digits(text);
    variation varies =
        observe(b, place, text, token->kind == AW_TOKEN_NUMBER ? whole.len : text.len);

    if (varies == CONSTANT)
        return;
    if (token->flags & AW_TOKEN_KEEPS_LENGTH)
        varies = SAME_LENGTH;
    if (token->kind == AW_TOKEN_STRING)
        add_hole(b, AW_HOLE_STRING, text);
    else if (varies == SAME_LENGTH && whole.len == text.len)
        add_digits(b, text);
    else if (varies == SAME_LENGTH && whole.len && is_fraction(aw_str_skip(text, whole.len)))
        add_decimal(b, whole, aw_str_skip(text, whole.len + 1));
    else
        add_hole(b, AW_HOLE_NUMBER, text);
}

static void add_record(builder *b, const aw_token *root, const aw_token *payload)
{
    const aw_token *last = root + root->len;
    aw_str padding = {last->text, 0};

    for (const aw_token *token = root + 1; token < last; token++) {
        if (token == payload)
            add_hole(b, AW_HOLE_PAYLOAD, aw_token_raw(token));
        else if (!token->used && (token->kind == AW_TOKEN_STRING || token->kind == AW_TOKEN_NUMBER))
            add_unused_value(b, token, (size_t)(token - root));
    }
    while (padding.data[-1] == ' ')
        padding = (aw_str){padding.data - 1, padding.len + 1};
    if (observe(b, 0, padding, padding.len) != CONSTANT)
        add_hole(b, AW_HOLE_SPACES, padding);
}

static void place_lines(aw_stencil *stencil, const aw_frame *frame)
{
    aw_str bytes = frame->bytes;
    size_t before_text = (size_t)(frame->record.text.data - bytes.data);
    size_t text_line = 0;
    size_t count = 0;

    for (size_t i = 0; i < bytes.len; i++) {
        if (i == before_text) {
            text_line = count;
            i += frame->record.text.len;
        }
        count += bytes.data[i] == '\n' || (bytes.data[i] == '\r' && bytes.data[i + 1] != '\n');
    }
    const char *text_end = aw_str_end(frame->record.text);
    const char *first_break = memchr(text_end, '\n', (size_t)(aw_str_end(bytes) - text_end));
    size_t closing = (size_t)(aw_str_end(bytes) - first_break);
    stencil->earliest_break =
        closing < stencil->shortest ? stencil->likely_shortest - (uint32_t)closing : 0;
    stencil->line_count = (uint16_t)count;
    stencil->text_start =
        (aw_position){before_text - (stencil->id_leads ? frame->record.id.len : 0), text_line,
                      frame->position.column};
}

/* Whether its holes are the payload and at most a fraction's digits before it, and its segments
 * are so long that what is read stays inside the shortest frame. */
static bool can_match_whole(const builder *b)
{
    const aw_stencil_segment *first = b->stencil->segments;
    bool has_digits = first->hole == AW_HOLE_DIGITS;
    const aw_stencil_segment *head = first + has_digits;

    return !b->failed && b->segment_count == 2U + has_digits && b->len <= LONGEST_PATTERN &&
           head->len >= AW_VEC_SIZE && head[0].len + head[1].len >= AW_WIDE_SIZE &&
           (!has_digits || aw_stencil_block_count(first->len) * BLOCK <= b->stencil->shortest);
}

static void add_ends(builder *b)
{
    size_t head = b->stencil->segments[b->segment_count - 2].len;
    size_t tail = b->stencil->segments[b->segment_count - 1].len;
    size_t tail_start = b->len - aw_stencil_block_count(tail) * BLOCK;
    size_t head_start = tail_start - aw_stencil_block_count(head) * BLOCK;
    size_t last = aw_least(tail, AW_WIDE_SIZE);
    uint8_t *patterns[] = {b->low, b->span};

    for (size_t i = 0; i < AW_COUNT(patterns); i++) {
        uint8_t *ends = patterns[i] + b->len;
        memcpy(ends, patterns[i] + head_start + head - aw_least(head, AW_WIDE_SIZE), AW_WIDE_SIZE);
        memset(ends + AW_WIDE_SIZE, UINT8_MAX, AW_WIDE_SIZE);
        memcpy(ends + BLOCK - last, patterns[i] + tail_start + tail - last, last);
    }
    b->len += BLOCK;
}

static bool build(builder *b, const aw_frame *frame, const aw_token *payload)
{
    aw_stencil *stencil = b->stencil;
    aw_str id = frame->record.id;

    bool id_leads = id.data && id.data < frame->record.text.data;
    bool counts = id_leads && id.len && id.data[0] != '0' && aw_str_digits(id).len == id.len;

    stencil->shortest = 0;
    stencil->id_leads = id_leads && !counts;
    stencil->id_start = counts ? (uint16_t)(id.data - frame->bytes.data) : 0;
    stencil->id_len = counts ? (uint16_t)id.len : 0;
    if (counts)
        add_digits(b, id);
    else if (id_leads)
        add_hole(b, AW_HOLE_ID, id);
    add_record(b, frame->root, payload);
    if (id.data && !id_leads)
        add_hole(b, AW_HOLE_ID, id);
    add_hole(b, AW_HOLE_NONE, (aw_str){aw_str_end(frame->bytes), 0});

    bool has_ends = !stencil->is_remembered && can_match_whole(b);
    if (has_ends)
        add_ends(b);
    size_t count = b->len / BLOCK;
    if (b->failed || !AW_RESERVE(b->heap, stencil->blocks, stencil->block_capacity, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        memcpy(stencil->blocks[i].low, b->low + i * BLOCK, BLOCK);
        memcpy(stencil->blocks[i].span, b->span + i * BLOCK, BLOCK);
    }
    stencil->ends = has_ends ? &stencil->blocks[count - 1] : NULL;
    /* No more than the padding allows, should they be empty. */
    stencil->likely_shortest = stencil->shortest + (uint32_t)aw_least(b->steady_len, AW_WIDE_SIZE);
    place_lines(stencil, frame);
    return true;
}

/* The target's own slot, a free one, or the one after the latest. */
static size_t choose_slot(aw_stencils *stencils, uint64_t target)
{
    for (size_t i = 0; i < stencils->count; i++)
        if (stencils->slots[i].target == target)
            return i;
    if (stencils->count < AW_STENCIL_SLOTS)
        return stencils->count++;
    return (stencils->latest + 1) % AW_STENCIL_SLOTS;
}

/* Making and trying stencils that never hit would slow every record. */
static bool should_rest(aw_stencils *stencils)
{
    if (stencils->rest) {
        stencils->rest--;
        return true;
    }
    if (++stencils->idle % (PATIENCE + AW_STENCIL_SLOTS))
        return false;
    stencils->rest = stencils->idle < LONGEST_REST / 4 ? stencils->idle * 4 : LONGEST_REST;
    aw_stencils_drop(stencils);
    return true;
}

void aw_stencils_learn(aw_heap *heap, aw_stencils *stencils, const aw_frame *frame,
                       const aw_token *payload, uint64_t target, aw_id_kind ids, bool is_remembered)
{
    builder b;

    if (stencils->ids != ids)
        aw_stencils_drop(stencils);
    stencils->ids = ids;
    if (!frame->bytes.data || frame->root->len > LONGEST_TAPE || should_rest(stencils))
        return;
    stencils->selection = AW_SELECTOR_UNSOUGHT;
    stencils->latest = choose_slot(stencils, target);
    memset(&b, 0, offsetof(builder, low));
    b.heap = heap;
    b.stencils = stencils;
    b.stencil = &stencils->slots[stencils->latest];
    b.stencil->target = target;
    b.stencil->is_remembered = is_remembered;
    b.at = frame->bytes.data;
    if (!build(&b, frame, payload))
        aw_stencils_drop(stencils);
}

void aw_stencils_remove(aw_stencils *stencils, size_t slot)
{
    aw_stencil removed = stencils->slots[slot];

    stencils->slots[slot] = stencils->slots[--stencils->count];
    stencils->slots[stencils->count] = removed;
    stencils->latest = 0;
    stencils->selection = AW_SELECTOR_UNSOUGHT;
}

static const uint8_t *low_bytes(const aw_stencil *stencil, const aw_stencil_selector *place)
{
    return stencil->blocks[place->first_block + place->offset / BLOCK].low + place->offset % BLOCK;
}

/* Of a vector's worth of bytes, those in which no two stencils agree. */
static unsigned telling_bytes(const aw_stencils *stencils, const aw_stencil_selector *place)
{
    aw_vec alike = aw_vec_splat(0);

    for (size_t i = 0; i < stencils->count; i++)
        for (size_t j = 0; j < i; j++)
            alike =
                aw_vec_or(alike, aw_vec_equal(aw_vec_load(low_bytes(&stencils->slots[i], place)),
                                              aw_vec_load(low_bytes(&stencils->slots[j], place))));
    return aw_vec_mask(alike) ^ AW_VEC_ALL;
}

static bool have_one_shape(const aw_stencil *a, const aw_stencil *b)
{
    for (size_t i = 0;; i++) {
        if (a->segments[i].len != b->segments[i].len || a->segments[i].hole != b->segments[i].hole)
            return false;
        if (a->segments[i].hole == AW_HOLE_NONE)
            return a->line_count == b->line_count;
    }
}

static bool all_agree(const aw_stencils *stencils, size_t first_block, size_t count)
{
    for (size_t i = 1; i < stencils->count; i++)
        if (memcmp(stencils->slots[i].blocks + first_block, stencils->slots[0].blocks + first_block,
                   count * sizeof(aw_stencil_block)) != 0)
            return false;
    return true;
}

static bool find_selector(const aw_stencils *stencils, aw_stencil_selector *selector)
{
    unsigned telling = 0;

    for (size_t i = 1; i < stencils->count; i++)
        if (!have_one_shape(&stencils->slots[0], &stencils->slots[i]))
            return false;
    *selector = (aw_stencil_selector){.segment = stencils->slots[0].segments};
    while (
        selector->segment->hole != AW_HOLE_NONE &&
        all_agree(stencils, selector->first_block, aw_stencil_block_count(selector->segment->len)))
        selector->first_block += aw_stencil_block_count(selector->segment++->len);
    while (selector->offset < selector->segment->len &&
           !(telling = telling_bytes(stencils, selector)))
        selector->offset += AW_VEC_SIZE;
    if (!telling)
        return false;
    selector->offset += aw_first_bit(telling);
    if (selector->segment->hole == AW_HOLE_NONE)
        selector->from_end = selector->segment->len - selector->offset;
    for (size_t i = 0; i < stencils->count; i++)
        selector->slots[*low_bytes(&stencils->slots[i], selector) & 0x7F] = (uint8_t)i;
    return true;
}

const aw_stencil_selector *aw_stencils_selector(aw_stencils *stencils)
{
    if (stencils->selection == AW_SELECTOR_UNSOUGHT)
        stencils->selection =
            find_selector(stencils, &stencils->selector) ? AW_HAS_SELECTOR : AW_NO_SELECTOR;
    return stencils->selection == AW_HAS_SELECTOR ? &stencils->selector : NULL;
}

void aw_stencils_trim(aw_heap *heap, aw_stencils *stencils)
{
    for (size_t i = stencils->count; i < AW_STENCIL_SLOTS; i++) {
        aw_free(heap, stencils->slots[i].blocks);
        stencils->slots[i] = (aw_stencil){0};
    }
}

void aw_stencils_free(aw_heap *heap, aw_stencils *stencils)
{
    aw_stencils_drop(stencils);
    aw_stencils_trim(heap, stencils);
    aw_free(heap, stencils->values);
    stencils->values = NULL;
    stencils->value_count = stencils->value_capacity = 0;
}
