/* The loop for plain objects and arrays, whose tokens may come a few at a time.
 *
 * It only ever accepts. At anything doubtful it stops with the state that the general steps would
 * have reached, and leaves the token to them; so it has no say in verdicts or messages. */
#include "schema/whole.h"

/* The branch that an object's first member chooses, if that is its tag and passes. */
static AW_NOINLINE const aw_schema_node *tagged_branch(aw_evaluator *ev, const aw_schema_node *node,
                                                       const aw_token *key, const aw_token *end)
{
    const aw_token *value = key + 1;

    if (!node->tag || end - key < 2 || key->kind != AW_TOKEN_KEY ||
        value->kind != AW_TOKEN_STRING || (key->flags | value->flags) & ~AW_TOKEN_WIDE ||
        !aw_padded_equal(node->tag->name, aw_token_raw(key)))
        return NULL;
    const aw_constant *tag =
        aw_constants_find(node->tag->node->constants, AW_TOKEN_STRING, aw_token_raw(value));
    const aw_schema_node *branch = tag ? node->children[tag->branch]->view[AW_TOKEN_OBJECT] : NULL;
    if (!branch || !(branch->plain & AW_OBJECTS) || !branch->object->size.max)
        return NULL;
    const aw_property *property = aw_property_find(branch->object, node->tag->name);
    return aw_scalar_passes(ev, property->node, value, end) ? branch : NULL;
}

/* Whether there was room without growing a stack. */
AW_INLINE bool push_plain(aw_evaluator *ev, aw_level *parent, const aw_schema_node *node,
                          uint8_t kind)
{
    uint32_t check = parent->end.checks;
    uint32_t link = parent->end.links;
    aw_level *level = parent + 1;

    if (AW_UNLIKELY(level == ev->levels + ev->level_capacity || check == ev->check_capacity ||
                    link == ev->link_capacity))
        return false;
    ev->links[link] = (aw_link){node, check - 1, check, AW_LINK_REQUIRED, false};
    memset(&ev->checks[check], 0, offsetof(aw_check, stray));
    ev->checks[check].node = node;
    memset(level, 0, offsetof(aw_level, held_start));
    level->end = (aw_marks){check + 1, link + 1, parent->end.branches, parent->end.words};
    level->keys_end = parent->keys_end;
    level->kind = kind;
    level->plain = true;
    return true;
}

typedef enum { STOPPED, PASSED, OPENED } step;

AW_INLINE step open_member(aw_evaluator *ev, aw_level *level, const aw_schema_node *node,
                           const aw_token *token, const aw_token *end)
{
    node = node->view[token->kind];
    const aw_schema_node *plain = node;
    if (AW_UNLIKELY(!aw_has_kind(node->plain, token->kind)))
        plain = token->kind == AW_TOKEN_OBJECT ? tagged_branch(ev, node, token + 1, end) : NULL;
    if (plain)
        return push_plain(ev, level, plain, token->kind) ? OPENED : STOPPED;
    if (node != &aw_anything && !aw_whole_passes(ev, node, token, end))
        return STOPPED;
    ev->skipped_depth = 1;
    return OPENED;
}

AW_INLINE step take_value(aw_evaluator *ev, aw_level *level, const aw_schema_node *node,
                          const aw_token *token, const aw_token *end)
{
    if (aw_passes_outright(node, token))
        return PASSED;
    if (aw_token_opens(token))
        return open_member(ev, level, node, token, end);
    return aw_scalar_passes(ev, node, token, end) ? PASSED : STOPPED;
}

/* A member that `properties` does not list. */
static AW_NOINLINE step take_additional(aw_evaluator *ev, aw_level *level, aw_check *check,
                                        const aw_token *key, const aw_token *end)
{
    const aw_schema_node *node = check->node->object->additional;

    if (aw_token_opens(key + 1))
        aw_keep_key(ev, level, aw_token_raw(key));
    step taken = take_value(ev, level, node ? node : &aw_anything, key + 1, end);
    if (taken)
        aw_note_stray(check, aw_token_raw(key));
    return taken;
}

/* These take members until one opens or stops them, or none is left; and say which. */

AW_INLINE step take_properties(aw_evaluator *ev, aw_level *level, aw_check *check,
                               const aw_token **at, const aw_token *end)
{
    const aw_object_rules *rules = check->node->object;
    /* Keys mostly come in the order of the schema. */
    const aw_property *expected = level->property ? level->property + 1 : rules->properties;
    const aw_token *key = *at;
    uint64_t count = level->count;
    uint64_t seen = check->seen;
    step taken = PASSED;

    for (; taken == PASSED && end - key > 1 && key->kind == AW_TOKEN_KEY; key += 2, count++) {
        const aw_property *property = expected;
        if (AW_UNLIKELY(key->flags & AW_TOKEN_ESCAPED || count == rules->size.max))
            break;
        if (AW_UNLIKELY(!aw_padded_equal(property->name, aw_token_raw(key)))) {
            property = aw_property_find(rules, aw_token_raw(key));
            if (!property && (taken = take_additional(ev, level, check, key, end)))
                continue;
        }
        if (AW_UNLIKELY(!property || !property->node) ||
            !(taken = take_value(ev, level, property->node, key + 1, end)))
            break;
        seen |= property->bit;
        level->property = property;
        expected = property + 1;
    }
    level->count = count;
    check->seen = seen;
    *at = key;
    return taken;
}

AW_INLINE step take_items(aw_evaluator *ev, aw_level *level, const aw_array_rules *rules,
                          const aw_token **at, const aw_token *end)
{
    const aw_token *item = *at;
    uint64_t count = level->count;
    step taken = PASSED;

    for (; taken == PASSED && item < end && item->kind != AW_TOKEN_ARRAY_END; item++, count++) {
        const aw_schema_node *node = aw_item_node(rules, count);
        if (AW_UNLIKELY(count == rules->size.max) ||
            !(taken = take_value(ev, level, node ? node : &aw_anything, item, end)))
            break;
    }
    level->count = count;
    *at = item;
    return taken;
}

/* Takes a listed key, and leaves its link waiting. */
static bool take_lone_key(aw_evaluator *ev, const aw_token *key)
{
    aw_level *level = ev->top;
    aw_check *check = &ev->checks[level->end.checks - 1];
    const aw_object_rules *rules = check->node->object;

    if (key->flags & AW_TOKEN_ESCAPED || level->count == rules->size.max || !aw_is_working(check))
        return false;
    const aw_property *property = aw_property_find(rules, aw_token_raw(key));
    if (!property || !property->node || aw_node_is_false(property->node))
        return false;
    aw_add_link(ev, check, property->node, AW_LINK_REQUIRED);
    check->seen |= property->bit;
    level->property = property;
    level->count++;
    return true;
}

/* The node for the value that comes next in the innermost level; NULL if that is not so simple. */
static const aw_schema_node *next_node(const aw_evaluator *ev)
{
    const aw_level *level = ev->top;

    if (level->kind == AW_TOKEN_OBJECT) {
        const aw_link *link = ev->waiting_links == 1 ? &ev->links[level->end.links] : NULL;
        return link && link->role == AW_LINK_REQUIRED ? link->node : NULL;
    }
    const aw_array_rules *rules = ev->checks[level->end.checks - 1].node->array;
    const aw_schema_node *node = aw_item_node(rules, level->count);
    return level->count == rules->size.max ? NULL : node ? node : &aw_anything;
}

/* Takes what a run can end in: a key, the first piece of a value, or both. */
static AW_NOINLINE const aw_token *take_unfinished(aw_evaluator *ev, const aw_token *token,
                                                   const aw_token *end)
{
    if (token->kind == AW_TOKEN_KEY) {
        if ((token + 1 < end && !(token[1].flags & AW_TOKEN_MORE)) || !take_lone_key(ev, token))
            return token;
        token++;
    }
    const aw_schema_node *node = token < end && token->flags & AW_TOKEN_MORE ? next_node(ev) : NULL;
    return token + (node && aw_postpone(ev, node, token));
}

const aw_token *aw_take_awaited(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    if (token->flags & AW_TOKEN_MORE)
        return take_unfinished(ev, token, end);
    const aw_schema_node *node = next_node(ev);
    step taken = node ? take_value(ev, ev->top, node, token, end) : STOPPED;
    if (!taken)
        return token;
    ev->waiting_links = 0;
    ev->top += taken == OPENED && !ev->skipped_depth;
    return token + 1;
}

const aw_token *aw_take_plain(aw_evaluator *ev, const aw_token *token, const aw_token *end)
{
    aw_level *level = ev->top;

    for (;;) {
        aw_check *check = &ev->checks[level->end.checks - 1];
        const aw_schema_node *node = check->node;
        bool complete;
        step taken;

        if (level->kind == AW_TOKEN_OBJECT) {
            taken = take_properties(ev, level, check, &token, end);
            complete =
                !(*node->object->required & ~check->seen) && level->count >= node->object->size.min;
        } else {
            taken = take_items(ev, level, node->array, &token, end);
            complete = level->count >= node->array->size.min;
        }
        if (taken == OPENED && AW_LIKELY(!ev->skipped_depth)) {
            level++;
        } else if (taken == PASSED && token < end && token->kind >= AW_TOKEN_ARRAY_END &&
                   complete && level[-1].plain && !level->place && !check->doubtful) {
            level--;
            token++;
        } else {
            ev->top = level;
            return token < end && end - token <= 2 && !ev->skipped_depth
                       ? take_unfinished(ev, token, end)
                       : token;
        }
    }
}
