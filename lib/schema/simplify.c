/* Works out what each node comes to once the kind of a value is known. Most $ref, allOf, nullable
 * and anyOf nodes then come to one of their children, and cost nothing. */
#include "schema/compiler.h"

enum { UNSEEN, OPEN, FINISHED };

static unsigned own_kinds(const aw_schema_node *node)
{
    return node->types & (node->constants ? node->constants->kinds : AW_ALL_KINDS);
}

static unsigned possible_kinds(const aw_schema_node *node)
{
    const aw_schema_node *const *children = node->children;
    unsigned in_all = own_kinds(node);
    unsigned in_any = 0;

    for (size_t i = 0; i < node->child_count; i++) {
        in_all &= children[i]->kinds;
        in_any |= children[i]->kinds;
    }
    if (node->op == AW_OP_ALL)
        return in_all | (node->nullable ? AW_NULLS : 0);
    if (node->op == AW_OP_IF)
        return children[AW_THEN]->kinds | children[AW_ELSE]->kinds;
    return node->op == AW_OP_NOT ? AW_ALL_KINDS : in_any;
}

static const aw_schema_node *view_of_all(const aw_schema_node *node, unsigned kind)
{
    const aw_schema_node *only = &aw_anything;

    if (node->nullable && kind == AW_TOKEN_NULL)
        return only;
    if (!aw_has_kind(own_kinds(node), kind) || aw_has_kind(node->work, kind))
        return node;
    for (size_t i = 0; i < node->child_count; i++) {
        const aw_schema_node *child = node->children[i]->view[kind];
        if (child == &aw_anything || child == only)
            continue;
        if (only != &aw_anything)
            return node;
        only = child;
    }
    return only;
}

static const aw_schema_node *view_of_union(const aw_schema_node *node, unsigned kind)
{
    const aw_schema_node *only = node;
    size_t possible = 0;

    for (size_t i = 0; i < node->child_count; i++) {
        if (!aw_has_kind(node->children[i]->kinds, kind))
            continue;
        only = node->children[i]->view[kind];
        possible++;
        /* For a container the other branches may still evaluate members. */
        if (only == &aw_anything && node->op == AW_OP_ANY && kind < AW_TOKEN_ARRAY)
            return only;
    }
    return possible == 1 ? only : node;
}

static const aw_schema_node *view_of(const aw_schema_node *node, unsigned kind)
{
    const aw_schema_node *const *children = node->children;

    switch ((aw_op)node->op) {
    case AW_OP_ALL:
        return view_of_all(node, kind);
    case AW_OP_NOT:
        return aw_has_kind(children[0]->kinds, kind) ? node : &aw_anything;
    case AW_OP_IF:
        if (!aw_has_kind(children[AW_IF]->kinds, kind))
            return children[AW_ELSE]->view[kind];
        return children[AW_IF]->view[kind] == &aw_anything ? children[AW_THEN]->view[kind] : node;
    default:
        return view_of_union(node, kind);
    }
}

static bool stands_alone(const aw_schema_node *node, unsigned kind)
{
    return !node->child_count && !node->constants && aw_has_kind(node->types, kind);
}

static unsigned plain_kinds(const aw_schema_node *node)
{
    const aw_object_rules *object = node->object;
    const aw_array_rules *array = node->array;
    bool objects = stands_alone(node, AW_TOKEN_OBJECT) && object->count <= 64 &&
                   !object->pattern_count && !object->names && !object->unevaluated;
    bool arrays = stands_alone(node, AW_TOKEN_ARRAY) && !array->contains && !array->unique &&
                  !array->unevaluated;

    return (objects ? AW_OBJECTS : 0U) | (arrays ? AW_ARRAYS : 0U);
}

static unsigned outright_kinds(const aw_schema_node *node)
{
    const aw_schema_node *number = node->view[AW_TOKEN_NUMBER];
    unsigned kinds = number == &aw_anything ? AW_FRACTIONS : 0;

    for (unsigned kind = 0; kind < AW_TOKEN_ARRAY; kind++)
        kinds |= (unsigned)(node->view[kind] == &aw_anything) << kind;
    if (stands_alone(number, AW_TOKEN_NUMBER) && !number->numbers)
        kinds |= AW_NUMBERS;
    return kinds;
}

static aw_string_rule single_string_rule(const aw_schema_node *node)
{
    if (node->child_count || node->pattern || node->format || !(node->kinds & AW_STRINGS))
        return AW_SEVERAL_RULES;
    if (!node->constants)
        return AW_JUST_LENGTH;
    return node->length.min || node->length.max < UINT64_MAX ? AW_SEVERAL_RULES : AW_JUST_CONSTANTS;
}

/* Its children are finished. */
static void finish(aw_compiler *c, aw_schema_node *node)
{
    if (node->op == AW_OP_ANY || node->op == AW_OP_ONE)
        aw_fold_constant_union(c, node);
    node->kinds = (uint8_t)possible_kinds(node);
    for (unsigned kind = 0; kind < AW_KINDS; kind++)
        node->view[kind] = view_of(node, kind);
    node->plain = (uint8_t)plain_kinds(node);
    node->outright = (uint8_t)outright_kinds(node);
    node->single = (uint8_t)single_string_rule(node);
    node->just_bounds = node->numbers && stands_alone(node, AW_TOKEN_NUMBER);
    node->tracks =
        (node->object->unevaluated ? AW_OBJECTS : 0) | (node->array->unevaluated ? AW_ARRAYS : 0);
}

typedef struct {
    aw_schema_node *node;
    size_t next_child;
} visit;

/* Depth first, on a stack of its own, since a chain of references may be long. */
static void finish_from(aw_compiler *c, aw_schema_node *root, visit *stack, uint8_t *progress)
{
    size_t depth = 0;

    stack[depth++] = (visit){root, 0};
    progress[root->id] = OPEN;
    while (depth && aw_compiler_ok(c)) {
        visit *top = &stack[depth - 1];
        if (top->next_child == top->node->child_count) {
            finish(c, top->node);
            progress[top->node->id] = FINISHED;
            depth--;
            continue;
        }
        uint32_t id = top->node->children[top->next_child++]->id;
        if (progress[id] == OPEN) {
            aw_compiler_fail(c, top->node->document, top->node->source,
                             "references lead back here without consuming any input");
        } else if (progress[id] == UNSEEN) {
            progress[id] = OPEN;
            stack[depth++] = (visit){c->program->nodes[id - 1], 0};
        }
    }
}

void aw_simplify(aw_compiler *c)
{
    aw_program *program = c->program;
    size_t count = program->node_count;
    visit *stack = aw_alloc(c->heap, count * sizeof *stack);
    uint8_t *progress = aw_alloc(c->heap, count + 1);

    if (stack && progress) {
        progress[aw_anything.id] = FINISHED;
        for (size_t i = 0; i < count; i++)
            if (progress[i + 1] == UNSEEN)
                finish_from(c, program->nodes[i], stack, progress);
    }
    for (size_t i = 0; i < count && aw_compiler_ok(c); i++)
        if (program->nodes[i]->op == AW_OP_ANY || program->nodes[i]->op == AW_OP_ONE)
            aw_find_tag(c, program->nodes[i]);
    aw_free(c->heap, stack);
    aw_free(c->heap, progress);
}
