/* What is counted of a stream: a fact for each run, call and request. Facts of different streams
 * have one key if one repeats the other. */
#ifndef TOOLS_COMMON_TOTALS_FACTS_H
#define TOOLS_COMMON_TOTALS_FACTS_H

#include "base/buffer.h"
#include "keys.h"

typedef enum {
    TOKENS_INPUT,
    TOKENS_OUTPUT,
    TOKENS_REASONING,
    TOKENS_CACHE_READ,
    TOKENS_CACHE_WRITE,
    TOKEN_KINDS,
} token_kind;

/* Money is counted in whole units, so that a sum does not depend on its order. */
#define COST_UNITS_A_DOLLAR 1e10

typedef struct {
    uint64_t tokens[TOKEN_KINDS];
    uint64_t cost;
} spending;

/* Sums stop at the largest integer that can be printed. */
void add_spending(spending *sum, const spending *more);

/* FACT_FILE only says that a stream was read. */
typedef enum { FACT_FILE, FACT_RUN, FACT_CALL, FACT_USAGE } fact_kind;

/* What a usage covers. Each may restate those before it, of the same conversation. */
typedef enum { OF_REQUEST, OF_STREAM, OF_CONVERSATION } usage_scope;

typedef struct {
    uint64_t key;
    uint64_t date_us; /* 0 if it is not known. */
    uint32_t label;   /* Of the tool, or else the model. */
    uint32_t file;    /* A label too. */
    unsigned kind : 2;
    bool is_finished : 1; /* A call has its result, or a run was not cut short. */
    bool has_failed : 1;
    bool is_unusable : 1;
    bool has_span : 1;
    bool has_cost : 1;
    unsigned scope : 2;
    union {
        uint64_t span_us; /* A call's duration, or a run's time to its first token. */
        uint64_t thread;  /* The key of a usage's conversation, or 0. */
    };
    spending spent;
} fact;

/* A name, and the namespace of a tool. Either may be absent. */
typedef struct {
    aw_str name;
    aw_str name_space;
} label;

/* Numbers the labels, and keeps a copy of each. A zeroed one is empty. */
typedef struct {
    key_table numbers;
    label *items;
    size_t capacity;
} label_table;

uint32_t number_label(label_table *table, label text);
int compare_labels(label a, label b);
void free_label_table(label_table *table);

/* A zeroed one is empty. */
typedef struct {
    fact *items;
    size_t count;
    size_t capacity;
    label_table labels;
} fact_list;

fact *add_fact(fact_list *list, fact item);
void free_fact_list(fact_list *list);

/* Appends a list as bytes that another process of this program can take. */
void pack_facts(const fact_list *list, buffer *to);

/* Takes one list off the start of `*packed`. Each fact is given to `take`, with its labels numbered
 * by `labels`. */
void unpack_facts(aw_str *packed, label_table *labels, void (*take)(void *context, fact item),
                  void *context);

#endif
