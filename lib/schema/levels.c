/* Opens and closes the level of a value. */
#include "schema/evaluation.h"

typedef struct aw_visit {
    const aw_schema_node *node;
    size_t next_child;
} visit;

void aw_add_link(aw_evaluator *ev, const aw_check *parent, const aw_schema_node *node,
                 aw_link_role role)
{
    size_t at = ev->top->end.links + ev->waiting_links;

    if (!AW_RESERVE(ev->heap, ev->links, ev->link_capacity, at + 1))
        return;
    ev->links[at] =
        (aw_link){node, (uint32_t)(parent - ev->checks), AW_NO_CHECK, (uint8_t)role, false};
    ev->waiting_links++;
}

/* The node's check in the innermost level; otherwise AW_NO_CHECK. */
static uint32_t find_check(const aw_evaluator *ev, const aw_schema_node *node)
{
    uint32_t guess = node->id < ev->node_capacity ? ev->check_of_node[node->id] : AW_NO_CHECK;
    bool in_level = guess >= ev->top[-1].end.checks && guess < ev->top->end.checks;

    return in_level && ev->checks[guess].node == node ? guess : AW_NO_CHECK;
}

static bool remember_check(aw_evaluator *ev, const aw_schema_node *node, uint32_t position)
{
    size_t known = ev->node_capacity;

    if (node->id >= known) {
        if (!AW_RESERVE(ev->heap, ev->check_of_node, ev->node_capacity, node->id + 1))
            return false;
        memset(ev->check_of_node + known, 0, (ev->node_capacity - known) * sizeof(uint32_t));
    }
    ev->check_of_node[node->id] = position;
    return true;
}

/* What a child comes to for the innermost level's value; NULL if it need not be asked. */
static const aw_schema_node *child_view(const aw_evaluator *ev, const aw_schema_node *node,
                                        size_t index)
{
    const aw_schema_node *child = node->children[index];
    unsigned kind = ev->top->kind;
    bool in_union = node->op == AW_OP_ANY || node->op == AW_OP_ONE;

    if (!aw_has_kind(in_union ? child->kinds : node->types, kind))
        return NULL;
    return child->view[kind];
}

static void make_room_for_properties(aw_evaluator *ev, aw_check *check)
{
    aw_marks *end = &ev->top->end;
    uint32_t words = check->node->object->count / 64 + 1;

    if (!AW_RESERVE(ev->heap, ev->words, ev->word_capacity, end->words + words))
        return;
    memset(ev->words + end->words, 0, words * sizeof *ev->words);
    check->seen = end->words;
    end->words += words;
}

/* Its children have their checks already. */
static void add_check(aw_evaluator *ev, const aw_schema_node *node)
{
    aw_marks *end = &ev->top->end;

    if (!AW_RESERVE(ev->heap, ev->checks, ev->check_capacity, end->checks + 1) ||
        !AW_RESERVE(ev->heap, ev->branches, ev->branch_capacity,
                    end->branches + node->child_count) ||
        !remember_check(ev, node, end->checks))
        return;
    aw_check *check = &ev->checks[end->checks++];
    *check = (aw_check){.node = node, .branches = end->branches};
    for (size_t i = 0; i < node->child_count; i++) {
        const aw_schema_node *child = child_view(ev, node, i);
        ev->branches[end->branches++] = child ? find_check(ev, child) : AW_NO_CHECK;
    }
    if (ev->top->kind == AW_TOKEN_OBJECT && node->object->count > 64)
        make_room_for_properties(ev, check);
}

/* Gives checks to `root` and all under it, children first. */
static uint32_t add_checks(aw_evaluator *ev, const aw_schema_node *root)
{
    visit at = {root, 0};
    size_t depth = 0;

    if (find_check(ev, root))
        return find_check(ev, root);
    while (!ev->heap->failure) {
        if (at.next_child == at.node->child_count) {
            add_check(ev, at.node);
            if (!depth)
                break;
            at = ev->visits[--depth];
            continue;
        }
        const aw_schema_node *child = child_view(ev, at.node, at.next_child++);
        if (child && !find_check(ev, child) &&
            AW_RESERVE(ev->heap, ev->visits, ev->visit_capacity, depth + 1)) {
            ev->visits[depth++] = at;
            at = (visit){child, 0};
        }
    }
    return ev->top->end.checks - 1;
}

/* What the kind of the value settles. */
static void begin_check(aw_evaluator *ev, aw_level *level, aw_check *check)
{
    const aw_schema_node *node = check->node;
    const aw_constants *constants = node->constants;
    unsigned kind = level->kind;

    if (!aw_has_kind(node->types, kind)) {
        aw_fault fault = {node, .kind = node->types ? AW_BROKE_KEYWORD : AW_BROKE_FALSE,
                          .keyword = AW_KW_TYPE};
        aw_reject(ev, level, check, fault);
        check->dropped = true;
        return;
    }
    if (constants) {
        check->candidates = (aw_candidates){constants->start[kind], constants->start[kind + 1]};
        if (!aw_has_kind(constants->kinds, kind))
            aw_reject_keyword(ev, check, AW_KW_ENUM, 0);
        else
            level->captures |= kind >= AW_TOKEN_ARRAY;
    }
    check->done = !aw_has_kind(node->work, kind);
    level->unsettled |= check->done || node->child_count;
    if (kind == AW_TOKEN_ARRAY) {
        level->unique |= node->array->unique;
        level->captures |= node->array->unique;
    }
    level->tracks |= aw_has_kind(node->tracks, kind);
}

bool aw_open_level(aw_evaluator *ev, aw_token_kind kind, bool is_key)
{
    size_t depth = aw_depth(ev, ev->top) + 1;

    if (ev->heap->failure || !AW_RESERVE(ev->heap, ev->levels, ev->level_capacity, depth + 1))
        return false;
    aw_level *level = ev->top = ev->levels + depth;
    *level = (aw_level){
        .end = level[-1].end,
        .keys_end = level[-1].keys_end,
        .kind = (uint8_t)kind,
        .is_key = is_key,
        .held_start = ev->held_failures.len,
    };
    level->end.links += ev->waiting_links;
    ev->waiting_links = 0;
    ev->log.value = AW_NO_STR;

    AW_EACH_LINK (ev, level, link)
        if (link->role != AW_LINK_SPENT && (link->role == AW_LINK_NAME) == is_key)
            link->child = add_checks(ev, link->node->view[kind]);
    if (ev->heap->failure)
        return false;
    AW_EACH_CHECK (ev, level, check)
        begin_check(ev, level, check);
    level->plain = level->end.checks == level[-1].end.checks + 1 &&
                   aw_has_kind(ev->checks[level[-1].end.checks].node->plain, kind);
    aw_settle(ev);
    return true;
}

void aw_close_level(aw_evaluator *ev)
{
    aw_level *level = ev->top;

    aw_settle_last(ev);
    if (!level->plain)
        ev->held_failures.len = level->held_start;
    aw_report_member(ev);
    aw_settle(ev);
    aw_log_leave_level(ev);
    ev->top--;
}
