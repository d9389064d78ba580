/* The regular expressions of a set of secrets. Unlike a schema's, they say where they match. */
#ifndef AW_REPLAY_PATTERNS_H
#define AW_REPLAY_PATTERNS_H

#include "base/buf.h"

typedef struct aw_pattern {
    struct pcre2_real_code_8 *code;
    bool is_borrowed;
} aw_pattern;

/* A zeroed list is empty. */
typedef struct aw_patterns {
    aw_pattern *items;
    size_t count;
    size_t capacity;
} aw_patterns;

aw_status aw_patterns_add(aw_heap *heap, aw_patterns *patterns, aw_str source, aw_error *error);
void aw_patterns_borrow(aw_heap *heap, aw_patterns *patterns, const aw_patterns *other);
void aw_patterns_free(aw_heap *heap, aw_patterns *patterns);

/* What one thread needs for searching. A zeroed one with a heap is ready. */
typedef struct aw_search {
    aw_heap *heap;
    struct pcre2_real_match_data_8 *data;
    aw_str text;
    aw_buf mended;
    size_t start, end; /* Of what was last found. */
} aw_search;

enum { AW_TEXT_GOES_ON = 1, AW_TEXT_BEGAN_EARLIER = 2 };

typedef enum aw_found {
    AW_NOT_FOUND,
    AW_FOUND,
    AW_FOUND_START, /* Only the text that is to come can tell whether, or how far, it matches. */
} aw_found;

/* Sets the text to search, which must last. A byte that is not UTF-8 counts as a question mark. */
void aw_search_in(aw_search *search, aw_str text);

/* Finds the first match that is not empty. A search that PCRE2 gives up fails the heap. */
aw_found aw_search_from(aw_search *search, const aw_pattern *pattern, size_t from, unsigned flags);

void aw_search_free(aw_search *search);

#endif
