/* Reads the times in records. */
#include "dialect/dialect.h"
#include "replay/timeline.h"
#include "json/value.h"

static bool from_member(aw_heap *heap, aw_str record, const char *key, uint64_t *us)
{
    aw_value *root;
    double number;

    if (!aw_str_contains(record, aw_str_from(key)) ||
        aw_value_build(heap, record, AW_DEFAULT_MAX_DEPTH, &root, NULL) != AW_OK)
        return false;
    const aw_value *stamp = aw_value_get(root, key);
    aw_time time = aw_value_double(stamp, &number)
                       ? aw_time_from_number(number)
                       : aw_time_from_text(aw_str_from(aw_value_string(stamp)));
    aw_free(heap, root);
    *us = time.us;
    return time.is_known;
}

bool aw_record_time(aw_heap *heap, aw_str record, uint64_t *us)
{
    const char *tried = "";

    for (const aw_dialect *const *dialect = aw_dialects; *dialect; dialect++) {
        const char *key = (*dialect)->time_key;
        if (key && strcmp(key, tried) != 0 && from_member(heap, record, tried = key, us))
            return true;
    }
    return false;
}
