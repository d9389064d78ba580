/* The resumable JSON tokenizer.
 *
 * It reads one value from padded text that may grow between calls, and goes on from where it
 * stopped: only an unfinished escape, character or literal is looked at twice. */
#ifndef AW_JSON_TOKENIZER_H
#define AW_JSON_TOKENIZER_H

#include "base/buf.h"
#include "json/fault.h"
#include "json/key_tree.h"
#include "json/keys.h"
#include "json/number.h"
#include "json/token.h"

enum { AW_DEFAULT_MAX_DEPTH = 512 };

typedef enum aw_scan {
    AW_SCAN_MORE,  /* The text ended inside the value. */
    AW_SCAN_FULL,  /* aw_tokenize_pieces() only: take the tokens, and call again. */
    AW_SCAN_DONE,  /* The value ends just before `position`. */
    AW_SCAN_ERROR, /* `fault` says what is wrong at `position`. */
} aw_scan;

/* What comes next. */
typedef enum aw_tokenizer_state {
    AW_AT_VALUE,
    AW_AT_FIRST_ITEM,
    AW_AT_FIRST_KEY,
    AW_AT_KEY,
    AW_AT_KEY_TEXT,
    AW_AT_COLON,
    AW_AT_STRING_TEXT,
    AW_AT_NUMBER_TEXT,
    AW_AT_LITERAL_TEXT,
    AW_AT_AFTER_VALUE,
    AW_AT_FAILED,
} aw_tokenizer_state;

typedef struct aw_tokenizer {
    aw_token *tokens;
    size_t count;
    size_t position;     /* In the text. */
    unsigned seen_flags; /* Of every token since the reset. */
    aw_json_fault fault;
    size_t max_depth;
    size_t piece_capacity; /* About how many tokens a run of pieces may have. It may be raised. */
    size_t depth;
    aw_tokenizer_state state;

    /* The rest is private. */
    aw_heap *heap;
    size_t capacity;
    struct aw_nesting *levels;
    size_t level_capacity;
    aw_key_stack keys;
    aw_key_tree key_tree;
    aw_known_key *last_key;
    aw_buf decoded_key;
    size_t scalar_start; /* Of the unfinished scalar, key or piece. */
    unsigned scalar_flags;
    aw_number_state number;
} aw_tokenizer;

void aw_tokenizer_init(aw_tokenizer *tokenizer, aw_heap *heap, size_t max_depth);
void aw_tokenizer_free(aw_tokenizer *tokenizer);

/* Makes ready for another value, at position 0. */
void aw_tokenizer_reset(aw_tokenizer *tokenizer);

/* Adds whole tokens to a tape that ends up holding the whole value.
 * `last` says that the text will not grow. */
aw_scan aw_tokenize(aw_tokenizer *tokenizer, aw_str text, bool last);

/* Tells the tape that its text has moved since the last call of aw_tokenize(). */
void aw_tokenizer_rebase(aw_tokenizer *tokenizer, const char *text, uintptr_t old_address);

/* Jumps over `len` bytes that are known to be good string text with at most these flags,
 * if a string starts at `position`. */
void aw_tokenizer_skip_string_text(aw_tokenizer *tokenizer, size_t len, unsigned flags);

/* Replaces the tokens with the next few, which include the pieces of unfinished values.
 * After an error they hold everything before it. */
aw_scan aw_tokenize_pieces(aw_tokenizer *tokenizer, aw_str text, bool last);

/* Whether the innermost open container is an object. */
bool aw_tokenizer_is_in_object(const aw_tokenizer *tokenizer);

/* Returns how many leading bytes aw_tokenize_pieces() is done with, which the caller must drop. */
size_t aw_tokenizer_forget_read(aw_tokenizer *tokenizer);

/* Frees the tokens that aw_tokenize_pieces() gave, which can go on without them. */
void aw_tokenizer_trim(aw_tokenizer *tokenizer);

/* aw_tokenize() to the end of text that must be one value and nothing else. */
bool aw_tokenize_all(aw_tokenizer *tokenizer, aw_str text);

#endif
