/* A fact's key is its own id and content, and where that id could be anyone's, its place too.
 * In order of preference, the place is:
 *
 * - the id of its run, if that looks unique;
 * - its date, which a fork keeps although it changes the conversation's id;
 * - a fact of its run that has one of those, or else the stream's records up to the run's end.
 *   It waits for its key until then. */
#include "tally.h"

#include "base/message.h"
#include "common/calls.h"
#include "facts.h"

#include <stdlib.h>
#include <string.h>

/* Any earlier time is a count from the start of something, and no date. It is in 2001. */
#define EARLIEST_DATE_US UINT64_C(1000000000000000)

#define NO_FACT SIZE_MAX

/* Places in the list of facts, or counts, by the number of a key. */
typedef struct {
    key_table numbers;
    size_t *items;
    size_t capacity;
} index_table;

struct tally {
    fact_list facts;
    uint32_t file;
    size_t *calls; /* By the call's index, for corrections; 0 until it is done. */
    size_t call_capacity;
    index_table usages; /* By id, since those add up. */
    index_table twins;  /* How many facts have had a key. */
    size_t *waiting;
    size_t waiting_count, waiting_capacity;

    uint64_t history;     /* The key of all that the stream has said. */
    bool has_unique_past; /* The history has a unique id, and takes no more records. */
    bool awaits_token;

    size_t run; /* The fact of the latest. */
    uint64_t run_key;
    uint64_t thread;
    bool is_run_unique; /* By its own id. */
    bool is_run_placed; /* Its key needs no history. */
};

/* A new entry is `fresh`. */
static size_t *entry_of(index_table *table, uint64_t key, size_t fresh)
{
    size_t count = table->numbers.count;
    size_t number = number_key(&table->numbers, key);

    table->items = with_room(table->items, &table->capacity, number + 1, sizeof *table->items);
    if (number == count)
        table->items[number] = fresh;
    return &table->items[number];
}

static void free_index_table(index_table *table)
{
    free_key_table(&table->numbers);
    free(table->items);
}

tally *start_tally(const char *file)
{
    tally *t = need(calloc(1, sizeof *t));

    t->file = number_label(&t->facts.labels, (label){.name = aw_str_from(file)});
    add_fact(&t->facts, (fact){.key = key_with_text(FACT_FILE, aw_str_from(file)),
                               .file = t->file,
                               .label = t->file,
                               .kind = FACT_FILE});
    t->run = NO_FACT;
    return t;
}

static uint64_t as_date(uint64_t us)
{
    return us >= EARLIEST_DATE_US ? us : 0;
}

static void wait_for_history(tally *t, size_t index)
{
    t->waiting = with_room(t->waiting, &t->waiting_capacity, t->waiting_count + 1, sizeof index);
    t->waiting[t->waiting_count++] = index;
}

/* Two alike in one stream are two, unless a unique id says otherwise. */
static uint64_t apart_from_twins(tally *t, uint64_t key)
{
    return key_with(key, (*entry_of(&t->twins, key, 0))++);
}

static void settle_waiting(tally *t)
{
    uint64_t mark = t->is_run_placed ? t->facts.items[t->run].key : t->history;

    for (size_t i = 0; i < t->waiting_count; i++) {
        fact *item = &t->facts.items[t->waiting[i]];
        if (t->waiting[i] != t->run || !t->is_run_placed)
            item->key = apart_from_twins(t, key_with(item->key, mark));
    }
    t->waiting_count = 0;
}

/* Completes the key of a fact that has this id. */
static void place(tally *t, size_t index, aw_str id, bool is_unique)
{
    fact *item = &t->facts.items[index];

    t->history = key_with(t->history, item->key);
    if (!is_unique && !t->is_run_unique && !(id.len && item->date_us)) {
        wait_for_history(t, index);
        return;
    }
    if (!is_unique)
        item->key = apart_from_twins(
            t, key_with(key_with(item->key, t->run_key), t->is_run_unique ? 0 : item->date_us));
    /* A run that has no better mark is known by the first thing in it that has one. */
    if (t->run != NO_FACT && !t->is_run_placed && item->scope == OF_REQUEST) {
        t->facts.items[t->run].key = key_with(t->run_key, item->key);
        t->is_run_placed = true;
    }
}

/* For its day, a fact without a date takes its run's, and a run that of the first thing in it. */
static void share_date(tally *t, fact *item)
{
    fact *run = t->run == NO_FACT ? item : &t->facts.items[t->run];

    if (!item->date_us)
        item->date_us = run->date_us;
    else if (!run->date_us)
        run->date_us = item->date_us;
}

static void start_run(tally *t, const aw_event *event, int64_t recorded_us)
{
    const aw_run *run = event->run;
    uint64_t date_us = as_date(event->time_us);

    settle_waiting(t);
    t->awaits_token = t->run == NO_FACT && recorded_us >= 0;
    t->run = t->facts.count;
    t->run_key = key_with_text(FACT_RUN, run->id);
    t->thread = looks_unique(run->thread_id) ? key_with_text(0, run->thread_id) : 0;
    t->is_run_placed = t->is_run_unique = looks_unique(run->id);
    t->has_unique_past |= t->is_run_unique || t->thread;
    t->history = key_with(key_with(t->history, t->run_key), date_us);
    add_fact(&t->facts, (fact){.key = t->run_key,
                               .date_us = date_us,
                               .file = t->file,
                               .label = number_label(&t->facts.labels, (label){.name = run->model}),
                               .kind = FACT_RUN});
    if (!t->is_run_unique)
        wait_for_history(t, t->run);
}

static void end_run(tally *t, const aw_event *event)
{
    const aw_run *run = event->run;
    fact *item = &t->facts.items[t->run];

    item->label = number_label(&t->facts.labels, (label){.name = run->model});
    item->has_failed = run->finish == AW_FINISH_FAILED;
    item->is_finished = run->finish != AW_FINISH_TRUNCATED;
    t->history = key_with(t->history, event->position.offset);
    settle_waiting(t);
}

static void take_token(tally *t, const aw_event *event, int64_t recorded_us)
{
    if (!t->awaits_token || (event->message && !aw_str_is(event->message->role, "assistant")))
        return;
    t->awaits_token = false;
    t->facts.items[t->run].has_span = true;
    t->facts.items[t->run].span_us = (uint64_t)recorded_us;
}

/* Their start tells apart the calls of a mock that has one id. Spacing is left out, as it differs
 * between a stream and its saved form. */
static uint64_t key_with_arguments(uint64_t key, aw_str text)
{
    char start[96];
    size_t len = 0;

    for (size_t i = 0; i < text.len && len < sizeof start; i++) {
        start[len] = text.data[i];
        len += (unsigned char)text.data[i] > ' ';
    }
    return key_with_text(key, (aw_str){start, len});
}

/* That of a new call is the next to be added. */
static size_t fact_of_call(tally *t, size_t number)
{
    size_t known = t->call_capacity;

    t->calls = with_room(t->calls, &t->call_capacity, number + 1, sizeof *t->calls);
    memset(t->calls + known, 0, (t->call_capacity - known) * sizeof *t->calls);
    if (!t->calls[number])
        t->calls[number] = t->facts.count;
    return t->calls[number];
}

static void take_call(tally *t, const aw_call *call)
{
    aw_str id = aw_call_id(call), name = aw_call_name(call);
    uint64_t start_us = 0;
    fact item = {.file = t->file,
                 .label = number_label(&t->facts.labels, (label){name, aw_call_namespace(call)}),
                 .kind = FACT_CALL,
                 .is_finished = aw_call_has(call, AW_CALL_ANSWERED),
                 .has_failed = aw_call_has(call, AW_CALL_FAILED),
                 .is_unusable = !is_usable(call)};

    if (aw_call_has(call, AW_CALL_REPEAT))
        return;
    aw_call_start_time(call, &start_us);
    item.date_us = as_date(start_us);
    item.has_span = aw_call_duration(call, &item.span_us);
    item.key =
        key_with_arguments(key_with_text(key_with_text(FACT_CALL, id), name), aw_call_text(call));

    size_t index = fact_of_call(t, (size_t)aw_call_index(call));
    if (index < t->facts.count) { /* A correction. */
        item.key = t->facts.items[index].key;
        item.date_us = t->facts.items[index].date_us;
        t->facts.items[index] = item;
        return;
    }
    add_fact(&t->facts, item);
    /* Some producers make an id of the tool's name, whose capitals may look random. */
    place(t, index, id,
          looks_unique(id) && !(name.len > 8 && memmem(id.data, id.len, name.data, name.len)));
    share_date(t, &t->facts.items[index]);
}

static spending spending_of(const aw_usage *usage)
{
    double cost = usage->has_cost && usage->cost > 0 ? usage->cost * COST_UNITS_A_DOLLAR + 0.5 : 0;

    return (spending){{usage->input_tokens, usage->output_tokens, usage->reasoning_tokens,
                       usage->cache_read_tokens, usage->cache_write_tokens},
                      cost < 9e18 ? (uint64_t)cost : INT64_MAX};
}

static void take_usage(tally *t, const aw_usage *usage)
{
    bool is_unique = looks_unique(usage->id);
    uint64_t date_us = as_date(usage->date_us);
    uint64_t key = key_with_text(key_with_text(FACT_USAGE, usage->id), usage->model);
    spending more = spending_of(usage);
    size_t index = t->facts.count;

    if (usage->id.len)
        index = *entry_of(
            &t->usages, is_unique || usage->is_running_total ? key : key_with(key, date_us), index);
    if (index == t->facts.count) {
        usage_scope scope = !usage->is_running_total  ? OF_REQUEST
                            : usage->starts_from_zero ? OF_STREAM
                                                      : OF_CONVERSATION;
        /* A request's input is known from its start, while a copy may lack some of its output. */
        if (scope != OF_CONVERSATION)
            key = key_with(key, scope == OF_STREAM && t->is_run_unique ? t->run_key
                                                                       : usage->input_tokens);
        add_fact(&t->facts,
                 (fact){.key = key,
                        .date_us = date_us,
                        .label = number_label(&t->facts.labels, (label){.name = usage->model}),
                        .file = t->file,
                        .kind = FACT_USAGE,
                        .scope = scope,
                        .thread = t->thread});
        place(t, index, usage->id, is_unique);
        share_date(t, &t->facts.items[index]);
    }
    t->history = key_with(t->history, usage->output_tokens);
    add_spending(&t->facts.items[index].spent, &more);
    t->facts.items[index].has_cost |= usage->has_cost;
}

void tally_event(tally *t, const aw_event *event, int64_t recorded_us)
{
    if (event->kind == AW_EVENT_RUN_START)
        start_run(t, event, recorded_us);
    else if (event->kind == AW_EVENT_RUN_END && t->run != NO_FACT)
        end_run(t, event);
    else if (event->kind == AW_EVENT_CALL_DONE)
        take_call(t, event->call);
    else if (event->kind == AW_EVENT_USAGE && !event->usage->is_inherited)
        take_usage(t, event->usage);
    else if (event->kind == AW_EVENT_RECORD && !t->has_unique_past)
        t->history = key_with_text(t->history, event->record->text);
    else if (AW_WANT(event->kind) & TALLY_TOKEN_EVENTS)
        take_token(t, event, recorded_us);
}

aw_event_set needless_events(const tally *t)
{
    return (t->has_unique_past ? AW_WANT(AW_EVENT_RECORD) : 0) |
           (t->run != NO_FACT && !t->awaits_token ? TALLY_TOKEN_EVENTS : 0);
}

void end_tally(tally *t, buffer *packed)
{
    settle_waiting(t);
    if (packed)
        pack_facts(&t->facts, packed);
    free_fact_list(&t->facts);
    free(t->calls);
    free_index_table(&t->usages);
    free_index_table(&t->twins);
    free(t->waiting);
    free(t);
}
