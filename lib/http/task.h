/* What a task holds, and what its files share. */
#ifndef AW_HTTP_TASK_H
#define AW_HTTP_TASK_H

#include "http/request.h"

#include <agentwire/task.h>
#include <stdatomic.h>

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
    aw_announcer progress;

    atomic_bool is_cancelled;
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

/* chunk.c */

/* A cautious guess: a token for every 1.8 UTF-16 code units. */
size_t aw_guess_tokens(aw_str text);

/* Takes a start of `*rest` that is guessed at no more than `tokens`, and at least one character.
 * It ends with a paragraph if it can, or else with a line or a word. */
aw_str aw_take_chunk(aw_str *rest, size_t tokens);

size_t aw_count_chunks(aw_str text, size_t tokens);

/* ollama.c */

enum { AW_MOST_TURNS = 4 };

typedef struct aw_chat {
    const aw_request *server;
    const char *model;
    aw_str turns[AW_MOST_TURNS]; /* System, user, assistant, user. Those absent are left out. */
    aw_str format;               /* A schema, or absent. */
    size_t most_tokens;
    aw_validator *validator; /* Reads the reply as it comes; may be NULL. */
} aw_chat;

typedef enum aw_chat_end {
    AW_CHAT_WHOLE,
    AW_CHAT_DOOMED,   /* The validator rejected it. What follows the violation is dropped. */
    AW_CHAT_CUT,      /* By the token limit. */
    AW_CHAT_TOO_LONG, /* The server found the prompt too long for the window. */
    AW_CHAT_FAILED,   /* The task has failed. */
} aw_chat_end;

/* Leaves the text in `task->reply`, and adds to the task's token counts. */
aw_chat_end aw_ollama_chat(aw_task *task, const aw_chat *chat);

#endif
