/* The part of a line that is shown with a finding. */
#ifndef AW_LINT_EXCERPT_H
#define AW_LINT_EXCERPT_H

#include "event/frame.h"

enum { AW_EXCERPT_WIDTH = 140 };

typedef struct aw_excerpt {
    char text[AW_EXCERPT_WIDTH + sizeof "data: ..."];
    size_t caret;
    uint64_t character;
} aw_excerpt;

/* Returns false if `where` is not in the text of the frame. */
bool aw_excerpt_take(aw_excerpt *excerpt, const aw_frame *frame, aw_position where);

#endif
