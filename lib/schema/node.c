#include "schema/node.h"

#include "json/pointer.h"

static const aw_property no_properties[] = {{.name = {"", SIZE_MAX}}};
static const uint64_t none_required[1];

static const aw_object_rules any_object = {
    .properties = (aw_property *)no_properties,
    .required = (uint64_t *)none_required,
    .size = {0, UINT64_MAX},
};

static const aw_array_rules any_array = {.size = {0, UINT64_MAX}};

const aw_schema_node aw_anything = {
    .outright = AW_NULLS | AW_BOOLEANS | AW_NUMBERS | AW_FRACTIONS | AW_STRINGS,
    .types = AW_ALL_KINDS,
    .kinds = AW_ALL_KINDS,
    .view = {&aw_anything, &aw_anything, &aw_anything, &aw_anything, &aw_anything, &aw_anything,
             &aw_anything},
    .length = {0, UINT64_MAX},
    .object = &any_object,
    .array = &any_array,
};

/* The last child that starts no later than `target`. */
static size_t position_around(const aw_value *container, const aw_value *target)
{
    size_t low = 0;

    for (size_t high = aw_value_count(container); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (aw_value_json(aw_value_at(container, middle)).data <= aw_value_json(target).data)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void aw_append_location(aw_heap *heap, aw_buf *out, const aw_document *document,
                        const aw_value *value)
{
    for (const aw_value *at = document->root; at != value && aw_value_count(at);) {
        size_t position = position_around(at, value);
        const aw_value *child = aw_value_at(at, position);
        if (aw_value_type(at) == AW_TYPE_OBJECT)
            aw_pointer_append_key(heap, out, aw_value_key(child));
        else
            aw_pointer_append_index(heap, out, position);
        at = child;
    }
}
