/* With all of a value at hand, its parts can be read in any order: a condition before its branches,
 * a tag before its union. A branch that loses ends at its first fault, and nothing is logged.
 *
 * Parts may be read many times, so the work is paid for from a credit that grows with the input.
 * When that is spent, or at any other limit, the answer is AW_UNKNOWN, and the general steps take
 * the value. They also take every value that fails, and so word all violations. */
#include "schema/whole.h"

#include "json/string.h"

enum {
    BYTES_PER_STEP = 16, /* A step is to read a token, or this much text. */
    SPARE_STEPS = 8,
    FEWEST_READINGS = 32,
    MOST_READINGS = 256,
    DEEPEST = 80, /* Which takes up to 50 KB of stack. */
    MOST_DEFERRED = 8,
    MOST_TRACKED = 64, /* The size of a member_set. */
    LONGEST_CANON_PER_BYTE = 16,
};

/* A bit for each member of a container that was evaluated. Functions take NULL if nobody asks. */
typedef uint64_t member_set;

static aw_truth judge(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value,
                      member_set *evaluated);
static aw_truth judge_container(aw_evaluator *ev, const aw_schema_node *node,
                                const aw_token *value);

static aw_truth truth(bool holds)
{
    return holds ? AW_YES : AW_NO;
}

AW_INLINE const aw_token *after(const aw_token *value)
{
    return value + 1 + (aw_token_opens(value) ? value->len : 0);
}

AW_INLINE void mark(member_set *evaluated, uint64_t index)
{
    if (AW_UNLIKELY(evaluated) && index < MOST_TRACKED)
        *evaluated |= 1ULL << index;
}

AW_INLINE aw_truth judge_member(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value)
{
    if (aw_passes_outright(node, value))
        return AW_YES;
    if (aw_token_opens(value))
        return judge_container(ev, node, value);
    aw_truth seen = aw_glance(node, value);
    return seen ? seen : judge(ev, node, value, NULL);
}

/* A search that hit its limit is too dear to be repeated. */
static aw_truth search(aw_evaluator *ev, aw_regex *regex, aw_str text)
{
    aw_truth found = aw_regex_search(&ev->matcher, regex, text);

    ev->credit = found == AW_UNKNOWN ? 0 : ev->credit - 1 - (int64_t)(text.len / BYTES_PER_STEP);
    return found;
}

static aw_truth judge_string(aw_evaluator *ev, const aw_schema_node *node, const aw_token *token)
{
    aw_str text = aw_string_view(ev->heap, &ev->scratch, token);

    ev->credit -= token->len / BYTES_PER_STEP;
    if ((!aw_length_is_safe(node, token) &&
         !aw_in_range(node->length, aw_count_characters(text))) ||
        (node->constants && !aw_constants_find(node->constants, AW_TOKEN_STRING, text)))
        return AW_NO;
    aw_truth found = node->pattern ? search(ev, node->pattern, text) : AW_YES;
    return found == AW_YES && node->format ? aw_format_accepts(ev->heap, node->format, text)
                                           : found;
}

static aw_truth judge_number(aw_evaluator *ev, const aw_schema_node *node, const aw_token *token)
{
    aw_str text = aw_token_raw(token);

    ev->credit -= token->len / BYTES_PER_STEP;
    return truth(
        aw_number_has_type(node, token) &&
        !(node->numbers && aw_broken_number_rules(node->numbers, text)) &&
        (!node->constants || aw_find_number(ev->heap, &ev->scratch, node->constants, text)));
}

/* propertyNames and patternProperties. Sets `*covered` if a pattern matches. */
static AW_NOINLINE aw_truth judge_by_key(aw_evaluator *ev, const aw_object_rules *rules,
                                         const aw_token *key, bool *covered)
{
    aw_token name = {key->text, key->len, key->flags, AW_TOKEN_STRING, false};
    aw_truth state = rules->names ? judge_member(ev, rules->names, &name) : AW_YES;

    for (size_t i = 0; i < rules->pattern_count && state == AW_YES; i++) {
        aw_str text = aw_string_view(ev->heap, &ev->scratch, key);
        aw_truth found = search(ev, rules->patterns[i].regex, text);
        *covered |= found == AW_YES;
        if (found != AW_NO)
            state = found == AW_YES ? judge_member(ev, rules->patterns[i].node, key + 1) : found;
    }
    return state;
}

/* Containers come last, since it is mostly a scalar or a key that rules a branch out. */
AW_INLINE aw_truth judge_object(aw_evaluator *ev, const aw_object_rules *rules,
                                const aw_token *object, member_set *evaluated, bool plain)
{
    struct {
        const aw_schema_node *node;
        const aw_token *value;
    } deferred[MOST_DEFERRED], *next = deferred;
    const aw_property *expected = rules->properties; /* Keys mostly come in the schema's order. */
    uint32_t unseen = rules->listed_only ? rules->count : UINT32_MAX;
    uint32_t missing = rules->required_count;
    uint64_t count = 0;
    aw_truth state = AW_YES;

    for (const aw_token *key = object + 1; unseen && key->kind == AW_TOKEN_KEY; key += 2) {
        const aw_property *property = expected;
        if (AW_UNLIKELY(key->flags || !aw_padded_equal(expected->name, aw_token_raw(key)))) {
            if (key->flags & AW_TOKEN_REPEATED)
                return AW_UNKNOWN;
            ev->credit -= key->len / BYTES_PER_STEP;
            property = aw_property_find(rules, aw_string_view(ev->heap, &ev->scratch, key));
        }
        const aw_schema_node *node = property ? property->node : NULL;
        bool covered = node != NULL;
        if (property) {
            unseen--;
            missing -= property->required;
            expected = property + 1;
        }
        if (!plain && (rules->pattern_count || rules->names) &&
            (state = judge_by_key(ev, rules, key, &covered)) != AW_YES)
            break;
        node = covered ? node : rules->additional;
        if (node || covered)
            mark(evaluated, count);
        count++;
        const aw_token *value = key + 1;
        if (aw_token_opens(value))
            key += value->len;
        if (node && aw_token_opens(value) && next < deferred + MOST_DEFERRED) {
            next->node = node;
            next++->value = value;
        } else if (node && (state = judge_member(ev, node, value)) != AW_YES) {
            break;
        }
    }
    ev->credit -= (int64_t)count;
    if (state == AW_YES && (missing || !aw_in_range(rules->size, count)))
        return AW_NO;
    while (state == AW_YES && next > deferred) {
        next--;
        state = judge_container(ev, next->node, next->value);
    }
    return state;
}

/* The same for equal values, whatever the order of their members. 0 if there is none. */
static uint64_t digest(aw_evaluator *ev, const aw_token *value)
{
    uint64_t sum = 0;

    for (const aw_token *token = value, *end = after(value); token < end; token++) {
        aw_str text = {token->text, 0};
        if (token->kind == AW_TOKEN_STRING || token->kind == AW_TOKEN_KEY) {
            text = aw_string_view(ev->heap, &ev->scratch, token);
        } else if (token->kind == AW_TOKEN_NUMBER) {
            ev->scratch.len = 0;
            if (!aw_canon_number(ev->heap, &ev->scratch, aw_token_raw(token)) || ev->heap->failure)
                return 0;
            text = aw_buf_view(&ev->scratch);
        }
        ev->credit -= 1 + (int64_t)(text.len / BYTES_PER_STEP);
        sum += aw_hash_padded(ev->heap->seed + token->kind, text);
    }
    return sum;
}

/* Items with one digest need not be equal, so this never says no. */
static AW_NOINLINE aw_truth judge_uniqueness(aw_evaluator *ev, const aw_token *array,
                                             uint64_t count)
{
    size_t size = 4;

    while (size < 2 * count)
        size *= 2;
    /* The table lies above the stack of words. */
    if (!AW_RESERVE(ev->heap, ev->words, ev->word_capacity, ev->top->end.words + size))
        return AW_UNKNOWN;
    uint64_t *table = memset(ev->words + ev->top->end.words, 0, size * sizeof *table);
    for (const aw_token *item = array + 1; item->kind != AW_TOKEN_ARRAY_END; item = after(item)) {
        uint64_t own = digest(ev, item);
        size_t at = own & (size - 1);
        while (table[at] && table[at] != own)
            at = (at + 1) & (size - 1);
        if (table[at] || !own)
            return AW_UNKNOWN;
        table[at] = own;
    }
    return AW_YES;
}

static AW_NOINLINE aw_truth judge_contains(aw_evaluator *ev, const aw_array_rules *rules,
                                           const aw_token *array, member_set *evaluated)
{
    uint64_t matches = 0;
    uint64_t index = 0;

    for (const aw_token *item = array + 1; item->kind != AW_TOKEN_ARRAY_END;
         item = after(item), index++) {
        aw_truth state = judge_member(ev, rules->contains, item);
        if (state == AW_UNKNOWN)
            return state;
        matches += state == AW_YES;
        if (state == AW_YES && rules->contains_evaluates)
            mark(evaluated, index);
    }
    return truth(aw_in_range(rules->matches, matches));
}

AW_INLINE aw_truth judge_array(aw_evaluator *ev, const aw_array_rules *rules, const aw_token *array,
                               member_set *evaluated)
{
    aw_truth state = AW_YES;
    uint64_t count = 0;

    for (const aw_token *item = array + 1; state == AW_YES && item->kind != AW_TOKEN_ARRAY_END;
         item = after(item), count++) {
        const aw_schema_node *node = aw_item_node(rules, count);
        if (!node)
            continue;
        mark(evaluated, count);
        state = judge_member(ev, node, item);
    }
    ev->credit -= (int64_t)count;
    if (state == AW_YES && !aw_in_range(rules->size, count))
        return AW_NO;
    if (state == AW_YES && rules->contains)
        state = judge_contains(ev, rules, array, evaluated);
    return state == AW_YES && rules->unique && count > 1 ? judge_uniqueness(ev, array, count)
                                                         : state;
}

static AW_NOINLINE aw_truth judge_members(aw_evaluator *ev, const aw_schema_node *node,
                                          const aw_token *value, member_set *evaluated)
{
    return value->kind == AW_TOKEN_OBJECT ? judge_object(ev, node->object, value, evaluated, false)
                                          : judge_array(ev, node->array, value, evaluated);
}

/* A plain container is read once, so it needs no look at the credit. */
static aw_truth judge_container(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value)
{
    node = node->view[value->kind];
    if (!aw_has_kind(node->plain, value->kind) || ev->judging_depth == DEEPEST)
        return judge(ev, node, value, NULL);
    ev->judging_depth++;
    aw_truth state = value->kind == AW_TOKEN_OBJECT
                         ? judge_object(ev, node->object, value, NULL, true)
                         : judge_array(ev, node->array, value, NULL);
    ev->judging_depth--;
    return state;
}

/* The same as judge(), and sooner for a plain container. */
AW_INLINE aw_truth judge_in_place(aw_evaluator *ev, const aw_schema_node *node,
                                  const aw_token *value, member_set *evaluated)
{
    return evaluated || !aw_token_opens(value) || --ev->credit < 0
               ? judge(ev, node, value, evaluated)
               : judge_container(ev, node, value);
}

/* What a branch evaluated counts only if it holds. */
AW_INLINE aw_truth judge_branch(aw_evaluator *ev, const aw_schema_node *branch,
                                const aw_token *value, member_set *evaluated)
{
    member_set own = 0;

    if (!aw_has_kind(branch->kinds, value->kind))
        return AW_NO;
    aw_truth state = judge_in_place(ev, branch, value, evaluated ? &own : NULL);
    if (evaluated && state == AW_YES)
        *evaluated |= own;
    return state;
}

/* The value of the tag, if it is a string with no escape; otherwise NULL. */
static const aw_token *find_tag(aw_evaluator *ev, const aw_tag *tag, const aw_token *object)
{
    for (const aw_token *key = object + 1; key->kind == AW_TOKEN_KEY; key = after(key + 1)) {
        ev->credit--;
        if (aw_padded_equal(tag->name, aw_token_raw(key)))
            return key[1].kind == AW_TOKEN_STRING &&
                           !((key->flags | key[1].flags) & AW_TOKEN_ESCAPED)
                       ? key + 1
                       : NULL;
    }
    return NULL;
}

static aw_truth judge_union(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value,
                            member_set *evaluated)
{
    const aw_token *tag =
        node->tag && value->kind == AW_TOKEN_OBJECT ? find_tag(ev, node->tag, value) : NULL;
    size_t enough = node->op == AW_OP_ONE ? 2 : evaluated ? SIZE_MAX : 1;
    size_t passed = 0;

    if (tag) {
        const aw_constant *known =
            aw_constants_find(node->tag->node->constants, AW_TOKEN_STRING, aw_token_raw(tag));
        return known ? judge_in_place(ev, node->children[known->branch], value, evaluated) : AW_NO;
    }
    for (size_t i = 0; i < node->child_count && passed < enough; i++) {
        aw_truth state = judge_branch(ev, node->children[i], value, evaluated);
        if (state == AW_UNKNOWN)
            return state;
        passed += state == AW_YES;
        ev->credit--;
    }
    return truth(node->op == AW_OP_ONE ? passed == 1 : passed > 0);
}

/* All of a node but its unevaluated keyword. */
AW_INLINE aw_truth judge_keywords(aw_evaluator *ev, const aw_schema_node *node,
                                  const aw_token *value, member_set *evaluated)
{
    aw_truth state = AW_YES;

    if (node->op == AW_OP_NOT) {
        state = judge(ev, node->children[0], value, NULL);
        return state == AW_UNKNOWN ? state : truth(state == AW_NO);
    }
    if (node->op != AW_OP_ALL)
        return judge_union(ev, node, value, evaluated);
    if (!aw_has_kind(node->work, value->kind))
        state = AW_YES;
    else if (value->kind == AW_TOKEN_STRING)
        state = judge_string(ev, node, value);
    else if (value->kind == AW_TOKEN_NUMBER)
        state = judge_number(ev, node, value);
    else if (node->constants)
        state = AW_UNKNOWN;
    else
        state = judge_members(ev, node, value, evaluated);
    for (size_t i = 0; i < node->child_count && state == AW_YES; i++)
        state = judge_in_place(ev, node->children[i], value, evaluated);
    return state;
}

static AW_NOINLINE aw_truth judge_with_unevaluated(aw_evaluator *ev, const aw_schema_node *node,
                                                   const aw_token *value, member_set *evaluated)
{
    bool keyed = value->kind == AW_TOKEN_OBJECT;
    const aw_schema_node *rest = keyed ? node->object->unevaluated : node->array->unevaluated;
    member_set own = 0;
    aw_truth state = judge_keywords(ev, node, value, &own);
    unsigned index = 0;

    for (const aw_token *at = value + 1; state == AW_YES && at < value + value->len;
         at = after(at + keyed), index++) {
        if (index == MOST_TRACKED)
            return AW_UNKNOWN;
        if (!(own >> index & 1))
            state = judge_member(ev, rest, at + keyed);
    }
    if (evaluated)
        *evaluated = UINT64_MAX;
    return state;
}

static aw_truth judge(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value,
                      member_set *evaluated)
{
    unsigned kind = value->kind;
    aw_truth state = AW_PENDING;

    if (AW_UNLIKELY(ev->judging_depth == DEEPEST))
        return AW_UNKNOWN;
    ev->judging_depth++;
    /* A chain of conditions may be long, and so is followed in a loop. */
    while (!state) {
        node = node->view[kind];
        if (AW_UNLIKELY(--ev->credit < 0)) {
            state = AW_UNKNOWN;
        } else if (!aw_has_kind(node->kinds, kind)) {
            state = AW_NO;
        } else if (node->op == AW_OP_IF) {
            aw_truth test = judge_branch(ev, node->children[AW_IF], value, evaluated);
            state = test == AW_UNKNOWN ? test : AW_PENDING;
            node = node->children[test == AW_YES ? AW_THEN : AW_ELSE];
        } else if (AW_UNLIKELY(aw_has_kind(node->tracks, kind))) {
            state = judge_with_unevaluated(ev, node, value, evaluated);
        } else {
            state = judge_keywords(ev, node, value, evaluated);
        }
    }
    ev->judging_depth--;
    return state;
}

/* The general steps may read a token once for each node, so about as much is allowed here. */
static void grant_credit(aw_evaluator *ev, const aw_token *first, size_t count)
{
    const aw_token *last = first + count - 1;
    size_t bytes = (size_t)(last->text - first->text) + last->len;
    size_t readings = FEWEST_READINGS + ev->program->node_count;

    ev->credit = (int64_t)(SPARE_STEPS + count + bytes / BYTES_PER_STEP) *
                 (int64_t)(readings < MOST_READINGS ? readings : MOST_READINGS);
    ev->has_credit = true;
}

bool aw_whole_passes(aw_evaluator *ev, const aw_schema_node *node, const aw_token *value,
                     const aw_token *end)
{
    uint64_t held = value->len;

    if (aw_token_opens(value)) {
        if (!value->len || value->len >= end - value || (ev->capture_depth && ev->canon.overflowed))
            return false;
        held = (uint64_t)(value[value->len].text - value->text) * LONGEST_CANON_PER_BYTE +
               (ev->capture_depth ? ev->canon.text.len : 0);
    }
    if (!ev->has_credit)
        grant_credit(ev, value, (size_t)(end - value));
    /* What the general steps could not hold is undecided, however the text is cut. */
    return !(value->flags & AW_TOKEN_MORE) &&
           held <= ev->program->limits[AW_SCHEMA_MAX_HELD_BYTES] &&
           judge_in_place(ev, node, value, NULL) == AW_YES;
}

bool aw_evaluator_accepts_scalar(aw_evaluator *evaluator, const aw_schema *schema,
                                 const aw_token *token)
{
    evaluator->program = schema->program;
    evaluator->has_credit = false;
    return aw_scalar_passes(evaluator, schema->root, token, token + 1);
}
