#include "read/options.h"

const aw_options aw_default_options = {
    .events = AW_WANT_DEFAULT,
    .limits =
        {
            [AW_LIMIT_RECORD] = 64 << 20,
            [AW_LIMIT_ARGUMENTS] = 64 << 20,
            [AW_LIMIT_DEPTH] = AW_DEFAULT_MAX_DEPTH,
            [AW_LIMIT_OPEN] = 10000,
            [AW_LIMIT_MEMORY] = 1 << 30,
        },
    .caching = true,
};

aw_options *aw_options_new(const aw_allocator *allocator)
{
    aw_allocator chosen = allocator ? *allocator : aw_libc_allocator;
    aw_options *options = chosen.reallocate(chosen.context, NULL, sizeof *options);

    if (!options)
        return NULL;
    *options = aw_default_options;
    options->allocator = chosen;
    return options;
}

void aw_options_free(aw_options *options)
{
    if (options)
        options->allocator.release(options->allocator.context, options);
}

aw_status aw_options_set_dialect(aw_options *options, const char *name)
{
    const aw_dialect *dialect = aw_dialect_named(name);

    if (!dialect)
        return AW_ERR_USAGE;
    options->dialect = dialect;
    return AW_OK;
}

void aw_options_set_events(aw_options *options, aw_event_set events)
{
    options->events = events;
}

void aw_options_set_tools(aw_options *options, const aw_tools *tools)
{
    options->tools = tools;
}

void aw_options_set_formats(aw_options *options, bool asserted)
{
    options->ignores_formats = !asserted;
}

aw_status aw_options_set_limit(aw_options *options, aw_limit limit, size_t value)
{
    if ((size_t)limit >= AW_COUNT(options->limits) || value == 0 ||
        (limit <= AW_LIMIT_ARGUMENTS && value >= UINT32_MAX))
        return AW_ERR_USAGE;
    options->limits[limit] = value;
    return AW_OK;
}

void aw_options_set_choice(aw_options *options, unsigned choice)
{
    options->choice = choice;
}

void aw_options_set_result_text(aw_options *options, bool wanted)
{
    options->omits_result_text = !wanted;
}

void aw_options_set_caching(aw_options *options, bool caching)
{
    options->caching = caching;
}
