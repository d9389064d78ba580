#include "frame/cursor.h"

/* Ids that are not numbers have no order, but a server that starts over shows by its first. */
static bool is_repeated(const aw_cursor *cursor, aw_str id, bool is_latest)
{
    return cursor->resuming && id.len &&
           (is_latest || cursor->rewound || aw_str_equal(id, aw_buf_view(&cursor->first_id)));
}

bool aw_cursor_advance(aw_heap *heap, aw_cursor *cursor, aw_str id, bool sequenced)
{
    uint64_t number = 0;
    bool numeric = (sequenced || cursor->resuming) && aw_str_to_count(id, &number);

    if (sequenced && !numeric)
        return true;
    bool is_latest = aw_str_equal(id, aw_buf_view(&cursor->id));
    if (numeric ? number < cursor->next_number : is_repeated(cursor, id, is_latest)) {
        cursor->rewound = cursor->resuming && !is_latest;
        return false;
    }
    if (!cursor->first_id.data)
        aw_buf_set(heap, &cursor->first_id, id);
    cursor->overtaken = is_latest;
    cursor->next_number = sequenced ? number + 1 : 0;
    cursor->resuming = cursor->rewound = false;
    aw_buf_set(heap, &cursor->id, id);
    return true;
}

void aw_cursor_resume(aw_cursor *cursor)
{
    uint64_t number;

    cursor->resuming = true;
    cursor->rewound = false;
    if (aw_str_to_count(aw_buf_view(&cursor->id), &number))
        cursor->next_number = number + 1;
}

void aw_cursor_free(aw_heap *heap, aw_cursor *cursor)
{
    aw_buf_free(heap, &cursor->id);
    aw_buf_free(heap, &cursor->first_id);
}
