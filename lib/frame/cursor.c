#include "frame/cursor.h"

bool aw_cursor_advance(aw_heap *heap, aw_cursor *cursor, aw_str id, bool sequenced)
{
    uint64_t number = 0;
    bool numeric = (sequenced || cursor->resuming) && aw_str_to_count(id, &number);

    if (sequenced && !numeric)
        return true;
    if (numeric ? number < cursor->next_number
                : cursor->resuming && id.len && aw_str_equal(id, aw_buf_view(&cursor->id)))
        return false;
    cursor->next_number = sequenced ? number + 1 : 0;
    cursor->resuming = false;
    aw_buf_set(heap, &cursor->id, id);
    return true;
}

void aw_cursor_resume(aw_cursor *cursor)
{
    uint64_t number;

    cursor->resuming = true;
    if (aw_str_to_count(aw_buf_view(&cursor->id), &number))
        cursor->next_number = number + 1;
}
