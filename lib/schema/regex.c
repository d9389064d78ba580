#include "schema/regex.h"

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    /* Machine code takes about as long to make as this much interpreting, in bytes. */
    WORTH_COMPILING = 8192,
    COST_OF_A_CALL = 32,
    QUICK_STEPS = 10000,
    STEPS_PER_BYTE = 16,
    LONGEST_UNMETERED = 1024,
    MOVES_PER_STEP = 8,
    BYTES_PER_MOVE = 32, /* Of a run over like characters. */
    MAX_INTERPRETER_KIB = 8 * 1024,
    MAX_JIT_STACK = 256 * 1024 * 1024,
};

struct aw_regex {
    aw_regex_set *set;
    pcre2_code *interpreted;
    /* A copy, since other threads may be reading the original while this is made. */
    _Atomic(pcre2_code *) native;
    atomic_size_t effort;
    bool tried_native;
    uint8_t starts[32]; /* A bit for each byte that text with a match may start with. */
    /* PCRE2 counts steps anew at each place where a match may start, and a run over many characters
     * as one, so its limit leaves quadratic time. Long text goes to this copy, which reports every
     * move. NULL if the pattern is too large for that. */
    aw_regex *metered;
};

typedef struct {
    uint64_t moves_left;
    size_t position;
} meter;

static void *allocate(size_t size, void *heap)
{
    return aw_realloc(heap, NULL, size);
}

static void release(void *block, void *heap)
{
    aw_free(heap, block);
}

static bool is_too_large(int fault)
{
    return fault == PCRE2_ERROR_PATTERN_TOO_LARGE || fault == PCRE2_ERROR_QUANTIFIER_TOO_BIG;
}

/* Leaves `*fault` alone if memory ran out first. */
static pcre2_code *compile(aw_heap *heap, aw_str source, uint32_t extra, bool *standard, int *fault)
{
    const uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                             PCRE2_MATCH_UNSET_BACKREF | PCRE2_NEVER_BACKSLASH_C | extra;
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, heap);
    pcre2_compile_context *context = memory ? pcre2_compile_context_create(memory) : NULL;
    pcre2_code *code = NULL;
    aw_buf text = {0};
    aw_buf folded = {0};
    size_t offset;

    *standard = aw_regex_translate(heap, source, &text);
    if (!heap->failure) {
        pcre2_set_compile_extra_options(context,
                                        PCRE2_EXTRA_ALT_BSUX | PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
        code = pcre2_compile((PCRE2_SPTR)aw_buf_view(&text).data, text.len, options, fault, &offset,
                             context);
    }
    if (!code && is_too_large(*fault) && aw_regex_fold_repeats(heap, aw_buf_view(&text), &folded))
        code = pcre2_compile((PCRE2_SPTR)folded.data, folded.len, options, fault, &offset, context);
    aw_buf_free(heap, &folded);
    aw_buf_free(heap, &text);
    pcre2_compile_context_free(context);
    pcre2_general_context_free(memory);
    return code;
}

static void find_starts(aw_regex *regex)
{
    const uint8_t *bitmap;
    uint32_t options, type, first;

    pcre2_pattern_info(regex->interpreted, PCRE2_INFO_ALLOPTIONS, &options);
    pcre2_pattern_info(regex->interpreted, PCRE2_INFO_FIRSTBITMAP, &bitmap);
    pcre2_pattern_info(regex->interpreted, PCRE2_INFO_FIRSTCODETYPE, &type);
    pcre2_pattern_info(regex->interpreted, PCRE2_INFO_FIRSTCODEUNIT, &first);
    if (options & PCRE2_ANCHORED && bitmap) {
        memcpy(regex->starts, bitmap, sizeof regex->starts);
    } else if (options & PCRE2_ANCHORED && type == 1 && first < 0x80) {
        /* PCRE2 does not say whether the case matters. */
        regex->starts[first / 8] |= (uint8_t)(1 << first % 8);
        regex->starts[(first ^ 0x20) / 8] |= (uint8_t)(1 << first % 8);
    } else {
        memset(regex->starts, 0xFF, sizeof regex->starts);
    }
}

static aw_regex *new_regex(aw_regex_set *set, aw_str source, uint32_t extra, int *fault)
{
    bool standard;
    pcre2_code *code = compile(set->heap, source, extra, &standard, fault);
    aw_regex *regex = code ? aw_alloc(set->heap, sizeof *regex) : NULL;

    if (!regex) {
        pcre2_code_free(code);
        return NULL;
    }
    regex->set = set;
    regex->interpreted = code;
    find_starts(regex);
    return regex;
}

static void free_regex(aw_regex *regex)
{
    if (!regex)
        return;
    free_regex(regex->metered);
    pcre2_code_free(regex->native);
    pcre2_code_free(regex->interpreted);
    aw_free(regex->set->heap, regex);
}

aw_regex *aw_regex_compile(aw_regex_set *set, aw_str source, aw_error *error)
{
    aw_map_value *known = aw_map_put(set->heap, &set->by_source, source);
    int fault = PCRE2_ERROR_NOMEMORY;

    if (known && known->pointer)
        return known->pointer;
    aw_regex *regex = known ? new_regex(set, source, 0, &fault) : NULL;
    if (!regex) {
        pcre2_get_error_message(fault, (PCRE2_UCHAR *)error->message, sizeof error->message);
        return NULL;
    }
    regex->metered = new_regex(set, source, PCRE2_AUTO_CALLOUT, &fault);
    return known->pointer = regex;
}

void aw_regex_set_free(aw_regex_set *set)
{
    aw_map_value *entry;

    for (size_t cursor = 0; (entry = aw_map_next(&set->by_source, &cursor, NULL));)
        free_regex(entry->pointer);
    aw_map_free(set->heap, &set->by_source);
}

aw_truth aw_regex_is_valid(aw_heap *heap, aw_str source)
{
    int fault = PCRE2_ERROR_HEAP_FAILED;
    bool standard;
    pcre2_code *code = compile(heap, source, 0, &standard, &fault);
    bool compiled = code != NULL;

    pcre2_code_free(code);
    if (!standard || compiled)
        return standard ? AW_YES : AW_NO;
    switch (fault) {
    case PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH: /* ECMA-262 allows it. */
        return AW_YES;
    case PCRE2_ERROR_HEAP_FAILED:
    case PCRE2_ERROR_PATTERN_TOO_LARGE:
    case PCRE2_ERROR_QUANTIFIER_TOO_BIG:
    case PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP:
        return AW_UNKNOWN;
    default:
        return AW_NO;
    }
}

/* NULL where the platform has no JIT. */
static pcre2_code *make_native(aw_regex *regex)
{
    while (atomic_exchange(&regex->set->busy, true))
        continue;
    if (!regex->tried_native) {
        pcre2_code *copy = pcre2_code_copy(regex->interpreted);
        if (copy && pcre2_jit_compile(copy, PCRE2_JIT_COMPLETE) == 0)
            regex->native = copy;
        else
            pcre2_code_free(copy);
        regex->tried_native = true;
    }
    regex->set->busy = false;
    return regex->native;
}

static bool prepare(aw_matcher *matcher)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, matcher->heap);

    if (!memory)
        return false;
    matcher->context = pcre2_match_context_create(memory);
    if (matcher->context) {
        pcre2_set_heap_limit(matcher->context, MAX_INTERPRETER_KIB);
        pcre2_set_match_limit(matcher->context, QUICK_STEPS);
        matcher->data = pcre2_match_data_create(1, memory);
    }
    pcre2_general_context_free(memory);
    return matcher->data != NULL;
}

static aw_truth truth_of(int result)
{
    return result >= 0 ? AW_YES : result == PCRE2_ERROR_NOMATCH ? AW_NO : AW_UNKNOWN;
}

static int run_native(aw_matcher *matcher, const pcre2_code *code, aw_str text)
{
    return pcre2_jit_match(code, (PCRE2_SPTR)text.data, text.len, 0, 0, matcher->data,
                           matcher->context);
}

static int run_interpreted(aw_matcher *matcher, const aw_regex *regex, aw_str text)
{
    return pcre2_match(regex->interpreted, (PCRE2_SPTR)text.data, text.len, 0, PCRE2_NO_UTF_CHECK,
                       matcher->data, matcher->context);
}

static int run_on_large_stack(aw_matcher *matcher, const pcre2_code *code, aw_str text)
{
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, matcher->heap);
    pcre2_jit_stack *stack = memory ? pcre2_jit_stack_create(1, MAX_JIT_STACK, memory) : NULL;

    pcre2_jit_stack_assign(matcher->context, NULL, stack);
    int result = run_native(matcher, code, text);
    pcre2_jit_stack_assign(matcher->context, NULL, NULL);
    pcre2_jit_stack_free(stack);
    pcre2_general_context_free(memory);
    return result;
}

static int count_moves(pcre2_callout_block *match, void *context)
{
    meter *spent = context;
    size_t at = match->current_position;
    uint64_t moves = 1 + (at > spent->position ? (at - spent->position) / BYTES_PER_MOVE : 0);

    spent->position = at;
    if (moves > spent->moves_left)
        return PCRE2_ERROR_CALLOUT;
    spent->moves_left -= moves;
    return 0;
}

/* The two engines count steps differently. Both get their turn, so that the answer does not
 * depend on how much the pattern was used before. */
static aw_truth search_at_length(aw_matcher *matcher, aw_regex *regex, aw_str text)
{
    uint64_t steps = matcher->max_steps + (uint64_t)text.len * STEPS_PER_BYTE;
    const pcre2_code *native = make_native(regex);
    int result = PCRE2_ERROR_MATCHLIMIT;
    meter spent = {steps * MOVES_PER_STEP, 0};

    pcre2_set_callout(matcher->context, count_moves, &spent);
    pcre2_set_match_limit(matcher->context, steps < INT32_MAX ? (uint32_t)steps : INT32_MAX);
    if (native)
        result = run_native(matcher, native, text);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = run_on_large_stack(matcher, native, text);
    if (truth_of(result) == AW_UNKNOWN && result != PCRE2_ERROR_CALLOUT)
        result = run_interpreted(matcher, regex, text);
    pcre2_set_match_limit(matcher->context, QUICK_STEPS);
    pcre2_set_callout(matcher->context, NULL, NULL);
    return truth_of(result);
}

static AW_NOINLINE aw_truth search(aw_matcher *matcher, aw_regex *regex, aw_str text)
{
    const pcre2_code *native = atomic_load_explicit(&regex->native, memory_order_acquire);
    size_t cost = text.len + COST_OF_A_CALL;
    aw_truth found = AW_UNKNOWN;

    if (AW_UNLIKELY(!matcher->data) && !prepare(matcher))
        return AW_UNKNOWN;
    if (AW_UNLIKELY(text.len > LONGEST_UNMETERED) && regex->metered)
        return search_at_length(matcher, regex->metered, text);
    if (AW_LIKELY(native && matcher->max_steps >= QUICK_STEPS))
        found = truth_of(run_native(matcher, native, text));
    else if (matcher->max_steps >= QUICK_STEPS &&
             atomic_fetch_add(&regex->effort, cost) + cost < WORTH_COMPILING)
        found = truth_of(run_interpreted(matcher, regex, text));
    return AW_LIKELY(found != AW_UNKNOWN) ? found : search_at_length(matcher, regex, text);
}

aw_truth aw_regex_search(aw_matcher *matcher, aw_regex *regex, aw_str text)
{
    unsigned first = text.len ? (unsigned char)text.data[0] : 0;

    /* This rules out most keys under patternProperties. */
    if (text.len && !(regex->starts[first / 8] >> first % 8 & 1))
        return AW_NO;
    return search(matcher, regex, text);
}

void aw_matcher_free(aw_matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
}
