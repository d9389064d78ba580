#include "json/patch.h"

#include "base/error.h"
#include "json/pointer.h"
#include "json/tape.h"

#include <inttypes.h>

typedef enum { ADD, REMOVE, REPLACE, MOVE, COPY, TEST, UNKNOWN } operation;

static const char *const operation_names[] = {"add", "remove", "replace", "move", "copy", "test"};

typedef struct {
    aw_nodes *nodes;
    aw_node *document;
    aw_buf key;
    aw_buf path;
    aw_buf from;
} patcher;

/* It lasts until the next step is read. */
static aw_str key_of_step(patcher *p, aw_str step)
{
    return aw_pointer_step_key(p->nodes->heap, &p->key, step);
}

/* Opens `parent`, and gives its child, or NULL. Stores where in an array the step points: SIZE_MAX
 * if nowhere. */
static aw_node *child_of(patcher *p, aw_node *parent, aw_str step, size_t *index)
{
    const aw_rope *entry = NULL;
    uint64_t number;

    *index = SIZE_MAX;
    if (!aw_node_open(p->nodes, parent))
        return NULL;
    if (parent->type == AW_TYPE_OBJECT)
        entry = aw_rope_find(parent->children, key_of_step(p, step), index);
    else if (aw_str_is(step, "-"))
        *index = aw_rope_count(parent->children);
    else if (aw_pointer_step_index(step, &number) && number <= aw_rope_count(parent->children))
        entry = aw_rope_at(parent->children, *index = (size_t)number);
    return entry ? entry->value : NULL;
}

static aw_node *find(patcher *p, aw_str pointer)
{
    aw_node *node = p->document;
    size_t index;

    while (node && pointer.len)
        node = child_of(p, node, aw_pointer_take_step(&pointer), &index);
    return node;
}

/* A copy of `node` with ADD, REMOVE or REPLACE done at `pointer`; NULL if it leads nowhere. */
static aw_node *edited(patcher *p, aw_node *node, aw_str pointer, operation kind, aw_node *value)
{
    size_t index;

    if (!pointer.len)
        return aw_node_hold(value);
    aw_str step = aw_pointer_take_step(&pointer);
    aw_node *child = child_of(p, node, step, &index);
    if (!pointer.len && kind == ADD && index != SIZE_MAX)
        return node->type == AW_TYPE_OBJECT
                   ? aw_node_put(p->nodes, node, key_of_step(p, step), aw_node_hold(value))
                   : aw_node_insert(p->nodes, node, index, aw_node_hold(value));
    if (child && !pointer.len && kind == REMOVE)
        return aw_node_replace(p->nodes, node, index, NULL);
    child = child ? edited(p, child, pointer, kind, value) : NULL;
    return child ? aw_node_replace(p->nodes, node, index, child) : NULL;
}

/* These return why the operation does not apply, or NULL if it did. */
static const char *edit(patcher *p, aw_str path, operation kind, aw_node *value)
{
    aw_node *result = edited(p, p->document, path, kind, value);

    if (!result)
        return kind == ADD ? "there is no such place" : "there is no such value";
    aw_node_release(p->nodes->heap, p->document);
    p->document = result;
    return NULL;
}

static const char *move(patcher *p, aw_str from, aw_str path, aw_node *value)
{
    if (aw_str_equal(from, path))
        return NULL;
    if (aw_str_starts_with(path, from) && path.data[from.len] == '/')
        return "a value cannot move into itself";
    const char *fault = edit(p, from, REMOVE, NULL);
    return fault ? fault : edit(p, path, ADD, value);
}

static const char *test(patcher *p, aw_str path, aw_node *value)
{
    aw_node *found = find(p, path);

    if (!found)
        return "there is no such value";
    return aw_node_equal(p->nodes, found, value) ? NULL : "the value is different";
}

/* Absent if it is none. */
static aw_str pointer_in(patcher *p, aw_token *object, const char *name, aw_buf *room)
{
    const aw_token *string = aw_tape_get_kind(object, name, AW_TOKEN_STRING);
    aw_str pointer = string ? aw_string_view(p->nodes->heap, room, string) : AW_NO_STR;

    return aw_pointer_is_valid(pointer) ? pointer : AW_NO_STR;
}

static const char *perform(patcher *p, operation kind, aw_str path, aw_token *object)
{
    /* What is left where the whole document was removed. */
    aw_token null = {.text = "null", .len = 4, .kind = AW_TOKEN_NULL};
    bool has_source = kind == MOVE || kind == COPY;
    aw_str from = has_source ? pointer_in(p, object, "from", &p->from) : AW_STR("");

    if (!path.data || !from.data)
        return path.data ? "\"from\" is no JSON Pointer" : "\"path\" is no JSON Pointer";
    aw_node *value =
        has_source
            ? aw_node_hold(find(p, from))
            : aw_node_from(p->nodes, kind == REMOVE ? &null : aw_tape_member(object, "value"));
    if (!value)
        return has_source ? "there is no value at \"from\"" : "it has no \"value\"";
    const char *fault = kind == MOVE   ? move(p, from, path, value)
                        : kind == TEST ? test(p, path, value)
                                       : edit(p, path, kind == COPY ? ADD : kind, value);
    aw_node_release(p->nodes->heap, value);
    return fault;
}

static aw_status apply_one(patcher *p, aw_token *object, size_t index, const aw_patch_rules *rules,
                           aw_error *error)
{
    aw_token *name = aw_tape_get_kind(object, "op", AW_TOKEN_STRING);
    aw_str path = pointer_in(p, object, "path", &p->path);
    operation kind = ADD;

    while (kind < UNKNOWN && !aw_tape_equals(name, operation_names[kind]))
        kind++;
    if (kind == UNKNOWN)
        return name && rules->skips_unknown_operations
                   ? AW_OK
                   : aw_fail(error, AW_ERR_INVALID, "operation %zu has no known \"op\"", index);

    const char *fault = perform(p, kind, path, object);
    if (p->nodes->heap->failure)
        return aw_fail_with(error, p->nodes->heap->failure);
    if (fault)
        return aw_fail(error, AW_ERR_INVALID, "operation %zu, %s at \"%.*s\": %s", index,
                       operation_names[kind], AW_QUOTED(path), fault);
    if (p->document->size > rules->max_size)
        return aw_fail(error, AW_ERR_LIMIT,
                       "operation %zu makes the value larger than the record limit of %" PRIu64
                       " bytes",
                       index, rules->max_size);
    if (p->document->depth > rules->max_depth)
        return aw_fail(error, AW_ERR_LIMIT,
                       "operation %zu nests the value past the depth limit of %zu", index,
                       rules->max_depth);
    return AW_OK;
}

aw_status aw_patch_apply(aw_nodes *nodes, aw_node **document, aw_token *patch,
                         const aw_patch_rules *rules, aw_error *error)
{
    aw_status status = AW_OK;
    size_t index = 0;

    if (!aw_tape_is(patch, AW_TOKEN_ARRAY))
        return aw_fail(error, AW_ERR_INVALID, "the patch is no array");
    patcher p = {.nodes = nodes, .document = aw_node_hold(*document)};
    for (aw_token *item = aw_tape_first_item(patch); item && status == AW_OK;
         item = aw_tape_next_item(item))
        status = apply_one(&p, item, index++, rules, error);
    aw_node_release(nodes->heap, status == AW_OK ? *document : p.document);
    if (status == AW_OK)
        *document = p.document;
    aw_buf_free(nodes->heap, &p.key);
    aw_buf_free(nodes->heap, &p.path);
    aw_buf_free(nodes->heap, &p.from);
    return status;
}
