/* Makes a variant's changes, and describes those that were made. */
#include "mutate/mutate.h"

#include "base/error.h"

#include <inttypes.h>

enum { TRIES_TO_FIT = 4 };

static const struct {
    const char *name;
    const char *effect;
} changes[AW_CHANGE_COUNT] = {
    [AW_CHANGE_RECUT] = {"recut", "a delta is cut into several"},
    [AW_CHANGE_MERGE] = {"merge", "deltas are merged into one"},
    [AW_CHANGE_INTERLEAVE] = {"interleave", "an event of one call overtakes those of another"},
    [AW_CHANGE_KEY_ORDER] = {"key-order", "keys come in another order"},
    [AW_CHANGE_ESCAPES] = {"escapes", "strings are escaped in another way"},
    [AW_CHANGE_SPACES] = {"spaces", "white space differs"},
    [AW_CHANGE_UNKNOWN_KEYS] = {"unknown-keys", "an event has a key that no protocol defines"},
    [AW_CHANGE_COMMENTS] = {"comments", "an SSE comment comes before an event"},
    [AW_CHANGE_MULTI_LINE] = {"multi-line", "an event has several data lines"},
    [AW_CHANGE_LINE_ENDS] = {"line-ends", "every line ends in another way"},
    [AW_CHANGE_BOM] = {"bom", "a byte order mark comes first"},
    [AW_CHANGE_DROP] = {"drop", "an event is dropped"},
    [AW_CHANGE_DOUBLE] = {"double", "an event is sent twice"},
    [AW_CHANGE_SWAP] = {"swap", "an event changes places with another"},
    [AW_CHANGE_NOISE] = {"noise", "something that is no event comes before one"},
    [AW_CHANGE_WRONG_TYPE] = {"wrong-type", "a value has the wrong JSON type"},
    [AW_CHANGE_MISSING_KEY] = {"missing-key", "a member is missing"},
    [AW_CHANGE_UNKNOWN_ID] = {"unknown-id", "an id or an index names nothing"},
    [AW_CHANGE_UNKNOWN_EVENT] = {"unknown-event", "a type or a role is not the protocol's"},
    [AW_CHANGE_EXTREME] = {"extreme", "a value is huge, deep or odd"},
    [AW_CHANGE_BAD_UTF8] = {"bad-utf8", "a string holds invalid UTF-8"},
    [AW_CHANGE_BAD_JSON] = {"bad-json", "an event is not JSON"},
    [AW_CHANGE_CUT] = {"cut", "the stream stops short"},
    [AW_CHANGE_SERVER_ERROR] = {"server-error", "an error ends the stream midway"},
    [AW_CHANGE_TOKEN_LIMIT] = {"token-limit", "a token limit ends the response inside a call"},
    [AW_CHANGE_UNFINISHED] = {"unfinished", "a call ends before its arguments do"},
    [AW_CHANGE_RESTART] = {"restart", "the stream starts again midway"},
    [AW_CHANGE_PIECES] = {"pieces", "a read ends inside an event"},
    [AW_CHANGE_RESET] = {"reset", "the connection is dropped"},
    [AW_CHANGE_BAD_LENGTH] = {"bad-length", "a binary frame states a wrong length"},
    [AW_CHANGE_BAD_CHECKSUM] = {"bad-checksum", "a binary frame has a wrong checksum"},
    [AW_CHANGE_INDEX_REUSED] = {"index-reused", "every call has the index 0"},
    [AW_CHANGE_INDEX_MISSING] = {"index-missing", "no call has an index"},
    [AW_CHANGE_INDEX_FROM_ONE] = {"index-from-one", "indexes start at 1"},
    [AW_CHANGE_ID_SHARED] = {"id-shared", "a call has the id of the one before"},
    [AW_CHANGE_ID_CHANGES] = {"id-changes", "each delta of a call has a new id"},
    [AW_CHANGE_HEADER_REPEATED] = {"header-repeated",
                                   "each delta of a call repeats its id and name"},
    [AW_CHANGE_NAME_IN_PIECES] = {"name-in-pieces", "a call's name comes in two pieces"},
    [AW_CHANGE_ARGUMENTS_EARLY] = {"arguments-early", "a delta comes before the start of its call"},
    [AW_CHANGE_ARGUMENTS_LATE] = {"arguments-late", "a delta comes after the end of its call"},
    [AW_CHANGE_ARGUMENTS_PLACEHOLDER] = {"arguments-placeholder",
                                         "{} comes before the real arguments"},
    [AW_CHANGE_ARGUMENTS_RESENT] = {"arguments-resent", "the whole arguments follow their deltas"},
    [AW_CHANGE_ARGUMENTS_CUMULATIVE] = {"arguments-cumulative",
                                        "each delta restates the text so far"},
    [AW_CHANGE_ARGUMENTS_OBJECT] = {"arguments-object",
                                    "arguments come as a value instead of as text"},
    [AW_CHANGE_NO_DELTAS] = {"no-deltas", "a call's arguments come only at its end"},
    [AW_CHANGE_CALL_RESENT] = {"call-resent", "a closed call comes again"},
    [AW_CHANGE_START_TWICE] = {"start-twice", "the first event comes twice"},
    [AW_CHANGE_FINISH_EARLY] = {"finish-early",
                                "a finish reason also comes before the calls have ended"},
    [AW_CHANGE_FINISH_STOP] = {"finish-stop", "the finish reason does not mention the calls"},
    [AW_CHANGE_NO_FINISH] = {"no-finish", "no finish reason comes"},
    [AW_CHANGE_NO_DONE] = {"no-done", "[DONE] does not come"},
    [AW_CHANGE_NO_EVENT_NAMES] = {"no-event-names", "events have no names"},
    [AW_CHANGE_EMPTY_EVENT] = {"empty-event", "an event that says nothing comes first"},
};

const char *aw_change_name(aw_change change)
{
    return (unsigned)change < AW_CHANGE_COUNT ? changes[change].name : NULL;
}

aw_status aw_mutator_new(const aw_allocator *allocator, aw_str stream, const char *dialect,
                         aw_mutator **mutator, aw_error *error)
{
    return aw_mutator_new_within(allocator, SIZE_MAX, stream, dialect, mutator, error);
}

static aw_status load(aw_mutator *mutator, size_t limit, aw_str stream, const char *dialect)
{
    aw_heap *heap = &mutator->heap;

    aw_tokenizer_init(&mutator->tokenizer, heap, AW_DEFAULT_MAX_DEPTH);
    mutator->options = aw_default_options;
    mutator->options.allocator = heap->allocator;
    if (dialect && aw_options_set_dialect(&mutator->options, dialect) != AW_OK)
        return AW_ERR_USAGE;
    heap->limit = aw_least(limit, AW_NO_HEAP_LIMIT);
    heap->charged = stream.len;
    mutator->stream =
        aw_arena_copy(heap, &mutator->source_arena, stream.data ? stream : AW_STR(""));
    aw_status status = heap->failure ? heap->failure : aw_read_source(mutator);
    heap->charged = 0;
    return status;
}

aw_status aw_mutator_new_within(const aw_allocator *allocator, size_t limit, aw_str stream,
                                const char *dialect, aw_mutator **mutator, aw_error *error)
{
    aw_mutator *made = aw_heap_new_owner(allocator, sizeof *made);
    aw_status status = made ? load(made, limit, stream, dialect) : AW_ERR_NOMEM;
    bool is_too_large = made && made->heap.failure == AW_ERR_LIMIT;

    *mutator = status == AW_OK ? made : NULL;
    if (*mutator)
        return AW_OK;
    aw_mutator_free(made);
    if (status == AW_ERR_USAGE)
        return aw_fail(error, status, "there is no dialect \"%s\"", dialect);
    if (status == AW_ERR_INVALID)
        return aw_fail(error, status, "there is no record of a known dialect to vary");
    if (is_too_large)
        return aw_fail(error, status, "varying it needs more than %zu bytes", limit);
    if (status == AW_ERR_LIMIT)
        return aw_fail(error, status, "too many calls and messages are open in it at once");
    return aw_fail_with(error, status);
}

void aw_mutator_free(aw_mutator *mutator)
{
    if (!mutator)
        return;
    aw_heap *heap = &mutator->heap;
    aw_arena_free(heap, &mutator->source_arena);
    aw_arena_free(heap, &mutator->arena);
    aw_tokenizer_free(&mutator->tokenizer);
    aw_free(heap, mutator->records);
    aw_free(heap, mutator->members);
    aw_free(heap, mutator->pieces);
    aw_buf_free(heap, &mutator->scratch);
    aw_buf_free(heap, &mutator->wrapped);
    aw_buf_free(heap, &mutator->bytes);
    aw_buf_free(heap, &mutator->description);
    aw_heap_free_owner(heap);
}

uint64_t aw_dice_for(const aw_mutator *mutator, aw_change change, uint64_t place)
{
    uint64_t state = mutator->seed + change;

    state = aw_random_next(&state) + place;
    return aw_random_next(&state);
}

bool aw_change_applies(const aw_mutator *mutator, aw_change change, const aw_variant_piece *piece,
                       uint64_t *dice)
{
    static const size_t odds[] = {1, 2, 4};

    if (!(mutator->chosen & AW_CHANGE_BIT(change)) || piece->source->frozen)
        return false;
    uint64_t rate = aw_dice_for(mutator, change, 0) % AW_COUNT(odds);
    *dice = aw_dice_for(mutator, change, aw_place_of(mutator, piece));
    return change == AW_CHANGE_INTERLEAVE || aw_roll(dice, odds[rate]) == 0;
}

void aw_note_change(aw_mutator *mutator, aw_change change, const aw_source_record *record)
{
    if (!mutator->made[change].count++)
        mutator->made[change].line = record ? record->line : 0;
}

aw_change_set aw_faults_of(const aw_mutator *mutator)
{
    return (AW_ALL_CHANGES & ~(AW_CHANGE_BIT(AW_FIRST_FAULT) - 1) &
            ~AW_CHANGE_BIT(AW_CHANGE_PIECES)) |
           (mutator->rules->only_lf ? AW_CHANGE_BIT(AW_CHANGE_LINE_ENDS) : 0);
}

static aw_change_set describe(aw_mutator *mutator)
{
    aw_heap *heap = &mutator->heap;
    aw_buf *text = &mutator->description;
    aw_change_set made = 0;

    text->len = 0;
    for (aw_change change = 0; (unsigned)change < AW_CHANGE_COUNT; change++) {
        size_t count = mutator->made[change].count;
        uint64_t line = mutator->made[change].line;
        if (!count)
            continue;
        made |= AW_CHANGE_BIT(change);
        aw_buf_printf(heap, text, "%s: %s", changes[change].name, changes[change].effect);
        if (line && count > 1)
            aw_buf_printf(heap, text, " (%zu times, from line %" PRIu64 ")", count, line);
        else if (line)
            aw_buf_printf(heap, text, " (line %" PRIu64 ")", line);
        aw_buf_push(heap, text, '\n');
    }
    return made;
}

static aw_change_set make_changes(aw_mutator *mutator)
{
    memset(mutator->made, 0, sizeof mutator->made);
    aw_arena_reset(&mutator->heap, &mutator->arena);
    aw_lay_out_pieces(mutator);
    aw_add_quirk(mutator);
    aw_renumber_pieces(mutator);
    aw_spoil_pieces(mutator);
    aw_write_pieces(mutator);
    aw_spoil_bytes(mutator);
    return describe(mutator);
}

void aw_make_variant(aw_mutator *mutator, aw_meaning meaning, aw_variant *variant)
{
    /* Some servers restate the text so far in what looks like a delta, and an event that comes
     * again is known by its bytes. In a damaged stream even the framing can matter. Only reading
     * the variant shows it, and then it keeps more. */
    const aw_change_set suspects[] = {AW_STRUCTURAL, meaning.complaints ? AW_SPELLING : 0,
                                      meaning.complaints ? ~AW_DELIVERY : 0};
    aw_change_set made = make_changes(mutator);

    for (size_t i = 0; i < AW_COUNT(suspects) && !(made & aw_faults_of(mutator)); i++) {
        if (!(made & suspects[i]))
            continue;
        if (aw_meaning_of(mutator, aw_buf_view(&mutator->bytes)).digest == meaning.digest)
            break;
        mutator->chosen &= ~suspects[i];
        made = make_changes(mutator);
    }
    *variant = (aw_variant){
        .bytes = aw_buf_view(&mutator->bytes),
        .original = mutator->stream,
        .description = aw_buf_view(&mutator->description),
        .changes = made,
        .legal = !(made & aw_faults_of(mutator)),
        .breaks = mutator->breaks,
        .break_count = mutator->break_count,
    };
}

aw_status aw_mutator_vary(aw_mutator *mutator, const aw_mutation_plan *plan, aw_variant *variant)
{
    if (plan->reserved[0] || plan->reserved[1])
        return AW_ERR_USAGE;
    /* Not every stream can take every change. */
    for (unsigned attempt = 0; attempt < AW_ATTEMPTS; attempt++) {
        bool legal = aw_choose_changes(mutator, plan, attempt);
        aw_make_variant(mutator, mutator->meaning, variant);
        if (mutator->heap.failure ||
            (variant->legal == legal &&
             (variant->changes & AW_DELIVERY || !aw_str_equal(variant->bytes, mutator->stream))))
            break;
    }
    if (mutator->chosen & plan->withheld) {
        mutator->chosen &= ~plan->withheld;
        aw_make_variant(mutator, mutator->meaning, variant);
    }
    return mutator->heap.failure;
}

size_t aw_mutate_in_place(uint8_t *data, size_t size, size_t max_size, const aw_mutation_plan *plan)
{
    aw_mutation_plan next = *plan;
    aw_mutator *mutator;
    aw_variant variant;
    size_t len = 0;

    aw_mutator_new(NULL, (aw_str){(const char *)data, size}, NULL, &mutator, NULL);
    if (!mutator)
        return 0;
    for (int i = 0; !len && i < TRIES_TO_FIT && aw_mutator_vary(mutator, &next, &variant) == AW_OK;
         i++) {
        if (variant.bytes.len <= max_size)
            memcpy(data, variant.bytes.data, len = variant.bytes.len);
        next.seed = aw_random_next(&next.seed);
    }
    aw_mutator_free(mutator);
    return len;
}
