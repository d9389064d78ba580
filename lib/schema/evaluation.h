/* The state of an evaluation, which the parts of the evaluator share.
 *
 * Each open value has a level, and each node that applies to the value has one check there, shared
 * by all that need it. A check reaches those on the same value through branches, and those on its
 * open member through links. All of these lie on stacks, in the order of their levels. */
#ifndef AW_SCHEMA_EVALUATION_H
#define AW_SCHEMA_EVALUATION_H

#include "schema/canon.h"
#include "schema/evaluator.h"
#include "schema/faults.h"

/* Level 0 is outside the document. It holds these two checks. */
enum { AW_NO_CHECK, AW_DOCUMENT_CHECK };

/* A branch is the position of a check, with this bit once its failure was passed on. */
#define AW_BRANCH_BLAMED 0x80000000U

/* Whether a check's keywords have evaluated the open member. */
typedef enum aw_cover { AW_UNCOVERED, AW_MAYBE_COVERED, AW_COVERED } aw_cover;

enum { AW_TAG_UNSEEN, AW_TAG_REFUSED, AW_TAG_FIRST_BRANCH };

typedef struct aw_check {
    const aw_schema_node *node;
    uint64_t seen;      /* The properties seen; past 64, where their set starts in `words`. */
    aw_fault_id faults; /* The first of a list. */
    uint8_t state;      /* An aw_truth. It goes on finding faults after AW_NO. */
    bool done;          /* Its own keywords have no more to say. */
    bool dropped;       /* Nothing needs it any more. */
    bool doubtful;      /* One of its keywords hit a limit. */
    uint8_t stray_len;
    bool wanted;
    bool covers;   /* By its own keywords. */
    uint8_t cover; /* An aw_cover, with its branches. */
    aw_fault_id last_fault;
    uint32_t fault_count;
    uint32_t branches; /* Where they start. */
    uint32_t tag;
    aw_fault_id summary; /* Of a union that failed. */
    aw_candidates candidates;
    uint64_t tally; /* Listed properties seen, or items that match `contains`. */
    union {
        char stray[AW_STRAY_SIZE]; /* The last key that is not listed. */
        uint64_t unknown_matches;
        size_t stops[2]; /* Where in a piece of a string its length and its constants fail. */
    };
} aw_check;

typedef enum aw_link_role {
    AW_LINK_REQUIRED,
    AW_LINK_NAME, /* Required of the key. */
    AW_LINK_TAG,
    AW_LINK_CONTAINS,
    AW_LINK_UNEVALUATED, /* Required unless a branch turns out to cover the member. */
    AW_LINK_SPENT,
} aw_link_role;

typedef struct aw_link {
    const aw_schema_node *node;
    uint32_t parent;
    uint32_t child; /* AW_NO_CHECK until the member's level opens. */
    uint8_t role;
    bool blamed;
} aw_link;

/* Positions on the stacks. */
typedef struct aw_marks {
    uint32_t checks;
    uint32_t links;
    uint32_t branches;
    uint32_t words;
} aw_marks;

typedef struct aw_level {
    aw_marks end;   /* Its part of each stack starts at the end of the level before it. */
    uint64_t count; /* The members begun. */
    const aw_property *property; /* The open member's, or NULL if its key is in `keys`. */
    size_t keys_end;
    aw_fault_place_id place;
    uint8_t kind;
    bool plain; /* It has one check, whose node is plain for its kind. */
    bool is_key;
    bool unsettled; /* A check changed, and others may have to follow. */
    bool stale;     /* A check was decided since the unwanted ones were dropped. */
    bool tracks;    /* A check has an unevaluated keyword. */
    bool captures;  /* A check compares the value or its items. */
    bool unique;

    /* The rest is not set in a plain level. */
    size_t held_start;
    size_t canon_start;
    size_t item_start;
    size_t huge_numbers;
    size_t table_start;
    size_t table_size;
} aw_level;

/* The open string. */
typedef struct aw_text {
    uint64_t bytes;
    uint64_t characters;
    uint64_t count_until; /* No check cares about more characters than this. */
    bool compared;        /* With constants. */
    bool needed_whole;
    aw_buf held;
    char start[AW_EXCERPT_SIZE];
} aw_text;

/* A scalar of which only some pieces have come, and which has no level yet. */
typedef struct aw_postponed {
    const aw_schema_node *node; /* NULL if there is none. */
    aw_buf text;                /* A string as written, from its quote on. */
    uint64_t offset;
    unsigned flags;
} aw_postponed;

struct aw_evaluator {
    aw_heap *heap;
    const aw_program *program;
    aw_level *levels;
    aw_level *top;
    aw_check *checks;
    aw_link *links;
    uint32_t *branches;
    uint64_t *words;
    size_t level_capacity;
    size_t check_capacity;
    size_t link_capacity;
    size_t branch_capacity;
    size_t word_capacity;
    /* After the innermost level's, for a member whose value has not begun. */
    uint32_t waiting_links;
    size_t skipped_depth; /* Inside a container that no check looks at. */
    aw_verdict verdict;
    bool finished;
    const aw_schema_node *root;

    const aw_token_span *span;
    uint64_t now; /* The offset reached. */
    aw_buf keys;
    aw_buf scratch;
    aw_text text;
    aw_postponed postponed;
    aw_matcher matcher;

    /* For judging whole values. */
    int64_t credit;  /* The steps that are left. */
    bool has_credit; /* It was granted for the span at hand. */
    unsigned judging_depth;

    /* For opening a level. */
    uint32_t *check_of_node; /* A guess, by id. */
    size_t node_capacity;
    struct aw_visit *visits;
    size_t visit_capacity;

    aw_buf held_failures;
    aw_canon canon;
    size_t capture_depth; /* Of the outermost level that captures; otherwise 0. */
    struct aw_item_slot *item_slots;
    size_t item_slots_used;
    size_t item_slot_capacity;

    aw_fault_log log;
};

#define AW_EACH_CHECK(ev, level, check)                              \
    for (aw_check * (check) = (ev)->checks + (level)[-1].end.checks; \
         (check) < (ev)->checks + (level)->end.checks; (check)++)

/* The links from the level before `level` into it. */
#define AW_EACH_LINK(ev, level, link)                            \
    for (aw_link * (link) = (ev)->links + (level)[-1].end.links; \
         (link) < (ev)->links + (level)->end.links; (link)++)

static inline size_t aw_depth(const aw_evaluator *ev, const aw_level *level)
{
    return (size_t)(level - ev->levels);
}

static inline aw_check *aw_branch(const aw_evaluator *ev, const aw_check *check, size_t index)
{
    return &ev->checks[ev->branches[check->branches + index] & ~AW_BRANCH_BLAMED];
}

/* Whether the check's own keywords still look at the value. */
static inline bool aw_is_working(const aw_check *check)
{
    return !check->done && !check->dropped;
}

/* Whether the value may still equal one of the constants of its node. */
static inline bool aw_has_candidates(const aw_check *check)
{
    return check->candidates.first < check->candidates.end;
}

static inline void aw_advance(aw_evaluator *ev, const char *at)
{
    uint64_t offset = aw_span_offset(ev->span, at);

    ev->now = offset > ev->now ? offset : ev->now;
}

/* Keeps an unlisted key, in case it is a required one misspelt. */
AW_INLINE void aw_note_stray(aw_check *check, aw_str padded_key)
{
    AW_ASSUME(padded_key.data);
    memcpy(check->stray, padded_key.data, sizeof check->stray);
    check->stray_len = padded_key.len <= sizeof check->stray ? (uint8_t)padded_key.len : 0;
}

/* Keeps the key of the innermost level's open member. */
static inline void aw_keep_key(aw_evaluator *ev, aw_level *top, aw_str key)
{
    ev->keys.len = top[-1].keys_end;
    aw_buf_append(ev->heap, &ev->keys, key);
    top->keys_end = ev->keys.len;
    top->property = NULL;
}

/* shortcut.c */

/* Takes tokens for as long as the innermost level is plain and they are plainly valid. Returns the
 * first that it did not take. */
const aw_token *aw_take_plain(aw_evaluator *ev, const aw_token *token, const aw_token *end);

/* The same for one value, whose key has left a link waiting. */
const aw_token *aw_take_awaited(aw_evaluator *ev, const aw_token *token, const aw_token *end);

/* postpone.c */

/* Takes the first piece of a member of a plain level, unless `node` must see each piece. */
bool aw_postpone(aw_evaluator *ev, const aw_schema_node *node, const aw_token *first);

/* Returns whether it took a later piece. If the scalar is now whole, or can be put off no longer,
 * `*run` holds it as the one token `*due`; otherwise it is empty. */
bool aw_add_to_postponed(aw_evaluator *ev, const aw_token *piece, aw_token *due,
                         aw_token_span *span);

/* levels.c */

/* Asks `node` of the member that is about to begin, on behalf of `parent`. */
void aw_add_link(aw_evaluator *ev, const aw_check *parent, const aw_schema_node *node,
                 aw_link_role role);

/* Opens a level for the waiting links, at a value's first byte or a key's last. */
bool aw_open_level(aw_evaluator *ev, aw_token_kind kind, bool is_key);

/* Ends the innermost level, and tells the one before it. */
void aw_close_level(aw_evaluator *ev);

/* settle.c */

/* Adds a fault to a check of `level`, which thereby fails. */
aw_fault_id aw_reject(aw_evaluator *ev, aw_level *level, aw_check *check, aw_fault fault);

/* The same in the innermost level, for a keyword of the check's node. */
void aw_reject_keyword(aw_evaluator *ev, aw_check *check, aw_keyword keyword, uint64_t detail);

/* Notes that a keyword of the check's node hit a limit. */
void aw_doubt(aw_evaluator *ev, aw_check *check, aw_keyword keyword);

/* Draws every conclusion from the checks that were decided, out to the document. */
void aw_settle(aw_evaluator *ev);

/* The same when the innermost level's value has ended, which decides all of its checks. */
void aw_settle_last(aw_evaluator *ev);

void aw_drop_unwanted(aw_evaluator *ev);

/* members.c */

void aw_take_key(aw_evaluator *ev, const aw_token *token);

/* Asks each check what it needs of the next member. `key` is absent for an item. */
void aw_begin_member(aw_evaluator *ev, aw_str key);

/* Tells the level before the innermost one what its links found. */
void aw_report_member(aw_evaluator *ev);

/* After a member of the innermost level has ended. */
void aw_end_member(aw_evaluator *ev);

/* The keywords that wait for a container's end. */
void aw_end_container(aw_evaluator *ev);

/* text.c */

void aw_take_number(aw_evaluator *ev, const aw_token *token);
void aw_take_string(aw_evaluator *ev, const aw_token *token);

/* unevaluated.c */

void aw_link_unevaluated(aw_evaluator *ev);
void aw_hold_failures(aw_evaluator *ev);
void aw_apply_held_failures(aw_evaluator *ev, aw_check *check);

/* capture.c */

void aw_begin_capture(aw_evaluator *ev, const aw_token *opening);
void aw_compare_item(aw_evaluator *ev);
void aw_end_capture(aw_evaluator *ev);

#endif
