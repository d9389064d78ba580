/* The two shapes of anyOf and oneOf that emitters love: a choice of constants, and objects that a
 * tag tells apart. */
#include "schema/compiler.h"

/* The searches are only for speed and wording, so they may give up. */
enum { MAX_PARTS = 16, MAX_TAGS_TRIED = 16, MAX_GATHERED = 1 << 20 };

/* A node, and some of those that it requires through $ref and allOf. */
typedef struct {
    const aw_schema_node *nodes[MAX_PARTS];
    size_t count;
} parts;

static parts parts_of(const aw_schema_node *node, bool for_null)
{
    parts all = {{node}, for_null && node->nullable ? 0 : 1};

    for (size_t i = 0; i < all.count; i++) {
        const aw_schema_node *part = all.nodes[i];
        for (size_t k = 0; part->op == AW_OP_ALL && k < part->child_count; k++)
            if (all.count < MAX_PARTS && !(for_null && part->children[k]->nullable))
                all.nodes[all.count++] = part->children[k];
    }
    return all;
}

/* Constants gathered from the branches of a union. */
typedef struct {
    aw_constant *items;
    size_t count;
    size_t capacity;
} gathering;

static bool gather(aw_compiler *c, gathering *all, const aw_constants *constants, unsigned kinds,
                   size_t branch)
{
    if (c->gathered + constants->count > MAX_GATHERED ||
        !AW_RESERVE(c->heap, all->items, all->capacity, all->count + constants->count))
        return false;
    c->gathered += constants->count;
    for (size_t i = 0; i < constants->count; i++) {
        if (!aw_has_kind(kinds, constants->listed[i].kind))
            continue;
        all->items[all->count] = constants->listed[i];
        all->items[all->count++].branch = (uint32_t)branch;
    }
    return true;
}

/* Frees the gathering. NULL unless it is `complete`. */
static const aw_constants *finish_gathering(aw_compiler *c, gathering *all, bool complete)
{
    aw_constant *listed = complete ? aw_compiler_alloc(c, all->count, sizeof *listed) : NULL;

    if (listed && all->count)
        memcpy(listed, all->items, all->count * sizeof *listed);
    aw_free(c->heap, all->items);
    return listed ? aw_constants_new(c->heap, &c->program->arena, listed, all->count) : NULL;
}

static bool all_numbers_are_integers(const aw_constants *constants)
{
    for (size_t i = 0; i < constants->count; i++)
        if (constants->listed[i].kind == AW_TOKEN_NUMBER &&
            aw_decimal_from(aw_value_text(constants->listed[i].source)).exponent < 0)
            return false;
    return true;
}

/* The node with the constants, if they and `type` are all that `branch` says; otherwise NULL. */
static const aw_schema_node *bare_constants(const aw_schema_node *branch)
{
    for (int hops = 0; hops < MAX_PARTS && branch->op == AW_OP_ALL && !branch->nullable; hops++) {
        if (branch->child_count == 1 && !branch->work) {
            branch = branch->children[0];
            continue;
        }
        bool bare = branch->constants && !branch->child_count && !branch->numbers &&
                    !branch->pattern && !branch->format && !branch->length.min &&
                    branch->length.max == UINT64_MAX && branch->object == aw_anything.object &&
                    branch->array == aw_anything.array && branch->integers != AW_INTEGER_AS_WRITTEN;
        return bare ? branch : NULL;
    }
    return NULL;
}

static void give_constants(aw_schema_node *node, const aw_constants *constants)
{
    node->constants = constants;
    node->work = AW_NUMBERS | AW_STRINGS | AW_ARRAYS | AW_OBJECTS;
}

void aw_fold_constant_union(aw_compiler *c, aw_schema_node *node)
{
    gathering all = {0};
    bool complete = true;

    for (size_t i = 0; complete && i < node->child_count; i++) {
        const aw_schema_node *bare = bare_constants(node->children[i]);
        complete = bare && gather(c, &all, bare->constants, node->children[i]->kinds, i) &&
                   (!bare->integers || all_numbers_are_integers(bare->constants));
    }
    const aw_constants *constants = finish_gathering(c, &all, complete);
    if (!constants || (node->op == AW_OP_ONE && constants->ambiguous))
        return;
    node->op = AW_OP_ALL;
    node->child_count = 0;
    give_constants(node, constants);
}

/* Scalars among which the value must be; NULL if none are known. */
static const aw_constants *scalar_choices(const aw_schema_node *node)
{
    parts all = node ? parts_of(node, true) : (parts){0};

    for (size_t i = 0; i < all.count; i++) {
        const aw_constants *constants = all.nodes[i]->constants;
        if (constants && !(constants->kinds & (AW_ARRAYS | AW_OBJECTS)))
            return constants;
    }
    return NULL;
}

/* What `branch` allows as the property `name`. Clears `*required` unless it requires it. */
static const aw_constants *tag_choices(const aw_schema_node *branch, aw_str name, bool *required)
{
    parts all = parts_of(branch->view[AW_TOKEN_OBJECT], false);
    const aw_constants *fewest = NULL;
    bool required_here = false;

    for (size_t i = 0; i < all.count; i++) {
        const aw_object_rules *rules = all.nodes[i]->object;
        const aw_property *property = aw_property_find(rules, name);
        const aw_constants *choices = property ? scalar_choices(property->node) : NULL;
        required_here |= property && property->required;
        if (choices && (!fewest || choices->count < fewest->count))
            fewest = choices;
    }
    *required &= required_here;
    return fewest;
}

static void try_tag(aw_compiler *c, aw_schema_node *node, aw_str name)
{
    gathering all = {0};
    bool complete = true;
    bool required = true;

    for (size_t i = 0; complete && i < node->child_count; i++) {
        if (!(node->children[i]->kinds & AW_OBJECTS))
            continue;
        const aw_constants *choices = tag_choices(node->children[i], name, &required);
        complete = choices && gather(c, &all, choices, AW_ALL_KINDS, i);
    }
    const aw_constants *constants = finish_gathering(c, &all, complete);
    if (!constants || constants->ambiguous)
        return;
    aw_schema_node *values = aw_new_node(c, node->document, node->source);
    if (!values)
        return;
    give_constants(values, constants);
    for (size_t kind = 0; kind < AW_KINDS; kind++)
        values->view[kind] = values;
    node->tag = aw_compiler_keep(c, &(aw_tag){name, values, required}, sizeof(aw_tag));
    node->work |= AW_OBJECTS;
}

void aw_find_tag(aw_compiler *c, aw_schema_node *node)
{
    size_t first = 0;
    size_t tried = 0;

    if (node->view[AW_TOKEN_OBJECT] != node || !(node->kinds & AW_OBJECTS))
        return;
    while (!(node->children[first]->kinds & AW_OBJECTS))
        first++;
    parts all = parts_of(node->children[first]->view[AW_TOKEN_OBJECT], false);
    for (size_t i = 0; i < all.count; i++) {
        const aw_object_rules *rules = all.nodes[i]->object;
        for (size_t k = 0; k < rules->count && !node->tag; k++)
            if (scalar_choices(rules->properties[k].node) && tried++ < MAX_TAGS_TRIED)
                try_tag(c, node, rules->properties[k].name);
    }
}
