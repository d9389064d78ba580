#include "schema/options.h"

#include "json/tokenizer.h"

const aw_schema_options aw_default_schema_options = {
    .draft = AW_DRAFT_2020_12,
    .formats = true,
    .limits = {[AW_SCHEMA_MAX_VIOLATIONS] = 50,
               [AW_SCHEMA_MAX_DEPTH] = AW_DEFAULT_MAX_DEPTH,
               [AW_SCHEMA_MAX_PATTERN_STEPS] = 1000000,
               [AW_SCHEMA_MAX_HELD_BYTES] = 64 * 1024 * 1024},
};

aw_schema_options *aw_schema_options_new(const aw_allocator *allocator)
{
    aw_schema_options *options = aw_heap_new_owner(allocator, sizeof *options);

    if (!options)
        return NULL;
    aw_heap heap = options->heap;
    *options = aw_default_schema_options;
    options->heap = heap;
    return options;
}

void aw_schema_options_free(aw_schema_options *options)
{
    if (!options)
        return;
    aw_arena_free(&options->heap, &options->arena);
    aw_heap_free_owner(&options->heap);
}

void aw_schema_options_set_draft(aw_schema_options *options, aw_draft draft)
{
    options->draft = draft;
}

void aw_schema_options_set_formats(aw_schema_options *options, bool asserted)
{
    options->formats = asserted;
}

void aw_schema_options_set_limit(aw_schema_options *options, aw_schema_limit limit, size_t value)
{
    if ((unsigned)limit < AW_SCHEMA_LIMITS)
        options->limits[limit] = value < 1 ? 1 : value > INT32_MAX ? INT32_MAX : (uint32_t)value;
}

aw_status aw_schema_options_add_ref_dir(aw_schema_options *options, const char *uri,
                                        const char *folder)
{
    aw_heap *heap = &options->heap;
    aw_str uri_copy = aw_arena_copy(heap, &options->arena, aw_str_from(uri));
    aw_str folder_copy = aw_arena_copy(heap, &options->arena, aw_str_from(folder));
    aw_ref_dir *dir = aw_arena_take(heap, &options->arena, sizeof *dir);

    if (heap->failure)
        return heap->failure;
    *dir = (aw_ref_dir){uri_copy, folder_copy.data, options->ref_dirs};
    options->ref_dirs = dir;
    return AW_OK;
}
