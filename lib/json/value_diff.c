#include "base/map.h"
#include "json/decimal.h"
#include "json/pointer.h"

#include <agentwire/value.h>

typedef struct {
    aw_heap heap;
    aw_buf pointer;
    aw_difference_handler handle;
    void *context;
} comparison;

static void compare(comparison *job, const aw_value *a, const aw_value *b);

static bool is_same_scalar(const aw_value *a, const aw_value *b)
{
    if (aw_value_type(a) == AW_TYPE_NUMBER) {
        aw_decimal first = aw_decimal_from(aw_value_text(a));
        aw_decimal second = aw_decimal_from(aw_value_text(b));
        if (!first.saturated || !second.saturated)
            return !aw_decimal_compare(&first, &second);
    }
    return aw_value_is_true(a) == aw_value_is_true(b) &&
           aw_str_equal(aw_value_text(a), aw_value_text(b));
}

static void compare_items(comparison *job, const aw_value *a, const aw_value *b)
{
    size_t len = job->pointer.len;

    for (size_t i = 0; i < aw_value_count(a) || i < aw_value_count(b); i++) {
        aw_pointer_append_index(&job->heap, &job->pointer, i);
        compare(job, aw_value_at(a, i), aw_value_at(b, i));
        job->pointer.len = len;
    }
}

/* Of a repeated key, the last counts. */
static aw_map index_members(aw_heap *heap, const aw_value *object)
{
    aw_map places = {0};

    for (size_t i = 0; i < aw_value_count(object); i++) {
        aw_map_value *place = aw_map_put(heap, &places, aw_value_key(aw_value_at(object, i)));
        if (place)
            place->number = i;
    }
    return places;
}

static const aw_value *member_of(const aw_heap *heap, const aw_value *object, const aw_map *places,
                                 aw_str key)
{
    const aw_map_value *place = aw_map_find(heap, places, key);

    return place ? aw_value_at(object, (size_t)place->number) : NULL;
}

static void compare_members(comparison *job, const aw_value *a, const aw_value *b)
{
    aw_map in_a = index_members(&job->heap, a);
    aw_map in_b = index_members(&job->heap, b);
    size_t count = aw_value_count(a);
    size_t len = job->pointer.len;

    for (size_t i = 0; i < count + aw_value_count(b); i++) {
        const aw_value *member = i < count ? aw_value_at(a, i) : aw_value_at(b, i - count);
        const aw_value *first = member_of(&job->heap, a, &in_a, aw_value_key(member));
        const aw_value *second = member_of(&job->heap, b, &in_b, aw_value_key(member));

        if (i < count ? member != first : first || member != second)
            continue;
        aw_pointer_append_key(&job->heap, &job->pointer, aw_value_key(member));
        compare(job, first, second);
        job->pointer.len = len;
    }
    aw_map_free(&job->heap, &in_a);
    aw_map_free(&job->heap, &in_b);
}

/* Its depth is that of the JSON text, which is limited. */
static void compare(comparison *job, const aw_value *a, const aw_value *b)
{
    aw_type type = aw_value_type(a);
    bool is_alike = type == aw_value_type(b);

    if (job->heap.failure)
        return;
    if (is_alike && type == AW_TYPE_ARRAY)
        compare_items(job, a, b);
    else if (is_alike && type == AW_TYPE_OBJECT)
        compare_members(job, a, b);
    else if (!is_alike || !is_same_scalar(a, b))
        job->handle(job->context, aw_buf_view(&job->pointer), a, b);
}

aw_status aw_value_diff(const aw_allocator *allocator, const aw_value *a, const aw_value *b,
                        aw_difference_handler handle, void *context)
{
    comparison job = {.handle = handle, .context = context};

    aw_heap_init(&job.heap, allocator);
    compare(&job, a, b);
    aw_buf_free(&job.heap, &job.pointer);
    return job.heap.failure;
}
