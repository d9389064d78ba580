/* Merges the facts of streams. */
#include "totals.h"

#include "base/message.h"

#include <stdlib.h>
#include <string.h>

/* Which of two tellings of a fact stands: the fuller, then the earlier, since a fork may replay
 * its parent under new dates. The files' names settle the rest. */
static bool outranks(const totals *all, const fact *a, const fact *b)
{
    const uint64_t ranks[][2] = {
        {tokens_of(&a->spent), tokens_of(&b->spent)},
        {a->spent.cost, b->spent.cost},
        {a->is_finished, b->is_finished},
        {a->has_span, b->has_span},
        {b->date_us - 1, a->date_us - 1}, /* No date is the latest. */
    };

    for (size_t i = 0; i < sizeof ranks / sizeof ranks[0]; i++)
        if (ranks[i][0] != ranks[i][1])
            return ranks[i][0] > ranks[i][1];
    return compare_labels(all->facts.labels.items[a->file], all->facts.labels.items[b->file]) < 0;
}

static void take_fact(void *context, fact item)
{
    totals *all = context;
    size_t number = number_key(&all->numbers, item.key);

    if (number == all->facts.count) {
        add_fact(&all->facts, item);
        return;
    }
    all->repeats += item.kind != FACT_FILE;
    if (outranks(all, &item, &all->facts.items[number]))
        all->facts.items[number] = item;
}

void add_to_totals(totals *all, aw_str packed)
{
    for (; packed.len; all->file_count++)
        unpack_facts(&packed, &all->facts.labels, take_fact, all);
}

/* The tokens of a conversation that are accounted for, for one model or for all. */
typedef struct {
    key_table numbers;
    spending *items;
    size_t capacity;
} ledger;

static spending *account_of(ledger *book, uint64_t key)
{
    size_t count = book->numbers.count;
    size_t number = number_key(&book->numbers, key);

    book->items = with_room(book->items, &book->capacity, number + 1, sizeof *book->items);
    if (number == count)
        book->items[number] = (spending){0};
    return &book->items[number];
}

static void free_ledger(ledger *book)
{
    free_key_table(&book->numbers);
    free(book->items);
}

static void cancel(uint64_t *a, uint64_t *b)
{
    uint64_t both = *a < *b ? *a : *b;

    *a -= both;
    *b -= both;
}

/* What is taken off one total is no longer there to take off another. */
static void deduct(spending *total, spending *known)
{
    for (size_t i = 0; i < TOKEN_KINDS; i++)
        cancel(&total->tokens[i], &known->tokens[i]);
    cancel(&total->cost, &known->cost);
}

/* Takes places of facts. The narrower come first, whatever the order in which files were read. */
static int compare_running(const void *a, const void *b, void *context)
{
    const fact_list *facts = &((const totals *)context)->facts;
    const fact *first = &facts->items[*(const size_t *)a],
               *second = &facts->items[*(const size_t *)b];

    if (first->scope != second->scope)
        return first->scope < second->scope ? -1 : 1;
    return compare_labels(facts->labels.items[first->file], facts->labels.items[second->file]);
}

/* A total has the model as it was asked for, and a request as it answered, with a date after it. */
static uint64_t key_of_undated(const totals *all, const fact *item)
{
    enum { DATE_LEN = sizeof "-20260131" - 1 };
    aw_str name = all->facts.labels.items[item->label].name;

    if (name.len > DATE_LEN && !memcmp(name.data + name.len - DATE_LEN, "-20", 3))
        name.len -= DATE_LEN;
    return key_with_text(item->thread, name);
}

/* An agent's live streams state running totals, and its saved log the same tokens request by
 * request. Each total keeps only what the narrower counts of its conversation lack. */
static void deduct_known(totals *all)
{
    ledger requests = {0}, streams = {0};
    size_t *running = NULL;
    size_t count = 0, capacity = 0;

    for (size_t i = 0; i < all->facts.count; i++) {
        const fact *item = &all->facts.items[i];
        if (item->kind != FACT_USAGE || !item->thread)
            continue;
        if (item->scope != OF_REQUEST) {
            running = with_room(running, &capacity, count + 1, sizeof i);
            running[count++] = i;
            continue;
        }
        uint64_t model = key_of_undated(all, item),
                 any_model = key_with_text(item->thread, (aw_str){0});
        add_spending(account_of(&requests, model), &item->spent);
        if (model != any_model)
            add_spending(account_of(&requests, any_model), &item->spent);
    }
    if (count)
        qsort_r(running, count, sizeof *running, compare_running, all);
    for (size_t i = 0; i < count; i++) {
        fact *item = &all->facts.items[running[i]];
        spending *streamed = account_of(&streams, key_with(item->thread, item->label));

        if (item->scope == OF_STREAM)
            add_spending(streamed, &item->spent);
        else
            deduct(&item->spent, streamed);
        deduct(&item->spent, account_of(&requests, key_of_undated(all, item)));
    }
    free(running);
    free_ledger(&requests);
    free_ledger(&streams);
}

void close_totals(totals *all)
{
    size_t capacity = 0;
    bool has_running_total = false;

    free_key_table(&all->numbers);
    all->numbers = (key_table){0};
    for (size_t i = 0; i < all->facts.count; i++) {
        const fact *item = &all->facts.items[i];

        has_running_total |= item->scope != OF_REQUEST;
        if (!item->has_span)
            continue;
        all->spans = with_room(all->spans, &capacity, all->span_count + 1, sizeof(span));
        all->spans[all->span_count++] = (span){item->span_us, i};
    }
    if (all->span_count)
        qsort(all->spans, all->span_count, sizeof(span), compare_keys);
    if (has_running_total)
        deduct_known(all);
}

void free_totals(totals *all)
{
    free_fact_list(&all->facts);
    free(all->spans);
    free_key_table(&all->numbers);
}
