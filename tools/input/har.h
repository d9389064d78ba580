/* HTTP Archives, as browsers and proxies save them. One entry at a time is held in memory. */
#ifndef TOOLS_INPUT_HAR_H
#define TOOLS_INPUT_HAR_H

#include "base/buffer.h"

typedef enum { HAR_UNDECIDED, HAR_YES, HAR_NO } har_verdict;

/* Tells an archive by its first member, {"log":{. A zeroed one is at the start. */
typedef struct {
    har_verdict verdict;
    size_t matched;
    size_t seen;
} har_sniffer;

/* A handler whose context is a sniffer. It stops at the verdict. */
bool sniff_har(void *context, aw_str text);

/* All of it lasts as long as the handler runs. */
typedef struct {
    uint64_t index; /* In `log.entries`. */
    aw_str body;    /* Of the response, decoded. */
    aw_str request_body;
    bool lacks_events; /* The response is an event stream, but its body was not saved. */
    const char *fault; /* Why the entry cannot be read, or NULL. */
} har_entry;

typedef void (*har_handler)(void *context, const har_entry *entry);

/* Set the first three members, and leave the rest zero. */
typedef struct {
    har_handler handle;
    void *context;
    size_t largest_entry;

    size_t depth;
    bool in_string, after_backslash;
    enum { BEFORE_ENTRIES, IN_ENTRIES, AFTER_ENTRIES } place;
    buffer key; /* The start of the last string among the members of `log`. */
    buffer entry;
    bool is_too_large;
    uint64_t count;
} har_splitter;

/* A handler whose context is a splitter. */
bool split_har(void *context, aw_str text);

/* Frees what the splitter holds. Returns whether the entries came to their end. */
bool end_har(har_splitter *splitter);

#endif
