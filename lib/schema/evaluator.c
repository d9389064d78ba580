#include "schema/whole.h"

enum { LARGEST_KEPT_BUFFER = 64 * 1024 };

aw_evaluator *aw_evaluator_new(aw_heap *heap)
{
    aw_evaluator *ev = aw_alloc(heap, sizeof *ev);

    if (!ev)
        return NULL;
    ev->heap = heap;
    ev->matcher.heap = heap;
    ev->finished = true;
    if (AW_RESERVE(heap, ev->levels, ev->level_capacity, 1) &&
        AW_RESERVE(heap, ev->checks, ev->check_capacity, AW_DOCUMENT_CHECK + 1))
        return ev;
    aw_evaluator_free(ev);
    return NULL;
}

static void free_buffers(aw_evaluator *ev)
{
    aw_buf_free(ev->heap, &ev->keys);
    aw_buf_free(ev->heap, &ev->scratch);
    aw_buf_free(ev->heap, &ev->text.held);
    aw_buf_free(ev->heap, &ev->held_failures);
    aw_canon_free(ev->heap, &ev->canon);
    aw_free(ev->heap, ev->item_slots);
    ev->item_slots = NULL;
    ev->item_slot_capacity = 0;
}

void aw_evaluator_free(aw_evaluator *evaluator)
{
    if (!evaluator)
        return;
    aw_heap *heap = evaluator->heap;
    void *arrays[] = {evaluator->levels,       evaluator->checks,   evaluator->links,
                      evaluator->words,        evaluator->branches, evaluator->visits,
                      evaluator->check_of_node};

    for (size_t i = 0; i < AW_COUNT(arrays); i++)
        aw_free(heap, arrays[i]);
    free_buffers(evaluator);
    aw_buf_free(heap, &evaluator->postponed.text);
    aw_matcher_free(&evaluator->matcher);
    aw_log_free(heap, &evaluator->log);
    aw_free(heap, evaluator);
}

void aw_evaluator_start(aw_evaluator *evaluator, const aw_schema *schema)
{
    aw_evaluator *ev = evaluator;

    ev->program = schema->program;
    ev->root = schema->root;
    ev->top = ev->levels;
    *ev->top = (aw_level){.end.checks = AW_DOCUMENT_CHECK + 1};
    ev->checks[AW_NO_CHECK] = (aw_check){.node = &aw_anything, .state = AW_NO, .dropped = true};
    ev->checks[AW_DOCUMENT_CHECK] = (aw_check){.node = &aw_anything};
    ev->waiting_links = 0;
    ev->skipped_depth = 0;
    ev->postponed.node = NULL;
    ev->verdict = AW_VERDICT_PENDING;
    ev->finished = false;
    ev->now = 0;
    ev->held_failures.len = 0;
    ev->capture_depth = 0;
    ev->item_slots_used = 0;
    ev->matcher.max_steps = ev->program->limits[AW_SCHEMA_MAX_PATTERN_STEPS];
    aw_log_reset(ev->heap, &ev->log);
}

static void finish(aw_evaluator *ev)
{
    bool doubtful = ev->checks[AW_DOCUMENT_CHECK].doubtful || ev->heap->failure;

    if (ev->verdict == AW_VERDICT_INVALID)
        aw_log_word(ev, ev->program->limits[AW_SCHEMA_MAX_VIOLATIONS]);
    else
        ev->verdict = doubtful ? AW_VERDICT_UNDECIDED : AW_VERDICT_VALID;
    ev->finished = true;
    /* One large document must not leave an idle evaluator large. */
    size_t held = ev->keys.capacity + ev->scratch.capacity + ev->text.held.capacity +
                  ev->canon.text.capacity + ev->held_failures.capacity;
    if (AW_UNLIKELY(held > LARGEST_KEPT_BUFFER))
        free_buffers(ev);
}

static void end_member(aw_evaluator *ev)
{
    if (ev->top == ev->levels)
        finish(ev);
    else if (!ev->top->plain)
        aw_end_member(ev);
}

static void end_value(aw_evaluator *ev)
{
    aw_close_level(ev);
    end_member(ev);
}

static void continue_scalar(aw_evaluator *ev, const aw_token *token)
{
    if (token->kind == AW_TOKEN_STRING)
        aw_take_string(ev, token);
    if (token->flags & AW_TOKEN_MORE)
        return;
    if (token->kind == AW_TOKEN_NUMBER)
        aw_take_number(ev, token);
    end_value(ev);
}

/* Spends the waiting links that a whole value passes. Returns whether any are left. */
static bool spend_links(aw_evaluator *ev, const aw_token *value, const aw_token *end)
{
    bool left = false;

    /* In a plain level the shortcut has tried. */
    if (ev->top->plain)
        return ev->waiting_links;
    for (size_t i = 0; i < ev->waiting_links; i++) {
        aw_link *link = &ev->links[ev->top->end.links + i];
        if ((link->role == AW_LINK_REQUIRED || link->role == AW_LINK_UNEVALUATED) &&
            (link->node->view[value->kind] == &aw_anything ||
             aw_whole_passes(ev, link->node, value, end)))
            *link = (aw_link){.role = AW_LINK_SPENT};
        left |= link->role != AW_LINK_SPENT;
    }
    return left;
}

/* Goes past a value that needs no level. */
static void pass_value(aw_evaluator *ev, const aw_token *token)
{
    ev->waiting_links = 0;
    ev->skipped_depth = aw_token_opens(token);
    if (token->kind == AW_TOKEN_STRING || token->kind == AW_TOKEN_NUMBER)
        aw_advance(ev, token->text + token->len);
    if (!ev->skipped_depth)
        end_member(ev);
}

static void begin_value(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    aw_advance(ev, token->text - (token->kind == AW_TOKEN_STRING));
    if (ev->top == ev->levels)
        aw_add_link(ev, &ev->checks[AW_DOCUMENT_CHECK], ev->root, AW_LINK_REQUIRED);
    else if (ev->top->kind == AW_TOKEN_ARRAY)
        aw_begin_member(ev, AW_NO_STR);

    if (!(token->flags & AW_TOKEN_MORE) && !ev->top->unsettled && !spend_links(ev, token, end)) {
        pass_value(ev, token);
        return;
    }
    if (!aw_open_level(ev, token->kind, false))
        return;
    if (!aw_token_opens(token))
        continue_scalar(ev, token);
    else if (ev->top->captures)
        aw_begin_capture(ev, token);
}

static void take(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    if (token->flags & AW_TOKEN_CONTINUED) {
        continue_scalar(ev, token);
    } else if (token->kind < AW_TOKEN_KEY) {
        begin_value(ev, token, end);
    } else if (token->kind == AW_TOKEN_KEY) {
        aw_take_key(ev, token);
    } else {
        aw_advance(ev, token->text);
        aw_end_container(ev);
        end_value(ev);
    }
}

static const aw_token *skip(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    size_t depth = ev->skipped_depth;

    for (; depth && token < end; token++)
        depth += (size_t)(aw_token_opens(token) - (token->kind >= AW_TOKEN_ARRAY_END));
    ev->skipped_depth = depth;
    return token;
}

static void capture(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    for (; ev->capture_depth && token < end; token++)
        aw_canon_add(ev->heap, &ev->canon, token);
}

/* Returns the first token that it did not take. */
AW_INLINE const aw_token *take_short_way(aw_evaluator *ev, const aw_token *token,
                                         const aw_token *end)
{
    if (!ev->top->plain)
        return token;
    return ev->waiting_links ? aw_take_awaited(ev, token, end) : aw_take_plain(ev, token, end);
}

/* Returns whether the piece was taken. */
static bool continue_postponed(aw_evaluator *ev, const aw_token *piece)
{
    const aw_token_span *fed = ev->span;
    aw_token_span span;
    aw_token due;
    bool taken = aw_add_to_postponed(ev, piece, &due, &span);

    ev->span = &span;
    if (span.count && (!taken || take_short_way(ev, &due, &due + 1) == &due))
        take(ev, &due, &due + 1);
    ev->span = fed;
    ev->has_credit = false;
    return taken;
}

/* Returns the first token that it did not take. */
static const aw_token *take_some(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    const aw_token *next;

    if (ev->skipped_depth) {
        next = skip(ev, token, end);
        capture(ev, token, next);
        if (!ev->skipped_depth) {
            aw_advance(ev, next[-1].text);
            end_member(ev);
        }
        return next;
    }
    bool awaited = ev->waiting_links || ev->postponed.node;
    next =
        ev->postponed.node ? token + continue_postponed(ev, token) : take_short_way(ev, token, end);
    bool stuck =
        next < end && !(awaited && next > token) && !ev->skipped_depth && !ev->heap->failure;
    capture(ev, token, next + stuck);
    if (stuck)
        take(ev, next++, end);
    /* A container that is to be skipped may say where it ends. */
    if (ev->skipped_depth && next[-1].len && next[-1].len <= end - next) {
        capture(ev, next, next - 1 + next[-1].len);
        next += next[-1].len - 1;
    }
    return next;
}

void aw_evaluator_feed(aw_evaluator *evaluator, const aw_token_span *span)
{
    const aw_token *end = span->tokens + span->count;

    evaluator->span = span;
    evaluator->has_credit = false;
    for (const aw_token *token = span->tokens;
         token < end && !evaluator->finished && !evaluator->heap->failure;)
        token = take_some(evaluator, token, end);
}

aw_verdict aw_evaluator_verdict(const aw_evaluator *evaluator)
{
    return evaluator->verdict;
}

uint64_t aw_evaluator_string_slack(const aw_evaluator *evaluator, bool *ends_freely)
{
    const aw_schema_node *postponed = evaluator->postponed.node;
    const aw_text *text = &evaluator->text;
    uint64_t least = UINT64_MAX;

    *ends_freely = false;
    if (evaluator->finished || evaluator->skipped_depth || evaluator->heap->failure)
        return least;
    if (postponed) {
        size_t len = evaluator->postponed.text.len - 1;
        *ends_freely = evaluator->top->kind == AW_TOKEN_OBJECT && !postponed->pattern &&
                       !postponed->format && postponed->length.min <= (len > 0);
        return postponed->length.max - len;
    }
    AW_EACH_CHECK (evaluator, evaluator->top, check)
        least = check->node->length.max < least ? check->node->length.max : least;
    return text->compared || least < text->characters ? 0 : least - text->characters;
}

const aw_violation *aw_evaluator_first_violation(aw_evaluator *evaluator)
{
    return evaluator->verdict == AW_VERDICT_INVALID ? &evaluator->log.first : NULL;
}

size_t aw_evaluator_violations(aw_evaluator *evaluator, const aw_violation **violations)
{
    const aw_fault_log *log = &evaluator->log;

    if (evaluator->verdict == AW_VERDICT_UNDECIDED && log->limits_hit) {
        *violations = &log->limit;
        return 1;
    }
    *violations = log->listed_count ? log->listed : aw_evaluator_first_violation(evaluator);
    return log->listed_count ? log->listed_count : *violations != NULL;
}
