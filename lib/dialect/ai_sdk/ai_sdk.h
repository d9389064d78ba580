/* The AI SDK's UI message stream: one assistant message, whose parts come in steps. */
#ifndef AW_DIALECT_AI_SDK_H
#define AW_DIALECT_AI_SDK_H

#include "base/recent.h"
#include "dialect/provider.h"

/* Each kind has ids of its own. The first two are also kinds of message. */
typedef enum aw_ui_kind {
    AW_UI_TEXT = AW_MESSAGE_TEXT,
    AW_UI_REASONING = AW_MESSAGE_REASONING,
    AW_UI_CALL,
    AW_UI_KINDS,
} aw_ui_kind;

typedef struct aw_ui_part {
    aw_slot slot;
    uint64_t step;      /* The number of the one in which it began. */
    uint64_t signature; /* The hash of the last that was passed on. */
    bool is_free_text;
    bool is_rejected; /* By tool-input-error, whose text is its result. */
} aw_ui_part;

typedef struct aw_ui_run {
    bool has_parts;
    bool has_ended_text; /* In this step. */
    bool has_finished;   /* And no part has come since. */
    bool has_total_usage;
    uint64_t starts;
    uint64_t step_number;
    uint64_t open_steps; /* Those of merged streams overlap. */
    aw_item step;
    size_t open_parts;
    size_t open_calls;
    uint64_t unanswered_approvals;
} aw_ui_run;

typedef struct aw_ui {
    aw_reply reply;
    bool has_had_run;
    aw_ui_run run;
    aw_slots parts[AW_UI_KINDS]; /* Since the last step that began with none open. */
    aw_buf error;                /* The first of this run. */
    aw_buf rejections;           /* See calls.c. */
    uint64_t start_count;
    aw_recent call_ids; /* Each under its messageId, with the `start_count` at which it came. */
} aw_ui;

typedef void aw_ui_handler(aw_ui *ui, aw_token *record, aw_ui_kind kind);

/* parts.c */

/* NULL if there is none, or on failure. */
aw_ui_part *aw_ui_find(aw_ui *ui, aw_ui_kind kind, aw_str id);
aw_ui_part *aw_ui_add(aw_ui *ui, aw_ui_kind kind, aw_str id);

/* Notes that the part has ended; the sink is told by the caller. */
void aw_ui_close(aw_ui *ui, aw_ui_part *part, aw_ui_kind kind);

/* Passes on the signature in the record's providerMetadata, unless the part has had it. */
void aw_ui_sign(aw_ui *ui, aw_ui_part *part, aw_token *record, bool is_start);

aw_ui_handler aw_ui_start_text, aw_ui_add_text, aw_ui_end_text, aw_ui_take_steering;

/* calls.c */

aw_ui_handler aw_ui_start_call, aw_ui_add_input, aw_ui_take_input, aw_ui_reject_input;
aw_ui_handler aw_ui_take_output, aw_ui_take_failure, aw_ui_take_denial, aw_ui_take_approval_request;

/* Judges the calls whose text the server could not read, and gives them their results. */
void aw_ui_settle_rejections(aw_ui *ui, bool ended_well);

#endif
