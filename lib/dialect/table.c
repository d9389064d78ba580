#include "dialect/dialect.h"

#include <agentwire/options.h>

extern const aw_dialect aw_ag_ui;
extern const aw_dialect aw_niminal;

const aw_dialect *const aw_dialects[] = {
    &aw_ag_ui,
    &aw_niminal,
    NULL,
};

const char *aw_dialect_name(size_t index)
{
    return index < AW_COUNT(aw_dialects) - 1 ? aw_dialects[index]->name : NULL;
}

const aw_dialect *aw_dialect_named(const char *name)
{
    const aw_dialect *const *dialect = aw_dialects;

    while (*dialect && strcmp((*dialect)->name, name) != 0)
        dialect++;
    return *dialect;
}

const aw_dialect *aw_dialect_detect(aw_token *record)
{
    const aw_dialect *const *dialect = aw_dialects;

    while (*dialect && !(*dialect)->recognises(record))
        dialect++;
    return *dialect;
}
