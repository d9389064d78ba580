/* Reads the keywords about objects and arrays. */
#include "schema/compiler.h"

static const aw_schema_node *member_schema(aw_compiler *c, const aw_job *job, const aw_value *value)
{
    aw_schema_node *node = aw_subschema(c, job, value);

    if (node)
        node->parent = job->node;
    return node;
}

/* With room for `capacity` names. NULL on failure. */
static aw_object_rules *add_object_rules(aw_compiler *c, aw_schema_node *node, size_t capacity)
{
    aw_object_rules *rules = aw_compiler_alloc(c, 1, sizeof *rules);
    size_t slots = 4;

    if (!rules)
        return NULL;
    while (slots < 3 * capacity)
        slots *= 2;
    *rules = *aw_anything.object;
    rules->properties = aw_compiler_alloc(c, capacity + 1, sizeof *rules->properties);
    rules->required = aw_compiler_alloc(c, capacity / 64 + 1, sizeof *rules->required);
    rules->slots = aw_compiler_alloc(c, slots, sizeof *rules->slots);
    rules->slot_mask = (uint32_t)slots - 1;
    rules->seed = c->heap->seed;
    rules->listed_only = true;
    if (c->heap->failure)
        return NULL;
    rules->properties[0] = aw_anything.object->properties[0];
    node->object = rules;
    node->work |= AW_OBJECTS;
    return rules;
}

static aw_property *list_name(aw_object_rules *rules, aw_str name)
{
    uint32_t *slot = aw_property_slot(rules, name);

    if (!*slot) {
        aw_property *last = &rules->properties[rules->count];
        last[1] = last[0];
        *last = (aw_property){name, NULL, 1ULL << rules->count % 64, false};
        rules->lengths |= 1ULL << name.len % 64;
        *slot = ++rules->count;
    }
    return &rules->properties[*slot - 1];
}

static void require(aw_object_rules *rules, aw_str name)
{
    aw_property *property = list_name(rules, name);

    rules->required_count += !property->required;
    property->required = true;
    rules->required[(property - rules->properties) / 64] |= property->bit;
}

static void require_each(aw_compiler *c, const aw_schema_node *node, aw_object_rules *rules,
                         const aw_value *names)
{
    for (size_t i = 0; i < aw_value_count(names); i++) {
        const aw_value *name = aw_value_at(names, i);
        if (aw_value_type(name) == AW_TYPE_STRING)
            require(rules, aw_value_text(name));
        else
            aw_compiler_fail(c, node->document, name, "must be a string");
    }
}

void aw_compile_required(aw_compiler *c, aw_schema_node *node, const aw_value *names, bool by_key)
{
    aw_object_rules *rules = add_object_rules(c, node, by_key ? 1 : aw_value_count(names));

    if (rules && by_key)
        require(rules, aw_value_key(names));
    else if (rules)
        require_each(c, node, rules, names);
}

static void compile_patterns(aw_compiler *c, const aw_job *job, aw_object_rules *rules,
                             const aw_value *patterns)
{
    rules->patterns = aw_compiler_alloc(c, aw_value_count(patterns), sizeof *rules->patterns);
    while (rules->patterns && rules->pattern_count < aw_value_count(patterns)) {
        const aw_value *entry = aw_value_at(patterns, rules->pattern_count);
        aw_regex *regex = aw_compile_regex(c, job, entry, aw_value_key(entry));
        rules->patterns[rules->pattern_count++] =
            (aw_pattern_property){regex, aw_subschema(c, job, entry)};
    }
}

void aw_compile_object_keywords(aw_compiler *c, const aw_job *job, const aw_value *const *of)
{
    size_t names = aw_value_count(of[AW_KW_PROPERTIES]) + aw_value_count(of[AW_KW_REQUIRED]);
    bool others = of[AW_KW_ADDITIONAL_PROPERTIES] || of[AW_KW_PATTERN_PROPERTIES] ||
                  of[AW_KW_PROPERTY_NAMES] || of[AW_KW_UNEVALUATED_PROPERTIES] ||
                  of[AW_KW_MIN_PROPERTIES] || of[AW_KW_MAX_PROPERTIES];
    aw_object_rules *rules = names || others ? add_object_rules(c, job->node, names) : NULL;

    if (!rules)
        return;
    for (size_t i = 0; i < aw_value_count(of[AW_KW_PROPERTIES]); i++) {
        const aw_value *entry = aw_value_at(of[AW_KW_PROPERTIES], i);
        list_name(rules, aw_value_key(entry))->node = aw_subschema(c, job, entry);
    }
    require_each(c, job->node, rules, of[AW_KW_REQUIRED]);
    compile_patterns(c, job, rules, of[AW_KW_PATTERN_PROPERTIES]);
    rules->size = aw_compile_range(c, job, of[AW_KW_MIN_PROPERTIES], of[AW_KW_MAX_PROPERTIES]);
    rules->names = aw_subschema(c, job, of[AW_KW_PROPERTY_NAMES]);
    rules->additional = member_schema(c, job, of[AW_KW_ADDITIONAL_PROPERTIES]);
    rules->listed_only = !others && !job->node->constants;

    /* With no subschema in place, the two keywords mean the same. */
    const aw_schema_node *unevaluated = member_schema(c, job, of[AW_KW_UNEVALUATED_PROPERTIES]);
    if (!rules->additional)
        *(job->node->child_count ? &rules->unevaluated : &rules->additional) = unevaluated;
}

static void compile_items(aw_compiler *c, const aw_job *job, const aw_value *const *of,
                          aw_array_rules *rules)
{
    aw_flavor flavor = job->site.resource->flavor;
    const aw_value *prefix = of[AW_KW_PREFIX_ITEMS];
    const aw_value *rest = of[AW_KW_ITEMS];

    if (aw_value_type(rest) == AW_TYPE_ARRAY) {
        if (prefix || (flavor.draft == AW_DRAFT_2020_12 && !aw_flavor_is_lenient(flavor)))
            aw_compiler_fail(c, job->node->document, rest,
                             "must be one schema in 2020-12; a tuple goes in prefixItems");
        prefix = rest;
        rest = of[AW_KW_ADDITIONAL_ITEMS];
    }
    rules->prefix = aw_compiler_alloc(c, aw_value_count(prefix), sizeof *rules->prefix);
    for (size_t i = 0; rules->prefix && i < aw_value_count(prefix); i++)
        rules->prefix[rules->prefix_count++] = aw_subschema(c, job, aw_value_at(prefix, i));
    rules->rest = member_schema(c, job, rest);
}

void aw_compile_array_keywords(aw_compiler *c, const aw_job *job, const aw_value *const *of)
{
    aw_array_rules rules = {
        .size = aw_compile_range(c, job, of[AW_KW_MIN_ITEMS], of[AW_KW_MAX_ITEMS]),
        .matches = aw_compile_range(c, job, of[AW_KW_MIN_CONTAINS], of[AW_KW_MAX_CONTAINS]),
        .contains_evaluates = job->site.resource->flavor.draft == AW_DRAFT_2020_12,
        .unique = aw_value_is_true(of[AW_KW_UNIQUE_ITEMS]),
    };

    compile_items(c, job, of, &rules);
    rules.contains = aw_subschema(c, job, of[AW_KW_CONTAINS]);
    rules.matches.min += !of[AW_KW_MIN_CONTAINS];
    const aw_schema_node *unevaluated = member_schema(c, job, of[AW_KW_UNEVALUATED_ITEMS]);
    rules.unevaluated = rules.rest ? NULL : unevaluated;
    if (!rules.prefix_count && !rules.rest && !rules.contains && !rules.unevaluated &&
        !rules.unique && !rules.size.min && !of[AW_KW_MAX_ITEMS])
        return;
    job->node->array = aw_compiler_keep(c, &rules, sizeof rules);
    job->node->work |= AW_ARRAYS;
}
