#include "schema/constants.h"

#include "base/hash.h"
#include "schema/canon.h"
#include "json/tokenizer.h"

#include <stdlib.h>

enum { FEW = 4 };

static aw_token_kind kind_of(const aw_value *value)
{
    static const aw_token_kind kinds[] = {
        [AW_TYPE_NULL] = AW_TOKEN_NULL,     [AW_TYPE_BOOLEAN] = AW_TOKEN_FALSE,
        [AW_TYPE_NUMBER] = AW_TOKEN_NUMBER, [AW_TYPE_STRING] = AW_TOKEN_STRING,
        [AW_TYPE_ARRAY] = AW_TOKEN_ARRAY,   [AW_TYPE_OBJECT] = AW_TOKEN_OBJECT,
    };

    return aw_value_is_true(value) ? AW_TOKEN_TRUE : kinds[aw_value_type(value)];
}

static void spell_container(aw_heap *heap, aw_canon *canon, const aw_value *value)
{
    aw_tokenizer tape;

    aw_tokenizer_init(&tape, heap, AW_DEFAULT_MAX_DEPTH);
    if (aw_tokenize_all(&tape, aw_value_json(value)))
        for (size_t i = 0; i < tape.count; i++)
            aw_canon_add(heap, canon, &tape.tokens[i]);
    aw_tokenizer_free(&tape);
}

bool aw_constant_from(aw_heap *heap, aw_arena *arena, const aw_value *value, aw_constant *constant)
{
    aw_canon canon = {.limit = SIZE_MAX};

    *constant = (aw_constant){aw_value_text(value), value, kind_of(value), 0};
    if (constant->kind == AW_TOKEN_STRING)
        return true;
    if (constant->kind == AW_TOKEN_NUMBER)
        canon.huge_numbers = !aw_canon_number(heap, &canon.text, constant->key);
    else if (constant->kind >= AW_TOKEN_ARRAY)
        spell_container(heap, &canon, value);
    constant->key = aw_arena_copy(heap, arena, aw_buf_view(&canon.text));

    bool exact = !canon.huge_numbers;
    aw_canon_free(heap, &canon);
    return exact;
}

static int compare(const void *first, const void *second)
{
    const aw_constant *a = first;
    const aw_constant *b = second;

    return a->kind != b->kind ? (int)a->kind - (int)b->kind : aw_compare_bytes(a->key, b->key);
}

/* The slot that holds the constant, or the empty one where it would go. */
static uint32_t *slot_of(const aw_constants *constants, aw_token_kind kind, aw_str key)
{
    for (uint64_t at = aw_hash_padded(constants->seed, key);; at++) {
        uint32_t *slot = &constants->slots[at & constants->slot_mask];
        if (!*slot || (constants->sorted[*slot - 1].kind == kind &&
                       aw_padded_equal(constants->sorted[*slot - 1].key, key)))
            return slot;
    }
}

const aw_constants *aw_constants_new(aw_heap *heap, aw_arena *arena, aw_constant *listed,
                                     size_t count)
{
    aw_constants *constants = aw_arena_take(heap, arena, sizeof *constants);
    aw_constant *sorted = aw_arena_take(heap, arena, count * sizeof *sorted);
    size_t size = 2;

    while (size < 2 * count)
        size *= 2;
    uint32_t *slots = aw_arena_take(heap, arena, size * sizeof *slots);
    if (heap->failure)
        return NULL;
    *constants = (aw_constants){listed,
                                sorted,
                                (uint32_t)count,
                                .slot_mask = (uint32_t)size - 1,
                                .slots = memset(slots, 0, size * sizeof *slots),
                                .seed = heap->seed};
    memcpy(sorted, listed, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare);
    for (size_t i = 0; i < count; i++) {
        *slot_of(constants, sorted[i].kind, sorted[i].key) = (uint32_t)i + 1;
        constants->kinds |= 1U << sorted[i].kind;
        for (size_t kind = sorted[i].kind + 1; kind < AW_COUNT(constants->start); kind++)
            constants->start[kind]++;
        if (sorted[i].key.len > constants->longest)
            constants->longest = sorted[i].key.len;
        if (i && sorted[i].branch != sorted[i - 1].branch && !compare(sorted + i, sorted + i - 1))
            constants->ambiguous = true;
    }
    return constants;
}

const aw_constant *aw_constants_find(const aw_constants *constants, aw_token_kind kind, aw_str key)
{
    const aw_constant *first = constants->sorted + constants->start[kind];
    size_t count = constants->start[kind + 1] - constants->start[kind];

    if (key.len > constants->longest)
        return NULL;
    if (count > FEW || key.len > AW_VEC_SIZE) {
        uint32_t position = *slot_of(constants, kind, key);
        return position ? &constants->sorted[position - 1] : NULL;
    }

    /* Which one it is cannot be predicted, so all are compared without a branch. */
    aw_vec bytes = aw_vec_load(key.data);
    unsigned beyond = ~0U << key.len;
    unsigned found = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned same = aw_vec_mask(aw_vec_equal(bytes, aw_vec_load(first[i].key.data))) | beyond;
        found |= (unsigned)((same == ~0U) & (first[i].key.len == key.len)) << i;
    }
    return found ? first + aw_first_bit(found) : NULL;
}

/* The first candidate whose byte at `index` is `byte` or greater. */
static uint32_t first_from(const aw_constant *sorted, aw_candidates range, size_t index, int byte)
{
    while (range.first < range.end) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        aw_str key = sorted[middle].key;
        if (index < key.len && (unsigned char)key.data[index] >= byte)
            range.end = middle;
        else
            range.first = middle + 1;
    }
    return range.first;
}

size_t aw_constants_narrow(const aw_constants *constants, aw_candidates *candidates, size_t matched,
                           aw_str text)
{
    for (size_t i = 0; i < text.len; i++) {
        int byte = (unsigned char)text.data[i];
        candidates->first = first_from(constants->sorted, *candidates, matched + i, byte);
        candidates->end = first_from(constants->sorted, *candidates, matched + i, byte + 1);
        if (candidates->first == candidates->end)
            return i;
    }
    return text.len;
}
