/* What a task holds. */
#ifndef AW_HTTP_TASK_H
#define AW_HTTP_TASK_H

#include "base/buf.h"

#include <agentwire/task.h>

enum { AW_TASK_MOST_FILES = 8 };

/* Where a named input lies in the whole. */
typedef struct aw_task_file {
    size_t start;
    size_t heading_len;
    size_t end;
} aw_task_file;

struct aw_task {
    aw_heap heap;
    aw_task_kind kind;
    aw_buf instruction;
    aw_buf input;
    bool has_input; /* Other than headings and white space. */
    aw_task_file files[AW_TASK_MOST_FILES];
    size_t file_count;
    const aw_schema *schema;
    size_t context_tokens;
    aw_progress_hook on_progress;
    void *progress_context;

    bool has_run;
    aw_task_result result;
    aw_error error;
    aw_buf reply; /* The latest, which in the end is the answer. */
    aw_value *value;
};

/* Keeps the first failure. Returns false. */
AW_PRINTF(3, 4) bool aw_task_fail(aw_task *task, aw_task_code code, const char *format, ...);

static inline bool aw_task_has_failed(const aw_task *task)
{
    return task->result.code || task->heap.failure;
}

/* Makes the requests of a task whose arguments are sound. */
void aw_task_carry_out(aw_task *task, const aw_request *server, const char *model);

#endif
