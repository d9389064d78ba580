/* What the two views of `agentwire show` are given. */
#ifndef TOOLS_SHOW_SHOW_H
#define TOOLS_SHOW_SHOW_H

#include "common/calls.h"

typedef struct {
    uint64_t line;
    int64_t us; /* Negative if the input has no timing. */
} moment;

/* A message until it ends, or a call until it is done. A view may have more behind this. */
typedef struct {
    uint64_t key;   /* First, for compare_keys(). */
    uint64_t order; /* Of the event that started it. */
    moment start;
    moment closed;  /* Of a call's arguments. */
    size_t charged; /* To the reader, so that --max-memory bounds the views too. */
} item;

typedef struct {
    const char *name; /* Of the input. */
    const char *dialect;
    bool has_heading;
    bool full; /* Nothing is to be shortened. */
    uint64_t event_count;
    moment now;
    uint64_t calls;
    uint64_t failed_calls;
    unusable_calls unusable;
    aw_usage usage;
    const char *outcome; /* Set for the end. */
    bool went_well;
} transcript;

typedef struct {
    aw_event_set events;
    const char *muted_rules; /* The diagnostics that it tells itself. */
    size_t item_size;
    /* `about` is the event's message or call, or NULL. */
    void (*take)(const transcript *t, item *about, const aw_event *event);
    /* The bytes that the view holds for the item, beyond `item_size`. */
    size_t (*weigh)(const item *about);
    /* The item is about to be freed. */
    void (*leave)(item *about);
    void (*end)(const transcript *t);
} view;

extern const view lines_view;
extern const view page_view;

/* Starts one of several transcripts in the lines view. */
void draw_heading(const char *name);

/* Adds a diagnostic of lint to the page. */
void write_finding(const aw_event *event, int64_t us);

/* At most `most` bytes from the start of `text`, without parting a character. */
aw_str start_of(aw_str text, size_t most);

#endif
